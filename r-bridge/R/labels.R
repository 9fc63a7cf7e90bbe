#' A trend of any score
#'
#' Makes a trend of scores that came from elsewhere, such as a dictionary, a classifier or a
#' language model.
#'
#' @param corpus Dated texts. Or a trend from this function, or a corrected one, which keeps its
#'   scores. It also keeps its periods, subgroups and clusters, but for those that you give.
#' @param score Columns of the corpus, or a number for each document. Every document then counts the
#'   same. Or a table of [score_uses()], with your own numbers in its column `score`. Each word of a
#'   list then counts the same, and is compared with itself.
#' @param seed For the bands of [smooth()], and to pool clusters where there are over 20,000.
#' @inheritParams bias_over_time
#' @return A trend, as from [bias_over_time()].
#' @seealso [validate()], [score_uses()].
#' @examples
#' texts <- subset(load_sotu(), year >= 1990)
#' texts$jobs <- lengths(gregexpr("jobs", texts$text))
#' as_trend(texts, "jobs", 20)
#' @export
as_trend <- function(corpus, score = NULL, periods = NULL, by = NULL, cluster = NULL, adjust = NULL,
                     level = 0.95, seed = 1, step = NULL, breaks = NULL, text = NULL, time = NULL,
                     progress = TRUE) {
  call_for_trend("as_trend", environment(), score = score_for_python)
}

score_for_python <- function(x) {
  if (!is.data.frame(x) || ncol(x) == 1) {
    return(variable_for_python(x, "score"))
  }
  columns <- Filter(is.atomic, as.list(x))
  places <- tolower(trimws(names(columns))) %in% c("document", "token_number")
  columns[places] <- lapply(columns[places], function(at) {
    at <- suppressWarnings(as.numeric(as.character(at)))
    ifelse(at < 1, 0.5, at - 1) # to the core, -1 would mean the whole document
  })
  whole_table_for_python(columns)
}

#' Check a score against labelled passages
#'
#' `sample_passages()` draws passages at random, and writes them on a sheet for coders. Every list,
#' period and subgroup gets the same number. The sheet is shuffled, and shows no score, date or
#' other variable. `validate()` compares the score with their labels, and corrects the trend by
#' them.
#'
#' @param n How many passages.
#' @param path A file that ends in .xlsx, .csv or .tsv. One that holds labels is never replaced.
#' @param after The sheets drawn before, labelled or not. The new passages add to theirs. Without
#'   it, the same trend and `seed` always give the same passages.
#' @param seed For the draw. [set.seed()] has no effect.
#' @param encoding Of sheets that are text files.
#' @param progress Whether to say how wide the intervals will be.
#' @param sheets The sheets as they came back: files, a folder or a data frame, or a list of those,
#'   which may be named by coder. They may be sorted and partly filled, with a column or a file for
#'   each coder. A passage's label is the mean of its coders'. If the ids are those of the corpus's
#'   own column `id`, the labels get agreement only.
#' @param scale The lowest and highest number, as in `c(1, 5)`; the labels in rising order; or their
#'   numbers by name, as in `c(against = -1, neutral = 0, favour = 1, unclear = NA)`. Words other
#'   than yes and no need it.
#' @param labelled_by `"people"` or `"model"`, for the table, methods and report.
#' @inheritParams decompose
#' @return `sample_passages()` gives a row for each period: `n_labels`, with any earlier ones;
#'   `margin`, half the width of its interval in standard deviations of the labels; and
#'   `margin_if_good`, that for a score which correlates with the labels at 0.8.
#'
#'   `validate()` gives one of the [answers], with these parts.
#'   * `agreement`: Krippendorff's alpha between the coders, and the correlation of the score with
#'     their mean label.
#'   * `drift`: among passages with the same label, how the score differs over time and between
#'     subgroups.
#'   * `passages`: each labelled one, starting where score and label disagree most.
#'   * `trend`: the one that was validated. Its table, methods and report now say so.
#'   * `corrected`: the trend of the labels, which holds however bad the score is.
#' @seealso [as_trend()].
#' @references
#' Angelopoulos, A. N., Duchi, J. C. and Zrnic, T. (2023). PPI++: Efficient prediction-powered
#' inference. arXiv 2311.01453.
#' @examples
#' texts <- subset(load_sotu(), year >= 1990)
#' trend <- bias_over_time(texts, "work", "women", "men", 20, model = "counts")
#' sample_passages(trend, 200, path <- tempfile(fileext = ".csv"), progress = FALSE)
#' sheet <- read.csv(path, encoding = "UTF-8")
#' names(sheet)[1] <- "id" # some systems put the file's byte-order mark before it
#' sheet$label <- grepl("famil|child", sheet$passage) # in place of coders
#' validate(trend, sheet, labelled_by = "model")$corrected
#' @export
validate <- function(x, sheets, scale = NULL, labelled_by = NULL, encoding = "utf-8") {
  as_scale <- function(x) {
    if (is.null(names(x))) x else lapply(x, function(number) if (!anyNA(number)) number)
  }
  convert <- list(x = trend_for_python, sheets = sheets_for_python, scale = as_scale)
  about_trend(call_with("validate", environment(), convert, "Trend.validate"), x)
}

#' @rdname validate
#' @export
sample_passages <- function(x, n, path, after = NULL, seed = 1, encoding = "utf-8",
                            progress = TRUE) {
  convert <- list(x = trend_for_python, after = sheets_for_python)
  margins <- call_with("sample_passages", environment(), convert, "Trend.sample_passages")
  in_subgroup_order(margins, x[["subgroups"]])
}

sheets_for_python <- function(x) {
  if (!is.data.frame(x)) {
    return(if (is.list(x) || length(x) > 1) lapply(x, sheets_for_python) else expand(x))
  }
  # As in a file, where the id 12 is not 12.0.
  whole_table_for_python(lapply(x, function(cells) {
    is_whole <- is.numeric(cells) && all(cells %% 1 == 0, na.rm = TRUE)
    if (is_whole) ifelse(is.na(cells), "", sprintf("%.0f", as.double(cells))) else cells
  }))
}

#' @export
`$.pyembed_validation` <- function(x, name) {
  if (name == "corrected" && is.null(x[[name]])) {
    abort("There is no corrected trend. ", x[["not_random"]])
  }
  x[[name]]
}
