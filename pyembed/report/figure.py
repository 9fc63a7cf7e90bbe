"""The figure of a trend: one panel a target list, on a shared scale."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pyembed._checks import flag
from pyembed._files import PathLike
from pyembed.figures import MOST_NAMED_LINES
from pyembed.figures.canvas import (
    GREEN,
    GREY,
    PALETTE,
    RULE,
    STYLE,
    add_caption,
    add_title,
    add_zero_line,
    grid_of,
    name_directions,
    new_figure,
    save_figure,
)
from pyembed.report.layout import Layout
from pyembed.report.with_reference import REFERENCE_COLUMNS
from pyembed.trend.data import TrendData


def draw_trend(
    trend: TrendData,
    path: PathLike | None,
    reference: Any,
    groups: Sequence[str] | None,
    title: str | None,
    caption: bool,
) -> Figure:
    layout = Layout.of(trend, reference, groups)
    n_panels = len(layout.titles)
    n_rows, n_columns = grid_of(n_panels)
    width = 6.0 if n_panels == 1 else 0.5 + 3.0 * n_columns
    has_legend = layout.rows.line.any() and layout.rows.line.nunique() <= MOST_NAMED_LINES
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, (width + 1.2 if has_legend else width, 0.9 + 2.9 * n_rows))
        panels: list[Axes] = []
        twin = None
        for index, (_, rows) in enumerate(layout.rows.groupby("targets", sort=False)):
            panel = figure.add_subplot(
                n_rows, n_columns, index + 1, sharey=next(iter(panels), None)
            )
            lines = _draw_panel(panel, rows, layout, most_ticks=10 if n_panels == 1 else 6)
            _name_panel(panel, layout.titles[index], layout.subtitles[index])
            if index % n_columns == 0:
                panel.set_ylabel(layout.axis)
                name_directions(panel, layout.groups)
            else:
                panel.tick_params(labelleft=False)
            if layout.reference is not None and rows.reference.notna().any():
                twin = _draw_reference(panel, rows, layout, twin)
            panels.append(panel)
        if has_legend:
            names = list(layout.rows.line.unique())
            figure.legend(lines, names, loc="outside right center", frameon=False)
        if title is not None:
            add_title(figure, title)
        if flag(caption, "caption"):
            text = textwrap.fill(layout.caption, int(width * 17))
            add_caption(figure, text)
        save_figure(figure, path)
    return figure


def point_places(figure: Figure) -> dict[int, tuple[float, float]]:
    """Row of the trend's table -> its point, in per cent from the figure's left and top."""
    places = {}
    for line in figure.findobj(Line2D):
        if (name := line.get_gid() or "").startswith("rows_"):
            to_figure = line.get_transform() - figure.transFigure
            points = 100 * to_figure.transform(line.get_xydata())
            for row, (x, y) in zip(name.split("_")[1:], points, strict=True):
                if np.isfinite(y):
                    places[int(row)] = float(x), float(100 - y)
    return places


def _draw_line(panel: Axes, x: Any, rows: pd.DataFrame, colour: str, style: str) -> Line2D:
    value, low, high = rows.to_numpy(float).T
    panel.fill_between(x, low, high, color=colour, alpha=0.13, linewidth=0)
    panel.vlines(x, low, high, color=colour, alpha=0.55, linewidth=0.9)
    return panel.plot(x, value, style, color=colour, linewidth=1.5, markersize=4.5)[0]


def _draw_panel(panel: Axes, rows: pd.DataFrame, layout: Layout, most_ticks: int) -> list[Line2D]:
    x, lines = np.array(layout.positions), rows.groupby("line", sort=False)
    if len(layout.groups) == 2:
        add_zero_line(panel)
        panel.update_datalim([(x[0], 0)])  # so that each direction's label is on its own side
    # Lines stand a little apart, or their bars would hide each other.
    width = np.ptp(x) / 25 or 1
    shifts = (np.arange(len(lines)) - (len(lines) - 1) / 2) * width / len(lines)
    if len(lines) > MOST_NAMED_LINES:
        thin: dict[str, Any] = {"color": PALETTE[0], "alpha": 0.3, "linewidth": 0.7}
        drawn = [panel.plot(x, own.estimate, ".-", **thin)[0] for _, own in lines]
    else:
        styles = zip(lines, shifts, cycle(PALETTE), cycle("o^DvP"))
        drawn = [
            _draw_line(panel, x + shift, own[["estimate", "low", "high"]], colour, f"{marker}-")
            for (_, own), shift, colour, marker in styles
        ]
        for line, (_, own) in zip(drawn, lines, strict=True):
            line.set_gid(f"rows_{'_'.join(map(str, own.index))}")
    for shift, colour, (_, own) in (
        zip(shifts, cycle(PALETTE), lines) if "unadjusted" in rows else ()
    ):
        style: dict[str, Any] = {"linewidth": 0.9, "markersize": 4, "markerfacecolor": "white"}
        panel.plot(x + shift, own.unadjusted, "o--", color=colour, zorder=1.9, **style)
    step = math.ceil(len(x) / most_ticks)
    panel.set_xticks(x[::step], layout.ticks[::step])
    panel.grid(axis="y", color=RULE, linewidth=0.6)
    panel.set_axisbelow(True)
    panel.margins(x=0.07, y=0.14)
    if len(x) == 1:
        panel.set_xlim(x[0] - 1, x[0] + 1)
    return drawn


def _draw_reference(panel: Axes, rows: pd.DataFrame, layout: Layout, earlier: Axes | None) -> Axes:
    twin = panel.twinx()
    if earlier is not None:
        twin.sharey(earlier)
    _draw_line(
        twin, layout.positions, rows.drop_duplicates("period")[REFERENCE_COLUMNS], GREEN, "s--"
    )
    twin.set_ylabel(str(layout.reference), color=GREEN)
    twin.tick_params(axis="y", colors=GREEN)
    twin.spines.right.set(visible=True, color=GREEN)
    twin.margins(x=0.07, y=0.14)
    return twin


def _name_panel(panel: Axes, title: str, words: str) -> None:
    panel.set_title(title, loc="left", fontsize=10, fontweight="bold", pad=16)
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    panel.annotate(words, (0, 1), (0, 5), fontsize=8, color=GREY, style="italic", **place)
