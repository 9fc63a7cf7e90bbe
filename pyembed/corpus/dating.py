"""Dating documents by a column, or by the names of their files."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import flag
from pyembed._errors import InputError, warn
from pyembed.corpus.days import Days, dates_of, days_of
from pyembed.corpus.years import years_of, years_of_files
from pyembed.reading.columns import find_column, has_name, same_name, usual_time_column

Place = Callable[[int], str]

_EXCEL_ZERO = np.datetime64("1899-12-30")
_TYPED_YEARS = 1400, 2100  # as Excel's day numbers, these lie in 1903 to 1905
_DAYS_AROUND = 1500


class Dates(NamedTuple):
    first: NDArray[np.float64]  # year
    last: NDArray[np.float64]
    days: Days | None

    def fields(self) -> dict[str, Any]:
        return {"years": self.first, "last_years": self.last, "days": self.days}


def dated(
    metadata: pd.DataFrame,
    time: Any,
    source: str,
    place: Place,
    file_column: str | None = None,
    day_first: Any = None,
    is_workbook: bool = False,
) -> Dates | None:
    """Return the documents' dates, or None if no column gives them."""
    columns = list(metadata.columns)
    day_first = None if day_first is None else flag(day_first, "day_first")
    name = usual_time_column(columns) if time is None else time
    if name is None:
        return None
    try:
        if file_column and same_name(name, "folder") and not has_name(columns, [name]):
            times, are_files = metadata[file_column].str.rpartition("/")[0], True
        else:
            column = find_column(columns, name, "time", source)
            times, are_files = _without_clock(metadata[column]), column == file_column
        first, last = (years_of_files if are_files else years_of)(times, place)
    except InputError as error:
        if time is not None:
            raise
        warn(f"The documents were left undated. {error}")  # nobody asked for this column
        return None
    days = days_of(times, day_first, are_files)
    if is_workbook:
        _refuse_years_as_dates(dates_of(first, days), name, place)
    if days is None and time is None:
        days = _days_beside(metadata, first, day_first)
    return Dates(
        first, last, None if days is None else np.where(first == last, days, 0).astype(np.int16)
    )


def _without_clock(times: pd.Series[Any]) -> pd.Series[Any]:
    """Millions of distinct moments are then a few thousand days."""
    if times.dtype.kind == "M":
        return pd.Series(pd.DatetimeIndex(times).tz_localize(None).floor("D"), times.index)
    if times.dtype != object and pd.api.types.is_string_dtype(times.dtype):
        return times.str.replace(r"^(\d{4}-\d\d-\d\d)[T ]\d\d:[\d:.Z+-]*$", r"\1", regex=True)
    return times


def _days_beside(metadata: pd.DataFrame, years: NDArray[np.float64], day_first: Any) -> Days | None:
    """The column year dates the documents, but a column date that agrees has their days."""
    for name in (name for name in metadata if same_name(name, "date")):
        times = _without_clock(metadata[name])
        try:
            own = years_of(times, str).first
        except InputError:
            return None
        if np.all((own == years) | np.isnan(own)):
            return days_of(times, day_first, False)
    return None


def _refuse_years_as_dates(dates: NDArray[np.datetime64], name: Any, place: Place) -> None:
    """1961 typed in a cell that is formatted as a date becomes day 1961, which is in 1905."""
    numbers = np.where(np.isnat(dates), np.nan, (dates - _EXCEL_ZERO).astype(float))
    low, high = _TYPED_YEARS
    is_suspect = (numbers >= low) & (numbers <= high)
    is_near = (numbers >= low - _DAYS_AROUND) & (numbers <= high + _DAYS_AROUND)
    if is_suspect.any() and not (is_near & ~is_suspect).any():
        row = int(is_suspect.argmax())
        raise InputError(
            f"{place(row)}: {name!r} is {dates[row]}, which a spreadsheet makes of the year "
            f"{numbers[row]:.0f} in a cell that is formatted as a date. Format the column as "
            "numbers. If the dates are right, save the sheet as CSV."
        )
