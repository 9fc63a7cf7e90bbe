"""GloVe: AdaGrad on the weighted squared error of each cell of a co-occurrence matrix.

A word's row holds its vector, its bias and a constant 1 that meets the other word's bias, so that
one dot product gives the prediction. The AdaGrad sums follow in the same row.

Cells are grouped in blocks by their two word ids modulo `SIDE`, so that a block's rows stay in the
cache. The blocks of one diagonal share no row, and can run side by side in any order.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.draws import next_draws
from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.simd import (
    LANES,
    Pointer,
    Vector,
    add_halves,
    add_neighbours,
    lane,
    load,
    multiply_add,
    opaque,
    prefetch,
    rough_inverse_root,
    shifted,
    splat,
    square_root,
    start,
    store,
)

SIDE = 128
LOOK_AHEAD = 2  # unused cells at the end, so that prefetching never reads past it
CELL = np.dtype([("word", "i4"), ("context", "i4"), ("target", "f4"), ("weight", "f4")])


@kernel
def count_blocks(
    bounds: NDArray[np.int64], columns: NDArray[np.int32], band: int, sizes: NDArray[np.int64]
) -> None:
    """Add the cells of every `SIDE`th row from `band` on to `sizes`, by diagonal."""
    for row in range(band, len(bounds) - 1, SIDE):
        for index in range(bounds[row], bounds[row + 1]):
            sizes[(columns[index] - band) % SIDE] += 1


@kernel
def fill_blocks(
    bounds: NDArray[np.int64],
    columns: NDArray[np.int32],
    counts: NDArray[np.float64],
    x_max: float,
    alpha: float,
    band: int,
    starts: NDArray[np.int64],
    state: np.uint64,
    cells: NDArray[np.void],
) -> None:
    """Write the cells of a band's rows in random order, each diagonal's from its `starts` on."""
    sizes = np.zeros(SIDE, np.int64)
    log_most = math.log(x_max)
    for row in range(band, len(bounds) - 1, SIDE):
        for index in range(bounds[row], bounds[row + 1]):
            diagonal = (columns[index] - band) % SIDE
            cell, target = cells[starts[diagonal] + sizes[diagonal]], math.log(counts[index])
            cell["word"], cell["context"], cell["target"] = row, columns[index], target
            cell["weight"] = math.exp(alpha * min(target - log_most, 0.0))
            sizes[diagonal] += 1
    spare = np.empty(1, CELL)
    for diagonal in range(SIDE):
        for last in range(1, sizes[diagonal]):
            state, draw, _ = next_draws(state)
            one, other = starts[diagonal] + last, starts[diagonal] + (draw * (last + 1) >> 31)
            spare[0] = cells[one]
            cells[one] = cells[other]
            cells[other] = spare[0]


@inline
def _inverse_root(x: Vector) -> Vector:
    """1 / sqrt(x) to five parts in a million, by two of Newton's steps."""
    root, minus_half = rough_inverse_root(x), x * splat(-0.5)
    root = root * multiply_add(minus_half * root, root, splat(1.5))
    return root * multiply_add(minus_half * root, root, splat(1.5))


@inline
def _error(word: Pointer, context: Pointer, width: int, target: float) -> float:
    total = splat(0.0)
    column = 0
    while column < width:
        total = multiply_add(load(word, column), load(context, column), total)
        column = opaque(column + LANES)
    total = add_halves(total, total)
    total = add_neighbours(total, total)
    return lane(total, 0) + lane(total, 1) - target  # type: ignore[no-any-return]


@kernel
def glove_steps(
    word_matrix: NDArray[np.float32],
    context_matrix: NDArray[np.float32],
    dim: int,
    cells: NDArray[np.void],
    bounds: NDArray[np.int64],
    rate: float,
    losses: NDArray[np.float64],
) -> None:
    """Take a step for each cell of the blocks between `bounds`, and write each block's loss."""
    words, contexts = start(word_matrix), start(context_matrix)
    width = word_matrix.shape[1] // 2
    downhill = splat(-rate)
    for block in range(len(losses)):
        loss = 0.0
        for index in range(bounds[block], bounds[block + 1]):
            cell, upcoming = cells[index], cells[index + 1]
            word = shifted(words, cell["word"] * 2 * width)
            context = shifted(contexts, cell["context"] * 2 * width)
            next_word = shifted(words, upcoming["word"] * 2 * width)
            next_context = shifted(contexts, upcoming["context"] * 2 * width)
            error = _error(word, context, width, cell["target"])
            loss += cell["weight"] * error * error
            pull = splat(cell["weight"] * error)
            column = 0
            while column < width:
                prefetch(next_word, 2 * column)
                prefetch(next_context, 2 * column)
                x, y = load(word, column), load(context, column)
                x_sum, y_sum = load(word, width + column), load(context, width + column)
                x_slope, y_slope = pull * y, pull * x
                # One root goes to the divider and one to the multipliers, which work side by side.
                store(word, column, multiply_add(x_slope, downhill / square_root(x_sum), x))
                store(context, column, multiply_add(y_slope, downhill * _inverse_root(y_sum), y))
                store(word, width + column, multiply_add(x_slope, x_slope, x_sum))
                store(context, width + column, multiply_add(y_slope, y_slope, y_sum))
                column = opaque(column + LANES)
            word[dim + 1] = context[dim] = 1
        losses[block] = loss / 2
