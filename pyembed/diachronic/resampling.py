"""Which documents each fit of a study reads, and with which random numbers."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import partial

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
    """It holds the means to draw its documents: a study may have hundreds, of millions each."""

    period: Period
    purpose: Purpose
    seed: SeedSequence
    draw: Callable[[], Documents] | None = None  # or else the period's own
    left_out: Documents = field(default_factory=lambda: np.zeros(0, np.int64))

    @property
    def documents(self) -> Documents:
        return self.period.documents if self.draw is None else np.sort(self.draw())


@dataclass(frozen=True)
class _Units:
    """Documents, grouped by what is resampled together."""

    documents: Documents
    bounds: NDArray[np.int64] | None  # None if each is alone, which spares much memory

    def __len__(self) -> int:
        return len(self.documents) if self.bounds is None else len(self.bounds) - 1

    def n_tokens(self, corpus: Corpus) -> NDArray[np.int64]:
        lengths = np.diff(corpus.offsets)[self.documents]
        return lengths if self.bounds is None else np.add.reduceat(lengths, self.bounds[:-1])

    def joined(self, places: NDArray[np.int64]) -> Documents:
        if self.bounds is None:
            return self.documents[places]
        firsts, sizes = self.bounds[places], np.diff(self.bounds)[places]
        shifts = np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes)
        return np.asarray(self.documents[np.arange(len(shifts)) + shifts])

    def resampled(self, random: Generator) -> Documents:
        return self.joined(self.with_replacement(deepcopy(random)))

    def with_replacement(self, random: Generator) -> NDArray[np.int64]:
        return random.integers(len(self), size=len(self))

    def dealt(self, random: Generator, share: slice) -> Documents:
        return self.joined(deepcopy(random).permutation(len(self))[share])


@dataclass(frozen=True)
class Sampler:
    corpus: Corpus
    seed: int
    clusters: NDArray[np.int64]  # a number a document

    def seed_of(self, period: Period, purpose: Purpose, number: int = 0) -> SeedSequence:
        # Keyed by the period itself, so that neither the workers nor other periods change a fit.
        years = [year + 2 * LAST_YEAR for year in period.span]
        level = zlib.crc32((period.level or "").encode(errors="replace"))
        return SeedSequence(self.seed, spawn_key=(*years, level, int(purpose), int(number)))

    def whole(self, period: Period, purpose: Purpose = Purpose.ESTIMATE, number: int = 0) -> Sample:
        return Sample(period, purpose, self.seed_of(period, purpose, number))

    def _units(self, periods: Sequence[Period]) -> _Units:
        """A cluster that spans periods is one unit in each."""
        parts = [
            x.documents[np.argsort(self.clusters[x.documents], kind="stable")] for x in periods
        ]
        is_first = np.concatenate([np.diff(self.clusters[x], prepend=-1) != 0 for x in parts])
        documents = np.concatenate(parts)
        if np.array_equal(documents, periods[0].documents):
            documents = periods[0].documents  # one array to hold, and to send to a cluster
        return _Units(documents, None if is_first.all() else np.flatnonzero(np.r_[is_first, True]))

    def n_units(self, period: Period) -> int:
        return len(np.unique(self.clusters[period.documents]))

    def replicates(self, period: Period, method: str, n: int) -> list[Sample]:
        if method == "seeds":
            return [self.whole(period, Purpose.REPLICATE, number) for number in range(n)]
        units, random = self._units([period]), self._dealer(period, Purpose.REPLICATE)
        if len(units) < 2 or not n:
            return []
        if method == "bootstrap":
            samples = []
            for number in range(n):
                draw = partial(units.resampled, deepcopy(random))
                samples.append(self._sample(period, Purpose.REPLICATE, number, draw))
                units.with_replacement(random)  # moves the generator on to the next draw
            return samples
        # The estimate's own seed: the jackknife multiplies every difference, chance ones too.
        seed = self.seed_of(period, Purpose.ESTIMATE)
        shares = np.array_split(random.permutation(len(units)), min(n, len(units)))
        return [
            Sample(period, Purpose.REPLICATE, seed, left_out=units.joined(share))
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
        lengths, cuts = np.diff(self.corpus.offsets)[order], []
        for number in range(n):
            turn = number * len(order) // n
            size = _nearest_count(np.roll(lengths, turn), self._size(small))
            cuts.append(self._sample(large, Purpose.CUT, number, partial(_cut, order, turn, size)))
        return [replace(cut, period=small) for cut in cuts]  # and so with the smaller's budget

    def shuffles(self, periods: Sequence[Period], n: int) -> list[Sample]:
        """Deal all the text into a new first and last period of the same sizes, `n` times."""
        first, last = periods[0], periods[-1]
        units = self._units(periods)
        lengths = units.n_tokens(self.corpus)
        random, samples = self._dealer(first, Purpose.SHUFFLE), []
        for number in range(n):
            before, order = deepcopy(random), random.permutation(len(units))
            early = _nearest_count(lengths[order[:-1]], self._size(first))
            late = early + _nearest_count(lengths[order[early:]], self._size(last))
            for period, share in ((first, slice(early)), (last, slice(early, late))):
                draw = partial(units.dealt, before, share)
                samples.append(self._sample(period, Purpose.SHUFFLE, number, draw))
        return samples

    def _sample(
        self, period: Period, purpose: Purpose, number: int, draw: Callable[[], Documents]
    ) -> Sample:
        return Sample(period, purpose, self.seed_of(period, purpose, number), draw)

    def _dealer(self, period: Period, purpose: Purpose) -> Generator:
        return np.random.default_rng(self.seed_of(period, Purpose.DEALING, purpose))

    def _size(self, period: Period) -> int:
        return count_tokens(self.corpus, period.documents)


def _cut(order: Documents, turn: int, size: int) -> Documents:
    return np.roll(order, turn)[:size]


def _nearest_count(lengths: NDArray[np.int64], n_tokens: int) -> int:
    """How many of the first items come nearest to `n_tokens`. At least one."""
    return int(np.abs(np.cumsum(lengths) - n_tokens).argmin()) + 1
