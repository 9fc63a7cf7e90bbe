"""One GloVe fit: its cells and matrices, and the schedule that any number of threads can share."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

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
    shuffle_blocks,
)
from pyembed.kernels.matrices import padded_width, padded_zeros
from pyembed.train.settings import GloveSettings
from pyembed.vectors.embedding import non_finite_rows

Matrix = NDArray[np.float32]
Stop = Callable[[list[float]], bool]

# Predictions that miss the log counts by about 45 are far worse than predicting nothing.
_HOPELESS_LOSS = 1000.0


class Start(NamedTuple):
    """One side's first values."""

    vectors: NDArray[np.floating]
    biases: NDArray[np.floating]


def glove_rows(start: Start, places: NDArray[np.int32], main: bool) -> Matrix:
    """Lay out vectors and biases as the kernel needs them, with AdaGrad's sums at 1."""
    n_words, dim = start.vectors.shape
    rows = padded_zeros(n_words, 2 * padded_width(dim + 2))
    rows[places, :dim] = start.vectors
    rows[places, dim + (not main)], rows[:, dim + main] = start.biases, 1
    rows[:, rows.shape[1] // 2 :] = 1
    return rows


class Cells(NamedTuple):
    """A square matrix's cells, in the schedule's order."""

    cells: NDArray[np.void]
    bounds: NDArray[np.int64]  # of the squares
    places: NDArray[np.int32]  # of the words' rows


class GloveFit:
    """With `mirrored`, each cell also stands for its transpose, which is not stored."""

    def __init__(
        self,
        arranged: Cells,
        settings: GloveSettings,
        random: np.random.Generator,
        starts: Sequence[Start] | None = None,
        mirrored: bool = False,
    ) -> None:
        self._cells, self._bounds, self.places = arranged
        self._settings, self._random, self._mirrored = settings, random, mirrored
        self.n_cells = int(self._bounds[-1]) * (1 + mirrored)
        n_words, dim = len(self.places), settings.dim
        if starts is None:
            noise = (random.random((2, n_words, dim + 1), np.float32) - 0.5) / math.sqrt(dim)
            starts = [Start(side[:, :dim], side[:, dim]) for side in noise]
        self.main = glove_rows(starts[0], self.places, main=True)
        self.context = glove_rows(starts[1], self.places, main=False)
        self.loss: list[float] = []

    def train(
        self, epochs: float, run: Run, is_done: Stop | None = None, shuffle: bool = True
    ) -> None:
        """Pass over the cells `epochs` times, in whole diagonals, or until the losses say so.

        `shuffle` takes the diagonals in a new order each epoch.
        """
        self._is_done, self._shuffle = is_done or self._has_settled, shuffle
        self._diagonals_left = max(round(epochs * SIDE), 1)
        total = round(self._diagonals_left / SIDE * self.n_cells)
        self._order: list[int] = []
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
        rows, rate = (self.main, self.context, self._settings.dim), self._settings.learning_rate
        try:
            while self._diagonals_left:
                # Taking from a range's iterator is atomic, so each square goes to one thread.
                for band in self._bands:
                    for first, end, transposed in self._spans(band):
                        cells = self._cells[first : end + LOOK_AHEAD]
                        self._losses[band] += glove_steps(*rows, cells, rate, transposed)
                        self._sizes[band] += end - first
                        advance(end - first)
                barrier.wait()
        except threading.BrokenBarrierError:
            pass  # another thread failed, and reports why
        except BaseException:
            barrier.abort()
            raise

    def _spans(self, band: int) -> Iterator[tuple[int, int, bool]]:
        own = self._diagonal * SIDE + band
        yield int(self._bounds[own]), int(self._bounds[own + 1]), False
        if self._mirrored:
            opposite = -self._diagonal % SIDE * SIDE + (band + self._diagonal) % SIDE
            yield int(self._bounds[opposite]), int(self._bounds[opposite + 1]), True

    def _next_diagonal(self) -> None:
        if not self._order:
            order = self._random.permutation(SIDE) if self._shuffle else np.arange(SIDE)
            self._order, self._losses, self._sizes = order.tolist(), [0.0] * SIDE, [0] * SIDE
        self._diagonal, self._bands = self._order.pop(), iter(range(SIDE))

    def _end_diagonal(self) -> None:
        """Runs on one thread while the others wait."""
        self._diagonals_left -= 1
        mean = sum(self._losses) / max(sum(self._sizes), 1)
        if not mean < _HOPELESS_LOSS:
            raise diverged(len(self.loss), self._settings.learning_rate)
        if not (self._order and self._diagonals_left):
            self.loss.append(mean)
            if self._is_done(self.loss):
                self._diagonals_left = 0
        self._next_diagonal()

    def _has_settled(self, losses: list[float]) -> bool:
        tolerance = self._settings.tolerance
        return (
            tolerance is not None and len(losses) > 1 and losses[-1] > losses[-2] * (1 - tolerance)
        )


def arrange(
    counts: Sparse, settings: GloveSettings, random: np.random.Generator, run: Run
) -> Cells:
    if not counts.nnz:
        raise InputError(
            "No two words occur together, so there is nothing to train on. Pass whole texts or "
            "token lists, not single words, or keep more words."
        )
    rows = counts.indptr.astype(np.int64), counts.indices.astype(np.int32, copy=False)
    sizes, order = np.zeros((BANDS, BANDS), np.int64), block_order()
    for band in range(BANDS):
        count_blocks(*rows, band, sizes[band])
    bounds = np.concatenate([[0], np.cumsum(sizes.ravel()[order.ravel().argsort()])])
    cells, places = np.zeros(counts.nnz + LOOK_AHEAD, CELL), row_places(counts.shape[0])
    seeds = random.integers(2**63, size=BANDS, dtype=np.uint64)

    def fill(band: int, advance: Advance) -> None:
        cursors = bounds[order[band]]
        fill_blocks(
            *rows, counts.data, places, settings.x_max, settings.alpha, band, cursors, cells
        )
        shuffle_blocks(bounds[order[band]], cursors, seeds[band], cells)
        advance(int(sizes[band].sum()))

    run([partial(fill, band) for band in range(BANDS)], "Arranging", "cells", counts.nnz)
    return Cells(cells, bounds[:: (BANDS // SIDE) ** 2], places)
