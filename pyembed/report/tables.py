"""Tables for spreadsheets."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pyembed._errors import InputError
from pyembed._files import PathLike, as_path, format_suffix, replacing


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    """Write a result as CSV, or TSV for a .tsv file, in the form that spreadsheets open rightly.

    It has the byte-order mark that Excel needs, and a word such as =1+1 stays text.
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError("`table` must be a data frame, such as a trend's `table` or `words`.")
    if format_suffix(as_path(path)) in (".xlsx", ".xls", ".ods"):
        raise InputError(f"Cannot write the workbook {path}. End it in .csv, which they all open.")
    separator = "\t" if format_suffix(as_path(path)) == ".tsv" else ","
    with replacing(path) as stream:
        safe = table.astype(object).map(_as_text).rename(columns=_as_text)
        text = safe.to_csv(sep=separator, index=False, float_format=_in_full)
        stream.write(text.encode("utf-8-sig"))


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a user's word as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _in_full(number: Any) -> str:
    return repr(float(number)).removesuffix(".0")
