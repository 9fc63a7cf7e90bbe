"""ParlaMint's lists of speakers and parties."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pyembed._unpacking import exists, on_disk, open_bytes
from pyembed.reading.readers import markup
from pyembed.reading.readers.markup import name_of, text_of, within

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_CORPUS = re.compile(r"ParlaMint-[A-Z]{2}(?:-[A-Z]{2,3})?")
_PARTIES = "politicalParty", "parliamentaryGroup"


class _Dated(NamedTuple):
    value: str
    first: str
    last: str

    @classmethod
    def of(cls, value: str, element: Any) -> _Dated:
        return cls(value, element.get("from", ""), element.get("to", ""))

    def holds(self, date: str) -> bool:
        """Either end may be a year or a month alone."""
        return self.first <= date and (not self.last or date[: len(self.last)] <= self.last)


class _Person(NamedTuple):
    names: list[_Dated]
    sex: str | None
    birth: int | None
    memberships: list[_Dated]


class Speakers:
    def __init__(self, files: tuple[Path, ...]) -> None:
        self._people: dict[str, _Person] = {}
        self._parties: dict[str, str] = {}
        for file in files:
            with open_bytes(file) as stream:
                for element in markup.ended(stream, file, ("person", "org")):
                    if name_of(element) == "person":
                        self._people[element.get(XML_ID)] = _person(element)
                    elif element.get("role") in _PARTIES:
                        short = [x for x in within(element, "orgName") if x.get("full") == "abb"]
                        own = element.get(XML_ID)
                        self._parties[own] = text_of(short[0]) if short else own

    def __contains__(self, speaker: str) -> bool:
        return speaker in self._people

    def on(self, speaker: str, date: str) -> dict[str, Any]:
        """A speaker's variables on a day. Several parties are parted by semicolons."""
        names, sex, birth, memberships = self._people.get(speaker) or ([], None, None, [])
        held = [x.value for x in memberships if x.value in self._parties and x.holds(date)]
        current = [name for name in names if name.holds(date)] or names
        return {
            "Speaker_name": current[0].value if current else None,
            "Speaker_gender": sex,
            "Speaker_birth": birth,
            "Speaker_party": ";".join(dict.fromkeys(self._parties[x] for x in held)) or None,
        }


def _person(element: Any) -> _Person:
    names = []
    for name in within(element, "persName"):
        parts = (
            " ".join(map(text_of, within(name, *x)))
            for x in (("nameLink", "surname"), ("forename",))
        )
        names.append(_Dated.of(", ".join(filter(None, parts)) or text_of(name), name))
    sex = next((x.get("value") for x in within(element, "sex")), None)
    born = next((x.get("when", "")[:4] for x in within(element, "birth")), "")
    memberships = [
        _Dated.of(x.get("ref", "").lstrip("#"), x)
        for x in within(element, "affiliation")
        if x.get("role", "member") == "member"
    ]
    return _Person(names, sex, int(born) if born.isdecimal() else None, memberships)


@lru_cache(maxsize=1)
def _speakers(files: tuple[Path, ...], *state: object) -> Speakers:
    return Speakers(files)


def speaker_files(path: Path) -> list[Path]:
    """The lists lie beside the corpus's root file, or in older releases within it."""
    if (corpus := _CORPUS.match(path.name)) is None:
        return []
    for folder in path.absolute().parents[:3]:
        for endings in (("-listPerson.xml", "-listOrg.xml"), (".xml",), (".ana.xml",)):
            if found := list(filter(exists, (folder / (corpus[0] + x) for x in endings))):
                return found
    return []


def speakers_near(path: Path) -> Speakers:
    files = tuple(speaker_files(path))
    return _speakers(files, *(on_disk(file).stat().st_mtime_ns for file in files))
