"""Correlating a trend with an outside series."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd
from scipy import special

from pyembed._checks import one_of
from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed.bias.intervals import Interval
from pyembed.report.notebook import shown
from pyembed.report.reference import as_reference
from pyembed.report.text import measure_title, table_text
from pyembed.report.with_reference import lists_with_reference, words_with_reference
from pyembed.trend.data import ComparisonData, TrendData, key_columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_REFERENCE_COLUMNS = {"words": "word", "periods": "year", "subgroups": "by"}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ComparisonData):
    """What `Trend.compare` and `compare_ratings` return.

    Attributes
    ----------
    table : DataFrame
        Pearson's correlation over the words: targets, period, n_words, correlation, low, high,
        p_value, std_error. Over periods or subgroups, the count is n_periods or n_subgroups. The
        interval and p-value take the points for a random sample.
    words : DataFrame
        The points behind it: targets, word (if over words), period, estimate, reference.
    labels : list of str
        What the reference and the estimates measure.
    """

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw each point against its reference value, with a panel for each correlation.

        >>> import pandas as pd
        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> words = ["work", "family", "war", "tax"]
        >>> trend = pe.bias_over_time(texts, words, "women", "men", 30, model="counts")
        >>> shares = pd.DataFrame({"word": words, "share": [0.4, 0.9, 0.2, 0.3]})
        >>> figure = trend.compare(shares).plot("words.png")

        Returns
        -------
        Figure
            A matplotlib figure, which you can change further.

        See Also
        --------
        Trend.compare
        """
        from pyembed.report.comparison_figure import draw_comparison  # matplotlib is slow to load

        return draw_comparison(self, path)

    @property
    def _heading(self) -> str:
        count = next(name for name in map(str, self.table) if name.startswith("n_"))
        return f"{self.labels[1]} against {self.labels[0]}, over {count.removeprefix('n_')}"

    def __repr__(self) -> str:
        return f"{self._heading}\n{table_text(self.table)}"

    def _repr_html_(self) -> str:
        return shown([self._heading, self.table])


def compare(trend: TrendData, source: Any, across: str | None) -> Comparison:
    reference = as_reference(source, by=trend.settings.get("by"))
    offered = [name for name, column in _REFERENCE_COLUMNS.items() if column in reference.table]
    across = offered[0] if across is None else one_of(across, "across", _REFERENCE_COLUMNS)
    if across not in offered or ("word" in reference.table and across != "words"):
        raise InputError(
            f"The columns of `reference` allow no correlation across {across}. Leave out `across`."
        )
    columns = [*key_columns(trend.table), "targets", "period"]
    if across == "words":
        points, keys = words_with_reference(trend, reference), columns
        columns = [*columns[:-1], "word", "period"]
    else:
        points = lists_with_reference(trend, reference)
        keys = [name for name in columns if name != ("period" if across == "periods" else "by")]
    points = points.dropna(subset=["estimate", "reference"])[[*columns, "estimate", "reference"]]
    rows = [
        (*key, len(own), *correlation_of(own, trend.settings["level"])[:5])
        for key, own in points.groupby(keys, sort=False)
    ]
    results = [f"n_{across}", "correlation", "low", "high", "p_value", "std_error"]
    labels = [reference.label, measure_title(trend, of_words=across == "words")]
    table = pd.DataFrame(rows, columns=[*keys, *results])
    return Comparison(table, points.reset_index(drop=True), labels)


def correlation_of(points: pd.DataFrame, level: float) -> Interval:
    from scipy.stats import pearsonr

    if len(points) < 3 or min(points.estimate.nunique(), points.reference.nunique()) < 2:
        return Interval(math.nan)
    found, degrees = pearsonr(points.estimate, points.reference), len(points) - 2
    # Fisher's interval, with the width at which it reaches zero just as the t test rejects.
    critical = special.stdtrit(degrees, (1 + level) / 2)
    margin, r = critical / math.hypot(critical, math.sqrt(degrees)), found.statistic
    low, high = (r - margin) / (1 - r * margin), (r + margin) / (1 + r * margin)
    return Interval(r, low, high, found.pvalue, math.sqrt((1 - r**2) / degrees))
