"""Rows of CSV and TSV files, as spreadsheets and statistics packages save them."""

from __future__ import annotations

import codecs
import csv
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pyembed._errors import InputError, warn
from pyembed._files import open_text
from pyembed.reading.columns import LINES_ABOVE_HEADER, missing_header, same_name

_SEPARATORS = ",;\t|"
_QUOTED = r'"(?:[^"\\]|\\.|"")*"'
_LONGEST_CELL = 2**31 - 1
_BLOCK_CHARACTERS = 2**22


def delimited_rows(
    path: Path, known: Sequence[str], encoding: str, argument: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield (line number, cells) for the header and then for each row that is not blank."""
    # A cell may be a whole novel. The limit is the process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with open_text(path, encoding) as stream:
        lines = list(islice(stream, LINES_ABOVE_HEADER))
    if separator := separator_of_r(lines):
        return _rows_of_r(path, separator, encoding)
    skipped, separator = _find_header(path, lines, known, encoding, argument)
    quoting = separator not in "\t|" or _quotes_cells(path, skipped, separator, encoding)
    return _rows(path, skipped, separator, quoting, encoding)


def separator_of_r(lines: Sequence[str]) -> str | None:
    """Return the separator if R's write.table wrote these lines with row names, or with spaces."""
    if len(lines) < 2:
        return None
    header, first = lines[0].rstrip("\n"), lines[1]
    for separator in " \t,;":
        mark = re.escape(separator)
        is_quoted = re.fullmatch(rf"{_QUOTED}(?:{mark}{_QUOTED})*", header)
        n_marks = header.count(separator), re.sub(_QUOTED, "", first).count(separator)
        is_plain = separator == "\t" and first.startswith("1\t")
        is_numbered = re.match(rf'"\d+"{mark}', first) if is_quoted else is_plain
        if (is_numbered and n_marks[1] == n_marks[0] + 1) or (
            is_quoted and separator == " " and n_marks[0] and '" "' in header
        ):
            return separator
    return None


def _rows_of_r(path: Path, separator: str, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """The header has no cell above the row names, and a quote in a text has a backslash."""
    with open_text(path, encoding, newline="") as stream:
        is_quoted = stream.readline().startswith('"')
    with open_text(path, encoding, newline="") as stream:
        lines = (line.replace('\\"', '""') if is_quoted else line for line in stream)
        rows = _parsed(lines, 0, separator, is_quoted, path)
        (line, header), first = next(rows), next(rows, None)
        has_names = first is not None and len(first[1]) == len(header) + 1
        yield line, ["", *header] if has_names else header
        yield from chain([first] if first else [], rows)


def _find_header(
    path: Path, lines: list[str], known: Sequence[str], encoding: str, argument: str
) -> tuple[int, str]:
    """Return how many lines lie above the header, and its separator.

    The header is the first line with a cell that has one of the `known` names.
    """
    if not any(line.strip() for line in lines):
        raise InputError(f"{path} is empty. Check that it is the file you meant.")
    if "\0" in lines[0]:
        raise InputError(f"{path} is not {encoding.upper()} text. Try utf-16 as the `encoding`.")
    splits = [
        (skipped, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for skipped, line in enumerate(lines)
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True)
    ]
    for skipped, separator, cells in splits:
        if any(same_name(cell, name) for cell in cells for name in known):
            return skipped, separator
    if argument == "key":  # any names will do for a table of variables, if it plainly has them
        n_cells = {x: len(cells) for skipped, x, cells in reversed(splits) if skipped == 0}
        if n_cells[separator := max(n_cells, key=n_cells.__getitem__)] > 1:
            return 0, separator
    raise missing_header([cells for _, _, cells in splits], known, str(path), argument)


def _quotes_cells(path: Path, skipped: int, separator: str, encoding: str) -> bool:
    """Many programs write TSV with no quoting, so a quote there may be part of the text."""
    merged = None
    try:
        rows = _rows(path, skipped, separator, True, encoding)
        n_cells = len(next(rows)[1])
        for line, cells in rows:
            if merged is None and any("\n" in cell and separator in cell for cell in cells):
                merged = line
    except InputError:
        return False
    if merged is None:
        return True
    # Two stray quotes pair up, and make one cell of all the rows between them.
    lines = islice(_rows(path, skipped, separator, False, encoding), 1, None)
    shapes = {(len(cells), cells[0][:1].isdigit(), not cells[0]) for _, cells in lines}
    if len(shapes) > 1 or shapes.pop()[0] != n_cells:
        return True
    warn(
        f"{path}, line {merged}: a quote opens here and closes on a later line. Each line is a "
        "whole row, so the quotes were taken for part of the text."
    )
    return False


def _rows(
    path: Path, skipped: int, separator: str, quoting: bool, encoding: str
) -> Iterator[tuple[int, list[str]]]:
    """Arrow parses the file for as long as it is regular, and the strict reader takes the rest."""
    with closing(_strict_rows(path, skipped, separator, quoting, encoding)) as strict:
        n_cells = len(next(strict)[1])
    line = skipped + 1
    with open_text(path, encoding, newline="") as stream, ThreadPoolExecutor(1) as parser:
        for _ in range(skipped):
            stream.readline()
        upcoming = parser.submit(_regular_block, stream, separator, quoting, n_cells)
        while (table := upcoming.result()) is not None:
            upcoming = parser.submit(_regular_block, stream, separator, quoting, n_cells)
            if not table.num_rows:
                return
            breaks = sum(pc.count_substring(x, "\n").to_numpy() for x in table.columns)
            columns = (column.to_pylist() for column in table.columns)
            for n_breaks, *cells in zip(np.asarray(breaks).tolist(), *columns, strict=True):
                if not _is_blank(cells):
                    yield line, cells
                line += 1 + n_breaks
    yield from _strict_rows(path, line - 1, separator, quoting, encoding)


def _is_blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


def _regular_block(stream: IO[str], separator: str, quoting: bool, n_cells: int) -> Any:
    """Return the next rows as an Arrow table, or None if Arrow might read them otherwise.

    Arrow passes over stray quotes, and keeps a space at the start of a cell.
    """
    parts = [stream.read(_BLOCK_CHARACTERS) + stream.readline()]
    if not parts[0]:
        return pa.table({})
    n_quotes, room = parts[0].count('"') if quoting else 0, 4 * _BLOCK_CHARACTERS
    # A quoted cell may be a whole novel, but a stray quote must not draw in the whole file.
    while n_quotes % 2 and room > 0 and (line := stream.readline()):
        parts.append(line)
        n_quotes, room = n_quotes + line.count('"'), room - len(line)
    block, mark = "".join(parts).encode(errors="surrogatepass"), re.escape(separator)
    cell = rf"(?:[^ \r\n{mark}][^\r\n{mark}]*)?"
    if quoting:
        cell = rf'(?:"(?:[^"\r]|""|\r\n)*"|[^" \r\n{mark}][^\r\n{mark}]*)?'
    regular = rf"\A{cell}(?:(?:{mark}|\r?\n){cell})*\z"
    if block.startswith(codecs.BOM_UTF8):  # files joined end to end; Arrow would drop it
        return None
    if not pc.match_substring_regex(pa.array([block], pa.large_binary()), regular)[0].as_py():
        return None
    names = [str(number) for number in range(n_cells)]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(block) + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=quoting and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:  # as for a row with too few cells
        return None


def _strict_rows(
    path: Path, skipped: int, separator: str, quoting: bool, encoding: str
) -> Generator[tuple[int, list[str]], None, None]:
    with open_text(path, encoding, newline="") as stream:
        yield from _parsed(islice(stream, skipped, None), skipped, separator, quoting, path)


def _parsed(
    lines: Iterable[str], skipped: int, separator: str, quoting: bool, path: Path
) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a lenient reader lets one stray quote merge many rows unnoticed.
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=separator != " ",
        strict=True,
    )
    line = skipped + 1
    try:
        for cells in reader:
            if not _is_blank(cells):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: the quotes do not pair up ({error}). Write a quote inside "
            'a quoted cell twice (""), or save the file again from a spreadsheet.'
        ) from None
