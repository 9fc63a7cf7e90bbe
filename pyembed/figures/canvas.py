"""The look that all figures share, and saving them."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pyembed._errors import InputError
from pyembed._files import PathLike, replacing, writable
from pyembed.figures.fonts import cover_letters

INK, RUST, GREY, RULE = "#1b4f82", "#c0561b", "#555555", "#e6e6e6"
GREEN = "#2a7f4f"
PALETTE = (INK, RUST, "#7b4ea3", "#b08900", "#2b9bb3", "#b83a6b", GREY)
_FORMATS = ("png", "pdf", "svg", "eps", "tif", "tiff", "jpg", "jpeg")
_DASHED: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (4, 3))}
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


class _ShownOnce(Figure):
    """A notebook shows a cell's value, and then each figure that pyplot still has open."""

    def _repr_mimebundle_(self, **_: Any) -> None:
        from matplotlib import pyplot

        if "inline" in pyplot.get_backend():
            pyplot.close(self)


def new_figure(path: PathLike | None, size: tuple[float, float]) -> Figure:
    if path is not None:
        figure_path(path)
        return Figure(size, layout="constrained")
    from matplotlib import pyplot  # picks a window system, which saving does not need

    return pyplot.figure(figsize=size, FigureClass=_ShownOnce, layout="constrained")


def save_figure(figure: Figure, path: PathLike | None) -> None:
    """Call it within `STYLE`: ticks are made on first drawing, and need the style."""
    cover_letters(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.draw_without_rendering()
        if path is not None:
            with replacing(path) as stream:
                figure.savefig(stream, format=Path(path).suffix[1:].lower(), dpi=300)


def add_title(figure: Figure, title: str) -> None:
    figure.suptitle(title, x=0.008, ha="left", fontsize=12, fontweight="bold")


def add_caption(figure: Figure, caption: str) -> None:
    figure.supxlabel(caption, x=0.008, ha="left", fontsize=7.5, color=GREY)


def add_zero_line(panel: Axes) -> None:
    panel.axhline(0, **_DASHED)


def add_upright_line(panel: Axes, x: float) -> None:
    panel.axvline(x, **_DASHED)


def name_directions(panel: Axes, groups: Sequence[str]) -> None:
    style: dict[str, Any] = {"transform": panel.transAxes, "fontsize": 8, "color": GREY}
    ends = ("\u2191", 0.985, "top"), ("\u2193", 0.015, "bottom")
    for name, (arrow, y, side) in zip(groups, ends, strict=False):
        panel.text(0.02, y, f"{arrow} closer to {name}", va=side, **style)


def grid_of(n_panels: int) -> tuple[int, int]:
    """Return the rows and columns."""
    n_columns = 2 if n_panels == 4 else min(n_panels, 3)
    return math.ceil(n_panels / n_columns), n_columns
