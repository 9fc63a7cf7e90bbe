"""A sparse matrix times a dense one."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel
from pyembed.kernels.simd import (
    LANES,
    load,
    multiply_add,
    opaque,
    prefetch,
    shifted,
    splat,
    start,
    store,
)

_CELLS_AHEAD = 6


@kernel
def multiply_rows(
    bounds: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    dense: NDArray[np.float32],
    product: NDArray[np.float32],
) -> None:
    """Add the sparse rows between `bounds`, times `dense`, to `product`. Both must be padded."""
    width, last = dense.shape[1], len(columns) - 1
    for row in range(len(product)):
        total = shifted(start(product), row * width)
        for index in range(bounds[row], bounds[row + 1]):
            factor, other = splat(values[index]), shifted(start(dense), columns[index] * width)
            upcoming = shifted(start(dense), columns[min(index + _CELLS_AHEAD, last)] * width)
            column = 0
            while column < width:
                prefetch(upcoming, column)
                store(total, column, multiply_add(factor, load(other, column), load(total, column)))
                column = opaque(column + LANES)
