"""Every random choice for a stretch of text, drawn before training so rows can be prefetched."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.draws import next_draws
from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.simd import WIDE, Pointer, prefetch_id, start
from pyembed.kernels.tiles import TILE

LOOK_AHEAD = 4  # unused steps at a plan's end, so that prefetching never reads past it
LONGEST_BLOCK = 32  # tokens


class Plan(NamedTuple):
    """The steps of a stretch. Each scores a window of `words` against some `outputs`."""

    words: NDArray[np.int32]  # rows of the tokens that subsampling kept
    windows: NDArray[np.int32]  # step -> first, centre, end: positions in `words`
    bounds: NDArray[np.int64]  # step -> where its outputs start
    outputs: NDArray[np.int32]  # rows of the context matrix; the spare row fills a step's last tile
    signs: NDArray[np.float32]  # 1 where an output's score should rise, -1 where it should fall


class Steps(NamedTuple):
    """Which of a plan's steps to take, and how."""

    first: int
    end: int
    window: int
    rate: float  # at the plan's step 0
    slope: float  # the rate's change at each step
    frozen: bool  # whether the context matrix stays as it is


@inline
def _subsample(
    ids: Pointer,
    positions: range,
    lookup: Pointer,
    words: Pointer,
    at: int,
    direction: int,
    most: int,
    state: np.uint64,
) -> tuple[np.uint64, int]:
    """Write up to `most` surviving tokens from `words[at]` onwards; return how many."""
    kept = 0
    for position in positions:
        if kept == most:
            break
        entry = 2 * np.int64(ids[position])
        state, draw, _ = next_draws(state)
        # Always written, and overwritten unless kept: a branch here could not be predicted.
        words[at + direction * kept] = lookup[entry + 1]
        kept += draw <= lookup[entry]
    return state, kept


@kernel
def draw_windows(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    lookup: NDArray[np.int32],
    window: int,
    state: np.uint64,
    plan: Plan,
) -> int:
    """Fill the words and windows of `plan` from `pieces` of text; return its number of steps.

    A piece is (document start, start, end, document end) in `ids`. Its own tokens are the centres,
    but their windows reach into the rest of the document, so cutting loses no pair of words.
    `lookup` maps a token id to (probability of keeping it, or -1; its row).
    """
    tokens, table = start(ids), start(lookup)
    words, windows = start(plan.words), start(plan.windows)
    n_steps = 0
    end = 0
    for piece in range(len(pieces)):
        opening, first, last = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
        centres = end + window
        earlier, later = range(first - 1, opening - 1, -1), range(last, pieces[piece, 3])
        state, before = _subsample(tokens, earlier, table, words, centres - 1, -1, window, state)
        state, own = _subsample(tokens, range(first, last), table, words, centres, 1, -1, state)
        state, after = _subsample(tokens, later, table, words, centres + own, 1, window, state)
        end = centres + own + after
        if before + own + after < 2:
            continue
        for centre in range(centres, centres + own):
            state, draw, _ = next_draws(state)
            reach = 1 + (draw * window >> 31)
            windows[3 * n_steps] = max(centre - reach, centres - before)
            windows[3 * n_steps + 1] = centre
            windows[3 * n_steps + 2] = min(centre + reach + 1, end)
            n_steps += 1
    return n_steps


@kernel
def draw_negatives(
    noise: NDArray[np.int32], negative: int, share: int, state: np.uint64, plan: Plan, n_steps: int
) -> None:
    """Give each step its centre, and each run of `share` steps `negative` words from `noise`."""
    words, windows, bounds = start(plan.words), start(plan.windows), start(plan.bounds)
    outputs, slots, spare = start(plan.outputs), start(noise), len(noise)
    drawn, uses_left = np.empty(negative, np.int32), 0
    for step in range(n_steps):
        if uses_left == 0:
            for index in range(negative):
                state, draw, coin = next_draws(state)
                slot = draw * spare >> 31
                alias = slots[2 * slot + 1]
                drawn[index] = alias + (slot - alias) * (coin < slots[2 * slot])
            uses_left = share
        uses_left -= 1
        at, word = bounds[step], words[windows[3 * step + 1]]
        outputs[at] = word
        for index in range(negative):
            outputs[at + 1 + index] = spare if drawn[index] == word else drawn[index]


@inline
def window_offsets(
    words: Pointer, windows: Pointer, step: int, window: int, width: int, sources: Pointer
) -> tuple[int, int]:
    """Write where the rows of a step's window words start in the input matrix.

    Return their number, and the start of the row that is about to enter the window.
    """
    first, centre, end = windows[3 * step], windows[3 * step + 1], windows[3 * step + 2]
    for position in range(first, end - 1):
        sources[position - first] = words[position + (position >= centre)] * width
    return end - first - 1, words[centre + window + 1] * width


def empty_plan(n_tokens: int, n_pieces: int, window: int, n_outputs: int, spare: int) -> Plan:
    """Make room for `n_tokens` tokens in `n_pieces` pieces, laid out for negative sampling."""
    n_steps, per_step = n_tokens + LOOK_AHEAD, -(-n_outputs // TILE) * TILE
    signs = np.full(n_steps * per_step, -1, np.float32)
    signs[::per_step] = 1
    return Plan(
        words=np.zeros(n_steps + 2 * window * n_pieces, np.int32),
        windows=np.zeros((n_steps, 3), np.int32),
        bounds=np.arange(n_steps, dtype=np.int64) * per_step,
        outputs=np.full(n_steps * per_step, spare, np.int32),
        signs=signs,
    )


class BlockPlan(NamedTuple):
    """A stretch of text for training in blocks. The first block starts `window` words in."""

    words: NDArray[np.int32]  # rows of the tokens that subsampling kept
    # word -> how far its window goes back, and where it ends, counted from the word itself.
    # Both are 0 for a word that is only a neighbour.
    spans: NDArray[np.int32]
    negatives: NDArray[np.int32]  # those of each block in turn


@kernel
def draw_spans(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    lookup: NDArray[np.int32],
    window: int,
    random_reach: bool,
    state: np.uint64,
    plan: BlockPlan,
) -> int:
    """Fill the words and spans of `plan` from `pieces`, as in `draw_windows`; return how many."""
    tokens, table = start(ids), start(lookup)
    words, spans = start(plan.words), start(plan.spans)
    end = window
    for piece in range(len(pieces)):
        opening, first, last = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
        earlier, later = range(first - 1, opening - 1, -1), range(last, pieces[piece, 3])
        begin = end
        upcoming = pieces[min(piece + 2, len(pieces) - 1)]
        for position in range(upcoming[1], upcoming[2], WIDE):
            prefetch_id(tokens, position)
        state, before = _subsample(tokens, earlier, table, words, begin, 1, window, state)
        for low in range(begin, begin + before // 2):  # they were met last to first
            high = 2 * begin + before - 1 - low
            words[low], words[high] = words[high], words[low]
        centres = begin + before
        # In two loops, so that no look-up waits to learn where the one before it was written.
        for at in range(last - first):
            entry = 2 * np.int64(tokens[first + at])
            state, draw, _ = next_draws(state)
            # The sign bit marks a dropped token. A comparison would be compiled into a branch.
            words[centres + at] = table[entry + 1] | (table[entry] - draw) >> 32
        own = 0
        for at in range(centres, centres + last - first):
            word = words[centres + own] = words[at]
            own += word >= 0
        state, after = _subsample(tokens, later, table, words, centres + own, 1, window, state)
        if own == 0 or before + own + after < 2:
            continue
        end = centres + own + after
        for centre in range(begin, end):
            reach = window
            if random_reach:
                state, draw, _ = next_draws(state)
                reach = 1 + (draw * window >> 31)
            is_centre = (centre >= centres) & (centre < centres + own)
            spans[2 * centre] = min(reach, centre - begin) * is_centre
            spans[2 * centre + 1] = min(reach + 1, end - centre) * is_centre
    for at in range(end, len(plan.words)):  # the last block reads on
        words[at] = spans[2 * at] = spans[2 * at + 1] = 0
    return end - window


def empty_block_plan(n_tokens: int, window: int, length: int, n_negatives: int) -> BlockPlan:
    """Make room for `n_tokens` tokens with their neighbours, and for fetching rows beyond them."""
    n_words = n_tokens + 2 * window + 4 * LONGEST_BLOCK
    return BlockPlan(
        words=np.zeros(n_words, np.int32),
        spans=np.zeros((n_words, 2), np.int32),
        negatives=np.zeros((n_tokens // length + 3) * n_negatives, np.int32),
    )
