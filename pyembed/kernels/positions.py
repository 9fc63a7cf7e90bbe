"""Finding where words stand. Indices are unsigned, so that numba does not test them for a sign."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel


@kernel
def sort_positions(
    ids: NDArray[np.int32], first: int, cursors: NDArray[np.uint32], positions: NDArray[np.uint32]
) -> None:
    """Write each token's position, counted from `first`, at its word's cursor, and move that on."""
    for at in range(len(ids)):
        word = np.uint32(ids[at])
        positions[cursors[word]] = first + at
        cursors[word] += 1


@kernel
def find_positions(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    is_asked: NDArray[np.uint8],
    positions: NDArray[np.int64],
    ends: NDArray[np.int64],
) -> None:
    """List the asked words' tokens, and where each piece's end in that list.

    `positions` needs room for one more than all the pieces' tokens.
    """
    n = np.uint64(0)
    for piece in range(len(pieces)):
        for position in range(pieces[piece, 1], pieces[piece, 2]):
            positions[n] = position  # always written, since a branch could not be predicted
            n += np.uint64(is_asked[np.uint32(ids[np.uint64(position)])])
        ends[piece] = n
