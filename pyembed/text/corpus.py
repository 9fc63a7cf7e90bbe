"""Tokenised documents."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import whole_number
from pyembed._errors import InputError, counted


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents as integer ids in one flat array. Make one with `read_corpus` or `as_corpus`.

    Attributes
    ----------
    words : tuple of str
        Each distinct word, in order of first use.
    ids : array of int32, shape (n_tokens,)
        Every token's place in `words`.
    offsets : array of int64, shape (n_documents + 1,)
        Document i is ``ids[offsets[i]:offsets[i + 1]]``.
    years : array of float64, shape (n_documents,)
        Each document's year, or NaN.
    metadata : DataFrame
        One row a document: every column of the source but the text.
    """

    words: tuple[str, ...]
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    years: NDArray[np.float64]
    metadata: pd.DataFrame

    def __post_init__(self) -> None:
        # Kernels index with these arrays unchecked, so they are checked here and then locked.
        for name, dtype in (("ids", np.int32), ("offsets", np.int64), ("years", np.float64)):
            array = np.ascontiguousarray(getattr(self, name), dtype)
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        ids, offsets = self.ids, self.offsets
        if not (
            len(offsets) == len(self.years) + 1
            and (offsets[0], offsets[-1]) == (0, len(ids))
            and (np.diff(offsets) >= 0).all()
            and (len(ids) == 0 or 0 <= ids.min() <= ids.max() < len(self.words))
        ):
            raise InputError(
                "This corpus's words, ids, offsets and years do not fit together. "
                "Make it again with `read_corpus` or `as_corpus`."
            )

    @property
    def n_documents(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_tokens(self) -> int:
        return len(self.ids)

    def tokens(self, document: int) -> list[str]:
        """Return the words of one document. The first document is 0."""
        index = whole_number(document, "document", -self.n_documents, self.n_documents - 1)
        index %= self.n_documents
        ids = self.ids[self.offsets[index] : self.offsets[index + 1]]
        return [self.words[word] for word in ids.tolist()]

    def __len__(self) -> int:
        return self.n_documents

    def __repr__(self) -> str:
        dated = self.years[~np.isnan(self.years)]
        span = f", {dated.min():.0f} to {dated.max():.0f}" if len(dated) else ""
        return (
            f"<Corpus: {counted(self.n_documents, 'document')}, {counted(self.n_tokens, 'token')}, "
            f"{counted(len(self.words), 'distinct word')}{span}>"
        )
