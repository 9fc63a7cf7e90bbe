"""Random numbers, and draws from a distribution over words."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import inline, kernel
from pyembed.kernels.simd import start

CERTAIN = 2**31 - 1  # probabilities are integers out of this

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
def spread_draws(table: NDArray[np.int32], turn: np.uint64, words: NDArray[np.int32]) -> np.uint64:
    """Fill `words` by steps of the golden ratio round a circle; return where the last one ended.

    The circle is the slots of an alias table. Each word so comes up as often as independent draws
    would bring it, but at even intervals.
    """
    slots, half = start(table), np.uint64(32)
    for at in range(len(words)):
        turn += _GOLDEN
        # The whole part of turn / 2 ** 64 * len(table) is the slot, and the fraction is the coin.
        low = np.int64(turn << half >> half) * len(table) >> 32
        point = np.int64(turn >> half) * len(table) + low
        slot, coin = point >> 32, point >> 1 & CERTAIN
        alias = slots[2 * slot + 1]
        start(words)[at] = alias + ((slot - alias) & (coin - slots[2 * slot]) >> 63)
    return turn
