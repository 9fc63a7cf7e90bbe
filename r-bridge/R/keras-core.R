# How keras objects are held. A layer or model is an environment, so that it changes in place, and
# holds only strings and raw vectors, so that it survives saveRDS().

keras_dialect <- function() {
  dialect <- getOption("pyembed.keras", "keras")
  if (!isTRUE(dialect %in% c("keras", "keras3"))) {
    abort('The option pyembed.keras must be "keras" or "keras3".')
  }
  dialect
}

# Scripts write keras::fit(model). Once Python runs, that package cannot load unless it finds a
# module called tensorflow, so it is loaded now, beside an empty one.
load_real_keras <- function() {
  state$keras_tried <- TRUE
  if (isNamespaceLoaded("keras") || !nzchar(system.file(package = "keras"))) {
    return()
  }
  bridge()
  if (!has_module("tensorflow")) {
    modules <- reticulate::import("sys", convert = FALSE)$modules
    empty <- reticulate::import("types")$ModuleType("tensorflow")
    labels <- c("tensorflow", "tensorflow.keras")
    on.exit(lapply(labels, modules$pop))
    lapply(labels, modules$setdefault, empty)
    suppressMessages(requireNamespace("keras", quietly = TRUE))
  }
}

call_keras <- function(.function, ...) {
  if (is.null(state$keras_tried)) {
    load_real_keras()
  }
  call_core(paste0("keras.", .function), ...)
}

# What a keras function was given, without what it leaves to the core's defaults.
given <- function(frame, ..., .except = "object") {
  labels <- setdiff(names(formals(sys.function(sys.parent()))), c("...", .except))
  typed <- Filter(function(label) !eval(call("missing", as.name(label)), frame), labels)
  if (...length() && !all(nzchar(...names() %||% ""))) {
    abort("Give each further argument by name, as in `dropout = 0.2`.")
  }
  c(mget(typed, frame), list(...))
}

# An optimizer, initializer or the like: its class and arguments, checked at once.
keras_part <- function(class, config) {
  part <- new_keras("part", class = class, config = config)
  call_keras("check", part = part)
  part
}

new_keras <- function(kind, ...) {
  structure(list2env(list(...), parent = emptyenv()), class = paste0("pyembed_keras_", kind))
}

# `$` on these objects is the keras interface, so the package's own code uses `[[`.
field <- function(x, name, fields) {
  if (!name %in% names(fields)) {
    abort("pyembed does not support `$", name, "` here. There are: ", toString(names(fields)), ".")
  }
  fields[[name]]()
}

update_layer <- function(layer, parts) {
  list2env(parts, layer)
  invisible(layer)
}

layer_for_python <- function(layer) {
  ready(list(state = layer[["state"]], trainable = layer[["trainable"]]))
}

on_layer <- function(layer, method, ..., .changes = FALSE) {
  value <- call_keras(
    "on_layer",
    layer = layer_for_python(layer), method = method, changes = .changes, ...
  )
  if (.changes) update_layer(layer, value) else value
}

# A shape without the batch. An unknown length is NA in R, and None in the core.
shape_for_python <- function(shape) {
  lapply(unname(as.list(shape)), function(size) if (length(size) && !is.na(size)) size)
}

new_tensor <- function(name, shape, layer = NULL, inputs = list()) {
  shape <- as.integer(unlist(lapply(shape, function(size) size %||% NA)))
  shape[shape < 0] <- NA
  tensor <- new_keras("tensor", name = name, size = shape, layer = layer, inputs = inputs)
  if (!is.null(layer)) {
    assign("output", tensor, layer)
  }
  tensor
}

model_for_python <- function(model) {
  layers <- lapply(model[["layers"]], function(layer) layer_for_python(layer)[[1]])
  ready(list(state = model[["state"]], layers = layers))
}

update_model <- function(model, parts, layers = model[["layers"]]) {
  nodes <- list()
  for (node in parts$nodes) {
    layer <- if (!is.null(node$layer)) layers[[node$layer]]
    tensor <- new_tensor(node$name, node$shape, layer, nodes[unlist(node$inputs)])
    nodes <- c(nodes, tensor)
  }
  layers <- unname(Map(update_layer, layers, parts$layers))
  list2env(c(parts[c("name", "state", "functional")], list(layers = layers, nodes = nodes)), model)
  invisible(model)
}

require_model <- function(object) {
  if (!inherits(object, "pyembed_keras_model")) {
    kind <- class(object)[1]
    abort("Expected a model from keras_model_sequential() or keras_model(), not ", kind, ".")
  }
}

on_model <- function(model, method, ..., .changes = FALSE) {
  require_model(model)
  outcome <- call_keras(
    "on_model",
    model = model_for_python(model), method = method, changes = .changes, ...
  )
  if (!is.null(outcome$model)) {
    update_model(model, outcome$model)
  }
  outcome$value
}

# Numbers or texts with one row an example, or a list of these for a model with several inputs.
examples_for_python <- function(x, name) {
  if (is.list(x) && !is.data.frame(x)) {
    return(lapply(x, examples_for_python, name))
  }
  if (is.factor(x)) {
    abort("`", name, "` is a factor. Make its classes numbers from 0: as.integer(", name, ") - 1.")
  }
  x <- if (is.data.frame(x) || isS4(x)) as.matrix(x) else x
  if (is.character(x)) {
    return(ready(texts_for_python(x, name)))
  }
  if (!is.numeric(x) && !is.logical(x)) {
    abort("`", name, "` must be a matrix or vector with one row an example.")
  }
  if (anyNA(x)) {
    abort("Row ", (which(is.na(x))[1] - 1) %% NROW(x) + 1, " of `", name, "` has an NA. Remove it.")
  }
  ready(if (is.array(x)) x else as.array(x))
}

texts_for_python <- function(x, name) {
  if (is.data.frame(x) && ncol(x) == 1) {
    x <- x[[1]]
  }
  if (is.data.frame(x) || !(is.character(x) || is.factor(x) || is.list(x))) {
    abort("`", name, "` must be texts, not ", class(x)[1], ".")
  }
  if (anyNA(x)) {
    abort("Text ", which(is.na(x))[1], " of `", name, "` is NA. Remove or replace it.")
  }
  if (is.list(x) && any(lengths(x) != 1)) {
    return(lapply(unname(x), function(tokens) as.list(utf8(tokens, name))))
  }
  as.list(utf8(unlist(x, use.names = FALSE), name))
}
