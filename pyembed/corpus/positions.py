"""Where some words stand, by a store's index or else by reading the tokens."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pyembed.corpus.corpus import Corpus
from pyembed.corpus.originals import Integers
from pyembed.corpus.ranges import joined_ranges
from pyembed.corpus.vocabulary import Documents, runs_by_document
from pyembed.kernels.positions import find_positions

# More would fill the memory. Words that common are on most pages of the file in any case.
MOST_LOOKED_UP = 2**23
_TOKENS_AT_ONCE = 2**21


class Positions:
    """Of the distinct words with these `ids`. Both ways give the same uses in the same order."""

    def __init__(self, corpus: Corpus, ids: Integers) -> None:
        self._corpus, self.ids, store = corpus, ids, corpus.store
        self._known = None if store is None else store.positions_of(ids, MOST_LOOKED_UP)

    @cached_property
    def _is_asked(self) -> np.ndarray:
        is_asked = np.zeros(len(self._corpus.words), np.uint8)
        is_asked[self.ids] = 1
        return is_asked

    def within(self, documents: Documents) -> Iterator[tuple[Integers, Integers]]:
        """Yield, a part at a time, each use's place among `documents` and in `token_ids`."""
        room = np.empty(_TOKENS_AT_ONCE + 1, np.int64)
        for own, pieces in runs_by_document(self._corpus, documents, _TOKENS_AT_ONCE):
            if self._known is None:
                ends = np.empty(len(pieces), np.int64)
                find_positions(self._corpus.token_ids, pieces, self._is_asked, room, ends)
                sizes, positions = np.diff(ends, prepend=0), room[: ends[-1]].copy()
            else:
                starts, ends = np.searchsorted(self._known, pieces[:, 1:3]).T
                sizes = ends - starts
                positions = self._known[joined_ranges(starts, sizes)]
            yield np.repeat(np.arange(own.start, own.stop), sizes), positions
