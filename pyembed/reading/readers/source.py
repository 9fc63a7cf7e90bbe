"""What a reader is given, and what it leaves."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pyembed._errors import InputError
from pyembed._files import open_text
from pyembed.reading.delimited import whole_text
from pyembed.tokenising.language import Rules


class Options(NamedTuple):
    text: str = "text"
    encoding: str = "utf-8"
    document: str | None = None
    pos: tuple[str, ...] = ()
    rules: Rules = Rules()
    joined: tuple[str, ...] = ()  # the columns of `metadata`


@dataclass
class SourceFile:
    """`lines` fills as documents are yielded. Their variables go in `records`, or in `columns`."""

    path: Path
    options: Options
    is_alone: bool
    unit: str = "line"
    lines: array[int] = field(default_factory=lambda: array("q"))
    names: list[str] | None = None  # of its columns, where a header gives them
    columns: pd.DataFrame | None = None
    records: list[dict[str, Any]] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)  # the parts of speech that it has
    notes: list[str] = field(default_factory=list)  # warnings, each to follow the file's name

    @property
    def is_whole(self) -> bool:
        """Whether plain text is one document, rather than one a line."""
        return (
            not self.is_alone if self.options.document is None else self.options.document == "file"
        )

    def place(self, row: int) -> str:
        if row < len(self.lines):
            return f"{self.path}, {self.unit} {self.lines[row]}"
        return str(self.path) if self.unit == "file" else f"{self.path}, {self.unit} {row + 1}"

    def faulty(self, line: int, expected: str, found: str) -> InputError:
        return InputError(
            f"{self.path}, line {line}: expected {expected}, but found {found[:40]!r}. Mend or "
            "remove that line."
        )

    def numbered_lines(self, with_blank: bool = False) -> Iterator[tuple[int, str]]:
        """Without their ends."""
        with open_text(self.path, self.options.encoding) as stream:
            lines = enumerate((line.rstrip("\n") for line in stream), start=1)
            yield from (x for x in lines if with_blank or x[1].strip())

    def content(self) -> str:
        return whole_text(self.path, self.options.encoding)


class Format(NamedTuple):
    title: str
    read: Callable[[SourceFile], Iterator[Any]]
    suffixes: tuple[str, ...] = ()
    is_table: bool = False  # whether `text` names one of its columns
    is_encoded: bool = True  # whether it needs `encoding`, and does not state its own
    has_lines: bool = False  # whether `document` applies
    has_elements: bool = False  # whether `text` and `document` name elements
    is_tagged: bool = False
    frame: Callable[[Path], pd.DataFrame] | None = None  # reads a data file whole
    is_usual: bool = False  # whether it is read before other kinds in a folder, and by any ending
    companions: Callable[[Path], Sequence[Path]] = lambda path: ()  # further files that it reads
