"""What an item of a word list stands for: a word, a phrase, a wildcard or pooled forms."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from pyembed._errors import did_you_mean
from pyembed._spelling import standard_spelling
from pyembed.tokenising.language import Rules, with_gender_star

_GAP, _WILDCARD = re.compile(r"[\s-]+"), re.compile(r"[*?]")
_MISFITS = {
    r"(?i)\.(txt|csv|tsv|xlsx?|dic|ya?ml)$": "looks like a file. Read it with `read_words`.",
    "[,;]": "is several words in one string. Give each as an item of a list.",
    r"\*": "has a wildcard that matches no word.",
    r"\w[\s-]+\w": "is several words. A phrase has a vector only if it was joined before training: "
    "give it to `train_study` among the `words`, or to `join_phrases`.",
}


class Pooled(str):
    """Several forms that count as one term, under the name that was typed."""

    forms: tuple[str, ...]

    @classmethod
    def of(cls, name: str, forms: Iterable[str]) -> Pooled:
        pooled = cls(name)
        pooled.forms = tuple(dict.fromkeys(forms))
        return pooled

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)  # a stored result needs only the name


def forms_of(term: str) -> tuple[str, ...]:
    return term.forms if isinstance(term, Pooled) else (term,)


def has_wildcard(typed: str) -> bool:
    return bool(_WILDCARD.search(typed)) and any(map(str.isalnum, typed))


def pooled_parts(typed: str) -> list[str]:
    """The alternatives of "nurse|nurses" or "(nurs*)"; none for any other item."""
    bracketed = re.fullmatch(r"\((.*\w.*)\)", typed.strip())
    parts = [part.strip() for part in (bracketed[1] if bracketed else typed).split("|")]
    return parts if all(parts) and (bracketed or len(parts) > 1) else []


def phrase_parts(typed: str) -> list[str]:
    return [part for part in _GAP.split(typed) if part]


class Speller:
    """Finds the spelling that vocabularies have for a typed word. `rules` are the corpus's."""

    def __init__(self, vocabularies: Sequence[Collection[str]], rules: Rules | None = None) -> None:
        self._vocabularies, self._rules = vocabularies, rules

    def __call__(self, typed: str) -> str:
        standard = standard_spelling(typed.strip() or typed, lowercase=False)
        for spelling in (typed, standard):
            if self.knows(spelling):
                return spelling
        word = self._cased(standard)
        joined = _GAP.sub("_", word)  # as `join_phrases` spells a phrase
        spellings = [self._cased(with_gender_star(standard)), word, joined]
        is_reduced = self._rules is not None and self._rules.forms != "words"
        if self._rules and self._rules.language and is_reduced and not has_wildcard(word):
            spellings += map(
                "_".join, zip(*map(self._rules.words_for, phrase_parts(standard)), strict=True)
            )
        return next(filter(self.knows, spellings), word)

    def terms(self, typed: str) -> list[str]:
        """Return what an item stands for. One that matches nothing stands for itself."""
        if self.knows(word := self(typed)):
            return [word]
        if parts := pooled_parts(typed):
            forms = [x for part in parts for x in self.terms(part) if self.knows(x)]
            return [Pooled.of(word, forms) if forms else word]
        if not has_wildcard(word):
            return [word]
        found = {x for pattern in {word, _GAP.sub("_", word)} for x in self._matching(pattern)}
        return sorted(found) or [word]

    def words(self, items: Iterable[str]) -> list[str]:
        """Every word that the items stand for, once, with pooled forms apart."""
        terms = (term for item in items for term in self.terms(item))
        return list(dict.fromkeys(form for term in terms for form in forms_of(term)))

    def knows(self, word: str) -> bool:
        return isinstance(word, Pooled) or any(word in words for words in self._vocabularies)

    def misfit(self, word: str) -> str:
        """Say why what was typed may be no single word, with a leading space; or nothing."""
        found = (why for pattern, why in _MISFITS.items() if re.search(pattern, word))
        return "" if self.knows(word) else next((f" {word!r} {why}" for why in found), "")

    def hint(self, word: str) -> str:
        return "" if self.knows(word) else did_you_mean(word, list(self._vocabularies[0]))

    def _cased(self, word: str) -> str:
        """Where case is kept, "Bill" and "bill" are different words."""
        return (self._rules or Rules()).folded(word) if self._uncased else word

    def _matching(self, pattern: str) -> list[str]:
        start = _WILDCARD.split(pattern)[0]
        first, end = (bisect_left(self._sorted, x) for x in (start, start + "\U0010ffff"))
        literal = pattern.replace("[", "[[]")
        return [word for word in self._sorted[first:end] if fnmatchcase(word, literal)]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted({word for words in self._vocabularies for word in words})

    @cached_property
    def _uncased(self) -> bool:
        return all(word == word.lower() for words in self._vocabularies for word in words)
