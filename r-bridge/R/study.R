#' Train a study
#'
#' Trains the models of a study over time, before any word list is chosen. Give the result to
#' [bias_over_time()], [semantic_change()], [nearest_by_period()], [robustness()] or [score_uses()],
#' which then train nothing.
#'
#' @param corpus A corpus, or a data frame with a column `text` and one called `year` or `date`.
#' @param periods A width in years, by default 20, with periods that start at its multiples; or each
#'   period's first and last year or date, both included, as a list of pairs or a table with two
#'   columns; or `"month"` or `"quarter"`; or the name of a column whose values are the periods.
#' @param ... Options of the model's trainer, such as `dim`, `window` and `min_count`. For
#'   skip-gram, CBOW and GloVe, `device` trains many fits at once on a GPU.
#' @param step Start a period every so many years. Below the width, that gives moving windows.
#' @param breaks In place of `periods`, the years or dates on which a new period starts.
#' @param by A column of the corpus, such as party, or a value for each document. Each value, a
#'   subgroup, gets estimates of its own, and the tables get the column `by`. A factor keeps its
#'   order there, and values that haven has labelled go by their labels.
#' @param cluster Columns such as speaker and sitting, or a value for each document. Documents that
#'   share a value, and copies, are one unit of evidence, whichever periods and subgroups they are
#'   in. By default the day and the columns that look like authors, books or sources are taken, and
#'   the result names them. `FALSE` takes every document for independent.
#' @param model `"skipgram"`, `"cbow"`, `"glove"`, `"svd"`, `"fasttext"`, `"lstm"` or `"alc"`. Or
#'   your own function of the documents, a list of character vectors, and a seed. It returns
#'   anything that [as_embedding()] takes, such as a matrix with the words as row names.
#' @param fit `"shared"` trains skip-gram on the whole corpus, and later solves each word that you
#'   ask about in each period. [bias_over_time()] can then take other periods, subgroups and
#'   clusters without training. `"separate"` trains some 50 models on each period. The default is
#'   `"shared"`, unless you give another model, `budget`, `equal_budget` or `interval`.
#' @param interval For separate fits. `"halves"`, their default, splits the documents in two at
#'   random, many times, and trains on each half. An estimate is the mean over those fits. With
#'   `"seeds"` and `"words"` (Garg et al.'s bands) it comes from one fit of the whole period, and
#'   the interval says nothing of the choice of texts.
#' @param replicates The shares into which the shared fit deals the documents for its intervals, by
#'   default 40. For separate fits, how often each period is trained again: on 40 halves, or with 20
#'   seeds. 0 gives estimates alone, from one fit.
#' @param checks Whether to do the further work that [check()] needs: 8 small models for the shared
#'   fit, and 13 a period for separate fits.
#' @param budget The tokens that every fit is trained on, so that a small period makes more passes
#'   than a large one. By default five passes over the largest period (ten for GloVe), raised
#'   towards 10 million. SVD, ALC and your own model have no budget. A shared fit's default stops
#'   at 100 million, and it is trained on a sample of a corpus that is larger than its budget.
#' @param epochs The passes over the corpus or, for separate fits, over the largest period.
#' @param equal_budget `FALSE` gives each period `epochs` passes over its own text. Size alone can
#'   then make a trend.
#' @param max_words The study keeps the vectors of this many of the commonest words, which bounds
#'   its size.
#' @param words Further words to keep. Like any word, they must occur `min_count` times.
#' @param path Save the study there. It then takes next to no memory in R, and [saveRDS()] keeps
#'   only the file's name. Without it, the study holds its vectors.
#' @param seed The same seed, data and settings give the same numbers at any number of workers.
#'   [set.seed()] has no effect.
#' @param workers How many fits run at once, by default one for each core; or the address of a Dask
#'   scheduler, or a Dask client from reticulate, whose cluster runs them.
#' @param cache A folder that keeps each finished fit. The same call then goes on where it was
#'   stopped. Another text, setting or seed trains anew.
#' @param text,time The columns of a data frame that hold the texts and their dates, if they are
#'   called something else.
#' @inheritParams read_corpus
#' @return A study, with its `periods`, the `words` that it keeps, and its `settings`.
#' @seealso [write_study()], [robustness()]
#' @references
#' Di Carlo, V., Bianchi, F. and Palmonari, M. (2019). Training temporal word embeddings with a
#' compass. Proceedings of AAAI.
#'
#' McCarthy, P. J. (1969). Pseudo-replication: Half samples. Review of the International Statistical
#' Institute 37.
#'
#' Antoniak, M. and Mimno, D. (2018). Evaluating the stability of embedding-based word similarities.
#' Transactions of the Association for Computational Linguistics 6.
#' @examples
#' texts <- data.frame(
#'   year = rep(c(1900, 1950), each = 40),
#'   text = c(
#'     rep(c("she cooks and she sews", "he flies and the pilot flies"), 20),
#'     rep(c("she flies and the pilot flies", "he cooks and he sews"), 20)
#'   )
#' )
#' texts$text <- paste(texts$text, seq_along(texts$text)) # so that no two are the same
#' study <- train_study(texts, periods = 50, dim = 8, sample = 0)
#' study
#' bias_over_time(study, "pilot", a = "she", b = "he")
#' path <- tempfile(fileext = ".study")
#' write_study(study, path)
#' period_embeddings(read_study(path))
#' @export
train_study <- function(corpus, periods = NULL, ..., step = NULL, breaks = NULL, by = NULL,
                        cluster = NULL, model = "skipgram", fit = NULL, interval = NULL,
                        replicates = NULL, checks = TRUE, budget = NULL, epochs = NULL,
                        equal_budget = TRUE, max_words = 30000, words = NULL, path = NULL, seed = 1,
                        workers = NULL, cache = NULL, progress = TRUE, text = NULL, time = NULL) {
  subgroups <- prepare_subgroups(environment())
  study <- call_with("train_study", environment(), study_arguments(progress))
  study$corpus <- corpus # for passages, and for a shared fit's questions
  with_subgroups(study, subgroups)
}

#' Save, read and look into a study
#'
#' The file is the one that Python reads and writes. It holds no text of the corpus.
#'
#' @param x A result of [train_study()].
#' @param path The file.
#' @param corpus The corpus that it was trained on. It is needed for a trend's `passages`, for
#'   [score_uses()], and to ask a shared fit about other periods, subgroups or clusters.
#' @param by In a study with subgroups, the one to look at.
#' @param ... Not used.
#' @return `read_study()` gives a study, and `period_embeddings()` a list of the embeddings of its
#'   whole periods.
#' @seealso [train_study()], [train_periods()], [nearest_by_period()].
#' @inherit train_study examples
#' @export
write_study <- function(x, path) {
  call_with("write_study", environment(), list(x = require_study), "Study.save")
  invisible(x)
}

#' @rdname write_study
#' @export
read_study <- function(path, corpus = NULL) {
  corpus <- if (!is.null(corpus)) as_corpus(corpus)
  study <- call_with("read_study", environment())
  study$corpus <- corpus
  study
}

#' @rdname write_study
#' @export
period_embeddings <- function(x, by = NULL) {
  call_with("period_embeddings", environment(), list(x = require_study), "Study.period_embeddings")
}

#' @rdname write_study
#' @export
print.pyembed_study <- function(x, ...) {
  writeLines(check_format(x)$text)
  invisible(x)
}

require_study <- function(x) {
  if (!inherits(x, "pyembed_study")) {
    abort("Expected a study, not ", class(x)[1], ". Get one from `train_study` or `read_study`.")
  }
  x
}

# As for embeddings, the last study's Python twin is kept.
study_handle <- function(x) {
  if (!identical(x, state$study)) {
    corpus <- if (!is.null(x[["corpus"]])) whole_corpus(x$corpus)[[1]]
    parts <- c(list(`_kind` = "study", corpus = corpus), check_format(x)$state)
    state$study_handle <- call_core("handle", value = ready(parts))
    state$study <- x
  }
  state$study_handle
}

periods_for_python <- function(x) {
  if (!is.data.frame(x) && !is.matrix(x)) {
    return(dates_as_text(x))
  }
  rows <- as.matrix(x)
  if (is.numeric(rows)) rows else lapply(seq_len(nrow(rows)), function(row) unname(rows[row, ]))
}

dates_as_text <- function(x) {
  if (inherits(x, c("Date", "POSIXt"))) {
    return(format(x, "%Y-%m-%d"))
  }
  if (is.list(x)) lapply(x, dates_as_text) else x
}

# For `call_with`: how the arguments that studies share go to the core.
study_arguments <- function(progress) {
  list(
    corpus = function(x) {
      is_trained <- inherits(x, "pyembed_study") || are_embeddings(x)
      if (is_trained) x else whole_corpus(as_corpus(x, progress = progress))
    },
    periods = periods_for_python,
    breaks = dates_as_text,
    by = function(x) variable_for_python(x, "by"),
    cluster = function(x) variable_for_python(x, "cluster")
  )
}
