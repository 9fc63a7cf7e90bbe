"""Matrices in the layout that the kernels need."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.simd import LANES

_CACHE_LINE = 64


def padded_width(dim: int, lanes: int = LANES) -> int:
    return -(-dim // lanes) * lanes


def padded_zeros(n_rows: int, dim: int, lanes: int = LANES) -> NDArray[np.float32]:
    """Return a matrix whose rows are whole vectors long, starting on a cache line."""
    width = padded_width(dim, lanes)
    buffer = np.zeros(n_rows * width + _CACHE_LINE // 4, np.float32)
    first = -buffer.ctypes.data % _CACHE_LINE // 4
    return buffer[first : first + n_rows * width].reshape(n_rows, width)


def padded_noise(
    n_rows: int, dim: int, reach: float, random: np.random.Generator, lanes: int = LANES
) -> NDArray[np.float32]:
    """Return a padded matrix of numbers between -`reach` and `reach`."""
    matrix = padded_zeros(n_rows, dim, lanes)
    random.random(dtype=np.float32, out=matrix)
    matrix -= 0.5
    matrix *= 2 * reach
    matrix[:, dim:] = 0
    return matrix
