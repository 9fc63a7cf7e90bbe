"""The month and day of a time, as month * 100 + day. years.py finds the year.

dateutil reads a date that stands alone. Within a citation or a file's name, it takes the number of
an issue for a day or a year, and once a pattern has found the date there is nothing left to parse.
"""

from __future__ import annotations

import datetime
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed.corpus.years import plain_time

Days = NDArray[np.int16]

UNKNOWN, EITHER_ORDER = 0, -1  # the second as for 01/02/1950
SAME_MOMENT = 1e-6  # years; far more than rounding, and far less than a day
QUARTERS = 1300  # plus the quarter, where only that is known

# How the months' names start in English, French, German, Spanish, Italian, Dutch and Portuguese.
_MONTHS = (
    "jan j\u00e4n ene genn",
    "feb f\u00e9v fev",
    "mar m\u00e4r maa mrt",
    "apr avr abr",
    "may mai mag mei",
    "jun juin giu",
    "jul juil lug",
    "aug ao\u00fb aou ago",
    "sep set",
    "oct okt ott out",
    "nov",
    "dec d\u00e9c dez dic",
)
_MONTH_OF = {start: month for month, starts in enumerate(_MONTHS, 1) for start in starts.split()}
_NAME = rf"(?<![^\W\d_])(?!mardi|marte)({'|'.join(_MONTH_OF)})[^\W\d_]{{0,7}}\.?"
_ORDINAL = r"(?<![\d:])(\d\d?)(?:st|nd|rd|th|er|\.)?"
_NAMED = re.compile(rf"(?:{_ORDINAL}[\s/-]*(?:of |de )?)?{_NAME}(?:[\s/-]*{_ORDINAL}(?![\d:]))?")
_YEAR_FIRST = re.compile(
    r"(?:^0|(?<!\d)[12])\d{3}(?:([-_./] ?)(\d\d?)\1(\d\d?)(?!\d)|(\d\d)(\d\d)(?:\d{6})?(?!\d))"
)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-_./] ?)(\d\d?)\2[12]\d{3}(?!\d)")
_MONTH_ALONE = re.compile(r"[12]\d{3}[-_./m](\d\d?)|(\d\d?)[-./][12]\d{3}")
_QUARTER = re.compile(r"[12]\d{3}[- ]?q([1-4])|q([1-4])[- /]?[12]\d{3}")


def days_of(times: pd.Series[Any], day_first: bool | None, are_files: bool) -> Days | None:
    """The order of day and month is that which the whole column allows, unless it is given."""
    codes, distinct = pd.factorize(times)
    plain = [plain_time(time) for time in distinct]
    pairs = [isinstance(time, str) and _YEAR_LAST.search(time) for time in plain]
    if day_first is None:
        orders = {int(x[1]) > 12 for x in pairs if x and max(int(x[1]), int(x[3])) > 12}
        day_first = orders.pop() if len(orders) == 1 else None
    days = np.zeros(len(plain) + 1, np.int16)
    for code, (time, pair) in enumerate(zip(plain, pairs, strict=True)):
        days[code] = _in_order(pair, day_first) if pair else _day(time, are_files)
    return days[codes] if days.any() else None


def _in_order(pair: re.Match[str], day_first: bool | None) -> int:
    one, other = int(pair[1]), int(pair[3])
    if day_first is None and one != other:
        return EITHER_ORDER
    day, month = (one, other) if day_first else (other, one)
    if month > 12 >= day:
        raise InputError(f"The date {pair[0]!r} has no month {month}. Correct `day_first`.")
    return _code(month, day)


def _day(time: Any, is_file: bool) -> int:
    if isinstance(time, datetime.date):
        return _code(time.month, time.day)
    if not isinstance(time, str):
        return UNKNOWN
    if found := _YEAR_FIRST.search(time):
        return _code(int(found[2] or found[4]), int(found[3] or found[5]))
    if is_file:  # whose name may hold a Mary or a May
        return UNKNOWN
    if found := _NAMED.search(time):
        return _code(_MONTH_OF[found[2]], int(found[1] or found[3] or 0))
    if found := _MONTH_ALONE.fullmatch(time):
        return _code(int(found[1] or found[2]))
    found = _QUARTER.fullmatch(time)
    return QUARTERS + int(found[1] or found[2]) if found else UNKNOWN


def _code(month: int, day: int = 0) -> int:
    return 100 * month + day if 1 <= month <= 12 and day <= 31 else UNKNOWN


def dates_of(years: NDArray[np.float64], days: Days | None) -> NDArray[np.datetime64]:
    dates = np.full(len(years), "NaT", "datetime64[D]")
    if days is not None:
        rows = np.flatnonzero((days > 0) & (days < QUARTERS) & (days % 100 > 0) & ~np.isnan(years))
        months = (12 * (years[rows] - 1970) + days[rows] // 100 - 1).astype(int).astype("M8[M]")
        found = months.astype("M8[D]") + (days[rows] % 100 - 1).astype("m8[D]")
        is_real = found.astype("M8[M]") == months  # and no 30 February
        dates[rows[is_real]] = found[is_real]
    return dates


def moments(
    years: NDArray[np.float64], last_years: NDArray[np.float64] | None, days: Days | None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """When each date starts and ends, in years. A month is a twelfth, so 1 July 1950 is 1950.5."""
    starts, ends = years.copy(), (years if last_years is None else last_years) + 1
    if days is not None:
        is_quarter, known, dates = days > QUARTERS, days > 0, dates_of(years, days)
        months = np.where(is_quarter, 3 * (days - QUARTERS - 1), days // 100 - 1).astype(float)
        lengths, is_day = np.where(is_quarter, 3.0, 1.0), ~np.isnat(dates)
        own = dates[is_day].astype("M8[M]")
        n_days = ((own + 1).astype("M8[D]") - own.astype("M8[D]")).astype(int)
        months[is_day] += (days[is_day] % 100 - 1) / n_days
        lengths[is_day] = 1 / n_days
        starts[known] += months[known] / 12
        ends[known] = starts[known] + lengths[known] / 12
    return starts, ends


def day_at(moment: float) -> str:
    """The reverse of `moments`: the date in which a moment lies."""
    number, within = divmod(12 * (moment - 1970) + SAME_MOMENT, 1)
    first, end = (np.datetime64(int(number) + x, "M").astype("M8[D]") for x in (0, 1))
    return str(first + int(within * (end - first).astype(int)))


def parts_of_year(years: NDArray[np.float64], days: Days | None, n_months: int) -> NDArray[Any]:
    """Number each document's month or quarter from the year 0, or give NaN."""
    days = np.zeros(len(years), np.int16) if days is None else days
    if (days == EITHER_ORDER).any():
        raise InputError(
            f"The date of document {np.argmax(days == EITHER_ORDER) + 1:,} could have its day or "
            "its month first. Set `day_first` when you read or make the corpus."
        )
    if set(np.unique(days)) <= {UNKNOWN, _code(1, 1)}:
        raise InputError(
            "The documents are dated by their years alone. For months or quarters, set `time` to "
            "a column of dates when you read or make the corpus. One made by pyembed 0.1 has none."
        )
    is_quarter = days > QUARTERS
    months = np.where(is_quarter, 3 * (days - QUARTERS), days // 100) - 1.0
    months[(days == UNKNOWN) | (is_quarter & (n_months < 3))] = np.nan
    return np.asarray((12 * years + months) // n_months)
