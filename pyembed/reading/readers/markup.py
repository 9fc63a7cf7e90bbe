"""Parsing XML safely, and the text of its elements."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html.entities import html5
from pathlib import Path
from typing import IO, Any

from lxml import etree

from pyembed._errors import InputError

# Marks for `text_of`. The texts' own line breaks mean nothing in markup.
PARAGRAPH, LINE, NO_BREAK = "\u2029", "\u2028", "\x85"
_JOINED = re.compile(f"[-\u00ad\u00ac\u2e17]?[ \t\r\n]*{NO_BREAK}[ \t\r\n{LINE}]*")


def ended(stream: IO[bytes], path: Path, tags: Sequence[str]) -> Iterator[Any]:
    """Yield the elements with these names as they end. No entity is expanded or fetched."""
    events = etree.iterparse(
        stream,
        tag=[f"{{*}}{tag}" for tag in tags],
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for _, element in events:
            yield element
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{path} cannot be read as XML: {error.msg}. Mend it, or copy it again."
        ) from None


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def within(element: Any, *tags: str) -> Iterator[Any]:
    found: Iterator[Any] = element.iter(*(f"{{*}}{tag}" for tag in tags))
    return found


def remove(element: Any, *tags: str) -> None:
    etree.strip_elements(element, *(f"{{*}}{tag}" for tag in tags), with_tail=False)


def mark(element: Any, sign: str) -> None:
    """Put a sign before and after an element's text."""
    element.text, element.tail = sign + (element.text or ""), sign + (element.tail or "")


def spell_entities(element: Any, path: Path) -> None:
    """Those of HTML are known. A file's own could pull in another file, or fill the memory."""
    for entity in element.iter(etree.Entity):
        if f"{entity.name};" not in html5:
            raise InputError(
                f"{path} uses an entity of its own, {entity.text}, and for safety those are not "
                "expanded. Replace it with its text."
            )
        entity.tail = html5[f"{entity.name};"] + (entity.tail or "")
    etree.strip_elements(element, etree.Entity, with_tail=False)


def text_of(element: Any) -> str:
    content: str = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    if NO_BREAK in content:
        content = _JOINED.sub("", content)
    paragraphs = (
        "\n".join(filter(None, (" ".join(line.split()) for line in paragraph.split(LINE))))
        for paragraph in content.split(PARAGRAPH)
    )
    return "\n\n".join(filter(None, paragraphs))
