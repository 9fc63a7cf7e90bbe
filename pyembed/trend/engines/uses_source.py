"""Each use's part in an estimate that is a mean of the uses' own scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyembed.bias.intervals import Values, known_mean
from pyembed.corpus.occurrences import Uses
from pyembed.study.cells import Cells
from pyembed.trend.inference import Inference
from pyembed.trend.ledger import TARGETS, Ledger, Source, rows_of_documents
from pyembed.trend.scores import Integers
from pyembed.trend.variance import Part
from pyembed.uses.neighbours import neighbour_counts, own_counts
from pyembed.uses.sampling import Drawn


class ScoredUses(NamedTuple):
    drawn: Drawn  # their terms are the columns of the trend's scores
    scores: Values  # use, side
    window: int | None  # of the neighbours that a score rests on; None for the use's own words
    odds: Values | None = None  # word of the corpus, side -> its score, if a use's is their mean


class UsesSource(Source):
    def __init__(self, inference: Inference, cells: Cells, scored: ScoredUses) -> None:
        super().__init__(inference)
        self._cells, self.scored = cells, scored
        self._usual_parts: dict[tuple[int, str], Values] = {}

    @property
    def cells(self) -> Cells:
        return self._cells

    @property
    def words(self) -> Sequence[str]:
        return self.inference.scores.targets

    @cached_property
    def _usual(self) -> Values:
        """Side, column -> the word's mean over the cells."""
        scores = self.inference.scores
        return np.asarray(known_mean(scores.values[:, scores.whole_fits, :, 0], 1))

    @cached_property
    def _firsts(self) -> Integers:
        return np.searchsorted(self.scored.drawn.documents, np.arange(len(self.corpus) + 1))

    def base(self, side: int, part: Part) -> float:
        return float(part.statistic(self._usual[side, part.statistic.columns, None])[0])

    def _uses(self, side: int, part: Part) -> Ledger:
        of_words = np.zeros(self._usual.shape[1])
        of_words[part.statistic.columns[0]] = part.statistic.slopes(part.found.scores)[:, 0]
        rows, owners = rows_of_documents(self._firsts, self.cells.periods[part.cell].documents)
        scores = self.scored.scores[rows, side]
        is_own = (of_words[self.scored.drawn.terms[rows]] > 0) & ~np.isnan(scores)
        drawn = self.scored.drawn.take(rows[is_own])
        weights = drawn.weights * self.cells.weights_in(part.cell)[owners[is_own]]
        shares = of_words[drawn.terms] * weights / np.bincount(drawn.terms, weights)[drawn.terms]
        return Ledger(
            np.full(len(shares), part.cell),
            np.full(len(shares), TARGETS),
            drawn.terms,
            drawn.documents,
            *drawn.uses,
            np.ones(len(shares)),
            shares,
            (scores[is_own] - self._usual[side, drawn.terms])[:, None],
        )

    def _parts(self, side: int, uses: Ledger, loadings: Values) -> Values:
        """An encoder's score is no sum over the neighbours, so they share it equally."""
        (_, _, window, odds), spans = self.scored, Uses(uses.starts, uses.ends)
        if window is None:
            counts = own_counts(self.corpus, spans)
        else:
            counts = neighbour_counts(self.corpus, spans, window)
        each = loadings / np.maximum(counts.sum(axis=1), 1)
        if odds is None:
            return np.asarray(each * uses.score @ counts)
        return np.asarray(
            each @ counts * odds[:, side] - each * self._usual[side, uses.words] @ counts
        )

    def neighbours(self, side: int, part: Part, loadings: Values) -> pd.Series[Any]:
        """Beyond what each adds in the usual cell."""
        if (key := (side, part.subject)) not in self._usual_parts:
            parts = self.parts_of(side, part.subject, range(len(self.cells.periods)))
            every = Ledger.joined(self._uses(side, x) for x in parts)
            self._usual_parts[key] = self._parts(side, every, every.shares / len(parts))
        uses, ledger = self._uses(side, part), self.ledger(side, part)
        own = uses.shares * (loadings / ledger.shares)[ledger.rows_for(uses)]
        found = self._parts(side, uses, own) - own.sum() * self._usual_parts[key]
        return pd.Series(found, self.corpus.words, float)[found != 0]
