"""Who gave a speech of ParlaMint, under the names and by the rules of its own tables."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from pyembed._unpacking import exists, on_disk
from pyembed.reading.readers.markup import first_value, text_of, trees_of
from pyembed.reading.readers.source import SourceFile

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_CORPUS = re.compile(r"ParlaMint-[A-Z]{2}(?:-[A-Z]{2,3})?")
_MEMBERS = "member", "representative", "candidateMP", "president", "vicePresident", "secretary"
_ROLES = {"#chair": "Chairperson", "#regular": "Regular", "#guest": "Guest"}
_SIDES = {"coalition": "mutual", "opposition": "active"}  # with the attribute that has the parties


class Speakers:
    def __init__(self, files: tuple[Path, ...]) -> None:
        self._people: dict[str, Any] = {}
        self._bodies: dict[str, tuple[str, str]] = {}  # the kind and the name
        self._sides: list[Any] = []
        self._has_ministers = False
        for tree in (tree for file in files for tree in trees_of(file)):
            self._people |= {x.get(_ID): x for x in tree.iter("person")}
            self._sides += [x for x in tree.iter("relation") if x.get("name") in _SIDES]
            self._has_ministers |= bool(tree.xpath(".//affiliation[@role='minister']"))
            for body in tree.iter("org"):
                name = (
                    first_value(body, "orgName[@full='abb']") or body.get(_ID, "").split(".", 1)[-1]
                )
                self._bodies[f"#{body.get(_ID)}"] = body.get("role"), name

    def describer(
        self, sitting: Any, about: dict[str, Any], file: SourceFile
    ) -> Callable[[Any], dict[str, Any]]:
        term = "teiHeader//meeting[contains(@ana, '#parla.term')]"
        shared = {"Text_ID": about.get("id"), "Date": about.get("date")}
        shared["Term"] = first_value(sitting, term, f"{term}/@n")

        def describe(speech: Any) -> dict[str, Any]:
            speaker = speech.get("who", "").lstrip("#")
            role = next(filter(None, map(_ROLES.get, speech.get("ana", "").split())), None)
            own = {
                "ID": speech.get(_ID),
                **shared,
                "Speaker_role": role,
                "Speaker_ID": speaker or None,
            }
            if speaker in self._people:
                return own | self._on(self._people[speaker], shared["Date"] or "")
            if speaker and not file.notes:
                file.notes.append(
                    f"names speakers, such as {speaker!r}, who are in no list of persons in its "
                    "folder or the two above. Their sex and party are left out."
                )
            return own

        return describe

    def _on(self, person: Any, day: str) -> dict[str, Any]:
        """Several parties are parted by semicolons."""
        posts = [x for x in person.iter("affiliation") if _holds(x, day)]
        joined = [x.get("ref") for x in posts if x.get("role", "member") in _MEMBERS]
        bodies = dict.fromkeys(self._bodies[x] for x in joined if x in self._bodies)
        group, party, chamber = (
            ";".join(name for own, name in bodies if own == kind)
            for kind in ("parliamentaryGroup", "politicalParty", "parliament")
        )
        sides = [
            x.get("name").title()
            for x in self._sides
            if _holds(x, day) and set(joined) & set(x.get(_SIDES[x.get("name")], "").split())
        ]
        names = sorted(person.iter("persName"), key=lambda name: not _holds(name, day))
        minister = "Minister" if any(x.get("role") == "minister" for x in posts) else "notMinister"
        return {
            "Speaker_name": _full_name(names[0]) if names else None,
            "Speaker_gender": first_value(person, "sex/@value"),
            "Speaker_birth": (first_value(person, "birth/@when") or "")[:4],
            "Speaker_party": group or party or None,
            "Party_status": min(sides, default=None),
            "Speaker_MP": "MP" if chamber else "notMP",
            "Speaker_minister": minister if self._has_ministers else None,
        }


def _holds(element: Any, day: str) -> bool:
    """Either end may be a year or a month alone, or have a time of day."""
    first, last = (element.get(end, "")[:10] for end in ("from", "to"))
    return bool(first <= day and day[: len(last)] <= last)


def _full_name(name: Any) -> str:
    parts = (
        " ".join(map(text_of, name.iter(*x))) for x in (("nameLink", "surname"), ("forename",))
    )
    return ", ".join(filter(None, parts)) or text_of(name)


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
