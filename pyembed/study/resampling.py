"""Which documents each fit of a study reads, and with which random numbers.

A replicate is one weight for each unit, a document or a cluster, whichever periods it is in.
Periods that share units form a stratum and are resampled together. Strata share nothing, so each
is resampled by itself, and adding one changes no other.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial

import numpy as np
from numpy.random import Generator, SeedSequence
from numpy.typing import NDArray

from pyembed.corpus.grouping import with_crossings
from pyembed.corpus.spans import label_of
from pyembed.corpus.vocabulary import Documents, count_tokens
from pyembed.corpus.years import LAST_YEAR
from pyembed.study.cells import Cells
from pyembed.study.periods import Period

Integers = NDArray[np.int64]
Draw = Callable[[], Documents]

UNEQUAL_SIZES = 1.25  # from this ratio on, a difference is also measured at equal size
_FEWEST_CUTS, _MOST_CUTS = 4, 8
_WIDEST_GAP = 4  # the ratio of two sizes that a period is cut to, between which is interpolated


class Purpose(IntEnum):
    """The numbers go into the seeds and into saved files, so they must not change."""

    WHOLE = 0
    DRAWING = 1  # not a fit: the random numbers that choose documents
    REPLICATE = 2
    CUT = 3
    SHUFFLE = 4
    RESEED = 5
    POOL = 6
    SEPARATE = 7  # a fit of part of a period, which checks the shared fit
    ANCHOR = 8  # not a fit: the scores at which the shared fit takes a list's value to be linear
    SCRAMBLED = 9  # a fit of the period with its words in random order


@dataclass(frozen=True)
class Sample:
    """It holds the means to draw its documents: a study may have hundreds, of millions each."""

    period: Period
    purpose: Purpose
    number: int
    seed: SeedSequence
    draw: Draw | None = None  # or else the period's own
    cut_to: int = 0  # for a cut, the tokens of the period that it imitates
    halved_from: Draw | None = None  # for half of a cut, the cut, which decides the vocabulary

    @property
    def documents(self) -> Documents:
        return self.period.documents if self.draw is None else np.sort(self.draw())


@dataclass(frozen=True)
class Sampler:
    cells: Cells
    seed: int

    def seed_of(self, period: Period, purpose: Purpose, number: int = 0) -> SeedSequence:
        # Keyed by the period itself, so that neither the workers nor other periods change a fit.
        years = [int(year) + 2 * LAST_YEAR for year in period.span or (0, 0)]
        is_named_by_years = period.span is not None and period.label == label_of(period.span)
        name = (period.subgroup or "") if is_named_by_years else period.name
        key = *years, zlib.crc32(name.encode(errors="replace")), int(purpose), int(number)
        return SeedSequence(self.seed, spawn_key=key)

    def sample(
        self,
        period: Period,
        purpose: Purpose = Purpose.WHOLE,
        number: int = 0,
        draw: Draw | None = None,
    ) -> Sample:
        return Sample(period, purpose, number, self.seed_of(period, purpose, number), draw)

    def replicates(self, n: int, halved: bool) -> Iterator[Sample]:
        if not halved:  # only the seeds differ
            for period in self.cells.units:
                yield from (self.sample(period, Purpose.REPLICATE, x) for x in range(n))
            return
        strata: dict[int, list[Period]] = {}
        for period, stratum in self.cells.strata.items():
            strata.setdefault(stratum, []).append(period)
        for way, clusters in enumerate(with_crossings(self.cells.groupings)):
            for periods in strata.values():
                yield from self._halves_of_stratum(periods, clusters, range(way * n, (way + 1) * n))

    def _halves_of_stratum(
        self, periods: list[Period], clusters: Integers, numbers: range
    ) -> Iterator[Sample]:
        by_period = [np.unique(clusters[period.documents]) for period in periods]
        units, first_use = np.unique(np.concatenate(by_period), True)
        first_periods = np.searchsorted(np.cumsum(list(map(len, by_period))), first_use, "right")
        random = self._generator(periods[0], Purpose.REPLICATE)
        # A period of one unit has nothing to resample.
        places = {
            period: np.searchsorted(units, clusters[period.documents])
            for period in periods
            if len(self.cells.units[period]) > 1
        }
        draws = [partial(_half, first_periods, side) for side in (0, 1)]
        for first in numbers[:: len(draws)]:
            state = deepcopy(random)
            draws[0](random)  # moves the generator on to the next replicate
            for number, weights in enumerate(draws, first):
                for period, own in places.items():
                    draw = partial(_weighted, period.documents, own, weights, state)
                    yield self.sample(period, Purpose.REPLICATE, number, draw)

    def cuts(self, periods: Sequence[Period], smallest: int, halved: bool) -> Iterator[Sample]:
        """Cut each of a subgroup's periods to sizes from its own down to the study's `smallest`."""
        sizes = [count_tokens(self.cells.corpus, period.documents) for period in periods]
        for at, (period, size) in enumerate(zip(periods, sizes, strict=True)):
            # First the size of the other end, which `change` needs.
            other_end = {0: sizes[-1], len(periods) - 1: sizes[0]}.get(at, size)
            n_steps = max(math.ceil(math.log(size / smallest, _WIDEST_GAP)), 1)
            steps = np.geomspace(smallest, size, n_steps, endpoint=False).round().astype(int)
            done = [size]
            for rung, target in enumerate([other_end, *steps.tolist()]):
                if target < size and all(
                    max(x / target, target / x) >= UNEQUAL_SIZES for x in done
                ):
                    done.append(target)
                    yield from self._cuts_to(period, size, target, rung * _MOST_CUTS, halved)

    def _cuts_to(
        self, period: Period, size: int, target: int, first_number: int, halved: bool
    ) -> Iterator[Sample]:
        """The cuts cover the period evenly."""
        order = self._generator(period, Purpose.CUT).permutation(period.documents)
        n = _MOST_CUTS if halved else min(max(math.ceil(size / target), _FEWEST_CUTS), _MOST_CUTS)
        lengths = self.cells.corpus.offsets[order + 1] - self.cells.corpus.offsets[order]
        for number in range(n):
            turn = number * len(order) // n
            whole, half = (
                partial(_cut, order, turn, _nearest_count(np.roll(lengths, turn), n_tokens))
                for n_tokens in (target, target // 2)
            )
            sample = self.sample(
                period, Purpose.CUT, first_number + number, half if halved else whole
            )
            yield replace(sample, cut_to=target, halved_from=whole if halved else None)

    def equal_parts(self, period: Period, n_tokens: int, n_splits: int) -> Iterator[Sample]:
        """Each split gives two parts of about `n_tokens` that share no document."""
        random, lengths = (
            self._generator(period, Purpose.SEPARATE),
            np.diff(self.cells.corpus.offsets),
        )
        for split in range(n_splits):
            order = random.permutation(period.documents)
            n = min(_nearest_count(lengths[order], n_tokens), len(order) - 1)
            for side, own in enumerate((order[:n], order[n:])):
                draw = partial(_cut, own, 0, _nearest_count(lengths[own], n_tokens))
                yield self.sample(period, Purpose.SEPARATE, 2 * split + side, draw)

    def shuffles(self, periods: Sequence[Period], n: int) -> Iterator[Sample]:
        """Permute a subgroup's text over periods of the same sizes, `n` times.

        A cluster counts as one unit in each period, and a document of several in the first of them.
        """
        is_taken, parts = np.zeros(self.cells.corpus.n_documents, bool), []
        for period in periods:
            own = period.documents[~is_taken[period.documents]]
            is_taken[own] = True
            parts.append(own[np.argsort(self.cells.groupings[0][own], kind="stable")])
        is_first = np.concatenate(
            [np.diff(self.cells.groupings[0][x], prepend=-1) != 0 for x in parts]
        )
        documents, units = np.concatenate(parts), np.cumsum(is_first) - 1
        lengths = np.bincount(units, np.diff(self.cells.corpus.offsets)[documents]).astype(np.int64)
        random = self._generator(periods[0], Purpose.SHUFFLE)
        for number in range(n):
            state, order, first = deepcopy(random), random.permutation(len(lengths)), 0
            for period in [periods[0], periods[-1], *periods[1:-1]]:
                # Periods that overlap need more text than there is, and go round again.
                rest = np.roll(lengths[order], -first)[: max(len(order) - 1, 1)]
                count = _nearest_count(rest, count_tokens(self.cells.corpus, period.documents))
                if period is periods[-1] and first < len(order):
                    count = min(count, len(order) - first)
                draw = partial(_permuted, documents, units, state, first, count)
                yield self.sample(period, Purpose.SHUFFLE, number, draw)
                first += count

    def _generator(self, period: Period, purpose: Purpose) -> Generator:
        return np.random.default_rng(self.seed_of(period, Purpose.DRAWING, purpose))


def _half(first_periods: Integers, side: int, random: Generator) -> Integers:
    """The units that start in a period go to the two sides in turn, so that each gets half."""
    order = random.permutation(len(first_periods))
    order = order[np.argsort(first_periods[order], kind="stable")]
    weights = np.zeros(len(order), np.int64)
    weights[order[side::2]] = 1
    return weights


def _weighted(
    documents: Documents,
    units: Integers,
    weights: Callable[[Generator], Integers],
    state: Generator,
) -> Documents:
    return np.repeat(documents, weights(deepcopy(state))[units])


def _permuted(
    documents: Documents, units: Integers, state: Generator, first: int, count: int
) -> Documents:
    chosen = np.roll(deepcopy(state).permutation(units[-1] + 1), -first)[:count]
    return documents[np.isin(units, chosen)]


def _cut(order: Documents, turn: int, size: int) -> Documents:
    return np.roll(order, turn)[:size]


def _nearest_count(lengths: Integers, n_tokens: int) -> int:
    """How many of the first items come nearest to `n_tokens`. At least one."""
    return int(np.abs(np.cumsum(lengths) - n_tokens).argmin()) + 1
