"""The figure of a map of words."""

from __future__ import annotations

import matplotlib
from matplotlib.figure import Figure

from pyembed._files import PathLike
from pyembed.figures.canvas import (
    STYLE,
    add_title,
    new_figure,
    save_figure,
)
from pyembed.figures.word_map import MapLayout


def draw_map(layout: MapLayout, path: PathLike | None, title: str | None) -> Figure:
    left, right, bottom, top = layout.limits
    scale = 6.0 / max(right - left, top - bottom)
    groups = list(layout.points.groupby("group", sort=False))
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, (0.8 + scale * (right - left), 1.1 + scale * (top - bottom)))
        panel = figure.add_subplot(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        marks = []
        for (_, rows), colour in zip(groups, layout.colours, strict=True):
            marks.append(panel.scatter(rows.x, rows.y, s=14, color=colour, linewidths=0))
            for word, x, y in zip(rows.word, rows.label_x, rows.label_y, strict=True):
                panel.text(x, y, word, color=colour, fontsize=8.5, ha="center", va="center")
        panel.set(xlabel=layout.axes[0], ylabel=layout.axes[1])
        if len(groups) > 1:
            names = [str(name) for name, _ in groups]
            figure.legend(marks, names, loc="outside lower center", ncols=4, frameon=False)
        if title is not None:
            add_title(figure, title)
        save_figure(figure, path)
    return figure
