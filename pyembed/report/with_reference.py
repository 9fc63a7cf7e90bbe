"""A trend's rows and words beside the values of an outside series."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError, listing, quoted, warn
from pyembed.bias.intervals import WORD_DRAWS, Interval, percentile_interval
from pyembed.report.reference import Reference
from pyembed.trend.data import TrendData, key_columns
from pyembed.trend.some_words import matching, mean_of_words

REFERENCE_COLUMNS = ["reference", "reference_low", "reference_high"]


def _in_periods(trend: TrendData, reference: Reference) -> pd.DataFrame:
    table, parts, empty = reference.table, [], []
    periods = trend.periods.drop_duplicates("period")
    for period, first, last in zip(periods.period, periods["first"], periods["last"], strict=True):
        own = table[table.year.between(np.floor(first), last)] if "year" in table else table
        empty += [period] * own.empty
        parts.append(own.assign(period=period))
    if empty:
        years = f"It has years from {table.year.min():.0f} to {table.year.max():.0f}."
        if len(empty) == len(periods):
            raise InputError(f"`reference` has no year within any period. {years}")
        warn(f"`reference` has no year within {listing(empty)}. {years}")
    return pd.concat(parts)


def _looked_up(trend: TrendData, rows: pd.DataFrame, reference: Reference) -> NDArray[np.float64]:
    """Return each row's mean reference value: in its period, and for its word and subgroup."""
    keys = ["period", *(name for name in ("word", "by") if name in reference.table)]
    if "by" in keys and "by" not in rows:
        raise InputError("`reference` has subgroups, but the trend has none. Remove that column.")
    values = _in_periods(trend, reference).groupby(keys).value.mean()
    wanted = rows[keys].assign(**{name: rows[name].str.lower() for name in keys[1:]})
    return np.asarray(wanted.join(values, on=keys).value, float)


def lists_with_reference(trend: TrendData, reference: Reference) -> pd.DataFrame:
    """Return `trend.table` with the value of a reference that has no words."""
    table = trend.table.assign(reference=_looked_up(trend, trend.table, reference))
    if "by" in reference.table:
        lacking = sorted(set(table.by) - set(table.dropna(subset="reference").by))
        if table.reference.isna().all():
            raise InputError(
                f"`reference` has none of the subgroups, such as {quoted(lacking, 3)}. It has "
                f"{quoted(reference.table.by.unique(), 5)}."
            )
        if lacking:
            warn(f"`reference` has no value for {quoted(lacking)}, so those are left out of it.")
    return table


def words_with_reference(trend: TrendData, reference: Reference) -> pd.DataFrame:
    """Return `trend.words` with each word's mean reference value in the period."""
    words = trend.words.assign(reference=_looked_up(trend, trend.words, reference))
    if words.reference.isna().all():
        raise InputError(
            "`reference` has none of the target words. It has "
            f"{quoted(reference.table.word.unique(), 5)}."
        )
    if lacking := sorted(set(words.word) - set(words.dropna(subset="reference").word)):
        warn(f"`reference` has no value for {quoted(lacking)}, so those are left out of it.")
    return words


def table_with_reference(trend: TrendData, reference: Reference) -> pd.DataFrame:
    """Return the rows to draw: `trend.table` with the reference and its band.

    As in Garg et al., both lines keep to the words that have both values in every period.
    """
    if "by" in reference.table:
        raise InputError(
            "A figure has one line for the `reference`, but this one has a value for each "
            "subgroup. Use `compare`, and draw its result."
        )
    if "word" not in reference.table:
        names = dict(zip(("value", "low", "high"), REFERENCE_COLUMNS, strict=True))
        means = _in_periods(trend, reference).groupby("period").mean()
        own = means.reindex(columns=list(names)).rename(columns=names)
        return trend.table.join(own, on="period").assign(n_words=0)
    words, keys = words_with_reference(trend, reference), key_columns(trend.table)
    referenced = words[words.period.isin(words.dropna(subset="reference").period)]
    is_gap = words.estimate.isna().groupby([words[x] for x in (*keys, "period")]).transform("all")
    broken = {
        *referenced.word[referenced.reference.isna()],
        *words.word[words.estimate.isna() & ~is_gap],
    }
    words, rows = words[~words.word.isin(broken)], []
    row: dict[Any, Any]
    for row in trend.table.to_dict("records"):
        own = matching(words, row, [*keys, "period"])
        if trend._measure.is_mean:
            if len(own := matching(own, row, ["targets"])):
                row |= zip(("estimate", "low", "high"), _mean(trend, own, row), strict=False)
        elif trend._measure.n_lists == 1:
            own = matching(own, row, ["targets"])
        band = _word_bootstrap(trend, own.reference.to_numpy())
        row |= zip(REFERENCE_COLUMNS, band, strict=False)
        rows.append(row | {"n_words": len(own)})
    if words.empty:
        raise InputError("No target word has a `reference` value in every period. Use `compare`.")
    return pd.DataFrame(rows)


def _mean(trend: TrendData, words: pd.DataFrame, row: Any) -> Interval:
    """The mean of some of a list's words, with the study's own kind of interval."""
    if trend.resampled == "words":
        return _word_bootstrap(trend, words.estimate.to_numpy())
    return mean_of_words(trend, words, row)


def _word_bootstrap(trend: TrendData, values: Any) -> Interval:
    if not len(values):
        return Interval(math.nan)
    draws = np.random.default_rng(trend.settings["seed"]).choice(values, (WORD_DRAWS, len(values)))
    return percentile_interval(values.mean(), draws.mean(axis=1), trend.settings["level"])
