"""CBOW with negative sampling: the mean of a window's rows predicts its centre."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.train.kernels.jit import kernel
from pyembed.train.kernels.logistic import descend, no_loss, total_loss
from pyembed.train.kernels.sampling import Plan, window_offsets
from pyembed.train.kernels.simd import (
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
from pyembed.train.kernels.tiles import (
    TILE,
    accumulate,
    add_to_row,
    add_to_tile,
    add_weighted,
    load_tile,
    prefetch_tile,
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
    n_steps: int,
    window: int,
    first_rate: float,
    last_rate: float,
) -> tuple[float, int]:
    """Take the plan's steps; return their summed loss and the number of predictions made."""
    inputs, contexts = start(input_matrix), start(context_matrix)
    words, windows, outputs = start(plan.words), start(plan.windows), start(plan.outputs)
    spare, width = context_matrix.shape[0] - 1, context_matrix.shape[1]
    n_outputs = plan.outputs.shape[1]
    sources, steps = scratch_integers(2 * window), scratch_floats(LANES)
    mean, change = scratch_floats(width), scratch_floats(width)
    loss = no_loss()
    slope = (last_rate - first_rate) / max(n_steps, 1)
    for step in range(n_steps):
        n_sources, upcoming = window_offsets(words, windows, step, window, width, sources)
        share = splat(1 / n_sources)
        for column in range(0, width, LANES):
            band = shifted(inputs, column)
            prefetch(band, upcoming)
            total = splat(0.0)
            for source in range(n_sources):
                total = total + load(band, sources[source])
            store(mean, column, total * share)
            store(change, column, splat(0.0))
        rate = splat(first_rate + slope * step)
        signs = first_lanes(1) * splat(2.0) - splat(1.0)
        for at in range(step * n_outputs, (step + 1) * n_outputs, TILE):
            rows = tile_rows(contexts, width, outputs, at)
            next_rows = tile_rows(contexts, width, outputs, at + TILE)
            sums = zeros()
            for column in range(0, width, LANES):
                prefetch_tile(next_rows, column)
                sums = accumulate(sums, load_tile(rows, column), load(mean, column))
            used = differs(outputs, at, spare) * first_lanes(TILE)
            tile_steps, loss = descend(totals(sums), signs, used, rate, loss)
            store(steps, 0, tile_steps)
            weights = splat_six(steps, 0)
            for column in range(0, width, LANES):
                tile = load_tile(rows, column)
                store(change, column, add_weighted(load(change, column), weights, tile))
                add_to_tile(rows, column, accumulate(zeros(), weights, load(mean, column)))
            signs = splat(-1.0)
        # As in the original word2vec, each word gets the whole change rather than its share.
        for source in range(n_sources):
            row = shifted(inputs, sources[source])
            for column in range(0, width, LANES):
                add_to_row(row, column, load(change, column))
    return total_loss(loss), n_steps
