ask_trend <- function(name, frame, twin = name) {
  about_trend(call_with(twin, frame, question_arguments(), paste0("Trend.", name)), frame$x)
}

#' Who changed?
#'
#' Splits a change into change within groups, their changing shares, and their turnover. A time
#' series still goes to [stats::decompose()].
#'
#' @param x A result of [bias_over_time()], from a shared fit or a model that scores each use, or of
#'   [as_trend()].
#' @param variable The columns of the corpus whose values are the groups, such as speaker or genre.
#' @param period The later period and the earlier. By default, the last and the first.
#' @param by,targets One subgroup or list to keep to.
#' @param ... For the function of stats.
#' @return One of the [answers]. Its `table` has a row for each `part`: within, shares, arrivals,
#'   departures and total, with `estimate`, `std_error`, `low`, `high`, `p_value` and `df`. Its
#'   `groups` has each value's share of the uses before and after, and what it adds to each part.
#' @seealso [bias_regression()], [explain()][explain.pyembed_trend].
#' @examples
#' texts <- transform(subset(load_sotu(), year >= 1990), election = year %% 4 == 0)
#' trend <- bias_over_time(texts, "work", "women", "men", 20, model = "counts")
#' decompose(trend, "election")
#' @export
decompose <- function(x, ...) UseMethod("decompose")

#' @export
decompose.default <- function(x, ...) stats::decompose(x, ...)

#' @rdname decompose
#' @export
decompose.pyembed_trend <- function(x, variable, period = NULL, by = NULL, targets = NULL, ...) {
  refuse_others(..., .function = "decompose")
  ask_trend("decompose", environment(), "decompose.pyembed_trend")
}

#' When did it change?
#'
#' `smooth()` fits a curve over the documents' own dates, with a band that holds for all dates at
#' once. Numbers still go to [stats::smooth()]. `estimate_event()` estimates leads and lags around a
#' date, each against the last step before it.
#'
#' @param by,targets One subgroup or list to keep to; or a pair, for the first minus the second. For
#'   an event, the second is then the comparison group of a difference in differences.
#' @param df How freely the curve bends: 1 is a straight line. By default that grows with the number
#'   of documents and clusters, from 2 to 10.
#' @param at The first year, quarter, month or day after the event. Choose it before you look.
#' @param width Of a step: `"month"`, `"quarter"`, `"year"`, a multiple such as `"6 months"`, or a
#'   number of years.
#' @param leads,lags The most steps before and after.
#' @inheritParams decompose
#' @return One of the [answers], whose `table` has `estimate`, `std_error`, `low`, `high`, `p_value`
#'   and `df`.
#'   * A curve has 101 points for each line, with their `time` in years, any `date`, and a
#'     `direction` where it clearly rises or falls. Its `stretches` has the `direction`, `start`,
#'     `end` and `change` of each such stretch.
#'   * An event has each `step` (0 is the first after it), with its `start` and `n_documents`. Its
#'     `tests` has the mean after minus the mean before, the slope before, and the clearest lead,
#'     allowing for all tried.
#' @seealso [estimate_slope()], [estimate_break()].
#' @examples
#' texts <- subset(load_sotu(), year >= 1970)
#' trend <- bias_over_time(texts, "work", "women", "men", 30, model = "counts")
#' smooth(trend)
#' estimate_event(trend, 2000, width = 15)
#' @export
smooth <- function(x, ...) UseMethod("smooth")

#' @export
smooth.default <- function(x, ...) stats::smooth(x, ...)

#' @rdname smooth
#' @export
smooth.pyembed_trend <- function(x, by = NULL, targets = NULL, df = NULL, ...) {
  refuse_others(..., .function = "smooth")
  ask_trend("smooth", environment(), "smooth.pyembed_trend")
}

#' @rdname smooth
#' @export
estimate_event <- function(x, at, width = "year", leads = 6, lags = 6, by = NULL, targets = NULL) {
  ask_trend("estimate_event", environment())
}

#' @importFrom generics explain
#' @export
generics::explain

# nolint start: object_name_linter.
#' What makes an estimate?
#'
#' Finds the documents, list words and neighbouring words that make an estimate.
#'
#' @param x A trend, as for [decompose()]; or a regression, decomposition, event study or curve.
#' @param estimates Rows of a table from [estimate_slope()] or its like. By default, the change is
#'   explained.
#' @param period,by,targets In place of those, as in [estimate_contrast()]. One period explains its
#'   level.
#' @param row A regression's term, a decomposition's part, an event's step, or a date on a curve.
#' @param ... Not used.
#' @return One of the [answers].
#'   * `documents`, `words` and `neighbours` each have a column `part`, which adds up to the
#'     estimate less its base. The base of a level is the list's usual value, and otherwise 0. In
#'     `documents`, `without` is the estimate that would remain without that one and all above it.
#'   * `passages` quotes the first documents, with each use's `part` and `score`.
#'   * `table` has the estimate, and how few documents must go for the interval to reach the base
#'     (`n_to_blur`) and for the estimate to (`n_to_undo`).
#' @seealso [decompose()], [score_uses()].
#' @examples
#' texts <- subset(load_sotu(), year >= 1990)
#' trend <- bias_over_time(texts, "work", "women", "men", 20, model = "counts")
#' head(explain(trend)$neighbours)
#' @name explain.pyembed_trend
#' @rawNamespace S3method(dplyr::explain, pyembed_trend)
#' @export
explain.pyembed_trend <- function(x, estimates = NULL, period = NULL, by = NULL, targets = NULL,
                                  ...) {
  refuse_others(..., .function = "explain")
  as_rows <- function(x) if (is.data.frame(x)) labelled_table(x) else if (!is.null(x)) FALSE
  convert <- c(question_arguments(), estimates = as_rows)
  about_trend(call_with("explain.pyembed_trend", environment(), convert, "Trend.explain"), x)
}

#' @rdname explain.pyembed_trend
#' @rawNamespace S3method(dplyr::explain, pyembed_answer)
#' @export
explain.pyembed_answer <- function(x, row, ...) {
  refuse_others(..., .function = "explain")
  row <- if (identical(row, "(Intercept)")) "Intercept" else as_shown(row)
  about_trend(call_core("Answer.explain", self = result_for_python(x), row = row), x$trend)
}
# nolint end
