"""Scores from each cell's own fits, or from embeddings that came ready."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._parallel import progress_bar
from pyembed.bias.intervals import Values, known_mean
from pyembed.study.ready import Ready
from pyembed.study.resampling import Purpose
from pyembed.study.separate import SeparateFits
from pyembed.trend.controls import control_lists
from pyembed.trend.engines.base import Engine, Rows, neighbours_kept, stacked
from pyembed.trend.matching import used_words
from pyembed.trend.pooling import Terms
from pyembed.trend.scores import Scores
from pyembed.trend.variance import VARIANCES
from pyembed.vectors.embedding import Embedding

_HALVES_A_CHECK = 4  # the fits in which each group word is left out


class SeparateEngine(Engine):
    cells: SeparateFits | Ready

    def score(self, progress: bool, checks: bool = True) -> Scores:
        trained, question = self.cells, self.question
        targets, controls = question.target_words, control_lists(trained, question)
        columns = list(dict.fromkeys([*targets, *(word for words in controls for word in words)]))
        words = [*columns, *question.group_words]
        terms = Terms(trained, words)
        used, read = used_words(trained, terms.has(), self.common_words), terms.reader(trained)
        fits = trained.table[["purpose", "cell", "number", "cut_to"]].to_numpy(np.int64)

        def rows_of(fit: int) -> Rows:
            (has, vectors), is_used = read(fit), used[fits[fit, 1]]
            return Rows.of(question, has & is_used, vectors[is_used[has]])

        with progress_bar("Scoring", "fits", progress, items=range(len(fits))) as bar:
            values = stacked([rows_of(fit).scores(question) for fit in bar])
        listed = np.r_[: len(targets), len(columns) : len(words)]
        counts = np.where(used[:, listed], terms.counts()[:, listed], np.nan)
        return Scores.of_columns(
            question,
            columns,
            controls,
            strata=np.asarray(trained.strata, np.int64),
            fits=fits,
            values=values,
            without_group_word=self._without_group_words(rows_of, values, counts, progress),
            counts=counts,
            neighbours_kept=np.array(list(map(self._neighbours_kept, range(len(counts))))),
        )

    def _without_group_words(
        self, rows_of: Callable[[int], Rows], values: Values, counts: Values, progress: bool
    ) -> NDArray[np.float32]:
        trained, (n_sides, _, n_columns, n_parts) = self.cells, values.shape
        shape = n_sides, len(self.question.group_words) + 1, len(counts), n_columns, n_parts
        shifts = np.full(shape, np.nan, np.float32)
        with progress_bar("Checking", "periods", progress, items=range(len(counts))) as bar:
            for cell in bar:
                fits = trained.fits_of(cell, Purpose.WHOLE)
                if VARIANCES[trained.settings["interval"]].averages:
                    fits = trained.fits_of(cell, Purpose.REPLICATE)[:_HALVES_A_CHECK] or fits
                rows = list(map(rows_of, fits))
                for number, left_out in enumerate(self.left_out(cell, counts) if fits else ()):
                    scores = stacked([x.scores(self.question, left_out) for x in rows], n_parts)
                    shifts[:, number, cell] = known_mean(scores - values[:, fits], 1)
        return shifts

    def _neighbours_kept(self, cell: int) -> Values:
        trained, targets = self.cells, self.question.target_words
        fits = trained.fits_of(cell, Purpose.WHOLE) + trained.fits_of(cell, Purpose.RESEED)
        if len(fits) < 2:
            return np.full(len(targets), np.nan)
        return neighbours_kept(trained.embedding(fits[0]), trained.embedding(fits[1]), targets)

    def embeddings(self) -> Iterator[tuple[int, Embedding]]:
        for cell in range(len(self.cells.periods)):
            for fit in self.cells.fits_of(cell, Purpose.WHOLE):
                yield cell, self.cells.embedding(fit)

    def coherence(self, seed: int) -> pd.DataFrame:
        """In the model of the period with the most text."""
        periods = self.cells.periods
        largest = int(np.argmax(periods.n_tokens.fillna(0)))
        embedding = self.cells.embedding(self.cells.fits_of(largest, Purpose.WHOLE)[0])
        keys = {name: periods[name].iloc[largest] for name in ("by", "period") if name in periods}
        return self._coherence_in(embedding, keys, seed)
