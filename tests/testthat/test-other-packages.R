frame <- planted_texts()
plain <- as_corpus(frame)
same_tokens <- function(corpus) {
  parts <- c("words", "ids", "offsets", "years")
  testthat::expect_identical(unclass(corpus)[parts], unclass(plain)[parts])
}

test_that("quanteda's corpora and tokens keep their document variables", {
  skip_if_not_installed("quanteda")
  theirs <- quanteda::corpus(cbind(frame, party = "x"))
  same_tokens(as_corpus(theirs))
  same_tokens(corpus <- as_corpus(tokens(theirs)))
  expect_named(corpus$metadata, c("doc_id", "year", "party"))
  padded <- quanteda::tokens_remove(quanteda::tokens("a b c"), "b", padding = TRUE)
  expect_identical(quanteda::tokens(as_corpus(padded), 1), c("a", "c"))
  expect_identical(quick_study(theirs)$table, quick_study(frame)$table)
  expect_error(train_svd(quanteda::dfm(tokens(theirs))), "one row a document")
})

test_that("counts equal quanteda's", {
  skip_if_not_installed("quanteda")
  words <- quanteda::as.tokens(word_tokenizer(tolower(reviews(100)$review)))
  theirs <- quanteda::fcm(words, "window", "weighted", 5, weights = 1 / 1:5, tri = FALSE)
  ours <- count_cooccurrence(words, words = rownames(theirs))
  expect_equal(unname(as.matrix(ours)), unname(as.matrix(theirs)))
  dtm <- create_dtm(itoken(words), vocab_vectorizer(create_vocabulary(itoken(words))))
  expect_equal(unname(as.matrix(dtm)), unname(as.matrix(quanteda::dfm(words)[, colnames(dtm)])))
})

test_that("tidytext's tables are gathered into documents", {
  skip_if_not_installed("tidytext")
  tidy <- tidytext::unnest_tokens(cbind(id = seq_len(nrow(frame)), frame), word, text)
  same_tokens(as_corpus(tidy))
  tidy$position <- seq_len(nrow(tidy))
  expect_error(as_corpus(tidy), "Set `by`")
  same_tokens(corpus <- as_corpus(tidy[order(sequence(rep(240, 60))), ], by = "id"))
  expect_named(corpus$metadata, c("id", "year"))
  expect_error(as_corpus(data.frame(id = 1, word = "a", n = 3)), "hold counts")
  same_tokens(as_corpus(itoken(frame$text), time = frame$year))
})

test_that("either package's models go straight into a study", {
  for (packages in list(c("pyembed", "pyembed"), c("text2vec", "word2vec"))) {
    decades <- lapply(split(frame$text, frame$year), function(texts) {
      glove <- with_package(packages[1], quote({
        set.seed(1)
        it <- itoken(texts, progressbar = FALSE)
        glove <- GlobalVectors$new(5, 1e5)
        tcm <- create_tcm(it, vocab_vectorizer(create_vocabulary(it)))
        main <- glove$fit_transform(tcm, 20, n_threads = 1)
        list(model = glove, sum = main + t(glove$components))
      }))
      expect_identical(as_embedding(glove$model), as_embedding(glove$sum))
      expect_identical(as_embedding(glove$model$components)$words, rownames(glove$sum))
      as_embedding(with_package(packages[2], quote(word2vec(texts, dim = 10, iter = 20))))
    })
    expect_gt(bias_over_time(decades, "pilot", "she", "he")$change$estimate, 0)
  }
})
