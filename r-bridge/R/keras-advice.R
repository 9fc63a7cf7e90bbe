# What a keras script is told when it asks for something that pyembed lacks.

# The first pattern that fits a name gives the advice. Only what gives the same model is offered as
# a way. "There are" introduces relatives, which do not.
keras_advice <- c(
  `^(application|image|flow_images)_|_[23]d|^layer_(random|center_crop|resizing|rescaling)` =
    "pyembed is for text. For images, use the keras package itself.",
  `^layer_.*(lstm|gru|rnn)` = "There are layer_lstm(), layer_gru() and layer_simple_rnn().",
  `^layer_.*(conv|pooling|_1d)` = "There are layer_conv_1d() and one-dimensional pooling layers.",
  `^layer_.*attention` = "There are layer_multi_head_attention() and layer_attention_pooling().",
  `^layer_.*(dropout|noise)` = "There are layer_dropout() and layer_spatial_dropout_1d().",
  `^layer_.*normalization` =
    "There are layer_batch_normalization() and layer_layer_normalization().",
  `^layer_(average|subtract|multiply|maximum|minimum)` =
    "No layer here does the same. For this model, use the keras package itself.",
  `^flag(s|_)` = "It belongs to the package tfruns, so call library(tfruns).",
  `^layer_masking` = "Set mask_zero = TRUE in layer_embedding().",
  `^(layer_)?activation_` = "Give an activation by its name, as in layer_activation(\"elu\").",
  `^time_distributed` = "layer_dense() already acts on every step of a sequence.",
  `^layer_` = "?`keras-layers` lists the layers that there are.",
  `^optimizer_` = "There are optimizer_adam(), optimizer_rmsprop() and optimizer_sgd().",
  `^learning_rate_|^callback_learning_rate` = "There is callback_reduce_lr_on_plateau().",
  `^callback_` = "fit() returns its history, and ?`keras-callbacks` lists the callbacks.",
  `^(loss|metric)_` = "?`keras-training` lists those that there are. Or work from predict().",
  `^(constraint|regularizer)_` = "There are regularizer_l1() and regularizer_l2().",
  `^initializer_` = "Draw the values in R, and give them to the layer as its `weights`.",
  `^(k|op|random)_` = "predict() and get_weights() give R's own arrays, so use R's own functions.",
  `^dataset_` = "Only dataset_imdb() is here. Read other texts with read_corpus().",
  `generator|_on_batch|_dataset_` = "Give the whole matrix to fit(), evaluate() or predict().",
  `save|load|serialize|export|json|yaml|config` = "Use save_model() and load_model().",
  `text|sequence|skipgram|sampling_table` = "Use text_tokenizer() or train_word2vec().",
  `.` = "?keras_model describes what there is."
)

keras_stand_in <- function(name) {
  advice <- keras_advice[[Position(function(pattern) grepl(pattern, name), names(keras_advice))]]
  if (startsWith(advice, "There ")) {
    advice <- paste(advice, "That would be another model. For this one, use the keras package.")
  }
  refuse <- function(...) abort("pyembed does not support keras's `", name, "`. ", advice)
  structure(refuse, class = "pyembed_keras_lacking")
}

#' @export
`$.pyembed_keras_lacking` <- function(x, name) {
  x()
}

# They go where R looks last, so that they hide nothing. Nor do they clutter the package's help.
offer_keras_advice <- function() {
  known <- scan(system.file("keras-names.txt", package = "pyembed"), "", quiet = TRUE)
  taken <- c(getNamespaceExports("pyembed"), ls(.AutoloadEnv), ls(baseenv()))
  state$keras_names <- setdiff(known, taken)
  for (name in state$keras_names) {
    eval(bquote(delayedAssign(.(name), keras_stand_in(.(name)), topenv(), .AutoloadEnv)))
  }
}

withdraw_keras_advice <- function() {
  rm(list = intersect(state$keras_names, ls(.AutoloadEnv)), envir = .AutoloadEnv)
}

# These reach pyembed's models even through the real packages.
work_with_prefix <- c("%>%", "%<-%", "compile", "evaluate", "fit")

running_code <- function() {
  sourced <- lapply(sys.frames(), function(frame) frame[["ofile"]])
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  files <- c(unlist(Filter(is.character, sourced)), gsub("~+~", " ", script, fixed = TRUE))
  chunks <- if (isTRUE(getOption("knitr.in.progress"))) knitr::knit_code$get()
  c(lapply(files[utils::file_test("-f", files)], readLines, warn = FALSE), chunks)
}

prefixed_names <- function(lines) {
  code <- tryCatch(parse(text = lines, keep.source = FALSE), error = function(error) NULL)
  symbols <- all.names(code)
  at <- which(symbols == "::")
  at <- at[symbols[at + 1] %in% c("keras", "keras3", "tensorflow")]
  at <- at[!symbols[at + 2] %in% c(work_with_prefix, "tf")] # compile() sees to tensorflow::tf
  sprintf("%s::%s", symbols[at + 1], symbols[at + 2])
}

# A call such as keras::save_model_hdf5() would fail only after the training, and end the script.
advise_on_prefixes <- function() {
  found <- setdiff(unlist(lapply(running_code(), prefixed_names)), state$prefixes_told)
  if (length(found)) {
    state$prefixes_told <- c(state$prefixes_told, found)
    before <- options(warn = max(getOption("warn"), 1)) # now, and not after the fit
    on.exit(options(before))
    warn(
      "This script calls ", toString(found), ". With that prefix R uses the real package, which ",
      "knows nothing of pyembed's models. Stop now and delete the prefix, or the training may be ",
      "lost."
    )
  }
}
