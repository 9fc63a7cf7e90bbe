"""Which tokens a fit keeps, and what each one is scored against."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.draws import CERTAIN, alias_table
from pyembed.kernels.huffman import huffman_tree, write_paths
from pyembed.kernels.sampling import Plan, draw_negatives
from pyembed.text.vocabulary import Text

_CBOW_SHARE = 2  # steps in a row with the same negatives


def keeping_table(text: Text, sample: float) -> NDArray[np.int32]:
    """Map each corpus word to (chance of keeping a token, or -1 for never; its row)."""
    counts = text.vocabulary.counts
    chance = np.ones(len(counts))
    if sample > 0:
        rarity = sample * counts.sum() / np.maximum(counts, 1)
        chance = np.minimum(np.sqrt(rarity) + rarity, 1)
    table = np.zeros((len(text.corpus.words), 2), np.int32)
    table[:, 0] = -1
    table[text.vocabulary.ids] = np.column_stack([chance * CERTAIN, np.arange(len(counts))])
    return table


class NegativeSampling:
    def __init__(self, counts: NDArray[np.int64], negative: int, method: str) -> None:
        root = np.sqrt(counts)  # square roots round alike in every maths library; powers do not
        self._noise = alias_table(root * np.sqrt(root))
        self.most_outputs = negative + 1
        # CBOW does so little with a negative that fetching its row is most of the cost.
        self._share = _CBOW_SHARE if method == "cbow" else 1

    def fill(self, plan: Plan, n_steps: int, seed: np.uint64) -> None:
        draw_negatives(self._noise, self.most_outputs - 1, self._share, seed, plan, n_steps)


class HierarchicalSoftmax:
    def __init__(self, counts: NDArray[np.int64]) -> None:
        self._tree, depth = huffman_tree(counts, np.argsort(counts, kind="stable"))
        self.most_outputs = max(depth, 1)

    def fill(self, plan: Plan, n_steps: int, seed: np.uint64) -> None:
        write_paths(self._tree, plan, n_steps)
