"""A use's score from counts alone: which group its neighbours usually stand near."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from pyembed._parallel import progress_bar
from pyembed.bias.intervals import Values
from pyembed.bias.question import Question
from pyembed.corpus.originals import Integers
from pyembed.uses.neighbours import neighbour_counts
from pyembed.uses.options import CountOptions
from pyembed.uses.sampling import Drawn, draw_uses
from pyembed.uses.scorer import ALL, Scorer, Setting, Variant

PRIOR = 10  # sightings near the groups that each word is given, shared in the groups' proportions
_NEIGHBOURS_AT_ONCE = 2**21


class CountScorer(Scorer):
    options, measure, learns_groups = CountOptions, "neighbour_odds", True

    def __init__(self, setting: Setting, options: CountOptions) -> None:
        super().__init__(setting, options)
        self._window, self.settings = options.window, {"window": options.window}

    def prepare(self, question: Question, shares: Integers) -> None:
        super().prepare(question, shares)
        n_words, n_shares = len(question.group_words), shares.max() + 1
        drawn = draw_uses(self.corpus, question.group_words, None, self.setting.seed)
        # A row for each share and group word, with the counts of its neighbours.
        near = sparse.csr_array((n_shares * n_words, len(self.corpus.words)))
        for chunk, counts in self.features(drawn):
            rows, n = shares[chunk.documents] * n_words + chunk.terms, len(chunk.terms)
            near += (
                sparse.csr_array((np.ones(n), (rows, np.arange(n))), (near.shape[0], n)) @ counts
            )
        self._near, self._n_words = near, n_words
        self._totals = sparse.hstack([sparse.eye_array(n_words)] * n_shares, "csr") @ near

    def features(self, drawn: Drawn) -> Iterator[tuple[Drawn, Any]]:
        with progress_bar("Counting", "uses", self.setting.progress, len(drawn.starts)) as bar:
            for chunk in drawn.chunks(_NEIGHBOURS_AT_ONCE // (2 * self._window)):
                yield chunk, neighbour_counts(self.corpus, chunk.uses, self._window)
                bar.update(len(chunk.starts))

    def scores(self, features: Any, variant: Variant = ALL) -> Values:
        near, n_neighbours = self._totals, features.sum(axis=1)
        if variant.share is not None:
            first = variant.share * self._n_words
            near = near - self._near[first : first + self._n_words]

        def odds(own: list[int], other: list[int]) -> Values:
            with np.errstate(divide="ignore", invalid="ignore"):
                weights = log_odds(near[own].sum(axis=0), near[other].sum(axis=0))
                return np.asarray(features @ weights / n_neighbours)

        return self._by_side(variant, odds)

    def neighbours(self) -> tuple[int, Values | None]:
        return self._window, self.scores(sparse.eye_array(len(self.corpus.words), format="csr"))[
            ..., 0
        ]


def log_odds(near_a: Values, near_b: Values) -> Values:
    """Each word's rate near `a` over its rate near `b`, shrunk towards 1, as a logarithm."""
    n_a, n_b = near_a.sum(), near_b.sum()
    prior = PRIOR / (n_a + n_b)
    return np.asarray(np.log((near_a / n_a + prior) / (near_b / n_b + prior)))
