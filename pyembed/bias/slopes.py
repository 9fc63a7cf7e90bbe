"""The slopes of a weighted sum of the targets' scores, in each row of the targets, `a` and `b`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import special

from pyembed.bias.formulas import Matrix, logistic_fit
from pyembed.vectors.embedding import unit_rows

Slopes = tuple[Matrix, Matrix, Matrix]
_NUDGE = 1e-6


def numerical(
    of_words: Callable[[Matrix, Matrix, Matrix], Matrix],
    targets: Matrix,
    a: Matrix,
    b: Matrix,
    weights: Matrix,
) -> Slopes:
    """`weights` are by target and part. No target's score depends on another, so all move."""

    def weighted() -> Matrix:
        return np.asarray((np.reshape(of_words(*rows), weights.shape) * weights).sum(axis=1))

    rows = targets.copy(), a.copy(), b.copy()
    start, found = weighted(), (np.zeros(targets.shape), np.zeros(a.shape), np.zeros(b.shape))
    for column in range(targets.shape[1]):
        rows[0][:, column] += _NUDGE
        found[0][:, column] = (weighted() - start) / _NUDGE
        rows[0][:, column] = targets[:, column]
    for group, given, slopes in zip(rows[1:], (a, b), found[1:], strict=True):
        for place in np.ndindex(group.shape):
            group[place] += _NUDGE
            slopes[place] = (weighted() - start).sum() / _NUDGE
            group[place] = given[place]
    return found


def through_unit_length(slopes: Matrix, rows: Matrix) -> Matrix:
    """From the slopes in rows scaled to unit length, to those in the `rows` themselves."""
    units, lengths = unit_rows(rows), np.linalg.norm(rows, axis=-1, keepdims=True)
    across = slopes - (slopes * units).sum(axis=-1, keepdims=True) * units
    return np.asarray(across / np.where(lengths > 0, lengths, 1))


def _of_mean(slope: Matrix, rows: Matrix) -> Matrix:
    return np.broadcast_to(slope / len(rows), rows.shape)


def _of_cosines(slopes: Matrix, targets: Matrix, a: Matrix, b: Matrix) -> Slopes:
    """From the slopes in each target's cosine with each word of `a` and then of `b`."""
    groups = np.vstack([a, b])
    of_groups = through_unit_length(slopes.T @ unit_rows(targets), groups)
    return (
        through_unit_length(slopes @ unit_rows(groups), targets),
        of_groups[: len(a)],
        of_groups[len(a) :],
    )


def _signs(a: Matrix, b: Matrix) -> Matrix:
    return np.repeat([1 / len(a), -1 / max(len(b), 1)], [len(a), len(b)])


def relative_norm_distance(targets: Matrix, a: Matrix, b: Matrix, weights: Matrix) -> Slopes:
    from_a, from_b = (weights * unit_rows(targets - x.mean(axis=0)) for x in (a, b))
    return from_b - from_a, _of_mean(from_a.sum(axis=0), a), _of_mean(-from_b.sum(axis=0), b)


def mean_cosine(targets: Matrix, a: Matrix, b: Matrix, weights: Matrix) -> Slopes:
    return _of_cosines(weights * _signs(a, b), targets, a, b)


def single_category_weat(targets: Matrix, a: Matrix, b: Matrix, weights: Matrix) -> Slopes:
    cosines, signs = unit_rows(targets) @ unit_rows(np.vstack([a, b])).T, _signs(a, b)
    gaps = cosines - cosines.mean(axis=1, keepdims=True)
    squares = np.maximum((gaps**2).sum(axis=1, keepdims=True), 1e-300)
    slopes = (signs - (cosines @ signs)[:, None] * gaps / squares) / np.sqrt(
        squares / (len(signs) - 1)
    )
    return _of_cosines(weights * slopes, targets, a, b)


def semaxis(targets: Matrix, a: Matrix, b: Matrix, weights: Matrix) -> Slopes:
    axis = a.mean(axis=0) - b.mean(axis=0)
    total = through_unit_length((weights * unit_rows(targets)).sum(axis=0), axis)
    own = through_unit_length(weights * unit_rows(axis), targets)
    return own, _of_mean(total, a), _of_mean(-total, b)


def probability_margin(targets: Matrix, a: Matrix, b: Matrix, weights: Matrix) -> Slopes:
    """The regression's gradient stays zero as a group's word moves."""
    (signed, fitted), rows = logistic_fit(a, b), np.c_[targets, np.ones(len(targets))]
    steepness = weights * (1 - np.tanh(rows @ fitted / 2) ** 2)[:, None] / 2
    misses = special.expit(-signed @ fitted)[:, None]
    curvatures = misses * (1 - misses)
    response = np.linalg.solve(
        np.eye(len(fitted)) + signed.T @ (curvatures * signed), (steepness * rows).sum(axis=0)
    )
    of_groups = (misses * response - curvatures * (signed @ response)[:, None] * fitted)[:, :-1]
    return steepness * fitted[:-1], of_groups[: len(a)], -of_groups[len(a) :]
