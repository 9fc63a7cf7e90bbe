"""Splitting texts into tokens, and finding where in its text a token stands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyembed._checks import strings
from pyembed._extras import require
from pyembed._spelling import APOSTROPHES, INVISIBLE
from pyembed.tokenising.cleaning import MAY_NEED_CLEANING, SAFE_CUT, Cleaned
from pyembed.tokenising.language import OwnTokeniser, Rules

Span = tuple[int, int]
NOWHERE = -1, -1

# These join the letters on either side, and are punctuation anywhere else. The last two are the
# zero-width joiners of Persian and Indic scripts.
_JOINERS = APOSTROPHES + INVISIBLE + "_\u200c\u200d"
_MIDDLE_DOT = "\u00b7"  # of Catalan's double l
_BLOCK_CHARACTERS = 1000
# ICU takes "she is", "his" and the like for one word, and more of them for he than for she, which
# would bias the pronouns' counts. Model-labelled.
_PRONOUN_AND_WORD = re.compile("[他她][不在想是有的来來到杀殺要說用所愛]|[爱愛管][他她]")
# ICU has the Thai for "man", but cuts "woman" in two.
_THAI_WOMAN = "ผู้หญิง"


class Split(NamedTuple):
    """A batch of documents in a numbering of its own."""

    spellings: Any  # an Arrow array
    tokens: NDArray[np.int32]
    ends: NDArray[np.int64]
    chunks: Split | None = None  # the same, cut at spaces alone


class Tagged(NamedTuple):
    """A text whose tokens come from its file or from another tokeniser."""

    text: str
    tokens: list[str]
    spans: list[Span]  # the characters of each token
    has_lemmas: bool = False


def split_lists(batch: list[Any]) -> Split:
    lists = pa.array(batch, pa.large_list(pa.large_string()))
    distinct = lists.flatten().fill_null("").dictionary_encode()
    return Split(distinct.dictionary, distinct.indices.to_numpy(), lists.offsets.to_numpy())


def split_texts(batch: list[str], rules: Rules) -> Split:
    texts = pa.array(batch, pa.large_string())
    if rules.clean and pc.any(flags := pc.match_substring_regex(texts, MAY_NEED_CLEANING)).as_py():
        mended = [Cleaned(batch[at]).text for at in pc.indices_nonzero(flags).to_pylist()]
        texts = pc.replace_with_mask(texts, flags, pa.array(mended, pa.large_string()))
    # Splitting at spaces is cheap, so the Unicode patterns need only see each distinct chunk.
    chunks = pc.ascii_split_whitespace(texts)
    distinct = chunks.flatten().dictionary_encode()
    spaced = distinct.dictionary
    for elision in rules.elisions:
        spaced = pc.replace_substring_regex(spaced, elision, r"\1\2 \3")
    joiners = _JOINERS + (_MIDDLE_DOT if rules.language == "ca" else "")
    marks, forms = rules.whole_forms
    if marks:  # all become spaces, but for those of Lehrer*innen and its like
        spaced = pc.replace_substring_regex(spaced, f"{forms}|[{marks}]", r"\1\2 ")
    # Marks count as letters, or Devanagari's vowel signs would split its words. Variation selectors
    # are marks too, but belong to emoji.
    within = joiners + marks
    separator = rf"[^\pL\pM\p{{Nd}}{within}]+|[\x{{FE00}}-\x{{FE0F}}]|[{APOSTROPHES}_]{{2,}}"
    parts = pc.split_pattern_regex(spaced, separator)
    words = pc.utf8_trim(parts.flatten(), joiners).dictionary_encode()
    expanded = pa.LargeListArray.from_arrays(parts.offsets, words.indices).take(distinct.indices)
    ends = expanded.offsets.to_numpy()[chunks.offsets.to_numpy()]
    uncut = Split(distinct.dictionary, distinct.indices.to_numpy(), chunks.offsets.to_numpy())
    return Split(words.dictionary, expanded.flatten().to_numpy(), ends, uncut)


def cuts(text: str, size: int) -> list[int]:
    """From 0 to the end, the places at which a text can be cut without changing its tokens."""
    found = [0]
    while space := SAFE_CUT.search(text, found[-1] + size):
        found.append(space.end())
    return [*found, len(text)]


def segmented(text: str, rules: Rules) -> Tagged:
    """Break the words of a language that is written without spaces, by ICU's dictionaries."""
    require("icu4py")
    from icu4py.breakers import WordBreaker

    cleaned = Cleaned(text, rules.clean)
    pieces: list[Span] = []
    for start, end in WordBreaker(cleaned.text, rules.language or "").segments():
        if pieces and cleaned.text[pieces[-1][0] : end] == _THAI_WOMAN:
            start = pieces.pop()[0]
        is_two = rules.language == "zh" and _PRONOUN_AND_WORD.fullmatch(cleaned.text, start, end)
        pieces += [(start, start + 1), (start + 1, end)] if is_two else [(start, end)]
    words = [(cleaned.text[start:end], (start, end)) for start, end in pieces]
    words = [(word, span) for word, span in words if any(map(str.isalnum, word))]
    return Tagged(text, [x for x, _ in words], [cleaned.original_span(*x) for _, x in words])


def split_by(tokeniser: OwnTokeniser, text: str, rules: Rules) -> Tagged:
    """The tokens get places only if all of them are found in the text, in order."""
    cleaned = Cleaned(text, rules.clean)
    tokens = strings(tokeniser(cleaned.text), "tokeniser") if text else []
    lowered = cleaned.text.replace("\u0130", "i").lower()  # the one letter that would grow
    spans = _found(lowered, [token.replace("\u0130", "i").lower() for token in tokens], cleaned)
    return Tagged(text, tokens, spans or [NOWHERE] * len(tokens))


def _found(text: str, tokens: Sequence[str], cleaned: Cleaned) -> list[Span]:
    spans, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            return []
        end = start + len(token)
        spans.append(cleaned.original_span(start, end))
    return spans


class Places:
    """Where the kept tokens of some texts stand. Only the blocks asked for are searched."""

    def __init__(self, texts: Sequence[str], rules: Rules) -> None:
        edges = [cuts(text, _BLOCK_CHARACTERS) for text in texts]
        self._starts = [start for own in edges for start in own[:-1]]
        self._blocks = [
            text[start:end]
            for text, own in zip(texts, edges, strict=True)
            for start, end in pairwise(own)
        ]
        self._clean, self._split = rules.clean, split_texts(self._blocks, rules)
        self._spellings = self._split.spellings.to_pylist()
        self._is_kept = np.fromiter(
            map(rules.keeps if rules.stop_words else bool, self._spellings), bool
        )
        self._before = np.append(0, np.cumsum(self._is_kept[self._split.tokens]))[self._split.ends]
        self._firsts = self._before[np.cumsum([0, *(len(own) - 1 for own in edges)])]
        self._last: tuple[int, list[Span]] = -1, []

    def n_tokens(self, text: int) -> int:
        return int(self._firsts[text + 1] - self._firsts[text])

    def span(self, text: int, token: int) -> Span:
        place = self._firsts[text] + token
        block = int(np.searchsorted(self._before, place, side="right")) - 1
        if self._last[0] != block:
            self._last = block, list(self._spans(block))
        return self._last[1][int(place - self._before[block])]

    def _spans(self, block: int) -> Iterator[Span]:
        cleaned, shift = Cleaned(self._blocks[block], self._clean), self._starts[block]
        tokens = self._split.tokens[self._split.ends[block] : self._split.ends[block + 1]]
        # Only separators lie between two tokens, so the first match is the right one.
        spans = _found(cleaned.text, [self._spellings[x] for x in tokens.tolist()], cleaned)
        for (start, end), is_kept in zip(spans, self._is_kept[tokens], strict=True):
            if is_kept:
                yield start + shift, end + shift
