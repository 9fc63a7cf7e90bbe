"""Cells of a workbook that are merged. A file keeps their value in the first alone."""

from __future__ import annotations

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pyembed._errors import counted, listing, warn
from pyembed.reading.columns import Row, same_name
from pyembed.reading.readers.markup import trees_in

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Merge(NamedTuple):
    """Its rows are numbered from 1, as a `Row` is, and its columns from 0."""

    rows: range
    columns: range


def merges_in_opendocument(archive: zipfile.ZipFile, book: Path) -> dict[str, list[Merge]]:
    """By sheet. calamine finds those of Excel's formats only."""
    merges: dict[str, list[Merge]] = defaultdict(list)
    if not re.search(rb"-spanned=.(?!1\b)", content := archive.read("content.xml")):
        return merges
    for sheet in trees_in(io.BytesIO(content), book, "table"):
        number = 1
        for row in sheet.iter("table-row"):
            column = 0
            for cell in row.iterchildren("table-cell", "covered-table-cell"):
                height, width, n_copies = (
                    int(cell.get(f"{_TABLE}number-{name}", 1))
                    for name in ("rows-spanned", "columns-spanned", "columns-repeated")
                )
                if height * width > 1:
                    merge = Merge(range(number, number + height), range(column, column + width))
                    merges[sheet.get(f"{_TABLE}name")].append(merge)
                column += n_copies
            number += int(row.get(f"{_TABLE}number-rows-repeated", 1))
    return merges


def clear_covered(table: list[list[str]], merges: Sequence[Merge]) -> None:
    """A merge can hide earlier values, which nobody who opens the sheet sees."""
    for rows, columns in merges:
        for number, cells in zip(rows, table[rows.start - 1 : rows.stop - 1], strict=False):
            first = columns.start + (number == rows.start)
            for column in range(first, min(columns.stop, len(cells))):
                cells[column] = ""


def filled_down(rows: list[Row], merges: list[Merge], single: str | None, path: Path) -> list[Row]:
    """Give a merged value to each of its rows. The first row is the header, which is not repeated.

    Nor is a value in the column `single`: the further rows of such a cell are left out.
    """
    cells_of, (header, names) = dict(rows), rows[0]
    further: set[int] = set()
    for merge in merges:
        first, column = merge.rows.start, merge.columns.start
        if first not in cells_of or column >= len(names):
            continue
        end = min(merge.rows.stop, rows[-1][0] + 1)
        below = [number for number in range(first + 1, end) if number in cells_of]
        if single and same_name(names[column], single):
            further.update(below)
        elif first > header:
            for number in below:
                cells_of[number][column] = cells_of[first][column]
    if further:
        warn(
            f"{path}: left out {counted(len(further), 'row')} ({listing(sorted(further), 5)}) "
            f"whose cell under {single!r} is merged with the one above. To keep their "
            "other values, move those to the first row of the merged cell."
        )
    return [row for row in rows if row[0] not in further]
