"""The files of one corpus, read as one run of documents."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import one_of
from pyembed._errors import InputError, quoted, warn
from pyembed._files import codec_name, format_suffix
from pyembed._parallel import progress_bar
from pyembed._unpacking import on_disk
from pyembed.reading.columns import find_column, has_name, same_name, stacked
from pyembed.reading.file_names import partitions
from pyembed.reading.finding import find_files
from pyembed.reading.mending import mended
from pyembed.reading.readers.formats import FORMAT_OF_SUFFIX, FORMATS
from pyembed.reading.readers.own import OwnReader, own_format
from pyembed.reading.readers.signatures import format_of
from pyembed.reading.readers.source import Options, SourceFile
from pyembed.reading.readers.tables import json_lines, json_records, records_table
from pyembed.reading.tables import table_of_cells
from pyembed.reading.values import CELL
from pyembed.reading.workbooks import book_and_sheet


class Sources:
    def __init__(
        self,
        root: Path,
        format: str | OwnReader | None,
        options: Options,
        passed_over: Collection[Path],
        progress: bool,
    ) -> None:
        self.name, self._options = str(root), options
        self.file_column: str | None = None
        given = own_format(format) if callable(format) else None
        if format is not None and given is None:
            given = FORMATS[one_of(format, "format", FORMATS)]
        suffixes = None if given is None else () if given.is_usual else given.suffixes
        self._base, paths = find_files(root, suffixes, passed_over)
        with progress_bar("Looking through", "files", progress, items=paths) as bar:
            self._formats = [given or FORMATS[format_of(each, options)] for each in bar]
        self._check_options(paths, uses_encoding=bool(passed_over))
        self._files = [SourceFile(each, options, self._base is None) for each in paths]
        self._starts = [0]

    @property
    def has_workbook(self) -> bool:
        return FORMATS["excel"] in self._formats

    @cached_property
    def names(self) -> list[str]:
        """Of the files, from the folder that they share."""
        if self._base is None:
            return [self._files[0].path.as_posix()]
        return [file.path.relative_to(self._base).as_posix() for file in self._files]

    def document_names(self) -> pd.Series[Any]:
        return pd.Series(self.names).repeat(np.diff(self._starts).tolist())

    def state(self) -> list[Any]:
        """Anything that changes a file changes this."""
        pairs = zip(self._files, self._formats, strict=True)
        beside = {on_disk(x) for file, format in pairs for x in format.companions(file.path)}
        files = [*self._on_disk, *sorted(beside)]
        stats = [(str(x.absolute()), x.stat().st_size, x.stat().st_mtime_ns) for x in files]
        return [*stats, *(str(file.path.absolute()) for file in self._files)]

    def n_bytes(self) -> int:
        """Roughly, once unpacked."""
        is_packed = {".gz", ".bz2", ".xz", ".zst", ".zip", ".tgz", ".parquet", ".xlsx"}.__contains__
        return sum(x.stat().st_size * (4 if is_packed(x.suffix) else 1) for x in self._on_disk)

    def values(self, time: Any) -> Iterator[Any]:
        """Yield each document. A lone file that lacks `time` is refused now, not hours later."""
        unchecked = time is not None and self._base is None and not same_name(time, "file")
        may_be_misread = not codec_name(self._options.encoding).startswith("utf")
        for file, format in zip(self._files, self._formats, strict=True):
            n_documents = 0
            values = format.read(file)
            for value in _with_pages_joined(values) if format.is_table else values:
                if unchecked and file.names is not None:
                    find_column(file.names, time, "time", self.name)
                if may_be_misread and format.is_encoded and _is_utf8(value, self._options.encoding):
                    raise InputError(
                        f"{file.place(n_documents)} was saved as UTF-8, so "
                        f"{self._options.encoding} would garble it. Leave out `encoding`. If other "
                        "files need it, read those apart and use `combine_corpora`, or save them "
                        "all as UTF-8."
                    )
                is_mended = format.is_table and self._options.rules.clean
                yield mended(value, file.place, n_documents) if is_mended else value
                unchecked, n_documents = False, n_documents + 1
            self._starts.append(self._starts[-1] + n_documents)
        self._check_tags()
        if notes := [f"{file.path} {note}" for file in self._files for note in file.notes]:
            warn(
                " ".join(notes[:3])
                + f" The like goes for {len(notes) - 3:,} more." * (len(notes) > 3)
            )

    def place(self, row: int) -> str:
        index = bisect_right(self._starts, row) - 1
        return self._files[index].place(row - self._starts[index])

    def columns(self, time: Any) -> pd.DataFrame:
        """Stack the files' other columns."""
        sizes = np.diff(self._starts).tolist()
        if any(file.columns is not None for file in self._files):
            tables = [
                (x.path, _table_of(x.records).reindex(range(n)) if x.columns is None else x.columns)
                for x, n in zip(self._files, sizes, strict=True)
            ]
        else:  # a file that is one document has a record, since a table each would be slow
            records = (x.records or [{}] * n for x, n in zip(self._files, sizes, strict=True))
            tables = [(Path(self.name), _table_of([x for own in records for x in own]))]
        table = stacked(tables).reindex(range(self._starts[-1]))
        if self._base is not None:
            for key, values in partitions(self.names).items():
                if not has_name(table, [key]):
                    table[key] = values.repeat(sizes).array
            self.file_column = "source_file" if has_name(table, ["file"]) else "file"
            table[self.file_column] = self.document_names().array
        elif same_name(time, "file") and not has_name(table, ["file"]):
            table["file"], self.file_column = self._files[0].path.name, "file"
        return table

    @cached_property
    def _on_disk(self) -> list[Path]:
        return list(dict.fromkeys(on_disk(book_and_sheet(x.path)[0]) for x in self._files))

    def _check_options(self, paths: list[Path], uses_encoding: bool) -> None:
        options, formats = self._options, set(self._formats)
        if len({format.is_table for format in formats}) > 1:
            table = next(x for x, own in zip(paths, self._formats, strict=True) if own.is_table)
            raise InputError(
                f"{self.name} holds both tables and plain text. If {table.name} describes the "
                f"texts, give it as `metadata`. Or choose with a pattern, such as "
                f"{str(table.parent / f'*{table.suffix}')!r}."
            )
        if options.document is not None and not any(x.has_elements for x in formats):
            one_of(options.document, "document", ("line", "file"))
        is_utf8 = codec_name(options.encoding) == "utf-8-sig"
        idle = {
            "text": options.text != "text"
            and not any(x.is_table or x.has_elements for x in formats),
            "document": options.document is not None
            and not any(x.has_lines or x.has_elements for x in formats),
            "pos": bool(options.pos) and not all(x.is_tagged for x in formats),
            "encoding": not (is_utf8 or uses_encoding or any(x.is_encoded for x in formats)),
        }
        if names := [name for name, is_idle in idle.items() if is_idle]:
            advice = " If it is a table, set `format` to csv." * (names[0] == "text")
            raise InputError(
                f"`{names[0]}` does not apply to {self.name}, which is read as "
                f"{self._formats[0].title}. Leave it out.{advice}"
            )

    def _check_tags(self) -> None:
        tags = sorted({tag for file in self._files for tag in file.tags})
        for wanted in self._options.pos:
            if not any(fnmatchcase(tag.casefold(), wanted.casefold()) for tag in tags):
                raise InputError(
                    f"No word has the `pos` {wanted!r}. The tags are {quoted(tags, 30)}."
                )


def whole_table(path: Path, known: Sequence[str], encoding: str) -> pd.DataFrame:
    """Read a table of variables. A header below its first row has one of the `known` names."""
    name = FORMAT_OF_SUFFIX.get(format_suffix(path), "csv")
    if frame := FORMATS[name].frame:
        return frame(path)
    if name != "jsonl":
        return table_of_cells(path, known, encoding)
    file = SourceFile(path, Options(encoding=encoding), True)
    read = json_records if format_of(path, file.options) == "json" else json_lines
    return records_table(list(read(file)))


def _table_of(records: list[dict[str, Any]]) -> pd.DataFrame:
    """Fields of text are typed later, by the same rule as cells."""
    table = pd.DataFrame(records)
    return table.astype({x: CELL for x in table if pd.api.types.infer_dtype(table[x]) == "string"})


def _with_pages_joined(values: Iterator[Any]) -> Iterator[Any]:
    """A file's first list tells whether its lists hold tokens, or pages of several words."""
    are_pages = None
    for value in values:
        if isinstance(value, list) and all(isinstance(x, str) or x is None for x in value):
            parts = [x for x in value if x and x.strip()]
            if are_pages is None and parts:
                are_pages = sum(len(x.split()) for x in parts) > 2 * len(parts)
            value = None if not parts else "\n\n".join(parts) if are_pages else value
        yield value


def _is_utf8(text: Any, encoding: str) -> bool:
    """Text in another encoding is next to never valid UTF-8 by chance."""
    if not isinstance(text, str) or text.isascii():
        return False
    try:
        content = text.encode(encoding)
        return len(content) == len(text) and len(content.decode()) < len(text)
    except UnicodeError:
        return False
