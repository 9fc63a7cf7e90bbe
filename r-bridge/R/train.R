#' Train word2vec
#'
#' Skip-gram or CBOW (Mikolov et al. 2013a, 2013b).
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
#' @param hierarchical_softmax Predict a word by its path in a tree, in place of `negative`. Gives
#'   no context vectors.
#' @param init An embedding. Words that it has start from its vectors and context vectors, and the
#'   rest at random. Its other words are not in the result.
#' @param freeze_context Keep the context vectors of `init` fixed, so the result shares its axes.
#' @param seed The same seed, text and settings give the same vectors. [set.seed()] has no effect.
#' @param threads By default, one for each core. The result is the same with any number. A fit uses
#'   up to eight, and only one if it has fewer than about two million tokens.
#' @param device `"cpu"`; `"cuda"` or `"mps"`, for an NVIDIA or Apple GPU; `"auto"`, for one if
#'   there is one; or `"torch-cpu"`, which runs their code without one, slowly. Each device repeats
#'   its own numbers.
#' @inheritParams read_corpus
#' @inherit as_embedding return
#' @seealso [train_glove()], [train_fasttext()], [train_study()].
#' @references
#' Mikolov et al. (2013a). Efficient estimation of word representations in vector space.
#' arXiv:1301.3781.
#'
#' Mikolov et al. (2013b). Distributed representations of words and phrases and their
#' compositionality. Advances in Neural Information Processing Systems 26.
#' @examples
#' texts <- rep(c("she flies a plane", "he flies a kite"), 50)
#' embedding <- train_word2vec(texts, dim = 10, sample = 0)
#' embedding$loss
#' nearest(embedding, "she", n = 3)
#' @export
train_word2vec <- function(corpus, method = "skipgram", dim = 100, window = 5, negative = 5,
                           min_count = 5, sample = 1e-3, epochs = 5, learning_rate = NULL,
                           hierarchical_softmax = FALSE, init = NULL, freeze_context = FALSE,
                           seed = 1, threads = NULL, progress = TRUE, device = "cpu") {
  call_on_corpus("train_word2vec", environment())
}

#' Train fastText
#'
#' word2vec with character n-grams (Bojanowski et al. 2017), so that unseen words and old spellings
#' get vectors too.
#'
#' @param learning_rate The first rate, by default 0.05.
#' @param min_n,max_n The shortest and longest n-grams, counting a mark at each end of the word.
#' @param buckets The n-grams are hashed to this many vectors. Only those in use take memory.
#' @param threads More threads update the vectors without locks. That is faster but **not
#'   repeatable**.
#' @inheritParams train_word2vec
#' @inherit as_embedding return
#' @seealso [train_word2vec()], [train_study()].
#' @references
#' Bojanowski et al. (2017). Enriching word vectors with subword information. Transactions of the
#' Association for Computational Linguistics 5.
#' @examples
#' texts <- rep(c("the public speaks", "a public house"), 50)
#' nearest(train_fasttext(texts, dim = 10, sample = 0), "publick", n = 1)
#' @export
train_fasttext <- function(corpus, method = "skipgram", dim = 100, window = 5, negative = 5,
                           min_count = 5, sample = 1e-3, epochs = 5, learning_rate = NULL,
                           min_n = 3, max_n = 6, buckets = 2e6, seed = 1, threads = 1,
                           progress = TRUE) {
  call_on_corpus("train_fasttext", environment())
}

#' Train GloVe
#'
#' Fits vectors whose products are the logarithms of co-occurrence counts (Pennington et al. 2014).
#'
#' @param corpus A corpus, anything that [as_corpus()] takes, or a word-by-word matrix of counts.
#' @param dim The length of each vector.
#' @param x_max,alpha A cell with count x weighs (x / `x_max`)^`alpha`, and at most 1.
#' @param epochs Passes over the matrix. The loss of each is half the weighted squared error of a
#'   cell.
#' @param learning_rate AdaGrad's first rate.
#' @param memory The gigabytes that the counts may take. The rest go to a temporary file, which
#'   changes no result. By default 0.5 for a corpus in a store, and otherwise there is no limit.
#' @param tolerance Stop early, once an epoch lowers the loss by less than this share.
#' @param vectors `"sum"` for main plus context vectors, as is the custom, or `"main"`.
#' @param seed The same seed, text and settings give the same vectors. [set.seed()] has no effect.
#' @param device As in [train_word2vec()].
#' @inheritParams count_cooccurrence
#' @inherit as_embedding return
#' @seealso [count_cooccurrence()], [train_word2vec()], [train_study()].
#' @references
#' Pennington, J., Socher, R. and Manning, C. D. (2014). GloVe: Global vectors for word
#' representation. Proceedings of EMNLP.
#' @examples
#' texts <- rep(c("she flies a plane", "he flies a kite"), 50)
#' train_glove(texts, dim = 10)$loss
#' train_glove(count_cooccurrence(texts, window = 2), dim = 10)
#' @export
train_glove <- function(corpus, dim = 100, window = 5, side = "both", weights = "harmonic",
                        min_count = 5, x_max = 10, alpha = 0.75, epochs = 10, learning_rate = 0.15,
                        tolerance = NULL, vectors = "sum", seed = 1, threads = NULL,
                        progress = TRUE, memory = NULL, device = "cpu") {
  corpus <- corpus_or_counts(corpus, progress)
  call_with("train_glove", environment())
}

#' Reduce a count matrix by SVD
#'
#' @param corpus A corpus, anything that [as_corpus()] takes, or a matrix of counts. One from
#'   [weight_counts()] is used as it is.
#' @param dim How many singular vectors to keep. Their values are in the result's `settings`.
#' @param matrix What a corpus is counted by: `"cooccurrence"` or `"documents"`.
#' @param exponent The vectors are U times the singular values to this power.
#' @inheritParams train_glove
#' @inheritParams weight_counts
#' @inherit as_embedding return
#' @seealso [weight_counts()], [train_glove()].
#' @references
#' Levy, O., Goldberg, Y. and Dagan, I. (2015). Improving distributional similarity with lessons
#' learned from word embeddings. Transactions of the Association for Computational Linguistics 3.
#' @examples
#' texts <- rep(c("she flies a plane", "he flies a kite"), 50)
#' train_svd(texts, dim = 3)
#' train_svd(texts, dim = 2, matrix = "documents", weighting = "log")
#' @export
train_svd <- function(corpus, dim = 100, matrix = "cooccurrence", window = 5, side = "both",
                      weights = "harmonic", min_count = 5, weighting = "ppmi", smoothing = 0.75,
                      shift = 1, exponent = 0.5, seed = 1, threads = NULL, progress = TRUE) {
  corpus <- corpus_or_counts(corpus, progress)
  call_with("train_svd", environment())
}

corpus_or_counts <- function(x, progress) {
  if (is_matrix(x)) counts_for_python(x) else as_corpus(x, progress = progress)
}
