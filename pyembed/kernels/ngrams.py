"""Character n-grams, hashed as fastText hashes them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel

_FNV_START, _FNV_PRIME = 2166136261, 16777619


@kernel
def hash_ngrams(
    text: NDArray[np.int8],
    ends: NDArray[np.int64],
    shortest: int,
    longest: int,
    n_buckets: int,
    bounds: NDArray[np.int64],
    buckets: NDArray[np.int32],
) -> None:
    """Write the buckets of each word in `text`, which is UTF-8 with every word between < and >.

    The bytes are signed on purpose: fastText widens them so, and its models depend on it.
    """
    at = opening = 0
    for word in range(len(ends)):
        closing = ends[word]
        for first in range(opening, closing):
            if text[first] & 0xC0 == 0x80:  # inside a character
                continue
            digest, length = _FNV_START, 0
            for position in range(first, closing):
                digest = (digest ^ np.int64(text[position])) * _FNV_PRIME & 0xFFFFFFFF  # type: ignore[assignment]
                if position + 1 < closing and text[position + 1] & 0xC0 == 0x80:
                    continue
                length += 1
                is_bracket = length == 1 and (first == opening or position + 1 == closing)
                if length >= shortest and not is_bracket:
                    buckets[at] = digest % n_buckets
                    at += 1
                if length == longest:
                    break
        bounds[word + 1] = at
        opening = closing
