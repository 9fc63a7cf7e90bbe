"""The original text around a use, which is what an encoder reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pyembed._errors import InputError
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.occurrences import Uses, documents_at
from pyembed.corpus.parts import locate
from pyembed.tokenising.cleaning import Cleaned
from pyembed.tokenising.splitting import NOWHERE

CHARACTERS = 160  # on each side
LEADS = START, SPACE, SIGN = "", " ", '"'


class Window(NamedTuple):
    before: str
    word: str
    after: str

    @property
    def lead(self) -> str:
        return lead_after(self.before)


def lead_after(text: str) -> str:
    """Some encoders have other pieces for a word at the start, after a space, and after a sign."""
    return text and (SPACE if text[-1] == " " else SIGN)


def window_around(text: str, start: int, end: int, characters: int, clean: bool = False) -> Window:
    """It ends between two words, if the text has spaces."""
    low, high = max(start - characters, 0), min(end + characters, len(text))
    pieces = text[low:start], text[start:end], text[end:high]
    before, word, after = (_spaced(Cleaned(piece, clean).text) for piece in pieces)
    if low and not text[low - 1].isspace() and " " in before:
        before = before.partition(" ")[2]
    if high < len(text) and not text[high].isspace() and " " in after:
        after = after.rpartition(" ")[0]
    return Window(before.lstrip(), word, after.rstrip())


def _spaced(text: str) -> str:
    """Line breaks are an accident of printing, but some encoders read them."""
    return " ".join(f".{text}.".split())[1:-1]


def require_text(corpus: Corpus) -> None:
    if corpus.originals is None:
        raise InputError(
            "An encoder reads the original text, but this corpus has only its tokens. Read the "
            "texts again, without turning `keep_text` off."
        )


def windows_of(corpus: Corpus, uses: Uses, characters: int) -> Iterator[Window | None]:
    """`uses` are in the corpus's order. One that cannot be found in its text gives None."""
    documents = documents_at(corpus, uses.starts)
    starts, ends = (edges - corpus.offsets[documents] for edges in uses)
    clean = corpus.rules is None or corpus.rules.clean
    for text, span in locate(corpus, documents, starts, ends):
        yield None if span == NOWHERE else window_around(text, *span, characters, clean)
