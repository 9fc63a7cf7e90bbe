"""Word and PDF files. Each is one document."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from pathlib import Path

from pyembed._errors import counted
from pyembed._extras import require
from pyembed._unpacking import for_library, open_zip
from pyembed.reading.readers import markup
from pyembed.reading.readers.nexis import articles_of_word, is_word_export
from pyembed.reading.readers.source import SourceFile

_IN_WORD = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def word_paragraphs(path: Path) -> list[tuple[str, str]]:
    """Return the style and text of each paragraph of the body, with tracked changes accepted."""
    paragraphs = []
    with for_library(path, "Word", unzip=False) as content, open_zip(path, content) as archive:
        for paragraph in markup.trees_in(archive.open("word/document.xml"), path, "p"):
            # A text box is there twice, the second time for older programs.
            if not list(paragraph.iterancestors("{*}Fallback", "{*}moveFrom")):
                runs = paragraph.xpath(".//r[not(ancestor::moveFrom)]/*")
                text = "".join(
                    x.text or "" if x.tag == "t" else _IN_WORD.get(x.tag, "") for x in runs
                )
                paragraphs.append((paragraph.xpath("string(pPr/pStyle/@*)"), text))
    return paragraphs


def filled_paragraphs(path: Path) -> list[str]:
    return [text for _, text in word_paragraphs(path) if text.strip()]


def read_word(file: SourceFile) -> Iterator[str]:
    if is_word_export(paragraphs := filled_paragraphs(file.path)):
        yield from articles_of_word(file, paragraphs)
    else:
        file.unit = "file"
        yield "\n\n".join(paragraphs)


def read_pdf(file: SourceFile) -> Iterator[str]:
    require("pypdf")
    from pypdf import PdfReader

    file.unit = "file"
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it remarks on every harmless oddity
    with for_library(file.path, "PDF") as content:
        pages = [page.extract_text() for page in PdfReader(content).pages]
    if n_blank := sum(not page.strip() for page in pages):
        file.notes.append(
            f"has no text on {n_blank:,} of its {counted(len(pages), 'page')}. If those are scans, "
            "run text recognition (OCR) on it first."
        )
    yield "\n".join(pages).encode(errors="replace").decode()
