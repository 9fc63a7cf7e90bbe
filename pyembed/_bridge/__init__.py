"""The Python side of the R package: one entry point, and plain data in both directions.

A value that reticulate would convert wrongly, or leave as a handle, travels as a dict whose
"_kind" says what it is.
"""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

import pandas as pd

import pyembed
from pyembed._bridge.from_r import from_r
from pyembed._bridge.to_r import Handle, to_r
from pyembed._checks import strings
from pyembed._errors import InputError, PyembedWarning
from pyembed._extras import MissingExtraError, install_command, require
from pyembed.corpus.selecting import chosen_rows
from pyembed.corpus.tidy import check_groups, grouping_columns, text_column
from pyembed.corpus.weights import with_weights
from pyembed.explore.projection import map_layout
from pyembed.figures.attention import attention_layout
from pyembed.figures.count_layout import CountLayout
from pyembed.figures.senses_layout import SenseLayout
from pyembed.reading.columns import DATA_FRAME, find_column, same_name, usual_time_column
from pyembed.regression.terms import variables_table
from pyembed.report.layout import Layout
from pyembed.results.questions import source_of
from pyembed.vectors.embedding import as_numbers
from pyembed.vectors.margins import without_margins

_R_NAMES = {
    **dict.fromkeys(["None", "NoneType"], "NULL"),
    **dict.fromkeys(["float", "int"], "a number"),
    **{"True": "TRUE", "False": "FALSE", "bool": "a logical value", "str": "a single text"},
    **{"ndarray": "a matrix", "DataFrame": "a data frame", "dict": "a named list"},
    "list": "a vector or list",
}
_PYTHON_NAME = re.compile(rf"(, not|, not be| returned)(?: a)? ({'|'.join(_R_NAMES)})(?=\.| for )")
_ARRAY = re.compile(r"not array\(.*\)\.", re.DOTALL)


def call(name: str, arguments: Any) -> dict[str, Any]:
    """Run a public function, or a method such as "Embedding.nearest", and report how it went."""
    outcome: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PyembedWarning)
        try:
            value = _function(name)(**from_r(arguments or {}))
            outcome["value"] = to_r(value)
        except (InputError, MissingExtraError, OSError) as error:
            outcome["error"] = _in_r_words(str(error))
        except ModuleNotFoundError as error:
            outcome["error"] = (
                f"R is using the Python at {sys.executable}, which lacks {error.name}. Run this in "
                f"a terminal:\n  {install_command([str(error.name)])}"
            )
    return {**outcome, "warnings": [str(each.message) for each in caught]}


def _in_r_words(message: str) -> str:
    """A message names a wrong value, or its type, as Python does."""
    message = _ARRAY.sub("not ndarray.", message)
    return _PYTHON_NAME.sub(lambda found: f"{found[1]} {_R_NAMES[found[2]]}", message)


def _function(name: str) -> Any:
    owner, _, method = name.partition(".")
    if owner in ("compat", "keras"):
        return import_module(f"pyembed._bridge.{owner}").FUNCTIONS[method]
    function = _HELPERS.get(owner) or getattr(pyembed, owner)
    return getattr(function, method) if method else function


def _token_columns(names: list[str], text: Any, by: Any) -> dict[str, Any] | None:
    """Tell R the column of tokens and those to group by, if the table may have a token a row."""
    column = text_column(names, text)
    if by is None and not same_name(column, "word"):
        return None
    keys = [names.index(name) + 1 for name in grouping_columns(names, column, by)]
    return {"tokens": names.index(column) + 1, "keys": keys}


def _columns_needed(names: list[str], text: Any, time: Any) -> list[int]:
    """Tell R which columns of a data frame `as_corpus` reads: the text first."""
    if not isinstance(time, str):
        time = usual_time_column(names)
    found = [text_column(names, text)]
    if time is not None:
        found.append(find_column(names, time, "time", DATA_FRAME))
    for further in ("id", "date"):
        found += [name for name in names if same_name(name, further)][:1]
    return [names.index(name) + 1 for name in dict.fromkeys(found)]


_HELPERS: dict[str, Callable[..., Any]] = {
    "attention_layout": lambda **columns: attention_layout(pd.DataFrame(columns)),
    "check_groups": check_groups,
    "table_embedding": lambda matrix, words, names: without_margins(
        as_numbers(matrix), strings(words, "words"), strings(names or (), "names"), "The matrix"
    ),
    "token_columns": _token_columns,
    "trend_layout": Layout.of,
    "trend_variables": lambda trend: variables_table(source_of(trend).corpus),
    "columns_needed": _columns_needed,
    "checked_weights": lambda corpus, weights: with_weights(corpus, weights).weights,
    "chosen_rows": lambda corpus, rows, name: chosen_rows(corpus, rows, name) + 1.0,
    "count_layout": CountLayout.of,
    "document_text": lambda corpus, document: corpus.text(document).replace("\0", " "),
    "handle": Handle,
    "map_layout": map_layout,
    "plain": lambda value: value,
    "require": require,
    "sense_layout": SenseLayout.of,
}
