"""What a trend's figure shows, apart from the library that draws it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pyembed._checks import strings
from pyembed.figures import MOST_NAMED_LINES
from pyembed.report import text
from pyembed.report.reference import as_reference
from pyembed.report.with_reference import table_with_reference
from pyembed.trend.contrasts import period_times
from pyembed.trend.data import TrendData


@dataclass(frozen=True)
class Layout:
    rows: pd.DataFrame  # the table, with each row's line, and perhaps the reference
    positions: list[float]  # of the periods on the horizontal axis
    ticks: list[str]
    titles: list[str]  # of the panels, one a target list
    subtitles: list[str]
    axis: str
    groups: list[str]  # what lies above and below zero, if anything
    caption: str
    reference: str | None

    @classmethod
    def of(cls, trend: TrendData, reference: Any = None, groups: Any = None) -> Layout:
        outside = (
            None if reference is None else as_reference(reference, by=trend.settings.get("by"))
        )
        rows = trend.table if outside is None else table_with_reference(trend, outside)
        periods = trend.periods.drop_duplicates("period")
        middles = period_times(periods)[:, 0].tolist()
        if any(map(math.isnan, middles)) or len(set(middles)) < len(middles):
            middles = list(range(len(middles)))
        names = [str(name) for name in rows.targets.unique()]
        poles = text.poles(trend, 30)
        text.group_names(trend, groups)  # refuses the wrong number
        notes = [
            text.training(trend),
            text.intervals(trend),
            *([] if poles else text.reading(trend)),
            *text.adjustment(trend),
        ]
        notes += ["The dashed line is without the weights."] * ("unadjusted" in rows)
        if len(set(text.line_names(rows))) > MOST_NAMED_LINES:
            notes.append("Each line is one subgroup; they are too many to name or to give bands.")
        if outside is not None and rows.n_words.any():
            notes.append("The reference is a mean over words, and its band resamples them.")
        return cls(
            rows=rows.assign(line=text.line_names(rows)),
            positions=middles,
            ticks=[_tick(str(period)) for period in periods.period],
            titles=names if names != ["targets"] else [""],
            subtitles=[_subtitle(trend, rows, name, 44 if names[1:] else 80) for name in names],
            axis=text.measure_title(trend),
            groups=poles if groups is None or not poles else strings(groups, "groups"),
            caption=" ".join(notes),
            reference=None if outside is None else outside.label,
        )


def _subtitle(trend: TrendData, rows: pd.DataFrame, name: str, characters: int) -> str:
    if trend.word_lists.get(name, [name]) == [name]:  # WEAT's two lists, or a score's own name
        return ""
    n_words = rows.n_words[rows.targets == name].max() if "n_words" in rows else 0
    n_used = len(text.words_used(trend, name))
    if 0 < n_words < n_used and trend._measure.is_mean:
        return f"the {n_words} of {n_used} words that have a reference"
    return text.short_list(trend, name, characters)


def _tick(period: str) -> str:
    if " to " in period:
        return period.replace(" to ", " to\n")
    first, dash, last = period.partition("-")
    return f"{first}\u2013\n{last}" if dash and first.isdigit() and last.isdigit() else period
