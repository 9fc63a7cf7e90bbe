#' Make an embedding from a matrix
#'
#' @param matrix A numeric matrix or data frame with one row a word; a fitted [GlobalVectors], whose
#'   main and context vectors are added, or its `components`; a [word2vec()] model; or a
#'   language model. Those of the real text2vec and word2vec packages work too.
#' @param words The word of each row. By default, the row names, or a data frame's one column of
#'   text.
#' @return An embedding: a list with `words`, `dim` and the matrix `vectors`. A trained one also has
#'   `context_vectors`, the words' `counts`, the `loss` of each epoch and its `settings`; from
#'   GloVe, the main and context `biases`; from fastText, its `subwords`.
#' @seealso [nearest()], [embedding-methods]
#' @examples
#' as_embedding(rbind(she = c(1, 0), he = c(0, 1)))
#' @export
as_embedding <- function(matrix, words = NULL) {
  if (inherits(matrix, "pyembed_embedding") && is.null(words)) {
    return(check_format(matrix))
  }
  if (inherits(matrix, "pyembed_language_model") && is.null(words)) {
    return(call_core("as_embedding", matrix = matrix))
  }
  matrix <- word_rows(matrix, !is.null(words))
  if (!is.numeric(matrix)) {
    abort("The matrix must hold only numbers. Put the words in `words` or in the row names.")
  }
  storage.mode(matrix) <- "double"
  if (is.null(words) && !is.null(rownames(matrix))) {
    names <- colnames(matrix)
    return(call_core("table_embedding", matrix = matrix, words = rownames(matrix), names = names))
  }
  call_core("as_embedding", matrix = matrix, words = words)
}

require_embedding <- function(x) {
  if (!inherits(x, "pyembed_embedding")) {
    abort(
      "Expected an embedding, not ", class(x)[1], ". Get one from `train_word2vec`, ",
      "`read_embedding` or `as_embedding`."
    )
  }
  x
}

call_embedding <- function(.method, .x, ...) {
  call_core(paste0("Embedding.", .method), self = require_embedding(.x), ...)
}

#' Similar words, and analogies
#'
#' `similarity()` is the cosine of the angle between two words' vectors. `nearest()` searches from
#' `word` plus the `positive` words minus the `negative` words, each scaled to unit length.
#' `analogy()` answers "`a` is to `b` as `c` is to what?".
#'
#' @param x An embedding.
#' @param word A word. For `nearest()`, also several words or a vector.
#' @param other Another word.
#' @param n How many words to return.
#' @param positive,negative Words to add to the query, and to subtract from it.
#' @param a,b,c The words of the analogy.
#' @param exclude_query Whether the query's own words are barred from the answer. If they are,
#'   "doctor" can never answer man : doctor :: woman : ?.
#' @return A number, or a data frame with columns `word` and `similarity`.
#' @seealso [nearest_by_period()], [measure_bias()], [evaluate_analogies()].
#' @references
#' Mikolov et al. (2013a). Efficient estimation of word representations in vector space.
#' arXiv:1301.3781.
#' @examples
#' toy <- as_embedding(rbind(
#'   man = c(1, 0, 0), woman = c(0, 1, 0), king = c(1, 0, 1), queen = c(0, 1, 1), hat = c(1, 1, 0)
#' ))
#' similarity(toy, "king", "queen")
#' nearest(toy, "king", n = 2)
#' analogy(toy, "man", "king", "woman", n = 1)
#' @export
nearest <- function(x, word = NULL, n = 10, positive = character(), negative = character(),
                    exclude_query = TRUE) {
  call_embedding(
    "nearest", x,
    word = word, n = n, positive = positive, negative = negative, exclude_query = exclude_query
  )
}

#' @rdname nearest
#' @export
similarity <- function(x, word, other) {
  call_embedding("similarity", x, word = word, other = other)
}

#' @rdname nearest
#' @export
analogy <- function(x, a, b, c, n = 10, exclude_query = TRUE) {
  call_embedding("analogy", x, a = a, b = b, c = c, n = n, exclude_query = exclude_query)
}

#' Add an embedding's input and context vectors
#'
#' @param x A trained embedding.
#' @return An embedding whose vectors are the sums.
#' @seealso [train_word2vec()], [train_glove()].
#' @references
#' Levy, O., Goldberg, Y. and Dagan, I. (2015). Improving distributional similarity with lessons
#' learned from word embeddings. Transactions of the Association for Computational Linguistics 3.
#' @examples
#' trained <- train_word2vec(rep(c("she flies a plane", "he flies a kite"), 50), sample = 0)
#' summed(trained)
#' @export
summed <- function(x) {
  call_embedding("summed", x)
}

#' Look at an embedding
#'
#' @param x,object An embedding.
#' @param i Words; or, before a comma, any rows as for a matrix.
#' @param drop Whether a single row or column becomes a vector.
#' @param ... After a comma, the columns. Otherwise not used.
#' @return `x["word"]` is a vector, and `x[c("one", "two")]` a matrix. `x["word", 3]`,
#'   `x[1:5, ]`, `dim()` and `rownames()` work as for a matrix. `as.matrix()` gives all the
#'   vectors, with the words as row names; `as.data.frame()` has them in the column `word`.
#'   `summary()` is a table of the size and settings.
#' @seealso [as_embedding()], [nearest()].
#' @examples
#' toy <- as_embedding(rbind(she = c(1, 0), he = c(0, 1)))
#' toy["she"]
#' as.matrix(toy)
#' as.data.frame(toy)
#' summary(toy)
#' @name embedding-methods
NULL

#' @rdname embedding-methods
#' @export
`[.pyembed_embedding` <- function(x, i, ..., drop = TRUE) {
  has_comma <- ...length() > 0
  is_words <- !missing(i) && (is.character(i) || is.factor(i))
  if (!is_words && !has_comma) {
    abort("Index an embedding by words, or with a comma, as in x[1:5, ].")
  }
  if (!is_words) {
    return(x$vectors[i, ..., drop = drop])
  }
  vectors <- rbind(call_embedding("__getitem__", x, words = i))
  if (!has_comma && length(i) == 1 && drop) {
    return(as.vector(vectors))
  }
  rownames(vectors) <- as.character(i)
  if (has_comma) vectors[, ..., drop = drop] else vectors
}

#' @rdname embedding-methods
#' @export
dim.pyembed_embedding <- function(x) {
  dim(x$vectors)
}

#' @rdname embedding-methods
#' @export
dimnames.pyembed_embedding <- function(x) {
  dimnames(x$vectors)
}

#' @rdname embedding-methods
#' @export
print.pyembed_embedding <- function(x, ...) {
  parts <- c(counted(length(x$words), "word"), counted(x$dim, "dimension"), x$settings$model)
  cat("<Embedding: ", toString(parts), ">\n", sep = "")
  invisible(x)
}

#' @rdname embedding-methods
#' @export
summary.pyembed_embedding <- function(object, ...) {
  facts <- utils::modifyList(list(words = length(object$words), dim = object$dim), object$settings)
  if (length(object$loss)) {
    facts$last_loss <- signif(utils::tail(object$loss, 1), 4)
  }
  data.frame(setting = names(facts), value = vapply(facts, toString, "", 60), row.names = NULL)
}

#' @rdname embedding-methods
#' @export
as.matrix.pyembed_embedding <- function(x, ...) {
  x$vectors
}

#' @rdname embedding-methods
#' @export
as.data.frame.pyembed_embedding <- function(x, ...) {
  cbind(word = x$words, as.data.frame(unname(x$vectors)))
}
