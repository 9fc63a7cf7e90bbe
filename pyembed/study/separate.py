"""A study whose cells have fits of their own: one of the whole cell, and many of parts of it."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._archive import read_array, reporting_damage
from pyembed._errors import InputError, counted
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.vocabulary import count_tokens, word_counts
from pyembed.study.cells import Division
from pyembed.study.fits import Ends, Fits, Members
from pyembed.study.resampling import Purpose
from pyembed.study.tally import Flags, Tally
from pyembed.vectors.embedding import Embedding

FIT_COLUMNS = ["purpose", "cell", "number", "cut_to", "n_words", "dim"]
FitVectors = tuple[NDArray[np.int32], NDArray[np.float32]]  # places in `words`, rising; their rows
Reader = Callable[[int], tuple[Flags, Any]]  # a fit -> which words it has, and their vectors


def untrained(fit: int) -> FitVectors:
    raise IndexError(fit)


@dataclass(frozen=True, eq=False, repr=False)
class SeparateFits(Fits):
    table: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=FIT_COLUMNS))
    vectors: Callable[[int], FitVectors] = untrained

    @property
    def n_fits(self) -> int:
        return len(self.table)

    def divided(self, division: Division) -> Self:
        for name in division.given:
            raise InputError(
                f"This study has separate fits for each period, so leave out `{name}`. To change "
                "that, give it to `train_study`."
            )
        return self

    def is_of(self, corpus: Corpus) -> bool:
        """The checksum of a subset depends on the order of its words, so its counts serve too."""
        if super().is_of(corpus):
            return True
        places = pd.Index(corpus.words).get_indexer(pd.Index(self.words))
        return bool((places >= 0).all()) and all(
            documents.max(initial=0) < len(corpus)
            and count_tokens(corpus, documents) == self.periods.n_tokens[cell]
            and (word_counts(corpus, documents)[places] == self.counts[[cell]].toarray()).all()
            for cell, documents in enumerate(self.documents)
        )

    def has(self, words: Sequence[str]) -> Flags:
        has = super().has(words)
        if self._has_whole_fits:
            places = self.places_of(words)
            for cell in range(len(has)):
                whole = self.fits_of(cell, Purpose.WHOLE)
                has[cell] &= bool(whole) and np.isin(places, self.vectors(whole[0])[0])
        return has

    @property
    def has_text(self) -> Flags:
        if not self._has_whole_fits:
            return super().has_text
        return np.array([bool(self.fits_of(x, Purpose.WHOLE)) for x in range(len(self.periods))])

    @property
    def _has_whole_fits(self) -> bool:
        """Not before training, and not as the shared fit's check."""
        return bool((self.table.purpose == Purpose.WHOLE).any())

    def fits_of(self, cell: int, purpose: Purpose) -> list[int]:
        """Without those that had too little text."""
        return self._fits_by_cell.get((cell, purpose), [])

    @cached_property
    def _fits_by_cell(self) -> dict[Any, list[int]]:
        groups = self.table[self.table.n_words > 0].groupby(["cell", "purpose"]).groups
        return {key: rows.tolist() for key, rows in groups.items()}

    def reader(self, words: Sequence[str]) -> Reader:
        places = self.places_of(words)

        def read(fit: int) -> tuple[Flags, Any]:
            own, vectors = self.vectors(fit)
            has = np.isin(places, own)
            return has, vectors[np.searchsorted(own, places[has])]

        return read

    def embedding(self, fit: int) -> Embedding:
        return self.as_embedding(int(self.table.cell[fit]), *self.vectors(fit))

    def embeddings(self, cells: Sequence[int], near: str | None = None) -> dict[int, Embedding]:
        return {cell: self.embedding(self.fits_of(cell, Purpose.WHOLE)[0]) for cell in cells}

    def ends(self, first: int, last: int, words: Sequence[str], progress: bool) -> Ends:
        read = self.reader(words)

        def pairs(purpose: Purpose) -> list[list[NDArray[np.float32]]]:
            fits = zip(self.fits_of(first, purpose), self.fits_of(last, purpose), strict=False)
            return [[with_zeros(*read(fit)) for fit in pair] for pair in fits]

        return Ends(pairs(Purpose.WHOLE)[0], pairs(Purpose.SHUFFLE), share_axes=False)

    def description(self) -> tuple[str, float]:
        size = 4 * (self.table.n_words * (self.table.dim + 1)).sum()
        return counted(len(self.table), f"{self.settings['model']} fit"), float(size)

    def parts(self) -> dict[str, Any]:
        return super().parts() | {"fits": self.table.to_numpy(np.int64)}

    def members(self, stands_alone: bool) -> Members:
        for fit in range(len(self.table)):
            yield from zip((f"words/{fit}", f"vectors/{fit}"), self.vectors(fit), strict=True)

    @classmethod
    def opened(cls, parts: Mapping[str, Any], archive: zipfile.ZipFile, source: str) -> Self:
        tally, table = Tally.from_parts(parts), pd.DataFrame(parts["fits"], columns=FIT_COLUMNS)
        if not table.cell.between(0, len(tally.periods) - 1).all():
            raise ValueError

        def vectors_of_fit(fit: int) -> FitVectors:
            with reporting_damage(source, advice=""):
                places, vectors = (read_array(archive, f"{x}/{fit}") for x in ("words", "vectors"))
                is_ordered = (np.diff(places, prepend=-1, append=len(tally.words)) > 0).all()
                if not is_ordered or vectors.shape != (len(places), table.dim[fit]):
                    raise ValueError
            return places, vectors

        return cls(**tally.tallied, table=table, vectors=vectors_of_fit)


def with_zeros(has: Flags, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Give a row to every word, also to those that the fit lacks."""
    rows = np.zeros((len(has), vectors.shape[1]), np.float32)
    rows[has] = vectors
    return rows
