"""The figure of several dimensions."""

from __future__ import annotations

import textwrap
from itertools import cycle
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed.figures import MOST_NAMED_LINES
from pyembed.figures.canvas import (
    PALETTE,
    RULE,
    STYLE,
    add_caption,
    add_title,
    add_upright_line,
    add_zero_line,
    grid_of,
    new_figure,
    save_figure,
)
from pyembed.report.dimensions_layout import DimensionsLayout

_MOST_WORDS = 150


def draw_dimensions(layout: DimensionsLayout, path: PathLike | None, title: str | None) -> Figure:
    if len(layout.ticks) > _MOST_WORDS:
        raise InputError(
            f"The figure has room for {_MOST_WORDS} words. Score fewer, or whole lists with `per`."
        )
    panels, names = layout.points.groupby("panel", sort=False), layout.points.line.unique()
    styles = {
        name: {"color": colour, "marker": marker, "markersize": 4, "label": name}
        for name, colour, marker in zip(names, cycle(PALETTE), cycle("o^DvP"))
    }
    if layout.is_over_time:
        n_rows, n_columns = grid_of(len(panels))
        size = max(6.5, 1.5 + 2.8 * n_columns), 0.8 + 2.7 * n_rows
    else:
        n_rows, n_columns = 1, len(panels)
        size = 2 + 1.4 * n_columns, 1.5 + 0.2 * len(layout.ticks)
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, size)
        lines: dict[str, Any] = {}
        for index, (name, points) in enumerate(panels):
            first = next(iter(figure.axes), None)
            panel = figure.add_subplot(n_rows, n_columns, index + 1, sharex=first, sharey=first)
            panel.set_title(str(name), loc="left", fontsize=9)
            draw = _draw_trends if layout.is_over_time else _draw_words
            draw(panel, points, styles, layout)
            panel.grid(axis="y", color=RULE, linewidth=0.6)
            panel.tick_params(labelleft=index % n_columns == 0)
            lines |= {x: line for line, x in zip(*panel.get_legend_handles_labels(), strict=True)}
        if 0 < len(lines) <= MOST_NAMED_LINES:
            figure.legend(lines.values(), lines, loc="outside right center", frameon=False)
        if layout.is_over_time:
            figure.supylabel(layout.axis, fontsize=9)
            add_caption(figure, textwrap.fill(layout.caption, int(17 * size[0])))
        else:
            figure.supxlabel(layout.axis, fontsize=9)
        if title is not None:
            add_title(figure, title)
        save_figure(figure, path)
    return figure


def _draw_words(
    panel: Axes, points: pd.DataFrame, styles: dict[Any, Any], layout: DimensionsLayout
) -> None:
    add_upright_line(panel, 0)
    for name, own in points.groupby("line", sort=False):
        panel.plot(own.estimate, own.position, linestyle="", **styles[name])
    panel.set_yticks(layout.positions, layout.ticks)
    panel.set_ylim(len(layout.ticks) - 0.5, -0.5)
    panel.margins(x=0.1)
    panel.locator_params(axis="x", nbins=4)


def _draw_trends(
    panel: Axes, points: pd.DataFrame, styles: dict[Any, Any], layout: DimensionsLayout
) -> None:
    add_zero_line(panel)
    for name, own in points.groupby("line", sort=False):
        panel.plot(own.position, own.estimate, linewidth=1.3, **styles[name])
        if len(styles) <= MOST_NAMED_LINES:
            bounds, colour = (own.position, own.low, own.high), styles[name]["color"]
            panel.fill_between(*bounds, color=colour, alpha=0.13, linewidth=0)
            panel.vlines(*bounds, color=colour, alpha=0.55, linewidth=0.8)
    panel.set_xticks(layout.positions, layout.ticks)
    panel.margins(x=0.08)
