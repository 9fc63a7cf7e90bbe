"""A regression of vectors: a term's squared length, or its one coefficient, with an interval."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import special

from pyembed.bias.formulas import Matrix
from pyembed.bias.intervals import Estimate, Interval
from pyembed.corpus.grouping import crossed_variance, with_crossings
from pyembed.corpus.originals import Integers
from pyembed.regression.least_squares import Clustered, Fit, adding, degrees_of_freedom

_NUMBERS_AT_ONCE = 2**21


class CrossedFit:
    """One fit, with errors that hold under each of several groupings of its rows."""

    def __init__(self, fit: Fit, groupings: Sequence[Integers]) -> None:
        self._fit, self._all = fit, [Clustered(fit, x) for x in with_crossings(groupings)]
        self._ways = self._all[: len(groupings)]

    def variance(self, term: int) -> float:
        """Summed over the dimensions."""
        return float(crossed_variance([_variance(way, term) for way in self._all]))

    def squared_length(self, term: int) -> float:
        return float((self._fit.coefficients[term] ** 2).sum()) - self.variance(term)

    def signed(self, term: int, level: float) -> Interval:
        """For an outcome of one dimension."""
        degrees = min(_degrees(way, term) for way in self._ways)
        error = math.sqrt(self.variance(term))
        return Estimate(self._fit.coefficients[term, 0], error, degrees).interval(level)

    def test(
        self, term: int, estimate: float, draws: int, level: float, random: np.random.Generator
    ) -> Interval:
        """Fit without the term, and flip the signs of whole clusters' residuals at random.

        The interval holds the squared lengths that this test would not reject. A true length L adds
        L to the statistic, and noise along the coefficient that grows with the root of L. The
        interval is stretched to hold the `estimate` of L. The clusters are those that matter most.
        """
        way = max(self._ways, key=lambda x: _variance(x, term))
        coefficient, loadings = self._fit.coefficients[term], self._fit.loadings[:, term]
        parts = way.influences(term) * math.sqrt(self.variance(term) / (_variance(way, term) or 1))
        observed = float(coefficient @ coefficient)
        along = math.sqrt(((parts @ coefficient) ** 2).sum() / (observed or 1))
        shares = np.bincount(way.units, loadings**2) / (loadings**2).sum()
        stretches = way.stretches
        plain = np.bincount(way.units, (loadings * stretches) ** 2) + 1e-300
        factors = np.maximum(np.bincount(way.units, way.loadings[:, term] ** 2) / plain, 1)
        parts /= factors[:, None] ** 0.25  # a fit without the term takes out about half as much
        parts += (
            adding(way.units, stretches)
            @ (loadings**2 / (loadings**2).sum())[:, None]
            * coefficient
        )
        at_once = max(_NUMBERS_AT_ONCE // len(shares), 1)
        signs = (
            random.choice([-1.0, 1.0], (min(at_once, draws - done), len(shares)))
            for done in range(0, draws, at_once)
        )
        flipped = np.concatenate([((each @ parts) ** 2).sum(axis=1) for each in signs])
        p_value = (1 + (flipped >= observed * (1 - 1e-12)).sum()) / (1 + draws)
        kept = 1 - (shares**2).sum()  # of L, in flips about their mean
        alpha = round(1 - level, 12)
        low, high = _not_rejected(observed - flipped, kept, along, alpha, _degrees(way, term))
        if p_value >= alpha:
            low = min(estimate, 0)
        elif estimate > 0:
            low = min(low, estimate)
        error = math.sqrt(4 * max(estimate, 0) * along**2 + flipped.var())
        return Interval(estimate, low, max(high, estimate), p_value, error)


def _variance(way: Clustered, term: int) -> float:
    return float((way.influences(term) ** 2).sum())


def _degrees(way: Clustered, term: int) -> float:
    """A term that rests on one cluster gets the fewest."""
    contrast = np.eye(way.loadings.shape[1])[[term]]
    variances = np.full(len(way.units), np.mean(way.fit.residuals**2))
    found = degrees_of_freedom([way.expected(contrast, variances)])
    return float(np.nan_to_num(found[0], nan=1))


def _not_rejected(
    excesses: Matrix, kept: float, along: float, alpha: float, degrees: float
) -> tuple[float, float]:
    """The least and the greatest positive length."""
    spread = excesses.std()
    reach = 4 * along * special.stdtrit(degrees, 1 - alpha / 4) / kept
    top = float(math.sqrt(max(excesses.max(), spread) / kept) + reach)
    if not top > 0:
        return 0, 0
    typical = np.quantile(excesses, (np.arange(200) + 0.5) / 200)

    def tails(root: float) -> tuple[float, float]:
        """The chance of a smaller statistic, and the least that it may be."""
        errors, length = 2 * math.sqrt(kept) * root * along + 1e-300, root**2
        below = special.stdtr(degrees, (typical - kept * length) / errors).mean()
        # No length lies below zero, so near it all of alpha goes to the other side.
        return below, alpha / 2 * min(length / (3 * spread + 1e-300), 1)

    low = _first(lambda root: np.subtract(*tails(root)) <= 1 - alpha, top)
    return low**2, max(low, _first(lambda root: np.less(*tails(root)), top)) ** 2


def _first(holds: Callable[[float], Any], top: float) -> float:
    """The least positive number from which on something holds, by bisection."""
    bottom = 0.0
    for _ in range(24):
        middle = (bottom + top) / 2
        bottom, top = (bottom, middle) if holds(middle) else (middle, top)
    return top
