#' text2vec's vocabularies
#'
#' @param it An [itoken()]; or words, which make a vocabulary without counts.
#' @param ngram The shortest and the longest n-gram.
#' @param stopwords Tokens to remove before n-grams and windows are formed. Pruned terms, unlike
#'   these, keep their place in a window.
#' @param sep_ngram What joins the tokens of an n-gram.
#' @param vocabulary A vocabulary, from here or from text2vec.
#' @param term_count_min,term_count_max Bounds on a term's count.
#' @param doc_proportion_min,doc_proportion_max,doc_count_min,doc_count_max Bounds on the share and
#'   the number of the documents that hold it.
#' @param vocab_term_max Keep this many terms, commonest first.
#' @inheritParams space_tokenizer
#' @return A data frame with columns `term`, `term_count` and `doc_count`, rarest first.
#' @family text2vec functions
#' @examples
#' vocabulary <- create_vocabulary(itoken(c("she flies", "she cooks")), ngram = c(1, 2))
#' prune_vocabulary(vocabulary, term_count_min = 2)
#' @export
create_vocabulary <- function(it, ngram = c(ngram_min = 1L, ngram_max = 1L),
                              stopwords = character(0), sep_ngram = "_", ...) {
  refuse_others(...)
  tokens <- if (!is.character(it)) encoded(it)
  table <- call_core(
    "compat.create_vocabulary",
    it = if (is.null(tokens)) it else tokens_for_python(tokens, it$progress),
    ngram = ngram, stopwords = stopwords %||% character(), sep_ngram = sep_ngram
  )
  table[-1] <- lapply(table[-1], function(counts) if (all(is.na(counts))) NA_integer_ else counts)
  structure(
    table,
    class = c("pyembed_vocabulary", "text2vec_vocabulary", "data.frame"),
    ngram = c(ngram_min = as.integer(ngram[[1]]), ngram_max = as.integer(ngram[[2]])),
    document_count = if (is.null(tokens)) NA_integer_ else length(tokens$lengths),
    stopwords = stopwords, sep_ngram = sep_ngram
  )
}

#' @rdname create_vocabulary
#' @export
prune_vocabulary <- function(vocabulary, term_count_min = 1L, term_count_max = Inf,
                             doc_proportion_min = 0, doc_proportion_max = 1, doc_count_min = 1L,
                             doc_count_max = Inf, vocab_term_max = Inf) {
  bounds <- as.list(environment())
  bounds$vocabulary <- ready(vocabulary_for_python(vocabulary))
  vocabulary[do.call(call_core, c("compat.kept_rows", bounds)), ]
}

#' @export
print.pyembed_vocabulary <- function(x, ...) {
  if (!is.null(attr(x, "ngram"))) {
    cat(
      "<Vocabulary: ", counted(nrow(x), "term"), ", ",
      counted(attr(x, "document_count"), "document"), ", ",
      counted(length(attr(x, "stopwords")), "stop word"), ", n-grams of ",
      paste(unique(attr(x, "ngram")), collapse = " to "), ">\n",
      sep = ""
    )
  }
  shown <- if (nrow(x) > 100) c(1:5, nrow(x) - 4:0) else seq_len(nrow(x))
  print(as.data.frame(x)[shown, , drop = FALSE])
  invisible(x)
}

vocabulary_for_python <- function(x) {
  if (!inherits(x, "text2vec_vocabulary") || is.null(attr(x, "ngram"))) {
    abort(
      "`vocabulary` must come from `create_vocabulary`. To keep some rows, write ",
      "vocabulary[rows, ]: subset() loses its attributes."
    )
  }
  made <- list(
    ngram = unname(attr(x, "ngram")), stopwords = utf8(attr(x, "stopwords"), "stopwords"),
    sep_ngram = attr(x, "sep_ngram"), document_count = as.double(attr(x, "document_count"))
  )
  counts <- lapply(as.list(x)[c("term_count", "doc_count")], function(n) as.array(as.double(n)))
  c(list(made = made, term = as_sequence(utf8(x$term, "vocabulary"))), counts)
}

#' text2vec's vectorizers and matrices
#'
#' `create_dtm()` counts the terms of each document. `create_tcm()` counts the terms near each term,
#' within a document.
#'
#' @param it An [itoken()].
#' @param vectorizer From `vocab_vectorizer()` or, for a dtm, `hash_vectorizer()`.
#' @param skip_grams_window The furthest a neighbour may be. As in text2vec 0.5, it and the context
#'   may be given to `vocab_vectorizer()` instead.
#' @param skip_grams_window_context `"symmetric"`, which fills only the upper triangle, `"right"` or
#'   `"left"`.
#' @param weights What a neighbour adds at each distance.
#' @param binary_cooccurence Whether a term counts only once in each window.
#' @param grow_dtm From text2vec 0.5. `FALSE` makes a vectorizer for a tcm alone.
#' @param hash_size The number of columns.
#' @param signed_hash Whether a second hash gives each term a sign.
#' @param type The class of the result.
#' @inheritParams create_vocabulary
#' @return A vectorizer; a sparse matrix of documents by terms; or a `dgTMatrix` of terms by terms.
#' @family text2vec functions
#' @examples
#' it <- itoken(c("she flies planes", "she cooks"))
#' vectorizer <- vocab_vectorizer(create_vocabulary(it))
#' create_dtm(it, vectorizer)
#' create_tcm(it, vectorizer, skip_grams_window = 2)
#' @export
create_tcm <- function(it, vectorizer, skip_grams_window = 5L,
                       skip_grams_window_context = c("symmetric", "right", "left"),
                       weights = 1 / seq_len(skip_grams_window), binary_cooccurence = FALSE, ...) {
  refuse_others(...)
  recipe <- recipe_of(vectorizer)
  cells <- call_core(
    "compat.create_tcm",
    it = tokens_for_python(encoded(it), it$progress), vectorizer = ready(recipe$core),
    skip_grams_window = if (!missing(skip_grams_window)) skip_grams_window,
    skip_grams_window_context = if (!missing(skip_grams_window_context)) {
      choice(skip_grams_window_context)
    },
    weights = if (!missing(weights)) weights, binary_cooccurence = binary_cooccurence
  )
  tcm <- new_matrix(
    "dgTMatrix",
    i = cells$i, j = cells$j, x = cells$x, Dim = rep(length(recipe$terms), 2),
    Dimnames = list(recipe$terms, recipe$terms)
  )
  attr(tcm, "word_count") <- cells$word_count
  tcm
}

#' @rdname create_tcm
#' @export
create_dtm <- function(it, vectorizer,
                       type = c("dgCMatrix", "dgTMatrix", "dgRMatrix",
                                "CsparseMatrix", "TsparseMatrix", "RsparseMatrix"), ...) {
  refuse_others(...)
  form <- paste0(substr(sub("^dg", "", choice(type)), 1, 1), "sparseMatrix")
  recipe <- recipe_of(vectorizer)
  if (isFALSE(recipe$grow_dtm)) {
    abort("This vectorizer was made with `grow_dtm = FALSE`. Make it again without that.")
  }
  tokens <- encoded(it)
  dtm <- call_core(
    "compat.create_dtm",
    it = tokens_for_python(tokens, it$progress), vectorizer = ready(recipe$core)
  )
  dimnames(dtm) <- list(tokens$names, recipe$terms)
  methods::as(dtm, form)
}

#' @rdname create_tcm
#' @export
vocab_vectorizer <- function(vocabulary, grow_dtm = TRUE, skip_grams_window = 5L,
                             skip_grams_window_context = c("symmetric", "right", "left")) {
  core <- list(
    vocabulary = vocabulary_for_python(vocabulary), skip_grams_window = skip_grams_window,
    skip_grams_window_context = choice(skip_grams_window_context)
  )
  new_vectorizer(list(core = core, terms = vocabulary$term, grow_dtm = grow_dtm))
}

#' @rdname create_tcm
#' @export
hash_vectorizer <- function(hash_size = 2^18, ngram = c(1L, 1L), signed_hash = FALSE) {
  new_vectorizer(list(core = list(hash_size = hash_size, ngram = ngram, signed_hash = signed_hash)))
}

# A function, as in text2vec.
new_vectorizer <- function(recipe) {
  recipe$format_version <- format_version
  function(...) {
    abort("This vectorizer is pyembed's. Pass it to pyembed's `create_dtm` or `create_tcm`.")
  }
}

recipe_of <- function(vectorizer) {
  recipe <- if (is.function(vectorizer)) environment(vectorizer)$recipe
  if (is.null(recipe)) {
    abort("`vectorizer` must come from pyembed's `vocab_vectorizer` or `hash_vectorizer`.")
  }
  check_format(recipe)
}
