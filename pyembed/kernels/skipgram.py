"""Skip-gram.

All words of a window share the centre's negatives (Ji et al. 2016), which turns a step into two
small matrix products: score every window word against a tile, then move both.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.logistic import descend, no_loss, total_loss
from pyembed.kernels.sampling import Plan, Steps, window_offsets
from pyembed.kernels.simd import (
    LANES,
    Pointer,
    differs,
    first_lanes,
    load,
    opaque,
    prefetch,
    scratch_floats,
    scratch_integers,
    shifted,
    splat,
    start,
    store,
)
from pyembed.kernels.tiles import (
    TILE,
    Rows,
    accumulate,
    accumulate_two,
    add_to_tile,
    add_weighted,
    load_tile,
    prefetch_tile,
    splat_six,
    tile_rows,
    totals,
    zeros,
)


@inline
def _score(
    inputs: Pointer, width: int, sources: Pointer, n_sources: int, rows: Rows, scores: Pointer
) -> None:
    """Write each source's dot products with the tile. Two at a time halves the tile's loads."""
    source = 0
    while source < n_sources - 1:
        one, two = shifted(inputs, sources[source]), shifted(inputs, sources[source + 1])
        sums_one, sums_two = zeros(), zeros()
        column = 0
        while column < width:
            x, y = load(one, column), load(two, column)
            sums_one, sums_two = accumulate_two(sums_one, sums_two, rows, column, x, y)
            column = opaque(column + LANES)
        store(scores, source * LANES, totals(sums_one))
        store(scores, (source + 1) * LANES, totals(sums_two))
        source = opaque(source + 2)
    if n_sources % 2:
        last = shifted(inputs, sources[n_sources - 1])
        sums = zeros()
        column = 0
        while column < width:
            sums = accumulate(sums, load_tile(rows, column), load(last, column))
            column = opaque(column + LANES)
        store(scores, (n_sources - 1) * LANES, totals(sums))


@inline
def _move(
    inputs: Pointer,
    width: int,
    sources: Pointer,
    n_sources: int,
    rows: Rows,
    steps: Pointer,
    next_rows: Rows,
    next_input: Pointer,
    frozen: bool,
) -> None:
    """Move the sources and the tile, fetching the next step's rows meanwhile."""
    column = 0
    while column < width:
        prefetch_tile(next_rows, column)
        prefetch(next_input, column)
        tile, changes = load_tile(rows, column), zeros()
        band = shifted(inputs, column)
        source = 0
        while source < n_sources:
            weights = splat_six(steps, source * LANES)
            x = load(band, sources[source])
            changes = accumulate(changes, weights, x)
            store(band, sources[source], add_weighted(x, weights, tile))
            source = opaque(source + 1)
        if not frozen:
            add_to_tile(rows, column, changes)
        column = opaque(column + LANES)


@kernel
def skipgram_steps(
    input_matrix: NDArray[np.float32],
    context_matrix: NDArray[np.float32],
    plan: Plan,
    taken: Steps,
) -> tuple[float, int]:
    """Take steps of a plan; return their summed loss and the number of predictions made."""
    inputs, contexts = start(input_matrix), start(context_matrix)
    words, windows, outputs = start(plan.words), start(plan.windows), start(plan.outputs)
    spare, width = context_matrix.shape[0] - 1, context_matrix.shape[1]
    bounds, all_signs, window = start(plan.bounds), start(plan.signs), taken.window
    sources, scores = scratch_integers(2 * window), scratch_floats(2 * window * LANES)
    loss, n_predictions, frozen = no_loss(), 0, taken.frozen
    for step in range(taken.first, taken.end):
        n_sources, upcoming = window_offsets(words, windows, step, window, width, sources)
        n_predictions += n_sources
        rate = splat(taken.rate + taken.slope * step)
        next_input = shifted(inputs, upcoming)
        for at in range(bounds[step], bounds[step + 1], TILE):
            rows = tile_rows(contexts, width, outputs, at)
            signs, used = load(all_signs, at), differs(outputs, at, spare) * first_lanes(TILE)
            _score(inputs, width, sources, n_sources, rows, scores)
            source = 0
            while source < n_sources:
                steps, loss = descend(load(scores, source * LANES), signs, used, rate, loss)
                store(scores, source * LANES, steps)
                source = opaque(source + 1)
            next_rows = tile_rows(contexts, width, outputs, at + TILE)
            _move(inputs, width, sources, n_sources, rows, scores, next_rows, next_input, frozen)
    return total_loss(loss), n_predictions
