toy <- read_embedding(case("measures.txt"))
female <- c("she", "woman", "girl")
male <- c("he", "man", "boy")

test_that("words that look missing stay words", {
  odd <- read_embedding(case("missing_lookalikes.vec"))
  expect_false(anyNA(rownames(as.matrix(odd))))
  expect_identical(odd["NA"], c(1, 1.5, -0.25))
  expect_false(anyNA(nearest(odd, "null")$word))
})

test_that("a word is found in any encoding", {
  embedding <- read_embedding(case("binary_newlines.bin"))
  expect_identical(embedding[iconv("caf\u00e9", "UTF-8", "latin1")], embedding["caf\u00e9"])
})

test_that("queries give plain data", {
  expect_equal(
    analogy(toy, "man", "engineer", "woman", n = 1),
    data.frame(word = "nurse", similarity = 0.862273),
    tolerance = 1e-6
  )
  unit <- as.matrix(toy) / sqrt(rowSums(as.matrix(toy)^2))
  expect_equal(similarity(toy, "she", "he"), sum(unit["she", ] * unit["he", ]))
  expect_identical(nearest(toy, toy["nurse"], n = 1)$word, "nurse")
  expect_identical(toy[c("she", "he")], as.matrix(toy)[c("she", "he"), ])
  expect_identical(as.data.frame(toy)$word, toy$words)
  expect_error(nearest(toy, "nurce"), "Did you mean 'nurse'", class = "pyembed_error")
})

test_that("a changed object is not answered from the old one", {
  before <- similarity(toy, "she", "he")
  toy$vectors["he", ] <- toy$vectors["she", ]
  expect_lt(before, 0.99)
  expect_equal(similarity(toy, "she", "he"), 1)
})

test_that("training gives the numbers that Python gives", {
  corpus <- withr::local_tempfile(fileext = ".csv")
  vectors <- withr::local_tempfile(fileext = ".bin")
  utils::write.csv(planted_texts(), corpus)
  run_python("-m", "pyembed", "train", corpus, "-o", vectors, "--dim", "10", "--quiet")
  trained <- train_word2vec(planted_texts(), dim = 10)
  expect_identical(as.matrix(trained), as.matrix(read_embedding(vectors)))
  expect_length(trained$loss, 5)
  expect_equal(summed(trained)$vectors, trained$vectors + trained$context_vectors, tolerance = 1e-6)
  write_embedding(toy, vectors)
  expect_identical(read_embedding(vectors), toy)
})

test_that("arguments are checked", {
  expect_error(train_word2vec("a b", dim = 2.5), "`dim` must be a whole number")
  expect_error(train_word2vec("a b", dim = NA), "`dim`.*NA")
  expect_error(measure_bias(toy, c("nurse", NA), "she", "he"), "`targets`.*NA")
  expect_error(measure_bias(as.matrix(toy), "nurse", "she", "he"), "as_embedding")
  expect_error(as_embedding(diag(2)), "Give `words`")
})

test_that("the measures give the reference values", {
  scores <- measure_bias(toy, c("nurse", "engineer"), "she", "he")
  expect_equal(scores$score, c(0.745932, -0.098096), tolerance = 1e-5)
  expect_warning(scores <- measure_bias(toy, factor(c("nurse", "zzz")), female, male), "zzz")
  expect_identical(attr(scores, "dropped")$word, "zzz")
  jobs <- list(x = c("clerk", "nurse", "dancer"), y = c("engineer", "pilot", "judge"))
  weat <- weat_test(toy, jobs$x, jobs$y, female, male)
  values <- unlist(summary(weat)[1:3], use.names = FALSE)
  expect_equal(values, c(1.671015, 1.449032, 0.05), tolerance = 1e-6)
  expect_output(print(weat), "effect size 1.671, p = 0.05")
})

test_that("an embedding is indexed like its matrix", {
  rows <- rbind(war = c(1, 2, 3), peace = c(4, 5, 6), tax = c(7, 8, 9))
  toy <- as_embedding(rows)
  expect_identical(toy["war", 3], rows["war", 3])
  expect_identical(toy[c("tax", "war"), -1], rows[c("tax", "war"), -1])
  expect_identical(toy["war", , drop = FALSE], rows["war", , drop = FALSE])
  expect_identical(list(toy[2:3, ], toy[, 2]), list(rows[2:3, ], rows[, 2]))
  expect_identical(list(dim(toy), rownames(toy)), list(dim(rows), rownames(rows)))
  expect_error(toy["wars", 1], "Did you mean 'war'")
})

test_that("messages speak of R's kinds of value", {
  toy <- as_embedding(diag(2), c("she", "he"))
  expect_error(nearest(toy, "she", n = diag(2)), "not a matrix\\.$")
  expect_error(nearest(toy, "she", n = NULL), "not NULL\\.$")
  expect_error(read_embedding(diag(2)), "not a matrix\\.$")
  expect_error(read_embedding(list(a = 1)), "not a named list\\.$")
})

test_that("a column of counts and a row of totals are no part of the vectors", {
  vectors <- rbind(she = c(1, 0.5), he = c(-1, 0.25), nurse = c(0.75, 0.5))
  table <- cbind(V1 = vectors[, 1], V2 = vectors[, 2], count = c(900, 4000, 25))
  found <- as_embedding(rbind(table, Total = colSums(table)))
  expect_identical(found$vectors, as_embedding(vectors)$vectors)
})
