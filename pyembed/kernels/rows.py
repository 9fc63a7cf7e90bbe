"""Loops over the rows of a matrix, which the kernels for blocks share."""

from __future__ import annotations

from pyembed.kernels.jit import inline, subroutine
from pyembed.kernels.products import add_products
from pyembed.kernels.simd import (
    WIDE,
    Pointer,
    load_wide,
    multiply_add,
    opaque,
    shifted,
    shifted_ids,
    splat_wide,
    store_wide,
    total,
)

Rows = tuple[Pointer, Pointer]  # a matrix, and the numbers of some of its rows
Shape = tuple[int, int]  # the numbers in use in a row, and its padded width


@inline
def rows_from(rows: Rows, first: int) -> Rows:
    return rows[0], shifted_ids(rows[1], first)


@inline
def row_of(rows: Rows, index: int, width: int) -> Pointer:
    return shifted(rows[0], rows[1][index] * width)


@subroutine
def add_sums(
    targets: Rows,
    sources: Rows,
    count: int,
    weights: Pointer,
    strides: Shape,
    shape: Shape,
    upcoming: Rows | None,
) -> None:
    add_products(targets, sources, count, weights, strides, shape, upcoming)


@inline
def add_multiple(target: Pointer, source: Pointer, factor: float, width: int) -> None:
    column = 0
    while column < width:
        moved = multiply_add(load_wide(source, column), factor, load_wide(target, column))
        store_wide(target, column, moved)
        column = opaque(column + WIDE)


@inline
def write_multiple(target: Pointer, source: Pointer, factor: float, width: int) -> None:
    column = 0
    while column < width:
        store_wide(target, column, load_wide(source, column) * factor)
        column = opaque(column + WIDE)


@inline
def dot(a: Pointer, b: Pointer, width: int) -> float:
    products, column = splat_wide(0.0), 0
    while column < width:
        products = multiply_add(load_wide(a, column), load_wide(b, column), products)
        column = opaque(column + WIDE)
    return float(total(products))
