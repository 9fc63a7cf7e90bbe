"""Tables of text cells, from CSV, TSV or a workbook."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from pyembed._errors import InputError, counted, listing, warn
from pyembed.reading.delimited import delimited_rows
from pyembed.reading.merged_cells import Row
from pyembed.reading.workbooks import is_workbook, workbook_rows

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
_ROWS_AT_ONCE = 2**14
_CELL = pd.ArrowDtype(pa.large_string())  # which also marks a column as not yet typed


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
    strays = []
    for line, cells in rows:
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


class Cells:
    """Gathers rows compactly: millions of Python strings would take gigabytes."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._rows: list[list[str]] = []
        self._parts: list[pd.DataFrame] = []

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
        self._parts.append(pd.DataFrame(self._rows, columns=range(len(self._names)), dtype=_CELL))
        self._rows = []


def typed_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Turn cells of plainly written numbers into numbers. Codes such as 007 stay text."""
    for index, (_, column) in enumerate(table.items()):
        if column.dtype == _CELL:
            table.isetitem(index, _typed(column))  # type: ignore[arg-type]
    return table


def _typed(column: pd.Series[Any]) -> pd.Series[Any]:
    codes, distinct = pd.factorize(column.fillna(""))
    cells = pd.Series(list(distinct), dtype=object)
    stripped = cells.str.strip()
    known = stripped.mask(stripped.isin(["", "NA"]))
    if all(map(_PLAIN_NUMBER.fullmatch, known.dropna())):
        values = pd.to_numeric(known)
    else:
        values = cells.mask(stripped == "").infer_objects()
    return values.take(codes).set_axis(column.index)
