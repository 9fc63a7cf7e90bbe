"""The questions to ask of a trend, each as weights on its periods, subgroups and lists."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyembed._checks import one_of, positive
from pyembed._errors import InputError, counted, did_you_mean, listing, quoted, warn
from pyembed.bias.intervals import Values
from pyembed.corpus.days import SAME_MOMENT
from pyembed.corpus.spans import span_in
from pyembed.corpus.variables import label_of_value
from pyembed.study.cells import TIME_COLUMNS
from pyembed.study.dates import stretch_of
from pyembed.study.periods import named_stretch
from pyembed.trend.inference import Contrast, Inference, Term

# From the places of the periods that have an estimate, to labelled rows of weights on them.
OverTime = Callable[[list[int]], Iterable[tuple[Any, dict[int, float]]]]


class _Choice(NamedTuple):
    label: Any
    weights: dict[int, float]  # on places among the periods, subgroups or subjects


def period_labels(inference: Inference) -> list[Any]:
    return list(inference.periods.period.drop_duplicates())


def contrasts(
    inference: Inference, over_time: OverTime, by: Any = None, targets: Any = None
) -> Iterator[Contrast]:
    """Yield one for each subgroup, group and list, but for those that are set against another."""
    scores, periods = inference.scores, inference.periods
    n_periods, subjects = len(period_labels(inference)), list(inference.subjects)
    if "by" in periods:
        subgroups = _choices(by, list(periods.by.drop_duplicates()), "by")
    elif by is None:
        subgroups = [_Choice(None, {0: 1})]
    else:
        raise InputError("This trend has no subgroups. Leave out `by`, or make the trend with it.")
    lists = _choices(targets, subjects, "targets")
    if inference.per_word and any(len(choice.weights) > 1 for choice in lists):
        raise InputError("Two lists have different words, so they cannot be compared `per` word.")
    is_named = inference.settings["groups"] == scores.sides and len(scores.sides) > 1
    for subgroup, (side, group) in product(subgroups, enumerate(scores.sides)):
        rows = [
            (label, weights, each)
            for each in lists
            for label, weights in over_time(_with_estimates(inference, side, subgroup, each))
        ]
        places = {label: at for at, label in enumerate(dict.fromkeys(row[0] for row in rows))}
        for period, in_time, choice in sorted(rows, key=lambda row: places[row[0]]):
            keys = {"by": subgroup.label, "group": group if is_named else None}
            keys |= {"targets": choice.label, "period": period}
            weights = product(choice.weights.items(), subgroup.weights.items(), in_time.items())
            terms = [
                Term(subjects[subject], row * n_periods + column, x * y * z)
                for (subject, x), (row, y), (column, z) in weights
            ]
            yield Contrast({name: x for name, x in keys.items() if x is not None}, side, terms)


def _with_estimates(
    inference: Inference, side: int, subgroup: _Choice, lists: _Choice
) -> list[int]:
    """The places of the periods that are no gap for any of these subgroups and lists."""
    n_periods, subjects = len(period_labels(inference)), list(inference.subjects)
    lines = list(product(subgroup.weights, lists.weights))
    return [
        period
        for period in range(n_periods)
        if all(
            inference.has_estimate(side, subjects[x], row * n_periods + period) for row, x in lines
        )
    ]


def _choices(asked: Any, labels: Sequence[Any], name: str) -> list[_Choice]:
    """Nothing asked means each in turn; one, that one; and a pair, the first minus the second."""
    if asked is None:
        return [_Choice(label, {place: 1}) for place, label in enumerate(labels)]
    sides = _several(asked)
    if len(sides) not in (1, 2):
        raise InputError(
            f"`{name}` must be one value, or a pair: the first minus the second. Either of a pair "
            f"may be a list of values, whose mean is taken. It has {counted(len(sides), 'item')}."
        )
    weights: dict[int, float] = {}
    titles = []
    for sign, side in zip((1, -1), sides, strict=False):
        places = [_place(value, labels, name) for value in _several(side)]
        if not places or len({*places, *weights}) < len(places) + len(weights):
            raise InputError(f"`{name}` must name each value once, and at least one on each side.")
        weights |= dict.fromkeys(places, sign / len(places))
        title = listing(labels[place] for place in places)
        titles.append(f"mean of {title}" if len(places) > 1 else title)
    return [_Choice(" minus ".join(titles), weights)]


def _several(value: Any) -> list[Any]:
    if isinstance(value, set | frozenset):
        raise InputError("A set has no order, so it cannot say what is subtracted. Give a pair.")
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _place(value: Any, labels: Sequence[Any], name: str) -> int:
    known, typed = list(map(label_of_value, labels)), label_of_value(value)
    if typed in known:
        return known.index(typed)
    if (
        name == "period"
        and span_in(typed)
        and span_in(typed) in (spans := list(map(span_in, known)))
    ):
        return spans.index(span_in(typed))
    raise InputError(
        f"`{name}` has {typed!r}, but the trend has {quoted(known)}.{did_you_mean(typed, known)}"
    )


def in_periods(inference: Inference, period: Any) -> OverTime:
    choices = _choices(period, period_labels(inference), "period")
    return lambda with_text: choices


def first_to_last(inference: Inference) -> OverTime:
    last = len(period_labels(inference)) - 1
    return lambda with_text: [(None, {last: 1, 0: -1})] if last else []


def each_pair(inference: Inference) -> OverTime:
    labels = period_labels(inference)
    if len(labels) < 2:
        raise InputError("A change needs two periods, but this trend has one.")
    return lambda with_text: [
        (f"{labels[later]} minus {labels[earlier]}", {later: 1, earlier: -1})
        for earlier, later in combinations(with_text, 2)
    ]


def period_times(periods: pd.DataFrame) -> Values:
    """Period -> the mean, earliest and latest date of its texts; without those, of its name."""
    own = periods.drop_duplicates("period")
    if TIME_COLUMNS[0] in own:
        return np.asarray(own[TIME_COLUMNS], float)
    named = np.array(list(map(named_stretch, own.period, own["first"], own["last"])), float)
    return np.column_stack([named.mean(axis=1), named])


def has_slope(inference: Inference) -> bool:
    means = period_times(inference.periods)[:, 0]
    return bool(not np.isnan(means).any() and np.ptp(means) > SAME_MOMENT)


def _times(inference: Inference) -> Values:
    if np.isnan(times := period_times(inference.periods)).any():
        raise InputError(
            "The dates of these periods are not known. Compare them with `estimate_contrast`, or "
            "name them by their years."
        )
    return times


def _regression(design: Values, usable: Sequence[int], problem: str) -> OverTime:
    """The weights that give the last coefficient of a least-squares fit to the periods."""

    def weights(places: list[int]) -> dict[int, float] | None:
        own = design[places]
        if len(places) < own.shape[1] or np.linalg.matrix_rank(own) < own.shape[1]:
            return None
        last = np.linalg.pinv(own)[-1]
        # The middle of three periods has no bearing on their slope.
        return {
            x: float(w)
            for x, w in zip(places, last, strict=True)
            if abs(w) > 1e-12 * abs(last).max()
        }

    if (usual := weights(list(usable))) is None:
        raise InputError(problem)
    # A subgroup with too few periods gets the usual weights, and so no estimate.
    return lambda with_text: [(None, weights([x for x in usable if x in with_text]) or usual)]


def slope(inference: Inference, years: Any) -> OverTime:
    means = _times(inference)[:, 0]
    time = (means - means.mean()) / positive(years, "years")
    problem = "A slope needs at least two periods with different years."
    return _regression(np.column_stack([np.ones(len(time)), time]), range(len(time)), problem)


def break_at(inference: Inference, at: Any, kind: Any, years: Any) -> OverTime:
    (means, earliest, latest), start = _times(inference).T, stretch_of(at, "at")[0]
    is_before, is_after = latest <= start + SAME_MOMENT, earliest >= start - SAME_MOMENT
    time = (means - start) / positive(years, "years")
    columns, fewest = {
        "level": ([is_after], "one period on each side"),
        "jump": ([time, is_after], "three periods, with one on each side"),
        "slope": ([time, is_after, time * is_after], "two periods on each side"),
    }[one_of(kind, "kind", ("level", "jump", "slope"))]
    labels = np.array(period_labels(inference), object)
    problem = (
        f"This kind of break needs at least {fewest} of {at}, but {is_before.sum()} end before it "
        f"and {is_after.sum()} start then or later. The periods are {listing(labels)}."
    )
    design = np.column_stack([np.ones(len(time)), *columns])
    over_time = _regression(design, np.flatnonzero(is_before | is_after).tolist(), problem)
    if len(torn := labels[~is_before & ~is_after]):
        warn(f"The break leaves out {listing(torn)}, whose texts lie on both sides of {at}.")
    return over_time
