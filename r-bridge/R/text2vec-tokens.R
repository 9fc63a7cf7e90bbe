#' text2vec's tokenisers
#'
#' @param strings A character vector.
#' @param sep The one character to split at. Two in a row leave an empty token, which a vocabulary
#'   drops.
#' @param ... Nothing: any other argument is an error.
#' @return A list of character vectors. `word_tokenizer()` follows ICU's word boundaries in the
#'   present locale: `Don't`, `3.5` and `a_b` are whole, and `e-mail` is not.
#' @family text2vec functions
#' @examples
#' word_tokenizer("Don't e-mail her.")
#' space_tokenizer("Don't e-mail her.")
#' @export
space_tokenizer <- function(strings, sep = " ", ...) {
  refuse_others(...)
  if (!is.character(sep) || length(sep) != 1 || nchar(sep) != 1) {
    abort("`sep` must be one character.")
  }
  stringi::stri_split_fixed(strings, sep)
}

#' @rdname space_tokenizer
#' @export
word_tokenizer <- function(strings, ...) {
  refuse_others(...)
  tokens <- stringi::stri_split_boundaries(strings, type = "word", skip_word_none = TRUE)
  stats::setNames(tokens, names(strings))
}

#' @rdname space_tokenizer
#' @export
char_tokenizer <- function(strings, ...) {
  refuse_others(...)
  stringi::stri_split_boundaries(strings, type = "character")
}

#' text2vec's iterators
#'
#' An iterator tokenises its documents once, when it is first used, and can be used any number of
#' times. The `_parallel` forms are the same functions: counting uses every core anyway.
#'
#' @param iterable Texts, a list of character vectors, quanteda tokens, or `ifiles()`.
#' @param preprocessor,tokenizer Functions of a character vector, applied in turn to texts. They are
#'   not applied to token lists, and a warning says so.
#' @param n_chunks The texts are tokenised in at least this many parts.
#' @param progressbar Whether long work shows a bar.
#' @param ids The documents' names. By default the names of `iterable`, or else numbers.
#' @param file_paths,path Files, or a folder of them.
#' @param reader A function from a path to that file's texts.
#' @inheritParams space_tokenizer
#' @return An iterator.
#' @family text2vec functions
#' @examples
#' it <- itoken(c("She flies.", "He cooks."), tolower, word_tokenizer)
#' create_vocabulary(it)
#' @export
itoken <- function(iterable, preprocessor = identity, tokenizer = space_tokenizer, n_chunks = 10,
                   progressbar = interactive(), ids = NULL, ...) {
  refuse_others(..., .hints = c(preprocess_function = "Use `preprocessor`."))
  if (!is.numeric(n_chunks) || length(n_chunks) != 1 || !isTRUE(n_chunks >= 1)) {
    abort("`n_chunks` must be a number, at least 1.")
  }
  if (!is.function(preprocessor) || !is.function(tokenizer)) {
    abort("`preprocessor` and `tokenizer` must be functions, such as tolower and word_tokenizer.")
  }
  it <- new.env(parent = emptyenv())
  it$source <- checked_source(iterable, ids)
  it$progress <- isTRUE(progressbar)
  it$n_chunks <- n_chunks
  it$steps <- list(preprocessor, tokenizer)
  if (is.list(it$source) && !is.object(it$source)) {
    if (!identical(it$steps, list(identity, space_tokenizer))) {
      warn("These are token lists, so `preprocessor` and `tokenizer` are not applied to them.")
    }
    it$steps <- list()
  }
  structure(it, class = c("pyembed_itoken", "itoken"))
}

#' @rdname itoken
#' @export
itoken_parallel <- itoken

#' @rdname itoken
#' @export
ifiles <- function(file_paths, reader = readLines, ...) {
  refuse_others(...)
  absent <- file_paths[!file.exists(file_paths)]
  if (length(absent)) {
    abort(absent[1], " does not exist. The working folder is ", getwd(), ".")
  }
  structure(list(paths = file_paths, reader = match.fun(reader)), class = "pyembed_ifiles")
}

#' @rdname itoken
#' @export
ifiles_parallel <- ifiles

#' @rdname itoken
#' @export
idir <- function(path, reader = readLines) {
  ifiles(if (dir.exists(path)) list.files(path, full.names = TRUE) else path, reader)
}

#' @export
print.pyembed_itoken <- function(x, ...) {
  cat("<itoken>\n")
  invisible(x)
}

checked_source <- function(x, ids) {
  if (inherits(x, "pyembed_ifiles")) {
    if (!is.null(ids)) {
      abort("`ids` does not apply to files. Have `reader` return named texts.")
    }
    return(x)
  }
  if (inherits(x, "tokens")) {
    x <- as.list(x)
  } else if (is.character(x) || is.factor(x)) {
    x <- if (is.object(x)) stats::setNames(as.character(x), names(x)) else x
  } else if (!is.list(x) || is.object(x)) {
    abort("`itoken` takes texts, token lists or pyembed's `ifiles`, not ", class(x)[1], ".")
  }
  if (!is.null(ids)) {
    if (length(ids) != length(x)) {
      abort("`ids` has ", length(ids), " for ", counted(length(x), "document"), ".")
    }
    names(x) <- ids
  }
  x
}

# The documents' `names`, and their tokens as `words`, `ids` from 0 and `lengths`.
encoded <- function(it) {
  if (!inherits(it, "pyembed_itoken")) {
    abort("`it` must come from pyembed's `itoken`, not be ", class(it)[1], ".")
  }
  if (is.null(it$tokens)) {
    it$tokens <- encode_source(it)
    it$source <- NULL
  }
  it$tokens
}

encode_source <- function(it) {
  source <- it$source
  is_files <- inherits(source, "pyembed_ifiles")
  parts <- if (is_files) source$paths else chunk_rows(source, it$n_chunks)
  tokens <- encode_parts(parts, it$progress, function(part) {
    documents <- if (is_files) file_texts(part, source$reader) else source[part]
    tokens <- Reduce(function(x, step) step(x), it$steps, documents)
    if (!is.list(tokens) || length(tokens) != length(documents)) {
      abort("`tokenizer` must return a list, with one character vector for each text.")
    }
    stats::setNames(tokens, names(documents))
  })
  tokens$names <- tokens$names %||% as.character(seq_along(tokens$lengths))
  tokens
}

file_texts <- function(path, reader) {
  texts <- reader(path)
  if (is.null(names(texts))) {
    names(texts) <- sprintf("%s_%d", basename(path), seq_along(texts))
  }
  texts
}

tokens_for_python <- function(tokens, progress) {
  ready(list(
    words = as_sequence(tokens$words), ids = tokens$ids, lengths = as.array(tokens$lengths),
    progress = progress
  ))
}
