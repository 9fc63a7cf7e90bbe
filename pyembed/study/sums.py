"""All that the shared fit needs of the text: sums over blocks of a cell's documents.

A cell is dealt into blocks in several ways. Way 0 cuts it into runs in order of time, which tell
how noisy a word is whatever the clusters. Each further way gives the shares behind the
intervals.
"""

from __future__ import annotations

import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from pyembed._archive import read_array, reporting_damage
from pyembed._parallel import even_cuts
from pyembed.corpus.content import date_ranks
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.vocabulary import Documents, Vocabulary, word_counts
from pyembed.kernels.neighbours import add_neighbours, add_tokens, count_contexts, list_neighbours
from pyembed.models.sampling import keeping_chances, noise_weights
from pyembed.study.cells import Integers
from pyembed.study.solving import Array, surprise

# Only the commonest words count as neighbours. They make up some four fifths of a text, and the
# work grows with their number. Eight times as many saw no more of a known change.
N_CONTEXTS = 2048
WORDS_A_MEMBER = 256  # of a saved study
WHOLE = -1  # in place of a cell: the whole corpus, as one block
_RUNS = 10
_COMMON = 40  # uses a block, from which a word's neighbours are counted before they are summed
_TOKENS_AT_ONCE = 2**22  # so that Ctrl-C is noticed

# From a cell and some of the reader's words to their sums (word, block, fit, dimension) and
# weights (word, block).
Reader = Callable[[int, Integers], tuple[Array, Array]]


class Blocks(NamedTuple):
    """Those of one cell that have text."""

    ways: Integers
    numbers: Integers  # within the way; a share has the same number in every cell
    counts: Array  # block, context
    kept: Array  # the tokens that training keeps


class Sums(ABC):
    @property
    @abstractmethod
    def negatives(self) -> Array:
        """How many each context word gets for one pair of the whole corpus."""

    @abstractmethod
    def blocks(self, cell: int) -> Blocks: ...

    def rates(self, cell: int) -> Array:
        """Of the context words, for each token that training keeps."""
        ways, _, counts, kept = self.blocks(cell)
        return np.asarray(counts[ways == 0].sum(axis=0) / kept[ways == 0].sum())

    @abstractmethod
    def reader(self, places: Integers, vectors: Array, contexts: Array) -> Reader:
        """For the words at these `places` in the study, and as many fits as `vectors` has."""


class CorpusSums(Sums):
    def __init__(
        self,
        corpus: Corpus,
        words: Sequence[str],
        documents: Sequence[Documents],
        weights: Sequence[Array] | None,
        shares: Integers,
        settings: dict[str, Any],
    ) -> None:
        self._corpus, self._documents, self._shares = corpus, documents, shares
        self._weights = weights
        self._window, ids = settings["window"], {x: at for at, x in enumerate(corpus.words)}
        self._ids = np.array([ids[word] for word in words], np.int64)
        trained = Vocabulary.of(
            corpus, word_counts(corpus, np.arange(len(corpus))), settings["min_count"]
        )
        self._n_contexts, noise = min(len(trained), N_CONTEXTS), noise_weights(trained.counts)
        self._negatives = settings["negative"] * noise[:N_CONTEXTS] / noise.sum()
        self._rows = np.minimum(trained.rows(len(ids)), np.int32(self._n_contexts))
        self._keeping = np.zeros(len(ids), np.float32)
        self._keeping[trained.ids] = keeping_chances(trained.counts, settings["sample"])
        self._counted = lru_cache(64)(self._count)

    @property
    def negatives(self) -> Array:
        return np.asarray(self._negatives)

    def blocks(self, cell: int) -> Blocks:
        return self._counted(cell)[0]

    def reader(self, places: Integers, vectors: Array, contexts: Array) -> Reader:
        add = self.adder(places, vectors, contexts)

        def read(cell: int, chosen: Integers) -> tuple[Array, Array]:
            blocks, pieces, of_pieces = self._counted(cell)
            n_uses = np.append(blocks.counts[blocks.ways == 0].sum(axis=0), 0)
            is_common = n_uses[self._rows[self._ids[places[chosen]]]] >= _COMMON * len(blocks.ways)
            common, scales = np.flatnonzero(is_common), self._scales(cell, len(pieces))
            return add(chosen, pieces, of_pieces, scales, len(blocks.ways), common)

        return read

    def adder(
        self, places: Integers, vectors: Array, contexts: Array
    ) -> Callable[..., tuple[Array, Array]]:
        """Like a `Reader`, but for any pieces of text, each with its blocks and its weight."""
        by_fit = [surprise(own, contexts[:, fit]) for fit, own in enumerate(vectors)]
        weighting, contexts = np.stack(by_fit, -1, dtype=np.float32), np.ascontiguousarray(contexts)

        ids = self._corpus.token_ids
        by_row = np.ascontiguousarray(np.swapaxes(contexts, 0, 1), float)

        def add(
            chosen: Integers,
            pieces: Integers,
            blocks: Integers,
            scales: Array,
            n: int,
            common: Any = (),
        ) -> tuple[Array, Array]:
            asked, targets = np.full(len(self._rows), -1, np.int32), np.zeros(len(places), np.int32)
            asked[self._ids[places[chosen]]], targets[chosen] = chosen, np.arange(len(chosen))
            sums, weights = (
                np.zeros((len(chosen), n, *contexts.shape[1:])),
                np.zeros((len(chosen), n)),
            )
            words = (
                asked,
                self._keeping,
                self._rows,
                self._window,
                weighting,
                contexts,
                targets,
            )
            slots, counts = (
                np.full(len(places), -1, np.int32),
                np.zeros((len(common), n, len(contexts))),
            )
            slots[chosen[list(common)]] = np.arange(len(common))
            for own in _slices(pieces):
                add_neighbours(
                    ids, pieces[own], blocks[own], scales[own], *words, sums, weights, slots, counts
                )
            for word, own_counts in zip(common, counts, strict=True):
                for fit, its_contexts in enumerate(by_row):
                    sums[word, :, fit] = own_counts * weighting[chosen[word], :, fit] @ its_contexts
            # As a saved study has them, so that it gives the same numbers.
            return sums.astype(np.float32), weights

        return add

    def neighbours(
        self, documents: Integers, positions: Integers, words: Integers, n_words: int
    ) -> Any:
        """Sparse: use -> its neighbours' weights, in a run of columns for each of the `words`.

        A run has a column for each context word, and a last one for all other words.
        """
        corpus, width = self._corpus, self._n_contexts + 1
        first, end = corpus.starts[documents], corpus.ends[documents]
        at = first + positions - corpus.offsets[documents]
        uses = np.column_stack([first, at, end, words * width])
        bounds, n, room = np.zeros(len(uses) + 1, np.int32), 4 * self._window * len(uses), -1
        while n > room:
            found, weights, room = np.empty(n, np.int32), np.empty(n, np.float32), n
            rules = self._keeping, self._rows, self._window
            n = list_neighbours(corpus.token_ids, uses, *rules, bounds, found, weights)
        return sparse.csr_array((weights[:n], found[:n], bounds), (len(uses), n_words * width))

    def by_document(self, documents: Integers, values: Array) -> tuple[Array, Array]:
        """Return each one's sum of `values` (context, column), and its tokens that are kept."""
        padded = np.vstack([values, np.zeros(values.shape[1])])[self._rows]
        by_id, pieces = np.column_stack([padded, self._keeping]), self._pieces(documents)
        by_id, sums = by_id.astype(np.float32), np.zeros((len(documents), by_id.shape[1]))
        for own in _slices(pieces):
            add_tokens(self._corpus.token_ids, pieces[own], by_id, sums[own])
        return sums[:, :-1], sums[:, -1]

    def counted(self, documents: Integers, weights: Array) -> Array:
        """Each context word's weighted count."""
        pieces, blocks = self._pieces(documents), np.zeros((len(documents), 1), np.int64)
        return self._counts(pieces, blocks, weights, 1)[0][0]  # type: ignore[no-any-return]

    def _counts(
        self, pieces: Integers, blocks: Integers, scales: Array, n: int
    ) -> tuple[Array, Array]:
        counts, kept = np.zeros((n, self._n_contexts + 1)), np.zeros(n)
        for own in _slices(pieces):
            text = self._corpus.token_ids, pieces[own], blocks[own], scales[own]
            count_contexts(*text, self._keeping, self._rows, counts, kept)
        return counts[:, :-1], kept

    @property
    def context_words(self) -> list[str]:
        ids = np.argsort(self._rows, kind="stable")[: self._n_contexts]
        return [self._corpus.words[word] for word in ids.tolist()]

    def _pieces(self, documents: Integers) -> Integers:
        starts, ends = self._corpus.starts[documents], self._corpus.ends[documents]
        return np.column_stack([starts, starts, ends, ends])

    def _scales(self, cell: int, n_documents: int) -> Array:
        is_plain = self._weights is None or cell == WHOLE
        return np.ones(n_documents) if is_plain else self._weights[cell]  # type: ignore[index]

    def _count(self, cell: int) -> tuple[Blocks, Integers, Integers]:
        """Also return the cell's documents as pieces, and the blocks of each."""
        corpus = self._corpus
        documents = np.argsort(date_ranks(corpus)) if cell == WHOLE else self._documents[cell]
        dealt = (
            [0 * documents] if cell == WHOLE else [_runs(documents), *self._shares[:, documents]]
        )
        width = int(np.max(dealt)) + 1
        labels, blocks = np.unique(
            np.array(dealt).T + width * np.arange(len(dealt)), return_inverse=True
        )
        blocks = np.ascontiguousarray(blocks.reshape(len(documents), -1))
        pieces, scales = self._pieces(documents), self._scales(cell, len(documents))
        counts, kept = self._counts(pieces, blocks, scales, len(labels))
        counts = counts.astype(np.int32 if self._weights is None else np.float64)
        return Blocks(labels // width, labels % width, counts, kept), pieces, blocks


def _runs(documents: Documents) -> Integers:
    """A cell's documents are in order of time, so those that belong together mostly share a run."""
    return np.arange(len(documents)) * _RUNS // len(documents)


def _slices(pieces: Integers) -> Iterator[slice]:
    bounds = np.append(0, np.cumsum(pieces[:, 2] - pieces[:, 1]))
    return (slice(*own) for own in pairwise(even_cuts(bounds, _TOKENS_AT_ONCE)))


def members_of(
    sums: Sums,
    wanted: dict[int, Array],
    vectors: Array,
    contexts: Array,
    advance: Callable[[int], Any],
) -> Iterator[tuple[str, Array]]:
    """Yield what `SavedSums` reads. `wanted` says which words each cell has."""
    yield "negatives", sums.negatives
    for cell in wanted:
        yield from zip(
            (f"blocks/{_name(cell)}/{x}" for x in Blocks._fields), sums.blocks(cell), strict=True
        )
    for number, first in enumerate(range(0, vectors.shape[1], WORDS_A_MEMBER)):
        places = np.arange(first, min(first + WORDS_A_MEMBER, vectors.shape[1]))
        read = sums.reader(places, vectors[:, places], contexts)
        for cell, has in wanted.items():
            if len(chosen := np.flatnonzero(has[places])):
                found, weights = read(cell, chosen)
                words, blocks = np.nonzero(weights)
                member = f"{_name(cell)}/{number}"
                yield (
                    f"rows/{member}",
                    np.column_stack([places[chosen[words]], blocks]).astype(np.int32),
                )
                yield f"weights/{member}", weights[words, blocks]
                yield f"sums/{member}", found[words, blocks]
        advance(len(places))


class SavedSums(Sums):
    def __init__(self, archive: zipfile.ZipFile, source: str) -> None:
        self._archive, self._source = archive, source

    def _array(self, name: str) -> Array:
        with reporting_damage(self._source, advice=""):
            return read_array(self._archive, name)

    @property
    def negatives(self) -> Array:
        return self._array("negatives")

    def blocks(self, cell: int) -> Blocks:
        return Blocks(*(self._array(f"blocks/{_name(cell)}/{x}") for x in Blocks._fields))

    def reader(self, places: Integers, vectors: Array, contexts: Array) -> Reader:
        def read(cell: int, chosen: Integers) -> tuple[Array, Array]:
            own, n_blocks = places[chosen], len(self._array(f"blocks/{_name(cell)}/ways"))
            sums = np.zeros((len(own), n_blocks, *contexts.shape[1:]), np.float32)
            weights, order = np.zeros(sums.shape[:2]), np.argsort(own)
            for number in np.unique(own // WORDS_A_MEMBER).tolist():
                names = (f"{x}/{_name(cell)}/{number}" for x in ("rows", "weights", "sums"))
                rows, its_weights, its_sums = map(self._array, names)
                with reporting_damage(self._source, advice=""):
                    is_own = np.isin(rows[:, 0], own)
                    at = order[np.searchsorted(own[order], rows[is_own, 0])], rows[is_own, 1]
                    weights[at], sums[at] = its_weights[is_own], its_sums[is_own, : len(vectors)]
            return sums, weights

        return read


def _name(cell: int) -> str:
    return "whole" if cell == WHOLE else str(cell)
