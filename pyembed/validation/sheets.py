"""The sheet that coders fill in: writing it, and reading their labels back."""

from __future__ import annotations

import csv
import io
import re
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pyembed._errors import InputError, collected_warnings, listing, warn
from pyembed._files import PathLike, replacing, writable
from pyembed.reading.numbers import folded
from pyembed.validation.cells import Cells
from pyembed.validation.coders import ID, Entry, entries_of, ids_in, repeated
from pyembed.validation.returned import returned_sheets
from pyembed.validation.scale import Scale, numbered

_GIVEN = ["id", "word", "passage"]
_WIDTHS = {"id": 14, "word": 16, "passage": 100, "label": 10, "note": 30}  # in characters
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FULL_CELL = 32_767  # in UTF-16's units, as Excel counts
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would take for a formula, a truth value, a number or a date.
_NOT_TEXT = re.compile(
    rf"\s*(?:[-=+@]|(?:true|false)\s*$|(?=.*\d)(?:[\W\d]|e(?=[-+\d])|[ap]m|{_MONTH})++$)", re.I
)
_SUSPECT_AGREEMENT = 20  # passages without one difference


class Labels(NamedTuple):
    table: pd.DataFrame  # id, coder, label, where: a row for each label
    unlabelled: pd.DataFrame  # id, where: a row for each passage that no coder labelled
    scale: dict[str, float] | None  # each word's number; None if the labels were numbers


def sheet_path(path: PathLike) -> Path:
    """Check a sheet's destination. Only a sheet that nobody has written in may be replaced."""
    if (file := writable(path)).suffix.lower() not in (".xlsx", *_SEPARATORS):
        raise InputError(f"Cannot write a sheet as {file}. End it in .xlsx, .csv or .tsv.")
    if not file.exists() or not file.stat().st_size:
        return file
    try:
        with collected_warnings() as unread:  # further worksheets, or cells beside the table
            sheet = Cells.of_file(file, ID, "utf-8", file.name)
    except InputError:
        sheet = None
    if sheet is None or [folded(x) for x in sheet.headings[:3]] != _GIVEN:
        raise InputError(f"{file} exists, and is not an empty sheet. Choose another name.")
    if unread or any(map(any, sheet.columns[3:])):
        raise InputError(f"{file} holds labels or notes, so it was kept. Choose another name.")
    if sheet.headings != list(_WIDTHS):
        raise InputError(f"{file} exists, and has columns of its own. Choose another name.")
    return file


def write_sheet(path: PathLike, passages: pd.DataFrame) -> None:
    """Write the columns id, word and passage, and empty ones for a label and a note."""
    file, rows = sheet_path(path), passages[_GIVEN].fillna("").astype(str).to_numpy().tolist()
    for passage, *texts in rows:
        if max(len(text.encode("utf-16-le")) for text in texts) >= 2 * (_FULL_CELL - 1):
            raise InputError(
                f"The passage {passage} has {len(texts[1]):,} characters, too many for a "
                f"spreadsheet's cell, which holds {_FULL_CELL:,}. Split the texts into shorter "
                "documents, such as paragraphs."
            )
    separator = _SEPARATORS.get(file.suffix.lower())
    content = _workbook(rows) if separator is None else _delimited(rows, separator)
    with replacing(file) as stream:
        stream.write(content)


def _workbook(rows: list[list[str]]) -> bytes:
    import xlsxwriter

    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("passages")
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for at, (heading, width) in enumerate(_WIDTHS.items()):
            sheet.set_column(at, at, width, wrapped)
            sheet.write_string(0, at, heading, book.add_format({"bold": True, "bottom": 1}))
        for number, row in enumerate(rows, 1):
            for at, text in enumerate(row):
                sheet.write_string(number, at, text, wrapped)
        sheet.freeze_panes(1, 0)
    return content.getvalue()


def _delimited(rows: list[list[str]], separator: str) -> bytes:
    writer = csv.writer(content := io.StringIO(), delimiter=separator)
    writer.writerow(_WIDTHS)
    for row in rows:
        # On one line each, so that a message's line number is the spreadsheet's row.
        texts = (" ".join(text.splitlines()) for text in row)
        writer.writerow([*(f"'{x}" if _NOT_TEXT.match(x) else x for x in texts), "", ""])
    return content.getvalue().encode("utf-8-sig")  # Excel needs the byte-order mark


def read_labels(sheets: Any, scale: Any = None, encoding: str = "utf-8") -> Labels:
    """Read a file, a folder or a data frame; a list of those; or a dict of them by coder.

    `scale` is the lowest and highest number, all the labels in rising order, or a dict of each
    label's number, where None means no answer. Two words count as 0 and 1, and more from 1 up.
    """
    allowed, returned = Scale.of(scale), list(returned_sheets(sheets, encoding))
    entries = pd.DataFrame(
        [(*x, at) for at, sheet in enumerate(returned) for x in entries_of(*sheet, allowed)],
        columns=[*Entry._fields, "sheet"],
    )
    typed = entries[entries.label != ""]
    numbers, words = numbered(typed, allowed)
    if (table := typed.assign(label=numbers).dropna(subset="label")).empty:
        raise InputError(
            f"There is no label in {listing(x.cells.source for x in returned)}. Check that it is "
            "the sheet that was filled in, and that the labels are in a column called label."
        )
    if len(twice := table[table.duplicated(["id", "coder"], keep=False)]):
        first, second, *_ = twice.sort_values(["id", "coder"], kind="stable").itertuples()
        raise repeated(str(first.id), str(first.where), str(second.where))
    _check_for_copies(table, [x.cells.source for x in returned], returned[0].is_named)
    unlabelled = entries.loc[~entries.id.isin(table.id), ["id", "where"]].drop_duplicates("id")
    table = table.drop(columns="sheet")
    return Labels(table.reset_index(drop=True), unlabelled.reset_index(drop=True), words)


def drawn_ids(sheets: Any, encoding: str, new: Path) -> pd.DataFrame:
    """The id and where of every row, whatever was written beside it."""
    rows = []
    for sheet, *_ in returned_sheets(sheets, encoding):
        if sheet.source == new.name and new.exists():
            raise InputError(
                f"{new} is among the sheets in `after`. Give the new one another name."
            )
        rows += ids_in(sheet)
    if not rows:
        raise InputError(
            "The sheets in `after` have no passages. Give those that were drawn before."
        )
    return pd.DataFrame(rows, columns=["id", "where"])


def _check_for_copies(table: pd.DataFrame, sources: list[str], are_named: bool) -> None:
    """A copy of a coder's labels would pass for a second coder who always agrees."""
    labels = table.pivot(index="id", columns="coder", values="label")
    sheets = table.groupby("coder").sheet.first()
    for one, other in combinations(table.coder.unique(), 2):
        shared = labels[[one, other]].dropna()
        if (shared[one] != shared[other]).any():
            continue
        if labels[one].equals(labels[other]) and sheets[one] != sheets[other] and not are_named:
            raise InputError(
                f"{sources[sheets[one]]} and {sources[sheets[other]]} have the same labels for the "
                "same passages, so one looks like a copy. Leave it out. If two coders did agree on "
                "everything, give `sheets` each file under its coder's name."
            )
        if len(shared) >= _SUSPECT_AGREEMENT:
            warn(
                f"The coders {one!r} and {other!r} agree on all their {len(shared):,} shared "
                "passages. If one's labels are a copy of the other's, leave them out."
            )
