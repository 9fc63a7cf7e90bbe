"""Parsing XML and HTML safely, and the text of their elements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html.entities import html5
from pathlib import Path
from typing import IO, Any

from lxml import etree

from pyembed._errors import InputError
from pyembed._unpacking import open_bytes

# Marks for `text_of`. The texts' own line breaks mean nothing in markup.
PARAGRAPH, LINE, NO_BREAK = "\u2029", "\u2028", "\x85"
_JOINED = re.compile(f"[-\u00ad\u00ac\u2e17]?[ \t\r\n]*{NO_BREAK}[ \t\r\n{LINE}]*")
# lxml reads these from a page, but does not take them back.
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_READ = "head script style noscript template nav aside footer svg select rt"
_HTML_BLOCKS = (
    "address article blockquote caption dd div dt figcaption h1 h2 h3 h4 h5 h6 header hr li main p "
    "pre section td th"
)


def trees_of(path: Path) -> Iterator[Any]:
    """Yield each work of a file of TEI, or else its root."""
    with open_bytes(path) as stream:
        yield from trees_in(stream, path, "TEI", "TEI.2")


def trees_in(stream: IO[bytes], path: Path, *tags: str) -> Iterator[Any]:
    """Yield the elements with these names as they end, or else the root. Nothing is fetched."""
    events = etree.iterparse(
        stream,
        tag=[f"{{*}}{tag}" for tag in tags],
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    tree = None
    try:
        for _, tree in events:
            yield _bare(tree, path)
            tree.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{path} cannot be read as XML: {error.msg}. Mend it, or copy it again."
        ) from None
    if tree is None:
        yield _bare(events.root, path)


def _bare(tree: Any, path: Path) -> Any:
    """Without namespaces and entities."""
    for element in tree.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    # Those of HTML are known. A file's own could pull in another file, or fill the memory.
    for entity in tree.iter(etree.Entity):
        if f"{entity.name};" not in html5:
            raise InputError(
                f"{path} uses an entity of its own, {entity.text}, and for safety those are not "
                "expanded. Replace it with its text."
            )
        entity.tail = html5[f"{entity.name};"] + (entity.tail or "")
    remove(tree, etree.Entity)
    return tree


def page_of(content: str, source: object) -> Any:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, no_network=True, huge_tree=True
    )
    page = etree.fromstring(content.encode() or b" ", parser)
    if faults := parser.error_log.filter_from_fatals():
        raise InputError(f"{source} cannot be read as HTML ({faults[0].message}). Save it again.")
    return etree.Element("html") if page is None else page


def text_of_page(element: Any) -> str:
    remove(element, *_NOT_READ.split())
    mark(element, PARAGRAPH, *_HTML_BLOCKS.split())
    mark(element, LINE, "br")
    for word in element.iterfind(".//span[@class='ocrx_word']"):  # hOCR needs no spaces between
        mark(word, " ", "span")
    return text_of(element)


def remove(element: Any, *tags: Any) -> None:
    etree.strip_elements(element, *tags, with_tail=False)


def mark(element: Any, sign: str, *tags: str) -> None:
    """Put a sign before and after the text of each element with one of these names."""
    for each in element.iter(*tags):
        each.text, each.tail = (sign + _CONTROL.sub(" ", x or "") for x in (each.text, each.tail))


def text_of(element: Any) -> str:
    content: str = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    if NO_BREAK in content:
        content = _JOINED.sub("", content)
    paragraphs = (
        "\n".join(filter(None, (" ".join(line.split()) for line in paragraph.split(LINE))))
        for paragraph in content.split(PARAGRAPH)
    )
    return "\n\n".join(filter(None, paragraphs))


def first_value(element: Any, *paths: str) -> str | None:
    """The text of the first thing that any of these XPaths finds."""
    found = (x if isinstance(x, str) else text_of(x) for path in paths for x in element.xpath(path))
    return next((" ".join(value.split()) for value in found if value.strip()), None)
