"""The rules by which texts become words, and what each language adds to them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any

from pyembed._checks import flag, function_name, one_of, strings
from pyembed._errors import InputError, quoted, warn
from pyembed._extras import require
from pyembed._spelling import APOSTROPHES, standard_spelling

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
_UNSPACED_LANGUAGES = ("zh", "ja", "th", "lo", "km", "my")
_DOTLESS_LANGUAGES, _DOTLESS = ("tr", "az"), str.maketrans("I\u0130", "\u0131i")

# Thai, Lao, Burmese, Khmer, kana and Han, in runs too long to be one word.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{25}|[\u3040-\u30ff\u3400-\u9fff]{10}"
)
_ELISION = re.compile("(?i)(?:[cdjlmns]|qu|un|[dn]?[aeu]ll)'[aeiouh\u00e0-\u00fb]")
_TURKISH = re.compile("i\u0307|\u0131")


@dataclass(frozen=True)
class Rules:
    lowercase: bool = True
    stop_words: tuple[str, ...] = ()
    language: str | None = None
    forms: str = "words"
    keep_words: tuple[str, ...] = ()
    clean: bool = True
    tokeniser: str | None = None  # the name of a user's own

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
        return cls(
            flag(lowercase, "lowercase"),
            tuple(sorted(stopped - kept)),
            code,
            one_of(forms, "forms", ("words", "lemmas", "stems")),
            tuple(sorted(kept)),
            flag(clean, "clean"),
            tokeniser and function_name(tokeniser),
        )

    @classmethod
    def from_json(cls, text: str) -> Rules:
        parts: dict[str, Any] = json.loads(text)
        for name in ("stop_words", "keep_words"):
            parts[name] = tuple(parts[name])
        return cls(**parts)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Rules:
        language, forms = settings.get("language"), settings.get("forms", "words")
        return cls(language=language, forms=forms, keep_words=tuple(settings.get("keep_words", ())))

    def settings(self) -> dict[str, Any]:
        """What a study records, to report them and to spell typed words as its corpus does."""
        found: dict[str, Any] = {"lowercase": self.lowercase, "tokeniser": self.tokeniser}
        found["n_stop_words"] = len(self.stop_words)
        if self.language is not None:
            found |= {"language": self.language, "keep_words": list(self.keep_words)}
        return found | ({"forms": self.forms} if self.language or self.forms != "words" else {})

    def json(self) -> str:
        return json.dumps(asdict(self))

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

    def folded(self, spelling: str) -> str:
        if self.language in _DOTLESS_LANGUAGES:
            spelling = standard_spelling(spelling, False).translate(_DOTLESS)
        return standard_spelling(spelling, True)

    def spelled(self, spelling: str) -> str:
        return self.folded(spelling) if self.lowercase else standard_spelling(spelling, False)

    def keeps(self, spelling: str) -> bool:
        word = self.folded(spelling)
        return bool(word.strip()) and word not in self._stopped

    def spares(self, spelling: str) -> bool:
        return self.folded(spelling) in self._spared

    def word(self, spelling: str) -> str:
        """The word that a token counts as, if it is kept."""
        word = self.spelled(spelling)
        if self.forms == "words" or self.spares(word):
            return word
        return self.spelled(self._reduce(word)) or word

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
    return list(words)


def warn_of_language(words: Sequence[str], source: str, rules: Rules) -> None:
    """Tell from the first distinct words of a corpus whether it plainly needs a `language`."""

    def many(pattern: Callable[[str], Any], share: float, fewest: int = 2) -> list[str]:
        found = list(filter(pattern, words))
        return found if len(found) >= fewest and len(found) > share * len(words) else []

    if not rules.is_unspaced and (clauses := many(_UNSPACED.search, 0.1, 1)):
        warn(
            f"{source} seems to be written without spaces, so clauses such as {clauses[0][:20]!r} "
            "count as words. Set `language`, such as 'zh', 'ja' or 'th'."
        )
    if rules.language is not None:
        return
    if elided := many(_ELISION.match, 0.01):
        warn(
            f"{source} has many words such as {quoted(elided[:3])}, which do not count towards the "
            "word after the apostrophe. Set `language` to 'fr', 'it' or 'ca' to split them, or to "
            "'en' to leave them."
        )
    if rules.lowercase and (dotless := many(_TURKISH.search, 0.05)):
        warn(
            f"{source} seems to be Turkish ({quoted(dotless[:3])}), whose capital I has another "
            "lower case. Set `language` to 'tr' or 'az'."
        )
