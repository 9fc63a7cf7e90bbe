"""A study whose cells share one fit of the whole corpus. A word is solved when it is asked for."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.random import Generator

from pyembed._errors import InputError, collected_warnings
from pyembed._parallel import Advance, one_blas_thread, progress_bar
from pyembed.bias.question import Question, Vectors
from pyembed.corpus.content import word_ids
from pyembed.corpus.corpus import Corpus
from pyembed.study.backends.executor import current_executor
from pyembed.study.cells import Cells, Division, Integers
from pyembed.study.design import Resampling
from pyembed.study.fits import Ends, Fits, Members
from pyembed.study.separate import FIT_COLUMNS, FitVectors, SeparateFits, untrained
from pyembed.study.solving import Array, Evidence, Solution, Solver
from pyembed.study.sums import WHOLE, Blocks, CorpusSums, SavedSums, Sums, members_of
from pyembed.study.tally import Tally
from pyembed.vectors.embedding import Embedding, unit_rows

INFLUENCE = "influence"  # the name of its intervals
SHARES, SHUFFLES = 40, 20
WORDS_AT_ONCE = 256
NUDGE = 0.01  # the part of a move over which a measure's slope is taken
_CELLS_HELD = 12  # whose sums the shuffles need again
_CELLS_AT_ONCE = 2  # whose fits are solved on threads
_CANDIDATES = 300  # for a word's neighbours in a cell


def _nothing() -> Array:
    return np.zeros((0, 0, 0), np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class SharedFit(Fits):
    """The same fit is made with a few seeds, since each has its own noise."""

    division: Division
    shares: Integers  # way of dealing, document
    vectors: Array = field(default_factory=_nothing)  # fit, word, dimension
    contexts: Array = field(default_factory=_nothing)  # context word, fit, dimension
    totals: Array = field(default_factory=_nothing)  # each word's count in the whole corpus
    check_table: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=FIT_COLUMNS))
    check_vectors: Callable[[int], FitVectors] = untrained
    saved: Sums | None = None
    laid: Cells | None = None  # None where the study was read from a file

    @classmethod
    def laid_out(
        cls,
        cells: Cells,
        division: Division,
        kept: Integers,
        not_kept: list[str],
        settings: Mapping[str, Any],
        resampling: Resampling,
    ) -> Self:
        tally, n_shares = (
            Tally.of(cells, kept, not_kept, settings, resampling),
            resampling.replicates,
        )
        shares = cells.shares(n_shares or SHARES, settings["seed"])
        return cls(
            **tally.tallied, division=division.storable(cells.corpus), shares=shares, laid=cells
        )

    @property
    def n_fits(self) -> int:
        return int(self.settings["n_fits"])

    @property
    def checks(self) -> SeparateFits:
        """The separate fits of the first and the last period, if the study has them."""
        return SeparateFits(**self.tallied, table=self.check_table, vectors=self.check_vectors)

    @cached_property
    def sums(self) -> Sums:
        if self.corpus is None and self.saved is not None:
            return self.saved
        return self.corpus_sums()

    def corpus_sums(self) -> CorpusSums:
        corpus = self.require_corpus("Scoring words")
        weights = None if self.laid is None else self.laid.weights
        return CorpusSums(corpus, self.words, self.documents, weights, self.shares, self.settings)

    def cells(self, work: str) -> Cells:
        corpus = self.require_corpus(work)
        if self.laid is not None and self.laid.corpus is corpus:
            return self.laid
        return self._laid_again

    @cached_property
    def _laid_again(self) -> Cells:
        with collected_warnings():  # its training gave them
            return Cells.of(self.require_corpus(""), self.division, self.min_count)

    def require_corpus(self, work: str) -> Corpus:
        if self.corpus is None:
            raise InputError(
                f"{work} needs the study's texts. Give them to `read_study` as `corpus`."
            )
        return self.corpus

    def divided(self, division: Division) -> Self:
        if not division.given:
            return self
        corpus = self.require_corpus(f"Changing `{next(iter(division.given))}`")
        division = self.division.updated(division)
        return self.with_cells(Cells.of(corpus, division, self.min_count), division)

    def with_cells(self, cells: Cells, division: Division) -> Self:
        settings, ids = self.settings, word_ids(cells.corpus)
        resampling = Resampling(
            INFLUENCE, settings["replicates"], settings["checks"], cells.is_clustered
        )
        kept = np.array([ids[word] for word in self.words], np.int64)
        laid = self.laid_out(cells, division, kept, self.not_kept, settings, resampling)
        # A check still serves wherever a new cell has the very documents of an old one.
        places = {own.tobytes(): cell for cell, own in enumerate(laid.documents)}
        places = places if cells.kinds is None else {}
        moved = [places.get(self.documents[cell].tobytes(), -1) for cell in self.check_table.cell]
        table = self.check_table.assign(cell=np.array(moved, np.int64))
        anew: dict[str, Any] = {
            "division": laid.division,
            "shares": laid.shares,
            "check_table": table,
            "saved": None,
            "laid": cells,
        }
        divided = replace(self, **laid.tallied, **anew)
        if isinstance(self.sums, CorpusSums):
            vars(divided)["sums"] = self.sums.divided(laid.documents, cells.weights, laid.shares)
        return divided

    def whole_embedding(self, fit: int = 0) -> Embedding:
        return Embedding(self.vectors[fit], self.words, counts=self.totals)

    def embeddings(self, cells: Sequence[int], near: str | None = None) -> dict[int, Embedding]:
        if near is None:
            return self.solved(cells, np.arange(len(self.words)))
        # The word's neighbours in a cell are sought among the words whose vectors in the whole
        # corpus are nearest to its own there.
        units, places = unit_rows(self.vectors[0]), self.places_of([near] * (near in self.places))
        for cell, own in (found := self.solved(cells, places)).items():
            present = np.flatnonzero(self.counts_in(cell) >= self.min_count)
            with one_blas_thread():
                distances = -units[present] @ own.vectors[0]
            places = np.union1d(places, present[np.argsort(distances, kind="stable")[:_CANDIDATES]])
        return self.solved(list(found), places)

    def solved(
        self, cells: Sequence[int], places: Integers, progress: bool = True
    ) -> dict[int, Embedding]:
        """Each cell's embedding of those of the words at `places` that it has, by the first fit."""
        found: dict[int, list[tuple[Integers, Array]]] = {cell: [] for cell in cells}
        for words in self._batches(places, progress):
            for cell, own in found.items():
                chosen, vectors = words.solved(cell)
                own += [(words.places[chosen], vectors)] * bool(len(chosen))
        joined = {
            cell: map(np.concatenate, zip(*own, strict=True)) for cell, own in found.items() if own
        }
        return {cell: self.as_embedding(cell, *own) for cell, own in joined.items()}

    def ends(self, first: int, last: int, words: Sequence[str], progress: bool) -> Ends:
        """One linear step for all, so that the real periods and the shuffled are treated alike."""
        cells, parts = [first, last], []
        for own in self._batches(self.places_of(words), progress):
            random = np.random.default_rng(self.settings["seed"])
            parts.append((own.vectors[0] + own.dealt(cells, random)).astype(np.float32))
        real, *shuffled = np.concatenate(parts, axis=2)
        return Ends(list(real), list(map(list, shuffled)), share_axes=True)

    def _batches(self, places: Integers, progress: bool) -> Iterator[Words]:
        with progress_bar("Solving", "words", progress, len(places)) as bar, one_blas_thread():
            for first in range(0, len(places), WORDS_AT_ONCE):
                yield Words(self, own := places[first : first + WORDS_AT_ONCE], n_fits=1)
                bar.update(len(own))

    def description(self) -> tuple[str, float]:
        size = self.vectors.nbytes + self.contexts.nbytes + self.checks.description()[1]
        return f"a shared {self.settings['model']} fit", size

    def parts(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name) for name in ("shares", "vectors", "contexts", "totals")}
        return self.checks.parts() | arrays | {"division": self.division.given}

    def members(self, stands_alone: bool) -> Members:
        yield from self.checks.members(stands_alone)
        if stands_alone:
            cells = np.flatnonzero(self.has_text).tolist()
            wanted = {cell: self.counts_in(cell) >= self.min_count for cell in cells}
            wanted[WHOLE] = np.ones(len(self.words), bool)
            with progress_bar("Saving", "words", True, len(self.words)) as bar, one_blas_thread():
                yield from members_of(self.sums, wanted, self.vectors, self.contexts, bar.update)

    @classmethod
    def opened(cls, parts: Mapping[str, Any], archive: zipfile.ZipFile, source: str) -> Self:
        checks, vectors = SeparateFits.opened(parts, archive, source), parts["vectors"]
        n_fits, dim, n_words = checks.settings["n_fits"], checks.settings["dim"], len(checks.words)
        shapes = vectors.shape, parts["contexts"].shape[1:], parts["totals"].shape
        if (
            shapes != ((n_fits, n_words, dim), (n_fits, dim), (n_words,))
            or parts["shares"].min() < 0
        ):
            raise ValueError
        return cls(
            **checks.tallied,
            **{name: parts[name] for name in ("shares", "vectors", "contexts", "totals")},
            division=Division(**parts["division"]),
            check_table=checks.table,
            check_vectors=checks.vectors,
            saved=SavedSums(archive, source) if "negatives.npy" in archive.namelist() else None,
        )


def require_smooth(
    question: Question, targets: Array | None = None, groups: Vectors | None = None
) -> None:
    """A user's measure is tried on some vectors, since it does not say whether it has steps."""
    is_smooth = question.measure.is_smooth
    if is_smooth and targets is not None and groups is not None and len(targets):
        nudged = targets + np.random.default_rng(0).normal(0, 1e-6, targets.shape)
        known, side = np.ones(len(targets), bool), question.sides[0]
        one, other = (question.scores_of_rows(known, x, groups, side) for x in (targets, nudged))
        is_smooth = bool(np.mean(one == other) <= 0.5)
    if not is_smooth:
        raise InputError(
            f"The measure {question.request.measure_name} moves in steps, as ranks do, and the "
            "shared fit needs a smooth one. Train the study with `fit` set to separate."
        )


class Words:
    """Some of a study's words, ready to be solved in any cell."""

    def __init__(self, study: SharedFit, places: Integers, n_fits: int) -> None:
        self.places, self.vectors = places, study.vectors[:n_fits, places]
        self._sums, contexts = study.sums, study.contexts[:, :n_fits]
        self._has = study.counts[:, places].toarray() >= study.min_count
        self._read = self._sums.reader(places, self.vectors, contexts)
        self.whole = self._evidence(
            self._sums.blocks(WHOLE), *self._read(WHOLE, np.arange(len(places)))
        )
        self._in_cell = lru_cache(_CELLS_HELD)(self._read_cell)
        self.solvers = [
            Solver(self.vectors[fit], contexts[:, fit], self._sums.negatives, whole)
            for fit, whole in enumerate(self.whole)
        ]

    @staticmethod
    def _evidence(blocks: Blocks, sums: Array, weights: Array) -> list[Evidence]:
        return [Evidence(x, weights, blocks.counts, blocks.kept) for x in np.moveaxis(sums, 2, 0)]

    def _read_cell(self, cell: int) -> tuple[Integers, Blocks, list[Evidence]]:
        """Return the words that the cell has, its blocks, and each fit's evidence."""
        chosen, blocks = np.flatnonzero(self._has[cell]), self._sums.blocks(cell)
        sums, weights = self._read(cell, chosen)
        is_near = weights.any(axis=1)  # a word that always stands alone has no neighbours
        return chosen[is_near], blocks, self._evidence(blocks, sums[is_near], weights[is_near])

    def solved(self, cell: int) -> tuple[Integers, Array]:
        chosen, blocks, (evidence, *_) = self._in_cell(cell)
        return chosen, self.solvers[0].solved(chosen, evidence.of_blocks(blocks.ways == 0))

    def estimated(
        self, with_shares: Mapping[int, bool]
    ) -> Iterator[tuple[Integers, list[Solution]]]:
        """For each of these cells. The solutions' shifts are in the order of the cell's blocks."""

        def solve(cell: int, fit: int, advance: Advance) -> Solution:
            chosen, blocks, evidence = read[cell]
            ways = range(blocks.ways.max() + 1 if with_shares[cell] else 1)
            runs, *shares = (evidence[fit].of_blocks(blocks.ways == x) for x in ways)
            return self.solvers[fit].estimated(chosen, runs, shares)

        cells, n_fits, run = list(with_shares), len(self.solvers), current_executor().run.quiet()
        for first in range(0, len(cells), _CELLS_AT_ONCE):
            read = {x: self._in_cell(x) for x in cells[first : first + _CELLS_AT_ONCE]}
            tasks = [partial(solve, cell, fit) for cell in read for fit in range(n_fits)]
            solutions = run(tasks, "", "", None)
            for at, (chosen, _, _) in enumerate(read.values()):
                yield chosen, solutions[at * n_fits : (at + 1) * n_fits]

    def release(self) -> None:
        """Free the cells' sums, once no more will be solved."""
        self._in_cell.cache_clear()

    def moves_of_uses(self, word: int, n_uses: float, sums: Array, weights: Array) -> Array:
        """Fit, use, dimension -> the word's move, were all its uses like this one."""
        usual = self.whole[0].weights[word, 0] / n_uses
        moves = [
            solver.response(word, sums[:, fit] - weights[:, None] * whole.means[word])
            for fit, (solver, whole) in enumerate(zip(self.solvers, self.whole, strict=True))
        ]
        return np.asarray(np.array(moves) / max(usual, 1e-30))

    def dealt(self, cells: Sequence[int], random: Generator) -> Array:
        """Dealing, cell, word, dimension -> the first fit's move from the whole corpus's vector.

        The first dealing is the real one. In the others, the cells' shares are dealt among them at
        random, so that each keeps about its size.
        """
        parts = []
        for cell in cells:
            chosen, blocks, (evidence, *_) = self._in_cell(cell)
            own = evidence.of_blocks(blocks.ways == 1)
            sums = np.zeros((len(self.places), *own.sums.shape[1:]), np.float32)
            weights = np.zeros(sums.shape[:2])
            sums[chosen], weights[chosen] = own.sums, own.weights
            parts.append(own._replace(sums=sums, weights=weights))
        sums, weights, counts, kept = (
            np.concatenate(x, axis)
            for x, axis in zip(zip(*parts, strict=True), (1, 1, 0, 0), strict=True)
        )
        owners = [np.repeat(np.arange(len(cells)), [len(x.kept) for x in parts])]
        sizes = np.bincount(owners[0], kept)
        owners += [_dealt_by_size(kept, sizes, random) for _ in range(SHUFFLES)]
        members = np.concatenate([x == np.arange(len(cells))[:, None] for x in owners]).astype(
            np.float32
        )
        totals = weights @ members.T
        means = members @ sums / np.maximum(totals, 1e-30)[..., None]
        rates = members @ counts / np.maximum(members @ kept, 1e-30)[:, None]
        moves = (
            self.solvers[0].one_step(np.arange(len(means)), means, rates) * (totals > 0)[..., None]
        )
        return np.asarray(np.moveaxis(moves, 1, 0).reshape(len(owners), len(cells), len(means), -1))


def _dealt_by_size(sizes: Array, wanted: Array, random: Generator) -> Integers:
    """Return each block's cell. Every cell gets at least one."""
    order, owners = random.permutation(len(sizes)), np.zeros(len(sizes), np.int64)
    for cell, size in enumerate(wanted):
        free = order[: len(order) - (len(wanted) - 1 - cell)]
        n = int(np.abs(np.cumsum(sizes[free]) - size).argmin()) + 1
        owners[order], order = cell, order[n:]
    return owners
