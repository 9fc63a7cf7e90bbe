"""A trend's methods that look inside its periods: who changed, when, and in which words."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pyembed._checks import whole_number
from pyembed._errors import InputError, series
from pyembed._parallel import one_blas_thread
from pyembed.results.answers import Answer, explained
from pyembed.study.cells import plain_values
from pyembed.trend import contrasts
from pyembed.trend.data import TrendData, engine_name
from pyembed.trend.inference import Contrast, Inference, Term
from pyembed.trend.ledger import GONE, NEEDS_DOCUMENTS, Source
from pyembed.trend.questions.curve import curves
from pyembed.trend.questions.decomposition import decomposition
from pyembed.trend.questions.event import event_study
from pyembed.trend.questions.explanation import contrast_splits
from pyembed.trend.questions.linear import Found, every_period

# One value; or a pair, the first minus the second, of which each may be several values.
Chosen = str | float | Sequence[Any] | None
_MOST_DEGREES = 50


def source_of(trend: TrendData) -> Source:
    if engine_name(trend.settings) in ("separate", "ready"):
        raise InputError(f"This question is about single documents. {NEEDS_DOCUMENTS}")
    if trend._source is None:
        raise InputError(GONE)
    return trend._source


@dataclass(frozen=True, eq=False, repr=False)
class Questions(TrendData):
    def decompose(
        self,
        variable: str | Iterable[str],
        *,
        period: Chosen = None,
        by: Chosen = None,
        targets: Chosen = None,
    ) -> Answer:
        """Split a change into change within groups, their changing shares, and their turnover.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> texts = texts.assign(election=texts.year % 4 == 0)
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.decompose("election").table[["part", "estimate"]].round(3)
                 part  estimate
        0      within    -0.028
        1      shares     0.000
        2    arrivals     0.000
        3  departures     0.000
        4       total    -0.028

        Parameters
        ----------
        variable : str or list of str
            The column of the corpus whose values are the groups, such as speaker or genre.
        period : a pair, optional
            The later period and the earlier. By default, the last and the first.
        by, targets : optional
            One subgroup or list to keep to.

        Returns
        -------
        Answer
            Its `table` has a row for each part: within, shares, arrivals, departures and total,
            with estimate, std_error, low, high, p_value and df. Its `groups` has each value's
            share of the uses before and after, and what it adds to each part.

        See Also
        --------
        bias_regression, explain
        """
        source = source_of(self)
        changes = contrasts.contrasts(
            source.inference, _between(source.inference, period), by, targets
        )
        with one_blas_thread():
            found = decomposition(source, changes, variable)
        named = found.facts["variables"]
        found.facts["variable"] = series(named)
        return self._answer(
            found, "decompose", variable=named, period=period, by=by, targets=targets
        )

    def smooth(self, *, by: Chosen = None, targets: Chosen = None, df: int | None = None) -> Answer:
        """Fit a curve over the documents' own dates, with a band that holds for all at once.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.smooth().table[["estimate", "low", "high"]].round(3).head(2)
           estimate    low   high
        0    -0.016 -0.098  0.067
        1    -0.015 -0.095  0.065

        Parameters
        ----------
        by, targets : optional
            One subgroup or list to keep to; or a pair, for the curve of the first minus the second.
        df : int, optional
            How freely it bends: 1 is a straight line. By default that grows with the number of
            documents and clusters, from 2 to 10.

        Returns
        -------
        Answer
            Its `table` has 101 points for each line: time (in years), any date, estimate,
            std_error, low, high, p_value, df and direction, which says where it clearly rises or
            falls. Its `stretches` has the direction, start, end and change of each such stretch.

        See Also
        --------
        estimate_event, estimate_slope
        """
        source, degrees = (
            source_of(self),
            None if df is None else whole_number(df, "df", most=_MOST_DEGREES),
        )
        with one_blas_thread():
            found = curves(
                source, contrasts.contrasts(source.inference, every_period, by, targets), degrees
            )
        return self._answer(found, "smooth", by=by, targets=targets, df=degrees)

    def estimate_event(
        self,
        at: Any,
        *,
        width: str | int = "year",
        leads: int = 6,
        lags: int = 6,
        by: Chosen = None,
        targets: Chosen = None,
    ) -> Answer:
        """Estimate leads and lags around a date, each against the last step before it.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.estimate_event(1990, width=20).table[["step", "estimate"]].round(3)
           step  estimate
        0    -2    -0.034
        1    -1     0.000
        2     0    -0.049
        3     1    -0.039

        Parameters
        ----------
        at : int, str or date
            The first year, quarter, month or day after the event. Choose it before you look.
        width : str or int
            Of a step: "month", "quarter", "year", a multiple such as "6 months", or years.
        leads, lags : int
            The most steps before and after.
        by, targets : optional
            One subgroup or list to keep to; or a pair, of which the second is the comparison
            group. That gives a difference in differences.

        Returns
        -------
        Answer
            Its `table` has step (0 is the first after the event), start, estimate, std_error, low,
            high, p_value, df and n_documents. Its `tests` has the mean after minus the mean before,
            the slope before (for one step), and the clearest lead, allowing for all tried.

        See Also
        --------
        estimate_break, smooth
        """
        source = source_of(self)
        lines = contrasts.contrasts(source.inference, every_period, by, targets)
        with one_blas_thread():
            found = event_study(source, lines, at, width, leads, lags)
        steps = {"at": at, "width": width, "leads": leads, "lags": lags}
        return self._answer(found, "estimate_event", **steps, by=by, targets=targets)

    def explain(
        self,
        estimates: pd.DataFrame | None = None,
        *,
        period: Chosen = None,
        by: Chosen = None,
        targets: Chosen = None,
    ) -> Answer:
        """Find the documents, list words and neighbouring words that make an estimate.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.explain().neighbours[["word", "part"]].round(3).head(2)
          word   part
        0  for -0.007
        1  you -0.004

        Parameters
        ----------
        estimates : DataFrame, optional
            Rows of a table from `estimate_slope` or its like. By default, the change is explained.
        period, by, targets : optional
            In place of those, as in `estimate_contrast`. One period explains its level.

        Returns
        -------
        Answer
            Its `documents`, `words` and `neighbours` each have a column part, which adds up to the
            estimate less its base. The base of a level is the list's usual value, and otherwise 0.
            In `documents`, without is the estimate that would remain without that one and all
            above it. Its `passages` quotes the first documents, with each use's part and score. Its
            `table` has the estimate, and how few documents must go for the interval to reach the
            base (n_to_blur) and for the estimate to (n_to_undo).

        See Also
        --------
        decompose, score_uses
        """
        source = source_of(self)
        inference, chosen = source.inference, {"period": period, "by": by, "targets": targets}
        if estimates is None:
            asked = list(contrasts.contrasts(inference, _between(inference, period), by, targets))
        elif any(value is not None for value in chosen.values()):
            raise InputError("Give either `estimates`, or `period`, `by` and `targets`.")
        else:
            asked = _contrasts_of(estimates, inference)
        return self._explained(asked)

    def _explained(self, asked: Iterable[Any]) -> Answer:
        source = source_of(self)
        inference = source.inference
        own = [Contrast(keys, side, [Term(*x) for x in terms]) for keys, side, terms in asked]
        intervals = [inference.interval(inference.result(x)) for x in own]
        splits = (
            (contrast_splits(source, x), x.keys, interval)
            for x, interval in zip(own, intervals, strict=True)
            if not pd.isna(interval.estimate[0])
        )
        return explained(self, source, splits, {"asked": json.loads(json.dumps(own, default=int))})

    def _answer(self, found: Found, question: str, **arguments: Any) -> Answer:
        plain = {name: plain_values(value) for name, value in arguments.items()}
        return Answer(found.tables, self, question, plain, found.facts, found.splits)


def _between(inference: Inference, period: Any) -> contrasts.OverTime:
    labels = contrasts.period_labels(inference)
    usual = (labels[-1], labels[0]) if labels[1:] else labels[0]
    return contrasts.in_periods(inference, usual if period is None else period)


def _contrasts_of(estimates: Any, inference: Inference) -> list[Contrast]:
    """Those of the rows that are left in a table of estimates."""
    asked = json.loads(getattr(estimates, "attrs", {}).get("asked", "{}"))
    found = []
    for keys, side, terms in asked.get("contrasts", ()):
        shown = [name for name in keys if name in estimates]
        is_own = (estimates[shown].astype(str).to_numpy() == [str(keys[x]) for x in shown]).all(
            axis=1
        )
        if len(rows := estimates[is_own]):
            own = Contrast(keys, side, [Term(*term) for term in terms])
            is_known = all(
                x.subject in inference.subjects and x.cell < len(inference.periods)
                for x in own.terms
            )
            if (
                not is_known
                or abs(inference.result(own).estimate.value[0] - rows.estimate.iloc[0]) > 1e-9
            ):
                raise InputError("`estimates` is from another trend, or its numbers were changed.")
            found.append(own)
    if not found:
        raise InputError(
            "`estimates` must be rows of a table from `estimate_slope`, `estimate_break`, "
            "`estimate_contrast` or `test_any_change`, with a row a list, and not adjusted for "
            "controls."
        )
    return found
