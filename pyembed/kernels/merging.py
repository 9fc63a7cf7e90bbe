"""Bringing together the copies of a matrix that lanes have trained apart."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel
from pyembed.kernels.simd import (
    LANES,
    lane,
    load,
    multiply_add,
    opaque,
    prefetch,
    scratch_floats,
    shifted,
    splat,
    start,
    store,
)

_ROWS_AHEAD = 4


@kernel
def merge_rows(
    agreed: NDArray[np.float32],
    copies: NDArray[np.float32],
    rows: NDArray[np.int64],
    slack: NDArray[np.float64],
) -> None:
    """Move `rows` of `agreed` by the changes in its `copies`, and set those to the result.

    The changes are added up. But those that agree may each have mended the same error, and their
    sum would overshoot. So if the sum's square is over `slack` times their summed squares, it is
    divided by that excess. With a slack of 1, equal changes count once.
    """
    size, width = agreed.size, agreed.shape[1]
    change = scratch_floats(width)
    for number in range(len(rows)):
        at = rows[number] * width
        row, own = shifted(start(agreed), at), shifted(start(copies), at)
        ahead = rows[min(number + _ROWS_AHEAD, len(rows) - 1)] * width - at
        apart, together, column = splat(0.0), splat(0.0), 0
        while column < width:
            prefetch(row, ahead + column)
            before, moved, place = load(row, column), splat(0.0), column
            while place < copies.size:
                prefetch(own, ahead + place)
                step = load(own, place) - before
                moved, apart = moved + step, multiply_add(step, step, apart)
                place = opaque(place + size)
            store(change, column, moved)
            together, column = multiply_add(moved, moved, together), opaque(column + LANES)
        squares = square = 0.0
        for index in range(LANES):
            squares, square = squares + lane(apart, index), square + lane(together, index)
        squares *= slack[number]
        share, column = squares / square if square > squares else 1.0, 0
        while column < width:
            merged, place = multiply_add(load(change, column), share, load(row, column)), column
            store(row, column, merged)
            while place < copies.size:
                store(own, place, merged)
                place = opaque(place + size)
            column = opaque(column + LANES)
