"""Results as data, which `report` describes and draws. The classes of `results` add methods."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pyembed.bias.measures import Measure, measure_named
from pyembed.trend.ledger import Source
from pyembed.trend.scores import Scores

GIVEN = "given"  # as a model: the scores came from elsewhere
COMPOSITION = "composition"  # the check


def engine_name(settings: Mapping[str, Any]) -> str:
    """ "shared", "separate", "uses", "given" or "ready". Version 0.2 has no `fit`."""
    if "model" not in settings:
        return "ready"
    if settings["model"] == GIVEN:
        return GIVEN
    return "uses" if settings.get("per_use") else str(settings.get("fit", "separate"))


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
    slope: pd.DataFrame | None = None  # None in a trend from version 0.1
    coherence: pd.DataFrame | None = None  # likewise, and where uses were scored
    _scores: Scores | None = None  # None in a trend from version 0.1
    _source: Source | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_source": None}

    @property
    def _measure(self) -> Measure:
        return measure_named(self.settings["measure"])

    @property
    def matches(self) -> pd.DataFrame:
        """What each wildcard, phrase or pooled term matched: columns list, pattern and word."""
        return pd.DataFrame(self.settings.get("matches", []), columns=["list", "pattern", "word"])

    def summary(self) -> pd.DataFrame:
        """Return a row a list: targets, first, last, change, low, high, p_value and flagged.

        The other columns of `change` follow those. flagged names the checks that could explain the
        change, and is empty if none does.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.summary()[["first", "last", "change"]].round(3)
           first   last  change
        0 -0.004 -0.032  -0.028

        Returns
        -------
        DataFrame
            first and last are the estimates of those periods, and change is their difference.

        See Also
        --------
        check, estimate_slope
        """
        keys = [*key_columns(self.table), "targets"]
        lines = self.table.groupby(keys, sort=False).estimate
        table = pd.DataFrame({"first": lines.first(skipna=False), "last": lines.last(skipna=False)})
        table = table.join(self.change.rename(columns={"estimate": "change"}).set_index(keys))
        own = self.checks[self.checks.result == "flagged"]
        own = own.assign(check=list(map(flag_name, own.check, own.verdict)))
        flagged = own.groupby(keys).check.agg(", ".join)
        after_p_value = list(table).index("p_value") + 1
        table.insert(after_p_value, "flagged", [flagged.get(key, "") for key in table.index])
        return table.reset_index()


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonData:
    table: pd.DataFrame
    words: pd.DataFrame
    labels: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class RobustnessData:
    table: pd.DataFrame
    varied: list[str]
    title: str


@dataclass(frozen=True, eq=False, repr=False)
class AnswerData:
    tables: dict[str, pd.DataFrame]  # the first is called table
    trend: TrendData | None  # None for the scores of a variable's values
    _question: str  # the function that made it
    _arguments: dict[str, Any]  # those that make it again, in plain values
    _facts: dict[str, Any]  # what else its wording needs

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in (tables := vars(self).get("tables", {})):
            raise AttributeError(
                f"This result has no {name!r}. Its tables are {', '.join(tables)}."
            )
        return tables[name]  # type: ignore[no-any-return]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]


def shareable(answer: AnswerData, with_passages: bool) -> dict[str, pd.DataFrame]:
    """Its tables, without any variable that the user did not ask about."""
    private = [*answer._facts.get("private", []), *["passage"] * (not with_passages)]
    return {name: x.drop(columns=private, errors="ignore") for name, x in answer.tables.items()}


def flag_name(check: str, verdict: str) -> str:
    """The check of composition names its variable."""
    found = re.search(r"The mix of '(.*)' accounts", verdict) if check == COMPOSITION else None
    return f"{check} ({found[1]})" if found else check


def key_columns(table: pd.DataFrame) -> list[str]:
    """The columns that tell the lines of one target list apart."""
    return [name for name in ("by", "group") if name in table]
