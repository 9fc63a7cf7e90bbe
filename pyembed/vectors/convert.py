"""An embedding from a matrix, from gensim, or from its own parts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError
from pyembed.vectors.embedding import Embedding, as_numbers
from pyembed.vectors.margins import without_margins
from pyembed.vectors.subwords import Hashing, Subwords


def as_embedding(matrix: Any, words: Iterable[str] | None = None) -> Embedding:
    """Make an embedding from a matrix with one row a word.

    >>> as_embedding([[1, 0], [0, 1]], ["she", "he"])
    <Embedding: 2 words, 2 dimensions>

    `words` may be left out for a data frame whose index holds them, for gensim's `KeyedVectors`
    or trained models, for a `LanguageModel`, and for a fitted `compat.text2vec.GlobalVectors`.

    Returns
    -------
    Embedding
        For any function that takes word vectors.

    See Also
    --------
    read_embedding, Embedding.to_gensim
    """
    if isinstance(matrix, Embedding) and words is None:
        return matrix
    if words is None and hasattr(matrix, "next_words"):  # a LanguageModel
        return as_embedding(matrix.embedding())
    if words is None and hasattr(matrix, "get_word_vectors"):  # compat.text2vec's GloVe
        matrix = matrix.get_word_vectors()
    if words is None and hasattr(getattr(matrix, "wv", matrix), "index_to_key"):
        return _from_gensim(matrix)
    if words is None:
        if not isinstance(matrix, pd.DataFrame):
            raise InputError("Give `words`, one for each row of the matrix.")
        values = np.array(as_numbers(matrix))
        return without_margins(values, list(matrix.index), list(matrix.columns), "The data frame")
    dense = matrix.toarray() if hasattr(matrix, "toarray") else matrix
    return Embedding(np.array(as_numbers(dense)), words)


def embedding_parts(embedding: Embedding) -> dict[str, Any]:
    """Return all of an embedding as plain values and arrays, for `embedding_from`."""
    names = "vectors", "words", "context_vectors", "biases", "counts", "loss", "settings"
    ngrams = embedding.subwords
    subwords = ngrams and [list(ngrams.hashing), ngrams.trained, ngrams.vectors]
    return {**{name: getattr(embedding, name) for name in names}, "subwords": subwords}


def embedding_from(parts: dict[str, Any]) -> Embedding:
    ngrams = parts["subwords"]
    return Embedding(**{**parts, "subwords": ngrams and Subwords(Hashing(*ngrams[0]), *ngrams[1:])})


def _from_gensim(source: Any) -> Embedding:
    keyed = getattr(source, "wv", source)
    subwords = None
    if getattr(keyed, "bucket", 0):
        subwords = Subwords(
            Hashing(keyed.min_n, keyed.max_n, keyed.bucket),
            np.arange(keyed.bucket, dtype=np.int32),
            np.array(keyed.vectors_ngrams, np.float32),
        )
    counts = keyed.expandos.get("count")
    # Where a file has no counts, gensim makes them up from the order of its words.
    if counts is not None and np.array_equal(counts, np.arange(len(keyed), 0, -1)):
        counts = None
    return Embedding(
        np.array(keyed.vectors),
        keyed.index_to_key,
        context_vectors=np.array(source.syn1neg) if hasattr(source, "syn1neg") else None,
        subwords=subwords,
        counts=None if counts is None else np.array(counts),
    )
