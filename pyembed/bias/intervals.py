"""From a value and its replicates to an interval. docs/intervals.md gives the reasons.

A value may be an array, such as one for each word. Its replicates then have one more axis, first.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Values = NDArray[np.float64]
WORD_DRAWS = 5000  # as in Garg et al.


class Interval(NamedTuple):
    estimate: Any
    low: Any = math.nan
    high: Any = math.nan
    p_value: Any = math.nan
    std_error: Any = math.nan
    df: Any = math.nan  # degrees of freedom


class Estimate(NamedTuple):
    value: Any
    error: Any = math.nan
    degrees: Any = math.nan  # of freedom

    @classmethod
    def of_resamples(cls, value: Any, replicates: ArrayLike, units: float) -> Estimate:
        """The bootstrap's. Resamples of a few `units` vary less than new samples would."""
        squares, n = spread(np.asarray(replicates, float))
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = np.where(n >= 2, squares, np.nan) / (n - 1) / (1 - 1 / np.float64(units))
        return cls(value, np.sqrt(variance), np.minimum(n, units) - 1)

    @classmethod
    def beyond(cls, value: Any, mean: Any, deviation: Any, n: Any) -> Estimate:
        """The excess of `value` over `n` shuffles, with the error that one more shuffle has."""
        return cls(value - mean, deviation * np.sqrt(1 + 1 / np.maximum(n, 1)), n - 1)

    def interval(self, level: float, size_matched: Any = math.nan) -> Interval:
        """With a `size_matched` value, the interval and p-value hold whichever is right."""
        has_error = (np.asarray(self.error) > 0) & ~np.isnan(self.value)
        error, degrees = (np.where(has_error, x, np.nan)[()] for x in (self.error, self.degrees))
        low, high = np.fmin(self.value, size_matched), np.fmax(self.value, size_matched)
        margin = error * special.stdtrit(degrees, (1 + level) / 2)
        p_value = 2 * special.stdtr(degrees, -np.maximum(np.maximum(low, -high), 0) / error)
        return Interval(self.value, low - margin, high + margin, p_value, error, degrees)


def known_mean(values: Any, axis: int) -> Any:
    """The mean of what is not NaN, and NaN without a warning where all is."""
    is_known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(is_known, values, 0).sum(axis) / is_known.sum(axis)


def spread(values: Values) -> tuple[Any, Any]:
    """Return the sum of squares about the mean, and how many values are known."""
    squares = np.nansum((values - known_mean(values, 0)) ** 2, axis=0)
    return squares, (~np.isnan(values)).sum(axis=0)


def percentile_interval(value: float, draws: Values, level: float) -> Interval:
    draws = np.sort(draws[~np.isnan(draws)])
    if not len(draws) or not np.ptp(draws):
        return Interval(value)
    low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2])
    # The level at which each bound would reach zero, so that the p-value agrees with the interval.
    shares = np.linspace(0, 1, len(draws))
    tail = min(np.interp(0, draws, shares), np.interp(0, -draws[::-1], shares))
    p_value = min(2 * max(float(tail), 1 / (1 + len(draws))), 1)
    return Interval(value, low, high, p_value, draws.std(ddof=1))


def false_discovery_rates(p_values: Values) -> Values:
    """Benjamini and Hochberg's adjusted p-values, over those that are not NaN."""
    from scipy.stats import false_discovery_control

    adjusted, is_known = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    if is_known.any():
        adjusted[is_known] = false_discovery_control(p_values[is_known])
    return adjusted
