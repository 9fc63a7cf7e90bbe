# nolint start: object_name_linter. These are the word2vec package's names.

#' Read and write files as the word2vec package does
#'
#' When reading, the content tells the format.
#'
#' @param x A model.
#' @param file The path.
#' @param type `"bin"` or `"txt"`.
#' @param n Read only this many words.
#' @param normalize Whether to scale each vector to the squared length `dim`.
#' @param encoding That of the file's words. Files are written in UTF-8.
#' @return `TRUE`, a model, or a matrix.
#' @family word2vec functions
#' @examples
#' model <- word2vec(rep(c("she flies a plane", "he flies a kite"), 50), dim = 3, sample = 0)
#' path <- tempfile()
#' write.word2vec(model, path)
#' read.word2vec(path)
#' read.wordvectors(path, n = 2)
#' @export
write.word2vec <- function(x, file, type = c("bin", "txt"), encoding = "UTF-8") {
  require_utf8(encoding)
  format <- if (choice(type) == "bin") "word2vec_binary" else "word2vec"
  write_embedding(as_embedding(word2vec_vectors(x)), file, format)
  TRUE
}

#' @rdname write.word2vec
#' @export
read.word2vec <- function(file, normalize = FALSE) {
  vectors <- read.wordvectors(file, normalize = normalize)
  parts <- list(model_path = file, dim = ncol(vectors), vocabulary = as.double(nrow(vectors)))
  new_word2vec(vectors, parts, "word2vec")
}

#' @rdname write.word2vec
#' @export
read.wordvectors <- function(file, type = c("bin", "txt"), n = .Machine$integer.max,
                             normalize = FALSE, encoding = "UTF-8") {
  choice(type)
  limit <- if (!isTRUE(n >= .Machine$integer.max)) n
  vectors <- with_argument_names(c(limit = "n", path = "file"), {
    read_embedding(file, limit, encoding = encoding)$vectors
  })
  if (normalize) root_mean_square_one(vectors) else vectors
}

# nolint end
