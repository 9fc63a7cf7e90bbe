"""One GloVe fit: its cells and matrices, and the schedule that any number of threads can share."""

from __future__ import annotations

import math
import threading
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError, diverged
from pyembed._parallel import Advance, Run
from pyembed.counts.matrix import Sparse
from pyembed.kernels.glove import (
    BANDS,
    CELL,
    LOOK_AHEAD,
    SIDE,
    block_order,
    count_blocks,
    fill_blocks,
    glove_steps,
    row_places,
)
from pyembed.kernels.matrices import padded_width, padded_zeros
from pyembed.train.settings import GloveSettings
from pyembed.vectors.embedding import non_finite_rows

Matrix = NDArray[np.float32]

# Predictions that miss the log counts by about 45 are far worse than predicting nothing.
_HOPELESS_LOSS = 1000.0


def glove_rows(vectors: NDArray[np.floating], biases: NDArray[np.floating], main: bool) -> Matrix:
    """Lay out vectors and biases as the kernel needs them, with AdaGrad's sums at 1."""
    n_words, dim = vectors.shape
    rows = padded_zeros(n_words, 2 * padded_width(dim + 2))
    rows[:, :dim] = vectors
    rows[:, dim + (not main)], rows[:, dim + main] = biases, 1
    rows[:, rows.shape[1] // 2 :] = 1
    return rows


class GloveFit:
    def __init__(
        self, counts: Sparse, settings: GloveSettings, random: np.random.Generator, run: Run
    ) -> None:
        if not counts.nnz:
            raise InputError(
                "No two words occur together, so there is nothing to train on. Pass whole texts or "
                "token lists, not single words, or lower `min_count`."
            )
        self._settings, self._random = settings, random
        self.places = row_places(counts.shape[0])
        self._cells, self._bounds = _blocks(counts, self.places, settings, random, run)
        self.n_cells = int(counts.nnz)
        n_words, dim = counts.shape[0], settings.dim
        noise = (random.random((2, n_words, dim + 1), np.float32) - 0.5) / math.sqrt(dim)
        self.main = glove_rows(noise[0, :, :dim], noise[0, :, dim], main=True)
        self.context = glove_rows(noise[1, :, :dim], noise[1, :, dim], main=False)
        self.loss: list[float] = []

    def train(self, epochs: float, run: Run) -> None:
        """Pass over the cells `epochs` times, in whole diagonals, unless the loss stops falling."""
        self._diagonals_left = max(round(epochs * SIDE), 1)
        total = round(self._diagonals_left / SIDE * self.n_cells)
        self._order: list[int] = []
        self._losses = np.zeros(SIDE)
        self._epoch_loss, self._epoch_cells = 0.0, 0
        self._next_diagonal()
        n_threads = min(run.threads, SIDE, 1 + self.n_cells // 100_000)
        barrier = threading.Barrier(n_threads, action=self._end_diagonal)
        run([partial(self._work, barrier)] * n_threads, "Training", "cells", total)
        if non_finite_rows(self.main) or non_finite_rows(self.context):
            raise diverged(len(self.loss) - 1, self._settings.learning_rate)

    def parts(self) -> tuple[Matrix, Matrix, Matrix]:
        """Return the main vectors, the context vectors, and the two biases of each word."""
        dim, places = self._settings.dim, self.places
        biases = np.column_stack([self.main[places, dim], self.context[places, dim + 1]])
        return self.main[places, :dim], self.context[places, :dim], biases

    def _work(self, barrier: threading.Barrier, advance: Advance) -> None:
        dim, rate = self._settings.dim, self._settings.learning_rate
        try:
            while self._diagonals_left:
                # Taking from a list's iterator is atomic, so each square goes to one thread.
                for square, (first, end) in self._squares:
                    cells = self._cells[first : end + LOOK_AHEAD]
                    self._losses[square] = glove_steps(self.main, self.context, dim, cells, rate)
                    advance(end - first)
                barrier.wait()
        except threading.BrokenBarrierError:
            pass  # another thread failed, and reports why
        except BaseException:
            barrier.abort()
            raise

    def _next_diagonal(self) -> None:
        self._order = self._order or self._random.permutation(SIDE).tolist()
        first = self._order.pop() * SIDE
        self._diagonal = self._bounds[first : first + SIDE + 1]
        self._squares = iter(list(enumerate(pairwise(self._diagonal.tolist()))))

    def _end_diagonal(self) -> None:
        """Runs on one thread while the others wait."""
        self._epoch_loss += float(self._losses.sum())
        self._epoch_cells += int(self._diagonal[-1] - self._diagonal[0])
        self._diagonals_left -= 1
        mean = self._epoch_loss / max(self._epoch_cells, 1)
        if not mean < _HOPELESS_LOSS:
            raise diverged(len(self.loss), self._settings.learning_rate)
        if not (self._order and self._diagonals_left):
            tolerance = self._settings.tolerance
            if self.loss and tolerance is not None and mean > self.loss[-1] * (1 - tolerance):
                self._diagonals_left = 0
            self.loss.append(mean)
            self._epoch_loss, self._epoch_cells = 0.0, 0
        self._next_diagonal()


def _blocks(
    counts: Sparse,
    places: NDArray[np.int32],
    settings: GloveSettings,
    random: np.random.Generator,
    run: Run,
) -> tuple[NDArray[np.void], NDArray[np.int64]]:
    """Return the cells in the schedule's order, and the bounds of its squares."""
    rows = counts.indptr.astype(np.int64), counts.indices.astype(np.int32, copy=False)
    sizes, order = np.zeros((BANDS, BANDS), np.int64), block_order()
    for band in range(BANDS):
        count_blocks(*rows, band, sizes[band])
    bounds = np.concatenate([[0], np.cumsum(sizes.ravel()[order.ravel().argsort()])])
    cells = np.zeros(counts.nnz + LOOK_AHEAD, CELL)
    seeds = random.integers(2**63, size=BANDS, dtype=np.uint64)

    def fill(band: int, advance: Advance) -> None:
        weighting, starts = (settings.x_max, settings.alpha), bounds[order[band]]
        fill_blocks(*rows, counts.data, places, *weighting, band, starts, seeds[band], cells)
        advance(int(sizes[band].sum()))

    run([partial(fill, band) for band in range(BANDS)], "Arranging", "cells", counts.nnz)
    return cells, bounds[:: (BANDS // SIDE) ** 2]
