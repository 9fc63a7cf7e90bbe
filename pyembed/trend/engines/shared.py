"""Scores from the shared fit. Any smooth measure serves, since its slopes are taken numerically."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyembed._parallel import Advance, one_blas_thread, progress_bar
from pyembed.bias.intervals import Values
from pyembed.bias.question import Question, Request
from pyembed.bias.scoring import most_tied
from pyembed.study.resampling import Purpose
from pyembed.study.shared import NUDGE, WORDS_AT_ONCE, SharedFit, Words, require_smooth
from pyembed.study.solving import Solution, clear_part
from pyembed.study.tally import Flags
from pyembed.trend.controls import SETS, control_lists
from pyembed.trend.engines.base import Engine, Rows, neighbours_kept, stacked
from pyembed.trend.matching import subgroup_numbers, used_words
from pyembed.trend.pooling import Terms
from pyembed.trend.scores import MOST_SHUFFLED, Integers, Scores
from pyembed.vectors.embedding import Embedding
from pyembed.wordlists.patterns import forms_of

_CONTROL_WORDS = 50  # about, in all their sets
_TOP_CANDIDATES = 30  # for each group, by the whole corpus

Fit = tuple[int, int, int]  # purpose, cell, number


class _Scored(NamedTuple):
    """Of some columns."""

    values: dict[Fit, Values]  # side, column, part
    noise: dict[int, Values]  # cell -> the variance of those, whatever the clusters
    without: dict[int, Values]  # cell -> side, group word, column, part
    whole: Values  # in the whole corpus


class SharedEngine(Engine):
    cells: SharedFit
    usual_common_words = False

    def _question(self, request: Request) -> Question:
        require_smooth(question := super()._question(request))
        return question

    def score(self, progress: bool) -> Scores:
        study, question = self.cells, self.question
        targets, group_words = question.target_words, question.group_words
        n_sets = min(max(_CONTROL_WORDS // len(targets), 1), SETS) * study.settings["checks"]
        controls = control_lists(study, question, n_sets)
        columns = list(dict.fromkeys([*targets, *(word for words in controls for word in words)]))
        listed = Terms(study, [*targets, *group_words])
        counts = np.where(
            used_words(study, listed.has(), self.common_words), listed.counts(), np.nan
        )
        batches = [columns[at : at + WORDS_AT_ONCE] for at in range(0, len(columns), WORDS_AT_ONCE)]
        n_steps = len(batches) * int(study.has_text.sum())
        with progress_bar("Scoring", "periods", progress, n_steps) as bar, one_blas_thread():
            found = [_Batch(self, batch).scored(counts, bar.update) for batch in batches]
        values = {fit: np.hstack([x.values[fit] for x in found]) for fit in found[0].values}
        whole = np.hstack([x.whole for x in found])
        shape = len(whole), len(group_words) + 1, len(counts), *whole.shape[1:]
        without = np.full(shape, np.nan, np.float32)
        for cell in found[0].without:
            without[:, :, cell] = np.concatenate([x.without[cell] for x in found], axis=2)
            if not question.measure.is_mean:
                noise = np.hstack([x.noise[cell] for x in found])[:, : len(targets)]
                values[Purpose.ANCHOR, cell, 0] = _anchors(
                    values[Purpose.WHOLE, cell, 0], whole, noise
                )
        kept = np.full(len(targets), np.nan)
        if study.n_fits > 1:
            kept = neighbours_kept(study.whole_embedding(0), study.whole_embedding(1), targets)
        return Scores.of_columns(
            question,
            columns,
            controls,
            strata=study.strata.astype(np.int64),
            fits=np.array([(*fit, 0) for fit in values], np.int64),
            values=np.stack(list(values.values()), axis=1),
            without_group_word=without,
            counts=counts,
            neighbours_kept=np.tile(kept, (len(counts), 1)),
            fills_gaps=not self.common_words,
        )

    def embeddings(self) -> Iterable[tuple[int, Embedding]]:
        study = self.cells
        tied = most_tied(study.whole_embedding(), self.question, _TOP_CANDIDATES)
        grouped = [form for term in self.question.group_words for form in forms_of(term)]
        places = np.unique(study.places_of([*(word for _, _, word, _ in tied), *grouped]))
        return study.solved(np.flatnonzero(study.has_text).tolist(), places[places >= 0]).items()

    def coherence(self, seed: int) -> pd.DataFrame:
        return self._coherence_in(self.cells.whole_embedding(), {"period": "all"}, seed)


def _anchors(scores: Values, whole: Values, noise: Values) -> Values:
    """Keep as much of the words' moves as stands out from the noise, as `Solver.estimated` does."""
    moves = scores - whole
    signal = np.nansum(moves[:, : noise.shape[1]] ** 2, axis=1, keepdims=True)
    return np.asarray(whole + clear_part(signal, np.nansum(noise, axis=1, keepdims=True)) * moves)


class _Batch:
    """Some of the columns, together with the group words."""

    def __init__(self, engine: SharedEngine, columns: list[str]) -> None:
        self._engine, self._question, study = engine, engine.question, engine.cells
        self._terms = Terms(study, [*columns, *self._question.group_words])
        self._used = used_words(study, self._terms.has(), engine.common_words)
        places = study.places_of(self._terms.forms)
        self._is_kept, self._counts = places >= 0, study.counts_of(self._terms.forms)
        distinct, self._rows = np.unique(places[self._is_kept], return_inverse=True)
        self._words = Words(study, distinct, study.n_fits)
        # Term, word -> its weight in the term's vector.
        self._pooling = self._pooling_of(self._is_kept, study.totals[places])
        self._whole = self._pooling @ self._words.vectors
        ends = np.cumsum([len(columns), *map(len, self._question.groups.values())])
        self._groups = [np.arange(first, end) for first, end in pairwise(ends)]
        self._is_asked = np.asarray(self._used.any(axis=0))
        rows = self._as_rows(self._whole[0], self._is_asked)
        require_smooth(self._question, rows.columns, rows.groups)
        self._n_parts = stacked([rows.scores(self._question)]).shape[-1]

    def _pooling_of(self, has: Flags, counts: Integers) -> Values:
        """`has` and `counts` are for each form."""
        shares = self._terms.shares_of_forms(has, counts)
        pooling = np.zeros((len(shares), len(self._words.places)))
        np.add.at(pooling.T, self._rows[has[self._is_kept]], shares.T)
        return pooling

    def _as_rows(self, vectors: Values, known: Flags) -> Rows:
        return Rows.of(self._question, known, vectors[known])

    def _values(self, rows: Sequence[Rows], without: Sequence[str] = ()) -> Values:
        """Row, side, column, part."""
        return np.swapaxes(
            stacked([x.scores(self._question, without) for x in rows], self._n_parts), 0, 1
        )

    def _slopes(self, start: Values, moves: Values, known: Flags) -> tuple[Values, Values]:
        """Return the scores at `start`, and how far each of `moves` takes them to first order."""
        points = [start, *(start + NUDGE * move for move in moves)]
        values = self._values([self._as_rows(x, known) for x in points])
        return values[0], (values[1:] - values[0]) / NUDGE

    def scored(self, counts: Values, advance: Advance) -> _Scored:
        study = self._engine.cells
        whole = self._values([self._as_rows(x, self._is_asked) for x in self._whole]).mean(axis=0)
        found = _Scored({}, {}, {}, whole)
        for cell in np.flatnonzero(study.has_text).tolist():
            self._score_cell(cell, counts, found)
            advance(1)
        subgroups = subgroup_numbers(study)
        for subgroup in np.unique(subgroups):
            cells = np.flatnonzero(study.has_text & (subgroups == subgroup)).tolist()
            if study.settings["checks"] and study.n_fits > 1 and 1 < len(cells) <= MOST_SHUFFLED:
                found.values.update(self._shuffled(cells))
            found.values.update(self._separate(cells))
        return found

    def _score_cell(self, cell: int, counts: Values, found: _Scored) -> None:
        study = self._engine.cells
        with_shares = study.n_fits > 1 and study.periods.n_units[cell] > 1
        chosen, solutions = self._words.estimated(cell, with_shares)
        has = self._is_kept.copy()
        has[has] = np.isin(self._rows, chosen)
        pooling = self._pooling_of(has, self._counts[cell])[:, chosen] * self._used[cell, :, None]
        known = np.asarray(pooling.any(axis=1))
        by_fit = [
            self._of_terms(pooling, x, whole)
            for x, whole in zip(solutions, self._whole, strict=True)
        ]
        for own in self._groups:
            known[own] = known[own].any() & self._is_asked[own]
        estimates, slopes = [], []
        for anchors, moves in by_fit:
            start, own_slopes = self._slopes(anchors, moves, known)
            estimates.append(start + own_slopes[0])
            slopes.append(own_slopes[1:])
        estimate, n_runs = np.mean(estimates, axis=0), len(solutions[0].noise)
        noise, shifts = np.split(np.mean(slopes, axis=0), [n_runs])
        found.noise[cell], found.values[Purpose.WHOLE, cell, 0] = (noise**2).sum(axis=0), estimate
        blocks = study.sums.blocks(cell)
        numbers = ((blocks.ways - 1) * study.settings["replicates"] + blocks.numbers)[
            blocks.ways > 0
        ]
        for number, shift in zip(numbers.tolist(), shifts, strict=False):
            found.values[Purpose.REPLICATE, cell, number] = estimate + shift
        for number, own_estimate in enumerate(estimates if len(estimates) > 1 else ()):
            found.values[Purpose.RESEED, cell, number] = own_estimate
        anchors, moves = by_fit[0]
        rows = [self._as_rows(x, known) for x in (anchors, anchors + NUDGE * moves[0])]
        fewer = np.array([self._values(rows, x) for x in self._engine.left_out(cell, counts)])
        without = fewer[:, 0] + (fewer[:, 1] - fewer[:, 0]) / NUDGE - estimates[0]
        found.without[cell] = np.swapaxes(without, 0, 1)

    def _of_terms(
        self, pooling: Values, solution: Solution, whole: Values
    ) -> tuple[Values, Values]:
        """Return the terms' anchors, and their step, noise and shifts as one array of moves.

        A group word that the cell lacks moves as the rest of its group does. Leaving it out would
        move the group's mean.
        """
        moves = pooling @ np.concatenate([solution.steps[None], solution.noise, solution.shifts])
        anchors, has = pooling @ solution.anchors, np.asarray(pooling.any(axis=1))
        for own in self._groups:
            if len(present := own[has[own]]) and len(absent := own[~has[own]]):
                anchors[absent] = whole[absent] + (anchors - whole)[present].mean(axis=0)
                moves[:, absent] = moves[:, present].mean(axis=1, keepdims=True)
        return anchors, moves

    def _shuffled(self, cells: list[int]) -> Iterator[tuple[Fit, Values]]:
        random = np.random.default_rng(self._engine.cells.settings["seed"])
        for number, moves in enumerate(self._words.dealt(cells, random)[1:]):
            start, slopes = self._slopes(self._whole[0], self._pooling @ moves, self._is_asked)
            for cell, slope in zip(cells, slopes, strict=True):
                yield (Purpose.SHUFFLE, cell, number), start + slope

    def _separate(self, cells: list[int]) -> Iterator[tuple[Fit, Values]]:
        """In the check's own fits, and of the words that all of those have."""
        checks = self._engine.cells.checks
        fits = [(cell, fit) for cell in cells for fit in checks.fits_of(cell, Purpose.SEPARATE)]
        if not fits:
            return
        reader = self._terms.reader(checks)
        read = [reader(fit) for _, fit in fits]
        known = np.all(
            [has & self._used[cell] for (has, _), (cell, _) in zip(read, fits, strict=True)], 0
        )
        values = self._values([Rows.of(self._question, known, x[known[has]]) for has, x in read])
        for (cell, fit), own in zip(fits, values, strict=True):
            yield (Purpose.SEPARATE, cell, int(checks.table.number[fit])), own
