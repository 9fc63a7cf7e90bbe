#' @rdname answers
#' @export
plot.pyembed_answer <- function(x, groups = NULL, title = NULL, caption = TRUE, ...) {
  refuse_others(..., .function = "plot", .hints = c(path = "Save it with ggplot2::ggsave()."))
  sketch <- require_as_made(x)$sketch
  if (!is.null(groups) && length(groups) != 2) {
    abort("`groups` must be a name for `a` and `b`, such as c(\"women\", \"men\").")
  }
  rows <- sketch$rows
  lines <- union(intersect(x$trend[["subgroups"]], rows$line), rows$line)
  panels <- unique(rows$panel)
  as_factors <- function(table) {
    table$line <- factor(table$line, lines)
    table$panel <- factor(table$panel, panels)
    table
  }
  rows <- as_factors(rows)
  # Lines stand a little apart, or their bars would hide each other.
  rows$apart <- (as.integer(rows$line) - (length(lines) + 1) / 2) * 0.5 / length(lines)
  poles <- if (length(sketch$groups)) groups %||% sketch$groups
  is_rows <- sketch$kind == "rows"
  figure <- switch(sketch$kind,
    band = band_figure(rows, as_factors(sketch$points), poles),
    steps = steps_figure(rows, poles),
    rows = rows_figure(rows),
    scatter = scatter_figure(rows)
  )
  axes <- lapply(sketch[c("x_axis", "y_axis")], function(label) if (nzchar(label)) label)
  figure +
    ggplot2::facet_wrap(
      "panel",
      ncol = if (length(panels) == 4) 2 else 3, scales = if (is_rows) "free_y" else "fixed"
    ) +
    ggplot2::scale_colour_manual(
      NULL,
      values = rep_len(line_colours, length(lines)),
      aesthetics = c("colour", if (sketch$kind == "band") "fill"),
      guide = if (length(lines) %in% 2:20) "legend" else "none"
    ) +
    ggplot2::labs(
      x = axes[[1 + is_rows]], y = axes[[2 - is_rows]], title = title,
      caption = if (isTRUE(caption)) paste(strwrap(sketch$caption, 100), collapse = "\n")
    ) +
    figure_theme()
}

band_figure <- function(rows, points, poles) {
  band <- ggplot2::aes(ymin = .data$low, ymax = .data$high, fill = .data$line)
  coloured <- ggplot2::aes(colour = .data$line)
  clear <- rows
  clear$estimate[!rows$is_marked] <- NA
  ggplot2::ggplot(rows, ggplot2::aes(.data$x, .data$estimate)) +
    direction_layers(poles, rows$panel[1]) +
    ggplot2::geom_ribbon(band, alpha = 0.13, na.rm = TRUE) +
    ggplot2::geom_line(coloured, linewidth = 0.5, na.rm = TRUE) +
    ggplot2::geom_line(coloured, clear, linewidth = 1.4, na.rm = TRUE, show.legend = FALSE) +
    ggplot2::geom_point(coloured, points, shape = 21, fill = "white", show.legend = FALSE) +
    ggplot2::scale_y_continuous(expand = c(0.14, 0))
}

steps_figure <- function(rows, poles) {
  bar <- ggplot2::aes(ymin = .data$low, ymax = .data$high, colour = .data$line)
  directions <- direction_layers(poles, rows$panel[1], c("Up: closer to", "Down: closer to"))
  ggplot2::ggplot(rows, ggplot2::aes(.data$x + .data$apart, .data$estimate)) +
    (directions %||% zero_line()) +
    upright_line(-0.5) +
    ggplot2::geom_linerange(bar, na.rm = TRUE) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$line), size = 1.8, na.rm = TRUE) +
    ggplot2::scale_x_continuous(breaks = function(ends) unique(round(pretty(ends)))) +
    ggplot2::scale_y_continuous(expand = c(0.14, 0))
}

# Each panel has its own labels, in its own order.
rows_figure <- function(rows) {
  keys <- paste(as.integer(rows$panel), rows$x)
  places <- match(keys, unique(keys[order(rows$panel)]))
  rows$place <- places + rows$apart
  labels <- rows$x[!duplicated(places)]
  labels <- ifelse(nchar(labels) > 40, paste0(substr(labels, 1, 37), "..."), labels)
  bar <- ggplot2::aes(xmin = .data$low, xmax = .data$high)
  ggplot2::ggplot(rows, ggplot2::aes(.data$estimate, .data$place, colour = .data$line)) +
    upright_line(0) +
    (if (!all(is.na(rows$low))) ggplot2::geom_linerange(bar, na.rm = TRUE)) +
    ggplot2::geom_point(size = 1.8, na.rm = TRUE) +
    ggplot2::scale_x_continuous(n.breaks = 4) +
    ggplot2::scale_y_reverse(breaks = unique(places), labels = labels, expand = c(0, 0.6))
}

# Each period has its own line. They lie on each other if the score errs alike in all.
scatter_figure <- function(rows) {
  gaps <- diff(sort(unique(rows$x)))
  rows$shifted <- rows$x + rows$apart * if (length(gaps)) min(gaps) else 1
  ggplot2::ggplot(rows, ggplot2::aes(.data$x, .data$estimate, colour = .data$line)) +
    ggplot2::geom_point(ggplot2::aes(.data$shifted), alpha = 0.35, size = 1, na.rm = TRUE) +
    ggplot2::geom_smooth(method = "lm", formula = y ~ x, se = FALSE, linewidth = 0.7, na.rm = TRUE)
}
