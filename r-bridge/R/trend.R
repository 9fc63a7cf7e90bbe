#' Bias over time
#'
#' Measures how far `targets` lean to `a` or to `b` in each period. Positive means closer to `a`.
#' Given a study, it trains nothing and takes seconds. Given texts, it first calls [train_study()],
#' whose arguments and defaults it has for that purpose.
#'
#' @param corpus A study; a corpus; a data frame with a column `text` and one called `year` or
#'   `date`; or a list of embeddings named by period, which are scored as they are. A corrected
#'   trend goes to [as_trend()], for other periods, subgroups, clusters or `adjust`.
#' @param adjust Columns of the corpus, such as genre, whose mix is to be the same in every period.
#'   The documents of a kind that some period lacks are left out, with a warning. The `table`,
#'   `change` and `slope` then also have `unadjusted` and `unadjusted_error`.
#' @param model One of [train_study()]'s; or `"masked"` or `"counts"`, which score
#'   each use and have the options of [score_uses()]. A word's score is then the mean of its uses',
#'   and the intervals are a jackknife over 100 `replicates`, each a share of the documents.
#' @param periods,step,breaks,by,cluster As in [train_study()]. With a shared fit they replace the
#'   study's own, and train nothing. `FALSE` as `by` or `cluster` means none.
#' @param interval As in [train_study()]. Ready embeddings have only `"words"`.
#' @param level The intervals' confidence level.
#' @param common_words `TRUE` keeps only the words that every period and subgroup has, and
#'   `"within"` those that a subgroup has in all its periods. `FALSE` uses each word wherever it
#'   occurs often enough. That is the default for the shared fit, which compares each word with
#'   itself. Other models have `TRUE`.
#' @inheritParams train_study
#' @inheritParams measure_bias
#' @inheritParams read_corpus
#' @return A trend: a list of data frames, with the `word_lists`, the `settings` and what was
#'   `resampled`.
#'   * `table`: `targets`, `period`, `estimate`, `low`, `high`, `n_documents`, `n_tokens`,
#'     `std_error`
#'   * `words`: `targets`, `word`, `period`, `estimate`, `low`, `high`, `count`, `std_error`
#'   * `change`, the last period minus the first: `targets`, `estimate`, `low`, `high`,
#'     `p_value`, `std_error`, `df` and, but for a shared fit, `at_equal_size`
#'   * `slope`, with three or more periods: see [estimate_slope()]
#'   * `coherence`: each list's, as in [word_coherence()], in the whole corpus or, with separate
#'     fits, in the period with the most text
#'   * `dropped`: `word`, `list`, `reason`
#'   * `periods`: `period`, `first`, `last`, `n_documents`, `n_tokens`, `budget`, `n_units`, and
#'     the `mean_date`, `earliest` and `latest` of the period's texts, in years
#'   * `checks`: see [check()]
#'   * `top_words`: for each period, as in [top_words()]
#'   * `passages`: a few uses of each list's commonest words
#'   * `replicates`, the scores behind the intervals: `period`, `replicate`, `word`, `score`
#' @seealso [estimate_slope()], [trend-methods], [plot.pyembed_trend()], [compare()],
#'   [decompose()], [smooth()], [explain()][explain.pyembed_trend], [validate()],
#'   [report()], [write_trend()]
#' @references
#' Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
#' Proceedings of the National Academy of Sciences 115.
#' @examples
#' texts <- data.frame(
#'   year = rep(c(1900, 1950), each = 40),
#'   text = c(
#'     rep(c("she cooks and she sews", "he flies and the pilot flies"), 20),
#'     rep(c("she flies and the pilot flies", "he cooks and he sews"), 20)
#'   )
#' )
#' texts$text <- paste(texts$text, seq_along(texts$text)) # so that no two are the same
#' trend <- bias_over_time(texts, "pilot", a = "she", b = "he", periods = 50, dim = 8, sample = 0)
#' trend
#' plot(trend)
#' @export
bias_over_time <- function(corpus, targets = NULL, a = NULL, b = NULL, periods = NULL, ...,
                           groups = NULL, by = NULL, adjust = NULL, model = NULL, fit = NULL,
                           measure = "rnd", normalize = NULL, interval = NULL, replicates = NULL,
                           cluster = NULL, checks = NULL, level = 0.95, budget = NULL,
                           epochs = NULL, equal_budget = NULL, common_words = NULL, seed = NULL,
                           workers = NULL, cache = NULL, progress = TRUE, step = NULL,
                           breaks = NULL, max_words = NULL, text = NULL, time = NULL) {
  call_for_trend("bias_over_time", environment())
}

call_for_trend <- function(name, frame, ...) {
  subgroups <- prepare_subgroups(frame)
  trend <- call_with(name, frame, c(trend_or_study_arguments(frame$progress), ...))
  with_subgroups(with_variables(trend, formula_variables(frame$corpus)), subgroups)
}

trend_or_study_arguments <- function(progress) {
  convert <- study_arguments(progress)
  as_texts <- convert$corpus
  convert$corpus <- function(x) {
    if (inherits(x, "pyembed_trend")) trend_for_python(x) else as_texts(x)
  }
  convert
}

are_embeddings <- function(x) {
  found <- is.list(x) && any(vapply(x, inherits, NA, "pyembed_embedding"))
  if (found && is.null(names(x))) {
    abort("Name each embedding by its period, as in list(`1900` = early, `1950` = late).")
  }
  found
}

one_or_by_period <- function(x) {
  if (are_embeddings(x)) x else require_embedding(x)
}

#' Look at a trend
#'
#' @param x,object A result of [bias_over_time()].
#' @param ... Not used.
#' @return `as.data.frame()` gives `x$table`, and `as.matrix()` its estimates with one row a period
#'   and one column a target list. `summary()` gives each list's first and last estimate, and the
#'   change with its interval, and the checks that have `flagged` it.
#' @seealso [check()], [estimate_slope()], [bias_over_time()], [tidiers].
#' @examples
#' early <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(1, 3)))
#' late <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(2, 3)))
#' trend <- bias_over_time(list(`1900` = early, `1950` = late), "pilot", a = "she", b = "he")
#' summary(trend)
#' as.data.frame(trend)
#' as.matrix(trend)
#' @name trend-methods
NULL

#' @rdname trend-methods
#' @export
print.pyembed_trend <- function(x, ...) {
  writeLines(c(check_format(x)$text$heading, ""))
  print_rounded(x$table[order(match(x$table$targets, x$table$targets)), ])
  if (nrow(x$change)) {
    writeLines("\nChange, last period minus first")
    print_rounded(x$change)
  }
  if (NROW(x[["slope"]])) {
    writeLines("\nSlope, per decade")
    print_rounded(x$slope)
  }
  writeLines(c("", strwrap(x$text$footnotes, min(0.9 * getOption("width"), 100))))
  invisible(x)
}

print_rounded <- function(table) {
  table <- Filter(function(column) !all(is.na(column) | column %in% ""), table)
  if ("std_error" %in% names(table)) {
    others <- setdiff(names(table), "std_error")
    table <- table[append(others, "std_error", match("low", others) - 1)]
  }
  rounded <- c(
    "estimate", "correlation", "std_error", "low", "high", "p_value", "at_equal_size", "baseline",
    "unadjusted", "unadjusted_error"
  )
  for (name in intersect(c(rounded, "df"), names(table))) {
    text <- sprintf(if (name == "df") "%.1f" else "%.3f", table[[name]])
    table[[name]] <- replace(text, name == "p_value" & table[[name]] < 0.001, "<0.001")
  }
  print(table, row.names = FALSE)
}

#' @rdname trend-methods
#' @export
summary.pyembed_trend <- function(object, ...) {
  check_format(object)$summary
}

#' @rdname trend-methods
#' @export
as.data.frame.pyembed_trend <- function(x, ...) {
  x$table
}

#' @rdname trend-methods
#' @export
as.matrix.pyembed_trend <- function(x, ...) {
  in_order <- function(values) factor(values, unique(values))
  rows <- in_subgroup_order(require_unedited(x)$layout$rows, x[["subgroups"]])
  lines <- paste0(rows$targets, ifelse(nzchar(rows$line), ", ", ""), rows$line)
  tapply(rows$estimate, list(period = in_order(rows$period), targets = in_order(lines)), identity)
}
