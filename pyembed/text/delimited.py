"""Rows of CSV and TSV files, as spreadsheets and statistics packages save them."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from pyembed._errors import InputError
from pyembed._files import open_text
from pyembed.text.columns import LINES_ABOVE_HEADER, missing_header, same_name

_SEPARATORS = ",;\t|"
_LONGEST_CELL = 2**31 - 1


def delimited_rows(
    path: Path, known: Sequence[str], encoding: str, argument: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield (line number, cells) for the header and then for each row that is not blank."""
    # A cell may be a whole novel. The limit is the process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    skipped, separator = _find_header(path, known, encoding, argument)
    quoting = separator != "\t" or _quotes_cells(path, skipped, encoding)
    return _parse(path, skipped, separator, quoting, encoding)


def _find_header(path: Path, known: Sequence[str], encoding: str, argument: str) -> tuple[int, str]:
    """Return how many lines lie above the header, and its separator.

    The header is the first line with a cell that has one of the `known` names.
    """
    with open_text(path, encoding) as stream:
        lines = list(islice(stream, LINES_ABOVE_HEADER))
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
    raise missing_header([cells for _, _, cells in splits], known, str(path), argument)


def _quotes_cells(path: Path, skipped: int, encoding: str) -> bool:
    """Many programs write TSV with no quoting, so a quote there may be part of the text."""
    try:
        for _ in _parse(path, skipped, "\t", True, encoding):
            pass
    except InputError:
        return False
    return True


def _parse(
    path: Path, skipped: int, separator: str, quoting: bool, encoding: str
) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a lenient reader lets one stray quote merge many rows unnoticed.
    with open_text(path, encoding, newline="") as stream:
        reader = csv.reader(
            islice(stream, skipped, None),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = skipped + 1
        try:
            for cells in reader:
                if any(cell and not cell.isspace() for cell in cells):
                    yield line, cells
                line = skipped + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {line}: the quotes do not pair up ({error}). Write a quote inside "
                'a quoted cell twice (""), or save the file again from a spreadsheet.'
            ) from None
