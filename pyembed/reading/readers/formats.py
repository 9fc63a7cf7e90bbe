"""The formats by their names."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pyembed._errors import InputError
from pyembed._files import format_suffix
from pyembed.reading import workbooks
from pyembed.reading.readers import (
    documents,
    exports,
    layouts,
    nexis,
    parlamint,
    plain,
    statistics,
    tables,
    tagged,
)
from pyembed.reading.readers.source import Format, SourceFile
from pyembed.reading.tables import Cells, table_rows

_DATA_FILES: dict[str, Callable[[Path], pd.DataFrame]] = {
    "parquet": tables.parquet_table,
    "stata": statistics.stata_table,
    "spss": statistics.spss_table,
    "rds": statistics.rds_table,
}


def _data_file(title: str, name: str, *suffixes: str) -> Format:
    def read(file: SourceFile) -> Iterator[Any]:
        return tables.read_frame(file, _DATA_FILES[name](file.path))

    return Format(title, read, suffixes, is_table=True, is_encoded=False)


def _read_nexis(file: SourceFile) -> Iterator[str]:
    if (suffix := format_suffix(file.path)) != ".docx":
        is_page = suffix in FORMATS["html"].suffixes
        return layouts.read_html(file) if is_page else nexis.articles_of_text(file, file.content())
    paragraphs = [text for _, text in documents.word_paragraphs(file.path) if text.strip()]
    if not nexis.is_word_export(paragraphs):
        raise InputError(
            f"{file.path} has no article from Nexis. Leave it out, or set `format` to word."
        )
    return nexis.articles_of_word(file, paragraphs)


def _table(title: str, read: Any, suffixes: tuple[str, ...], is_encoded: bool = True) -> Format:
    return Format(title, read, suffixes, is_table=True, is_encoded=is_encoded, is_usual=True)


FORMATS = {
    "csv": _table("CSV", tables.read_table, (".csv",)),
    "tsv": _table("TSV", tables.read_table, (".tsv", ".tab")),
    "excel": _table("a workbook", tables.read_workbook, workbooks.SUFFIXES, False),
    "parquet": _table("Parquet", tables.read_parquet, (".parquet", ".pq"), False),
    "jsonl": _table("JSON Lines", tables.read_json_lines, (".jsonl", ".ndjson", ".json")),
    "text": Format(
        "plain text",
        plain.read_plain_text,
        (".txt", ".text", ".md", ".zst", ""),
        has_lines=True,
        is_usual=True,
    ),
    "json": _table("JSON", tables.read_json, (".json",)),
    "stata": _data_file("Stata", "stata", ".dta"),
    "spss": _data_file("SPSS", "spss", ".sav", ".zsav"),
    "rds": _data_file("RDS", "rds", ".rds"),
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
    "subtitles": Format("subtitles", exports.read_subtitles, (".srt", ".vtt")),
    "gutenberg": Format(
        "a book of Project Gutenberg", plain.read_gutenberg, (".txt",), has_lines=True
    ),
}
FORMATS["tei"] = FORMATS["xml"]
# The first format that has an ending is its usual one.
FORMAT_OF_SUFFIX = {x: name for name, own in reversed(FORMATS.items()) for x in own.suffixes}


def whole_table(path: Path, known: Sequence[str], encoding: str) -> pd.DataFrame:
    """Read a table of variables. A header below its first row has one of the `known` names."""
    name = FORMAT_OF_SUFFIX.get(format_suffix(path), "")
    if name in _DATA_FILES:
        return _DATA_FILES[name](path)
    if format_suffix(path) == ".json":
        return tables.records_table(tables.json_records(path, encoding))
    rows = table_rows(path, known, encoding, "key")
    cells = Cells(next(rows)[1])
    for _, row in rows:
        cells.add(row)
    return cells.table()
