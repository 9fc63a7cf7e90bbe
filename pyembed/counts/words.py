"""Counts of single words: in all, by document, and one token at a time."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pyembed._checks import strings, whole_number
from pyembed._errors import counted, quoted, warn
from pyembed._parallel import even_cuts
from pyembed.corpus.base import ids_between
from pyembed.corpus.content import in_content_order
from pyembed.corpus.convert import as_corpus
from pyembed.corpus.ranges import joined_ranges
from pyembed.corpus.vocabulary import Text, weighted_counts
from pyembed.counts.matrix import Counts, Sparse, distinct_words
from pyembed.kernels.counting import count_documents
from pyembed.wordlists.patterns import Speller, has_wildcard

_TOKENS_AT_ONCE = 2**22


def count_words(corpus: Any, *, min_count: int = 1, progress: bool = True) -> pd.DataFrame:
    """Return each word's count and its number of documents, commonest first.

    >>> count_words(["she flies", "she said she flies"])
        word  count  n_documents
    0    she      3            2
    1  flies      2            2
    2   said      1            1

    Returns
    -------
    DataFrame
        Columns word, count and n_documents. If the documents have weights, count is weighted.

    See Also
    --------
    count_by_period, match_words
    """
    text, _ = chosen_text(corpus, min_count, None, progress)
    offsets, vocabulary = text.corpus.offsets, text.vocabulary
    if text.corpus.weights is not None:
        return _weighted_words(text)
    spread = np.zeros(len(text.corpus.words), np.int64)
    for first, end in pairwise(even_cuts(offsets, _TOKENS_AT_ONCE)):
        ids = ids_between(text.corpus, offsets[first], offsets[end])
        spread += count_documents(ids, offsets[first : end + 1] - offsets[first], len(spread))
    return pd.DataFrame(
        {"word": text.words, "count": vocabulary.counts, "n_documents": spread[vocabulary.ids]}
    )


def _weighted_words(text: Text) -> pd.DataFrame:
    matrix = by_document(text)[:, in_content_order(text.corpus, text.documents)].sorted_indices()
    table = {"word": text.words, "count": matrix.sum(axis=1), "n_documents": np.diff(matrix.indptr)}
    return pd.DataFrame(table).sort_values(
        "count", ascending=False, kind="stable", ignore_index=True
    )


def count_by_document(
    corpus: Any, *, min_count: int = 5, words: Iterable[str] | None = None, progress: bool = True
) -> Counts:
    """Count each word in each document: one row a word, one column a document.

    >>> count_by_document(["she flies", "she said she flies"], min_count=2).matrix.toarray()
    array([[1., 2.],
           [1., 1.]])

    The arguments are those of `count_cooccurrence`.

    Returns
    -------
    Counts
        Its `matrix` is a SciPy sparse matrix, and `words` names the rows.

    See Also
    --------
    count_cooccurrence, weight_counts
    """
    text, settings = chosen_text(corpus, min_count, words, progress)
    return Counts(by_document(text), text.words, None, word_totals(text), settings)


def one_hot(tokens: Iterable[str], words: Iterable[str] | None = None) -> Sparse:
    """Return a sparse matrix with one row a token, holding a 1 in the column of its word.

    >>> one_hot(["she", "flies", "she"], ["flies", "she"]).toarray()
    array([[0., 1.],
           [1., 0.],
           [0., 1.]])

    The columns are `words`, by default the tokens in order of first use. A token that is not
    among them gets a row of zeros, with a warning.

    Returns
    -------
    sparse matrix
        A row for each token, and a column for each word.

    See Also
    --------
    count_by_document
    """
    tokens = strings(tokens, "tokens")
    columns = list(dict.fromkeys(tokens)) if words is None else distinct_words(words, "words")
    places = pd.Index(columns, dtype=object).get_indexer(pd.Index(tokens, dtype=object))
    rows = np.flatnonzero(places >= 0)
    if unknown := dict.fromkeys(tokens[row] for row in np.flatnonzero(places < 0)):
        warn(f"`words` lacks {quoted(unknown)}, so their rows are all zeros.")
    cells = np.ones(len(rows)), (rows, places[rows])
    return sparse.csr_array(cells, shape=(len(tokens), len(columns)))


def chosen_text(
    source: Any, min_count: Any, words: Iterable[str] | None, progress: bool
) -> tuple[Text, dict[str, Any]]:
    """Return the whole corpus with the words to count, and the settings that chose them."""
    min_count = whole_number(min_count, "min_count", least=0)
    corpus = as_corpus(source, progress=progress)
    if words is None:
        return Text.in_rows(corpus, min_count), {"min_count": min_count}
    wanted = distinct_words(words, "words")
    wanted = _with_matches(wanted, corpus.words) if any(map(has_wildcard, wanted)) else wanted
    text = Text.of_words(corpus, wanted)
    if absent := [word for word, n in zip(wanted, text.vocabulary.counts, strict=True) if not n]:
        warn(f"The corpus lacks {counted(len(absent), 'word')} of `words`: {quoted(absent)}.")
    return text, {}


def _with_matches(items: list[str], words: tuple[str, ...]) -> list[str]:
    speller = Speller([set(words)])
    found = (speller.words([item]) if has_wildcard(item) else [item] for item in items)
    return list(dict.fromkeys(word for own in found for word in own))


def word_totals(text: Text) -> NDArray[np.int64]:
    """To go with a matrix of counts, so weighted as that is, and rounded."""
    corpus, documents = text.corpus, text.documents
    if corpus.weights is None:
        return text.vocabulary.counts
    documents = in_content_order(corpus, documents)
    sums = weighted_counts(corpus, documents, corpus.weights[documents])
    return np.asarray(np.rint(sums[text.vocabulary.ids]), np.int64)


def by_document(text: Text) -> Sparse:
    corpus, n_words = text.corpus, len(text.vocabulary)
    rows = text.vocabulary.rows(len(corpus.words))
    starts, ends = corpus.starts[text.documents], corpus.ends[text.documents]
    bounds = np.concatenate([[0], np.cumsum(ends - starts)])
    parts: list[Sparse] = [sparse.csr_array((n_words, 0))]
    for first, end in pairwise(even_cuts(bounds, _TOKENS_AT_ONCE)):
        local = bounds[first : end + 1] - bounds[first]
        positions = joined_ranges(starts[first:end], np.diff(local))
        index_type = np.int32 if local[-1] < 2**31 else np.int64
        weights = (
            np.ones(end - first)
            if corpus.weights is None
            else corpus.weights[text.documents[first:end]]
        )
        cells = (
            np.repeat(weights, np.diff(local)),
            rows[corpus.token_ids[positions]],
            local.astype(index_type),
        )
        # Turning the matrix over sorts it, after which repeats are side by side.
        part = sparse.csc_array(cells, shape=(n_words + 1, end - first)).tocsr()[:n_words]
        part.sum_duplicates()
        part.eliminate_zeros()
        parts.append(part)
    return sparse.hstack(parts, format="csr")
