"""Telling whether texts are in a language that the default rules cut wrongly."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed._spelling import APOSTROPHES
from pyembed.tokenising.splitting import Split

_PASSAGE = 200  # tokens
_TOLERATED = 0.0025  # the share of a corpus that may be quotation
# A passage with more of these than of a language's signs is English that quotes it.
_ENGLISH = "^(?i:the|and|of|to|is|was|that|with|for|it|he|she|you|his|her|this|we|they)$"


class _Sign(NamedTuple):
    pattern: str
    share: float  # of a passage's tokens
    n_words: int  # that such a token stands for
    fault: str
    languages: str


_SIGNS = (
    _Sign(
        r"\p{Han}{5}|[\p{Han}\p{Hiragana}\p{Katakana}]{8}|[\p{Thai}\p{Lao}\p{Myanmar}\p{Khmer}]{15}",
        0.1,
        8,
        "is written without spaces, so that a clause such as {} would count as a word",
        "'zh', 'ja' or 'th'",
    ),
    # A capital after the apostrophe marks a name that English has too, such as d'Artagnan.
    _Sign(
        rf"^(?i:[cdjlmns]|qu|un|quest|(?:d|n|s)?[aeu]ll)[{APOSTROPHES}][aeiouh\x{{E0}}-\x{{FB}}]",
        0.005,
        1,
        "has many words such as {}, which would not count towards the word after the apostrophe",
        "'fr', 'it' or 'ca'",
    ),
    _Sign(
        r"[\x{130}\x{131}]",
        0.05,
        1,
        "seems to be Turkish ({}), whose capital I has another lower case",
        "'tr' or 'az'",
    ),
)
# Its marks are gone from the tokens, so it is looked for in the chunks.
_BOTH_GENDERS = _Sign(
    r"\pL{3}(?:[*:/(]-?[Ii]nnen|[a-z]Innen|[·‧]e(?:[·‧]?s)?(?:$|[.,;:!?)])|\(e\)s|\.e\.s\b)"
    r"|\pL(?:(?:o|ore)s[/(]-?as|\pL@s)(?:$|[,;:!?)]|\.$)",
    0,
    1,
    "has forms for both genders, such as {}, which would count as one gender's word",
    "'de', 'fr' or 'es'",
)


class Detector:
    """Weighs every passage of a corpus, so that the order of the texts does not matter."""

    def __init__(self) -> None:
        self._n_tokens = 0
        self._n_words = dict.fromkeys((*_SIGNS, _BOTH_GENDERS), 0)
        self._examples: dict[_Sign, str] = {}

    def add(self, split: Split) -> None:
        self._n_tokens += len(split.tokens)
        self._weigh(split, _SIGNS)
        if split.chunks is not None:
            self._weigh(split.chunks, [_BOTH_GENDERS])

    def _weigh(self, split: Split, signs: Sequence[_Sign]) -> None:
        starts, sizes = _passages(split.ends)

        def matches(pattern: str) -> NDArray[np.intp]:
            flags = pc.match_substring_regex(split.spellings, pattern).to_numpy(False)
            return np.flatnonzero(flags[split.tokens] if flags.any() else [])

        def counts(places: NDArray[np.intp]) -> NDArray[np.intp]:
            return np.diff(np.searchsorted(places, starts), append=len(places))

        for sign in signs:
            found = counts(places := matches(sign.pattern))
            if not (is_foreign := found > sign.share * sizes).any():
                continue
            if (is_foreign := is_foreign & (found > counts(matches(_ENGLISH)))).any():
                self._n_words[sign] += int((sizes + (sign.n_words - 1) * found)[is_foreign].sum())
                first = places[np.searchsorted(places, starts[is_foreign][0])]
                self._examples.setdefault(sign, split.spellings[split.tokens[first]].as_py())

    def check(self, source: str) -> None:
        for sign, n_words in self._n_words.items():
            if n_words > _TOLERATED * self._n_tokens:
                fault = sign.fault.format(repr(self._examples[sign][:20]))
                raise InputError(
                    f"{source}, or a part of it, {fault}. "
                    f"Give `as_corpus` or `read_corpus` its `language`, such as {sign.languages}; "
                    "or 'en' to cut it as English."
                )


def _passages(ends: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return their starts and sizes. Each document begins a new one."""
    numbers = -(-np.diff(ends) // _PASSAGE)
    within = np.arange(numbers.sum()) - np.repeat(np.cumsum(numbers) - numbers, numbers)
    starts = np.repeat(ends[:-1], numbers) + _PASSAGE * within
    return starts, np.diff(starts, append=ends[-1])
