"""Counting words, and which words stand near which.

There is no hash table. Each word's positions are indexed by a counting sort, and then one row of
the matrix at a time is summed in a dense array. Rows are independent, so threads change nothing.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.simd import Pointer, prefetch_id, start

LOOK_AHEAD = 8  # positions


@kernel
def count_ids(ids: NDArray[np.int32], pieces: NDArray[np.int64], counts: NDArray[np.int64]) -> None:
    """A piece is (document start, start, end, document end) in `ids`."""
    for piece in range(len(pieces)):
        for position in range(pieces[piece, 1], pieces[piece, 2]):
            counts[np.uint32(ids[np.uint64(position)])] += 1


@kernel
def weigh_ids(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    weights: NDArray[np.float64],
    sums: NDArray[np.float64],
) -> None:
    """As `count_ids`, with a weight for each piece."""
    for piece in range(len(pieces)):
        for position in range(pieces[piece, 1], pieces[piece, 2]):
            sums[np.uint32(ids[np.uint64(position)])] += weights[piece]


@kernel
def lay_out(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    rows: NDArray[np.int32],
    gap: int,
    tokens: NDArray[np.int32],
    cursors: NDArray[np.int64],
    positions: NDArray[np.integer],
) -> None:
    """Copy pieces into `tokens` as rows, each after a `gap`, and index them.

    A piece that cuts its document brings the neighbours on either side, which are not indexed.
    `cursors` holds the next free place in `positions` for each row that is indexed.
    """
    at = gap
    for piece in range(len(pieces)):
        opening, first, end, closing = pieces[piece]
        for position in range(max(opening, first - gap), min(closing, end + gap)):
            row = rows[ids[position]]
            tokens[at] = row
            if (row < len(cursors)) & (first <= position) & (position < end):
                positions[cursors[row]] = at
                cursors[row] += 1
            at += 1
        at += gap


@inline
def _sort(columns: Pointer, count: int, marks: Pointer, groups: Pointer, n_groups: int) -> None:
    """Sort distinct integers through a two-level bitmap, which is left clear."""
    for index in range(count):
        column = np.int64(columns[index])
        marks[column >> 6] |= 1 << (column & 63)
        groups[column >> 12] |= 1 << (column >> 6 & 63)
    count = 0
    for group in range(n_groups):
        while groups[group]:
            mark = 64 * group + trailing_zeros(groups[group])
            groups[group] &= groups[group] - 1
            bits, marks[mark] = marks[mark], 0
            while bits:
                columns[count] = 64 * mark + trailing_zeros(bits)
                bits &= bits - 1
                count += 1


@kernel
def count_rows(
    token_array: NDArray[np.int32],
    positions: NDArray[np.integer],
    scales: NDArray[np.float64],
    bounds: NDArray[np.int64],
    shifts: NDArray[np.int64],
    weights: NDArray[np.float64],
    n_words: int,
    first_row: int,
    upper: bool,
    once: bool,
    lengths: NDArray[np.int64],
    column_array: NDArray[np.int32],
    values: NDArray[np.float64],
) -> int:
    """Write the sparse rows whose positions lie between `bounds`; return their number of cells.

    The token `shifts[k]` places from a position adds `weights[k]`, times that position's `scales`
    if there are any. Both must be above 0. The id `n_words` is counted by nobody. `upper` keeps
    only the upper triangle. With `once`, which needs shifts to the right, a token adds nothing if
    its word also stands nearer.
    """
    sum_array = np.zeros(n_words + 1)
    marks, groups = np.zeros(n_words // 64 + 1, np.int64), np.zeros(n_words // 4096 + 1, np.int64)
    tokens, columns, steps = start(token_array), start(column_array), start(shifts)
    sum_array[n_words] = 1  # so it never looks new
    sums, gains = start(sum_array), start(weights)
    end = 0
    for row in range(len(lengths)):
        first = end
        for index in range(bounds[row], bounds[row + 1]):
            prefetch_id(tokens, positions[index + LOOK_AHEAD] + steps[0])
            prefetch_id(tokens, positions[index + LOOK_AHEAD] + steps[len(shifts) - 1])
            position = np.int64(positions[index])
            scale = scales[position] if len(scales) else 1.0
            for k in range(len(shifts)):
                column: Any = np.int64(tokens[position + steps[k]])
                if once:
                    for nearer in range(position + 1, position + steps[k]):
                        column = n_words if tokens[nearer] == column else column
                # Always written, and overwritten unless new: a branch could not be predicted.
                columns[end] = column
                end += sums[column] == 0
                sums[column] += gains[k] * scale
        _sort(start(column_array[first:]), end - first, start(marks), start(groups), len(groups))
        filled, end = end, first
        for cell in range(first, filled):
            column = columns[cell]
            columns[end], values[end] = column, sum_array[column]
            sum_array[column] = 0
            end += not upper or column >= first_row + row
        lengths[row] = end - first
    return end


@kernel
def add_rows(
    bounds: NDArray[np.int64],
    part_columns: NDArray[np.int32],
    part_values: NDArray[np.float64],
    n_words: int,
    lengths: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: NDArray[np.float64],
) -> int:
    """Write the sum of sparse matrices that lie one below another; return its number of cells."""
    sums = np.zeros(n_words)
    marks, groups = np.zeros(n_words // 64 + 1, np.int64), np.zeros(n_words // 4096 + 1, np.int64)
    end = 0
    for row in range(len(lengths)):
        first = end
        for part in range(row, len(bounds) - 1, len(lengths)):
            for cell in range(bounds[part], bounds[part + 1]):
                column = part_columns[cell]
                columns[end] = column
                end += sums[column] == 0
                sums[column] += part_values[cell]
        _sort(start(columns[first:]), end - first, start(marks), start(groups), len(groups))
        for cell in range(first, end):
            values[cell], sums[columns[cell]] = sums[columns[cell]], 0
        lengths[row] = end - first
    return end


@kernel
def count_documents(
    ids: NDArray[np.int32], offsets: NDArray[np.int64], n_words: int
) -> NDArray[np.int64]:
    """Return the number of documents that each word occurs in."""
    counts, last_seen = np.zeros(n_words, np.int64), np.full(n_words, -1, np.int64)
    for document in range(len(offsets) - 1):
        for position in range(offsets[document], offsets[document + 1]):
            counts[ids[position]] += last_seen[ids[position]] != document
            last_seen[ids[position]] = document
    return counts
