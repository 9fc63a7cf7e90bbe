"""Reading a saved Trend."""

from __future__ import annotations

import base64
import json
import os
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError
from pyembed._files import PathLike, as_path
from pyembed._unpacking import open_bytes
from pyembed.report.methods import methods_paragraph
from pyembed.report.text import describe
from pyembed.results.trend import Trend
from pyembed.study.cells import TIME_COLUMNS
from pyembed.trend.saving import FORMAT, VERSION, checksum_of
from pyembed.trend.scores import Scores
from pyembed.uses.options import LOCAL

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
_SINCE_VERSION_2 = "std_error", "df", "at_equal_size", "passage", "start", "end", "baseline"
_SINCE_VERSION_4 = "unadjusted", "unadjusted_error"


def trend_from_json(text: str, source: str) -> Trend:
    try:
        parts = json.loads(text)
        if parts.pop("format") != FORMAT:
            raise ValueError
        if (version := parts.pop("version")) <= VERSION:
            if parts.pop("checksum", found := checksum_of(text)) != found:
                raise ValueError
            tables = {name: table_of(columns) for name, columns in parts.pop("tables").items()}
            if "scores" in parts:
                parts["_scores"] = _scores(parts.pop("scores"), len(tables["periods"]))
            if os.path.isabs(encoder := parts["settings"].get("encoder", "")):  # before version 3
                parts["settings"]["encoder"] = LOCAL + os.path.basename(os.path.normpath(encoder))
            return _whole(Trend(**(parts | tables)))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise InputError(
            f"{source} is damaged, or is not a saved trend. Copy it again, or make one with `save`."
        ) from None
    raise InputError(f"{source} has format version {version}, from a later pyembed. Update it.")


def _whole(trend: Trend) -> Trend:
    """Find a lost column or setting now, and not in the middle of a report."""
    for name, columns in _COLUMNS.items():
        if set(getattr(trend, name)) - {
            "by",
            "group",
            *_SINCE_VERSION_2,
            *_SINCE_VERSION_4,
            *TIME_COLUMNS,
        } != set(columns.split()):
            raise ValueError
    describe(trend), methods_paragraph(trend)
    return trend


def _scores(parts: dict[str, Any], n_cells: int) -> Scores:
    lists = {name: _array(columns) for name, columns in parts.pop("lists").items()}
    arrays = {name: _array(part) for name, part in parts.items() if isinstance(part, dict)}
    scores = Scores(**(parts | arrays), lists=lists)
    n_sides, n_fits, n_columns, n_parts = scores.values.shape
    n_targets, n_grouped = len(scores.targets), len(scores.group_words)
    shapes = [
        (scores.values.shape[:1], (len(scores.sides),)),
        (scores.fits.shape, (n_fits, 4)),
        (scores.strata.shape, (n_cells,)),
        (scores.controls.shape[1:], (n_targets,)),
        (scores.counts.shape, (n_cells, n_targets + n_grouped)),
        (scores.neighbours_kept.shape, (n_cells, n_targets)),
        (scores.without_group_word.shape, (n_sides, n_grouped + 1, n_cells, n_columns, n_parts)),
    ]
    if scores.baselines is not None:
        shapes.append((scores.baselines.shape, (n_sides, n_columns, n_parts)))
    places = [(scores.controls, n_columns), *((x, n_targets) for x in lists.values())]
    if any(found != right for found, right in shapes) or n_targets > n_columns:
        raise ValueError
    if any(x.dtype != np.int64 or ((x < 0) | (x >= end)).any() for x, end in places):
        raise ValueError
    return scores


def _array(parts: dict[str, Any]) -> Any:
    if parts["type"] not in ("<i8", "<f4", "<f8"):
        raise ValueError
    content = base64.b64decode(parts["base64"], validate=True)
    return np.frombuffer(content, parts["type"]).reshape(parts["shape"])


def table_of(columns: list[dict[str, Any]]) -> pd.DataFrame:
    series = {x["name"]: pd.Series(x["values"], dtype=_DTYPES[x["type"]]) for x in columns}
    if len({len(column) for column in series.values()}) != 1:
        raise ValueError
    return pd.DataFrame(series)


def read_trend(path: PathLike) -> Trend:
    """Read the file of `Trend.save`.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
    >>> trend.save("work.trend")
    >>> pe.read_trend("work.trend").table.period.tolist()
    ['1950-1979', '1980-2009', '2010-2039']

    Returns
    -------
    Trend
        With all its tables, and ready for further questions.

    See Also
    --------
    Trend.save, bias_over_time
    """
    with open_bytes(as_path(path)) as stream:
        try:
            text = stream.read().decode("utf-8-sig")
        except UnicodeError:
            raise InputError(
                f"{path} is not a saved trend, or is damaged. Copy it again."
            ) from None
    return trend_from_json(text, str(path))
