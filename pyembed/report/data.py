"""The results that are described and drawn here. `Trend` and `Comparison` add their methods."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class TrendData:
    table: pd.DataFrame
    words: pd.DataFrame
    change: pd.DataFrame
    dropped: pd.DataFrame
    checks: pd.DataFrame
    top_words: pd.DataFrame
    passages: pd.DataFrame
    replicates: pd.DataFrame
    periods: pd.DataFrame
    word_lists: dict[str, list[str]]
    settings: dict[str, Any]
    resampled: str

    def summary(self) -> pd.DataFrame:
        """Return a row a list: targets, first, last, change, low, high, p_value and flagged.

        flagged names the checks that could explain the change, and is empty if none does.
        """
        keys = [*key_columns(self.table), "targets"]
        lines = self.table.groupby(keys, sort=False).estimate
        table = pd.DataFrame({"first": lines.first(skipna=False), "last": lines.last(skipna=False)})
        table = table.join(self.change.rename(columns={"estimate": "change"}).set_index(keys))
        flagged = self.checks[self.checks.result == "flagged"].groupby(keys).check.agg(", ".join)
        return table.assign(flagged=[flagged.get(key, "") for key in table.index]).reset_index()


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonData:
    table: pd.DataFrame
    words: pd.DataFrame
    labels: list[str]


def key_columns(table: pd.DataFrame) -> list[str]:
    """The columns that tell the lines of one target list apart."""
    return [name for name in ("by", "group") if name in table]
