"""What a figure of word counts shows, apart from the library that draws it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pyembed._checks import one_of
from pyembed._errors import InputError

_AXES = {
    "per_million": "Uses per million tokens",
    "count": "Uses",
    "n_documents_with": "Documents that use it",
}
_MOST_PANELS, _MOST_TICKS = 24, 6


@dataclass(frozen=True)
class CountLayout:
    rows: pd.DataFrame  # panel, line, x, value
    axis: str
    are_bars: bool  # one for each line, and no x
    positions: list[float]  # of the ticks, unless they are plain years
    ticks: list[str]

    @classmethod
    def of(cls, counts: Any, value: Any) -> CountLayout:
        value = one_of(value, "value", _AXES)
        if not (
            isinstance(counts, pd.DataFrame) and len(counts) and {"word", value} <= set(counts)
        ):
            raise InputError("`counts` must be a table from `count_by_period`.")
        words = counts.word.astype(str)
        panel, line = (words, counts.by.astype(str)) if "by" in counts else ("", words)
        rows = pd.DataFrame({"panel": panel, "line": line, "value": counts[value].astype(float)})
        if rows.panel.nunique() > _MOST_PANELS:
            raise InputError(
                f"A figure by subgroup has room for {_MOST_PANELS} words. Choose fewer."
            )
        if "period" not in counts:
            return cls(rows.assign(x=0.0), _AXES[value], True, [], [])
        labels = counts.period.astype(str)
        middles = (counts["first"].astype(float) + counts["last"].astype(float)) / 2
        if middles.isna().any() or middles.nunique() < labels.nunique():
            middles = pd.Series(pd.factorize(labels)[0], counts.index, float)
        ticks = dict(sorted(zip(middles, labels, strict=True)))
        are_years = labels.str.fullmatch(r"\d{4}(-\d{4})?").all() and len(ticks) > _MOST_TICKS
        shown = [] if are_years else list(ticks)[:: math.ceil(len(ticks) / _MOST_TICKS)]
        return cls(rows.assign(x=middles), _AXES[value], False, shown, [ticks[x] for x in shown])
