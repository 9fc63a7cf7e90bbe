"""Whether a change could be an artefact. docs/intervals.md describes each check."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from pyembed._errors import counted
from pyembed.bias.intervals import Estimate, Interval
from pyembed.diachronic.course import Course
from pyembed.diachronic.results import Fit

WELL_ATTESTED = 50  # Garg et al. leave out rarer words
_STABLE_SHARE = 0.5


class Finding(NamedTuple):
    sentence: str
    value: float = math.nan  # NaN if the check was not run
    explains: bool = False
    caution: bool = False


class Check(NamedTuple):
    check: str
    value: float
    result: str
    verdict: str


CHECK_COLUMNS = list(Check._fields)
_UNTRAINED = "It trains more models, so it needs texts, `checks` on and `replicates` above 0."


def check_course(course: Course, change: Interval, level: float) -> Iterator[Check]:
    is_claimed = not change.p_value >= 1 - level  # without an interval, any change is a claim
    for name, check in _CHECKS.items():
        found = check(course, level)
        if math.isnan(found.value):
            result, opening = "not run", "Not run."
        elif found.explains and is_claimed:
            result, opening = "flagged", "This could explain the change."
        elif found.caution:
            result, opening = "caution", "Take care."
        elif is_claimed:
            result, opening = "passed", "The change holds."
        else:
            result, opening = "no change", "There is no clear change to explain."
        yield Check(name, found.value, result, f"{opening} {found.sentence}")


def _loses_half(change: float, remaining: float) -> bool:
    return remaining * change < change**2 / 2


def _shift(course: Course, first: Fit, last: Fit, words: list[str] | None = None) -> float:
    question, side = course.scored.question, course.scored.side
    return course.shift(*(question.scores(fit.vectors, side, words) for fit in (first, last)))


def _without(course: Course, words: set[str]) -> float:
    ends = (course.scored.series.fits[end].vectors for end in (0, -1))
    first, last = (Fit({x: row for x, row in end.items() if x not in words}) for end in ends)
    return _shift(course, first, last)


def _own_words(course: Course) -> list[str]:
    return [course.scored.question.target_words[row] for rows in course.lists for row in rows]


def _shuffled(course: Course, level: float) -> Finding:
    null = np.array([_shift(course, *pair) for pair in course.scored.series.shuffles])
    if (n := len(null := null[~np.isnan(null)])) < 2:
        return Finding(_UNTRAINED)
    excess = Estimate.beyond(course.change, null.mean(), null.std(ddof=1), n).interval(level)
    stands_out = excess.p_value < 1 - level and excess.estimate * course.change > 0
    return Finding(
        f"With the dates shuffled {n} times, the change runs from {null.min():+.3f} to "
        f"{null.max():+.3f}. The real one is {course.change:+.3f} (p = {excess.p_value:.2g}).",
        float(null.mean()),
        not stands_out,
    )


def _equal_size(course: Course, level: float) -> Finding:
    series, at_equal_size = course.scored.series, course.change_at_equal_size
    if series.reseeded and not series.cuts:
        return Finding("The first and last periods are about the same size.", course.change)
    if math.isnan(at_equal_size):
        return Finding(_UNTRAINED)
    return Finding(
        f"With {series.periods.period.iloc[series.larger_end]} cut to the size of the other end, "
        f"the change of {course.change:+.3f} becomes {at_equal_size:+.3f}.",
        at_equal_size,
        _loses_half(course.change, at_equal_size),
    )


def _controls(course: Course, level: float) -> Finding:
    series = course.scored.series
    shifts = [_shift(course, series.fits[0], series.fits[-1], words) for words in series.controls]
    if np.isnan(shifts).all():
        return Finding("It needs word counts, and words that are in no list.")
    mean = float(np.nanmean(shifts))
    return Finding(
        f"Other words of the same frequency change by {mean:+.3f}, and these by "
        f"{course.change:+.3f}.",
        mean,
        _loses_half(course.change, course.change - mean),
    )


def _each_word(course: Course, level: float) -> Finding:
    words = _own_words(course) + course.scored.question.group_words
    changes = {x: change for x in words if not math.isnan(change := _without(course, {x}))}
    if not changes:
        return Finding("No list has a word to spare.")
    word = min(changes, key=lambda x: changes[x] * course.change)
    return Finding(
        f"The word that matters most is {word!r}: without it the change of {course.change:+.3f} "
        f"becomes {changes[word]:+.3f}.",
        changes[word],
        _loses_half(course.change, changes[word]),
    )


def _counts(course: Course, level: float) -> Finding:
    series, words = course.scored.series, _own_words(course) + course.scored.question.group_words
    seen = [
        (counts[word], word, period)
        for counts, period in zip(series.counts, series.periods.period, strict=True)
        for word in words
        if counts[word] > 0
    ]
    if not seen:
        return Finding("These embeddings have no word counts.")
    count, word, period = min(seen, key=lambda each: each[0])
    sentence = f"The rarest word is {word!r}, seen {counted(int(count), 'time')} in {period}."
    rare = {each[1] for each in seen if each[0] < WELL_ATTESTED}
    if not rare:
        return Finding(sentence, count)
    rest = _without(course, rare)
    sentence += f" Words seen under {WELL_ATTESTED} times in a period: {len(rare)} of {len(words)}."
    if not math.isnan(rest):
        sentence += f" Without them the change of {course.change:+.3f} becomes {rest:+.3f}."
    return Finding(sentence, count, _loses_half(course.change, rest), caution=True)


def _seeds(course: Course, level: float) -> Finding:
    series = course.scored.series
    if not series.reseeded:
        return Finding(_UNTRAINED)
    shares = [
        len(fit.neighbours[word] & again.neighbours[word]) / max(len(fit.neighbours[word]), 1)
        for fit, again in zip((series.fits[0], series.fits[-1]), series.reseeded, strict=True)
        for word in _own_words(course)
        if word in fit.neighbours
    ]
    share, change = float(np.mean(shares)), _shift(course, series.reseeded[0], series.reseeded[1])
    return Finding(
        f"With another seed, the target words keep {share:.0%} of their nearest neighbours, and "
        f"the change of {course.change:+.3f} becomes {change:+.3f}.",
        share,
        _loses_half(course.change, change),
        caution=share < _STABLE_SHARE,
    )


_CHECKS: Mapping[str, Callable[[Course, float], Finding]] = {
    "shuffled periods": _shuffled,
    "equal size": _equal_size,
    "control words": _controls,
    "each word left out": _each_word,
    "word counts": _counts,
    "another seed": _seeds,
}
