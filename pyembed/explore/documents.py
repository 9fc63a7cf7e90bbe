"""Documents as the mean of their words' vectors."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._checks import one_of
from pyembed._errors import InputError, counted, listing, warn
from pyembed._parallel import one_blas_thread
from pyembed.corpus.convert import as_corpus
from pyembed.corpus.weights import unweighted
from pyembed.counts.words import count_by_document
from pyembed.vectors.embedding import Embedding, require_embedding, unit_rows

Matrix = NDArray[np.float64]
MOST_PAIRS = 10**9  # 8 GB


def document_vectors(
    embedding: Embedding, corpus: Any, *, weighting: str = "mean", progress: bool = True
) -> Matrix:
    """Return one row a document: the mean of its tokens' vectors.

    >>> from pyembed import as_embedding
    >>> document_vectors(as_embedding([[1, 0], [0, 1]], ["she", "flies"]), ["She flies."])
    array([[0.5, 0.5]])

    With `weighting` "tfidf", a token weighs 1 + ln(N / n), where n of the N documents hold its
    word. Tokens without a vector are left out, and a document with none is a row of NaN; a warning
    says how many.

    Returns
    -------
    array
        A row for each document, and a column for each dimension.

    See Also
    --------
    document_similarity
    """
    return _vectors(embedding, corpus, None, weighting, progress)[0]


def document_similarity(
    embedding: Embedding,
    corpus: Any,
    other: Any = None,
    *,
    weighting: str = "mean",
    progress: bool = True,
) -> Matrix:
    """Return the cosines of `document_vectors`: `corpus` in the rows and `other` in the columns.

    By default `corpus` is compared with itself. "tfidf" takes its weights from `corpus` alone, so
    `other` may be a single query.

    >>> import pyembed as pe
    >>> toy = pe.as_embedding([[1, 0], [0, 1], [0.8, 0.6]], ["she", "he", "nurse"])
    >>> pe.document_similarity(toy, ["She, nurse.", "He"], ["she"]).round(2)
    array([[0.95],
           [0.  ]])

    Returns
    -------
    array
        Cosines, from -1 to 1.

    See Also
    --------
    document_vectors
    """
    corpus = unweighted(as_corpus(corpus, progress=progress), "Comparing documents")
    other = (
        None
        if other is None
        else unweighted(as_corpus(other, progress=progress), "Comparing documents")
    )
    if (n_pairs := len(corpus) * len(corpus if other is None else other)) > MOST_PAIRS:
        raise InputError(
            f"That is {n_pairs:,} pairs of documents, and the limit is {MOST_PAIRS:,}. "
            "Pass fewer as `other`."
        )
    rows, rarity = _vectors(embedding, corpus, None, weighting, progress)
    columns = rows if other is None else _vectors(embedding, other, rarity, weighting, progress)[0]
    with one_blas_thread(), np.errstate(invalid="ignore"):
        rows, columns = unit_rows(rows), unit_rows(columns)
        return np.asarray(np.clip(rows @ columns.T, -1, 1))


_Rarity = tuple[dict[str, int], int]  # each word's number of documents, and the number in all


def _vectors(
    embedding: Embedding, corpus: Any, rarity: _Rarity | None, weighting: str, progress: bool
) -> tuple[Matrix, _Rarity]:
    embedding, weighting = (
        require_embedding(embedding),
        one_of(weighting, "weighting", ("mean", "tfidf")),
    )
    counts = count_by_document(corpus, min_count=1, progress=progress)
    matrix, words = counts.matrix, counts.words
    rarity = rarity or (
        dict(zip(words, np.diff(matrix.indptr).tolist(), strict=True)),
        matrix.shape[1],
    )
    vectors = np.zeros((len(words), embedding.dim))
    for row, word in enumerate(words):
        if (vector := embedding._vector_if_any(word)) is not None:
            vectors[row] = vector
    known = np.asarray(vectors.any(axis=1))
    weights = known.astype(np.float64)
    if weighting == "tfidf":
        weights *= 1 + np.log(rarity[1] / np.array([rarity[0].get(word, 1) for word in words]))
    totals = matrix.T @ weights
    if not known.all() or not totals.all():
        tokens = np.asarray(counts.word_counts)
        lost = [words[row] for row in np.flatnonzero(~known)]
        said = f"{tokens[~known].sum():,} of {counted(int(tokens.sum()), 'token')} have no vector"
        said += f" ({listing(map(repr, lost), 5)})." if lost else "."
        if n_empty := int((totals == 0).sum()):
            said += f" That leaves {counted(n_empty, 'document')} without one, as NaN."
        warn(said)
    sums = matrix.T @ (vectors * weights[:, None])
    return sums / np.where(totals > 0, totals, np.nan)[:, None], rarity
