#' text2vec's similarities and distances
#'
#' `sim2()` and `dist2()` compare each row of `x` with each row of `y`; `psim2()` and `pdist2()`
#' with the same row. `normalize()` divides each row by its sum (`"l1"`) or its length (`"l2"`).
#'
#' @param x,y,m Matrices, dense or sparse. One word's row is `vectors["she", , drop = FALSE]`.
#' @param ... Not supported.
#' @param method `"jaccard"` needs sparse matrices, and `"euclidean"` dense ones.
#' @param norm How rows are scaled first. With `"none"`, `"cosine"` gives dot products. As in
#'   text2vec, `pdist2()` does not scale for `"euclidean"`.
#' @return A matrix with the row names of `x` and `y`, or a vector.
#' @family text2vec functions
#' @examples
#' vectors <- rbind(she = c(1, 0), he = c(0, 1), nurse = c(3, 1))
#' sim2(vectors, vectors["nurse", , drop = FALSE])
#' dist2(vectors, method = "euclidean")
#' normalize(vectors, "l2")
#' @export
sim2 <- function(x, y = NULL, method = c("cosine", "jaccard"), norm = c("l2", "none")) {
  result <- compare_rows("sim2", x, y, choice(method), choice(norm))
  result <- with_names(result, rownames(x), rownames(y %||% x))
  if (is.null(y) && isS4(result)) Matrix::forceSymmetric(result) else like_operands(result, x, y)
}

#' @rdname sim2
#' @export
dist2 <- function(x, y = NULL, method = c("cosine", "euclidean", "jaccard"),
                  norm = c("l2", "l1", "none")) {
  result <- compare_rows("dist2", x, y, choice(method), choice(norm))
  like_operands(with_names(result, rownames(x), rownames(y %||% x)), x, y)
}

#' @rdname sim2
#' @export
psim2 <- function(x, y, method = c("cosine", "jaccard"), norm = c("l2", "none")) {
  stats::setNames(compare_rows("psim2", x, y, choice(method), choice(norm)), rownames(x))
}

#' @rdname sim2
#' @export
pdist2 <- function(x, y, method = c("cosine", "euclidean", "jaccard"),
                   norm = c("l2", "l1", "none")) {
  stats::setNames(compare_rows("pdist2", x, y, choice(method), choice(norm)), rownames(x))
}

#' @rdname sim2
#' @export
normalize <- function(m, norm = c("l1", "l2", "none"), ...) {
  hint <- 'This is text2vec\'s function; for what keras\'s does, write normalize(m, "l2").'
  refuse_others(..., .hints = c(x = hint, axis = hint, order = hint))
  result <- call_core("compat.normalize", m = matrix_for_python(m, "m"), norm = choice(norm))
  like_operands(with_names(result, rownames(m), colnames(m)), m, NULL)
}

compare_rows <- function(name, x, y, method, norm) {
  operands <- list(x = matrix_for_python(x, "x"), y = if (!is.null(y)) matrix_for_python(y, "y"))
  if (names_differ(colnames(x), colnames(y))) {
    abort("The columns of `x` and `y` have different names. Put them in one order.")
  }
  do.call(call_core, c(paste0("compat.", name), operands, method = method, norm = norm))
}

like_operands <- function(result, x, y) {
  if (is.matrix(result) && (isS4(x) || isS4(y))) as_general(result, "unpackedMatrix") else result
}

#' text2vec's analogy check
#'
#' It adds the vectors as they are, not at unit length; [evaluate_analogies()] is the usual test.
#'
#' @param questions_file_path A file of four words a line, in sections that start like `: family`.
#' @param vocab_terms The row names of the vectors. Questions are put in lower case, and those with
#'   other words are left out.
#' @param questions_list From `prepare_analogy_questions()`.
#' @param m_word_vectors A matrix with one row a word.
#' @return A list of integer matrices, one a section; or a data frame with the `predicted` and
#'   `actual` row of each answer, and its `category`.
#' @family text2vec functions
#' @examples
#' vectors <- rbind(man = c(1, 0, 0), woman = c(0, 1, 0), king = c(1, 0, 1), queen = c(0, 1, 1))
#' path <- tempfile()
#' writeLines(c(": family", "man king woman queen"), path)
#' check_analogy_accuracy(prepare_analogy_questions(path, rownames(vectors)), vectors)
#' @export
prepare_analogy_questions <- function(questions_file_path, vocab_terms) {
  questions <- call_core(
    "compat.prepare_analogy_questions",
    questions_file_path = expand(questions_file_path), vocab_terms = vocab_terms
  )
  message(counted(sum(vapply(questions, nrow, 0L)), "question"), " had all four words.")
  lapply(questions, `+`, 1L)
}

#' @rdname prepare_analogy_questions
#' @export
check_analogy_accuracy <- function(questions_list, m_word_vectors) {
  answers <- call_core(
    "compat.check_analogy_accuracy",
    questions_list = lapply(questions_list, `-`, 1L),
    m_word_vectors = matrix_for_python(m_word_vectors, "m_word_vectors")
  )
  answers[1:2] <- lapply(answers[1:2], `+`, 1L)
  correct <- answers$predicted == answers$actual
  sections <- factor(answers$category, unique(answers$category))
  groups <- c(split(correct, sections), all = list(correct))
  lines <- sprintf("%s: %d of %d correct", names(groups), vapply(groups, sum, 0L), lengths(groups))
  message(paste(lines, collapse = "\n"))
  answers
}
