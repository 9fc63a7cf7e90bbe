"""All that the shared fit needs of the text: sums over blocks of a cell's documents.

A cell is dealt into blocks in several ways. Way 0 cuts it into runs in order of time, which tell
how noisy a word is whatever the clusters. Each further way gives the shares behind the
intervals.
"""

from __future__ import annotations

import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, cached_property, lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pyembed._archive import read_array, reporting_damage
from pyembed._parallel import Advance, even_cuts
from pyembed.corpus.content import date_ranks, word_ids
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.positions import Positions
from pyembed.corpus.vocabulary import Documents, total_counts, weighted_counts
from pyembed.corpus.weights import relative_weights
from pyembed.kernels.neighbours import add_tokens, list_neighbours
from pyembed.models.sampling import keeping_chances, noise_weights
from pyembed.study.backends.executor import current_executor
from pyembed.study.cells import Integers
from pyembed.study.sample import shared_vocabulary
from pyembed.study.solving import Array, surprise
from pyembed.study.summing import Adder, Asked, ContextCounts, Dealt, NeighbourSums, Reading

# Only the commonest words count as neighbours. They make up some four fifths of a text, and the
# work grows with their number. Eight times as many saw no more of a known change.
N_CONTEXTS = 2048
WORDS_A_MEMBER = 256  # of a saved study
WHOLE = -1  # in place of a cell: the whole corpus, as one block
_RUNS = 10
_MOST_REMEMBERED = 2**28  # bytes of sums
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


class _Memory:
    """Sums by cell and word, since the next question mostly has the same groups."""

    def __init__(self) -> None:
        self.known: dict[tuple[int, int], tuple[Array, Array]] = {}
        self._n_bytes = 0

    def add(self, cell: int, places: Integers, sums: Array, weights: Array) -> None:
        """When room runs out, the rarest words go. They are the quickest to find again."""
        for place, own, its_weights in zip(places.tolist(), sums, weights, strict=True):
            self.known[cell, place] = own.copy(), its_weights.copy()
        self._n_bytes += sums.nbytes
        if self._n_bytes > _MOST_REMEMBERED:
            known = sorted(self.known.items(), key=lambda pair: pair[0][1])
            sizes = np.cumsum([own.nbytes for _, (own, _) in known])
            n = int(np.searchsorted(sizes, _MOST_REMEMBERED // 2))
            self.known, self._n_bytes = dict(known[:n]), int(sizes[:n][-1:].sum())


class CorpusSums(Sums):
    """`weights` are those of each cell's `documents`, where they are not just the corpus's."""

    def __init__(
        self,
        corpus: Corpus,
        words: Sequence[str],
        documents: Sequence[Documents],
        weights: Sequence[Array] | None,
        shares: Integers,
        settings: dict[str, Any],
    ) -> None:
        self._corpus, self._window, ids = corpus, settings["window"], word_ids(corpus)
        self._ids = np.array([ids[word] for word in words], np.int64)
        trained = shared_vocabulary(corpus, self._ids, settings)
        self._n_contexts, noise = min(len(trained), N_CONTEXTS), noise_weights(trained.counts)
        self._negatives = settings["negative"] * noise[:N_CONTEXTS] / noise.sum()
        self._rows = np.minimum(trained.rows(len(ids)), np.int32(self._n_contexts))
        self._keeping = np.zeros(len(ids), np.float32)
        self._keeping[trained.ids] = keeping_chances(trained.counts, settings["sample"])
        self._reading = Reading(self._keeping, self._rows, self._window)
        self._found: Positions | None = None
        self._whole = cache(partial(self._count, WHOLE))
        self._of_whole = _Memory()
        self._divide(documents, weights, shares)

    def _divide(
        self, documents: Sequence[Documents], weights: Sequence[Array] | None, shares: Integers
    ) -> None:
        self._documents, self._weights, self._shares = documents, weights, shares
        self._of_cells, self._in_cell = _Memory(), lru_cache(64)(self._count)

    def divided(
        self, documents: Sequence[Documents], weights: Sequence[Array] | None, shares: Integers
    ) -> CorpusSums:
        """For other cells. What is known of the whole corpus serves both."""
        other = copy(self)
        other._divide(documents, weights, shares)
        return other

    def _counted(self, cell: int) -> tuple[Blocks, Dealt]:
        return self._whole() if cell == WHOLE else self._in_cell(cell)

    @property
    def negatives(self) -> Array:
        return np.asarray(self._negatives)

    def blocks(self, cell: int) -> Blocks:
        return self._counted(cell)[0]

    def reader(self, places: Integers, vectors: Array, contexts: Array) -> Reader:
        asked, positions = self._asked(places, vectors, contexts), None

        def summed(dealt: Dealt, words: Integers) -> list[Array]:
            nonlocal positions
            own = asked.of(words)
            if (executor := current_executor()).has_cluster:
                positions = None
            elif positions is None or not np.isin(own.ids, positions.ids).all():
                positions = Positions(self._corpus, own.ids)
            parts = dealt.parts(self._corpus)
            jobs = [NeighbourSums(*part, self._reading, own, positions) for part in parts]
            return executor.added(jobs, self._corpus, "Reading the words' neighbours")

        def read(cell: int, chosen: Integers) -> tuple[Array, Array]:
            dealt, shape = self._counted(cell)[1], contexts.shape[1:]
            # In single precision as a saved study has them, so that it gives the same numbers.
            sums = np.zeros((len(chosen), dealt.n_blocks, *shape), np.float32)
            weights, new = np.zeros(sums.shape[:2]), []
            memory = self._of_whole if cell == WHOLE else self._of_cells
            for row, place in enumerate(places[chosen].tolist()):
                known = memory.known.get((cell, place))
                if known is None or known[0].shape[1] < len(vectors):
                    new.append(row)
                else:
                    sums[row], weights[row] = known[0][:, : len(vectors)], known[1]
            if new:
                sums[new], weights[new] = summed(dealt, chosen[new])
                memory.add(cell, places[chosen[new]], sums[new], weights[new])
            return sums, weights

        return read

    def _asked(self, places: Integers, vectors: Array, contexts: Array) -> Asked:
        by_fit = [surprise(own, contexts[:, fit]) for fit, own in enumerate(vectors)]
        ids, weighting = self._ids[places], np.stack(by_fit, -1, dtype=np.float32)
        rates = total_counts(self._corpus)[ids] / self._corpus.n_tokens
        return Asked(ids, rates, weighting, np.ascontiguousarray(contexts))

    def by_use(
        self, places: Integers, vectors: Array, contexts: Array
    ) -> Callable[[int, Integers, Integers], tuple[Array, Array]]:
        """From one of these words, and its uses' documents and positions, to each use's sums."""
        corpus, asked = self._corpus, self._asked(places, vectors, contexts)

        def summed(word: int, documents: Integers, positions: Integers) -> tuple[Array, Array]:
            own = asked.of(np.array([word]))
            uses = np.arange(len(documents))
            dealt = Dealt(documents, uses[:, None], np.ones(len(uses)), len(uses))
            adder = Adder(corpus, self._reading, own, dealt)
            adder.add(
                0 * uses, uses, corpus.starts[documents] + positions - corpus.offsets[documents]
            )
            sums, weights = adder.finished()
            return sums[0].astype(np.float32), weights[0]

        return summed

    def n_uses(self, places: Integers) -> Array:
        """In the whole corpus, weighted as the sums are."""
        return np.asarray(self._totals[self._ids[places]])

    @cached_property
    def _totals(self) -> Array:
        if self._corpus.weights is None:
            return total_counts(self._corpus)
        documents, _, scales, _ = self._counted(WHOLE)[1]
        return weighted_counts(self._corpus, documents, scales)

    def uses_in(self, cell: int, places: Integers) -> tuple[Integers, Integers, Integers, Array]:
        """Of the words at rising `places`: each use's document, position, word and weight."""
        corpus, (documents, _, scales, _) = self._corpus, self._counted(cell)[1]
        if self._found is None or not np.isin(self._ids[places], self._found.ids).all():
            self._found = Positions(corpus, self._ids[places])
        owners, at = map(np.concatenate, zip(*self._found.within(documents), strict=True))
        words = pd.Index(self._ids[places]).get_indexer(pd.Index(corpus.token_ids[at]))
        owners, at, words = (x[words >= 0] for x in (owners, at, words))
        own = documents[owners]
        return own, at + corpus.offsets[own] - corpus.starts[own], words, scales[owners]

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

        def add(own: slice, advance: Advance) -> None:
            add_tokens(self._corpus.token_ids, pieces[own], by_id, sums[own])

        current_executor().run.quiet()([partial(add, x) for x in _slices(pieces)], "", "", None)
        return sums[:, :-1], sums[:, -1]

    def counted(self, documents: Integers, weights: Array) -> Array:
        """Each context word's weighted count."""
        as_one = Dealt(documents, np.zeros((len(documents), 1), np.int64), weights, 1)
        return np.asarray(self._counts(as_one)[0][0])

    def _counts(self, dealt: Dealt) -> list[Array]:
        parts = dealt.parts(self._corpus)
        jobs = [ContextCounts(*part, self._reading, self._n_contexts) for part in parts]
        return current_executor().added(jobs, self._corpus, "Counting")

    @property
    def context_words(self) -> list[str]:
        ids = np.argsort(self._rows, kind="stable")[: self._n_contexts]
        return [self._corpus.words[word] for word in ids.tolist()]

    def _pieces(self, documents: Integers) -> Integers:
        starts, ends = self._corpus.starts[documents], self._corpus.ends[documents]
        return np.column_stack([starts, starts, ends, ends])

    def _count(self, cell: int) -> tuple[Blocks, Dealt]:
        corpus = self._corpus
        documents = np.argsort(date_ranks(corpus)) if cell == WHOLE else self._documents[cell]
        ways = [0 * documents]
        if cell != WHOLE:
            ways = [_runs(corpus, documents), *self._shares[:, documents]]
        width = int(np.max(ways)) + 1
        labelled = np.array(ways).T + width * np.arange(len(ways))
        is_used = np.bincount(labelled.ravel()) > 0
        labels, blocks = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[labelled]
        is_plain = self._weights is None or cell == WHOLE
        scales = relative_weights(corpus, documents) if is_plain else self._weights[cell]  # type: ignore[index]
        counts, kept = self._counts(
            dealt := Dealt(documents, np.ascontiguousarray(blocks), scales, len(labels))
        )
        if is_plain and corpus.weights is None and corpus.n_tokens < 2**31:
            counts = counts.astype(np.int32)
        return Blocks(labels // width, labels % width, counts, kept), dealt


def _runs(corpus: Corpus, documents: Documents) -> Integers:
    """A cell's documents are in order of time, so those that belong together mostly share a run."""
    runs = np.arange(len(documents)) * _RUNS // len(documents)
    if corpus.is_of_ngrams:  # a use lies in several, which only their year ties together
        _, firsts, years = np.unique(corpus.years[documents], True, True)
        runs = runs[firsts][years]
    return runs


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
