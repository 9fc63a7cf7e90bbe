"""Numbers as people type them."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_DASHES = re.compile("[\u2010-\u2015\u2212]")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?")
THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def folded(text: str) -> str:
    """Without the differences that typing makes: capitals, stray spaces, and kinds of dash."""
    text = _DASHES.sub("-", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(text.replace("\u200b", "").split())


def number_of(text: str) -> float | None:
    """A comma is a decimal mark, unless it could be that of thousands."""
    text = folded(text)
    if not _NUMBER.fullmatch(text) or THOUSANDS_OR_DECIMALS.fullmatch(text):
        return None
    return number if math.isfinite(number := float(text.replace(",", "."))) else None


def numbers_in(column: pd.Series[Any]) -> NDArray[np.float64]:
    """NaN for what is no number. Commas are decimal marks if one must be, and there is no point."""
    if column.dtype.kind in "mM":  # pandas would count a date's nanoseconds
        return np.full(len(column), np.nan)
    values = column.astype(object)
    if not pd.api.types.is_numeric_dtype(column):
        texts = [x for x in values.unique() if isinstance(x, str)]
        if any("," in x and number_of(x) is not None for x in texts) and "." not in "".join(texts):
            values = values.map(lambda x: x.replace(",", ".") if isinstance(x, str) else x)
    return pd.to_numeric(values, errors="coerce").to_numpy(float)
