"""What a trained study offers, whether its cells have one fit in common or fits of their own."""

from __future__ import annotations

import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pyembed.study.cells import Division
from pyembed.study.tally import Tally
from pyembed.vectors.embedding import Embedding

Members = Iterator[tuple[str, NDArray[Any]]]  # of a saved study: arrays too many to hold at once


class Ends(NamedTuple):
    """Some words' vectors in two cells. A word that a fit lacks has a row of zeros."""

    real: Sequence[NDArray[np.floating]]  # first and last
    shuffled: Sequence[Sequence[NDArray[np.floating]]]  # the same, with the text dealt at random
    share_axes: bool  # or else each pair must be aligned


@dataclass(frozen=True, eq=False, repr=False)
class Fits(Tally, ABC):
    @property
    @abstractmethod
    def n_fits(self) -> int: ...

    @abstractmethod
    def divided(self, division: Division) -> Self:
        """Return the study with other periods, subgroups or clusters, or say why that cannot be."""

    @abstractmethod
    def embeddings(self, cells: Sequence[int], near: str | None = None) -> dict[int, Embedding]:
        """Each cell's words. With `near`, only those near that word in the cells that have it."""

    @abstractmethod
    def ends(self, first: int, last: int, words: Sequence[str], progress: bool) -> Ends: ...

    @abstractmethod
    def description(self) -> tuple[str, float]:
        """Return what was trained, in a few words, and the bytes of its vectors."""

    @abstractmethod
    def members(self, stands_alone: bool) -> Members:
        """`stands_alone` asks for all that is needed to score words without the corpus."""

    @classmethod
    @abstractmethod
    def opened(cls, parts: Mapping[str, Any], archive: zipfile.ZipFile, source: str) -> Self: ...

    def as_embedding(self, cell: int, places: NDArray[Any], vectors: NDArray[Any]) -> Embedding:
        counts = self.counts_in(cell)[places]
        order = np.argsort(-counts, kind="stable")
        words = [self.words[place] for place in places[order].tolist()]
        settings = {"model": self.settings["model"], "period": self.periods.period[cell]}
        return Embedding(vectors[order], words, counts=counts[order], settings=settings)
