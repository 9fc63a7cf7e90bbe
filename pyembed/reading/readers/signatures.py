"""Telling a file's format by its ending and, for text, by an unmistakable start."""

from __future__ import annotations

import csv
import re
from pathlib import Path

from pyembed._errors import InputError, quoted
from pyembed._files import format_suffix, open_text
from pyembed.reading.columns import same_name
from pyembed.reading.delimited import separator_of_r
from pyembed.reading.readers.formats import FORMAT_OF_SUFFIX, FORMATS
from pyembed.reading.readers.nexis import NEXIS_START
from pyembed.reading.readers.plain import COHA_ID, GUTENBERG_START
from pyembed.reading.readers.source import Options
from pyembed.reading.workbooks import is_workbook

_CHARACTERS, _LINES = 20_000, 20
_NGRAM = re.compile(r"[^\t]+\t\d{4}(?:(?:\t\d+){2,3}|,\d+,\d+(?:\t[\d,]*)*)")
_WLP = re.compile(
    r"(?:\d+\t\d+\t)?(?:@@|##)\d+\t|textID\tID\tword\tlemma|\d+\t\d+\t[^\t]+\t[^\t]*\t[^\t ]+$"
)
_HEADING = re.compile(r"[^\W\d][\w.]{0,30}")
_ADVICE = {".doc": "as .docx", ".rtf": "as .docx", ".rdata": "with saveRDS", ".rda": "with saveRDS"}


def format_of(path: Path, options: Options) -> str:
    suffix = format_suffix(path)
    name = "excel" if is_workbook(path) else FORMAT_OF_SUFFIX.get(suffix)
    if name is None:
        raise InputError(
            f"{path}: cannot read {suffix} files. Save it "
            f"{_ADVICE.get(suffix, 'as CSV or plain text')}; "
            f"or if it is one of {quoted(FORMATS, 30)}, say which with `format`."
        )
    if name == "conllu" and path.name.startswith("ParlaMint-"):
        return "parlamint"
    if name != "text" and suffix != ".json":
        return name
    with open_text(path, options.encoding) as stream:
        start = stream.read(_CHARACTERS)
    if name == "text":
        return _text_format(path, start, options.text)
    first_line = start.lstrip().partition("\n")[0].rstrip()
    is_lines = first_line.startswith("{") and "\n{" in start and first_line.endswith("}")
    return (
        "jsonl"
        if is_lines or (len(first_line) > 1 and first_line[0] == "{" and _goes_on(path, options))
        else "json"
    )


def _goes_on(path: Path, options: Options) -> bool:
    """Whether a first line that may be very long is followed by another object."""
    with open_text(path, options.encoding) as stream:
        lines = filter(str.strip, stream)
        return next(lines).rstrip().endswith("}") and next(lines, "").lstrip().startswith("{")


def _text_format(path: Path, start: str, text: str) -> str:
    lines = [line for line in start.split("\n") if line.strip()]
    if len(start) == _CHARACTERS and len(lines) > 1:
        lines.pop()  # it may be cut
    first, lines = "".join(lines[:1]), lines[:_LINES]
    if lines and all(map(_NGRAM.fullmatch, lines)):
        raise InputError(
            f"{path} holds Google Books' counts of n-grams, and no texts. HistWords has vectors "
            "made from them: see `load_pretrained` and histwords-english."
        )
    signatures = {
        "hein": first.startswith("speech_id|speech") and first.count("|") == 1,
        "parlamint": re.match(r"ParlaMint-\S+\t", first),
        "wlp": _WLP.match(first)
        or (COHA_ID.fullmatch(first) and "".join(lines[1:2]).count("\t") == 2),
        "coha": COHA_ID.match(first) or (first.startswith("textID\ttext") and "\n@@" in start),
        "nexis": "ument" in start.lower() and NEXIS_START.search(start),
        "gutenberg": ("***" in start and GUTENBERG_START.search(start))
        or "*END*THE SMALL PRINT" in start,
    }
    if names := [name for name, is_found in signatures.items() if is_found]:
        return names[0]
    if separator_of_r(lines):
        return "tsv"
    for separator in "\t|,;":
        cells = [cell.strip().strip('"') for cell in first.split(separator)]
        is_header = separator == "\t" or all(_HEADING.fullmatch(cell) for cell in cells if cell)
        if len(cells) > 1 and is_header and any(same_name(cell, text) for cell in cells):
            return "tsv"
        if len(cells) > 1 and _is_table(lines, separator, cells):
            raise InputError(
                f"{path} looks like a table, whose first row starts "
                f"{quoted([x[:30] for x in cells], 5)}. "
                "Set `text` to the heading of its texts, or give it as `metadata`. To read all of "
                "it as prose, set `format` to text."
            )
    return "text"


def _is_table(lines: list[str], separator: str, first: list[str]) -> bool:
    """Prose has commas, and tabs to indent. It does not have as many of them on every line."""
    if len(lines) < 2 or not all(first):
        return False
    if separator in "\t|":
        return len({line.count(separator) for line in lines}) == 1
    if not all(map(_HEADING.fullmatch, lines[0].replace('"', "").split(separator))):
        return False
    try:
        rows = list(csv.reader(lines, delimiter=separator))
    except csv.Error:
        return False
    has_numbers = any(cell[:1].isdigit() for cell in rows[-1])
    return has_numbers and len({len(row) for row in rows[:-1] or rows}) == 1
