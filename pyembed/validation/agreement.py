"""How well coders agree with each other."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pyembed.bias.intervals import Interval, Values, percentile_interval

_DRAWS = 2000


def krippendorff_alpha(table: pd.DataFrame, level: float, random: np.random.Generator) -> Interval:
    """Alpha for an interval scale, from a row for each label, with the columns id and label.

    Only the passages with two or more labels count, and the interval resamples those. Alpha is NaN
    if there are none, or if all their labels are the same. If the coders never differ it is 1, and
    has no interval.
    """
    table = table.dropna(subset="label")
    table = table[table.id.duplicated(keep=False)]
    if table.label.nunique() < 2:
        return Interval(math.nan)
    # Centred, or large labels would lose their differences to rounding.
    passages = (table.label - table.label.mean()).groupby(table.id)
    n, mean, variance = (passages.agg(x).to_numpy(float) for x in ("size", "mean", "var"))
    sums = np.column_stack([n, n * mean, (n - 1) * variance + n * mean**2, n * variance])
    alpha, units = float(_alpha(sums.sum(axis=0))), len(sums)
    if units < 2 or not variance.any():
        return Interval(alpha)
    resamples = (
        np.bincount(random.integers(units, size=units), None, units) for _ in range(_DRAWS)
    )
    draws = _alpha(np.array([weights @ sums for weights in resamples]).T)
    # Resamples of a few passages vary too little, so the percentiles are those of Student's t.
    reach = special.stdtrit(units - 1, (1 + level) / 2) * math.sqrt(units / (units - 1))
    found = percentile_interval(alpha, draws, float(2 * special.ndtr(reach) - 1))
    return found._replace(p_value=math.nan)


def _alpha(sums: Values) -> Any:
    n, total, squares, within = sums
    about_mean = squares - total**2 / n
    varies = about_mean > 1e-12 * squares
    return 1 - (within / n) / (np.where(varies, about_mean, np.nan) / (n - 1))
