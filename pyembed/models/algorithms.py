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
_MOST_GROUPS = 4  # of CBOW's negatives


class Matrices(NamedTuple):
    inputs: NDArray[np.float32]
    contexts: NDArray[np.float32]
    frozen: bool  # whether the contexts stay as they are
    ngrams: fasttext.Ngrams | None = None  # for fastText, the input rows of each word


class InBlocks:
    NAME, LANES = "blocks", simd.WIDE

    def __init__(self, text: Text, settings: PredictionSettings) -> None:
        self._ids, self._keeping = text.corpus.token_ids, keeping_table(text, settings.sample)
        self._negatives = EvenNegatives(text.vocabulary.counts)
        self._layout = _block_layout(text.vocabulary.counts, settings)
        self.most_outputs = settings.negative + 1
        # A kernel call lasts well under a second at any setting, so Ctrl-C is noticed.
        cost = settings.dim * (self._layout.n_negatives + 2 * settings.window)
        self.stretch_tokens = max(1, min(2**17, 2**30 // cost))

    def trainer(self, matrices: Matrices) -> Trainer:
        layout = self._layout._replace(frozen=matrices.frozen)
        window, length, n_negatives = layout.window, layout.length, layout.n_negatives
        room, plan = room_for(layout), empty_block_plan(0, window, length, n_negatives)
        means = None
        if matrices.ngrams is not None:
            means = fasttext.means_for(matrices.inputs, matrices.ngrams, window)
        capacity, turn = 0, None

        def train(stretch: Stretch, rates: tuple[float, float]) -> tuple[float, float]:
            nonlocal plan, capacity, turn
            neighbours = np.minimum(stretch.pieces[:, 1::2] - stretch.pieces[:, ::2], window)
            if (needed := stretch.n_tokens + int(neighbours.sum())) > capacity:
                capacity = needed + needed // 8
                plan = empty_block_plan(capacity, window, length, n_negatives)
            reading = self._ids, stretch.pieces, self._keeping
            n_blocks = -(-draw_spans(*reading, window, layout.cbow, stretch.seed, plan) // length)
            turn = ~stretch.seed if turn is None else turn
            turn = self._negatives.fill(plan.negatives[: n_blocks * n_negatives], turn)
            falling = rates[0], (rates[1] - rates[0]) / max(n_blocks, 1)
            rest = plan, (0, n_blocks), falling, layout, room
            if matrices.ngrams is None or means is None:
                take = cbow_blocks if layout.cbow else skipgram_blocks
                return take(matrices.inputs, matrices.contexts, plan.words, *rest)
            return fasttext.fasttext_blocks(
                matrices.inputs, matrices.contexts, matrices.ngrams, means, *rest
            )

        return train


def _crowding(counts: NDArray[np.int64], settings: PredictionSettings) -> float:
    """The weight that a token puts on the commonest word, on average, times the learning rate."""
    kept = counts * keeping_chances(counts, settings.sample)
    return float(kept.max() / kept.sum() * settings.pull)


def _block_layout(counts: NDArray[np.int64], settings: PredictionSettings) -> Layout:
    """Return the longest blocks that train as well as single tokens do."""
    cbow = settings.method == "cbow"
    weight = settings.negative * (1 if cbow else settings.window + 1)  # of a token's negatives
    n_negatives = simd.WIDE * math.ceil(weight / (2 * simd.WIDE))
    longest = min(
        LONGEST_BLOCK,
        min(_MOST_WEIGHT, _MOST_STEP / settings.first_rate) * n_negatives / weight,
        _MOST_CROWDING / _crowding(counts, settings),
    )
    length = ROWS * max(int(longest / ROWS), 1)
    sizes = settings.negative, settings.window, settings.dim
    n_groups = math.gcd(length // ROWS, _MOST_GROUPS) if cbow else 1
    # A token meets at least half of the negatives that a block without groups would have.
    return Layout(length, n_negatives * max(n_groups // 2, 1), *sizes, cbow, n_groups=n_groups)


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
