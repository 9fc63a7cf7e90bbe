"""A corpus by its content alone, so that the order of its rows or files decides nothing."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, wraps
from itertools import pairwise
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pyembed._parallel import Advance, even_cuts, on_all_cores
from pyembed.corpus.base import CorpusBase
from pyembed.corpus.originals import Integers
from pyembed.kernels.sketches import EMPTY, hash_documents, sketch_documents

Found = TypeVar("Found")

# Shorter texts, such as "Thank you, Mr Speaker", recur without being copied.
_SHORTEST_COPY = 8  # tokens
_BANDS, _BAND_WIDTH = 16, 3
_LEAST_SIMILARITY = 0.6  # of two documents' runs of five words: about one word in twenty differs
_TOKENS_AT_ONCE = 2**24  # so that Ctrl-C is noticed


def once(function: Callable[[Any], Found]) -> Callable[[CorpusBase], Found]:
    """A corpus never changes, so the result is kept for as long as it lives."""
    known: WeakKeyDictionary[CorpusBase, Found] = WeakKeyDictionary()

    @wraps(function)
    def remembered(corpus: CorpusBase) -> Found:
        if corpus not in known:
            known[corpus] = function(corpus)
        return known[corpus]

    return remembered


@once
def word_ids(corpus: CorpusBase) -> dict[str, int]:
    return {word: place for place, word in enumerate(corpus.words)}


@once
def alphabetical_ranks(corpus: CorpusBase) -> Integers:
    """Of its words. They break ties, where the order of first use would spell out the text."""
    return np.argsort(sorted(range(len(corpus.words)), key=corpus.words.__getitem__))


@once
def _word_hashes(corpus: CorpusBase) -> NDArray[np.uint64]:
    spellings = np.array([word.encode(errors="surrogatepass") for word in corpus.words], object)
    return pd.util.hash_array(spellings, categorize=False)


def _filled(kernel: Callable[..., None], corpus: CorpusBase, result: NDArray[Any]) -> NDArray[Any]:
    ids, hashes = corpus.token_ids, _word_hashes(corpus)

    def fill(own: slice, advance: Advance) -> None:
        kernel(ids, corpus.starts[own], corpus.ends[own], hashes, result[own])

    cuts = pairwise(even_cuts(corpus.offsets, _TOKENS_AT_ONCE))
    on_all_cores([partial(fill, slice(*own)) for own in cuts])
    return result


@once
def text_hashes(corpus: CorpusBase) -> NDArray[np.uint64]:
    """Documents with the same words and different weights get different ones."""
    hashes = _filled(hash_documents, corpus, np.zeros(len(corpus), np.uint64))
    if corpus.weights is None:
        return hashes
    # By rank among its copies, so that neither the weights' scale nor equal weights change it.
    ranks = pd.Series(corpus.weights).groupby(hashes).rank(method="dense") - 1
    return np.asarray(hashes + ranks.to_numpy(np.uint64))


def in_content_order(corpus: CorpusBase, documents: Integers) -> Integers:
    """For training. It needs no dates, which a cluster's workers lack."""
    return documents[np.argsort(text_hashes(corpus)[documents], kind="stable")]


@once
def date_ranks(corpus: CorpusBase) -> Integers:
    """Each document's place in the order of dates, and within a date in that of content."""
    days = np.zeros(len(corpus)) if corpus.days is None else corpus.days
    return np.argsort(np.lexsort((text_hashes(corpus), days, corpus.years)))


@once
def copy_groups(corpus: CorpusBase) -> Integers:
    """Give copies and near copies one number.

    A document is compared only with the first one that shares a band of its sketch, so the work
    grows in step with the corpus however many copies there are.
    """
    rows = in_content_order(corpus, np.flatnonzero(np.diff(corpus.offsets) >= _SHORTEST_COPY))
    if not len(rows):
        return np.arange(len(corpus))
    empty = np.zeros((len(corpus), _BANDS * _BAND_WIDTH), np.uint16)
    sketches, pairs = _filled(sketch_documents, corpus, empty)[rows], []
    for band in np.split(sketches, _BANDS, axis=1):
        places = np.flatnonzero((band != EMPTY).any(axis=1))
        keys = band[places].astype(np.int64) @ (2**16) ** np.arange(_BAND_WIDTH)
        _, firsts, buckets = np.unique(keys, return_index=True, return_inverse=True)
        later = np.flatnonzero(firsts[buckets] != np.arange(len(places)))
        one, other = places[later], places[firsts[buckets[later]]]
        is_used = (sketches[one] != EMPTY) | (sketches[other] != EMPTY)
        n_same = (is_used & (sketches[one] == sketches[other])).sum(axis=1)
        is_copy = n_same >= _LEAST_SIMILARITY * is_used.sum(axis=1)
        pairs.append(rows[np.column_stack([one, other])[is_copy]])
    links = np.concatenate(pairs)
    graph = sparse.coo_array((np.ones(len(links)), tuple(links.T)), (len(corpus),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)
