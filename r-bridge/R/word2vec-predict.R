#' Use a model from `word2vec()`
#'
#' Similarity is on the word2vec package's scale, sqrt(max(0, dot product / `dim`)): for two words
#' of a trained model, the square root of their cosine.
#'
#' @param object,x A model from [word2vec()] or [read.word2vec()].
#' @param newdata Words; or, for `"nearest"`, a vector or a matrix of them, which is not rescaled. A
#'   word is left out of its own neighbours, but a vector's best matches are all kept. For
#'   `doc2vec()`: texts, token lists, or a data frame with columns `doc_id` and `text`.
#' @param type `"nearest"` or `"embedding"`. For `summary()`, `"vocabulary"`.
#' @param top_n How many neighbours to return.
#' @param split A regular expression that parts the words of a text.
#' @param encoding That of words which are not marked with one.
#' @inheritParams space_tokenizer
#' @return `"nearest"` gives a list of data frames (`term1`, `term2`, `similarity`, `rank`) for
#'   words, one data frame (`term`, `similarity`, `rank`) for a vector, and a list of those for a
#'   matrix. `"embedding"` and `doc2vec()` give a matrix, with a row of `NA` where no word is known.
#'   `summary()` gives the words.
#' @family word2vec functions
#' @examples
#' model <- word2vec(rep(c("she flies a plane", "he flies a kite"), 50), dim = 3, sample = 0)
#' vectors <- predict(model, c("she", "he", "kite"), type = "embedding")
#' predict(model, vectors["kite", ] - vectors["he", ] + vectors["she", ], top_n = 2)
#' doc2vec(model, c(first = "she flies", second = "nobody"))
#' @export
predict.pyembed_word2vec <- function(object, newdata, type = c("nearest", "embedding"), top_n = 10L,
                                     encoding = "UTF-8", ...) {
  refuse_others(..., .function = "predict")
  vectors <- as.matrix(object)
  if (is.character(newdata) || is.factor(newdata)) {
    words <- decoded(as.character(newdata), encoding)
    rows <- match(words, rownames(vectors))
    queries <- with_names(unname(vectors[rows, , drop = FALSE]), words, NULL)
    if (choice(type) == "embedding") {
      return(queries)
    }
    if (anyNA(rows)) {
      call_embedding("__getitem__", as_embedding(object), words = words[is.na(rows)][1])
    }
    return(Map(function(word, table) {
      data.frame(term1 = rep(word, nrow(table)), term2 = table$term, table[-1])
    }, words, neighbours(vectors, queries, top_n, rows)))
  }
  if (choice(type) == "embedding" || !is.numeric(newdata) || anyNA(newdata)) {
    abort("`newdata` must be words or, for type \"nearest\", vectors without NA.")
  }
  if (ncol(as_rows(newdata)) != ncol(vectors)) {
    abort("Each vector of `newdata` needs ", counted(ncol(vectors), "number"), ".")
  }
  tables <- neighbours(vectors, as_rows(newdata), top_n, NULL)
  if (is.matrix(newdata)) stats::setNames(tables, rownames(newdata)) else tables[[1]]
}

as_rows <- function(x) {
  if (is.null(dim(x))) matrix(x, nrow = 1) else as.matrix(x)
}

neighbours <- function(vectors, queries, top_n, own_rows) {
  check_top_n(top_n)
  placeholder <- which(rownames(vectors) == sentence_end)
  batches <- split(seq_len(nrow(queries)), seq_len(nrow(queries)) %/% 100)
  tables <- lapply(batches, function(batch) {
    products <- sim2(vectors, unname(queries[batch, , drop = FALSE]), norm = "none")
    lapply(seq_along(batch), function(column) {
      order <- order(products[, column], decreasing = TRUE)
      best <- utils::head(order[!order %in% c(placeholder, own_rows[batch[column]])], top_n)
      similarity <- dot_similarity(unname(products[best, column]), ncol(vectors))
      data.frame(term = rownames(vectors)[best], similarity, rank = seq_along(best))
    })
  })
  unlist(tables, recursive = FALSE, use.names = FALSE)
}

check_top_n <- function(top_n) {
  if (!is.numeric(top_n) || length(top_n) != 1 || !isTRUE(top_n >= 1)) {
    abort("`top_n` must be a number, at least 1.")
  }
}

dot_similarity <- function(products, dim) {
  sqrt(pmax(products, 0) / dim)
}

#' @rdname predict.pyembed_word2vec
#' @export
as.matrix.pyembed_word2vec <- function(x, encoding = "UTF-8", ...) {
  refuse_others(..., .function = "as.matrix")
  require_utf8(encoding)
  check_format(x$model)$vectors
}

#' @rdname predict.pyembed_word2vec
#' @export
summary.pyembed_word2vec <- function(object, type = "vocabulary", encoding = "UTF-8", ...) {
  refuse_others(..., .function = "summary")
  choice(type)
  rownames(as.matrix(object, encoding))
}

require_utf8 <- function(encoding) {
  if (!identical(toupper(encoding), "UTF-8")) {
    abort("A model's words are always in UTF-8, so leave out `encoding`.")
  }
}

#' @export
print.pyembed_word2vec <- function(x, ...) {
  size <- dim(as.matrix(x))
  cat("<word2vec: ", counted(size[1], "word"), ", ", counted(size[2], "dimension"), ">\n", sep = "")
  invisible(x)
}

#' @rdname predict.pyembed_word2vec
#' @export
doc2vec <- function(object, newdata, split = " ", encoding = "UTF-8", ...) {
  refuse_others(...)
  if (is.data.frame(newdata)) {
    if (!all(c("doc_id", "text") %in% names(newdata))) {
      abort("A data frame given as `newdata` needs the columns doc_id and text.")
    }
    newdata <- stats::setNames(as.character(newdata$text), newdata$doc_id)
  }
  documents <- if (is.list(newdata)) {
    as.list(newdata)
  } else {
    strsplit(decoded(as.character(newdata), encoding), split)
  }
  vectors <- word2vec_vectors(object)
  rows <- match(unlist(documents, use.names = FALSE), rownames(vectors))
  known <- !is.na(rows)
  counts <- Matrix::sparseMatrix(
    rep(seq_along(documents), lengths(documents))[known], rows[known],
    x = 1, dims = c(length(documents), nrow(vectors))
  )
  sums <- root_mean_square_one(as.matrix(counts %*% unname(vectors)))
  sums[Matrix::rowSums(counts) == 0, ] <- NA
  with_names(unname(sums), names(newdata), NULL)
}

word2vec_vectors <- function(model) {
  if (!inherits(model, c("word2vec_trained", "word2vec"))) {
    abort("Expected a model from `word2vec` or `read.word2vec`, not ", class(model)[1], ".")
  }
  as.matrix(model)
}

#' Compare vectors as the word2vec package does
#'
#' @param x,y Matrices with one row a word, or single vectors.
#' @param top_n Give a table of this many best matches for each row of `x`, itself included.
#' @param type `"dot"`, which is sqrt(max(0, dot product / dimensions)), or `"cosine"`.
#' @return A matrix; or, with `top_n`, a data frame: `term1`, `term2`, `similarity`, `rank`.
#' @family word2vec functions
#' @examples
#' vectors <- rbind(she = c(1, 0), he = c(0, 1), nurse = c(3, 1))
#' word2vec_similarity(vectors["nurse", , drop = FALSE], vectors, top_n = 2, type = "cosine")
#' @export
word2vec_similarity <- function(x, y, top_n = +Inf, type = c("dot", "cosine")) {
  x <- as_rows(x)
  is_dot <- choice(type) == "dot"
  scores <- sim2(x, as_rows(y), norm = if (is_dot) "none" else "l2")
  scores <- if (is_dot) dot_similarity(scores, ncol(x)) else scores
  if (missing(top_n)) {
    return(scores)
  }
  check_top_n(top_n)
  terms <- dimnames(provideDimnames(scores))
  rows <- order(terms[[1]], decreasing = TRUE)
  best <- lapply(rows, function(row) utils::head(order(scores[row, ], decreasing = TRUE), top_n))
  cells <- cbind(rep(rows, lengths(best)), unlist(best))
  data.frame(
    term1 = terms[[1]][cells[, 1]], term2 = terms[[2]][cells[, 2]], similarity = scores[cells],
    rank = as.double(sequence(lengths(best)))
  )
}
