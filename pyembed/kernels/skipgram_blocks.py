"""Skip-gram, a block of tokens at a time.

The context rows that a block meets are its columns: first its own words with those that its windows
reach on either side, then its negatives. A tile is scored against the band of columns that its
windows cover, and against the negatives.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.blocks import (
    Layout,
    Room,
    add_by_column,
    fetch_later,
    has_windows,
    look_ahead,
    weigh_neighbours,
)
from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.logistic import descend_weighted
from pyembed.kernels.products import ROWS, TILES_AT_ONCE, pack, score
from pyembed.kernels.rows import Rows, add_sums, rows_from
from pyembed.kernels.sampling import BlockPlan
from pyembed.kernels.simd import (
    WIDE,
    Pointer,
    any_matches,
    load_wide,
    matches,
    multiply_add,
    opaque,
    shifted,
    shifted_ids,
    splat_wide,
    start,
    store_wide,
    total,
)


@inline
def _weigh(layout: Layout, room: Room, spans: Pointer) -> float:
    """Fill `weights`; return the number of predictions."""
    window, stride = layout.window, room.weights.shape[1]
    reached, n_predictions = shifted(start(room.reached), window + ROWS), 0.0
    for token in range(layout.length):
        back, on = spans[2 * token], spans[2 * token + 1]
        line, count = shifted(start(room.weights), token * stride), reached[on] - reached[-back]
        weigh_neighbours(layout, room, spans, token, line)
        column = stride - layout.n_negatives
        while column < stride:
            store_wide(line, column, splat_wide(count))
            column = opaque(column + WIDE)
        n_predictions += count
    return n_predictions


@inline
def _spare_true_words(layout: Layout, room: Room, words: Pointer, negatives: Pointer) -> None:
    """A negative that is the word to be predicted does not count against that prediction."""
    stride, length, window = room.weights.shape[1], layout.length, layout.window
    for panel in range(0, layout.n_negatives, WIDE):
        at = stride - layout.n_negatives + panel
        for column in range(length + 2 * window):
            if any_matches(negatives, panel, words[column]):
                same = matches(negatives, panel, words[column])
                token = max(column - 2 * window, 0)
                while token < min(column + 1, length):
                    line = shifted(start(room.weights), token * stride)
                    store_wide(line, at, multiply_add(same, -line[column], load_wide(line, at)))
                    token = opaque(token + 1)


@inline
def _score(layout: Layout, room: Room, inputs: Rows, contexts: Rows, negatives: Rows) -> None:
    """Fill `hidden`, and `steps` with the scores."""
    length, width, stride = layout.length, room.hidden.shape[1], room.steps.shape[1]
    shape, first_negative = (layout.dim, width), stride - layout.n_negatives
    for tile in range(0, length, ROWS):
        own = shifted(start(room.hidden), tile * width)
        pack(rows_from(inputs, tile), width, own, shifted(start(room.packed), tile * width))
    for tile in range(0, length, ROWS * TILES_AT_ONCE):
        packed, line = (
            shifted(start(room.packed), tile * width),
            shifted(start(room.steps), tile * stride),
        )
        for column in range(0, layout.n_negatives, ROWS):
            score(
                packed,
                rows_from(negatives, column),
                shape,
                shifted(line, first_negative + column),
                stride,
            )
        for column in range(
            tile, min(tile + ROWS * TILES_AT_ONCE, length) + 2 * layout.window, ROWS
        ):
            score(packed, rows_from(contexts, column), shape, shifted(line, column), stride)


@inline
def _descend(layout: Layout, room: Room, rate: float) -> float:
    """Turn the scores into steps; return their loss."""
    stride, each = room.steps.shape[1], layout.negative / layout.n_negatives
    loss = splat_wide(0.0)
    for token in range(layout.length):
        line = shifted(start(room.steps), token * stride)
        weights = shifted(start(room.weights), token * stride)
        column = tile = token & -ROWS
        while column < tile + ROWS + 2 * layout.window:
            scores, weight = load_wide(line, column), load_wide(weights, column)
            steps, loss = descend_weighted(scores, 1.0, weight, rate, loss)
            store_wide(line, column, steps)
            column = opaque(column + WIDE)
        column = stride - layout.n_negatives
        while column < stride:
            scores, weight = load_wide(line, column), load_wide(weights, column) * each
            steps, loss = descend_weighted(scores, -1.0, weight, rate, loss)
            store_wide(line, column, steps)
            column = opaque(column + WIDE)
    return float(total(loss))


@kernel
def skipgram_blocks(
    input_matrix: NDArray[np.float32],
    context_matrix: NDArray[np.float32],
    input_words: NDArray[np.int32],
    plan: BlockPlan,
    blocks: tuple[int, int],
    rates: tuple[float, float],
    layout: Layout,
    room: Room,
) -> tuple[float, float]:
    """Train on a range of a plan's blocks; return their summed loss and number of predictions.

    `input_words` has the input row of each of the plan's words. `rates` are the rate at the plan's
    block 0, and its change at each block.
    """
    length, window, n_negatives = layout.length, layout.window, layout.n_negatives
    width, stride, steps = input_matrix.shape[1], room.steps.shape[1], start(room.steps)
    shape, first_negative = (layout.dim, width), stride - n_negatives
    hidden = start(room.hidden), start(room.numbers)
    loss, n_predictions = 0.0, 0.0
    for block in range(blocks[0], blocks[1]):
        first = window + block * length
        spans = shifted_ids(start(plan.spans), 2 * first)
        if not has_windows(spans, length):
            continue
        inputs = start(input_matrix), shifted_ids(start(input_words), first)
        contexts = start(context_matrix), shifted_ids(start(plan.words), first - window)
        negatives = start(context_matrix), shifted_ids(start(plan.negatives), block * n_negatives)
        fetch_later(spans, 2 * length)
        look_ahead(inputs, length, length, width)
        look_ahead(contexts, length + 2 * window, length, width)
        look_ahead(negatives, n_negatives, n_negatives, width)
        n_predictions += _weigh(layout, room, spans)
        _spare_true_words(layout, room, contexts[1], negatives[1])
        _score(layout, room, inputs, contexts, negatives)
        loss += _descend(layout, room, rates[0] + rates[1] * block)

        for tile in range(0, length, ROWS):
            own, line = rows_from(inputs, tile), shifted(steps, tile * stride)
            near, ahead = rows_from(contexts, tile), rows_from(own, length)
            add_sums(own, near, ROWS + 2 * window, shifted(line, tile), (stride, 1), shape, ahead)
            ahead = rows_from(near, length + 2 * window)
            add_sums(
                own,
                negatives,
                n_negatives,
                shifted(line, first_negative),
                (stride, 1),
                shape,
                ahead,
            )
        if layout.frozen:
            continue
        for column in range(0, n_negatives, ROWS):
            own, line = rows_from(negatives, column), shifted(steps, first_negative + column)
            add_sums(own, hidden, length, line, (1, stride), shape, rows_from(own, n_negatives))
        add_by_column(layout, contexts, hidden, steps, stride, width)
    return loss, n_predictions
