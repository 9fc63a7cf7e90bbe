"""Random numbers, and draws from a distribution over words."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import inline, kernel

CERTAIN = 2**31 - 1  # probabilities are integers out of this
CIRCLE = 2**53

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


@inline
def next_draws(state: np.uint64) -> tuple[np.uint64, int, int]:
    """splitmix64: return the next state and two independent draws in [0, 2 ** 31)."""
    state += _GOLDEN
    bits = (state ^ (state >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    bits ^= bits >> np.uint64(31)
    return state, np.int64(bits >> np.uint64(33)), np.int64(bits) & CERTAIN  # type: ignore[return-value]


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


@kernel
def spread_draws(
    bounds: NDArray[np.int64], guide: NDArray[np.int32], turn: np.uint64, words: NDArray[np.int32]
) -> np.uint64:
    """Fill `words` by steps of the golden ratio round a circle; return where the last one ended.

    Word w owns the arc that ends at `bounds[w]`, out of `CIRCLE`. Each word so comes up as often
    as independent draws would bring it, but at even intervals. `guide` has the first word in each
    of some equal arcs. An alias table would be faster, but it scatters a common word's arc, which
    moved the estimates of a small study.
    """
    for at in range(len(words)):
        turn += _GOLDEN
        point = np.int64(turn >> np.uint64(11))
        word = guide[(point >> 22) * len(guide) >> 31]
        word += bounds[word] <= point
        while bounds[word] <= point:
            word += 1
        words[at] = word
    return turn
