"""Summing over parts of a cell's text, as jobs that any thread or machine can do.

The parts depend on the cell alone and are added in order, so the sums have the same bits with any
number of workers.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pyembed._parallel import Advance, even_cuts, one_blas_thread
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.positions import Positions
from pyembed.corpus.vocabulary import Documents, runs_by_document
from pyembed.kernels.neighbours import add_neighbours, count_contexts
from pyembed.study.cells import Integers
from pyembed.study.solving import Array

PART_TOKENS, _MOST_PARTS = 2**24, 32
_TOKENS_AT_ONCE = 2**22  # so that Ctrl-C is noticed
_USES_AT_ONCE = 2**18  # likewise
_COMMON = 40  # uses a block, from which a word's neighbours are counted before they are summed


class Reading(NamedTuple):
    """How training meets the tokens. The arrays go by a token's id."""

    keeping: Array
    rows: Array  # among the context words, or their number
    window: int


class Dealt(NamedTuple):
    """Documents, each with its weight and with a block in every way of dealing."""

    documents: Documents
    blocks: Integers  # document, way
    scales: Array
    n_blocks: int

    def parts(self, corpus: Corpus) -> Iterator[tuple[Dealt, int]]:
        """Yield each with its number of tokens."""
        lengths = corpus.offsets[self.documents + 1] - corpus.offsets[self.documents]
        bounds = np.append(0, np.cumsum(lengths))
        n_parts = int(np.clip(round(bounds[-1] / PART_TOKENS), 1, _MOST_PARTS))
        for first, end in pairwise(even_cuts(bounds, -(-int(bounds[-1]) // n_parts))):
            own = self.documents[first:end], self.blocks[first:end], self.scales[first:end]
            yield Dealt(*own, self.n_blocks), int(bounds[end] - bounds[first])


@dataclass(frozen=True)
class ContextCounts:
    """It returns each block's counts of the context words, and its tokens that training keeps."""

    dealt: Dealt
    n_tokens: int
    reading: Reading
    n_contexts: int

    def __call__(self, corpus: Corpus, advance: Advance) -> tuple[Array, Array]:
        documents, blocks, scales, n = self.dealt
        counts, kept = np.zeros((n, self.n_contexts + 1)), np.zeros(n)
        for own, pieces in runs_by_document(corpus, documents, _TOKENS_AT_ONCE):
            text = corpus.token_ids, pieces, blocks[own], scales[own]
            count_contexts(*text, self.reading.keeping, self.reading.rows, counts, kept)
            advance(int((pieces[:, 2] - pieces[:, 1]).sum()))
        return counts[:, :-1], kept


class Asked(NamedTuple):
    """Some words under some fits."""

    ids: Integers
    rates: Array  # of each word, for a token of the corpus
    surprise: Array  # word, context, fit
    contexts: Array  # context, fit, dimension

    def of(self, words: Integers) -> Asked:
        return Asked(self.ids[words], self.rates[words], self.surprise[words], self.contexts)


class Adder:
    """Takes the uses of the asked words, and gives their sums and weights in each block."""

    def __init__(
        self, corpus: Corpus, reading: Reading, asked: Asked, dealt: Dealt, n_tokens: int = 0
    ) -> None:
        self._ids, self._reading, self._asked, self._dealt = corpus.token_ids, reading, asked, dealt
        self._spans = corpus.starts[dealt.documents], corpus.ends[dealt.documents]
        n_words, n = len(asked.ids), dealt.n_blocks
        self._common = np.flatnonzero(asked.rates * n_tokens >= _COMMON * n)
        self._slots = np.full(n_words, -1, np.int64)
        self._slots[self._common] = np.arange(len(self._common))
        self._sums = np.zeros((n_words, n, *asked.contexts.shape[1:]))
        self._weights = np.zeros((n_words, n))
        self._counts = np.zeros((len(self._common), n, len(asked.contexts)))

    def add(self, words: Integers, owners: Integers, positions: Integers) -> None:
        """Each use has its place among the asked words, among the documents, and in the tokens."""
        uses = self._ids, words, owners, positions
        documents = *self._spans, self._dealt.blocks, self._dealt.scales
        fits = self._asked.surprise, self._asked.contexts
        results: tuple[Array, ...] = self._sums, self._weights, self._slots, self._counts
        add_neighbours(*uses, *documents, *self._reading, *fits, *results)

    def finished(self) -> tuple[Array, Array]:
        _, _, surprise, contexts = self._asked
        for fit in range(contexts.shape[1] if len(self._common) else 0):
            own = contexts[:, fit].astype(float)
            with one_blas_thread():
                for word, counts in zip(self._common, self._counts, strict=True):
                    self._sums[word, :, fit] = counts * surprise[word, :, fit] @ own
        return self._sums, self._weights


@dataclass(frozen=True)
class NeighbourSums:
    """It returns sums (word, block, fit, dimension) and weights (word, block)."""

    dealt: Dealt
    n_tokens: int
    reading: Reading
    asked: Asked
    positions: Positions | None  # of these words and maybe others; a cluster finds its own

    def __call__(self, corpus: Corpus, advance: Advance) -> tuple[Array, Array]:
        ids = self.asked.ids
        adder = Adder(corpus, self.reading, self.asked, self.dealt, self.n_tokens)
        places = np.full(len(corpus.words), -1, np.int32)
        places[ids] = np.arange(len(ids))
        found = self.positions or Positions(corpus, ids)
        for owners, positions in found.within(self.dealt.documents):
            words = places[corpus.token_ids[positions]].astype(np.int64)
            for first in range(0, len(words), _USES_AT_ONCE):
                own = first + np.flatnonzero(words[first : first + _USES_AT_ONCE] >= 0)
                adder.add(words[own], owners[own], positions[own])
                advance(0)
        advance(self.n_tokens)
        return adder.finished()
