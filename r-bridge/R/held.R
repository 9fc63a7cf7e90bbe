# Questions about documents need a result's Python twin, which has the texts. Those must not be
# saved with it. So the result has only an empty environment, under whose address the twin is kept
# here until R collects the last copy. What readRDS() gives has another address, and so no twin.
holdings <- new.env(parent = emptyenv())

with_holder <- function(parts) {
  twin <- parts[["held"]]
  parts["held"] <- NULL
  if (!is.null(twin)) {
    parts$held <- new.env(parent = emptyenv())
    holdings[[format.default(parts$held)]] <- list(twin = twin)
    reg.finalizer(parts$held, release)
  }
  parts
}

release <- function(holder) {
  rm(list = format.default(holder), envir = holdings)
}

held <- function(x) {
  if (is.environment(x[["held"]])) holdings[[format.default(x[["held"]])]]
}

# A formula needs the variables in R's own classes, which the twin does not know.
with_variables <- function(trend, variables) {
  if (!is.null(held(trend))) {
    holdings[[format.default(trend[["held"]])]]$variables <- variables
  }
  trend
}

# Of a corpus, study or trend, as a list.
formula_variables <- function(x) {
  if (inherits(x, "pyembed_trend")) {
    return(held(x)$variables)
  }
  corpus <- if (inherits(x, "pyembed_study")) x[["corpus"]] else x
  if (!inherits(corpus, "pyembed_corpus")) {
    return(NULL)
  }
  table <- Filter(function(x) is.atomic(x) && !is.matrix(x), as.list(corpus$metadata))
  if (is.null(table[["year"]]) && !all(is.na(corpus$years))) {
    table$year <- corpus$years
  }
  table
}
