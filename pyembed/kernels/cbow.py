"""CBOW: the mean of a window's rows predicts its centre."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel
from pyembed.kernels.logistic import descend, no_loss, total_loss
from pyembed.kernels.sampling import Plan, Steps, window_offsets
from pyembed.kernels.simd import (
    LANES,
    differs,
    first_lanes,
    load,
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
    accumulate,
    add_to_row,
    add_to_tile,
    add_weighted,
    load_tile,
    splat_six,
    tile_rows,
    totals,
    zeros,
)


@kernel
def cbow_steps(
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
    sources, steps = scratch_integers(2 * window), scratch_floats(LANES)
    mean, change = scratch_floats(width), scratch_floats(width)
    loss = no_loss()
    for step in range(taken.first, taken.end):
        n_sources, upcoming = window_offsets(words, windows, step, window, width, sources)
        # A step waits on memory, so the requests for later rows are spread over all its loops.
        ahead = tile_rows(contexts, width, outputs, bounds[step] + 2 * TILE)
        share = splat(1 / n_sources)
        for column in range(0, width, LANES):
            band = shifted(inputs, column)
            prefetch(band, upcoming)
            prefetch(ahead[0], column)
            prefetch(ahead[1], column)
            total = splat(0.0)
            for source in range(n_sources):
                total = total + load(band, sources[source])
            store(mean, column, total * share)
            store(change, column, splat(0.0))
        rate = splat(taken.rate + taken.slope * step)
        for at in range(bounds[step], bounds[step + 1], TILE):
            rows = tile_rows(contexts, width, outputs, at)
            ahead = tile_rows(contexts, width, outputs, at + 2 * TILE)
            sums = zeros()
            for column in range(0, width, LANES):
                if at > bounds[step]:
                    prefetch(ahead[0], column)
                    prefetch(ahead[1], column)
                prefetch(ahead[2], column)
                prefetch(ahead[3], column)
                sums = accumulate(sums, load_tile(rows, column), load(mean, column))
            signs, used = load(all_signs, at), differs(outputs, at, spare) * first_lanes(TILE)
            tile_steps, loss = descend(totals(sums), signs, used, rate, loss)
            store(steps, 0, tile_steps)
            weights = splat_six(steps, 0)
            for column in range(0, width, LANES):
                prefetch(ahead[4], column)
                prefetch(ahead[5], column)
                tile = load_tile(rows, column)
                store(change, column, add_weighted(load(change, column), weights, tile))
                if not taken.frozen:
                    add_to_tile(rows, column, accumulate(zeros(), weights, load(mean, column)))
        # As in the original word2vec, each word gets the whole change rather than its share.
        for source in range(n_sources):
            row = shifted(inputs, sources[source])
            for column in range(0, width, LANES):
                add_to_row(row, column, load(change, column))
    return total_loss(loss), taken.end - taken.first
