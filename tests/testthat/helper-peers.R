# Evaluates `code` with the functions of one package, as if it alone were attached.
with_package <- function(package, code, data = parent.frame()) {
  testthat::skip_if_not_installed(package)
  exports <- sapply(getNamespaceExports(package), getExportedValue, ns = package, simplify = FALSE)
  utils::capture.output(result <- suppressMessages(eval(code, exports, data)))
  result
}

comparable <- function(x) {
  if (inherits(x, "text2vec_vocabulary")) {
    made <- attributes(x)[c("ngram", "document_count", "stopwords", "sep_ngram")]
    return(c(as.list(x)[1:3], made, list(rows = rownames(x))))
  }
  if (methods::is(x, "denseMatrix")) {
    return(list(class(x)[1], as.matrix(x)))
  }
  if (isS4(x)) {
    cells <- Matrix::drop0(as(as(x, "generalMatrix"), "CsparseMatrix"))
    return(list(class(x)[1], dim(x), dimnames(x), cells@i, cells@p, cells@x, attr(x, "word_count")))
  }
  if (is.list(x) && !is.object(x)) lapply(x, comparable) else x
}

# text2vec sums its counts in single precision, hence the tolerance. Returns pyembed's result.
expect_as_real <- function(code, package = "text2vec", tolerance = 1e-5) {
  code <- substitute(code)
  ours <- with_package("pyembed", code, parent.frame())
  theirs <- suppressWarnings(with_package(package, code, parent.frame()))
  testthat::expect_equal(comparable(ours), comparable(theirs), tolerance = tolerance)
  invisible(ours)
}

reviews <- function(n = 5000) {
  testthat::skip_if_not_installed("text2vec")
  text2vec::movie_review[seq_len(n), ]
}
