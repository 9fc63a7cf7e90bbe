# Token lists to integer ids, a part at a time, so that the strings never all exist at once.

chunk_rows <- function(documents, n_chunks = 1) {
  sizes <- 6 * lengths(documents)
  if (!is.list(documents)) {
    sizes <- nchar(documents, "bytes", keepNA = FALSE)
  }
  ends <- cumsum(as.double(sizes) + 1)
  size <- min(sum(sizes + 1) / n_chunks, 2e6)
  unname(split(seq_along(documents), as.integer(ceiling(ends / size))))
}

encode_parts <- function(parts, progress, tokenise) {
  words <- character()
  ids <- sizes <- labels <- vector("list", length(parts))
  bar <- if (progress && length(parts) > 10) utils::txtProgressBar(0, length(parts), style = 3)
  for (part in seq_along(parts)) {
    documents <- tokenise(parts[[part]])
    if (!all(vapply(documents, function(x) is.character(x) || all(is.na(x)), NA))) {
      abort("Each document's tokens must be a character vector.")
    }
    tokens <- as.character(unlist(documents, use.names = FALSE))
    places <- match(tokens, words)
    unseen <- which(is.na(places))
    fresh <- unique(tokens[unseen])
    places[unseen] <- length(words) + match(tokens[unseen], fresh)
    words <- c(words, fresh)
    ids[[part]] <- places - 1L
    sizes[[part]] <- lengths(documents, use.names = FALSE)
    labels[part] <- list(names(documents))
    collect_garbage(length(tokens))
    if (!is.null(bar)) utils::setTxtProgressBar(bar, part)
  }
  if (!is.null(bar)) close(bar)
  tokens <- with_valid_words(words, as.integer(unlist(ids)))
  c(tokens, list(lengths = as.integer(unlist(sizes)), names = unlist(labels)))
}

# R would let its heap grow by hundreds of megabytes first, and Python cannot reuse that room.
collect_garbage <- function(n_values, full = FALSE) {
  if (n_values > 1e5) gc(full = full)
}

with_valid_words <- function(words, ids) {
  if (anyNA(words)) {
    warn("Some texts or tokens are NA. As in text2vec, each counts as the term \"NA\".")
  }
  spellings <- utf8(replace(words, is.na(words), "NA"), "tokens")
  words <- unique(spellings)
  if (length(words) < length(spellings)) {
    ids <- match(spellings, words)[ids + 1L] - 1L
  }
  dim(ids) <- length(ids) # reticulate shares an array with Python, but copies a vector
  list(words = words, ids = ids)
}
