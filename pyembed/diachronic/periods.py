"""Dividing dated documents, or ready embeddings, into periods."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._checks import whole_number
from pyembed._errors import InputError, counted, listing, quoted, warn
from pyembed._limits import MAX_LEVELS, MAX_PERIODS
from pyembed.text.corpus import Corpus
from pyembed.text.spans import Span, checked_span, label_of
from pyembed.text.variables import document_labels
from pyembed.text.vocabulary import Documents
from pyembed.text.years import LAST_YEAR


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


def split_into_periods(corpus: Corpus, periods: Any) -> list[Period]:
    """Deal the documents that have words and a year into periods, earliest first."""
    has_words = np.diff(corpus.offsets) > 0
    years = np.where(has_words, corpus.years, np.nan)
    dated = ~np.isnan(years)
    if not dated.any():
        columns = f" Its columns are {quoted(corpus.metadata)}." * (not corpus.metadata.empty)
        by_name = ' "file" takes the years from the names of the files.' * (
            "file" in corpus.metadata
        )
        raise InputError(
            "The documents have no dates. Set `time` to the column of years or dates when you read "
            f"or make the corpus.{columns}{by_name}"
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
    if isinstance(periods, str):
        periods = [periods]
    if not isinstance(periods, Iterable):
        width = whole_number(periods, "periods", most=LAST_YEAR)
        return [(year, year + width - 1) for year in range(first - first % width, last + 1, width)]
    spans = sorted(map(checked_span, periods))
    if not spans:
        raise InputError("`periods` is empty. Give a width in years, or (first, last) pairs.")
    for earlier, later in pairwise(spans):
        if later[0] <= earlier[1]:
            raise InputError(
                f"The periods {label_of(earlier)} and {label_of(later)} overlap. A period includes "
                "its first and last year, so end each one before the next begins."
            )
    return spans
