"""How well a score agrees with the labels, and whether it errs alike everywhere."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from pyembed.bias.intervals import Estimate, Interval, Values
from pyembed.regression.least_squares import Fit
from pyembed.regression.sums import Sum, Summand
from pyembed.trend.contrasts import period_times
from pyembed.trend.questions.curve import simultaneous
from pyembed.trend.questions.linear import NUMBERS, clustered, rows_of, shares_of_units, stretch
from pyembed.trend.scores import Integers
from pyembed.trend.tables import DECADE


def correlation(passages: pd.DataFrame, groupings: Sequence[Integers], level: float) -> Interval:
    """Pearson's, with an interval on Fisher's scale that allows for the clusters."""
    values = passages[["score", "label"]].to_numpy(float)
    if len(values) < 4 or not np.ptp(values, axis=0).all():
        return Interval(np.nan)
    one, other = ((values - values.mean(axis=0)) / values.std(axis=0)).T
    if abs(r := float(np.mean(one * other))) > 1 - 1e-12:
        return Interval(r)
    of_rows, same = (
        (one * other - r * (one**2 + other**2) / 2) / (len(one) - 2) / (1 - r**2),
        np.zeros(len(one), np.int64),
    )

    def influences(units: Integers) -> Any:
        return (of_rows * stretch(shares_of_units(units, same, np.ones(len(one)))))[:, None]

    found = clustered(np.arctanh([[r]]), passages.document.to_numpy(), groupings, influences)
    z = Estimate(*(x[0] for x in found)).interval(level)
    return z._replace(
        estimate=r, low=np.tanh(z.low), high=np.tanh(z.high), std_error=z.std_error * (1 - r**2)
    )


def drift(
    passages: pd.DataFrame,
    periods: pd.DataFrame,
    groupings: Sequence[Integers],
    level: float,
    seed: int,
) -> pd.DataFrame:
    """Do passages with the same label get another score at another time, or in another subgroup?

    The score is the outcome. The other way round, any noise in it would pass for drift wherever
    the labels themselves changed.
    """
    keys = [name for name in ("period", "by", "targets") if name in passages]
    levels = {
        name: [
            x
            for x in dict.fromkeys(periods.get(name, passages[name]))
            if (passages[name] == x).sum() > 1
        ]
        for name in keys
    }
    rows = passages[np.all([passages[name].isin(own) for name, own in levels.items()], axis=0)]
    # Each level's column in the design. Only the periods keep their first, for an intercept.
    columns = [(name, x) for name, own in levels.items() for x in own[name != "period" :]]
    design = np.column_stack([*(rows[name] == x for name, x in columns), rows.label]).astype(float)
    fit, tables = Fit(design, rows[["score"]].to_numpy(float)), []
    if len(rows) <= 2 * design.shape[1] or fit.undetermined():
        return pd.DataFrame(columns=["test", "between", *NUMBERS])
    variances = np.full(len(rows), np.mean(fit.residuals**2))
    total = Sum(
        [Summand(fit, np.arange(design.shape[1]), rows.document.to_numpy(), variances)], groupings
    )

    def effect(name: str, value: object) -> Values:
        return np.array([*(x == (name, value) for x in columns), 0], float)

    times = pd.Series(period_times(periods)[:, 0], periods.period.unique())[levels["period"]]
    if len(times) > 2 and times.notna().all() and times.nunique() > 1:
        centred = (times - times.mean()) / DECADE
        slope = sum(
            x * effect("period", name) for name, x in (centred / (centred @ centred)).items()
        )
        tables.append(
            rows_of(
                {},
                total.estimates(np.array([slope])).interval(level),
                test=["slope"],
                between=["a decade"],
            )
        )
    for name, test in (("period", "periods"), ("by", "subgroups")):
        if pairs := list(combinations(levels.get(name, []), 2)):
            contrasts = np.array([effect(name, later) - effect(name, x) for x, later in pairs])
            found = simultaneous(total, contrasts, level, seed)
            at = int(np.argmin(np.nan_to_num(found.p_value, nan=2)))
            between = "{1} minus {0}".format(*pairs[at])
            tables.append(
                rows_of({}, Interval(*(x[at] for x in found)), test=[test], between=[between])
            )
    return (
        pd.concat(tables, ignore_index=True)
        if tables
        else pd.DataFrame(columns=["test", "between", *NUMBERS])
    )


def disagreements(passages: pd.DataFrame) -> pd.DataFrame:
    """In order of the gap between score and label, each in its own standard deviations."""
    values = passages[["score", "label"]]
    scaled = ((values - values.mean()) / values.std(ddof=0)).fillna(0)
    table = passages.assign(gap=scaled.score - scaled.label)
    return table.iloc[np.argsort(-table.gap.abs().to_numpy().round(10), kind="stable")].reset_index(
        drop=True
    )
