"""The two ways to train word2vec and fastText on a stretch of text."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed.corpus.vocabulary import Text
from pyembed.kernels import fasttext, simd
from pyembed.kernels.blocks import Layout, room_for
from pyembed.kernels.cbow import cbow_steps
from pyembed.kernels.cbow_blocks import cbow_blocks
from pyembed.kernels.products import ROWS
from pyembed.kernels.sampling import (
    LONGEST_BLOCK,
    Steps,
    draw_spans,
    draw_windows,
    empty_block_plan,
    empty_plan,
)
from pyembed.kernels.skipgram import skipgram_steps
from pyembed.kernels.skipgram_blocks import skipgram_blocks
from pyembed.models.sampling import (
    EvenNegatives,
    HierarchicalSoftmax,
    NegativeSampling,
    keeping_chances,
    keeping_table,
)
from pyembed.models.schedule import PIECE_TOKENS, Stretch
from pyembed.models.settings import PredictionSettings

# Given a stretch, and its first and last learning rates, it returns the summed loss and the number
# of predictions. Each thread has its own.
Trainer = Callable[[Stretch, tuple[float, float]], tuple[float, float]]

# A step sums many pairs from the same stale rows. These bound the weight that lands on one row.
_MOST_WEIGHT = 32  # on a negative, in pairs; twice as much made bias scores a fifth noisier
_MOST_STEP = 1.6  # that weight times the learning rate; near 6, fits diverged
_MOST_CROWDING = 2  # the same for the commonest word; near 10, fits diverged
_TOO_CROWDED = 3  # even for the shortest block


class Matrices(NamedTuple):
    inputs: NDArray[np.float32]
    contexts: NDArray[np.float32]
    frozen: bool  # whether the contexts stay as they are
    ngrams: fasttext.Ngrams | None = None  # for fastText, the input rows of each word


class InBlocks:
    NAME, LANES = "blocks", simd.WIDE

    def __init__(self, text: Text, settings: PredictionSettings) -> None:
        self.ids, self.keeping = text.corpus.token_ids, keeping_table(text, settings.sample)
        self.negatives = EvenNegatives(text.vocabulary.counts)
        self.layout = _block_layout(text.vocabulary.counts, settings)
        self.most_outputs = settings.negative + 1
        # A kernel call lasts well under a second at any setting, so Ctrl-C is noticed.
        cost = settings.dim * (self.layout.n_negatives + 2 * settings.window)
        self.stretch_tokens = max(1, min(2**18, 2**31 // cost))

    def trainer(self, matrices: Matrices) -> BlockTrainer:
        return BlockTrainer(self, matrices)


class BlockTrainer:
    """A `Trainer` whose draws can be seen, and their rows renamed, before it takes its steps."""

    def __init__(self, algorithm: InBlocks, matrices: Matrices) -> None:
        self._algorithm, self._matrices = algorithm, matrices
        self._layout = layout = algorithm.layout._replace(frozen=matrices.frozen)
        self._room, self._sizes = (
            room_for(layout),
            (layout.window, layout.length, layout.n_negatives),
        )
        self.plan = empty_block_plan(0, *self._sizes)
        self._capacity = self._n_blocks = 0
        self._turn: np.uint64 | None = None
        if matrices.ngrams is not None:
            self._means = fasttext.means_for(matrices.inputs, matrices.ngrams, layout.window)

    def __call__(self, stretch: Stretch, rates: tuple[float, float]) -> tuple[float, float]:
        self.draw(stretch)
        return self.train(rates, self.plan.words)

    @property
    def rows(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The words and the negatives that its steps may write to, if only to add zero."""
        window, length, n_negatives = self._sizes
        n_words = self._n_blocks * length + 2 * window + 2 * ROWS
        return self.plan.words[:n_words], self.plan.negatives[: self._n_blocks * n_negatives]

    def draw(self, stretch: Stretch) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        algorithm, (window, length, _) = self._algorithm, self._sizes
        neighbours = np.minimum(stretch.pieces[:, 1::2] - stretch.pieces[:, ::2], window)
        if (needed := stretch.n_tokens + int(neighbours.sum())) > self._capacity:
            self._capacity = needed + needed // 8
            self.plan = empty_block_plan(self._capacity, *self._sizes)
        self.plan.words[:window] = 0  # no draw writes them, and they may have been renamed
        reading = algorithm.ids, stretch.pieces, algorithm.keeping
        n_words = draw_spans(*reading, window, self._layout.cbow, stretch.seed, self.plan)
        self._n_blocks = -(-n_words // length)
        turn = ~stretch.seed if self._turn is None else self._turn
        self._turn = algorithm.negatives.fill(self.rows[1], turn)
        return self.rows

    def train(
        self, rates: tuple[float, float], input_words: NDArray[np.int32]
    ) -> tuple[float, float]:
        inputs, contexts, _, ngrams = self._matrices
        falling = rates[0], (rates[1] - rates[0]) / max(self._n_blocks, 1)
        rest = self.plan, (0, self._n_blocks), falling, self._layout, self._room
        if ngrams is None:
            take = cbow_blocks if self._layout.cbow else skipgram_blocks
            return take(inputs, contexts, input_words, *rest)
        return fasttext.fasttext_blocks(inputs, contexts, ngrams, self._means, *rest)


def _crowding(counts: NDArray[np.int64], settings: PredictionSettings) -> float:
    """The weight that a token puts on the commonest word, on average, times the learning rate."""
    kept = counts * keeping_chances(counts, settings.sample)
    weight = (settings.window + 1) * (settings.negative + 1)
    return float(kept.max() / kept.sum() * weight * settings.first_rate)


def _block_layout(counts: NDArray[np.int64], settings: PredictionSettings) -> Layout:
    """Return the longest blocks that train as well as single tokens do."""
    cbow = settings.method == "cbow"
    weight = settings.negative * (1 if cbow else settings.window + 1)  # of a token's negatives
    group = simd.LANES if cbow else simd.WIDE
    n_negatives = group * math.ceil(weight / (2 * group))
    longest = min(
        LONGEST_BLOCK,
        min(_MOST_WEIGHT, _MOST_STEP / settings.first_rate) * n_negatives / weight,
        _MOST_CROWDING / _crowding(counts, settings),
    )
    length = ROWS * max(int(longest / ROWS), 1)
    return Layout(length, n_negatives, settings.negative, settings.window, settings.dim, cbow)


class TokenByToken:
    NAME, LANES = "tokens", simd.LANES

    def __init__(self, text: Text, settings: PredictionSettings) -> None:
        counts = text.vocabulary.counts
        self._ids, self._keeping = text.corpus.token_ids, keeping_table(text, settings.sample)
        self._window, self._cbow = settings.window, settings.method == "cbow"
        self._objective = (
            HierarchicalSoftmax(counts)
            if settings.hierarchical
            else NegativeSampling(counts, settings.negative, settings.method)
        )
        self.most_outputs = self._objective.most_outputs
        cost = settings.dim * settings.window * self.most_outputs
        self.stretch_tokens = max(1, min(2**15, 2**30 // cost))

    def trainer(self, matrices: Matrices) -> Trainer:
        window, size, spare = self._window, self.stretch_tokens, len(matrices.contexts) - 1
        plan = empty_plan(size + PIECE_TOKENS, size, window, self.most_outputs, spare)
        both = matrices.inputs, matrices.contexts
        if matrices.ngrams is None:
            take = partial(cbow_steps if self._cbow else skipgram_steps, *both)
        else:
            means = fasttext.means_for(matrices.inputs, matrices.ngrams, window)
            take = partial(fasttext.fasttext_steps, *both, matrices.ngrams, means, self._cbow)

        def train(stretch: Stretch, rates: tuple[float, float]) -> tuple[float, float]:
            pieces, seed = stretch.pieces, stretch.seed
            n_steps = draw_windows(self._ids, pieces, self._keeping, window, seed, plan)
            self._objective.fill(plan, n_steps, ~seed)
            slope = (rates[1] - rates[0]) / max(n_steps, 1)
            return take(plan, Steps(0, n_steps, window, rates[0], slope, matrices.frozen))

        return train


def algorithm_for(text: Text, settings: PredictionSettings) -> InBlocks | TokenByToken:
    """Where one word is much of the text, as in a toy corpus, no block may be short enough."""
    is_crowded = ROWS * _crowding(text.vocabulary.counts, settings) > _TOO_CROWDED
    kind = InBlocks if settings.suits_blocks and not is_crowded else TokenByToken
    return kind(text, settings)
