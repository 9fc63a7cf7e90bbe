"""A class for each kind of interval: the error and degrees of freedom of a weighted sum of cells.

docs/intervals.md gives the formulas and their reasons.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from pyembed.bias.intervals import (
    WORD_DRAWS,
    Estimate,
    Interval,
    Values,
    known_mean,
    percentile_interval,
    spread,
)
from pyembed.corpus.grouping import crossed_variance
from pyembed.study.resampling import UNEQUAL_SIZES, Purpose
from pyembed.trend.scores import Scores
from pyembed.trend.statistic import Statistic

_MOST_NOISE = 0.7  # the share of the halves' variance that may be subtracted
_DRAWS_AT_ONCE = 100
_NUDGE = 1e-4  # for a slope


class Cell(NamedTuple):
    """A statistic in one cell."""

    scores: Values  # set, word, part
    estimate: Values
    deviations: Values  # of each replicate from the estimate


class Part(NamedTuple):
    """One term of a weighted sum."""

    subject: str  # what gets one value: a target list, or WEAT's two
    cell: int
    weight: float
    statistic: Statistic
    found: Cell


class Stratum(NamedTuple):
    """The replicates of a part of an estimate that is independent of its other parts."""

    replicates: Values
    units: float = math.inf  # how many documents or clusters were resampled


class Result(NamedTuple):
    """Arrays with one value for a list, or one for each of its words."""

    estimate: Estimate
    at_equal_size: Values  # NaN where the cells are of about the same size
    draws: Values | None = None  # of the words, if those are what is resampled


@dataclass(frozen=True, eq=False)
class Variance:
    """The estimate is that of each cell's whole text. This base gives it no interval."""

    scores: Scores
    periods: pd.DataFrame
    settings: Mapping[str, Any]

    averages: ClassVar[bool] = False  # whether the estimate is the mean of the replicates
    pools_fits: ClassVar[bool] = False  # whether it is steadier than any one fit
    allows_for_size: ClassVar[bool] = False  # seeds and words describe the texts as they are
    # Of the replicates, the share that may lack a word without a warning; and what more would mean.
    tolerated_gaps: ClassVar[float] = 0.2
    after_gaps: ClassVar[str] = "Their intervals may be too narrow, or missing."

    def cell(self, side: int, cell: int, statistic: Statistic) -> Cell:
        own = self.scores.estimates(side, cell, statistic.columns, self.averages)
        # A word that a replicate lacks must not move its list by being absent.
        deviations = statistic.shift(own, self._scores(side, cell, Purpose.REPLICATE, statistic))
        return Cell(own, statistic(own), deviations)

    def result(self, side: int, parts: Sequence[Part]) -> Result:
        value = np.asarray(sum(part.weight * part.found.estimate for part in parts))
        return Result(self._estimate(value, side, parts), self._at_equal_size(side, parts))

    def interval(self, result: Result, level: float) -> Interval:
        size_matched = result.at_equal_size if self.allows_for_size else math.nan
        return result.estimate.interval(level, size_matched)

    @classmethod
    def of_strata(cls, value: Any, strata: Sequence[Stratum]) -> Estimate:
        """Add up the variances, with Satterthwaite's degrees of freedom."""
        with np.errstate(divide="ignore", invalid="ignore"):
            variance, degrees = _sum_of(map(cls._of_stratum, strata))
        return Estimate(value, np.sqrt(variance), degrees)

    @classmethod
    def _of_stratum(cls, stratum: Stratum) -> tuple[Any, Any]:
        """Return its variance, and the degrees of freedom."""
        return np.float64(np.nan), np.float64(np.nan)

    def _estimate(self, value: Values, side: int, parts: Sequence[Part]) -> Estimate:
        """With crossed clusters, a cell's replicates are those of each way in turn."""
        strata, n = self._strata(parts), self._n_ways
        ways = [
            self.of_strata(value, [Stratum(np.split(x, n)[way], units) for x, units in strata])
            for way in range(n)
        ]
        if n == 1:
            return ways[0]
        joint = crossed_variance([way.error**2 for way in ways])
        return Estimate(value, np.sqrt(joint), np.min([way.degrees for way in ways], axis=0))

    @property
    def _n_ways(self) -> int:
        n_groupings = int(self.settings.get("n_groupings", 1))
        return n_groupings + (n_groupings > 1)

    def _stratum_of(self, cell: int) -> int:
        return int(self.scores.strata[cell])

    def _strata(self, parts: Sequence[Part]) -> list[Stratum]:
        members: dict[int, list[Part]] = {}
        for part in parts:
            members.setdefault(self._stratum_of(part.cell), []).append(part)
        strata = []
        for own in members.values():
            n = min(len(part.found.deviations) for part in own)
            replicates = np.asarray(sum(part.weight * part.found.deviations[:n] for part in own))
            strata.append(Stratum(replicates, self._n_units[[part.cell for part in own]].min()))
        return strata

    @cached_property
    def _n_units(self) -> Values:
        return self.periods.n_units.to_numpy(float)

    @cached_property
    def sizes(self) -> Values:
        return self.periods.n_tokens.to_numpy(float)

    def _scores(self, side: int, cell: int, purpose: Purpose, statistic: Statistic) -> Values:
        return self.scores.of(side, self.scores.fits_of(cell, purpose), statistic.columns)

    def _at_equal_size(self, side: int, parts: Sequence[Part]) -> Values:
        sizes = self.sizes[[part.cell for part in parts]]
        smallest = sizes.min()
        if not (smallest > 0 and sizes.max() >= UNEQUAL_SIZES * smallest):
            return np.full_like(parts[0].found.estimate, np.nan)
        value = np.zeros_like(parts[0].found.estimate)
        for part, is_larger in zip(parts, sizes >= UNEQUAL_SIZES * smallest, strict=True):
            own = self._at_size(side, part, smallest) if is_larger else part.found.estimate
            value += part.weight * own
        return value

    def _at_size(self, side: int, part: Part, n_tokens: float) -> Values:
        """Interpolate between the sizes that the cell was cut to, by their logarithms."""
        (own, estimate, _), statistic = part.found, part.statistic
        cuts = self.scores.fits_of(part.cell, Purpose.CUT)
        if not len(sizes := np.unique(self.scores.fits[cuts, 3])):
            return np.full_like(estimate, np.nan)

        def at(rung: int) -> Values:
            if rung == len(sizes):
                return estimate
            fits = cuts[self.scores.fits[cuts, 3] == sizes[rung]]
            shifts = statistic.shift(own, self.scores.of(side, fits, statistic.columns))
            return np.asarray(known_mean(shifts, 0) + statistic(own))

        rungs = np.log([*sizes, self.sizes[part.cell]])
        place = np.interp(math.log(n_tokens), rungs, np.arange(len(rungs)))
        below, share = int(place), place % 1
        return at(below) if share < 1e-9 else (1 - share) * at(below) + share * at(below + 1)


def _sum_of(terms: Iterable[tuple[Any, Any]]) -> tuple[Any, Any]:
    variances, degrees = map(np.array, zip(*(np.broadcast_arrays(*x) for x in terms), strict=True))
    return variances.sum(0), variances.sum(0) ** 2 / (variances**2 / degrees).sum(0)


class Seeds(Variance):
    @classmethod
    def _of_stratum(cls, stratum: Stratum) -> tuple[Any, Any]:
        squares, n = spread(stratum.replicates)
        return np.where(n >= 2, squares, np.nan) / (n - 1), n - 1

    def _stratum_of(self, cell: int) -> int:
        """Seeds are drawn for each cell by itself, whatever text the cells share."""
        return cell


class Bootstrap(Variance):
    """Only stored studies and trends have it."""

    allows_for_size = True

    @classmethod
    def _of_stratum(cls, stratum: Stratum) -> tuple[Any, Any]:
        found = Estimate.of_resamples(math.nan, *stratum)
        return found.error**2, found.degrees


class Jackknife(Variance):
    allows_for_size, tolerated_gaps, after_gaps = True, 0, "There is no interval for them."

    @classmethod
    def _of_stratum(cls, stratum: Stratum) -> tuple[Any, Any]:
        squares, n = spread(stratum.replicates)
        # It has no answer if one share of the documents holds all the evidence.
        is_whole = (n >= 2) & (n == len(stratum.replicates))
        return np.where(is_whole, squares * (n - 1) / n, np.nan), np.minimum(n, stratum.units) - 1


class Halves(Variance):
    averages = pools_fits = allows_for_size = True

    def cell(self, side: int, cell: int, statistic: Statistic) -> Cell:
        found = super().cell(side, cell, statistic)
        replicates = self._scores(side, cell, Purpose.REPLICATE, statistic)
        if statistic.per_word or np.isnan(replicates).all():
            return found
        filled = statistic(np.where(np.isnan(replicates), found.scores, replicates))
        filled[np.isnan(found.deviations)] = np.nan
        estimate = found.estimate if statistic.measure.is_mean else known_mean(filled, 0)
        return Cell(found.scores, estimate, filled - estimate)

    def _estimate(self, value: Values, side: int, parts: Sequence[Part]) -> Estimate:
        """A level also varies with what no split changes, such as the period's vocabulary.

        So it keeps the noise that a difference sheds. Otherwise it was covered only 86 to 91%.
        """
        if len({part.cell for part in parts}) > 1:
            return super()._estimate(value, side, parts)
        return _LevelsOfHalves(self.scores, self.periods, self.settings)._estimate(
            value, side, parts
        )

    @classmethod
    def of_strata(cls, value: Any, strata: Sequence[Stratum]) -> Estimate:
        """The variance of the mean over halves.

        The two halves of a split are independent samples, so half their difference shows how much a
        mean of two halves varies. Part of that is training noise and the luck of the split. It also
        makes the splits' means differ, and averaging over the splits removes most of it.
        """
        total = noise = of_total = of_noise = of_units = np.float64(0)  # "of": their uncertainty
        with np.errstate(divide="ignore", invalid="ignore"):
            for replicates, units in strata:
                one, other = replicates[0::2], replicates[1::2]
                squares, n_pairs = spread((one + other) / 2)
                own_total, own_noise = known_mean(((one - other) / 2) ** 2, 0), squares / n_pairs
                total, noise = total + own_total, noise + own_noise
                of_total = of_total + own_total**2 / n_pairs
                of_noise = of_noise + own_noise**2 / np.maximum(n_pairs - 1, 1)
                of_units = of_units + own_total**2 / np.float64(units - 1)
            variance = total - np.minimum(noise, _MOST_NOISE * total)
            # A variance that is low by chance would otherwise get next to no degrees of freedom.
            by_splits = np.maximum(variance**2 / (of_total + of_noise), total**2 / of_total / 2)
            degrees = np.maximum(1 / (1 / by_splits + of_units / total**2), 1)
        return Estimate(value, np.sqrt(variance), degrees)


class _LevelsOfHalves(Variance):
    @classmethod
    def _of_stratum(cls, stratum: Stratum) -> tuple[Any, Any]:
        squares = ((stratum.replicates[0::2] - stratum.replicates[1::2]) / 2) ** 2
        n_pairs = (~np.isnan(squares)).sum(axis=0)
        return known_mean(squares, 0), np.maximum(1 / (1 / n_pairs + 1 / (stratum.units - 1)), 1)


class Sandwich(Variance):
    """The sum of the squares of the shares' influences.

    Replicate number n is share n % `replicates` in way n // `replicates` of dealing the documents.
    """

    def cell(self, side: int, cell: int, statistic: Statistic) -> Cell:
        own = self.scores.estimates(side, cell, statistic.columns, averaged=False)
        fits = self.scores.fits_of(cell, Purpose.REPLICATE)
        scores = np.concatenate([own[None], self.scores.of(side, fits, statistic.columns)])
        estimate, *moved = self._linear(side, cell, statistic, scores)
        # A share that the cell has no part in does not move it.
        deviations = np.full((self._n_ways * self.settings["replicates"], len(estimate)), np.nan)
        if moved:
            deviations[:] = 0
            deviations[self.scores.fits[fits, 2]] = np.array(moved) - estimate
        return Cell(own, estimate, deviations)

    def _linear(self, side: int, cell: int, statistic: Statistic, scores: Values) -> Values:
        """Unless it enters linearly, noise biases a value such as WEAT's, most in small cells."""
        anchors = self._scores(side, cell, Purpose.ANCHOR, statistic)
        if statistic.measure.is_mean or statistic.per_word or not len(anchors):
            return statistic(scores)
        start = statistic(anchors)
        return np.asarray(
            start + (statistic(anchors + _NUDGE * (scores - anchors)) - start) / _NUDGE
        )

    @classmethod
    def _of_stratum(cls, stratum: Stratum) -> tuple[Any, Any]:
        """Where a few shares have most of the influence, their number is what counts.

        The 3 is the kurtosis of normal influences, which so keep their degrees of freedom.
        """
        squares = stratum.replicates**2
        effective = 3 * squares.sum(0) ** 2 / np.maximum((squares**2).sum(0), 1e-300)
        return squares.sum(0), np.clip(effective, 1, max(min(len(squares), stratum.units) - 1, 1))


class Influence(Sandwich):
    """The shared fit's, which adds the spread of the seeds."""

    pools_fits = True

    def _estimate(self, value: Values, side: int, parts: Sequence[Part]) -> Estimate:
        of_text = super()._estimate(value, side, parts)
        by_seed = [
            x.weight
            * self._linear(
                side, x.cell, x.statistic, self._scores(side, x.cell, Purpose.RESEED, x.statistic)
            )
            for x in parts
        ]
        if (n := min(map(len, by_seed))) < 2:
            return Estimate(value, np.full_like(value, np.nan))
        of_seeds = np.var(sum(by_seed), axis=0, ddof=1) / n
        with np.errstate(divide="ignore", invalid="ignore"):
            total, degree = _sum_of([(of_text.error**2, of_text.degrees), (of_seeds, n - 1)])
        return Estimate(value, np.sqrt(total), degree)


class Words(Variance):
    """Garg et al.'s bands, which resample the target words."""

    def result(self, side: int, parts: Sequence[Part]) -> Result:
        result = super().result(side, parts)
        return result if parts[0].statistic.per_word else result._replace(draws=self._draws(parts))

    def interval(self, result: Result, level: float) -> Interval:
        if result.draws is None:
            return super().interval(result, level)
        found = percentile_interval(result.estimate.value[0], result.draws, level)
        return Interval(*(np.array([part]) for part in found))

    def _draws(self, parts: Sequence[Part]) -> Values:
        """The same words are drawn in every cell, so that a difference is paired."""
        seed = self.settings.get("drawing_seed", self.settings["seed"])
        random, values = np.random.default_rng(seed), np.zeros(WORD_DRAWS)
        for subject, statistic in {part.subject: part.statistic for part in parts}.items():
            places = [np.arange(len(statistic.is_used))[own] for own in statistic.lists]
            every = replace(statistic, is_used=np.ones_like(statistic.is_used))
            for first in range(0, WORD_DRAWS, _DRAWS_AT_ONCE):
                drawn = [
                    np.concatenate(
                        [own[random.integers(len(own), size=len(own))] for own in places]
                    )
                    for _ in range(_DRAWS_AT_ONCE)
                ]
                for part in (part for part in parts if part.subject == subject):
                    scores = np.where(statistic.is_used[:, None], part.found.scores, np.nan)
                    found = every(np.moveaxis(scores[:, drawn], 1, 0))[:, 0]
                    values[first : first + _DRAWS_AT_ONCE] += part.weight * found
        return values


# By the name that a trend's settings give as `interval`.
VARIANCES: dict[str | None, type[Variance]] = {
    None: Variance,
    "influence": Influence,
    "sandwich": Sandwich,
    "halves": Halves,
    "jackknife": Jackknife,
    "bootstrap": Bootstrap,
    "seeds": Seeds,
    "words": Words,
}
