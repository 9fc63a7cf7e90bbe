#' The methods of a trend
#'
#' A paragraph for the methods section of a paper. It states the preprocessing, the model, the
#' measure and its sign, the resampling with its assumptions, and the checks.
#'
#' @param trend A result of [bias_over_time()], or one of the [answers] about it.
#' @param estimates A named list of further results whose methods are to be stated too, such as
#'   those of [smooth()], [validate()] and [bias_regression()].
#' @param groups What to call `a` and `b`, such as `c("women", "men")`. By default, their first
#'   words.
#' @param path A file that ends in .docx, .tex, .md or .txt. It gets the paragraph, followed by the
#'   works that it cites.
#' @param bibliography A .bib file, to which those works are added unless it has them. Its own
#'   entries stay as they are, and where one has the same key, ours ends in `-pyembed`. A .tex
#'   paragraph then cites the works with natbib's commands, and does not list them itself.
#' @return `methods_paragraph()` gives one string, and `write_methods()` the trend, invisibly.
#' @seealso [write_replication()], [write_table()].
#' @examples
#' toy <- function(lean) as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(lean, 3)))
#' trend <- bias_over_time(list(`1900s` = toy(1), `1910s` = toy(4)), "pilot", a = "she", b = "he")
#' methods_paragraph(trend, groups = c("women", "men"))
#' write_methods(trend, tempfile(fileext = ".tex"), bibliography = tempfile(fileext = ".bib"))
#' @export
methods_paragraph <- function(trend, groups = NULL, estimates = NULL) {
  convert <- list(trend = result_for_python, estimates = tables_for_python)
  call_with("methods_paragraph", environment(), convert)
}

#' @rdname methods_paragraph
#' @export
write_methods <- function(trend, path, groups = NULL, bibliography = NULL, estimates = NULL) {
  convert <- list(trend = result_for_python, bibliography = expand, estimates = tables_for_python)
  call_with("write_methods", environment(), convert)
  invisible(trend)
}

#' A replication archive
#'
#' `write_replication()` writes a zip file with a trend's settings, word lists, versions,
#' preprocessing and results, a checksum of each document, and a Python and an R script. Those call
#' `run_replication()`, which repeats the study and compares its numbers with the archive's.
#'
#' @param path A file that ends in .zip. To run it, also the folder that it was unzipped to.
#' @param corpus To write, the corpus that the trend was made from; leave it out for ready
#'   embeddings. To run, the texts as a path, data frame or corpus, unless the archive has them.
#'   They may be more than the study used, and in any order.
#' @param include_text Whether to add the corpus itself, and the trend's passages.
#' @param tables A named list of further results. Trends and [answers] of the same study, and the
#'   scores of [score_uses()] for a variable, are repeated and compared too. Other tables are only
#'   kept.
#' @param text The column of the texts.
#' @param ... What an archive cannot hold: your own `model`, `measure` or `tokeniser`, or the
#'   vectors that training started from. Any other setting replaces the archive's.
#' @inheritParams methods_paragraph
#' @inheritParams train_study
#' @return `run_replication()` gives a row for each of the trend's tables: `table`, `n_numbers`,
#'   `largest_difference`, and `matches`, which is true if no number differs by more than 0.000001.
#' @seealso [write_methods()].
#' @examples
#' texts <- data.frame(
#'   year = rep(c(1900, 1950), each = 20),
#'   text = paste(c("she cooks and the pilot flies", "he flies and she sews"), 1:40)
#' )
#' trend <- bias_over_time(texts, "pilot", "she", "he", periods = 50, dim = 4, replicates = 4)
#' write_replication(trend, path <- tempfile(fileext = ".zip"), texts)
#' run_replication(path, texts)
#' @export
write_replication <- function(trend, path, corpus = NULL, include_text = FALSE, tables = NULL,
                              groups = NULL, progress = TRUE) {
  as_studied <- function(x) {
    x <- as_corpus(x, progress = progress)
    settings <- (trend[["trend"]] %||% trend)$settings
    by <- tolower(trimws(names(x$metadata))) %in% tolower(trimws(settings[["by"]]))
    x$metadata[by] <- lapply(x$metadata[by], with_labels)
    whole_corpus(x)
  }
  convert <- list(trend = result_for_python, tables = tables_for_python)
  call_with("write_replication", environment(), c(convert, corpus = if (length(corpus)) as_studied))
  invisible(trend)
}

#' @rdname write_replication
#' @export
run_replication <- function(path, corpus = NULL, ..., text = "text", workers = NULL, cache = NULL,
                            progress = TRUE) {
  as_source <- function(x) {
    if (is.data.frame(x)) {
      whole_table_for_python(x)
    } else if (inherits(x, "pyembed_corpus")) {
      whole_corpus(x)
    } else if (is.character(x) && length(x) == 1) {
      expand(x)
    } else {
      x
    }
  }
  call_with("run_replication", environment(), list(corpus = as_source))
}

tables_for_python <- function(tables) {
  if (is.null(tables)) {
    return(NULL)
  }
  kinds <- c("data.frame", "pyembed_trend", "pyembed_answer")
  is_named_list <- is.list(tables) && !is.object(tables) && !is.null(names(tables))
  if (is_named_list && all(vapply(tables, inherits, NA, kinds))) {
    return(lapply(tables, labelled_table))
  }
  if (length(tables)) FALSE # the core says what it must be
}
