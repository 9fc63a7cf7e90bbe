"""A weight for each document, such as a survey's, or an n-gram's count."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed.corpus.base import AnyCorpus, CorpusBase, replaced
from pyembed.corpus.dating import Place
from pyembed.corpus.variables import document_values, label_of_value
from pyembed.reading.numbers import numbers_in


def with_weights(corpus: AnyCorpus, weights: Any, place: Place | None = None) -> AnyCorpus:
    """`weights` is the user's: None leaves the corpus as it is, and False removes its weights."""
    if weights is None:
        return corpus
    if corpus.is_of_ngrams:
        raise InputError("The counts of n-grams are their weights, so leave out `weights`.")
    if weights is False:
        return replaced(corpus, weights=None)
    values = document_values(corpus, weights, "weights")
    numbers = numbers_in(values)
    if len(wrong := np.flatnonzero(~(np.isfinite(numbers) & (numbers >= 0)))):
        row = int(wrong[0])
        label = label_of_value(values.iloc[row])
        raise InputError(
            f"{place(row) if place else f'Document {row + 1}'} has "
            f"{f'the weight {label!r:.40}' if label else 'no weight'}. `weights` must be numbers "
            "of 0 or more, without marks between thousands. A document with 0 is not used."
        )
    if not numbers[np.diff(corpus.offsets) > 0].any():
        raise InputError("Every document with any words has the weight 0. Check `weights`.")
    return replaced(corpus, weights=numbers)


def relative_weights(corpus: CorpusBase, documents: NDArray[np.int64]) -> NDArray[np.float64]:
    """In a range that sums of single precision can hold. Scaling by a power of 2 rounds nothing."""
    if corpus.weights is None:
        return np.ones(len(documents))
    return np.asarray(np.ldexp(corpus.weights[documents], -np.frexp(corpus.weights.max())[1]))


def require_running_text(corpus: CorpusBase, work: str) -> None:
    if corpus.is_of_ngrams:
        raise InputError(f"{work} needs running texts, but this corpus holds counts of n-grams.")


def unweighted(corpus: AnyCorpus, work: str) -> AnyCorpus:
    """For work that cannot honour weights, and must not ignore them."""
    require_running_text(corpus, work)
    if corpus.weights is not None:
        raise InputError(
            f"{work} cannot use the documents' weights. To do without them, give the corpus to "
            "`as_corpus` with weights set to false."
        )
    return corpus
