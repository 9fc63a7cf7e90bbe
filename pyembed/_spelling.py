"""One spelling for each word, shared by the tokeniser and by word lists."""

from __future__ import annotations

import unicodedata

APOSTROPHES = "'\u2018\u2019\u02bc"
INVISIBLE = "\u00ad\u2060\ufeff"  # the soft hyphen, and the word joiner in its two forms

# Text taken from print holds ligatures and the long s, which nobody types in a word list.
_PRINTERS_FORMS = "\ufb00\ufb01\ufb02\ufb03\ufb04\ufb05\ufb06\u017f"
_REPLACEMENTS = {
    **{ord(mark): "'" for mark in APOSTROPHES},
    **{ord(form): unicodedata.normalize("NFKC", form) for form in _PRINTERS_FORMS},
    **dict.fromkeys(map(ord, INVISIBLE), ""),
}


def standard_spelling(word: str, lowercase: bool) -> str:
    """Straighten apostrophes, undo ligatures, compose accents and, if asked, lower the case."""
    if lowercase:
        word = word.lower()
    return word if word.isascii() else unicodedata.normalize("NFC", word.translate(_REPLACEMENTS))
