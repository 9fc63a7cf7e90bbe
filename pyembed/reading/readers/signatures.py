"""Telling a file's format by its ending and, for text, by an unmistakable start."""

from __future__ import annotations

import re
from pathlib import Path

from pyembed._errors import InputError, quoted
from pyembed._files import format_suffix, open_text
from pyembed.reading.columns import has_name
from pyembed.reading.delimited import cells_of, separators_for
from pyembed.reading.mending import (
    BBCODE_END,
    QUOTED_PRINTABLE,
    WIKI_ADVICE,
    WIKI_MARKUP,
    WORDS_WITH_TAGS,
)
from pyembed.reading.readers.exports import ALCESTE_START, CUE, PROQUEST_START
from pyembed.reading.readers.formats import FORMAT_OF_SUFFIX, FORMATS
from pyembed.reading.readers.nexis import NEXIS_START
from pyembed.reading.readers.ngrams import NGRAM_START
from pyembed.reading.readers.plain import COHA_ID, GUTENBERG_START
from pyembed.reading.readers.source import Options
from pyembed.reading.workbooks import is_workbook

_CHARACTERS, _LINES, _TITLE_LINES = 20_000, 20, 4
_WLP = re.compile(
    r"(?:\d+\t\d+\t)?(?:@@|##)\d+\t|textID\tID\tword\tlemma|\d+\t\d+\t[^\t]+\t[^\t]*\t[^\t ]+$"
)
_HEADING = re.compile(r"[^\W\d][\w.]{0,30}")
_ADVICE = {".doc": "as .docx", ".rtf": "as .docx", ".rdata": "with saveRDS", ".rda": "with saveRDS"}
_AS_PROSE = "To read all of it as prose, set `format` to text."
_OWN = "Give a reader of your own as `format`"
_IN_CELLS = "Give its texts to `as_corpus`, which mends them"
_TIME_CODE = (
    r"^[\[(]?(?:[\d./-]{6,10},? )?(?:\d\d?:\d\d:\d\d|(?<=[ \[(])\d\d?:\d\d|0?0:\d\d"
    r"|(?:.{1,40}  )?\d\d?:\d\d *$)"
)
_OTHERS: dict[str, tuple[str | re.Pattern[str], str]] = {
    "RTF": (r"\A\{\\rtf", "Save it as .docx"),
    "records in markup": (
        r"(?s)\A<(?!s>)(\w+)(?:[ >].*</\1>| \w+=|>\s*\n<\w)",
        "Set `format` to html, and `document` to the element that is one",
    ),
    "HTML": (r"(?is)(?:(?:</p>|</div>|<br ?/?>).*?){2}", "Set `format` to html"),
    "LaTeX": (r"(?m)^\\documentclass\W", "Convert it to plain text"),
    "records as Python prints them": (r"\A\[?\{'\w+': ", "Save them as JSON"),
    "text below a header in YAML": (r"\A---\n\w+: ", _OWN),
    "SubStation or MicroDVD subtitles": (
        r"\A(?:\[Script Info\]|\{\d+\}\{\d+\})",
        "Save them as .srt",
    ),
    "a bibliography": (
        r"\A(?:TY  - |PMID- |FN (?:Clarivate|Thomson)|%0 |@[A-Za-z]+\{)",
        "Export it as CSV",
    ),
    "a Factiva export": (r"(?m)^\s*WC\s+[\d,]+ words\s+PD\s", "Export it as HTML"),
    "e-mail or a web archive": (
        r"\A(?:From \S+@|(?:Message-ID|Received|Return-Path): |WARC/)",
        _OWN,
    ),
    "a transcript of CHAT or Praat": (r'\A(?:@UTF8|@Begin|File type = "ooTextFile")', _OWN),
    "a chat or transcript with time codes": (
        rf"(?m)(?:\A{_TIME_CODE}(?s:.*?)|{_TIME_CODE}.*\n(?:.*\n){{0,3}}?){_TIME_CODE}",
        _OWN,
    ),
    "words with their tags, as in the/DT": (WORDS_WITH_TAGS, _OWN),
    "words with their tags, one a line": (r"(?m)(?:^\S+(?: \S+){0,2} (?:O|[BI]-\S+)\n+){4}", _OWN),
    "parse trees": (r"\A\( ?\(?[A-Z]+\s+\([A-Z-]+ ", _OWN),
    "fastText's labelled lines": (r"\A__label__", _OWN),
    "a database's dump": (r"(?m)^INSERT INTO .*VALUES", "Export its table as CSV"),
    "a wiki's markup": (WIKI_MARKUP, WIKI_ADVICE),
    "BBCode": (BBCODE_END, _IN_CELLS),
    "quoted-printable mail": (QUOTED_PRINTABLE, _IN_CELLS),
    "records with named fields": (
        r"(?im)(?:^(?:date|year): .*\d{4}.*\n(?:.*\n){0,4}?"
        r"(?:title|headline|text|body): (?s:.*?)){2}",
        _OWN,
    ),
}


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
        if name == "text" and not re.match(r'\s*(?:(?:\[\s*)?\{\s*"|\[\s*".*",)', start):
            return _text_format(path, start, options.text)
        start += stream.readline() + stream.read(_LINES)  # its first line may be very long
    return "jsonl" if re.match(r"\s*\{.*\}[ \t]*\n\s*\{", start) else "json"


def _text_format(path: Path, start: str, text: str) -> str:
    lines = [line for line in start.split("\n") if line.strip()]
    if len(start) == _CHARACTERS and len(lines) > 1:
        lines.pop()  # it may be cut
    first, lines = "".join(lines[:1]), lines[:_LINES]
    signatures = {
        # Most lines, so that a wrong one is reported, and not read as prose with all the others.
        "ngrams": 2 * sum(map(bool, map(NGRAM_START.match, lines))) > len(lines),
        "hein": first.startswith("speech_id|speech") and first.count("|") == 1,
        "parlamint": re.match(r"ParlaMint-\S+\t", first),
        "wlp": _WLP.match(first)
        or (COHA_ID.fullmatch(first) and "".join(lines[1:2]).count("\t") == 2),
        "coha": COHA_ID.match(first) or (first.startswith("textID\ttext") and "\n@@" in start),
        "nexis": "ument" in start.lower() and NEXIS_START.search(start),
        "proquest": PROQUEST_START.search(start)
        and re.search("(?m)^(?:Full\\stext|ProQuest document ID):", start),
        "alceste": ALCESTE_START.match(first),
        "subtitles": "-->" in start and CUE.search(start),
        "html": re.match(r"(?is)\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", start),
        "xml": first.startswith(("<?xml", "<TEI")),
        "gutenberg": ("***" in start and GUTENBERG_START.search(start))
        or "*END*THE SMALL PRINT" in start,
    }
    if names := [name for name, is_found in signatures.items() if is_found]:
        return names[0]
    for kind, (sign, advice) in _OTHERS.items():
        if re.search(sign, start.lstrip()):
            raise InputError(f"{path} looks like {kind}. {advice}. {_AS_PROSE}")
    starts = (
        (at, x) for at, line in enumerate(lines[: _TITLE_LINES + 1]) for x in separators_for(line)
    )
    for at, separator in starts:
        if len(cells := cells_of(lines[at], separator)) < 2:
            continue
        is_header = separator in "\t " or all(_HEADING.fullmatch(x.strip()) for x in cells if x)
        is_table = (is_header or separator == "|") and _is_table(lines[at:], separator)
        if is_header and has_name(cells, [text]) and (is_table or not at):
            return "tsv"
        if is_table and all(cells) and (not at or len(lines) > at + 2):
            raise InputError(
                f"{path} looks like a table, whose first row starts "
                f"{quoted([x[:30] for x in cells], 5)}. Set `text` to the heading of its texts, or "
                f"give it as `metadata`. {_AS_PROSE}"
            )
    return "text"


def _is_table(lines: list[str], separator: str) -> bool:
    """Prose has commas, and tabs to indent. It does not have as many of them on every line."""
    rows = [cells_of(line, separator) for line in lines]
    widths, is_quoted = set(map(len, rows)), lines[0][0] == '"'  # R's row names have no heading
    if separator in "\t|":
        return len(rows) > 1 and (len(widths) == 1 or (is_quoted and len(widths) == 2))
    has_numbers = any(cell.lstrip('"')[:1].isdigit() for row in rows[1:][-1:] for cell in row)
    return has_numbers and (len(widths) == 1 or is_quoted)
