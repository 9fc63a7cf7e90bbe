"""Variables of the documents, such as their author or party."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import strings
from pyembed._errors import InputError, counted, quoted, warn
from pyembed.corpus.base import CorpusBase
from pyembed.reading.columns import find_column


def label_of_value(value: Any) -> str:
    """Spell a value alike however the table was read. A missing one is the empty string."""
    if not isinstance(value, str):
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        if isinstance(value, bool | np.bool_):
            return str(value).upper()
        if isinstance(value, Integral):
            return str(value)
        if isinstance(value, Real) and float(value).is_integer():
            return str(int(float(value)))
    return str(value).strip()


def document_values(corpus: CorpusBase, variable: Any, argument: str) -> pd.Series[Any]:
    """Return a value a document, from a column's name or from the values themselves."""
    if isinstance(variable, str):
        column = find_column(list(corpus.metadata), variable, argument, "The corpus")
        variable = corpus.metadata[column]
    elif isinstance(variable, Mapping | Set):
        raise InputError(
            f"`{argument}` must name a column of the corpus, or list a value for each document in "
            f"their order. A {type(variable).__name__} does not say which document has which."
        )
    elif isinstance(variable, pd.Series) and _may_be_reordered(variable, corpus):
        raise InputError(
            f"The index of `{argument}` is out of order, so its values may be in another order "
            "than the documents. Make it a column of the corpus and give its name; or, if the "
            "order is the documents', give its `to_numpy()`."
        )
    is_column = isinstance(variable, pd.Series | np.ndarray) and variable.ndim == 1
    values = variable if is_column else list(variable) if isinstance(variable, Iterable) else []
    if len(values) != corpus.n_documents:
        raise InputError(
            f"`{argument}` must name a column of the corpus, or give a value for each of its "
            f"{counted(corpus.n_documents, 'document')}."
        )
    return pd.Series(values, dtype=None if is_column else object)


def _labels(values: pd.Series[Any]) -> NDArray[np.object_]:
    if values.dtype == object:  # whose 1 and True differ, and whose lists have no hash
        return np.array(list(map(label_of_value, values)), object)
    codes, distinct = pd.factorize(values)
    return np.asarray(np.array([*map(label_of_value, distinct), ""], object)[codes])


def document_labels(corpus: CorpusBase, variable: Any, argument: str) -> NDArray[np.object_]:
    labels = _labels(document_values(corpus, variable, argument))
    levels = pd.Series(pd.unique(labels) if argument in ("by", "periods") else [], dtype=object)
    if len(alike := levels[levels.str.casefold().duplicated(keep=False)]):
        warn(f"`{argument}` has {quoted(alike)}, which differ only in case, and count apart.")
    return labels


class Kinds(NamedTuple):
    """The combinations of some variables' values, in the order of their labels."""

    variables: list[str]
    numbers: NDArray[np.int64]  # document -> its kind, or -1 if it lacks a value
    labels: list[str]


def kinds_of(corpus: CorpusBase, variables: Any, argument: str) -> Kinds:
    typed, columns = strings(variables, argument), {}
    if not typed:
        raise InputError(f"`{argument}` must name at least one column of the corpus.")
    for name in (find_column(list(corpus.metadata), x, argument, "The corpus") for x in typed):
        if is_measurement(corpus.metadata[name]):
            raise InputError(
                f"{name!r} is a measurement, but `{argument}` needs kinds of document. Divide it "
                "into classes first, or make it a term in `bias_regression`."
            )
        columns[str(name)] = _labels(corpus.metadata[name])
    table = pd.DataFrame(columns, dtype=object)
    joined = table.iloc[:, 0].str.cat(table.iloc[:, 1:], ", ") if typed[1:] else table.iloc[:, 0]
    numbers, labels = pd.factorize(joined.where((table != "").all(axis="columns")), sort=True)
    return Kinds(list(columns), numbers.astype(np.int64), list(labels))


def is_measurement(column: pd.Series[Any]) -> bool:
    is_number = pd.api.types.infer_dtype(column) in ("floating", "mixed-integer-float")
    return is_number and bool((column.dropna().astype(float) % 1 != 0).any())


def _may_be_reordered(values: pd.Series[Any], corpus: CorpusBase) -> bool:
    if values.name in corpus.metadata and corpus.metadata[values.name].tolist() == values.tolist():
        return False
    return not values.index.is_monotonic_increasing


def in_row_order(variable: Any, texts: Any) -> Any:
    """Match a Series to the rows of a data frame of texts by its index, as pandas would."""
    if not (isinstance(variable, pd.Series) and isinstance(texts, pd.DataFrame)):
        return variable
    if variable.index.equals(texts.index):
        return variable.to_numpy()
    if variable.index.is_unique and texts.index.isin(variable.index).all():
        return variable.reindex(texts.index).to_numpy()
    return variable
