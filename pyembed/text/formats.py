"""One reader for each kind of corpus file. Each yields documents and keeps the other columns."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pyembed._errors import InputError
from pyembed._files import open_bytes, open_text
from pyembed.text.columns import find_column, missing_column, same_name
from pyembed.text.delimited import delimited_rows


@dataclass
class SourceFile:
    """A file to read. `lines` fills as documents are yielded, and `columns` at the end."""

    path: Path
    text: str
    encoding: str
    whole: bool  # for plain text: one document, rather than one a line
    lines: list[int] = field(default_factory=list)
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)

    def place(self, row: int) -> str:
        if self.lines:
            return f"{self.path}, line {self.lines[row]}"
        return str(self.path) if self.whole else f"{self.path}, row {row + 1}"


def read_delimited(file: SourceFile) -> Iterator[Any]:
    rows = delimited_rows(file.path, [file.text], file.encoding)
    _, names = next(rows)
    at = names.index(find_column(names, file.text, "text", str(file.path)))
    others = []
    for line, cells in rows:
        file.lines.append(line)
        yield cells.pop(at)
        others.append(cells)
    del names[at]
    table = pd.DataFrame(others, columns=names, dtype=object)
    blank = [not name and not table.iloc[:, index].any() for index, name in enumerate(names)]
    file.columns = table.loc[:, [not unused for unused in blank]]


def read_json_lines(file: SourceFile) -> Iterator[Any]:
    others, has_text = [], False
    with open_text(file.path, file.encoding) as stream:
        for line, content in enumerate(stream, start=1):
            if content.isspace():
                continue
            record = _json_object(content, f"{file.path}, line {line}")
            key = file.text
            if key not in record:
                key = next((name for name in record if same_name(name, key)), key)
            has_text |= key in record
            file.lines.append(line)
            yield record.pop(key, None)
            others.append(record)
    file.columns = pd.DataFrame(others)
    if others and not has_text:
        raise missing_column(list(file.columns), file.text, "text", str(file.path))


def _json_object(content: str, place: str) -> dict[str, Any]:
    try:
        record = json.loads(content)
    except (ValueError, RecursionError):
        record = None
    if content.lstrip().startswith("["):
        raise InputError(
            f"{place} starts a JSON array, but JSON Lines has one object to a line. Load the file "
            "with a JSON reader and pass the records to `as_corpus`."
        )
    if not isinstance(record, dict):
        raise InputError(
            f"{place} is not a JSON object: {content.strip()[:40]!r}. "
            'JSON Lines has one to a line, like {"year": 1950, "text": "..."}.'
        )
    return record


def read_parquet(file: SourceFile) -> Iterator[Any]:
    with open_bytes(file.path) as stream:
        try:
            table = pq.ParquetFile(stream)
            names = table.schema_arrow.names
            column = find_column(names, file.text, "text", str(file.path))
            for batch in table.iter_batches(batch_size=1024, columns=[column]):
                yield from batch.column(0).to_pylist()
            others = table.read([name for name in names if name != column])
        except pa.ArrowException as error:
            raise InputError(
                f"{file.path} cannot be read as Parquet ({error}). Copy or export it again."
            ) from None
    file.columns = others.to_pandas(ignore_metadata=True).reindex(range(table.metadata.num_rows))


def read_plain_text(file: SourceFile) -> Iterator[Any]:
    with open_text(file.path, file.encoding) as stream:
        for line, content in enumerate([stream.read()] if file.whole else stream, start=1):
            if "\0" in content:
                raise InputError(
                    f"{file.path} is not {file.encoding.upper()} text. Save it as plain text, or "
                    "try utf-16 as the `encoding`."
                )
            if file.whole:
                yield content
            elif not content.isspace():
                file.lines.append(line)
                yield content
    file.columns = pd.DataFrame(index=pd.RangeIndex(1 if file.whole else len(file.lines)))


READERS: dict[str, Callable[[SourceFile], Iterator[Any]]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "parquet": read_parquet,
    "jsonl": read_json_lines,
    "text": read_plain_text,
}

FORMAT_OF_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    "": "text",
}
