"""Tables with a column of texts: CSV, workbooks, JSON and Parquet."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pyembed._errors import InputError
from pyembed._unpacking import open_bytes
from pyembed.reading.columns import (
    exact_numbers,
    find_column,
    missing_column,
    ready_for_gaps,
    same_name,
)
from pyembed.reading.readers.source import SourceFile
from pyembed.reading.tables import Cells, table_rows

_RECORDS_AT_ONCE = 2**14
_BATCH_BYTES = 2**23
# A post that was cut to length can end in half an emoji. Whole ones are pairs of such escapes.
_HALF_ESCAPE = re.compile(r"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w")
_DATED_LINE = re.compile(r"\d{4}(?:-\d\d-\d\d)?[,;]")


def read_table(file: SourceFile) -> Iterator[Any]:
    text, encoding = file.options.text, file.options.encoding
    rows = table_rows(file.path, [text], encoding, is_book=file.unit == "row", single=text)
    names = file.names = next(rows)[1]
    at = names.index(find_column(names, text, "text", str(file.path)))
    others = Cells(names[:at] + names[at + 1 :])
    for line, cells in rows:
        file.lines.append(line)
        if "\n" in (value := cells.pop(at)) and not file.notes and _holds_rows(value):
            file.notes.append(
                f"has a text on line {line} whose further lines all look like rows. If a stray "
                'quote there has merged them, write it twice ("") within a quoted cell.'
            )
        yield value
        others.add(cells)
    file.columns = others.table()


def _holds_rows(text: str) -> bool:
    is_first = _DATED_LINE.match(text, text.index("\n") + 1)
    return bool(is_first) and all(map(_DATED_LINE.match, text.split("\n")[1:]))


def read_workbook(file: SourceFile) -> Iterator[Any]:
    file.unit = "row"
    return read_table(file)


def read_frame(file: SourceFile, frame: pd.DataFrame) -> Iterator[Any]:
    file.unit, file.names = "row", list(frame.columns)
    column = find_column(file.names, file.options.text, "text", str(file.path))
    file.columns = frame.drop(columns=column).reset_index(drop=True)
    return iter(list(frame[column]))


def read_json_lines(file: SourceFile) -> Iterator[Any]:
    return read_records(file, json_lines(file))


def json_lines(file: SourceFile) -> Iterator[dict[str, Any]]:
    for line, content in file.numbered_lines():
        if not isinstance(record := _parsed(content), dict):
            raise InputError(
                f"{file.path}, line {line} is not a JSON object: {content.strip()[:40]!r}. JSON "
                'Lines has one to a line, like {"year": 1950, "text": "..."}. For an array, set '
                "`format` to json."
            )
        file.lines.append(line)
        yield record


def read_json(file: SourceFile) -> Iterator[Any]:
    file.unit = "item"
    return read_records(file, json_records(file))


def json_records(file: SourceFile) -> list[dict[str, Any]]:
    """From an array; or an object that holds one array of objects; or one that is a document."""
    found, text, path = _parsed(file.content()), file.options.text, file.path
    if isinstance(found, dict):
        arrays = [x for x in found.values() if isinstance(x, list) and x and isinstance(x[0], dict)]
        is_document = any(same_name(x, text) and isinstance(found[x], str) for x in found)
        found = [found] if is_document else arrays[0] if len(arrays) == 1 else None
    if not isinstance(found, list) or not all(isinstance(x, dict | str) for x in found):
        raise InputError(
            f'{path} is not a JSON array of objects, like [{{"year": 1950, "text": "..."}}]. If it '
            "was cut short, copy it again. From pandas, save it with orient='records'."
        )
    return [{text: each} if isinstance(each, str) else each for each in found]


def _parsed(content: str) -> Any:
    if "\\ud" in content or "\\uD" in content:
        content = _HALF_ESCAPE.sub(lambda found: found[1] or "\ufffd", content)
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def read_records(file: SourceFile, records: Iterable[dict[str, Any]]) -> Iterator[Any]:
    parts, others, has_text = [], [], False
    for record in records:
        key = file.options.text
        if key not in record:
            key = next((name for name in record if same_name(name, key)), key)
        has_text |= key in record
        text = record.pop(key, None)
        is_cut = key in ("text", "full_text") and isinstance(text, str) and "\u2026" in text
        yield _whole_tweet(text, record) if is_cut else text
        others.append(record)
        if len(others) == _RECORDS_AT_ONCE:
            parts.append(ready_for_gaps(records_table(others)))
            others = []
    if others or not parts:
        parts.append(ready_for_gaps(records_table(others)))
    file.columns = exact_numbers(pd.concat(parts, ignore_index=True))
    if len(file.columns) and not has_text:
        raise missing_column(list(file.columns), file.options.text, "text", str(file.path))


def _whole_tweet(text: str, record: dict[str, Any]) -> str:
    """Twitter cuts a long post or a retweet short, and has all of it in an object within."""
    for name in ("retweeted_status", "extended_tweet", "note_tweet"):
        if isinstance(within := record.get(name), dict):
            sender = re.match(r"RT @\w+: ", text) if name == "retweeted_status" else None
            whole = _whole_tweet(str(within.get("full_text") or within.get("text") or text), within)
            return sender[0] + whole.removeprefix(sender[0]) if sender else whole
    return text


def records_table(records: list[dict[str, Any]]) -> pd.DataFrame:
    return exact_numbers(pd.DataFrame(records, dtype=object))


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    with open_bytes(path) as stream:
        try:
            # Spark's times would otherwise be counted in nanoseconds, and wrap round before 1677.
            yield pq.ParquetFile(
                stream, buffer_size=2**20, pre_buffer=False, coerce_int96_timestamp_unit="ms"
            )
        except pa.ArrowException as error:
            raise InputError(
                f"{path} cannot be read as Parquet ({error}). Copy or export it again."
            ) from None


def parquet_table(path: Path, without: str | None = None) -> pd.DataFrame:
    with _parquet(path) as table:
        columns = table.read([name for name in table.schema_arrow.names if name != without])
    frame: pd.DataFrame = columns.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    return exact_numbers(frame).reindex(range(table.metadata.num_rows))


def read_parquet(file: SourceFile) -> Iterator[Any]:
    with _parquet(file.path) as table:
        file.unit, file.names = "row", table.schema_arrow.names
        column = find_column(table.schema_arrow.names, file.options.text, "text", str(file.path))
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        row_bytes = max((x.total_byte_size // max(x.num_rows, 1) for x in groups), default=0)
        size = min(1 + _BATCH_BYTES // (row_bytes + 1), 1024)  # a row may be a novel
        for batch in table.iter_batches(batch_size=size, columns=[column]):
            yield from batch.column(0).to_pylist()
    file.columns = parquet_table(file.path, without=column)
