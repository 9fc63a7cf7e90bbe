"""The tables of a Trend."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import listing, warn
from pyembed.study.periods import period_name
from pyembed.study.resampling import Purpose
from pyembed.trend import contrasts
from pyembed.trend.checks import CHECK_COLUMNS
from pyembed.trend.estimates import RESULT_COLUMNS, estimates, result_columns, rows_of
from pyembed.trend.inference import Inference
from pyembed.trend.ledger import Source

DECADE = 10  # years
# New columns follow those of version 0.1, which programs may take by position.
_BOUNDS = ["estimate", "low", "high"]
_CHANGE = [*_BOUNDS, "p_value", "std_error", "df", "at_equal_size"]
_TYPES = {
    **dict.fromkeys([*RESULT_COLUMNS, "value", "score"], "float64"),
    **dict.fromkeys(["replicate", "rank", "document", "year", "start", "end"], "int64"),
}


def trend_tables(
    inference: Inference, counts: pd.DataFrame, source: Source | None
) -> dict[str, pd.DataFrame]:
    """`counts` has a row for each cell, and a column for each target word."""
    table, words = levels(inference), levels(replace(inference, per_word=True))
    keys = [name for name in ("by", "group", "targets") if name in table]
    for name in ("n_documents", "n_tokens"):
        table[name] = inference.periods[name].to_numpy()[table.cell]
    words["count"] = counts.to_numpy()[words.cell, counts.columns.get_indexer(pd.Index(words.word))]
    n_periods = len(contrasts.period_labels(inference))
    results = result_columns(inference)
    change = pd.DataFrame(columns=[*keys, *results])
    slope = pd.DataFrame(columns=[*keys, *results, "flagged"])
    if n_periods > 1:
        change = estimates(
            inference,
            contrasts.contrasts(inference, contrasts.first_to_last(inference)),
            "change",
            source,
        )
    if n_periods > 2 and contrasts.has_slope(inference):
        slope = estimates(
            inference,
            contrasts.contrasts(inference, contrasts.slope(inference, DECADE)),
            "slope",
            source,
        )
    checks = pd.DataFrame(change.attrs.pop("checks", []), columns=[*keys, *CHECK_COLUMNS])
    slope.attrs.clear()
    change.attrs.clear()
    _warn_of_gaps(inference)
    last = table.filter(["std_error", "baseline"])
    return {
        "table": table[[*keys, "period", *_BOUNDS, "n_documents", "n_tokens", *last]],
        "words": words[[*keys, "word", "period", *_BOUNDS, "count", *last]],
        "change": change.filter([*keys, *_CHANGE]),
        "slope": slope,
        "checks": checks,
        "replicates": _replicates(inference, keys[:-1]),
    }


def beside_unadjusted(tables: dict[str, Any], unadjusted: Inference) -> None:
    """Add the estimates and errors of the same trend without `adjust`."""
    asked = {
        "table": contrasts.in_periods(unadjusted, None),
        "change": contrasts.first_to_last(unadjusted),
    }
    if len(tables["slope"]):
        asked["slope"] = contrasts.slope(unadjusted, DECADE)
    for name, over_time in asked.items():
        results = map(unadjusted.result, contrasts.contrasts(unadjusted, over_time))
        found = np.reshape(
            [(x.estimate.value[0], np.ravel(x.estimate.error)[0]) for x in results], (-1, 2)
        )
        tables[name] = tables[name].assign(unadjusted=found[:, 0], unadjusted_error=found[:, 1])


def levels(inference: Inference) -> pd.DataFrame:
    tables = []
    for contrast in contrasts.contrasts(inference, contrasts.in_periods(inference, None)):
        result = inference.result(contrast)
        rows = rows_of(inference, contrast, result, inference.interval(result))
        if inference.scores.baselines is not None:
            rows["baseline"] = inference.baseline(contrast)
        tables.append(rows.assign(cell=contrast.terms[0].cell))
    return pd.concat(tables, ignore_index=True)


def _replicates(inference: Inference, keys: list[str]) -> pd.DataFrame:
    scores, n_words = inference.scores, len(inference.scores.targets)
    tables = {}
    for cell, period in enumerate(inference.periods.to_dict("records")):
        fits = scores.fits_of(cell, Purpose.REPLICATE)
        for side, group in enumerate(scores.sides if len(fits) else []):
            tables[period.get("by", ""), side, cell] = pd.DataFrame(
                {
                    "by": period.get("by"),
                    "group": group,
                    "period": period["period"],
                    "replicate": np.repeat(np.arange(len(fits)) + 1, n_words),
                    "word": scores.targets * len(fits),
                    "score": scores.values[side, fits, :n_words, 0].ravel(),
                }
            )
    columns = [*keys, "period", "replicate", "word", "score"]
    if not tables:
        return pd.DataFrame(columns=columns)
    return pd.concat([tables[key] for key in sorted(tables)], ignore_index=True)[columns]


def _warn_of_gaps(inference: Inference) -> None:
    """Say where a word, or a whole group, lies in so few documents that replicates lack it."""
    scores, variance, places = inference.scores, inference.variance, []
    columns = np.arange(len(scores.targets))[None]
    for cell, period in enumerate(inference.periods.to_dict("records")):
        if period["n_units"] < 2:  # which has a warning of its own
            continue
        replicates = scores.of(0, scores.fits_of(cell, Purpose.REPLICATE), columns)[:, 0, :, 0]
        allowed = variance.tolerated_gaps * len(replicates)
        is_scored = ~np.isnan(scores.estimates(0, cell, columns, False)[0, :, 0])
        gaps = np.flatnonzero(is_scored & (np.isnan(replicates).sum(axis=0) > allowed))
        name = period_name(period["period"], period.get("by"))
        places += [f"{scores.targets[column]!r} in {name}" for column in gaps]
    if places:
        warn(
            f"Some replicates give no score for {listing(places, 5)}: the word, or a whole group, "
            f"occurs in very few documents. {variance.after_gaps}"
        )


def typed(table: pd.DataFrame) -> pd.DataFrame:
    """Give a table without rows the columns of numbers that it would have with some."""
    return table if len(table) else table.astype({x: _TYPES[x] for x in _TYPES if x in table})
