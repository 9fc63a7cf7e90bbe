# R's own formulas, for the core's regressions.

is_formula <- function(x) {
  inherits(x, "formula") || (is.character(x) && length(x) == 1 && grepl("~", x, fixed = TRUE))
}

# R works out the terms, once the core has said in which documents the words are used. The
# environment `model` gets what is needed to work them out for other rows.
formula_for_python <- function(formula, table, model = new.env()) {
  formula <- stats::as.formula(formula, globalenv())
  fixed <- character()
  if (length(formula) == 2 && is.call(formula[[2]]) && identical(formula[[2]][[1]], quote(`|`))) {
    fixed <- gsub("`", "", labels(stats::terms(stats::as.formula(call("~", formula[[2]][[3]])))))
    formula[[2]] <- formula[[2]][[2]]
  }
  if (length(formula) != 2) {
    abort("The word is the outcome, so a formula starts with ~, as in ~ party * year | speaker.")
  }
  variables <- intersect(names(table), all.vars(formula))
  if (length(unknown <- setdiff(c(all.vars(formula), fixed), names(table)))) {
    abort(
      "The corpus has no variable ", dQuote(unknown[1], FALSE), ". It has ",
      toString(dQuote(names(table), FALSE)), "."
    )
  }
  terms <- function(documents) {
    rows <- model_rows(table[variables], documents + 1)
    frame <- stats::model.frame(formula, rows, na.action = NULL)
    design <- stats::model.matrix(formula, frame)
    model$terms <- stats::terms(frame)
    model$xlevels <- stats::.getXlevels(model$terms, frame)
    model$contrasts <- attr(design, "contrasts")
    list(unname(design), as.list(sub("^[(](Intercept)[)]$", "\\1", colnames(design))))
  }
  # The core would take each date for a category.
  is_date <- vapply(table[variables], inherits, NA, c("Date", "POSIXt"))
  ready(list(
    `_kind` = "formula", variables = as.list(variables[!is_date]), fixed = as.list(fixed),
    call = terms, text = deparse1(formula[[2]])
  ))
}

model_rows <- function(table, documents) {
  list2DF(nrow = length(documents), lapply(table, function(x) {
    x <- labelled_as_factor(x)[documents]
    x <- if (is.character(x)) factor(x, sort(unique(x), method = "radix")) else x
    if (is.factor(x) && !all(levels(x) %in% x)) droplevels(x) else x
  }))
}
