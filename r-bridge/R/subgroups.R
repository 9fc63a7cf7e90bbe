# The core knows a subgroup by its name alone, so that a factor and its text give the same numbers.
# The labels and the order of R's own kinds of variable are seen to here.

# Makes the `corpus` in `frame` a corpus and its `by` readable. Returns the subgroups' order,
# if it is not the alphabet's.
prepare_subgroups <- function(frame) {
  given <- eval(quote(list(corpus = corpus, by = by)), frame)
  if (inherits(given$corpus, "pyembed_trend")) {
    if (is.null(given$by)) {
      return(given$corpus[["subgroups"]])
    }
    variables <- list(metadata = formula_variables(given$corpus))
    return(readable_subgroups(variables, given$by)$order)
  }
  if (inherits(given$corpus, "pyembed_study")) {
    if (is.null(given$by) || is.null(given$corpus[["corpus"]])) {
      return(given$corpus[["subgroups"]])
    }
    readable <- readable_subgroups(given$corpus$corpus, given$by)
    frame$corpus$corpus <- readable$corpus
    frame$by <- readable$by
    return(readable$order)
  }
  if (are_embeddings(given$corpus)) {
    return(NULL)
  }
  texts <- if (inherits(given$corpus, "grouped_df") && length(given$by)) as.data.frame else identity
  frame$corpus <- as_corpus(
    texts(given$corpus), frame[["text"]] %||% "text", frame[["time"]],
    progress = frame$progress
  )
  list2env(list(text = NULL, time = NULL), frame)
  readable <- readable_subgroups(frame$corpus, given$by)
  list2env(readable[c("corpus", "by")], frame)
  readable$order
}

readable_subgroups <- function(corpus, by) {
  labels <- tolower(trimws(names(corpus$metadata)))
  is_name <- is.character(by) && length(by) == 1
  if (is_name && !is.na(column <- match(tolower(trimws(by)), labels))) {
    values <- corpus$metadata[[column]] <- with_labels(corpus$metadata[[column]])
  } else {
    values <- by <- with_labels(by)
  }
  order <- if (is.factor(values)) trimws(levels(values))
  is_alphabetical <- !length(order) || identical(order, sort(order, method = "radix"))
  list(corpus = corpus, by = by, order = if (!is_alphabetical) order)
}

# haven's labelled values as a factor. A value without a label stands for itself.
with_labels <- function(x) {
  labels <- attr(x, "labels", exact = TRUE)
  if (is.null(labels)) {
    return(x)
  }
  values <- as.vector(unclass(x))
  codes <- sort(unique(values))
  factor(values, codes, ifelse(codes %in% labels, names(labels)[match(codes, labels)], codes))
}

in_subgroup_order <- function(table, subgroups) {
  if (!is.data.frame(table) || is.null(table[["by"]]) || is.null(subgroups)) {
    return(table)
  }
  # Rows trade places only with those of the same list, which so stay where they are.
  rank <- match(table$by, subgroups)
  rows <- seq_len(nrow(table))
  split(rows, table[["targets"]] %||% "") <- lapply(
    split(rows, table[["targets"]] %||% ""), function(own) own[order(rank[own])]
  )
  table[] <- lapply(table, `[`, rows)
  table
}

with_subgroups <- function(result, subgroups) {
  if (is.null(subgroups)) {
    return(result)
  }
  result[] <- lapply(result, in_subgroup_order, subgroups)
  result$subgroups <- subgroups
  result
}
