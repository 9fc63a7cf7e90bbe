"""The words' scores in every fit of a study. A trend keeps them, and needs no vectors again."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed.bias.intervals import Values, known_mean
from pyembed.bias.question import Question
from pyembed.study.resampling import Purpose

Integers = NDArray[np.int64]
WELL_ATTESTED = 50  # uses; Garg et al. leave out rarer words
MOST_SHUFFLED = 60  # periods of a shared fit, whose sums must all be in memory for that


@dataclass(frozen=True, eq=False)
class Scores:
    """A cell is a row of the trend's `periods`: a period of the corpus, or of one subgroup.

    The columns are the target words and then the control words. A score is NaN where a fit lacks
    the word, or its cell does not use it. It has several parts, since some measures need more of a
    word than its score, which is the first.
    """

    sides: list[str]  # the groups that a positive score can point to
    targets: list[str]
    group_words: list[str]
    lists: dict[str, Integers]  # a target list's name -> its columns
    controls: Integers  # set, target -> the column of a word of like frequency
    strata: Integers  # cell -> a number that it shares with those resampled with it
    fits: Integers  # fit -> purpose, cell, number, and for a cut its tokens
    values: Values  # side, fit, column, part
    # side, group word, cell, column, part -> how the score moves without that group word. After
    # the last word come all the rare ones together.
    without_group_word: NDArray[np.float32]
    counts: Values  # cell, target or group word; NaN where it is not used
    neighbours_kept: Values  # cell, target -> the share that another seed keeps
    baselines: Values | None = None  # side, column, part -> an encoder's score in neutral sentences
    fills_gaps: bool = False  # whether a list's value allows for the words that a cell lacks

    @classmethod
    def of_columns(
        cls, question: Question, columns: list[str], controls: list[list[str]], **arrays: Any
    ) -> Scores:
        place = {word: column for column, word in enumerate(columns)}
        sets = np.array([[place[word] for word in each] for each in controls], np.int64)
        return cls(
            sides=question.sides,
            targets=question.target_words,
            group_words=question.group_words,
            lists={
                name: np.array([place[x] for x in own]) for name, own in question.targets.items()
            },
            controls=sets.reshape(len(controls), len(question.target_words)),
            **arrays,
        )

    def fits_of(self, cell: int, purpose: Purpose) -> Integers:
        """In the order of their numbers."""
        return self._fits_by_cell.get((int(purpose), cell), np.zeros(0, np.int64))

    @cached_property
    def whole_fits(self) -> Integers:
        return np.flatnonzero(self.fits[:, 0] == Purpose.WHOLE)

    def estimates(self, side: int, cell: int, columns: Integers, averaged: bool) -> Values:
        """The scores that a cell's estimates rest on: the mean of its halves, or its whole fit."""
        for purpose in (Purpose.REPLICATE, Purpose.WHOLE) if averaged else (Purpose.WHOLE,):
            scores = self.of(side, self.fits_of(cell, purpose), columns)
            if not np.isnan(scores).all():
                break
        return np.asarray(known_mean(scores, 0))

    def of(self, side: int, fits: Integers, columns: Integers) -> Values:
        """Fit, set, word, part -> score, for `columns` that have a row for each set."""
        return np.asarray(self.values[side, fits[:, None, None], columns])

    @cached_property
    def _fits_by_cell(self) -> dict[tuple[int, int], Integers]:
        table = pd.DataFrame(self.fits[:, :3], columns=["purpose", "cell", "number"])
        groups = table.sort_values("number", kind="stable").groupby(["purpose", "cell"]).groups
        return {key: rows.to_numpy(np.int64) for key, rows in groups.items()}  # type: ignore[misc]
