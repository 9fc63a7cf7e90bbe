"""Every random choice for a stretch of text, drawn before training so rows can be prefetched."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed.train.kernels.jit import inline, kernel
from pyembed.train.kernels.simd import Pointer, start
from pyembed.train.kernels.tiles import TILE

CERTAIN = 2**31 - 1  # probabilities are integers out of this
LOOK_AHEAD = 4  # unused steps at a plan's end, so that prefetching never reads past it

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


class Plan(NamedTuple):
    """The steps of a stretch. Step s predicts `outputs[s]` from a window of `words`."""

    words: NDArray[np.int32]  # rows of the tokens that subsampling kept
    windows: NDArray[np.int32]  # step -> first, centre, end: positions in `words`
    outputs: NDArray[np.int32]  # step -> the centre's row, then negatives, in whole tiles


@inline
def _random(state: np.uint64) -> tuple[np.uint64, int, int]:
    """splitmix64: return the next state and two independent draws in [0, 2 ** 31)."""
    state += _GOLDEN
    bits = (state ^ (state >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    bits ^= bits >> np.uint64(31)
    return state, np.int64(bits >> np.uint64(33)), np.int64(bits) & CERTAIN  # type: ignore[return-value]


@kernel
def count_ids(
    ids: NDArray[np.int32],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    counts: NDArray[np.int64],
) -> None:
    for document in range(len(starts)):
        for position in range(starts[document], ends[document]):
            counts[ids[position]] += 1


@kernel
def alias_table(weights: NDArray[np.float64]) -> NDArray[np.int32]:
    """Walker's table: slot i gives word i with probability [i, 0], else word [i, 1]."""
    size = len(weights)
    total = 0.0
    for word in range(size):
        total += weights[word]
    table = np.empty((size, 2), np.int32)
    shares = np.empty(size)
    # Two stacks in one array: under-full slots from the front, over-full ones from the back.
    stacks = np.empty(size, np.int32)
    n_under, first_over = 0, size
    for word in range(size):
        table[word, 0], table[word, 1] = CERTAIN, word
        shares[word] = weights[word] * size / total
        if shares[word] < 1:
            stacks[n_under] = word
            n_under += 1
        else:
            first_over -= 1
            stacks[first_over] = word
    while n_under > 0 and first_over < size:
        slot, donor = stacks[n_under - 1], stacks[first_over]
        table[slot, 0], table[slot, 1] = int(shares[slot] * CERTAIN), donor
        shares[donor] -= 1 - shares[slot]
        if shares[donor] < 1:
            stacks[n_under - 1] = donor
            first_over += 1
        else:
            n_under -= 1
    return table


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
        state, draw, _ = _random(state)
        # Always written, and overwritten unless kept: a branch here could not be predicted.
        words[at + direction * kept] = lookup[entry + 1]
        kept += draw <= lookup[entry]
    return state, kept


@kernel
def draw_plan(
    ids: NDArray[np.int32],
    pieces: NDArray[np.int64],
    lookup: NDArray[np.int32],
    noise: NDArray[np.int32],
    window: int,
    negative: int,
    state: np.uint64,
    plan: Plan,
) -> int:
    """Fill `plan` for `pieces` of text and return its number of steps.

    A piece is (document start, start, end, document end) in `ids`. Its own tokens are the centres,
    but their windows reach into the rest of the document, so cutting loses no pair of words.
    `lookup` maps a token id to (probability of keeping it, or -1; its row). Outputs that are not
    used name the spare row, which follows the last word's.
    """
    tokens, table, words = start(ids), start(lookup), start(plan.words)
    windows, outputs, slots = start(plan.windows), start(plan.outputs), start(noise)
    spare = len(noise)
    n_outputs = plan.outputs.shape[1]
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
            state, draw, _ = _random(state)
            reach = 1 + (draw * window >> 31)
            windows[3 * n_steps] = max(centre - reach, centres - before)
            windows[3 * n_steps + 1] = centre
            windows[3 * n_steps + 2] = min(centre + reach + 1, end)
            at, word = n_steps * n_outputs, words[centre]
            outputs[at] = word
            for output in range(at + 1, at + 1 + negative):
                state, draw, coin = _random(state)
                slot = draw * spare >> 31
                alias = slots[2 * slot + 1]
                drawn = alias + (slot - alias) * (coin < slots[2 * slot])
                outputs[output] = spare if drawn == word else drawn
            n_steps += 1
    return n_steps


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


def empty_plan(n_tokens: int, n_pieces: int, window: int, negative: int, spare: int) -> Plan:
    """Make room for any stretch of up to `n_tokens` tokens in up to `n_pieces` pieces."""
    n_tiles = -(-(negative + 1) // TILE)
    return Plan(
        words=np.zeros(n_tokens + 2 * window * n_pieces + LOOK_AHEAD, np.int32),
        windows=np.zeros((n_tokens + LOOK_AHEAD, 3), np.int32),
        outputs=np.full((n_tokens + LOOK_AHEAD, n_tiles * TILE), spare, np.int32),
    )
