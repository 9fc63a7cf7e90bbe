library(text2vec)

data("movie_review")
set.seed(1)
it <- itoken(movie_review$review[1:1500], tolower, word_tokenizer, progressbar = FALSE)
terms <- prune_vocabulary(create_vocabulary(it), term_count_min = 20)
tcm <- create_tcm(it, vocab_vectorizer(terms), skip_grams_window = 5L)
glove <- GlobalVectors$new(rank = 20, x_max = 10)
wv_main <- glove$fit_transform(tcm, n_iter = 15, convergence_tol = 0.001, n_threads = 1)
wv_context <- glove$components
vectors <- wv_main + t(wv_context)

query <- vectors["his", , drop = FALSE] - vectors["he", , drop = FALSE] +
  vectors["she", , drop = FALSE]
cosines <- sim2(x = vectors, y = query, method = "cosine", norm = "l2")
result <- list(
  same = dimnames(vectors),
  close = tail(glove$get_history()$cost_history, 1),
  holds = "her" %in% names(head(sort(cosines[, 1], decreasing = TRUE), 3))
)
