"""Tables for spreadsheets."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pyembed._files import PathLike, as_path, format_suffix, replacing


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    """Write CSV, or TSV for a .tsv file, with the byte-order mark that Excel needs for UTF-8."""
    separator = "\t" if format_suffix(as_path(path)) == ".tsv" else ","
    with replacing(path) as stream:
        stream.write(table.map(_as_text).to_csv(sep=separator, index=False).encode("utf-8-sig"))


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a user's word as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
