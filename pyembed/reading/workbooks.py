"""Rows of Excel and OpenDocument workbooks."""

from __future__ import annotations

import datetime
import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pyembed._errors import InputError, counted, listing, quoted, warn
from pyembed._extras import require
from pyembed._files import format_suffix
from pyembed._unpacking import open_bytes, open_zip
from pyembed.reading.columns import LINES_ABOVE_HEADER, missing_header, same_name

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_FULL_CELL = 32_767  # characters

Row = tuple[int, list[str]]  # its number, and its cells


def book_and_sheet(path: Path) -> tuple[Path, str | None]:
    """One sheet is named like `book.xlsx/Sheet1`."""
    if format_suffix(path.parent) in SUFFIXES and not path.parent.is_dir():
        return path.parent, path.name
    return path, None


def is_workbook(path: Path) -> bool:
    return format_suffix(book_and_sheet(path)[0]) in SUFFIXES


def workbook_rows(path: Path, known: Sequence[str], argument: str) -> Iterator[Row]:
    """Yield the header and the rows below it, from the sheet that has a `known` column."""
    sheets = filled_sheets(path)
    headers = {name: _header_in(rows, known) for name, rows in sheets.items()}
    found = {name: at for name, at in headers.items() if at is not None}
    if not found and argument == "key":  # any names will do for a table of variables
        widths = {
            name: [sum(map(bool, cells)) for _, cells in rows] for name, rows in sheets.items()
        }
        found = {
            name: [x > 1 for x in own].index(True) for name, own in widths.items() if max(own) > 1
        }
    if not found:
        first = next(iter(sheets.values()))[:LINES_ABOVE_HEADER]
        raise missing_header([cells for _, cells in first], known, str(path), argument)
    name = only_sheet(path, list(found))
    if others := [each for each in sheets if each != name]:
        warn(f"Read the sheet {name!r} of {path}, and not {quoted(others)}.")
    rows = sheets[name][found[name] :]
    if full := [number for number, cells in rows if _FULL_CELL in map(len, cells)]:
        warn(
            f"{path} has {counted(len(full), 'full cell')} (row {listing(full, 5)}). Excel cuts "
            f"texts at {_FULL_CELL:,} characters, so read their original files if you have them."
        )
    return iter(rows)


def only_sheet(path: Path, names: list[str]) -> str:
    if len(names) > 1:
        raise InputError(
            f"{path} has the sheets {quoted(names)}. Name one of them, as in {path / names[0]}."
        )
    return names[0]


def filled_sheets(path: Path) -> dict[str, list[Row]]:
    """Return each sheet's rows that are not blank."""
    require("python_calamine")
    book, asked = book_and_sheet(path)
    with open_bytes(book, unzip=False) as stream:
        content = io.BytesIO(stream.read())
    if zipfile.is_zipfile(content):
        open_zip(book, content)  # which limits its unpacked size
    content.seek(0)
    try:
        options: dict[str, Any] = {"header": None, "dtype": object, "na_filter": False}
        tables = pd.read_excel(content, sheet_name=None, engine="calamine", **options)
    except Exception as error:  # the engine has many kinds of its own
        raise InputError(
            f"{book} cannot be read as a workbook ({error}). Save it again, without a password."
        ) from None
    if asked is not None:
        if not any(same_name(name, asked) for name in tables):
            raise InputError(f"{book} has no sheet {asked!r}. Its sheets are {quoted(tables)}.")
        tables = {name: table for name, table in tables.items() if same_name(name, asked)}
    sheets = {str(name): list(_filled_rows(table)) for name, table in tables.items()}
    if not any(sheets.values()):
        raise InputError(f"{path} is empty. Check that it is the file you meant.")
    return {name: rows for name, rows in sheets.items() if rows}


def _filled_rows(table: pd.DataFrame) -> Iterator[Row]:
    for number, values in enumerate(table.to_numpy().tolist(), start=1):
        if "".join(cells := list(map(_text, values))).strip():
            yield number, cells


def _text(value: Any) -> str:
    """Spell a cell as a CSV file would, so that both give the same corpus."""
    if isinstance(value, datetime.date):
        return str(value).removesuffix(" 00:00:00")
    return str(value).upper() if isinstance(value, bool) else str(value)


def _header_in(rows: list[Row], known: Sequence[str]) -> int | None:
    for at, (_, cells) in enumerate(rows[:LINES_ABOVE_HEADER]):
        if any(same_name(cell, name) for cell in cells for name in known):
            return at
    return None
