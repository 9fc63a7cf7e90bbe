"""CBOW, a block of tokens at a time.

Neighbouring windows overlap, so their sums are differences of one running sum, and their changes
are handed out by another. A wide window then costs little more than a narrow one. Both sums go
through the block once for each cache line of a row, so that they stay in the nearest cache.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.blocks import Layout, Room, fetch_later, has_windows, look_ahead
from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.logistic import descend_weighted
from pyembed.kernels.products import ROWS, TILES_AT_ONCE, pack, score
from pyembed.kernels.rows import Rows, add_sums, row_of, rows_from
from pyembed.kernels.sampling import BlockPlan
from pyembed.kernels.simd import (
    LANES,
    WIDE,
    Pointer,
    differs,
    load_wide,
    multiply_add,
    opaque,
    scratch_floats,
    scratch_integers,
    prefetch,
    shifted,
    shifted_ids,
    splat_wide,
    start,
    store,
    store_wide,
    total,
)


class _Sums(NamedTuple):
    """Room on the stack. A line is `WIDE` numbers."""

    running: Pointer  # a line for each place in and around the block, and one more
    own: Pointer  # a line for each place; those around the block stay zero
    edges: Pointer  # token -> where in `running` its window starts and ends; it holds the token too
    shares: Pointer  # token -> 1 / its neighbours


@inline
def _clear(numbers: Pointer, count: int) -> None:
    at = 0
    while at < count:
        store_wide(numbers, at, splat_wide(0.0))
        at = opaque(at + WIDE)


@inline
def _weigh(layout: Layout, room: Room, sums: _Sums, spans: Pointer, words: Pointer, negatives: Pointer) -> int:
    """Fill the weights, `edges` and `shares`; return the number of predictions."""
    n_negatives, n_predictions = layout.n_negatives, 0
    each = np.float32(layout.negative / n_negatives)
    for token in range(layout.length):
        back, on, centre = spans[2 * token], max(spans[2 * token + 1], 1), token + layout.window
        sums.edges[2 * token], sums.edges[2 * token + 1] = (centre - back) * WIDE, (centre + on) * WIDE
        n_near, column = back + on - 1, 0
        sums.shares[token] = np.float32(1) / np.float32(max(n_near, 1))
        weight = room.centres[1, token] = np.float32(n_near > 0)
        while column < n_negatives:  # the word to be predicted does not count as a negative
            others = differs(negatives, column, words[token])
            store(start(room.weights), token * n_negatives + column, others * (each * weight))
            column = opaque(column + LANES)
        n_predictions += n_near > 0
    return n_predictions


@inline
def _form_means(layout: Layout, room: Room, sums: _Sums, inputs: Rows, contexts: Rows) -> None:
    """Fill `hidden`, and `centres` with the scores of the tokens' own words."""
    length, window, width = layout.length, layout.window, room.hidden.shape[1]
    running, products = sums.running, shifted(sums.own, window * WIDE)
    _clear(products, length * WIDE)
    for column in range(0, width, WIDE):
        so_far, place, band = splat_wide(0.0), 0, (shifted(inputs[0], column), inputs[1])
        store_wide(running, 0, so_far)
        while place < length + 2 * window:
            so_far, place = so_far + load_wide(row_of(band, place, width), 0), opaque(place + 1)
            store_wide(running, place * WIDE, so_far)
        token, words = 0, (shifted(contexts[0], column), contexts[1])
        while token < length:
            near = load_wide(running, sums.edges[2 * token + 1]) - load_wide(running, sums.edges[2 * token])
            mean = (near - load_wide(row_of(band, token + window, width), 0)) * sums.shares[token]
            store_wide(start(room.hidden), token * width + column, mean)
            word, at = load_wide(row_of(words, token, width), 0), token * WIDE
            store_wide(products, at, multiply_add(mean, word, load_wide(products, at)))
            token = opaque(token + 1)
    for token in range(length):
        room.centres[0, token] = total(load_wide(products, token * WIDE))


@inline
def _score_negatives(layout: Layout, room: Room, negatives: Rows) -> None:
    width, n_negatives, packed = room.hidden.shape[1], layout.n_negatives, start(room.packed)
    for first in range(0, layout.length, ROWS * TILES_AT_ONCE):
        for tile in range(0, ROWS * TILES_AT_ONCE, ROWS):
            means = shifted(start(room.hidden), (first + tile) * width)
            pack((means, start(room.numbers)), width, means, shifted(packed, tile * width))
        for column in range(0, n_negatives, ROWS):
            line = shifted(start(room.steps), first * n_negatives + column)
            score(packed, rows_from(negatives, column), (layout.dim, width), line, n_negatives)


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
def _hand_out(layout: Layout, room: Room, sums: _Sums, inputs: Rows, contexts: Rows) -> None:
    """Move the windows' words and the tokens' own, and clear the changes for the next block.

    As in the original word2vec, each word of a window gets the whole change, not its share.
    """
    length, window, width = layout.length, layout.window, room.hidden.shape[1]
    running, steps, zero = sums.running, start(room.centres), splat_wide(0.0)
    _clear(running, (length + 2 * window) * WIDE)
    for column in range(0, width, WIDE):
        band, words = (shifted(inputs[0], column), inputs[1]), (shifted(contexts[0], column), contexts[1])
        means, token = shifted(start(room.hidden), column), 0
        while token < length:
            prefetch(row_of(words, token + length, width), 0)
            at, first, end = (length + token) * width, sums.edges[2 * token], sums.edges[2 * token + 1]
            gain = multiply_add(load_wide(row_of(words, token, width), 0), steps[token], load_wide(means, at))
            store_wide(means, at, zero)
            store_wide(sums.own, (token + window) * WIDE, gain)
            store_wide(running, first, load_wide(running, first) + gain)
            store_wide(running, end, load_wide(running, end) - gain)
            token = opaque(token + 1)
        so_far, place = zero, 0
        while place < length + 2 * window:
            prefetch(row_of(band, place + length, width), 0)
            row, so_far = row_of(band, place, width), so_far + load_wide(running, place * WIDE)
            store_wide(running, place * WIDE, zero)
            store_wide(row, 0, load_wide(row, 0) + (so_far - load_wide(sums.own, place * WIDE)))
            place = opaque(place + 1)
        token = length if layout.frozen else 0
        while token < length:
            row, mean = row_of(words, token, width), load_wide(means, token * width)
            store_wide(row, 0, multiply_add(mean, steps[token], load_wide(row, 0)))
            token = opaque(token + 1)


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
    size = (length + 2 * window + 1) * WIDE
    sums = _Sums(scratch_floats(size), scratch_floats(size), scratch_integers(2 * length), scratch_floats(length))
    _clear(sums.own, size)
    _clear(sums.running, size)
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
        n_predictions += _weigh(layout, room, sums, spans, contexts[1], negatives[1])
        _form_means(layout, room, sums, inputs, contexts)
        _score_negatives(layout, room, negatives)
        loss += _descend(steps, start(room.weights), length * n_negatives, -1.0, rate)
        loss += _descend(centres, shifted(centres, room.centres.shape[1]), length, 1.0, rate)

        for tile in range(0, length, ROWS):
            own, line = rows_from(hidden, length + tile), shifted(steps, tile * n_negatives)
            add_sums(own, negatives, n_negatives, line, (n_negatives, 1), shape, None)
        _hand_out(layout, room, sums, inputs, contexts)
        for column in range(0, 0 if layout.frozen else n_negatives, ROWS):
            own, line = rows_from(negatives, column), shifted(steps, column)
            add_sums(own, hidden, length, line, (1, n_negatives), shape, rows_from(own, n_negatives))
    return loss, n_predictions
