# Sparse matrices and counts, to the core and back.

is_matrix <- function(x) {
  methods::is(x, "Matrix") || (is.matrix(x) && is.numeric(x))
}

as_general <- function(x, form) {
  loadNamespace("Matrix")
  methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), form)
}

sparse_for_python <- function(x) {
  x <- as_general(x, "CsparseMatrix")
  list(
    `_kind` = "sparse",
    values = as.array(x@x), rows = as.array(x@i), bounds = as.array(x@p), shape = x@Dim
  )
}

new_sparse <- function(parts) {
  methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
    x = as.double(parts$values), i = as.integer(parts$rows), p = parts$bounds,
    Dim = as.integer(parts$shape)
  )
}

counts_for_python <- function(x, words = rownames(x), columns = word_columns(x, words)) {
  if (!is_matrix(x) || is.null(words)) {
    abort("Expected a matrix of counts with words as its row names. See ?count_cooccurrence.")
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
