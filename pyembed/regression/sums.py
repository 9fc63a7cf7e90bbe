"""A sum of regressions on the same terms and documents, with one covariance for all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyembed.bias.formulas import Matrix
from pyembed.bias.intervals import Estimate
from pyembed.corpus.grouping import crossed_variance, with_crossings
from pyembed.corpus.originals import Integers
from pyembed.regression.least_squares import Clustered, Fit, degrees_of_freedom

_DRAWS = 10_000


class Summand(NamedTuple):
    fit: Fit  # with a column of the outcome for each seed
    terms: Integers  # those of the sum that it has
    documents: Integers  # of its rows
    variances: Matrix  # of its weighted rows
    least: Matrix | None = None  # what those are known to be at least, whatever the residuals show


class Sum:
    def __init__(self, summands: Sequence[Summand], groupings: Sequence[Integers]) -> None:
        """`groupings` give each document's cluster. The first summand has all the terms."""
        self._summands, n_terms = summands, len(summands[0].terms)
        self._by_seed = np.zeros((n_terms, summands[0].fit.outcome.shape[1]))
        for fit, terms, *_ in summands:
            self._by_seed[terms] += fit.coefficients
        self.coefficients = self._by_seed.mean(axis=1)
        documents = np.concatenate([x.documents for x in summands])
        ends = np.cumsum([len(x.documents) for x in summands])
        self._ways: list[list[Clustered]] = []
        self._covariances: list[Matrix] = []
        used, rows = np.unique(documents, return_inverse=True)
        for grouping in with_crossings([x[used] for x in groupings]):
            units = np.unique(grouping, return_inverse=True)[1][rows]
            ways = [
                Clustered(x.fit, own)
                for x, own in zip(summands, np.split(units, ends[:-1]), strict=True)
            ]
            influences = np.zeros((units.max() + 1, n_terms))
            for (fit, terms, *_), way in zip(summands, ways, strict=True):
                own = way.on_terms(fit.residuals.mean(axis=1))
                own += fit.of_the_effects(way.units) if fit.fixed else 0
                influences[: len(own), terms] += own
            self._covariances.append(influences.T @ influences)
            self._ways += [ways] * (len(self._ways) < len(groupings))
        self.n_clusters = min(len(np.unique(x[summands[0].documents])) for x in groupings)

    @property
    def _of_seeds(self) -> Matrix:
        gaps, n = self._by_seed - self.coefficients[:, None], self._by_seed.shape[1]
        return np.asarray(gaps @ gaps.T / (n * max(n - 1, 1)))

    @property
    def covariance(self) -> Matrix:
        """With crossed clusters, `crossed_variance` and its floor hold in every direction."""
        *ways, covariance = self._covariances
        if ways:
            covariance = _at_least(sum(ways) - (len(ways) - 1) * covariance, np.mean(ways, axis=0))
        if (least := self._least).any():
            covariance = _at_least(covariance, least)
        return np.asarray(covariance + self._of_seeds)

    def estimates(self, contrasts: Matrix, covariance: Matrix | None = None) -> Estimate:
        """`contrasts` are by contrast and term. Without a `covariance`, each has its own floor."""
        of_seeds = _variances(contrasts, self._of_seeds)
        if covariance is None:
            own = crossed_variance([_variances(contrasts, x) for x in self._covariances])
            total = np.maximum(own, _variances(contrasts, self._least)) + of_seeds
        else:
            total = _variances(contrasts, covariance)
        degrees = np.min([self._degrees(contrasts, ways) for ways in self._ways], axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            n_seeds = max(self._by_seed.shape[1] - 1, 1)
            degrees = total**2 / ((total - of_seeds) ** 2 / degrees + of_seeds**2 / n_seeds)
        errors = np.where(np.isnan(degrees), np.nan, np.sqrt(np.maximum(total, 0)))
        return Estimate(contrasts @ self.coefficients, errors, degrees)

    def _degrees(self, contrasts: Matrix, ways: Sequence[Clustered]) -> Matrix:
        pairs = zip(self._summands, ways, strict=True)
        return degrees_of_freedom(
            [way.expected(contrasts[:, x.terms], x.variances) for x, way in pairs]
        )

    def _if_independent(self, variances: Sequence[Matrix | None]) -> Matrix:
        covariance = np.zeros((len(self.coefficients),) * 2)
        for (fit, terms, *_), own in zip(self._summands, variances, strict=True):
            if own is not None and own.any():
                covariance[np.ix_(terms, terms)] += fit.loadings.T * own @ fit.loadings
        return covariance

    @property
    def _least(self) -> Matrix:
        return self._if_independent([x.least for x in self._summands])

    def largest_z(self, contrasts: Matrix, random: np.random.Generator) -> Matrix:
        """Draws of the largest of the contrasts' z values, were they all zero.

        Their correlations are those of independent rows, which few clusters could not estimate.
        """
        covariance = self._if_independent([x.variances for x in self._summands])
        values, vectors = np.linalg.eigh(covariance)
        roots = contrasts @ (vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T)
        roots /= np.maximum(np.linalg.norm(roots, axis=1, keepdims=True), 1e-300)
        return np.asarray(
            np.abs(random.standard_normal((_DRAWS, len(values))) @ roots.T).max(axis=1)
        )


def _at_least(covariance: Matrix, floor: Matrix) -> Matrix:
    """Raise it in each direction in which it is the smaller, however the terms are coded."""
    scales = np.sqrt(np.diagonal(floor)) + 1e-150
    scales = np.outer(scales, scales)
    values, vectors = np.linalg.eigh(floor / scales)
    is_kept = values > 1e-14 * values.max()
    root, inverse = (vectors[:, is_kept] * values[is_kept] ** x for x in (0.5, -0.5))
    values, vectors = np.linalg.eigh(inverse.T @ (covariance / scales) @ inverse)
    root = root @ vectors * np.sqrt(np.maximum(values, 1))
    return np.asarray(root @ root.T * scales)


def _variances(contrasts: Matrix, covariance: Matrix) -> Matrix:
    return np.asarray(np.einsum("ki,ki->k", contrasts @ covariance, contrasts))
