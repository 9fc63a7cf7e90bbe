"""Plain text, and the corpora that come as text with a little markup."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from pyembed._errors import InputError, counted
from pyembed._unpacking import exists
from pyembed.reading.delimited import checked_text
from pyembed.reading.readers.source import SourceFile
from pyembed.reading.tables import Cells

GUTENBERG_START = re.compile(
    r"(?im)^\W*\*\*\* ?START OF (?:TH(?:E|IS) )?PROJECT GUTENBERG[^*]{0,400}\*\*\*"
    r"|^\*END\*THE SMALL PRINT.*"
)
_GUTENBERG_END = re.compile(r"(?im)^\W*(?:\*\*\* ?END OF|End of) (?:TH(?:E|IS) )?PROJECT GUTENBERG")
_GUTENBERG_FIELD = re.compile(r"(?m)^(Title|Author|Language): *(.+)")
_GUTENBERG_CREDIT = re.compile(
    r"\A\s*(?:Produced|E-?text prepared|Transcribed) (?:by|from) (?:.+\n){1,8}\n"
)
COHA_ID = re.compile(r"(?:@@|##)(\d+)(?!\S)")
_COHA_MARKUP = re.compile(r"<(?:p|h|br)>", re.IGNORECASE)


def read_plain_text(file: SourceFile) -> Iterator[str]:
    file.names = []
    if file.is_whole:
        file.unit = "file"
        yield file.content()
        return
    for line, content in file.numbered_lines():
        if checked_text(content, file.path, file.options.encoding).strip():
            file.lines.append(line)
            yield content


def read_gutenberg(file: SourceFile) -> Iterator[str]:
    """A book is one document, unless its lines are asked for."""
    text, about = without_licence(file.content())
    if about is None:
        raise InputError(
            f"{file.path} lacks Project Gutenberg's line *** START OF. Set `format` to text."
        )
    is_by_line = file.options.document == "line"
    file.unit = "line of the book" if is_by_line else "file"
    for document in filter(str.strip, text.split("\n")) if is_by_line else [text]:
        file.records.append(about)
        yield document


def without_licence(content: str) -> tuple[str, dict[str, str] | None]:
    """Return a Project Gutenberg book's own text and its header's fields; or the content, None."""
    if (start := GUTENBERG_START.search(content)) is None:
        return content, None
    end = _GUTENBERG_END.search(content, start.end())
    fields = _GUTENBERG_FIELD.findall(content, 0, start.start())
    text = _GUTENBERG_CREDIT.sub("", content[start.end() : end.start() if end else None])
    return text.strip(), {name.lower(): value.strip() for name, value in fields}


def read_coha(file: SourceFile) -> Iterator[str]:
    """Each text of COHA, COCA and their kin starts with @@ and its number."""
    pieces: list[str] = []

    def text() -> str:
        return _COHA_MARKUP.sub("\n\n", "\n".join(pieces)).strip()

    for line, content in file.numbered_lines():
        if found := COHA_ID.match(content):
            if file.records:
                yield text()
            file.lines.append(line)
            file.records.append({"textID": int(found[1][:18])})
            pieces = [content[found.end() :]]
        elif file.records:
            pieces.append(content)
        elif content.strip() and not content.startswith(("textID", "--")):
            raise InputError(
                f"{file.path}, line {line}: a text should start with its number, such as @@1234. "
                "If the file is plain text, set `format` to text."
            )
    if file.records:
        yield text()


def hein_companions(path: Path) -> list[Path]:
    beside = path.with_name(path.name.replace("speeches_", "descr_"))
    return [beside] if beside != path and exists(beside) else []


def read_hein(file: SourceFile) -> Iterator[str]:
    """The Congressional Record has no quoting, and a scanned speech may hold a bar of its own."""
    if file.options.text.lower() not in ("text", "speech"):
        raise InputError(f"{file.path} has its texts in the column speech. Leave out `text`.")
    ids = Cells(["speech_id"])
    for line, content in file.numbered_lines():
        number, bar, speech = content.partition("|")
        if not content.strip() or number == "speech_id":
            continue
        if not (bar and number.isdecimal()):
            raise InputError(
                f"{file.path}, line {line}: expected a speech's number, a bar and its text, but "
                f"found {content[:40]!r}. Mend or remove that line."
            )
        file.lines.append(line)
        ids.add([number])
        yield speech
    file.columns = ids.table()
    for beside in hein_companions(file.path):
        join_companion(file, beside, "|", "speech_id")
    if "speech_id" in (joined := file.options.joined):  # the speaker map spells its state otherwise
        file.columns = file.columns.rename(
            columns={x: f"descr_{x}" for x in joined if x != "speech_id"}
        )


def join_companion(file: SourceFile, beside: Path, separator: str, key: str) -> None:
    """Add the columns of a table without quoting to those of the file, which has only the key."""
    assert file.columns is not None
    lines = SourceFile(beside, file.options, True).numbered_lines()
    rows = ((line, content.split(separator)) for line, content in lines if content.strip())
    names = next(rows, (0, []))[1]
    if key not in names or len(set(names)) < len(names):
        raise InputError(f"{beside} needs the column {key}, and no column twice. Copy it again.")
    cells = Cells(names)
    for line, row in rows:
        if len(row) != len(names):
            raise InputError(
                f"{beside}, line {line}: {counted(len(row), 'cell')} where the header has "
                f"{len(names)}. Mend or remove that line."
            )
        cells.add(["" if cell == "-" else cell for cell in row])
    table = cells.table()
    if table[key].duplicated().any():
        raise InputError(f"{beside} has several rows for one {key}. Keep one for each.")
    places = pd.Index(table[key], dtype=object).get_indexer(
        pd.Index(file.columns[key], dtype=object)
    )
    if n_lacking := int((places < 0).sum()):
        file.notes.append(f"has {counted(n_lacking, 'text')} without a row in {beside.name}.")
    others = table.drop(columns=key).reindex(places).reset_index(drop=True)
    file.columns = pd.concat([file.columns[[key]], others], axis="columns")
