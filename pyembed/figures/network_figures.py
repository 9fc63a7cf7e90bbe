"""The figures of a fit's history and of attention weights."""

from __future__ import annotations

import matplotlib
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pyembed._files import PathLike
from pyembed.figures.canvas import (
    INK,
    RULE,
    RUST,
    STYLE,
    add_caption,
    new_figure,
    save_figure,
)

_LINE_HEIGHT = 0.26  # inches


def draw_history(table: pd.DataFrame, path: PathLike | None) -> Figure:
    measures = list(table.groupby("metric", sort=False))
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, (5.5, 0.7 + 1.9 * len(measures)))
        panels = figure.subplots(len(measures), sharex=True, squeeze=False)[:, 0]
        for panel, (name, rows) in zip(panels, measures, strict=True):
            for data, series in rows.groupby("data", sort=False):
                style = {"color": INK} if data == "training" else {"color": RUST, "ls": "--"}
                panel.plot(series.epoch, series.value, marker="o", ms=3.5, label=data, **style)
            panel.set_ylabel(str(name))
            panel.grid(axis="y", color=RULE, linewidth=0.6)
        panels[-1].set_xlabel("epoch")
        panels[-1].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        figure.legend(handles=panels[0].lines, loc="outside upper right", ncols=2, frameon=False)
        save_figure(figure, path)
    return figure


def draw_attention(places: pd.DataFrame, path: PathLike | None) -> Figure:
    """Write the words where `attention_layout` put them, shaded by their weight."""
    n_lines = int(places.line.max()) + 1
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, (6.6, 0.5 + _LINE_HEIGHT * n_lines))
        panel = figure.add_subplot(xlim=(0, 1), ylim=(n_lines - 0.5, -0.5))
        panel.set_axis_off()
        shades = [to_rgba(RUST, 0.75 * shade) for shade in places.shade]
        panel.barh(places.line, places.right - places.left, 0.8, places.left, color=shades)
        middles = (places.left + places.right) / 2
        for word, x, y in zip(places.word, middles, places.line, strict=True):
            panel.text(x, y, word, family="monospace", fontsize=8.5, ha="center", va="center")
        note = "Darker words got more of their text's attention."
        add_caption(figure, note)
        save_figure(figure, path)
    return figure
