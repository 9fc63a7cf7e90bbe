"""Every fit of a study of texts: its estimates, its replicates and its checks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import listing, warn
from pyembed.bias.question import Question, Request
from pyembed.diachronic.controls import control_lists
from pyembed.diachronic.design import Resampling
from pyembed.diachronic.keeping import KeepLists, fit_from, groups_alone
from pyembed.diachronic.periods import Period
from pyembed.diachronic.resampling import Purpose, Sample, Sampler
from pyembed.diachronic.results import PERIOD_COLUMNS, Fit, Series, question_over_time
from pyembed.diachronic.trainer import Trainer

_FEW_UNITS = 10
_UNEVEN_SIZES = 10


def trained_series(
    trainer: Trainer,
    request: Request,
    common_words: bool,
    resampling: Resampling,
    clusters: NDArray[np.int64],
) -> tuple[Question, list[Series]]:
    ids = {word: place for place, word in enumerate(trainer.corpus.words)}
    least, sampler = trainer.design.model.min_count, trainer.sampler(clusters)

    def is_frequent(period: Period, word: str) -> bool:
        return word in ids and bool(trainer.counts[period][ids[word]] >= least)

    question = question_over_time(
        request,
        [ids],
        {period.name: partial(is_frequent, period) for period in trainer.periods},
        common_words,
        lack=f"seen fewer than {least} times" if least > 1 else "not seen",
        advice="Choose commoner words, widen `periods` or lower `min_count`.",
    )
    _warn_of_weak_periods(trainer, sampler, resampling)
    levels = dict.fromkeys(period.level for period in trainer.periods)
    periods = {level: [x for x in trainer.periods if x.level == level] for level in levels}
    series = {
        level: _described(trainer, sampler, periods[level], question, ids) for level in levels
    }

    lists = KeepLists({word: ids[word] for word in question.words})
    wanted = list(lists.ids.values())

    def keep(sample: Sample) -> KeepLists:
        if sample.purpose not in (Purpose.ESTIMATE, Purpose.RESEED):
            return lists
        own = periods[sample.period.level]
        is_compared = resampling.checks and sample.period in (own[0], own[-1])
        whole = replace(lists, is_whole=True, neighbours_of=question.target_words * is_compared)
        if sample.purpose == Purpose.RESEED:
            return whole
        controls = sorted({x for words in series[sample.period.level].controls for x in words})
        return replace(whole, controls=controls, ranked_by=groups_alone(question))

    samples = [x for own in periods.values() for x in _samples(sampler, own, resampling)]
    jobs = [trainer.job(sample, keep=keep(sample), wanted=wanted) for sample in samples]
    fits = list(map(fit_from, trainer.train(jobs)))
    for level, each in series.items():
        own = [pair for pair in zip(samples, fits, strict=True) if pair[0].period.level == level]
        _file(each, periods[level], own)
    return question, list(series.values())


def _described(
    trainer: Trainer,
    sampler: Sampler,
    periods: Sequence[Period],
    question: Question,
    ids: dict[str, int],
) -> Series:
    seen = [trainer.counts[period] for period in periods]
    rows = [
        (
            x.label,
            *x.span,
            len(x.documents),
            int(counts.sum()),
            trainer.budgets[x],
            sampler.n_units(x),
        )
        for x, counts in zip(periods, seen, strict=True)
    ]
    ends, least = np.array([seen[0], seen[-1]]), trainer.design.model.min_count
    return Series(
        label=periods[0].level,
        periods=pd.DataFrame(rows, columns=PERIOD_COLUMNS),
        counts=[{word: int(counts[ids[word]]) for word in question.words} for counts in seen],
        controls=control_lists(question, trainer.corpus.words, ends, least),
    )


def _samples(sampler: Sampler, periods: Sequence[Period], resampling: Resampling) -> list[Sample]:
    samples = [sampler.whole(period) for period in periods]
    if resampling.retrains:
        for period in periods:
            samples += sampler.replicates(period, resampling.interval, resampling.replicates)
    if len(periods) > 1 and (resampling.varies_text or resampling.shuffles):
        samples += sampler.cuts(periods[0], periods[-1])
    if len(periods) > 1 and resampling.shuffles:
        samples += sampler.shuffles(periods, resampling.shuffles)
        samples += [sampler.whole(periods[end], Purpose.RESEED) for end in (0, -1)]
    return samples


def _file(series: Series, periods: Sequence[Period], done: Sequence[tuple[Sample, Fit]]) -> None:
    def fits(purpose: Purpose, period: Period | None = None) -> list[Fit]:
        return [fit for x, fit in done if x.purpose == purpose and period in (None, x.period)]

    series.fits, series.cuts = fits(Purpose.ESTIMATE), fits(Purpose.CUT)
    series.replicates = [fits(Purpose.REPLICATE, period) for period in periods]
    ends = (fits(Purpose.SHUFFLE, periods[end]) for end in (0, -1))
    series.shuffles, series.reseeded = list(zip(*ends, strict=True)), fits(Purpose.RESEED)


def _warn_of_weak_periods(trainer: Trainer, sampler: Sampler, resampling: Resampling) -> None:
    n_units = {x.name: sampler.n_units(x) for x in trainer.periods}
    few = [f"{name} ({n})" for name, n in n_units.items() if n < _FEW_UNITS]
    if few and resampling.varies_text:
        units = resampling.resampled
        warn(
            f"There are fewer than {_FEW_UNITS} {units} in {listing(few)}. An interval there "
            f"shows only how those few differ, and misses the kinds of {units} that are not among "
            "them. With one there is no interval. Widen `periods` or add text."
        )
    sizes = {period.name: int(counts.sum()) for period, counts in trainer.counts.items()}
    small, large = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    if sizes[large] > _UNEVEN_SIZES * sizes[small]:
        warn(
            f"{small} has {sizes[small]:,} tokens and {large} has {sizes[large]:,}. Size "
            "alone can move a score, so choose `periods` that hold more even amounts of text."
        )
