#' A score for each use of a word
#'
#' Scores each use of the `targets` by how far it leans to `a` or to `b`. Positive means `a`. The
#' result can go straight into [lm()] or fixest; cluster its errors by `document`.
#'
#' @param corpus A corpus, anything that [as_corpus()] takes, or a study with a shared fit, which is
#'   its own model. A use's score is then what the word's would be, to first order, if all its uses
#'   had these neighbours.
#' @param model `"masked"`, the default, hides the use, and gives an encoder's log odds that a word
#'   of `a` stands there rather than one of `b`. `"contextual"` measures the encoder's vector, and
#'   `"alc"` its a la carte vector. `"counts"` is the mean, over the use's neighbours, of their log
#'   odds of standing near `a` rather than `b` in this corpus. The encoders need
#'   `install_pyembed("contextual")`.
#' @param ... For the encoders: `encoder`, a name on the Hugging Face hub or a folder; `revision`;
#'   `characters` of text on each side (160); `neutral`, sentences with `{}` for the word, which
#'   give the baseline; `device`; and `precision`, `"float32"` or `"bfloat16"`. For `"masked"` also
#'   `max_pieces` in a group's word, and for `"contextual"` the `layer`. For `"counts"`,
#'   `window`. For `"alc"`, the options of [train_alc()].
#' @param per `"use"` for a row for each use; `"document"` for each list and document, with the
#'   mean of its uses; or columns of the corpus, such as `"speaker"`, for each list and value.
#' @param cluster For the errors of a variable's values, as in [train_study()]. By default, a
#'   study's own.
#' @param max_uses A word with more uses is sampled with `seed`, evenly over years and documents. By
#'   default that is 1,000 for the encoders, and there is no limit otherwise. `Inf` takes all.
#' @param seed For the sample. [set.seed()] has no effect.
#' @param workers The cores that an encoder uses, by default all. The numbers are the same with any.
#' @param cache A folder that keeps an encoder's work, so that other groups, periods or measures do
#'   not repeat it. Without one, that is kept until R ends.
#' @inheritParams measure_bias
#' @inheritParams read_corpus
#' @return A data frame with columns `targets`, `word` and `score`; for an encoder, `baseline` (the
#'   score in neutral sentences); `weight` (how many uses the row stands for); `document`,
#'   `token_number` (the use's place in it), `year` and any `date`; the document's variables; and
#'   `passage`. Its attributes have the `settings`, and the words that were `dropped`.
#'
#'   For a variable: `targets`, the variable, `estimate`, `std_error`, `low`, `high` (at 95%),
#'   `p_value`, `shrunk` and `shrunk_error` (the estimate drawn towards the others, by which to
#'   rank), `n_uses` and `n_documents`. Each word is compared with itself.
#' @seealso [bias_over_time()]; [ceat_test()]
#' @references
#' Card et al. (2022). Computational analysis of 140 years of US political speeches reveals more
#' positive but increasingly polarized framing of immigration. Proceedings of the National Academy
#' of Sciences 119.
#' @examples
#' texts <- c("She sews.", "He sails.", "The mate sews.", "The mate sails.")
#' score_uses(texts, "mate", a = "she", b = "he", model = "counts")
#' @export
score_uses <- function(corpus, targets, a = NULL, b = NULL, ..., model = NULL, groups = NULL,
                       measure = "rnd", normalize = NULL, per = "use", cluster = NULL,
                       max_uses = NULL, seed = 1, workers = NULL, cache = NULL, progress = TRUE) {
  is_study <- inherits(corpus, "pyembed_study")
  texts <- if (is_study) corpus[["corpus"]] else as_corpus(corpus, progress = progress)
  if (!isTRUE(per %in% c("use", "document"))) {
    with_their_labels <- function(x) {
      if (is.null(texts)) {
        return(x)
      }
      named <- tolower(trimws(names(texts$metadata))) %in% tolower(trimws(per))
      texts$metadata[named] <- lapply(texts$metadata[named], with_labels)
      if (is_study) replace(x, "corpus", list(texts)) else whole_corpus(texts)
    }
    convert <- list(corpus = with_their_labels, cluster = study_arguments(progress)$cluster)
    values <- call_with("score_uses", environment(), convert)
    return(as_estimates(values, NULL, data.frame(nobs = sum(values$n_uses), conf.level = 0.95)))
  }
  without_variables <- function(x) {
    if (!is_study) {
      return(whole_corpus(texts, NULL))
    }
    if (!is.null(texts)) x$corpus$metadata <- texts$metadata[0]
    x
  }
  uses <- call_with("score_uses", environment(), list(corpus = without_variables))
  places <- intersect(c("document", "token_number"), names(uses))
  uses[places] <- uses[places] + 1L
  # The variables stay in R, and so keep their classes.
  own <- as.list(texts$metadata[uses$document, , drop = FALSE])
  for (name in intersect(c("year", "date"), intersect(names(own), names(uses)))) {
    if (identical(as.character(own[[name]]), as.character(uses[[name]]))) own[[name]] <- NULL
  }
  names(own) <- paste0(names(own), ifelse(names(own) %in% names(uses), "_of_document", ""))
  columns <- as.list(uses)
  last <- names(uses) == "passage"
  table <- list2DF(c(columns[!last], own, columns[last]))
  notes <- intersect(c("settings", "dropped", "matches"), names(attributes(uses)))
  attributes(table)[notes] <- attributes(uses)[notes]
  table
}

#' The WEAT in context
#'
#' Tests whether `x` lies closer to `a`, and `y` to `b`, in an encoder's reading of the corpus. One
#' use of every word is drawn, and the WEAT's effect size is worked out from their vectors. That is
#' done `draws` times, and the effect sizes are combined as in a random-effects meta-analysis (CEAT;
#' Guo and Caliskan 2021).
#'
#' @param x,y,a,b Word lists: two of targets, and two of groups.
#' @param ... Options of the encoder, as in [score_uses()] with the model `"contextual"`.
#' @param draws How often a use of every word is drawn.
#' @param cluster As in [train_study()].
#' @param replicates For the interval, the clusters are drawn with replacement this often.
#' @param max_uses A word with more uses is sampled.
#' @inheritParams score_uses
#' @inheritParams bias_over_time
#' @return A data frame of one row: `estimate`, `std_error`, `low`, `high`, `p_value`, `df`,
#'   `spread` (the standard deviation of the draws' effect sizes), `n_uses`, `n_clusters` and
#'   `cluster`, which names them.
#' @seealso [weat_test()]
#' @references
#' Guo, W. and Caliskan, A. (2021). Detecting emergent intersectional biases: Contextualized word
#' embeddings contain a distribution of human-like biases. Proceedings of AIES.
#' @examples
#' \dontrun{
#' # This downloads an encoder, and takes a few minutes.
#' ceat_test(load_sotu(), c("home", "family"), c("business", "wages"), "women", "men")
#' }
#' @export
ceat_test <- function(corpus, x, y, a, b, ..., cluster = NULL, draws = 1000, replicates = 200,
                      max_uses = 100, level = 0.95, seed = 1, workers = NULL, cache = NULL,
                      progress = TRUE) {
  found <- call_with("ceat_test", environment(), study_arguments(progress))
  about <- data.frame(nobs = found$n_uses, n_clusters = found$n_clusters, conf.level = level)
  as_estimates(found, "CEAT effect size", about)
}

#' A word's senses by period
#'
#' Sorts a word's uses into senses with an encoder, and gives each sense's share by period. The
#' senses are clusters, which any word has. Read their passages to see whether they differ in
#' meaning, or only in grammar or subject.
#'
#' @param corpus Dated texts or a table of uses, as in [semantic_change()].
#' @param word A word, a phrase, or forms pooled as in `"plane|planes"`.
#' @param ... As in [semantic_change()] with the model `"contextual"`.
#' @param n_senses From 2 to 7. By default the number, up to 6, that parts the uses best by their
#'   silhouette.
#' @param senses The result of `word_senses()`.
#' @param title The figure's title.
#' @inheritParams score_uses
#' @inheritParams train_study
#' @return A data frame with columns `word`, `sense` (1 is the commonest), `period`, `n_uses`,
#'   `share`, `passage` (the sense's most typical use in that period) and `similarity` (of that use
#'   to the sense's mean); or a ggplot of it.
#' @seealso [semantic_change()].
#' @references
#' Giulianelli, M., Del Tredici, M. and Fernández, R. (2020). Analysing lexical semantic change with
#' contextualised word representations. Proceedings of ACL.
#' @examples
#' \dontrun{
#' # This downloads an encoder, and takes a few minutes.
#' plot_senses(word_senses(load_sotu(), "power", periods = 50))
#' }
#' @export
word_senses <- function(corpus, word, periods = NULL, ..., n_senses = NULL, seed = 1,
                        workers = NULL, cache = NULL, progress = TRUE) {
  call_with("word_senses", environment(), uses_or_study_arguments(progress))
}

#' @rdname word_senses
#' @export
plot_senses <- function(senses, title = NULL) {
  table <- if (is.data.frame(senses)) whole_table_for_python(senses)
  layout <- call_core("sense_layout", senses = table, title = title)
  rows <- layout$rows
  rows[c("label", "tick")] <- lapply(rows[c("label", "tick")], function(x) factor(x, unique(x)))
  ggplot2::ggplot(rows, ggplot2::aes(.data$tick, .data$share, fill = .data$label)) +
    ggplot2::geom_col(width = 0.75, colour = "white", linewidth = 0.3) +
    ggplot2::scale_fill_manual(NULL, values = line_colours) +
    ggplot2::scale_y_continuous(expand = c(0, 0)) +
    ggplot2::labs(x = NULL, y = "Share of the uses, %", title = layout$title) +
    figure_theme() +
    ggplot2::theme(legend.position = "right", legend.key.spacing.y = ggplot2::unit(6, "pt"))
}

# As `study_arguments`, but the corpus may be a table of uses, whose characters count from 1.
uses_or_study_arguments <- function(progress) {
  convert <- study_arguments(progress)
  as_texts <- convert$corpus
  convert$corpus <- function(x) {
    columns <- if (is.data.frame(x)) tolower(trimws(names(x)))
    if (!("word" %in% columns && any(c("start", "end") %in% columns))) {
      return(as_texts(x))
    }
    x <- as.list(x)
    x[columns == "start"] <- lapply(x[columns == "start"], function(at) {
      suppressWarnings(as.numeric(as.character(at))) - 1
    })
    with_levels(Filter(is.atomic, x))
  }
  convert
}
