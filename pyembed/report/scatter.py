"""What a comparison's figure shows, apart from the library that draws it."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed.trend.data import key_columns

_LETTER_WIDTH, _LINE_HEIGHT = 0.026, 0.06  # as shares of a panel


def scatter_points(table: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    """Give each word its panel's title, its place on the fitted line, and whether it is named."""
    keys = [name for name in (*key_columns(table), "targets", "period") if name in table]
    shown = [key for key in keys if key == "period" or table[key].nunique() > 1] or ["targets"]
    if "word" not in words:  # the points are periods or subgroups, and those name them
        words = words.assign(word=words["by" if "period" in table else "period"].astype(str))
    spans = np.ptp(words[["reference", "estimate"]].to_numpy(), axis=0)
    panels = []
    for (_, own), row in zip(
        words.groupby(keys, sort=False), table.to_dict("records"), strict=True
    ):
        title, fitted = ", ".join(str(row[key]) for key in shown), np.full(len(own), np.nan)
        if not np.isnan(row["correlation"]):
            title += f"   r = {row['correlation']:.2f}"
            fitted = np.polyval(np.polyfit(own.reference, own.estimate, 1), own.reference)
        places = own[["reference", "estimate"]].to_numpy() / np.where(spans > 0, spans, 1)
        named = _room_for_names(places, own.word.str.len().to_numpy() * _LETTER_WIDTH)
        panels.append(own.assign(panel=title, fitted=fitted, named=named))
    return pd.concat(panels, ignore_index=True)


def _room_for_names(places: NDArray[np.float64], widths: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Name each word whose name would cover no other point, furthest from the crowd first."""
    named = np.zeros(len(places), bool)
    for word in np.argsort(-np.linalg.norm(places - np.median(places, axis=0), axis=1)):
        across, up = np.abs(places[:, 0] - places[word, 0]), places[:, 1] - places[word, 1]
        points = (across < widths[word] / 2) & (up > 0) & (up < _LINE_HEIGHT)
        names = named & (across < (widths + widths[word]) / 2) & (np.abs(up) < _LINE_HEIGHT)
        named[word] = not (points | names).any()
    return named
