"""One fit on several threads, with the same bits on any number of them.

A round gives a stretch of text to each lane. No lane sees another's changes until the round ends,
so it does not matter which thread trains it, or when. The text and the settings decide the lanes.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from pyembed._parallel import Stage
from pyembed.kernels.copies import copy_rows, meet, merge_rows, no_copies, rename
from pyembed.models.algorithms import BlockTrainer, InBlocks, Matrices
from pyembed.models.schedule import Stretch


# Rounds cost time and a little quality, and more so with more lanes. A short fit does without.
_FEWEST_TOKENS, _SMALLEST_BUDGET = 2**21, 2**23
_TEXT_A_LANE, _BUDGET_A_LANE, _MOST_LANES = 2**20, 2**25, 8
# The vectors change fastest at first. Without this limit, 1 in 25 right analogies was lost.
_OF_THE_WORK_DONE, _SHORTEST_STRETCH = 64, 2048  # a round is at most one part in so many
_OF_AN_EPOCH = 32


class Lanes(NamedTuple):
    count: int
    longest: int  # stretch, in tokens

    def stretch_tokens(self, done: int) -> int:
        if self.count == 1:
            return self.longest
        return min(max(done // (_OF_THE_WORK_DONE * self.count), _SHORTEST_STRETCH), self.longest)

    def n_copies(self, n_words: int) -> int:
        """Rows to set aside in each matrix. Those that stay unused take no memory."""
        return n_words * self.count * (self.count > 1)


def lanes_for(n_tokens: int, budget: int, longest: int) -> Lanes:
    """Two, four or eight lanes, which the usual numbers of cores share evenly; or one."""
    if n_tokens < _FEWEST_TOKENS or budget < _SMALLEST_BUDGET:
        return Lanes(1, longest)
    most = min(n_tokens // _TEXT_A_LANE, max(budget // _BUDGET_A_LANE, 2), _MOST_LANES)
    count = 1 << most.bit_length() - 1
    return Lanes(count, min(longest, n_tokens // (_OF_AN_EPOCH * count)))


class Rounds:
    """`matrices` have room for each lane's copies below the rows of `n_words` words."""

    def __init__(self, algorithm: InBlocks, matrices: Matrices, n_words: int, n_lanes: int) -> None:
        self._matrices, self._lanes = (
            matrices,
            [algorithm.trainer(matrices) for _ in range(n_lanes)],
        )
        self._inputs, self._contexts = no_copies(n_lanes, n_words), no_copies(n_lanes, n_words)
        self._firsts = 1 + n_words * np.arange(1, n_lanes + 1)
        self._outcomes = [(0.0, 0.0)] * n_lanes

    def stages(
        self,
        stretches: Iterator[Stretch],
        rates: Callable[[Stretch], tuple[float, float]],
        record: Callable[[Stretch, float, float], None],
    ) -> Iterator[Stage]:
        """Drawing needs no vectors, so it shares a stage with the last round's merging."""
        lanes = range(len(self._lanes))
        while True:
            dealt = list(islice(stretches, len(lanes)))
            yield [partial(self._merge_and_draw, lane, dealt) for lane in lanes]
            if not dealt:
                return
            self._inputs.copied[:] = self._contexts.copied[:] = 0
            yield [partial(self._train, lane, rates(x)) for lane, x in enumerate(dealt)]
            for stretch, outcome in zip(dealt, self._outcomes, strict=False):
                record(stretch, *outcome)

    def _merge_and_draw(self, lane: int, dealt: list[Stretch]) -> None:
        merge_rows(self._matrices.inputs, self._inputs, lane)
        merge_rows(self._matrices.contexts, self._contexts, lane)
        inputs, contexts = self._inputs.met[lane], self._contexts.met[lane]
        inputs[:] = contexts[:] = 0
        if lane < len(dealt):
            words, negatives = self._lanes[lane].draw(dealt[lane])
            meet(words, inputs)
            if not self._matrices.frozen:
                contexts[:] = inputs
                meet(negatives, contexts)

    def _train(self, lane: int, rates: tuple[float, float]) -> None:
        trainer = self._lanes[lane]
        copy_rows(self._matrices.inputs, self._inputs, lane, self._firsts[lane])
        copy_rows(self._matrices.contexts, self._contexts, lane, self._firsts[lane])
        (words, negatives), input_words = trainer.rows, np.zeros_like(trainer.plan.words)
        rename(words, self._inputs, lane, input_words)
        for rows in words, negatives:
            rename(rows, self._contexts, lane, rows)
        self._outcomes[lane] = trainer.train(rates, input_words)
