"""What is mended before a text is split: words broken at a line's end, entities and links."""

from __future__ import annotations

import html
import re
from bisect import bisect_right
from html.entities import html5
from itertools import accumulate
from typing import NamedTuple

# Hyphens, the soft hyphen, and what OCR makes of the marks of old print.
_MARKS = "\\-\u2010\u2011\u00ad\u00ac\u2e17="
# Arrow tests whole batches with this, so that Python sees only the texts that may need mending.
MAY_NEED_CLEANING = rf"[{_MARKS}][ \t]*[\r\n\f]|\x{{AC}}|&#?\w+;|https?://|www\."
# No edit reaches across such a space, so a text can be cut after it.
SAFE_CUT = re.compile(rf"(?<![{_MARKS}\s])[ \n]")

_BREAK = re.compile(rf"[{_MARKS}](?:[ \t]*[\r\n\f]\s*|(?<=\u00ac) ?)")
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z0-9]{2,31};)")
_LINKS = re.compile(r"https?://[!#-;=?-~]+"), re.compile(r"www\.(?<!\w....)\w[!#-;=?-~]+")


class _Edit(NamedTuple):
    start: int
    end: int
    replacement: str


class Cleaned:
    """A mended text, with the way back to the original's characters."""

    def __init__(self, original: str, clean: bool = True) -> None:
        self._edits = edits = _edits(original) if clean else []
        kept_from = [0, *(edit.end for edit in edits)]
        pieces = [
            original[at : x.start] + x.replacement for at, x in zip(kept_from, edits, strict=False)
        ]
        self._ends = list(accumulate(map(len, pieces)))  # of each replacement, in `text`
        self.text = "".join(pieces) + original[kept_from[-1] :]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return self._origin(start)[0], self._origin(end - 1)[1]

    def _origin(self, place: int) -> tuple[int, int]:
        n_before = bisect_right(self._ends, place)
        if n_before < len(self._edits):
            edit = self._edits[n_before]
            if place >= self._ends[n_before] - len(edit.replacement):
                return edit.start, edit.end
        if n_before:
            place += self._edits[n_before - 1].end - self._ends[n_before - 1]
        return place, place + 1


def _edits(text: str) -> list[_Edit]:
    found = [_Edit(*link.span(), " ") for pattern in _LINKS for link in pattern.finditer(text)]
    for entity in _ENTITY.finditer(text):
        if entity[1][0] == "#" or entity[1] in html5:
            found.append(_Edit(*entity.span(), html.unescape("&" + entity[1])))
    for mark in _BREAK.finditer(text):
        before, after = text[mark.start() - 1 : mark.start()], text[mark.end() : mark.end() + 1]
        # A capital after the mark starts a word of its own, as in Anglo-Saxon.
        if before.isalpha() and after.isalpha() and (before.isupper() or not after.isupper()):
            found.append(_Edit(*mark.span(), ""))
    edits: list[_Edit] = []
    for edit in sorted(found):
        if not edits or edit.start >= edits[-1].end:
            edits.append(edit)
    return edits
