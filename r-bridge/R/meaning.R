#' An embedding for each period
#'
#' @param corpus A corpus, or a data frame with a column `text` and one called `year` or `date`.
#' @param link `"apart"` trains each period by itself, as separate fits do; [align()]
#'   them before comparing vectors across periods. `"previous"` starts each period from the one
#'   before. `"compass"` trains on all the text, and then each period against those context
#'   vectors, so that all share their axes. The last two are for skip-gram and CBOW.
#' @inheritParams train_study
#' @return A list of embeddings, named by period.
#' @seealso [train_study()], [align()], [nearest_by_period()].
#' @references
#' Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal
#' statistical laws of semantic change. Proceedings of ACL.
#'
#' Di Carlo, V., Bianchi, F. and Palmonari, M. (2019). Training temporal word embeddings with a
#' compass. Proceedings of AAAI.
#' @examples
#' texts <- data.frame(
#'   year = rep(c(1900, 1950), each = 40),
#'   text = rep(c("the mouse eats the cheese", "the mouse clicks the screen"), each = 40)
#' )
#' texts$text <- paste(texts$text, seq_along(texts$text)) # so that no two are the same
#' periods <- train_periods(texts, periods = 50, dim = 2, sample = 0)
#' nearest_by_period(periods, "mouse", n = 2)
#' plot_neighbours(periods, "mouse", n = 3)
#' align(periods)
#' semantic_change(periods)
#' @export
train_periods <- function(corpus, periods = 20, ..., model = "skipgram", link = "apart",
                          budget = NULL, epochs = NULL, equal_budget = TRUE, seed = 1,
                          workers = NULL, cache = NULL, progress = TRUE) {
  call_with("train_periods", environment(), study_arguments(progress))
}

#' Align embeddings
#'
#' Rotates an embedding to fit `base` best on the words they share (orthogonal Procrustes). No
#' cosine within it changes, so bias needs no alignment.
#'
#' @param embedding An embedding, or a list of them named by period.
#' @param base The embedding to align to. Without one, each period is aligned to the one before.
#' @return The same kind of object as `embedding`.
#' @seealso [train_periods()], [semantic_change()].
#' @references
#' Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal
#' statistical laws of semantic change. Proceedings of ACL.
#' @examples
#' early <- as_embedding(rbind(she = c(1, 0), he = c(0, 1)))
#' as.matrix(align(as_embedding(rbind(she = c(0, 2), he = c(3, 0))), early))
#' @export
align <- function(embedding, base = NULL) {
  call_with("align", environment(), list(embedding = one_or_by_period))
}

#' Which words changed their meaning
#'
#' Ranks words by how far they move from the first period to the last. Rare words move far by
#' chance, so the documents are also dealt to the two periods at random, and a word is ranked by
#' how much further it moves than it does then. Ready embeddings are ranked by `change` alone.
#' Tokens with a digit come last, since years and prices always change.
#'
#' @param corpus A study, dated texts, or embeddings named by period. With the model `"contextual"`
#'   it may be a table of uses, with the columns `word`, `period`, `text`, `start` and `end`, where
#'   `substr(text, start, end)` is the word, and perhaps `document`.
#' @param model One of [train_study()]'s; or `"contextual"`, which needs `words` and has the options
#'   of [score_uses()], and `cluster`. Its `change` is the mean cosine distance between a use in the
#'   first period and one in the last (APD), from up to 200 `max_uses` in each and 999 shuffles.
#' @param measure `"cosine"`, one minus the cosine of a word's two vectors after alignment; or
#'   `"neighbours"`, the share of its `k` nearest words that changed.
#' @param periods As in [train_study()].
#' @param k How many neighbours.
#' @param words The words to rank. By default, all that both periods have.
#' @param shuffles How often the dates are shuffled, by default 10 times. Each trains two more
#'   models. A study has the shuffles of its checks.
#' @param ... Options of the model's trainer. Here `min_count` is 20 by default.
#' @inheritParams bias_over_time
#' @return A data frame with columns `word`, `change`, `expected` (the mean change with shuffled
#'   dates), `excess`, `p_value` (one-sided), `count_first`, `count_last`, `std_error` (of the
#'   excess) and `p_adjusted`, which controls the false discovery rate over the table.
#' @seealso [nearest_by_period()], [word_senses()], [align()].
#' @references
#' Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal
#' statistical laws of semantic change. Proceedings of ACL.
#'
#' Dubossarsky, H., Weinshall, D. and Grossman, E. (2017). Outta control: Laws of semantic change
#' and inherent biases in word representation models. Proceedings of EMNLP.
#' @inherit train_periods examples
#' @export
semantic_change <- function(corpus, periods = NULL, ..., measure = "cosine", k = 25, words = NULL,
                            shuffles = NULL, model = NULL, budget = NULL, epochs = NULL,
                            seed = 1, workers = NULL, cache = NULL, progress = TRUE) {
  call_with("semantic_change", environment(), uses_or_study_arguments(progress))
}

#' A word's neighbours through time
#'
#' @param embeddings A study, or a list of embeddings named by period, as from [train_periods()].
#' @param by In a study with subgroups, the one to look at.
#' @param word One word.
#' @param n How many neighbours in each period.
#' @return A data frame with columns `period`, `rank`, `word` and `similarity`; or a ggplot of it,
#'   with a line wherever a neighbour stays.
#' @seealso [semantic_change()].
#' @references
#' Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal
#' statistical laws of semantic change. Proceedings of ACL.
#' @inherit train_periods examples
#' @export
nearest_by_period <- function(embeddings, word, n = 10, by = NULL) {
  if (!inherits(embeddings, "pyembed_study")) {
    embeddings <- one_or_by_period(embeddings)
  }
  call_with("nearest_by_period", environment())
}

#' @rdname nearest_by_period
#' @export
plot_neighbours <- function(embeddings, word, n = 10, by = NULL) {
  rows <- nearest_by_period(embeddings, word, n, by)
  periods <- unique(rows$period)
  rows$column <- match(rows$period, periods)
  rows$before <- rows$rank[match(paste(rows$column - 1, rows$word), paste(rows$column, rows$word))]
  rows$colour <- ifelse(rows$column > 1 & is.na(rows$before), rust, ink)
  link <- ggplot2::aes(
    .data$column - 0.7, .data$before,
    xend = .data$column - 0.3, yend = .data$rank
  )
  ggplot2::ggplot(rows, ggplot2::aes(.data$column, .data$rank)) +
    ggplot2::geom_segment(link, rows[!is.na(rows$before), ], colour = ink, linewidth = 0.3) +
    ggplot2::geom_text(ggplot2::aes(label = .data$word), colour = rows$colour, size = 3.2) +
    ggplot2::scale_x_continuous(
      breaks = seq_along(periods), labels = periods, position = "top", expand = c(0, 0.5)
    ) +
    ggplot2::scale_y_reverse(breaks = NULL) +
    ggplot2::labs(
      x = NULL, y = NULL, title = paste("Nearest to", dQuote(word, FALSE)),
      caption = "The nearest is at the top. Orange words were not in the column before."
    ) +
    figure_theme() +
    ggplot2::theme(axis.line = ggplot2::element_blank(), axis.ticks = ggplot2::element_blank())
}

#' A word in its context
#'
#' Quotes the sentences in which a word is used, in a random choice of its occurrences.
#'
#' @param corpus A corpus, or anything that [as_corpus()] takes.
#' @param word Words, phrases, or patterns such as `"nurs*"`.
#' @param period A year, a first and last year, `"1850s"`, or a study's period, as `"1840-1859"`.
#' @param n How many to show. `NULL` shows all.
#' @param window The tokens on each side, for the columns `before` and `after`, and for `near`.
#' @param seed For the choice.
#' @param where The documents to search, as in [subset.pyembed_corpus()], such as `party == "x"`.
#' @param near Keep the uses that have one of these words within the window.
#' @return A data frame with columns `document` (its number) and `year`; `before`, `word` and
#'   `after`, which are tokens; then the document's other columns; and, if the corpus keeps its
#'   text, `written` (the word as it stands there) and `passage` (its sentence).
#' @seealso [count_by_period()], [score_uses()].
#' @examples
#' passages(data.frame(year = 1850, text = "The ship sank. She was lost."), "she")
#' @export
passages <- function(corpus, word, period = NULL, n = 10, window = 10, seed = 1, where = NULL,
                     near = NULL) {
  corpus <- as_corpus(corpus)
  rows <- chosen_rows(corpus, substitute(where), parent.frame(), "where")
  found <- call_core(
    "passages",
    corpus = whole_corpus(corpus, NULL), word = word, period = period, n = n, window = window,
    seed = seed, where = if (!is.null(rows)) as_mask(rows, corpus), near = near
  )
  found$document <- found$document + 1L
  own <- !names(corpus$metadata) %in% names(found)[1:5]
  others <- corpus$metadata[found$document, own, drop = FALSE]
  quoted <- found[-(1:5)]
  names(quoted) <- paste0(names(quoted), ifelse(names(quoted) %in% names(others), "_quoted", ""))
  list2DF(c(found[1:5], others, quoted))
}
