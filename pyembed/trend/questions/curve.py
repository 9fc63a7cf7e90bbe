"""A curve over the documents' dates: a natural cubic spline, with a simultaneous band."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pyembed._errors import InputError, counted, series, warn
from pyembed.bias.intervals import Interval, Values
from pyembed.corpus.days import day_at
from pyembed.regression.sums import Sum
from pyembed.trend.inference import Contrast
from pyembed.trend.ledger import Source
from pyembed.trend.questions.linear import Fitted, Found, Split, Strand, line_strands, rows_of

_POINTS = 101
_MOST_DEGREES, _CLUSTERS_A_DEGREE = 10, 4


def dated_strands(source: Source, line: Contrast) -> list[Strand]:
    starts, strands = source.moments[0], line_strands(source, line)
    documents = np.unique(np.concatenate([x.rows.documents for x in strands if x.is_targets]))
    if (n_undated := int(np.isnan(starts[documents]).sum())) == len(documents):
        raise InputError(
            "The documents have no dates. Set `time` when you read or make the corpus."
        )
    if n_undated:
        warn(f"{counted(n_undated, 'document')} without a date are left out.")
    return [x.take(~np.isnan(starts[x.rows.documents])) for x in strands]


def simultaneous(fit: Sum, contrasts: Values, level: float, seed: int) -> Interval:
    """Intervals that all hold together, and p-values that agree with them."""
    largest = np.sort(fit.largest_z(contrasts, np.random.default_rng(seed)))
    found = fit.estimates(contrasts).interval(2 * special.ndtr(np.quantile(largest, level)) - 1)
    z_values = -special.ndtri(found.p_value / 2)
    p_values = np.maximum(1 - np.searchsorted(largest, z_values) / len(largest), found.p_value)
    return found._replace(p_value=p_values)


def curves(source: Source, lines: Iterable[Contrast], degrees: int | None) -> Found:
    from scipy.interpolate import CubicSpline

    settings, times = source.inference.settings, np.mean(source.moments, axis=0)
    tables, stretches, fitted, used = [], [], [], set[int]()
    for line in lines:
        strands = dated_strands(source, line)
        if len(knots := _knots(source, strands, times, degrees)) < 2:
            warn(f"There is no curve for {series(line.keys.values())}, whose texts have one date.")
            continue
        spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
        is_inside, terms = (times >= knots[0]) & (times <= knots[-1]), spline(times)
        inside = (x.take(is_inside[x.rows.documents]) for x in strands)
        fits = [Fitted.by_document(x, terms) for x in inside if len(x.rows.roles)]
        if len(fits) < len(strands) or any(x.summand.fit.undetermined() for x in fits):
            raise InputError(
                f"For {series(line.keys.values())}, some of the words are used on too few dates "
                f"for a curve with {len(knots) - 1} degrees of freedom. Lower `df`."
            )
        total, grid = (
            Sum([x.summand for x in fits], source.cells.groupings),
            np.linspace(knots[0], knots[-1], _POINTS),
        )
        band, slopes = (
            simultaneous(total, spline(grid, order), settings["level"], settings["seed"])
            for order in (0, 1)
        )
        labels: dict[str, Any] = {"time": grid}
        if source.corpus.days is not None:
            labels["date"] = list(map(day_at, grid))
        moving = np.select([slopes.low > 0, slopes.high < 0], ["rises", "falls"], "")
        tables.append(rows_of(line.keys, band, **labels).assign(direction=moving))
        stretches += list(_stretches(line, tables[-1]))
        fitted.append((fits, spline(grid)))
        used.add(len(knots) - 1)
    if not tables:
        raise InputError("A curve needs texts of at least two dates.")

    def splits(row: int) -> list[Split]:
        fits, contrasts = fitted[row // _POINTS]
        return [x.split(contrasts[row % _POINTS]) for x in fits]

    table = pd.concat(tables, ignore_index=True)
    columns = [*table.filter(["by", "group", "targets"]), "direction", "start", "end", "change"]
    found = {"table": table, "stretches": pd.DataFrame(stretches, columns=columns)}
    return Found(found, {"df": sorted(used)}, splits)


def _knots(source: Source, strands: list[Strand], times: Values, degrees: int | None) -> Values:
    """At quantiles of the dates, over the time that all the lines have in common.

    Their number follows from the design alone. Had the scores chosen it, the band would not hold.
    """
    each = [np.unique(x.rows.documents) for x in strands if x.is_targets]
    documents = np.unique(np.concatenate(each))
    first, last = max(times[x].min() for x in each), min(times[x].max() for x in each)
    own = times[documents][(times[documents] >= first) & (times[documents] <= last)]
    if not len(own):
        return np.zeros(0)
    if degrees is None:
        n_clusters = min(len(np.unique(x[documents])) for x in source.cells.groupings)
        degrees = min(round(1.2 * min(map(len, each)) ** 0.25), n_clusters // _CLUSTERS_A_DEGREE)
        degrees = min(max(degrees, 2), _MOST_DEGREES)
    return np.unique(np.quantile(own, np.linspace(0, 1, degrees + 1), method="nearest"))


def _stretches(line: Contrast, curve: pd.DataFrame) -> Iterator[dict[str, Any]]:
    when = curve.date if "date" in curve else curve.time.round(1)
    for direction, rows in groupby(curve.index, lambda row: curve.direction[row]):
        if direction:
            first, last = np.array(list(rows))[[0, -1]]
            change = curve.estimate[last] - curve.estimate[first]
            yield {
                **line.keys,
                "direction": direction,
                "start": when[first],
                "end": when[last],
                "change": change,
            }
