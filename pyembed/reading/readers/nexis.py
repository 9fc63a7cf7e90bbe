"""Newspaper articles as Nexis exports them: as text, web pages or Word files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from pyembed._errors import InputError
from pyembed.reading.readers.source import SourceFile

NEXIS_START = re.compile(
    r"(?m)^[ \t]*(?:\d+ of \d+ DOCUMENTS?|Do[ck]ument \d+ (?:von|de|of) \d+)[ \t]*$"
)
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
# Only these count as fields: in a transcript, any speaker's name is in capitals before a colon.
_BEFORE = re.compile(
    r"(?is)(byline|section|length|dateline|highlight|source|edition|distribution|series|type"
    r"|rubrik|autor|l\u00e4nge|rubrique|longueur|auteur):\s*(.*)"
)
_AFTER = re.compile(
    r"(?i)(?:load-date|update|date-chargement|graphic|grafik|language|sprache|langue"
    r"|publication-type|document-type|journal-code|correction-date|url):"
)
_AFTER_IN_WORD = re.compile(r"(?:Classification|Graphic)$|Load-Date:")
_FIELD = re.compile(r"(?s)([^\W\d][\w -]{1,24}):\s+(.*)")
_RIGHTS = re.compile(r"Copyright\b.{0,12}\d{4}|\xa9")
_END_OF_WORD, _BODY = "End of Document", "Body"


def articles_of_text(file: SourceFile, content: str) -> Iterator[str]:
    file.unit = "article"
    if not (articles := NEXIS_START.split(content)[1:]):
        raise InputError(
            f"{file.path} has no line such as '1 of 20 DOCUMENTS', so it is no Nexis export. Set "
            "`format` to text."
        )
    for article in articles:
        paragraphs = [x.strip() for x in re.split(r"\n[ \t]*\n", article) if x.strip()]
        paragraphs[-1:] = [x for x in paragraphs[-1:] if not _RIGHTS.match(x)]
        dated = next((at for at, x in enumerate(paragraphs[1:4], 1) if _is_date(x)), 0)
        fields = (at for at, x in enumerate(paragraphs[: dated + 5]) if _is_field(x, _BEFORE))
        first = next((at for at in fields if at > dated), dated + 2)
        # Fields of other names may stand among those that are known.
        labelled = takewhile(
            lambda x: _is_field(x[1], _FIELD), enumerate(paragraphs[first:], first)
        )
        end = max((at + 1 for at, x in labelled if _is_field(x, _BEFORE)), default=first)
        source, date = "".join(paragraphs[:1]), paragraphs[dated] if dated else ""
        headline = paragraphs[dated + 1 : first]
        file.records.append(_about(source, date, headline, paragraphs[first:end]))
        yield "\n\n".join(takewhile(lambda x: not _is_field(x, _AFTER), paragraphs[end:]))


def _is_date(paragraph: str) -> bool:
    return bool(_YEAR.search(paragraph)) and not _FIELD.match(paragraph)


def _is_field(paragraph: str, names: re.Pattern[str]) -> bool:
    return bool(names.match(paragraph)) and paragraph.partition(":")[0].isupper()


def is_word_export(paragraphs: Sequence[str]) -> bool:
    return {_END_OF_WORD, _BODY} <= set(map(str.strip, paragraphs))


def articles_of_word(file: SourceFile, paragraphs: Sequence[str]) -> Iterator[str]:
    if not is_word_export(paragraphs):
        raise InputError(
            f"{file.path} has no article from Nexis. Leave it out, or set `format` to word."
        )
    file.unit = "article"
    lines = [paragraph.replace("\xa0", " ").strip() for paragraph in paragraphs]
    ends = [at for at, line in enumerate(lines) if line == _END_OF_WORD]
    if _BODY in lines[ends[-1] :]:
        raise InputError(f"{file.path} ends within an article. Export it again.")
    for before, end in pairwise([-1, *ends]):
        article = lines[before + 1 : end]
        start = article.index(_BODY) if _BODY in article else len(article)
        head, body = article[:start], article[start + 1 :]
        # A list of the articles may come before the first, so its head is read backwards.
        rights = [at for at, x in enumerate(head) if x.startswith(("Copyright", "\xa9"))]
        last = rights[-1] if rights else len(head)
        dated = next((at for at in range(last - 1, 0, -1) if _is_date(head[at])), 0)
        source, date = (head[dated - 1], head[dated]) if dated else ("", "")
        headline = head[max(dated - 2, 0) : max(dated - 1, 0)] if dated else head[:1]
        file.records.append(_about(source, date, headline, head[dated + 1 :]))
        yield "\n\n".join(takewhile(lambda x: not _AFTER_IN_WORD.match(x), body))


def _about(
    source: str, date: str, headline: Sequence[str], fields: Sequence[str]
) -> dict[str, str | None]:
    named = (found.groups() for found in map(_FIELD.match, fields) if found)
    about = {"source": source, "date": date.partition("\n")[0], "headline": " ".join(headline)}
    about = {name.lower(): value for name, value in named} | about
    return {name: " ".join(value.split()) or None for name, value in about.items()}
