"""An answer as the JSON that R keeps, so that it can be written up after `readRDS`."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

import numpy as np

from pyembed._errors import InputError
from pyembed.report.answers import describe, wording_of
from pyembed.results.answers import Answer
from pyembed.results.bias_regression import Regression
from pyembed.results.storage import table_of
from pyembed.results.trend import Trend
from pyembed.results.validation import Validation
from pyembed.trend.saving import columns_of

VERSION = 1


def answer_parts(answer: Answer) -> dict[str, Any]:
    """With these, R prints and draws a saved answer without starting Python."""
    tables = {
        name: x.assign(document=x.document + 1) if "document" in x else x
        for name, x in answer.tables.items()
    }
    parts: dict[str, Any] = {
        "tables": tables,
        "trend": answer.trend,
        "question": answer._question,
        "text": describe(replace(answer, tables=tables)),
        "sketch": wording_of(answer).sketch()._asdict(),
        "state": _answer_json(answer),
    }
    if isinstance(answer, Validation):
        parts |= {"corrected": answer._corrected, "not_random": answer._facts["not_random"]}
    if isinstance(answer, Regression) and len(answer._facts["covariances"]) == 1:
        assert answer._splits is not None
        used = [x.strand.rows.documents for x in answer._splits(0) if x.strand.is_targets]
        parts["covariance"] = answer.vcov().to_numpy()
        parts["documents"] = np.unique(np.concatenate(used)) + 1.0
    return parts


def _answer_json(answer: Answer) -> str:
    parts = {
        "version": VERSION,
        "tables": {name: columns_of(table) for name, table in answer.tables.items()},
        "asked": [answer._question, answer._arguments, answer._facts],
    }
    return json.dumps(parts, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return str(value).removesuffix(" 00:00:00")  # a date


def answer_from_json(state: str, trend: Trend) -> Answer:
    parts = json.loads(state)
    if parts["version"] > VERSION:
        raise InputError("This result was made by a later version of pyembed. Update the package.")
    tables = {name: table_of(columns) for name, columns in parts["tables"].items()}
    kind = Regression if parts["asked"][0] == "bias_regression" else Answer
    return kind(tables, trend, *parts["asked"])
