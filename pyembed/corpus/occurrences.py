"""Where words, phrases and patterns occur."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyembed._errors import UnknownWordError
from pyembed.corpus.base import ids_at
from pyembed.corpus.content import text_hashes, word_ids
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.originals import Integers
from pyembed.corpus.positions import Positions
from pyembed.corpus.vocabulary import total_counts
from pyembed.wordlists.patterns import Speller, phrase_parts, pooled_parts

Slots = list[list[int]]  # for each token of a phrase, the words that may stand there


class Uses(NamedTuple):
    """Runs of tokens, in the corpus's order."""

    starts: Integers
    ends: Integers

    def take(self, which: object) -> Uses:
        return Uses(self.starts[which], self.ends[which])  # type: ignore[call-overload]


class Finder:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._places = word_ids(corpus)
        self.speller = Speller([self._places], corpus.rules)

    def uses(self, lists: Iterable[Sequence[str]], most: int | None = None) -> Iterator[Uses]:
        """Yield the uses of each list's items, from at most one pass over the tokens.

        Where a list's uses overlap, the one that starts first counts, and then the longest.
        A word with over `most` uses is sought in so few documents that about as many are found.
        """
        slots = [[each for item in items for each in self.slots(item)] for items in lists]
        words = [word for own in slots for each in own for word in each[0]]
        positions = self._positions(np.unique(np.array(words, np.int64)), most)
        firsts = ids_at(self.corpus, positions)
        for own in slots:
            singles = [word for each in own if len(each) == 1 for word in each[0]]
            parts = [
                self._followed(positions[np.isin(firsts, each[0])], each)
                for each in [[singles], *(each for each in own if len(each) > 1)]
            ]
            yield _without_overlaps(Uses(*map(np.concatenate, zip(*parts, strict=True))))

    def _positions(self, words: Integers, most: int | None) -> Integers:
        corpus, found = self.corpus, [np.zeros(0, np.int64)]
        every = np.arange(len(corpus) if len(words) else 0)
        for documents, positions in Positions(corpus, words).within(every):
            if most is not None:
                one_in = -(-total_counts(corpus)[corpus.token_ids[positions]] // most)
                is_kept = text_hashes(corpus)[documents] % one_in.clip(min=1).astype(np.uint64) == 0
                documents, positions = documents[is_kept], positions[is_kept]
            found.append(positions + corpus.offsets[documents] - corpus.starts[documents])
        return np.concatenate(found)

    def slots(self, item: str) -> list[Slots]:
        """The ways in which an item can stand in the text. A phrase may also have been joined."""
        if not self.speller.knows(self.speller(item)) and (parts := pooled_parts(item)):
            return [each for part in parts for each in self.slots(part)]
        ways = [[self._ids(item)]]
        if len(parts := phrase_parts(item)) > 1:
            ways.append([self._ids(part) for part in parts])
        return [each for each in ways if all(each)]

    def runs(self, uses: Uses) -> list[tuple[str, ...]]:
        """The words of each use."""
        lengths, words = uses.ends - uses.starts, self.corpus.words
        found: list[tuple[str, ...]] = [()] * len(lengths)
        for step in range(lengths.max(initial=0)):
            longer = np.flatnonzero(lengths > step)
            ids = ids_at(self.corpus, uses.starts[longer] + step)
            for use, word in zip(longer.tolist(), ids.tolist(), strict=True):
                found[use] += (words[word],)
        return found

    def _ids(self, item: str) -> list[int]:
        return [self._places[word] for word in self.speller.words([item]) if word in self._places]

    def _followed(self, starts: Integers, slots: Slots) -> Uses:
        if len(slots) > 1:
            closings = self.corpus.offsets[documents_at(self.corpus, starts) + 1]
            starts = starts[starts + len(slots) <= closings]
        for step, words in enumerate(slots[1:], start=1):
            starts = starts[np.isin(ids_at(self.corpus, starts + step), words)]
        return Uses(starts, starts + len(slots))


def _without_overlaps(uses: Uses) -> Uses:
    uses = uses.take(np.lexsort((-uses.ends, uses.starts)))
    is_kept = np.append(True, uses.starts[1:] >= np.maximum.accumulate(uses.ends)[:-1])
    end = 0
    for use in np.flatnonzero(~is_kept).tolist():  # its rival may itself have lost
        end = uses.ends[use - 1] if is_kept[use - 1] else end
        is_kept[use] = uses.starts[use] >= end
    return uses.take(is_kept[: len(uses.starts)])


def uses_of(corpus: Corpus, items: Sequence[str]) -> Uses:
    """As `Finder.uses`, but an item that is not there is an error."""
    finder = Finder(corpus)
    items = [item if finder.slots(item) else item.lower() for item in items]
    *each, together = finder.uses([*([item] for item in items), items])
    for item, uses in zip(items, each, strict=True):
        if not len(uses.starts):
            raise UnknownWordError(f"{item!r} is not in the corpus.{finder.speller.hint(item)}")
    return together


def documents_at(corpus: Corpus, positions: Integers) -> Integers:
    return np.searchsorted(corpus.offsets, positions, side="right") - 1
