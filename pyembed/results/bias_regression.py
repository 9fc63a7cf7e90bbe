"""A regression of bias on the documents' variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import flag, fraction
from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed._parallel import one_blas_thread
from pyembed.bias.intervals import Estimate, Values
from pyembed.bias.measures import OwnMeasure
from pyembed.bias.question import Request
from pyembed.bias.wordlists import Targets
from pyembed.corpus.convert import CorpusLike
from pyembed.corpus.grouping import groupings_of
from pyembed.corpus.variables import in_row_order
from pyembed.regression.terms import NEW_TERMS, Formula, formula_of, subgroups_of, variables_table
from pyembed.report.accounts import cluster_names
from pyembed.results.answers import Answer, about
from pyembed.results.asking import Asked, engine_of, engines_of_texts, trend_of, with_fit
from pyembed.results.questions import source_of
from pyembed.results.trend import Trend
from pyembed.study.backends.executor import Executor
from pyembed.study.cells import Division, Variable
from pyembed.study.periods import ALL
from pyembed.study.ready import refuse_training
from pyembed.study.shared import SharedFit
from pyembed.study.study import Study
from pyembed.trend.data import TrendData
from pyembed.trend.ledger import GONE, NEEDS_DOCUMENTS
from pyembed.trend.questions.linear import Split, Strand, rows_of, strands_of
from pyembed.trend.questions.regression import Design, design_for, document_weights, regression


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Answer):
    """The result of `bias_regression`. It has all that an `Answer` has.

    Attributes
    ----------
    table : DataFrame
        targets, term, estimate, std_error, low, high, p_value, df, n_uses and n_clusters.
    """

    _new_terms: Callable[[pd.DataFrame], Values] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_new_terms": None}

    def vcov(self) -> pd.DataFrame:
        """Return the covariance matrix of the coefficients, for a regression of one list.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> found = pe.bias_regression(texts, "work", "women", "men", "~ year", model="counts")
        >>> found.vcov().columns.tolist()
        ['Intercept', 'year']

        Returns
        -------
        DataFrame
            A row and a column for each term.

        See Also
        --------
        predict
        """
        if len(self._facts["covariances"]) > 1:
            raise InputError(
                "This needs the regression of one list. Fit each of `targets` by itself."
            )
        terms = self.table.term.tolist()
        return pd.DataFrame(self._facts["covariances"][0], terms, terms, float)

    def predict(self, data: pd.DataFrame | Mapping[str, Any]) -> pd.DataFrame:
        """Estimate the list's score at some values of the variables, and at the mean fixed effect.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> found = pe.bias_regression(texts, "work", "women", "men", "~ year", model="counts")
        >>> found.predict({"year": [1960, 2000]})[["year", "estimate"]].round(3)
           year  estimate
        0  1960    -0.001
        1  2000    -0.026

        Parameters
        ----------
        data : DataFrame or dict
            A row for each prediction, with the formula's variables.

        Returns
        -------
        DataFrame
            Those rows, with estimate, std_error, low, high, p_value and df.

        See Also
        --------
        vcov, Trend.smooth
        """
        self.vcov()
        if self._new_terms is None:
            raise InputError(GONE)
        if not isinstance(data, pd.DataFrame | Mapping):
            raise InputError("`data` must be a data frame with the formula's variables.")
        rows = (
            pd.DataFrame(
                dict(
                    zip(data, np.broadcast_arrays(*map(np.atleast_1d, data.values())), strict=True)
                )
            )
            if isinstance(data, Mapping)
            else data
        )
        found = self._at_terms(self._new_terms(rows))
        return pd.concat(
            [rows.drop(columns=list(found), errors="ignore").reset_index(drop=True), found],
            axis="columns",
        )

    def _at_terms(self, terms: Values) -> pd.DataFrame:
        """For R, which works out a formula's terms itself. The fewest degrees of freedom count."""
        assert self.trend is not None
        variances = np.einsum("ki,ij,kj->k", terms, self.vcov().to_numpy(), terms)
        degrees = np.where(terms != 0, self.table.df, np.inf).min(axis=1)
        found = Estimate(
            terms @ self.table.estimate.to_numpy(), np.sqrt(np.maximum(variances, 0)), degrees
        )
        return rows_of({}, found.interval(self.trend.settings["level"]))


def bias_regression(
    corpus: Study | Trend | CorpusLike,
    targets: Targets | None = None,
    a: Iterable[str] | None = None,
    b: Iterable[str] | None = None,
    formula: str | Formula | None = None,
    *,
    groups: Mapping[str, Iterable[str]] | None = None,
    measure: str | OwnMeasure = "rnd",
    normalize: bool | None = None,
    weights: str | None = None,
    cluster: Variable = None,
    level: float | None = None,
    workers: Any = None,
    cache: PathLike | None = None,
    progress: bool = True,
    **options: Any,
) -> Regression:
    """Regress the scores of the uses of `targets` on the documents' variables.

    Each word has a fixed effect and the same weight, so a shift among a list's words is no effect.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> found = pe.bias_regression(texts, "work", "women", "men", "~ I(year / 10)", model="counts")
    >>> found.table[["term", "estimate", "std_error"]].round(3)
               term  estimate  std_error
    0     Intercept     1.249      0.831
    1  I(year / 10)    -0.006      0.004

    Parameters
    ----------
    corpus : Study, Trend or texts
        A study needs a shared fit and its texts. A trend, such as a corrected one, brings its own
        lists, periods and weights, so give it only the `formula` and what follows.
    targets, a, b, groups, measure, normalize
        As in `measure_bias`.
    formula : str
        Such as ``"~ party * year | speaker"``, with any fixed effects after the bar. A spline is
        ``cr(year, df=4, constraints='center')`` or ``bs(year, df=4)``, and
        ``C(year)`` makes categories of numbers.
    weights : str, optional
        A column with a weight for each document.
    cluster : str, list of str, values or False, optional
        As in `train_study`. Two columns cluster the errors in two ways.
    level : float, optional
        The intervals' confidence level: a trend's own, or 0.95.
    workers, cache, progress, **options
        For texts, as in `bias_over_time`: `model` and its options.

    Returns
    -------
    Regression
        Its `table`, and `vcov`, `predict`, `tidy`, `plot` and `explain`.

    See Also
    --------
    Trend.decompose, embedding_regression, score_uses
    """
    cluster, progress = in_row_order(cluster, corpus), flag(progress, "progress")
    if isinstance(corpus, TrendData) and formula is None and isinstance(targets, str | Formula):
        formula, targets = targets, None
    if not (isinstance(formula, Formula) or (isinstance(formula, str) and "~" in formula)):
        raise InputError("Give a `formula`, such as '~ year + party | speaker'.")
    if isinstance(corpus, TrendData):
        own = {"targets": targets, "a": a, "b": b, "groups": groups, "normalize": normalize}
        for name, value in (
            own | {"measure": None if measure == "rnd" else measure} | options
        ).items():
            if value is not None:
                raise InputError(f"A trend has its own words and scores, so leave out `{name}`.")
        trend: TrendData = (
            corpus if level is None else about(corpus, level=fraction(level, "level"))
        )
    else:
        if targets is None:
            raise InputError("Give `targets`, the words whose uses are scored.")
        request = Request.of(targets, a, b, groups, measure, normalize)
        running = {"workers": workers, "cache": cache, "progress": progress}
        trend = _of_all_periods(corpus, request, 0.95 if level is None else level, running, options)
    source = source_of(trend)
    table = variables_table(source.corpus)
    terms, of_documents = formula_of(formula, table, "formula"), document_weights(table, weights)
    groupings, named = source.cells.groupings, trend.settings
    if cluster is not None or trend.settings.get("cluster_chosen"):
        groupings, named = groupings_of(
            source.corpus, cluster, subgroups=subgroups_of(table[terms.variables])
        )
    facts = {
        "formula": terms.text,
        "fixed": terms.fixed,
        "weights": weights,
        "cluster": cluster_names(named) or "document",
    }
    return regression_of(
        trend, lambda _, own: design_for(own, terms, table, of_documents, groupings), facts
    )


def _of_all_periods(
    corpus: Any, request: Request, level: float, running: dict[str, Any], options: dict[str, Any]
) -> Trend:
    """The whole corpus is one cell, so that no use is left out for its period's sake."""
    progress = running["progress"]
    if isinstance(corpus, Study):
        refuse_training({"cache": running["cache"], **options}, is_study=True)
        if not isinstance(corpus.fits, SharedFit):
            raise InputError(f"A regression is about single documents. {NEEDS_DOCUMENTS}")
        corpus.fits.require_corpus("A regression")
        engine = engine_of(corpus.fits, Asked.of(request, Division(ALL, by=False), None, level))
        return trend_of(engine, level, progress, checks=False, extras=False)
    if (options := with_fit(options, request)).get("fit") == "separate":
        raise InputError(f"A regression is about single documents. {NEEDS_DOCUMENTS}")
    asked = Asked.of(request, Division(ALL), None, level)
    with Executor(running["workers"], running["cache"], progress, False) as executor:
        (engine,) = engines_of_texts(
            corpus, {"checks": False} | options, [asked], executor, running
        )()
    return trend_of(engine, level, progress, checks=False, extras=False)


def regression_of(
    trend: TrendData, design_of: Callable[[int, Sequence[Strand]], Design], facts: dict[str, Any]
) -> Regression:
    """`design_of` takes a line's number and its strands."""
    source, tables, designs, covariances, fitted = source_of(trend), [], list[Design](), [], []
    inference = source.inference
    for side, group in enumerate(inference.scores.sides):
        for subject in inference.subjects:
            with one_blas_thread():
                strands = strands_of(
                    source, side, source.parts_of(side, subject, range(len(inference.periods)))
                )
                designs.append(design := design_of(len(designs), strands))
                total, fits = regression(strands, design)
                contrasts, covariance = np.eye(design.terms.shape[1]), total.covariance
                found = total.estimates(contrasts, covariance).interval(trend.settings["level"])
            keys = ({"group": group} if "group" in trend.table else {}) | {"targets": subject}
            n_uses = int(fits[0].strand.rows.n_uses.sum())
            tables.append(
                rows_of(keys, found, term=list(map(str, design.terms))).assign(
                    n_uses=n_uses, n_clusters=total.n_clusters
                )
            )
            covariances.append(covariance.tolist())
            fitted += [(fits, contrast) for contrast in contrasts]

    def splits(row: int) -> list[Split]:
        fits, contrast = fitted[row]
        return [x.split(contrast) for x in fits]

    return Regression(
        {"table": pd.concat(tables, ignore_index=True)},
        trend,
        "bias_regression",
        {"designs": [x.stored() for x in designs], "facts": facts},
        facts | {"covariances": covariances},
        splits,
        designs[0].terms.attrs.get(NEW_TERMS),
    )
