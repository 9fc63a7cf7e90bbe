"""From the scores of each fit to the tables of a Trend."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from pyembed.diachronic.scoring import Scored, Scores


class Estimate(NamedTuple):
    value: float
    error: float = math.nan
    degrees: float = math.nan  # of freedom

    @classmethod
    def of_mean(cls, scores: Scores) -> Estimate:
        """Estimate the mean over words from rows of scores: the full fit, then the replicates."""
        scores = scores[:, ~np.isnan(scores[0])]
        if not scores.size:
            return cls(math.nan)
        # Shifts rather than scores, so that a word missing from a resample does not move the mean.
        shifts = scores[1:] - scores[0]
        shifts = shifts[~np.isnan(shifts).all(axis=1)]
        if len(shifts) < 2:
            return cls(scores[0].mean())
        return cls(scores[0].mean(), np.nanmean(shifts, axis=1).std(ddof=1), len(shifts) - 1)

    def minus(self, other: Estimate) -> Estimate:
        """Subtract an independent estimate, with Welch's degrees of freedom."""
        variance = self.error**2 + other.error**2
        if not variance > 0:
            return Estimate(self.value - other.value)
        degrees = variance**2 / (self.error**4 / self.degrees + other.error**4 / other.degrees)
        return Estimate(self.value - other.value, math.sqrt(variance), degrees)

    def columns(self, level: float) -> tuple[float, float, float]:
        margin = self.error * float(special.stdtrit(self.degrees, (1 + level) / 2))
        return self.value, self.value - margin, self.value + margin

    @property
    def p_value(self) -> float:
        return float(2 * special.stdtr(self.degrees, -abs(self.value / self.error)))


def trend_tables(scored: Scored, level: float) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the tables by list, by word, and of change."""
    question, periods, scores, counts = scored
    column = {word: index for index, word in enumerate(question.target_words)}
    means: dict[str, list[Estimate]] = {name: [] for name in question.targets}
    list_rows, word_rows = [], []
    for period, fits, seen in zip(periods.period, scores, counts, strict=True):
        for name, words in question.targets.items():
            means[name].append(Estimate.of_mean(fits[:, [column[word] for word in words]]))
            list_rows.append((name, period, *means[name][-1].columns(level)))
            for word in words:
                own = Estimate.of_mean(fits[:, [column[word]]])
                word_rows.append((name, word, period, *own.columns(level), seen[column[word]]))
    changes = {name: series[-1].minus(series[0]) for name, series in means.items() if series[1:]}
    change_rows = [(name, *each.columns(level), each.p_value) for name, each in changes.items()]
    interval = ["estimate", "low", "high"]
    by_list = pd.DataFrame(list_rows, columns=["targets", "period", *interval])
    return (
        by_list.merge(periods[["period", "n_documents", "n_tokens"]], on="period", how="left"),
        pd.DataFrame(word_rows, columns=["targets", "word", "period", *interval, "count"]),
        pd.DataFrame(change_rows, columns=["targets", *interval, "p_value"]),
    )
