new_layer <- function(kind, config, inner = NULL) {
  if (!is.null(config$input_shape)) {
    config$input_shape <- shape_for_python(config$input_shape)
  }
  if (is.list(config$weights)) {
    config$weights <- weights_for_python(config$weights)
  }
  inner <- if (!is.null(inner)) layer_for_python(inner)
  parts <- call_keras("new_layer", kind = kind, config = config, inner = inner)
  list2env(parts, parent = emptyenv())
}

# What users hold: a function, which can be called on a tensor, around the layer's environment.
as_callable <- function(layer) {
  force(layer)
  structure(function(object, ...) join(layer, if (...length()) list(object, ...) else object),
    class = "pyembed_keras_layer"
  )
}

layer_of <- function(x, name = "object") {
  if (!inherits(x, "pyembed_keras_layer")) {
    abort("`", name, "` must be a layer, not ", class(x)[1], ".")
  }
  environment(x)$layer
}

join <- function(layer, object) {
  if (is.null(object)) {
    return(as_callable(layer))
  }
  if (inherits(object, "pyembed_keras_model")) {
    parts <- call_keras("add", model = model_for_python(object), layer = layer_for_python(layer))
    return(update_model(object, parts, c(object[["layers"]], layer)))
  }
  tensors <- unname(if (is.list(object)) object else list(object))
  if (length(tensors) && all(vapply(tensors, inherits, NA, "pyembed_keras_tensor"))) {
    shapes <- lapply(tensors, function(tensor) shape_for_python(tensor[["size"]]))
    joined <- call_keras("connect", layer = layer_for_python(layer), shapes = shapes)
    update_layer(layer, joined$layer)
    return(new_tensor(layer$name, joined$shape, layer, tensors))
  }
  if (layer$type == "TextVectorization") {
    return(on_layer(layer, "_encode", texts = ready(texts_for_python(object, "object"))))
  }
  abort(
    "A layer's first argument, `object`, must be a model or a tensor, not ", class(object)[1],
    ". For a layer on its own, name the arguments, as in layer_dense(units = 8)."
  )
}

add_layer <- function(kind, object, config, inner = NULL) {
  # In a pipe the earlier layers must be made first, to get their names and weights in order.
  object <- if (!missing(object)) object
  join(new_layer(kind, config, inner), object)
}

#' keras layers
#'
#' Each takes a sequential model, which it changes in place; or a tensor from [layer_input()] or
#' another layer; or nothing, and then gives a layer to use later. They run on torch, through
#' Python: TensorFlow is not needed.
#'
#' Token k reads row k + 1 of an embedding's matrix, since token 0 is padding. So a pretrained
#' matrix needs a first row of zeros, and word k of a tokenizer in row k + 1.
#'
#' @param object,inputs A model, a tensor or a list of tensors, or nothing.
#' @param ... Further arguments, by name: `name`, `trainable`, `weights` (a list of arrays),
#'   `input_shape`, `use_bias`, and keras's initializers and regularizers of weights. One that is
#'   not supported stops with a list of those that are.
#' @param units,filters,output_dim The size of the output's last axis.
#' @param activation,recurrent_activation A name, such as `"relu"`, `"sigmoid"` or `"softmax"`.
#' @param input_dim One more than the largest token id.
#' @param embeddings_initializer A name, or one of the [keras-initializers].
#' @param mask_zero Whether later layers skip token 0.
#' @param input_length The length of the sequences, if it is fixed.
#' @param rate,dropout,recurrent_dropout The share of values dropped in training. Recurrent dropout
#'   cannot use torch's fused kernels, so it is slower.
#' @param return_sequences Whether to give every step's output, or only the last.
#' @param go_backwards Whether to read from the end.
#' @param layer A recurrent layer.
#' @param merge_mode `"concat"`, `"sum"`, `"mul"` or `"ave"`.
#' @param kernel_size,pool_size,strides,padding The window's width and step, and `"valid"`,
#'   `"same"` or, for a convolution, `"causal"`.
#' @param axis The axis to join or standardise. -1 is the last.
#' @param axes,normalize The axis to sum along, or one for each input, with the batch as 0; and
#'   whether to give cosines.
#' @param momentum How much of its running averages batch normalization keeps at each step.
#' @return The model, a tensor or a layer, as `object` is.
#' @seealso [keras_model()], [layer_multi_head_attention()].
#' @references
#' Hochreiter, S. and Schmidhuber, J. (1997). Long short-term memory. Neural Computation 9.
#' @examplesIf has_torch()
#' keras_model_sequential() %>%
#'   layer_embedding(input_dim = 100, output_dim = 8, input_length = 20) %>%
#'   bidirectional(layer_lstm(units = 4)) %>%
#'   layer_dense(units = 1, activation = "sigmoid") %>%
#'   summary()
#' @name keras-layers
#' @export
layer_embedding <- function(object, input_dim, output_dim, embeddings_initializer = "uniform", ...,
                            mask_zero = FALSE, input_length = NULL) {
  add_layer("Embedding", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_dense <- function(object, units, activation = NULL, ...) {
  add_layer("Dense", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_activation <- function(object, activation, ...) {
  add_layer("Activation", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_dropout <- function(object, rate, ...) {
  add_layer("Dropout", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_spatial_dropout_1d <- function(object, rate, ...) {
  add_layer("SpatialDropout1D", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_flatten <- function(object, ...) {
  add_layer("Flatten", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_batch_normalization <- function(object, axis = -1, momentum = 0.99, ...) {
  add_layer("BatchNormalization", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_layer_normalization <- function(object, axis = -1, ...) {
  add_layer("LayerNormalization", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_lstm <- function(object, units, activation = "tanh", recurrent_activation = "sigmoid", ...,
                       return_sequences = FALSE, go_backwards = FALSE, dropout = 0,
                       recurrent_dropout = 0) {
  add_layer("LSTM", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_gru <- function(object, units, activation = "tanh", recurrent_activation = "sigmoid", ...,
                      return_sequences = FALSE, go_backwards = FALSE, dropout = 0,
                      recurrent_dropout = 0) {
  add_layer("GRU", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_simple_rnn <- function(object, units, activation = "tanh", ..., return_sequences = FALSE,
                             go_backwards = FALSE, dropout = 0, recurrent_dropout = 0) {
  add_layer("SimpleRNN", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @usage NULL
#' @export
layer_cudnn_lstm <- layer_lstm

#' @rdname keras-layers
#' @usage NULL
#' @export
layer_cudnn_gru <- layer_gru

#' @rdname keras-layers
#' @export
bidirectional <- function(object, layer, merge_mode = "concat", ...) {
  config <- given(environment(), ..., .except = c("object", "layer"))
  if (missing(layer)) {
    return(add_layer("Bidirectional", NULL, config, layer_of(object, "layer")))
  }
  add_layer("Bidirectional", object, config, layer_of(layer, "layer"))
}

#' @rdname keras-layers
#' @export
layer_bidirectional <- bidirectional

#' @rdname keras-layers
#' @export
layer_conv_1d <- function(object, filters, kernel_size, strides = 1, padding = "valid", ...,
                          activation = NULL) {
  add_layer("Conv1D", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_max_pooling_1d <- function(object, pool_size = 2, strides = NULL, padding = "valid", ...) {
  add_layer("MaxPooling1D", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_average_pooling_1d <- function(object, pool_size = 2, strides = NULL, padding = "valid",
                                     ...) {
  add_layer("AveragePooling1D", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
layer_global_max_pooling_1d <- function(object, ...) {
  add_layer("GlobalMaxPooling1D", object, given(environment(), ...))
}

#' @rdname keras-layers
#' @export
# nolint next: object_length_linter.
layer_global_average_pooling_1d <- function(object, ...) {
  add_layer("GlobalAveragePooling1D", object, given(environment(), ...))
}

merge_layer <- function(kind, inputs, others) {
  is_named <- nzchar(names(others) %||% character(length(others)))
  add_layer(kind, c(inputs, others[!is_named], recursive = TRUE), others[is_named])
}

#' @rdname keras-layers
#' @export
layer_concatenate <- function(inputs = NULL, ..., axis = -1) {
  merge_layer("Concatenate", inputs, list(..., axis = axis))
}

#' @rdname keras-layers
#' @export
layer_add <- function(inputs = NULL, ...) {
  merge_layer("Add", inputs, list(...))
}

#' @rdname keras-layers
#' @export
layer_dot <- function(inputs = NULL, ..., axes, normalize = FALSE) {
  merge_layer("Dot", inputs, list(..., axes = axes, normalize = normalize))
}

#' Attention layers
#'
#' `layer_attention_pooling()` takes a weighted mean of a sequence's steps.
#' `layer_position_embedding()` adds a learnt vector for each position.
#' `layer_transformer_encoder()` is self-attention and two dense layers, each with a residual.
#' `attention_weights()` reads what one of them attended to.
#'
#' @inheritParams keras-layers
#' @param object A model, a tensor, or nothing.
#' @param dropout,initializer,activation As in [keras-layers].
#' @param inputs A model or tensor, which attends to itself, or a list of query, value and key.
#' @param units The width of the layer that scores each step. By default, that of the input.
#' @param num_heads,key_dim,value_dim How many heads there are, and their sizes.
#' @param sequence_length The most steps.
#' @param intermediate_dim The width between the two dense layers.
#' @param x The model's input.
#' @param layer The layer's name. By default, the last that has attention.
#' @return As for [keras-layers]. `attention_weights()` gives examples by steps for pooling, and
#'   examples by heads by steps by steps otherwise.
#' @seealso [layer_lstm()], [keras_model()].
#' @examplesIf has_torch()
#' model <- keras_model_sequential() %>%
#'   layer_embedding(100, 8, mask_zero = TRUE) %>%
#'   layer_position_embedding(sequence_length = 20) %>%
#'   layer_transformer_encoder(intermediate_dim = 16, num_heads = 2) %>%
#'   layer_attention_pooling()
#' attention_weights(model, rbind(c(4, 9, 2, 0)))
#' @name keras-attention
#' @export
layer_attention_pooling <- function(object, units = NULL, ...) {
  add_layer("AttentionPooling", object, given(environment(), ...))
}

#' @rdname keras-attention
#' @export
layer_multi_head_attention <- function(inputs, num_heads, key_dim, value_dim = NULL, dropout = 0,
                                       ...) {
  add_layer("MultiHeadAttention", inputs, given(environment(), ..., .except = "inputs"))
}

#' @rdname keras-attention
#' @export
layer_position_embedding <- function(object, sequence_length, initializer = "glorot_uniform", ...) {
  add_layer("PositionEmbedding", object, given(environment(), ...))
}

#' @rdname keras-attention
#' @export
layer_transformer_encoder <- function(object, intermediate_dim, num_heads, dropout = 0,
                                      activation = "relu", ...) {
  add_layer("TransformerEncoder", object, given(environment(), ...))
}

#' @rdname keras-attention
#' @export
attention_weights <- function(object, x, layer = NULL) {
  x <- examples_for_python(x, "x")
  on_model(object, "attention_weights", x = x, layer = layer, device = keras_device())
}
