"""The arithmetic of each measure, on matrices with one row a word. Positive means closer to `a`."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import special

from pyembed.vectors.embedding import unit_rows

Matrix = NDArray[np.float64]


def _products(rows: Matrix, vector: Matrix) -> Matrix:
    # einsum rather than BLAS, whose last digits change with its number of threads.
    return np.asarray(np.einsum("ij,j->i", rows, vector))


def _cosines(rows: Matrix, vector: Matrix) -> Matrix:
    return _products(unit_rows(rows), unit_rows(vector))


def relative_norm_distance(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    to_a, to_b = (np.linalg.norm(targets - group.mean(axis=0), axis=1) for group in (a, b))
    return np.asarray(to_b - to_a)


def mean_cosine(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    """The mean cosine with `a`, minus that with `b` if it has any rows."""
    axis = unit_rows(a).mean(axis=0) - (unit_rows(b).mean(axis=0) if len(b) else 0)
    return _products(unit_rows(targets), axis)


def single_category_weat(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    cosines = np.einsum("ik,jk->ij", unit_rows(targets), unit_rows(np.vstack([a, b])))
    spreads = cosines.std(axis=1, ddof=1)
    return np.asarray(mean_cosine(targets, a, b) / np.where(spreads > 0, spreads, 1))


def ripa(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    return _products(targets, unit_rows(a - b).mean(axis=0))


def principal_ripa(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    return _products(targets, bias_direction(a, b))


def cosine_distances(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    """Two columns: `mean_cosine`, and the mean over the groups of the mean cosine distance."""
    distances = [1 - mean_cosine(targets, group, b[:0]) for group in (a, b) if len(group)]
    return np.column_stack([mean_cosine(targets, a, b), np.mean(distances, axis=0)])


def semaxis(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    return _cosines(targets, a.mean(axis=0) - b.mean(axis=0))


def paired_axis(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    return _cosines(targets, unit_rows(a - b).mean(axis=0))


def bias_direction(a: Matrix, b: Matrix) -> Matrix:
    """The first principal direction of the pairs about their midpoints, pointing to `a`."""
    direction = np.linalg.svd(a - b, full_matrices=False)[2][0]
    return np.asarray(direction if _products(a - b, direction).sum() >= 0 else -direction)


def along_bias_direction(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    return _cosines(targets, bias_direction(a, b))


def cosines_with_means(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    """Three columns: the difference, and the cosine with each group's mean."""
    with_a, with_b = (_cosines(targets, group.mean(axis=0)) for group in (a, b))
    return np.column_stack([with_a - with_b, with_a, with_b])


def logistic_fit(a: Matrix, b: Matrix) -> tuple[Matrix, Matrix]:
    """Return the signed rows and the weights. As in liblinear, C is 1, also for the intercept."""
    from scipy.optimize import minimize

    signed = np.vstack([np.c_[a, np.ones(len(a))], -np.c_[b, np.ones(len(b))]])

    def loss(weights: Matrix) -> tuple[float, Matrix]:
        margins = _products(signed, weights)
        value = (weights**2).sum() / 2 - special.log_expit(margins).sum()
        return value, weights - _products(signed.T, special.expit(-margins))

    start = np.zeros(signed.shape[1])
    return signed, minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-12).x


def probability_margin(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    """P(a) - P(b) by logistic regression."""
    weights = logistic_fit(a, b)[1]
    return np.asarray(np.tanh((_products(targets, weights[:-1]) + weights[-1]) / 2))


# From the words' scores to one number. Each list has a row a word, with the score first.


def mean_score(lists: Sequence[Matrix]) -> float:
    return float(lists[0][:, 0].mean())


def mean_size(lists: Sequence[Matrix]) -> float:
    return float(np.abs(lists[0][:, 0]).mean())


def mean_distance(lists: Sequence[Matrix]) -> float:
    return float(lists[0][:, 1].mean())


def effect_size(lists: Sequence[Matrix]) -> float:
    x, y = (scores[:, 0] for scores in lists)
    spread = np.concatenate([x, y]).std(ddof=1)
    return float((x.mean() - y.mean()) / spread) if spread > 0 else math.nan


def coherence(lists: Sequence[Matrix]) -> float:
    from scipy.stats import rankdata

    ranks = rankdata(lists[0][:, 1:], axis=0)
    return (
        float(np.asarray(np.corrcoef(ranks.T))[0, 1]) if np.ptp(ranks, axis=0).all() else math.nan
    )


def divergence_from_parity(lists: Sequence[Matrix]) -> float:
    chances = lists[0][:, 0] + 1
    return float(special.rel_entr(chances / chances.sum(), 1 / len(chances)).sum())
