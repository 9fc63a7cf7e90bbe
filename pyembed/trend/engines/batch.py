"""Some words' scores under the shared fit. Any smooth measure serves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pyembed._parallel import Advance
from pyembed.bias.intervals import Values
from pyembed.bias.slopes import numerical, through_unit_length
from pyembed.study.resampling import Purpose
from pyembed.study.shared import NUDGE, SharedFit, Words, require_smooth
from pyembed.study.solving import Solution
from pyembed.study.sums import WHOLE
from pyembed.study.tally import Flags
from pyembed.trend.engines.base import Engine, Rows, stacked
from pyembed.trend.ledger import SECOND_LIST
from pyembed.trend.matching import subgroup_numbers, used_words
from pyembed.trend.pooling import Terms
from pyembed.trend.scores import MOST_SHUFFLED, Integers

Fit = tuple[int, int, int]  # purpose, cell, number


class Scored(NamedTuple):
    """Of some columns."""

    values: dict[Fit, Values]  # side, column, part
    noise: dict[int, Values]  # cell -> the variance of those, whatever the clusters
    without: dict[int, Values]  # cell -> side, group word, column, part


class _Solved(NamedTuple):
    """What is kept of a cell, to find each use's part in it later."""

    chosen: Integers  # the words that it has
    pooling: Values  # term, chosen word
    known: Flags  # for each term
    solutions: list[Solution]  # of each fit, without their noise and shifts


class Tangent(NamedTuple):
    """How a list's value in one cell depends on the text, to first order."""

    places: Integers  # of the words in the study, rising
    roles: Integers
    shares: Values  # of each word in its role
    levels: Values  # word, fit -> how far the word's move takes the value
    of_neighbours: Values  # word, context, fit
    of_rates: Values  # context, fit

    @classmethod
    def summed(cls, parts: Sequence[Tangent]) -> Tangent:
        """Every batch has the groups' words."""
        *by_word, _ = map(np.concatenate, zip(*parts, strict=True))
        places, firsts, rows = np.unique(by_word[0], return_index=True, return_inverse=True)
        sums = [np.zeros((len(places), *column.shape[1:])) for column in by_word[2:]]
        for total, column in zip(sums, by_word[2:], strict=True):
            for row, own in zip(rows, column, strict=True):
                total[row] += own
        roles, (shares, levels, of_neighbours) = by_word[1][firsts], sums
        shares /= np.bincount(roles, shares)[roles]
        return cls(
            places, roles, shares, levels, of_neighbours, np.sum([x.of_rates for x in parts], 0)
        )


class Batch:
    """Some of the columns, together with the group words."""

    def __init__(self, engine: Engine, study: SharedFit, every: list[str], own: slice) -> None:
        self._engine, self._question, self._study = engine, engine.question, study
        self.columns, columns = own, every[own]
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
        by_fit = self._values([self._as_rows(x, self._is_asked) for x in self._whole])
        self.whole_scores = by_fit.mean(axis=0)  # side, column, part
        is_listed = np.isin(
            np.array([*columns, *self._question.group_words], object), self._question.words
        )
        self.listed_places = distinct[self._pooling[is_listed].any(axis=0)]
        self._solved: dict[int, _Solved] = {}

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

    def scored(self, counts: Values, checks: bool, advance: Advance) -> Scored:
        study = self._study
        found = Scored({}, {}, {})
        for cell in np.flatnonzero(study.has_text).tolist():
            self._score_cell(cell, counts, found)
            advance(1)
        subgroups = subgroup_numbers(study)
        for subgroup in np.unique(subgroups) if checks else ():
            cells = np.flatnonzero(study.has_text & (subgroups == subgroup)).tolist()
            if study.n_fits > 1 and 1 < len(cells) <= MOST_SHUFFLED:
                found.values.update(self._shuffled(cells))
            found.values.update(self._separate(cells))
        self._words.release()
        return found

    def _score_cell(self, cell: int, counts: Values, found: Scored) -> None:
        study = self._study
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
        kept = [x._replace(noise=x.noise[:0].copy(), shifts=x.shifts[:0].copy()) for x in solutions]
        self._solved[cell] = _Solved(chosen, pooling, known, kept)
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

    def tangent(
        self, cell: int, side: int, slopes: Values, roles: Integers, shares: Values, at_whole: bool
    ) -> Tangent:
        """For each column: the value's `slopes` in its scores, its role, and its share of that."""
        (chosen, pooling, known, solutions), sums = self._solved[cell], self._study.sums
        has = np.asarray(pooling.any(axis=1))
        for number, own in enumerate(self._groups, SECOND_LIST + 1):
            roles, shares = np.append(roles, np.full(len(own), number)), np.append(shares, has[own])
        by_term = shares[:, None] * pooling
        is_own = by_term.any(axis=0)
        words, rates = chosen[is_own], sums.rates(WHOLE if at_whole else cell)
        levels, tangents = [], []
        for fit, (solution, whole) in enumerate(zip(solutions, self._whole, strict=True)):
            first, last = (
                pooling[:, is_own].T @ self._folded(self._in_vectors(x, known, side, slopes), has)
                for x in (whole, self._of_terms(pooling, solution, whole)[0])
            )
            start, anchors = self._words.vectors[fit, words], solution.anchors[is_own]
            moved = (first + last) / 2 * (anchors - start) + last * solution.steps[is_own]
            point, own = (start, first) if at_whole else (anchors, last)
            levels.append(moved.sum(axis=1))
            tangents.append(self._words.solvers[fit].tangent(words, point, rates, own))
        of_neighbours, of_rates = (np.stack(x, axis=-1) for x in zip(*tangents, strict=True))
        return Tangent(
            self._words.places[words],
            roles[by_term.argmax(axis=0)][is_own],
            by_term.sum(axis=0)[is_own],
            np.column_stack(levels),
            of_neighbours,
            of_rates.sum(axis=0),
        )

    def _folded(self, slopes: Values, has: Flags) -> Values:
        """A group word that the cell lacks moves with the rest, as in `_of_terms`."""
        for own in self._groups:
            slopes[own[has[own]]] += slopes[own[~has[own]]].sum(axis=0) / has[own].sum()
        return slopes

    def _in_vectors(self, vectors: Values, known: Flags, side: int, weights: Values) -> Values:
        """Term, dimension -> the slope of the columns' scores, summed with these `weights`."""
        question, first = self._question, self._groups[0][0]
        formula = question.measure.slopes or partial(numerical, question.measure.of_words)
        places = {x: at for at, x in enumerate(question.group_words, first) if known[at]}
        others = [np.array([places[x] for x in own]) for own in question.groups_in(places).values()]
        rows, found, group = question.prepared(vectors), np.zeros(vectors.shape), others.pop(side)
        targets = np.flatnonzero(weights.any(axis=1) & known[:first])
        for other in others or [group[:0]]:
            parts = formula(rows[targets], rows[group], rows[other], weights[targets])
            np.add.at(found, np.concatenate([targets, group, other]), np.concatenate(parts))
        found /= max(len(others), 1)
        return through_unit_length(found, vectors) if question.request.normalize else found

    def _shuffled(self, cells: list[int]) -> Iterator[tuple[Fit, Values]]:
        random = np.random.default_rng(self._study.settings["seed"])
        for number, moves in enumerate(self._words.dealt(cells, random)[1:]):
            start, slopes = self._slopes(self._whole[0], self._pooling @ moves, self._is_asked)
            for cell, slope in zip(cells, slopes, strict=True):
                yield (Purpose.SHUFFLE, cell, number), start + slope

    def _separate(self, cells: list[int]) -> Iterator[tuple[Fit, Values]]:
        """In the check's own fits, and of the words that all of those have."""
        checks = self._study.checks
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
