"""Joining a separate table of dates, authors and the like to the documents."""

from __future__ import annotations

import os
import posixpath
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import strings
from pyembed._errors import InputError, counted, quoted, warn
from pyembed._files import as_path
from pyembed.corpus.variables import label_of_value
from pyembed.reading.columns import find_column, ready_for_gaps, same_name, stacked
from pyembed.reading.finding import files_matching
from pyembed.reading.sources import whole_table
from pyembed.reading.values import CELL, NUMBER, known_cells
from pyembed.reading.workbooks import is_workbook

_USUAL_COLUMNS = "year", "date", "file", "filename", "file name", "file_name", "id", "doc_id"
# How a table may name a file: by its path, with or without its folders and its ending.
_FILE_SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda name: name,
    posixpath.basename,
    lambda name: posixpath.splitext(posixpath.basename(name))[0],
    lambda name: posixpath.basename(name).partition(".")[0],
)
_N_WHOLE_SPELLINGS = 2  # those that keep the ending
# What R, readr and pandas call a column of row numbers.
_ROW_NUMBERS = re.compile(
    r"(?i)|x|x\.1|v1|\.\.\.1|unnamed: 0|index|row|row[._ ]?(?:names?|id|number)|#"
)


class Metadata(NamedTuple):
    table: pd.DataFrame
    name: str
    key: list[Any] | None
    files: Sequence[Path]
    says_key: bool

    @property
    def is_workbook(self) -> bool:
        return any(map(is_workbook, self.files))


class _Match(NamedTuple):
    columns: list[Any]  # of the table
    rows: NDArray[np.intp]  # of the table, for each document, or -1
    repeated: list[str]
    is_exact: bool  # and not a file's name without its ending, which any serial number can match

    @property
    def rank(self) -> tuple[Any, ...]:
        return not self.repeated, int((self.rows >= 0).sum()), self.is_exact, len(self.columns)


def file_column_of(columns: pd.DataFrame) -> str | None:
    return next((name for name in ("source_file", "file") if name in columns), None)


def read_metadata(
    source: Any, key: Any, time: Any, encoding: str, progress: bool
) -> Metadata | None:
    if source is None:
        if key is not None:
            raise InputError("`key` names a column of `metadata`. Give that table too.")
        return None
    keys, files = [] if key is None else strings(key, "key"), []
    if isinstance(source, pd.DataFrame):
        is_labelled = source.index.name is not None and source.index.name not in source
        table, name = source.reset_index(drop=not is_labelled), "`metadata`"
    elif isinstance(source, str | os.PathLike):
        known = [*keys, *([time] if isinstance(time, str) else []), *_USUAL_COLUMNS]
        files, name = files_matching(as_path(source)), str(as_path(source))
        table = stacked((file, whole_table(file, known, encoding)) for file in files)
    else:
        raise InputError(f"`metadata` must be a table or its file, not {type(source).__name__}.")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{name} has two columns called {repeated!r}. Rename one.")
    found = [find_column(list(table), each, "key", name) for each in keys]
    return Metadata(table, name, found or None, files, progress and not found)


def with_metadata(own: pd.DataFrame, metadata: Metadata, file_column: str | None) -> pd.DataFrame:
    table, name = metadata.table, metadata.name
    best = _best_match(own, metadata, file_column)
    if metadata.says_key and sys.stderr is not None:
        print(f"Joined {name} by {quoted(best.columns)}.", file=sys.stderr, flush=True)
    unwanted = [*best.columns, *(x for x in table if x == "" and _numbers_rows(x, table[x]))]
    joined = ready_for_gaps(table.drop(columns=unwanted)).reindex(best.rows).reset_index(drop=True)
    _warn_of_unmatched(best, metadata)
    for column in joined.columns:
        if (twin := next((x for x in own if same_name(x, column)), None)) is not None:
            theirs = _labels(joined.pop(column), own[twin])
            is_same = (theirs == _labels(own[twin])) | (theirs == "")
            if twin != file_column and not _numbers_rows(twin, own[twin]) and not is_same.all():
                raise InputError(
                    f"{name} and the texts both have a column {column!r}, with other values. "
                    "Rename one, or add it to `key`."
                )
    return pd.concat([own, joined], axis="columns")


def _best_match(own: pd.DataFrame, metadata: Metadata, file_column: str | None) -> _Match:
    name = metadata.name
    matches = [x for x in _matches(own, metadata, file_column) if (x.rows >= 0).any()]
    if not matches:
        first = f", such as {own[file_column].iloc[0]!r}" if file_column else ""
        raise InputError(
            f"No row of {name} belongs to a document. It needs a column with the files' "
            f"names{first}, or one with the same name and values as a column of the texts."
        )
    best = max(matches, key=lambda match: match.rank)
    if best.repeated:
        raise InputError(
            f"{name} has several rows for {quoted(best.repeated, 5)} in column "
            f"{quoted(best.columns)}. Keep one row for each, or set `key` to other columns."
        )
    for rival in matches:
        if rival.rank == best.rank and not np.array_equal(rival.rows, best.rows):
            raise InputError(
                f"{name} could be joined by {quoted(best.columns)} or by {quoted(rival.columns)}, "
                "with other results. Set `key` to the right one."
            )
    return best


def _numbers_rows(name: Any, column: pd.Series[Any]) -> bool:
    is_named_so = _ROW_NUMBERS.fullmatch(str(name).strip())
    return bool(is_named_so) and all(label.isdecimal() for label in _labels(column))


def _matches(own: pd.DataFrame, metadata: Metadata, file_column: str | None) -> Iterator[_Match]:
    table, spellings = metadata.table, []
    columns = metadata.key or [x for x in table if not _numbers_rows(x, table[x])]
    twins = {x: y for x in columns for y in own if same_name(x, y) and y != file_column}
    if metadata.key is not None and len(columns) > 1:
        for column in columns:
            find_column(list(own), column, "key", "The corpus")
        twins = {x: y for x in columns for y in own if same_name(x, y)}
        yield _match(columns, _together(table, columns), _together(own, list(twins.values())))
        return
    singles = [
        _match([x], _labels(table[x], own[y]), _labels(own[y], table[x])) for x, y in twins.items()
    ]
    yield from singles
    if len(twins) > 1 and all(match.repeated for match in singles):
        yield _match(
            list(twins), _together(table, list(twins)), _together(own, list(twins.values()))
        )
    if file_column is not None:
        files = _labels(own[file_column])
        spellings = [files.map(spelling).str.casefold() for spelling in _FILE_SPELLINGS]
    for column in columns if spellings else ():
        paths = _labels(table[column]).str.replace("\\", "/").str.removeprefix("./").str.casefold()
        for number, (spelling, names) in enumerate(zip(_FILE_SPELLINGS, spellings, strict=True)):
            # Two folders may each have a 1.txt, and then the name alone says nothing.
            if names.nunique() == spellings[0].nunique():
                for labels in (paths, paths.map(spelling)):
                    yield _match([column], labels, names, number < _N_WHOLE_SPELLINGS)


def _together(table: pd.DataFrame, columns: Sequence[Any]) -> pd.Index[Any]:
    cells = zip(*(_labels(table[column]) for column in columns), strict=True)
    return pd.Index([" | ".join(row) if all(row) else "" for row in cells], dtype=object)


def _match(
    columns: list[Any], labels: pd.Index[Any], wanted: pd.Index[Any], is_exact: bool = True
) -> _Match:
    firsts = np.flatnonzero(~labels.duplicated() & (labels != ""))
    rows = np.append(firsts, -1)[labels[firsts].get_indexer(wanted)]
    repeated = labels[labels.duplicated() & (labels != "") & labels.isin(wanted)]
    return _Match(columns, rows, list(repeated.unique()), is_exact)


def _labels(column: pd.Series[Any], like: pd.Series[Any] | None = None) -> pd.Index[Any]:
    """Spell keys alike. They are numbers if those of the other table are."""
    cells = known_cells(column.fillna("").astype(object)) if column.dtype == CELL else column
    labels = (unicodedata.normalize("NFC", label_of_value(x)) for x in cells)
    if like is not None and like.dtype.kind == "f":
        labels = (label_of_value(float(x)) if NUMBER.fullmatch(x) else x for x in labels)
    # pandas saves the id 101 as 101.0 wherever its column has a gap.
    return pd.Index(
        [x[:-2] if x[-2:] == ".0" and x[:-2].isdecimal() else x for x in labels], dtype=object
    )


def _warn_of_unmatched(match: _Match, metadata: Metadata) -> None:
    unused = np.setdiff1d(np.arange(len(metadata.table)), match.rows)
    problems = []
    if (lacking := np.flatnonzero(match.rows < 0)).size:
        problems.append(f"no row for {counted(len(lacking), 'document')}")
    if unused.size:
        labels = quoted(_together(metadata.table.iloc[unused], match.columns), 5)
        problems.append(f"{counted(len(unused), 'row')} without a document ({labels})")
    if problems:
        warn(f"{metadata.name}, matched by {quoted(match.columns)}, has {' and '.join(problems)}.")
