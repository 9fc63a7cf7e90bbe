"""The documents' texts as they were read, and what ties the tokens to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class HeldTexts:
    texts: NDArray[np.object_]

    @classmethod
    def of(cls, texts: Sequence[str]) -> HeldTexts:
        return cls(np.fromiter(texts, object, len(texts)))

    def __getitem__(self, row: int) -> str:
        return str(self.texts[row])

    def take(self, rows: Integers, characters: Integers | None = None) -> HeldTexts:
        """`characters` has each new document's start and end in its row's text."""
        if characters is None:
            return HeldTexts(self.texts[rows])
        return self.of([x[a:b] for x, (a, b) in zip(self.texts[rows], characters, strict=True)])


@dataclass(frozen=True, eq=False)
class StoredTexts:
    store: Any
    bounds: Integers  # document -> its first byte and its end

    def __getitem__(self, row: int) -> str:
        return bytes(self.store.text[slice(*self.bounds[row])]).decode()

    def take(self, rows: Integers, characters: Integers | None = None) -> StoredTexts:
        """The parts of a row that is cut come together, in order, and cover its text."""
        bounds = self.bounds[rows]
        if characters is not None:
            for row, grouped in groupby(range(len(rows)), rows.__getitem__):
                if len(own := list(grouped)) > 1:
                    text = self[row]
                    sizes = [len(text[a:b].encode()) for a, b in characters[own]]
                    edges = self.bounds[row, 0] + np.cumsum([0, *sizes])
                    bounds[own] = np.column_stack([edges[:-1], edges[1:]])
        return StoredTexts(self.store, bounds)


@dataclass(frozen=True, eq=False)
class Originals:
    """Without `spans`, splitting a text again gives the corpus's tokens, one for one.

    Otherwise each token has a start and an end: in characters if the tokens came from elsewhere, or
    in the tokens of that second split if phrases were joined.
    """

    texts: HeldTexts | StoredTexts
    spans: Any = None  # indexed like the corpus's `token_ids`
    in_characters: bool = True
    shifts: Integers | None = (
        None  # document -> what its spans start from, if it is part of another
    )
