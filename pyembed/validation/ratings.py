"""Tables of people's ratings of words."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from pyembed._errors import InputError, did_you_mean, quoted, warn
from pyembed._files import as_path
from pyembed.reading.numbers import folded, number_of
from pyembed.validation.cells import NO_VALUE, Cells
from pyembed.validation.scale import far_codes

_WORD = ("word", "words", "term", "lemma", "stimulus")
_ROW_NUMBERS = ("", "unnamed: 0", "...1", "id", "index")


def read_ratings(
    source: Any, rating: str | None, word: str | None, encoding: str
) -> tuple[str, pd.DataFrame]:
    """Return the ratings' heading, and the columns word and rating, which is NaN if none."""
    cells = _cells(source, word, encoding)
    if not cells.rows:
        raise InputError(f"There is no rating in {cells.source}. Check that it is the right table.")
    places = range(len(cells.headings))
    numeric = [at for at in places if _has_numbers(cells.columns[at])]
    if word is None:
        named = [at for name in _WORD for at in places if folded(cells.headings[at]) == name]
        words_at = _only(cells, named[:1] or [x for x in places if x not in numeric], "word")
    else:
        words_at = _named(cells, word, "word")
    if rating is None:
        free = [
            x for x in numeric if x != words_at and folded(cells.headings[x]) not in _ROW_NUMBERS
        ]
        ratings_at = _only(cells, free, "rating")
    else:
        ratings_at = _named(cells, rating, "rating")
    rows = []
    for at, (own, cell) in enumerate(
        zip(cells.columns[words_at], cells.columns[ratings_at], strict=True)
    ):
        number = number_of(cell)
        if own and number is None and cell and folded(cell) not in NO_VALUE:
            raise InputError(
                f"Cannot read the rating {cell[:60]!r} in {cells.where(at)} as one number. Write "
                "it with a decimal point and no mark for thousands, or leave the cell empty."
            )
        if own or number is not None:  # the others are notes, or a second row of headings
            rows.append((own, math.nan if number is None else number))
    table = pd.DataFrame(rows, columns=["word", "rating"])
    if _ends_in_a_summary(table):
        warn(f"Left out the last row of {cells.source}, {rows[-1][0]!r}, which sums up the others.")
        table = table[:-1]
    # Many norms run from 1 to 9, or from -1 to 1.
    if codes := [x for x in far_codes(table.rating.dropna()) if x not in (9, -1)]:
        warn(
            f"The rating {codes[0]:g} in {cells.source} lies far from the others, and was kept. If "
            "it is a code for no answer, empty those cells."
        )
    return cells.headings[ratings_at], table


def _cells(source: Any, word: str | None, encoding: str) -> Cells:
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["word", "rating"])
    if isinstance(source, pd.DataFrame):
        if not any(source.index.names) and source.index.inferred_type == "string":
            source = source.rename_axis("index")  # the rows' names may be the words
        return Cells.of_frame(source, "`ratings`")
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            "`ratings` must be a file or a data frame, with a column of words and one of ratings, "
            f"not {type(source).__name__}."
        )
    path = as_path(source)
    if word is None:
        with suppress(InputError):  # asked for one heading, the reader's error gives advice
            return Cells.of_file(path, _WORD, encoding, str(source))
    return Cells.of_file(path, [word or "word"], encoding, str(source), "word")


def _ends_in_a_summary(table: pd.DataFrame) -> bool:
    """Total and mean are words too, so the number must fit as well."""
    if len(table) < 3 or folded(table.word.iloc[-1]) not in ("total", "sum", "mean", "average"):
        return False
    others, last = table.rating[:-1], table.rating.iloc[-1]
    return any(abs(last - each) < 0.01 for each in (others.sum(), others.mean()))


def _has_numbers(column: list[str]) -> bool:
    filled = [cell for cell in column if cell and folded(cell) not in NO_VALUE]
    return 2 * sum(number_of(cell) is not None for cell in filled) > len(filled)


def _only(cells: Cells, places: list[int], argument: str) -> int:
    if len(places) != 1:
        names = [cells.headings[at] for at in places] or cells.headings
        raise InputError(
            f"Cannot tell which column of {cells.source} holds the {argument}s. Set `{argument}` "
            f"to one of {quoted(filter(None, names), 30)}."
        )
    return places[0]


def _named(cells: Cells, name: Any, argument: str) -> int:
    places = [at for at, own in enumerate(cells.headings) if folded(own) == folded(str(name))]
    if len(places) > 1:
        raise InputError(f"{cells.source} has several columns called {name!r}. Keep one of them.")
    if not places:
        raise InputError(
            f"{cells.source} has no column {name!r}.{did_you_mean(str(name), cells.headings)} Set "
            f"`{argument}` to one of {quoted(filter(None, cells.headings), 30)}."
        )
    return places[0]
