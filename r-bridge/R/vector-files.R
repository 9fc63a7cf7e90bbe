#' Read and write vector files
#'
#' word2vec text and binary, and GloVe text, compressed or not. When reading, the content tells the
#' format, and a word that appears twice keeps its first vector, with a warning.
#'
#' @param embedding An embedding.
#' @param path The file. A name that ends in .gz, .bz2 or .xz is compressed.
#' @param format `"word2vec"`, `"word2vec_binary"` or `"glove"`. By default binary for a .bin file,
#'   and otherwise word2vec text.
#' @param encoding That of the file's words.
#' @inheritParams read_corpus
#' @return `read_embedding()` returns an embedding; see [as_embedding()].
#' @examples
#' path <- tempfile(fileext = ".txt")
#' write_embedding(as_embedding(rbind(she = c(1, 0), he = c(0, 1))), path)
#' read_embedding(path)
#' @export
read_embedding <- function(path, encoding = "utf-8", progress = TRUE) {
  call_core("read_embedding", path = expand(path), encoding = encoding, progress = progress)
}

#' @rdname read_embedding
#' @export
write_embedding <- function(embedding, path, format = NULL, progress = TRUE) {
  call_core(
    "write_embedding",
    embedding = require_embedding(embedding), path = expand(path), format = format,
    progress = progress
  )
  invisible(embedding)
}
