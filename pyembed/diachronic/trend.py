"""The result of a study."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyembed._files import PathLike
from pyembed.report.text import describe

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Trend:
    """Bias by period, from `bias_over_time`. Positive means closer to the group `a`.

    Attributes
    ----------
    table : DataFrame
        The mean score of each target list: targets, period, estimate, low, high, n_documents,
        n_tokens.
    words : DataFrame
        Each word's score: targets, word, period, estimate, low, high, count.
    change : DataFrame
        The last period minus the first: targets, estimate, low, high, p_value (two-sided).
    dropped : DataFrame
        The words left out: word, list, reason.
    periods : DataFrame
        period, first, last, n_documents, n_tokens, budget.
    word_lists : dict
        Every list as it was given, by name. The groups are "a" and "b".
    settings : dict
        The model and its options, measure, replicates, level, seed and package version.
    resampled : {"documents", "nothing"}
        What the intervals vary. With "nothing" there are none, and low and high are NaN.
    """

    table: pd.DataFrame
    words: pd.DataFrame
    change: pd.DataFrame
    dropped: pd.DataFrame
    periods: pd.DataFrame
    word_lists: dict[str, list[str]]
    settings: dict[str, Any]
    resampled: str

    def plot(
        self,
        path: PathLike | None = None,
        *,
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
        groups : two strings, optional
            What to call `a` and `b`, such as ``("women", "men")``. By default, their first words.
        title : str, optional
        caption : bool
            Whether to state the method under the figure.
        """
        from pyembed.report.figure import draw_trend  # matplotlib is slow to load

        return draw_trend(self, path, groups, title, caption)

    def __repr__(self) -> str:
        return describe(self)
