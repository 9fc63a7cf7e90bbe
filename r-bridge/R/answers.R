#' Answers: curves, event studies, regressions and their like
#'
#' [decompose()], [smooth()], [estimate_event()], [explain()][explain.pyembed_trend],
#' [bias_regression()] and [validate()] each give an answer. It is a list of data frames, of which
#' `table` is the main one, with the `trend` that it is about. [write_table()],
#' [methods_paragraph()], [report()] and [write_replication()] all take it.
#'
#' An answer or trend that was saved with [saveRDS()] can be printed, drawn and written up, but it
#' does not keep the texts. So a new question about single documents needs the result made again.
#' From a study, that trains nothing. An explanation or validation keeps the passages that it
#' quotes, and an explanation the variables of its documents.
#'
#' @param x,object An answer.
#' @param ... For `autoplot()`, the options of `plot()`. Otherwise not used.
#' @inheritParams plot.pyembed_trend
#' @inheritParams tidiers
#' @return `plot()` gives a ggplot, and `as.data.frame()` the `table`. The rest are as in [tidiers].
#' @seealso [bias_over_time()].
#' @examples
#' texts <- subset(load_sotu(), year >= 1950)
#' curve <- smooth(bias_over_time(texts, "work", "women", "men", 30, model = "counts"))
#' head(tidy(curve))
#' plot(curve, groups = c("women", "men"))
#' @name answers
NULL

new_answer <- function(parts) {
  tables <- parts$tables
  kind <- switch(parts$question,
    bias_regression = "regression",
    validate = "validation"
  )
  if (identical(kind, "validation")) {
    tables$agreement <- tables$table
  }
  parts$tables <- NULL
  new_object(c(tables, parts, list(as_made = tables$table)), c(kind, "answer"))
}

# An answer's trends have the variables, and the subgroups' order, of the one that was asked.
about_trend <- function(answer, trend) {
  subgroups <- trend[["subgroups"]]
  for (name in intersect(c("trend", "corrected"), names(Filter(length, unclass(answer))))) {
    own <- with_variables(answer[[name]], formula_variables(trend))
    answer[[name]] <- with_subgroups(own, subgroups)
  }
  # The other tables are in the order of their parts' sizes.
  answer$table <- answer$as_made <- in_subgroup_order(answer$table, subgroups)
  answer
}

result_for_python <- function(x) {
  if (!inherits(x, "pyembed_answer")) {
    return(trend_for_python(x))
  }
  require_as_made(x)
  trend <- trend_for_python(x$trend)[[1]]
  ready(held(x)$twin %||% list(`_kind` = "answer", state = x$state, trend = trend))
}

require_as_made <- function(x) {
  made <- check_format(x)$as_made
  if (!identical(sorted_lines(x$table, names(made)), sorted_lines(made, names(made)))) {
    abort(
      "This result's `table` has been edited, but its figure and notes show it as it was made. ",
      "Use the edited `table` by itself, or make the result again."
    )
  }
  x
}

#' @rdname answers
#' @export
print.pyembed_answer <- function(x, ...) {
  writeLines(check_format(x)$text)
  invisible(x)
}

#' @rdname answers
#' @export
as.data.frame.pyembed_answer <- function(x, ...) {
  x$table
}

# nolint start: object_name_linter.
#' @rdname answers
#' @export
tidy.pyembed_answer <- function(x, conf.level = NULL, ...) {
  table <- check_format(x)$table
  if (x$question == "bias_regression") {
    table$term <- coefficient_names(table)
  }
  own <- intersect(c("part", "step", "time", "agreement", "of"), names(table))
  table <- tidy_table(table, NULL, list(by = x$trend[["subgroups"]]), own)
  at_level(table, conf.level, x$trend$settings$level)
}

#' @rdname answers
#' @export
glance.pyembed_answer <- function(x, ...) {
  glance(x$trend)
}

#' @rdname answers
#' @export
confint.pyembed_answer <- function(object, parm, level = NULL, ...) {
  confint.pyembed_trend(object, parm, level, ...)
}

#' @rdname answers
#' @exportS3Method ggplot2::autoplot
autoplot.pyembed_answer <- function(object, ...) {
  plot(object, ...)
}
# nolint end
