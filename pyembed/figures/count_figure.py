"""The figure of word counts."""

from __future__ import annotations

from itertools import cycle

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from pyembed._files import PathLike
from pyembed.figures import MOST_NAMED_LINES
from pyembed.figures.canvas import (
    INK,
    PALETTE,
    RULE,
    STYLE,
    add_title,
    grid_of,
    new_figure,
    save_figure,
)
from pyembed.figures.count_layout import CountLayout


def draw_counts(layout: CountLayout, path: PathLike | None, title: str | None) -> Figure:
    panels, names = layout.rows.groupby("panel", sort=False), list(layout.rows.line.unique())
    n_rows, n_columns = grid_of(len(panels))
    height = max(2.9, 0.8 + 0.2 * len(names)) if layout.are_bars else 2.9
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, (max(6.5, 1.2 + 3.4 * n_columns), 0.5 + height * n_rows))
        lines: dict[str, Line2D] = {}
        for index, (name, rows) in enumerate(panels):
            panel = figure.add_subplot(n_rows, n_columns, index + 1)
            panel.set_title(str(name), loc="left", fontsize=10, fontweight="bold")
            if layout.are_bars:
                panel.barh(range(len(rows)), rows.value, color=INK, tick_label=rows.line)
                panel.set(xlabel=layout.axis, ylim=(len(rows) - 0.5, -0.5))
            else:
                lines |= _draw_lines(panel, rows, names, layout)
            panel.grid(axis="x" if layout.are_bars else "y", color=RULE, linewidth=0.6)
            panel.set_axisbelow(True)
        if 0 < len(lines) <= MOST_NAMED_LINES:
            figure.legend(lines.values(), lines, loc="outside right center", frameon=False)
        if title is not None:
            add_title(figure, title)
        save_figure(figure, path)
    return figure


def _draw_lines(
    panel: Axes, rows: pd.DataFrame, names: list[str], layout: CountLayout
) -> dict[str, Line2D]:
    lines = {}
    for name, colour, marker in zip(names, cycle(PALETTE), cycle("o^DvP")):
        if len(own := rows[rows.line == name].sort_values("x")):
            size = 4 if len(own) < 40 else 1.5
            (lines[name],) = panel.plot(
                own.x,
                own.value,
                f"{marker}-",
                color=colour,
                linewidth=1.3,
                markersize=size,
                clip_on=False,
            )
    if layout.ticks:
        panel.set_xticks(layout.positions, layout.ticks)
    else:
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        panel.ticklabel_format(axis="x", useOffset=False)
    panel.set(ylabel=layout.axis, ylim=(0, None))
    return lines
