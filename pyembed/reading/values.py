"""The one rule for the types of variables: ids stay as typed, and numbers are numbers."""

from __future__ import annotations

import re
from typing import Any

import pandas as pd
import pyarrow as pa

from pyembed._errors import warn

CELL = pd.ArrowDtype(pa.large_string())  # which also marks a column as not yet typed

# Not 007, nor an id of 16 digits, which a float would round. R writes 1e+05, and Stata .5.
NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+][0-9]{2,3})?")
_NO_VALUE = "", "NA", "#N/A"
_NO_NUMBER = ".", "-", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "\\N"
_CODE = re.compile(r"[A-Z]{2}|#N/A|")


def typed_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Type the columns that were read as text."""
    for index, (name, column) in enumerate(table.items()):
        if column.dtype == CELL:
            codes, distinct = pd.factorize(column.fillna(""))
            values = _typed(known_cells(pd.Series(list(distinct), dtype=object)))
            if "NA" in values.array and not re.search("(?i)countr|nation|iso", str(name)):
                warn(
                    f"Column {name!r} holds codes of two letters, so NA was kept as one. If it "
                    "stands for a missing value, leave those cells empty."
                )
            table.isetitem(index, values.take(codes).set_axis(column.index))  # type: ignore[arg-type]
    return table


def known_cells(cells: pd.Series[Any]) -> pd.Series[Any]:
    """Strip cells, and mark the missing ones. Among codes of two letters, NA is Namibia."""
    cells = cells.str.strip()
    is_codes = all(map(_CODE.fullmatch, cells)) and not cells.isin(_NO_VALUE).all()
    return cells.mask(cells.isin(_NO_VALUE) & ~((cells == "NA") & is_codes))


def _typed(cells: pd.Series[Any]) -> pd.Series[Any]:
    numbers = cells.mask(cells.isin(_NO_NUMBER))
    spellings = numbers.dropna().tolist()
    if (spellings or cells.isna().all()) and all(map(NUMBER.fullmatch, spellings)):
        # Beside 1.2, no program writes 1.10 for 1.1. Those are sections or versions.
        decimals = {x.partition(".")[2] for x in spellings if "e" not in x.lower()} - {""}
        if len(set(map(len, decimals))) < 2 or not any(x[-1] == "0" and int(x) for x in decimals):
            return pd.to_numeric(numbers)
    # pandas saves the id 101 as 101.0 wherever its column has a gap.
    whole = cells.str.removesuffix(".0")
    return cells.mask(whole.isin(cells) & whole.notna(), whole).infer_objects()
