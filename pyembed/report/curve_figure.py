"""The specification curve."""

from __future__ import annotations

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pyembed._files import PathLike
from pyembed.figures.canvas import (
    GREY,
    INK,
    RULE,
    STYLE,
    add_caption,
    add_title,
    add_zero_line,
    grid_of,
    new_figure,
    save_figure,
)
from pyembed.report.curve import curve_layout
from pyembed.trend.data import RobustnessData

_CAPTION = "Each column is one specification. A filled point's interval leaves out zero."


def draw_curve(result: RobustnessData, path: PathLike | None) -> Figure:
    layout = curve_layout(result.table, result.varied)
    names = layout["points"].panel.unique()
    n_rows, n_columns = grid_of(len(names))
    height = max(3.2, 0.36 * layout["labels"].label.nunique())
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, (1.5 + 3.8 * n_columns, 0.7 + height * n_rows))
        for index, name in enumerate(names):
            panel = figure.add_subplot(n_rows, n_columns, index + 1)
            panel.set_title(name, loc="left", fontsize=9)
            _draw_panel(panel, **{part: x[x.panel == name] for part, x in layout.items()})
        add_title(figure, result.title)
        add_caption(figure, _CAPTION)
        save_figure(figure, path)
    return figure


def _draw_panel(
    panel: Axes, points: pd.DataFrame, marks: pd.DataFrame, labels: pd.DataFrame
) -> None:
    add_zero_line(panel)
    panel.vlines(points.x, points.low, points.high, color=INK, alpha=0.55, linewidth=1)
    fills = np.where(points.clear, INK, "white")
    panel.scatter(points.x, points.estimate, 22, fills, edgecolors=INK, zorder=3)
    panel.hlines(labels.y, 0.5, len(points) + 0.5, color=RULE, linewidth=0.6)
    panel.scatter(marks.x, marks.y, 14, GREY, marker="s", zorder=3)
    numbers = np.r_[0, points[["estimate", "low", "high"]].to_numpy(float).ravel()]
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    ticks = [x for x in MaxNLocator(5).tick_values(low, high) if low <= x <= high]
    texts = [f"{x:.3g}".replace("-", "\u2212") for x in np.round(ticks, 10) + 0.0]
    panel.set_yticks([*ticks, *labels.y], [*texts, *labels.label])
    panel.set_xticks([])
    panel.set_xlim(0.5, len(points) + 0.5)
