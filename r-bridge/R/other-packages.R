# Objects from quanteda, tm, tidytext, text2vec and word2vec, as the core's functions take them.

# A data frame with one row a document, or `x` itself if it needs no change.
as_documents <- function(x, text, by) {
  if (inherits(x, c("corpus", "tokens")) && !is.null(attr(x, "docvars"))) {
    documents <- cbind(doc_id = quanteda::docnames(x), quanteda::docvars(x))
    documents[[text]] <- unname(if (inherits(x, "tokens")) with_pads(x) else as.character(x))
    return(documents)
  }
  if (inherits(x, "Corpus")) {
    return(tm_documents(x, text))
  }
  if (inherits(x, "pyembed_itoken")) {
    tokens <- encoded(x)
    documents <- data.frame(doc_id = tokens$names)
    rows <- factor(rep(seq_along(tokens$lengths), tokens$lengths), seq_along(tokens$lengths))
    documents[[text]] <- unname(split(tokens$words[tokens$ids + 1L], rows))
    return(documents)
  }
  if (is.data.frame(x)) {
    return(gather_tokens(as.data.frame(x), text, by))
  }
  if (!is.null(by)) {
    abort("`by` names columns, but `x` is not a data frame. Leave it out.")
  }
  x
}

# tm holds variables for the whole corpus, and also within each document. Its datetimestamp is by
# default the moment of reading, so it dates the texts only if `time` names it.
tm_documents <- function(x, text) {
  loadNamespace("tm")
  own <- lapply(seq_along(x), function(row) x[[row]])
  documents <- cbind(data.frame(doc_id = names(x) %||% seq_along(x)), NLP::meta(x))
  fields <- lapply(own, function(document) Filter(length, unclass(NLP::meta(document))))
  for (name in setdiff(unlist(lapply(fields, names)), c("id", names(documents)))) {
    documents[[name]] <- unlist(lapply(fields, function(each) {
      value <- each[[name]] %||% NA
      if (length(value) == 1 && !is.object(value)) value else toString(as.character(value))
    }))
  }
  documents[[text]] <- vapply(own, function(each) paste(as.character(each), collapse = "\n"), "")
  documents
}

# The core keeps such a token's place in a window, but never counts it.
pad <- "<padding>"

with_pads <- function(tokens) {
  lapply(as.list(tokens), function(own) replace(own, !nzchar(own), pad))
}

gather_tokens <- function(x, text, by) {
  labels <- as.list(utf8(names(x), "names(x)"))
  columns <- call_core("token_columns", names = labels, text = text, by = by)
  if (is.null(columns) || is.list(x[[columns$tokens]])) {
    return(x)
  }
  codes <- lapply(x, function(column) match(column, column))
  firsts <- Reduce(function(rows, code) {
    pairs <- complex(real = rows, imaginary = code)
    match(pairs, pairs)
  }, codes[unlist(columns$keys)], rep(1L, nrow(x)))
  call_core("check_groups", n_documents = length(unique(firsts)), n_rows = nrow(x))
  alike <- vapply(codes, function(code) identical(code, code[firsts]), NA)
  documents <- x[unique(firsts), alike & seq_along(x) != columns$tokens, drop = FALSE]
  tokens <- split(as.character(x[[columns$tokens]]), firsts)
  documents[[names(x)[columns$tokens]]] <- unname(tokens)
  documents
}

# A matrix with one row a word.
word_rows <- function(x, has_words) {
  if (inherits(x, "GloVe")) {
    if (is.function(x$get_word_vectors)) {
      return(x$get_word_vectors())
    }
    # text2vec hands out its main vectors only once, but the model keeps them.
    main <- t(x$.__enclos_env__$private$w_i %||% NA)
    return(summed_glove(with_names(main, colnames(x$components), NULL), x$components))
  }
  is_words <- if (is.data.frame(x)) vapply(x, inherits, NA, c("character", "factor"))
  if (sum(is_words) == 1 && !has_words) {
    x <- as.data.frame(x)
    return(`rownames<-`(as.matrix(x[!is_words]), as.character(x[[which(is_words)]])))
  }
  vectors <- as.matrix(x)
  if (inherits(x, c("word2vec_trained", "word2vec"))) {
    return(vectors[rownames(vectors) != sentence_end, , drop = FALSE])
  }
  is_components <- !has_words && is.null(rownames(vectors)) && !is.null(colnames(x))
  if (is_components && !is.data.frame(x) && ncol(x) > nrow(x)) t(vectors) else vectors
}
