library(word2vec)

set.seed(1)
texts <- txt_clean_word2vec(text2vec::movie_review$review[1:1200])
result <- list()
for (type in c("cbow", "skip-gram")) {
  model <- word2vec(x = texts, type = type, dim = 15, window = 3, iter = 3, min_count = 20)
  similar <- predict(model, c("movie", "he"), type = "nearest", top_n = 10)
  result$same[[type]] <- list(sort(rownames(as.matrix(model))), lapply(similar, names))
  result$holds[type] <- "film" %in% similar$movie$term2 && "she" %in% similar$he$term2
}
