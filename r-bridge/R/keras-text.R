keras_filters <- "!\"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n"

on_tokenizer <- function(tokenizer, method, ...) {
  if (!inherits(tokenizer, "pyembed_keras_tokenizer")) {
    abort("Expected the result of text_tokenizer(), not ", class(tokenizer)[1], ".")
  }
  learnt <- tokenizer[["learnt"]]
  if (!is.null(learnt)) {
    words <- c("words", "ranked")
    learnt[words] <- lapply(learnt[words], function(part) as_sequence(as.character(part)))
    numbers <- c("counts", "documents", "indices")
    learnt[numbers] <- lapply(learnt[numbers], as.array)
  }
  call_keras(
    "on_tokenizer",
    config = tokenizer[["config"]], learnt = ready(learnt), method = method, ...
  )
}

sequences_for_python <- function(sequences) {
  if (is.matrix(sequences)) {
    sequences <- asplit(sequences, 1)
  }
  if (!is.list(sequences) || is.data.frame(sequences)) {
    abort("`sequences` must be a list of vectors, as texts_to_sequences() gives.")
  }
  values <- unlist(sequences, use.names = FALSE) %||% integer()
  if (!is.numeric(values) || anyNA(values) || length(values) != sum(lengths(sequences))) {
    abort("`sequences` must hold only numbers, and no NA. See texts_to_sequences().")
  }
  sizes <- as.array(unname(lengths(sequences)))
  ready(list(`_kind` = "sequences", values = as.array(values), lengths = sizes))
}

as_sequences <- function(flat) {
  rows <- seq_along(flat$lengths)
  unname(split(as.integer(flat$values), factor(rep(rows, flat$lengths), rows)))
}

#' keras's tokenizer, and padding
#'
#' Words are numbered from 1 by falling count. `fit_text_tokenizer()` changes the tokenizer in
#' place; read it with `$word_index`, `$index_word`, `$word_counts` and `$document_count`.
#'
#' @param num_words Sequences keep only the numbers below this.
#' @param filters Characters that part words.
#' @param lower Whether to lower the case.
#' @param split The string between words.
#' @param char_level Whether each character is a token.
#' @param oov_token A name for all other words, which takes number 1. Without it they vanish.
#' @param object,tokenizer A tokenizer.
#' @param x,texts,text Texts. For `to_categorical()`, `x` or `y` holds classes from 0.
#' @param sequences A list of vectors of numbers.
#' @param mode What a cell of the matrix holds. Its first column is number 0, which no word has.
#' @param maxlen The length of every row. By default, that of the longest.
#' @param dtype `"int32"` or `"float32"`.
#' @param padding,truncating Where to pad and cut: `"pre"`, at the front, or `"post"`.
#' @param value What to pad with.
#' @param y,num_classes Classes from 0, and how many columns to make.
#' @return A tokenizer, a list of integer vectors, or a matrix with one row a text.
#' @seealso [layer_text_vectorization()], [layer_embedding()].
#' @examplesIf has_torch()
#' texts <- c("He flies, she flies.", "She sews.")
#' tokenizer <- text_tokenizer(num_words = 4) %>% fit_text_tokenizer(texts)
#' unlist(tokenizer$word_index)
#' pad_sequences(texts_to_sequences(tokenizer, texts), maxlen = 3)
#' to_categorical(c(0, 2))
#' @name keras-text
#' @export
text_tokenizer <- function(num_words = NULL, filters = keras_filters, lower = TRUE, split = " ",
                           char_level = FALSE, oov_token = NULL) {
  tokenizer <- new_keras("tokenizer", config = mget(names(formals())))
  on_tokenizer(tokenizer, NULL)
  tokenizer
}

#' @rdname keras-text
#' @export
fit_text_tokenizer <- function(object, x) {
  assign("learnt", on_tokenizer(object, "fit_on_texts", texts = texts_for_python(x, "x")), object)
  invisible(object)
}

#' @rdname keras-text
#' @export
texts_to_sequences <- function(tokenizer, texts) {
  texts <- ready(texts_for_python(texts, "texts"))
  as_sequences(on_tokenizer(tokenizer, "texts_to_sequences", texts = texts))
}

#' @rdname keras-text
#' @export
texts_to_matrix <- function(tokenizer, texts, mode = c("binary", "count", "tfidf", "freq")) {
  mode <- choice(mode)
  sequences_to_matrix(tokenizer, texts_to_sequences(tokenizer, texts), mode)
}

#' @rdname keras-text
#' @export
sequences_to_matrix <- function(tokenizer, sequences,
                                mode = c("binary", "count", "tfidf", "freq")) {
  mode <- choice(mode)
  sequences <- sequences_for_python(sequences)
  on_tokenizer(tokenizer, "sequences_to_matrix", sequences = sequences, mode = mode)
}

#' @rdname keras-text
#' @export
text_to_word_sequence <- function(text, filters = keras_filters, lower = TRUE, split = " ") {
  if (!is.character(text) || length(text) != 1) {
    abort("`text` must be one string.")
  }
  as.character(do.call(call_keras, c("text_to_word_sequence", mget(names(formals())))))
}

#' @rdname keras-text
#' @export
pad_sequences <- function(sequences, maxlen = NULL, dtype = "int32", padding = "pre",
                          truncating = "pre", value = 0) {
  sequences <- sequences_for_python(sequences)
  do.call(call_keras, c("pad_sequences", mget(names(formals()))))
}

#' @rdname keras-text
#' @export
to_categorical <- function(y, num_classes = NULL, x = y) {
  if (is.factor(x) && keras_dialect() == "keras3") {
    num_classes <- num_classes %||% nlevels(x)
    x <- as.integer(x) - 1L
  }
  if (is.factor(x) || is.character(x)) { # keras 2 reads the labels themselves as numbers
    x <- suppressWarnings(as.numeric(as.character(x)))
    if (anyNA(x)) {
      abort("Classes must be numbers from 0. For labels, use as.integer(factor(y)) - 1.")
    }
  }
  call_keras("to_categorical", x = examples_for_python(x, "y"), num_classes = num_classes)
}

#' @export
`$.pyembed_keras_tokenizer` <- function(x, name) {
  learnt <- x[["learnt"]]
  listed <- function(values, labels) function() stats::setNames(as.list(values), labels)
  field(x, name, c(
    list(
      word_index = listed(learnt$indices, learnt$ranked),
      index_word = listed(learnt$ranked, learnt$indices),
      word_counts = listed(learnt$counts, learnt$words),
      word_docs = listed(learnt$documents, learnt$words),
      document_count = function() learnt$document_count %||% 0L,
      fit_on_texts = function() function(texts) fit_text_tokenizer(x, texts),
      texts_to_sequences = function() function(texts) texts_to_sequences(x, texts)
    ),
    lapply(x[["config"]], function(value) function() value)
  ))
}

#' @export
`$<-.pyembed_keras_tokenizer` <- function(x, name, value) { # nolint: object_name_linter.
  if (name != "num_words") {
    abort("Of a tokenizer, only `$num_words` can be set.")
  }
  assign("config", replace(x[["config"]], name, list(value)), x)
  x
}

#' @export
print.pyembed_keras_tokenizer <- function(x, ...) {
  writeLines(paste0("<Tokenizer: ", counted(length(x$word_index), "word"), ">"))
  invisible(x)
}

#' A layer that turns texts into token ids
#'
#' Learn its words with `adapt()`. Then put it first in a model, or call it on texts. Id 0 is
#' padding and 1 an unknown word.
#'
#' @param object A model, a tensor, or nothing. For the other functions, the layer.
#' @param max_tokens The most ids, those two included.
#' @param output_sequence_length The length to pad or cut to, at the end.
#' @param output_mode `"int"`, `"multi_hot"` or `"count"`.
#' @param ... By name: `standardize`, `split`, `pad_to_max_tokens` and `vocabulary`.
#' @param data Texts.
#' @param vocabulary Words.
#' @param include_special_tokens Whether to list padding and the unknown word too.
#' @return As for [keras-layers]. `get_vocabulary()` gives the word of each id, from 0.
#' @seealso [text_tokenizer()], [layer_embedding()].
#' @examplesIf has_torch()
#' vectorize <- layer_text_vectorization(max_tokens = 10, output_sequence_length = 4)
#' adapt(vectorize, c("She flies a plane.", "He flies a kite."))
#' get_vocabulary(vectorize)
#' vectorize("She flies kites")
#' @export
layer_text_vectorization <- function(object, max_tokens = NULL, ..., output_mode = "int",
                                     output_sequence_length = NULL) {
  config <- given(environment(), ...)
  if (length(own <- Filter(is.function, config))) {
    abort(
      "pyembed's `layer_text_vectorization` cannot take a function as `", names(own)[1], "`. ",
      "Apply it to the texts yourself, and give the layer the result, with standardize = NULL."
    )
  }
  add_layer("TextVectorization", object, config)
}

vectorizer_of <- function(object) {
  if (layer_of(object)$type != "TextVectorization") {
    abort("`object` must be a layer_text_vectorization().")
  }
  layer_of(object)
}

#' @rdname layer_text_vectorization
#' @export
adapt <- function(object, data) {
  texts <- ready(texts_for_python(data, "data"))
  on_layer(vectorizer_of(object), "adapt", data = texts, .changes = TRUE)
  invisible(object)
}

#' @rdname layer_text_vectorization
#' @export
get_vocabulary <- function(object, include_special_tokens = TRUE) {
  layer <- vectorizer_of(object)
  as.character(on_layer(layer, "get_vocabulary", include_special_tokens = include_special_tokens))
}

#' @rdname layer_text_vectorization
#' @export
set_vocabulary <- function(object, vocabulary) {
  on_layer(vectorizer_of(object), "set_vocabulary", vocabulary = vocabulary, .changes = TRUE)
  invisible(object)
}
