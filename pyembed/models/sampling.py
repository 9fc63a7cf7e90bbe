"""Which tokens a fit keeps, and what each one is scored against."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.corpus.vocabulary import Text
from pyembed.kernels.draws import CERTAIN, CIRCLE, alias_table, spread_draws
from pyembed.kernels.huffman import huffman_tree, write_paths
from pyembed.kernels.sampling import Plan, draw_negatives

_CBOW_SHARE = 2  # steps in a row with the same negatives


def keeping_chances(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    if sample == 0:
        return np.ones(len(counts))
    rarity = sample * counts.sum() / np.maximum(counts, 1)
    return np.asarray(np.minimum(np.sqrt(rarity) + rarity, 1))


def noise_weights(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    root = np.sqrt(counts)  # square roots round alike in every maths library; powers do not
    return np.asarray(root * np.sqrt(root))


def keeping_table(text: Text, sample: float) -> NDArray[np.int32]:
    """Map each corpus word to (chance of keeping a token, or -1 for never; its row)."""
    counts = text.vocabulary.counts
    chance = keeping_chances(counts, sample)
    table = np.zeros((len(text.corpus.words), 2), np.int32)
    table[:, 0] = -1
    table[text.vocabulary.ids] = np.column_stack([chance * CERTAIN, np.arange(len(counts))])
    return table


class NegativeSampling:
    def __init__(self, counts: NDArray[np.int64], negative: int, method: str) -> None:
        self._noise = alias_table(noise_weights(counts))
        self.most_outputs = negative + 1
        # CBOW does so little with a negative that fetching its row is most of the cost.
        self._share = _CBOW_SHARE if method == "cbow" else 1

    def fill(self, plan: Plan, n_steps: int, seed: np.uint64) -> None:
        draw_negatives(self._noise, self.most_outputs - 1, self._share, seed, plan, n_steps)


class EvenNegatives:
    """Negatives that come at even intervals.

    A block's negative moves ten times as far as a token's, so the luck of how often a word is drawn
    would show in its vector.
    """

    def __init__(self, counts: NDArray[np.int64]) -> None:
        sums = np.cumsum(noise_weights(counts))
        self._bounds = (sums / sums[-1] * CIRCLE).astype(np.int64)
        n_arcs = 1 << len(counts).bit_length()
        arcs = np.arange(n_arcs) * (CIRCLE // n_arcs)
        self._guide = np.searchsorted(self._bounds, arcs, "right").astype(np.int32)

    def fill(self, negatives: NDArray[np.int32], turn: np.uint64) -> np.uint64:
        """Return the `turn` to go on from."""
        return np.uint64(spread_draws(self._bounds, self._guide, turn, negatives))


class HierarchicalSoftmax:
    def __init__(self, counts: NDArray[np.int64]) -> None:
        self._tree, depth, self.node_counts = huffman_tree(
            counts, np.argsort(counts, kind="stable")
        )
        self.most_outputs = max(depth, 1)

    def fill(self, plan: Plan, n_steps: int, seed: np.uint64) -> None:
        write_paths(self._tree, plan, n_steps)
