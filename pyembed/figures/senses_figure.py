"""The figure of a word's senses."""

from __future__ import annotations

from itertools import cycle

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from pyembed._files import PathLike
from pyembed.figures.canvas import PALETTE, STYLE, add_title, new_figure, save_figure
from pyembed.figures.senses_layout import SenseLayout


def draw_senses(layout: SenseLayout, path: PathLike | None) -> Figure:
    ticks, senses = layout.rows.tick.unique(), layout.rows.groupby("label", sort=False)
    size = 4.2 + max(0.85 * len(ticks), 2.6), max(3.4, 0.8 + 0.65 * len(senses))
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, size)
        panel, tops = figure.add_subplot(), np.full(len(ticks), 100.0)
        for (label, rows), colour in zip(senses, cycle(PALETTE)):
            shares = rows.groupby("tick").share.sum().reindex(ticks, fill_value=0).to_numpy()
            tops = tops - shares
            panel.bar(range(len(ticks)), shares, 0.75, tops, color=colour, ec="white", label=label)
        panel.set_xticks(range(len(ticks)), ticks)
        panel.set(ylabel="Share of the uses, %", ylim=(0, 100))
        figure.legend(loc="outside right center", frameon=False, fontsize=8, labelspacing=1.1)
        add_title(figure, layout.title)
        save_figure(figure, path)
    return figure
