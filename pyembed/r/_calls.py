"""Handing results to R's functions."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pyembed.r._convert import from_r, to_r
from pyembed.r._session import run
from pyembed.results.trend import Trend


def call(function: str, *arguments: Any, **named: Any) -> pd.DataFrame:
    """Call an R function, and return its result as a data frame.

    >>> table = pd.DataFrame({"year": [0, 1, 2, 3], "score": [0.1, 0.3, 0.2, 0.5]})
    >>> call("lm", "score ~ year", data=table).round(2)
              term  estimate  std_error  statistic  p_value
    0  (Intercept)      0.11       0.10       1.13     0.38
    1         year      0.11       0.05       2.12     0.17

    Parameters
    ----------
    function : str
        A name such as "lm" or "MASS::rlm", or R code for a function.
    *arguments, **named
        Data frames, embeddings, counts, arrays, lists, dicts, strings and numbers. A Trend stands
        for its table, with each period's `first` and `last` year. A string that holds ~ is a
        formula, if it comes first or is named `formula`. Write ``na_rm`` for ``na.rm``.

    Returns
    -------
    DataFrame
        A model with a table of coefficients gives the columns term, estimate, std_error, statistic
        and p_value. A test such as ``cor.test`` gives one row, and anything else goes through R's
        ``as.data.frame``.

    See Also
    --------
    read, write_rds
    """
    given = [*(("", value) for value in arguments), *named.items()]
    values = [to_r(_table(value) if isinstance(value, Trend) else value) for _, value in given]
    table: pd.DataFrame = from_r(
        run("call_for_table", function, to_r([n for n, _ in given]), *values)
    )
    return table


def _table(trend: Trend) -> pd.DataFrame:
    return trend.table.merge(trend.periods[["period", "first", "last"]], on="period", how="left")
