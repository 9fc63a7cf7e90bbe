"""The answers to a referee's questions, as the user gets them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError, quoted
from pyembed._files import PathLike
from pyembed._parallel import one_blas_thread
from pyembed.bias.intervals import Interval
from pyembed.corpus.variables import label_of_value
from pyembed.report.answers import describe, wording_of
from pyembed.report.notebook import shown
from pyembed.study.cells import plain_values
from pyembed.study.dates import stretch_of
from pyembed.trend.data import AnswerData, TrendData
from pyembed.trend.ledger import GONE, Source
from pyembed.trend.questions.explanation import explanation
from pyembed.trend.questions.linear import Split
from pyembed.uses.table import with_variables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROW_LABELS = "term", "part", "step", "time"
_BROOM = {"std_error": "std.error", "low": "conf.low", "high": "conf.high", "p_value": "p.value"}


@dataclass(frozen=True, eq=False, repr=False)
class Answer(AnswerData):
    """A decomposition, curve, event study, regression, explanation or validation.

    Print it, `plot` it, or give it to `write_table`, `Trend.report` and `write_replication`.

    Attributes
    ----------
    table : DataFrame
        Its main estimates. The function that made it lists the columns, and any further tables.
    tables : dict
        All its tables by name. Each is an attribute too.
    trend : Trend
        The one that it is about.
    """

    _splits: Callable[[int], list[Split]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_splits": None}

    def tidy(self) -> pd.DataFrame:
        """Return `table` with the column names of R's broom.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> found = pe.bias_regression(texts, "work", "women", "men", "~ year", model="counts")
        >>> found.tidy().columns[:4].tolist()
        ['targets', 'term', 'estimate', 'std.error']

        Returns
        -------
        DataFrame
            With std.error, conf.low, conf.high, p.value and, for a t test, its statistic.

        See Also
        --------
        write_table
        """
        table = self.table.copy()
        if {"std_error", "p_value"} <= set(table):
            table["statistic"] = table.estimate / table.std_error
        return table.rename(columns=_BROOM)

    def plot(
        self,
        path: PathLike | None = None,
        *,
        groups: Sequence[str] | None = None,
        title: str | None = None,
        caption: bool = True,
    ) -> Figure:
        """Draw it, and return the matplotlib figure. The arguments are those of `Trend.plot`.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> figure = trend.smooth().plot("curve.png")

        Returns
        -------
        Figure
            A matplotlib figure, which you can change further.

        See Also
        --------
        Trend.report
        """
        from pyembed.report.answer_figure import draw_answer  # matplotlib is slow to load

        return draw_answer(wording_of(self).sketch(), path, groups, title, caption)

    def explain(self, row: Any) -> Answer:
        """Find the documents, words and neighbours that make one of its estimates.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> found = pe.bias_regression(texts, "work", "women", "men", "~ year", model="counts")
        >>> parts = found.explain("year").documents.part
        >>> bool(abs(parts.sum() - found.table.estimate[1]) < 1e-9)
        True

        Parameters
        ----------
        row : str, number or date
            A regression's term, a decomposition's part, an event's step, or a date on a curve.

        Returns
        -------
        Answer
            As from `Trend.explain`.

        See Also
        --------
        Trend.explain
        """
        table, label = self.table, next((x for x in _ROW_LABELS if x in self.table), None)
        if label is None:
            raise InputError(
                "Only a regression, decomposition, event study or curve has estimates to explain."
            )
        if self._splits is None or self.trend is None or self.trend._source is None:
            raise InputError(GONE)
        keys = list(table)[: list(table).index(label)]
        if label == "time":
            if (
                not table.time.min() - 1
                <= (moment := sum(stretch_of(row, "row")) / 2)
                <= table.time.max() + 1
            ):
                raise InputError(f"`row` is {row}, which lies outside the curve.")
            rows = (
                (table.time - moment)
                .abs()
                .groupby([table[x] for x in keys], sort=False)
                .idxmin()
                .tolist()
            )
        elif not (
            rows := np.flatnonzero(table[label].map(label_of_value) == label_of_value(row)).tolist()
        ):
            raise InputError(
                f"`row` must be a {label} of the table: "
                f"{quoted(table[label].astype(str).unique())}."
            )
        asked = [
            (
                self._splits(x),
                {
                    **table.loc[x, keys],
                    "of": f"{label} {table[label][x]:{'.2f' * (label == 'time')}}",
                },
                Interval(*table.loc[x, ["estimate", "low", "high"]]),
            )
            for x in rows
        ]
        arguments = {"row": plain_values(row), "of": [self._question, self._arguments]}
        return explained(self.trend, self.trend._source, asked, arguments)

    def __repr__(self) -> str:
        return describe(self)

    def _repr_html_(self) -> str:
        wording = wording_of(self)
        tables = {
            title or wording.heading: x for title, x in wording.shown(self.tables).items() if len(x)
        }
        return shown([*(part for pair in tables.items() for part in pair), *wording.notes()])


def explained(
    trend: TrendData,
    source: Source,
    asked: Iterable[tuple[list[Split], Mapping[str, Any], Interval]],
    arguments: dict[str, Any],
) -> Answer:
    with one_blas_thread():
        each = [explanation(source, *own) for own in asked if not np.isnan(own[2].estimate).any()]
    if not each:
        raise InputError("There is no estimate to explain: a period lacks the words.")
    tables = {name: pd.concat([x[name] for x in each], ignore_index=True) for name in each[0]}
    plain = tables["documents"]
    tables["documents"] = with_variables(plain, source.corpus, {})
    private = [name for name in tables["documents"] if name not in (*plain, "year", "date")]
    return Answer(tables, trend, "explain", arguments, {"private": private})


def about(trend: TrendData, **settings: Any) -> Any:
    """The same trend, with further settings."""
    return replace(trend, settings=trend.settings | settings)
