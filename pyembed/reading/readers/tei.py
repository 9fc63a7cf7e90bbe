"""TEI: a work's date, and its text without what editors added."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from pyembed._errors import InputError
from pyembed.reading.readers import markup
from pyembed.reading.readers.markup import first_value, text_of
from pyembed.reading.readers.source import SourceFile
from pyembed.reading.readers.tagged import TaggedText, Word
from pyembed.tokenising.splitting import Tagged

# What editors and transcribers add, and the labels of speakers.
_ASIDES = (
    "gap",
    "vocal",
    "kinesic",
    "incident",
    "fw",
    "figure",
    "desc",
    "linkGrp",
    "spanGrp",
    "speaker",
    "castList",
)
_BLOCKS = (
    *("ab", "cell", "closer", "div", "head", "item", "label", "lg", "opener", "p", "sp"),
    *("stage", "trailer", "u", "byline", "dateline", "salute", "signed", "div1", "div2", "div3"),
)
_LOST_LETTERS = (
    ".//gap[contains(concat(@extent, @unit), 'letter') or contains(concat(@extent, @unit), 'char')"
    " or (@reason = 'illegible' and not(@extent or @unit))]"
)
_LOST = "\ufdd0"  # which no text has
_DAMAGED = re.compile(rf"(?<!\w)\w*{_LOST}[\w{_LOST}]*")
_ABOUT = {
    "id": "@xml:id",
    "title": "teiHeader//titleStmt/title",
    "author": "teiHeader//titleStmt/author",
    "author_gender": "teiHeader//authorGender/@key",
}
# Where the work's own date may stand, best first. The header's others are the digital edition's.
_DATES = (
    "teiHeader//bibl[@type='firstEdition']//date",
    "teiHeader//settingDesc//date",
    "teiHeader//creation//date | teiHeader//origDate",
    "teiHeader//correspAction[@type='sent']/date",
    "standOff//event[@type='print' or @type='premiere']",
    "standOff//event[@type='written']",
    "teiHeader//bibl[@type='printSource' or @type='originalSource']//date",
    "text/front//docDate | text/body/div0/interp[@type='date']",
)
# These describe whatever was copied, which may be a digital text itself.
_SOURCES = (
    "teiHeader//sourceDesc//sourceDesc//date",
    "teiHeader//sourceDesc/*[not(@type='digitalSource' or .//availability)]//date",
)
_FIRST_DIGITAL_YEAR = "1990"
_NOT_OF_A_LIFE = (
    "[not(ancestor::author or ancestor::editor or ancestor::persName or ancestor::name"
    " or ancestor::person or ancestor::respStmt)]"
)


def about_work(work: Any, file: SourceFile) -> dict[str, Any]:
    def earliest(paths: Sequence[str]) -> str | None:
        found = (work.xpath(f"({path}){_NOT_OF_A_LIFE}") for path in paths)
        dates = (min(filter(None, map(_date, x)), default=None) for x in found)
        return next(filter(None, dates), None)

    own, copied = earliest(_DATES), earliest(_SOURCES)
    if not own and min(re.findall(r"\d{4}", copied or ""), default="") >= _FIRST_DIGITAL_YEAR:
        file.notes.append(
            f"was dated {copied!r}, by the source that its header names. If that is a later "
            "edition, give the work's year as `metadata`."
        )
    about = {name: first_value(work, path) for name, path in _ABOUT.items()} | {
        "date": own or copied
    }
    return {name: value for name, value in about.items() if value}


def _date(element: Any) -> str | None:
    ends = [
        element.get(x) or element.get(y) for x, y in (("from", "notBefore"), ("to", "notAfter"))
    ]
    if all(ends) and ends[0][:4] != ends[1][:4]:
        return f"{ends[0][:4]}-{ends[1][:4]}"
    written = element.get("when") or element.get("value") or ends[0] or text_of(element)
    return written if any(map(str.isdigit, written)) else None


def text_in(
    elements: list[Any], file: SourceFile, asides: Sequence[str] = (), is_speech: bool = False
) -> str | Tagged | None:
    for element in elements:
        _without_editors(element, [*_ASIDES, *asides])
    text = TaggedText(file)
    if elements and all(map(_is_tagged, elements)):
        for element in elements:
            _add_tokens(element, text, is_speech)
        return text.finish()
    plain = "\n\n".join(filter(None, (_plain(element, is_speech) for element in elements)))
    if _LOST in plain:
        plain, n_damaged = _DAMAGED.subn("", plain)
        file.notes.append(
            f"has words with illegible letters, of which {n_damaged:,} were left out."
        )
    if not plain.strip() and text.uses_tags:
        return None  # which stands for an empty document of either kind
    if file.options.pos:
        raise InputError(f"{file.path} has no parts of speech. Leave out `pos`.")
    return plain


def _without_editors(element: Any, asides: Sequence[str]) -> None:
    # What is left of w?man would count as man.
    lost = set() if element.find(".//w") is not None else set(element.xpath(_LOST_LETTERS))
    for aside in element.iter(*asides):
        aside.tail = (_LOST if aside in lost else " ") + (aside.tail or "")
    for choice in element.xpath(".//choice[.//corr or .//reg or .//expan]"):
        markup.remove(choice, "sic", "orig", "abbr")
    markup.remove(element, "note", "del", "rdg", *asides)


def _plain(element: Any, is_speech: bool) -> str:
    markup.mark(element, markup.PARAGRAPH, *_BLOCKS, *["seg"] * is_speech)
    markup.mark(element, markup.LINE, "l", "br")
    for edge in element.xpath(".//lb | .//pb[@break='no'] | .//cb[@break='no']"):
        edge.text = markup.NO_BREAK if edge.get("break") == "no" else markup.LINE
    return text_of(element)


def _is_tagged(element: Any) -> bool:
    """Whether all its words are marked, and not only some."""
    if element.find(".//w") is None:
        return False
    outside = element.xpath(".//text()[normalize-space()][not(ancestor::w or ancestor::pc)]")
    return not any(character.isalnum() for piece in outside for character in piece)


def _add_tokens(element: Any, text: TaggedText, is_speech: bool) -> None:
    for child in element:
        if child.tag in ("w", "pc"):
            written = " ".join("".join(child.itertext()).split())
            words = [_word(x, x.get("norm") or text_of(x)) for x in child.findall("w")]
            words = words or [_word(child, written)]
            text.add(written, words, child.get("join") not in ("right", "both"))
        else:
            _add_tokens(child, text, is_speech)
            if child.tag in _BLOCKS or (is_speech and child.tag == "seg"):
                text.end_paragraph()
        if child.tail and not child.tail.isspace():
            text.add(child.tail.strip(), [])


def _word(element: Any, form: str) -> Word:
    """ParlaMint has the universal tag among the word's features."""
    universal = re.match(r"UPosTag=([^|]*)", element.get("msd", ""))
    return Word(
        form, element.get("lemma", ""), universal[1] if universal else element.get("pos", "")
    )
