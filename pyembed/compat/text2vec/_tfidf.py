"""tf-idf, and the functions that apply any model."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pyembed._checks import flag, one_of
from pyembed._errors import InputError
from pyembed.compat.text2vec._distances import NORMS, scaled_rows
from pyembed.compat.text2vec._named import Names, named, unnamed
from pyembed.counts.matrix import Sparse


class TfIdf:
    """Scales a dtm's rows by `norm`, and its columns by ln(`smooth_idf` + N / n).

    n of the N documents hold the term; one that none holds weighs 0. `sublinear_tf` first replaces
    each count by 1 + ln(count).
    """

    def __init__(
        self, smooth_idf: bool = True, norm: str = "l1", sublinear_tf: bool = False
    ) -> None:
        self._smooth, self._norm = flag(smooth_idf, "smooth_idf"), one_of(norm, "norm", NORMS)
        self._sublinear = flag(sublinear_tf, "sublinear_tf")
        self._idf: NDArray[np.float64] | None = None
        self._terms: Names = None

    def fit(self, x: Any) -> TfIdf:
        values, _, self._terms = unnamed(x, "x")
        spread = np.asarray((values != 0).sum(axis=0))
        self._idf = np.log(self._smooth + values.shape[0] / np.maximum(spread, 1)) * (spread > 0)
        return self

    def fit_transform(self, x: Any) -> Sparse:
        return self.fit(x).transform(x)

    def transform(self, x: Any) -> Sparse:
        if self._idf is None:
            raise InputError("The model has no weights yet. Call `fit_transform` first.")
        values, rows, terms = unnamed(x, "x")
        if values.shape[1] != len(self._idf) or (terms and self._terms and terms != self._terms):
            raise InputError(
                "`x` has other terms than the model was fitted on. Use one vectorizer."
            )
        counts = sparse.csr_array(values, copy=True)
        counts.eliminate_zeros()
        if self._sublinear:
            counts.data = np.sign(counts.data) * (1 + np.log(np.abs(counts.data)))
        return named(scaled_rows(counts, self._norm) @ sparse.diags_array(self._idf), rows, terms)


def fit(x: Any, model: Any, **options: Any) -> Any:
    return model.fit(x, **options)


def fit_transform(x: Any, model: Any, **options: Any) -> Any:
    return model.fit_transform(x, **options)


def transform(x: Any, model: Any) -> Any:
    return model.transform(x)
