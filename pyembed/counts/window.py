"""Which neighbours count, and how much."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._checks import one_of, whole_number
from pyembed._errors import InputError
from pyembed._limits import MAX_WINDOW

Weights = str | Sequence[float]
Neighbours = dict[int, float]  # places from the word -> weight

_SIDES = {"both": (-1, 1), "left": (-1,), "right": (1,)}
_WEIGHTS: dict[str, Callable[[int, int], float]] = {
    "harmonic": lambda distance, window: 1 / distance,
    "linear": lambda distance, window: (window + 1 - distance) / window,
    "uniform": lambda distance, window: 1.0,
}


def checked_window(window: Any, side: Any, weights: Any) -> tuple[int, str, Weights]:
    window, side = whole_number(window, "window", most=MAX_WINDOW), one_of(side, "side", _SIDES)
    if isinstance(weights, str):
        return window, side, one_of(weights, "weights", _WEIGHTS)
    numbers: NDArray[Any] = np.atleast_1d(weights)
    if not (
        numbers.shape == (window,)
        and numbers.dtype.kind in "iuf"
        and np.isfinite(numbers).all()
        and numbers.min() >= 0 < numbers.max()
    ):
        raise InputError(
            f"`weights` must be one of {', '.join(map(repr, _WEIGHTS))}, or one number for each "
            f"distance up to `window` ({window}), none negative and not all zero."
        )
    return window, side, [float(number) for number in numbers]


def neighbours(window: int, side: str, weights: Weights) -> Neighbours:
    if isinstance(weights, str):
        weights = [_WEIGHTS[weights](distance, window) for distance in range(1, window + 1)]
    places = {
        direction * distance: weight
        for direction in _SIDES[side]
        for distance, weight in enumerate(weights, start=1)
        if weight > 0
    }
    return dict(sorted(places.items()))
