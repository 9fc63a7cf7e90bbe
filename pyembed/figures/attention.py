"""Where the words of an attention figure go, for both languages."""

from __future__ import annotations

import pandas as pd

from pyembed._errors import InputError

_COLUMNS = 84  # characters in a line
_MOST_WORDS = 2000


def attention_layout(weights: pd.DataFrame) -> pd.DataFrame:
    """Return columns word, line, left, right and shade; the last three run from 0 to 1."""
    if not 0 < len(weights) <= _MOST_WORDS:
        raise InputError(
            f"A figure of attention takes 1 to {_MOST_WORDS:,} words, not {len(weights):,}."
        )
    rows, line = [], -2
    for _, text in weights.groupby("text"):
        line, column = line + 2, 0
        for word, shade in zip(text.word, text.weight / text.weight.max(), strict=True):
            if column and column + len(word) + 1 > _COLUMNS:
                line, column = line + 1, 0
            end = column + len(word) + 1
            rows.append((word, line, column / _COLUMNS, (end - 0.3) / _COLUMNS, shade))
            column = end
    return pd.DataFrame(rows, columns=["word", "line", "left", "right", "shade"])
