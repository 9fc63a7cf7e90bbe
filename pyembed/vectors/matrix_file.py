"""Vectors in a CSV file, as R's write.csv and pandas save a matrix with words for row names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from pyembed._errors import InputError, counted
from pyembed._files import codec_name
from pyembed._limits import MAX_DIMENSIONS
from pyembed._parallel import progress_bar
from pyembed.reading.delimited import Dialect, rows_of, separator_of
from pyembed.vectors.embedding import Embedding
from pyembed.vectors.margins import without_margins
from pyembed.vectors.selection import Selection

Row = tuple[int, str, list[str]]  # its line, its word and its other cells

_INDEX_HEADINGS = ("words", "index", "unnamed: 0", "id", "key", "name", "label", "vocab")
_MOST_TITLES = 2  # lines above the header
_WORD_HEADINGS = "word", "term", "token"


def matrix_dialect(sample: bytes, encoding: str) -> Dialect | None:
    """None for another format. Tabs need a header, since GloVe's text may have them too."""
    text = sample.decode(codec_name(encoding), errors="replace")
    lines = [line for line in text.splitlines() if line.strip(",;\t ")][: _MOST_TITLES + 2]
    mark = separator_of(lines, _heads_words) or separator_of(lines, _ends_in_numbers, ",;|")
    if not mark and lines and all(re.match(r'"[^"]+" ', line) for line in lines):
        mark = " "  # as R's write.table saves them
    return Dialect(mark, keeps_spaces=True) if mark else None


def _heads_words(cells: list[str]) -> bool:
    if len(_trimmed(cells)) < 2 or cells[-1].lower() in _WORD_HEADINGS:
        return len(cells) > 1
    is_named = cells[0].lower() in _WORD_HEADINGS and _is_header(cells[0], cells[1:])
    return len(cells) > 2 and (is_named or not cells[0]) and bool(re.fullmatch(r"\w+", cells[1]))


def _ends_in_numbers(cells: list[str]) -> bool:
    return len(_trimmed(cells)) > 2 and _vector(cells[-2:]) is not None


def read_matrix(
    file: Path, dialect: Dialect, selection: Selection, encoding: str, progress: bool
) -> Embedding:
    values, dim = bytearray(), None
    rows = ((line, _trimmed(cells)) for line, cells in rows_of(file, dialect, encoding))
    names, body = _header_and_body(_words_first(rows))
    with progress_bar("Reading", "words", progress, items=body) as bar:
        for line, word, cells in bar:
            vector = _vector(cells)
            if vector is None or len(vector) != (dim or len(vector)):
                raise _faulty(file, line, dim, cells)
            dim = len(vector)
            values += vector.tobytes() * len(selection.take([word]))
            if selection.is_complete:
                break
    words = selection.finish(file)
    if all(re.fullmatch(r"-?[\d.,]+(?:e-?\d+)?", word) for word in words):
        raise InputError(f"{file} has only numbers in its first column. Save the words there.")
    matrix = np.frombuffer(values, np.float32).reshape(len(words), -1)
    return without_margins(matrix, words, names[-matrix.shape[1] :], file)


def _words_first(rows: Iterator[tuple[int, list[str]]]) -> Iterator[Row]:
    """The words are in the last column if its heading says so."""
    first = list(islice(rows, 1))
    is_last = any(x[-1].strip().lower() in _WORD_HEADINGS and x[2:] for _, x in first)
    for line, cells in chain(first, rows):
        yield (line, cells[-1], cells[:-1]) if is_last else (line, cells[0], cells[1:])


def _trimmed(cells: list[str]) -> list[str]:
    """Some programs end each line with the separator."""
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _header_and_body(rows: Iterator[Row]) -> tuple[list[str], Iterator[Row]]:
    """A lone cell is a title only above a header. Elsewhere it is a word that lacks its numbers."""
    first = list(islice(rows, _MOST_TITLES + 1))
    for number, (_, word, cells) in enumerate(first):
        if cells:
            if _is_header(word, cells):
                return [word, *cells], chain(first[number + 1 :], rows)
            break
    return [], chain(first, rows)


def _vector(cells: list[str]) -> np.ndarray[tuple[int], np.dtype[np.float32]] | None:
    try:  # R's write.csv2 has commas for decimals
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return None
    with np.errstate(over="ignore"):
        vector = np.array(numbers, np.float32)
    return vector if 0 < len(vector) <= MAX_DIMENSIONS and np.isfinite(vector).all() else None


def _faulty(file: Path, line: int, dim: int | None, cells: list[str]) -> InputError:
    found = next((f", but found {x[:40]!r}" for x in cells if _vector([x]) is None), "")
    return InputError(
        f"{file}, line {line}: expected a word and "
        f"{counted(dim, 'number') if dim else 'then only numbers'}{found}. Save the vectors "
        "with the words in the first column, and no row numbers."
    )


def _is_header(word: str, cells: list[str]) -> bool:
    """pandas numbers the columns from 0. But a short row such as she,1,2 is a word's."""
    numbers = [cell for cell in cells if re.match(r"-?[\d.]", cell)]
    counted_up = [list(map(str, range(first, first + len(numbers)))) for first in (0, 1)]
    is_heading = word.lower() in (*_WORD_HEADINGS, *_INDEX_HEADINGS)
    may_be_vector = len(numbers) == len(cells) < 10 and not is_heading
    return not word or (numbers in counted_up and not may_be_vector)
