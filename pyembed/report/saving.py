"""A trend as JSON. docs/files.md describes the format."""

from __future__ import annotations

import json
from dataclasses import fields
from typing import Any

import pandas as pd

from pyembed._files import PathLike, replacing
from pyembed.report.data import TrendData

VERSION = 1
FORMAT = "pyembed trend"
_NUMBERS = {"i": "integer", "f": "number"}


def trend_json(trend: TrendData) -> str:
    parts = {each.name: getattr(trend, each.name) for each in fields(trend)}
    tables = {name: _columns(x) for name, x in parts.items() if isinstance(x, pd.DataFrame)}
    others = {name: part for name, part in parts.items() if name not in tables}
    return json.dumps({"format": FORMAT, "version": VERSION, **others, "tables": tables})


def _columns(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "type": _NUMBERS.get(column.dtype.kind, "text"),
            "values": [None if pd.isna(cell) else cell for cell in column.tolist()],
        }
        for name, column in table.items()
    ]


def write_trend(trend: TrendData, path: PathLike) -> None:
    with replacing(path) as stream:
        stream.write(trend_json(trend).encode())
