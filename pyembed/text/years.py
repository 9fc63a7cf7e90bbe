"""The year in a time, however it is spelled.

Periods are made of whole years, so it never matters whether 01/02/1950 is in January or February.
"""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError

LAST_YEAR = 3000  # later "years" are spreadsheet day numbers or slips of the hand

_NO_TIME = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "n.d.", "-", ".", "?"}
_WITH_THOUSANDS = re.compile(r"([12])[,.'\u2019\s](\d{3})(?:[.,]0+)?")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?")
_CLOCK = re.compile(r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*(?:gmt|utc)?[+-]\d\d:?\d\d(?!\d))?")
_COMPACT_DATE = re.compile(r"([12]\d{3})(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{6})?")


def years_of(times: pd.Series[Any], place: Callable[[int], str]) -> NDArray[np.float64]:
    """Return each time's year, or NaN where there is none. `place` describes a row."""
    try:
        codes, distinct = pd.factorize(times)
    except TypeError:
        raise InputError(f"Column {times.name!r} must hold one year or date a row.") from None
    years = np.full(len(distinct) + 1, np.nan)  # the code of a missing value is -1
    for code, time in enumerate(distinct):
        year = _year(time)
        if year is None:
            raise InputError(
                f"{place(int(np.argmax(codes == code)))}: cannot tell the year of {str(time)!r} in "
                f"column {times.name!r}. Write a year (1950) or a date with a four-digit year "
                "(1950-03-31), or leave the cell empty."
            )
        years[code] = year
    return years[codes]


def _year(time: Any) -> float | None:
    if isinstance(time, datetime.date | pd.Period):
        return time.year
    if isinstance(time, Real) and not isinstance(time, bool):
        return _year_of_number(float(time))
    return _year_of_text(time.strip().lower()) if isinstance(time, str) else None


def _year_of_number(number: float) -> float | None:
    if abs(number) <= LAST_YEAR:
        return math.floor(number)
    compact = _COMPACT_DATE.fullmatch(f"{number:.0f}")
    return int(compact[1]) if compact else None


def _year_of_text(text: str) -> float | None:
    if text in _NO_TIME:
        return math.nan
    if grouped := _WITH_THOUSANDS.fullmatch(text):
        return int(grouped[1] + grouped[2])
    # 03.1950 is a month and a year, not a number.
    if _NUMBER.fullmatch(text) and not re.fullmatch(r"\d\d?\.\d{4}", text):
        return _year_of_number(float(text.replace(",", ".")))
    runs = re.findall(r"\d+", _CLOCK.sub(" ", text))
    candidates = {_year_of_number(float(run)) for run in runs if len(run) in (4, 8, 14)}
    years = {year for year in candidates if year is not None and year >= 1000}
    return years.pop() if len(years) == 1 else None
