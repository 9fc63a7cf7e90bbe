"""A cell's estimate as a sum over its documents, for the questions that look inside the cells.

The estimate is a base plus one weighted mean for each role: the target list, each group's words
and, in a shared fit, the whole text, whose word frequencies set the negatives.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd

from pyembed.bias.intervals import Values
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.days import moments
from pyembed.corpus.ranges import joined_ranges
from pyembed.regression.least_squares import adding
from pyembed.study.cells import Cells
from pyembed.study.resampling import Purpose
from pyembed.trend.inference import Contrast, Inference, Term
from pyembed.trend.scores import Integers
from pyembed.trend.variance import Part

Kept = TypeVar("Kept")
# Roles. The second list is WEAT's, and the groups follow it.
TARGETS, SECOND_LIST, TEXT = 0, 1, -1
# Of the variance expected from labels, what an error keeps where they are too few to show it.
LEAST_SHARE_OF_NOISE = 0.5
GONE = (
    "This question needs the texts, which a saved study or result does not keep. Make the result "
    "again; from a study that `read_study` was given the corpus for, that trains nothing."
)
NEEDS_DOCUMENTS = (
    "Separate fits and ready embeddings do not know what each document adds to a score. Use the "
    "shared fit, which is the default, or a model that scores each use."
)


class Ledger(NamedTuple):
    """A row is a use, or all of a word's uses in one document."""

    cells: Integers
    roles: Integers
    words: Integers  # places in the source's words; -1 for the whole text
    documents: Integers
    starts: Integers  # of the use, or of the first one
    ends: Integers
    n_uses: Values  # that the row stands for
    shares: Values  # of its role in its cell
    scores: Values  # row, seed
    noise: Values  # the variance that the choice of labels is expected to add to a corrected score

    @classmethod
    def joined(cls, ledgers: Iterable[Ledger]) -> Ledger:
        return cls(*map(np.concatenate, zip(*ledgers, strict=True)))

    def take(self, which: Any) -> Ledger:
        return Ledger(*(column[which] for column in self))

    @property
    def score(self) -> Values:
        return np.asarray(self.scores.mean(axis=1))

    def by_role(self) -> list[Ledger]:
        """The targets come first."""
        return [
            self.take(self.roles == x) for x in sorted(np.unique(self.roles), key=lambda x: x < 0)
        ]

    def merged(self) -> Ledger:
        """One row for each word and document, with the mean score."""
        _, firsts, rows = np.unique(self.keys, return_index=True, return_inverse=True)
        n_uses, shares = adding(rows) @ self.n_uses, adding(rows) @ self.shares
        scores = adding(rows, self.shares / shares[rows]) @ self.scores
        noise = adding(rows, (self.shares / shares[rows]) ** 2) @ self.noise
        return self.take(firsts)._replace(n_uses=n_uses, shares=shares, scores=scores, noise=noise)

    def rows_for(self, others: Ledger) -> Integers:
        """In a cell's ledger: the row that has the word and document of each of the `others`."""
        return np.searchsorted(self.keys, others.keys)

    @property
    def keys(self) -> Integers:
        return (self.words << 32) + self.documents


class Source(ABC):
    """The texts behind a trend. It is not saved with the trend, which must not give them away."""

    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.unadjusted: Source = self
        self._kept: dict[Any, Any] = {}

    @property
    @abstractmethod
    def cells(self) -> Cells: ...

    @property
    @abstractmethod
    def words(self) -> Sequence[str]: ...

    @abstractmethod
    def base(self, side: int, part: Part) -> float:
        """The list's usual value, from which the rows' scores are measured."""

    @abstractmethod
    def _uses(self, side: int, part: Part) -> Ledger:
        """They need not add up to the cell's estimate."""

    @abstractmethod
    def neighbours(self, side: int, part: Part, loadings: Values) -> pd.Series[Any]:
        """Word -> its part in the sum of the cell's ledger's scores with these `loadings`."""

    @property
    def corpus(self) -> Corpus:
        return self.cells.corpus

    @cached_property
    def moments(self) -> tuple[Values, Values]:
        """When each document's date starts and ends, in years."""
        return moments(self.corpus.years, self.corpus.last_years, self.corpus.days)

    @property
    def window(self) -> int | None:
        """The tokens on each side that a use's score rests on; None for a whole document."""
        return int(self.inference.settings["window"])

    def shown_in(self, rows: Ledger) -> Integers:
        """The documents of these rows that are evidence: in a corrected trend, those labelled."""
        return rows.documents

    def remembered(self, work: Callable[[Source], Kept]) -> Kept:
        if work not in self._kept:
            self._kept[work] = work(self)
        return cast(Kept, self._kept[work])

    def uses(self, side: int, part: Part, documents: Integers | None = None) -> Ledger:
        """What is not linear in the uses goes to the targets alike, so that the rows add up."""
        found, scores = self._uses(side, part), self.inference.scores
        seeds = scores.of(side, scores.fits_of(part.cell, Purpose.RESEED), part.statistic.columns)
        by_seed = part.statistic(seeds)[:, 0] if len(seeds) else np.zeros(1)
        wanted = part.found.estimate[0] + by_seed - by_seed.mean() - self.base(side, part)
        rest = (found.roles == TARGETS)[:, None] * (wanted - found.shares @ found.scores)
        found = found._replace(scores=found.scores + rest)
        return found if documents is None else found.take(np.isin(found.documents, documents))

    def ledger(self, side: int, part: Part) -> Ledger:
        key = side, part.subject, part.cell, part.statistic.is_used.tobytes()
        if key not in self._kept:
            self._kept[key] = self.uses(side, part).merged()
        return cast(Ledger, self._kept[key])

    def parts_of(self, side: int, subject: str, cells: Iterable[int]) -> list[Part]:
        """Of those of the `cells` that have an estimate."""
        terms = [
            Term(subject, x, 1) for x in cells if self.inference.has_estimate(side, subject, x)
        ]
        return self.inference.parts(Contrast({}, side, terms))


def rows_of_documents(firsts: Integers, documents: Integers) -> tuple[Integers, Integers]:
    """`firsts` says where each document's rows start. Return the rows, and whose each is."""
    sizes = firsts[documents + 1] - firsts[documents]
    owners = np.repeat(np.arange(len(documents)), sizes)
    return joined_ranges(firsts[documents], sizes), owners
