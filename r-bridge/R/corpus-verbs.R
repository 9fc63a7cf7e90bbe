#' Keep some of a corpus's documents
#'
#' `subset()`, `[` and dplyr's `filter()` all work. A subset of a store reads the store's own files.
#'
#' @param x,.data A corpus.
#' @param rows A condition on the variables, `year` and `n_tokens`; or `TRUE` or `FALSE` for each
#'   document; or the documents' numbers.
#' @param i `TRUE` or `FALSE` for each document, or the documents' numbers.
#' @param ... For `filter()`, its conditions.
#' @return A corpus.
#' @seealso [add_variables()], [drop_duplicates()].
#' @examples
#' corpus <- as_corpus(data.frame(year = c(1950, 1990), text = c("She flies.", "He cooks.")))
#' subset(corpus, year > 1960)
#' corpus[1]
#' @export
subset.pyembed_corpus <- function(x, rows, ...) {
  refuse_others(..., .function = "subset")
  condition <- substitute(rows)
  taken(x, chosen_rows(x, condition, parent.frame(), strtrim(deparse1(condition), 60)))
}

#' @rdname subset.pyembed_corpus
#' @export
`[.pyembed_corpus` <- function(x, i, ...) {
  if (missing(i)) {
    return(x)
  }
  if (is.character(i) && all(i %in% names(x))) { # the parts of the list
    return(unclass(x)[i])
  }
  taken(x, chosen_rows(x, i, emptyenv(), strtrim(deparse1(substitute(i)), 60)))
}

#' @rdname subset.pyembed_corpus
#' @exportS3Method dplyr::filter
# nolint next: object_name_linter.
filter.pyembed_corpus <- function(.data, ...) {
  table <- cbind(variables_of(.data), .row = seq_len(.data$n_documents))
  .data[dplyr::filter(table, ...)$.row]
}

# What a condition can name.
variables_of <- function(x) {
  table <- if (ncol(x$metadata)) x$metadata else data.frame(row.names = seq_len(x$n_documents))
  if (!is.numeric(table[["year"]]) && !all(is.na(x$years))) {
    table$year <- x$years
  } else if (!all(is.na(x$years))) { # -99 is no year
    table$year[which(is.na(x$years) & (table$year < 1000 | table$year > 3000))] <- NA
  }
  is_text <- vapply(table, function(column) is.character(column) && !is.object(column), NA)
  table[is_text] <- lapply(table[is_text], stringi::stri_trim_both) # as `by` and joins see them
  table$n_tokens <- table[["n_tokens"]] %||% diff(x$offsets)
  table
}

# R would compare a number with text as text, by which "9" is more than 18.
with_strict_order <- function(frame) {
  strict <- lapply(c(`<` = `<`, `<=` = `<=`, `>` = `>`, `>=` = `>=`), function(compare) {
    function(a, b) {
      words <- if (is.numeric(a)) b else if (is.numeric(b)) a
      if (is.character(words)) {
        odd <- c(words[!is.na(words) & is.na(suppressWarnings(as.numeric(words)))], words)[1]
        abort(
          "`", deparse1(sys.call()), "` compares a number with text, such as \"", odd, "\". ",
          "Mend those values, or use as.numeric()."
        )
      }
      compare(a, b)
    }
  })
  list2env(strict, parent = frame)
}

chosen_rows <- function(x, expression, frame, name) {
  rows <- eval(expression, variables_of(x), with_strict_order(frame))
  n <- x$n_documents
  if (is.null(rows)) {
    return(if (name != "where") abort("`", name, "` is NULL. Check the variable's name."))
  }
  if (is.character(rows) && length(rows) == 1) {
    sent <- whole_corpus(x, originals = NULL)
    return(call_core("chosen_rows", corpus = sent, rows = rows, name = name))
  }
  is_mask <- is.logical(rows) && length(rows) == n
  if (!is_mask && !(is.numeric(rows) && all(abs(rows) %in% seq_len(n)))) {
    abort(
      "`", name, "` must be a condition, TRUE or FALSE for each of the ", counted(n, "document"),
      ", or their numbers."
    )
  }
  if (anyNA(rows)) {
    warn("`", name, "` is missing for ", counted(sum(is.na(rows)), "document"), ", left out.")
  }
  rows <- if (is_mask) which(rows) else seq_len(n)[rows]
  if (!length(rows)) {
    abort("`", name, "` leaves no document. Check the spelling and case of its values.")
  }
  rows
}

as_mask <- function(rows, x) {
  ready(as.array(seq_len(x$n_documents) %in% rows))
}

taken <- function(x, rows) {
  derived(x, function(corpus) {
    call_core("Corpus.subset", self = corpus, rows = ready(as.array(as.integer(rows) - 1L)))
  })
}

# Has the core make a corpus from `x`. The variables that it is not to change keep R's own types.
derived <- function(x, make, sent = character(), changed = character()) {
  numbered <- c(as.list(x$metadata)[sent], list(.row = seq_len(x$n_documents)))
  made <- make(whole_corpus(require_corpus(x), numbered))
  kept <- setdiff(names(x$metadata), changed)
  own <- as.list(x$metadata[made$metadata$.row, kept, drop = FALSE])
  added <- made$metadata[!names(made$metadata) %in% c(kept, ".row")]
  made$metadata <- list2DF(c(own, added), made$n_documents)
  made
}

require_corpus <- function(x) {
  if (!inherits(x, "pyembed_corpus")) {
    abort("Expected a corpus, not ", class(x)[1], ". Make one with `as_corpus`.")
  }
  check_format(x)
}

#' The variables of a corpus's documents
#'
#' `add_variables()` and dplyr's `mutate()` add or replace variables, and leave the documents'
#' dates as they are. `join_variables()` adds the columns of a table, such as one of speakers or
#' countries. `ndoc()` and `docvars()` pass anything but a corpus on to quanteda.
#'
#' @param x,.data A corpus.
#' @param ... New variables by name, which may use the others.
#' @param table A data frame, or its file.
#' @param key The column, or columns, that the table shares with the documents.
#' @param time A column by which to date the documents anew.
#' @param field The names of some variables.
#' @param value Their new values.
#' @inheritParams read_corpus
#' @return A corpus; or the number of documents, or their variables.
#' @seealso [subset.pyembed_corpus()], [read_corpus()].
#' @examples
#' corpus <- as_corpus(data.frame(country = c("FR", "KE"), text = c("She flies.", "He cooks.")))
#' regions <- data.frame(country = c("KE", "FR"), region = c("Africa", "Europe"))
#' corpus <- join_variables(corpus, regions, "country")
#' docvars(add_variables(corpus, european = region == "Europe"))
#' ndoc(corpus)
#' @export
add_variables <- function(x, ...) {
  expressions <- eval(substitute(alist(...)))
  if (length(expressions) != sum(nzchar(names(expressions)))) {
    abort("Give each new variable a name, as in `long = n_tokens > 100`.")
  }
  for (name in names(expressions)) {
    values <- eval(expressions[[name]], variables_of(require_corpus(x)), parent.frame())
    x <- with_variable(x, name, values)
  }
  x
}

with_variable <- function(x, name, values) {
  if (!is.null(values) && !length(values) %in% c(1, x$n_documents)) {
    abort(
      "`", name, "` has ", counted(length(values), "value"), " for ",
      counted(x$n_documents, "document"), ". Give one a document."
    )
  }
  x$metadata <- list2DF(as.list(x$metadata), x$n_documents)
  x$metadata[[name]] <- values
  x
}

#' @rdname add_variables
#' @exportS3Method dplyr::mutate
# nolint next: object_name_linter.
mutate.pyembed_corpus <- function(.data, ...) {
  before <- variables_of(.data)
  after <- dplyr::mutate(before, ...)
  for (name in union(names(before), names(after))) {
    if (!identical(before[[name]], after[[name]])) {
      .data <- with_variable(.data, name, after[[name]])
    }
  }
  .data
}

#' @rdname add_variables
#' @export
join_variables <- function(x, table, key = NULL, time = NULL, encoding = "utf-8", progress = TRUE) {
  table <- variables_for_python(table, time)
  x$metadata[] <- with_plain_times(own <- as.list(require_corpus(x)$metadata), time)
  joined <- derived(x, sent = names(own), function(corpus) {
    call_core(
      "Corpus.join_variables",
      self = corpus, table = table, key = key, time = time, encoding = encoding, progress = progress
    )
  })
  joined$metadata[names(own)] <- own
  joined
}

#' @rdname add_variables
#' @export
ndoc <- function(x) {
  if (inherits(x, "pyembed_corpus")) x$n_documents else from_quanteda("ndoc", x)(x)
}

#' @rdname add_variables
#' @export
docvars <- function(x, field = NULL) {
  if (!inherits(x, "pyembed_corpus")) {
    return(from_quanteda("docvars", x)(x, field))
  }
  if (length(unknown <- setdiff(field, names(x$metadata)))) {
    abort("The corpus has no variable ", unknown[1], ", but ", toString(names(x$metadata)), ".")
  }
  if (is.null(field)) x$metadata else x$metadata[, field]
}

#' @rdname add_variables
#' @export
`docvars<-` <- function(x, field = NULL, value) {
  if (!inherits(x, "pyembed_corpus")) {
    return(from_quanteda("docvars<-", x)(x, field, value = value))
  }
  columns <- if (is.data.frame(value)) value else list(value)
  labels <- field %||% names(columns)
  if (length(labels) != length(columns)) {
    abort("Name the variable, as in `docvars(corpus, \"party\") <- parties`.")
  }
  if (is.null(field)) {
    x$metadata <- x$metadata[0]
  }
  for (at in seq_along(labels)) {
    x <- with_variable(x, labels[at], columns[[at]])
  }
  x
}

# So that they also work where quanteda is attached last.

#' @exportS3Method quanteda::ndoc
ndoc.pyembed_corpus <- ndoc # nolint: object_name_linter.

#' @exportS3Method quanteda::docvars
docvars.pyembed_corpus <- docvars # nolint: object_name_linter.

#' @rawNamespace S3method(quanteda::"docvars<-", pyembed_corpus, set_docvars)
set_docvars <- `docvars<-`

from_quanteda <- function(name, x) {
  if (!requireNamespace("quanteda", quietly = TRUE)) {
    require_corpus(x)
  }
  getExportedValue("quanteda", name)
}

#' Combine, split and save corpora
#'
#' `combine_corpora()` puts corpora end to end, in memory. They must have been tokenised in the same
#' way. `split_documents()` cuts each long document into even parts. Its new variable `parent`
#' numbers the documents that they came from, and studies take it as their `cluster`.
#' `write_corpus()` writes a store: a folder that [read_corpus()] opens, in R or Python. It keeps
#' nothing of the documents that a subset lacks, not even the order in which they used their words.
#' That order breaks ties in training, so a saved subset gives slightly other numbers than the
#' subset itself, as another seed would.
#'
#' @param corpora A list of corpora, which may have names.
#' @param column The new variable that tells each document's corpus, by its name or number.
#' @param x A corpus.
#' @param n_tokens The most tokens in a part.
#' @param path A new folder.
#' @inheritParams read_corpus
#' @return A corpus.
#' @seealso [subset.pyembed_corpus()], [read_corpus()], [train_study()].
#' @examples
#' both <- combine_corpora(list(news = as_corpus("She flies."), novels = as_corpus("He cooks.")))
#' docvars(split_documents(both, 2))
#' write_corpus(both, folder <- tempfile())
#' read_corpus(folder)
#' @export
combine_corpora <- function(corpora, column = "corpus") {
  if (!is.list(corpora) || is.object(corpora)) {
    abort("`corpora` must be a list of corpora, as in `combine_corpora(list(one, other))`.")
  }
  corpora <- lapply(corpora, function(x) whole_corpus(require_corpus(x)))
  call_with("combine_corpora", environment())
}

#' @rdname combine_corpora
#' @export
split_documents <- function(x, n_tokens = 1000) {
  own <- intersect(c("parent", "part"), names(require_corpus(x)$metadata))
  derived(x, sent = own, changed = own, function(corpus) {
    call_core("Corpus.split_documents", self = corpus, n_tokens = n_tokens)
  })
}

#' @rdname combine_corpora
#' @export
write_corpus <- function(x, path, progress = TRUE) {
  as_self <- list(x = function(x) whole_corpus(require_corpus(x)))
  call_with("write_corpus", environment(), as_self, "Corpus.save")
  invisible(x)
}

#' Documents that repeat another
#'
#' Copies count as new evidence, and so make intervals too narrow. `drop_duplicates()` keeps the
#' first of each.
#'
#' @param x A corpus.
#' @param similarity From 0.7 to 1, the least share of their runs of three words that two documents
#'   have in common (Jaccard's index). With 1, all their words must be the same.
#' @inheritParams read_corpus
#' @return A data frame with columns `document`, `copy_of` and `similarity`; or a corpus.
#' @seealso [subset.pyembed_corpus()], [read_corpus()].
#' @references
#' Broder, A. Z. (1997). On the resemblance and containment of documents. Compression and Complexity
#' of Sequences.
#' @examples
#' corpus <- as_corpus(c("She flies far.", "He cooks.", "she flies far"))
#' find_duplicates(corpus)
#' drop_duplicates(corpus)
#' @export
find_duplicates <- function(x, similarity = 0.8, progress = TRUE) {
  as_self <- list(x = require_corpus)
  found <- call_with("find_duplicates", environment(), as_self, "Corpus.find_duplicates")
  found[1:2] <- lapply(found[1:2], function(numbers) as.integer(numbers) + 1L)
  found
}

#' @rdname find_duplicates
#' @export
drop_duplicates <- function(x, similarity = 0.8, progress = TRUE) {
  taken(x, setdiff(seq_len(x$n_documents), find_duplicates(x, similarity, progress)$document))
}
