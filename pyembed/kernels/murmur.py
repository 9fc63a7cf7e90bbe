"""Appleby's 32-bit MurmurHash3, which text2vec hashes terms with."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import inline, kernel

_MASK = 0xFFFFFFFF


@inline
def _rotated(value: int, bits: int) -> int:
    return (value << bits | value >> 32 - bits) & _MASK


@kernel
def murmur_hashes(text: NDArray[np.uint8], ends: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    """Hash each of the runs of `text` that stop at `ends`."""
    hashes = np.empty(len(ends), np.int64)
    for index in range(len(ends)):
        first, end, digest = ends[index - 1] if index else 0, ends[index], seed
        for at in range(first, end, 4):
            block = 0
            for byte in range(min(4, end - at)):
                block |= np.int64(text[at + byte]) << 8 * byte  # type: ignore[assignment]
            digest ^= _rotated(block * 0xCC9E2D51 & _MASK, 15) * 0x1B873593 & _MASK
            if at + 4 <= end:
                digest = _rotated(digest, 13) * 5 + 0xE6546B64 & _MASK
        digest ^= end - first
        digest = (digest ^ digest >> 16) * 0x85EBCA6B & _MASK
        digest = (digest ^ digest >> 13) * 0xC2B2AE35 & _MASK
        hashes[index] = digest ^ digest >> 16
    return hashes
