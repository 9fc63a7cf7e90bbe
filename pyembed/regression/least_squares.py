"""Weighted least squares with fixed effects, and each cluster's influence on the coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from pyembed.bias.formulas import Matrix
from pyembed.corpus.originals import Integers

_TOLERANCE = 1e-11  # of a level's mean, in standard deviations of the values
_SMALL_LEVERAGE = 0.02  # up to which one factor corrects a cluster's residuals, to within 1%


def adding(groups: Integers, weights: Matrix | None = None) -> Any:
    """Sparse: group, row. Its product with a matrix adds up each group's rows."""
    values, bounds = (
        np.ones(len(groups)) if weights is None else weights,
        np.arange(len(groups) + 1),
    )
    return sparse.csc_array((values, groups, bounds), (groups.max() + 1, len(groups)))


def _effects_from(products: Any, sums: Matrix, tolerances: Matrix) -> Matrix:
    """Solve the levels' normal equations, by conjugate gradients for all the columns at once."""
    totals, effects, left = products.diagonal()[:, None], np.zeros_like(sums), sums
    directions, size = effects, np.ones(sums.shape[1])
    for _ in range(10 * len(sums) + 100):  # without rounding, a step for each level would do
        means, earlier = left / totals, size
        if not (is_open := np.abs(means).max(axis=0) > tolerances).any():
            break
        size = np.where(is_open, np.einsum("lc,lc->c", means, left), 1)
        directions = (means + size / earlier * directions) * is_open
        curved = products @ directions
        lengths = size / np.where(is_open, np.einsum("lc,lc->c", directions, curved), 1)
        effects, left = effects + lengths * directions, left - lengths * curved
    return effects


@dataclass(frozen=True, eq=False)
class Fit:
    """The outcome has a column for each dimension or seed. Nothing here is larger than it.

    The fixed effects average to zero, so that an intercept keeps its meaning beside them.
    """

    design: Matrix
    outcome: Matrix
    fixed: Sequence[Integers] = ()  # for each fixed effect, its levels, from 0 and without gaps
    weights: Matrix | None = None

    @cached_property
    def shares(self) -> Matrix:
        weights = np.ones(len(self.design)) if self.weights is None else self.weights
        return np.asarray(weights / weights.sum())

    @cached_property
    def _roots(self) -> Matrix:
        return np.sqrt(self.shares)[:, None]

    def within(self, values: Matrix) -> Matrix:
        """Take out the fixed effects."""
        if not self.fixed:
            return values
        levels, weighted, products = self._levels
        values = values - (overall := self.shares @ values)
        sizes = np.sqrt(np.einsum("i,ij,ij->j", self.shares, values, values))
        values -= levels.T @ _effects_from(products, weighted @ values, _TOLERANCE * sizes)
        return np.add(values, overall, out=values)

    @cached_property
    def _levels(self) -> tuple[Any, Any, Any]:
        """Sparse: level, row; the same, weighted; and the weight that two levels have in common."""
        levels = sparse.vstack([adding(x) for x in self.fixed], "csr")
        weighted = levels.multiply(self.shares).tocsr()
        return levels, weighted, weighted @ levels.T

    @cached_property
    def _terms(self) -> Matrix:
        return self.within(self.design)

    @cached_property
    def _factors(self) -> tuple[Matrix, Matrix]:
        basis, triangle = np.linalg.qr(self._terms * self._roots)
        return basis, triangle

    @property
    def basis(self) -> Matrix:
        """Orthonormal columns that span the weighted terms."""
        return self._factors[0]

    def undetermined(self) -> list[int]:
        """The terms that the fixed effects and the earlier terms leave nothing of."""
        left = np.abs(np.diagonal(self._factors[1]))
        left = np.append(left, np.zeros(self.design.shape[1] - len(left)))
        sizes = np.linalg.norm(self.design * self._roots, axis=0)
        spreads = np.linalg.norm((self.design - self.shares @ self.design) * self._roots, axis=0)
        return np.flatnonzero(left <= np.maximum(1e-12 * sizes, 1e-7 * spreads)).tolist()

    @cached_property
    def loadings(self) -> Matrix:
        """Row, term: a coefficient is the sum of the weighted outcomes times these."""
        basis, triangle = self._factors
        return np.asarray(basis @ np.linalg.inv(triangle).T)

    @cached_property
    def coefficients(self) -> Matrix:
        return np.asarray((self.loadings * self._roots).T @ self.outcome)

    @cached_property
    def residuals(self) -> Matrix:
        """Weighted."""
        fitted = self._terms @ self.coefficients
        np.subtract(self.within(self.outcome), fitted, out=fitted)
        return np.multiply(fitted, self._roots, out=fitted)

    @cached_property
    def _effects(self) -> Matrix:
        """Each row's fixed effects, weighted, and averaged over the outcome's columns."""
        rest = self.outcome.mean(axis=1) - self.design @ self.coefficients.mean(axis=1)
        return np.asarray(rest * self.shares - self.residuals.mean(axis=1) * self._roots[:, 0])

    def of_the_effects(self, units: Integers) -> Matrix:
        """Cluster, term: the levels are a sample too, and their mean sets the intercept."""
        rest = np.maximum(1 - np.bincount(units, self.shares), 0.1)
        sums = np.bincount(units, self._effects) / np.sqrt(rest)
        return np.outer(sums, self.loadings.T @ self._roots)


class Expected(NamedTuple):
    """The covariance of the clusters' influences on each contrast, under a working model.

    It is `squares` on the diagonal, plus `fitted` x `middle` x `fitted` among the large clusters.
    """

    squares: Matrix  # cluster, contrast
    large: Integers
    fitted: Matrix  # contrast, large cluster, column
    middle: Matrix
    unseen: Matrix  # contrast -> the variance that no residual shows


class Clustered:
    """The CR2 estimator of Bell and McCaffrey (2002), which undoes what the fit takes out.

    It is exact for the terms, and for fixed effects that lie within the clusters.
    """

    def __init__(self, fit: Fit, units: Integers) -> None:
        """`units` are numbered from 0."""
        self.fit, self.units, self._adding = fit, units, adding(units)
        self.stretches = self._stretches()
        basis, loadings = fit.basis, fit.loadings * self.stretches[:, None]
        leverages = self._adding @ np.einsum("ij,ij->i", basis, basis)
        self.loadings = loadings / np.sqrt(1 - np.minimum(leverages, _SMALL_LEVERAGE))[units, None]
        self.large = np.flatnonzero(leverages > _SMALL_LEVERAGE)
        order, ends = np.argsort(units, kind="stable"), np.cumsum(sizes := np.bincount(units))
        self._rows = [order[ends[x] - sizes[x] : ends[x]] for x in self.large]
        self._unseen = np.zeros((basis.shape[1],) * 2)
        for rows in self._rows:
            own = basis[rows]
            values, vectors = np.linalg.eigh(own.T @ own)
            # A direction in which the cluster alone decides the fit leaves no residual.
            is_alone, values = values > 1 - 1e-8, np.clip(values, 1e-12, 1 - 1e-8)
            growth = np.where(is_alone, -1, 1 / np.sqrt(1 - values) - 1) / values
            along = vectors.T @ (own.T @ loadings[rows])
            self.loadings[rows] = loadings[rows] + own @ (vectors * growth @ along)
            self._unseen += along[is_alone].T @ along[is_alone]

    def _stretches(self) -> Matrix:
        """A level's own intercept shrinks its clusters' residuals, by their share of it."""
        shares, units = self.fit.shares, self.units
        lost, of_all = np.zeros(len(units)), np.bincount(units, shares)[units]
        for levels in self.fit.fixed:
            cells = np.unique(levels * (units.max() + 1) + units, return_inverse=True)[1]
            own = np.bincount(cells, shares)[cells] / np.bincount(levels, shares)[levels]
            # A level within a cluster costs nothing, and the overall mean is among the terms.
            lost += np.where(own < 1 - 1e-9, (own - of_all) / np.maximum(1 - of_all, 1e-9), 0)
        return np.asarray(1 / np.sqrt(1 - np.clip(lost, 0, 0.9)))

    def influences(self, term: int) -> Matrix:
        """Cluster, column of the outcome."""
        return np.asarray(adding(self.units, self.loadings[:, term]) @ self.fit.residuals)

    def on_terms(self, residuals: Matrix) -> Matrix:
        """Cluster, term: the influences of one column of residuals."""
        return np.asarray(self._adding @ (self.loadings * residuals[:, None]))

    def _habit(self) -> float:
        """The covariance of two rows of a cluster, without their weights."""
        shares, sums = self.fit.shares, adding(self.units, np.sqrt(self.fit.shares))
        residuals = self.fit.residuals
        pairs = ((sums @ residuals) ** 2).sum() - shares @ np.einsum(
            "ij,ij->i", residuals, residuals
        )
        n_pairs = (np.bincount(self.units, shares) ** 2).sum() - shares @ shares
        return (
            max(float(pairs / n_pairs), 0) / residuals.shape[1]
            if n_pairs > 1e-12 * (shares @ shares)
            else 0
        )

    def expected(self, contrasts: Matrix, variances: Matrix) -> Expected:
        """Each cluster has a habit of its own, as in Imbens and Kolesar (2016).

        `contrasts` are by contrast and term, and `variances` those of the weighted rows.
        """
        basis, habits = self.fit.basis, np.sqrt(self._habit() * self.fit.shares)
        noise = np.maximum(variances - habits**2, variances / 100)
        common = adding(self.units, habits)
        of_basis, of_loadings = common @ basis, common @ self.loadings
        fitted = np.zeros((len(self.large), contrasts.shape[1], 2 * basis.shape[1]))
        for own, cluster, rows in zip(fitted, self.large, self._rows, strict=True):
            own[:] = self.loadings[rows].T @ np.hstack(
                [basis[rows], noise[rows, None] * basis[rows]]
            )
            own[:, basis.shape[1] :] += np.outer(of_loadings[cluster], of_basis[cluster])
        whole, one = basis.T * noise @ basis + of_basis.T @ of_basis, np.eye(basis.shape[1])
        return Expected(
            adding(self.units, noise) @ (self.loadings @ contrasts.T) ** 2
            + (of_loadings @ contrasts.T) ** 2,
            self.large,
            np.swapaxes(contrasts @ fitted, 0, 1),
            np.block([[whole, -one], [-one, 0 * one]]),
            variances.mean() * np.einsum("ki,ij,kj->k", contrasts, self._unseen, contrasts),
        )


def degrees_of_freedom(parts: Sequence[Expected]) -> Matrix:
    """Satterthwaite's, of each contrast in a sum of fits that have the same clusters.

    They are NaN where much of a contrast rests on one cluster alone.
    """
    squares = np.zeros((max(len(x.squares) for x in parts), len(parts[0].unseen)))
    for part in parts:
        squares[: len(part.squares)] += part.squares
    large = np.unique(np.concatenate([x.large for x in parts]))
    mean, spread = squares.sum(axis=0), (squares**2).sum(axis=0)
    middle, ends = (
        linalg.block_diag(*(x.middle for x in parts)),
        np.cumsum([len(x.middle) for x in parts]),
    )
    for contrast in range(len(mean)):
        fitted = np.zeros((len(large), len(middle)))
        for part, end in zip(parts, ends, strict=True):
            fitted[np.searchsorted(large, part.large), end - len(part.middle) : end] = part.fitted[
                contrast
            ]
        turned = fitted @ middle
        diagonal = np.einsum("gi,gi->g", turned, fitted)
        between = turned @ fitted.T if len(large) < len(middle) else turned.T @ fitted
        mean[contrast] += diagonal.sum()
        spread[contrast] += 2 * squares[large, contrast] @ diagonal + (between * between.T).sum()
    is_seen = sum(x.unseen for x in parts) < 0.2 * mean
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.where(is_seen, np.maximum(mean**2 / spread, 1), np.nan))
