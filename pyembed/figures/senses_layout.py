"""What the figure of a word's senses shows, in Python and R."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pyembed._errors import InputError

_COLUMNS = {"word", "sense", "period", "n_uses", "share", "passage", "similarity"}
_AROUND, _LINE = 55, 42  # characters


@dataclass(frozen=True)
class SenseLayout:
    rows: pd.DataFrame  # label, tick and share
    title: str

    @classmethod
    def of(cls, senses: Any, title: str | None = None) -> SenseLayout:
        if not (isinstance(senses, pd.DataFrame) and set(senses) >= _COLUMNS and len(senses)):
            raise InputError("`senses` must be the table that `word_senses` returns.")
        table = senses.astype(dict.fromkeys(["sense", "n_uses", "share", "similarity"], float))
        word, typical = (
            str(table.word.iloc[0]),
            table.sort_values("similarity").dropna(subset="similarity"),
        )
        labels = {
            sense: textwrap.fill(f"{sense:.0f}. {_around(passage, word)}", _LINE)
            for sense, passage in zip(typical.sense, typical.passage, strict=True)
        }
        sizes = table.groupby("period").n_uses.transform("sum")
        ticks = [
            f"{period}\n({n:,.0f} uses)" for period, n in zip(table.period, sizes, strict=True)
        ]
        rows = pd.DataFrame({"label": table.sense.map(labels), "tick": ticks})
        title = f"Senses of \u201c{word}\u201d" if title is None else str(title)
        return cls(rows.assign(share=100 * table.share.fillna(0)), title)


def _around(passage: str, word: str) -> str:
    """The part of a long sentence that has the word, or the start that its forms share."""
    text = " ".join(str(passage).split())
    starts = (word.strip("(").lower()[:length] for length in range(len(word), 0, -1))
    at = next((at for start in starts if (at := text.lower().find(start)) >= 0), 0)
    low, high = max(at - _AROUND, 0), at + _AROUND
    piece = text[low:high]
    if low:
        piece = "\u2026 " + piece.split(" ", 1)[-1]
    return piece.rsplit(" ", 1)[0] + " \u2026" if high < len(text) else piece
