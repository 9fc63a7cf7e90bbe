"""fastText: a word's input vector is the mean of its own row and its n-grams' rows.

Forming that mean for every pair of words is what makes fastText slow. Here it is formed once for
each distinct word in a short run of tokens, word2vec's kernel trains those means, and what they
gained is then added to their rows.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.blocks import Layout, Room
from pyembed.kernels.cbow import cbow_steps
from pyembed.kernels.cbow_blocks import cbow_blocks
from pyembed.kernels.jit import inline, kernel, subroutine
from pyembed.kernels.matrices import padded_zeros
from pyembed.kernels.sampling import BlockPlan, Plan, Steps
from pyembed.kernels.simd import (
    LANES,
    WIDE,
    Pointer,
    load,
    load_wide,
    opaque,
    prefetch,
    shifted,
    splat,
    start,
    store,
    store_wide,
)
from pyembed.kernels.skipgram import skipgram_steps
from pyembed.kernels.skipgram_blocks import skipgram_blocks

# Words that share an n-gram do not see each other's changes within a run, so it is kept short.
RUN = 64  # tokens
_ROWS_AHEAD = 16


class Ngrams(NamedTuple):
    """A word's rows are `parts[bounds[word]:bounds[word + 1]]`."""

    bounds: NDArray[np.int64]
    parts: NDArray[np.int32]


class Means(NamedTuple):
    """One thread's room for the distinct words of a run, its members."""

    trained: NDArray[np.float32]  # member -> its mean
    before: NDArray[np.float32]  # member -> its mean when the run began
    members: NDArray[np.int32]  # member -> word
    slots: NDArray[np.int32]  # word -> member, or -1
    rows: NDArray[np.int32]  # of all the members, one after another


def means_for(table: NDArray[np.float32], ngrams: Ngrams, window: int) -> Means:
    capacity, sizes = RUN + 4 * window, np.diff(ngrams.bounds)
    return Means(
        trained=padded_zeros(capacity, table.shape[1]),
        before=padded_zeros(capacity, table.shape[1]),
        members=np.zeros(capacity, np.int32),
        slots=np.full(len(sizes), -1, np.int32),
        rows=np.zeros(np.sort(sizes)[-capacity:].sum() + _ROWS_AHEAD, np.int32),
    )


@inline
def _add_row(target: Pointer, source: Pointer, upcoming: Pointer, width: int) -> None:
    column = 0
    while column + WIDE <= width:
        prefetch(upcoming, column)
        store_wide(target, column, load_wide(target, column) + load_wide(source, column))
        column = opaque(column + WIDE)
    if column < width:
        store(target, column, load(target, column) + load(source, column))


@subroutine
def _mean(
    table: Pointer, width: int, rows: Pointer, span: tuple[int, int, int], mean: Pointer
) -> None:
    """`span` is the first of the word's `rows`, their end, and the end of all of them."""
    first, end, last = span[0], span[1], span[2] - 1
    for column in range(0, width, LANES):
        store(mean, column, splat(0.0))
    for part in range(first, end):
        upcoming = shifted(table, rows[min(part + _ROWS_AHEAD, last)] * width)
        _add_row(mean, shifted(table, rows[part] * width), upcoming, width)
    for column in range(0, width, LANES):
        store(mean, column, load(mean, column) * (1 / (end - first)))


@kernel
def mean_rows(table: NDArray[np.float32], ngrams: Ngrams, means: NDArray[np.float32]) -> None:
    """Write each word's vector."""
    width = table.shape[1]
    for word in range(len(means)):
        span = ngrams.bounds[word], ngrams.bounds[word + 1], len(ngrams.parts)
        _mean(start(table), width, start(ngrams.parts), span, shifted(start(means), word * width))


@subroutine
def _enrol(words: Pointer, places: range, means: Means, n_members: int, local: Pointer) -> int:
    """Give each word at `places` a member's number in `local`; return the count of members."""
    for place in places:
        word = words[place]
        if means.slots[word] < 0:
            means.slots[word], means.members[n_members] = n_members, word
            n_members += 1
        local[place] = means.slots[word]
    return n_members


@subroutine
def _form_means(table: Pointer, ngrams: Ngrams, means: Means, n_members: int) -> None:
    width, bounds, parts = means.trained.shape[1], start(ngrams.bounds), start(ngrams.parts)
    rows, n_rows = start(means.rows), 0
    # In one list, so that one word's rows can be fetched while those before it are summed.
    for member in range(n_members):
        word = means.members[member]
        for part in range(bounds[word], bounds[word + 1]):
            rows[n_rows] = parts[part]
            n_rows += 1
    end = 0
    for member in range(n_members):
        word, mean = means.members[member], shifted(start(means.trained), member * width)
        first, end = end, end + bounds[word + 1] - bounds[word]
        _mean(table, width, rows, (first, end, n_rows), mean)
        for column in range(0, width, LANES):
            store(start(means.before), member * width + column, load(mean, column))


@subroutine
def _pass_on_gains(table: Pointer, ngrams: Ngrams, means: Means, n_members: int) -> None:
    width, rows, at = means.trained.shape[1], start(means.rows), 0
    for member in range(n_members):
        word, gain = means.members[member], shifted(start(means.trained), member * width)
        means.slots[word] = -1
        for column in range(0, width, LANES):
            before = load(start(means.before), member * width + column)
            store(gain, column, load(gain, column) - before)
        for _ in range(ngrams.bounds[word], ngrams.bounds[word + 1]):
            upcoming = shifted(table, rows[at + _ROWS_AHEAD // 4] * width)  # still in a near cache
            _add_row(shifted(table, rows[at] * width), gain, upcoming, width)
            at += 1


@kernel
def fasttext_blocks(
    table: NDArray[np.float32],
    contexts: NDArray[np.float32],
    ngrams: Ngrams,
    means: Means,
    plan: BlockPlan,
    blocks: tuple[int, int],
    rates: tuple[float, float],
    layout: Layout,
    room: Room,
) -> tuple[float, float]:
    """`cbow_blocks` or `skipgram_blocks`, on the means of each run's words."""
    local, length = np.zeros(len(plan.words), np.int32), layout.length
    run = RUN // length
    loss, n_predictions = 0.0, 0.0
    for first in range(blocks[0], blocks[1], run):
        end = min(first + run, blocks[1])
        beyond = layout.window * layout.cbow  # skip-gram reads the inputs of the block alone
        places = range(
            layout.window + first * length - beyond, layout.window + end * length + beyond
        )
        n_members = _enrol(start(plan.words), places, means, 0, start(local))
        _form_means(start(table), ngrams, means, n_members)
        taken = means.trained, contexts, local, plan, (first, end), rates, layout, room
        outcome = cbow_blocks(*taken) if layout.cbow else skipgram_blocks(*taken)
        loss, n_predictions = loss + outcome[0], n_predictions + outcome[1]
        _pass_on_gains(start(table), ngrams, means, n_members)
    return loss, n_predictions


@kernel
def fasttext_steps(
    table: NDArray[np.float32],
    contexts: NDArray[np.float32],
    ngrams: Ngrams,
    means: Means,
    cbow: bool,
    plan: Plan,
    taken: Steps,
) -> tuple[float, int]:
    """`cbow_steps` or `skipgram_steps`, on the means of each run's words."""
    unfilled = np.zeros_like(plan.words)
    local = Plan(unfilled, plan.windows, plan.bounds, plan.outputs, plan.signs)
    loss, n_predictions, step = 0.0, 0, taken.first
    while step < taken.end:
        first, n_members = step, 0
        while step < min(first + RUN, taken.end) and n_members + 2 * taken.window < len(
            means.members
        ):
            places = range(np.int64(plan.windows[step, 0]), np.int64(plan.windows[step, 2]))
            n_members = _enrol(start(plan.words), places, means, n_members, start(local.words))
            step += 1
        _form_means(start(table), ngrams, means, n_members)
        run = Steps(first, step, taken.window, taken.rate, taken.slope, taken.frozen)
        if cbow:
            run_loss, run_predictions = cbow_steps(means.trained, contexts, local, run)
        else:
            run_loss, run_predictions = skipgram_steps(means.trained, contexts, local, run)
        loss, n_predictions = loss + run_loss, n_predictions + run_predictions
        _pass_on_gains(start(table), ngrams, means, n_members)
    return loss, n_predictions
