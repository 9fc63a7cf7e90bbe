"""Estimates and intervals for weighted sums of cells, which every question comes down to."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyembed.bias.intervals import Interval, Values
from pyembed.bias.measures import Measure, measure_named
from pyembed.trend.scores import Integers, Scores
from pyembed.trend.statistic import Statistic, WordEffects
from pyembed.trend.variance import VARIANCES, Cell, Part, Result, Variance


class Term(NamedTuple):
    subject: str  # what gets one value: a target list, or WEAT's two
    cell: int
    weight: float


class Contrast(NamedTuple):
    keys: dict[str, Any]  # name its row
    side: int
    terms: list[Term]


@dataclass(frozen=True, eq=False)
class Inference:
    scores: Scores
    periods: pd.DataFrame
    settings: dict[str, Any]
    per_word: bool = False
    adjusted: bool = False  # whether what the control words did is subtracted
    _cells: dict[Any, Cell] = field(default_factory=dict, init=False)
    _statistics: dict[Any, Statistic] = field(default_factory=dict, init=False)

    @cached_property
    def measure(self) -> Measure:
        return measure_named(self.settings["measure"])

    @cached_property
    def variance(self) -> Variance:
        return VARIANCES[self.settings["interval"]](self.scores, self.periods, self.settings)

    @cached_property
    def subjects(self) -> dict[str, list[Integers]]:
        """What gets one value, with the columns of each list behind it."""
        lists = self.scores.lists
        if self.measure.n_lists == 2 and not self.per_word:
            return {" against ".join(lists): list(lists.values())}
        return {name: [columns] for name, columns in lists.items()}

    def words_of(self, subject: str) -> list[str]:
        return [self.scores.targets[x] for x in np.concatenate(self.subjects[subject]).tolist()]

    def has_estimate(self, side: int, subject: str, cell: int) -> bool:
        statistic = self._statistic(side, subject)
        values = statistic(self.scores.estimates(side, cell, statistic.columns, averaged=False))
        return not np.isnan(values).all()

    def _statistic(self, side: int, subject: str) -> Statistic:
        if (side, subject) not in self._statistics:
            lists = self.subjects[subject]
            columns = np.concatenate(lists)[None]
            if self.adjusted:
                columns = np.vstack([columns, self.scores.controls[:, columns[0]]])
            is_used = np.ones(columns.shape[1], bool)
            found = Statistic(self.measure, columns, len(lists[0]), is_used, self.per_word)
            if self.scores.fills_gaps and not self.per_word:
                scores = self.scores.of(side, self.scores.whole_fits, columns)
                if np.isnan(scores).any():
                    found = replace(found, effects=WordEffects.of(scores, found.lists))
            self._statistics[side, subject] = found
        return self._statistics[side, subject]

    def parts(self, contrast: Contrast) -> list[Part]:
        """Subgroups that use different words are compared on the shared."""
        side, parts = contrast.side, []
        statistics = {term.subject: self._statistic(side, term.subject) for term in contrast.terms}
        if self.settings["common_words"] == "within":
            for subject, own in statistics.items():
                scores = [
                    self.scores.estimates(side, x.cell, own.columns, False) for x in contrast.terms
                ]
                statistics[subject] = replace(own, is_used=~np.isnan(np.sum(scores, 0)[0, :, 0]))
        for term in contrast.terms:
            statistic = statistics[term.subject]
            key = side, term.subject, term.cell, statistic.is_used.tobytes()
            if key not in self._cells:
                self._cells[key] = self.variance.cell(side, term.cell, statistic)
            parts.append(Part(*term, statistic, self._cells[key]))
        return parts

    def result(self, contrast: Contrast) -> Result:
        return self.variance.result(contrast.side, self.parts(contrast))

    def interval(self, result: Result, level: float | None = None) -> Interval:
        return self.variance.interval(result, level or self.settings["level"])

    def baseline(self, contrast: Contrast) -> Values:
        """The estimate, had every word the score that an encoder gives it in neutral sentences."""
        assert self.scores.baselines is not None
        neutral, total = self.scores.baselines[contrast.side], np.zeros(1)
        for part in self.parts(contrast):
            scores = np.where(np.isnan(part.found.scores), np.nan, neutral[part.statistic.columns])
            total = total + part.weight * part.statistic(scores)
        return total
