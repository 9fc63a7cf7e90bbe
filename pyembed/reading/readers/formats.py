"""The formats by their names."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pyembed._files import format_suffix
from pyembed.reading import workbooks
from pyembed.reading.readers import (
    documents,
    exports,
    layouts,
    nexis,
    ngrams,
    parlamint,
    plain,
    statistics,
    tables,
    tagged,
)
from pyembed.reading.readers.source import Format, SourceFile


def _data_file(title: str, frame: Callable[[Path], pd.DataFrame], *suffixes: str) -> Format:
    def read(file: SourceFile) -> Iterator[Any]:
        return tables.read_frame(file, frame(file.path))

    return Format(title, read, suffixes, is_table=True, is_encoded=False, frame=frame)


def _read_nexis(file: SourceFile) -> Iterator[str]:
    if (suffix := format_suffix(file.path)) == ".docx":
        return nexis.articles_of_word(file, documents.filled_paragraphs(file.path))
    is_page = suffix in FORMATS["html"].suffixes
    return layouts.read_html(file) if is_page else nexis.articles_of_text(file, file.content())


_table = partial(Format, is_table=True, is_usual=True)

FORMATS = {
    "csv": _table("CSV", tables.read_table, (".csv",)),
    "tsv": _table("TSV", tables.read_table, (".tsv", ".tab")),
    "excel": _table("a workbook", tables.read_workbook, workbooks.SUFFIXES, is_encoded=False),
    "parquet": _table(
        "Parquet",
        tables.read_parquet,
        (".parquet", ".pq"),
        is_encoded=False,
        frame=tables.parquet_table,
    ),
    "jsonl": _table("JSON Lines", tables.read_json_lines, (".jsonl", ".ndjson", ".json")),
    "text": Format(
        "plain text",
        plain.read_plain_text,
        (".txt", ".text", ".md", ".zst", ""),
        has_lines=True,
        is_usual=True,
    ),
    "json": _table("JSON", tables.read_json, (".json",)),
    "stata": _data_file("Stata", statistics.stata_table, ".dta"),
    "spss": _data_file("SPSS", statistics.spss_table, ".sav", ".zsav"),
    "rds": _data_file("RDS", statistics.rds_table, ".rds"),
    "word": Format("Word", documents.read_word, (".docx",), is_encoded=False),
    "html": Format("HTML", layouts.read_html, (".html", ".htm", ".xhtml"), has_elements=True),
    "pdf": Format("PDF", documents.read_pdf, (".pdf",), is_encoded=False),
    "xml": Format(
        "XML",
        layouts.read_xml,
        (".xml", ".tei"),
        is_encoded=False,
        has_elements=True,
        is_tagged=True,
        companions=parlamint.companions,
    ),
    "conllu": Format("CoNLL-U", tagged.read_conllu, (".conllu",), has_lines=True, is_tagged=True),
    "parlamint": Format(
        "ParlaMint",
        parlamint.read_parlamint,
        (".xml", ".txt", ".conllu"),
        is_tagged=True,
        companions=parlamint.companions,
    ),
    "coha": Format("COHA's text", plain.read_coha, (".txt",)),
    "coca": Format("COCA's text", plain.read_coha, (".txt",)),
    "wlp": Format("words, lemmas and tags", tagged.read_wlp, (".txt",), is_tagged=True),
    "hein": Format(
        "the Congressional Record",
        plain.read_hein,
        (".txt",),
        is_table=True,
        companions=plain.hein_companions,
    ),
    "nexis": Format("a Nexis export", _read_nexis, (".txt", ".docx", ".html", ".htm")),
    "proquest": Format("a ProQuest export", exports.read_proquest, (".txt",)),
    "alceste": Format("Alceste's text", exports.read_alceste, (".txt",)),
    "ngrams": Format("Google Books' n-grams", ngrams.read_ngrams),
    "subtitles": Format("subtitles", exports.read_subtitles, (".srt", ".vtt")),
    "gutenberg": Format(
        "a book of Project Gutenberg", plain.read_gutenberg, (".txt",), has_lines=True
    ),
}
FORMATS["tei"] = FORMATS["xml"]
# The first format that has an ending is its usual one.
FORMAT_OF_SUFFIX = {x: name for name, own in reversed(FORMATS.items()) for x in own.suffixes}
