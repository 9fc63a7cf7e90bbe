#' A la carte embeddings
#'
#' `train_alc()` gives each word the transformed mean of its neighbours' vectors (Khodak et al.
#' 2018), for which a few uses are enough. `fit_alc()` fits that transform.
#'
#' @param corpus A corpus, or anything that [as_corpus()] takes.
#' @param embedding The neighbours' vectors, best from a much larger corpus. By default skip-gram is
#'   trained on this one.
#' @param transform From `fit_alc()`. By default it is fitted on this corpus.
#' @param dim The dimensions of that skip-gram model, by default 100.
#' @param window How many words on each side are neighbours.
#' @param min_count Rarer words get no vector. A word with no neighbour in `embedding` gets zeros.
#' @param weighting `"log"` weighs each word by the logarithm of its count. With a count, such as
#'   500, words from there up weigh 1 and the rest are left out.
#' @param seed The same seed, data and settings give the same numbers.
#' @inheritParams read_corpus
#' @return An embedding. `fit_alc()` gives the matrix T for which T times a word's mean context is
#'   nearest to its own vector.
#' @seealso [embedding_regression()].
#' @references
#' Khodak et al. (2018). A la carte embedding: Cheap but effective induction of semantic feature
#' vectors. Proceedings of ACL.
#' @examples
#' texts <- rep(c("she flies a plane", "he cooks a meal"), 30)
#' vectors <- train_word2vec(texts, dim = 3, sample = 0)
#' train_alc("a pilot flies a plane", vectors, fit_alc(texts, vectors), min_count = 1)
#' @export
train_alc <- function(corpus, embedding = NULL, transform = NULL, dim = NULL, window = 6,
                      min_count = 5, weighting = "log", seed = 1, progress = TRUE) {
  corpus <- as_corpus(corpus, progress = progress)
  call_with("train_alc", environment(), list())
}

#' @rdname train_alc
#' @export
fit_alc <- function(corpus, embedding, window = 6, weighting = "log", progress = TRUE) {
  call_on_corpus("fit_alc", environment())
}

#' Embedding regression
#'
#' Tests whether a word is used differently as a variable of the documents varies (Rodriguez,
#' Spirling and Stewart 2023). Each use gets an a la carte vector, and those are regressed on the
#' variables.
#'
#' @param word One word, or several to pool.
#' @param variables A formula such as `~ party * year | speaker`, with any fixed effects after the
#'   bar; or the names of columns of the corpus. A column of numbers gets one term. Any other gets
#'   one for each value, against its first level, or else the value that sorts first.
#' @param cluster As in [train_study()], except that with `FALSE` each use of the word counts as
#'   independent. It changes the errors, and never an estimate.
#' @param draws For the p-value, which is at least 1 / (1 + `draws`).
#' @param level The intervals' confidence level.
#' @param axis A list of two word lists. Each use's cosine with the axis between them is then
#'   regressed, so the estimates have a sign, and positive is towards the first list.
#' @param per `"term"`; or `"group"`, to describe each combination of the variables' values instead.
#' @inheritParams train_alc
#' @return A data frame with columns `term`, `estimate`, `low`, `high`, `p_value`, `n_uses`,
#'   `n_clusters`, `std_error` and `cluster`, which names them.
#'   Without `axis`, the estimate is the squared length of the term's
#'   coefficient, less what noise adds, so it can be negative. For groups: the variables, `n_uses`,
#'   `n_clusters`, the mean `score` on any `axis`, the nearest words as `neighbours`, and the mean
#'   vector as `v1`, `v2` and so on.
#' @seealso [train_alc()], [score_uses()].
#' @references
#' Rodriguez, P. L., Spirling, A. and Stewart, B. M. (2023). Embedding regression: Models for
#' context-specific description and inference. American Political Science Review 117.
#' @examples
#' speeches <- data.frame(
#'   party = c("left", "right"),
#'   text = rep(c("a tax is fair and good", "a tax is theft", "fair tax", "tax is a burden"), 10)
#' )
#' embedding_regression(speeches, "tax", ~party, dim = 3)
#' @export
embedding_regression <- function(corpus, word, variables, embedding = NULL, transform = NULL,
                                 cluster = NULL, window = 6, dim = NULL, draws = 999, level = 0.95,
                                 seed = 1, progress = TRUE, axis = NULL, per = "term") {
  corpus <- as_corpus(corpus, progress = progress)
  table <- formula_variables(corpus)
  convert <- study_arguments(progress)
  convert$corpus <- function(x) {
    sent <- whole_corpus(x, NULL, NULL)
    sent[[1]]$metadata <- if (length(table)) with_levels(table)[[1]]
    sent
  }
  convert$variables <- function(x) {
    if (is_formula(x)) formula_for_python(x, table) else x
  }
  found <- call_with("embedding_regression", environment(), convert)
  if (is.null(found[["term"]])) {
    return(found)
  }
  about <- data.frame(nobs = found$n_uses[1], n_clusters = found$n_clusters[1], conf.level = level)
  as_estimates(found, NULL, about)
}
