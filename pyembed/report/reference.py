"""An outside series to set a trend against, such as the census share of women."""

from __future__ import annotations

import math
import os
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyembed._errors import InputError, counted, quoted, warn
from pyembed._files import as_path
from pyembed._spelling import standard_spelling
from pyembed.corpus.spans import span_in
from pyembed.corpus.variables import label_of_value
from pyembed.corpus.years import years_of
from pyembed.datasets.words import CENSUS_GROUPS, load_census
from pyembed.reading.columns import same_name
from pyembed.reading.numbers import THOUSANDS_OR_DECIMALS
from pyembed.reading.tables import table_rows

_WORD, _TIME = ("word", "occupation", "term"), ("year", "period", "decade", "date", "census year")
_SUBGROUP, _BOUNDS = ("by", "subgroup"), ("low", "high")
_NO_VALUE = {"", "na", "#n/a", "n/a", "nan", "null", "-", "."}


class Reference(NamedTuple):
    label: str
    table: pd.DataFrame  # value, and any of word, year, by, low and high


def as_reference(source: Any, encoding: str = "utf-8", by: str | None = None) -> Reference:
    """`by` is the variable of the trend's subgroups, which may name a column."""
    subgroups = (*_SUBGROUP, by) if by else _SUBGROUP
    if isinstance(source, Reference):
        return source
    if isinstance(source, str) and source in [f"census-{group}" for group in CENSUS_GROUPS]:
        source = load_census(source.removeprefix("census-"))
    if isinstance(source, str | os.PathLike):
        lines, rows = zip(
            *table_rows(as_path(source), _WORD + _TIME + subgroups, encoding), strict=True
        )
        table = pd.DataFrame(list(rows[1:]), columns=rows[0])
        return _checked(
            table, str(source), subgroups, [f"{source}, line {line}" for line in lines[1:]]
        )
    if not isinstance(source, pd.DataFrame):
        raise InputError(
            "`reference` must be a table, a CSV file, or a name such as census-female."
        )
    places = [f"`reference`, row {row + 1}" for row in range(len(source))]
    return _checked(source.reset_index(drop=True), "`reference`", subgroups, places)


def _checked(
    source: pd.DataFrame, name: str, subgroups: tuple[str, ...], places: list[str]
) -> Reference:
    def column(names: tuple[str, ...]) -> Any:
        return next((x for each in names for x in source if same_name(x, each)), None)

    word, time, by, low, high = map(column, (_WORD, _TIME, subgroups, _BOUNDS[:1], _BOUNDS[1:]))
    if by == word:  # subgroups by occupation, say
        word = None
    values = [x for x in source if x not in (word, time, by, low, high) and str(x).strip()]
    values = [x for x in values if _has_numbers(source[x])] or values  # the others are notes
    if len(values) != 1 or (word, time, by) == (None,) * 3 or source.columns.has_duplicates:
        raise InputError(
            f"{name} needs a column word, year or by, or several of those, and one column of "
            f"numbers. It has {quoted(source.columns)}. Rename or remove the others."
        )
    numeric = {"value": values[0]} | ({} if None in (low, high) else {"low": low, "high": high})
    table = pd.DataFrame({x: list(map(_number, source[y], places)) for x, y in numeric.items()})
    if word is not None:
        table["word"] = [standard_spelling(label_of_value(x), lowercase=True) for x in source[word]]
    if by is not None:
        table["by"] = [label_of_value(x).lower() for x in source[by]]
    if time is not None:
        starts = [(span_in(x) or [x])[0] if isinstance(x, str) else x for x in source[time]]
        table["year"] = years_of(
            pd.Series(starts, name=time, dtype=object), places.__getitem__
        ).first
    if (table := table.dropna(subset="value")).empty:
        raise InputError(f"{name} has no numbers in the column {values[0]!r}.")
    if time is not None and (undated := table.index[table.year.isna()]).size:
        warn(f"Left out {counted(len(undated), 'row')} without a year, from {places[undated[0]]}.")
        table = table.drop(undated)
    return Reference(str(values[0]).strip().replace("_", " "), table)


def _has_numbers(cells: Any) -> bool:
    return any(re.fullmatch(r"[-+\u2212]?[\d.,]+ ?%?", label_of_value(x)) for x in np.ravel(cells))


def _number(cell: Any, place: str) -> float:
    text = re.sub(r"[%\s]", "", label_of_value(cell)).replace("\u2212", "-")
    if text.lower() in _NO_VALUE:
        return math.nan
    number = pd.to_numeric(text.replace(",", "."), errors="coerce")
    if THOUSANDS_OR_DECIMALS.fullmatch(text) or not math.isfinite(number):
        raise InputError(
            f"{place}: cannot read {cell!r} as one number. Write it with a decimal point and no "
            "mark for thousands, or leave the cell empty."
        )
    return float(number)
