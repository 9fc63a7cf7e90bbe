"""Scores that came from elsewhere, one for each document or use. Their errors are exact sums."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pyembed.bias.intervals import Values
from pyembed.bias.wordlists import USED_ELSEWHERE, Dropped, dropped_table
from pyembed.regression.least_squares import adding
from pyembed.study.cells import Cells
from pyembed.study.design import Resampling
from pyembed.study.periods import period_name
from pyembed.study.resampling import Purpose
from pyembed.study.tally import Tally
from pyembed.trend.engines.uses_source import ScoredUses, UsesSource
from pyembed.trend.examples import COLUMNS
from pyembed.trend.inference import Inference
from pyembed.trend.ledger import LEAST_SHARE_OF_NOISE, rows_of_documents
from pyembed.trend.scores import Integers, Scores
from pyembed.trend.tables import beside_unadjusted, trend_tables, typed

SANDWICH = "sandwich"  # the name of its intervals
FEWEST_USES = 5  # of a word in a cell, where a list has several
_MOST_REPLICATES, _FEWEST_SHARES = (
    20_000,
    100,
)  # over all cells and words; beyond, clusters are pooled


class Given(NamedTuple):
    scored: ScoredUses  # whose terms are places in `words`
    words: list[str]
    lists: dict[str, list[str]]


def given_trend(
    cells: Cells, given: Given, settings: dict[str, Any], adjusted: Cells | None
) -> dict[str, Any]:
    """Return the fields of a trend. `adjusted` are the same cells at one mix."""
    fields = _fields(cells, given, settings)
    if adjusted is None:
        return fields
    unadjusted, fields = fields["_source"], _fields(adjusted, given, settings)
    beside_unadjusted(fields, unadjusted.inference)
    fields["_source"].unadjusted = unadjusted
    return fields


def _fields(cells: Cells, given: Given, settings: dict[str, Any]) -> dict[str, Any]:
    scored, words, lists = given
    n_shares = _n_shares(cells, len(words))
    resampling = Resampling(SANDWICH, n_shares + len(cells.periods), True, cells.is_clustered)
    tally = Tally.of(cells, np.zeros(0, np.int64), [], settings, resampling)
    settings = {**settings, **tally.settings, "groups": [], "common_words": False}
    shares, fewest = (
        cells.shares(n_shares, settings["seed"]),
        FEWEST_USES if max(map(len, lists.values())) > 1 else 1,
    )
    firsts = np.searchsorted(scored.drawn.documents, np.arange(len(cells.corpus) + 1))
    fits, values, counts = [], [], []
    for cell in range(len(cells.periods)):
        found = _Cell(cells, cell, scored, firsts, len(words), fewest)
        shifts = (
            found.shifts(shares, n_shares + len(cells.periods))
            if tally.periods.n_units[cell] > 1
            else {}
        )
        fits += [(Purpose.WHOLE, cell, 0, 0), *((Purpose.REPLICATE, cell, x, 0) for x in shifts)]
        values += [found.means, *(found.means + shift for shift in shifts.values())]
        counts.append(found.counts)
    n_cells, place = len(counts), {word: column for column, word in enumerate(words)}
    means = np.array(
        [own for fit, own in zip(fits, values, strict=True) if fit[0] == Purpose.WHOLE]
    )
    scores = Scores(
        sides=["a"],
        targets=words,
        group_words=[],
        lists={name: np.array([place[x] for x in own]) for name, own in lists.items()},
        controls=np.zeros((0, len(words)), np.int64),
        strata=tally.strata,
        fits=np.array(fits, np.int64),
        values=np.array(values)[None, ..., None],
        without_group_word=np.zeros((1, 1, n_cells, len(words), 1), np.float32),
        counts=np.where(np.isnan(means), np.nan, counts),
        neighbours_kept=np.full(means.shape, np.nan),
        fills_gaps=True,
    )
    source = UsesSource(inference := Inference(scores, tally.periods, settings), cells, scored)
    tables = trend_tables(inference, pd.DataFrame(counts, columns=words), source)
    tables["periods"], tables["dropped"] = (
        tally.periods,
        _dropped(scores, tally.periods, means, fewest),
    )
    keys = list(tally.periods.filter(["by"]))
    tables["top_words"] = pd.DataFrame(columns=[*keys, "period", "rank", "word", "score"])
    tables["passages"] = pd.DataFrame(columns=[*keys, *COLUMNS])
    fields = {"word_lists": lists, "settings": settings, "resampled": tally.resampled}
    return (
        {name: typed(x) for name, x in tables.items()}
        | fields
        | {"_scores": scores, "_source": source}
    )


def _n_shares(cells: Cells, n_words: int) -> int:
    n_units = max(len(np.unique(grouping)) for grouping in cells.groupings)
    if cells.groupings[1:]:
        n_units = len(cells.corpus)
    n_pairs = sum(len(np.unique(cells.groupings[0][x.documents])) for x in cells.periods)
    cells_a_unit = n_pairs / len(np.unique(cells.groupings[0]))
    return min(n_units, max(int(_MOST_REPLICATES / n_words / max(cells_a_unit, 1)), _FEWEST_SHARES))


class _Cell:
    def __init__(
        self,
        cells: Cells,
        cell: int,
        scored: ScoredUses,
        firsts: Integers,
        n_words: int,
        fewest: int,
    ) -> None:
        rows, owners = rows_of_documents(firsts, cells.periods[cell].documents)
        drawn, scores = scored.drawn.take(rows), scored.scores[rows, 0]
        weights, words = drawn.weights * cells.weights_in(cell)[owners], drawn.terms
        self._shares = weights / np.bincount(words, weights)[words]
        self.counts = np.bincount(words, minlength=n_words)
        is_known = self.counts >= fewest
        if scored.is_labelled is not None:
            is_known &= np.bincount(words, scored.is_labelled[rows], n_words) > 1
        self.means = np.where(is_known, np.bincount(words, self._shares * scores, n_words), np.nan)
        self._cell, self._words, self._documents = cell, words, drawn.documents
        self._influences = self._shares * (scores - self.means[words])
        noise = 0 if scored.noise is None else scored.noise[rows]
        self._least = LEAST_SHARE_OF_NOISE * np.bincount(words, self._shares**2 * noise, n_words)

    def shifts(self, ways: Integers, n_numbers: int) -> dict[int, Values]:
        """Each share's influence on each word, by its number among all the ways'.

        The cell has one more number of its own, for what its labels may be too few to show.
        """
        found: dict[int, Values] = {}
        for way, of_documents in enumerate(ways if len(self._words) else ()):
            numbers, units = np.unique(of_documents[self._documents], return_inverse=True)
            by_word = (np.arange(len(units)), self._words), (len(units), len(self.means))
            sums, shares = (
                (adding(units) @ sparse.csr_array((x, by_word[0]), by_word[1])).toarray()
                for x in (self._influences, self._shares)
            )
            # As in `Solver._residuals`. A word in one share alone has no error.
            rest = np.minimum(1 - shares, 1 - 2 * shares + (shares**2).sum(axis=0))
            shifts = -sums / np.sqrt(np.where(rest > 1e-9, rest, np.nan))
            found |= dict(zip((way * n_numbers + numbers).tolist(), shifts, strict=True))
            if (unseen := self._least - (shifts**2).sum(axis=0)).max() > 0:
                found[(way + 1) * n_numbers - 1 - self._cell] = np.sqrt(np.maximum(unseen, 0))
        return found


def _dropped(scores: Scores, periods: pd.DataFrame, means: Values, fewest: int) -> pd.DataFrame:
    names = np.array(
        list(map(period_name, periods.period, periods.get("by", [None] * len(periods))))
    )
    dropped, has_text = [], (periods.n_units > 0).to_numpy()
    for name, columns in scores.lists.items() if fewest > 1 else ():
        for column in columns:
            if (is_lacking := np.isnan(means[:, column]) & has_text).any():
                reason = f"seen fewer than {fewest} times in {', '.join(names[is_lacking])}"
                elsewhere = USED_ELSEWHERE * bool((~is_lacking & has_text).any())
                dropped.append(Dropped(scores.targets[column], name, reason + elsewhere))
    return dropped_table(dropped)
