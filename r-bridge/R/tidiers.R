#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' Results as tidy tables
#'
#' The methods that broom, ggplot2 and modelsummary look for. They work on trends; on the tables of
#' [estimate_slope()] and its like, [embedding_regression()] and [ceat_test()]; on the results of
#' [weat_test()], [compare()] and [robustness()]; and on embeddings. The [answers] have them too.
#'
#' @param x,object A result.
#' @param what Which table of a trend: `"table"`, `"change"`, `"slope"` or `"words"`.
#' @param conf.level,level By default, the result's own. Only an interval of Student's t, with a
#'   column `df`, can be given at another level. For the others, set `level` when you make them.
#' @param parm The terms to keep, by name or number.
#' @param data A data frame with a column `word`. By default, all the words.
#' @param words The words to draw, as in [plot_words()].
#' @param ... For `autoplot()`, the options of `plot()`. Otherwise not used.
#' @return
#' * `tidy()` gives a row for each estimate, with a `term` that names it and with broom's columns
#'   `estimate`, `std.error`, `conf.low`, `conf.high` and `p.value`, and for a t test its
#'   `statistic`. Periods are an ordered factor, and subgroups and lists are factors.
#'   For an embedding it gives `word`, `dimension` and `value`.
#' * `glance()` gives one row about the whole result. `nobs` counts documents, or for a regression
#'   uses.
#' * `augment()` joins `data` to each word's scores, or to its vector. For a table of estimates it
#'   adds the columns of `glance()`.
#' * `confint()` gives a matrix of the intervals, and `autoplot()` a ggplot.
#' @seealso [bias_over_time()], [write_table()].
#' @examples
#' toy <- function(lean) as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(lean, 3)))
#' periods <- list(`1900s` = toy(1), `1910s` = toy(4), `1920s` = toy(2))
#' trend <- bias_over_time(periods, "pilot", a = "she", b = "he")
#' tidy(trend)
#' glance(trend)
#' augment(trend, data.frame(word = "pilot", wage = 12))
#' tidy(estimate_slope(trend))
#' @name tidiers
NULL

broom_names <- c(
  std_error = "std.error", low = "conf.low", high = "conf.high", p_value = "p.value",
  p_adjusted = "adj.p.value"
)
key_columns <- c("specification", "targets", "group", "by", "word", "period", "contrast")

plain_table <- function(table) {
  list2DF(lapply(table, identity), nrow(table))
}

# `orders` has the levels of columns whose order is not that of the rows.
# `more_keys` are further columns that name a term.
tidy_table <- function(table, label = NULL, orders = list(), more_keys = NULL) {
  table <- plain_table(table)
  keys <- intersect(key_columns, names(table))
  if (!"term" %in% names(table)) {
    named <- table[union(keys, more_keys)]
    named <- Filter(function(column) !all(column %in% c("", "targets", NA)), named)
    parts <- c(label, lapply(unname(named), as.character))
    term <- if (length(parts)) do.call(paste, c(parts, sep = ", ")) else "targets"
    table <- cbind(term = rep_len(term, nrow(table)), table)
  }
  for (key in setdiff(keys, c("word", "specification"))) {
    levels <- union(intersect(orders[[key]], table[[key]]), table[[key]])
    table[[key]] <- factor(table[[key]], levels, ordered = key == "period")
  }
  if (all(c("estimate", "std_error", "df", "p_value") %in% names(table))) {
    table$statistic <- table$estimate / table$std_error
  }
  renamed <- names(table) %in% names(broom_names)
  names(table)[renamed] <- broom_names[names(table)[renamed]]
  table
}

before_estimate <- function(table) {
  names(table)[seq_len(match("estimate", names(table), 1) - 1)]
}

at_level <- function(table, asked, own) {
  if (is.null(asked) || is.null(own) || isTRUE(all.equal(asked, own))) {
    return(table)
  }
  if (!is.numeric(asked) || length(asked) != 1 || !isTRUE(asked > 0 && asked < 1)) {
    abort("The level must be a number between 0 and 1, such as 0.9.")
  }
  margin <- function(level) stats::qt((1 + level) / 2, table[["df"]]) * table$std.error
  is_t <- "df" %in% names(table) &&
    isTRUE(all.equal(table$conf.high - table$estimate, margin(own), tolerance = 1e-6))
  if (!is_t) {
    advice <- paste0(
      "These are ", 100 * own, "% intervals. For others, make the result again with level = ",
      asked, "."
    )
    if ("modelsummary" %in% vapply(lapply(sys.frames(), topenv), environmentName, "")) {
      message(advice) # it hides the error behind one of its own
    }
    abort(advice)
  }
  table$conf.low <- table$estimate - margin(asked)
  table$conf.high <- table$estimate + margin(asked)
  table
}

# nolint start: object_name_linter.
#' @rdname tidiers
#' @export
tidy.pyembed_trend <- function(x, what = c("table", "change", "slope", "words"), conf.level = NULL,
                               ...) {
  what <- choice(what)
  level <- check_format(x)$settings$level
  table <- if (what == "slope" && !NROW(x[["slope"]])) estimate_slope(x) else x[[what]]
  label <- switch(what,
    change = "Change",
    slope = "Slope"
  )
  table <- tidy_table(table, label, list(period = x$periods$period, by = x[["subgroups"]]))
  at_level(table, conf.level, level)
}

#' @rdname tidiers
#' @export
tidy.pyembed_estimates <- function(x, conf.level = NULL, ...) {
  table <- tidy_table(x, attr(x, "estimand"), more_keys = before_estimate(x))
  at_level(table, conf.level, attr(x, "about")$conf.level)
}

#' @rdname tidiers
#' @export
tidy.pyembed_weat <- function(x, ...) {
  data.frame(
    term = "WEAT effect size", estimate = x$effect_size, statistic = x$statistic,
    p.value = x$p_value, alternative = x$alternative
  )
}

#' @rdname tidiers
#' @export
tidy.pyembed_comparison <- function(x, ...) {
  table <- x$table
  names(table)[names(table) == "correlation"] <- "estimate"
  tidy_table(table, "Correlation")
}

#' @rdname tidiers
#' @export
tidy.pyembed_robustness <- function(x, ...) {
  tidy_table(x$table)
}

#' @rdname tidiers
#' @export
tidy.pyembed_embedding <- function(x, ...) {
  data.frame(
    word = rep(x$words, each = x$dim), dimension = rep(seq_len(x$dim), length(x$words)),
    value = as.vector(t(x$vectors))
  )
}

#' @rdname tidiers
#' @export
glance.pyembed_trend <- function(x, ...) {
  settings <- check_format(x)$settings
  data.frame(
    nobs = settings[["n_documents"]] %||% sum(x$periods$n_documents),
    n_tokens = settings[["n_tokens"]] %||% sum(x$periods$n_tokens),
    n_periods = length(unique(x$periods$period)), model = settings[["model"]] %||% NA_character_,
    measure = settings$measure, resampled = x$resampled, conf.level = settings$level
  )
}

#' @rdname tidiers
#' @export
glance.pyembed_estimates <- function(x, ...) {
  attr(x, "about") %||% data.frame(nobs = NA_integer_)
}

#' @rdname tidiers
#' @export
glance.pyembed_weat <- function(x, ...) {
  data.frame(p.value = x$p_value, exact = x$exact, permutations = x$permutations)
}

#' @rdname tidiers
#' @export
glance.pyembed_embedding <- function(x, ...) {
  data.frame(
    n_words = length(x$words), dim = x$dim, model = x$settings[["model"]] %||% NA_character_,
    loss = c(rev(x$loss), NA)[1]
  )
}

# Every row of `data` stays, in its place.
joined_by_word <- function(data, own) {
  if (is.null(data)) {
    return(own)
  }
  if (!is.data.frame(data) || !"word" %in% names(data)) {
    abort("`data` must be a data frame with a column called word.")
  }
  keys <- intersect(intersect(key_columns, names(own)), names(data))
  key_of <- function(table) do.call(paste, c(unname(as.list(table[keys])), sep = "\r"))
  found <- split(seq_len(nrow(own)), key_of(own))[key_of(data)]
  found[lengths(found) == 0] <- NA_integer_
  added <- own[unlist(found), setdiff(names(own), keys), drop = FALSE]
  joined <- data[rep(seq_len(nrow(data)), lengths(found)), , drop = FALSE]
  joined[make.unique(c(names(data), names(added)))[-seq_along(data)]] <- added
  rownames(joined) <- NULL
  joined
}

#' @rdname tidiers
#' @export
augment.pyembed_trend <- function(x, data = NULL, ...) {
  joined_by_word(data, tidy(x, "words")[-1])
}

#' @rdname tidiers
#' @export
augment.pyembed_estimates <- function(x, ...) {
  about <- glance(x)
  cbind(tidy(x), about[setdiff(names(about), names(x))])
}

#' @rdname tidiers
#' @export
augment.pyembed_embedding <- function(x, data = NULL, ...) {
  joined_by_word(data, as.data.frame(x))
}

interval_matrix <- function(table, parm, level) {
  bounds <- as.matrix(table[c("conf.low", "conf.high")])
  dimnames(bounds) <- list(table$term, paste(format(50 + c(-50, 50) * level, trim = TRUE), "%"))
  if (missing(parm)) bounds else bounds[parm, , drop = FALSE]
}

#' @rdname tidiers
#' @importFrom stats confint
#' @export
confint.pyembed_trend <- function(object, parm, level = NULL, ...) {
  table <- tidy(object, conf.level = level, ...)
  interval_matrix(table, parm, level %||% glance(object)$conf.level)
}

#' @rdname tidiers
#' @export
confint.pyembed_estimates <- confint.pyembed_trend

#' @rdname tidiers
#' @exportS3Method ggplot2::autoplot
autoplot.pyembed_trend <- function(object, ...) {
  plot(object, ...)
}

#' @rdname tidiers
#' @exportS3Method ggplot2::autoplot
autoplot.pyembed_comparison <- autoplot.pyembed_trend

#' @rdname tidiers
#' @exportS3Method ggplot2::autoplot
autoplot.pyembed_robustness <- autoplot.pyembed_trend

#' @rdname tidiers
#' @exportS3Method ggplot2::autoplot
autoplot.pyembed_embedding <- function(object, words = utils::head(object$words, 50), ...) {
  plot_words(object, words, ...)
}

#' @rdname tidiers
#' @exportS3Method ggplot2::autoplot
autoplot.pyembed_estimates <- function(object, ...) {
  refuse_others(..., .function = "autoplot")
  rows <- tidy(object)
  rows$term <- factor(rows$term, rev(unique(rows$term)))
  bar <- ggplot2::aes(xmin = .data$conf.low, xmax = .data$conf.high)
  ggplot2::ggplot(rows, ggplot2::aes(.data$estimate, .data$term)) +
    upright_line(0) +
    ggplot2::geom_linerange(bar, colour = ink, na.rm = TRUE) +
    ggplot2::geom_point(colour = ink, size = 1.8, na.rm = TRUE) +
    ggplot2::labs(x = "Estimate, with its interval", y = NULL) +
    figure_theme()
}
# nolint end

# A table stays a data frame, and learns what the methods above need.
as_estimates <- function(table, estimand, about) {
  structure(table, estimand = estimand, about = about, class = c("pyembed_estimates", "data.frame"))
}

# Some of its columns are no longer a table of estimates.
#' @export
`[.pyembed_estimates` <- function(x, ...) {
  part <- NextMethod()
  if (!is.data.frame(part)) {
    return(part)
  }
  if (all(names(x) %in% names(part))) {
    attr(part, "asked") <- attr(x, "asked")
    return(as_estimates(part, attr(x, "estimand"), attr(x, "about")))
  }
  structure(part, class = "data.frame", asked = NULL)
}
