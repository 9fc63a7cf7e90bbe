"""Many ranges of places in one array."""

from __future__ import annotations

import numpy as np

from pyembed.corpus.originals import Integers


def joined_ranges(starts: Integers | int, sizes: Integers) -> Integers:
    """From each of `starts`, its `sizes` numbers in a row."""
    return np.arange(sizes.sum()) + np.repeat(starts + sizes - np.cumsum(sizes), sizes)
