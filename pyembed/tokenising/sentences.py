"""The sentence around some characters of a text."""

from __future__ import annotations

import re

from pyembed.tokenising.splitting import Span

_REACH = 400  # characters on each side, where no sentence ends sooner
_CLOSING = "\"')\\]\u2019\u201d\u00bb\u300d"
# Full stops of the Latin, Arabic and Indic scripts need a space after them, unlike Chinese.
_END = re.compile(
    rf"[.!?\u2026\u061f\u06d4\u0964]+[{_CLOSING}]*\s+|[\u3002\uff01\uff1f]+[{_CLOSING}]*\s*"
    r"|(?<=[a-z]{2})\.(?=[A-Z][a-z])|\n[ \t\r]*\n"
)
# Initials, and titles that a name follows. Model-labelled.
_ABBREVIATION = re.compile(
    r"(?<![\w'\u2019])(?:(?!I$)[^\W\d_]|Mrs?|Ms|Messrs|Dr|Prof|St|Rev|Hon|Gen|Col|Capt|Sen|Rep|No"
    r"|Mme|Mlle|MM|Sra?|Sig|Hr|Fr)$"
)


def sentence_around(text: str, start: int, end: int) -> Span:
    low, high = max(start - _REACH, 0), min(end + _REACH, len(text))
    marks = [x for x in _END.finditer(text, low, high) if _ends_sentence(text, x)]
    before = [mark.end() for mark in marks if mark.end() <= start]
    after = next((mark.end() for mark in marks if mark.start() >= end), None)
    # A sentence that is too long is cut between two words.
    first = before[-1] if before else low and max(text.find(" ", low, start), low)
    last = after or (high if high == len(text) else text.rfind(" ", end, high) + 1 or high)
    opening, closing = text[first:start].lstrip(), text[end:last].rstrip()
    return start - len(opening), end + len(closing)


def _ends_sentence(text: str, mark: re.Match[str]) -> bool:
    if mark[0].count("\n") > 1:
        return True
    following = text[mark.end() : mark.end() + 1]
    is_short = mark[0][0] == "." and _ABBREVIATION.search(
        text, max(mark.start() - 7, 0), mark.start()
    )
    return not (following.islower() or is_short)
