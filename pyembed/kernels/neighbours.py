"""Summing the context vectors of a word's neighbours, for the shared fit."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel


@kernel
def add_neighbours(
    ids: NDArray[np.int32],
    words: NDArray[np.int64],
    owners: NDArray[np.int64],
    positions: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    blocks: NDArray[np.int64],
    scales: NDArray[np.float64],
    keeping: NDArray[np.float32],
    rows: NDArray[np.int32],
    window: int,
    surprise: NDArray[np.float32],
    contexts: NDArray[np.float32],
    sums: NDArray[np.float64],
    weights: NDArray[np.float64],
    slots: NDArray[np.int64],
    counts: NDArray[np.float64],
) -> None:
    """Add each use to its document's `blocks`, at the document's weight in `scales`.

    A use has a word, a document that owns it, and a position in `ids`, where the document lies
    between its `starts` and `ends`. By a token's id, `keeping` gives the chance that training keeps
    it, and `rows` its row in `contexts` (context, fit, dimension), if it has one. `surprise` is
    (word, context, fit), `sums` (word, block, fit, dimension) and `weights` (word, block).
    A word with a slot of 0 or more gets no `sums`. Its neighbours are only added up in `counts`
    (slot, block, context), which is quicker where each occurs many times.

    A neighbour weighs as much as it does in training on average: it must be kept, and lie within a
    window of random width that counts only the tokens that are kept.
    """
    n_contexts, n_fits, dim = contexts.shape
    own = np.zeros((n_fits, dim), np.float32)
    for use in range(len(words)):
        word, document = words[use], owners[use]
        slot, total, scale = slots[word], 0.0, scales[document]
        first, end = starts[document], ends[document]
        if slot < 0:
            own[:] = 0
        for step in (-1, 1):
            at, distance = positions[use] + step, 0.0
            while first <= at < end and distance < window:
                token = np.uint32(ids[np.uint64(at)])
                chance, row = keeping[token], np.uint32(rows[token])
                weight = scale * chance * (1 - distance / window)
                total += weight
                distance += chance
                at += step
                if row < n_contexts and slot >= 0:
                    for way in range(blocks.shape[1]):
                        counts[slot, blocks[document, way], row] += weight
                elif row < n_contexts:
                    for fit in range(n_fits):
                        factor = np.float32(weight) * surprise[word, row, fit]
                        for column in range(dim):
                            own[fit, column] += factor * contexts[row, fit, column]
        for way in range(blocks.shape[1]):
            block = blocks[document, way]
            weights[word, block] += total
            for fit in range(n_fits if slot < 0 else 0):
                for column in range(dim):
                    sums[word, block, fit, column] += own[fit, column]


@kernel
def count_contexts(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    blocks: NDArray[np.int64],
    scales: NDArray[np.float64],
    keeping: NDArray[np.float32],
    rows: NDArray[np.int32],
    counts: NDArray[np.float64],
    kept: NDArray[np.float64],
) -> None:
    """Count each context word in each block, and the tokens that training keeps on average.

    A piece is (document start, start, end, document end) in `ids`. The last column of `counts`
    (block, context) takes all other words.
    """
    width = counts.shape[1]
    tally = np.zeros(width, np.int32)
    for piece in range(len(pieces)):
        first, end, scale, total = pieces[piece, 1], pieces[piece, 2], scales[piece], 0.0
        # A long piece is counted once, and then added to each of its blocks.
        is_long = 8 * (end - first) > width
        for position in range(first, end):
            token = np.uint32(ids[np.uint64(position)])
            total += keeping[token]
            if is_long:
                tally[np.uint32(rows[token])] += 1
            else:
                for way in range(blocks.shape[1]):
                    counts[blocks[piece, way], np.uint32(rows[token])] += scale
        for way in range(blocks.shape[1]):
            block = blocks[piece, way]
            kept[block] += scale * total
            for row in range(width if is_long else 0):
                counts[block, row] += scale * tally[row]
        if is_long:
            tally[:] = 0


@kernel
def list_neighbours(
    ids: NDArray[np.int32],
    uses: NDArray[np.int64],
    keeping: NDArray[np.float32],
    rows: NDArray[np.int32],
    window: int,
    bounds: NDArray[np.int32],
    found: NDArray[np.int32],
    weights: NDArray[np.float32],
) -> int:
    """List each use's neighbours, weighted as in `add_neighbours`, as a sparse matrix does.

    A use is (document start, position, document end, first column). A neighbour's column is that
    plus its row. Return how many there are; if `found` has no room for all, call again.
    """
    n = 0
    for use in range(len(uses)):
        for step in (-1, 1):
            at, distance = uses[use, 1] + step, 0.0
            while uses[use, 0] <= at < uses[use, 2] and distance < window:
                chance = keeping[ids[at]]
                if n < len(found):
                    found[n] = uses[use, 3] + rows[ids[at]]
                    weights[n] = chance * (1 - distance / window)
                distance += chance
                at += step
                n += 1
        bounds[use + 1] = n
    return n


@kernel
def add_tokens(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    values: NDArray[np.float32],
    sums: NDArray[np.float64],
) -> None:
    """Add up `values` (token's id, column) over each piece, into its row of `sums`."""
    for piece in range(len(pieces)):
        for position in range(pieces[piece, 1], pieces[piece, 2]):
            token = np.uint32(ids[np.uint64(position)])
            for column in range(values.shape[1]):
                sums[piece, np.uint64(column)] += values[token, np.uint64(column)]
