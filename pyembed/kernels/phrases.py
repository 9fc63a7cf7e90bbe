"""Replacing runs of tokens by one."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel


@kernel
def join_runs(
    ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    bounds: NDArray[np.int64],
    words: NDArray[np.int64],
    children: NDArray[np.int64],
    results: NDArray[np.int64],
    joined: NDArray[np.int32],
    joined_offsets: NDArray[np.int64],
) -> None:
    """Copy the documents, left to right, with the longest phrase at each place as one token.

    The phrases are a trie whose first nodes are the words themselves. A node's sorted next `words`
    and the `children` they lead to lie between its `bounds`. `results` is a node's token, or -1.
    """
    size = 0
    for document in range(len(offsets) - 1):
        position, end = offsets[document], offsets[document + 1]
        while position < end:
            node = np.int64(ids[position])
            joined[size] = node
            position += 1
            for ahead in range(position, end):
                low, high = bounds[node], bounds[node + 1]
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if words[middle] < ids[ahead] else (low, middle)
                if low == bounds[node + 1] or words[low] != ids[ahead]:
                    break
                node = children[low]
                if results[node] >= 0:
                    joined[size], position = results[node], ahead + 1
            size += 1
        joined_offsets[document + 1] = size
