"""Hashing documents: each as a whole, and as a sketch that near copies mostly share."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import inline, kernel

RUN = 5  # words
EMPTY = np.uint16(0xFFFF)  # in a sketch
_ODD = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(12)  # five of these push a word out of the 64 bits of its run


@inline
def _mixed(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(32))) * _ODD
    return value ^ (value >> np.uint64(29))


@kernel
def hash_documents(
    ids: NDArray[np.int32],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    of_word: NDArray[np.uint64],
    hashes: NDArray[np.uint64],
) -> None:
    for document in range(len(starts)):
        value = np.uint64(0)
        for position in range(starts[document], ends[document]):
            value = value * _ODD + of_word[ids[position]]
        hashes[document] = _mixed(value)


@kernel
def sketch_documents(
    ids: NDArray[np.int32],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    of_word: NDArray[np.uint64],
    sketches: NDArray[np.uint16],
) -> None:
    """Deal a document's runs of words into bins, and keep each bin's least hash."""
    n_bins = np.uint64(sketches.shape[1])
    least = np.empty(sketches.shape[1], np.uint64)
    for document in range(len(starts)):
        least[:], run = np.uint64(2**32), np.uint64(0)
        for position in range(starts[document], ends[document]):
            run = (run << _SHIFT) + (of_word[ids[position]] << np.uint64(4))
            if position - starts[document] >= RUN - 1:
                value = _mixed(_mixed(run))
                at = ((value >> np.uint64(32)) * n_bins) >> np.uint64(32)
                least[at] = min(least[at], value & np.uint64(2**32 - 1))
        for place in range(len(least)):
            # The high bits of a long document's least hashes are all zero.
            is_empty = least[place] == np.uint64(2**32)
            sketches[document, place] = EMPTY if is_empty else least[place] % np.uint64(EMPTY)
