"""Texts or token lists to integer ids, with no Python object per token."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyembed._checks import flag, strings
from pyembed._errors import InputError
from pyembed._spelling import APOSTROPHES, SOFT_HYPHEN, standard_spelling

Document = str | Sequence[str]

# These join the letters on either side, and are punctuation anywhere else. The last two are the
# zero-width joiners of Persian and Indic scripts.
_JOINERS = APOSTROPHES + SOFT_HYPHEN + "_\u200c\u200d"
# Marks count as letters, or Devanagari's vowel signs would split its words. Variation selectors
# are marks too, but belong to emoji.
_SEPARATOR = rf"[^\pL\pM\p{{Nd}}{_JOINERS}]+|[\x{{FE00}}-\x{{FE0F}}]|[{APOSTROPHES}_]{{2,}}"

_BATCH_CHARACTERS = 2**23
_SKIPPED = -1


class Tokeniser:
    """Gives ids to words in order of first use, over any number of calls to `add`."""

    def __init__(self, lowercase: bool, stop_words: Iterable[str] | None) -> None:
        self._lowercase = flag(lowercase, "lowercase")
        stopped = [] if stop_words is None else strings(stop_words, "stop_words")
        if isinstance(stop_words, str) and stop_words.lower() in ("english", "en"):
            raise InputError("`stop_words` takes the words themselves, not a language's name.")
        self._stop_words = {standard_spelling(word, lowercase=True) for word in stopped}
        self._id_of_word: dict[str, int] = {}
        self._ids: list[NDArray[np.int32]] = []
        self._lengths: list[NDArray[np.int64]] = []

    def add(self, documents: Iterable[Document]) -> None:
        for batch in _batches(documents):
            if isinstance(batch[0], str):
                ids, ends = self._split_texts(batch)
            else:
                tokens = pa.array(batch, pa.large_list(pa.large_string()))
                ids, ends = self._look_up(tokens, trim=False)
            self._ids.append(ids)
            self._lengths.append(np.diff(ends))

    def finish(self) -> tuple[tuple[str, ...], NDArray[np.int32], NDArray[np.int64]]:
        """Return the words, the ids and the documents' offsets."""
        pa.default_memory_pool().release_unused()
        ids = np.concatenate([np.empty(0, np.int32), *self._ids])
        offsets = np.cumsum(np.concatenate([[0], *self._lengths]), dtype=np.int64)
        return tuple(self._id_of_word), ids, offsets

    def _split_texts(self, texts: list[Any]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        # Splitting at spaces is cheap, so the Unicode pattern need only see each distinct chunk.
        chunks = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
        distinct = chunks.flatten().dictionary_encode()
        words = pc.split_pattern_regex(distinct.dictionary, _SEPARATOR)
        ids, ends = self._look_up(words, trim=True)
        expanded = pa.LargeListArray.from_arrays(ends, ids).take(distinct.indices)
        document_ends = expanded.offsets.to_numpy()[chunks.offsets.to_numpy()]
        return expanded.flatten().to_numpy().copy(), document_ends

    def _look_up(self, lists: Any, trim: bool) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Turn Arrow lists of words into ids and offsets, leaving out those that are skipped."""
        distinct = lists.flatten().fill_null("").dictionary_encode()
        spellings = distinct.dictionary
        if trim:
            spellings = pc.utf8_trim(spellings, _JOINERS)
        known = np.fromiter(map(self._id, spellings.to_pylist()), np.int32, len(spellings))
        ids = known[distinct.indices.to_numpy()]
        kept = ids != _SKIPPED
        kept_before = np.concatenate([[0], np.cumsum(kept)])
        return ids[kept], kept_before[lists.offsets.to_numpy()]

    def _id(self, spelling: str) -> int:
        word = standard_spelling(spelling, self._lowercase)
        if not word or word.isspace() or (self._stop_words and word.lower() in self._stop_words):
            return _SKIPPED
        return self._id_of_word.setdefault(word, len(self._id_of_word))


def _batches(documents: Iterable[Document]) -> Iterator[list[Any]]:
    batch: list[Any] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += 1 + len(document) * (1 if isinstance(document, str) else 6)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
