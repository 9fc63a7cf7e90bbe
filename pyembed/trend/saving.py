"""A trend as JSON. docs/storage.md describes the format."""

from __future__ import annotations

import base64
import json
import zlib
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError
from pyembed._files import PathLike, refuse_other_kind, replacing
from pyembed._unpacking import open_bytes
from pyembed.trend.data import TrendData

VERSION = 4
FORMAT = "pyembed trend"
_CHECKSUM = ', "checksum": '
_NUMBERS = {"i": "integer", "f": "number"}


def trend_json(trend: TrendData) -> str:
    parts = {each.name: getattr(trend, each.name) for each in fields(trend)}
    del parts["_source"]
    if (scores := parts.pop("_scores")) is not None:
        parts["scores"] = {each.name: getattr(scores, each.name) for each in fields(scores)}
    tables = {name: columns_of(x) for name, x in parts.items() if isinstance(x, pd.DataFrame)}
    others = {name: part for name, part in parts.items() if name not in tables}
    text = json.dumps(
        {"format": FORMAT, "version": VERSION, **others, "tables": tables}, default=_array
    )[:-1]
    return f"{text}{_CHECKSUM}{zlib.crc32(text.encode())}}}"


def checksum_of(text: str) -> int:
    """A changed digit would otherwise pass for a result."""
    return zlib.crc32(text.rpartition(_CHECKSUM)[0].encode())


def _array(array: Any) -> dict[str, Any]:
    little_endian = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
    content = base64.b64encode(little_endian.tobytes()).decode()
    return {"type": little_endian.dtype.str, "shape": array.shape, "base64": content}


def columns_of(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "type": _NUMBERS.get(column.dtype.kind, "text"),
            "values": [None if pd.isna(cell) else cell for cell in column.tolist()],
        }
        for name, column in table.items()
    ]


def _is_trend(file: Path) -> bool:
    with suppress(InputError), open_bytes(file) as stream:
        return FORMAT.encode() in stream.read(100)
    return False


def write_trend(trend: TrendData, path: PathLike) -> None:
    refuse_other_kind(path, "a saved trend", _is_trend)
    with replacing(path) as stream:
        stream.write(trend_json(trend).encode())
