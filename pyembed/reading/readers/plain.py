"""Plain text, and the corpora that come as text with a little markup."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from pyembed._errors import InputError, counted
from pyembed._unpacking import exists
from pyembed.reading.delimited import checked_text
from pyembed.reading.mending import without_link_targets
from pyembed.reading.readers.source import SourceFile
from pyembed.reading.tables import Cells, table_of_cells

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
    def without_links(text: str) -> str:
        return without_link_targets(text) if file.options.rules.clean else text

    file.names = []
    if file.is_whole:
        file.unit = "file"
        yield without_links(file.content())
        return
    for line, content in file.numbered_lines():
        file.lines.append(line)
        yield without_links(checked_text(content, file.path, file.options.encoding))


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

    for line, content in file.numbered_lines(with_blank=True):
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
    yield from speeches_by_line(file, "speech_id", "|", str.isdecimal)
    # The speaker map spells its state otherwise.
    shared = set(file.options.joined) if "speech_id" in file.options.joined else set()
    for beside in hein_companions(file.path):
        join_companion(file, beside, {x: f"descr_{x}" for x in shared - {"speech_id"}})


def speeches_by_line(
    file: SourceFile, key: str, separator: str, is_key: Callable[[str], bool] = bool
) -> Iterator[str]:
    """The ids that start the lines become the file's one column."""
    ids = Cells([key])
    for line, content in file.numbered_lines():
        name, found, speech = content.partition(separator)
        if name == key:
            continue
        if not (found and is_key(name)):
            raise file.faulty(line, f"a speech's id, {separator!r} and its text", content)
        file.lines.append(line)
        ids.add([name])
        yield speech
    file.columns = ids.table()


def join_companion(file: SourceFile, beside: Path, new_names: Mapping[str, str] = {}) -> None:
    """Add the columns of a table to those of the file, which has only the key."""
    assert file.columns is not None
    key = file.columns.columns[0]
    table = table_of_cells(beside, [key], file.options.encoding).replace("-", "")
    if key not in table or table.columns.has_duplicates or table[key].duplicated().any():
        raise InputError(
            f"{beside} needs one row for each {key}, and no column twice. Copy it again."
        )
    if n_lacking := int((~file.columns[key].isin(table[key])).sum()):
        file.notes.append(f"has {counted(n_lacking, 'text')} without a row in {beside.name}.")
    file.columns = file.columns.merge(table, "left", key).rename(columns=new_names)
