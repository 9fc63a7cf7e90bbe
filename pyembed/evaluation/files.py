"""Word pairs and analogy questions, as people save them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pyembed._errors import InputError, quoted
from pyembed.reading.columns import find_column, same_name
from pyembed.reading.delimited import SEPARATORS, cells_of, separator_of, whole_text

Pair = tuple[str, str, float]
Question = tuple[str, str, str, str]
Row = tuple[str, list[str]]  # where it is, and its cells

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_LIKE_A_SCORE = re.compile(
    r"^[-+.]?\d|\d[.,]\d|^#.|^(na|nan|n/a|null|-?inf(inity)?)$", re.IGNORECASE
)


def _rows(path: Path, encoding: str, width: int) -> list[Row]:
    """Most rows have `width` cells or more. Columns that are empty throughout are left out."""
    text = whole_text(path, encoding).replace("\xa0", " ")
    lines = {n: x.strip(" ") for n, x in enumerate(text.split("\n"), 1) if x[:1] != "#"}
    mark = separator_of(list(lines.values()), lambda x: len(x) >= width, SEPARATORS + " ")
    cells = {n: [x.strip() for x in cells_of(line, mark or " ")] for n, line in lines.items()}
    rows = [(f"{path}, line {n}", row) for n, row in cells.items() if any(row)]
    filled = {column for _, row in rows for column, cell in enumerate(row) if cell}
    return [(place, [c for at, c in enumerate(row) if at in filled]) for place, row in rows]


def _table_rows(table: pd.DataFrame) -> list[Row]:
    cells = table.astype(object).where(table.notna(), "").to_numpy().tolist()
    return [(f"The table, row {n}", [str(cell) for cell in row]) for n, row in enumerate(cells, 1)]


def read_pairs(source: Path | pd.DataFrame, score: str | None, encoding: str) -> list[Pair]:
    """Return each row's first two words and its score."""
    if isinstance(source, pd.DataFrame):
        name, header, rows = "The table", [str(column) for column in source], _table_rows(source)
    else:
        name, rows = str(source), _rows(source, encoding, 3)
        header, rows = _below_header(rows)
        rows = [(place, row) for place, row in rows if row != header]
    if not rows:
        raise InputError(f"{name} has no row with two words and a score, like: tiger, cat, 7.35")
    width = len(max((row for _, row in rows), key=len))
    numeric = [
        column
        for column in range(width)
        if 2 * sum(bool(_NUMBER.fullmatch("".join(row[column : column + 1]))) for _, row in rows)
        > len(rows)
    ]
    words = [column for column in range(width) if column not in numeric][:2]
    scores = [column for column in numeric if len(words) == 2 and column > words[1]]
    if len(words) == 2 and not scores:  # numbers before the words may only count the rows
        scores = [
            n for n in numeric if [row[n : n + 1] for _, row in rows[:3]] != [["1"], ["2"], ["3"]]
        ]
    column = _score_column(name, header, scores, score)
    return [_pair(place, row, words, column) for place, row in rows]


def _below_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Part off the title and the header. Whatever follows the header must be a pair."""
    first = next((at for at, (_, row) in enumerate(rows) if _is_pair(row)), len(rows))
    for at, (_, row) in enumerate(rows[:first]):
        if first < len(rows) and len(row) == len(rows[first][1]) and all(row[1:]):
            return row, rows[at + 1 :]
    return [], rows[first:]


def _is_pair(row: Sequence[str]) -> bool:
    """A mistyped or missing score must not pass for a heading."""
    is_blank = len(row) == 3 and bool(row[1]) and not row[2]
    return is_blank or (len(row) > 2 and any(map(_LIKE_A_SCORE.search, row)))


def _score_column(name: str, header: list[str], candidates: list[int], score: str | None) -> int:
    if score is not None:
        return header.index(find_column(header, score, "score", name))
    if not candidates:
        raise InputError(
            f"{name} needs two words and then a score in a row, like: tiger, cat, 7.35"
        )
    named = {header[column]: column for column in candidates if column < len(header)}
    usual = [named[each] for each in named for x in ("simlex999", "score") if same_name(each, x)]
    if len(candidates) > 1 and not usual:
        choice = f"Set `score` to one of {quoted(named)}." if named else "Keep only one."
        raise InputError(f"{name} has {len(candidates)} columns of numbers. {choice}")
    return (usual or candidates)[0]


def _pair(place: str, row: list[str], words: list[int], column: int) -> Pair:
    if len(row) > max(column, *words) and _NUMBER.fullmatch(row[column]):
        pair = row[words[0]], row[words[1]], float(row[column].replace(",", "."))
        if pair[0] and pair[1] and math.isfinite(pair[2]):
            return pair
    raise InputError(
        f"{place}: expected two words and a score, not {quoted(row)}. Mend or remove it."
    )


def read_questions(source: Path | pd.DataFrame, encoding: str) -> dict[str, list[Question]]:
    """Return the questions by section. A line such as ": family" starts one."""
    is_table = isinstance(source, pd.DataFrame)
    rows = _table_rows(source) if isinstance(source, pd.DataFrame) else _rows(source, encoding, 4)
    sections: dict[str, list[Question]] = {}
    section = ""
    for number, (place, row) in enumerate(rows):
        cells = [cell for cell in row if cell]
        if cells and cells[0].startswith(":"):
            section = " ".join(cells).lstrip(": ")
        elif len(cells) != 4:
            raise InputError(
                f"{place}: expected four words, as in man king woman queen, not {quoted(cells)}. "
                "Mend or remove it."
            )
        elif (
            is_table or number or not re.fullmatch(r"abcd|(w(ord)?\W?\d)+", "".join(cells).lower())
        ):
            sections.setdefault(section, []).append((cells[0], cells[1], cells[2], cells[3]))
    if not sections:
        raise InputError(f"{'The table' if is_table else source} holds no questions.")
    return sections
