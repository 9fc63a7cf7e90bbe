"""Each use's part in an estimate that is a mean of the uses' own scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import lsqr

from pyembed.bias.intervals import Values, known_mean
from pyembed.corpus.occurrences import Uses
from pyembed.study.cells import Cells
from pyembed.study.tally import Flags
from pyembed.trend.inference import Inference
from pyembed.trend.ledger import TARGETS, Ledger, Source, rows_of_documents
from pyembed.trend.scores import Integers
from pyembed.trend.variance import Part
from pyembed.uses.neighbours import neighbour_counts, own_counts
from pyembed.uses.sampling import Drawn

_PRIOR = 3  # sightings at the usual score that each neighbour is given


class ScoredUses(NamedTuple):
    drawn: Drawn  # their terms are the columns of the trend's scores
    scores: Values  # use, side
    window: int | None  # of the neighbours that a score rests on; None for the use's own words
    odds: Values | None = None  # word of the corpus, side -> its score, if a use's is their mean
    noise: Values | None = None  # in a corrected trend, as in a ledger
    is_labelled: Flags | None = None


class UsesSource(Source):
    def __init__(self, inference: Inference, cells: Cells, scored: ScoredUses) -> None:
        super().__init__(inference)
        self._cells, self.scored = cells, scored
        self._usual_parts: dict[tuple[int, str], tuple[Values, Values]] = {}

    @property
    def cells(self) -> Cells:
        return self._cells

    @property
    def words(self) -> Sequence[str]:
        return self.inference.scores.targets

    @property
    def window(self) -> int | None:
        return self.scored.window

    def shown_in(self, rows: Ledger) -> Integers:
        if (is_labelled := self.scored.is_labelled) is None:
            return rows.documents
        return np.intersect1d(rows.documents, self.scored.drawn.documents[is_labelled])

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
            0 * shares if self.scored.noise is None else self.scored.noise[rows[is_own]],
        )

    def _neighbour_shares(self, uses: Ledger) -> Any:
        """Sparse: use, word of the corpus."""
        window, spans = self.scored.window, Uses(uses.starts, uses.ends)
        if window is None:
            counts = own_counts(self.corpus, spans)
        else:
            counts = neighbour_counts(self.corpus, spans, window)
        return sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1)) @ counts

    def _word_scores(self, side: int, every: Ledger) -> Values:
        """An encoder's score is no mean over the neighbours, so a ridge regression makes it one."""
        if self.scored.odds is not None:
            return self.scored.odds[:, side]
        shares = self._neighbour_shares(every)
        damping = np.sqrt(_PRIOR * np.mean(shares.data**2)) if shares.nnz else 1
        return np.asarray(lsqr(shares, every.score - every.score.mean(), damping)[0])

    def _parts(self, uses: Ledger, loadings: Values, word_scores: Values) -> Values:
        """What their own scores leave of a use's, its neighbours share equally."""
        shares = self._neighbour_shares(uses)
        rest = uses.score - shares @ word_scores
        return np.asarray(loadings @ shares * word_scores + loadings * rest @ shares)

    def neighbours(self, side: int, part: Part, loadings: Values) -> pd.Series[Any]:
        """Beyond what each adds in the usual cell."""
        if (key := (side, part.subject)) not in self._usual_parts:
            parts = self.parts_of(side, part.subject, range(len(self.cells.periods)))
            every = Ledger.joined(self._uses(side, x) for x in parts)
            scores = self._word_scores(side, every)
            self._usual_parts[key] = scores, self._parts(every, every.shares / len(parts), scores)
        word_scores, usual = self._usual_parts[key]
        uses, ledger = self._uses(side, part), self.ledger(side, part)
        own = uses.shares * (loadings / ledger.shares)[ledger.rows_for(uses)]
        found = self._parts(uses, own, word_scores) - own.sum() * usual
        return pd.Series(found[found != 0], np.array(self.corpus.words, object)[found != 0], float)
