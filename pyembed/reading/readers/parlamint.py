"""ParlaMint in any of its editions. Those without markup have their variables in a table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from pyembed._errors import InputError
from pyembed._files import format_suffix
from pyembed._unpacking import exists
from pyembed.reading.readers.layouts import read_xml
from pyembed.reading.readers.plain import join_companion
from pyembed.reading.readers.source import SourceFile
from pyembed.reading.readers.speakers import speaker_files
from pyembed.reading.readers.tagged import read_conllu

_NOTE = re.compile(r"\s*\[\[.*?\]\]")


def companions(path: Path) -> list[Path]:
    if format_suffix(path) == ".xml":
        return speaker_files(path)
    stem = path.name[: path.name.lower().rfind(format_suffix(path))].removesuffix(".ana")
    tables = (path.with_name(stem + ending) for ending in ("-meta-en.tsv", "-meta.tsv"))
    return list(filter(exists, tables))[:1]


def read_parlamint(file: SourceFile) -> Iterator[Any]:
    if (suffix := format_suffix(file.path)) == ".xml":
        yield from read_xml(file, by_speech=True)
        return
    yield from read_conllu(file) if suffix == ".conllu" else _read_text(file)
    file.columns = pd.DataFrame({"ID": [record.get("id") for record in file.records]}, dtype=object)
    if not (tables := companions(file.path)):
        file.notes.append(
            "has no table ending in -meta.tsv beside it, and so no dates or speakers."
        )
    for table in tables:
        join_companion(file, table, "\t", "ID")


def _read_text(file: SourceFile) -> Iterator[str]:
    """The transcribers' notes stand in double brackets."""
    if file.options.pos:
        raise InputError(
            f"{file.path} has no parts of speech. Leave out `pos`, or read the tagged edition."
        )
    for line, content in file.numbered_lines():
        name, tab, speech = content.partition("\t")
        if content.strip():
            if not tab:
                raise InputError(
                    f"{file.path}, line {line}: expected a speech's ID, a tab and its text, but "
                    f"found {content[:40]!r}. Mend or remove that line."
                )
            file.lines.append(line)
            file.records.append({"id": name})
            yield _NOTE.sub("", speech).strip()
