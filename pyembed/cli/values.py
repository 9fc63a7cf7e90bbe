"""Word lists and periods as they are typed on a command line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from pyembed._errors import InputError, warn
from pyembed._files import as_path, format_suffix, open_text
from pyembed.datasets.words import load_words
from pyembed.diachronic.periods import Span, span_in

_LIST_SUFFIXES = (".txt", ".csv", ".tsv")
_HEADINGS = ("word", "words", "phrase", "phrases", "x")  # R's write.csv heads a plain vector with x


def word_list(typed: Sequence[str], encoding: str) -> list[str]:
    """Read words parted by commas or spaces, or the file or @list that a lone argument names."""
    if len(typed) == 1 and typed[0].startswith("@") and "," not in typed[0]:
        return load_words(typed[0][1:])
    # A bare word is never a file, or `work` would change meaning beside a file of that name.
    if len(typed) == 1 and (path := as_path(typed[0])).parts:
        named = path.is_file() and (path.suffix or typed[0] != path.name)
        if named or format_suffix(path) in _LIST_SUFFIXES:
            words = _items_in_file(path, encoding)
            return words[0].split() if len(words) == 1 else words
    return re.findall(r"[^\s,;]+", " ".join(typed))


def phrase_list(file: str, encoding: str) -> list[str]:
    return _items_in_file(as_path(file), encoding)


def _items_in_file(path: Path, encoding: str) -> list[str]:
    with open_text(path, encoding) as stream:
        rows = [cells for line in stream if not line.startswith("#") and (cells := _cells(line))]
    for above, row in enumerate(rows[:5]):
        if len(rows) > 1 and row[0].lower() in _HEADINGS:
            warn(f"{path}: took {row[0]!r} for a heading, and read the column below it.")
            return [cells[0] for cells in rows[above + 1 :]]
    return [cell for row in rows for cell in row]


def _cells(line: str) -> list[str]:
    cells = (cell.strip().strip('"\u201c\u201d').strip() for cell in re.split("[,;\t|]", line))
    return [cell for cell in cells if cell]


def named_lists(typed: Sequence[Sequence[str]], flag: str, encoding: str) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    for first, *rest in typed:
        name, equals, words = first.partition("=")
        if not (name and equals):
            name, words = flag, first
        if name in lists:
            raise InputError(
                f"Two `{flag}` lists are called {name!r}. Name each, as in work=labor,wages."
            )
        lists[name] = word_list([words, *rest] if words else rest, encoding)
    return lists


def periods(typed: Sequence[str]) -> int | list[Span]:
    parts = re.findall(r"[^\s,;]+", re.sub(r"\s*[-\u2013:]\s*", "-", " ".join(typed)))
    if len(parts) == 1 and parts[0].isdecimal():
        return int(parts[0])
    spans = [span for part in parts if "-" in part and (span := span_in(part))]
    if len(spans) < len(parts):
        raise InputError(
            f"`periods` must be a width in years, or ranges such as 1900-1949,1950-1999, not "
            f"{' '.join(typed)!r}."
        )
    return spans
