"""Conditions on the documents, and new variables for them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError, counted, did_you_mean, quoted, warn
from pyembed.corpus.base import CorpusBase
from pyembed.corpus.originals import Integers
from pyembed.corpus.years import LAST_YEAR


def chosen_rows(corpus: CorpusBase, rows: Any, name: str = "rows") -> Integers:
    """Return the documents that a condition, a mask or a list of numbers chooses."""
    values = _condition(corpus, rows, name) if isinstance(rows, str) else rows
    is_list = isinstance(values, Iterable) and not isinstance(values, Mapping)
    listed = sorted(values) if isinstance(values, Set) else values if is_list else [values]
    column, n = pd.Series(listed), corpus.n_documents
    kind = pd.api.types.infer_dtype(column)
    if kind == "boolean":
        column = _in_order(column, corpus, name)
        if column.hasnans:
            warn(f"`{name}` is missing for {counted(column.isna().sum(), 'document')}, left out.")
        chosen = np.flatnonzero(column.to_numpy(bool, na_value=False))
    elif len(column) and (kind != "integer" or isinstance(rows, str) or column.hasnans):
        raise InputError(
            f'`{name}` must be a condition such as "year > 1950", true or false for each '
            "document, or the documents' numbers."
        )
    else:
        chosen = column.to_numpy(np.int64)
        if len(outside := chosen[(chosen < -n) | (chosen >= n)]):
            raise InputError(f"`{name}` has {outside[0]}, but the documents are 0 to {n - 1:,}.")
        if len(chosen) == n > 2 and set(chosen) <= {0, 1}:
            raise InputError(f"`{name}` holds only 0 and 1. For a mask, give true and false.")
    if not len(chosen):
        raise InputError(f"`{name}` leaves no document. Check the spelling and case of its values.")
    return np.asarray(chosen % n, np.int64)


def _condition(corpus: CorpusBase, condition: str, name: str) -> Any:
    table = corpus.table
    derived = {"year": corpus.years, "n_tokens": np.diff(corpus.offsets)}
    table = table.assign(**{label: x for label, x in derived.items() if label not in table})
    for label in table.select_dtypes(["object", "string"]):  # as `by` and joins see them
        table[label] = table[label].map(lambda x: x.strip() if isinstance(x, str) else x)
    # Dates compare as dates however they were spelled, and years such as 1949/50 as numbers.
    if "date" in table and corpus.days is not None and not np.isnat(corpus.dates).all():
        table["date"] = corpus.dates
    if not (undated := np.isnan(corpus.years)).all():
        own = table["year"] if table["year"].dtype.kind in "iuf" else pd.Series(corpus.years)
        table["year"] = own.where(~undated | own.between(1000, LAST_YEAR))  # -99 is no year
    try:
        found = table.eval(condition, engine="python", local_dict={}, global_dict={})
        if isinstance(found, pd.DataFrame):
            raise ValueError("a single = sets a value")
        return found
    except Exception as error:  # pandas passes on whatever the expression raises
        columns, unknown = list(map(str, table)), re.search("name '(.*)' is not", str(error))
        raise InputError(
            f"`{name}` cannot be worked out ({error})."
            f"{did_you_mean(unknown[1], columns) if unknown else ''} Compare with ==, and put "
            f"words in quotes, as in \"party == 'Labour'\". The variables: {quoted(columns, 20)}."
        ) from None


def _in_order(column: pd.Series[Any], corpus: CorpusBase, name: str) -> pd.Series[Any]:
    if len(column) != corpus.n_documents:
        raise InputError(
            f"`{name}` has {counted(len(column), 'value')} for "
            f"{counted(corpus.n_documents, 'document')}. Give one a document."
        )
    if not column.index.is_monotonic_increasing:
        raise InputError(
            f"The index of `{name}` is out of order, so its values may be in another order than "
            "the documents. Give its `sort_index()`; or, if the order is right, its `to_numpy()`."
        )
    return column.reset_index(drop=True)


def with_variables(corpus: CorpusBase, variables: Mapping[str, Any]) -> pd.DataFrame:
    table = corpus.table.copy()
    for name, given in variables.items():
        values = given(table) if callable(given) else given
        if isinstance(values, Mapping | Set):
            raise InputError(f"`{name}` needs a value a document. For a table, `join_variables`.")
        is_one = pd.api.types.is_scalar(values)
        table[name] = values if is_one else _in_order(pd.Series(values), corpus, name)
    return table
