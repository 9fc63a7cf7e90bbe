"""The kinds of XML and HTML that are known, and the readers that choose among them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from pyembed.reading.mending import mended
from pyembed.reading.readers import markup, tei
from pyembed.reading.readers.markup import first_value, text_of_page
from pyembed.reading.readers.nexis import NEXIS_START, articles_of_text
from pyembed.reading.readers.plain import without_licence
from pyembed.reading.readers.records import Layout, records_in
from pyembed.reading.readers.source import SourceFile
from pyembed.reading.readers.speakers import speakers_near

_INLINE = "a", "b", "em", "hi", "i", "span", "strong", "sub", "sup"
_IS_LABEL = "self::p[@*='speaker' or @*='redner']"
_TRIAL = "date", "offenceCategory", "offenceSubcategory", "verdictCategory", "punishmentCategory"
_OLD_BAILEY = Layout(
    ".//div0[@type='sessionsPaper']",
    ".//div1[@type='trialAccount']",
    variables={x: f".//interp[@type='{x}']/@value" for x in _TRIAL}
    | {"gender": ".//persName[@type='defendantName']/interp[@type='gender']/@value"},
)
_GERMAPARL = Layout(
    "teiHeader//legislativePeriod",
    ".//sp",
    variables={
        "speaker": "@name | @who[not(../@name)]",
        "date": "ancestor::TEI//publicationStmt/date",  # here that of the sitting
        "legislativePeriod": "ancestor::TEI//legislativePeriod",
    },
    asides=("stage",),
)
_THEY_WORK_FOR_YOU = Layout("self::publicwhip", ".//speech | .//ques | .//reply")
_ALTO = Layout("self::alto", text=".//PrintSpace")
_PARLAMINT = Layout(
    "starts-with(@xml:id, 'ParlaMint') and self::TEI",
    ".//u",
    asides=("measure",),
    has_attributes=False,
)
_WORK = Layout("self::TEI | self::TEI.2", text=".//body")
_LISTS = Layout("self::teiCorpus | self::listPerson | self::listOrg | self::taxonomy", "self::none")
_XML = _OLD_BAILEY, _GERMAPARL, _THEY_WORK_FOR_YOU, _ALTO, _PARLAMINT, _WORK, _LISTS

_ROW = ".//tr[normalize-space(translate(td[1], '\xa0', ''))='{}']/td[2]".format
_CODES = {
    "headline": "HD",
    "date": "PD",
    "source": "SN",
    "byline": "BY",
    "section": "SE",
    "id": "AN",
}
_ARTICLES = (
    f"//div[contains(@class, 'Article')][{_ROW('AN')} or p[contains(@class, 'articleParagraph')]]"
)
_FACTIVA = Layout(
    _ARTICLES,
    _ARTICLES,
    f"{_ROW('LP')} | {_ROW('TD')} | p[contains(@class, 'articleParagraph')]",
    {name: _ROW(code) for name, code in _CODES.items()},
)


def read_xml(file: SourceFile, by_speech: bool = False) -> Iterator[Any]:
    for root in markup.trees_of(file.path):
        layout = next((x for x in _XML if root.xpath(x.sign)), None)
        if layout is _LISTS:
            continue
        if layout is None:
            yield from records_in(root, None, file, partial(_unknown_text, file=file))
            continue
        if layout is _ALTO:
            _spell_out(root)
        layout = _PARLAMINT if by_speech else layout
        about = tei.about_work(root, file) if layout in (_WORK, _PARLAMINT) else {}
        read = partial(tei.text_in, file=file, asides=layout.asides, is_speech=layout is _PARLAMINT)
        if layout is _PARLAMINT:
            describe = speakers_near(file.path).describer(root, about, file)
            yield from records_in(root, layout, file, read, describe)
        else:
            yield from records_in(root, layout, file, read, lambda _: about)  # noqa: B023


def _unknown_text(parts: list[Any], file: SourceFile) -> Any:
    parts = [x for x in parts if isinstance(x, str) or not x.xpath(_IS_LABEL)]
    for part in (x for x in parts if not isinstance(x, str)):
        # Elements with no text between them are paragraphs, whatever they are called.
        for block in part.xpath("descendant-or-self::*[not(text()[normalize-space()])]/*"):
            block.tail = block.tail if block.tag in _INLINE else markup.PARAGRAPH
    texts = (x if isinstance(x, str) else tei.text_in([x], file) for x in parts)
    text = "\n\n".join(x for x in texts if isinstance(x, str))
    return mended(text, lambda _: f"A text of {file.path}", 0) if file.options.rules.clean else text


def _spell_out(page: Any) -> None:
    """ALTO has its words in attributes, and the whole of a broken word with its first part."""
    for word in page.iter("String"):
        whole = word.get("SUBS_CONTENT") if word.get("SUBS_TYPE", "").startswith("Hyp") else None
        is_rest = whole and word.get("SUBS_TYPE") == "HypPart2"
        word.text = "" if is_rest else f" {whole or word.get('CONTENT', '')}"
        if not whole and word.xpath("following-sibling::*[1][self::HYP]"):
            word.tail = markup.NO_BREAK
    markup.mark(page, markup.LINE, "TextLine")
    markup.mark(page, markup.PARAGRAPH, "TextBlock")


def read_html(file: SourceFile) -> Iterator[Any]:
    page = markup.page_of(file.content(), file.path)
    layout = _FACTIVA if page.xpath(_FACTIVA.sign) else None
    if layout or file.options.document is not None or file.options.text != "text":
        yield from records_in(page, layout, file, _text_of_parts)
        return
    title, text = first_value(page, ".//title"), text_of_page(page)
    if NEXIS_START.search(text):
        yield from articles_of_text(file, text)
        return
    if (n_articles := len(page.xpath("//article[not(ancestor::article)]"))) > 1:
        file.notes.append(
            f"has {n_articles:,} articles, read as one. To part them, set `document` to article."
        )
    file.unit = "file"
    file.records.append({"title": title})
    yield without_licence(text)[0]


def _text_of_parts(parts: list[Any]) -> str:
    return "\n\n".join(x if isinstance(x, str) else text_of_page(x) for x in parts)
