"""Operations on a tile: six rows of the context matrix, handled together.

Six is the most for which two input rows' sums, or a tile and its changes, fit in AVX2's sixteen
registers. It is also one word and the usual five negatives; more negatives take more tiles.
"""

from __future__ import annotations

from pyembed.kernels.jit import inline
from pyembed.kernels.simd import (
    Pointer,
    Vector,
    add_halves,
    add_neighbours,
    load,
    multiply_add,
    prefetch,
    shifted,
    splat,
    store,
)

TILE = 6

Rows = tuple[Pointer, Pointer, Pointer, Pointer, Pointer, Pointer]
Six = tuple[Vector, Vector, Vector, Vector, Vector, Vector]


@inline
def tile_rows(matrix: Pointer, width: int, ids: Pointer, at: int) -> Rows:
    return (
        shifted(matrix, ids[at] * width),
        shifted(matrix, ids[at + 1] * width),
        shifted(matrix, ids[at + 2] * width),
        shifted(matrix, ids[at + 3] * width),
        shifted(matrix, ids[at + 4] * width),
        shifted(matrix, ids[at + 5] * width),
    )


@inline
def zeros() -> Six:
    zero = splat(0.0)
    return zero, zero, zero, zero, zero, zero


@inline
def load_tile(rows: Rows, column: int) -> Six:
    a, b, c, d, e, f = rows
    return (
        load(a, column),
        load(b, column),
        load(c, column),
        load(d, column),
        load(e, column),
        load(f, column),
    )


@inline
def prefetch_tile(rows: Rows, column: int) -> None:
    prefetch(rows[0], column)
    prefetch(rows[1], column)
    prefetch(rows[2], column)
    prefetch(rows[3], column)
    prefetch(rows[4], column)
    prefetch(rows[5], column)


@inline
def add_to_row(row: Pointer, column: int, change: Vector) -> None:
    store(row, column, load(row, column) + change)


@inline
def add_to_tile(rows: Rows, column: int, changes: Six) -> None:
    """Add in memory, one row after another, so that a word drawn twice gets both changes."""
    add_to_row(rows[0], column, changes[0])
    add_to_row(rows[1], column, changes[1])
    add_to_row(rows[2], column, changes[2])
    add_to_row(rows[3], column, changes[3])
    add_to_row(rows[4], column, changes[4])
    add_to_row(rows[5], column, changes[5])


@inline
def splat_six(values: Pointer, at: int) -> Six:
    return (
        splat(values[at]),
        splat(values[at + 1]),
        splat(values[at + 2]),
        splat(values[at + 3]),
        splat(values[at + 4]),
        splat(values[at + 5]),
    )


@inline
def accumulate(sums: Six, factors: Six, x: Vector) -> Six:
    """sums[k] + factors[k] * x, for each k."""
    return (
        multiply_add(factors[0], x, sums[0]),
        multiply_add(factors[1], x, sums[1]),
        multiply_add(factors[2], x, sums[2]),
        multiply_add(factors[3], x, sums[3]),
        multiply_add(factors[4], x, sums[4]),
        multiply_add(factors[5], x, sums[5]),
    )


@inline
def accumulate_two(
    one: Six, two: Six, rows: Rows, column: int, x: Vector, y: Vector
) -> tuple[Six, Six]:
    """`accumulate` for two inputs, holding one row of the tile in a register at a time."""
    a = load(rows[0], column)
    a1, a2 = multiply_add(a, x, one[0]), multiply_add(a, y, two[0])
    b = load(rows[1], column)
    b1, b2 = multiply_add(b, x, one[1]), multiply_add(b, y, two[1])
    c = load(rows[2], column)
    c1, c2 = multiply_add(c, x, one[2]), multiply_add(c, y, two[2])
    d = load(rows[3], column)
    d1, d2 = multiply_add(d, x, one[3]), multiply_add(d, y, two[3])
    e = load(rows[4], column)
    e1, e2 = multiply_add(e, x, one[4]), multiply_add(e, y, two[4])
    f = load(rows[5], column)
    f1, f2 = multiply_add(f, x, one[5]), multiply_add(f, y, two[5])
    return (a1, b1, c1, d1, e1, f1), (a2, b2, c2, d2, e2, f2)


@inline
def add_weighted(x: Vector, weights: Six, tile: Six) -> Vector:
    """x plus the sum over k of weights[k] * tile[k]."""
    x = multiply_add(weights[0], tile[0], x)
    x = multiply_add(weights[1], tile[1], x)
    x = multiply_add(weights[2], tile[2], x)
    x = multiply_add(weights[3], tile[3], x)
    x = multiply_add(weights[4], tile[4], x)
    return multiply_add(weights[5], tile[5], x)


@inline
def totals(sums: Six) -> Vector:
    """A vector whose lane k holds the total of all lanes of sums[k]."""
    first_four = add_neighbours(add_neighbours(sums[0], sums[1]), add_neighbours(sums[2], sums[3]))
    last_two = add_neighbours(sums[4], sums[5])
    return add_halves(first_four, add_neighbours(last_two, last_two))
