"""Which documents each fit of a study reads, and with which random numbers."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.random import Generator, SeedSequence
from numpy.typing import NDArray

from pyembed.diachronic.periods import Period
from pyembed.text.corpus import Corpus
from pyembed.text.vocabulary import Documents, count_tokens
from pyembed.text.years import LAST_YEAR

UNEQUAL_SIZES = 1.25  # from this ratio on, a change is also measured at equal size
_FEWEST_CUTS, _MOST_CUTS = 4, 8


class Purpose(IntEnum):
    """The numbers go into the seeds, so they must not change."""

    ESTIMATE = 0
    DEALING = 1
    REPLICATE = 2
    CUT = 3
    SHUFFLE = 4
    RESEED = 5
    POOL = 6


@dataclass(frozen=True)
class Sample:
    period: Period
    purpose: Purpose
    documents: Documents
    seed: SeedSequence
    left_out: Documents = field(default_factory=lambda: np.zeros(0, np.int64))


@dataclass(frozen=True)
class Sampler:
    corpus: Corpus
    seed: int
    clusters: NDArray[np.int64]  # a number a document

    def seed_of(self, period: Period, purpose: Purpose, number: int = 0) -> SeedSequence:
        # Keyed by the period itself, so that neither the workers nor other periods change a fit.
        years = [year + 2 * LAST_YEAR for year in period.span]
        level = zlib.crc32((period.level or "").encode(errors="replace"))
        return SeedSequence(self.seed, spawn_key=(*years, level, purpose, number))

    def whole(self, period: Period, purpose: Purpose = Purpose.ESTIMATE, number: int = 0) -> Sample:
        return Sample(period, purpose, period.documents, self.seed_of(period, purpose, number))

    def units(self, documents: Documents) -> list[Documents]:
        """Group documents by cluster."""
        ordered = documents[np.argsort(self.clusters[documents], kind="stable")]
        return np.split(ordered, np.flatnonzero(np.diff(self.clusters[ordered])) + 1)

    def n_units(self, period: Period) -> int:
        return len(np.unique(self.clusters[period.documents]))

    def replicates(self, period: Period, method: str, n: int) -> list[Sample]:
        if method == "seeds":
            return [self.whole(period, Purpose.REPLICATE, number) for number in range(n)]
        units, random = self.units(period.documents), self._dealer(period, Purpose.REPLICATE)
        if len(units) < 2 or not n:
            return []
        if method == "bootstrap":
            draws = (_joined(units, random.integers(len(units), size=len(units))) for _ in range(n))
            return [self._sample(period, Purpose.REPLICATE, *each) for each in enumerate(draws)]
        # The estimate's own seed: the jackknife multiplies every difference, chance ones too.
        seed = self.seed_of(period, Purpose.ESTIMATE)
        shares = np.array_split(random.permutation(len(units)), min(n, len(units)))
        return [
            Sample(period, Purpose.REPLICATE, period.documents, seed, _joined(units, share))
            for share in shares
        ]

    def cuts(self, first: Period, last: Period) -> list[Sample]:
        """Cut the larger period to the size of the smaller, so that the cuts cover it evenly."""
        small, large = sorted((first, last), key=self._size)
        ratio = self._size(large) / self._size(small)
        if ratio < UNEQUAL_SIZES:
            return []
        order = self._dealer(large, Purpose.CUT).permutation(large.documents)
        n = min(max(math.ceil(ratio), _FEWEST_CUTS), _MOST_CUTS)
        turns = (np.roll(order, number * len(order) // n) for number in range(n))
        lengths = np.diff(self.corpus.offsets)
        parts = (turn[: _nearest_count(lengths[turn], self._size(small))] for turn in turns)
        cuts = (self._sample(large, Purpose.CUT, *each) for each in enumerate(parts))
        return [replace(cut, period=small) for cut in cuts]  # and so with the smaller's budget

    def shuffles(self, periods: Sequence[Period], n: int) -> list[Sample]:
        """Deal all the text into a new first and last period of the same sizes, `n` times."""
        first, last = periods[0], periods[-1]
        units = [unit for period in periods for unit in self.units(period.documents)]
        lengths = np.array([count_tokens(self.corpus, unit) for unit in units])
        random, samples = self._dealer(first, Purpose.SHUFFLE), []
        for number in range(n):
            order = random.permutation(len(units))
            early = _nearest_count(lengths[order[:-1]], self._size(first))
            late = early + _nearest_count(lengths[order[early:]], self._size(last))
            for period, places in ((first, order[:early]), (last, order[early:late])):
                samples.append(
                    self._sample(period, Purpose.SHUFFLE, number, _joined(units, places))
                )
        return samples

    def _sample(self, period: Period, purpose: Purpose, number: int, chosen: Documents) -> Sample:
        return Sample(period, purpose, np.sort(chosen), self.seed_of(period, purpose, number))

    def _dealer(self, period: Period, purpose: Purpose) -> Generator:
        return np.random.default_rng(self.seed_of(period, Purpose.DEALING, purpose))

    def _size(self, period: Period) -> int:
        return count_tokens(self.corpus, period.documents)


def _joined(units: Sequence[Documents], places: NDArray[np.int64]) -> Documents:
    return np.concatenate([units[place] for place in places])


def _nearest_count(lengths: NDArray[np.int64], n_tokens: int) -> int:
    """How many of the first items come nearest to `n_tokens`. At least one."""
    return int(np.abs(np.cumsum(lengths) - n_tokens).argmin()) + 1
