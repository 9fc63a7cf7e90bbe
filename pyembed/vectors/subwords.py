"""fastText's vectors of character n-grams."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed._checks import whole_number
from pyembed._errors import InputError
from pyembed._limits import MAX_NGRAM
from pyembed.kernels.ngrams import hash_ngrams


class Hashing(NamedTuple):
    min_n: int
    max_n: int
    buckets: int

    def of(
        self, words: Sequence[str], encoding: str = "utf-8"
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Return (bounds, buckets): word i's are ``buckets[bounds[i]:bounds[i + 1]]``."""
        marked = [f"<{word}>".encode(encoding, "replace") for word in words]
        text = np.frombuffer(b"".join(marked), np.int8)
        ends = np.cumsum([len(word) for word in marked], dtype=np.int64)
        bounds = np.zeros(len(words) + 1, np.int64)
        buckets = np.empty(len(text) * max(self.max_n - max(self.min_n, 1) + 1, 0), np.int32)
        if len(buckets) and self.buckets:
            hash_ngrams(text, ends, self.min_n, self.max_n, self.buckets, bounds, buckets)
        return bounds, buckets[: bounds[-1]]


@dataclass(frozen=True, eq=False)
class Subwords:
    """The vectors of the buckets that were trained. Keeping only those saves most of the room."""

    hashing: Hashing
    trained: NDArray[np.int32]  # sorted
    vectors: NDArray[np.float32]

    def __post_init__(self) -> None:
        # These may come from a file, and the kernel that hashes checks nothing.
        limits = MAX_NGRAM, MAX_NGRAM, 2**31 - 1
        numbers = zip(self.hashing, Hashing._fields, (0, 1, 1), limits, strict=True)
        object.__setattr__(self, "hashing", Hashing(*starmap(whole_number, numbers)))
        if not (self.vectors.ndim == 2 and self.trained.shape == self.vectors.shape[:1] != (0,)):
            raise InputError("The n-grams do not fit their vectors. Copy or train them again.")

    def vector(self, word: str) -> NDArray[np.float32] | None:
        """Return the mean of a word's n-grams, those never trained counting as zero."""
        _, buckets = self.hashing.of([word])
        rows = np.minimum(np.searchsorted(self.trained, buckets), len(self.trained) - 1)
        rows = rows[self.trained[rows] == buckets]
        if not len(rows):
            return None
        total = self.vectors[rows].sum(axis=0, dtype=np.float64)
        return np.asarray(total / len(buckets), np.float32)
