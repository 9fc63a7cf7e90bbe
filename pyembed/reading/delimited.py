"""Rows of CSV and TSV files, as spreadsheets, databases and statistics packages save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from pyembed._errors import InputError, warn
from pyembed._files import open_text
from pyembed.reading.columns import LINES_ABOVE_HEADER, Row, has_name, missing_header

SEPARATORS = ",;\t|"
_SPACED_BY_R = re.compile(r'"[^"]*"(?: "[^"]*")+\s*')
_ESCAPE = re.compile(r'(\\\\)|\\"')
_SAMPLE_CHARACTERS = 2**22


class Dialect(NamedTuple):
    separator: str
    skipped: int = 0  # lines above the header
    is_quoted: bool = True
    has_backslashes: bool = False  # before the quotes within a cell
    keeps_spaces: bool = False  # at the start of a cell


def cells_of(line: str, separator: str) -> list[str]:
    # A cell may be a whole novel. The limit is the process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def separators_for(header: str) -> str:
    return " " if _SPACED_BY_R.fullmatch(header) else SEPARATORS


def separator_of(
    lines: Sequence[str], is_row: Callable[[list[str]], object], marks: str = SEPARATORS
) -> str | None:
    """The mark that makes most lines into such rows. Of equals, the commonest but for the space."""
    text = "".join(lines).replace(" ", "")
    ranked = sorted(marks, key=text.count, reverse=True)
    counts = [sum(bool(is_row(cells_of(line, mark))) for line in lines) for mark in ranked]
    return ranked[counts.index(max(counts))] if any(counts) else None


def checked_text(text: str, path: Path, encoding: str) -> str:
    if "\0" in text:
        raise InputError(
            f"{path} is not {encoding.upper()} text. Save it as plain text, or try utf-16 as the "
            "`encoding`."
        )
    return text


def whole_text(path: Path, encoding: str) -> str:
    with open_text(path, encoding) as stream:
        return checked_text(stream.read(), path, encoding)


def delimited_rows(path: Path, known: Sequence[str], encoding: str, argument: str) -> Iterator[Row]:
    """Yield the header, which has one of the `known` names, and each row that is not blank."""
    with open_text(path, encoding) as stream:
        lines = list(islice(stream, LINES_ABOVE_HEADER))
        has_escapes = '\\"' in "".join(lines) + stream.read(_SAMPLE_CHARACTERS)
    if not any(line.strip() for line in lines):
        raise InputError(f"{path} is empty. Check that it is the file you meant.")
    checked_text(lines[0], path, encoding)
    usual = _find_header(path, lines, known, argument)
    heading, first_row = [*lines, ""][usual.skipped : usual.skipped + 2]
    mark = usual.separator
    # R's write.table has no heading above its row names, and by default escapes its quotes.
    is_numbered = re.match(r'"\d+"' if heading.startswith('"') else "1\t", first_row)
    dialects = [usual]
    if has_escapes or mark == " " or (is_numbered and heading.startswith('"')):
        dialects.append(usual._replace(has_backslashes=True))
    if mark in "\t|":  # many programs write these with no quoting, so a quote may be text
        dialects.append(usual._replace(is_quoted=False))
    fitting = (x for x in dialects[:-1] if _fits(path, x, encoding))
    rows = rows_of(path, next(fitting, dialects[-1]), encoding)
    (line, header), first = next(rows), list(islice(rows, 1))
    has_names = bool(is_numbered) and any(x[len(header) :] == x[-1:] != [""] for _, x in first)
    return chain([(line, [""] * has_names + header)], first, rows)


def _find_header(path: Path, lines: list[str], known: Sequence[str], argument: str) -> Dialect:
    for at, line in enumerate(lines):
        if mark := separator_of([line], lambda x: has_name(x, known), separators_for(line)):
            return Dialect(mark, at, keeps_spaces=mark == " ")
    marks = [separator_of([line], lambda x: x[1:], separators_for(line)) for line in lines]
    for at, mark in enumerate(marks):
        if mark and argument == "key":  # any names will do for a table of variables
            return Dialect(mark, at, keeps_spaces=mark == " ")
    rows = [cells_of(line, mark or ",") for line, mark in zip(lines, marks, strict=True)]
    raise missing_header(rows, known, str(path), argument)


def _fits(path: Path, dialect: Dialect, encoding: str) -> bool:
    """Whether the quotes pair up, and not by chance."""
    mark, merged, widths = dialect.separator, None, set()
    try:
        rows = rows_of(path, dialect, encoding)
        n_cells = len(next(rows)[1])
        for line, cells in rows:
            widths.add(len(cells))
            if merged is None and any("\n" in cell and mark in cell for cell in cells):
                merged = line
    except InputError:
        return False
    if merged is None or mark not in "\t|":
        return len(widths) < 2 or mark in "\t|"
    # Two stray quotes pair up, and make one cell of all the rows between them.
    lines = islice(rows_of(path, dialect._replace(is_quoted=False), encoding), 1, None)
    shapes = {(len(cells), cells[0][:1].isdigit(), not cells[0]) for _, cells in lines}
    if len(shapes) > 1 or shapes.pop()[0] != n_cells:
        return True
    warn(
        f"{path}, line {merged}: a quote opens here and closes on a later line. Each line is a "
        "whole row, so the quotes were taken for part of the text."
    )
    return False


def rows_of(path: Path, dialect: Dialect, encoding: str) -> Iterator[Row]:
    with open_text(path, encoding, newline="") as stream:
        lines: Iterable[str] = islice(stream, dialect.skipped, None)
        if dialect.has_backslashes:  # csv's own option would also take the one from \n
            lines = (_ESCAPE.sub(lambda found: found[1] or '""', line) for line in lines)
        reader = csv.reader(
            lines,
            delimiter=dialect.separator,
            quoting=csv.QUOTE_MINIMAL if dialect.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=not dialect.keeps_spaces,
            strict=True,  # or one stray quote would merge many rows unnoticed
        )
        line = dialect.skipped + 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = dialect.skipped + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {line}: the quotes do not pair up ({error}). Write every quote "
                'inside a quoted cell twice (""), and not after a backslash.'
            ) from None
