# R values in the form that the core's `_bridge` module reads.

to_python <- function(x, name) {
  if (is.null(x) || inherits(x, "python.builtin.object")) {
    return(x)
  }
  if (inherits(x, "pyembed_ready")) {
    return(x[[1]])
  }
  if (inherits(x, "pyembed_corpus")) {
    return(corpus_for_python(x))
  }
  if (inherits(x, "pyembed_embedding")) {
    return(embedding_handle(x))
  }
  if (inherits(x, "pyembed_study")) {
    return(study_handle(x))
  }
  if (is.function(x) && name %in% names(own_functions)) {
    return(function_for_python(x, name))
  }
  if (inherits(x, "pyembed_keras_part")) {
    return(list_for_python(as.list.environment(x), name))
  }
  if (inherits(x, c("pyembed_classifier", "pyembed_language_model"))) {
    return(model_handle(x))
  }
  if (is.list(x)) {
    return(list_for_python(x, name))
  }
  # reticulate would turn NA into the word "NA", or into TRUE.
  if (!is.atomic(x) || (anyNA(x) && !is.matrix(x))) {
    abort("`", name, "` must hold only words or numbers, and no NA.")
  }
  if (is.character(x) || is.factor(x)) utf8(x, name) else x
}

list_for_python <- function(x, name) {
  if (is.data.frame(x) && ncol(x) == 1) {
    return(to_python(x[[1]], name))
  }
  labels <- names(x)
  if (!is.null(labels) && (!all(nzchar(labels)) || anyDuplicated(labels))) {
    abort("Give each element of `", name, "` a name of its own.")
  }
  converted <- lapply(x, to_python, name)
  names(converted) <- if (!is.null(labels)) utf8(labels, name)
  converted
}

# Marks a value that `to_python` must leave alone.
ready <- function(value) {
  structure(list(value), class = "pyembed_ready")
}

utf8 <- function(x, name) {
  x <- as.character(x)
  # In the C locale, enc2utf8() would spell out the bytes of unmarked text as <c3><a9>.
  unmarked <- Encoding(x) == "unknown" & !isTRUE(l10n_info()$`Latin-1`)
  Encoding(x[unmarked]) <- "UTF-8"
  x <- enc2utf8(x)
  broken <- which(!validUTF8(x))
  if (length(broken)) {
    abort(
      "Item ", broken[1], " of `", name, "` is not valid UTF-8. Read the file again with its ",
      "encoding, or convert it with iconv()."
    )
  }
  x
}

# reticulate turns a vector of length one into a scalar.
as_sequence <- function(x) {
  if (length(x) == 1) list(x) else x
}

# Texts, token lists or times, with "" or NaN where R has NA.
column_for_python <- function(x, name) {
  if (inherits(x, c("Date", "POSIXt"))) {
    x <- plain_times(x)
  }
  if (is.list(x)) {
    return(token_lists_for_python(x, name))
  }
  if (is.numeric(x)) {
    return(as_sequence(as.double(unclass(x))))
  }
  x <- utf8(x, name)
  x[is.na(x)] <- ""
  as_sequence(x)
}

token_lists_for_python <- function(x, name) {
  words_only <- vapply(x, function(tokens) is.character(tokens) || all(is.na(tokens)), NA)
  if (!all(words_only)) {
    abort("Document ", which(!words_only)[1], " of `", name, "` is not a character vector.")
  }
  tokens <- as.character(unlist(x, use.names = FALSE))
  words <- unique(tokens)
  list(
    `_kind` = "token_lists",
    words = as_sequence(utf8(replace(words, is.na(words), ""), name)),
    ids = as.array(match(tokens, words)),
    lengths = as.array(unname(lengths(x)))
  )
}

table_for_python <- function(x) {
  labels <- utf8(names(x), "names(x)")
  columns <- Map(column_for_python, as.list(x), labels)
  names(columns) <- seq_along(columns)
  ready(list(`_kind` = "frame", names = as.list(labels), columns = columns))
}

# Times keep their clock, and a list's cells go as text.
whole_table_for_python <- function(x) {
  table_for_python(lapply(x, function(cells) if (is.numeric(cells)) cells else as.character(cells)))
}

# Factors keep their order, and haven's labelled values become factors.
with_levels <- function(x) {
  x <- lapply(x, labelled_as_factor)
  table <- whole_table_for_python(x)
  table[[1]]$levels <- unname(lapply(x, function(column) as.list(utf8(levels(column), "levels"))))
  table
}

# A variable with labels for only some of its values, such as "refused", stays a number.
labelled_as_factor <- function(x) {
  labels <- attr(x, "labels", exact = TRUE)
  if (is.null(labels)) {
    return(x)
  }
  values <- as.vector(unclass(x))
  if (all(values %in% c(labels, NA))) factor(values, sort(labels), names(sort(labels))) else values
}

# For the column `time`, or those that are taken for it.
with_plain_times <- function(table, time) {
  is_time <- tolower(trimws(names(table))) %in% tolower(c(time, "year", "date"))
  table[is_time] <- lapply(table[is_time], plain_times)
  table
}

# Dates as text. haven leaves years as codes with labels, and Stata's months as counts from 1960.
plain_times <- function(x) {
  if (inherits(x, c("Date", "POSIXt"))) {
    day <- as.POSIXlt(x)
    dates <- sprintf("%04d-%02d-%02d", day$year + 1900L, day$mon + 1L, day$mday)
    return(ifelse(day$year < -900, as.character(day$year + 1900), dates))
  }
  values <- as.vector(unclass(x))
  if (!is.null(labels <- attr(x, "labels", exact = TRUE))) {
    return(ifelse(values %in% labels, names(labels)[match(values, labels)], as.character(values)))
  }
  unit <- sub("^%-?t?([cCdwmqh]).*", "\\1", attr(x, "format.stata") %||% "")
  switch(if (is.numeric(values)) unit else "",
    m = ifelse(is.na(values), NA, sprintf("%.0f-%02.0f", 1960 + values %/% 12, values %% 12 + 1)),
    q = ifelse(is.na(values), NA, sprintf("%.0fQ%.0f", 1960 + values %/% 4, values %% 4 + 1)),
    h = 1960 + values %/% 2,
    w = 1960 + values %/% 52,
    d = plain_times(as.Date("1960-01-01") + values),
    c = ,
    C = plain_times(as.Date("1960-01-01") + values %/% 864e5),
    x
  )
}

corpus_for_python <- function(x) {
  check_format(x)
  text <- if (is.null(x$store)) list(words = as_sequence(x$words), ids = as.array(x$ids))
  parts <- unclass(x)
  arrays <- c("offsets", "years", "last_years", "days", "starts", "weights")
  arrays <- lapply(stats::setNames(nm = arrays), function(name) {
    if (!is.null(parts[[name]])) as.array(parts[[name]])
  })
  c(list(`_kind` = "corpus", store = x$store, rules = parts[["rules"]]), text, arrays)
}

# For the calls that use the documents' variables or their texts.
whole_corpus <- function(x, metadata = x$metadata, originals = x[["originals"]]) {
  columns <- Filter(function(column) is.atomic(column) && !is.matrix(column), as.list(metadata))
  metadata <- if (length(columns)) whole_table_for_python(columns)[[1]]
  if (!is.null(originals[["texts"]])) {
    originals$texts <- as_sequence(originals$texts)
  }
  parts <- list(metadata = metadata, cluster = x[["cluster"]], originals = originals)
  if (length(ordered <- Filter(is.ordered, columns))) {
    parts$ordered <- lapply(ordered, function(column) as.list(utf8(levels(column), "levels")))
  }
  ready(c(corpus_for_python(x), parts))
}

# A column's name, or a value for each document.
variable_for_python <- function(x, name) {
  if (is.list(x)) {
    x <- if (is.data.frame(x) && ncol(x) == 1) x[[1]] else abort_variable(name)
  }
  # A date is a value like any other here, and not its year.
  values <- if (is.numeric(x)) x else as.character(x)
  if (length(x) > 1) ready(column_for_python(values, name)) else x
}

abort_variable <- function(name) {
  abort("`", name, "` must name a column of the corpus, or be a vector with a value a document.")
}

# How the core calls a user's own function, by the argument that it was given as.
own_functions <- list(
  tokeniser = function(own) {
    function(text) as.list(utf8(unlist(own(text), use.names = FALSE), "tokeniser"))
  },
  format = function(own) {
    function(path) {
      found <- own(path)
      if (is.data.frame(found)) whole_table_for_python(found)[[1]] else utf8(found, "format")
    }
  },
  model = function(own) {
    function(documents, seed) {
      embedding <- as_embedding(own(lapply(documents, as.character), seed))
      list(unname(embedding$vectors), as_sequence(embedding$words))
    }
  },
  measure = function(own) {
    function(targets, a, b) as.array(as.vector(own(targets, a, b)))
  },
  estimate = function(own) {
    function(trend) whole_table_for_python(own(from_python(trend)))[[1]]
  }
)

function_for_python <- function(x, name) {
  label <- attr(x, "label") %||% "function"
  list(`_kind` = paste0("own_", name), call = own_functions[[name]](x), name = label)
}

# Objects hold no handle, so they survive saveRDS(). Copying a large matrix for every query would
# be slow, so the last one's Python twin is kept; identical() is instant for the same object.
embedding_handle <- function(x) {
  if (!identical(x, state$embedding)) {
    check_format(x)
    parts <- list(
      `_kind` = "embedding",
      vectors = x$vectors,
      words = as_sequence(utf8(x$words, "words")),
      context_vectors = x$context_vectors,
      biases = x$biases,
      subwords = if (!is.null(x$subwords)) c(`_kind` = "subwords", x$subwords),
      counts = if (!is.null(x$counts)) as.array(unname(x$counts)),
      loss = as.list(x$loss),
      settings = x$settings
    )
    state$handle <- call_core("handle", value = ready(parts))
    state$embedding <- x
  }
  state$handle
}
