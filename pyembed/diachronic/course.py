"""One line of a trend: a subject's value in each period, with its intervals."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pyembed.bias.formulas import Matrix
from pyembed.bias.intervals import WORD_DRAWS, Estimate, Interval, Values, percentile_interval
from pyembed.bias.question import Question
from pyembed.diachronic.results import Fit, Series

Rows = Sequence[NDArray[np.int64]]


@dataclass(frozen=True)
class Scored:
    """A series, scored towards one group."""

    question: Question
    series: Series
    side: str

    def of(self, fit: Fit) -> Matrix:
        return self.question.scores(fit.vectors, self.side)

    @cached_property
    def estimates(self) -> list[Matrix]:
        return list(map(self.of, self.series.fits))

    @cached_property
    def replicates(self) -> list[list[Matrix]]:
        return [list(map(self.of, fits)) for fits in self.series.replicates]

    @property
    def keys(self) -> dict[str, str]:
        by = {} if self.series.label is None else {"by": self.series.label}
        return by | ({"group": self.side} if self.question.request.named else {})

    def courses(self) -> Iterator[Course]:
        return (Course(self, *each) for each in self.question.subjects.items())


@dataclass(frozen=True)
class Course:
    scored: Scored
    name: str
    lists: Rows

    @property
    def keys(self) -> dict[str, str]:
        return {**self.scored.keys, "targets": self.name}

    @cached_property
    def values(self) -> list[float]:
        return [self.scored.question.value(x, self.lists) for x in self.scored.estimates]

    @property
    def change(self) -> float:
        return self.values[-1] - self.values[0]

    def shift(self, start: Matrix, end: Matrix) -> float:
        return self.scored.question.shift(start, end, self.lists)

    @cached_property
    def change_at_equal_size(self) -> float:
        scored, end = self.scored, self.scored.series.larger_end
        shifts = [self.shift(scored.estimates[end], scored.of(cut)) for cut in scored.series.cuts]
        if np.isnan(shifts).all():
            return math.nan
        return self.change + float(np.nanmean(shifts)) * (1 if end else -1)

    def intervals(self, method: str, level: float, seed: int) -> tuple[list[Interval], Interval]:
        """Return one for each period, and that of the change."""
        if method == "words":
            draws = self._word_draws(seed)
            each = zip(self.values, draws, strict=True)
            change = percentile_interval(self.change, draws[-1] - draws[0], level)
            return [percentile_interval(*pair, level) for pair in each], change
        # Shifts rather than values, so that a word missing from a replicate does not move the list.
        scored = self.scored
        parts = self.values, scored.estimates, scored.replicates, scored.series.periods.n_units
        estimates = [
            Estimate.of(value, [self.shift(full, x) for x in replicates], method, n_units)
            for value, full, replicates, n_units in zip(*parts, strict=True)
        ]
        rival = math.nan if method == "seeds" else self.change_at_equal_size
        change = estimates[-1].minus(estimates[0]).interval(level, rival)
        return [each.interval(level) for each in estimates], change

    def _word_draws(self, seed: int) -> Values:
        """The same words are drawn in every period, so that the change is paired."""
        random, value = np.random.default_rng(seed), self.scored.question.value
        draws = [[random.choice(x, len(x)) for x in self.lists] for _ in range(WORD_DRAWS)]
        return np.array([[value(scores, x) for x in draws] for scores in self.scored.estimates])
