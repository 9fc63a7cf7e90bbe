"""What skip-gram and CBOW share when they train a block of tokens at a time.

The tokens of a block share their negatives, so a step is a few small matrix products. A token
weighs each negative so that the expected gradient is word2vec's. All of a block's scores come from
the rows as they were before it. `ROWS` adjacent tokens, a tile, are scored together.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import inline
from pyembed.kernels.matrices import padded_width, padded_zeros
from pyembed.kernels.products import ROWS
from pyembed.kernels.rows import Rows, add_sums, rows_from
from pyembed.kernels.simd import (
    WIDE,
    Pointer,
    between,
    load_wide,
    opaque,
    prefetch,
    prefetch_id,
    shifted,
    start,
    store_wide,
)

_IDS_AHEAD = 128


class Layout(NamedTuple):
    """The sizes of a fit's blocks."""

    length: int  # tokens, a multiple of ROWS
    n_negatives: int  # that they share, a multiple of WIDE
    negative: int  # what they weigh together, for one prediction
    window: int
    dim: int
    cbow: bool
    frozen: bool = False  # whether the context matrix stays as it is
    n_groups: int = 1  # for CBOW: token t meets only group t % n_groups of the negatives


class Room(NamedTuple):
    """What one thread works in."""

    hidden: NDArray[np.float32]  # token -> the vector that predicts; then, for CBOW, its change
    packed: NDArray[np.float32]  # the predicting vectors again, interleaved tile by tile
    weights: NDArray[np.float32]  # token, column -> how much the pair counts
    steps: NDArray[np.float32]  # token, column -> the pair's score, and then its step
    neighbours: NDArray[np.float32]  # for CBOW: token, place -> 1 if in its window
    centres: NDArray[np.float32]  # for CBOW: each token's score or step, weight, and 1 / neighbours
    taper: NDArray[np.float32]  # distance + window + ROWS -> a neighbour's weight
    reached: NDArray[np.float32]  # the sum of `taper` before each place
    numbers: NDArray[np.int32]  # 0, 1, 2 and so on
    grouped: NDArray[np.int32]  # for CBOW: the tokens of each group in turn, twice over


def room_for(layout: Layout) -> Room:
    length, window = layout.length, layout.window
    band = padded_width(ROWS + 2 * window, WIDE)
    n_columns = layout.n_negatives + (0 if layout.cbow else padded_width(length + band, WIDE))
    distances = np.abs(np.arange(band + 2 * ROWS) - window - ROWS)
    # word2vec draws a reach from 1 to `window`. Skip-gram weighs each neighbour by the chance that
    # the reach gets to it, which costs no more here and is less noisy.
    taper = (distances > 0) * np.clip((window + 1 - distances) / window, 0, None)
    return Room(
        hidden=padded_zeros(2 * length, layout.dim, WIDE),
        packed=padded_zeros(length + ROWS, layout.dim, WIDE),
        weights=padded_zeros(length, n_columns),
        steps=padded_zeros(length + ROWS, n_columns),
        neighbours=padded_zeros(length, padded_width(length + band, WIDE)),
        centres=padded_zeros(3, length, WIDE),
        taper=(np.ceil(taper) if layout.cbow else taper).astype(np.float32),
        reached=np.concatenate([[0], np.cumsum(taper)]).astype(np.float32),
        numbers=np.arange(2 * length, dtype=np.int32),
        grouped=np.tile(np.argsort(np.arange(length) % layout.n_groups, kind="stable"), 2).astype(
            np.int32
        ),
    )


@inline
def has_windows(spans: Pointer, length: int) -> bool:
    token = 0
    while token < length and spans[2 * token + 1] == 0:
        token += 1
    return token < length


@inline
def weigh_neighbours(layout: Layout, room: Room, spans: Pointer, token: int, line: Pointer) -> None:
    """Write a token's weight for each word in the band of its tile."""
    column = tile = token & -ROWS
    while column < tile + ROWS + 2 * layout.window:
        weights, centre = (
            load_wide(start(room.taper), column - token + ROWS),
            token + layout.window - column,
        )
        store_wide(
            line, column, between(weights, centre - spans[2 * token], centre + spans[2 * token + 1])
        )
        column = opaque(column + WIDE)


@inline
def add_by_column(
    layout: Layout, targets: Rows, sources: Rows, steps: Pointer, stride: int, width: int
) -> None:
    """Move each word in and around a block by the tokens whose windows reach it."""
    for column in range(0, layout.length + 2 * layout.window, ROWS):
        first, end = max(column - 2 * layout.window, 0), min(column + ROWS, layout.length)
        own, near, line = (
            rows_from(targets, column),
            rows_from(sources, first),
            shifted(steps, first * stride + column),
        )
        add_sums(own, near, end - first, line, (1, stride), (layout.dim, width), None)


@inline
def look_ahead(rows: Rows, first: int, count: int, width: int) -> None:
    """Ask for the first line of some rows of the next block, and for the numbers of later rows.

    Finding a rare row's page takes long. Here the processor looks for many of them at once.
    """
    at = first
    while at < first + count:
        prefetch(rows[0], rows[1][at] * width)
        at = opaque(at + 1)
    fetch_later(rows[1], count)


@inline
def fetch_later(numbers: Pointer, count: int) -> None:
    at = 0
    while at < count:
        prefetch_id(numbers, _IDS_AHEAD + at)
        at = opaque(at + WIDE)
