"""Hierarchical softmax: a word is predicted by the turns that lead to it in a binary tree."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel
from pyembed.kernels.sampling import Plan
from pyembed.kernels.tiles import TILE


@kernel
def huffman_tree(
    counts: NDArray[np.int64], rarest_first: NDArray[np.int64]
) -> tuple[NDArray[np.int64], int, NDArray[np.int64]]:
    """Return the tree that gives common words short paths, its depth, and its inner nodes' counts.

    Nodes are the words, then the inner nodes, the root last. Each holds twice its parent's number
    among the inner nodes, plus 1 if it is the second child.
    """
    n_words = len(counts)
    tree = np.zeros(2 * n_words - 1, np.int64)
    totals, heights = np.zeros(n_words, np.int64), np.zeros(n_words, np.int64)
    leaf = joined = 0  # inner nodes are made in order of weight, so two queues replace a heap
    for inner in range(n_words - 1):
        for side in range(2):
            if leaf < n_words and (joined == inner or counts[rarest_first[leaf]] <= totals[joined]):
                node, weight, height = rarest_first[leaf], counts[rarest_first[leaf]], 0
                leaf += 1
            else:
                node, weight, height = n_words + joined, totals[joined], heights[joined]
                joined += 1
            tree[node] = 2 * inner + side
            totals[inner] += weight
            heights[inner] = max(heights[inner], height + 1)
    return tree, heights[max(n_words - 2, 0)], totals


@kernel
def write_paths(tree: NDArray[np.int64], plan: Plan, n_steps: int) -> None:
    """Give each step the inner nodes above its centre, and the turn to take at each."""
    n_words = (len(tree) + 1) // 2
    at = 0
    for step in range(n_steps):
        node = plan.words[plan.windows[step, 1]]
        while node < len(tree) - 1:
            plan.outputs[at], plan.signs[at] = tree[node] >> 1, 1 - 2 * (tree[node] & 1)
            node = n_words + (tree[node] >> 1)
            at += 1
        while at % TILE:
            plan.outputs[at] = n_words
            at += 1
        plan.bounds[step + 1] = at
