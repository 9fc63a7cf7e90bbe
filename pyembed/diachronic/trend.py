"""The result of a study."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed.diachronic.comparison import Comparison, compare
from pyembed.report.data import TrendData
from pyembed.report.reference import as_reference
from pyembed.report.saving import write_trend
from pyembed.report.text import describe

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Trend(TrendData):
    """Bias by period, from `bias_over_time`. Positive means closer to the group `a`.

    With `by` or `groups`, the tables start with a column by or group.

    Attributes
    ----------
    table : DataFrame
        Each target list's value: targets, period, estimate, low, high, n_documents, n_tokens.
    words : DataFrame
        Each word's score: targets, word, period, estimate, low, high, count.
    change : DataFrame
        The last period minus the first: targets, estimate, low, high, p_value (two-sided).
    dropped : DataFrame
        The words left out: word, list, reason.
    checks : DataFrame
        See `check`.
    top_words : DataFrame
        Of the 5,000 commonest words, those most tied to each group: period, group, rank, word,
        score.
    passages : DataFrame
        A few uses of each list's commonest words: list, period, document, year, before, word,
        after, source.
    replicates : DataFrame
        The scores behind the intervals: period, replicate, word, score.
    periods : DataFrame
        period, first, last, n_documents, n_tokens, budget, n_units (the documents or clusters).
    word_lists : dict
        Every list as it was given, by name. `settings["groups"]` names those of the groups.
    settings : dict
        The model and its options, measure, interval, replicates, level, seed and package version.
    resampled : {"documents", "clusters", "seeds", "words", "nothing"}
        What the intervals vary. With "nothing" there are none, and low and high are NaN.
    """

    def check(self) -> pd.DataFrame:
        """Say whether each list's change could be an artefact. The study has done the work.

        The columns are targets, check, value, result and verdict. The result is "passed",
        "caution", "flagged" (this could explain the change), "no change" or "not run".
        """
        if self.change.empty:
            raise InputError("The checks concern a change, but this study has only one period.")
        return self.checks.copy()

    def compare(self, reference: Any) -> Comparison:
        """Correlate the words' scores in each period with outside values, such as the census's.

        `reference` is a table, a CSV file, or a name such as "census-female" (see `load_census`).
        It has a column word, one of numbers, and optionally year; years within a period are
        averaged.
        """
        return compare(self, reference)

    def plot(
        self,
        path: PathLike | None = None,
        *,
        reference: Any = None,
        groups: Sequence[str] | None = None,
        title: str | None = None,
        caption: bool = True,
    ) -> Figure:
        """Draw each target list's estimates and intervals, and return the matplotlib figure.

        Parameters
        ----------
        path : str or path, optional
            Where to save it, as .png, .pdf or .svg. Without one, the figure belongs to pyplot, so
            a notebook or ``matplotlib.pyplot.show()`` displays it.
        reference : optional
            An outside series for a second axis, as in `compare`. Both lines then keep to the words
            that it has in every period. It may also have only year, numbers, low and high.
        groups : two strings, optional
            What to call `a` and `b`, such as ``("women", "men")``. By default, their first words.
        title : str, optional
        caption : bool
            Whether to state the method under the figure.
        """
        from pyembed.report.figure import draw_trend  # matplotlib is slow to load

        return draw_trend(self, path, reference, groups, title, caption)

    def report(
        self,
        path: PathLike,
        *,
        reference: Any = None,
        groups: Sequence[str] | None = None,
        title: str | None = None,
    ) -> None:
        """Write the whole study as one HTML page that opens offline. The options are `plot`'s.

        The page quotes a few short passages of the corpus.
        """
        from pyembed.report.page import report_path, write_report

        destination = report_path(path)
        outside = None if reference is None else as_reference(reference)
        comparison = self.compare(outside) if outside and "word" in outside.table else None
        write_report(self, destination, outside, comparison, groups, title)

    def save(self, path: PathLike) -> None:
        """Write a file for `read_trend`, in Python or R. It holds every table, but no model."""
        write_trend(self, path)

    def __repr__(self) -> str:
        return describe(self)
