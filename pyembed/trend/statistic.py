"""From the words' scores in a cell to the value of a list."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed.bias.intervals import Values, known_mean
from pyembed.bias.measures import Measure
from pyembed.trend.scores import Integers

_MOST_ROUNDS = 1000
_NUDGE = 1e-6


class WordEffects(NamedTuple):
    """Each word's usual score, from a regression of the scores on cells and words.

    A cell that lacks a word is given that score, moved as far as the list's other words moved
    there. So a word that comes or goes does not move its list.
    """

    usual: Values  # set, word, part
    weights: Values  # set, word; none for a word of one cell, which shows no move

    @classmethod
    def of(cls, scores: Values, lists: list[slice]) -> WordEffects:
        """`scores` are by cell, set, word and part."""
        n_cells = (~np.isnan(scores[..., 0])).sum(axis=0)
        weights = 1 - 1 / np.maximum(n_cells, 1)
        for own in lists:
            weights[:, own] += ~weights[:, own].any(axis=1, keepdims=True)
        effects = cls(known_mean(scores, 0), weights)
        for _ in range(_MOST_ROUNDS):
            usual = known_mean(scores - effects.moves(scores, lists), 0)
            is_settled = not (np.abs(usual - effects.usual) > 1e-12).any()
            effects = cls(usual, weights)
            if is_settled:
                break
        return effects

    def moves(self, scores: Values, lists: list[slice]) -> Values:
        """For each word, how far its list lies from the usual."""
        gaps, moves = scores - self.usual, np.empty(scores.shape)
        weights = np.where(np.isnan(gaps), 0, self.weights[..., None])
        for own in lists:
            sums = np.nansum((gaps * weights)[..., own, :], -2, keepdims=True)
            with np.errstate(invalid="ignore"):
                moves[..., own, :] = sums / weights[..., own, :].sum(-2, keepdims=True)
        return moves


@dataclass(frozen=True, eq=False)
class Statistic:
    """What is made of a subject's scores: a value for the list, or one for each word."""

    measure: Measure
    columns: Integers  # a row for the subject's words and, to adjust, one for each set of controls
    first_size: int  # the words of its first list; any others are the second's
    is_used: NDArray[np.bool_]  # for each word
    per_word: bool
    effects: WordEffects | None = None  # where the cells differ in their words

    @property
    def lists(self) -> list[slice]:
        return [slice(self.first_size), slice(self.first_size, None)][: self.measure.n_lists]

    def __call__(self, scores: Values) -> Values:
        """From ..., set, word, part to ..., value."""
        scores = self.completed(scores)
        values = scores[..., 0] if self.per_word else self._of_lists(scores)[..., None]
        if len(self.columns) == 1:
            return values[..., 0, :]
        return np.asarray(values[..., 0, :] - known_mean(values[..., 1:, :], -2))

    def completed(self, scores: Values) -> Values:
        """The scores that count, with a stand-in for any word that only this cell lacks."""
        if self.effects is not None:
            scores = np.where(self.is_used[:, None], scores, np.nan)
            expected = self.effects.usual + self.effects.moves(scores, self.lists)
            if self.measure.is_mean:
                scores = expected
            else:
                scores = np.where(np.isnan(scores) | np.isnan(expected), expected, scores)
        is_scored = self.is_used & ~np.isnan(scores[..., :1, :, 0])
        return np.where(is_scored[..., None], scores, np.nan)

    def shift(self, start: Values, end: Values) -> Values:
        """How far it moves, over the words that have a score both times."""
        lacking = np.isnan(start + end)
        return self(np.where(lacking, np.nan, end)) - self(np.where(lacking, np.nan, start))

    def slopes(self, scores: Values) -> Values:
        """Word, part -> how the list's value moves with that score. It is 0 where there is none."""
        is_scored, slopes = self.is_used & ~np.isnan(scores[0, :, 0]), np.zeros(scores.shape[1:])
        if self.measure.is_mean:
            weights = is_scored * (1 if self.effects is None else self.effects.weights[0])
            slopes[:, 0] = weights / (weights.sum() or 1)
            return slopes
        start = self(scores)[0]
        for word, part in product(np.flatnonzero(is_scored), range(scores.shape[2])):
            nudged = scores.copy()
            nudged[0, word, part] += _NUDGE
            slopes[word, part] = (self(nudged)[0] - start) / _NUDGE
        return slopes

    def _of_lists(self, scores: Values) -> Values:
        if self.measure.is_mean:
            return np.asarray(known_mean(scores[..., 0], -1))
        values = np.full(scores.shape[:-2], np.nan)
        for index in np.ndindex(values.shape):
            lists = (scores[index][own] for own in self.lists)
            known = [rows[~np.isnan(rows[:, 0])] for rows in lists]
            if all(map(len, known)):
                values[index] = self.measure.of_list(known)
        return values
