"""Word lists typed in a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress, dropwhile
from pathlib import Path

from pyembed._checks import check_words
from pyembed._errors import InputError, quoted, warn
from pyembed._files import PathLike, as_path
from pyembed.reading.columns import find_column
from pyembed.reading.delimited import (
    SEPARATORS,
    Dialect,
    cells_of,
    rows_of,
    separator_of,
    whole_text,
)
from pyembed.reading.readers.documents import word_paragraphs
from pyembed.reading.tables import table_rows
from pyembed.reading.workbooks import filled_sheets, is_workbook, only_sheet
from pyembed.wordlists.dictionaries import categories_in, category_of, is_dictionary

_HEADINGS = ("word", "words", "phrase", "phrases")
# These may also be words of a list, and so count only in its first line. R heads a vector with x.
_FIRST_HEADINGS = ("x", "v1", "term", "terms", "keyword", "keywords", "token", "tokens", "lemma")
_LINES_ABOVE_HEADING = 5
_TOTAL = re.compile("(Grand )?(Total|TOTAL|Sum|SUM):?")  # a spreadsheet's last row, by its capital
_SCORE = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]\d+)?")
_BULLET_OR_COMMENT = re.compile(r"^\s*(?:[-*\u2022]|\d+[.)]) +(?=[^\W\d])|\s+# .*|^// .*")
_IN_CODE = re.compile(r"""(?s)\s*(?:\w+ *(?:<-|=) *)?(?:c\(|\[)\s*(["'].*)[])]\s*""")
_BAR = re.compile(r"(?:(?<!\S)\||\|(?!\S))(?![^(]*\))")
_POOLED = re.compile(r"\|[^(]*\)")  # the bar of (nurse|nurses) is no separator


def read_words(path: PathLike, column: str | None = None, *, encoding: str = "utf-8") -> list[str]:
    r"""Read a word list from a text, CSV, Excel or Word file, or from a dictionary.

    The words are one to a line, or parted by commas or, on a single line, by spaces. A line that
    starts with # is a comment. In a table, `column` is the heading of the list: by default, word.
    In a dictionary of LIWC's (.dic, .dicx), WordStat's (.cat) or quanteda's (.yml), it is the
    category.

    >>> from pathlib import Path
    >>> import pyembed as pe
    >>> _ = Path("jobs.txt").write_text("nurse\npilot\n")
    >>> pe.read_words("jobs.txt")
    ['nurse', 'pilot']

    Returns
    -------
    list of str
        The words, phrases and patterns, in the file's order.

    See Also
    --------
    read_dictionary, load_words
    """
    file = as_path(path)
    if is_dictionary(file, encoding):
        words = category_of(categories_in(file, encoding), column, file)
    elif column is not None:
        table = table_rows(file, [column], encoding, "column", single=column)
        header, *rows = (cells for _, cells in table)
        at = header.index(find_column(header, column, "column", str(file)))
        words = [word for cells in rows if (word := _bare(cells[at]))]
    elif len(words := listed_items(file, encoding)) == 1:
        words = words[0].split()
    if not words:
        raise InputError(f"{file} holds no words. Check that it is the file you meant.")
    check_words(words, file)
    return words


def read_dictionary(path: PathLike, *, encoding: str = "utf-8") -> dict[str, list[str]]:
    r"""Read several named word lists: a dictionary of LIWC's, WordStat's or quanteda's, or a table.

    A table has a column for each list, or a column word and one other that names each word's list.
    Nested categories get names such as ``"gender.female"``.

    >>> from pathlib import Path
    >>> import pyembed as pe
    >>> _ = Path("lists.csv").write_text("women,men\nshe,he\nher,him")
    >>> pe.read_dictionary("lists.csv")
    {'women': ['she', 'her'], 'men': ['he', 'him']}

    Returns
    -------
    dict
        Each list's words and patterns, by its name.

    See Also
    --------
    read_words, match_words
    """
    file = as_path(path)
    lists = (
        categories_in(file, encoding) if is_dictionary(file, encoding) else _columns(file, encoding)
    )
    if not (lists := {name: words for name, words in lists.items() if words}):
        raise InputError(f"{file} holds no word lists. Check that it is the file you meant.")
    check_words([word for words in lists.values() for word in words], file)
    return lists


def _columns(file: Path, encoding: str) -> dict[str, list[str]]:
    rows = _filled_rows(file, encoding)
    if not (rows := list(dropwhile(lambda row: sum(map(bool, row)) < 2, rows))):
        raise InputError(f"{file} has fewer than two columns. Read one list with `read_words`.")
    _refuse_scores(rows, file)
    header, *below = (cells for _, cells in table_rows(file, list(filter(None, rows[0])), encoding))
    columns = [(name, [_bare(row[at]) for row in below]) for at, name in enumerate(header) if name]
    named = [name.lower() in (*_HEADINGS, *_FIRST_HEADINGS[2:]) for name, _ in columns]
    pairs: Iterable[tuple[str, str]] = ((name, word) for name, own in columns for word in own)
    if any(named):
        if sorted(named) != [False, True]:
            raise InputError(
                f"{file} has the columns {quoted(header)}. Keep that of the words, and one that "
                "names each word's list."
            )
        pairs = zip(columns[named.index(False)][1], columns[named.index(True)][1], strict=True)
    lists: dict[str, list[str]] = {}
    for name, word in (pair for pair in pairs if pair[1]):
        if not name:
            raise InputError(
                f"{file} names no list for {word!r}. Fill that cell, or delete its row."
            )
        lists.setdefault(name, []).append(word)
    folded = Counter(name.casefold() for name in lists)
    if alike := [name for name in lists if folded[name.casefold()] > 1]:
        raise InputError(
            f"{file} has the lists {quoted(alike)}, which differ only in case. Spell them alike."
        )
    return lists


def _refuse_scores(rows: list[list[str]], file: Path) -> None:
    """Numbers may name lists, but only below a heading, which is no number itself."""
    for column in list(zip(*rows, strict=False))[1:] if len(rows) > 1 else ():
        if all(map(_SCORE.fullmatch, column)):
            raise InputError(
                f"{file} holds words with scores, such as {rows[0][0]!r} with {column[0]}, and no "
                "lists. Save the words that you want, one to a line."
            )


def listed_items(file: Path, encoding: str) -> list[str]:
    rows = _filled_rows(file, encoding, is_list=True)
    _refuse_scores(rows, file)
    # A space parts a score only if some have a sign or decimals, since "article 5" is a phrase.
    if any(re.search(r" (?:[-+]|\d\.)\d", row[0]) for row in rows):
        _refuse_scores([row[0].rsplit(maxsplit=1) for row in rows], file)
    for above, row in enumerate(rows[: min(_LINES_ABOVE_HEADING, len(rows) - 1)]):
        at = next(at for at, cell in enumerate(row) if cell)
        at = next((at for at, cell in enumerate(row) if cell.lower() in _HEADINGS), at)
        is_heading = row[at].lower() in (*_HEADINGS, *_FIRST_HEADINGS[: 1 if above else None])
        if is_heading and (not any(row[:at]) or _is_table(rows[above:])):
            below = [cell for cells in rows[above + 1 :] for cell in cells[at : at + 1] if cell]
            if below[1:] and _TOTAL.fullmatch(below[-1]) and below[-2].islower():
                below.pop()
            if below:
                warn(f"{file}: took {row[at]!r} for a heading, and read down to {below[-1]!r}.")
            return below
    if _is_table(rows):
        raise InputError(
            f"{file} has several columns, which start {quoted(filter(None, rows[0]), 5)}. Choose "
            "one as the `column`. If they are all one list, put each word on a line of its own."
        )
    items = [cell for row in rows for cell in row if cell]
    # A typed list may part some words by commas and others by semicolons.
    while (parts := [cell for row in _split(items) for cell in row if cell]) != items:
        items = parts
    return _without_titles(items, file)


def _without_titles(items: list[str], file: Path) -> list[str]:
    """A title ends in a colon or is underlined. One that differs only in case may be a word."""
    is_rule = [bool(re.fullmatch(r"[-=_]{3,}", item)) for item in [*items, ""]]
    is_title = [bool(re.fullmatch(r"\w.*:", x)) or is_rule[at + 1] for at, x in enumerate(items)]
    titles = list(compress(items, is_title))
    if any(
        is_title[at] and not (is_title[at - 1] or is_rule[at - 1]) for at in range(1, len(items))
    ):
        raise InputError(
            f"{file} has words both above and below a heading ({quoted(titles, 5)}), so it seems "
            "to hold several lists. Give each a file, or a column of a table."
        )
    if titles:
        warn(f"{file}: took {quoted(titles)} for a heading.")
    words = [x for at, x in enumerate(items) if not (is_title[at] or is_rule[at])]
    if len(words) > 2 and not titles:
        stands_out = words[0][0].isupper() and not any(word[0].isupper() for word in words[1:])
        names_file = re.sub(r"[\W_]", "", words[0].lower()) == re.sub(
            r"[\W_]", "", file.stem.lower()
        )
        if stands_out and (names_file or " " in words[0]):
            warn(f"{file}: took {words[0]!r} for a heading.")
            return words[1:]
        if stands_out or names_file:
            warn(
                f"{file}: read {words[0]!r} as a word. If it is a heading, give it as the `column`."
            )
    return words


def _filled_rows(file: Path, encoding: str, is_list: bool = False) -> list[list[str]]:
    rows = _rows(file, encoding, is_list)
    return [x for x in rows if any(x) and not x[0].startswith(("#", "```"))]


def _rows(file: Path, encoding: str, is_list: bool) -> list[list[str]]:
    if is_workbook(file):
        sheets = filled_sheets(file)
        sheet = sheets[only_sheet(file, list(sheets))]
        return [list(map(_bare, cells)) for _, cells in sheet.rows]
    if file.suffix.lower() == ".docx":
        paragraphs = word_paragraphs(file)
        marked = (f"{x}:" if re.match("(?i)heading|title", style) else x for style, x in paragraphs)
        lines = "\n".join(marked).splitlines()
    else:
        text = whole_text(file, encoding)
        lines = (found[1] if (found := _IN_CODE.fullmatch(text)) else text).split("\n")
    lines = [line for line in lines if not re.fullmatch(r"sep=.\s*", line)]  # Excel's hint
    # Hu and Liu's lists have comments after semicolons. In a table, those part empty cells.
    if (
        lines
        and re.fullmatch(r";{10,}\s*|; .*", lines[0])
        and not any(";" in x for x in lines if x[:1] != ";")
    ):
        lines = [line for line in lines if not line.startswith(";")]
    lines = [x for x in lines if not _bare(x).startswith(("#", "```"))]
    if is_list:
        lines = _without_comments(lines, file)
    if file.suffix.lower() in (".csv", ".tsv") and any(line.count('"') % 2 for line in lines):
        rows = rows_of(file, Dialect(_separator(lines) or ","), encoding)  # a cell of several lines
        return [list(map(_bare, cells)) for _, cells in rows if cells[0] != "sep="]
    return _split([line if '"' in line else _BULLET_OR_COMMENT.sub("", line) for line in lines])


def _without_comments(lines: list[str], file: Path) -> list[str]:
    """Snowball's lists have comments after a bar. One word after each bar is a second column."""
    parts = [_BAR.split(line.strip()) for line in lines if line.strip()]
    comments = [x[1].strip() for x in parts if len(x) == 2]
    is_column = len(comments) == len(parts) and not any(" " in x for x in comments)
    if len(parts) < 2 or not comments or is_column or any(len(x) > 2 for x in parts):
        return lines
    warn(f"{file}: took what follows each | for a comment, such as {comments[0]!r}.")
    return [x[0] for x in parts]


def _separator(lines: list[str]) -> str | None:
    marks = SEPARATORS.replace("|", "") if any(map(_POOLED.search, lines)) else SEPARATORS
    return separator_of(lines, lambda cells: cells[1:], marks)


def _split(lines: list[str]) -> list[list[str]]:
    mark = _separator(lines)
    return [list(map(_bare, cells_of(line, mark) if mark else [line])) for line in lines]


def _bare(cell: str) -> str:
    cell = cell.strip().strip('"\u201c\u201d').strip()
    return cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == "'" else cell


def _is_table(rows: list[list[str]]) -> bool:
    return len(rows) > 1 and len(set(map(len, rows))) == 1 and sum(map(bool, rows[0])) > 1
