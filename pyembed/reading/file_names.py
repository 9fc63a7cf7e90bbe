"""Variables that the names of files and folders hold."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

import pandas as pd

from pyembed._errors import InputError
from pyembed.reading.columns import has_name, same_name
from pyembed.reading.values import CELL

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
    if taken := [field for field in fields if has_name(columns, [field])]:
        raise InputError(f"The texts have a column {taken[0]!r} already. Rename it in `pattern`.")
    shortest, longest = (_compiled(pattern, mark) for mark in ("+?", "+"))
    codes, distinct = pd.factorize(pd.Series(list(names), dtype=object))
    rows = []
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
        rows.append(one.groups())
    table = pd.DataFrame(rows, columns=fields, dtype=CELL)
    return pd.concat([columns, table.iloc[codes].reset_index(drop=True)], axis="columns")


def _compiled(pattern: str, repeated: str) -> re.Pattern[str]:
    def piece(found: re.Match[str]) -> str:
        if not found[1]:
            return "[^/]*?" if _FIELD.match(found[0]) else re.escape(found[0].replace("\\", "/"))
        if same_name(found[1], "year"):
            return r"(\d{4})"
        is_last = found.end() == len(pattern)  # and so stops at the file's ending
        return r"(\d+)" if found[2] else f"([^/]{'+?' if is_last else repeated})"

    return re.compile(f"(?i)(?:^|/){re.sub(f'{_FIELD.pattern}|.', piece, pattern)}{_ENDING}$")


def partitions(names: Iterable[str]) -> pd.DataFrame:
    """Spark and Arrow keep a column in the names of folders, as in year=1950/part-0.parquet."""
    found = [{key: unquote(x) for key, x in _PARTITION.findall(name)} for name in names]
    return pd.DataFrame(found, dtype=CELL).replace(_NO_PARTITION, "").fillna("")
