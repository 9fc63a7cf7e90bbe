"""R's uniform random numbers, so that a seed here gives what `set.seed` gives there."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

_WARM_UP, _STATE_SIZE = 51, 624


class RUniform:
    def __init__(self, seed: int) -> None:
        # R fills the Mersenne Twister's state from a linear congruential generator.
        values = [seed := (69069 * seed + 1) % 2**32 for _ in range(_WARM_UP + _STATE_SIZE)]
        state = {"key": np.array(values[_WARM_UP:], np.uint32), "pos": _STATE_SIZE}
        self._twister = np.random.MT19937()
        self._twister.state = {"bit_generator": "MT19937", "state": state}  # type: ignore[typeddict-item]

    def __call__(self, size: int) -> NDArray[np.float64]:
        return self._twister.random_raw(size) / 2**32
