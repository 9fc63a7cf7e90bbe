texts <- debates()
corpus <- as_corpus(texts, time = "date")
regress <- function(targets, formula, ...) {
  bias_regression(corpus, targets, "she", "he", formula, model = "counts", ...)
}
uses_of <- function(targets) {
  uses <- score_uses(corpus, targets, "she", "he", model = "counts")
  uses$share <- 1 / ave(uses$score, uses$word, FUN = length)
  uses
}
work <- uses_of("work")
fit <- regress("work", ~ party * splines::ns(year, 2) + genre, cluster = "speaker")
plain <- lm(score ~ party * splines::ns(year, 2) + genre, work)

test_that("the coefficients are fixest's, with interactions, weights and many fixed effects", {
  skip_if_not_installed("fixest")
  ours <- regress(
    c("work", "jobs"), ~ party * genre + I(reach^2) | speaker + year,
    weights = "reach"
  )
  theirs <- fixest::feols(
    score ~ party * genre + I(reach^2) | word + speaker + year, uses_of(c("work", "jobs")),
    weights = ~ share * reach, fixef.tol = 1e-11, notes = FALSE
  )
  expect_equal(unname(coef(ours)[-1]), unname(coef(theirs)), tolerance = 1e-7)
})

test_that("the errors are clubSandwich's CR2", {
  skip_if_not(nzchar(system.file(package = "clubSandwich")), "needs clubSandwich: see the Makefile")
  suppressMessages(loadNamespace("clubSandwich"))
  gaps <- function(targets, ours, theirs, uses = work) {
    ours <- regress(targets, ours, cluster = "speaker")$table[-1, ]
    model <- lm(theirs, uses, weights = share)
    theirs <- clubSandwich::coef_test(model, "CR2", cluster = uses$speaker)[ours$term, ]
    c(error = max(abs(ours$std_error / theirs$SE - 1)), df = max(abs(ours$df / theirs$df - 1)))
  }
  nested <- gaps("work", ~ year | speaker, score ~ year + speaker)
  expect_lt(max(nested), 1e-6)
  # Our degrees of freedom allow for a habit of each speaker, which chance alone makes here.
  pooled <- gaps("work", ~ party * year, score ~ party * year)
  expect_lt(pooled[["error"]], 1e-6)
  expect_lt(pooled[["df"]], 0.02)
  both <- c("work", "jobs")
  crossed <- gaps(both, ~ party + year | genre, score ~ party + year + genre + word, uses_of(both))
  expect_lt(max(crossed), 0.02)
})

test_that("predictions keep the knots and levels, and say what does not fit", {
  rows <- data.frame(year = c(1985, 2015), party = "left", genre = "speech")
  found <- predict(fit, rows)
  terms <- cbind(1, 1, predict(splines::ns(texts$year, 2), rows$year))
  terms <- cbind(terms, 1, terms[, 3:4])
  expect_equal(found$estimate, drop(terms %*% coef(fit)))
  expect_equal(found$std_error^2, diag(terms %*% vcov(fit) %*% t(terms)))
  expect_identical(nobs(fit), nrow(work))
  expect_error(predict(fit, transform(rows, party = "green")), "party has new level green")
  expect_error(predict(fit, transform(rows, year = c(1990, NA))), "Row 2 of `newdata`")
  expect_error(predict(fit, rows[1]), "formula's variables", class = "pyembed_error")
  dated <- regress("work", ~ poly(date, 2) + factor(year > 2000))
  right <- lm(score ~ poly(date, 2) + factor(year > 2000), work)
  expect_equal(predict(dated, texts[1:3, ])$estimate, unname(predict(right, texts[1:3, ])))
  two <- regress(list(one = "work", other = "jobs"), ~year)
  expect_named(coef(two)[3:4], c("other, (Intercept)", "other, year"))
  expect_error(vcov(two), "one list", class = "pyembed_error")
  expect_error(regress("work", "year"), "Give a `formula`")
})

test_that("a saved regression has no text, and no variable but its own", {
  made_beside <- function(secret) {
    bias_regression(secret, "work", "she", "he", ~party, model = "counts")
  }
  own <- made_beside(transform(texts, note = "confidential"))
  bytes <- serialize(own, NULL)
  for (private in c("confidential", "speaker 01", "interview", substr(texts$text[1], 1, 20))) {
    expect_length(grepRaw(private, bytes, fixed = TRUE), 0)
  }
  expect_identical(own$frame, texts["party"])
  expect_identical(predict(unserialize(bytes), texts[1:2, 3:4]), predict(own, texts[1:2, 3:4]))
})

test_that("modelsummary shows its errors, intervals and counts", {
  skip_if_not(nzchar(system.file(package = "modelsummary")), "needs modelsummary")
  utils::capture.output(table <- modelsummary::modelsummary(
    list(fit, plain), "data.frame",
    statistic = c("std.error", "conf.low", "p.value"), fmt = 6
  ))
  expect_identical(
    gsub("[()]", "", table[table$term == "partyleft", 4]),
    sprintf("%.6f", unlist(fit$table[2, c("estimate", "std_error", "low", "p_value")]))
  )
  expect_identical(table[table$term == "Num.Obs.", 4], table[table$term == "Num.Obs.", 5])
})

test_that("marginaleffects gives what it gives for lm, with our covariances", {
  skip_if_not(nzchar(system.file(package = "marginaleffects")), "needs marginaleffects")
  suppressWarnings(loadNamespace("marginaleffects")) # it may have been built for a later R
  ours <- regress("work", ~ party * I(year - 2000) + genre, cluster = "speaker")
  theirs <- lm(score ~ party * I(year - 2000) + genre, work)
  for (name in c("avg_slopes", "predictions", "comparisons")) {
    ask <- getExportedValue("marginaleffects", name)
    right <- ask(theirs, newdata = ours$frame, vcov = vcov(ours))
    found <- ask(ours)
    expect_equal(found$estimate, right$estimate, tolerance = 1e-5)
    expect_equal(found$std.error, right$std.error, tolerance = 1e-4)
  }
  gap <- marginaleffects::hypotheses(ours, "partyleft = 0", df = ours$table$df[2])
  expect_equal(c(gap$p.value), ours$table$p_value[2], tolerance = 1e-5)
  curves <- marginaleffects::plot_predictions(fit, condition = c("year", "party"))
  expect_equal(c(curves$data$estimate), predict(fit, curves$data)$estimate)
  for (formula in c(~party, ~ poly(year, 2), ~ log(year) + party, ~ party * year)) {
    found <- marginaleffects::avg_slopes(regress("work", formula))
    right <- marginaleffects::avg_slopes(lm(update(formula, score ~ .), work), newdata = ours$frame)
    expect_identical(found$term, right$term)
    expect_equal(found$estimate, right$estimate, tolerance = 1e-4)
  }
  expect_error(marginaleffects::avg_slopes(fit, vcov = "HC3"), "set `cluster`")
})
