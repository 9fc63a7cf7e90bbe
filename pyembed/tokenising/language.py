"""The rules by which texts become words, and what each language adds to them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any

from pyembed._checks import flag, function_name, one_of, strings
from pyembed._errors import InputError
from pyembed._extras import require
from pyembed._spelling import APOSTROPHES, standard_spelling
from pyembed.tokenising.gendered import gendered_words

OwnTokeniser = Callable[[str], Iterable[str]]

_NAMES = {
    **{"arabic": "ar", "catalan": "ca", "chinese": "zh", "czech": "cs", "danish": "da"},
    **{"dutch": "nl", "english": "en", "finnish": "fi", "french": "fr", "german": "de"},
    **{"greek": "el", "hindi": "hi", "hungarian": "hu", "italian": "it", "japanese": "ja"},
    **{"korean": "ko", "norwegian": "no", "polish": "pl", "portuguese": "pt", "romanian": "ro"},
    **{"russian": "ru", "spanish": "es", "swedish": "sv", "thai": "th", "turkish": "tr"},
}
_COUNTRIES = {"cn": "zh", "jp": "ja", "gr": "el", "cz": "cs", "dk": "da", "gb": "en", "us": "en"}
# The short words that lose their vowel before another word. Model-labelled.
_ELIDED = {
    "fr": "c d j l m n s t qu jusqu lorsqu puisqu quoiqu",
    "it": "c d l m n s t v un gl all agl coll dall dagl dell degl nell negl sull sugl quest quell "
    "bell buon sant tutt senz nessun ciascun qualcun anch com cos dov mezz ch",
    "ca": "d l m n s t",
}
_ENCLITIC = {"ca": "l ls m n ns s t"}
# Forms for both genders, which would count as the masculine if they were cut. Model-labelled.
_FEMININE = "(?:e|ne|t?rice|euse|ère|ive)"
_INCLUSIVE = {
    "de": r"(?i:au(?:ß|ss)en)|\pL{4}(?:/-?(?i:innen\pL*|in)|\(-?(?i:innen|in)\))",
    "fr": rf"\pL(?:[·‧•⋅]\pL+)+|\pL{{2}}(?:\((?i:{_FEMININE}|[lstv]e)s?\)(?:s|\(s\))?"
    rf"|\pL[./]{_FEMININE}(?:[./]?s)?|\pL-e(?:-?s)?)",
    "es": r"(?i:\pL{2}[aolnrs](?:/-?[ao]s|\([ao]s?\))|\pL{2}[olnr]/-?a|\pL{2}a/-?o|\pL@s?)",
}
_INNER_CAPITAL = re.compile("(?<=[a-zß])I(?=nnen)|(?<=er|or|nt|st)I(?=n$)")  # but not LinkedIn
_UNSPACED_LANGUAGES = ("zh", "ja", "th", "lo", "km", "my")
_DOTLESS_LANGUAGES, _DOTLESS = ("tr", "az"), str.maketrans("I\u0130", "\u0131i")


@dataclass(frozen=True)
class Rules:
    lowercase: bool = True
    stop_words: tuple[str, ...] = ()
    language: str | None = None
    forms: str = "words"
    keep_words: tuple[str, ...] = ()
    clean: bool = True
    tokeniser: str | None = None  # the name of a user's own
    pos: tuple[str, ...] = ()  # the parts of speech that were kept of tagged files
    inclusive: bool = False  # whether Lehrer/innen is one word; not in what was stored earlier
    ngrams: int = 0  # their length, if each document is one n-gram in one year

    @classmethod
    def of(
        cls,
        lowercase: Any,
        stop_words: Any,
        language: Any,
        forms: Any,
        keep_words: Any,
        clean: Any,
        tokeniser: Any,
    ) -> Rules:
        if isinstance(language, Rules):  # a stored model's, which no arguments may give today
            return language
        code = _language_code(language)
        if tokeniser is not None and not callable(tokeniser):
            raise InputError("`tokeniser` must be a function from a text to a list of its words.")
        fold = cls(language=code).folded
        kept = set(map(fold, [] if keep_words is None else strings(keep_words, "keep_words")))
        stopped = set(map(fold, _stop_words(stop_words, code)))
        if kept and not stopped and forms == "words":
            raise InputError(
                "`keep_words` are spared by `stop_words` and `forms`. Set one of those."
            )
        rules = cls(
            flag(lowercase, "lowercase"),
            tuple(sorted(stopped - kept)),
            code,
            one_of(forms, "forms", ("words", "lemmas", "stems")),
            tuple(sorted(kept)),
            flag(clean, "clean"),
            tokeniser and function_name(tokeniser),
            inclusive=code in _INCLUSIVE,
        )
        is_uneven = code and (stop_words is True or forms != "words")
        if is_uneven and keep_words is None and not gendered_words(code).words:
            raise InputError(
                "Stop lists, lemmas and stems can remove or merge the words for women and men, and "
                f"pyembed does not know those of {code!r}. Name your groups' words in `keep_words`."
            )
        return rules

    @classmethod
    def from_json(cls, text: str) -> Rules:
        parts: dict[str, Any] = json.loads(text)
        for name in ("stop_words", "keep_words", "pos"):
            parts[name] = tuple(parts.get(name, ()))
        return cls(**parts)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Rules:
        language, forms = settings.get("language"), settings.get("forms", "words")
        kept = tuple(settings.get("keep_words", ()))
        return cls(language=language, forms=forms, keep_words=kept, inclusive=language == "de")

    def settings(self) -> dict[str, Any]:
        """What a study records, to report them and to spell typed words as its corpus does."""
        found: dict[str, Any] = {"lowercase": self.lowercase, "tokeniser": self.tokeniser}
        found["n_stop_words"] = len(self.stop_words)
        if self.pos:
            found["pos"] = list(self.pos)
        if self.ngrams:
            found["ngrams"] = self.ngrams
        if self.language is not None:
            found |= {"language": self.language, "keep_words": list(self.keep_words)}
        return found | ({"forms": self.forms} if self.language or self.forms != "words" else {})

    def json(self) -> str:
        parts, optional = asdict(self).items(), ("pos", "inclusive", "ngrams")
        return json.dumps({name: x for name, x in parts if x or name not in optional})

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules.from_json, (self.json(),)  # without the stemmer, which cannot be pickled

    @property
    def is_unspaced(self) -> bool:
        return self.language in _UNSPACED_LANGUAGES

    @property
    def elisions(self) -> list[str]:
        """Patterns whose three groups need a space before the last."""
        found = []
        if words := _ELIDED.get(self.language or "", "").replace(" ", "|"):
            found += 2 * [rf"(?i)(^|[^\pL\pM])({words})[{APOSTROPHES}](\pL)"]  # as in qu'l'on
        if words := _ENCLITIC.get(self.language or "", "").replace(" ", "|"):
            found.append(rf"(?i)()(\pL)[{APOSTROPHES}]((?:{words})(?:$|[^\pL\pM]))")
        return found

    @property
    def whole_forms(self) -> tuple[str, str]:
        """The marks that may stand within a word, and a pattern whose groups are where they do."""
        starred = r"\pL[*:](?:innen\pL*|in\b)" if self.language == "de" else r"\z."
        if not self.inclusive:
            return "*:" * (self.language == "de"), f"({starred})()"
        forms, end = _INCLUSIVE[self.language or ""], rf"(?:$|[^\pL\pM\pN{APOSTROPHES}_])"
        return r"*:/().@·‧•⋅\-", f"({starred})|({forms}){end}"

    def folded(self, spelling: str) -> str:
        if self.language in _DOTLESS_LANGUAGES:
            spelling = standard_spelling(spelling, False).translate(_DOTLESS)
        elif self.inclusive and self.language == "de":
            spelling = with_gender_star(spelling)
        return standard_spelling(spelling, True)

    def spelled(self, spelling: str) -> str:
        return self.folded(spelling) if self.lowercase else standard_spelling(spelling, False)

    def keeps(self, spelling: str) -> bool:
        word = self.folded(spelling)
        return bool(word.strip()) and word not in self._stopped

    def spares(self, spelling: str) -> bool:
        word = self.folded(spelling)
        return word in self._spared or word in gendered_words(self.language).lemmas

    def word(self, spelling: str, is_lemma: bool = False) -> str:
        """The word that a token counts as, if it is kept."""
        word, folded = self.spelled(spelling), self.folded(spelling)
        if self.forms == "words" or folded in self._spared:
            return word
        lemma = gendered_words(self.language).lemmas.get(folded)
        if lemma is None:
            if is_lemma:
                return word
            reduced = self._reduced(spelling)
            if (key := self.folded(reduced)) not in self._gendered:
                return reduced
            lemma = self._gendered[key] or folded
        return word if lemma == folded else lemma.capitalize() if word[0].isupper() else lemma

    def words_for(self, typed: str) -> list[str]:
        """What a typed word may count as. The last is for corpora that earlier versions made."""
        return [self.word(typed), self.word(typed.capitalize()), self._reduced(self.spelled(typed))]

    def _reduced(self, spelling: str) -> str:
        word = self.spelled(spelling)
        if self.language == "de" and self.forms == "lemmas" and spelling[:1].isupper():
            word = word.capitalize()  # which tells the noun Arbeit from a verb
        return self.spelled(self._reduce(word)) or self.spelled(word)

    @cached_property
    def _gendered(self) -> dict[str, str | None]:
        """The noun that each stem or lemma stands for. None if it is several, or a pronoun."""
        gendered = gendered_words(self.language)
        found: dict[str, str | None] = {}
        for noun in set(gendered.lemmas.values()) - gendered.pronouns:
            reduced = self.folded(self._reduced(noun.capitalize()))
            if self.forms == "stems" or reduced in gendered.lemmas:  # or the lemma is another word
                found[reduced] = None if reduced in found else noun
        return found | dict.fromkeys(gendered.pronouns)

    @cached_property
    def _stopped(self) -> frozenset[str]:
        return frozenset(self.stop_words)

    @cached_property
    def _spared(self) -> frozenset[str]:
        return frozenset(self.keep_words)

    @cached_property
    def _reduce(self) -> Callable[[str], str]:
        if self.language is None:
            raise InputError(f"To find {self.forms} in plain text, set `language`, such as 'en'.")
        try:
            reduce = (_lemmatiser if self.forms == "lemmas" else _stemmer)(self.language)
        except (KeyError, ValueError):
            raise InputError(
                f"There are no {self.forms} for the language {self.language!r}. Leave out `forms`, "
                "or give a `tokeniser` of your own that makes them."
            ) from None
        return reduce


def with_gender_star(spelling: str) -> str:
    """LehrerInnen means both genders, but in lower case it would be the feminine."""
    return _INNER_CAPITAL.sub("*i", spelling)


def _lemmatiser(language: str) -> Callable[[str], str]:
    require("simplemma")
    import simplemma

    lemma = partial(simplemma.lemmatize, lang={"no": "nb"}.get(language, language))
    lemma("a")  # fails for an unknown language
    return lemma


def _stemmer(language: str) -> Callable[[str], str]:
    require("Stemmer")
    from Stemmer import Stemmer

    stem: Callable[[str], str] = Stemmer(language).stemWord
    return stem


def _language_code(language: Any) -> str | None:
    if language is None:
        return None
    typed = re.split("[-_]", str(language).strip().lower())[0]
    code = _NAMES.get(typed, typed)
    if code in _COUNTRIES or not re.fullmatch("[a-z]{2}", code):
        hint = f" Did you mean {_COUNTRIES[code]!r}?" if code in _COUNTRIES else ""
        raise InputError(
            f"`language` must be a two-letter code, such as 'fr', not {language!r}.{hint}"
        )
    return code


def _stop_words(given: Any, language: str | None) -> Iterable[str]:
    advice = "For a language's own list, set `stop_words` to true and give `language`."
    if given is None or given is False:
        return []
    if isinstance(given, str) and given.lower() in (*_NAMES, "en"):
        raise InputError(
            f"`stop_words` takes the words themselves, not a language's name. {advice}"
        )
    if given is not True:
        return strings(given, "stop_words")
    if language is None:
        raise InputError(advice)
    require("stopwordsiso")
    from stopwordsiso import stopwords

    if not (words := stopwords(language)):
        raise InputError(f"There are no stop words for {language!r}. Give the words themselves.")
    return set(words) - gendered_words(language).words
