"""Finding the sheets that coders returned, among files, folders, worksheets and data frames."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pyembed._errors import InputError, listing, quoted, warn
from pyembed._files import as_path, format_suffix
from pyembed.reading.workbooks import is_workbook, sheets_with
from pyembed.validation.cells import Cells
from pyembed.validation.coders import ID

_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv", ".tsv")


class Returned(NamedTuple):
    cells: Cells
    owner: str  # the coder's name if `is_named`, and otherwise the sheet's
    is_named: bool


def returned_sheets(sheets: Any, encoding: str) -> Iterator[Returned]:
    named = sheets.items() if isinstance(sheets, Mapping) else [(None, sheets)]
    given = [(coder, each) for coder, own in named for each in _sources(own)]
    if not given:
        raise InputError("`sheets` is empty. Give the files that the coders returned.")
    names = Counter(each.name for _, each in given if isinstance(each, Path))
    seen: dict[Any, Any] = {}
    for number, (coder, each) in enumerate(given, 1):
        if isinstance(each, Path):
            # Coders often return the file under its old name, each in a folder.
            source = str(each) if names[each.name] > 1 else each.name
            identity, owner = os.path.realpath(each), os.path.splitext(source)[0]
        else:
            owner = "data frame" + f" {number}" * (len(given) > 1)
            identity, source = str(id(each)), owner if len(given) > 1 else "the data frame"
        if identity in seen:
            if seen[identity] != coder:
                raise InputError(
                    f"Both {seen[identity]!r} and {coder!r} have {source}. Give each their own."
                )
            warn(f"`sheets` has {source} twice. It was read once.")
            continue
        seen[identity] = coder
        if isinstance(each, Path):
            parts = _worksheets(each, source, encoding)
        else:
            parts = {"": Cells.of_frame(each, source)}
        for part, cells in parts.items():
            own = f"{owner} {part}".strip() if coder is None else str(coder)
            yield Returned(cells, own, coder is not None)


def _sources(given: Any) -> Iterator[Path | pd.DataFrame]:
    if isinstance(given, pd.DataFrame):
        yield given
    elif isinstance(given, list | tuple | Iterator):
        yield from (source for each in given for source in _sources(each))
    elif not isinstance(given, str | os.PathLike):
        raise InputError(
            "`sheets` must be a file, a folder, a data frame, or several of those, not "
            f"{type(given).__name__}."
        )
    elif not (path := as_path(given)).is_dir():
        yield path
    else:
        # Excel keeps a file that starts with ~$ beside each one that is open.
        inside = sorted(x for x in path.iterdir() if not x.name.startswith((".", "~$")))
        if not (files := [x for x in inside if format_suffix(x) in _SUFFIXES and x.is_file()]):
            raise InputError(f"The folder {path} has no .xlsx or .csv file. Check its name.")
        if others := [x.name for x in inside if x not in files]:
            warn(f"Left out {listing(others)} in {path}. Only its .xlsx and .csv files were read.")
        yield from files


def _worksheets(path: Path, source: str, encoding: str) -> dict[str, Cells]:
    has_ids = sheets_with(path, ID) if is_workbook(path) and path.is_file() else {}
    names = [name for name, has_id in has_ids.items() if has_id]
    if len(names) < 2:
        return {"": Cells.of_file(path, ID, encoding, source)}
    if others := [name for name in has_ids if name not in names]:
        warn(f"Left out the worksheets of {source} that have no column id: {quoted(others)}.")
    return {name: Cells.of_file(path / name, ID, encoding, f"{source}/{name}") for name in names}
