# Not imported, since loading ggplot2 would slow every script that draws nothing.
utils::globalVariables(".data")

ink <- "#1b4f82"
rust <- "#c0561b"
grey <- "#555555"

#' Draw a trend
#'
#' One panel for each target list, on a shared scale. Save it with [ggplot2::ggsave()].
#'
#' @param x A result of [bias_over_time()].
#' @param groups What to call `a` and `b`, such as `c("women", "men")`. By default, their first
#'   words.
#' @param title A title.
#' @param caption Whether to state the method under the figure.
#' @param ... Not used.
#' @return A ggplot.
#' @examples
#' early <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(1, 3)))
#' late <- as_embedding(rbind(she = c(1, 0), he = c(0, 1), pilot = c(2, 3)))
#' trend <- bias_over_time(list(`1900` = early, `1950` = late), "pilot", a = "she", b = "he")
#' plot(trend, groups = c("women", "men"))
#' @export
plot.pyembed_trend <- function(x, groups = NULL, title = NULL, caption = TRUE, ...) {
  layout <- check_format(x)$layout
  groups <- if (is.null(groups)) layout$groups else groups
  if (!is.character(groups) || length(groups) != 2) {
    abort('`groups` must be two names, such as c("women", "men").')
  }
  if (...length()) {
    abort("A trend's plot takes `groups`, `title` and `caption`. Change the rest with ggplot2's +.")
  }
  panels <- trimws(paste0(layout$titles, "\n", layout$subtitles))
  rows <- x$table
  rows$position <- layout$positions[match(rows$period, x$periods$period)]
  rows$panel <- factor(panels[match(rows$targets, unique(x$words$targets))], panels)
  directions <- data.frame(
    panel = factor(panels[1], panels), y = c(Inf, -Inf), vjust = c(1.5, -0.7),
    label = paste(c("Above 0: closer to", "Below 0: closer to"), groups)
  )
  step <- ceiling(length(layout$ticks) / if (length(panels) == 1) 10 else 6)
  ticks <- seq(1, length(layout$ticks), by = step)
  ggplot2::ggplot(rows, ggplot2::aes(.data$position, .data$estimate)) +
    series_layers(rows) +
    ggplot2::geom_text(
      ggplot2::aes(-Inf, .data$y, label = .data$label, vjust = .data$vjust), directions,
      hjust = -0.04, size = 2.8, colour = grey
    ) +
    ggplot2::facet_wrap("panel", ncol = if (length(panels) == 4) 2 else 3) +
    ggplot2::scale_x_continuous(
      breaks = layout$positions[ticks], labels = sub("\u2013", "-", layout$ticks[ticks]),
      expand = c(0.07, 0)
    ) +
    ggplot2::scale_y_continuous(expand = c(0.14, 0)) +
    ggplot2::labs(
      x = NULL, y = layout$axis, title = title,
      caption = if (isTRUE(caption)) paste(strwrap(layout$caption, 100), collapse = "\n")
    ) +
    figure_theme()
}

series_layers <- function(rows) {
  interval <- ggplot2::aes(ymin = .data$low, ymax = .data$high)
  has_intervals <- !all(is.na(rows$low))
  is_series <- length(unique(rows$period)) > 1
  list(
    ggplot2::geom_hline(yintercept = 0, colour = grey, linetype = "dashed", linewidth = 0.3),
    if (has_intervals) ggplot2::geom_ribbon(interval, fill = ink, alpha = 0.13, na.rm = TRUE),
    if (has_intervals) ggplot2::geom_linerange(interval, colour = ink, alpha = 0.55, na.rm = TRUE),
    if (is_series) ggplot2::geom_line(colour = ink, linewidth = 0.7),
    ggplot2::geom_point(colour = ink, size = 1.8)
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
