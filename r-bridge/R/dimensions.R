#' Score words on several dimensions
#'
#' Scores the targets between each pair of lists, in one embedding or over time. Positive means
#' closer to a dimension's high end. `plot()` draws the dimensions side by side.
#'
#' @param source An embedding, which [measure_bias()] scores; or a study or a list of embeddings
#'   named by period, which [bias_over_time()] scores.
#' @param dimensions Any of `"valence"`, `"potency"`, `"warmth"`, `"competence"`, `"affluence"` and
#'   `"threat"`; by default all. Or a named list that gives each dimension a list of two word
#'   vectors, the high end first, as [load_words()] does.
#' @param by For a study, a variable whose subgroups each get a line.
#' @param ... Passed to the function that scores, such as `per` for an embedding, or `periods` and
#'   `cluster` for a study. The methods do not use it.
#' @param x A result.
#' @param title A title.
#' @inheritParams measure_bias
#' @return A list with the data frames `table`, `change` and `dropped`, which start with the column
#'   `dimension`; `trends`, with each dimension's trend; and `word_lists`. For one embedding,
#'   `change` and `trends` are empty. `as.data.frame()` gives the table, and `plot()` a ggplot.
#' @seealso [load_words()], [compare_ratings()].
#' @examples
#' toy <- as_embedding(rbind(
#'   rich = c(1, 0), poor = c(0, 1), strong = c(1, 1), weak = c(-1, 1),
#'   banker = c(4, 1), beggar = c(-1, 3)
#' ))
#' own <- list(wealth = list("rich", "poor"), strength = list("strong", "weak"))
#' scores <- score_dimensions(toy, c("banker", "beggar"), own)
#' scores
#' plot(scores)
#' @export
score_dimensions <- function(source, targets, dimensions = NULL, measure = "rnd", by = NULL, ...) {
  subgroups <- NULL
  if (inherits(source, "pyembed_study")) {
    given <- list2env(list(corpus = source, by = by))
    subgroups <- prepare_subgroups(given)
    list2env(list(source = given$corpus, by = given$by), environment())
  } else if (!are_embeddings(source) && !inherits(source, "pyembed_embedding")) {
    source <- NULL # the core says what it needs, without being sent a whole corpus
  }
  result <- call_with("score_dimensions", environment(), study_arguments(FALSE))
  result$trends <- lapply(result$trends, with_subgroups, subgroups)
  with_subgroups(result, subgroups)
}

#' @rdname score_dimensions
#' @export
print.pyembed_dimensions <- function(x, ...) {
  heading <- ". Positive means closer to a dimension's high end.\n"
  writeLines(paste0(check_format(x)$axis, heading))
  print_rounded(if (x$is_over_time) x$table else replace(x$table, "score", round(x$table$score, 3)))
  if (nrow(x$change)) {
    writeLines("\nChange, last period minus first")
    print_rounded(x$change)
  }
  invisible(x)
}

#' @rdname score_dimensions
#' @export
as.data.frame.pyembed_dimensions <- function(x, ...) {
  x$table
}

#' @rdname score_dimensions
#' @export
plot.pyembed_dimensions <- function(x, title = NULL, ...) {
  refuse_others(..., .function = "plot", .hints = c(path = "Save it with ggplot2::ggsave()."))
  rows <- check_format(x)$points
  # Not every graphics device has the minus sign or the dash.
  plain <- function(text) gsub("[\u2212\u2013]", "-", text)
  rows$panel <- factor(rows$panel, unique(rows$panel), plain(unique(rows$panel)))
  rows$line <- factor(rows$line, unique(rows$line))
  figure <- if (x$is_over_time) {
    ggplot2::ggplot(rows, ggplot2::aes(.data$position, .data$estimate)) +
      zero_line() +
      series_layers(rows) +
      ggplot2::facet_wrap("panel", ncol = if (nlevels(rows$panel) == 4) 2 else 3) +
      ggplot2::scale_x_continuous(NULL, x$positions, labels = plain(x$ticks), expand = c(0.08, 0)) +
      ggplot2::labs(y = x$axis, caption = paste(strwrap(x$caption, 100), collapse = "\n"))
  } else {
    ggplot2::ggplot(rows, ggplot2::aes(.data$estimate, .data$position, colour = .data$line)) +
      upright_line(0) +
      ggplot2::geom_point(size = 1.8, show.legend = nlevels(rows$line) > 1) +
      ggplot2::facet_wrap("panel", nrow = 1) +
      ggplot2::scale_colour_manual(NULL, values = rep_len(line_colours, nlevels(rows$line))) +
      ggplot2::scale_x_continuous(x$axis, n.breaks = 4, expand = c(0.1, 0)) +
      ggplot2::scale_y_reverse(NULL, breaks = x$positions, labels = x$ticks, expand = c(0, 0.5))
  }
  figure + ggplot2::labs(title = title) + figure_theme()
}

#' Check two word lists against people's ratings
#'
#' Correlates words' scores between `a` and `b` with people's ratings of those words. The words of
#' `a` and `b` themselves are left out, since they score high or low by construction.
#'
#' @param ratings A CSV file, workbook or data frame with a column of words and one of ratings, or
#'   numbers named by their words. A word with several rows, such as one for each rater, gets their
#'   mean.
#' @param a,b The words of the two ends. The correlation is positive if high ratings go with `a`.
#' @param rating,word The columns of the ratings and the words, where the table leaves a doubt.
#' @param level The interval's confidence level. It takes the rated words for a random sample, and
#'   does not cover the choice of texts or of the lists' words.
#' @param encoding That of a file.
#' @inheritParams measure_bias
#' @return A comparison, as from [compare()]. Its `table` has Pearson's correlation with its
#'   interval, `words` has each word's score (`estimate`) and rating (`reference`), and `plot()`
#'   draws them. `dropped` has each word that was left out, with the reason.
#' @seealso [score_dimensions()], [load_words()].
#' @examples
#' toy <- as_embedding(rbind(
#'   good = c(1, 0), bad = c(0, 1), gift = c(4, 1), table = c(1, 1), storm = c(1, 2), war = c(1, 5)
#' ))
#' compare_ratings(toy, c(gift = 8, table = 5, storm = 4, war = 1), a = "good", b = "bad")
#' @export
compare_ratings <- function(embedding, ratings, a, b = NULL, measure = "rnd", rating = NULL,
                            word = NULL, level = 0.95, encoding = "utf-8") {
  if (is.numeric(ratings) && !is.null(names(ratings))) {
    ratings <- data.frame(word = names(ratings), rating = as.vector(ratings))
  } else if (is.data.frame(ratings) && is.character(attr(ratings, "row.names"))) {
    ratings <- cbind(index = rownames(ratings), ratings) # they may be the words
  }
  ratings <- if (is.data.frame(ratings)) whole_table_for_python(ratings) else expand(ratings)
  call_with("compare_ratings", environment())
}
