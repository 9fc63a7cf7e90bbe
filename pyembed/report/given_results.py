"""The results that a user hands to a table, a report or an archive."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from pyembed._errors import InputError
from pyembed.trend.data import AnswerData, TrendData


def as_answer(result: Any) -> Any:
    """The table of `score_uses` for a variable remembers how it was made. Others do not."""
    asked = json.loads(result.attrs.get("asked", "{}")) if isinstance(result, pd.DataFrame) else {}
    if "question" not in asked:
        return result
    return AnswerData(
        {"table": result}, None, asked["question"], asked["arguments"], asked["facts"]
    )


def named_results(results: Any, argument: str) -> dict[str, pd.DataFrame | AnswerData | TrendData]:
    given = {} if results is None else results
    if not (
        isinstance(given, Mapping)
        and all(isinstance(x, pd.DataFrame | AnswerData | TrendData) for x in given.values())
    ):
        raise InputError(
            f"`{argument}` must be results or data frames, each under a name of its own."
        )
    found = {str(name): as_answer(x) for name, x in given.items()}
    return {
        name: with_row_labels(x).infer_objects() if isinstance(x, pd.DataFrame) else x
        for name, x in found.items()
    }


def with_row_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Unnamed whole numbers are no labels, but what is left of the rows' places."""
    index = table.index
    if not any(index.names) and pd.api.types.is_integer_dtype(index):
        return table
    names = ["" if name is None else name for name in index.names]
    return table.reset_index(names=names, allow_duplicates=True)
