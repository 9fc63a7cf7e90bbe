"""What a trend found, in plain words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pyembed._errors import counted
from pyembed.report import text
from pyembed.trend.data import TrendData, key_columns

_COMPARED = "Compared with other words of like frequency"
_MOST_LINES = 12  # that get sentences of their own


def findings(
    trend: TrendData, names: Mapping[str, str], beyond_controls: pd.DataFrame | None
) -> list[tuple[str, str]]:
    """Return each line's name and what it shows. `names` says what to call the groups.

    Most words may lean one way, so a level counts only as far as it is `beyond_controls`.
    """
    keys = ["targets", *key_columns(trend.table)]
    lines = text.by_list(trend.table).groupby(keys, sort=False)
    if len(lines) > _MOST_LINES:
        return [("", _overview(trend))] if trend.change.p_value.notna().any() else []
    has_poles = len(names) == 2 and not trend._measure.reading and "group" not in trend.table
    poles = list(names.values()) if has_poles and trend._measure.n_lists == 1 else []
    periods = trend.periods.period.unique()
    wordings = (f"From {periods[0]} to {periods[-1]}", ""), ("Over all the periods", " a decade")
    conclusions = list(zip(text.conclusions(trend), wordings, strict=False))
    found = []
    for line, _ in lines:
        sentences = []
        if beyond_controls is not None:
            levels = beyond_controls[(beyond_controls[keys] == list(line)).all(axis="columns")]
            sentences.append(_levels(levels.dropna(subset="estimate"), poles))
        for (_, table), (span, unit) in conclusions:
            own = table[(table[keys] == list(line)).all(axis="columns")].dropna(subset="estimate")
            sentences += [_movement(trend, x, span, unit, poles) for x in own.to_dict("records")]
        name = ", ".join(map(str, line[line[0] == "targets" :]))
        found.append((name, " ".join(filter(None, sentences))))
    return [(name, sentences) for name, sentences in found if sentences]


def _number(value: float) -> str:
    return f"{value:z.3f}".replace("-", "\u2212")


def _levels(levels: pd.DataFrame, poles: list[str]) -> str:
    if not poles or levels.empty or levels.low.isna().any():
        return ""
    n, counts = len(levels), [int((levels.low > 0).sum()), int((levels.high < 0).sum())]
    if not any(counts):
        return (
            f"{_COMPARED}, these are not clearly closer to {' or to '.join(poles)} in any period."
        )
    parts = [
        f"to {pole} in {'every period' if count == n else f'{count} of the {n} periods'}"
        for pole, count in zip(poles, counts, strict=True)
        if count
    ]
    return f"{_COMPARED}, these are clearly closer {', and '.join(parts)}."


def _movement(trend: TrendData, row: Any, span: str, unit: str, poles: list[str]) -> str:
    estimate, is_rise = row["estimate"], row["estimate"] > 0
    moved = "the score rose" if is_rise else "the score fell"
    if poles:
        moved = f"they moved towards {poles[not is_rise]}"
    if pd.isna(row["p_value"]):
        return f"{span} the score changed by {_number(estimate)}{unit}; there is no interval."
    level = trend.settings["level"]
    interval = f"{100 * level:g}% interval {_number(row['low'])} to {_number(row['high'])}"
    numbers = f"{_number(estimate)}{unit}; {interval}"
    doubt = ", but a check calls that into question" if row.get("flagged") else ""
    if row["p_value"] >= 1 - level:
        return f"{span} there is no clear {'slope' if unit else 'change'} ({numbers}){doubt}."
    return f"{span} {moved} ({numbers}){doubt}."


def _overview(trend: TrendData) -> str:
    change, alpha = trend.change.dropna(subset="p_value"), 1 - trend.settings["level"]
    clear = change.estimate[change.p_value < alpha]
    return (
        f"Of {counted(len(change), 'line')}, {(clear > 0).sum()} clearly rose from the first "
        f"period to the last, and {(clear < 0).sum()} clearly fell. Chance alone would make about "
        f"{alpha * len(change):.1f} seem to change."
    )
