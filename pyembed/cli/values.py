"""Word lists and periods as they are typed on a command line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pyembed._errors import InputError
from pyembed._files import as_path, format_suffix
from pyembed.cli.parser import number, yes_no_or_within
from pyembed.corpus.spans import Span, span_in
from pyembed.datasets.words import load_words
from pyembed.reading.workbooks import is_workbook
from pyembed.wordlists.lists import read_words

_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".dic", ".dicx", ".yml", ".yaml", ".docx")


def word_list(typed: Sequence[str], encoding: str) -> list[str]:
    """Read words parted by commas or spaces, or the file or @list that a lone argument names."""
    if len(typed) == 1 and typed[0].startswith("@") and "," not in typed[0]:
        if isinstance(words := load_words(typed[0][1:]), dict):
            raise InputError(f"{typed[0]} has two lists. Give {typed[0]}-high or {typed[0]}-low.")
        return words
    file, _, column = "".join(typed[:1]).rpartition(":")
    if len(typed) == 1 and as_path(file or ".").suffix and as_path(file).is_file():
        return read_words(file, column, encoding=encoding)
    # A bare word is never a file, or `work` would change meaning beside a file of that name.
    if len(typed) == 1 and (path := as_path(typed[0])).parts:
        named = path.is_file() and (path.suffix or typed[0] != path.name)
        if named or format_suffix(path) in _LIST_SUFFIXES or is_workbook(path):
            return read_words(path, encoding=encoding)
    return re.findall(r"[^\s,;]+", " ".join(typed))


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


def periods(typed: Sequence[str]) -> int | str | list[Span]:
    if re.match(r"[^\W\d]", typed[0]):  # a column's name
        return " ".join(typed)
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


def alternatives(typed: Sequence[str], encoding: str) -> dict[str, Any]:
    """Read NAME=VALUE,VALUE. For word lists, each value is a file or an @list."""
    vary: dict[str, Any] = {}
    for each in typed:
        name, _, listed = each.partition("=")
        name, texts = name.strip().replace("-", "_"), re.findall(r"[^\s,;]+", listed)
        if not texts or name in vary:
            raise InputError(f"Give each `vary` once, as in window=2,10, not {each!r}.")
        if name in ("targets", "a", "b"):
            vary[name] = {text: word_list([text], encoding) for text in texts}
        else:
            vary[name] = list(map(_value, texts))
    return vary


def _value(text: str) -> Any:
    with suppress(ValueError):
        return number(text)
    return yes_no_or_within(text)
