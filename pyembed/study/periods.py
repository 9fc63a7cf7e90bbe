"""Dividing documents into periods, and periods into subgroups."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import whole_number
from pyembed._errors import InputError, counted, listing, quoted, warn
from pyembed._limits import MAX_CELLS, MAX_PERIODS, MAX_SUBGROUPS
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.days import SAME_MOMENT, day_at, moments, parts_of_year
from pyembed.corpus.spans import (
    Span,
    checked_span,
    label_of,
    part_in,
    part_label,
    part_span,
    span_in,
)
from pyembed.corpus.variables import document_labels, label_of_value
from pyembed.corpus.vocabulary import Documents
from pyembed.corpus.years import LAST_YEAR
from pyembed.reading.columns import find_column, same_name
from pyembed.study.dates import is_date, stretch_of

USUAL_WIDTH = 20  # years
ALL = "all"  # as `periods`, one for all documents, dated or not
_EARLIEST_YEAR = 1000  # that the label of undated documents is taken to name
_HALF_A_DAY = 0.5 / 372  # years
_MONTHS_IN = {"month": 1, "months": 1, "monthly": 1, "quarter": 3, "quarters": 3, "quarterly": 3}


@dataclass(frozen=True, eq=False)
class Period:
    label: str
    span: Span | None  # None for a column's value whose years are not known
    documents: Documents
    subgroup: str | None = None  # the value of `by` that its documents share

    @property
    def name(self) -> str:
        return period_name(self.label, self.subgroup)


def period_name(label: Any, subgroup: str | None) -> str:
    return str(label) if subgroup is None else f"{label} ({subgroup})"


def split_into_periods(
    corpus: Corpus,
    periods: Any,
    step: Any = None,
    breaks: Any = None,
    is_count: bool = False,
    keeps_gaps: bool = False,
) -> list[Period]:
    """Return the periods, earliest first, each with its documents that have words.

    A period without any is an error, unless this `keeps_gaps`, or `is_count` and leaves it out.
    """
    if breaks is not None and not (periods is None and step is None):
        raise InputError("`breaks` sets the periods, so leave out `periods` and `step`.")
    if step is not None and isinstance(periods, Iterable):
        raise InputError("`step` moves a window, so `periods` must be its width in years.")
    has_words = np.diff(corpus.offsets) > 0
    if isinstance(periods, str) and any(same_name(x, periods) for x in corpus.metadata):
        labels = document_labels(corpus, periods, "periods")
        column = corpus.metadata[
            find_column(list(corpus.metadata), periods, "periods", "The corpus")
        ]
        split = _in_order(corpus, _by_column(corpus, np.where(has_words, labels, "")), column)
        is_placed = labels != ""
        lacking = "without a value for `periods`"
    elif isinstance(periods, str) and (n_months := _MONTHS_IN.get(periods.strip().lower())):
        numbers = np.where(has_words, parts_of_year(corpus.years, corpus.days, n_months), np.nan)
        split, is_placed = _by_parts(numbers, n_months, keeps_gaps), ~np.isnan(numbers)
        lacking = "without a month"
    elif isinstance(periods, str) and periods == ALL:
        split, is_placed, lacking = [Period(ALL, None, np.flatnonzero(has_words))], has_words, ""
    else:
        years = np.where(has_words, corpus.years, np.nan)
        split, is_placed = _by_years(corpus, years, periods, step, breaks), ~np.isnan(years)
        lacking = "without a date"
    if not (is_count or (keeps_gaps and any(len(period.documents) for period in split))):
        _require_documents(split, corpus.years)
    split = [period for period in split if keeps_gaps or len(period.documents)]
    is_used = np.zeros(corpus.n_documents, bool)
    for period in split:
        is_used[period.documents] = True
    left_out = {
        "without words": int((~has_words).sum()),
        lacking: int((has_words & ~is_placed).sum()),
        "outside the periods": int((has_words & is_placed & ~is_used).sum()),
    }
    if any(left_out.values()):
        parts = [f"{counted(n, 'document')} {why}" for why, n in left_out.items() if n]
        warn(f"The {'count' if is_count else 'study'} leaves out {' and '.join(parts)}.")
    return split


def _by_years(
    corpus: Corpus, years: NDArray[np.float64], periods: Any, step: Any, breaks: Any
) -> list[Period]:
    if np.isnan(years).all():
        advice = ""
        if not corpus.metadata.empty:
            advice += f" Its columns are {quoted(corpus.metadata)}."
        if "file" in corpus.metadata:
            advice += ' "file" takes the years from the names of the files.'
        raise InputError(
            "The documents have no dates. Set `time` to the column of years or dates when you read "
            f"or make the corpus.{advice}"
        )
    first, last = int(np.nanmin(years)), int(np.nanmax(years))
    if _has_dates(periods if breaks is None else [breaks]):
        return _by_dates(corpus, ~np.isnan(years), periods, breaks)
    if breaks is not None:
        spans = _between_breaks(breaks, first, last)
    elif isinstance(periods, Iterable):
        spans = _listed(periods)
    else:
        spans = _windows(USUAL_WIDTH if periods is None else periods, step, first, last)
    if len(spans) > MAX_PERIODS:
        raise InputError(
            f"The texts run from {first} to {last}, which makes {len(spans):,} periods, and the "
            f"limit is {MAX_PERIODS:,}. Widen `periods`, or mend any date that is wrong."
        )
    if corpus.last_years is not None:
        _require_one_period(years, corpus.last_years, spans)
    return [
        Period(label_of(x), x, np.flatnonzero((years >= x[0]) & (years <= x[1]))) for x in spans
    ]


def _has_dates(pairs: Any) -> bool:
    if isinstance(pairs, str) or not isinstance(pairs, Iterable):
        return False
    return any(is_date(x) for pair in pairs for x in _items(pair) if not span_in(x) or part_in(x))


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _by_dates(
    corpus: Corpus, is_dated: NDArray[np.bool_], periods: Any, breaks: Any
) -> list[Period]:
    starts, ends = moments(corpus.years, corpus.last_years, corpus.days)
    first, last = starts[is_dated].min(), ends[is_dated].max()
    if breaks is not None:
        edges = sorted({stretch_of(x, "breaks")[0] for x in _items(breaks)})
        if edges[0] <= first or edges[-1] >= last - SAME_MOMENT:
            raise InputError(
                "`breaks` are the dates on which a new period starts. Give dates within the "
                f"texts', which run from {day_at(first)} to {day_at(last - _HALF_A_DAY)}."
            )
        stretches = list(pairwise([first, *edges, last]))
    elif any(len(_items(pair)) != 2 for pair in periods):
        raise InputError(
            "`periods` must be pairs of a first and a last date. Single dates are `breaks`."
        )
    else:
        pairs = ([stretch_of(x, "periods") for x in pair] for pair in periods)
        stretches = sorted({(one[0], other[1]) for one, other in pairs})
    if len(stretches) > MAX_PERIODS:
        raise InputError(
            f"There can be {MAX_PERIODS:,} periods, not {len(stretches):,}. Give fewer."
        )
    split = []
    for start, end in stretches:
        label = f"{day_at(start)} to {day_at(end - _HALF_A_DAY)}"
        if start >= end:
            raise InputError(f"The period {label} ends before it begins. Swap its dates.")
        is_within = is_dated & (starts > start - SAME_MOMENT) & (ends < end + SAME_MOMENT)
        is_torn = (
            is_dated & ~is_within & (starts < end - SAME_MOMENT) & (ends > start + SAME_MOMENT)
        )
        if is_torn.any():
            raise InputError(
                f"The period of {counted(is_torn.sum(), 'document')} is ambiguous. Document "
                f"{is_torn.argmax() + 1} is not dated exactly enough to tell whether it lies in "
                f"{label}. Give it a full date, or choose periods that cut through none."
            )
        split.append(Period(label, (start, end - _HALF_A_DAY), np.flatnonzero(is_within)))
    return split


def times_of(corpus: Corpus, periods: Sequence[Period]) -> dict[str, tuple[float, float, float]]:
    """By a period's label: the mean date of its tokens, its earliest and its latest, in years."""
    (starts, ends), lengths = (
        moments(corpus.years, corpus.last_years, corpus.days),
        np.diff(corpus.offsets),
    )
    by_label: dict[str, list[Period]] = {}
    for period in periods:
        by_label.setdefault(period.label, []).append(period)
    times = {}
    for label, own in by_label.items():
        documents = np.concatenate([period.documents for period in own])
        if len(documents := documents[~np.isnan(starts[documents])]):
            mean = np.average(starts[documents] + ends[documents], weights=lengths[documents]) / 2
            found = float(mean), starts[documents].min(), ends[documents].max()
        else:
            start, end = named_stretch(label, *(own[0].span or (np.nan, np.nan)))
            found = (start + end) / 2, start, end
        times[label] = found
    return times


def named_stretch(label: Any, first: float, last: float) -> tuple[float, float]:
    """When a period starts and ends by its name alone."""
    part = part_in(label)
    return first, last + (part[1] / 12 if part else float(float(last).is_integer()))


def _by_parts(numbers: NDArray[np.float64], n_months: int, keeps_gaps: bool) -> list[Period]:
    """A month without documents, such as a parliament's recess, is a gap or else no period."""
    known, none = np.flatnonzero(~np.isnan(numbers)), np.zeros(0, np.int64)
    found = pd.Series(known).groupby(numbers[known].astype(np.int64)).indices
    rows = {int(str(number)): known[own] for number, own in found.items()}
    parts = range(min(rows), max(rows) + 1) if keeps_gaps and rows else sorted(rows)
    if not 0 < len(parts) <= MAX_PERIODS:
        raise InputError(
            f"The documents' dates make {counted(len(parts), 'period')}, but there can be 1 to "
            f"{MAX_PERIODS:,}. Give `periods` as a width in years."
        )
    return [
        Period(part_label(x, n_months), part_span(x, n_months), rows.get(x, none)) for x in parts
    ]


def _require_documents(split: list[Period], years: NDArray[np.float64]) -> None:
    if empty := [period.label for period in split if not len(period.documents)]:
        raise InputError(
            f"No document falls in the period{'s' * (len(empty) > 1)} {listing(empty, 5)}; the "
            f"texts run from {np.nanmin(years):.0f} to {np.nanmax(years):.0f}. Widen `periods`, or "
            "list the first and last year of each one you want."
        )


def _by_column(corpus: Corpus, labels: NDArray[np.object_]) -> list[Period]:
    rows = _rows_by_label(labels)
    if not 0 < len(rows) <= MAX_PERIODS:
        raise InputError(
            f"The column of `periods` has {counted(len(rows), 'value')}, but can have 1 to "
            f"{MAX_PERIODS:,}. For periods of some years, give their width."
        )
    last_years = corpus.years if corpus.last_years is None else corpus.last_years
    split = []
    for label, documents in rows.items():
        span = span_in(label)
        if not np.isnan(corpus.years[documents]).all():
            dated = int(np.nanmin(corpus.years[documents])), int(np.nanmax(last_years[documents]))
            # A label such as 43 may be a parliament's number, and no year.
            span = span if span and span[0] <= dated[0] and dated[1] <= span[1] else dated
        elif span and span[0] < _EARLIEST_YEAR:  # the number of a wave
            span = None
        split.append(Period(label, span, documents))
    return split


def _in_order(corpus: Corpus, split: list[Period], column: pd.Series[Any]) -> list[Period]:
    """The order of the rows says nothing, and would decide the sign of every change."""
    labels = [period.label for period in split]
    orders: list[list[Any]] = []
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        places = {label_of_value(x): place for place, x in enumerate(column.dtype.categories)}
        orders.append([places[label] for label in labels])
    times = times_of(corpus, split)
    orders.append([round(times[label][0], 6) for label in labels])
    orders.append([(span_in(label) or [np.nan])[0] for label in labels])
    with suppress(InputError):  # the labels may be dates themselves
        orders.append([stretch_of(label, "periods")[0] for label in labels])
    for keys in orders:
        if len(split) == 1 or (not np.isnan(keys).any() and len(set(keys)) == len(keys)):
            return [split[place] for place in np.argsort(keys)]
    raise InputError(
        f"The dates do not tell the order of the periods {quoted(sorted(labels), 5)}. Give the "
        "documents full dates, number the periods, or make the column an ordered factor (in "
        "pandas, an ordered Categorical)."
    )


def _rows_by_label(labels: NDArray[np.object_]) -> dict[str, Documents]:
    """In order of first use, without the empty label."""
    codes, distinct = pd.factorize(labels)
    parts = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return {label: rows for label, rows in zip(distinct, parts, strict=False) if label}


def _require_one_period(
    firsts: NDArray[np.float64], lasts: NDArray[np.float64], spans: list[Span]
) -> None:
    """A time that spans several years is no trouble unless a period starts or ends within it."""
    edges = np.unique([(first, last + 1) for first, last in spans])
    sides = [np.searchsorted(edges, years, side="right") for years in (firsts, lasts)]
    if (torn := np.flatnonzero((sides[0] != sides[1]) & (firsts < lasts))).size:
        raise InputError(
            f"The period of {counted(len(torn), 'document')} is ambiguous. Document {torn[0] + 1} "
            f"is dated between {firsts[torn[0]]:.0f} and {lasts[torn[0]]:.0f}, and a period starts "
            f"or ends at {edges[sides[0][torn[0]]]}. Give each such document one year, or choose "
            "`periods` that cut through none."
        )


def split_by(corpus: Corpus, periods: list[Period], by: Any, work: str = "study") -> list[Period]:
    """Split each period by a variable of the documents. A subgroup's periods come together."""
    labels = document_labels(corpus, by, "by")
    used = labels[np.unique(np.concatenate([period.documents for period in periods]))]
    subgroups = sorted(set(used) - {""})
    if not 0 < len(subgroups) <= MAX_SUBGROUPS:
        raise InputError(
            f"`by` has {counted(len(subgroups), 'value')}, but can have 1 to {MAX_SUBGROUPS:,}. "
            "For authors or speakers, use `cluster`."
        )
    if work == "study" and len(subgroups) * len(periods) > MAX_CELLS:
        raise InputError(
            f"{len(periods):,} periods of {len(subgroups):,} subgroups make more than the limit of "
            f"{MAX_CELLS:,} estimates a list. Widen `periods`, or give `by` fewer values."
        )
    if missing := int((used == "").sum()):
        warn(f"The {work} leaves out {counted(missing, 'document')} with no value for `by`.")
    rows, none = [_rows_by_label(labels[x.documents]) for x in periods], np.zeros(0, np.int64)
    return [
        replace(period, documents=period.documents[own.get(subgroup, none)], subgroup=subgroup)
        for subgroup in subgroups
        for period, own in zip(periods, rows, strict=True)
    ]


def _windows(width: Any, step: Any, first: int, last: int) -> list[Span]:
    width = whole_number(width, "periods", most=LAST_YEAR)
    step = width if step is None else whole_number(step, "step", most=width)
    start = first - first % step
    # The last window is the first that reaches the last text.
    starts = range(start, max(last - width + step, start) + 1, step)
    return [(year, year + width - 1) for year in starts]


def _between_breaks(breaks: Any, first: int, last: int) -> list[Span]:
    given = breaks if isinstance(breaks, Iterable) else [breaks]
    years = sorted({whole_number(year, "breaks", -LAST_YEAR, LAST_YEAR) for year in given})
    if not years or years[0] <= first or years[-1] > last:
        raise InputError(
            "`breaks` are the years in which a new period starts. The texts run from "
            f"{first} to {last}, so give years from {first + 1} to {last}."
        )
    return [(start, end - 1) for start, end in pairwise([first, *years, last + 1])]


def _listed(periods: Iterable[Any]) -> list[Span]:
    spans = sorted(map(checked_span, [periods] if isinstance(periods, str) else periods))
    if not spans:
        raise InputError("`periods` is empty. Give a width in years, or (first, last) pairs.")
    for earlier, later in pairwise(spans):
        if earlier == later:
            raise InputError(f"`periods` has {label_of(later)} twice. Give each period once.")
    if slips := [later[0] for earlier, later in pairwise(spans) if later[0] == earlier[1]]:
        warn(
            f"The periods overlap in {listing(slips)}. A period includes its first and last year, "
            "so the texts of such a year count in two."
        )
    return spans
