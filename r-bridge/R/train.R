#' Train word2vec
#'
#' Skip-gram or CBOW with negative sampling (Mikolov et al. 2013).
#'
#' @param corpus A corpus, or anything that [as_corpus()] takes.
#' @param method `"skipgram"` or `"cbow"`.
#' @param dim The length of each vector.
#' @param window The furthest a neighbour may be.
#' @param negative How many random words each real one is told apart from.
#' @param min_count Rarer words get no vector.
#' @param sample Words with more than about this share of the text are thinned. 0 keeps them all.
#' @param epochs Passes over the text.
#' @param learning_rate The first rate, which falls in a straight line to nearly zero. By default
#'   0.025 for skip-gram and 0.05 for CBOW.
#' @param seed With one thread, the same seed, text and settings give the same vectors.
#'   [set.seed()] has no effect.
#' @param threads More threads update the vectors without locks. That is faster but **not
#'   repeatable**.
#' @inheritParams read_corpus
#' @inherit as_embedding return
#' @examples
#' texts <- rep(c("she flies a plane", "he flies a kite"), 50)
#' embedding <- train_word2vec(texts, dim = 10, sample = 0)
#' embedding$loss
#' nearest(embedding, "she", n = 3)
#' @export
train_word2vec <- function(corpus, method = "skipgram", dim = 100, window = 5, negative = 5,
                           min_count = 5, sample = 1e-3, epochs = 5, learning_rate = NULL,
                           seed = 1, threads = 1, progress = TRUE) {
  call_core(
    "train_word2vec",
    corpus = as_corpus(corpus, progress = progress), method = method, dim = dim, window = window,
    negative = negative, min_count = min_count, sample = sample, epochs = epochs,
    learning_rate = learning_rate, seed = seed, threads = threads, progress = progress
  )
}
