"""Texts or token lists to integer ids, with no Python object per token."""

from __future__ import annotations

import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise, repeat
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pyembed._checks import check_words
from pyembed._errors import InputError
from pyembed.corpus.originals import HeldTexts, Originals
from pyembed.corpus.store_writing import StoreWriter
from pyembed.tokenising.detection import Detector
from pyembed.tokenising.language import OwnTokeniser, Rules
from pyembed.tokenising.splitting import (
    Split,
    Tagged,
    cuts,
    segmented,
    split_by,
    split_lists,
    split_texts,
)

Document = str | Tagged | Sequence[str]

_BATCH_CHARACTERS = 2**22
_SKIPPED, _UNSEEN = -1, -2


class _Batch(NamedTuple):
    documents: list[Any]
    goes_on: bool  # whether it is more of a long text that the batch before began


class Tokeniser:
    """Gives ids to words in order of first use, however many threads split the texts."""

    def __init__(
        self,
        rules: Rules,
        threads: int = 1,
        keep_text: bool = False,
        own: OwnTokeniser | None = None,
        store: StoreWriter | None = None,
    ) -> None:
        self.rules, self.detector = rules, Detector()
        self._threads, self._keep_text, self._own, self._store = threads, keep_text, own, store
        self._ids: IO[bytes] = io.BytesIO() if store is None else store.tokens
        self._spans: IO[bytes] = io.BytesIO() if store is None else store.spans
        self._texts: list[str] = []
        self._id_of_word: dict[str, int] = {}
        # A word is its own spelling, but a stem or lemma may be the spelling of another.
        self._id_of_spelling = self._id_of_word if rules.forms == "words" else {}
        self._lengths: list[NDArray[np.int64]] = []

    def add(self, documents: Iterable[Document], source: str = "The text") -> None:
        waiting: deque[tuple[Future[Split], _Batch]] = deque()
        with ThreadPoolExecutor(self._threads, thread_name_prefix="pyembed") as pool:
            for batch in _batches(map(self._prepared, documents)):
                waiting.append((pool.submit(self._split, batch.documents), batch))
                while waiting and (len(waiting) > self._threads or waiting[0][0].done()):
                    self._number(*waiting.popleft(), source)
            while waiting:
                self._number(*waiting.popleft(), source)

    def finish(self) -> tuple[tuple[str, ...], NDArray[np.int32], NDArray[np.int64]]:
        """Return the words, the ids and the documents' offsets."""
        pa.default_memory_pool().release_unused()
        offsets = np.cumsum(np.concatenate([[0], *self._lengths]), dtype=np.int64)
        ids: NDArray[np.int32] = np.empty(0, np.int32)
        if isinstance(self._ids, io.BytesIO):
            ids = np.frombuffer(self._ids.getvalue(), np.int32)
        elif offsets[-1]:
            ids = np.memmap(self._ids, np.int32, "r")
        return tuple(self._id_of_word), ids, offsets

    def originals(self) -> Originals | None:
        """Those that are held in memory."""
        if not (self._texts and isinstance(self._spans, io.BytesIO)):
            return None
        spans = np.frombuffer(self._spans.getvalue(), np.int32).reshape(-1, 2)
        return Originals(HeldTexts.of(self._texts), spans if len(spans) else None)

    def _prepared(self, document: Document) -> Document:
        if isinstance(document, str):
            if self._own is not None:
                document = split_by(self._own, document, self.rules)
            elif self.rules.is_unspaced:
                document = segmented(document, self.rules)
        elif self._own is not None:
            raise InputError("These documents are split already, so leave out `tokeniser`.")
        if self._keep_text and isinstance(document, str | Tagged):
            text = document if isinstance(document, str) else document.text
            (self._texts.append if self._store is None else self._store.add_text)(text)
        return document

    def _split(self, documents: list[Any]) -> Split:
        if isinstance(documents[0], str):
            return split_texts(documents, self.rules)
        return split_lists([x.tokens if isinstance(x, Tagged) else x for x in documents])

    def _number(self, split: Future[Split], batch: _Batch, source: str) -> None:
        spellings, tokens, ends, _ = split.result()
        words, first = spellings.to_pylist(), batch.documents[0]
        if isinstance(first, str) and self.rules.language is None:
            self.detector.add(split.result())
        known = np.fromiter(
            map(self._id_of_spelling.get, words, repeat(_UNSEEN)), np.int32, len(words)
        )
        places = np.flatnonzero(known == _UNSEEN)
        others = [words[place] for place in places.tolist()]
        check_words(others, source, len(self._id_of_word))
        are_lemmas = isinstance(first, Tagged) and first.has_lemmas
        known[places] = [self._id(spelling, are_lemmas) for spelling in others]
        ids = known[tokens]
        kept = ids != _SKIPPED
        lengths = np.diff(ends - np.searchsorted(np.flatnonzero(~kept), ends))
        if batch.goes_on:
            self._lengths[-1][-1] += lengths[0]
        else:
            self._lengths.append(lengths)
        self._ids.write(ids[kept].data)
        if self._keep_text and isinstance(first, Tagged):
            spans = np.array(list(chain.from_iterable(x.spans for x in batch.documents)), np.int32)
            self._spans.write(spans[kept].tobytes())

    def _id(self, spelling: str, is_lemma: bool) -> int:
        word = self.rules.spelled(spelling)
        if not word or word.isspace() or (self.rules.stop_words and not self.rules.keeps(word)):
            return _SKIPPED
        if self.rules.forms == "words":
            return self._id_of_word.setdefault(word, len(self._id_of_word))
        word = self.rules.word(spelling, is_lemma)
        self._id_of_spelling[spelling] = self._id_of_word.setdefault(word, len(self._id_of_word))
        return self._id_of_spelling[spelling]


def _batches(documents: Iterable[Document]) -> Iterator[_Batch]:
    batch: list[Any] = []
    size = 0
    for document in documents:
        if isinstance(document, str):
            length = len(document)
        else:
            length = 6 * len(document.tokens if isinstance(document, Tagged) else document)
        parts = _parts(document) if length > _BATCH_CHARACTERS else None
        batch.append(document if parts is None else next(parts))
        size += 1 + length
        if size >= _BATCH_CHARACTERS:
            yield _Batch(batch, False)
            yield from (_Batch([part], True) for part in parts or ())
            batch, size = [], 0
    if batch:
        yield _Batch(batch, False)


def _parts(document: Document) -> Iterator[Document]:
    if isinstance(document, Tagged):
        yield document
    elif isinstance(document, str):
        yield from (document[a:b] for a, b in pairwise(cuts(document, _BATCH_CHARACTERS)))
    else:
        for first in range(0, len(document), _BATCH_CHARACTERS):
            yield document[first : first + _BATCH_CHARACTERS]
