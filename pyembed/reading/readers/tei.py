"""TEI: a work is one document, and a sitting of ParlaMint has one for each speech."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pyembed._errors import InputError
from pyembed._unpacking import open_bytes
from pyembed.reading.readers import markup
from pyembed.reading.readers.markup import name_of, text_of, within
from pyembed.reading.readers.source import SourceFile
from pyembed.reading.readers.speakers import XML_ID, Speakers, speakers_near
from pyembed.reading.readers.tagged import TaggedText, Word
from pyembed.tokenising.splitting import Tagged

# What editors and transcribers add, and what the source crossed out.
_ASIDES = ("gap", "vocal", "kinesic", "incident", "fw", "figure", "desc", "linkGrp", "spanGrp")
_BLOCKS = (
    *("ab", "cell", "closer", "div", "head", "item", "label", "lg", "opener", "p", "sp"),
    *("speaker", "stage", "trailer", "u"),
)
_NOT_WORKS = "teiCorpus", "listPerson", "listOrg", "taxonomy"
# Where the work's own date may stand, best first. The header's others are the digital edition's.
_DATES = (
    "bibl[@type='firstEdition']//date",
    "settingDesc//date",
    "creation//date",
    "bibl[@type='printSource']//date",
    "sourceDesc/biblFull//date",
    "sourceDesc//imprint/date",
)


def read_tei(file: SourceFile, by_speech: bool = False) -> Iterator[str | Tagged | None]:
    file.unit = "document"
    about: dict[str, Any] = {}
    is_tei, is_sitting = False, by_speech
    speakers = speakers_near(file.path)
    with open_bytes(file.path) as stream:
        for element in markup.ended(
            stream, file.path, ("teiHeader", "u", "TEI", "TEI.2", *_NOT_WORKS)
        ):
            name, parent, is_tei = name_of(element), element.getparent(), True
            if name == "teiHeader" and parent is not None and name_of(parent) != "teiCorpus":
                markup.spell_entities(element, file.path)
                about = {"id": parent.get(XML_ID), **_header(element)}
                is_sitting = by_speech or str(about["id"]).startswith("ParlaMint")
            elif name == "u" and is_sitting:
                file.records.append(_speech(element, about, speakers, file))
                yield _document([element], file, is_speech=True)
                element.clear()
            elif name in ("TEI", "TEI.2"):
                if not is_sitting:
                    file.records.append({name: x for name, x in about.items() if x})
                    yield _document(_outermost(element, "body"), file, is_speech=False)
                element.clear()
    if not is_tei:
        raise InputError(
            f"{file.path} is XML, but not TEI. Leave it out, or give a reader of your own as "
            "`format`."
        )


def _outermost(element: Any, tag: str) -> list[Any]:
    return [x for x in within(element, tag) if next(x.iterancestors(f"{{*}}{tag}"), None) is None]


def _header(header: Any) -> dict[str, Any]:
    def first(path: str) -> Any:
        return header.find(
            ".//" + "/".join(f"{{*}}{step}" if step else "" for step in path.split("/"))
        )

    sources = header.iterfind(".//{*}sourceDesc/{*}bibl")
    others = (
        x for own in sources if own.get("type") != "digitalSource" for x in within(own, "date")
    )
    dates = [*map(first, _DATES), *others]
    texts = {name: first(f"titleStmt/{name}") for name in ("title", "author")}
    about = {name: None if x is None else text_of(x) for name, x in texts.items()}
    about["date"] = next(filter(None, (_date(x) for x in dates if x is not None)), None)
    if (gender := first("authorGender")) is not None:
        about["author_gender"] = gender.get("key")
    return about


def _date(element: Any) -> str | None:
    ends = [
        element.get(x) or element.get(y) for x, y in (("from", "notBefore"), ("to", "notAfter"))
    ]
    if all(ends) and ends[0][:4] != ends[1][:4]:
        return f"{ends[0][:4]}-{ends[1][:4]}"
    written = element.get("when") or ends[0] or text_of(element)
    return written if any(map(str.isdigit, written)) else None


def _speech(
    speech: Any, sitting: dict[str, Any], speakers: Speakers, file: SourceFile
) -> dict[str, Any]:
    """With the names that ParlaMint's own tables use."""
    speaker, date = speech.get("who", "").lstrip("#"), sitting.get("date")
    roles = [x[1:] for x in speech.get("ana", "").split() if x.startswith("#")]
    about = {"ID": speech.get(XML_ID), "Text_ID": sitting.get("id"), "Date": date}
    about |= {"Speaker_role": roles[0] if roles else None, "Speaker_ID": speaker or None}
    if speaker and speaker not in speakers and not file.notes:
        file.notes.append(
            f"names speakers, such as {speaker!r}, who are in no list of persons in its folder or "
            "the two above. Their sex and party are left empty."
        )
    return about | speakers.on(speaker, date or "")


def _document(elements: list[Any], file: SourceFile, is_speech: bool) -> str | Tagged | None:
    for element in elements:
        _without_editors(element, file, is_speech)
    text = TaggedText(file)
    if elements and all(map(_is_tagged, elements)):
        for element in elements:
            _add_tokens(element, text, is_speech)
        return text.finish()
    plain = "\n\n".join(filter(None, (_plain(element, is_speech) for element in elements)))
    if not plain.strip() and text.uses_tags:
        return None  # which stands for an empty document of either kind
    if file.options.pos:
        raise InputError(f"{file.path} has no parts of speech. Leave out `pos`.")
    return plain


def _without_editors(element: Any, file: SourceFile, is_speech: bool) -> None:
    markup.spell_entities(element, file.path)
    asides = [*_ASIDES, *["measure"] * is_speech]
    for aside in within(element, *asides):
        aside.tail = " " + (aside.tail or "")
    for choice in list(within(element, "choice")):
        if next(within(choice, "corr", "reg", "expan"), None) is not None:
            markup.remove(choice, "sic", "orig", "abbr")
    markup.remove(element, "note", "del", "rdg", *asides)


def _plain(element: Any, is_speech: bool) -> str:
    for block in within(element, *_BLOCKS, *["seg"] * is_speech):
        markup.mark(block, markup.PARAGRAPH)
    for line in within(element, "l"):
        markup.mark(line, markup.LINE)
    for edge in within(element, "lb", "pb", "cb"):
        if edge.get("break") == "no":
            edge.text = markup.NO_BREAK
        elif name_of(edge) == "lb":
            edge.text = markup.LINE
    return text_of(element)


def _is_tagged(element: Any) -> bool:
    """Whether all its words are marked, and not only some."""
    if next(within(element, "w"), None) is None:
        return False
    outside = element.xpath(
        ".//text()[normalize-space()][not(ancestor::*[local-name()='w' or local-name()='pc'])]"
    )
    return not any(character.isalnum() for piece in outside for character in piece)


def _add_tokens(element: Any, text: TaggedText, is_speech: bool) -> None:
    for child in element:
        if (name := name_of(child)) in ("w", "pc"):
            written = " ".join("".join(child.itertext()).split())
            parts = [x for x in child if name_of(x) == "w"] or [child]
            words = [
                Word(
                    x.get("norm") or text_of(x) if x is not child else written,
                    x.get("lemma", ""),
                    _tag(x),
                )
                for x in parts
            ]
            text.add(written, words, child.get("join") not in ("right", "both"))
        else:
            _add_tokens(child, text, is_speech)
            if name in _BLOCKS or (is_speech and name == "seg"):
                text.end_paragraph()
        if child.tail and not child.tail.isspace():
            text.add(child.tail.strip(), [])


def _tag(word: Any) -> str:
    """ParlaMint has the universal tag among the word's features."""
    features = word.get("msd", "")
    if features.startswith("UPosTag="):
        return str(features.partition("|")[0].removeprefix("UPosTag="))
    return str(word.get("pos", ""))
