"""Which columns of a returned sheet hold labels, and whose they are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pyembed._errors import InputError, quoted, warn
from pyembed.reading.numbers import folded
from pyembed.validation.cells import Cells
from pyembed.validation.scale import Scale

ID = ("id", "passage id", "passage_id")
_LABEL, _CODER = "(?:label|rating)s?", "(?:coder|rater|annotator|labell?er)"
_WHO = re.compile(rf"{_CODER}( name| id)?|(coded|labell?ed|rated) by")
_OF_LABELS = re.compile(rf"\b({_LABEL}|{_CODER})\b")
_OF_OTHER_THINGS = re.compile(
    r"\b(note|comment|remark|reason|reasoning|rationale|explanation|confidence|certainty|unsure|"
    r"flag|date|time|timestamp)s?\b"
    r"|^(|word|passage|text|year|period|row|index|order|no|unnamed \d+)$"
)
# Such a column repeats the coders' labels, and would seem to agree with them.
_OF_SUMMARIES = re.compile(
    r"\b(mean|average|avg|median|majority|final|consensus|agreed?|agreement|diff|difference|"
    r"sum|total)\b"
)


class Entry(NamedTuple):
    id: str
    coder: str
    label: str  # as typed; empty if there is none
    where: str


def _headings(sheet: Cells) -> tuple[list[str], int]:
    """Return them in plain words, and the place of the ids."""
    names = [" ".join(re.findall(r"[^\W\d_]+|\d+", folded(x))) for x in sheet.headings]
    ids = [at for at, name in enumerate(names) if name in ID]
    if len(ids) != 1:
        raise InputError(
            f"There must be one column called id in {sheet.source}, which has "
            f"{quoted(sheet.headings)}. Keep that column as it was written."
        )
    return names, ids[0]


def _as_id(cell: str) -> str:
    return folded(cell).replace(" ", "").lstrip("'")


def ids_in(sheet: Cells) -> list[tuple[str, str]]:
    """Each with where it stands."""
    cells = sheet.columns[_headings(sheet)[1]]
    return [(own, sheet.where(row)) for row, cell in enumerate(cells) if (own := _as_id(cell))]


def entries_of(sheet: Cells, owner: str, is_named: bool, scale: Scale) -> Iterator[Entry]:
    """One for each passage and coder. `owner` names the sheet, or its coder if `is_named`."""
    names, ids = _headings(sheet)
    # Beside coder 2, a column called coder holds labels, not names.
    is_wide = any(re.fullmatch(rf"{_CODER} \d+", name) for name in names)
    who = next((at for at, name in enumerate(names) if _WHO.fullmatch(name) and not is_wide), None)
    free = {at: name for at, name in enumerate(names) if at not in (ids, who)}
    columns = _label_columns(sheet, free, scale)
    # A lone column's heading may name what is rated, and so be the same in every coder's file.
    suffixes = _suffixes([names[at] for at in columns]) if len(columns) > 1 else [""]
    people = [] if who is None else [folded(cell) for cell in sheet.columns[who]]
    distinct = set(people) - {""}
    seen: dict[tuple[str, str], str] = {}
    for row, cell in enumerate(sheet.columns[ids]):
        passage, where = _as_id(cell), sheet.where(row)
        labels = [sheet.columns[at][row] for at in columns] or [""]
        # One name, typed once, stands for the whole sheet.
        person = people[row] if len(distinct) > 1 else next(iter(distinct), owner)
        if any(labels) and not (passage and person):
            raise InputError(
                f"There is a label but no {'coder' if passage else 'id'} in {where}. Fill that "
                "in, or delete the row."
            )
        if not passage:
            continue
        if person and (first := seen.setdefault((passage, person), where)) != where:
            raise repeated(passage, first, where)
        for suffix, label in zip(suffixes, labels, strict=True):
            stands_alone = suffix and not suffix.isdigit() and not (is_named or distinct)
            coder = suffix if stands_alone else f"{person} {suffix}".strip()
            yield Entry(passage, coder, label, where)


def repeated(passage: str, first: str, second: str) -> InputError:
    return InputError(
        f"The id {passage} is in {first}, and again in {second}, for the same coder. Delete one of "
        "them. If they are two coders' labels, give each coder a column or a file with a name of "
        "its own."
    )


def _label_columns(sheet: Cells, names: dict[int, str], scale: Scale) -> list[int]:
    def fits(at: int) -> bool:
        cells = [cell for cell in sheet.columns[at] if cell]
        return 2 * sum(scale.number(cell) is not None for cell in cells) >= len(cells)

    filled = [at for at in names if any(sheet.columns[at])]
    possible = [at for at in filled if not _OF_OTHER_THINGS.search(names[at])]
    own = [at for at in possible if not _OF_SUMMARIES.search(names[at])]
    headed = [at for at in own if _OF_LABELS.search(names[at])]
    summaries = [at for at in possible if at not in own and _OF_LABELS.search(names[at])]
    # Where nothing fits, the scale's error will name the labels and say what to do.
    expected = any(_OF_LABELS.search(name) for name in names.values())
    short = [at for at in own if not expected or max(len(x.split()) for x in sheet.columns[at]) < 4]
    chosen = headed or [at for at in own if fits(at)] or summaries[:1] or short
    if chosen and not headed and all(map(fits, chosen)):
        headings = quoted(sheet.headings[at] for at in chosen)
        warn(
            f"Read the labels of {sheet.source} from {headings}, a column for each coder. Delete "
            "any that holds something else, or start the headings of the right ones with 'label'."
        )
    # A column with no heading may hold labels too, unless it only numbers the rows.
    bare = [at for at in filled if not names[at] and at > 0]
    if others := [at for at in possible + bare if at not in chosen and (fits(at) or not headed)]:
        warn(
            f"Left out {quoted(sheet.headings[at] or f'column {at + 1}' for at in others)} of "
            f"{sheet.source}. If that is a coder's own labels, call it 'label' with a number or "
            "the coder's name, as in 'label 2'."
        )
    return chosen


def _suffixes(names: list[str]) -> list[str]:
    """What tells the columns apart: anna for label_anna, and 2 for label 2 or a second label."""
    suffixes: list[str] = []
    for name in names:
        stem = suffix = " ".join(re.sub(rf"\b{_LABEL}\b", "", name).split())
        number = 1
        while suffix in suffixes:
            number += 1
            suffix = f"{stem} {number}".strip()
        suffixes.append(suffix)
    return suffixes
