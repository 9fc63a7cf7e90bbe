"""Summing the context vectors of a word's neighbours, for the shared fit."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel, subroutine


@subroutine
def _find_uses(
    ids: NDArray[np.int32], asked: NDArray[np.int32], first: int, end: int, uses: NDArray[np.int64]
) -> int:
    """Without a branch, and with unsigned indices, which numba does not test for a minus sign."""
    n_uses = 0
    for position in range(first, end):
        uses[np.uint64(n_uses)] = position
        n_uses += int(asked[np.uint32(ids[np.uint64(position)])] >= 0)
    return n_uses


@kernel
def add_neighbours(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    blocks: NDArray[np.int64],
    scales: NDArray[np.float64],
    asked: NDArray[np.int32],
    keeping: NDArray[np.float32],
    rows: NDArray[np.int32],
    window: int,
    surprise: NDArray[np.float32],
    contexts: NDArray[np.float32],
    targets: NDArray[np.int32],
    sums: NDArray[np.float64],
    weights: NDArray[np.float64],
    slots: NDArray[np.int32],
    counts: NDArray[np.float64],
) -> None:
    """Add each use of an asked word to its piece's `blocks`, at the piece's weight in `scales`.

    A piece is (document start, start, end, document end) in `ids`. By a token's id, `asked` gives
    its row in `surprise` (word, context, fit) or -1, `keeping` the chance that training keeps it,
    and `rows` its row in `contexts` (context, fit, dimension), if it has one. `targets` takes a row
    of `surprise` to one of `sums` (word, block, fit, dimension) and `weights` (word, block).
    A word with a slot of 0 or more gets no `sums`. Its neighbours are only added up in `counts`
    (slot, block, context), which is quicker where each occurs many times.

    A neighbour weighs as much as it does in training on average: it must be kept, and lie within a
    window of random width that counts only the tokens that are kept.
    """
    n_contexts, n_fits, dim = contexts.shape
    own = np.zeros((n_fits, dim), np.float32)
    uses = np.empty((pieces[:, 2] - pieces[:, 1]).max() + 1, np.int64)
    for piece in range(len(pieces)):
        n_uses = _find_uses(ids, asked, pieces[piece, 1], pieces[piece, 2], uses)
        for use in range(n_uses):
            position = uses[use]
            word = asked[ids[position]]
            slot, total = slots[word], 0.0
            if slot < 0:
                own[:] = 0
            for step in (-1, 1):
                at, distance = position + step, 0.0
                while pieces[piece, 0] <= at < pieces[piece, 3] and distance < window:
                    chance, row = keeping[ids[at]], rows[ids[at]]
                    weight = scales[piece] * chance * (1 - distance / window)
                    total += weight
                    distance += chance
                    at += step
                    if row < n_contexts and slot >= 0:
                        for way in range(blocks.shape[1]):
                            counts[slot, blocks[piece, way], row] += weight
                    elif row < n_contexts:
                        for fit in range(n_fits):
                            factor = np.float32(weight) * surprise[word, row, fit]
                            into, context = own[fit], contexts[row, fit]
                            for column in range(dim):
                                into[column] += factor * context[column]
            for way in range(blocks.shape[1]):
                block = blocks[piece, way]
                weights[targets[word], block] += total
                for fit in range(n_fits if slot < 0 else 0):
                    block_sum, added = sums[targets[word], block, fit], own[fit]
                    for column in range(dim):
                        block_sum[column] += added[column]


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

    The last column of `counts` (block, context) takes all other words.
    """
    for piece in range(len(pieces)):
        for block in blocks[piece]:
            total, own, scale = 0.0, counts[block], scales[piece]
            for position in range(pieces[piece, 1], pieces[piece, 2]):
                own[rows[ids[position]]] += scale
                total += keeping[ids[position]]
            kept[block] += scale * total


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
        for column in range(values.shape[1]):
            total = 0.0
            for position in range(pieces[piece, 1], pieces[piece, 2]):
                total += values[np.uint32(ids[np.uint64(position)]), np.uint64(column)]
            sums[piece, column] = total
