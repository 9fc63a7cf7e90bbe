"""Words' vectors in any set of documents, with skip-gram's context vectors held fixed.

Skip-gram wants a word's neighbours c to be exp(v·c) times as common as its k negatives. With each
neighbour weighted by its surprise under the whole corpus's vector v0, that is the equation

    mean over the neighbours of s(-v0·c) c
        = Σ k q(c) s(v0·c) exp((v - v0)·c) c + offset + pull (v - v0)

where s is the logistic function, and q the negatives' distribution in those documents, so that a
word that grew commoner everywhere moves no other. The offset makes v0 the answer for the whole
corpus. The left side is a plain sum over the text, so a study can keep it for parts of the corpus.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack
from scipy.special import expit

Array = NDArray[Any]

# Of the curvature's mean eigenvalue. It never depends on a cell's size, or size would move scores.
_PULL = 0.03
_STEPS, _LINE_STEPS = 6, 2
_FEW_WORDS, _ROWS_AT_ONCE = 32, 4


class Evidence(NamedTuple):
    """What some blocks of documents hold of some words. The blocks make up one cell."""

    sums: Array  # word, block, dimension: of the neighbours' weighted context vectors
    weights: Array  # word, block: of the neighbours
    counts: Array  # block, context
    kept: Array  # block: the tokens that training keeps

    def of_blocks(self, chosen: Array) -> Evidence:
        return Evidence(
            self.sums[:, chosen], self.weights[:, chosen], self.counts[chosen], self.kept[chosen]
        )

    @property
    def means(self) -> Array:
        return np.asarray(self.sums.sum(1, float) / np.maximum(self.weights.sum(1), 1e-30)[:, None])

    @property
    def rates(self) -> Array:
        return np.asarray(self.counts.sum(0) / self.kept.sum())

    @property
    def drifts(self) -> Array:
        """Block, context -> the block's influence on the rates."""
        total, kept = self.kept.sum(), self.kept[:, None]
        leverage = np.sqrt(np.maximum(1 - kept / total, 1e-6))
        return np.asarray((self.counts - kept * self.rates) / total / leverage)


def clear_part(signal: Array, noise: Array) -> Array:
    """How much of a move to follow exactly, given its square and the share of that which is noise.

    With the rest taken as linear, the noise then cancels to second order.
    """
    return np.asarray(1 - np.sqrt(np.clip(noise / np.maximum(signal, 1e-30), 0, 1)))


class Solution(NamedTuple):
    """A smooth measure's estimate is its value at `anchors`, plus its slope along `steps`."""

    anchors: Array  # word, dimension
    steps: Array
    noise: Array  # run, word, dimension: how the estimate moves without each run of documents
    shifts: Array  # the same for each share; their squares add up to its variance


def surprise(vectors: Array, contexts: Array) -> Array:
    """Word, context -> the weight of that neighbour."""
    return np.asarray(expit(-vectors.astype(float) @ contexts.astype(float).T))


class Solver:
    """For some words under one fit. `chosen` picks those of them that the evidence is about."""

    def __init__(self, vectors: Array, contexts: Array, negatives: Array, whole: Evidence) -> None:
        """`negatives` are those that each context word gets for one pair in the `whole` corpus."""
        self.vectors, self._contexts = vectors.astype(float), contexts.astype(float)
        self._singles = np.ascontiguousarray(contexts, np.float32)
        self._by_dimension = np.ascontiguousarray(self._singles.T)
        self._surprises = surprise(vectors, contexts)
        expected = negatives * (1 - self._surprises)
        self._per_rate, self._whole_weights = expected / whole.rates, whole.weights.sum(1)
        self._whole_rates, self._whole_kept = whole.rates, whole.kept.sum()
        self._offsets = whole.means - expected @ self._contexts
        self._pulls = _PULL * expected @ (self._contexts**2).sum(1) / vectors.shape[1]
        self._inverses = self._inverse_curvatures(expected, self._pulls)

    def one_step(self, chosen: Array, means: Array, rates: Array) -> Array:
        """Word, set, dimension -> the move from the whole corpus's vector, to first order.

        There are `means` for each word and set of documents, and `rates` for each set.
        """
        gaps = means - self._offsets[chosen, None] - self._expected(self._per_rate[chosen], rates)
        return np.asarray(gaps @ self._inverses[chosen])

    def response(self, word: int, gaps: Array) -> Array:
        """The moves of one word that close these gaps, to first order."""
        return np.asarray(gaps @ self._inverses[word])

    def tangent(
        self, chosen: Array, anchors: Array, rates: Array, slopes: Array
    ) -> tuple[Array, Array]:
        """Word, context -> how a score moves with a neighbour's share, and with a context's rate.

        `slopes` are the score's in the words' vectors, at their `anchors`.
        """
        moves = (anchors - self.vectors[chosen]).astype(np.float32)
        per_rate = self._per_rate[chosen] * np.exp(moves @ self._by_dimension)
        expected, pulls = (per_rate * rates).astype(np.float32), self._pulls[chosen, None]
        inverses, found, left = self._inverses[chosen], np.zeros_like(slopes), slopes
        directions, size = found, np.ones(len(slopes))
        for _ in range(_STEPS):  # conjugate gradients, as in `_moves`
            guided, earlier = _times(inverses, left), size
            size = np.maximum(_dots(guided, left), 1e-60)
            directions = guided + (size / earlier)[:, None] * directions
            along = directions.astype(np.float32) @ self._by_dimension
            curved = (expected * along) @ self._singles + pulls * directions
            lengths = (size / np.maximum(_dots(directions, curved), 1e-60))[:, None]
            found, left = found + lengths * directions, left - lengths * curved
        along = found @ self._contexts.T
        return self._surprises[chosen] * along, -per_rate * along

    def solved(self, chosen: Array, evidence: Evidence) -> Array:
        expected = self._per_rate[chosen] * evidence.rates
        gaps = evidence.means - self._offsets[chosen] - expected @ self._contexts
        return np.asarray(self.vectors[chosen] + self._moves(chosen, expected, gaps))

    def estimated(self, chosen: Array, runs: Evidence, shares: list[Evidence]) -> Solution:
        """Solve so that no measure depends on the size of the cell.

        Noise lengthens a solved vector and so shrinks its cosines, most in small cells. So only the
        part of the gap that stands out from the noise is solved, and the rest is one linear step,
        in which noise averages out. The same goes for the cell's own word frequencies.
        """
        per_rate, pulls = self._per_rate[chosen], self._pulls[chosen]
        wanted, inverses = runs.means - self._offsets[chosen], self._inverses[chosen]
        gaps = wanted - per_rate * runs.rates @ self._contexts
        residuals = self._residuals(per_rate, runs, gaps)
        noise = np.einsum("wbd,wbd->w", _each_times(residuals, inverses), residuals)
        noise *= (
            1 - runs.weights.sum(1) / self._whole_weights[chosen]
        )  # the whole includes the cell
        part, rates = (
            clear_part(_dots(_times(inverses, gaps), gaps), noise),
            self._clear_rates(runs),
        )
        moves = np.zeros_like(gaps)
        if (far := part > 0).any():
            moves[far] = self._moves(
                chosen[far], per_rate[far] * rates, part[far, None] * gaps[far]
            )
        per_rate[far] *= np.exp(moves[far] @ self._contexts.T)
        inverses = self._inverse_curvatures(per_rate * rates, pulls)
        rest = wanted - per_rate * runs.rates @ self._contexts - pulls[:, None] * moves
        shifts = [residuals[:, :0], *(self._residuals(per_rate, x, gaps) for x in shares)]
        return Solution(
            self.vectors[chosen] + moves,
            _times(inverses, rest),
            np.swapaxes(_each_times(residuals, inverses), 0, 1),
            np.swapaxes(_each_times(np.concatenate(shifts, axis=1), inverses), 0, 1),
        )

    def _clear_rates(self, runs: Evidence) -> Array:
        whole, drift = self._whole_rates, runs.rates - self._whole_rates
        noise = (runs.drifts**2 / whole).sum() * (1 - runs.kept.sum() / self._whole_kept)
        return np.asarray(whole + clear_part((drift**2 / whole).sum(), noise) * drift)

    def _expected(self, per_rate: Array, rates: Array) -> Array:
        """Word, row of `rates`, dimension -> the negatives' weighted sum."""
        per_rate, rates = per_rate.astype(np.float32), rates.astype(np.float32)
        sums = np.empty((len(per_rate), len(rates), len(self._by_dimension)))
        if len(per_rate) < _FEW_WORDS:
            for word, own in enumerate(per_rate):
                sums[word] = (rates * own) @ self._singles
            return sums
        for first in range(0, len(rates), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            sums[:, rows] = _weighted_products(per_rate, rates[rows], self._by_dimension)
        return sums

    def _residuals(self, per_rate: Array, evidence: Evidence, gaps: Array) -> Array:
        """Word, block, dimension -> how the gap moves without the block.

        Each is scaled for its leverage, as in the CR2 estimator of Bell and McCaffrey (2002). That
        depends on whether uses are independent or each block has its habit; the larger is taken.
        """
        sums, weights = evidence.sums, evidence.weights
        totals, means = weights.sum(1, keepdims=True), evidence.means
        own = (sums - weights[..., None] * means[:, None]) / totals[..., None]
        shares = weights / totals
        rest = 1 - shares
        if_bursty = 1 - 2 * shares + (shares**2).sum(1, keepdims=True)
        own /= np.sqrt(np.maximum(np.minimum(rest, if_bursty), 1e-12))[..., None]
        residuals = self._expected(per_rate, evidence.drifts) - own
        # A word in one block alone shows no spread, so all of its gap may be that block's doing.
        words, blocks = np.nonzero(rest < 1e-6)
        residuals[words, blocks] = -gaps[words]
        return np.asarray(residuals)

    def _moves(self, chosen: Array, expected: Array, gaps: Array) -> Array:
        """Close the gaps by conjugate gradients, with the whole corpus's curvature as a guide."""
        inverses, pulls = self._inverses[chosen], self._pulls[chosen, None]
        expected = expected.astype(np.float32)
        goals, moves = gaps + expected @ self._singles, np.zeros_like(gaps)
        directions, earlier, size = moves, moves, np.ones(len(gaps))
        for _ in range(_STEPS):
            gradients = goals - expected @ self._singles - pulls * moves
            guided = _times(inverses, gradients)
            kept = np.maximum(_dots(guided, gradients - earlier) / size, 0)
            directions = guided + kept[:, None] * directions
            earlier, size = gradients, np.maximum(_dots(guided, gradients), 1e-30)
            along = directions.astype(np.float32) @ self._by_dimension
            stiffness = pulls[:, 0] * _dots(directions, directions)
            lengths, expected = _line_search(
                expected, along, _dots(gradients, directions), stiffness
            )
            moves = moves + lengths[:, None] * directions
        return moves

    def _inverse_curvatures(self, expected: Array, pulls: Array) -> Array:
        contexts, weights = self._by_dimension, expected.astype(np.float32)
        upper = np.zeros((len(weights), len(contexts), len(contexts)), np.float32)
        if len(weights) < _FEW_WORDS:
            for word, roots in enumerate(np.sqrt(weights)):
                upper[word] = blas.ssyrk(1.0, (contexts * roots).T, trans=1)
        for first in range(0, len(contexts), _ROWS_AT_ONCE) if len(weights) >= _FEW_WORDS else ():
            rows = slice(first, first + _ROWS_AT_ONCE)
            upper[:, rows, first:] = _weighted_products(weights, contexts[rows], contexts[first:])
        identity = np.eye(len(contexts))
        for word, pull in enumerate(np.maximum(pulls, 1e-12)):
            upper[word] = lapack.dpotri(lapack.dpotrf(upper[word] + pull * identity)[0])[0]
        return np.asarray(upper + np.swapaxes(upper * (1 - identity).astype(np.float32), 1, 2))


def _weighted_products(weights: Array, one: Array, other: Array) -> Array:
    """Word, row of `one`, row of `other` -> the sum over the contexts of all three's product."""
    products = (one[:, None] * other).reshape(-1, one.shape[1])
    return np.asarray((weights @ products.T).reshape(len(weights), len(one), len(other)))


def _line_search(
    expected: Array, along: Array, slopes: Array, stiffness: Array
) -> tuple[Array, Array]:
    """Return how far to go in each word's direction, by Newton's steps, and `expected` there."""
    start, lengths = _dots(expected, along), np.zeros(len(along))
    safe = 2 / np.maximum(np.abs(along).max(1), 1e-9)  # exp is far from its tangent beyond this
    for _ in range(_LINE_STEPS):
        weighted = expected * along
        slope = slopes - (weighted.sum(1) - start) - stiffness * lengths
        step = np.clip(slope / np.maximum(_dots(weighted, along) + stiffness, 1e-30), -safe, safe)
        expected = expected * np.exp(step.astype(np.float32)[:, None] * along)
        lengths = lengths + step
    return lengths, expected


def _dots(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("wd,wd->w", one, other))


def _each_times(rows: Array, matrices: Array) -> Array:
    """In the matrices' single precision, since converting them would take most of the time."""
    return np.asarray(rows.astype(np.float32) @ matrices, float)


def _times(matrices: Array, vectors: Array) -> Array:
    return np.asarray((matrices @ vectors[..., None].astype(np.float32))[..., 0], float)
