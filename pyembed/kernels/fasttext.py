"""fastText: a word's input vector is the mean of its own row and its n-grams' rows.

Forming that mean for every pair of words is what makes fastText slow. Here it is formed once for
each distinct word in a short run of steps, word2vec's kernel trains those means, and what they
gained is then added to their rows.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.cbow import cbow_steps
from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.sampling import Plan, Steps
from pyembed.kernels.simd import (
    LANES,
    Pointer,
    load,
    opaque,
    prefetch,
    shifted,
    splat,
    start,
    store,
)
from pyembed.kernels.skipgram import skipgram_steps
from pyembed.kernels.tiles import add_to_row

# Words that share an n-gram do not see each other's changes within a run, so it is kept short.
RUN = 64
_ROWS_AHEAD = 4


@inline
def _mean(table: Pointer, width: int, parts: Pointer, first: int, end: int, mean: Pointer) -> None:
    for column in range(0, width, LANES):
        store(mean, column, splat(0.0))
    for part in range(first, end):
        row = shifted(table, parts[part] * width)
        upcoming = shifted(table, parts[min(part + _ROWS_AHEAD, end - 1)] * width)
        column = 0
        while column < width:
            prefetch(upcoming, column)
            add_to_row(mean, column, load(row, column))
            column = opaque(column + LANES)
    share = splat(1 / (end - first))
    for column in range(0, width, LANES):
        store(mean, column, load(mean, column) * share)


@kernel
def mean_rows(
    table: NDArray[np.float32],
    bounds: NDArray[np.int64],
    parts: NDArray[np.int32],
    means: NDArray[np.float32],
) -> None:
    """Write each word's vector: the mean of the rows `parts[bounds[word]:bounds[word + 1]]`."""
    width = table.shape[1]
    for word in range(len(means)):
        mean = shifted(start(means), word * width)
        _mean(start(table), width, start(parts), bounds[word], bounds[word + 1], mean)


@kernel
def fasttext_steps(
    table_matrix: NDArray[np.float32],
    context_matrix: NDArray[np.float32],
    plan: Plan,
    taken: Steps,
    bounds: NDArray[np.int64],
    part_array: NDArray[np.int32],
    means: NDArray[np.float32],
    slots: NDArray[np.int32],
    cbow: bool,
) -> tuple[float, int]:
    """Take steps of a plan; return their summed loss and the number of predictions made.

    `means` has two rows for each word that a run can hold, and `slots` is -1 for every word.
    """
    table, parts, width = start(table_matrix), start(part_array), table_matrix.shape[1]
    capacity = len(means) // 2
    members = np.empty(capacity, np.int32)
    unfilled = np.zeros_like(plan.words)
    local = Plan(unfilled, plan.windows, plan.bounds, plan.outputs, plan.signs, plan.piece_starts)
    loss, n_predictions, step = 0.0, 0, taken.first
    while step < taken.end:
        first, n_members = step, 0
        while step < min(first + RUN, taken.end) and n_members + 2 * taken.window < capacity:
            for position in range(plan.windows[step, 0], plan.windows[step, 2]):
                word = plan.words[position]
                if slots[word] < 0:
                    slots[word], members[n_members] = n_members, word
                    n_members += 1
                local.words[position] = slots[word]
            step += 1
        for slot in range(n_members):
            word, mean = members[slot], shifted(start(means), slot * width)
            _mean(table, width, parts, bounds[word], bounds[word + 1], mean)
            for column in range(0, width, LANES):
                store(mean, capacity * width + column, load(mean, column))
        run = Steps(first, step, taken.window, taken.rate, taken.slope, taken.frozen)
        if cbow:
            run_loss, run_predictions = cbow_steps(means, context_matrix, local, run)
        else:
            run_loss, run_predictions = skipgram_steps(means, context_matrix, local, run)
        loss, n_predictions = loss + run_loss, n_predictions + run_predictions
        for slot in range(n_members):
            word, gain = members[slot], shifted(start(means), slot * width)
            slots[word] = -1
            for column in range(0, width, LANES):
                store(gain, column, load(gain, column) - load(gain, capacity * width + column))
            for part in range(bounds[word], bounds[word + 1]):
                row = shifted(table, parts[part] * width)
                column = 0
                while column < width:
                    add_to_row(row, column, load(gain, column))
                    column = opaque(column + LANES)
    return loss, n_predictions
