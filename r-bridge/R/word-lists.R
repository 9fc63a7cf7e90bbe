#' Word lists by name
#'
#' `list_words()` names each list with its source, which should be cited. Garg et al.'s lists are
#' downloaded once. The others come with the package; `"female"`, `"male"`, `"occupations"` and the
#' dimensions are model-labelled.
#'
#' @param name A name from `list_words()`, or a dimension: `"valence"`, `"potency"`, `"warmth"`,
#'   `"competence"`, `"affluence"` or `"threat"`.
#' @param test The number of a test in Caliskan et al. (2017), from 1 to 10.
#' @inheritParams load_pretrained
#' @return `load_words()` gives a character vector or, for a dimension, its high end `a` and its low
#'   end `b`. `load_weat()` gives the lists `x`, `y`, `a` and `b` for [weat_test()].
#' @seealso [read_words()], [score_dimensions()], [weat_test()].
#' @references
#' Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
#' Proceedings of the National Academy of Sciences 115.
#'
#' Caliskan, A., Bryson, J. J. and Narayanan, A. (2017). Semantics derived automatically from
#' language corpora contain human-like biases. Science 356.
#' @examples
#' head(list_words())
#' load_words("female")
#' load_weat(7)
#' @export
load_words <- function(name, cache = NULL, mirror = NULL, progress = TRUE) {
  call_with("load_words", environment())
}

#' @rdname load_words
#' @export
list_words <- function() {
  call_core("list_words")
}

#' @rdname load_words
#' @export
load_weat <- function(test) {
  call_with("load_weat", environment())
}

#' US census shares by occupation
#'
#' A group's share of each occupation, 1850 to 2015, as Garg et al. (2018) gave it. It is downloaded
#' once. The shares by gender start in 1860, because the census of 1850 did not ask for women's
#' occupations. Cite Garg et al. and IPUMS USA.
#'
#' @param group `"female"`, `"male"`, `"white"`, `"black"`, `"hispanic"`, `"asian"`, `"aian"`
#'   (American Indian and Alaska Native) or `"multirace"`.
#' @param against A second group, for the share among those two alone. Garg et al.'s shares by race
#'   are such, with `"white"`.
#' @inheritParams load_pretrained
#' @return A data frame with columns `word`, `year`, and the share from 0 to 1, as `female_share`.
#' @seealso [compare()], [load_words()].
#' @references
#' Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
#' Proceedings of the National Academy of Sciences 115.
#' @examples
#' if (interactive()) head(load_census("female"))
#' @export
load_census <- function(group = "female", cache = NULL, mirror = NULL, progress = TRUE,
                        against = NULL) {
  call_with("load_census", environment())
}

#' Read a word list from a file
#'
#' The words are one to a line, or parted by commas or, on a single line, by spaces. A line that
#' starts with # is a comment.
#'
#' @param path A text, CSV, Excel or Word file, or a dictionary of LIWC's (.dic, .dicx) or
#'   quanteda's (.yml).
#' @param column In a table, the heading of the list, by default word. In a dictionary, the
#'   category.
#' @inheritParams read_corpus
#' @return `read_words()` gives a character vector, and `read_dictionary()` a named list of them:
#'   the categories of a dictionary, or the columns of a table.
#' @seealso [load_words()], [match_words()].
#' @examples
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("female,male", "she,he", "her,him"), path)
#' read_words(path, "female")
#' read_dictionary(path)
#' @export
read_words <- function(path, column = NULL, encoding = "utf-8") {
  call_with("read_words", environment())
}

#' @rdname read_words
#' @export
read_dictionary <- function(path, encoding = "utf-8") {
  call_with("read_dictionary", environment())
}
