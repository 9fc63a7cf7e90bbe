# Not imported, since loading ggplot2 would slow every script that draws nothing.
utils::globalVariables(".data")

ink <- "#1b4f82"
rust <- "#c0561b"
grey <- "#555555"
green <- "#2a7f4f"
line_colours <- c(ink, rust, "#7b4ea3", "#b08900", "#2b9bb3", "#b83a6b", grey)

#' Draw a trend
#'
#' One panel for each target list, on a shared scale. Save it with [ggplot2::ggsave()].
#'
#' @param x A result of [bias_over_time()].
#' @param groups What to call `a` and `b`, such as `c("women", "men")`. By default, their first
#'   words.
#' @param reference An outside series for a second axis, as in [compare()]. Both lines then keep to
#'   the words that it has in every period. It may also have only `year`, numbers, `low` and `high`.
#' @param title A title.
#' @param caption Whether to state the method under the figure.
#' @param ... Not used.
#' @return A ggplot.
#' @seealso [report()], [compare()].
#' @examples
#' early <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(1, 3)))
#' late <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(2, 3)))
#' trend <- bias_over_time(list(`1900` = early, `1950` = late), "pilot", a = "she", b = "he")
#' plot(trend, groups = c("women", "men"))
#' @export
plot.pyembed_trend <- function(x, groups = NULL, title = NULL, caption = TRUE, reference = NULL,
                               ...) {
  refuse_others(..., .function = "plot", .hints = c(path = "Save it with ggplot2::ggsave()."))
  layout <- require_unedited(x)$layout
  if (!is.null(reference) || !is.null(groups)) {
    layout <- call_core(
      "trend_layout",
      trend = trend_for_python(x), reference = reference_for_python(reference), groups = groups
    )
  }
  panels <- trimws(paste0(layout$titles, "\n", layout$subtitles))
  rows <- in_subgroup_order(layout$rows, x[["subgroups"]])
  rows$line <- factor(rows$line, unique(rows$line))
  rows$middle <- layout$positions[match(rows$period, unique(rows$period))]
  # Lines stand a little apart, or their bars would hide each other.
  apart <- (as.integer(rows$line) - (nlevels(rows$line) + 1) / 2) / nlevels(rows$line)
  span <- diff(range(rows$middle))
  rows$position <- rows$middle + apart * if (span > 0) span / 25 else 1
  rows$panel <- factor(panels[match(rows$targets, unique(rows$targets))], panels)
  step <- ceiling(length(layout$ticks) / if (length(panels) == 1) 10 else 6)
  ticks <- seq(1, length(layout$ticks), by = step)
  second <- if (!is.null(layout$reference)) reference_layers(rows, layout$reference)
  ggplot2::ggplot(rows, ggplot2::aes(.data$position, .data$estimate)) +
    direction_layers(layout$groups, rows$panel[1]) +
    unadjusted_layers(rows) +
    series_layers(rows) +
    second$layers +
    ggplot2::facet_wrap("panel", ncol = if (length(panels) == 4) 2 else 3) +
    ggplot2::scale_x_continuous(
      breaks = layout$positions[ticks], labels = sub("\u2013", "-", layout$ticks[ticks]),
      expand = c(0.07, if (span > 0) 0 else 0.7)
    ) +
    ggplot2::scale_y_continuous(
      expand = c(0.14, 0), sec.axis = second$axis %||% ggplot2::waiver()
    ) +
    ggplot2::labs(
      x = NULL, y = layout$axis, title = title,
      caption = if (isTRUE(caption)) paste(strwrap(layout$caption, 100), collapse = "\n")
    ) +
    figure_theme() +
    ggplot2::theme(
      axis.title.y.right = ggplot2::element_text(colour = green),
      axis.text.y.right = ggplot2::element_text(colour = green)
    )
}

zero_line <- function() {
  ggplot2::geom_hline(yintercept = 0, colour = grey, linetype = "dashed", linewidth = 0.3)
}

upright_line <- function(at) {
  ggplot2::geom_vline(xintercept = at, colour = grey, linetype = "dashed", linewidth = 0.3)
}

direction_layers <- function(groups, panel, words = c("Above 0: closer to", "Below 0: closer to")) {
  if (length(groups) != 2) {
    return(NULL)
  }
  directions <- data.frame(
    panel = panel, y = c(Inf, -Inf), vjust = c(1.5, -0.7),
    label = paste(words, groups)
  )
  list(zero_line(), ggplot2::geom_text(
    ggplot2::aes(-Inf, .data$y, label = .data$label, vjust = .data$vjust), directions,
    hjust = -0.04, size = 2.8, colour = grey
  ))
}

unadjusted_layers <- function(rows) {
  if (is.null(rows[["unadjusted"]]) || nlevels(rows$line) > 20) {
    return(NULL)
  }
  raw <- ggplot2::aes(y = .data$unadjusted, colour = .data$line)
  list(
    if (length(unique(rows$period)) > 1) {
      ggplot2::geom_line(raw, linewidth = 0.4, linetype = "dashed", na.rm = TRUE)
    },
    ggplot2::geom_point(raw, shape = 21, fill = "white", size = 1.5, na.rm = TRUE)
  )
}

series_layers <- function(rows) {
  band <- ggplot2::aes(ymin = .data$low, ymax = .data$high, fill = .data$line)
  bar <- ggplot2::aes(ymin = .data$low, ymax = .data$high, colour = .data$line)
  coloured <- ggplot2::aes(colour = .data$line)
  if (nlevels(rows$line) > 20) { # too many to name, or to give bands
    thin <- ggplot2::aes(group = .data$line)
    return(ggplot2::geom_line(thin, colour = ink, alpha = 0.3, linewidth = 0.3, na.rm = TRUE))
  }
  has_intervals <- !all(is.na(rows$low))
  list(
    if (has_intervals) ggplot2::geom_ribbon(band, alpha = 0.13, na.rm = TRUE),
    if (has_intervals) ggplot2::geom_linerange(bar, alpha = 0.55, na.rm = TRUE),
    if (length(unique(rows$period)) > 1) {
      ggplot2::geom_line(coloured, linewidth = 0.7, na.rm = TRUE)
    },
    ggplot2::geom_point(coloured, size = 1.8, na.rm = TRUE),
    ggplot2::scale_colour_manual(
      NULL,
      values = rep_len(line_colours, nlevels(rows$line)),
      aesthetics = c("colour", if (has_intervals) "fill"),
      guide = if (nlevels(rows$line) > 1) "legend" else "none"
    )
  )
}

# ggplot2 has one scale a panel, so the reference is stretched over the range of the estimates.
reference_layers <- function(rows, label) {
  columns <- c("reference", "reference_low", "reference_high")
  from <- range(rows[columns], na.rm = TRUE)
  to <- range(rows[c("estimate", "low", "high")], 0, na.rm = TRUE)
  slope <- diff(to) / if (diff(from) > 0) diff(from) else 1
  own <- rows[!duplicated(rows[c("panel", "period")]) & !is.na(rows$reference), ]
  own[c("estimate", "low", "high")] <- to[1] + (own[columns] - from[1]) * slope
  own$position <- own$middle
  band <- ggplot2::aes(ymin = .data$low, ymax = .data$high)
  list(
    axis = ggplot2::sec_axis(function(y) from[1] + (y - to[1]) / slope, label),
    layers = list(
      if (!all(is.na(own$low))) ggplot2::geom_ribbon(band, own, fill = green, alpha = 0.13),
      ggplot2::geom_line(data = own, colour = green, linewidth = 0.7, linetype = "dashed"),
      ggplot2::geom_point(data = own, colour = green, size = 1.8, shape = 15)
    )
  )
}

figure_theme <- function() {
  ggplot2::theme_classic(base_size = 10) +
    ggplot2::theme(
      axis.line = ggplot2::element_line(colour = grey, linewidth = 0.3),
      panel.grid.major.y = ggplot2::element_line(colour = "#e6e6e6", linewidth = 0.3),
      panel.spacing = ggplot2::unit(1, "lines"),
      strip.background = ggplot2::element_blank(),
      strip.text = ggplot2::element_text(hjust = 0, size = 9),
      plot.title = ggplot2::element_text(face = "bold"),
      plot.title.position = "plot",
      plot.caption = ggplot2::element_text(hjust = 0, colour = grey),
      plot.caption.position = "plot"
    )
}
