answers <- data.frame(
  year = c(1990, 1990, 2020), text = c("She flies.", "He flies.", "She cooks."), w = c(3, 0.5, 2)
)

test_that("weights come from a column, a vector or a file, and stay in a subset", {
  path <- tempfile(fileext = ".csv")
  write.csv(answers, path, row.names = FALSE)
  corpora <- list(
    as_corpus(answers, weights = "w"), as_corpus(as_corpus(answers), weights = answers$w),
    read_corpus(path, weights = "w", store = tempfile()), read_corpus(path, weights = answers$w)
  )
  for (corpus in corpora) {
    expect_identical(count_words(corpus)$count, c(5, 3.5, 2, 0.5))
    expect_identical(subset(corpus, year == 1990)$weights, c(3, 0.5))
    expect_output(print(corpus), "weighted")
    expect_equal(count_words(as_corpus(corpus, weights = FALSE))$count, c(2, 2, 1, 1))
  }
})

test_that("a wrong weight is named, and so is work that cannot use weights", {
  expect_error(as_corpus(answers, weights = c(1, -1, 1)), "Document 2 has the weight '-1'")
  expect_error(find_phrases(as_corpus(answers, weights = "w")), "cannot use the documents' weights")
})
