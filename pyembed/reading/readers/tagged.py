"""Corpora with a lemma and a part of speech for each word: CoNLL-U, and COHA's columns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain, islice
from typing import NamedTuple

from pyembed.reading.readers.plain import COHA_ID
from pyembed.reading.readers.source import SourceFile
from pyembed.tokenising.splitting import Span, Tagged

_CONLLU_COMMENT = re.compile(r"#\s*(?:meta::|newdoc[ _])?([^=]+?)\s*=\s*(.*)")
_OF_A_SENTENCE = re.compile(
    r"sent_id|text(?:_\w+)?|newpar.*|global\..*|s_type|transition|senti.*|lang"
)
_WORD_NUMBER = re.compile(r"[0-9]{1,9}(?:[-.][0-9]{1,9})?")
_NO_LEMMA = ("", "_", "\0", "<nul>")


class Word(NamedTuple):
    form: str
    lemma: str
    tag: str


class TaggedText:
    """Builds a document's text from its tokens.

    Unless lemmas or parts of speech are asked for, that text is then split like any other, so that
    a tagged corpus gives the same words as its plain edition.
    """

    def __init__(self, file: SourceFile) -> None:
        self._file, self._rules = file, file.options.rules
        self._uses_lemmas = self._rules.forms == "lemmas"
        self.uses_tags = self._uses_lemmas or bool(file.options.pos)
        self._is_wanted: dict[str, bool] = {}
        self._start()

    def _start(self) -> None:
        self._pieces: list[str] = []
        self._tokens: list[str] = []
        self._spans: list[Span] = []
        self._size, self._gap = 0, ""

    def add(self, written: str, words: Sequence[Word], has_space: bool = True) -> None:
        """One written token can be several words, as Spanish del is."""
        start = self._size + len(self._gap)
        self._pieces.append(self._gap + written)
        self._size, self._gap = start + len(written), " " if has_space else ""
        for form, lemma, tag in words if self.uses_tags else ():
            if self._wants(tag) and any(map(str.isalnum, form)):
                is_lemma = (
                    self._uses_lemmas and lemma not in _NO_LEMMA and not self._rules.spares(form)
                )
                self._tokens.append("_".join((lemma if is_lemma else form).split()))
                self._spans.append((start, self._size))

    def end_paragraph(self) -> None:
        self._gap = "\n\n" if self._pieces else ""

    def finish(self) -> str | Tagged:
        text, tokens, spans = "".join(self._pieces), self._tokens, self._spans
        self._start()
        return Tagged(text, tokens, spans, self._uses_lemmas) if self.uses_tags else text

    def _wants(self, tag: str) -> bool:
        if tag not in self._is_wanted:
            self._file.tags.add(tag)
            wanted = [each.casefold() for each in self._file.options.pos]
            self._is_wanted[tag] = not wanted or any(fnmatchcase(tag.casefold(), x) for x in wanted)
        return self._is_wanted[tag]


def read_conllu(file: SourceFile) -> Iterator[str | Tagged]:
    """A document starts at `# newdoc`. A file without those is read as plain text would be."""
    text, has_marks = TaggedText(file), False
    for line, comments, rows in _sentences(file):
        is_marked = any(comment.lstrip("# ").startswith("newdoc") for comment in comments)
        has_marks |= is_marked
        is_by_sentence = file.options.document == "line" or not (has_marks or file.is_whole)
        if not file.records or is_by_sentence or (is_marked and file.options.document != "file"):
            if file.records:
                yield text.finish()
            found = (x.groups() for x in map(_CONLLU_COMMENT.fullmatch, comments) if x)
            about = {name: value for name, value in found if not _OF_A_SENTENCE.fullmatch(name)}
            inherited = file.records[-1] if file.records and not is_marked else {}
            file.lines.append(line)
            file.records.append(inherited | about)
        if any("newpar" in comment[:10] for comment in comments):
            text.end_paragraph()
        _add_sentence(text, rows)
    if file.records:
        yield text.finish()


def _sentences(file: SourceFile) -> Iterator[tuple[int, list[str], list[list[str]]]]:
    comments: list[str] = []
    rows: list[list[str]] = []
    first = 0
    for line, content in chain(file.numbered_lines(with_blank=True), [(0, "")]):
        if content.startswith("#"):
            comments.append(content)
        elif content.strip():
            if len(cells := content.split("\t")) != 10 or not _WORD_NUMBER.fullmatch(cells[0]):
                raise file.faulty(line, "a word's number and nine more cells after tabs", content)
            first = first if rows else line
            rows.append(cells)
        elif rows:
            yield first, comments, rows
            comments, rows = [], []


def _add_sentence(text: TaggedText, rows: list[list[str]]) -> None:
    waiting = (row for row in rows if "." not in row[0])  # those are implied, and not written
    for written in waiting:
        first, _, last = written[0].partition("-")
        parts = islice(waiting, max(int(last) - int(first) + 1, 0)) if last else [written]
        words = [Word(x[1], x[2], x[4] if x[3] == "_" else x[3]) for x in parts]
        text.add(written[1], words, "SpaceAfter=No" not in written[9])


def read_wlp(file: SourceFile) -> Iterator[str | Tagged]:
    """Word, lemma and tag, with or without the text's and the token's numbers before them."""
    text = TaggedText(file)
    for line, content in file.numbered_lines():
        cells = content.split("\t")
        if cells[0] == "textID" or set(content) <= set("-\t "):
            continue
        mark = COHA_ID.fullmatch(cells[2 if len(cells) == 5 else 0].strip())
        if not (cells[0].isdecimal() if len(cells) == 5 else len(cells) == 3 or mark):
            raise file.faulty(line, "a word, its lemma and its tag, parted by tabs", content)
        number = cells[0] if len(cells) == 5 else mark[1] if mark else None
        about = {} if number is None else {"textID": int(number[:18])}
        if not file.records or (about and about != file.records[-1]):
            if file.records:
                yield text.finish()
            file.lines.append(line)
            file.records.append(about)
        if mark:
            continue
        if (word := Word(*cells[-3:])).form.lower() in ("<p>", "<h>"):
            text.end_paragraph()
        else:
            text.add(word.form, [word])
    if file.records:
        yield text.finish()
