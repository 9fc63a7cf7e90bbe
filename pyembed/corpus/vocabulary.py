"""The documents and words that a count or a fit is about."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed._parallel import Advance
from pyembed.corpus.base import replaced
from pyembed.corpus.content import alphabetical_ranks, in_content_order, once
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.weights import relative_weights
from pyembed.kernels.counting import count_ids, weigh_ids

Documents = NDArray[np.int64]  # rows of a corpus; a resample lists some more than once
_TOKENS_AT_ONCE = 2**25


@dataclass(frozen=True)
class Vocabulary:
    ids: NDArray[np.int64]  # row -> place in the corpus's words
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, corpus: Corpus, counts: NDArray[np.int64], min_count: int) -> Vocabulary:
        """Keep the words seen `min_count` times, commonest first and then alphabetically."""
        frequent = np.flatnonzero(counts >= max(min_count, 1))
        ids = frequent[np.lexsort((alphabetical_ranks(corpus)[frequent], -counts[frequent]))]
        return cls(ids, counts[ids])

    def weighted(self, corpus: Corpus, documents: Documents) -> Vocabulary:
        """The same words, by their counts when the weights of `documents` average 1 a token."""
        if corpus.weights is None or not len(self):
            return self
        documents = in_content_order(corpus, documents)  # for rounding
        sums = weighted_counts(corpus, documents, relative_weights(corpus, documents))[self.ids]
        counts = np.zeros(len(corpus.words), np.int64)
        counts[self.ids] = np.rint(sums * (self.counts.sum() / math.fsum(sums))).clip(min=1)
        return Vocabulary.of(corpus, counts, 1)

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, n_corpus_words: int) -> NDArray[np.int32]:
        """Map each corpus word to its row, or to the number of rows if it has none."""
        rows = np.full(n_corpus_words, len(self), np.int32)
        rows[self.ids] = np.arange(len(self))
        return rows


@dataclass(frozen=True)
class Text:
    """What one fit reads: some documents of a corpus, and the words to train."""

    corpus: Corpus
    documents: Documents
    vocabulary: Vocabulary
    # If given, word2vec draws a sample of the text, and sees to it that these words are in it.
    needed: NDArray[np.int64] | None = None

    @classmethod
    def whole(cls, corpus: Corpus, min_count: int) -> Text:
        """For training, which must not depend on the order of the rows."""
        text = cls.in_rows(corpus, min_count)
        documents = in_content_order(corpus, text.documents)
        return cls(corpus, documents, text.vocabulary.weighted(corpus, documents))

    @classmethod
    def in_rows(cls, corpus: Corpus, min_count: int) -> Text:
        documents = np.arange(corpus.n_documents)
        counts = total_counts(corpus)
        vocabulary = Vocabulary.of(corpus, counts, min_count)
        if not len(vocabulary):
            raise InputError(
                f"No word occurs {min_count} times (the commonest has {counts.max(initial=0)}). "
                "Lower `min_count` or add text."
            )
        return cls(corpus, documents, vocabulary)

    @classmethod
    def of_words(cls, corpus: Corpus, words: Sequence[str]) -> Text:
        """Take the whole corpus and these distinct words, whether or not it has them."""
        places = {word: place for place, word in enumerate(corpus.words)}
        ids = np.array([places.setdefault(word, len(places)) for word in words], np.int64)
        documents = np.arange(corpus.n_documents)
        if len(places) > len(corpus.words):
            corpus = replaced(corpus, words=tuple(places), ids=corpus.ids, originals=None)
        return cls(corpus, documents, Vocabulary(ids, word_counts(corpus, documents)[ids]))

    @property
    def words(self) -> list[str]:
        return [self.corpus.words[word] for word in self.vocabulary.ids.tolist()]

    @property
    def is_drawn(self) -> bool:
        return self.needed is not None or self.corpus.weights is not None

    @property
    def n_tokens(self) -> int:
        return count_tokens(self.corpus, self.documents)


def runs_of(
    corpus: Corpus, documents: Documents, size: int, gap: int = 0
) -> Iterator[NDArray[np.int64]]:
    """Cut the documents into runs of `size` tokens, counting a `gap` after each document.

    A run is rows of (document start, start, end, document end). Its first and last may be cut.
    """
    return (pieces for _, pieces in runs_by_document(corpus, documents, size, gap))


def runs_by_document(
    corpus: Corpus, documents: Documents, size: int, gap: int = 0
) -> Iterator[tuple[slice, NDArray[np.int64]]]:
    """As `runs_of`, with the `documents` that each run's rows are from."""
    openings, closings = corpus.starts[documents], corpus.ends[documents]
    bounds = np.concatenate([[0], np.cumsum(closings - openings + gap)])
    for low in range(0, bounds[-1], size):
        first, end = np.searchsorted(bounds[:-1], [low, low + size - 1], side="right")
        own = slice(first - 1, end)
        cuts = (openings[own] + edge - bounds[own] for edge in (low, low + size))
        starts, ends = (cut.clip(openings[own], closings[own]) for cut in cuts)
        yield own, np.column_stack([openings[own], starts, ends, closings[own]])


def piece_counts(corpus: Corpus, pieces: NDArray[np.int64]) -> NDArray[np.int64]:
    counts = np.zeros(len(corpus.words), np.int64)
    count_ids(corpus.token_ids, pieces, counts)
    return counts


def word_counts(
    corpus: Corpus, documents: Documents, advance: Advance = lambda amount: None
) -> NDArray[np.int64]:
    """Count each of the corpus's words in `documents`. `advance` gets the chance to stop it.

    Whether a word is common enough goes by its real uses, so any weight above 0 counts as 1.
    """
    if corpus.weights is not None:
        documents = documents[corpus.weights[documents] > 0]
    counts = np.zeros(len(corpus.words), np.int64)
    for pieces in runs_of(corpus, documents, _TOKENS_AT_ONCE):
        count_ids(corpus.token_ids, pieces, counts)
        advance(0)
    counts[corpus.pads] = 0
    return counts


@once
def total_counts(corpus: Corpus) -> NDArray[np.int64]:
    counts = word_counts(corpus, np.arange(len(corpus)))
    counts.flags.writeable = False
    return counts


def weighted_counts(
    corpus: Corpus, documents: Documents, weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """`weights` are those of `documents`."""
    sums = np.zeros(len(corpus.words))
    for own, pieces in runs_by_document(corpus, documents, _TOKENS_AT_ONCE):
        weigh_ids(corpus.token_ids, pieces, weights[own], sums)
    sums[corpus.pads] = 0
    return sums


def count_tokens(corpus: Corpus, documents: Documents) -> int:
    return int((corpus.offsets[documents + 1] - corpus.offsets[documents]).sum())
