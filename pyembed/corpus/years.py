"""The years in which a time can lie, however it is spelled.

A time such as 1949/50 has a first and a last year, and a study objects only if it must choose.
"""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Callable, Iterator
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError, listing, warn

LAST_YEAR = 3000  # later "years" are spreadsheet day numbers or slips of the hand

_NO_TIME = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "n.d.", "-", ".", "?"}
_MISSING_CODE = re.compile(
    r"(?:-\d|-?(?:0+|9+[6-9]?|88+|77+))(?:\.0)?|\.[a-z]|\d\d[./]\d\d[./](?:0000|9999)"
    r"|(?:(?:0000|9999)-\d\d-\d\d|0001-01-01).*"
)
_LATER_THAN_CODES = 1100
# What spreadsheets, databases and Unix show for day zero, and so for an empty date.
_ZERO_DATE = re.compile(
    r"(?:1899-12-3[01]|1900-01-0[01]|1969-12-31|1970-01-01|(?:12/30|30[./]12)[./]1899"
    r"|0?[01][./]0?[01][./](?:1900|1970))(?:[ T].*)?"
)
_YEARS_FROM_ZERO = 20
_WITH_THOUSANDS = re.compile(r"([12])[,.'\u2019\s](\d{3})(?:[.,]0+)?")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?")
_CLOCK = re.compile(
    r"(?<!\d)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*(?:gmt|utc)?[+-]\d\d:?\d\d(?!\d))?"
)
_MONTH, _DAY = "(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_COMPACT_DATE = re.compile(r"([12]\d{3})(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{6})?")
_YEAR_AND_MONTH = re.compile(r"([12]\d{3})(0[1-9]|1[0-2])")
_DATE_AND_HOUR = re.compile(r"((?:19|20)\d\d[01]\d[0-3]\d)[0-2]\d(?:[0-5]\d)?")
_UNIX_TIME = re.compile(r"(\d{9}|1\d{9})(?:\d{3})?(?:\.\d+)?")  # seconds or thousandths, to 2033
_UNIX_ZERO = datetime.date(1970, 1, 1)
_USUAL_DATE = re.compile(rf"([12]\d{{3}})-{_MONTH}-{_DAY}(?:[t ]\d\d:[\d:.z+-]*)?")
_REST_OF_DATE = re.compile(rf"([-_./]){_MONTH}\1{_DAY}(?!\d)")
_START_OF_DATE = re.compile(rf"(?<!\d){_DAY}([-_./]){_DAY}\1$")
_RANGE_END = re.compile(r"\s?(?:[-\u2013/]|to)\s?(\d{4}|\d\d?)(?![-/.]?\d)")
_BEFORE_CHRIST = re.compile(r"(?:.*\D)?(\d{1,4})\s*b\.?c\.?(?:e\.?)?")
_PART = re.compile(r"[^\W_]+")
_EARLY = re.compile(
    rf"0(\d{{3}})-{_MONTH}-{_DAY}|(?:a\.?d\.?|c\.|ca\.?|circa)\s*(\d{{1,3}})"
    r"|(?:.*\D)?(\d{1,3})\s*(?:a\.?d\.?|c\.?e\.?)"
    r"|(?:\d\d?\D+|[a-z]{3,9} \d\d?,? )(?<=[a-z,] )(\d{3})"
)

Span = tuple[float, float]
_UNKNOWN = math.nan, math.nan


class Years(NamedTuple):
    first: NDArray[np.float64]  # NaN where there is none
    last: NDArray[np.float64]


# Where a year stands: which of the text's runs of digits it is, and which of its parts, from the
# start and from the end.
_Slot = tuple[str, int]


class _Mention(NamedTuple):
    span: Span
    slots: set[_Slot]
    is_date: bool  # whether a month and a day come with it


def years_of(times: pd.Series[Any], place: Callable[[int], str]) -> Years:
    """`place` describes a row."""
    try:
        codes, distinct = pd.factorize(times)
    except TypeError:
        raise InputError(f"Column {times.name!r} must hold one year or date a row.") from None
    spans = np.full((len(distinct) + 1, 2), np.nan)  # the code of a missing value is -1
    found = [_span(time) for time in distinct]
    # Among early dates, or periods that are merely numbered, 0 and 99 are years.
    is_coded = [bool(_MISSING_CODE.fullmatch(str(time).strip())) for time in distinct]
    others = (x[0] for x, coded in zip(found, is_coded, strict=True) if x and not coded)
    if min(filter(math.isfinite, others), default=0) <= _LATER_THAN_CODES:
        is_coded = [coded and x is None for x, coded in zip(found, is_coded, strict=True)]
    for code in _stray_zero_dates(distinct, found, is_coded):
        is_coded[code] = True
    if any(is_coded):
        warn(
            f"Column {times.name!r} holds {listing(compress(distinct, is_coded))}, which look like "
            "codes for a missing value, and were not taken for years."
        )
        found = [_UNKNOWN if coded else x for x, coded in zip(found, is_coded, strict=True)]
    for code, (time, span) in enumerate(zip(distinct, found, strict=True)):
        if span is None:
            raise InputError(
                f"{place(int(np.argmax(codes == code)))}: cannot tell the year of {str(time)!r} in "
                f"column {times.name!r}. {_advice(str(time).strip())}"
            )
        spans[code] = span
    return Years(*spans[codes].T)


def _stray_zero_dates(times: Any, spans: list[Span | None], is_coded: list[bool]) -> list[int]:
    """Day zero is a real date near others, or where every year is written as that day."""
    texts = [str(time).strip() for time in times]
    zeros = [code for code, text in enumerate(texts) if _ZERO_DATE.fullmatch(text)]
    if not zeros:
        return []
    years = np.array([(span or _UNKNOWN)[0] for span in spans], np.float64)
    days = np.array([re.sub(r"\d{4}|[ T]\d\d:.*", "", text) for text in texts])
    is_other = np.isfinite(years) & ~np.array(is_coded)
    is_other[zeros] = False
    return [
        code
        for code in zeros
        if np.all(np.abs(years[is_other] - years[code]) > _YEARS_FROM_ZERO)
        and np.any(days[is_other] != days[code])
    ]


def years_of_files(names: pd.Series[Any], place: Callable[[int], str]) -> Years:
    """Names also hold serial numbers, so the plain ones show where the year stands in the rest."""
    codes, distinct = pd.factorize(names)
    found = [_likeliest(str(name).lower()) for name in distinct]
    if not any(found):
        raise InputError(
            f"{place(0)}: cannot tell the year of {names.iloc[0]!r}, or of any other file. Put a "
            "four-digit year in each file's or folder's name, or give the years as `metadata`."
        )
    plain = [mentions[0].slots for mentions in found if len(mentions) == 1]
    usual = set.intersection(*plain) if plain else set()
    in_parts = {slot for slot in usual if slot[0] != "digits"}
    spans, doubtful = [], []
    for name, each in zip(distinct, found, strict=True):
        likely = [x for x in each if x.slots & usual] or each
        chosen = [x for x in likely if x.slots & in_parts] or likely
        spans.append(_covering(chosen))
        if len(chosen) < len(likely):
            doubtful.append(f"{name} holds two years, and was dated {spans[-1][0]:.0f}")
    if doubtful:
        others = f" So were {len(doubtful) - 1:,} more." if doubtful[1:] else ""
        warn(f"{doubtful[0]}, as the other names suggest.{others} To be sure, set `pattern`.")
    return Years(*np.array([*spans, _UNKNOWN], np.float64)[codes].T)


def _advice(time: str) -> str:
    if re.fullmatch(r"\d{4,5}(\.\d+)?", time):
        return "If it is a spreadsheet's day number, format the column as dates and save it again."
    if re.fullmatch(r"\w+([-/. ])\w+(\1\d\d)?( .*)?", time) and re.search(r"\D\d\d( |$)", time):
        return "Its century is unknown. Save the dates with four-digit years."
    return "Write a year (1950) or a date with a four-digit year (1950-03-31), or leave it empty."


def plain_time(time: Any) -> Any:
    """Put a text in lower case, and turn a long number into the date that it stands for."""
    is_long = isinstance(time, Real) and 10**5 <= float(time) < 10**14
    text = str(time).strip().lower() if is_long or isinstance(time, str | pd.Period) else None
    if text is None:
        return time
    digits = text.removesuffix(".0")
    if month := _YEAR_AND_MONTH.fullmatch(digits):
        return f"{month[1]}-{month[2]}"
    if hour := _DATE_AND_HOUR.fullmatch(digits):
        return hour[1]
    if unix := _UNIX_TIME.fullmatch(digits):
        return _UNIX_ZERO + datetime.timedelta(seconds=int(unix[1]))
    return text


def _span(time: Any) -> Span | None:
    time = plain_time(time)
    if isinstance(time, datetime.date):
        return time.year, time.year
    if isinstance(time, Real) and not isinstance(time, bool):
        return _span_of_number(float(time))
    return _span_of_text(time) if isinstance(time, str) else None


def _span_of_number(number: float) -> Span | None:
    if abs(number) <= LAST_YEAR:
        return math.floor(number), math.floor(number)
    compact = _COMPACT_DATE.fullmatch(f"{number:.0f}")
    return (int(compact[1]), int(compact[1])) if compact else None


def _span_of_text(text: str) -> Span | None:
    if text in _NO_TIME:
        return _UNKNOWN
    if usual := _USUAL_DATE.fullmatch(text):  # for speed, among millions of distinct times
        return int(usual[1]), int(usual[1])
    if grouped := _WITH_THOUSANDS.fullmatch(text):
        return _span_of_number(int(grouped[1] + grouped[2]))
    # 03.1950 is a month and a year, not a number.
    if _NUMBER.fullmatch(text) and not re.fullmatch(r"\d\d?\.\d{4}", text):
        return _span_of_number(float(text.replace(",", ".")))
    if early := _BEFORE_CHRIST.fullmatch(text):
        return _span_of_number(-int(early[1]))
    if mentions := _likeliest(text):
        return _covering(mentions)
    early = _EARLY.fullmatch(text)
    return _span_of_number(int(early[early.lastindex or 0])) if early else None


def _likeliest(text: str) -> list[_Mention]:
    """A whole date outweighs a bare number, and a year the decade that it lies in."""
    merged: dict[Span, _Mention] = {}
    for span, slots, is_date in _mentions(text):
        _, earlier, was_date = merged.get(span, (span, set(), False))
        merged[span] = _Mention(span, slots | earlier, is_date or was_date)
    found = list(merged.values())
    found = [x for x in found if x.is_date] or found
    return [
        x
        for x in found
        if not any(y is not x and x.span[0] <= y.span[0] <= y.span[1] <= x.span[1] for y in found)
    ]


def _mentions(text: str) -> Iterator[_Mention]:
    text, used = _CLOCK.sub(" ", text), 0
    for slot, run in enumerate(re.finditer(r"\d+", text)):
        span = _span_of_number(int(run[0])) if len(run[0]) in (4, 8, 14) else None
        if span is None or span[0] < 1000 or run.start() < used:
            continue
        year = last = int(span[0])
        is_date = len(run[0]) > 4 or bool(_REST_OF_DATE.match(text, run.end()))
        if re.match(r"['\u2019]?s(?![a-z])", text[run.end() : run.end() + 3]) and year % 10 == 0:
            last = min(year + 9, LAST_YEAR)
        elif not is_date and (end := _RANGE_END.match(text, run.end())):
            last = _range_end(year, end[1])
            used = end.end() if last > year else used
        is_date |= bool(_START_OF_DATE.search(text, max(run.start() - 6, 0), run.start()))
        before, after = (len(_PART.findall(x)) for x in (text[: run.start()], text[run.end() :]))
        yield _Mention((year, last), {("digits", slot), ("start", before), ("end", after)}, is_date)


def _range_end(year: int, digits: str) -> int:
    if (
        len(digits) < 4
        and 1 <= int(digits) <= 12
        and (len(digits) == 2 or int(digits) != year % 10 + 1)
    ):
        return year  # a month
    last = int(str(year)[: -len(digits)] + digits)
    last += 10 ** len(digits) * (len(digits) < 4 and last < year)
    return last if year < last <= min(year + (100 if len(digits) == 4 else 30), LAST_YEAR) else year


def _covering(mentions: list[_Mention]) -> Span:
    if not mentions:
        return _UNKNOWN
    return min(x.span[0] for x in mentions), max(x.span[1] for x in mentions)
