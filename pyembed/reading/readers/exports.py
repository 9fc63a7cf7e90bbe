"""Text files with records or time codes: ProQuest's exports, Alceste's format and subtitles."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from pyembed._errors import InputError
from pyembed.reading.readers.source import SourceFile

PROQUEST_START = re.compile(r"(?m)^_{20,}\s*$")
ALCESTE_START = re.compile(r"(?m)^(?:\*{4}|\d{4,8})((?:[ \t]+\*\w\S*)+)[ \t]*$")
CUE = re.compile(r"(?m)^(?:\d+[ \t]*\n)?[\d:]+[.,]\d+ *--> *[\d:]+[.,]\d+.*\n")
_FIELD = re.compile(r"(?s)([A-Z][\w /-]{1,40}): (.*)")
# Only these end an article: in an interview, any speaker's name stands before a colon.
_AFTER_TEXT = re.compile(
    r"(?i)(?:subject|location|people|company|title|publi(?:cation|sher)|proquest|document|credit"
    r"|copyright|last updated|database|business indexing|identifier|classification)[\w /]{0,20}: "
)
_RENAMED = {"publication date": "date", "publication year": "year", "publication title": "source"}
_STYLE = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
# Sounds such as [music], also in round brackets at a line's start.
_SOUND = re.compile(r"(?m)\[[^][]*\]|^[->\t ]*\([^()]*\)")
_LABEL = re.compile(r"[->\s]*([^\W\d][\w .#'&-]{0,30}?) *(?:\([^()]*\))?:(?:\s+|$)")
_MANY_TURNS = 3


def read_proquest(file: SourceFile) -> Iterator[str]:
    file.unit = "article"
    for article in PROQUEST_START.split(file.content().replace("\xa0", " ")):
        about: dict[str, str] = {}
        name = ""
        for paragraph in map(str.strip, re.split(r"\n[ \t]*\n", article)):
            field = _FIELD.fullmatch(paragraph)
            if field and (name != "full text" or _AFTER_TEXT.match(paragraph)):
                name = _RENAMED.get(field[1].lower(), field[1].lower())
                about[name] = field[2]
            elif name == "full text":
                about[name] += f"\n\n{paragraph}"
        if about.keys() & {"full text", "proquest document id"}:  # and not the search's own details
            text = about.pop("full text", "").strip()
            file.records.append(about)
            yield "" if text == "Not available." else text


def read_alceste(file: SourceFile) -> Iterator[str]:
    """As in IRaMuTeQ, a text starts with a line such as **** *year_1995 *sex_f."""
    file.unit = "text"
    before, *pieces = ALCESTE_START.split(file.content())
    if before.strip():
        raise InputError(
            f"{file.path} has {before.strip()[:40]!r} before its first line of variables, such as "
            "**** *year_1995. Remove that, or set `format` to text."
        )
    for variables, text in zip(pieces[::2], pieces[1::2], strict=True):
        file.records.append(
            {x: value or x for x, value in re.findall(r"\*([^\s_]+)_?(\S*)", variables)}
        )
        yield re.sub(r"(?m)^-\*\S+", "", text).strip()  # such a line names a theme


def read_subtitles(file: SourceFile) -> Iterator[str]:
    file.unit = "file"
    if not (cues := CUE.split(content := file.content())[1:]):
        raise InputError(
            f"{file.path} has no times such as 00:01.000 --> 00:03.000. Set `format` to text."
        )
    shown = (_SOUND.sub("", _STYLE.sub("", cue.partition("\n\n")[0])) for cue in cues)
    spoken = _without_labels([line for cue in shown for line in cue.split("\n")])
    # Automatic captions roll, and so show each line again.
    yield "\n".join([line for line, _ in groupby(spoken)] if "<c>" in content else spoken)


def _without_labels(lines: list[str]) -> list[str]:
    """A speaker's name is in capitals, or starts many lines, as in a meeting's captions."""
    labels = [_LABEL.match(line) for line in lines]
    turns = Counter(label[1] for label in labels if label)
    speakers = {x for x in turns if x.isupper() or (x.istitle() and turns[x] >= _MANY_TURNS)}
    spoken = (
        line[label.end() :] if label and label[1] in speakers else line
        for line, label in zip(lines, labels, strict=True)
    )
    return list(filter(None, map(str.strip, spoken)))
