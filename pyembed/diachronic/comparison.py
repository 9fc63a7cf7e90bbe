"""A trend beside an outside series."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError, listing, quoted, warn
from pyembed._files import PathLike
from pyembed.bias.measures import MEASURES
from pyembed.diachronic.intervals import WORD_DRAWS, Estimate, Interval, percentile_interval
from pyembed.diachronic.reference import Reference, as_reference
from pyembed.report.text import key_columns, measure_title, table_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pyembed.diachronic.trend import Trend

REFERENCE_COLUMNS = ["reference", "reference_low", "reference_high"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `Trend.compare` returns.

    Attributes
    ----------
    table : DataFrame
        Pearson's correlation over the words: targets, period, n_words, correlation, low, high,
        p_value. The interval and p-value take the words for a random sample.
    words : DataFrame
        The points behind it: targets, word, period, estimate, reference.
    labels : list of str
        What the reference and the estimates measure.
    """

    table: pd.DataFrame
    words: pd.DataFrame
    labels: list[str]

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw each word's score against its reference value, with a panel for each period."""
        from pyembed.report.comparison_figure import draw_comparison  # matplotlib is slow to load

        return draw_comparison(self, path)

    def __repr__(self) -> str:
        return f"{self.labels[1]} against {self.labels[0]}, over words\n{table_text(self.table)}"


def compare(trend: Trend, source: Any) -> Comparison:
    reference = as_reference(source)
    if "word" not in reference.table:
        raise InputError(
            "`reference` has no column word, so there are no words to correlate. Draw it beside "
            "the trend with `plot`."
        )
    keys = [*key_columns(trend.table), "targets"]
    words = _by_word(trend, reference).dropna(subset=["estimate", "reference"])
    rows = [
        (*key, len(own), *_correlation(own, trend.settings["level"]))
        for key, own in words.groupby([*keys, "period"], sort=False)
    ]
    columns = [*keys, "period", "n_words", "correlation", "low", "high", "p_value"]
    points = words[[*keys, "word", "period", "estimate", "reference"]].reset_index(drop=True)
    labels = [reference.label, measure_title(trend, of_words=True)]
    return Comparison(pd.DataFrame(rows, columns=columns), points, labels)


def _correlation(words: pd.DataFrame, level: float) -> Interval:
    from scipy.stats import pearsonr

    if len(words) < 3 or min(words.estimate.nunique(), words.reference.nunique()) < 2:
        return Interval(math.nan)
    found = pearsonr(words.estimate, words.reference)
    return Interval(found.statistic, *found.confidence_interval(level), found.pvalue)


def _in_periods(trend: Trend, reference: Reference) -> pd.DataFrame:
    table, parts, empty = reference.table, [], []
    periods = trend.periods.drop_duplicates("period")
    for period, first, last in zip(periods.period, periods["first"], periods["last"], strict=True):
        own = table[table.year.between(first, last)] if "year" in table else table
        empty += [period] * own.empty
        parts.append(own.assign(period=period))
    if empty:
        years = f"It has years from {table.year.min():.0f} to {table.year.max():.0f}."
        if len(empty) == len(periods):
            raise InputError(f"`reference` has no year within any period. {years}")
        warn(f"`reference` has no year within {listing(empty)}. {years}")
    return pd.concat(parts)


def _by_word(trend: Trend, reference: Reference) -> pd.DataFrame:
    """Return `trend.words` with each word's mean reference value in the period."""
    values = _in_periods(trend, reference).groupby(["period", "word"]).value.mean()
    keys = pd.MultiIndex.from_arrays([trend.words.period, trend.words.word.str.lower()])
    words = trend.words.assign(reference=values.reindex(keys).to_numpy())
    if words.reference.isna().all():
        raise InputError(
            "`reference` has none of the target words. It has "
            f"{quoted(reference.table.word.unique(), 5)}."
        )
    if lacking := sorted(set(words.word) - set(words.dropna(subset="reference").word)):
        warn(f"`reference` has no value for {quoted(lacking)}, so those are left out of it.")
    return words


def beside(trend: Trend, reference: Reference) -> pd.DataFrame:
    """Return the rows to draw: `trend.table` with the reference and its band.

    As in Garg et al., both lines keep to the words that have both values in every period.
    """
    if "word" not in reference.table:
        names = dict(zip(("value", "low", "high"), REFERENCE_COLUMNS, strict=True))
        means = _in_periods(trend, reference).groupby("period").mean()
        own = means.reindex(columns=list(names)).rename(columns=names)
        return trend.table.join(own, on="period").assign(n_words=0)
    words, keys = _by_word(trend, reference), key_columns(trend.table)
    referenced = words[words.period.isin(words.dropna(subset="reference").period)]
    broken = set(referenced.word[referenced.reference.isna()]) | set(
        words.word[words.estimate.isna()]
    )
    words, rows = words[~words.word.isin(broken)], []
    row: dict[Any, Any]
    for row in trend.table.to_dict("records"):
        own = _matching(words, row, [*keys, "period"])
        if MEASURES[trend.settings["measure"]].is_mean:
            if len(own := _matching(own, row, ["targets"])):
                row |= zip(("estimate", "low", "high"), _mean(trend, own, row), strict=False)
        elif trend.settings["measure"] != "weat":
            own = _matching(own, row, ["targets"])
        band = _word_bootstrap(trend, own.reference.to_numpy())
        row |= zip(REFERENCE_COLUMNS, band, strict=False)
        rows.append(row | {"n_words": len(own)})
    if words.empty:
        raise InputError("No target word has a `reference` value in every period. Use `compare`.")
    return pd.DataFrame(rows)


def _matching(table: pd.DataFrame, row: Any, columns: list[str]) -> pd.DataFrame:
    return table[np.all([table[name] == row[name] for name in columns], axis=0)]


def _mean(trend: Trend, words: pd.DataFrame, row: Any) -> Interval:
    """The mean of some of a list's words, with the study's own kind of interval."""
    if trend.resampled == "words":
        return _word_bootstrap(trend, words.estimate.to_numpy())
    fits = _matching(trend.replicates, row, [*key_columns(trend.table), "period"])
    own = _matching(trend.periods, row, [*key_columns(trend.periods), "period"])
    n_units = own.n_units.iloc[0]
    shifts = fits.score - fits.word.map(dict(zip(words.word, words.estimate, strict=True)))
    means = shifts.groupby(fits.replicate).mean().to_numpy(float)
    estimate = Estimate.of(words.estimate.mean(), means, trend.settings["interval"], n_units)
    return estimate.interval(trend.settings["level"])


def _word_bootstrap(trend: Trend, values: Any) -> Interval:
    if not len(values):
        return Interval(math.nan)
    draws = np.random.default_rng(trend.settings["seed"]).choice(values, (WORD_DRAWS, len(values)))
    return percentile_interval(values.mean(), draws.mean(axis=1), trend.settings["level"])
