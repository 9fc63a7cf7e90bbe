"""From a value and its replicates to an interval. docs/intervals.md gives the reasons."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Values = NDArray[np.float64]
WORD_DRAWS = 5000  # as in Garg et al.


class Interval(NamedTuple):
    estimate: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan


class Estimate(NamedTuple):
    value: float
    error: float = math.nan
    degrees: float = math.nan  # of freedom

    @classmethod
    def of(
        cls,
        value: float,
        replicates: Sequence[float] | Values,
        method: str,
        units: float = math.inf,
    ) -> Estimate:
        """`units` is how many documents or clusters were resampled."""
        found = np.asarray(replicates, float)
        if method != "jackknife":
            found = found[~np.isnan(found)]
        # The jackknife has no answer if one share of the documents holds all the evidence.
        if (n := len(found)) < 2 or np.isnan(found).any():
            return cls(value)
        if method == "jackknife":
            return cls(value, found.std() * math.sqrt(n - 1), n - 1)
        if method == "seeds":
            return cls(value, found.std(ddof=1), n - 1)
        # Resamples of a few units vary less than new samples would, and say little of the spread.
        return cls(value, found.std(ddof=1) / math.sqrt(1 - 1 / units), min(n, units) - 1)

    @classmethod
    def beyond(cls, value: float, mean: float, spread: float, n: int) -> Estimate:
        """The excess of `value` over `n` shuffles, with the error that one more shuffle has."""
        return cls(value - mean, spread * math.sqrt(1 + 1 / n), n - 1) if n else cls(math.nan)

    def minus(self, other: Estimate) -> Estimate:
        """Subtract an independent estimate, with Welch's degrees of freedom."""
        variance = self.error**2 + other.error**2
        if not variance > 0:
            return Estimate(self.value - other.value)
        degrees = variance**2 / (self.error**4 / self.degrees + other.error**4 / other.degrees)
        return Estimate(self.value - other.value, math.sqrt(variance), degrees)

    def interval(self, level: float, rival: float = math.nan) -> Interval:
        """With a `rival` value, the interval and p-value hold whichever of the two is right."""
        if not self.error > 0:
            return Interval(self.value)
        low, high = sorted((self.value, self.value if math.isnan(rival) else rival))
        margin = self.error * float(special.stdtrit(self.degrees, (1 + level) / 2))
        p_value = 2 * special.stdtr(self.degrees, -max(low, -high, 0) / self.error)
        return Interval(self.value, low - margin, high + margin, float(p_value))


def percentile_interval(value: float, draws: Values, level: float) -> Interval:
    draws = draws[~np.isnan(draws)]
    if not len(draws) or not np.ptp(draws):
        return Interval(value)
    low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2])
    hits = min((draws <= 0).sum(), (draws >= 0).sum())
    return Interval(value, low, high, min(1, 2 * (1 + hits) / (1 + len(draws))))
