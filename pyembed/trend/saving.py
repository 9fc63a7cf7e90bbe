"""A trend as JSON. docs/storage.md describes the format."""

from __future__ import annotations

import base64
import json
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from pyembed._files import PathLike, replacing
from pyembed.trend.data import TrendData

VERSION = 3
FORMAT = "pyembed trend"
_NUMBERS = {"i": "integer", "f": "number"}


def trend_json(trend: TrendData) -> str:
    parts = {each.name: getattr(trend, each.name) for each in fields(trend)}
    if (scores := parts.pop("_scores")) is not None:
        parts["scores"] = {each.name: getattr(scores, each.name) for each in fields(scores)}
    tables = {name: _columns(x) for name, x in parts.items() if isinstance(x, pd.DataFrame)}
    others = {name: part for name, part in parts.items() if name not in tables}
    return json.dumps(
        {"format": FORMAT, "version": VERSION, **others, "tables": tables}, default=_array
    )


def _array(array: Any) -> dict[str, Any]:
    little_endian = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
    content = base64.b64encode(little_endian.tobytes()).decode()
    return {"type": little_endian.dtype.str, "shape": array.shape, "base64": content}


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
