"""A Trend in words, shared by its printed form and by the figures in Python and R."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from pyembed._errors import counted, listing
from pyembed.bias.measures import MEASURES

if TYPE_CHECKING:
    from pyembed.diachronic.trend import Trend


def measure_title(trend: Trend) -> str:
    return MEASURES[trend.settings["measure"]].title


def words_used(trend: Trend, name: str) -> list[str]:
    lost = trend.dropped[trend.dropped["list"] == name]
    unused = set(lost.word[~lost.reason.str.endswith("used elsewhere")])
    return [word for word in trend.word_lists[name] if word not in unused]


def short_list(trend: Trend, name: str, characters: int) -> str:
    """Name as many of a list's words as fit, and count the rest."""
    words = words_used(trend, name)
    shortened = (listing(words, limit) for limit in range(len(words), 0, -1))
    return next((text for text in shortened if len(text) <= characters), listing(words, 1))


def method(trend: Trend) -> str:
    """Say how the estimates and intervals were made."""
    settings = trend.settings
    if "model" not in settings:
        return "The embeddings came ready trained, so there are no intervals."
    budgets = trend.periods.budget
    amount = f"{budgets.max():,} tokens" if budgets.nunique() == 1 else "unequal amounts of text"
    if settings["model"] == "svd":
        amount = "each period's text as it is, so differences in size are not evened out"
    training = (
        f"One {settings['model']} model a period, {counted(settings['dim'], 'dimension')}, "
        f"trained on {amount}."
    )
    if trend.resampled == "nothing":
        return f"{training} No intervals, as `replicates` was 0."
    return (
        f"{training} {100 * settings['level']:g}% intervals from resampling each period's "
        f"documents and training again, {settings['replicates']} times."
    )


def describe(trend: Trend) -> str:
    rows = [trend.table[trend.table.targets == name] for name in trend.table.targets.unique()]
    parts = [
        f"{measure_title(trend)} by period\n"
        f"Positive is closer to: {short_list(trend, 'a', 70)}\n"
        f"Negative is closer to: {short_list(trend, 'b', 70)}",
        table_text(pd.concat(rows)),
    ]
    if len(trend.change):
        parts.append(f"Change, last period minus first\n{table_text(trend.change)}")
    parts.append(method(trend).replace(". ", ".\n"))
    if len(trend.dropped):
        parts[-1] += f"\nLeft out (see `dropped`): {listing(trend.dropped.word)}."
    return "\n\n".join(parts)


def table_text(table: pd.DataFrame) -> str:
    shown = table.dropna(axis="columns", how="all")
    formats = {"p_value": lambda p: "<0.001" if p < 0.001 else f"{p:.3f}"}
    return shown.to_string(index=False, float_format="{:.3f}".format, formatters=formats)
