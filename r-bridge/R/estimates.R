#' Slopes, breaks and contrasts
#'
#' Further questions about a trend. They train nothing.
#'
#' * `estimate_slope()` fits a straight line through the periods, at their texts' mean dates.
#' * `estimate_break()` says what changed at a given time. A period with texts on both sides is
#'   left out.
#' * `estimate_contrast()` gives a difference between periods, subgroups or lists. Two pairs give a
#'   difference of differences.
#' * `test_any_change()` finds the two periods that differ most clearly, and allows for having tried
#'   every pair (Bonferroni). It also finds a rise that fell back.
#'
#' @param x A result of [bias_over_time()].
#' @param years A slope is the change in this many years.
#' @param period,by,targets One period, subgroup or list to keep to; or a pair, for the first minus
#'   the second. In a list of two, either may be several values, whose mean is taken. By default
#'   each gets a row.
#' @param per `"list"` for a row a list, or `"word"` for a row for each of its words.
#' @param adjust `"controls"` subtracts what other words of the same frequency did.
#' @param at The first year, quarter, month or day after the break, such as `1980`, `"2020Q1"` or
#'   `"2018-06-11"`. Choose it before you see the trend.
#' @param kind `"level"`, the mean of the periods after minus that of those before; `"jump"`, that
#'   difference beyond a steady slope; or `"slope"`, the slope after minus the slope before.
#' @return A data frame with columns `estimate`, `std_error`, `low`, `high`, `p_value` and `df`.
#'   Separate fits add `at_equal_size`, the estimate with the periods cut to the same size, where
#'   they differ; their interval and p-value then allow for both. Words also get `p_adjusted`, which
#'   controls the false discovery rate over the table. Lists get `flagged`, the checks that call the
#'   estimate into question; give the table to [check()] for all the verdicts.
#' @seealso [check()], [explain()][explain.pyembed_trend].
#' @examples
#' toy <- function(lean) as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(lean, 3)))
#' periods <- list(`1900s` = toy(1), `1910s` = toy(4), `1920s` = toy(2))
#' trend <- bias_over_time(periods, "pilot", a = "she", b = "he")
#' estimate_slope(trend)
#' estimate_break(trend, at = 1910)
#' estimate_contrast(trend, period = c("1910s", "1900s"))
#' test_any_change(trend)
#' @export
estimate_slope <- function(x, years = 10, by = NULL, targets = NULL, per = "list", adjust = NULL) {
  call_on_trend("estimate_slope", environment())
}

#' @rdname estimate_slope
#' @export
estimate_break <- function(x, at, kind = "level", years = 10, by = NULL, targets = NULL,
                           per = "list", adjust = NULL) {
  call_on_trend("estimate_break", environment())
}

#' @rdname estimate_slope
#' @export
estimate_contrast <- function(x, period = NULL, by = NULL, targets = NULL, per = "list",
                              adjust = NULL) {
  call_on_trend("estimate_contrast", environment())
}

#' @rdname estimate_slope
#' @export
test_any_change <- function(x, by = NULL, targets = NULL, per = "list", adjust = NULL) {
  call_on_trend("test_any_change", environment())
}

question_arguments <- function() {
  as_label <- function(x) if (is.object(x)) as.character(x) else x
  list(x = trend_for_python, period = as_label, by = as_label, at = as_shown, width = as_shown)
}

# The core repeats these in its titles, where 1990 must not be 1990.0.
as_shown <- function(x) {
  is_whole <- is.numeric(x) && isTRUE(x %% 1 == 0 & abs(x) < 1e9)
  if (is_whole) as.integer(x) else dates_as_text(x)
}

call_on_trend <- function(name, frame) {
  table <- call_with(name, frame, question_arguments(), paste0("Trend.", name))
  estimand <- c(
    estimate_slope = "Slope", estimate_break = "Break", estimate_contrast = "Difference",
    test_any_change = "Largest change"
  )
  as_estimates(in_subgroup_order(table, frame$x[["subgroups"]]), estimand[[name]], glance(frame$x))
}

#' Robustness
#'
#' Repeats a study under every combination of some choices, training only what differs. Measures and
#' word lists cost no training, and a setting is tried only with the models that have it.
#'
#' @param ... Any other argument of [bias_over_time()], for all the specifications. For the methods,
#'   not used.
#' @param vary A named list of arguments of [bias_over_time()], each with the values to try. Word
#'   lists go in a list with names, as in `list(a = list(pronouns = "she", nouns = "woman"))`.
#' @param estimate `"change"` or `"slope"`; or a function that gets each trend and returns a table
#'   such as that of [estimate_contrast()].
#' @param x A result of `robustness()`.
#' @inheritParams train_study
#' @inheritParams measure_bias
#' @return Its `table` has a row for each specification and list: `specification`, a column for
#'   each thing varied, and those of [estimate_slope()]. `plot()` draws the specification curve.
#' @seealso [bias_over_time()], [check()].
#' @references
#' Simonsohn, U., Simmons, J. P. and Nelson, L. D. (2020). Specification curve analysis. Nature
#' Human Behaviour 4.
#' @examples
#' texts <- data.frame(
#'   year = rep(c(1900, 1950), each = 40),
#'   text = c(
#'     rep(c("she cooks and she sews", "he flies and the pilot flies"), 20),
#'     rep(c("she flies and the pilot flies", "he cooks and he sews"), 20)
#'   )
#' )
#' texts$text <- paste(texts$text, seq_along(texts$text)) # so that no two are the same
#' result <- robustness(
#'   texts, "pilot", "she", "he",
#'   vary = list(window = c(2, 5), measure = c("rnd", "semaxis")),
#'   periods = 50, dim = 8, sample = 0, replicates = 6, checks = FALSE
#' )
#' result
#' plot(result)
#' @export
robustness <- function(corpus, targets = NULL, a = NULL, b = NULL, ..., vary, estimate = "change",
                       workers = NULL, cache = NULL, progress = TRUE) {
  call_with("robustness", environment(), c(study_arguments(progress), vary = choices_for_python))
}

choices_for_python <- function(vary) {
  if (!is.list(vary) || is.null(names(vary))) {
    abort("`vary` must be a named list, as in list(window = c(2, 10)).")
  }
  ready(Map(function(values, name) to_python(as.list(values), name), vary, names(vary)))
}

#' @rdname robustness
#' @export
print.pyembed_robustness <- function(x, ...) {
  n <- counted(length(unique(check_format(x)$table$specification)), "specification")
  writeLines(paste0(x$title, ", under ", n))
  print_rounded(x$table)
  invisible(x)
}

#' @rdname robustness
#' @export
as.data.frame.pyembed_robustness <- function(x, ...) {
  x$table
}

#' @rdname robustness
#' @export
plot.pyembed_robustness <- function(x, ...) {
  refuse_others(..., .function = "plot")
  parts <- lapply(check_format(x)$curve, function(part) {
    part$panel <- factor(part$panel, unique(x$curve$points$panel))
    part
  })
  # The core puts the choices in the lower 45% of a panel, where numbers would mean nothing.
  upper_breaks <- function(limits) {
    breaks <- pretty(c(limits[1] + 0.47 * diff(limits), limits[2]), 4)
    breaks[breaks >= limits[1] + 0.44 * diff(limits)]
  }
  n_columns <- if (nlevels(parts$points$panel) > 4) 3 else 2
  ggplot2::ggplot(parts$points, ggplot2::aes(.data$x, .data$estimate)) +
    zero_line() +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$low, ymax = .data$high),
      colour = ink, alpha = 0.55, na.rm = TRUE
    ) +
    ggplot2::geom_point(
      fill = ifelse(parts$points$clear, ink, "white"), colour = ink, shape = 21, na.rm = TRUE
    ) +
    ggplot2::geom_point(ggplot2::aes(y = .data$y), parts$marks, colour = grey, shape = 15) +
    ggplot2::geom_text(
      ggplot2::aes(0.5, .data$y, label = .data$label), parts$labels,
      hjust = 1, size = 2.7
    ) +
    ggplot2::facet_wrap("panel", ncol = n_columns, scales = "free") +
    ggplot2::scale_x_continuous(NULL, breaks = NULL, expand = ggplot2::expansion(c(0.5, 0.05))) +
    ggplot2::scale_y_continuous(NULL, breaks = upper_breaks) +
    ggplot2::labs(
      title = x$title,
      caption = "Each column is one specification. A filled point's interval leaves out zero."
    ) +
    figure_theme()
}
