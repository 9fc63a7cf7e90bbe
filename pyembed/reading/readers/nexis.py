"""Newspaper articles as Nexis exports them: in text files, and more recently in Word files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pyembed._errors import InputError
from pyembed.reading.readers.source import SourceFile

NEXIS_START = re.compile(
    r"(?m)^[ \t]*(?:\d+ of \d+ DOCUMENTS?|Do[ck]ument \d+ (?:von|de|of) \d+)[ \t]*$"
)
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)")
# Only these count as fields: in a transcript, any speaker's name is in capitals before a colon.
_BEFORE = re.compile(
    r"(?is)(byline|section|length|dateline|highlight|source|edition"
    r"|rubrik|autor|l\u00e4nge|rubrique|longueur|auteur):\s*(.*)"
)
_AFTER = re.compile(
    r"(?i)(?:load-date|update|date-chargement|graphic|grafik|language|sprache|langue"
    r"|publication-type|document-type|journal-code|correction-date|url):"
)
_END_OF_WORD, _BODY = "End of Document", "Body"


def read_nexis_text(file: SourceFile) -> Iterator[str]:
    file.unit = "article"
    content = file.content()
    starts = list(NEXIS_START.finditer(content))
    if not starts:
        raise InputError(
            f"{file.path} has no line such as '1 of 20 DOCUMENTS', so it is no Nexis export. Set "
            "`format` to text."
        )
    for start, following in pairwise([*starts, None]):
        assert start is not None
        article = content[start.end() : following.start() if following else None]
        paragraphs = [x.strip() for x in re.split(r"\n[ \t]*\n", article) if x.strip()]
        dated = next((at for at, x in enumerate(paragraphs[1:4], 1) if _YEAR.search(x)), 0)
        fields = [
            at
            for at, x in enumerate(paragraphs[: dated + 5])
            if at > dated and _is_field(x, _BEFORE)
        ]
        first = end = fields[0] if fields else dated + 2
        while end < len(paragraphs) and _is_field(paragraphs[end], _BEFORE):
            end += 1
        body = paragraphs[end:]
        last = next((at for at, x in enumerate(body) if _is_field(x, _AFTER)), len(body))
        source, date = (
            (paragraphs[0], paragraphs[dated] if dated else "") if paragraphs else ("", "")
        )
        file.records.append(
            _about(source, date, paragraphs[dated + 1 : first], paragraphs[first:end])
        )
        yield "\n\n".join(body[:last])


def _is_field(paragraph: str, names: re.Pattern[str]) -> bool:
    return bool(names.match(paragraph)) and paragraph.partition(":")[0].isupper()


def is_word_export(paragraphs: Sequence[str]) -> bool:
    return {_END_OF_WORD, _BODY} <= set(map(str.strip, paragraphs))


def articles_of_word(file: SourceFile, paragraphs: Sequence[str]) -> Iterator[str]:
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
        rights = [at for at, x in enumerate(head) if x.startswith("Copyright") or _BEFORE.match(x)]
        last = next((at for at in reversed(rights) if at - 1 not in rights), len(head))
        dated = next((at for at in range(last - 1, 0, -1) if _YEAR.search(head[at])), 0)
        source, date = (head[dated - 1], head[dated]) if dated else ("", "")
        headline = head[max(dated - 2, 0) : max(dated - 1, 0)] if dated else head[:1]
        file.records.append(_about(source, date, headline, head[last:]))
        rest = (
            at
            for at, x in enumerate(body)
            if x in ("Classification", "Graphic") or x.startswith("Load-Date:")
        )
        yield "\n\n".join(body[: next(rest, len(body))])


def _about(
    source: str, date: str, headline: Sequence[str], fields: Sequence[str]
) -> dict[str, str | None]:
    named = (found.groups() for found in map(_BEFORE.match, fields) if found)
    about = {"source": source, "date": date.partition("\n")[0], "headline": " ".join(headline)}
    about = {name.lower(): value for name, value in named} | about
    return {name: " ".join(value.split()) or None for name, value in about.items()}
