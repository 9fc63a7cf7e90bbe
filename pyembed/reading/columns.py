"""Finding the text and time columns of a table."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import pandas as pd

from pyembed._errors import InputError, did_you_mean, quoted

LINES_ABOVE_HEADER = 50
DATA_FRAME = "The data frame"
Row = tuple[int, list[str]]  # its number, and its cells


def same_name(column: Any, name: Any) -> bool:
    return str(column).strip().casefold() == str(name).strip().casefold()


def has_name(cells: Iterable[Any], names: Sequence[Any]) -> bool:
    return any(same_name(cell, name) for cell in cells for name in names)


def find_column(columns: Sequence[Any], name: Any, argument: str, source: str) -> Any:
    """Return the column called `name`, in any letter case."""
    if not isinstance(name, Hashable):
        raise InputError(f"`{argument}` must be a column's name, in quotes, and not its values.")
    matches = [column for column in columns if column == name] or [
        column for column in columns if same_name(column, name)
    ]
    if len(matches) > 1:
        raise InputError(
            f"{source} has {len(matches)} columns called {name!r}. Rename all but one."
        )
    if not matches:
        raise missing_column(columns, name, argument, source)
    return matches[0]


def missing_column(columns: Sequence[Any], name: Any, argument: str, source: str) -> InputError:
    names = [str(column)[:40] for column in columns]
    choice = f"one of its columns: {quoted(names, 20)}" if names else "a column of a table"
    # Trainers and studies take a data frame too, but have no such argument themselves.
    where = " in `as_corpus`" * (source == DATA_FRAME and argument == "text")
    return InputError(
        f"{source} has no column {name!r}.{did_you_mean(str(name), names)} "
        f"Set `{argument}`{where} to {choice}."
    )


def missing_header(
    rows: Sequence[Sequence[str]], known: Sequence[str], source: str, argument: str
) -> InputError:
    """List the columns of the likeliest header: the first row with several cells."""
    filled = [[cell.strip() for cell in cells if cell.strip()] for cells in rows]
    header = max(filled, key=lambda cells: min(len(cells), 2))
    if len(known) > 1:
        names = quoted(name[:40] for name in header)
        return InputError(f"{source} has {names}, but needs one of the columns {quoted(known)}.")
    return missing_column(header, known[0], argument, source)


def usual_time_column(columns: Sequence[Any]) -> Any | None:
    """Return the column called year, or else date, if there is one."""
    named = (column for name in ("year", "date") for column in columns if same_name(column, name))
    return next(named, None)


def exact_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Type the columns of objects. Long ids with gaps stay as they are: floats would merge them."""
    for at, (_, column) in enumerate(table.items()):
        if column.dtype != object:
            continue
        kind = pd.api.types.infer_dtype(column)
        if kind in ("integer", "floating", "mixed-integer-float") and column.hasnans:
            is_long = kind != "floating" and column.dropna().abs().max() >= 2**53
            table.isetitem(at, column if is_long else column.astype(float))  # type: ignore[arg-type]
        else:
            table.isetitem(at, column.infer_objects())  # type: ignore[arg-type]
    return table


def ready_for_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """A gap would turn a column of long ids into floats, and so merge them."""
    long = [x for x, own in table.items() if own.dtype.kind in "iu" and (own.abs() >= 2**53).any()]
    return table.astype(dict.fromkeys(long, object)) if long else table


def stacked(tables: Iterable[tuple[object, pd.DataFrame]]) -> pd.DataFrame:
    """Stack the tables of some sources, matching their columns' names in any letter case."""
    spellings: dict[str, str] = {}
    respelled = []
    for source, table in tables:
        names: list[str] = []
        for column in map(str, table.columns):
            name = spellings.setdefault(column.casefold(), column)
            names.append(column if name in names else name)
        if len(set(names)) < len(names):
            repeated = next(name for name in names if names.count(name) > 1)
            raise InputError(f"{source} has two columns called {repeated!r}. Rename one.")
        respelled.append(ready_for_gaps(table.set_axis(names, axis="columns")))
    return exact_numbers(pd.concat(respelled, ignore_index=True)) if respelled else pd.DataFrame()
