# The core's results as plain R data.

# Saved objects carry a version. Raise it, and migrate in `check_format`, when their parts change.
# A corpus of version 1 lacks `store` and `last_years`, one of version 2 the parts after those,
# and one of version 3 `weights`, which all read as NULL. The rest are at 1. A trend's `state` has a
# version of its own, and one of version 1 goes with no `slope` or `matches`. So has an answer's.
format_version <- 1L
corpus_version <- 4L

check_format <- function(x) {
  newest <- if (inherits(x, "pyembed_corpus")) corpus_version else format_version
  if (!isTRUE(x$format_version <= newest)) {
    abort("This object was made by a later version of pyembed. Update the package to use it.")
  }
  invisible(x)
}

new_object <- function(parts, kind, version = format_version) {
  structure(c(parts, format_version = version), class = paste0("pyembed_", kind))
}

from_python <- function(x) {
  if (is.array(x) && length(dim(x)) == 1) {
    return(as.vector(x))
  }
  if (!is.list(x) || is.object(x)) {
    return(x)
  }
  kind <- x[["_kind"]]
  x[["_kind"]] <- NULL
  x <- lapply(x, from_python)
  if (is.null(kind)) {
    return(x)
  }
  switch(kind,
    table = new_table(x),
    sparse = new_sparse(x),
    Counts = new_counts(x),
    Corpus = new_corpus(x),
    Embedding = new_embedding(x),
    Classifier = new_trained(x, "classifier"),
    LanguageModel = new_trained(x, "language_model"),
    Study = new_object(x, "study"),
    Robustness = new_object(x, "robustness"),
    Trend = new_object(with_holder(x), "trend"),
    Answer = new_answer(with_holder(x)),
    Comparison = new_object(x, "comparison"),
    Dimensions = new_object(x, "dimensions"),
    WeatResult = new_object(x, "weat"),
    x
  )
}

new_table <- function(parts) {
  columns <- lapply(parts$columns, function(column) {
    is_date <- column$kind == "date"
    values <- as.vector(column$values, if (is_date) "character" else column$kind)
    values[as.logical(column$missing)] <- NA
    if (is_date) as.Date(values) else values
  })
  names(columns) <- as.character(parts$names)
  structure(
    list2DF(columns, parts$rows),
    dropped = parts$dropped, checks = parts$checks, matches = parts$matches,
    settings = parts$settings, asked = parts$asked
  )
}

new_corpus <- function(parts) {
  parts$years[is.nan(parts$years)] <- NA
  parts$n_documents <- length(parts$years)
  parts$n_tokens <- if (is.null(parts$store)) length(parts$ids) else max(parts$offsets)
  new_object(parts, "corpus", corpus_version)
}

new_embedding <- function(parts) {
  for (name in c("vectors", "context_vectors", "biases")) {
    if (!is.null(parts[[name]])) {
      rownames(parts[[name]]) <- parts$words
    }
  }
  parts$loss <- as.double(parts$loss)
  parts$dim <- ncol(parts$vectors)
  new_object(parts, "embedding")
}

counted <- function(number, noun) {
  plural <- if (!isTRUE(number == 1)) "s"
  paste0(format(number, big.mark = ",", scientific = FALSE), " ", noun, plural)
}
