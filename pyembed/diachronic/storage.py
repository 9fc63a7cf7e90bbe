"""Reading a saved Trend."""

from __future__ import annotations

import json
from typing import Any

import pandas as pd

from pyembed._errors import InputError
from pyembed._files import PathLike, as_path, open_text
from pyembed.diachronic.trend import Trend
from pyembed.report.methods import methods_paragraph
from pyembed.report.saving import FORMAT, VERSION
from pyembed.report.text import describe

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


def trend_from_json(text: str, source: str) -> Trend:
    try:
        parts = json.loads(text)
        if parts.pop("format") != FORMAT:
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


def read_trend(path: PathLike) -> Trend:
    """Read the file of `Trend.save`."""
    with open_text(as_path(path), "utf-8") as stream:
        text = stream.read()
    return trend_from_json(text, str(path))
