"""CBOW, a block of tokens at a time.

Adjacent tokens meet different groups of the block's negatives. That saves products, and a word
still feels all the negatives, since it lies in several windows. If a whole block shares fewer
negatives instead, the analogies suffer.

Neighbouring windows overlap, so their sums are differences of one running sum. Handing out their
changes in that way was slower than a product with a band of ones, as each step waited for the last.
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
from pyembed.kernels.jit import inline, kernel, subroutine
from pyembed.kernels.logistic import descend_weighted
from pyembed.kernels.products import ROWS, TILES_AT_ONCE, pack, score
from pyembed.kernels.rows import (
    Rows,
    add_multiple,
    add_sums,
    dot,
    row_of,
    rows_from,
    write_multiple,
)
from pyembed.kernels.sampling import BlockPlan
from pyembed.kernels.simd import (
    LANES,
    WIDE,
    Pointer,
    differs,
    load_wide,
    opaque,
    prefetch,
    scratch_floats,
    shifted,
    shifted_ids,
    splat_wide,
    start,
    store,
    store_wide,
    total,
)


@inline
def _weigh(layout: Layout, room: Room, spans: Pointer, words: Pointer, negatives: Pointer) -> int:
    """Fill `weights`, `neighbours` and `centres`; return the number of predictions."""
    n_met, n_predictions = layout.n_negatives // layout.n_groups, 0
    each, stride = np.float32(layout.negative / n_met), room.neighbours.shape[1]
    size = layout.length // layout.n_groups
    for group in range(layout.n_groups):
        for slot in range(group * size, (group + 1) * size):
            token = room.grouped[slot]
            line = shifted(start(room.neighbours), token * stride)
            weigh_neighbours(layout, room, spans, token, line)
            n_near, column = spans[2 * token] + spans[2 * token + 1] - 1, 0
            weight = room.centres[1, token] = np.float32(n_near > 0)
            room.centres[2, token] = weight / np.float32(max(n_near, 1))
            while column < n_met:  # the word to be predicted does not count as a negative
                others = differs(negatives, group * n_met + column, words[token])
                store(start(room.weights), slot * n_met + column, others * (each * weight))
                column = opaque(column + LANES)
            n_predictions += n_near > 0
    return n_predictions


@subroutine
def _form_means(
    sizes: tuple[int, int, int], spans: Pointer, shares: Pointer, inputs: Rows, means: Pointer
) -> None:
    """A line of the rows at a time, so that the running sums stay in the nearest cache."""
    length, window, width = sizes
    running = scratch_floats((length + 2 * window + 1) * WIDE)
    for column in range(0, width, WIDE):
        so_far, place, lines = splat_wide(0.0), 0, (shifted(inputs[0], column), inputs[1])
        store_wide(running, 0, so_far)
        while place < length + 2 * window:
            prefetch(row_of(lines, place + length, width), 0)
            so_far, place = so_far + load_wide(row_of(lines, place, width), 0), opaque(place + 1)
            store_wide(running, place * WIDE, so_far)
        token = 0
        while token < length:
            here = shifted(running, (token + window) * WIDE)
            before = load_wide(here, 0) - load_wide(here, -spans[2 * token] * WIDE)
            after = load_wide(here, spans[2 * token + 1] * WIDE) - load_wide(here, WIDE)
            store_wide(means, token * width + column, (before + after) * shares[token])
            token = opaque(token + 1)


@inline
def _score(layout: Layout, room: Room, contexts: Rows, negatives: Rows) -> None:
    """Score the negatives into `steps`, group by group, and the own words into `centres`."""
    width, n_met = room.hidden.shape[1], layout.n_negatives // layout.n_groups
    means, size = (start(room.hidden), start(room.grouped)), layout.length // layout.n_groups
    packed = start(room.packed)
    for token in range(layout.length):
        mean = shifted(start(room.hidden), token * width)
        room.centres[0, token] = dot(mean, row_of(contexts, token, width), width)
    for group in range(layout.n_groups):
        # A tile beyond the group's end gets wrong scores, which the next group overwrites.
        for first in range(group * size, (group + 1) * size, ROWS * TILES_AT_ONCE):
            for tile in range(0, ROWS * TILES_AT_ONCE, ROWS):
                pack(rows_from(means, first + tile), width, None, shifted(packed, tile * width))
            for column in range(0, n_met, ROWS):
                rows = rows_from(negatives, group * n_met + column)
                line = shifted(start(room.steps), first * n_met + column)
                score(packed, rows, (layout.dim, width), line, n_met)


@inline
def _descend(steps: Pointer, weights: Pointer, count: int, sign: float, rate: float) -> float:
    """Turn scores into steps; return their loss."""
    loss, at = splat_wide(0.0), 0
    while at < count:
        scores, weight = load_wide(steps, at), load_wide(weights, at)
        found, loss = descend_weighted(scores, sign, weight, rate, loss)
        store_wide(steps, at, found)
        at = opaque(at + WIDE)
    return float(total(loss))


@inline
def _find_changes(layout: Layout, room: Room, contexts: Rows, negatives: Rows) -> None:
    """Write each mean's change into the second half of `hidden`."""
    length, width = layout.length, room.hidden.shape[1]
    n_met, size = layout.n_negatives // layout.n_groups, length // layout.n_groups
    changes = shifted(start(room.hidden), length * width), start(room.grouped)
    for group in range(layout.n_groups):
        met = rows_from(negatives, group * n_met)
        for tile in range(group * size, (group + 1) * size, ROWS):
            for slot in range(tile, tile + ROWS):
                token, change = room.grouped[slot], row_of(changes, slot, width)
                write_multiple(
                    change, row_of(contexts, token, width), room.centres[0, token], width
                )
            own, line = rows_from(changes, tile), shifted(start(room.steps), tile * n_met)
            ahead = rows_from(contexts, length + tile)
            add_sums(own, met, n_met, line, (n_met, 1), (layout.dim, width), ahead)


@inline
def _move_contexts(layout: Layout, room: Room, contexts: Rows, negatives: Rows) -> None:
    hidden, width = start(room.hidden), room.hidden.shape[1]
    n_met, size = layout.n_negatives // layout.n_groups, layout.length // layout.n_groups
    for group in range(layout.n_groups):
        means = rows_from((hidden, start(room.grouped)), group * size)
        for column in range(0, n_met, ROWS):
            own = rows_from(negatives, group * n_met + column)
            line = shifted(start(room.steps), group * size * n_met + column)
            ahead = rows_from(own, layout.n_negatives)
            add_sums(own, means, size, line, (1, n_met), (layout.dim, width), ahead)
    for token in range(layout.length):
        mean = shifted(hidden, token * width)
        add_multiple(row_of(contexts, token, width), mean, room.centres[0, token], width)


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
    changes = rows_from((start(room.hidden), start(room.numbers)), length)
    shares = shifted(centres, 2 * room.centres.shape[1])
    neighbours, stride = start(room.neighbours), room.neighbours.shape[1]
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
        n_predictions += _weigh(layout, room, spans, contexts[1], negatives[1])
        _form_means((length, window, width), spans, shares, inputs, start(room.hidden))
        _score(layout, room, contexts, negatives)
        loss += _descend(
            steps, start(room.weights), length * n_negatives // layout.n_groups, -1.0, rate
        )
        loss += _descend(centres, shifted(centres, room.centres.shape[1]), length, 1.0, rate)
        _find_changes(layout, room, contexts, negatives)
        # As in the original word2vec, each word gets the whole change rather than its share.
        add_by_column(layout, inputs, changes, neighbours, stride, width)
        if not layout.frozen:
            _move_contexts(layout, room, contexts, negatives)
    return loss, n_predictions
