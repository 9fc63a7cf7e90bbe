"""Adding entries to a BibTeX file, which may be the user's own."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pyembed._errors import InputError
from pyembed._files import replacing

_START = re.compile(r"@\s*(?!comment|preamble|string)\w+\s*[{(]\s*([^,\s]+)\s*,", re.IGNORECASE)


class Entry(NamedTuple):
    key: str
    marks: Sequence[str]  # what tells this work from another of the same key, such as its title
    bibtex: str


def add_entries(file: Path, entries: Sequence[Entry]) -> dict[str, str]:
    """Append those that the file lacks. Return the key that each has there, by its usual key."""
    file = file.resolve()  # a library is often linked into a paper's folder
    content = file.read_bytes() if file.exists() else b""
    if b"\0" in content:
        raise InputError(
            f"{file} is not plain text. Save it as UTF-8, or name a new `bibliography`."
        )
    present = _entries_in(content.decode(errors="replace"))
    keys, added = {}, []
    for entry in entries:
        key = entry.key
        while (found := present.get(key.lower())) and not _is_same(entry, found[1]):
            key += "-pyembed"
        keys[entry.key] = found[0] if found else key
        if not found:
            added.append(entry.bibtex.replace(entry.key, key, 1))
    if added:
        line_end = b"\r\n" if b"\r\n" in content else b"\n"
        text = "\n" * bool(content) + "\n".join(added)
        with replacing(file) as stream:
            stream.write(content + text.encode().replace(b"\n", line_end))
    return keys


def _entries_in(text: str) -> dict[str, tuple[str, str]]:
    """By key in small letters, as BibTeX compares them: the key as written, and the fields.

    After a %, an entry counts for BibTeX and not for Biber. So its key is taken, but not cited.
    """
    before, *rest = _START.split(text)
    found = {}
    for key, fields in zip(rest[::2], rest[1::2], strict=True):
        is_comment = before.rpartition("\n")[2].lstrip().startswith("%")
        found[key.lower()], before = (key, "" if is_comment else fields), fields
    return found


def _is_same(entry: Entry, fields: str) -> bool:
    return all(_letters(mark) in _letters(fields) for mark in entry.marks)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
