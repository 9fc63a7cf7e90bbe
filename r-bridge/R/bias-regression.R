#' Regress bias on the documents' variables
#'
#' Regresses the scores of the uses of `targets`. Each word has a fixed effect and the same weight,
#' so a shift among a list's words is no effect. The errors are cluster-robust (CR2), with degrees
#' of freedom that allow for few clusters.
#'
#' @param corpus A study with a shared fit and its texts; a corpus, or anything that [as_corpus()]
#'   takes; or a trend, such as a corrected one. That brings its own lists, periods and weights, so
#'   give it only the `formula` and what follows.
#' @param formula Such as `~ party * splines::ns(year, 4) | speaker`, with any fixed effects after
#'   the bar.
#' @param weights The name of a column with a weight for each document.
#' @param cluster As in [train_study()]. Two columns cluster the errors in two ways.
#' @param level The intervals' confidence level: a trend's own, or 0.95.
#' @param ... For texts, `model` and its options, as in [bias_over_time()]. For the methods, not
#'   used.
#' @param x,object A result of `bias_regression()`.
#' @param newdata A data frame with the formula's variables. By default, the documents that use a
#'   target word.
#' @inheritParams train_study
#' @inheritParams measure_bias
#' @return One of the [answers]. Its `table` has `targets`, `term`, `estimate`, `std_error`, `low`,
#'   `high`, `p_value`, `df`, `n_uses` and `n_clusters`. `nobs()` counts the uses. `predict()` adds
#'   to `newdata` the list's score at the mean fixed effect, as `estimate` and the columns after it.
#'   That, `vcov()` and marginaleffects need the regression of one list.
#'
#'   marginaleffects averages over the documents that use a target word, each counting the same. Its
#'   intervals are normal unless you give it `df = df.residual(fit)`, the fewest degrees of freedom
#'   of any term. Do so where there are few clusters.
#' @seealso [decompose()], [embedding_regression()], [score_uses()].
#' @examples
#' texts <- subset(load_sotu(), year >= 1990)
#' fit <- bias_regression(texts, "work", "women", "men", ~ I(year / 10), model = "counts")
#' fit
#' predict(fit, data.frame(year = c(1990, 2020)))
#' @export
bias_regression <- function(corpus, targets = NULL, a = NULL, b = NULL, formula = NULL, ...,
                            groups = NULL, measure = "rnd", normalize = NULL, weights = NULL,
                            cluster = NULL, level = NULL, workers = NULL, cache = NULL,
                            progress = TRUE) {
  is_trend <- inherits(corpus, "pyembed_trend")
  if (is.null(formula) && is_formula(targets)) {
    list2env(list(formula = targets, targets = NULL), environment())
  }
  if (!is_formula(formula)) {
    abort("Give a `formula`, such as ~ year + party | speaker.")
  }
  if (!is_trend && !inherits(corpus, "pyembed_study")) {
    corpus <- as_corpus(corpus, progress = progress)
  }
  table <- formula_variables(corpus)
  if (is_trend && is.null(table)) {
    table <- as.list(call_core("trend_variables", trend = trend_for_python(corpus)))
  }
  model <- new.env()
  convert <- trend_or_study_arguments(progress)
  # To a study without its texts, the core says how to give them.
  convert$formula <- function(x) if (is.null(table)) "~" else formula_for_python(x, table, model)
  fit <- call_with("bias_regression", environment(), convert)
  fit$trend <- with_subgroups(with_variables(fit$trend, table), corpus[["subgroups"]])
  fit$coefficients <- stats::setNames(fit$table$estimate, coefficient_names(fit$table))
  if (!is.null(fit[["covariance"]])) {
    dimnames(fit$covariance) <- rep(list(names(fit$coefficients)), 2)
    # The formula's own environment may hold the corpus, which would be saved with it.
    environment(model$terms) <- globalenv()
    fit[c("terms", "xlevels", "contrasts")] <- list(model$terms, model$xlevels, model$contrasts)
    fit$frame <- model_rows(table[all.vars(model$terms)], fit$documents)
    fit$documents <- NULL
  }
  fit
}

# As R's other models name them, with the list where there are several.
coefficient_names <- function(table) {
  lines <- Filter(function(x) length(unique(x)) > 1, table[names(table) %in% key_columns])
  terms <- sub("^Intercept$", "(Intercept)", table$term)
  do.call(paste, c(unname(as.list(lines)), list(terms, sep = ", ")))
}

require_one_list <- function(fit) {
  if (is.null(check_format(fit)[["covariance"]])) {
    abort("This needs the regression of one list. Fit each of `targets` by itself.")
  }
  fit
}

# With the same knots and levels as in the regression.
terms_at <- function(fit, newdata) {
  variables <- names(require_one_list(fit)$frame)
  if (!is.list(newdata) || !all(variables %in% names(newdata))) {
    abort("`newdata` must be a data frame with the formula's variables: ", toString(variables), ".")
  }
  rows <- lapply(as.list(newdata)[variables], labelled_as_factor)
  terms <- tryCatch(
    {
      frame <- stats::model.frame(fit$terms, rows, na.action = NULL, xlev = fit$xlevels)
      stats::.checkMFClasses(attr(fit$terms, "dataClasses"), frame)
      stats::model.matrix(fit$terms, frame, fit$contrasts)
    },
    error = function(error) {
      abort("`newdata` does not fit the regression: ", conditionMessage(error), ".")
    }
  )
  if (length(wrong <- which(!is.finite(rowSums(terms))))) {
    abort("Row ", wrong[1], " of `newdata` lacks a value. Fill it in, or leave the row out.")
  }
  unname(terms[, , drop = FALSE])
}

#' @rdname bias_regression
#' @export
predict.pyembed_regression <- function(object, newdata = object$frame, ...) {
  refuse_others(..., .function = "predict")
  rows <- if (is.list(newdata)) as.data.frame(newdata, check.names = FALSE)
  terms <- terms_at(object, rows)
  found <- call_core("Regression._at_terms", self = result_for_python(object), terms = terms)
  cbind(plain_table(rows[setdiff(names(rows), names(found))]), found)
}

#' @rdname bias_regression
#' @exportS3Method stats::vcov
vcov.pyembed_regression <- function(object, ...) {
  require_one_list(object)$covariance
}

# nolint start: object_name_linter, object_length_linter.
#' @rdname bias_regression
#' @exportS3Method stats::nobs
nobs.pyembed_regression <- function(object, ...) {
  sum(object$table$n_uses[object$table$term == object$table$term[1]])
}

#' @rdname bias_regression
#' @exportS3Method stats::df.residual
df.residual.pyembed_regression <- function(object, ...) {
  min(object$table$df)
}

#' @rdname bias_regression
#' @export
glance.pyembed_regression <- function(x, ...) {
  data.frame(
    nobs = stats::nobs(x), n_clusters = min(x$table$n_clusters), conf.level = x$trend$settings$level
  )
}

# What marginaleffects asks of a model. It differentiates by changing the coefficients.

#' @exportS3Method marginaleffects::get_coef
get_coef.pyembed_regression <- function(model, ...) {
  model$coefficients
}

#' @exportS3Method marginaleffects::get_vcov
get_vcov.pyembed_regression <- function(model, vcov = NULL, ...) {
  if (is.null(vcov) || isTRUE(vcov)) {
    return(stats::vcov(model))
  }
  if (!is.matrix(vcov) && !isFALSE(vcov)) {
    abort("Leave out `vcov`. For other errors, set `cluster` in `bias_regression`.")
  }
  if (is.matrix(vcov)) vcov
}

#' @exportS3Method marginaleffects::get_predict
get_predict.pyembed_regression <- function(model, newdata = model$frame, ...) {
  estimate <- drop(terms_at(model, newdata) %*% model$coefficients)
  data.frame(rowid = newdata[["rowid"]] %||% seq_along(estimate), estimate = estimate)
}

#' @exportS3Method insight::get_data
get_data.pyembed_regression <- function(x, ...) {
  require_one_list(x)$frame
}

#' @exportS3Method insight::find_predictors
find_predictors.pyembed_regression <- function(x, flatten = FALSE, ...) {
  if (flatten) names(x$frame) else list(conditional = names(x$frame))
}

# The formula has no left side, and insight would take its right side for the response.
#' @exportS3Method insight::find_response
find_response.pyembed_regression <- function(x, ...) {
  NULL
}
# nolint end
