"""Writing a result as a table, for a paper or for a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from pyembed._checks import strings, whole_number
from pyembed._errors import InputError
from pyembed._files import PathLike, format_suffix, replacing, writable
from pyembed.report import journal
from pyembed.report.given_results import as_answer, with_row_labels
from pyembed.report.table_formats import WRITERS
from pyembed.trend.data import AnswerData, TrendData

_SEPARATORS = {".csv": ",", ".txt": ",", ".tsv": "\t"}
_MOST_CELLS = 100_000  # of a journal's table


def write_table(
    table: pd.DataFrame | TrendData | AnswerData,
    path: PathLike,
    *,
    title: str | None = None,
    notes: str | Iterable[str] = (),
    digits: int = 3,
) -> None:
    """Write a result for a paper, or its plain numbers for a spreadsheet.

    In every format, a word such as =1+1 or $x_ stays the text that it is.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
    >>> pe.write_table(trend, "table1.docx", title="Work, between women and men")

    Parameters
    ----------
    table : Trend, Answer or DataFrame
        A trend gives its estimates by period, its change and its slope, with standard errors in
        parentheses and notes on the method. The result of `bias_regression`, `smooth`, `validate`
        and their like gives its main table, with notes. A data frame keeps any labels of its rows.
    path : str or path
        Its ending chooses the format. A journal's table goes to .tex, .docx, .xlsx, .md or .html.
        A .csv or .tsv file gets all the digits, and no title or notes.
    title : str, optional
        By default a trend's is its measure, and a data frame has none.
    notes : str or list of str
        Sentences to add below the table.
    digits : int
        The decimal places shown. There are more where a standard error would show as zero.

    See Also
    --------
    write_methods, Trend.report
    """
    suffix = format_suffix(table_path(path))
    if not isinstance(table := as_answer(table), pd.DataFrame | TrendData | AnswerData):
        raise InputError(
            "`table` must be a trend or another result, or a data frame such as its `words` or "
            "`change`."
        )
    notes, digits = strings(notes, "notes"), whole_number(digits, "digits", least=0, most=15)
    frame = with_row_labels(table) if isinstance(table, pd.DataFrame) else table.table
    if suffix in _SEPARATORS:
        if title or notes:
            raise InputError(f"{path} can hold no `title` or `notes`. End it in .xlsx for those.")
        safe = frame.astype(object).map(_as_text).rename(columns=_as_text)
        text = safe.to_csv(sep=_SEPARATORS[suffix], index=False, float_format=_in_full)
        content = text.encode("utf-8-sig")  # Excel needs the byte-order mark
    elif frame.size > _MOST_CELLS:
        raise InputError(
            f"The table has {frame.size:,} cells, and a {suffix} file can have {_MOST_CELLS:,}. "
            "End its name in .csv."
        )
    else:
        if isinstance(table, TrendData):
            laid = journal.of_trend(table, digits)
        elif isinstance(table, AnswerData):
            laid = journal.of_answer(table, digits)
        else:
            laid = journal.of_frame(frame, digits)
        title = laid.title if title is None else str(title)
        content = WRITERS[suffix](laid._replace(title=title, notes=laid.notes + notes))
    with replacing(path) as stream:
        stream.write(content)


def table_path(path: PathLike) -> Path:
    if format_suffix(destination := writable(path)) not in WRITERS | _SEPARATORS:
        raise InputError(
            f"Cannot write a table as {destination}. End it in .csv, .tsv, .xlsx, .docx, .tex, .md "
            "or .html."
        )
    return destination


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a user's word as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _in_full(number: Any) -> str:
    return repr(float(number)).removesuffix(".0")
