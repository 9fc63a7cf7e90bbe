#' Bias over time
#'
#' Trains an embedding for each period and measures how far `targets` lean to `a` or to `b`.
#' Positive means closer to `a`. The intervals come from resampling each period's documents and
#' training again.
#'
#' @param corpus A corpus; a data frame with a column `text` and one called `year` or `date`; or a
#'   list of embeddings named by period, which are scored as they are.
#' @param periods A width in years, with periods that start at its multiples; or each period's first
#'   and last year, both included, as a list of pairs or a table with two columns.
#' @param ... Options of the model's trainer, such as `dim`, `window` and `min_count`.
#' @param model `"skipgram"`, `"cbow"`, `"glove"`, `"svd"`, `"fasttext"`, `"lstm"` or `"alc"`.
#' @param by A column of the corpus, such as party, or a value for each document. Each value gets a
#'   trend of its own, and the tables get the column `by`.
#' @param interval `"bootstrap"`, the default, trains again on documents drawn with replacement.
#'   `"jackknife"` leaves out a share of them at a time, and is wider. `"seeds"` and `"words"`
#'   (Garg et al.'s bands) say nothing of the choice of texts. Ready embeddings have only `"words"`.
#' @param replicates How often each period is trained again. 0 gives estimates alone.
#' @param cluster A column such as author, or a value for each document. Documents that share a
#'   value are resampled together.
#' @param checks Whether to train the further models that [check()] needs, about 25.
#' @param level The intervals' confidence level.
#' @param budget The tokens that every period is trained on, so that a small period makes more
#'   passes than a large one. By default five passes over the largest period (ten for GloVe),
#'   raised towards 10 million. SVD and ALC make no passes, so they have no budget.
#' @param epochs Sets the budget to this many passes over the largest period.
#' @param equal_budget `FALSE` gives each period `epochs` passes over its own text. Size alone can
#'   then make a trend.
#' @param common_words Whether a word must have a vector in every period to count.
#' @param seed The same seed, data and settings give the same tables at any number of workers.
#'   [set.seed()] has no effect.
#' @param workers How many fits run at once, by default one for each core; or the address of a Dask
#'   scheduler, or a Dask client from reticulate, whose cluster runs them.
#' @param cache A folder that keeps each finished fit. The same call then goes on where it was
#'   stopped, and more replicates reuse the earlier ones. Another text, setting or seed trains anew.
#' @inheritParams measure_bias
#' @inheritParams read_corpus
#' @return A trend: a list of data frames, with the `word_lists`, the `settings` and what was
#'   `resampled`.
#'   * `table`: `targets`, `period`, `estimate`, `low`, `high`, `n_documents`, `n_tokens`
#'   * `words`: `targets`, `word`, `period`, `estimate`, `low`, `high`, `count`
#'   * `change`, the last period minus the first: `targets`, `estimate`, `low`, `high`, `p_value`
#'   * `dropped`: `word`, `list`, `reason`
#'   * `periods`: `period`, `first`, `last`, `n_documents`, `n_tokens`, `budget`, `n_units`
#'   * `checks`: see [check()]
#'   * `top_words`: for each period, as in [top_words()]
#'   * `passages`: a few uses of each list's commonest words
#'   * `replicates`, the scores behind the intervals: `period`, `replicate`, `word`, `score`
#' @seealso [trend-methods], [plot.pyembed_trend()], [compare()], [report()], [write_trend()]
#' @examples
#' texts <- data.frame(
#'   year = rep(c(1900, 1950), each = 40),
#'   text = c(
#'     rep(c("she cooks and she sews", "he flies and the pilot flies"), 20),
#'     rep(c("she flies and the pilot flies", "he cooks and he sews"), 20)
#'   )
#' )
#' trend <- bias_over_time(texts, "pilot", a = "she", b = "he", periods = 50, dim = 8, sample = 0)
#' trend
#' plot(trend)
#' @export
bias_over_time <- function(corpus, targets, a = NULL, b = NULL, periods = 20, ..., groups = NULL,
                           by = NULL, model = "skipgram", measure = "rnd", normalize = NULL,
                           interval = NULL, replicates = 20, cluster = NULL, checks = TRUE,
                           level = 0.95, budget = NULL, epochs = NULL, equal_budget = TRUE,
                           common_words = TRUE, seed = 1, workers = NULL, cache = NULL,
                           progress = TRUE) {
  call_core(
    "bias_over_time",
    corpus = texts_or_embeddings(corpus, progress), targets = targets, a = a, b = b,
    periods = as_periods(periods), groups = groups, by = variable_for_python(by, "by"),
    model = model, measure = measure, normalize = normalize, interval = interval,
    replicates = replicates, cluster = variable_for_python(cluster, "cluster"), checks = checks,
    level = level, budget = budget, epochs = epochs, equal_budget = equal_budget,
    common_words = common_words, seed = seed, workers = workers, cache = expand(cache),
    progress = progress, ...
  )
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

texts_or_embeddings <- function(x, progress) {
  if (are_embeddings(x)) x else corpus_with_metadata(as_corpus(x, progress = progress))
}

as_periods <- function(periods) {
  if (is.data.frame(periods)) as.matrix(periods) else periods
}

#' Look at a trend
#'
#' @param x,object A result of [bias_over_time()].
#' @param ... Not used.
#' @return `as.data.frame()` gives `x$table`, and `as.matrix()` its estimates with one row a period
#'   and one column a target list. `summary()` gives each list's first and last estimate, and the
#'   change with its interval, and the checks that have `flagged` it.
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
  writeLines(c("", strwrap(x$text$footnotes)))
  invisible(x)
}

print_rounded <- function(table) {
  table <- Filter(function(column) !all(is.na(column)), table)
  for (name in intersect(c("estimate", "correlation", "low", "high", "p_value"), names(table))) {
    text <- sprintf("%.3f", table[[name]])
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
  rows <- x$layout$rows
  lines <- paste0(rows$targets, ifelse(nzchar(rows$line), ", ", ""), rows$line)
  tapply(rows$estimate, list(period = in_order(rows$period), targets = in_order(lines)), identity)
}
