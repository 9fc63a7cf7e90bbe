trend_for_python <- function(x) {
  if (!inherits(x, "pyembed_trend")) {
    abort("Expected a trend, not ", class(x)[1], ". Get one from `bias_over_time`.")
  }
  ready(held(x)$twin %||% list(`_kind` = "trend", state = check_format(x)$state))
}

# Figures come from the study itself. New columns and another order of the rows do no harm.
require_unedited <- function(x) {
  made <- check_format(x)$layout$rows
  columns <- intersect(c(key_columns, "estimate", "low", "high"), names(made))
  if (!identical(sorted_lines(x$table, columns), sorted_lines(made, columns))) {
    abort(
      "This trend's `table` has been edited, but a figure shows the study as it was made. Draw ",
      "the edited table with ggplot2, or use the trend as `bias_over_time` gave it."
    )
  }
  x
}

sorted_lines <- function(table, columns) {
  sort(do.call(paste, unname(as.list(table)[columns])))
}

reference_for_python <- function(x) {
  if (is.data.frame(x)) table_for_python(x) else expand(x)
}

# devtools, testthat and others have functions of these names, which still get their own calls.
is_for_another <- function(x) {
  missing(x) || !inherits(x, "pyembed_trend")
}

call_another <- function(name, x, ...) {
  pass_on(masked(name, abort("`", name, "` needs a trend. Get one from `bias_over_time`.")), x, ...)
}

#' Check a trend
#'
#' Says whether each list's change could be an artefact. The study has already done the work: it
#' shuffled the periods, cut them to equal size, scored control words of the same frequency, left
#' out each word in turn, counted the words, and trained again with another seed.
#'
#' @param x A result of [bias_over_time()]. Anything else goes to the function of this name in
#'   another attached package.
#' @param ... `estimates`: a table from [estimate_slope()] or its like, to check those in place of
#'   the change. Anything else is for that function.
#' @return A data frame with columns `targets`, `check`, `value`, `result` and `verdict`. The result
#'   is "passed", "caution", "flagged" (this could explain it), "no change", "no interval" or
#'   "not run".
#' @seealso [summary.pyembed_trend()], [robustness()].
#' @references
#' Dubossarsky, H., Weinshall, D. and Grossman, E. (2017). Outta control: Laws of semantic change
#' and inherent biases in word representation models. Proceedings of EMNLP.
#'
#' Antoniak, M. and Mimno, D. (2018). Evaluating the stability of embedding-based word similarities.
#' Transactions of the Association for Computational Linguistics 6.
#' @examples
#' early <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(1, 3), judge = c(1, 4)))
#' late <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(3, 1), judge = c(1, 4)))
#' trend <- bias_over_time(list(`1900` = early, `1950` = late), c("pilot", "judge"), "she", "he")
#' check(trend)
#' @export
check <- function(x, ...) {
  if (is_for_another(x)) {
    return(call_another("check", x, ...))
  }
  of_table <- function(estimates = NULL, ...) {
    refuse_others(..., .function = "check")
    if (is.null(estimates) && nrow(x$change)) {
      return(x$checks)
    }
    # Where there are no checks, the core says why.
    attr(estimates, "checks") %||%
      call_core("Trend.check", self = trend_for_python(x), estimates = if (!is.null(estimates)) 0)
  }
  of_table(...)
}

#' Compare a trend with outside values
#'
#' Correlates the scores with values such as the census share of women.
#'
#' @param x A result of [bias_over_time()]; for the methods, a comparison. Anything else goes to
#'   the function of this name in another attached package.
#' @param ... `reference`: a data frame, a CSV file, or a name such as `"census-female"` (see
#'   [load_census()]). It has one column of numbers, and any of `word`, `year` and `by` (or the
#'   subgroups' own variable); years within a period are averaged. And `across`: whether the points
#'   are `"words"`, `"periods"` or `"subgroups"`, by default the first that the reference has.
#' @return A comparison, with two data frames. `plot()` draws its words.
#'   * `table`: `targets`, `period`, `n_words`, `correlation`, `low`, `high`, `p_value`,
#'     `std_error`
#'   * `words`: `targets`, `word`, `period`, `estimate`, `reference`
#' @seealso [load_census()], [plot.pyembed_trend()].
#' @references
#' Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
#' Proceedings of the National Academy of Sciences 115.
#' @examples
#' toy <- as_embedding(rbind(she = 1:0, he = 0:1, nurse = c(5, 1), cook = c(2, 2), pilot = c(1, 3)))
#' shares <- data.frame(word = c("nurse", "cook", "pilot"), share = c(0.9, 0.4, 0.1))
#' comparison <- compare(bias_over_time(list(`1900` = toy), shares$word, "she", "he"), shares)
#' comparison
#' plot(comparison)
#' @export
compare <- function(x, ...) {
  if (is_for_another(x)) {
    return(call_another("compare", x, ...))
  }
  with_reference <- function(reference, across = NULL) {
    call_core(
      "Trend.compare",
      self = trend_for_python(x), reference = reference_for_python(reference), across = across
    )
  }
  with_reference(...)
}

#' @rdname compare
#' @export
print.pyembed_comparison <- function(x, ...) {
  points <- sub("^n_", "", grep("^n_", names(check_format(x)$table), value = TRUE))
  writeLines(paste0(x$labels[2], " against ", x$labels[1], ", over ", points))
  print_rounded(x$table)
  invisible(x)
}

#' @rdname compare
#' @export
as.data.frame.pyembed_comparison <- function(x, ...) {
  x$table
}

#' @rdname compare
#' @export
plot.pyembed_comparison <- function(x, ...) {
  refuse_others(..., .function = "plot")
  points <- check_format(x)$points
  points$panel <- factor(points$panel, unique(points$panel))
  named <- points[points$named, ]
  ggplot2::ggplot(points, ggplot2::aes(.data$reference, .data$estimate)) +
    zero_line() +
    ggplot2::geom_line(ggplot2::aes(y = .data$fitted), colour = rust, na.rm = TRUE) +
    ggplot2::geom_point(colour = ink, size = 1.2) +
    ggplot2::geom_text(ggplot2::aes(label = .data$word), named, vjust = -0.7, size = 2.5) +
    ggplot2::facet_wrap("panel", ncol = if (nlevels(points$panel) == 4) 2 else 3) +
    ggplot2::scale_x_continuous(x$labels[1], expand = c(0.13, 0)) +
    ggplot2::scale_y_continuous(x$labels[2], expand = c(0.08, 0)) +
    figure_theme()
}

#' Report a study
#'
#' Writes one HTML page that opens offline. It opens with the finding in plain words, and has the
#' figure, the tables, the checks, and a methods paragraph with its references. Each point of the
#' figure leads to the words and passages behind it, so the page quotes a few sentences.
#'
#' @param ... `path`, which ends in .html. `reference`, `groups` and `title`, as in
#'   [plot.pyembed_trend()]. `estimates`, a named list of further results: tables such as those of
#'   [estimate_break()], other trends, and [answers]. And `robustness`, a result of [robustness()].
#' @inheritParams check
#' @return `x`, invisibly.
#' @seealso [write_table()], [write_methods()], [write_replication()].
#' @examples
#' toy <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(1, 3)))
#' trend <- bias_over_time(list(`1900` = toy), "pilot", a = "she", b = "he")
#' report(trend, tempfile(fileext = ".html"), groups = c("women", "men"))
#' @export
report <- function(x, ...) {
  if (is_for_another(x)) {
    return(call_another("report", x, ...))
  }
  write_page <- function(path, reference = NULL, groups = NULL, title = NULL, estimates = NULL,
                         robustness = NULL) {
    if (inherits(robustness, "pyembed_robustness")) {
      table <- whole_table_for_python(check_format(robustness)$table)[[1]]
      parts <- list(table = table, varied = as.list(robustness$varied), title = robustness$title)
      robustness <- ready(c(`_kind` = "robustness", parts))
    }
    call_core(
      "Trend.report",
      self = trend_for_python(x), path = expand(path), reference = reference_for_python(reference),
      groups = groups, title = title, estimates = tables_for_python(estimates),
      robustness = robustness
    )
  }
  require_unedited(x)
  write_page(...)
  invisible(x)
}

#' Save and read a trend
#'
#' A file that Python reads too, and that Python's `save` method writes. It holds the trend as the
#' study made it, without later edits to its tables. Within R, [saveRDS()] works as well.
#'
#' @param x A result of [bias_over_time()].
#' @param path The file.
#' @return `read_trend()` gives a trend.
#' @seealso [write_replication()], [bias_over_time()].
#' @examples
#' toy <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(1, 3)))
#' path <- tempfile(fileext = ".trend")
#' write_trend(bias_over_time(list(`1900` = toy), "pilot", a = "she", b = "he"), path)
#' read_trend(path)
#' @export
write_trend <- function(x, path) {
  call_core("Trend.save", self = trend_for_python(x), path = expand(path))
  invisible(x)
}

#' @rdname write_trend
#' @export
read_trend <- function(path) {
  call_with("read_trend", environment())
}

#' Write a table for a paper or a spreadsheet
#'
#' In every format, a word such as =1+1 stays the text that it is.
#'
#' @param table A trend, which gives its estimates by period, its change and its slope, with
#'   standard errors in parentheses and notes on the method; one of the [answers], which gives its
#'   main table with notes; or a data frame or matrix, which keeps any names of its rows.
#' @param path The file, whose ending chooses the format. A journal's table goes to .tex, .docx,
#'   .xlsx, .md or .html. A .csv or .tsv file gets all the digits, and no title or notes.
#' @param title By default a trend's is its measure, and a data frame has none.
#' @param notes Sentences to add below the table.
#' @param digits The decimal places shown. There are more where a standard error would show as zero.
#' @return `table`, invisibly.
#' @seealso [write_methods()], [report()].
#' @examples
#' toy <- function(lean) as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(lean, 3)))
#' trend <- bias_over_time(list(`1900s` = toy(1), `1910s` = toy(4)), "pilot", a = "she", b = "he")
#' write_table(trend, path <- tempfile(fileext = ".md"))
#' writeLines(readLines(path))
#' @export
write_table <- function(table, path, title = NULL, notes = character(), digits = 3) {
  call_with("write_table", environment(), list(table = labelled_table))
  invisible(table)
}

labelled_table <- function(x) {
  if (inherits(x, "pyembed_trend")) {
    return(trend_for_python(require_unedited(x)))
  }
  if (inherits(x, "pyembed_answer")) {
    return(result_for_python(x))
  }
  x <- if (is.matrix(x)) as.data.frame.matrix(x) else x
  if (!is.data.frame(x)) {
    abort("`table` must be a trend or another result, or a data frame such as its `change`.")
  }
  labels <- attr(x, "row.names")
  table <- whole_table_for_python(c(if (is.character(labels)) list(` ` = labels), x))
  table[[1]]$asked <- attr(x, "asked")
  table
}
