"""Copies of the rows that several lanes of a round would change at once.

A lane trains in place on the rows that it alone meets, and on its own copies of the others. The
copies lie below the words' rows in the same matrix, so the training kernels need only new numbers.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel
from pyembed.kernels.rows import copy_row
from pyembed.kernels.simd import (
    WIDE,
    count_ones,
    load_wide,
    multiply_add,
    opaque,
    scratch_floats,
    scratch_integers,
    shifted,
    splat_wide,
    start,
    store_wide,
    total,
)

GROUP = 64  # rows, which have a bit each in one integer
_ROWS_AHEAD = 8


class Copies(NamedTuple):
    """Of one matrix. Each is indexed by the lane and the group of rows."""

    met: NDArray[np.int64]  # the rows that the lane meets in this round
    copied: NDArray[np.int64]  # those that another meets too
    firsts: NDArray[np.int64]  # where the copies of the group's rows start


def no_copies(n_lanes: int, n_rows: int) -> Copies:
    return Copies(*np.zeros((3, n_lanes, -(-n_rows // GROUP)), np.int64))


@kernel
def meet(rows: NDArray[np.int32], met: NDArray[np.int64]) -> None:
    for at in range(len(rows)):
        row = start(rows)[at]
        start(met)[row >> 6] |= 1 << (row & 63)


@kernel
def copy_rows(matrix: NDArray[np.float32], copies: Copies, lane: int, first: int) -> None:
    """Copy the rows that `lane` shares with another, in their order, from row `first` onwards."""
    n_lanes, n_groups = copies.met.shape
    rows, n_rows = np.zeros(n_groups * GROUP + _ROWS_AHEAD, np.int32), 0
    for group in range(n_groups):
        others = 0
        for other in range(n_lanes):
            others |= copies.met[other, group] * (other != lane)
        left = copies.copied[lane, group] = copies.met[lane, group] & others
        copies.firsts[lane, group] = first + n_rows
        while left:
            rows[n_rows] = group * GROUP + count_ones(~left & (left - 1))
            n_rows, left = n_rows + 1, left & (left - 1)
    table, width = start(matrix), matrix.shape[1]
    for number in range(n_rows):
        source = shifted(table, rows[number] * width)
        ahead = shifted(table, rows[number + _ROWS_AHEAD] * width)
        copy_row(shifted(table, (first + number) * width), source, ahead, width)


@kernel
def rename(rows: NDArray[np.int32], copies: Copies, lane: int, renamed: NDArray[np.int32]) -> None:
    """Write where `lane` finds each of `rows`."""
    copied, firsts = start(copies.copied[lane]), start(copies.firsts[lane])
    for at in range(len(rows)):
        row = np.int64(start(rows)[at])
        bits, place = copied[row >> 6], row & 63
        copy = firsts[row >> 6] + count_ones(bits & ~(-1 << place))
        start(renamed)[at] = row + (copy - row) * (bits >> place & 1)


@kernel
def merge_rows(matrix: NDArray[np.float32], copies: Copies, part: int) -> None:
    """Move the copied rows by their copies' changes. There are as many parts as lanes.

    Changes that are unrelated add up. Those that agree were each made to mend the same error, and
    their sum would overshoot. So the sum is multiplied by the changes' summed squares over its own
    square, if that is below 1. Equal changes then count once.
    """
    n_lanes, n_groups = copies.met.shape
    table, width = start(matrix), matrix.shape[1]
    sources, change = scratch_integers(n_lanes + 1), scratch_floats(width)
    for group in range(part, n_groups, n_lanes):
        left = 0
        for lane in range(n_lanes):
            left |= copies.copied[lane, group]
        while left:
            below = ~left & (left - 1)
            row, n_sources = shifted(table, (group * GROUP + count_ones(below)) * width), 0
            for lane in range(n_lanes):
                bits = copies.copied[lane, group]
                sources[n_sources] = (copies.firsts[lane, group] + count_ones(bits & below)) * width
                n_sources += bits & (below + 1) != 0
            left &= left - 1
            apart, together, column = splat_wide(0.0), splat_wide(0.0), 0
            while column < width:
                before, moved, source = load_wide(row, column), splat_wide(0.0), 0
                while source < n_sources:
                    own = load_wide(table, sources[source] + column) - before
                    moved, apart = moved + own, multiply_add(own, own, apart)
                    source = opaque(source + 1)
                store_wide(change, column, moved)
                together = multiply_add(moved, moved, together)
                column = opaque(column + WIDE)
            squares, square = total(apart), total(together)
            share, column = squares / square if square > squares else 1.0, 0
            while column < width:
                moved = multiply_add(load_wide(change, column), share, load_wide(row, column))
                store_wide(row, column, moved)
                column = opaque(column + WIDE)
