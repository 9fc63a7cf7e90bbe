"""A list's level over only some of its words, as for those that have outside data."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyembed.bias.intervals import Interval
from pyembed.trend.data import TrendData, key_columns
from pyembed.trend.inference import Contrast, Inference, Term
from pyembed.trend.variance import VARIANCES, Stratum


def matching(table: pd.DataFrame, row: Any, columns: list[str]) -> pd.DataFrame:
    return table[np.all([table[name] == row[name] for name in columns], axis=0)]


def mean_of_words(trend: TrendData, words: pd.DataFrame, row: Any) -> Interval:
    """`row` is one of the trend's `table`, and `words` some rows of its `words` in that cell."""
    own = matching(trend.periods, row, [*key_columns(trend.periods), "period"])
    if (scores := trend._scores) is None:
        return _from_replicates(trend, words, row, own.n_units.iloc[0])
    lists = {"some": pd.Index(scores.targets).get_indexer(pd.Index(words.word)).astype(np.int64)}
    inference = Inference(replace(scores, lists=lists), trend.periods, trend.settings)
    side = scores.sides.index(row.get("group", scores.sides[0]))
    result = inference.result(Contrast({}, side, [Term("some", own.index[0], 1)]))
    return Interval(*(np.ravel(part)[0] for part in inference.interval(result)))


def _from_replicates(trend: TrendData, words: pd.DataFrame, row: Any, n_units: float) -> Interval:
    """A trend of version 0.1 has only that table."""
    fits = matching(trend.replicates, row, ["period"])
    shifts = fits.score - fits.word.map(dict(zip(words.word, words.estimate, strict=True)))
    stratum = Stratum(shifts.groupby(fits.replicate).mean().to_numpy(float), n_units)
    estimate = VARIANCES[trend.settings["interval"]].of_strata(words.estimate.mean(), [stratum])
    return estimate.interval(trend.settings["level"])
