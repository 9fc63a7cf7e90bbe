"""A store's list of where each word stands. docs/storage.md has the format."""

from __future__ import annotations

from typing import IO

import numpy as np
from numpy.typing import NDArray

from pyembed._parallel import progress_bar
from pyembed.corpus.ranges import joined_ranges
from pyembed.kernels.positions import sort_positions

SEGMENT = 2**26  # tokens that are sorted together, in memory
_TOKENS_AT_ONCE = 2**23  # so that Ctrl-C is noticed


def write_index(
    ids: NDArray[np.int32], n_words: int, directory: IO[bytes], uses: IO[bytes], progress: bool
) -> None:
    with progress_bar("Indexing", "tokens", progress, len(ids)) as bar:
        for first in range(0, len(ids), SEGMENT):
            own = ids[first : first + SEGMENT]
            blocks = [
                (at, own[at : at + _TOKENS_AT_ONCE]) for at in range(0, len(own), _TOKENS_AT_ONCE)
            ]
            counts = sum(np.bincount(block, minlength=n_words) for _, block in blocks)
            cursors = np.append(0, np.cumsum(counts)).astype("<u4")
            directory.write(cursors.data)
            positions = np.empty(len(own), "<u4")
            for at, block in blocks:
                sort_positions(block, at, cursors, positions)
                bar.update(len(block))
            uses.write(positions.data)


def looked_up(
    ids: NDArray[np.int32],
    bounds: NDArray[np.uint32],
    uses: NDArray[np.uint32],
    segment: int,
    words: NDArray[np.int64],
) -> NDArray[np.int64]:
    """Return the positions of distinct `words`, rising. `bounds` is the directory, by segment.

    What is read of `uses` is checked against the tokens, so that file needs no checksum.
    """
    found = [np.zeros(0, np.int64)]
    for first, own in zip(range(0, len(ids), segment), bounds, strict=True):
        starts, ends = own[words].astype(np.int64), own[words + 1].astype(np.int64)
        places = joined_ranges(starts, sizes := ends - starts)
        positions = uses[first : first + segment][places]
        is_right = (ids[first : first + segment][positions] == np.repeat(words, sizes)).all()
        positions.sort()
        if not (is_right and np.diff(positions).all()):
            raise IndexError
        found.append(positions.astype(np.int64) + first)
    return np.concatenate(found)
