skip_if_not(has_torch(), "needs torch")

texts <- rep(c("dog bites man", "man bites dog"), 50)
labels <- factor(rep(c("dull", "news"), 50), c("news", "dull"))

test_that("a classifier predicts the user's own labels, with Python's numbers", {
  classifier <- train_classifier(data.frame(text = texts, Kind = labels), "kind", progress = FALSE)
  expect_identical(predict(classifier, c("Man bites dog!", "dog bites man")), labels[2:1])
  expect_identical(accuracy(classifier, texts, labels), 1)
  twin <- core_module("pyembed")$train_classifier(texts, as.character(labels), progress = FALSE)
  shares <- probabilities(classifier, texts)
  expect_identical(shares$news, twin$probabilities(texts)$news)
  path <- withr::local_tempfile()
  write_model(classifier, path)
  expect_identical(probabilities(read_model(path), texts), shares)
  expect_identical(attention(classifier, "man bites")$word, c("man", "bites"))
  figure <- plot_attention(classifier, texts[1])
  weights <- attention(classifier, texts[1])
  expect_identical(drawn(figure, "GeomText")$label, weights$word)
  expect_identical(order(drawn(figure, "GeomTile")$alpha), order(weights$weight))
  expect_error(train_classifier(texts, replace(labels, 3, NA)), "Label 3 is NA")
})

test_that("embeddings are compared in one call", {
  alike <- as_embedding(rbind(dog = 1:0, man = 1:0, bites = 0:1))
  table <- compare_embeddings(texts, labels, list(alike = alike, learnt = NULL), progress = FALSE)
  expect_identical(table$accuracy, c(0.5, 1))
})

test_that("a language model gives Python's numbers, and its vectors", {
  model <- train_language_model(texts, dim = 8, layers = 1, progress = FALSE)
  twin <- core_module("pyembed")$train_language_model(texts, dim = 8L, layers = 1L)
  expect_identical(perplexity(model, texts[1:2]), twin$perplexity(texts[1:2]))
  expect_identical(next_words(model, "man")$probability, twin$next_words("man")$probability)
  expect_identical(generate(model, seed = 4), twin$generate(seed = 4L))
  expect_setequal(as_embedding(model)$words, c("dog", "bites", "man"))
  expect_identical(train_lstm(texts, dim = 4, epochs = 1)$dim, 4L)
})
