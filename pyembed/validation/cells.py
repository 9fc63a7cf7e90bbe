"""A table that people filled in, as text, with the place of each row."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pyembed._errors import missing_file
from pyembed.reading.tables import table_rows

NO_VALUE = frozenset(["na", "n/a", "#n/a", "<na>", "nan", "null", "?", "??", "-", "--", "."])


class Cells(NamedTuple):
    source: str  # as messages name it
    headings: list[str]
    columns: list[list[str]]
    rows: list[int]  # their numbers, as the user sees them

    @classmethod
    def of_file(
        cls, path: Path, known: Sequence[str], encoding: str, source: str, argument: str = "text"
    ) -> Cells:
        """The header is the first row with a `known` name. `argument` is what names another."""
        if not path.exists() and not path.parent.is_file():  # a worksheet is book.xlsx/name
            raise missing_file(path)
        (_, headings), *rows = table_rows(path, known, encoding, argument)
        columns = [[cells[at].strip() for _, cells in rows] for at in range(len(headings))]
        return cls(source, headings, columns, [number for number, _ in rows])

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, source: str) -> Cells:
        if any(frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        columns = [list(map(text_of, column)) for _, column in frame.items()]
        return cls(source, list(map(text_of, frame)), columns, list(range(1, len(frame) + 1)))

    def where(self, at: int) -> str:
        return f"row {self.rows[at]} of {self.source}"


def text_of(value: Any) -> str:
    return "" if pd.isna(value) is True else str(value).strip()
