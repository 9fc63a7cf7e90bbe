"""The Python side of the R package: one entry point, and plain data in both directions.

A value that reticulate would convert wrongly, or leave as a handle, travels as a dict whose
"_kind" says what it is.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict, fields
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

import pyembed
from pyembed._errors import InputError, PyembedWarning
from pyembed.bias.weat import WeatResult
from pyembed.diachronic.trend import Trend
from pyembed.report.layout import Layout
from pyembed.text.columns import find_column, same_name, usual_time_column
from pyembed.text.corpus import Corpus
from pyembed.vectors.embedding import Embedding


def call(name: str, arguments: Any) -> dict[str, Any]:
    """Run a public function, or a method such as "Embedding.nearest", and report how it went."""
    owner, _, method = name.partition(".")
    function = _HELPERS.get(owner) or getattr(pyembed, owner)
    outcome: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PyembedWarning)
        try:
            function = getattr(function, method) if method else function
            value = function(**_from_r(arguments or {}))
            outcome["value"] = value if name == "handle" else _for_r(value)
        except (InputError, OSError) as error:
            outcome["error"] = str(error)
    return {**outcome, "warnings": [str(each.message) for each in caught]}


def _from_r(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    parts = {name: _from_r(part) for name, part in value.items()}
    return _BUILDERS[parts.pop("_kind")](**parts) if "_kind" in parts else parts


def _corpus(words: list[str], ids: Any, offsets: Any, years: Any) -> Corpus:
    # The metadata stays in R.
    return Corpus(tuple(words), np.asarray(ids) - 1, offsets, years, pd.DataFrame())


def _token_lists(words: list[str], ids: Any, lengths: Any) -> Iterator[list[str]]:
    vocabulary = np.array(["", *words], object)  # R counts from 1
    for start, end in pairwise([0, *np.cumsum(lengths)]):
        yield vocabulary[ids[start:end]].tolist()


def _frame(names: list[str], columns: dict[str, Any]) -> pd.DataFrame:
    series = [pd.Series(list(column), dtype=object) for column in columns.values()]
    return pd.concat(series, axis="columns", keys=names)


def _columns_needed(names: list[str], text: Any, time: Any) -> list[int]:
    """Tell R which columns of a data frame `as_corpus` reads: the text first."""
    if not isinstance(time, str):
        time = usual_time_column(names)
    wanted = [("text", text), *[("time", time)] * (time is not None)]
    found = [find_column(names, name, argument, "The data frame") for argument, name in wanted]
    found += [name for name in names if same_name(name, "id")][:1]
    return [names.index(name) + 1 for name in dict.fromkeys(found)]


_BUILDERS: dict[str, Callable[..., Any]] = {
    "corpus": _corpus,
    "embedding": Embedding,
    "frame": _frame,
    "token_lists": _token_lists,
}
_HELPERS: dict[str, Callable[..., Any]] = {
    "columns_needed": _columns_needed,
    "handle": lambda value: value,
}


def _for_r(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        columns = [_column(column) for _, column in value.items()]
        table = {"_kind": "table", "names": list(value), "columns": columns, "rows": len(value)}
        if "dropped" in value.attrs:
            dropped = pd.DataFrame(value.attrs["dropped"], columns=["word", "list", "reason"])
            table["dropped"] = _for_r(dropped)
        return table
    if isinstance(value, dict):
        return {name: _for_r(part) for name, part in value.items()}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, int) and abs(value) >= 2**31:
        return float(value)  # R's integers have 32 bits
    for kind, parts in _PARTS.items():
        if isinstance(value, kind):
            return {"_kind": kind.__name__, **_for_r(parts(value))}
    return value


def _column(column: pd.Series[Any]) -> dict[str, Any]:
    missing = column.isna().to_numpy()
    kind, values = "character", None
    inferred = pd.api.types.infer_dtype(column, skipna=True)
    if inferred == "boolean":
        kind, values = "logical", column.to_numpy(bool, na_value=False)
    elif inferred in ("integer", "floating", "mixed-integer-float"):
        values = column.to_numpy(np.float64, na_value=0)
        fits = inferred == "integer" and np.abs(values).max(initial=0) < 2**31
        kind = "integer" if fits else "double"
    elif inferred in ("date", "datetime", "datetime64"):
        clocks = (
            getattr(each, "hour", 0) or getattr(each, "minute", 0) for each in column[~missing]
        )
        kind = "character" if any(clocks) else "date"
    texts = values if values is not None else [str(cell) for cell in column]
    return {"kind": kind, "values": texts, "missing": missing}


def _fields(result: Any) -> dict[str, Any]:
    return {each.name: getattr(result, each.name) for each in fields(result)}


def _corpus_parts(corpus: Corpus) -> dict[str, Any]:
    return {
        **_fields(corpus),
        "words": list(corpus.words),
        "ids": corpus.ids + 1,
        "offsets": corpus.offsets.astype(np.float64),
    }


def _embedding_parts(embedding: Embedding) -> dict[str, Any]:
    arrays = {name: getattr(embedding, name) for name in ("vectors", "context_vectors", "counts")}
    doubles = {name: None if x is None else x.astype(np.float64, "F") for name, x in arrays.items()}
    loss, settings = embedding.loss, embedding.settings
    return {"words": embedding.words, **doubles, "loss": loss, "settings": settings}


_PARTS: dict[type, Callable[[Any], dict[str, Any]]] = {
    Corpus: _corpus_parts,
    Embedding: _embedding_parts,
    Trend: lambda trend: {**_fields(trend), "layout": asdict(Layout.of(trend))},
    WeatResult: _fields,
}
