"""Least squares with a vector as the outcome, and errors that allow for clusters."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse, special

from pyembed.bias.formulas import Matrix
from pyembed.bias.intervals import Estimate, Interval
from pyembed.corpus.grouping import crossed_variance, crossings
from pyembed.corpus.originals import Integers

_NUMBERS_AT_ONCE = 2**21
_MOST_SWEEPS = 10_000


@dataclass(frozen=True, eq=False)
class Fit:
    """A row is a use. Nothing here is larger than the outcome."""

    design: Matrix
    outcome: Matrix
    units: Integers  # from 0, without gaps
    fixed: Sequence[Integers] = ()  # for each fixed effect, its levels, likewise

    @cached_property
    def n_clusters(self) -> int:
        return int(self.units.max()) + 1

    def _sums(self, groups: Integers, weights: Matrix) -> Any:
        return sparse.csr_array((weights, (groups, np.arange(len(groups)))))

    def _within(self, values: Matrix) -> Matrix:
        """Take out the fixed effects, each in turn until nothing changes."""
        means = [self._sums(x, 1 / np.bincount(x)[x]) for x in self.fixed]
        values, sizes = values.copy() if means else values, values.std(axis=0)
        for _ in range(_MOST_SWEEPS if means[1:] else 1):
            largest = np.zeros_like(sizes)
            for levels, mean in zip(self.fixed, means, strict=True):
                own = mean @ values
                values -= own[levels]
                largest = np.maximum(largest, np.abs(own).max(axis=0))
            if (largest <= 1e-11 * sizes).all():
                break
        return values

    @cached_property
    def _terms(self) -> Matrix:
        return self._within(self.design)

    def undetermined(self) -> list[int]:
        """The terms that the fixed effects and the earlier terms leave nothing of."""
        left = np.abs(np.diagonal(np.linalg.qr(self._terms, "r")))
        left = np.append(left, np.zeros(self.design.shape[1] - len(left)))
        return np.flatnonzero(left <= 1e-9 * np.linalg.norm(self.design, axis=0)).tolist()

    @property
    def is_determined(self) -> bool:
        return self.n_clusters > self.design.shape[1] and not self.undetermined()

    @cached_property
    def _orthogonal(self) -> Matrix:
        return np.asarray(np.linalg.qr(self._terms)[0])

    @cached_property
    def _loadings(self) -> Matrix:
        """Use, term: a coefficient is the sum of the outcomes times these."""
        return np.asarray(np.linalg.solve(self._orthogonal.T @ self._terms, self._orthogonal.T).T)

    @cached_property
    def coefficients(self) -> Matrix:
        return self._loadings.T @ self.outcome

    @cached_property
    def _residuals(self) -> Matrix:
        fitted = self._terms @ self.coefficients
        return np.subtract(self._within(self.outcome), fitted, out=fitted)

    @cached_property
    def _stretches(self) -> Matrix:
        """A level's own intercept shrinks its clusters' residuals, by their share of it."""
        shares = np.zeros(len(self.units))
        for levels in self.fixed:
            cells = np.unique(levels * self.n_clusters + self.units, return_inverse=True)[1]
            own = np.bincount(cells)[cells] / np.bincount(levels)[levels]
            shares += np.where(own < 1 - 1e-9, own, 0)  # a level within a cluster costs nothing
        return np.asarray(1 / np.sqrt(1 - np.minimum(shares, 0.9)))

    def _influences(self, term: int) -> Matrix:
        """Cluster, dimension."""
        sums = self._sums(self.units, self._loadings[:, term] * self._stretches)
        return np.asarray(sums @ self._residuals)

    def _shares(self, term: int) -> Matrix:
        """Each use's share of what is known of the term."""
        shares = self._loadings[:, term] ** 2
        return np.asarray(shares / shares.sum())

    def _factors(self, term: int) -> Matrix:
        """For what the fit takes out of each cluster's residuals: much, if the cluster is large.

        It is Bell and McCaffrey's correction where the terms are constant within clusters.
        """
        loadings = self._loadings[:, term]
        pulls = self._sums(self.units, loadings * self._stretches) @ self._orthogonal
        lost = (pulls**2).sum(axis=1) / (np.bincount(self.units, loadings**2) + 1e-300)
        return np.asarray(1 / (1 - np.minimum(lost, 0.9)))

    def degrees(self, term: int) -> float:
        """Satterthwaite's: a few large clusters tell less of the error than many equal ones."""
        shares = np.bincount(self.units, self._shares(term)) * self._factors(term)
        return max(float(shares.sum() ** 2 / (shares**2).sum()) - 1, 1)

    def variance(self, term: int) -> float:
        """Summed over the dimensions."""
        return float(self._factors(term) @ (self._influences(term) ** 2).sum(axis=1))

    def test(
        self,
        term: int,
        estimate: float,
        variance: float,
        draws: int,
        level: float,
        random: np.random.Generator,
    ) -> Interval:
        """Fit without the term, and flip the signs of whole clusters' residuals at random.

        The interval holds the squared lengths that this test would not reject. A true length L adds
        L to the statistic, and noise along the coefficient that grows with the root of L. The
        interval is stretched to hold the `estimate` of L. The residuals are scaled to `variance`.
        """
        coefficient, factors = self.coefficients[term], self._factors(term)
        parts = self._influences(term) * math.sqrt(variance / (self.variance(term) or 1))
        observed = float(coefficient @ coefficient)
        along = math.sqrt(factors @ (parts @ coefficient) ** 2 / (observed or 1))
        shares = self._shares(term)
        parts *= factors[:, None] ** 0.25  # a fit without the term takes out about half as much
        parts += np.bincount(self.units, shares * self._stretches)[:, None] * coefficient
        at_once = max(_NUMBERS_AT_ONCE // self.n_clusters, 1)
        signs = (
            random.choice([-1.0, 1.0], (min(at_once, draws - done), self.n_clusters))
            for done in range(0, draws, at_once)
        )
        flipped = np.concatenate([((each @ parts) ** 2).sum(axis=1) for each in signs])
        p_value = (1 + (flipped >= observed * (1 - 1e-12)).sum()) / (1 + draws)
        kept = 1 - (np.bincount(self.units, shares) ** 2).sum()  # of L, in flips about their mean
        alpha = round(1 - level, 12)
        low, high = self._not_rejected(observed - flipped, kept, along, alpha, self.degrees(term))
        if p_value >= alpha:
            low = min(estimate, 0)
        elif estimate > 0:
            low = min(low, estimate)
        error = math.sqrt(4 * max(estimate, 0) * along**2 + flipped.var())
        return Interval(estimate, low, max(high, estimate), p_value, error)

    def _not_rejected(
        self, excesses: Matrix, kept: float, along: float, alpha: float, degrees: float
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


class CrossedFit:
    """One fit, with errors that hold under each of several groupings of its rows."""

    def __init__(self, fit: Fit, groupings: Sequence[Integers]) -> None:
        self.ways = [fit if x is fit.units else replace(fit, units=x) for x in groupings]
        self._crossings = replace(fit, units=crossings(groupings)) if groupings[1:] else None

    def variance(self, term: int) -> float:
        variances = [way.variance(term) for way in self.ways]
        shared = self._crossings.variance(term) if self._crossings else 0
        return float(crossed_variance(variances, shared))

    def squared_length(self, term: int) -> float:
        return float((self.ways[0].coefficients[term] ** 2).sum()) - self.variance(term)

    def signed(self, term: int, level: float) -> Interval:
        """For an outcome of one dimension."""
        error, degrees = math.sqrt(self.variance(term)), min(x.degrees(term) for x in self.ways)
        return Estimate(self.ways[0].coefficients[term, 0], error, degrees).interval(level)

    def test(
        self, term: int, estimate: float, draws: int, level: float, random: np.random.Generator
    ) -> Interval:
        """The clusters that are flipped are those that matter most."""
        widest = max(self.ways, key=lambda way: way.variance(term))
        return widest.test(term, estimate, self.variance(term), draws, level, random)


def _first(holds: Callable[[float], Any], top: float) -> float:
    """The least positive number from which on something holds, by bisection."""
    bottom = 0.0
    for _ in range(24):
        middle = (bottom + top) / 2
        bottom, top = (bottom, middle) if holds(middle) else (middle, top)
    return top
