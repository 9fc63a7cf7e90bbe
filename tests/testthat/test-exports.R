test_that("a condition compares numbers as numbers, and text as `by` does", {
  path <- withr::local_tempfile(fileext = ".csv", lines = c(
    "text,year,age,sold,size", "a,1950,9,900,1", "b,1960,45,1e+05,10", "c,-99,.,30,large"
  ))
  x <- suppressWarnings(read_corpus(path))
  expect_identical(subset(x, sold > 5000)$years, 1960)
  expect_warning(expect_identical(subset(x, age > 18)$years, 1960), "`age > 18` is missing")
  expect_warning(expect_identical(subset(x, year < 1955)$years, 1950), "missing for 1")
  expect_error(subset(x, size > 2), "`size > 2` compares a number with text, such as \"large\"")
  spaced <- as_corpus(data.frame(text = c("a", "b"), party = c("left", "left ")))
  expect_equal(subset(spaced, party == "left")$n_documents, 2)
})

test_that("tm's corpora bring their variables", {
  x <- data.frame(doc_id = c("a", "b"), text = c("She flies.", "He cooks."), year = c(1950, 1990))
  for (make in c(tm::VCorpus, tm::SimpleCorpus)) {
    corpus <- as_corpus(make(tm::DataframeSource(x)))
    expect_identical(corpus$years, x$year)
    expect_identical(c(corpus$metadata$doc_id, tokens(corpus, 2)), c("a", "b", "he", "cooks"))
  }
})

test_that("the words of vectors may be a column", {
  x <- data.frame(V1 = c(1, 3), word = c("he", "she"), V2 = c(0.5, 3.5))
  expect_identical(as_embedding(x)["she"], c(3, 3.5))
})

test_that("GloVe takes TRUE for one thread", {
  it <- itoken(c("she is a nurse", "he is a pilot"), tolower, word_tokenizer)
  tcm <- create_tcm(it, vocab_vectorizer(create_vocabulary(it)), skip_grams_window = 2)
  fits <- lapply(list(TRUE, 1), function(threads) {
    withr::local_seed(1)
    GlobalVectors$new(rank = 2, x_max = 10)$fit_transform(tcm, n_iter = 1, n_threads = threads)
  })
  expect_identical(fits[[1]], fits[[2]])
})

test_that("keras scripts pad counts, read strings and take dot products", {
  texts <- c("she is a nurse", "he is a pilot")
  count <- layer_text_vectorization(
    max_tokens = 10, output_mode = "count", pad_to_max_tokens = TRUE
  )
  adapt(count, texts)
  expect_identical(dim(count(matrix("she is a pilot"))), c(1L, 10L))
  words <- layer_input(shape = 1, dtype = "string")
  expect_equal(predict(keras_model(words, count(words)), matrix(texts)), count(texts))
  sides <- list(layer_input(shape = 2), layer_input(shape = 2))
  model <- keras_model(sides, layer_dot(sides, axes = 1))
  expect_equal(c(predict(model, list(rbind(c(1, 2)), rbind(c(3, 4))))), 11)
  expect_error(keras_stand_in("flag_integer")(), "tfruns")
  expect_error(keras_stand_in("layer_gaussian_noise")(), "another model")
})
