"""Variables of the documents, such as their author or party."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError, counted, warn
from pyembed.text.columns import find_column
from pyembed.text.corpus import Corpus


def label_of_value(value: Any) -> str:
    """Spell a value alike however the table was read. A missing one is the empty string."""
    if not isinstance(value, str):
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        if isinstance(value, bool | np.bool_):
            return str(value).upper()
        if isinstance(value, Real) and float(value).is_integer():
            return str(int(float(value)))
    return "" if str(value).strip() in ("NA", "#N/A") else str(value).strip()


def document_labels(corpus: Corpus, variable: Any, argument: str) -> NDArray[np.object_]:
    """Return a label a document, from a column's name or from the values themselves."""
    if isinstance(variable, str):
        column = find_column(list(corpus.metadata), variable, argument, "The corpus")
        variable = corpus.metadata[column]
    values = list(variable) if isinstance(variable, Iterable) else []
    if len(values) != corpus.n_documents:
        raise InputError(
            f"`{argument}` must name a column of the corpus, or give a value for each of its "
            f"{counted(corpus.n_documents, 'document')}."
        )
    return np.array([label_of_value(value) for value in values], object)


def cluster_numbers(corpus: Corpus, cluster: Any) -> NDArray[np.int64]:
    """Number the units that are independent: the values of `cluster`, or else the documents."""
    if cluster is None:
        return np.arange(corpus.n_documents)
    labels = document_labels(corpus, cluster, "cluster")
    numbers, missing = pd.factorize(labels)[0].astype(np.int64), labels == ""
    if missing.any():
        warn(f"`cluster` is empty for {counted(missing.sum(), 'document')}. Each counts alone.")
        numbers[missing] = len(labels) + np.arange(missing.sum())
    return numbers
