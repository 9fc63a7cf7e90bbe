"""The result of a study."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyembed._checks import one_of
from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed.report.given_results import named_results
from pyembed.report.methods import with_validation
from pyembed.report.notebook import trend_shown
from pyembed.report.reference import as_reference
from pyembed.report.text import describe
from pyembed.results.comparison import Comparison, compare
from pyembed.results.questions import Chosen, Questions
from pyembed.results.validation import Validating
from pyembed.trend import contrasts
from pyembed.trend.data import AnswerData, RobustnessData
from pyembed.trend.estimates import estimates, largest_changes
from pyembed.trend.inference import Inference
from pyembed.trend.saving import write_trend
from pyembed.trend.tables import DECADE, levels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_EXPLAINED = 200  # points of a report
_MOST_COMPARED = 4  # subgroups, of which a report compares each pair


@dataclass(frozen=True, eq=False, repr=False)
class Trend(Questions, Validating):
    """Bias by period, from `bias_over_time`. Positive means closer to the group `a`.

    With `by` or `groups`, the tables start with a column by or group.

    Attributes
    ----------
    table : DataFrame
        Each target list's value: targets, period, estimate, low, high, n_documents, n_tokens,
        std_error. An encoder adds baseline, the value in neutral sentences, here and to `words`.
        `adjust` adds unadjusted and unadjusted_error, here and to `change` and `slope`.
    words : DataFrame
        Each word's score: targets, word, period, estimate, low, high, count, std_error.
    change : DataFrame
        The last period minus the first: targets, estimate, low, high, p_value (two-sided),
        std_error, df and, but for a shared fit, at_equal_size.
    slope : DataFrame
        With three or more periods, what `estimate_slope` gives.
    coherence : DataFrame
        How well each list hangs together in the whole corpus or, with separate fits, in the period
        with the most text: period, list, n_words,
        mean_cosine and split_half, as in `word_coherence`. None for models that score each use.
    dropped : DataFrame
        The words left out: word, list, reason.
    checks : DataFrame
        See `check`.
    top_words : DataFrame
        Of the 5,000 commonest words, those most tied to each group: period, group, rank, word,
        score. A shared fit chooses among the 30 that are most so in the whole corpus.
    passages : DataFrame
        A few uses of each list's commonest words: list, period, document, year, before, word,
        after and source (the variables that the study used); and, if the corpus keeps its text,
        passage (the sentence as written), with the word's start and end in it.
    replicates : DataFrame
        The scores behind the intervals: period, replicate, word, score.
    periods : DataFrame
        period, first, last, n_documents, n_tokens, budget, n_units (the documents or clusters),
        and the mean_date, earliest and latest of the period's texts, in years.
    word_lists : dict
        Every list as it was given, by name. `settings["groups"]` names those of the groups.
    settings : dict
        The model and its options, measure, interval, replicates, level, seed and package version.
    resampled : {"documents", "clusters", "seeds", "words", "nothing"}
        What the intervals vary. With "nothing" there are none, and low and high are NaN.
    """

    def estimate_slope(
        self,
        *,
        years: float = DECADE,
        by: Chosen = None,
        targets: Chosen = None,
        per: str = "list",
        adjust: str | None = None,
    ) -> pd.DataFrame:
        """Estimate the slope of a straight line through the periods, at their texts' mean dates.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.estimate_slope()[["estimate", "low", "high"]].round(3)
           estimate    low   high
        0    -0.005 -0.037  0.026

        Parameters
        ----------
        years : float
            The slope is the change in this many years.
        by, targets : optional
            One subgroup or list to keep to; or a pair, for the first minus the second. Either of a
            pair may be a list of several, whose mean is taken. By default each gets a row.
        per : {"list", "word"}
            A row for each list, or for each of its words.
        adjust : "controls", optional
            Subtract what other words of the same frequency did.

        Returns
        -------
        DataFrame
            Columns estimate, std_error, low, high, p_value and df (the degrees of freedom).
            Separate fits add at_equal_size, the estimate with the periods cut to the same size,
            where they differ; their interval and p-value then allow for both. Words also get
            p_adjusted, which controls the false discovery rate over the table. Lists get flagged,
            the checks that call the estimate into question; give the table to `check` for all the
            verdicts.

        See Also
        --------
        estimate_break, estimate_contrast, check
        """
        inference = self._inference(per, adjust)
        asked = contrasts.contrasts(inference, contrasts.slope(inference, years), by, targets)
        return estimates(inference, asked, "slope", self._source)

    def estimate_break(
        self,
        at: Any,
        *,
        kind: str = "level",
        years: float = DECADE,
        by: Chosen = None,
        targets: Chosen = None,
        per: str = "list",
        adjust: str | None = None,
    ) -> pd.DataFrame:
        """Estimate what changed at a given time. A period with texts on both sides is left out.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.estimate_break(at=1980)[["estimate", "low", "high"]].round(3)
           estimate    low   high
        0    -0.024 -0.122  0.073

        Parameters
        ----------
        at : int, str or date
            The first year, quarter, month or day after the break, such as 1980, "2020Q1" or
            "2018-06-11". Choose it before you see the trend.
        kind : {"level", "jump", "slope"}
            The mean of the periods after, minus that of those before; or that difference beyond a
            steady slope; or the slope after minus the slope before.

        The other arguments and the result are those of `estimate_slope`.

        Returns
        -------
        DataFrame
            A row for each list, with the columns of `estimate_slope`.

        See Also
        --------
        estimate_slope, estimate_contrast, check
        """
        inference = self._inference(per, adjust)
        over_time = contrasts.break_at(inference, at, kind, years)
        return estimates(
            inference, contrasts.contrasts(inference, over_time, by, targets), "break", self._source
        )

    def estimate_contrast(
        self,
        *,
        period: Chosen = None,
        by: Chosen = None,
        targets: Chosen = None,
        per: str = "list",
        adjust: str | None = None,
    ) -> pd.DataFrame:
        """Estimate a difference between periods, subgroups or lists, or a difference of those.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> found = trend.estimate_contrast(period=("1980-2009", "1950-1979"))
        >>> found[["period", "estimate", "low", "high"]].round(3)
                              period  estimate    low   high
        0  1980-2009 minus 1950-1979    -0.021 -0.059  0.018

        Parameters
        ----------
        period, by, targets : optional
            A pair, for the first minus the second, as in ``period=("1990-1999", "1970-1979")``.
            Two pairs give a difference of differences. Either of a pair may be a list of several,
            whose mean is taken. One value keeps to that, and by default each gets a row.

        The other arguments and the result are those of `estimate_slope`.

        Returns
        -------
        DataFrame
            A row for each difference, with the columns of `estimate_slope`.

        See Also
        --------
        estimate_slope, test_any_change, check
        """
        inference = self._inference(per, adjust)
        over_time = contrasts.in_periods(inference, period)
        asked = list(contrasts.contrasts(inference, over_time, by, targets))
        if len(asked[0].terms) == 1 and adjust is None:
            raise InputError(
                "Give a pair to compare as `period`, `by` or `targets`. The levels themselves are "
                "in the trend's `table` and `words`."
            )
        return estimates(inference, asked, "difference", self._source)

    def test_any_change(
        self,
        *,
        by: Chosen = None,
        targets: Chosen = None,
        per: str = "list",
        adjust: str | None = None,
    ) -> pd.DataFrame:
        """Test whether any two periods differ, which also finds a rise that fell back.

        Each row has the two periods that differ most clearly. Its interval and p-value allow for
        having tried every pair (Bonferroni). The rest is as in `estimate_slope`.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.test_any_change()[["period", "p_value"]].round(2)
                              period  p_value
        0  1980-2009 minus 1950-1979     0.57

        Returns
        -------
        DataFrame
            A row for each list. Its column period names the two periods.

        See Also
        --------
        estimate_contrast, estimate_slope
        """
        inference = self._inference(per, adjust)
        pairs = contrasts.contrasts(inference, contrasts.each_pair(inference), by, targets)
        return largest_changes(inference, pairs, self._source)

    def check(self, estimates: pd.DataFrame | None = None) -> pd.DataFrame:
        """Say whether each list's change could be an artefact. The study has done the work.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.check()[["check", "result"]]
                        check     result
        0    shuffled periods  no change
        1       control words  no change
        2  each word left out    not run
        3         word counts  no change
        4         composition  no change

        Parameters
        ----------
        estimates : DataFrame, optional
            A table from `estimate_slope` or its like, to check those in place of the change.

        Returns
        -------
        DataFrame
            Columns targets, check, value, result and verdict. The result is "passed", "caution",
            "flagged" (this could explain it), "no change", "no interval" or "not run".

        See Also
        --------
        summary, robustness

        References
        ----------
        Dubossarsky, H., Weinshall, D. and Grossman, E. (2017). Outta control: Laws of semantic
        change and inherent biases in word representation models. Proceedings of EMNLP.

        Antoniak, M. and Mimno, D. (2018). Evaluating the stability of embedding-based word
        similarities. Transactions of the Association for Computational Linguistics 6.
        """
        if estimates is not None:
            if "checks" not in getattr(estimates, "attrs", ()):
                raise InputError(
                    "`estimates` must be a table as `estimate_slope`, `estimate_break`, "
                    "`estimate_contrast` or `test_any_change` returned it, with a row a list."
                )
            return pd.DataFrame(estimates.attrs["checks"])
        if self.change.empty:
            raise InputError("The checks concern a change, but this study has only one period.")
        return self.checks.copy()

    def compare(self, reference: Any, *, across: str | None = None) -> Comparison:
        """Correlate the scores with outside values, such as the census's.

        >>> import pandas as pd
        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> words = ["work", "family", "war", "tax"]
        >>> trend = pe.bias_over_time(texts, words, "women", "men", 30, model="counts")
        >>> shares = pd.DataFrame({"word": words, "share": [0.4, 0.9, 0.2, 0.3]})
        >>> comparison = trend.compare(shares)
        >>> comparison.table.period.tolist()
        ['1950-1979', '1980-2009', '2010-2039']

        Parameters
        ----------
        reference : DataFrame, path or name
            A table, a CSV file, or a name such as "census-female" (see `load_census`). It has one
            column of numbers, and any of word, year and by (or the subgroups' own variable). Years
            within a period are averaged.
        across : {"words", "periods", "subgroups"}, optional
            What the points are. By default, the first of these that the reference has.

        Returns
        -------
        Comparison
            Its `table` has each correlation with its interval, and `plot` draws the points.

        See Also
        --------
        load_census, plot

        References
        ----------
        Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
        Proceedings of the National Academy of Sciences 115.
        """
        return compare(self, reference, across)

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

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> figure = trend.plot("trend.png", groups=("women", "men"))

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

        Returns
        -------
        Figure
            A matplotlib figure, which you can change further.

        See Also
        --------
        report, compare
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
        estimates: Mapping[str, Any] | None = None,
        robustness: RobustnessData | None = None,
    ) -> None:
        """Write the whole study as one HTML page that opens offline.

        It opens with the finding in plain words. Each point of its figure leads to the
        documents, words and passages behind it, so the page quotes a few sentences of the corpus.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.report("report.html", groups=("women", "men"))

        Parameters
        ----------
        path : str or path
            A file that ends in .html.
        reference, groups, title
            As in `plot`.
        estimates : dict, optional
            Further results by their titles: tables, other trends, and those of `smooth`, `validate`
            and their like. The change, the slope and the differences between up to four subgroups
            are there already.
        robustness : Robustness, optional
            A result of `robustness`, for its curve and table.

        See Also
        --------
        write_table, write_methods, write_replication
        """
        from pyembed.report.page import Extras, report_path, write_report

        destination = report_path(path)
        outside = None if reference is None else as_reference(reference, by=self.settings.get("by"))
        comparison = self.compare(outside) if outside and "word" in outside.table else None
        tables = self._between_subgroups() | named_results(estimates, "estimates")
        if robustness is not None and not isinstance(robustness, RobustnessData):
            raise InputError("`robustness` must be a result of the function of that name.")
        write_report(
            with_validation(self, tables),
            destination,
            groups,
            title,
            Extras(
                outside,
                comparison,
                tables,
                robustness,
                self._beyond_controls(),
                self._levels_explained(),
            ),
        )

    def _levels_explained(self) -> AnswerData | None:
        if (source := self._source) is None or len(self.table) > _MOST_EXPLAINED:
            return None
        every = contrasts.in_periods(source.inference, None)
        return (
            self._explained(contrasts.contrasts(source.inference, every))
            if self.table.estimate.notna().any()
            else None
        )

    def _beyond_controls(self) -> pd.DataFrame | None:
        """Each level, minus that of other words of like frequency."""
        if self._scores is None or not len(self._scores.controls):
            return None
        return levels(self._inference("list", "controls"))

    def _between_subgroups(self) -> dict[str, pd.DataFrame]:
        subgroups = list(self.periods.by.unique()) if "by" in self.periods else []
        is_whole = self._scores is not None and self.change.estimate.notna().all()
        if not (is_whole and 1 < len(subgroups) <= _MOST_COMPARED and len(self.change)):
            return {}
        pairs, (first, *_, last) = list(combinations(subgroups, 2)), self.periods.period.unique()
        tables = {"change": [self.estimate_contrast(period=(last, first), by=x) for x in pairs]}
        if self.slope is not None and len(self.slope):
            tables["slope"] = [self.estimate_slope(by=pair) for pair in pairs]
        return {f"Subgroups' difference in {name}": pd.concat(x) for name, x in tables.items()}

    def save(self, path: PathLike) -> None:
        """Write a file for `read_trend`, in Python or R. It holds every score, but no model.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.save("work.trend")

        See Also
        --------
        read_trend, write_replication
        """
        write_trend(self, path)

    def _inference(self, per: str, adjust: str | None) -> Inference:
        if self._scores is None:
            raise InputError(
                "This trend was made by pyembed 0.1, which kept too little for other questions. "
                "Run `bias_over_time` again."
            )
        per_word = one_of(per, "per", ("list", "word")) == "word"
        if adjust is not None:
            one_of(adjust, "adjust", ["controls"])
            if not len(self._scores.controls):
                raise InputError(
                    "There are no control words: those need word counts, words that are in no "
                    "list and, but for separate fits, `checks` on. Leave out `adjust`."
                )
        return Inference(self._scores, self.periods, self.settings, per_word, adjust is not None)

    def __repr__(self) -> str:
        return describe(self)

    def _repr_html_(self) -> str:
        return trend_shown(self)
