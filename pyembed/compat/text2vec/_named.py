"""Matrices with names on their rows and columns, as R's have."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyembed._errors import InputError

Names = Sequence[Any] | None


class NamedSparse(sparse.csr_array):
    """A SciPy array. What SciPy computes from it has no names."""

    row_names: Names = None
    column_names: Names = None
    word_count: Any = None  # of a tcm's terms


def is_sparse(values: Any) -> bool:
    return bool(sparse.issparse(values))


def named(values: Any, rows: Names, columns: Names) -> Any:
    if is_sparse(values):
        matrix = NamedSparse(values)
        matrix.row_names, matrix.column_names = rows, columns
        return matrix
    if rows is None and columns is None:
        return values
    return pd.DataFrame(
        values,
        None if rows is None else [*rows],
        None if columns is None else [*columns],
        copy=False,
    )


def unnamed(matrix: Any, argument: str) -> tuple[Any, Names, Names]:
    """Return a matrix's numbers, and the names of its rows and columns."""
    if is_sparse(matrix):
        names = (getattr(matrix, name, None) for name in ("row_names", "column_names"))
        return sparse.csr_array(matrix).astype(np.float64, copy=False), *names  # type: ignore[return-value]
    try:
        values = np.asarray(matrix, np.float64)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != 2:
        raise InputError(
            f"`{argument}` must be a matrix of numbers. For one word, use .loc[[word]]."
        )
    if not isinstance(matrix, pd.DataFrame):
        return values, None, None
    rows, columns = (None if isinstance(x, pd.RangeIndex) else x.tolist() for x in matrix.axes)
    return values, rows, columns
