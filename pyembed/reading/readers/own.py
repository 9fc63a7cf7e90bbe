"""A user's own reader."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from pyembed._checks import function_name
from pyembed._errors import InputError
from pyembed.reading.readers.source import Format, SourceFile
from pyembed.reading.readers.tables import read_frame, read_records

# From a file to a text, to several, or to a data frame or records with a column of texts.
OwnReader = Callable[[Path], Any]


def own_format(reader: OwnReader) -> Format:
    name = function_name(reader)

    def read(file: SourceFile) -> Iterator[Any]:
        if not file.path.is_file():
            raise InputError(f"{name} needs a file on disk, so unpack {file.path} first.")
        found, file.unit = reader(file.path), "document"
        if isinstance(found, pd.DataFrame):
            return read_frame(file, found)
        if isinstance(found, str | Mapping):
            found = [found]
        if not isinstance(found, Iterable):
            raise InputError(
                f"{name} returned {type(found).__name__} for {file.path}. It must return a text, "
                "or a data frame or records with a column of texts."
            )
        text = file.options.text
        return read_records(file, (dict(x) if isinstance(x, Mapping) else {text: x} for x in found))

    return Format(name, read, is_table=True, is_encoded=False)
