texts <- debates()
corpus <- as_corpus(texts, time = "date")
words <- c("work", "jobs")
counted_trend <- function(...) {
  bias_over_time(corpus, words, "she", "he", 20, model = "counts", replicates = 20, ...)
}
trend <- counted_trend()
answers <- list(
  parts = decompose(trend, "genre"), curve = smooth(trend),
  event = estimate_event(trend, as.Date("2000-01-01"), width = 5, leads = 3, lags = 3),
  why = explain(trend), fit = bias_regression(trend, ~ I(year / 10) + genre)
)
speakers <- score_uses(corpus, words, "she", "he", model = "counts", per = "speaker")

test_that("each answer has Python's numbers", {
  core <- core_module("pyembed", convert = FALSE)
  file <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(texts, file, row.names = FALSE)
  read <- core$read_corpus(file, time = "date", progress = FALSE)
  theirs <- core$bias_over_time(read, words, "she", "he", 20L, model = "counts", replicates = 20L)
  twins <- list(
    theirs$decompose("genre")$table, theirs$smooth()$table,
    theirs$estimate_event("2000-01-01", width = 5L, leads = 3L, lags = 3L)$table,
    theirs$explain()$table, core$bias_regression(theirs, "~ I(year / 10) + genre")$table,
    core$score_uses(read, words, "she", "he", model = "counts", per = "speaker")
  )
  column_of <- function(table, name) reticulate::py_to_r(table[[name]]$tolist())
  ours <- c(lapply(answers, as.data.frame), list(speakers))
  for (at in seq_along(ours)) {
    expect_equal(ours[[at]]$estimate, column_of(twins[[at]], "estimate"), tolerance = 1e-12)
    expect_equal(ours[[at]]$low, column_of(twins[[at]], "low"), tolerance = 1e-12)
  }
  documents <- answers$why$documents
  expect_identical(documents$document, column_of(theirs$explain()$documents, "document") + 1L)
  expect_false("year_of_document" %in% names(documents))
  expect_output(print(answers$event), "Each step (5 years)", fixed = TRUE)
  expect_identical(documents$speaker, texts$speaker[documents$document])
  expect_output(print(answers$why), paste0("Documents\n[^\n]*\n +", documents$document[1], " "))
})

test_that("an adjusted trend has the plain one beside it, as a dashed line", {
  adjusted <- counted_trend(adjust = "genre")
  expect_equal(adjusted$table$unadjusted, trend$table$estimate)
  expect_false(isTRUE(all.equal(adjusted$table$estimate, trend$table$estimate)))
  layers <- ggplot2::ggplot_build(plot(adjusted))$data
  dashed <- Filter(function(x) identical(x$linetype, rep("dashed", 2)), layers)
  expect_identical(dashed[[1]]$y, adjusted$table$unadjusted)
})

test_that("figures and tidiers have the answers' own numbers", {
  expect_identical(drawn(plot(answers$curve), "GeomRibbon")$ymax, answers$curve$table$high)
  expect_identical(drawn(plot(answers$curve), "GeomPoint")$y, trend$table$estimate)
  named <- drawn(plot(answers$curve, groups = c("women", "men")), "GeomText")
  expect_match(named$label[1], "closer to women")
  steps <- drawn(plot(answers$event), "GeomPoint")
  expect_equal(steps[c("x", "y")], answers$event$table[c("step", "estimate")], ignore_attr = TRUE)
  expect_identical(drawn(plot(answers$fit), "GeomLinerange")$xmin, answers$fit$table$low[-1])
  axes <- ggplot2::ggplot_build(plot(answers$why))$layout$panel_params
  labels <- axes[[3]]$y$get_labels()[!is.na(axes[[3]]$y$breaks)]
  expect_identical(labels, answers$why$neighbours$word[1:10])
  expect_identical(tidy(answers$parts)$term[1], "2000-2019 minus 1980-1999, within")
  expect_identical(unname(confint(answers$parts)[, 2]), answers$parts$table$high)
  expect_identical(glance(answers$event)$nobs, 240L)
  expect_identical(tidy(speakers)$term, speakers$speaker)
  answers$parts$table$estimate[1] <- 0
  expect_error(plot(answers$parts), "has been edited")
})

test_that("rows of a table, and of an answer, are explained", {
  by_party <- counted_trend(by = "party")
  gaps <- estimate_contrast(by_party, period = c("2000-2019", "1980-1999"))
  for (row in list(gaps[2, ], subset(gaps, by == "left"))) {
    expect_equal(sum(explain(by_party, row)$documents$part), gaps$estimate[gaps$by == "left"])
  }
  expect_error(explain(trend, gaps), "from another trend", class = "pyembed_error")
  expect_equal(sum(explain(answers$fit, "genrespeech")$words$part), coef(answers$fit)[[3]])
  expect_identical(explain(answers$event, 1)$table$estimate, answers$event$table$estimate[5])
  expect_identical(levels(plot(smooth(by_party))$data$line), c("right", "left"))
})

test_that("answers are written up and repeated, also once they have been saved", {
  withr::local_dir(withr::local_tempdir())
  results <- c(answers, list(speakers = subset(speakers, n_uses > 0)))
  saved <- unserialize(serialize(results, NULL))
  for (name in names(results)) {
    write_table(results[[name]], "made.md")
    write_table(saved[[name]], "saved.md")
    expect_identical(readLines("saved.md"), readLines("made.md"))
  }
  expect_match(readLines("saved.md"), "Scores for each speaker", all = FALSE)
  methods <- methods_paragraph(trend, estimates = results)
  expect_match(methods, "by genre.*spline.*event study.*on I\\(year/10\\) \\+ genre.*each speaker")
  expect_identical(methods_paragraph(saved$fit$trend, estimates = saved), methods)
  report(saved$fit$trend, "page.html", estimates = saved["parts"])
  expect_match(readLines("page.html"), "departures", all = FALSE)
  write_replication(trend, "archive.zip", corpus, tables = saved)
  compared <- run_replication("archive.zip", corpus)
  expect_in(names(results), compared$table)
  expect_identical(compared$table[!compared$matches], character())
  expect_error(smooth(saved$fit$trend), "needs the texts", class = "pyembed_error")
  expect_error(bias_regression(saved$fit$trend, ~year), "needs the texts")
  expect_error(explain(saved$fit, "genrespeech"), "needs the texts")
  expect_error(methods_paragraph(trend, estimates = answers$fit), "each under a name")
})

test_that("a study answers too, even if a document has none of its words", {
  texts$text[1] <- "unheard"
  study <- train_study(texts, 20, fit = "shared", dim = 4, budget = 3e4, checks = FALSE)
  own <- bias_over_time(study, words, "she", "he")
  expect_equal(sum(explain(own)$documents$part), own$change$estimate)
  expect_named(coef(bias_regression(study, words, "she", "he", ~party))[2], "partyleft")
  expect_identical(score_uses(study, words, "she", "he", per = "party")$party, c("left", "right"))
  study$corpus <- NULL
  expect_error(bias_regression(study, words, "she", "he", ~party), "`read_study`")
})

test_that("the texts are let go with the last copy of a result", {
  copy <- own <- as_trend(corpus, "reach", 20)
  address <- format.default(own$held)
  rm(own)
  gc()
  expect_identical(nrow(smooth(copy)$table), 101L)
  rm(copy)
  gc()
  expect_false(address %in% names(holdings))
})

test_that("a table of uses makes the trend of their means", {
  uses <- score_uses(corpus, words, "she", "he", model = "counts")
  again <- as_trend(corpus, uses, 20)
  means <- tapply(uses$score, list(uses$year >= 2000, uses$word), mean)
  expect_equal(again$table$estimate, unname(rowMeans(means)))
  quoted <- explain(again)$passages
  expect_true(all(mapply(grepl, quoted$word, quoted$passage)))
  uses$token_number[3] <- 0
  expect_error(as_trend(corpus, uses, 20), "Row 3 of `score`")
})

test_that("labels correct a trend, as in Python", {
  withr::local_dir(withr::local_tempdir())
  truth <- function(text) lengths(regmatches(text, gregexpr("f", text))) / nchar(text)
  texts$rough <- truth(texts$text) + texts$reach / 20
  cheap <- as_trend(texts, "rough", 20, by = "party", cluster = FALSE)
  margins <- sample_passages(cheap, 80, "sheet.csv", progress = FALSE)
  expect_identical(margins$by, rep(c("right", "left"), each = 2))
  sheet <- utils::read.csv("sheet.csv", fileEncoding = "UTF-8-BOM")
  sheet$label <- ifelse(truth(sheet$passage) > 0.13, "Female ", "male")
  sheet$label[1] <- "unclear"
  scale <- c(male = -1, female = 1, unclear = NA)
  expect_warning(found <- validate(cheap, sheet, scale, "model"), "'unclear' for no label") |>
    expect_warning("1 of the 80 passages")
  core <- core_module("pyembed", convert = FALSE)
  utils::write.csv(texts, "texts.csv", row.names = FALSE)
  read <- core$read_corpus("texts.csv")
  theirs <- core$as_trend(read, "rough", 20L, by = "party", cluster = FALSE)
  utils::write.csv(sheet[-1, ], "back.csv", row.names = FALSE)
  theirs <- theirs$validate("back.csv", scale = list(male = -1, female = 1))$corrected$table
  expect_equal(sort(found$corrected$table$low), sort(reticulate::py_to_r(theirs$low$tolist())))
  expect_identical(found$passages$passage, texts$text[found$passages$document])
  expect_gt(found$agreement$low[2], 0.5)
  expect_setequal(drawn(plot(found), "GeomPoint")$y, found$passages$score)
  expect_match(methods_paragraph(found$trend), "79 passages")
  expect_named(coef(bias_regression(found$corrected, ~party)), c("(Intercept)", "partyleft"))
  pooled <- bias_over_time(found$corrected, by = FALSE, adjust = "party")
  expect_named(pooled$change[1:2], c("targets", "estimate"))
  texts$id <- seq_len(nrow(texts)) * 1e5
  labels <- data.frame(id = texts$id, label = texts$reach)
  expect_warning(own <- validate(as_trend(texts, "rough", 20), labels), "only their agreement")
  expect_equal(own$agreement$estimate[2], cor(texts$rough, texts$reach))
  expect_error(own$corrected, "not drawn by `sample_passages`", class = "pyembed_error")
})

test_that("a new R has the saved results, and other packages keep their functions", {
  skip_if_not_installed("dplyr")
  saveRDS(answers$parts, saved <- withr::local_tempfile())
  theirs <- c(
    "cat(class(decompose(co2)), class(smooth(x = 1:9, kind = '3')), '')",
    "explain.other <- function(x, ...) 'theirs'",
    "cat(explain(structure(1, class = 'other')), '')",
    "cat(validate(NULL, 'needed'), '')",
    "cat(tryCatch(explain(parts$trend, wrong = 1), pyembed_error = function(error) 'ours'), '\\n')"
  )
  printed <- run_in_new_r(
    sprintf("parts <- readRDS(%s)", deparse(saved)),
    "like_shiny <- list(validate = function(..., errorClass = NULL) c(...))",
    "suppressMessages({library(dplyr); attach(like_shiny, name = 'package:shiny')})", theirs,
    "detach(package:pyembed); suppressMessages(library(pyembed))", theirs,
    "cat(nrow(tidy(parts)), nrow(plot(parts)$data), reticulate::py_available())"
  )
  expected <- "decomposed.ts tukeysmooth theirs needed ours "
  expect_identical(printed, c(expected, expected, "5 5 FALSE"))
})
