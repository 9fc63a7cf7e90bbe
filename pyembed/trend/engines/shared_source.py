"""Each use's part in a shared fit's estimate, by the measure's slope at the cell's own solution."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyembed._parallel import Advance, one_blas_thread
from pyembed.bias.intervals import Values
from pyembed.study.backends.executor import current_executor
from pyembed.study.cells import Cells
from pyembed.study.resampling import Purpose
from pyembed.study.shared import SharedFit
from pyembed.study.sums import WHOLE, CorpusSums
from pyembed.trend.engines.batch import Batch, Tangent
from pyembed.trend.inference import Inference
from pyembed.trend.ledger import SECOND_LIST, TARGETS, TEXT, Ledger, Source
from pyembed.trend.scores import Integers
from pyembed.trend.variance import Part

_USES_AT_ONCE = 2**17


class _Uses(NamedTuple):
    documents: Integers
    positions: Integers
    words: Integers  # among those asked for
    weights: Values  # their documents'

    def slices(self) -> Iterator[slice]:
        return (slice(x, x + _USES_AT_ONCE) for x in range(0, len(self.words), _USES_AT_ONCE))


class SharedSource(Source):
    def __init__(self, inference: Inference, study: SharedFit, batches: Sequence[Batch]) -> None:
        super().__init__(inference)
        self._study, self._batches = study, batches

    @cached_property
    def cells(self) -> Cells:
        return self._study.cells("This")

    @property
    def words(self) -> Sequence[str]:
        return self._study.words

    @property
    def _sums(self) -> CorpusSums:
        sums = self._study.sums
        assert isinstance(sums, CorpusSums)
        return sums

    def base(self, side: int, part: Part) -> float:
        whole = np.hstack([batch.whole_scores for batch in self._batches])
        return float(part.statistic(whole[side, part.statistic.columns])[0])

    def _tangent(self, side: int, part: Part, at_whole: bool = False) -> Tangent:
        scores, statistic = self.inference.scores, part.statistic
        anchors = scores.of(side, scores.fits_of(part.cell, Purpose.ANCHOR), statistic.columns)
        own = statistic.slopes(anchors[0] if len(anchors) else part.found.scores)
        columns, n_columns = statistic.columns[0], scores.values.shape[2]
        slopes, roles = np.zeros((n_columns, own.shape[1])), np.zeros(n_columns, np.int64)
        shares = np.zeros(n_columns)
        np.add.at(slopes, columns, own)
        for role, listed in zip((TARGETS, SECOND_LIST), statistic.lists, strict=False):
            sizes = own[listed, 0] if statistic.measure.is_mean else own[listed].any(axis=1)
            roles[columns[listed]], shares[columns[listed]] = role, sizes
        with one_blas_thread():
            return Tangent.summed(
                [
                    x.tangent(
                        part.cell,
                        side,
                        slopes[x.columns],
                        roles[x.columns],
                        shares[x.columns],
                        at_whole,
                    )
                    for x in self._batches
                    if shares[x.columns].any()
                ]
            )

    def _uses_in(self, cell: int, places: Integers) -> _Uses:
        return _Uses(*self._sums.uses_in(cell, places))

    def _neighbours(self, uses: _Uses, own: slice, n_words: int) -> Any:
        places = uses.documents[own], uses.positions[own], uses.words[own]
        return self._sums.neighbours(*places, n_words)

    def _uses(self, side: int, part: Part) -> Ledger:
        tangent = self._tangent(side, part)
        uses, n_words = self._uses_in(part.cell, tangent.places), len(tangent.places)
        values = np.pad(tangent.of_neighbours, [(0, 0), (0, 1), (0, 0)]).astype(np.float32)
        values = values.reshape(-1, values.shape[2])
        sums, totals = np.empty((len(uses.words), values.shape[1])), np.empty(len(uses.words))

        def add(own: slice, advance: Advance) -> None:
            neighbours = self._neighbours(uses, own, n_words)
            sums[own], totals[own] = neighbours @ values, neighbours.sum(axis=1)

        current_executor().run.quiet()([partial(add, x) for x in uses.slices()], "", "", None)
        is_near = totals > 0
        documents, positions, words, weights = _Uses._make(x[is_near] for x in uses)
        of_word, scores = _centred(words, weights, sums[is_near], totals[is_near])
        shares = tangent.shares[words]
        of_uses = Ledger(
            np.full(len(words), part.cell),
            tangent.roles[words],
            tangent.places[words],
            documents,
            positions,
            positions + 1,
            np.ones(len(words)),
            shares * of_word,
            (scores + tangent.levels[words]) / shares[:, None],
            np.zeros(len(words)),
        )
        return Ledger.joined([of_uses, self._text(part.cell, tangent)])

    def _text(self, cell: int, tangent: Tangent) -> Ledger:
        documents, offsets = self.cells.periods[cell].documents, self.corpus.offsets
        sums, kept = self._sums.by_document(documents, tangent.of_rates)
        has_words = kept > 0  # one with no word of the vocabulary has no mean
        documents, sums, kept = documents[has_words], sums[has_words], kept[has_words]
        same = np.zeros(len(documents), np.int64)
        rows = _centred(same, self.cells.weights_in(cell)[has_words], sums, kept)
        spans = offsets[documents], offsets[documents + 1]
        return Ledger(same + cell, same + TEXT, same - 1, documents, *spans, kept, *rows, 0 * kept)

    def _neighbour_sums(self, uses: _Uses, weights: Values, n_words: int) -> Values:
        """Weighting, word, context. The last context stands for all other words."""
        sums = sum(weights[:, x] @ self._neighbours(uses, x, n_words) for x in uses.slices())
        return np.reshape(sums, (len(weights), n_words, -1))

    @cached_property
    def _in_whole_corpus(self) -> tuple[Integers, Values]:
        """The listed words, and each context's share of their neighbours."""
        listed = np.unique(np.concatenate([x.listed_places for x in self._batches]))
        uses = self._uses_in(WHOLE, listed)
        (sums,) = self._neighbour_sums(uses, uses.weights[None], len(listed))
        return listed, sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-30)

    def neighbours(self, side: int, part: Part, loadings: Values) -> pd.Series[Any]:
        """The slope is the mean of those at the two ends, the whole corpus and the cell."""
        ends = [self._tangent(side, part, at_whole) for at_whole in (False, True)]
        places, ledger = ends[0].places, self.ledger(side, part)
        uses, factors = self._uses_in(part.cell, places), loadings / ledger.shares
        rows = np.searchsorted(ledger.keys, (places[uses.words] << 32) + uses.documents)
        weights = np.array([uses.weights, uses.weights * factors[rows.clip(max=len(factors) - 1)]])
        (plain, loaded), (listed, usual) = (
            self._neighbour_sums(uses, weights, len(places)),
            self._in_whole_corpus,
        )
        gaps = loaded - loaded.sum(axis=1, keepdims=True) * usual[np.searchsorted(listed, places)]
        gaps = gaps[:, :-1] / plain.sum(axis=1, keepdims=True)
        text = ledger.roles == TEXT
        drifts = self._sums.counted(ledger.documents[text], (loadings / ledger.n_uses)[text])
        drifts -= loadings[text].sum() * self._sums.rates(WHOLE)
        parts = [
            (x.of_neighbours.mean(axis=2) * gaps).sum(axis=0) + x.of_rates.mean(axis=1) * drifts
            for x in ends
        ]
        return pd.Series(np.mean(parts, axis=0), self._sums.context_words, float)


def _centred(
    words: Integers, weights: Values, sums: Values, totals: Values
) -> tuple[Values, Values]:
    """Return each row's share of its word, and its mean less the word's."""
    shares = weights * totals / np.bincount(words, weights * totals)[words]
    scores = sums / totals[:, None]
    means = np.column_stack([np.bincount(words, shares * column) for column in scores.T])
    return shares, scores - means[words]
