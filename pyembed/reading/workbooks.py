"""Rows of Excel and OpenDocument workbooks."""

from __future__ import annotations

import datetime
import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pyembed._errors import InputError, counted, listing, quoted, warn
from pyembed._extras import require
from pyembed._files import format_suffix
from pyembed._unpacking import open_bytes, open_zip
from pyembed.reading.columns import LINES_ABOVE_HEADER, Row, missing_header, same_name
from pyembed.reading.merged_cells import Merge, clear_covered, filled_down, merges_in_opendocument

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_FULL_CELL = 32_767  # characters


class Sheet(NamedTuple):
    rows: list[Row]  # those that are not blank
    merges: list[Merge]


def book_and_sheet(path: Path) -> tuple[Path, str | None]:
    """One sheet is named like `book.xlsx/Sheet1`."""
    if format_suffix(path.parent) in SUFFIXES and not path.parent.is_dir():
        return path.parent, path.name
    return path, None


def is_workbook(path: Path) -> bool:
    return format_suffix(book_and_sheet(path)[0]) in SUFFIXES


def workbook_rows(
    path: Path, known: Sequence[str], argument: str, single: str | None
) -> Iterator[Row]:
    """Yield the header and the rows below it, from the sheet that has a `known` column."""
    whole = filled_sheets(path)
    sheets = {name: sheet.rows for name, sheet in whole.items()}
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
    columns = (at for at, cell in enumerate(rows[0][1]) if single and same_name(cell, single))
    rows = filled_down(rows, whole[name].merges, next(columns, None), path)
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


def filled_sheets(path: Path) -> dict[str, Sheet]:
    require("python_calamine")
    book, asked = book_and_sheet(path)
    with open_bytes(book, unzip=False) as stream:
        content = io.BytesIO(stream.read())
    # Opening it limits its unpacked size.
    archive = open_zip(book, content) if zipfile.is_zipfile(content) else None
    try:
        sheets = dict(_sheets(content, archive, book))
    except Exception as error:  # the engine has many kinds of its own
        raise InputError(
            f"{book} cannot be read as a workbook ({error}). Save it again, without a password."
        ) from None
    if asked is not None:
        if not any(same_name(name, asked) for name in sheets):
            raise InputError(f"{book} has no sheet {asked!r}. Its sheets are {quoted(sheets)}.")
        sheets = {name: sheet for name, sheet in sheets.items() if same_name(name, asked)}
    if not any(sheet.rows for sheet in sheets.values()):
        raise InputError(f"{path} is empty. Check that it is the file you meant.")
    return {name: sheet for name, sheet in sheets.items() if sheet.rows}


def _sheets(
    content: io.BytesIO, archive: zipfile.ZipFile | None, book: Path
) -> Iterator[tuple[str, Sheet]]:
    from python_calamine import SheetTypeEnum, load_workbook

    content.seek(0)
    workbook, of_opendocument = load_workbook(content), None
    if archive is not None and "content.xml" in archive.namelist():
        of_opendocument = merges_in_opendocument(archive, book)
    for name in (x.name for x in workbook.sheets_metadata if x.typ == SheetTypeEnum.WorkSheet):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=of_opendocument is None)
        if of_opendocument is None:
            merges = [
                Merge(range(top + 1, bottom + 2), range(left, right + 1))
                for (top, left), (bottom, right) in sheet.merged_cell_ranges
            ]
        else:
            merges = of_opendocument[name]
        table = [list(map(_text, values)) for values in sheet.to_python(skip_empty_area=False)]
        clear_covered(table, merges)
        yield name, Sheet([x for x in enumerate(table, start=1) if "".join(x[1]).strip()], merges)


def _text(value: Any) -> str:
    """Spell a cell as a CSV file would, so that both give the same corpus."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return str(value).removesuffix(" 00:00:00")
    return str(value).upper() if isinstance(value, bool) else str(value)


def _header_in(rows: list[Row], known: Sequence[str]) -> int | None:
    for at, (_, cells) in enumerate(rows[:LINES_ABOVE_HEADER]):
        if any(same_name(cell, name) for cell in cells for name in known):
            return at
    return None
