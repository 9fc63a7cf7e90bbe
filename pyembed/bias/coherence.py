"""Whether a word list, or the axis between two, measures one thing; and words to add to it."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pyembed._checks import seed_number, whole_number
from pyembed._parallel import one_blas_thread
from pyembed.bias.formulas import Matrix
from pyembed.bias.scoring import commonest_words
from pyembed.bias.wordlists import Lists, lists_in, rows_of, word_list
from pyembed.vectors.embedding import Embedding, require_embedding, unit_rows
from pyembed.wordlists.patterns import Speller, forms_of

_SPLITS = 200
_CANDIDATES = 30_000


def word_coherence(
    embedding: Embedding, a: Iterable[str], b: Iterable[str] | None = None, *, seed: int = 1
) -> pd.DataFrame:
    """Report how far the words of a list agree, and with two lists those of the axis between them.

    >>> import pyembed as pe
    >>> toy = pe.as_embedding([[9, 1], [8, 3], [1, 9], [3, 8]], ["she", "her", "he", "him"])
    >>> pe.word_coherence(toy, ["she", "her"], ["he", "him"]).round(2)
        list  n_words  mean_cosine  split_half  pair_dir
    0      a        2         0.97         1.0       NaN
    1      b        2         0.97         1.0       NaN
    2  a - b        4          NaN         1.0       1.0

    Returns
    -------
    DataFrame
        A row for `a`, for `b` and for the axis, "a - b". Its columns are list and n_words;
        mean_cosine, between two of its words; split_half, the correlation between the scores that
        two random halves of it give to the 5,000 commonest words, stepped up to the whole list
        (Spearman and Brown); and pair_dir, the mean cosine between the differences of two pairs
        (Boutyline and Johnston). Words are paired by position, so that needs lists of one length.

    See Also
    --------
    suggest_words, robustness

    References
    ----------
    Boutyline, A. and Johnston, E. (2023). Forging better axes: Evaluating and improving the
    measurement of semantic dimensions in word embeddings. SocArXiv.
    """
    typed = {name: word_list(x, name) for name, x in {"a": a, "b": b}.items() if x is not None}
    lists, dropped = lists_in(require_embedding(embedding), typed)
    rows = [(*row, math.nan) for row in coherence_of(embedding, lists, seed_number(seed))]
    if b is not None:
        rows[-1] = (*rows[-1][:-1], _mean_cosine(_offsets(embedding, typed, lists)))
    table = pd.DataFrame(rows, columns=["list", "n_words", "mean_cosine", "split_half", "pair_dir"])
    table.attrs["dropped"] = [each._asdict() for each in dropped]
    return table


def coherence_of(
    embedding: Embedding, lists: Lists, seed: int
) -> list[tuple[str, int, float, float]]:
    """Each list's name, size, mean cosine and split-half reliability; and last the axis's."""
    common = unit_rows(embedding[commonest_words(embedding)])
    # All words share a direction, along which any two halves would agree.
    centre = common.mean(axis=0)
    with one_blas_thread(), np.errstate(invalid="ignore", divide="ignore"):
        covariance = np.atleast_2d(np.cov(common, rowvar=False, bias=True))
        units = {name: unit_rows(rows_of(embedding, words)) for name, words in lists.items()}
        halves = {name: _halves(own - centre, seed) for name, own in units.items()}
        rows = [
            (name, len(own), _mean_cosine(own), _reliability(halves[name], covariance))
            for name, own in units.items()
        ]
        if {"a", "b"} <= lists.keys():
            reliability = _reliability(halves["a"] - halves["b"], covariance)
            rows.append(("a - b", len(lists["a"]) + len(lists["b"]), math.nan, reliability))
    return rows


def _mean_cosine(units: Matrix) -> float:
    n = len(units)
    return float(((units.sum(axis=0) ** 2).sum() - n) / (n * (n - 1))) if n > 1 else math.nan


def _halves(vectors: Matrix, seed: int) -> Matrix:
    """Half, split -> the mean of its vectors. Lists of one length split alike, so pairs stay."""
    random = np.random.default_rng(seed)
    if (half := len(vectors) // 2) == 0:
        return np.full((2, _SPLITS, vectors.shape[1]), np.nan)
    orders = [random.permutation(len(vectors)) for _ in range(_SPLITS)]
    sides = slice(half), slice(half, None)
    return np.array([[vectors[order[x]].mean(axis=0) for order in orders] for x in sides])


def _reliability(halves: Matrix, covariance: Matrix) -> float:
    products = np.einsum("asi,bsi->abs", halves @ covariance, halves)
    r = float(np.mean(products[0, 1] / np.sqrt(products[0, 0] * products[1, 1])))
    return 2 * r / (1 + abs(r))


def _offsets(embedding: Embedding, typed: Lists, lists: Lists) -> Matrix:
    """A unit vector for each pair whose words both have a vector."""
    speller = Speller([embedding])
    a, b = ([speller.terms(item) for item in typed[name]] for name in "ab")
    if len(a) != len(b) or any(len(terms) > 1 for terms in a + b):
        return np.zeros((0, embedding.dim))
    pairs = dict.fromkeys((x, y) for (x,), (y,) in zip(a, b, strict=True))
    whole = [
        unit_rows(rows_of(embedding, x)) for x in pairs if x[0] in lists["a"] and x[1] in lists["b"]
    ]
    return unit_rows(np.reshape([one - other for one, other in whole], (-1, embedding.dim)))


def suggest_words(
    embedding: Embedding, a: Iterable[str], b: Iterable[str] | None = None, *, n: int = 10
) -> pd.DataFrame:
    """Suggest words to add to a list: of the 30,000 commonest, those nearest to its mean.

    With two lists, each gets the words that are nearer to it than to the other. Returns the columns
    list, word and similarity. They are candidates to read about, not to add unseen.

    >>> import pyembed as pe
    >>> toy = pe.as_embedding([[1, 0], [0, 1], [0.8, 0.6]], ["she", "he", "nurse"])
    >>> pe.suggest_words(toy, ["she"], n=1).round(2)
      list   word  similarity
    0    a  nurse         0.8

    Returns
    -------
    DataFrame
        A row for each suggestion, with the nearest first.

    See Also
    --------
    word_coherence, top_words
    """
    typed = {name: x for name, x in {"a": a, "b": b}.items() if x is not None}
    lists, n = lists_in(require_embedding(embedding), typed)[0], whole_number(n, "n")
    listed = {form for terms in lists.values() for term in terms for form in forms_of(term)}
    words = [word for word in commonest_words(embedding, _CANDIDATES) if word not in listed]
    means = unit_rows(np.array([unit_rows(rows_of(embedding, x)).mean(0) for x in lists.values()]))
    cosines = np.einsum("wi,li->wl", unit_rows(embedding[words]), means)
    rows = []
    for column, name in enumerate(lists):
        own = np.flatnonzero(cosines.argmax(axis=1) == column)
        best = own[np.argsort(-cosines[own, column], kind="stable")[:n]]
        rows += [(name, words[row], float(cosines[row, column])) for row in best]
    return pd.DataFrame(rows, columns=["list", "word", "similarity"])
