"""Tables with one token a row."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import strings
from pyembed._errors import InputError
from pyembed.reading.columns import DATA_FRAME, find_column, same_name


def text_column(columns: Sequence[Any], text: Any) -> Any:
    """Find the column `text`; or tidytext's, if the default is not there."""
    if (
        isinstance(text, str)
        and text == "text"
        and not any(same_name(column, text) for column in columns)
    ):
        text = next((column for column in columns if same_name(column, "word")), text)
    return find_column(columns, text, "text", DATA_FRAME)


def holds_single_words(column: pd.Series[Any]) -> bool:
    return all(isinstance(cell, str) for cell in column.dropna().head(100))


def grouping_columns(columns: Sequence[Any], column: Any, by: Any) -> list[Any]:
    if by is not None:
        return [find_column(columns, name, "by", DATA_FRAME) for name in strings(by, "by")]
    if "n" in columns:
        raise InputError(
            "This table seems to hold counts (column 'n'), in which the words have lost their "
            "order. Pass the table from before counting, or set `by`."
        )
    return [name for name in columns if name != column]


def check_groups(n_documents: int, n_rows: int) -> None:
    if n_rows > 20 and n_documents > 0.9 * n_rows:
        raise InputError(
            "Nearly every row of this table would be a document of one word. Set `by` to the "
            "columns that tell a token's document."
        )


def gather_tokens(frame: pd.DataFrame, column: Any, by: Any) -> pd.DataFrame:
    """Return one row a document, with its tokens as a list and the columns that it is alike in."""
    keys = grouping_columns(list(frame.columns), column, by)
    groups: NDArray[np.integer] = np.zeros(len(frame), np.int64)
    if keys:
        groups = frame.groupby(keys, sort=False, dropna=False, observed=True).ngroup().to_numpy()
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    check_groups(len(firsts), len(frame))
    others = frame.drop(columns=column)
    codes = (others.iloc[:, at].factorize()[0] for at in range(others.shape[1]))
    alike = [bool((code == code[firsts][groups]).all()) for code in codes]
    documents = others.iloc[firsts].loc[:, alike].reset_index(drop=True)
    tokens = frame[column].to_numpy(object, na_value="")[np.argsort(groups, kind="stable")]
    lists = [part.tolist() for part in np.split(tokens, np.cumsum(sizes))[:-1]]
    return documents.assign(**{str(column): pd.Series(lists, dtype=object)})
