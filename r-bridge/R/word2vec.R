#' The word2vec package's trainer
#'
#' [set.seed()] makes a fit on one thread repeat. The model is plain data, so it survives
#' [saveRDS()].
#'
#' @param x Texts, a list of character vectors, quanteda tokens, or one file's path. Letter case is
#'   kept.
#' @param type `"cbow"` or `"skip-gram"`.
#' @param iter Passes over the text.
#' @param lr The first learning rate.
#' @param hs Whether to use hierarchical softmax in place of `negative`.
#' @param stopwords Words to remove.
#' @param split Two strings: the characters that end a word, and those that end a sentence.
#' @param encoding That of a file, or of texts that are not marked with one.
#' @param threads The result is the same with any number.
#' @inheritParams train_word2vec
#' @inheritParams space_tokenizer
#' @return A model: see [predict.pyembed_word2vec()]. Its vectors have the squared length `dim`. The
#'   last row, `</s>`, is a placeholder.
#' @family word2vec functions
#' @references
#' Mikolov et al. (2013a). Efficient estimation of word representations in vector space.
#' arXiv:1301.3781.
#'
#' Mikolov et al. (2013b). Distributed representations of words and phrases and their
#' compositionality. Advances in Neural Information Processing Systems 26.
#' @examples
#' set.seed(1)
#' model <- word2vec(rep(c("she flies a plane", "he flies a kite"), 50), dim = 5, sample = 0)
#' predict(model, "she", top_n = 2)
#' @export
word2vec <- function(x, type = c("cbow", "skip-gram"), dim = 50,
                     window = ifelse(type == "cbow", 5L, 10L), iter = 5L, lr = 0.05, hs = FALSE,
                     negative = 5L, sample = 0.001, min_count = 5L, stopwords = character(),
                     threads = 1L,
                     split = c(" \n,.-!?:;/\"#$%&'()*+<=>@[]\\^_`{|}~\t\v\f\r", ".\n?!"),
                     encoding = "UTF-8", ...) {
  refuse_others(...)
  type <- choice(type)
  is_text <- is.character(x) || is.factor(x)
  if (!is_text && !missing(split)) {
    abort("These are token lists, so leave out `split`.")
  }
  tokens <- if (is_text) sentence_tokens(x, split, encoding) else listed_tokens(x)
  collect_garbage(length(tokens$ids) / 10, full = TRUE)
  spellings <- c(epochs = "iter", learning_rate = "lr", hierarchical_softmax = "hs")
  fitted <- with_argument_names(spellings, {
    call_core(
      "compat.word2vec",
      it = tokens_for_python(tokens, TRUE), stopwords = c(stopwords, "", sentence_end),
      method = sub("-", "", type), dim = dim, window = window, epochs = iter, learning_rate = lr,
      hierarchical_softmax = hs, negative = negative, sample = sample, min_count = min_count,
      threads = threads, seed = sample.int(.Machine$integer.max, 1)
    )
  })
  vectors <- fitted$vectors
  fitted$vectors <- NULL # or naming the rows would copy them
  rownames(vectors) <- c(fitted$words, sentence_end)
  data <- list(
    file = if (is_text && length(x) == 1) x else "", stopwords = stopwords,
    n = as.double(length(tokens$ids)), n_vocabulary = fitted$n_known
  )
  control <- list(
    min_count = min_count, dim = dim, window = window, iter = iter, lr = lr,
    skipgram = type == "skip-gram", hs = hs, negative = negative, sample = sample,
    split_words = if (is_text) split[1] else "", split_sents = if (is_text) split[2] else ""
  )
  parts <- list(data = data, vocabulary = as.double(nrow(vectors)), success = TRUE, error_log = "")
  new_word2vec(vectors, c(parts, list(control = control)), "word2vec_trained")
}

sentence_end <- "</s>"

new_word2vec <- function(vectors, parts, kind) {
  model <- list(vectors = vectors, format_version = format_version)
  structure(c(list(model = model), parts), class = c("pyembed_word2vec", kind))
}

root_mean_square_one <- function(vectors) {
  vectors / pmax(sqrt(rowMeans(vectors^2)), .Machine$double.xmin)
}

with_argument_names <- function(ours, work) {
  withCallingHandlers(work, pyembed_error = function(error) {
    text <- conditionMessage(error)
    for (name in names(ours)) {
      text <- gsub(sprintf("`%s`", name), sprintf("`%s`", ours[[name]]), text, fixed = TRUE)
    }
    abort(text)
  })
}

listed_tokens <- function(x) {
  if (inherits(x, "tokens")) {
    x <- as.list(x)
  }
  if (!is.list(x) || is.object(x)) {
    abort("`x` must be texts, token lists or a file's path, not ", class(x)[1], ".")
  }
  # as.character() would spell 100000 as 1e+05.
  as_words <- function(y) if (is.numeric(y)) sprintf("%.15g", as.double(y)) else y
  known <- function(rows) lapply(x[rows], function(y) as_words(y[!is.na(y)]))
  encode_parts(chunk_rows(x), FALSE, known)
}

sentence_tokens <- function(x, split, encoding) {
  if (!is.character(split) || length(split) != 2 || !nzchar(split[1])) {
    abort("`split` must be two strings: the characters that end a word, and a sentence.")
  }
  texts <- if (length(x) == 1) file_lines(x, encoding) else as.character(x)
  if (anyNA(texts)) {
    warn("Left out ", counted(sum(is.na(texts)), "text"), " with the value NA.")
    texts <- texts[!is.na(texts)]
  }
  # As in the word2vec package, a sentence ends only where a word does.
  marks <- lapply(split, function(characters) utf8ToInt(utf8(characters, "split")))
  any_of <- function(codes) paste(c("[", sprintf("\\U%08x", c(10L, codes)), "]"), collapse = "")
  encode_parts(chunk_rows(texts), interactive(), function(rows) {
    ends <- any_of(intersect(marks[[2]], marks[[1]]))
    part <- decoded(texts[rows], encoding)
    sentences <- stringi::stri_split_charclass(part, ends, omit_empty = TRUE)
    stringi::stri_split_charclass(unlist(sentences), any_of(marks[[1]]), omit_empty = TRUE)
  })
}

file_lines <- function(path, encoding) {
  path <- as.character(path)
  if (is.na(path) || nchar(path, "bytes") > 1000 || !utils::file_test("-f", path)) {
    abort(
      "A single string is a file's path, and '", substr(path, 1, 60), "' does not exist. ",
      "To train on one text, pass c(text, \"\")."
    )
  }
  readLines(path, warn = FALSE)
}

decoded <- function(x, encoding) {
  unmarked <- Encoding(x) == "unknown" & !is.na(x)
  x[unmarked] <- iconv(x[unmarked], encoding, "UTF-8")
  if (anyNA(x[unmarked])) {
    abort("Some of the text is not valid ", encoding, ". Set `encoding`, for example to latin1.")
  }
  x
}

#' Clean texts as the word2vec package does
#'
#' @param x A character vector.
#' @param ascii Whether to spell letters in ASCII, as `e` for an accented one.
#' @param alpha Whether all but letters and digits become spaces.
#' @param tolower Whether to lower the case.
#' @param trim Whether to remove spaces at the ends.
#' @return A character vector.
#' @family word2vec functions
#' @examples
#' txt_clean_word2vec("  Don't e-mail her!")
#' @export
txt_clean_word2vec <- function(x, ascii = TRUE, alpha = TRUE, tolower = TRUE, trim = TRUE) {
  labels <- names(x)
  x <- utf8(x, "x")
  if (ascii) {
    # iconv() differs by system, and on some turns any text with an accent into NA.
    x <- stringi::stri_trans_general(x, "Any-Latin; Latin-ASCII")
    x <- stringi::stri_replace_all_charclass(x, "[^\\p{ASCII}]", "?")
  }
  if (alpha) {
    x <- stringi::stri_replace_all_charclass(x, "[^\\p{L}\\p{M}\\p{Nd}]", " ", merge = TRUE)
  }
  x <- stringi::stri_replace_all_regex(x, " {2,}", " ")
  x <- if (tolower) stringi::stri_trans_tolower(x, "en") else x
  stats::setNames(if (trim) trimws(x) else x, labels)
}
