"""CBOW, a block of tokens at a time.

Neighbouring windows overlap, so their sums are differences of one running sum, and their changes
are handed out by another. A wide window then costs little more than a narrow one.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.blocks import Layout, Room, fetch_later, has_windows, look_ahead
from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.logistic import descend_weighted
from pyembed.kernels.products import ROWS, TILES_AT_ONCE, pack, score
from pyembed.kernels.rows import Rows, add_multiple, add_sums, dot, row_of, rows_from
from pyembed.kernels.sampling import BlockPlan
from pyembed.kernels.simd import (
    LANES,
    WIDE,
    Pointer,
    differs,
    load_wide,
    opaque,
    prefetch,
    shifted,
    shifted_ids,
    splat_wide,
    start,
    store,
    store_wide,
    total,
)


@inline
def _ends(layout: Layout, room: Room, spans: Pointer, token: int) -> tuple[Pointer, Pointer]:
    """The rows of `running` at which a token's window starts and ends. It holds the token too."""
    width, centre = room.running.shape[1], token + layout.window
    first, end = centre - spans[2 * token], centre + max(spans[2 * token + 1], 1)
    return shifted(start(room.running), first * width), shifted(start(room.running), end * width)


@inline
def _sum_along(layout: Layout, room: Room, inputs: Rows) -> None:
    """Write into each row of `running` the sum of the inputs before its place."""
    width, column = room.running.shape[1], 0
    while column < width:
        sums, place = splat_wide(0.0), 0
        store_wide(start(room.running), column, sums)
        while place < layout.length + 2 * layout.window:
            sums, place = sums + load_wide(row_of(inputs, place, width), column), opaque(place + 1)
            store_wide(start(room.running), place * width + column, sums)
        column = opaque(column + WIDE)


@inline
def _score(
    layout: Layout, room: Room, spans: Pointer, inputs: Rows, contexts: Rows, negatives: Rows
) -> float:
    """Fill `hidden`, the weights and the scores; return the number of predictions."""
    length, width, n_negatives = layout.length, room.hidden.shape[1], layout.n_negatives
    each, n_predictions = np.float32(layout.negative / n_negatives), 0
    for tile in range(0, length, ROWS):
        for token in range(tile, tile + ROWS):
            n_near = spans[2 * token] + spans[2 * token + 1] - 1
            share, weight = np.float32(1) / np.float32(max(n_near, 1)), np.float32(n_near > 0)
            first, end = _ends(layout, room, spans, token)
            own, mean = row_of(inputs, token + layout.window, width), shifted(start(room.hidden), token * width)
            ahead, column = row_of(inputs, token + length + 2 * layout.window, width), 0
            while column < width:
                prefetch(ahead, column)
                near = load_wide(end, column) - load_wide(first, column) - load_wide(own, column)
                store_wide(mean, column, near * share)
                column = opaque(column + WIDE)
            room.centres[0, token] = dot(mean, row_of(contexts, token, width), width)
            room.centres[1, token], column = weight, 0
            while column < n_negatives:  # the word to be predicted does not count as a negative
                others = differs(negatives[1], column, contexts[1][token])
                store(start(room.weights), token * n_negatives + column, others * (each * weight))
                column = opaque(column + LANES)
            n_predictions += n_near > 0
        means = shifted(start(room.hidden), tile * width)
        pack((means, start(room.numbers)), width, means, shifted(start(room.packed), tile * width))
    for tile in range(0, length, ROWS * TILES_AT_ONCE):
        packed = shifted(start(room.packed), tile * width)
        for column in range(0, n_negatives, ROWS):
            line = shifted(start(room.steps), tile * n_negatives + column)
            score(packed, rows_from(negatives, column), (layout.dim, width), line, n_negatives)
    return n_predictions


@inline
def _descend(steps: Pointer, weights: Pointer, count: int, sign: float, rate: float) -> float:
    """Turn scores into steps; return their loss."""
    loss, at = splat_wide(0.0), 0
    while at < count:
        found, loss = descend_weighted(load_wide(steps, at), sign, load_wide(weights, at), rate, loss)
        store_wide(steps, at, found)
        at = opaque(at + WIDE)
    return float(total(loss))


@inline
def _hand_out(layout: Layout, room: Room, spans: Pointer, inputs: Rows) -> None:
    """As in the original word2vec, each word of a window gets the whole change, not its share."""
    length, window, width = layout.length, layout.window, room.running.shape[1]
    running, at = start(room.running), 0
    while at < room.running.size:
        store_wide(running, at, splat_wide(0.0))
        at = opaque(at + WIDE)
    for token in range(length):
        first, end = _ends(layout, room, spans, token)
        change, column = shifted(start(room.hidden), (length + token) * width), 0
        while column < width:
            gain = load_wide(change, column)
            store_wide(first, column, load_wide(first, column) + gain)
            store_wide(end, column, load_wide(end, column) - gain)
            column = opaque(column + WIDE)
    for place in range(length + 2 * window):
        row, here = row_of(inputs, place, width), shifted(running, place * width)
        # A token is no neighbour of its own. Around the block, a row of zeros stands in for that.
        own = length + place - window if window <= place < length + window else 2 * length
        change, column = shifted(start(room.hidden), own * width), 0
        while column < width:
            sums = load_wide(here, column)
            store_wide(here, width + column, load_wide(here, width + column) + sums)
            store_wide(row, column, load_wide(row, column) + (sums - load_wide(change, column)))
            column = opaque(column + WIDE)


@kernel
def cbow_blocks(
    input_matrix: NDArray[np.float32],
    context_matrix: NDArray[np.float32],
    input_words: NDArray[np.int32],
    plan: BlockPlan,
    blocks: tuple[int, int],
    rates: tuple[float, float],
    layout: Layout,
    room: Room,
) -> tuple[float, float]:
    """Like `skipgram_blocks`."""
    length, window, n_negatives = layout.length, layout.window, layout.n_negatives
    width, steps, centres = input_matrix.shape[1], start(room.steps), start(room.centres)
    shape, hidden = (layout.dim, width), (start(room.hidden), start(room.numbers))
    loss, n_predictions = 0.0, 0.0
    for block in range(blocks[0], blocks[1]):
        first, rate = window + block * length, rates[0] + rates[1] * block
        spans = shifted_ids(start(plan.spans), 2 * first)
        if not has_windows(spans, length):
            continue
        inputs = start(input_matrix), shifted_ids(start(input_words), first - window)
        contexts = start(context_matrix), shifted_ids(start(plan.words), first)
        negatives = start(context_matrix), shifted_ids(start(plan.negatives), block * n_negatives)
        fetch_later(spans, 2 * length)
        look_ahead(inputs, length + 2 * window, length, width)
        look_ahead(contexts, length, length, width)
        look_ahead(negatives, n_negatives, n_negatives, width)
        _sum_along(layout, room, inputs)
        n_predictions += _score(layout, room, spans, inputs, contexts, negatives)
        loss += _descend(steps, start(room.weights), length * n_negatives, -1.0, rate)
        loss += _descend(centres, shifted(centres, room.centres.shape[1]), length, 1.0, rate)

        for tile in range(0, length, ROWS):
            for token in range(tile, tile + ROWS):
                change, word = shifted(hidden[0], (length + token) * width), row_of(contexts, token, width)
                step, column = centres[token], 0
                while column < width:
                    store_wide(change, column, load_wide(word, column) * step)
                    column = opaque(column + WIDE)
            own, line = rows_from(hidden, length + tile), shifted(steps, tile * n_negatives)
            add_sums(own, negatives, n_negatives, line, (n_negatives, 1), shape, rows_from(contexts, length + tile))
        _hand_out(layout, room, spans, inputs)
        if layout.frozen:
            continue
        for column in range(0, n_negatives, ROWS):
            own, line = rows_from(negatives, column), shifted(steps, column)
            add_sums(own, hidden, length, line, (1, n_negatives), shape, rows_from(own, n_negatives))
        for token in range(length):
            mean = shifted(hidden[0], token * width)
            add_multiple(row_of(contexts, token, width), mean, centres[token], width)
    return loss, n_predictions
