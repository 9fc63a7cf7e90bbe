skip_if_not(has_torch(), "needs torch")

ids <- withr::with_seed(1, matrix(sample(9, 600, replace = TRUE), 100))
classes <- as.integer(ids[, 6] > 4)

small_model <- function(...) {
  set_random_seed(1)
  keras_model_sequential() %>%
    layer_embedding(input_dim = 10, output_dim = 4) %>%
    layer_lstm(units = 3, ...) %>%
    layer_dense(units = 1, activation = "sigmoid") %>%
    compile(optimizer_adam(lr = 0.05), "binary_crossentropy", metrics = "acc")
}

test_that("K1: words are numbered by count, and num_words keeps the numbers below it", {
  texts <- c("b a a, don't", "c b\t\u201cc\u201d a")
  tokenizer <- text_tokenizer(num_words = 3)
  fit_text_tokenizer(tokenizer, texts)
  expect_named(tokenizer$word_index, c("a", "b", "don't", "c", "\u201cc\u201d"))
  expect_identical(texts_to_sequences(tokenizer, c("c b z a", "z")), list(2:1, integer()))
  other <- text_tokenizer(num_words = 3, oov_token = "?") %>% fit_text_tokenizer(texts)
  expect_identical(texts_to_sequences(other, "z a b"), list(c(1L, 2L, 1L)))
  expect_equal(texts_to_matrix(tokenizer, "a a b", "count"), rbind(c(0, 2, 1)))
})

test_that("K2: padding and cutting are at the front, and classes count from 0", {
  expect_equal(pad_sequences(list(1, 1:3), maxlen = 2), rbind(0:1, 2:3))
  expect_equal(pad_sequences(list(1, 1:3), 2, "int32", "post", "post"), rbind(1:0, 1:2))
  expect_equal(to_categorical(c(1, 2)), rbind(c(0, 1, 0), c(0, 0, 1)))
})

test_that("K3: token k reads row k + 1", {
  rows <- rbind(c(0, 0), c(1, 2), c(3, 4))
  model <- keras_model_sequential() %>% layer_embedding(3, 2, weights = list(rows))
  expect_equal(predict(model, rbind(c(2, 0, 1)), verbose = 0)[1, , ], rows[c(3, 1, 2), ])
})

test_that("K4: models change in place, and layers count from 1", {
  model <- keras_model_sequential()
  model %>% layer_embedding(10, 2, name = "words")
  model %>% layer_gru(2)
  model %>% layer_dense(1, name = "last")
  expect_identical(get_layer(model, index = 1)$name, "words")
  expect_identical(get_layer(model, index = -1)$name, "last")
  expect_error(get_layer(model, index = 0), "count from 1")
  get_layer(model, "words") %>%
    set_weights(list(matrix(1:20 / 4, 10))) %>%
    freeze_weights()
  before <- get_weights(model)
  compile(model, "adam", "mse")
  fit(model, ids, classes, epochs = 1, verbose = 0)
  expect_identical(get_weights(model)[[1]], matrix(1:20 / 4, 10))
  expect_false(identical(get_weights(model)[[2]], before[[2]]))
  unfreeze_weights(model)
  fit(model, ids, classes, epochs = 1, verbose = 0)
  expect_false(identical(get_weights(model)[[1]], before[[1]]))
})

test_that("K5 and K6: weights have keras's layout and first values", {
  weights <- get_weights(small_model())
  expect_identical(lapply(weights[2:3], dim), list(c(4L, 12L), c(3L, 12L)))
  expect_equal(as.vector(weights[[4]]), rep(c(0, 1, 0, 0), each = 3))
  expect_lte(max(abs(weights[[1]])), 0.05)
  expect_equal(tcrossprod(weights[[3]]), diag(3), tolerance = 1e-5)
})

test_that("K7 and K8: dropout acts only in training, and a mask skips zeros anywhere", {
  plain <- small_model()
  dropping <- small_model(dropout = 0.5, recurrent_dropout = 0.5)
  expect_equal(predict(dropping, ids), predict(plain, ids), tolerance = 1e-6)
  losses <- lapply(c(plain, dropping), function(model) fit(model, ids, classes, verbose = 0))
  expect_false(identical(losses[[1]]$metrics, losses[[2]]$metrics))
  masking <- keras_model_sequential() %>%
    layer_embedding(10, 4, mask_zero = TRUE) %>%
    layer_lstm(3)
  states <- predict(masking, rbind(c(0, 1, 2), c(1, 0, 2), c(1, 2, 0), 0))
  expect_equal(states, rbind(states[1, ], states[1, ], states[1, ], 0), tolerance = 1e-6)
})

test_that("K9: validation takes the last rows, and names follow the metric", {
  model <- small_model()
  history <- fit(model, ids[1:10, ], classes[1:10], validation_split = 0.25, verbose = 0)
  expect_setequal(names(history$metrics), c("loss", "acc", "val_loss", "val_acc"))
  scores <- evaluate(model, ids[8:10, ], classes[8:10], verbose = 0)
  expect_equal(scores[["loss"]], history$metrics$val_loss[10])
  expect_named(as.data.frame(history), c("epoch", "value", "metric", "data"))
  points <- drawn(plot(history, metrics = "loss"), "GeomPoint")
  expect_equal(points$y, c(history$metrics$loss, history$metrics$val_loss))
  expect_output(print(history), "val_acc")
})

test_that("S1 and S3: keras's and tensorflow's generics and metrics reach these models", {
  skip_if_not(nzchar(system.file(package = "keras")), "needs keras")
  model <- small_model()
  keras::compile(model, "adam", "binary_crossentropy", list(tensorflow::tf$keras$metrics$AUC()))
  expect_named(keras::fit(model, ids, classes, epochs = 1, verbose = 0)$metrics, c("loss", "auc"))
  scores <- evaluate(model, ids, classes, verbose = 0)
  expect_identical(tensorflow::evaluate(model, ids, classes, verbose = 0), scores)
  expect_identical(generics::evaluate(model, ids, classes, verbose = 0), scores)
  tf$random$set_seed(1)
  first <- keras_model_sequential() %>% layer_embedding(10, 4)
  expect_identical(get_weights(first)[[1]], get_weights(small_model())[[1]])
  expect_error(tf$data$Dataset, "does not support `tf\\$data`")
})

test_that("S2: one fit serves keras and text2vec, and keras's normalize is named", {
  counts <- Matrix::Matrix(rbind(c(1, 0), c(1, 2)), sparse = TRUE)
  expect_no_error(fit(counts, TfIdf$new()))
  expect_s3_class(fit(small_model(), ids, classes, verbose = 0), "keras_training_history")
  expect_error(normalize(ids, axis = -1), "text2vec's function")
})

test_that("the option selects keras3's dialect", {
  epochs <- function(...) fit(small_model(), ids, classes, verbose = 0, ...)$params$epoch
  expect_equal(epochs(), 1:10)
  expect_equal(epochs(epochs = 3, initial_epoch = 2), 3)
  withr::local_options(pyembed.keras = "keras3")
  expect_equal(epochs(), 1)
  expect_equal(epochs(epochs = 3, initial_epoch = 2), 2:3)
  expect_type(evaluate(small_model(), ids, classes, verbose = 0), "list")
  expect_equal(to_categorical(factor(c("b", "a"))), rbind(0:1, 1:0))
  model <- keras_model_sequential(input_shape = 6) %>% layer_dense(2)
  expect_equal(count_params(model), 14)
})

test_that("a fit gives Python's numbers, and the file opens there", {
  model <- small_model(dropout = 0.2)
  fit(model, ids, classes, epochs = 2, verbose = 0)
  path <- withr::local_tempfile()
  save_model_hdf5(model, path)
  neural <- core_module("pyembed.neural")
  neural$set_random_seed(1L)
  twin <- neural$Sequential(list(
    neural$layers$Embedding(10L, 4L), neural$layers$LSTM(3L, dropout = 0.2),
    neural$layers$Dense(1L, "sigmoid")
  ))
  twin$compile(neural$optimizers$Adam(0.05), "binary_crossentropy")
  twin$fit(ids, as.array(classes), epochs = 2L, verbose = 0L)
  expect_identical(twin$predict(ids), predict(model, ids))
  expect_identical(neural$load_model(path)$predict(ids), predict(model, ids))
  expect_identical(predict(load_model_hdf5(path), ids), predict(model, ids))
})

test_that("functional models join inputs and share layers", {
  inputs <- list(layer_input(shape = list(6)), layer_input(shape = c(6)))
  shared <- layer_embedding(input_dim = 10, output_dim = 4)
  output <- layer_concatenate(lapply(inputs, shared)) %>%
    bidirectional(layer_gru(units = 3)) %>%
    layer_dense(1, "sigmoid")
  model <- keras_model(inputs, output) %>% compile(optimizer_adam(0.05), "binary_crossentropy")
  stopping <- callback_early_stopping("loss", min_delta = 10)
  history <- fit(model, list(ids, ids), classes, callbacks = list(stopping), verbose = 0)
  expect_length(history$metrics$loss, 2)
  fit(model, list(ids, ids), classes, class_weight = list("0" = 1, "1" = 2), verbose = 0)
  expect_equal(as.vector(predict_classes(model, list(ids, ids))), classes)
  expect_equal(count_params(model), 40 + 2 * 3 * 3 * (8 + 3 + 2) + 7)
  expect_output(print(model), "Bidirectional")
})

test_that("mistakes are named", {
  expect_error(layer_lstm(units = 2, stateful = TRUE), "stateful", class = "pyembed_error")
  expect_error(fit(small_model(), ids, classes, steps_per_epoch = 2), "steps_per_epoch")
  expect_error(predict(small_model(), ids + 5), "14.*input_dim")
  expect_error(layer_dense(units = 2.5), "units")
  layer <- get_layer(small_model(), index = 1)
  expect_error(set_weights(layer, list(diag(3))), "embedding.*\\(10, 4\\).*\\(3, 3\\)")
  expect_error(predict(small_model(), replace(ids, 7, NA)), "Row 7")
  expect_message(install_keras(), "Nothing to install")
})

test_that("set.seed repeats a fit, and a model survives saveRDS, in a new process", {
  model <- small_model()
  fit(model, ids, classes, epochs = 1, verbose = 0)
  path <- withr::local_tempfile()
  saveRDS(list(model, ids, predict(model, ids)), path)
  printed <- run_in_new_r(
    sprintf("saved <- readRDS(%s)", deparse(path)),
    "cat(identical(predict(saved[[1]], saved[[2]]), saved[[3]]), '')",
    "weights <- function() get_weights(layer_embedding(keras_model_sequential(), 2, 2))",
    "first <- function(n) {set.seed(n); weights()}",
    "cat(identical(first(1), first(1)), identical(first(1), first(2)))"
  )
  expect_identical(printed, "TRUE TRUE FALSE")
})

test_that("batch normalization, a falling rate and the helpers of scripts are there", {
  k_clear_session()
  model <- keras_model_sequential() %>%
    layer_embedding(10, 4) %>%
    layer_global_average_pooling_1d() %>%
    layer_batch_normalization(momentum = 0.5, name = "norm") %>%
    layer_dense(1, "sigmoid")
  expect_identical(model$layers[[4]]$name, "dense")
  compile(model, "sgd", "binary_crossentropy")
  stopping <- callback_reduce_lr_on_plateau("loss", factor = 0.5, patience = 1, min_delta = 9)
  fit(model, ids, classes, epochs = 3, verbose = 0, callbacks = list(stopping))
  expect_lt(max(get_weights(get_layer(model, "norm"))[[4]]), 0.2)
  expect_identical(array_reshape(c(1, 2, 3, 4), c(2, 2)), rbind(c(1, 2), c(3, 4)))
  expect_message(use_condaenv("no-such-environment"), "its own Python")
  expect_error(layer_text_vectorization(standardize = tolower), "function as `standardize`")
})

test_that("keras's other names give the nearest supported way", {
  theirs <- parseNamespaceFile("keras", dirname(system.file(package = "keras")))$exports
  unknown <- Filter(function(name) !exists(name), grep("^\\w+$", theirs, value = TRUE))
  expect_setequal(unknown, c("tuple", "use_python", "use_virtualenv")) # which are reticulate's
  expect_error(layer_conv_2d(filters = 2), "`layer_conv_2d`.*images", class = "pyembed_error")
  expect_error(optimizer_nadam(), "optimizer_adam")
  expect_error(op_mean(1), "R's own functions")
})

test_that("a prefix that would fail after the fit is pointed out before it", {
  script <- withr::local_tempfile(lines = c(
    "keras::fit(model, ids, classes, epochs = 1, verbose = 0) # keras::in_a_comment",
    "if (FALSE) keras::save_model_hdf5(model, 'model.h5')"
  ))
  model <- small_model()
  before <- get_weights(model)
  told <- tryCatch(source(script, local = TRUE), pyembed_warning = conditionMessage)
  expect_match(told, "calls keras::save_model_hdf5\\. ")
  expect_identical(get_weights(model), before)
})
