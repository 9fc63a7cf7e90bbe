"""The tables of slopes, breaks and contrasts."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError
from pyembed.bias.intervals import Interval, false_discovery_rates
from pyembed.trend.checks import Claim, run_checks
from pyembed.trend.data import GIVEN, engine_name, flag_name
from pyembed.trend.inference import Contrast, Inference
from pyembed.trend.ledger import Source
from pyembed.trend.variance import Result

RESULT_COLUMNS = ["estimate", "std_error", "low", "high", "p_value", "df", "at_equal_size"]
# The shared fit's scores do not depend on a cell's size.
_LEFT_OUT = {"shared": ["at_equal_size"], GIVEN: ["at_equal_size"]}


def result_columns(inference: Inference) -> list[str]:
    left_out = _LEFT_OUT.get(engine_name(inference.settings), [])
    return [name for name in RESULT_COLUMNS if name not in left_out]


def rows_of(
    inference: Inference, contrast: Contrast, result: Result, interval: Interval
) -> pd.DataFrame:
    """A row for a list, or one for each of its words."""
    columns: dict[str, Any] = dict(contrast.keys)
    if inference.per_word:
        columns["word"] = inference.words_of(contrast.terms[0].subject)
    at_equal_size = result.at_equal_size if inference.variance.allows_for_size else np.nan
    numbers = {**interval._asdict(), "at_equal_size": at_equal_size}
    return pd.DataFrame(columns | {name: numbers[name] for name in result_columns(inference)})


def estimates(
    inference: Inference, asked: Iterable[Contrast], noun: str, source: Source | None
) -> pd.DataFrame:
    tables, claims = [], []
    for contrast in asked:
        result = inference.result(contrast)
        interval = inference.interval(result)
        tables.append(rows_of(inference, contrast, result, interval))
        claims.append(Claim(inference, contrast, result, interval, noun, source))
    return _finished(inference, tables, claims)


def largest_changes(
    inference: Inference, pairs: Iterable[Contrast], source: Source | None
) -> pd.DataFrame:
    """Of each line's pairs of periods, take the one that differs most clearly, by Bonferroni."""
    lines: dict[Any, list[Contrast]] = {}
    for pair in pairs:
        line = tuple(value for name, value in pair.keys.items() if name != "period")
        lines.setdefault(line, []).append(pair)
    tables, claims = [], []
    for own in lines.values():
        level = 1 - (1 - inference.settings["level"]) / len(own)
        results = list(map(inference.result, own))
        intervals = [inference.interval(result, level) for result in results]
        shape = results[0].at_equal_size.shape
        p_values = np.array([np.broadcast_to(x.p_value, shape) for x in intervals])
        sizes = np.abs([x.estimate for x in intervals])
        clearest = np.lexsort((-sizes, p_values), axis=0)[0]
        rows = pd.concat(
            rows_of(inference, own[pair], results[pair], intervals[pair])[clearest == pair]
            for pair in np.unique(clearest)
        ).sort_index()
        rows["p_value"] = np.minimum(rows.p_value * len(own), 1)
        best = int(clearest[0])
        interval = intervals[best]._replace(p_value=rows.p_value.to_numpy())
        tables.append(rows)
        claims.append(Claim(inference, own[best], results[best], interval, "change", source))
    return _finished(inference, tables, claims)


def _finished(
    inference: Inference, tables: list[pd.DataFrame], claims: list[Claim]
) -> pd.DataFrame:
    """Words get adjusted p-values, and lists their checks."""
    if not tables:
        raise InputError("No subgroup has text in two periods, so there is nothing to compare.")
    table = pd.concat(tables, ignore_index=True)
    if inference.per_word:
        after_p_value = list(table).index("p_value") + 1
        table.insert(after_p_value, "p_adjusted", false_discovery_rates(table.p_value.to_numpy()))
        return table
    checks = [list(run_checks(claim)) for claim in claims]
    table["flagged"] = [
        ", ".join(flag_name(x.check, x.verdict) for x in own if x.result == "flagged")
        for own in checks
    ]
    # Records rather than a table: pandas compares attrs when it joins frames.
    table.attrs["checks"] = [
        {**claim.contrast.keys, **check._asdict()}
        for claim, own in zip(claims, checks, strict=True)
        for check in own
    ]
    if not inference.adjusted:
        table.attrs["asked"] = json.dumps({"contrasts": [x.contrast for x in claims]}, default=int)
    return table
