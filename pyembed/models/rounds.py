"""One fit on several threads, with the same bits on any number of them.

Each lane has its own copy of the vectors. A round gives every lane a stretch of text, and then
merges some rows of the copies: a common word's in each round, and a rare one's now and then. So it
does not matter which thread trains a lane, or when. The text and the settings decide the lanes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from pyembed._parallel import Stage
from pyembed.kernels.matrices import padded_zeros
from pyembed.kernels.merging import merge_rows
from pyembed.models.algorithms import Matrices, Trainer
from pyembed.models.schedule import Stretch
from pyembed.models.settings import Word2VecSettings

# Rounds cost time and memory, and more so with more lanes. A short fit does without.
_FEWEST_TOKENS, _SMALLEST_BUDGET = 2**21, 2**23
_TEXT_A_LANE, _BUDGET_A_LANE, _MOST_LANES = 2**20, 2**25, 8
_MOST_BYTES = 2**31  # of the copies, where more than two lanes are in question
# A round is at most one part in so many. The vectors change fastest at first.
_OF_THE_WORK_DONE, _OF_AN_EPOCH = 64, 32
_ALONE = 2**17  # tokens for each lane, which are trained on before the lanes part
# A new word learns fastest: after n uses, its rows are merged again in about the root of n more.
_MOST_APART = 16  # uses


@dataclass(frozen=True)
class Lanes:
    count: int
    longest: int  # stretch, in tokens

    @classmethod
    def of(cls, count: int, n_tokens: int, longest: int) -> Lanes:
        if count > 1:
            longest = min(longest, n_tokens // (_OF_AN_EPOCH * count))
        return cls(count, longest)

    def has_parted(self, done: int) -> bool:
        return self.count > 1 and done >= _ALONE * self.count

    def stretch_tokens(self, done: int) -> int:
        if self.count == 1:
            return self.longest
        return min(max(done, _ALONE * self.count) // (_OF_THE_WORK_DONE * self.count), self.longest)


def count_lanes(settings: object, n_tokens: int, budget: int, n_words: int) -> int:
    """Two, four or eight, which the usual numbers of cores share evenly; or one."""
    if not isinstance(settings, Word2VecSettings) or settings.device != "cpu":
        return 1
    if n_tokens < _FEWEST_TOKENS or budget < _SMALLEST_BUDGET:
        return 1
    affordable = _MOST_BYTES // max(8 * n_words * settings.dim, 1)
    most = min(n_tokens // _TEXT_A_LANE, budget // _BUDGET_A_LANE, affordable, _MOST_LANES)
    return 1 << max(most, 2).bit_length() - 1


class Rounds:
    """`matrices` hold what the lanes last agreed on. `shares` has each row's share of the text."""

    def __init__(
        self,
        matrices: Matrices,
        shares: NDArray[np.float64],
        pull: float,
        trainer: Callable[[Matrices], Trainer],
        n_lanes: int,
    ) -> None:
        inputs, contexts = (_copies(x, n_lanes) for x in matrices[:2])
        self._pairs = [(matrices.inputs, inputs), (matrices.contexts, contexts)]
        self._trainers = [
            trainer(matrices._replace(inputs=x, contexts=y))
            for x, y in zip(inputs, contexts, strict=True)
        ]
        self._outcomes = [(0.0, 0.0)] * n_lanes
        self._uses = shares * pull  # a token; a stronger pull counts as more uses
        self._due = np.zeros(len(shares))  # tokens, after which each row is merged
        self._most_slack = 1 / max(pull, 1)  # more made the first epoch overshoot

    def stages(
        self,
        stretches: Iterator[Stretch],
        rates: Callable[[Stretch], tuple[float, float]],
        record: Callable[[Stretch, float, float], None],
    ) -> Iterator[Stage]:
        n_lanes, n_tokens = len(self._trainers), 0
        while dealt := list(islice(stretches, n_lanes)):
            yield [partial(self._train, lane, x, rates(x)) for lane, x in enumerate(dealt)]
            for stretch, outcome in zip(dealt, self._outcomes, strict=False):
                record(stretch, *outcome)
            done = dealt[-1].done + dealt[-1].n_tokens
            rows, n_tokens = np.flatnonzero(self._due <= done), done - dealt[0].done
            uses = self._uses[rows]
            self._due[rows] = done + 1 / (uses / _MOST_APART + np.sqrt(uses / done))
            yield self._merging(rows, n_tokens)
        yield self._merging(np.arange(len(self._uses)), n_tokens)

    def _train(self, lane: int, stretch: Stretch, rates: tuple[float, float]) -> None:
        self._outcomes[lane] = self._trainers[lane](stretch, rates)

    def _merging(self, rows: NDArray[np.int64], n_tokens: int) -> Stage:
        """A row that was used only a few times has not gone far enough to overshoot."""
        slack = 1 + self._most_slack / np.maximum(n_tokens * self._uses[rows] / _MOST_APART, 1)
        n_parts = len(self._trainers) // 2  # of each matrix
        parts = list(zip(*(np.array_split(x, n_parts) for x in (rows, slack)), strict=True))
        return [partial(merge_rows, *pair, *part) for pair in self._pairs for part in parts]


def _copies(matrix: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    copies = padded_zeros(count * len(matrix), matrix.shape[1]).reshape(count, *matrix.shape)
    copies[:] = matrix
    return copies
