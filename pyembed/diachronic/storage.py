"""A Trend as JSON. docs/files.md describes the format."""

from __future__ import annotations

import json
from dataclasses import fields
from typing import Any

import pandas as pd

from pyembed._errors import InputError
from pyembed._files import PathLike, as_path, open_text, replacing
from pyembed.diachronic.trend import Trend
from pyembed.report.methods import methods_paragraph
from pyembed.report.text import describe

VERSION = 1
_FORMAT = "pyembed trend"
_NUMBERS = {"i": "integer", "f": "number"}
_DTYPES: dict[str, Any] = {"integer": "int64", "number": "float64", "text": str}
_COLUMNS = {
    "table": "targets period estimate low high n_documents n_tokens",
    "words": "targets word period estimate low high count",
    "change": "targets estimate low high p_value",
    "dropped": "word list reason",
    "checks": "targets check value result verdict",
    "top_words": "period rank word score",
    "passages": "list period document year before word after source",
    "replicates": "period replicate word score",
    "periods": "period first last n_documents n_tokens budget n_units",
}


def trend_json(trend: Trend) -> str:
    parts = {each.name: getattr(trend, each.name) for each in fields(trend)}
    tables = {name: _columns(x) for name, x in parts.items() if isinstance(x, pd.DataFrame)}
    others = {name: part for name, part in parts.items() if name not in tables}
    return json.dumps({"format": _FORMAT, "version": VERSION, **others, "tables": tables})


def _columns(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "type": _NUMBERS.get(column.dtype.kind, "text"),
            "values": [None if pd.isna(cell) else cell for cell in column.tolist()],
        }
        for name, column in table.items()
    ]


def trend_from_json(text: str, source: str) -> Trend:
    try:
        parts = json.loads(text)
        if parts.pop("format") != _FORMAT:
            raise ValueError
        if (version := parts.pop("version")) <= VERSION:
            tables = {name: _table(columns) for name, columns in parts.pop("tables").items()}
            return _whole(Trend(**(parts | tables)))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise InputError(
            f"{source} is damaged, or is not a saved trend. Copy it again, or make one with `save`."
        ) from None
    raise InputError(f"{source} has format version {version}, from a later pyembed. Update it.")


def _whole(trend: Trend) -> Trend:
    """Find a lost column or setting now, and not in the middle of a report."""
    for name, columns in _COLUMNS.items():
        if set(getattr(trend, name)) - {"by", "group"} != set(columns.split()):
            raise ValueError
    describe(trend), methods_paragraph(trend, {})
    return trend


def _table(columns: list[dict[str, Any]]) -> pd.DataFrame:
    series = {x["name"]: pd.Series(x["values"], dtype=_DTYPES[x["type"]]) for x in columns}
    if len({len(column) for column in series.values()}) != 1:
        raise ValueError
    return pd.DataFrame(series)


def write_trend(trend: Trend, path: PathLike) -> None:
    with replacing(path) as stream:
        stream.write(trend_json(trend).encode())


def read_trend(path: PathLike) -> Trend:
    """Read the file of `Trend.save`."""
    with open_text(as_path(path), "utf-8") as stream:
        text = stream.read()
    return trend_from_json(text, str(path))
