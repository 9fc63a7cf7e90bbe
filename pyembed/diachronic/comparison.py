"""Correlating a trend's words with an outside series."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed.bias.intervals import Interval
from pyembed.report.beside import words_beside
from pyembed.report.data import ComparisonData, TrendData, key_columns
from pyembed.report.reference import as_reference
from pyembed.report.text import measure_title, table_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ComparisonData):
    """What `Trend.compare` returns.

    Attributes
    ----------
    table : DataFrame
        Pearson's correlation over the words: targets, period, n_words, correlation, low, high,
        p_value. The interval and p-value take the words for a random sample.
    words : DataFrame
        The points behind it: targets, word, period, estimate, reference.
    labels : list of str
        What the reference and the estimates measure.
    """

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw each word's score against its reference value, with a panel for each period."""
        from pyembed.report.comparison_figure import draw_comparison  # matplotlib is slow to load

        return draw_comparison(self, path)

    def __repr__(self) -> str:
        return f"{self.labels[1]} against {self.labels[0]}, over words\n{table_text(self.table)}"


def compare(trend: TrendData, source: Any) -> Comparison:
    reference = as_reference(source)
    if "word" not in reference.table:
        raise InputError(
            "`reference` has no column word, so there are no words to correlate. Draw it beside "
            "the trend with `plot`."
        )
    keys = [*key_columns(trend.table), "targets"]
    words = words_beside(trend, reference).dropna(subset=["estimate", "reference"])
    rows = [
        (*key, len(own), *_correlation(own, trend.settings["level"]))
        for key, own in words.groupby([*keys, "period"], sort=False)
    ]
    columns = [*keys, "period", "n_words", "correlation", "low", "high", "p_value"]
    points = words[[*keys, "word", "period", "estimate", "reference"]].reset_index(drop=True)
    labels = [reference.label, measure_title(trend, of_words=True)]
    return Comparison(pd.DataFrame(rows, columns=columns), points, labels)


def _correlation(words: pd.DataFrame, level: float) -> Interval:
    from scipy.stats import pearsonr

    if len(words) < 3 or min(words.estimate.nunique(), words.reference.nunique()) < 2:
        return Interval(math.nan)
    found = pearsonr(words.estimate, words.reference)
    return Interval(found.statistic, *found.confidence_interval(level), found.pvalue)
