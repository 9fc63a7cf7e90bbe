# Sparse matrices and counts, to the core and back.

is_matrix <- function(x) {
  methods::is(x, "Matrix") || (is.matrix(x) && is.numeric(x))
}

as_general <- function(x, form) {
  loadNamespace("Matrix")
  methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), form)
}

sparse_for_python <- function(x) {
  if (methods::is(x, "dgTMatrix")) {
    cells <- list(values = as.array(x@x), rows = as.array(x@i), columns = as.array(x@j))
    return(c(list(`_kind` = "triplets", shape = x@Dim), cells))
  }
  x <- as_general(x, "CsparseMatrix")
  list(
    `_kind` = "sparse",
    values = as.array(x@x), rows = as.array(x@i), bounds = as.array(x@p), shape = x@Dim
  )
}

matrix_for_python <- function(x, name) {
  if (!is_matrix(x)) {
    abort(
      "`", name, "` must be a matrix, not ", class(x)[1], ". For one word's row, write ",
      "vectors[word, , drop = FALSE]."
    )
  }
  if (methods::is(x, "sparseMatrix")) {
    return(ready(sparse_for_python(x)))
  }
  x <- as.matrix(x)
  storage.mode(x) <- "double"
  ready(x)
}

new_matrix <- function(class, ...) {
  methods::new(methods::getClass(class, where = asNamespace("Matrix")), ...)
}

new_sparse <- function(parts) {
  new_matrix(
    "dgCMatrix",
    x = as.double(parts$values), i = as.integer(parts$rows), p = parts$bounds,
    Dim = as.integer(parts$shape)
  )
}

names_differ <- function(one, other) {
  !is.null(one) && !is.null(other) && !identical(one, other)
}

with_names <- function(x, rows, columns) {
  if (!is.null(rows) || !is.null(columns)) {
    dimnames(x) <- list(rows, columns)
  }
  x
}

counts_for_python <- function(x, words = rownames(x), columns = word_columns(x, words)) {
  if (!is_matrix(x) || is.null(words)) {
    abort("Expected a matrix of counts with words as its row names. See ?count_cooccurrence.")
  }
  is_numbered <- is.null(columns) && !is.null(colnames(x)) && identical(words[1:2], c("1", "2"))
  if (is_numbered || identical(names(dimnames(x))[1], "docs")) {
    abort("This matrix has one row a document. Pass Matrix::t() of it, so that rows are words.")
  }
  origin <- attr(x, "pyembed")
  ready(list(
    `_kind` = "counts",
    matrix = sparse_for_python(x),
    words = to_python(words, "words"),
    columns = to_python(columns, "columns"),
    word_counts = if (!is.null(origin$word_counts)) as.array(origin$word_counts),
    settings = if (!is.null(origin)) check_format(origin)$settings
  ))
}

# Subsetting drops the attribute, and what is left is taken for raw counts.
new_counts <- function(parts) {
  counts <- parts$matrix
  dimnames(counts) <- list(parts$words, parts$columns)
  if (length(parts$settings) || !is.null(parts$word_counts)) {
    origin <- c(parts[c("word_counts", "settings")], format_version = format_version)
    attr(counts, "pyembed") <- origin
  }
  counts
}
