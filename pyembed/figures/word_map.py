"""What a map of words shows, apart from the library that draws it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError

MOST_WORDS = 500
# Okabe and Ito's colours, which colour-blind readers can tell apart, after the usual ink.
COLOURS = ["#1b4f82", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"]
# A label's letter and line, as shares of the map's longer side.
_LETTER, _LINE = 0.0125, 0.028
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])


@dataclass(frozen=True)
class MapLayout:
    points: pd.DataFrame  # word, group, x, y, and the label's centre: label_x, label_y
    colours: list[str]
    axes: list[str]
    limits: list[float]  # left, right, bottom, top

    @classmethod
    def of(cls, table: pd.DataFrame, shares: list[float]) -> MapLayout:
        points = table if "group" in table else table.assign(group="")
        if len(points) > MOST_WORDS or points.group.nunique() > len(COLOURS):
            raise InputError(
                f"A map can show {MOST_WORDS} words in {len(COLOURS)} lists. Choose fewer, or use "
                "`project_words` or `write_projector`."
            )
        places = points[["x", "y"]].to_numpy()
        extent = 1.25 * float(np.ptp(places, axis=0).max()) or 1.0
        halves = np.array([(_LETTER * len(word), _LINE) for word in points.word]) * extent / 2
        labels = _label_centres(places, halves, gap=_LETTER * extent * 0.8)
        low, high = (labels - halves).min(axis=0), (labels + halves).max(axis=0)
        low, high = np.minimum(low, places.min(axis=0)), np.maximum(high, places.max(axis=0))
        margin = np.maximum(0.03 * extent, (0.5 * extent - (high - low)) / 2)
        return cls(
            points=points.assign(label_x=labels[:, 0], label_y=labels[:, 1]),
            colours=COLOURS[: points.group.nunique()],
            axes=[f"Component {n} ({x:.0%} of the variance)" for n, x in enumerate(shares, 1)],
            limits=np.column_stack([low - margin, high + margin]).ravel().tolist(),
        )


def _label_centres(
    places: NDArray[np.float64], halves: NDArray[np.float64], gap: float
) -> NDArray[np.float64]:
    """Put each label on the side of its point where it covers least."""
    options = places[:, None] + _SIDES * (
        halves[:, None] + gap / np.abs(_SIDES).sum(axis=1)[:, None]
    )
    centres = np.concatenate([options[:, 0], places])
    sizes = np.concatenate([halves, np.full_like(places, gap / 2)])
    for _ in range(4):
        for word in range(len(places)):
            reach = sizes + sizes[word] - np.abs(options[word][:, None] - centres)
            covered = np.clip(reach, 0, 2 * np.minimum(sizes, sizes[word])).prod(axis=2)
            covered[:, word] = 0
            centres[word] = options[word, covered.sum(axis=1).argmin()]
    return centres[: len(places)]
