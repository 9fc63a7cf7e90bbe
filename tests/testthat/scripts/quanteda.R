library(quanteda)
library(text2vec)

data("movie_review")
set.seed(1)
words <- tokens_tolower(tokens(corpus(movie_review$review[1:500]), remove_punct = TRUE))
frequent <- featnames(dfm_trim(dfm(words), min_termfreq = 10))
words <- tokens_select(words, frequent, valuetype = "fixed", padding = TRUE)
counts <- fcm(words, context = "window", count = "weighted", weights = 1 / (1:5), tri = TRUE)
glove <- GlobalVectors$new(rank = 20, x_max = 10)
vectors <- glove$fit_transform(counts, n_iter = 15, n_threads = 1) + t(glove$components)

cosines <- sim2(vectors, vectors["movie", , drop = FALSE])[, 1]
result <- list(
  same = dimnames(vectors),
  close = tail(glove$get_history()$cost_history, 1),
  holds = "film" %in% names(head(sort(cosines, decreasing = TRUE), 3))
)
