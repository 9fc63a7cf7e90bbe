"""A corpus from a file, a folder or a glob."""

from __future__ import annotations

import glob
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from pyembed._checks import flag, one_of
from pyembed._errors import InputError, counted, listing, warn
from pyembed._files import PathLike, as_path, format_suffix, missing_file, open_text
from pyembed._parallel import progress_bar
from pyembed.text.build import add_documents, assemble, checked_documents, dated
from pyembed.text.columns import same_name
from pyembed.text.corpus import Corpus
from pyembed.text.formats import FORMAT_OF_SUFFIX, READERS, SourceFile
from pyembed.text.tokeniser import Tokeniser

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?")


def read_corpus(
    path: PathLike,
    text: str = "text",
    time: str | None = None,
    *,
    lowercase: bool = True,
    stop_words: Iterable[str] | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
    document: str | None = None,
    progress: bool = True,
) -> Corpus:
    """Read and tokenise CSV, TSV, Parquet, JSON Lines or plain text, compressed or not.

    Parameters
    ----------
    path : str or path
        A file, a folder, or a pattern such as ``"speeches/*.csv.gz"``. A folder or pattern adds
        the column ``file``, so ``time="file"`` dates texts by the year in their names.
    text, time, lowercase, stop_words, progress
        As in `as_corpus`. Column names match in any letter case.
    encoding : str
        How the text was saved, such as ``"cp1252"``. It is never guessed.
    format : {"csv", "tsv", "parquet", "jsonl", "text"}, optional
        By default the file's ending tells.
    document : {"line", "file"}, optional
        What one document is in plain text. By default, a line when `path` is one file, and
        otherwise a file.
    """
    tokeniser = Tokeniser(lowercase, stop_words)
    root = as_path(path)
    source, single = str(root), root.exists() and not root.is_dir()
    if format is not None:
        one_of(format, "format", READERS)
    if document is None:
        document = "line" if single else "file"
    whole = one_of(document, "document", ("line", "file")) == "file"
    base, paths = (root.parent, [root]) if single else _find_files(root, format)
    formats = [format or _format_of(each, text, encoding) for each in paths]
    if len({name == "text" for name in formats}) > 1:
        raise InputError(
            f"{source} holds both tables and plain text. Choose with a pattern, such as "
            f"{str(base / '*.csv')!r}."
        )
    files = [SourceFile(each, text, encoding, whole and formats[0] == "text") for each in paths]
    starts: list[int] = [0]

    def values() -> Iterator[Any]:
        for file, name in zip(files, formats, strict=True):
            yield from READERS[name](file)
            starts.append(starts[-1] + len(file.columns))

    def place(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return files[index].place(row - starts[index])

    with progress_bar("Reading", "documents", flag(progress, "progress"), items=values()) as bar:
        add_documents(tokeniser, checked_documents(bar, place), source)
    metadata = _joined_columns(files, None if single else base)
    years = dated(metadata, time, source, place) if len(metadata) else None
    for index, (_, column) in enumerate(metadata.items()):
        metadata.isetitem(index, _typed(column))  # type: ignore[arg-type]
    return assemble(tokeniser, metadata, years, source, place)


def _find_files(root: Path, format: str | None) -> tuple[Path, list[Path]]:
    """Return the folder that the files share, and the files in the same order on any system."""
    if root.is_dir():
        base, found = root, list(root.rglob("*"))
    elif glob.has_magic(str(root)):
        base = next(parent for parent in root.parents if not glob.has_magic(str(parent)))
        found = [Path(name) for name in glob.glob(str(root), recursive=True)]
    else:
        raise missing_file(root)
    files = sorted((each for each in found if not each.is_dir()), key=Path.as_posix)
    skipped = {
        each
        for each in files
        if any(part.startswith((".", "~$")) for part in each.relative_to(base).parts)
        or each.name == "_SUCCESS"
        or (format is None and format_suffix(each) not in FORMAT_OF_SUFFIX)
    }
    names = listing(sorted(each.relative_to(base).as_posix() for each in skipped), 5)
    if len(skipped) == len(files):
        others = f", only {names}" if skipped else ""
        raise InputError(
            f"{root} has no CSV, TSV, Parquet, JSON Lines or text files{others}. "
            "Check the path, or set `format`."
        )
    if skipped:
        warn(f"Skipped {counted(len(skipped), 'hidden or unknown file')} in {root}: {names}.")
    return base, [each for each in files if each not in skipped]


def _format_of(path: Path, text: str, encoding: str) -> str:
    name = FORMAT_OF_SUFFIX.get(format_suffix(path))
    if name is None:
        raise InputError(
            f"{path}: cannot read {format_suffix(path)} files. Save it as CSV, TSV, Parquet, JSON "
            "Lines or plain text; if it is one of those already, say which with `format`."
        )
    if name == "text":  # spreadsheets save tab-separated tables as .txt
        with open_text(path, encoding) as stream:
            first_line = stream.readline(10_000)
        cells = [cell.strip().strip('"') for cell in first_line.split("\t")]
        if len(cells) > 1 and any(same_name(cell, text) for cell in cells):
            return "tsv"
    return name


def _joined_columns(files: list[SourceFile], base: Path | None) -> pd.DataFrame:
    """Stack the files' columns, matching names in any letter case."""
    spellings: dict[str, str] = {}
    for file in files:
        names: list[str] = []
        for column in map(str, file.columns.columns):
            name = spellings.setdefault(column.casefold(), column)
            names.append(column if name in names else name)
        if len(set(names)) < len(names):
            repeated = next(name for name in names if names.count(name) > 1)
            raise InputError(f"{file.path} has two columns called {repeated!r}. Rename one.")
        file.columns.columns = pd.Index(names)
    table = pd.concat([file.columns for file in files], ignore_index=True)
    if base is not None:
        table["source_file" if "file" in spellings else "file"] = [
            file.path.relative_to(base).as_posix()
            for file in files
            for _ in range(len(file.columns))
        ]
    return table


def _typed(column: pd.Series[Any]) -> pd.Series[Any]:
    """Turn a column of plainly written numbers into numbers. Codes such as 007 stay text."""
    if column.dtype != object or pd.api.types.infer_dtype(column) != "string":
        return column
    cells = column.str.strip()
    known = cells.mask(cells.isin(["", "NA"]))
    if not all(_PLAIN_NUMBER.fullmatch(cell) for cell in known.dropna().unique()):
        return column.mask(cells == "").infer_objects()
    return pd.to_numeric(known)
