"""Rows of Excel and OpenDocument workbooks."""

from __future__ import annotations

import datetime
import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

from pyembed._errors import InputError, counted, listing, quoted, warn
from pyembed._extras import require
from pyembed._files import format_suffix
from pyembed._unpacking import for_library, open_zip
from pyembed.reading.columns import LINES_ABOVE_HEADER, Row, has_name, missing_header, same_name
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
    sheets = filled_sheets(path)
    found = _tables(sheets, lambda cells: has_name(cells, known))
    if not found and argument == "key":  # any names will do for a table of variables
        found = _tables(sheets, lambda cells: sum(map(bool, cells)) > 1)
    if not found:
        first = next(iter(sheets.values())).rows[:LINES_ABOVE_HEADER]
        raise missing_header([cells for _, cells in first], known, str(path), argument)
    name = only_sheet(path, list(found))
    if others := [each for each in sheets if each != name]:
        warn(f"Read the sheet {name!r} of {path}, and not {quoted(others)}.")
    rows = filled_down(found[name], sheets[name].merges, single, path)
    if full := [number for number, cells in rows if _FULL_CELL in map(len, cells)]:
        warn(
            f"{path} has {counted(len(full), 'full cell')} (row {listing(full, 5)}). Excel cuts "
            f"texts at {_FULL_CELL:,} characters, so read their original files if you have them."
        )
    return iter(rows)


def sheets_with(path: Path, known: Sequence[str]) -> dict[str, bool]:
    """Whether each sheet that is not blank has a `known` column."""
    sheets = filled_sheets(path)
    found = _tables(sheets, lambda cells: has_name(cells, known))
    return {name: name in found for name in sheets}


def _tables(
    sheets: dict[str, Sheet], is_header: Callable[[list[str]], bool]
) -> dict[str, list[Row]]:
    """The rows from the header on, of each sheet that has one."""
    return {
        name: list(dropwhile(lambda row: not is_header(row[1]), rows))
        for name, (rows, _) in sheets.items()
        if any(is_header(cells) for _, cells in rows[:LINES_ABOVE_HEADER])
    }


def only_sheet(path: Path, names: list[str]) -> str:
    if len(names) > 1:
        raise InputError(
            f"{path} has the sheets {quoted(names)}. Name one of them, as in {path / names[0]}."
        )
    return names[0]


def filled_sheets(path: Path) -> dict[str, Sheet]:
    require("python_calamine")
    book, asked = book_and_sheet(path)
    with for_library(book, "a workbook", unzip=False) as content:
        sheets = dict(_sheets(content, book))
    if asked is not None:
        if not any(same_name(name, asked) for name in sheets):
            raise InputError(f"{book} has no sheet {asked!r}. Its sheets are {quoted(sheets)}.")
        sheets = {name: sheet for name, sheet in sheets.items() if same_name(name, asked)}
    if not any(sheet.rows for sheet in sheets.values()):
        raise InputError(f"{path} is empty. Check that it is the file you meant.")
    return {name: sheet for name, sheet in sheets.items() if sheet.rows}


def _sheets(content: io.BytesIO, book: Path) -> Iterator[tuple[str, Sheet]]:
    from python_calamine import SheetTypeEnum, load_workbook

    # Opening it limits its unpacked size.
    archive = open_zip(book, content) if zipfile.is_zipfile(content) else None
    is_excel = archive is None or "content.xml" not in archive.namelist()
    own = merges_in_opendocument(archive, book) if archive and not is_excel else {}
    content.seek(0)
    workbook = load_workbook(content)
    for name in (x.name for x in workbook.sheets_metadata if x.typ == SheetTypeEnum.WorkSheet):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=is_excel)
        merges = own.get(name) or [
            Merge(range(top + 1, bottom + 2), range(left, right + 1))
            for (top, left), (bottom, right) in (sheet.merged_cell_ranges if is_excel else ())
        ]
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
