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
    c("work", "jobs"), ~ party * genre + I(weight^2) | speaker + year,
    weights = "weight"
  )
  theirs <- fixest::feols(
    score ~ party * genre + I(weight_of_document^2) | word + speaker + year, uses_of(c("work", "jobs")),
    weights = ~ share * weight_of_document, fixef.tol = 1e-11, notes = FALSE
  )
  expect_equal(unname(coef(ours)[-1]), unname(coef(theirs)), tolerance = 1e-7)
})
