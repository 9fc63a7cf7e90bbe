"""A curve over the documents' dates: a natural cubic spline, with a simultaneous band."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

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
_STIFFEST, _FREEST = 2, 10  # degrees of freedom of a curve, unless they are given
_FEWEST_FOR_ERRORS = 5  # degrees of freedom, at three quarters of its points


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


class _Spline(NamedTuple):
    terms: Any  # from times, and the order of a derivative, to the terms there
    grid: Values
    fits: list[Fitted]
    total: Sum


def curves(source: Source, lines: Iterable[Contrast], degrees: int | None) -> Found:
    settings = source.inference.settings
    tables, stretches, fitted, used = [], [], [], set[int]()
    for line in lines:
        if (found := _spline(source, line, degrees)) is None:
            warn(f"There is no curve for {series(line.keys.values())}, whose texts have one date.")
            continue
        spline, grid, fits, total = found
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
        used.add(len(total.coefficients) - 1)
    if not tables:
        raise InputError("A curve needs texts of at least two dates.")

    def splits(row: int) -> list[Split]:
        fits, contrasts = fitted[row // _POINTS]
        return [x.split(contrasts[row % _POINTS]) for x in fits]

    table = pd.concat(tables, ignore_index=True)
    columns = [*table.filter(["by", "group", "targets"]), "direction", "start", "end", "change"]
    named = {"table": table, "stretches": pd.DataFrame(stretches, columns=columns)}
    return Found(named, {"df": sorted(used)}, splits)


def _spline(source: Source, line: Contrast, degrees: int | None) -> _Spline | None:
    """Its knots are at quantiles of the dates, over the time that the line's subgroups share.

    Their number follows from the documents and clusters. Had the fit chosen it, the band would not
    hold.
    """
    from scipy.interpolate import CubicSpline

    strands, times = dated_strands(source, line), np.mean(source.moments, axis=0)
    each = [np.unique(x.rows.documents) for x in strands if x.is_targets]
    is_inside = (times >= max(times[x].min() for x in each)) & (
        times <= min(times[x].max() for x in each)
    )
    documents = np.unique(np.concatenate(each))
    if len(np.unique(own := times[documents[is_inside[documents]]])) < 2:
        return None
    strands = [x.take(is_inside[x.rows.documents]) for x in strands]
    usual = min(max(round(1.2 * min(map(len, each)) ** 0.25), _STIFFEST), _FREEST)
    tried, grid = (
        [degrees] if degrees else range(usual, _STIFFEST - 1, -1),
        np.linspace(own.min(), own.max(), _POINTS),
    )
    for n in tried if all(len(x.sizes) for x in strands) else ():
        knots = np.unique(np.quantile(own, np.linspace(0, 1, n + 1), method="nearest"))
        spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
        fits = [Fitted.by_document(x, spline(times)) for x in strands]
        if not any(x.summand.fit.undetermined() for x in fits):
            total = Sum([x.summand for x in fits], source.cells.groupings)
            if (
                n == tried[-1]
                or np.mean(total.estimates(spline(grid[::5])).degrees >= _FEWEST_FOR_ERRORS) >= 0.75
            ):
                return _Spline(spline, grid, fits, total)
    raise InputError(
        f"For {series(line.keys.values())}, some of the words are used on too few dates for a "
        f"curve with {tried[-1]} degrees of freedom. Lower `df`."
    )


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
