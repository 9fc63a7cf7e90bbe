# R's side of pyembed.r. Only base R and Matrix are needed, whichever package made a file.

options(reticulate.python.beforeInitialized = function() {
  stop("This R code starts Python, which would hang inside Python. Run it with Rscript.")
})

attempt <- function(helper, ...) {
  warnings <- character()
  keep <- function(warning) {
    warnings <<- c(warnings, conditionMessage(warning))
    invokeRestart("muffleWarning")
  }
  outcome <- tryCatch(
    list(value = withCallingHandlers(helper(...), warning = keep), error = character()),
    error = function(error) list(value = NULL, error = conditionMessage(error))
  )
  c(outcome, list(warnings = if (length(outcome$error)) character() else warnings))
}

# ---- From Python ----

as_column <- function(values, kind, missing, levels) {
  values[missing] <- NA
  switch(kind,
    date = as.Date(values),
    time = as.POSIXct(values, tz = "UTC"),
    factor = factor(values, levels),
    as.vector(values, kind)
  )
}

as_table <- function(columns, labels) {
  table <- list2DF(columns)
  rownames(table) <- labels
  table
}

as_matrix <- function(values, shape, rows, columns) {
  array(values, shape, if (!is.null(rows) || !is.null(columns)) list(rows, columns))
}

as_sparse <- function(i, j, values, shape, rows, columns) {
  Matrix::sparseMatrix(i + 1L, j + 1L, x = values, dims = shape, dimnames = list(rows, columns))
}

write_rds <- function(x, path) {
  saveRDS(x, path)
}

# ---- To Python ----

read_plain <- function(path, name) {
  objects <- new.env()
  is_rdata <- is.character(tryCatch(suppressWarnings(load(path, objects)), error = identity))
  if (!is_rdata) {
    if (!is.null(name)) stop(path, " holds one object without a name. Leave out `name`.")
    return(plain(tryCatch(readRDS(path), error = function(error) {
      stop(path, " is not a whole .rds or .RData file (", conditionMessage(error), ").")
    })))
  }
  held <- ls(objects)
  name <- if (is.null(name) && length(held) == 1) held else name
  if (!isTRUE(name %in% held)) {
    stop(path, " holds ", toString(held), ". Set `name` to one of them.")
  }
  plain(objects[[name]])
}

# The class attribute is read directly: inherits() would try to load an S4 object's package.
plain <- function(x) {
  is <- function(...) any(attr(x, "class") %in% c(...))
  if (is.null(x)) {
    list(kind = "nothing")
  } else if (isS4(x)) {
    plain_sparse(x)
  } else if (is("corpus", "tokens", "pyembed_corpus")) {
    plain_documents(unclass(x))
  } else if (is("pyembed_embedding")) {
    plain(x$vectors)
  } else if (is("pyembed_word2vec")) {
    plain(x$model$vectors[rownames(x$model$vectors) != "</s>", , drop = FALSE])
  } else if (is.data.frame(x)) {
    plain_table(x)
  } else if (is.matrix(x) && is.numeric(x)) {
    c(list(kind = "dense", values = as.double(x), shape = dim(x)), plain_names(dimnames(x)))
  } else if (is.list(x) && !is("POSIXlt")) {
    list(kind = "list", names = utf8(names(x)), items = lapply(unname(unclass(x)), plain))
  } else {
    plain_vector(x)
  }
}

utf8 <- function(x) {
  x <- as.character(x)
  Encoding(x[Encoding(x) == "unknown"]) <- "UTF-8"
  x <- enc2utf8(x)
  if (!all(validUTF8(x))) {
    stop("Item ", which(!validUTF8(x))[1], " of a text is not UTF-8. Convert it with iconv().")
  }
  x
}

plain_names <- function(labels) {
  list(rows = utf8(labels[[1]]), columns = utf8(labels[[2]]))
}

plain_vector <- function(x) {
  is_time <- inherits(x, c("Date", "POSIXt"))
  if (!is_time && !typeof(x) %in% c("character", "logical", "integer", "double")) {
    stop("Python cannot be given an R object of type ", typeof(x), ". Save its data instead.")
  }
  missing <- as.vector(is.na(x))
  if (is_time) {
    # The time on the clock where it was recorded, so that the year stays the same.
    clock <- as.POSIXlt(x)
    x <- as.double(as.Date(clock)) * 86400 + clock$hour * 3600 + clock$min * 60 + clock$sec
  }
  x <- if (is.factor(x) || is.character(x)) utf8(x) else as.vector(unclass(x))
  list(kind = if (is_time) "time" else typeof(x), values = x, missing = missing)
}

plain_table <- function(x) {
  has_labels <- is.character(attr(x, "row.names"))
  columns <- c(if (has_labels) list(name = attr(x, "row.names")), unclass(x))
  plain_column <- function(column) {
    if (!is.list(column) || inherits(column, "POSIXlt")) {
      return(if (NCOL(column) == 1) plain_vector(column) else stop("A column is itself a matrix."))
    }
    tokens <- as.character(unlist(column, use.names = FALSE))
    words <- unique(tokens[!is.na(tokens)])
    plain_tokens(words, match(tokens, words, 0L), lengths(column))
  }
  labels <- utf8(names(columns))
  list(kind = "table", names = labels, columns = unname(lapply(columns, plain_column)))
}

plain_tokens <- function(words, ids, lengths) {
  list(kind = "tokens", words = utf8(words), ids = as.integer(ids), lengths = as.integer(lengths))
}

plain_documents <- function(x) {
  variables <- attr(x, "docvars")
  if (is.null(variables)) {
    if (!is.null(x$store)) {
      stop("This corpus is in a store. Open it with pyembed.read_corpus('", x$store$folder, "').")
    }
    variables <- x$metadata
    if (!"year" %in% tolower(names(variables)) && !all(is.na(x$years))) variables$year <- x$years
    text <- plain_tokens(x$words, x$ids, diff(x$offsets))
  } else {
    own <- setdiff(names(variables), c("docname_", "docid_", "segid_"))
    variables <- cbind(doc_id = variables$docname_, variables[own])
    types <- attr(x, "types")
    text <- if (is.list(x)) plain_tokens(types, unlist(x), lengths(x)) else plain_vector(x)
  }
  table <- plain_table(`rownames<-`(variables, NULL))
  list(kind = "table", names = c(table$names, "text"), columns = c(table$columns, list(text)))
}

plain_sparse <- function(x) {
  slots <- attributes(x)
  if (is.null(slots$Dim)) {
    stop("Python cannot be given an R object of class ", slots$class, ". Save its data instead.")
  }
  loadNamespace("Matrix")
  if (slots$class %in% c("dfm", "fcm")) {
    x <- Matrix::sparseMatrix(slots$i, p = slots$p, x = slots$x, dims = slots$Dim, index1 = FALSE)
  }
  x <- methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), "TsparseMatrix")
  labels <- if (is.null(unlist(dimnames(x)))) slots$Dimnames else dimnames(x)
  c(list(kind = "sparse", i = x@i, j = x@j, values = x@x, shape = slots$Dim), plain_names(labels))
}

# ---- Calls ----

call_for_table <- function(code, labels, ...) {
  callee <- match.fun(eval(str2lang(code), globalenv()))
  arguments <- list(...)
  labels <- as.character(labels)
  dotted <- chartr("_", ".", labels)
  labels <- ifelse(labels %in% names(formals(callee)), labels, dotted)
  for (at in which(labels == "formula" | seq_along(labels) == 1)) {
    text <- arguments[[at]]
    if (is.character(text) && length(text) == 1 && grepl("~", text)) {
      arguments[[at]] <- stats::as.formula(text, globalenv())
    }
  }
  plain(result_table(do.call(callee, stats::setNames(arguments, labels))))
}

result_table <- function(result) {
  if (inherits(result, "htest")) {
    parts <- list(
      estimate = result$estimate, statistic = result$statistic, p_value = result$p.value,
      low = result$conf.int[1], high = result$conf.int[2], method = result$method
    )
    return(as.data.frame(do.call(c, lapply(parts, function(part) as.list(unname(part))))))
  }
  is_model <- is.object(result) && !is.data.frame(result) && !is.atomic(result)
  terms <- if (is_model) tryCatch(stats::coef(summary(result)), error = function(error) NULL)
  if (is.matrix(terms)) {
    labels <- tolower(colnames(terms))
    usual <- c(
      estimate = "^(estimate|value)$", std_error = "^std", statistic = "^[tz][ -]value",
      p_value = "^p(r|-)"
    )
    for (name in names(usual)) labels[grepl(usual[[name]], labels)] <- name
    return(stats::setNames(data.frame(rownames(terms), unname(terms)), c("term", labels)))
  }
  is_vector <- is.atomic(result) && is.null(dim(result))
  if (is_vector) data.frame(value = result) else as.data.frame(result)
}
