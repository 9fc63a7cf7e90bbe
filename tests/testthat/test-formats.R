test_that("objects saved in format version 1 still work", {
  saved <- readRDS(test_path("..", "formats", "version-1.rds"))
  expect_identical(tokens(saved$corpus, 20), c("a", "pilot", "she", "flies", "he", "cooks"))
  words <- rownames(saved$counts)
  expect_identical(count_cooccurrence(saved$corpus)[words, words]@x, saved$counts@x)
  expect_identical(train_glove(saved$counts, dim = 2)$counts, rep(20, 6))
  expect_equal(saved$embedding["pilots"], saved$answers$unseen)
  expect_output(print(saved$trend), "1950-1999")
  expect_identical(drawn(plot(saved$trend), "GeomPoint")$y, saved$trend$table$estimate)
  again <- compare(saved$trend, data.frame(word = "pilot", share = 1))
  expect_identical(again$words, saved$comparison$words)
  expect_output(print(saved$weat), "effect size")
  expect_identical(create_vocabulary(saved$it), saved$vocabulary)
  weighted <- transform(create_dtm(saved$it, saved$vectorizer), saved$tfidf)
  expect_equal(as.matrix(weighted), saved$answers$tfidf)
  expect_identical(saved$glove$get_word_vectors(), saved$answers$glove)
  expect_message(fit(create_tcm(saved$it, saved$vectorizer), saved$glove, n_iter = 9), "epoch 9")
  expect_equal(predict(saved$word2vec, "she"), saved$answers$nearest)
})

test_that("networks saved in format version 1 still work", {
  skip_if_not(has_torch(), "needs torch")
  saved <- readRDS(test_path("..", "formats", "version-1-networks.rds"))
  ids <- pad_sequences(texts_to_sequences(saved$tokenizer, "a fine film"), maxlen = 3)
  expect_equal(predict(saved$model, ids, verbose = 0), saved$answers$model, tolerance = 1e-6)
  expect_setequal(drawn(plot(saved$history), "GeomPoint")$y, unlist(saved$history$metrics))
  expect_identical(predict(saved$classifier, "a fine film"), saved$answers$classifier)
  expect_equal(perplexity(saved$language, "a film"), saved$answers$language, tolerance = 1e-6)
})

test_that("corpora saved in format version 2 still work", {
  saved <- readRDS(test_path("..", "formats", "version-2-corpora.rds"))
  saved$stored$store$folder <- normalizePath(test_path("..", "formats", "version-1.store"))
  for (corpus in saved) {
    expect_identical(tokens(corpus, 1), c("she", "flies"))
    expect_identical(count_words(corpus)$count, c(2L, 1L, 1L, 1L, 1L))
    expect_error(train_periods(corpus, 50), "between 1949 and 1950")
    expect_error(text(corpus, 1), "only its tokens.*pyembed 0.1")
    expect_identical(tokens(corpus[2], 1), tokens(corpus, 2))
  }
})

test_that("corpora saved in format version 3 still work", {
  saved <- readRDS(test_path("..", "formats", "version-3-corpora.rds"))
  saved$stored$store$folder <- normalizePath(test_path("..", "formats", "version-2.store"))
  for (corpus in saved) {
    expect_identical(text(corpus, 1), "au Caf\u00e9.")
    expect_identical(passages(corpus, "au caf*")$written, "au Caf\u00e9")
    expect_identical(count_by_period(corpus, "au*", "month")$period, "1950M03")
  }
})

test_that("corpora saved in format version 4 still work", {
  saved <- readRDS(test_path("..", "formats", "version-4-corpora.rds"))
  saved$stored$store$folder <- normalizePath(test_path("..", "formats", "version-3.store"))
  for (corpus in saved) {
    expect_identical(count_by_period(corpus, "she")$count, c(40, 2))
  }
})

test_that("answers saved in format version 1 still work", {
  saved <- readRDS(test_path("..", "formats", "version-1-answers.rds"))
  expect_equal(predict(saved$fit, saved$predicted["year"]), saved$predicted)
  expect_output(print(saved$parts), "split by party")
  expect_identical(drawn(plot(saved$parts), "GeomPoint")$x, saved$parts$table$estimate)
  expect_match(methods_paragraph(saved$parts, estimates = saved["fit"]), "by party.*on year")
  saved$fit$state <- sub('"version": 1', '"version": 99', saved$fit$state)
  expect_error(predict(saved$fit), "later version of pyembed")
})

test_that("an object from a later version says so", {
  corpus <- as_corpus("a b")
  corpus$format_version <- 99L
  expect_error(count_words(corpus), "later version of pyembed")
})
