"""The cells that GloVe trains on, a band of rows at a time, in memory or on disk."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed._parallel import Advance, Run
from pyembed._spool import Spool, Spooled
from pyembed.corpus.vocabulary import Text
from pyembed.counts.matrix import Sparse
from pyembed.counts.runs import Rows, count_in_runs, summed
from pyembed.counts.window import neighbours
from pyembed.kernels.glove import (
    BANDS,
    CELL,
    LOOK_AHEAD,
    SIDE,
    fill_blocks,
    row_places,
    shuffle_blocks,
)
from pyembed.models.settings import GloveSettings

_COLUMN_ORDER = np.argsort(np.arange(BANDS) % SIDE, kind="stable")  # a square's blocks together
_PADDING = np.zeros(LOOK_AHEAD * CELL.itemsize, np.uint8)
_ROW_TYPES = np.int64, np.int32, np.float64


class Cells:
    def __init__(
        self,
        rows_of: Callable[[int], Rows],
        n_words: int,
        settings: GloveSettings,
        random: np.random.Generator,
        run: Run,
        budget: float,
    ) -> None:
        """`rows_of` gives the rows of a band. Cells beyond `budget` bytes go to disk."""
        self.places, self._spool = row_places(n_words), Spool(budget)
        seeds = random.integers(2**63, size=BANDS, dtype=np.uint64)

        def arrange(band: int, advance: Advance) -> list[Spooled]:
            rows = rows_of(band)
            sizes, ends = np.bincount(rows.columns % BANDS, minlength=BANDS), np.empty(BANDS, int)
            ends[_COLUMN_ORDER] = np.cumsum(sizes[_COLUMN_ORDER])
            cells, cursors = np.empty(len(rows.columns), CELL), ends - sizes
            fill_blocks(*rows, self.places, settings.x_max, settings.alpha, band, cursors, cells)
            shuffle_blocks(ends - sizes, ends, seeds[band], cells)
            spooled, size = self._spool.put(cells), CELL.itemsize
            advance(1)
            spans = zip((ends - sizes)[:SIDE].tolist(), ends[-SIDE:].tolist(), strict=True)
            return [spooled[first * size : end * size] for first, end in spans]

        tasks = [partial(arrange, band) for band in range(BANDS)]
        self._strips = run(tasks, "Arranging", "bands", BANDS)
        self.n_cells = sum(len(x) for strips in self._strips for x in strips) // CELL.itemsize
        if not self.n_cells:
            raise no_cells()

    def square(self, row: int, column: int) -> NDArray[np.void]:
        """Return the cells whose words are `row` and `column` modulo `SIDE`, and the padding."""
        strips = [self._spool.get(strips[column]) for strips in self._strips[row::SIDE]]
        return np.concatenate([*strips, _PADDING]).view(CELL)


def no_cells() -> InputError:
    return InputError(
        "No two words occur together, so there is nothing to train on. Pass whole texts or token "
        "lists, not single words, or keep more words."
    )


def cells_of_matrix(
    counts: Sparse, settings: GloveSettings, random: np.random.Generator, run: Run
) -> Cells:
    def rows_of(band: int) -> Rows:
        rows = counts[np.arange(band, counts.shape[0], BANDS)]
        parts = np.diff(rows.indptr), rows.indices, rows.data
        return Rows(*map(np.ascontiguousarray, parts, _ROW_TYPES))

    return Cells(rows_of, counts.shape[0], settings, random, run, settings.budget(False))


def cells_of_text(
    text: Text, settings: GloveSettings, random: np.random.Generator, run: Run
) -> Cells:
    """Count and arrange without ever holding the whole matrix. Each stage gets half the memory."""
    n_words, budget = len(text.vocabulary), settings.budget(text.corpus.store is not None) / 2
    spool = Spool(budget)
    counted: dict[int, list[list[Spooled]]] = {band: [] for band in range(BANDS)}

    def keep(band: int, rows: Rows) -> None:
        counted[band].append([spool.put(x) for x in (rows.lengths, rows.columns, rows.values)])

    def rows_of(band: int) -> Rows:
        parts = (map(np.ndarray.view, map(spool.get, x), _ROW_TYPES) for x in counted.pop(band))
        return summed([Rows(*part) for part in parts], n_words)

    bands = [np.arange(band, n_words, BANDS) for band in range(BANDS)]
    near = neighbours(settings.window, settings.side, settings.weights)
    count_in_runs(text, near, bands, keep, run)
    # A thread holds about three times its band's counts while it adds them up.
    held = 3 * sum(len(array) for part in counted[0] for array in part)
    threads = int(min(run.threads, 2 + budget / (held + 1)))
    return Cells(rows_of, n_words, settings, random, replace(run, threads=threads), budget)
