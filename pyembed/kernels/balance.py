"""Sharing out between skip-gram's two matrices the direction that all words have in common.

Stretching every input vector along a direction, and shrinking every context vector alike, changes
no score. Training therefore does not decide how long the vectors are along it, although cosines
depend on that. Small steps leave the two matrices nearly equal. A step that sums many pairs
lengthens the context vectors along the mean vector, so the input vectors would lie farther apart
than those of word2vec, which takes one pair at a time.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from pyembed.kernels.jit import kernel
from pyembed.kernels.rows import add_multiple, dot
from pyembed.kernels.simd import shifted, start

# Of the context vectors' sum of squares along the mean vector to the input vectors'. In gensim it
# is 1.1 to 1.8, rising with the learning rate and the epochs; blocks leave it at 2 to 10.
_USUAL_RATIO = 1.5


@kernel
def _add_rows(matrix: NDArray[np.float32], sums: NDArray[np.float32]) -> None:
    for row in range(len(matrix)):
        add_multiple(start(sums), shifted(start(matrix), row * len(sums)), 1.0, len(sums))


@kernel
def _stretch(matrix: NDArray[np.float32], direction: NDArray[np.float32], factor: float) -> float:
    """Stretch each row along a unit `direction`; return the sum of squares along it before."""
    width, unit, squares = len(direction), start(direction), 0.0
    for number in range(len(matrix)):
        row = shifted(start(matrix), number * width)
        along = dot(row, unit, width)
        squares += along * along
        add_multiple(row, unit, along * (factor - 1), width)
    return squares


def balance(inputs: NDArray[np.float32], contexts: NDArray[np.float32]) -> None:
    """Lengthen `inputs` along their mean, and shorten `contexts`, until word2vec's ratio holds."""
    direction = np.zeros(inputs.shape[1], np.float32)
    _add_rows(inputs, direction)
    direction /= math.hypot(*direction.tolist()) or 1
    own, other = _stretch(inputs, direction, 1.0), _stretch(contexts, direction, 1.0)
    if other > _USUAL_RATIO * own > 0:
        factor = math.sqrt(math.sqrt(other / own / _USUAL_RATIO))
        _stretch(inputs, direction, factor)
        _stretch(contexts, direction, 1 / factor)
