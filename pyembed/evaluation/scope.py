"""The part of an embedding that an evaluation may use."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._checks import flag, whole_number
from pyembed._spelling import standard_spelling
from pyembed.vectors.embedding import require_embedding, unit_rows

LIMIT = 300_000  # as in gensim


class Scope:
    def __init__(self, embedding: Any, limit: Any, ignore_case: Any) -> None:
        self._embedding = require_embedding(embedding)
        self._ignore_case = flag(ignore_case, "ignore_case")
        words = self._embedding.words[: None if limit is None else whole_number(limit, "limit")]
        usable = np.asarray(self._embedding.vectors[: len(words)].any(axis=1))
        self._rows: dict[str, int] = {}
        # Each row's commonest spelling that counts as the same word; -1 for a row of zeros.
        self.owners = np.array(
            [
                self._rows.setdefault(self._key(word), row) if usable[row] else -1
                for row, word in enumerate(words)
            ]
        )

    def row(self, word: str) -> int:
        """Return a word's row, or -1."""
        return self._rows.get(self._key(word), -1)

    def units(self, rows: Any) -> NDArray[np.float64]:
        return unit_rows(self._embedding.vectors[rows])

    def _key(self, word: str) -> str:
        return standard_spelling(word, self._ignore_case)
