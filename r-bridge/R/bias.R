#' Score words against two groups
#'
#' Positive means closer to `a`.
#'
#' @param embedding An embedding.
#' @param targets The words to score, or a named list of such vectors.
#' @param a,b The words of the two groups.
#' @param measure `"rnd"`, the relative norm distance of Garg et al. (2018): a word's distance to
#'   the mean of `b` minus its distance to the mean of `a`, with every word scaled to unit length.
#' @return A data frame with columns `word` and `score`, and `targets` for a named list. Words
#'   without a vector are left out, with a warning; `attr(result, "dropped")` lists them.
#' @examples
#' toy <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), nurse = c(0.8, 0.6)))
#' measure_bias(toy, "nurse", a = "she", b = "he")
#' @export
measure_bias <- function(embedding, targets, a, b, measure = "rnd") {
  call_core(
    "measure_bias",
    embedding = require_embedding(embedding), targets = targets, a = a, b = b, measure = measure
  )
}

#' The word embedding association test
#'
#' Tests whether the words of `x` lean towards `a`, rather than `b`, more than those of `y` do
#' (Caliskan et al. 2017). The p-value describes the word lists, not the sampling of the corpus.
#'
#' @param x,y The two target lists; their sizes may differ. For the methods, `x` is a result.
#' @param alternative `"greater"`, `"less"` or `"two-sided"`.
#' @param permutations If the target words can be split in no more ways than this, all are tried and
#'   p is exact. Otherwise this many splits are drawn.
#' @param seed For the drawn splits.
#' @param object A result.
#' @param ... Not used.
#' @inheritParams measure_bias
#' @return A list with `effect_size`, `statistic`, `p_value`, `alternative`, `exact`,
#'   `permutations`, and the data frames `scores` and `dropped`. `as.data.frame()` and `summary()`
#'   give the numbers in one row.
#' @examples
#' toy <- as_embedding(rbind(
#'   she = c(1, 0), he = c(0, 1),
#'   nurse = c(3, 1), dancer = c(2, 1), pilot = c(1, 2), judge = c(1, 4)
#' ))
#' result <- weat_test(toy, c("nurse", "dancer"), c("pilot", "judge"), a = "she", b = "he")
#' result
#' as.data.frame(result)
#' @export
weat_test <- function(embedding, x, y, a, b, alternative = "greater", permutations = 100000,
                      seed = 1) {
  call_core(
    "weat_test",
    embedding = require_embedding(embedding), x = x, y = y, a = a, b = b,
    alternative = alternative, permutations = permutations, seed = seed
  )
}

#' @rdname weat_test
#' @export
print.pyembed_weat <- function(x, ...) {
  splits <- sprintf(
    if (x$exact) "all %s splits" else "%s random splits",
    format(x$permutations, big.mark = ",", scientific = FALSE)
  )
  cat(sprintf(
    "<WEAT: effect size %.3f, p = %.3g (%s, %s)>\n", x$effect_size, x$p_value, x$alternative, splits
  ))
  invisible(x)
}

#' @rdname weat_test
#' @export
as.data.frame.pyembed_weat <- function(x, ...) {
  list2DF(x[c("effect_size", "statistic", "p_value", "alternative", "exact", "permutations")])
}

#' @rdname weat_test
#' @export
summary.pyembed_weat <- function(object, ...) {
  as.data.frame(object)
}
