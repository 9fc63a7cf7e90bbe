"""Dates where a year may stand: in `periods`, `breaks` and `at`."""

from __future__ import annotations

import datetime
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import whole_number
from pyembed._errors import InputError
from pyembed.corpus.dating import dated
from pyembed.corpus.days import EITHER_ORDER, moments
from pyembed.corpus.years import LAST_YEAR


def is_date(value: Any) -> bool:
    """And not just a year."""
    if isinstance(value, str):
        return not value.strip().lstrip("-").isdecimal()
    return isinstance(value, datetime.date | np.datetime64 | pd.Period)


def stretch_of(value: Any, name: str) -> tuple[float, float]:
    """When a year, quarter, month or day starts and ends. It is spelled as in a corpus."""
    if not is_date(value):
        year = whole_number(
            int(value) if isinstance(value, str) else value, name, -LAST_YEAR, LAST_YEAR
        )
        return year, year + 1
    problem = InputError(
        f"`{name}` has {str(value)!r:.40}, which is no date. Write it as 2018 or 2018-06-11."
    )
    try:
        found = dated(pd.DataFrame({name: [str(value)]}), name, name, str)
    except InputError:
        raise problem from None
    if found is None or found.days is None or found.days[0] == EITHER_ORDER:
        raise problem
    starts, ends = moments(*found)
    return float(starts[0]), float(ends[0])
