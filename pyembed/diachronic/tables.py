"""The tables of a Trend."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import listing, warn
from pyembed.bias.intervals import Estimate, Interval
from pyembed.bias.question import Question
from pyembed.bias.scoring import TOP_COLUMNS
from pyembed.diachronic.checks import CHECK_COLUMNS, check_course
from pyembed.diachronic.course import Scored
from pyembed.diachronic.results import Series

Row = dict[str, Any]
_BOUNDS = ["estimate", "low", "high"]
_TYPES = {
    **dict.fromkeys([*_BOUNDS, "p_value", "value", "score"], "float64"),
    **dict.fromkeys(["replicate", "rank", "document", "year"], "int64"),
}


def trend_tables(
    question: Question, series: Sequence[Series], method: str, level: float, seed: int
) -> dict[str, pd.DataFrame]:
    scored = [Scored(question, each, side) for each in series for side in question.sides]
    table, change, checks = [], [], []
    for each in scored:
        periods, rows = each.series.periods, []
        for course in each.courses():
            intervals, overall = course.intervals(method, level, seed)
            columns = pd.DataFrame(intervals)[_BOUNDS]
            own = pd.concat([periods.period, columns, periods[["n_documents", "n_tokens"]]], axis=1)
            rows.append(_keyed(own, course.keys))
            if len(periods) > 1:
                change.append({**course.keys, **overall._asdict()})
                checks += [
                    {**course.keys, **x._asdict()} for x in check_course(course, overall, level)
                ]
        table.append(pd.concat(rows).sort_index(kind="stable"))
    keys = [*scored[0].keys, "targets"]
    for each in scored[:: len(question.sides)]:
        _warn_of_gaps(each, method)
    return {
        "table": pd.concat(table, ignore_index=True),
        "words": pd.DataFrame([row for each in scored for row in _words(each, method, level)]),
        "change": pd.DataFrame(change, columns=[*keys, *Interval._fields]),
        "checks": pd.DataFrame(checks, columns=[*keys, *CHECK_COLUMNS]),
        "periods": pd.concat([_by(x.periods, x) for x in series], ignore_index=True),
        "top_words": pd.concat([_by(_top_words(x), x) for x in series], ignore_index=True),
        "replicates": pd.DataFrame(
            [row for each in scored for row in _replicates(each)],
            columns=[*scored[0].keys, "period", "replicate", "word", "score"],
        ),
    }


def _keyed(table: pd.DataFrame, keys: dict[str, str]) -> pd.DataFrame:
    return table.assign(**keys)[[*keys, *table]]


def _by(table: pd.DataFrame, series: Series) -> pd.DataFrame:
    return _keyed(table, {} if series.label is None else {"by": series.label})


def _words(scored: Scored, method: str, level: float) -> Iterator[Row]:
    row_of = {word: row for row, word in enumerate(scored.question.target_words)}
    periods = scored.series.periods
    for at, (period, n_units) in enumerate(zip(periods.period, periods.n_units, strict=True)):
        for name, words in scored.question.targets.items():
            for word in words:
                value, *others = (
                    x[row_of[word], 0] for x in (scored.estimates[at], *scored.replicates[at])
                )
                bounds = Estimate.of(value, others, method, n_units).interval(level)
                yield {
                    **scored.keys,
                    **{"targets": name, "word": word, "period": period},
                    **dict(zip(_BOUNDS, bounds, strict=False)),
                    "count": scored.series.counts[at][word],
                }


def _replicates(scored: Scored) -> Iterator[tuple[Any, ...]]:
    for period, fits in zip(scored.series.periods.period, scored.replicates, strict=True):
        for number, scores in enumerate(fits, start=1):
            for word, score in zip(scored.question.target_words, scores[:, 0], strict=True):
                yield (*scored.keys.values(), period, number, word, score)


def _top_words(series: Series) -> pd.DataFrame:
    pairs = zip(series.periods.period, series.fits, strict=True)
    rows = [(period, *row) for period, fit in pairs for row in fit.top_words]
    return pd.DataFrame(rows, columns=["period", *TOP_COLUMNS])


def _warn_of_gaps(scored: Scored, method: str) -> None:
    """Say where a word, or a whole group, lies in so few documents that replicates lack it."""
    places = []
    for at, period in enumerate(scored.series.periods.period):
        lost = sum((np.isnan(x[:, 0]).astype(int) for x in scored.replicates[at]), np.zeros(1))
        allowed = 0 if method == "jackknife" else len(scored.replicates[at]) / 5
        rows = np.flatnonzero((lost > allowed) & ~np.isnan(scored.estimates[at][:, 0]))
        places += [f"{scored.question.target_words[row]!r} in {period}" for row in rows]
    if places:
        outcome = "There is no interval for them." if method == "jackknife" else None
        warn(
            f"Some replicates give no score for {listing(places, 5)}: the word, or a whole group, "
            f"occurs in very few documents. {outcome or 'Their intervals may be too narrow.'}"
        )


def typed(table: pd.DataFrame) -> pd.DataFrame:
    """Give a table without rows the columns of numbers that it would have with some."""
    return table if len(table) else table.astype({x: _TYPES[x] for x in _TYPES if x in table})
