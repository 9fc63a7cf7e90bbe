"""The figure of a trend: one panel a target list, on a shared scale."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pyembed._checks import flag, strings
from pyembed._errors import InputError
from pyembed._files import PathLike, replacing, writable
from pyembed.report.layout import Layout

if TYPE_CHECKING:
    from pyembed.diachronic.trend import Trend

INK, RUST, GREY, RULE = "#1b4f82", "#c0561b", "#555555", "#e6e6e6"
_FORMATS = ("png", "pdf", "svg", "eps", "tif", "tiff", "jpg", "jpeg")
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # users' words stay as typed, dollar signs and all
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "pdf.fonttype": 42,  # journals refuse the default Type 3 fonts
}


def figure_path(path: PathLike) -> Path:
    destination = writable(path)
    if destination.suffix[1:].lower() not in _FORMATS:
        raise InputError(f"Cannot save a figure as {destination}. End it in .png, .pdf or .svg.")
    return destination


def new_figure(path: PathLike | None, size: tuple[float, float]) -> Figure:
    if path is not None:
        figure_path(path)
        return Figure(size, layout="constrained")
    from matplotlib import pyplot  # picks a window system, which saving does not need

    return pyplot.figure(figsize=size, layout="constrained")


def save_figure(figure: Figure, path: PathLike | None) -> None:
    if path is not None:
        with replacing(path) as stream:
            figure.savefig(stream, format=Path(path).suffix[1:].lower(), dpi=300)


def draw_trend(
    trend: Trend,
    path: PathLike | None,
    groups: Sequence[str] | None,
    title: str | None,
    caption: bool,
) -> Figure:
    layout = Layout.of(trend)
    names = layout.groups if groups is None else strings(groups, "groups")
    if len(names) != 2:
        raise InputError('`groups` must be two names, such as ("women", "men").')
    n_panels = len(layout.titles)
    n_columns = 2 if n_panels == 4 else min(n_panels, 3)
    n_rows = math.ceil(n_panels / n_columns)
    width = 6.0 if n_panels == 1 else 0.5 + 3.0 * n_columns
    with matplotlib.rc_context(STYLE):
        figure = new_figure(path, (width, 0.9 + 2.9 * n_rows))
        panels: list[Axes] = []
        for index, (_, rows) in enumerate(trend.table.groupby("targets", sort=False)):
            panel = figure.add_subplot(
                n_rows, n_columns, index + 1, sharey=next(iter(panels), None)
            )
            _draw_series(panel, rows, layout, most_ticks=10 if n_panels == 1 else 6)
            _name_panel(panel, layout.titles[index], layout.subtitles[index])
            if index % n_columns == 0:
                panel.set_ylabel(layout.axis)
                _name_directions(panel, names)
            else:
                panel.tick_params(labelleft=False)
            panels.append(panel)
        if title is not None:
            figure.suptitle(title, x=0.008, ha="left", fontsize=12, fontweight="bold")
        if flag(caption, "caption"):
            text = textwrap.fill(layout.caption, int(width * 17))
            figure.supxlabel(text, x=0.008, ha="left", fontsize=7.5, color=GREY)
        figure.draw_without_rendering()  # ticks are made on first drawing, and need the style
        save_figure(figure, path)
    return figure


def _draw_series(panel: Axes, rows: pd.DataFrame, layout: Layout, most_ticks: int) -> None:
    x = layout.positions
    panel.axhline(0, color=GREY, linewidth=0.7, linestyle=(0, (4, 3)))
    panel.fill_between(x, rows.low, rows.high, color=INK, alpha=0.13, linewidth=0)
    panel.vlines(x, rows.low, rows.high, color=INK, alpha=0.55, linewidth=0.9)
    panel.plot(x, rows.estimate, "o-", color=INK, linewidth=1.5, markersize=4.5)
    step = math.ceil(len(x) / most_ticks)
    panel.set_xticks(x[::step], layout.ticks[::step])
    panel.grid(axis="y", color=RULE, linewidth=0.6)
    panel.set_axisbelow(True)
    # Room for the two direction labels, each on its own side of zero.
    panel.update_datalim([(x[0], 0)])
    panel.margins(x=0.07, y=0.14)


def _name_panel(panel: Axes, title: str, words: str) -> None:
    panel.set_title(title, loc="left", fontsize=10, fontweight="bold", pad=16)
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    panel.annotate(words, (0, 1), (0, 5), fontsize=8, color=GREY, style="italic", **place)


def _name_directions(panel: Axes, groups: Sequence[str]) -> None:
    style: dict[str, Any] = {"transform": panel.transAxes, "fontsize": 8, "color": GREY}
    panel.text(0.02, 0.985, f"\u2191 closer to {groups[0]}", va="top", **style)
    panel.text(0.02, 0.015, f"\u2193 closer to {groups[1]}", va="bottom", **style)
