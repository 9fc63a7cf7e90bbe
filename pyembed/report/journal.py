"""A result laid out as a journal's table, whatever the file's format."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from pyembed.report import text
from pyembed.report.accounts import on_validation
from pyembed.report.answers import wording_of
from pyembed.trend.data import AnswerData, TrendData, key_columns

_HEADINGS = {
    "targets": "List",
    "by": "Subgroup",
    "std_error": "Standard error",
    "low": "Lower bound",
    "high": "Upper bound",
    "p_value": "p",
    "p_adjusted": "Adjusted p",
    "df": "df",
    "n_documents": "Documents",
    "n_tokens": "Tokens",
    "n_uses": "Uses",
    "n_clusters": "Clusters",
    "n_words": "Words",
    "flagged": "Flagged by",
    "n_passages": "Passages",
}
_UNGROUPED = "year", "period", "first", "last"  # whole numbers without a thousands' separator


class Cell(NamedTuple):
    text: str
    number: float | None = None  # in full, for a workbook


class JournalTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str]

    @property
    def is_numeric(self) -> list[bool]:
        """For each column, since those are set to the right."""
        places = range(len(self.header))
        return [any(row[at].number is not None for row in self.rows) for at in places]


def cell_of(value: Any, column: str, digits: int) -> Cell:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return Cell("")
    if not isinstance(value, Real) or isinstance(value, bool):
        return Cell(str(value))
    number = float(value)
    if column in ("p_value", "p_adjusted"):
        return Cell(text.p_text(number), number)
    places = {"df": 1, "whole": 0, "year": 0}.get(column, digits)
    shown = f"{number:z{'' if column == 'year' else ','}.{places}f}"
    return Cell(shown.replace("-", "\u2212"), number)


def of_frame(table: pd.DataFrame, digits: int) -> JournalTable:
    is_result = {"estimate", "std_error"} <= set(table) and table.columns.is_unique
    shown = text.in_reading_order(table) if is_result and len(table) else table
    header, columns, digits = [], [], text.decimals_for(table, digits) if is_result else digits
    for name, column in shown.items():
        label = " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        plain = label.replace("_", " ").capitalize() if is_result else label
        header.append(_HEADINGS.get(label, plain) if is_result else label)
        columns.append([cell_of(value, _kind(label, column), digits) for value in column])
    notes = [_EQUAL_SIZE] * ("at_equal_size" in shown)
    return JournalTable("", header, [list(row) for row in zip(*columns, strict=True)], notes)


def of_answer(answer: AnswerData, digits: int) -> JournalTable:
    wording = wording_of(answer)
    table = wording.in_one_table(answer.tables)
    if "targets" in table and (table.targets == "targets").all():
        table = table.drop(columns="targets")
    laid = of_frame(table, digits)
    header = [
        _HEADINGS.get(name, name.capitalize()) if name in table else name for name in laid.header
    ]
    return laid._replace(title=wording.heading, header=header, notes=wording.notes())


def _kind(label: str, column: pd.Series[Any]) -> str:
    """R sends counts and years as fractions like any others."""
    if label in ("estimate", "std_error", "low", "high", "p_value", "p_adjusted", "df"):
        return label
    is_whole = all(isinstance(x, Real) and float(x).is_integer() for x in column.dropna())
    return ("year" if label.lower() in _UNGROUPED else "whole") if is_whole else label


_EQUAL_SIZE = (
    "Where periods differ in size, a p-value also allows for the estimate obtained after they "
    "are cut to the same size."
)


def of_trend(trend: TrendData, digits: int) -> JournalTable:
    """A column for each list and subgroup, and each standard error below its estimate."""
    keys = ["targets", *key_columns(trend.table)]
    lines = list(text.by_list(trend.table)[keys].drop_duplicates().itertuples(False, None))

    unadjusted = [("Unadjusted", "unadjusted"), ("", "unadjusted_error")]

    def rows_of(label: str, part: pd.DataFrame) -> Iterator[list[Cell]]:
        found = {tuple(row[key] for key in keys): row for row in part.to_dict("records")}
        places = text.decimals_for(part, digits)
        for name, column in ((label, "estimate"), ("", "std_error"), ("p", "p_value"), *unadjusted):
            cells = [cell_of(found.get(line, {}).get(column), column, places) for line in lines]
            if column.endswith("error"):
                cells = [x._replace(text=f"({x.text})") if x.text else x for x in cells]
            if column == "estimate" or any(cell.text for cell in cells):
                yield [Cell(name), *cells]

    parts = [*trend.table.groupby("period", sort=False), *text.conclusions(trend)]
    rows = [row for label, part in parts for row in rows_of(str(label), part)]
    names = [", ".join(line[line[0] == "targets" :]) or "Estimate" for line in lines]
    has_errors = "std_error" in trend.table and trend.table.std_error.notna().any()
    notes = [f"{line.removesuffix('.')}." for line in text.reading(trend)]
    notes += ["Standard errors are in parentheses."] * bool(has_errors)
    notes += [
        text.training(trend),
        text.intervals(trend),
        *text.adjustment(trend),
        *text.flags(trend),
    ]
    notes.append(on_validation(trend.settings))
    if text.is_size_matched(trend):
        notes.append(_EQUAL_SIZE)
    return JournalTable(text.heading(trend)[0], ["Period", *names], rows, notes)
