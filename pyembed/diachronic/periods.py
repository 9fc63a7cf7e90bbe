"""Dividing dated documents, or ready embeddings, into periods."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._checks import whole_number
from pyembed._errors import InputError, counted, listing, warn
from pyembed._limits import MAX_LEVELS, MAX_PERIODS
from pyembed.text.corpus import Corpus
from pyembed.text.variables import document_labels
from pyembed.text.vocabulary import Documents
from pyembed.text.years import LAST_YEAR

Span = tuple[int, int]  # first and last year, inclusive


@dataclass(frozen=True, eq=False)
class Period:
    span: Span
    documents: Documents
    level: str | None = None  # the value of `by` that its documents share

    @property
    def label(self) -> str:
        return label_of(self.span)

    @property
    def name(self) -> str:
        return self.label if self.level is None else f"{self.label} ({self.level})"


def label_of(span: Span) -> str:
    return str(span[0]) if span[0] == span[1] else f"{span[0]}-{span[1]}"


def split_into_periods(corpus: Corpus, periods: Any) -> list[Period]:
    """Deal the documents that have words and a year into periods, earliest first."""
    has_words = np.diff(corpus.offsets) > 0
    years = np.where(has_words, corpus.years, np.nan)
    dated = ~np.isnan(years)
    if not dated.any():
        by_name = ', or to "file" if their files\' names hold the years' * (
            "file" in corpus.metadata
        )
        raise InputError(
            f"The documents have no dates. Set `time` to the column of years or dates{by_name}, "
            "when you read or make the corpus."
        )
    first, last = int(years[dated].min()), int(years[dated].max())
    spans = _spans(periods, first, last)
    if len(spans) > MAX_PERIODS:
        raise InputError(
            f"The texts run from {first} to {last}, which makes {len(spans):,} periods, and the "
            f"limit is {MAX_PERIODS:,}. Widen `periods`, or mend any date that is wrong."
        )
    if corpus.last_years is not None:
        _require_one_period(years, corpus.last_years, spans)
    split = [Period(x, np.flatnonzero((years >= x[0]) & (years <= x[1]))) for x in spans]
    if empty := [period.label for period in split if not len(period.documents)]:
        raise InputError(
            f"No document falls in the period{'s' * (len(empty) > 1)} {listing(empty, 5)}; the "
            f"texts run from {first} to {last}. Widen `periods`, or list the first and last year "
            "of each one you want."
        )
    left_out = {
        "without words": int((~has_words).sum()),
        "without a date": int((has_words & ~dated).sum()),
        "outside the periods": int(dated.sum()) - sum(len(period.documents) for period in split),
    }
    if any(left_out.values()):
        parts = [f"{counted(n, 'document')} {why}" for why, n in left_out.items() if n]
        warn(f"The study leaves out {' and '.join(parts)}.")
    return split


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


def split_by(corpus: Corpus, periods: list[Period], by: Any) -> list[Period]:
    """Split each period by a variable of the documents. A value's periods come together."""
    labels = document_labels(corpus, by, "by")
    used = labels[np.concatenate([period.documents for period in periods])]
    levels = sorted(set(used) - {""})
    if not 0 < len(levels) <= MAX_LEVELS:
        raise InputError(
            f"`by` has {counted(len(levels), 'value')}, but can have 1 to {MAX_LEVELS}. For "
            "authors or speakers, use `cluster`."
        )
    if missing := int((used == "").sum()):
        warn(f"The study leaves out {counted(missing, 'document')} with no value for `by`.")
    split = [
        Period(period.span, period.documents[labels[period.documents] == level], level)
        for level in levels
        for period in periods
    ]
    if empty := [period.name for period in split if not len(period.documents)]:
        raise InputError(
            f"No document falls in {listing(empty, 5)}. Choose `periods` in which every value of "
            "`by` has text, or merge rare values."
        )
    return split


def _spans(periods: Any, first: int, last: int) -> list[Span]:
    if isinstance(periods, str) or not isinstance(periods, Iterable):
        width = whole_number(periods, "periods", most=LAST_YEAR)
        return [(year, year + width - 1) for year in range(first - first % width, last + 1, width)]
    spans = sorted(map(_span, periods))
    if not spans:
        raise InputError("`periods` is empty. Give a width in years, or (first, last) pairs.")
    for earlier, later in pairwise(spans):
        if later[0] <= earlier[1]:
            raise InputError(
                f"The periods {label_of(earlier)} and {label_of(later)} overlap. A period includes "
                "its first and last year, so end each one before the next begins."
            )
    return spans


def _span(pair: Any) -> Span:
    if isinstance(pair, str) or not isinstance(pair, Iterable) or len(years := list(pair)) != 2:
        raise InputError(
            f"`periods` must be a width in years or a list of (first, last) pairs, but it holds "
            f"{pair!r}."
        )
    first, last = (whole_number(year, "periods", -LAST_YEAR, LAST_YEAR) for year in years)
    if first > last:
        raise InputError(f"The period {first}-{last} ends before it begins. Swap its years.")
    return first, last


def span_in(key: Any) -> Span | None:
    """Return the years that a key such as 1950, "1950s", "1950-59" or (1950, 1959) names."""
    if isinstance(key, tuple):
        return _span(key)
    if isinstance(key, Real):
        return int(float(key)), int(float(key))
    found = re.fullmatch(r"(\d{1,4})(?:s|\s*[-\u2013_]\s*(\d{2}|\d{4}))?", str(key).strip())
    if found is None:
        return None
    first, last = found[1], found[2] or found[1]
    return int(first), int(first[: -len(last)] + last)


def years_in(period: Any) -> Span:
    """As `span_in`, but "1950s" is the whole decade, and anything else is an error."""
    span = span_in(tuple(period) if isinstance(period, list | np.ndarray) else period)
    if span is None:
        raise InputError(f"Cannot tell the years of the period {period!r}. Write it as 1900-1919.")
    return (span[0], span[0] + 9) if str(period).strip().endswith("s") else span


def in_order_of_time(keyed: Mapping[Any, Any]) -> list[Any]:
    """Sort the keys by their years. Names such as "before" and "after" keep the order given."""
    spans = {key: span for key in keyed if (span := span_in(key))}
    return sorted(keyed, key=spans.__getitem__) if len(spans) == len(keyed) else list(keyed)
