"""The tokens on each side of a use."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from pyembed.bias.formulas import Matrix
from pyembed.corpus.base import ids_at
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.occurrences import Uses, documents_at
from pyembed.corpus.ranges import joined_ranges


def neighbour_counts(corpus: Corpus, uses: Uses, window: int) -> Any:
    """Sparse: use, word of the corpus. A window stops at the ends of its document."""
    documents = documents_at(corpus, uses.starts)
    first, end = corpus.offsets[documents], corpus.offsets[documents + 1]
    steps = np.arange(window)
    places = np.hstack([uses.starts[:, None] - window + steps, uses.ends[:, None] + steps])
    is_inside = (places >= first[:, None]) & (places < end[:, None])
    rows, words = np.nonzero(is_inside)[0], ids_at(corpus, places[is_inside])
    is_word = ~np.isin(words, corpus.pads)
    cells = np.ones(is_word.sum()), (rows[is_word], words[is_word])
    return sparse.csr_array(cells, shape=(len(documents), len(corpus.words)))


def mean_neighbours(counts: Any, vectors: Matrix) -> Matrix:
    """The mean of those that have a vector, and zeros where none has."""
    n_known = counts @ vectors.any(axis=1).astype(np.float64)
    return np.asarray(counts @ vectors / np.maximum(n_known, 1)[:, None])


def own_counts(corpus: Corpus, uses: Uses) -> Any:
    """Sparse: use, word of the corpus. For uses that are whole passages."""
    lengths = uses.ends - uses.starts
    bounds = np.append(0, np.cumsum(lengths))
    places = joined_ranges(uses.starts, lengths)
    cells = np.ones(len(places)), ids_at(corpus, places), bounds
    return sparse.csr_array(cells, shape=(len(lengths), len(corpus.words)))
