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
from pyembed.reading.readers.plain import join_companion, speeches_by_line
from pyembed.reading.readers.source import SourceFile
from pyembed.reading.readers.speakers import speaker_files
from pyembed.reading.readers.tagged import read_conllu
from pyembed.reading.values import CELL

_NOTE = re.compile(r"\s*\[\[.*?\]\]")  # a transcriber's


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
    if suffix == ".conllu":
        yield from read_conllu(file)
        file.columns = pd.DataFrame({"ID": [x.get("id") for x in file.records]}, dtype=CELL)
    elif file.options.pos:
        raise InputError(
            f"{file.path} has no parts of speech. Leave out `pos`, or read the tagged edition."
        )
    else:
        yield from (_NOTE.sub("", x).strip() for x in speeches_by_line(file, "ID", "\t"))
    if not (tables := companions(file.path)):
        file.notes.append(
            "has no table ending in -meta.tsv beside it, and so no dates or speakers."
        )
    for table in tables:
        join_companion(file, table)
