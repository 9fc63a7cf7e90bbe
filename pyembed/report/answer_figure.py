"""The figure of an answer: a band, steps around an event, rows of estimates, or a scatter."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pyembed._checks import flag, strings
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
    name_directions,
    new_figure,
    save_figure,
)
from pyembed.report.answers import Sketch

_LONGEST_LABEL = 40  # characters


def draw_answer(
    sketch: Sketch,
    path: PathLike | None,
    groups: Sequence[str] | None,
    title: str | None,
    caption: bool,
) -> Figure:
    panels = sketch.rows.groupby("panel", sort=False)
    (n_rows, n_columns), names = grid_of(len(panels)), list(sketch.rows.line.unique())
    colours, has_legend = (
        dict(zip(names, cycle(PALETTE))),
        any(names) and len(names) <= MOST_NAMED_LINES,
    )
    width = (6.0 if len(panels) == 1 else 0.5 + 3.0 * n_columns) + 1.2 * has_legend
    height = 0.7 + 0.22 * max(panels.size().max(), 5) if sketch.kind == "rows" else 2.9
    poles = strings(groups, "groups") if groups is not None and sketch.groups else sketch.groups
    with matplotlib.rc_context(STYLE):
        figure, first, handles = new_figure(path, (width, 0.9 + height * n_rows)), None, {}
        for index, (name, rows) in enumerate(panels):
            shared = {"sharex" if sketch.kind == "rows" else "sharey": first}
            panel = figure.add_subplot(n_rows, n_columns, index + 1, **shared)
            first = first or panel
            for number, (line, own) in enumerate(lines := rows.groupby("line", sort=False)):
                apart = (number - (len(lines) - 1) / 2) * 0.5 / len(lines)
                handles[line] = _DRAWERS[sketch.kind](panel, own, rows, colours[line], apart)
            if sketch.points is not None:
                points = sketch.points[sketch.points.panel == name]
                panel.scatter(
                    points.x,
                    points.estimate,
                    16,
                    "white",
                    edgecolors=list(points.line.map(colours)),
                    zorder=3,
                )
            _finish(panel, sketch, str(name), poles if index % n_columns == 0 else None)
        if has_legend:
            figure.legend(
                handles.values(), map(str, handles), loc="outside right center", frameon=False
            )
        if title is not None:
            add_title(figure, title)
        if flag(caption, "caption"):
            add_caption(figure, textwrap.fill(sketch.caption, int(width * 17)))
        save_figure(figure, path)
    return figure


def _finish(panel: Axes, sketch: Sketch, title: str, poles: Sequence[str] | None) -> None:
    """Only the panels at the left get `poles`."""
    panel.set_title(title, loc="left", fontsize=10, fontweight="bold")
    panel.grid(axis="x" if sketch.kind == "rows" else "y", color=RULE, linewidth=0.6)
    panel.set_axisbelow(True)
    if sketch.kind == "rows":
        add_upright_line(panel, 0)
        panel.set_xlabel(sketch.y_axis)
        panel.xaxis.set_major_locator(MaxNLocator(4))
        return
    panel.set_xlabel(sketch.x_axis)
    panel.ticklabel_format(axis="x", useOffset=False)
    panel.margins(y=0.14)
    if sketch.kind == "steps":
        add_upright_line(panel, -0.5)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    if sketch.kind == "steps" or len(sketch.groups) == 2:
        add_zero_line(panel)
    if poles is not None:
        panel.set_ylabel(sketch.y_axis)
        name_directions(panel, poles)


def _band(panel: Axes, rows: pd.DataFrame, _: pd.DataFrame, colour: str, __: float) -> Any:
    panel.fill_between(rows.x, rows.low, rows.high, color=colour, alpha=0.13, linewidth=0)
    panel.plot(rows.x, rows.estimate.where(rows.is_marked), color=colour, linewidth=3.2)
    return panel.plot(rows.x, rows.estimate, color=colour, linewidth=1.2)[0]


def _steps(panel: Axes, rows: pd.DataFrame, _: pd.DataFrame, colour: str, apart: float) -> Any:
    panel.vlines(rows.x + apart, rows.low, rows.high, color=colour, linewidth=1)
    return panel.plot(rows.x + apart, rows.estimate, "o", color=colour, markersize=4.5)[0]


def _rows(panel: Axes, rows: pd.DataFrame, every: pd.DataFrame, colour: str, apart: float) -> Any:
    labels = pd.Index(every.x.unique())
    places = labels.get_indexer(pd.Index(rows.x)) + apart
    shown = [x if len(x) <= _LONGEST_LABEL else f"{x[: _LONGEST_LABEL - 1]}\u2026" for x in labels]
    panel.set_yticks(range(len(labels)), shown)
    panel.set_ylim(len(labels) - 0.4, -0.6)
    panel.hlines(places, rows.low, rows.high, color=colour, linewidth=1)
    return panel.plot(rows.estimate, places, "o", color=colour, markersize=4.5)[0]


def _scatter(
    panel: Axes, rows: pd.DataFrame, every: pd.DataFrame, colour: str, apart: float
) -> Any:
    """Each period has its own line. They lie on each other if the score errs alike in all."""
    gaps = np.diff(np.unique(every.x))
    x = rows.x + apart * (gaps.min() if len(gaps) else 1)
    panel.plot(x, rows.estimate, "o", color=colour, alpha=0.35, markersize=3, markeredgewidth=0)
    ends = np.array([rows.x.min(), rows.x.max()])
    fitted = (
        np.polyval(np.polyfit(rows.x, rows.estimate, 1), ends) if np.ptp(ends) else ends * np.nan
    )
    return panel.plot(ends, fitted, color=colour, linewidth=1.5)[0]


_DRAWERS = {"band": _band, "steps": _steps, "rows": _rows, "scatter": _scatter}
