"""Words' scores against their reference values."""

from __future__ import annotations

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pyembed._files import PathLike
from pyembed.figures.canvas import (
    INK,
    RUST,
    STYLE,
    add_zero_line,
    grid_of,
    new_figure,
    save_figure,
)
from pyembed.report.scatter import scatter_points
from pyembed.trend.data import ComparisonData


def draw_comparison(comparison: ComparisonData, path: PathLike | None) -> Figure:
    points = scatter_points(comparison.table, comparison.words)
    panels = points.groupby("panel", sort=False)
    n_rows, n_columns = grid_of(len(panels))
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, (0.6 + 3.2 * n_columns, 0.5 + 2.9 * n_rows))
        for index, (title, own) in enumerate(panels):
            first = next(iter(figure.axes), None)
            panel = figure.add_subplot(n_rows, n_columns, index + 1, sharex=first, sharey=first)
            panel.set_title(str(title), loc="left", fontsize=9)
            _draw_points(panel, own)
        figure.supxlabel(comparison.labels[0], fontsize=9)
        figure.supylabel(comparison.labels[1], fontsize=9)
        save_figure(figure, path)
    return figure


def _draw_points(panel: Axes, points: pd.DataFrame) -> None:
    add_zero_line(panel)
    panel.scatter(points.reference, points.estimate, s=12, color=INK, linewidths=0)
    order = np.argsort(points.reference.to_numpy())
    panel.plot(points.reference.iloc[order], points.fitted.iloc[order], color=RUST, linewidth=1.2)
    for word, x, y in points[points.named][["word", "reference", "estimate"]].to_numpy():
        panel.annotate(word, (x, y), (0, 3), textcoords="offset points", ha="center", fontsize=7)
    panel.margins(x=0.13, y=0.08)
