"""Tables of text cells, from CSV, TSV or a workbook."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from pyembed._errors import InputError, counted, listing, warn
from pyembed.reading.columns import Row
from pyembed.reading.delimited import delimited_rows
from pyembed.reading.values import CELL
from pyembed.reading.workbooks import is_workbook, workbook_rows

_ROWS_AT_ONCE = 2**14
_SURVEY_HEADINGS = {
    ("ResponseId", "Response ID"),
    ("StartDate", "Start Date"),
    ("V1", "ResponseID"),
}


def table_rows(
    path: Path,
    known: Sequence[str],
    encoding: str,
    argument: str = "text",
    is_book: bool = False,
    single: str | None = None,
) -> Iterator[Row]:
    """Yield the header, which has one of the `known` names, and then each row that is not blank.

    In a workbook, a cell that is merged over rows counts in each, except in the column `single`.
    """
    is_book = is_book or is_workbook(path)
    rows = (
        workbook_rows(path, known, argument, single)
        if is_book
        else delimited_rows(path, known, encoding, argument)
    )
    line, header = next(rows)
    width = max(index for index, name in enumerate(header) if name.strip()) + 1
    names = [name.strip() for name in header[:width]]
    yield line, list(names)
    strays, first = [], list(islice(rows, 2))
    # A survey has a second row of headings. Qualtrics may add a third, with their codes.
    if any(cells[0].startswith('{"ImportId"') for _, cells in first):
        first = first[1:] * first[0][1][0].startswith('{"ImportId"')
    elif any(
        pair in _SURVEY_HEADINGS or pair[1] == "Open-Ended Response"
        for _, cells in first[:1]
        for pair in zip(names, cells, strict=False)
    ):
        first = first[1:]
    for line, cells in chain(first, rows):
        if is_book and "".join(cells[width:]).strip():
            strays.append(line)
            cells = cells[:width]
            if not "".join(cells).strip():
                continue
        if cells[0].strip() == names[0] and [cell.strip() for cell in cells[:width]] == names:
            continue  # files joined end to end repeat their header
        if len(cells) != width and (len(cells) < width or "".join(cells[width:]).strip()):
            raise InputError(
                f"{path}, line {line}: {counted(len(cells), 'cell')} where the header has {width}. "
                "Put double quotes round any text that holds the separator or a line break. Give "
                "every column a name, and delete any notes below the table."
            )
        yield line, cells[:width]
    if strays:
        warn(
            f"{path}: left out the cells to the right of the last heading, in row "
            f"{listing(strays, 5)}. To keep them, give their column a name."
        )


def table_of_cells(path: Path, known: Sequence[str], encoding: str) -> pd.DataFrame:
    """A header below the first row has one of the `known` names."""
    rows = (cells for _, cells in table_rows(path, known, encoding, "key"))
    return Cells(next(rows), rows).table()


class Cells:
    """Gathers rows compactly: millions of Python strings would take gigabytes."""

    def __init__(self, names: list[str], rows: Iterable[list[str]] = ()) -> None:
        self._names = names
        self._rows: list[list[str]] = []
        self._parts: list[pd.DataFrame] = []
        for row in rows:
            self.add(row)

    def add(self, row: list[str]) -> None:
        self._rows.append(row)
        if len(self._rows) == _ROWS_AT_ONCE:
            self._pack()

    def table(self) -> pd.DataFrame:
        """Return the rows, without the columns that have neither a name nor a value."""
        self._pack()
        table = pd.concat(self._parts, ignore_index=True).set_axis(self._names, axis="columns")
        return table.loc[:, [bool(name) or bool((x != "").any()) for name, x in table.items()]]

    def _pack(self) -> None:
        self._parts.append(pd.DataFrame(self._rows, columns=range(len(self._names)), dtype=CELL))
        self._rows = []
