"""Word and PDF files. Each is one document."""

from __future__ import annotations

import io
import logging
from collections.abc import Iterator
from pathlib import Path

from pyembed._errors import InputError, counted
from pyembed._extras import require
from pyembed._unpacking import DAMAGE, open_bytes, open_zip
from pyembed.reading.readers import markup
from pyembed.reading.readers.markup import name_of, within
from pyembed.reading.readers.nexis import articles_of_word, is_word_export
from pyembed.reading.readers.source import SourceFile

_IN_WORD = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def word_paragraphs(path: Path) -> list[tuple[str, str]]:
    """Return the style and text of each paragraph of the body, with tracked changes accepted."""
    with open_bytes(path, unzip=False) as stream:
        content = io.BytesIO(stream.read())
    paragraphs = []
    try:
        with open_zip(path, content) as archive, archive.open("word/document.xml") as body:
            for paragraph in markup.ended(body, path, ["p"]):
                # A text box is there twice, the second time for older programs.
                if not any(
                    name_of(x) in ("Fallback", "moveFrom") for x in paragraph.iterancestors()
                ):
                    markup.remove(paragraph, "moveFrom")
                    styles = [str(*x.attrib.values()[:1]) for x in within(paragraph, "pStyle")]
                    runs = (x for run in within(paragraph, "r") for x in run)
                    text = "".join(
                        x.text or "" if name_of(x) == "t" else _IN_WORD.get(name_of(x), "")
                        for x in runs
                    )
                    paragraphs.append(("".join(styles), text))
                paragraph.clear()
    except (*DAMAGE, KeyError, NotImplementedError, RuntimeError):
        raise InputError(
            f"{path} is not a Word file. Save it again as .docx, without a password."
        ) from None
    return paragraphs


def read_word(file: SourceFile) -> Iterator[str]:
    paragraphs = [text for _, text in word_paragraphs(file.path) if text.strip()]
    if is_word_export(paragraphs):
        yield from articles_of_word(file, paragraphs)
    else:
        file.unit = "file"
        yield "\n\n".join(paragraphs)


def read_pdf(file: SourceFile) -> Iterator[str]:
    require("pypdf")
    from pypdf import PdfReader

    file.unit = "file"
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it remarks on every harmless oddity
    with open_bytes(file.path) as stream:
        content = io.BytesIO(stream.read())
    try:
        pages = [page.extract_text() for page in PdfReader(content).pages]
    except Exception as error:  # it has many kinds of its own
        raise InputError(
            f"{file.path} cannot be read as PDF ({error}). Save it again, without a password."
        ) from None
    if n_blank := sum(not page.strip() for page in pages):
        file.notes.append(
            f"has no text on {n_blank:,} of its {counted(len(pages), 'page')}. If those are scans, "
            "run text recognition (OCR) on it first."
        )
    yield "\n".join(pages).encode(errors="replace").decode()
