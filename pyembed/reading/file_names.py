"""Variables that the names of files and folders hold."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

import pandas as pd

from pyembed._errors import InputError
from pyembed.reading.columns import same_name
from pyembed.reading.tables import Cells

_FIELD = re.compile(r"\{([^{}:]*)(:d)?\}|\*")
_ENDING = r"(?:\.[A-Za-z][A-Za-z0-9]{0,7})*"
_PARTITION = re.compile(r"(?:^|/)(\w+)=([^/]*)(?=/)")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def with_name_variables(columns: pd.DataFrame, names: Iterable[str], pattern: Any) -> pd.DataFrame:
    """`names` has the file of each row. The pattern describes the end of its path."""
    fields = (
        [x[1].strip() for x in _FIELD.finditer(pattern) if x[1]] if isinstance(pattern, str) else []
    )
    if not fields or len(set(fields)) < len(fields):
        raise InputError(
            "`pattern` must name each variable once, in braces, as in '{country}_{year}.txt'."
        )
    if taken := [field for field in fields if any(same_name(field, x) for x in columns)]:
        raise InputError(f"The texts have a column {taken[0]!r} already. Rename it in `pattern`.")
    shortest, longest = (_compiled(pattern, mark) for mark in ("+?", "+"))
    codes, distinct = pd.factorize(pd.Series(list(names), dtype=object))
    cells = Cells(fields)
    for name in distinct:
        if not ((one := shortest.search(name)) and (other := longest.search(name))):
            raise InputError(
                f"{name} does not fit the `pattern` {pattern!r}. Rename it or leave it out."
            )
        if one.groups() != other.groups():
            raise InputError(
                f"{name} fits the `pattern` in two ways: {one.groups()} or {other.groups()}. Mark "
                "the variables that are numbers, as in {session:d}."
            )
        cells.add(list(one.groups()))
    return pd.concat([columns, cells.table().iloc[codes].reset_index(drop=True)], axis="columns")


def _compiled(pattern: str, repeated: str) -> re.Pattern[str]:
    pieces, end = [], 0
    for field in _FIELD.finditer(pattern):
        pieces.append(re.escape(pattern[end : field.start()].replace("\\", "/")))
        end = field.end()
        if not field[1]:
            pieces.append("[^/]*?")
        elif same_name(field[1], "year"):
            pieces.append(r"(\d{4})")
        elif field[2]:
            pieces.append(r"(\d+)")
        else:  # the last one stops at the file's ending
            pieces.append(f"([^/]{repeated if end < len(pattern) else '+?'})")
    return re.compile(
        f"(?:^|/){''.join(pieces)}{re.escape(pattern[end:])}{_ENDING}$", re.IGNORECASE
    )


def partitions(names: Iterable[str]) -> pd.DataFrame:
    """Spark and Arrow keep a column in the names of folders, as in year=1950/part-0.parquet."""
    found = [dict(_PARTITION.findall(name)) for name in names]
    cells = Cells(keys := list(dict.fromkeys(key for own in found for key in own)))
    for own in found:
        cells.add([unquote(own.get(key, "")).replace(_NO_PARTITION, "") for key in keys])
    return cells.table()
