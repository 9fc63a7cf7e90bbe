"""Text files with records or time codes: ProQuest's exports, Alceste's format and subtitles."""

from __future__ import annotations

import re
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
# Styles, sounds such as [music], and the speaker's name in capitals.
_NOT_SPOKEN = re.compile(r"<[^<>]*>|\{\\[^{}]*\}|\[[^][]*\]|^[->\s]*[A-Z][A-Z .]+:(?=\s|$)")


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
    lines = (line for cue in cues for line in cue.partition("\n\n")[0].split("\n"))
    spoken = list(filter(None, (_NOT_SPOKEN.sub("", line).strip() for line in lines)))
    # Automatic captions roll, and so show each line again.
    yield "\n".join([line for line, _ in groupby(spoken)] if "<c>" in content else spoken)
