"""Documents that repeat another, exactly or nearly."""

from __future__ import annotations

import hashlib
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import number_in
from pyembed._errors import counted, warn
from pyembed._parallel import even_cuts, progress_bar
from pyembed.corpus.base import CorpusBase, ids_between
from pyembed.corpus.originals import Integers

Hashes = NDArray[np.uint64]

# "Thank you" recurs in any parliament. Such short copies matter only if they are much of the text.
_SHORT, _MUCH = 20, 0.05
# MinHash: a pair with a similarity of 0.7 shares one of the bands 999 times in 1,000.
_BANDS, _BAND_WIDTH, _LEAST_SIMILARITY = 17, 3, 0.7
_RUN = 3  # words
_TOKENS_AT_ONCE = 2**18
_ODD = np.uint64(0x9E3779B97F4A7C15)


def first_copies(corpus: CorpusBase) -> Integers:
    """For each document, the first one with the same tokens. An empty one has only itself."""
    lengths, firsts = np.diff(corpus.offsets), np.arange(len(corpus))
    rows = np.flatnonzero(lengths)
    # The length and a few tokens rule out nearly all pairs, so that few documents are read whole.
    marks = lengths[rows].astype(np.uint64)
    for eighths in range(9):
        sampled = corpus.token_ids[corpus.starts[rows] + (lengths[rows] - 1) * eighths // 8]
        marks = marks * _ODD + sampled.astype(np.uint64)
    seen: dict[bytes, int] = {}
    for row in rows[pd.Series(marks).duplicated(keep=False).to_numpy()].tolist():
        firsts[row] = seen.setdefault(hashlib.sha256(_ids(corpus, row).data).digest(), row)
    return firsts


def warn_of_copies(corpus: CorpusBase, source: str) -> None:
    firsts = first_copies(corpus)
    copies = np.flatnonzero(firsts != np.arange(len(corpus)))
    lengths = np.diff(corpus.offsets)[copies]
    if len(copies) and (lengths.max() >= _SHORT or lengths.sum() > _MUCH * corpus.n_tokens):
        example = copies[lengths.argmax()]
        warn(
            f"{source} has {counted(len(copies), 'exact duplicate')}: document {example + 1:,}, "
            f"for one, repeats document {firsts[example] + 1:,}. Intervals count copies as "
            "one, but each weighs in the estimates. `drop_duplicates` removes them."
        )


def find(corpus: CorpusBase, similarity: Any, progress: bool) -> pd.DataFrame:
    least = number_in(similarity, "similarity", _LEAST_SIMILARITY, 1)
    firsts, shares = first_copies(corpus), np.ones(len(corpus))
    if least < 1:
        is_distinct = (firsts == np.arange(len(corpus))) & (np.diff(corpus.offsets) >= _RUN)
        for row, (first, share) in _near_copies(corpus, is_distinct, least, progress).items():
            firsts[row], shares[row] = first, share
        firsts, shares = firsts[firsts], shares * np.where(is_distinct, 1, shares[firsts])
    copies = np.flatnonzero(firsts != np.arange(len(corpus)))
    return pd.DataFrame(
        {"document": copies, "copy_of": firsts[copies], "similarity": shares[copies]}
    )


def _ids(corpus: CorpusBase, row: int) -> NDArray[np.int32]:
    return corpus.token_ids[corpus.starts[row] : corpus.ends[row]]


def _mixed(values: Hashes) -> Hashes:
    values = values * _ODD
    return values ^ (values >> np.uint64(29))


def _runs(word_hashes: Hashes) -> Hashes:
    return _mixed(_mixed(_mixed(word_hashes[:-2]) + word_hashes[1:-1]) + word_hashes[2:])


def _near_copies(
    corpus: CorpusBase, is_compared: NDArray[np.bool_], least: float, progress: bool
) -> dict[int, tuple[int, float]]:
    """A document is compared with the earlier ones that are no copies and share a band with it."""
    # By the words and not their ids, so that a subset finds the same pairs wherever it is held.
    of_word = pd.util.hash_array(np.array(corpus.words, object), categorize=False)
    rows = np.flatnonzero(is_compared)
    bands = _bands(corpus, of_word, progress)[rows]
    is_shared = np.column_stack([pd.Series(x).duplicated(keep=False) for x in bands.T])
    holders: dict[int, list[int]] = {}
    found: dict[int, tuple[int, float]] = {}
    with progress_bar(
        "Comparing", "documents", progress, items=np.flatnonzero(is_shared.any(1))
    ) as bar:
        for place in bar:
            row, keys = int(rows[place]), bands[place, is_shared[place]].tolist()
            own = np.unique(_runs(of_word[_ids(corpus, row)]))
            for other in sorted({x for key in keys for x in holders.get(key, ())}):
                theirs = np.unique(_runs(of_word[_ids(corpus, other)]))
                n_shared = len(np.intersect1d(own, theirs, assume_unique=True))
                if (share := n_shared / (len(own) + len(theirs) - n_shared)) >= least:
                    found[row] = other, share
                    break
            else:
                for key in keys:
                    holders.setdefault(key, []).append(row)
    return found


def _bands(corpus: CorpusBase, of_word: Hashes, progress: bool) -> Hashes:
    factors = _mixed(_mixed(np.arange(1, _BANDS * _BAND_WIDTH + 1, dtype=np.uint64))) | np.uint64(1)
    bands = np.zeros((len(corpus), _BANDS), np.uint64)
    with progress_bar("Hashing", "tokens", progress, corpus.n_tokens) as bar:
        for low, high in pairwise(even_cuts(corpus.offsets, _TOKENS_AT_ONCE)):
            ids = ids_between(corpus, corpus.offsets[low], corpus.offsets[high])
            edges = corpus.offsets[low : high + 1] - corpus.offsets[low]
            rows = np.flatnonzero(np.diff(edges) >= _RUN)
            # Every other range lies between two documents' runs, and is passed over.
            ranges = np.column_stack([edges[rows], edges[rows + 1] - _RUN + 1]).ravel()
            runs = np.append(_runs(of_word[ids]), np.uint64(0))
            for number, factor in enumerate(factors if len(rows) else ()):
                smallest = np.minimum.reduceat(runs * factor, ranges)[::2]
                band = number // _BAND_WIDTH
                bands[low + rows, band] = _mixed(bands[low + rows, band] + smallest)
            bar.update(len(ids))
    return bands
