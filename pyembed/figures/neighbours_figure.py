"""A word's nearest words, in a column for each period."""

from __future__ import annotations

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from pyembed._files import PathLike
from pyembed.figures.canvas import (
    INK,
    RUST,
    STYLE,
    add_caption,
    add_title,
    new_figure,
    save_figure,
)


def draw_neighbours(table: pd.DataFrame, word: str, path: PathLike | None) -> Figure:
    columns, periods = pd.factorize(table.period)
    ranks = dict(zip(zip(columns.tolist(), table.word, strict=True), table["rank"], strict=True))
    deepest = table["rank"].max()
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, (max(4.5, 1.5 * len(periods)), 1.1 + 0.27 * deepest))
        panel = figure.add_subplot(xlim=(-0.5, len(periods) - 0.5), ylim=(deepest + 0.6, 0.4))
        for (column, near), rank in ranks.items():
            before = ranks.get((column - 1, near))
            if before is not None:
                panel.plot([column - 0.7, column - 0.3], [before, rank], color=INK, linewidth=0.7)
            colour = RUST if column and before is None else INK
            panel.text(column, rank, near, ha="center", va="center", color=colour)
        panel.set_xticks(range(len(periods)), map(str, periods), fontweight="bold", fontsize=9)
        panel.tick_params(length=0, labeltop=True, labelbottom=False, labelleft=False)
        panel.spines[:].set_visible(False)
        title = f"Nearest to \u201c{word}\u201d"
        add_title(figure, title)
        note = "The nearest is at the top. Orange words were not in the column before."
        add_caption(figure, note)
        save_figure(figure, path)
    return figure
