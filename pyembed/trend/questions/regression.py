"""A regression of the uses' scores on the documents' variables, within each word."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pyembed._errors import InputError, counted, quoted, warn
from pyembed.bias.intervals import Values
from pyembed.reading.columns import find_column
from pyembed.reading.numbers import numbers_in
from pyembed.regression.least_squares import Fit
from pyembed.regression.sums import Sum, Summand
from pyembed.regression.terms import Formula, design_of, is_categorical, labels_of
from pyembed.trend.ledger import TEXT
from pyembed.trend.questions.linear import Fitted, Strand, noise_of
from pyembed.trend.scores import Integers


class Design(NamedTuple):
    """All that a regression needs of the variables, with a row for each of its documents."""

    documents: Integers  # rising
    terms: pd.DataFrame
    fixed: list[Integers]
    weights: Values
    groupings: list[Integers]

    def stored(self) -> dict[str, Any]:
        """For an archive, which so repeats a formula of either language, and names no speaker."""
        return self._asdict() | {
            "terms": {str(name): x.to_numpy() for name, x in self.terms.items()}
        }

    @classmethod
    def from_stored(cls, parts: dict[str, Any]) -> Design:
        fixed, groupings = (
            [np.array(x, np.int64) for x in parts[name]] for name in ("fixed", "groupings")
        )
        documents, weights = (
            np.array(parts["documents"], np.int64),
            np.array(parts["weights"], float),
        )
        return cls(documents, pd.DataFrame(parts["terms"], dtype=float), fixed, weights, groupings)


def document_weights(table: pd.DataFrame, weights: Any) -> Values:
    if weights is None:
        return np.ones(len(table))
    if not isinstance(weights, str):
        raise InputError(
            "`weights` must name a column of the corpus. Add one with `add_variables`."
        )
    labels = labels_of(table[find_column(list(table), weights, "weights", "The corpus")])
    numbers = numbers_in(labels)
    if len(wrong := np.flatnonzero(labels.notna() & ~(np.isfinite(numbers) & (numbers >= 0)))):
        raise InputError(
            f"`weights` must be numbers of 0 or more, but document {wrong[0] + 1:,} has "
            f"{labels.iloc[wrong[0]]!r}."
        )
    return numbers


def design_for(
    strands: Sequence[Strand],
    formula: Formula,
    table: pd.DataFrame,
    weights: Values,
    groupings: Sequence[Integers],
) -> Design:
    """The values that count are those of the documents with a target word."""
    targets, labels = (
        strands[0].rows,
        {x: labels_of(table[x]) for x in formula.variables + formula.fixed},
    )
    empty = {name: own.isna().to_numpy() for name, own in labels.items()} | {
        "the weight": ~(weights > 0)
    }
    is_used = ~np.any(list(empty.values()), axis=0)
    if n_lost := int(targets.n_uses[~is_used[targets.documents]].sum()):
        counts = {name: int(targets.n_uses @ own[targets.documents]) for name, own in empty.items()}
        causes = ", ".join(f"{name} in {n:,}" for name, n in counts.items() if n)
        message = (
            f"{counted(n_lost, 'use')} of {int(targets.n_uses.sum()):,} lack a value: {causes}."
        )
        if not is_used[targets.documents].any():
            raise InputError(f"{message} Fill those in, or change the formula.")
        warn(f"{message} The regression leaves them out.")
    with_targets = np.unique(targets.documents[is_used[targets.documents]])
    for name in (x for x in formula.variables if is_categorical(table[x].iloc[with_targets])):
        is_used &= labels[name].isin(labels[name].iloc[with_targets]).to_numpy()
    documents = np.unique(np.concatenate([x.rows.documents for x in strands]))
    documents = documents[is_used[documents]]
    terms = design_of(formula, table[formula.variables].iloc[with_targets], documents)
    fixed = [np.asarray(labels[name].cat.codes, np.int64)[documents] for name in formula.fixed]
    return Design(documents, terms, fixed, weights[documents], [x[documents] for x in groupings])


def regression(strands: Sequence[Strand], design: Design) -> tuple[Sum, list[Fitted]]:
    names, fits = list(map(str, design.terms)), []
    for strand in strands:
        own = strand.take(np.isin(strand.rows.documents, design.documents))
        if not len(own.rows.roles):
            continue
        fits.append(fitted := _fitted(own, design))
        if not len(lost := np.setdiff1d(np.arange(len(names)), fitted.summand.terms)):
            continue
        listed = quoted((names[term] for term in lost), 3)
        if own.is_targets:
            raise InputError(
                f"The effect of {listed} cannot be told from those of the other terms, the fixed "
                "effects and the words: they are collinear where the target words are used. Drop "
                "the term from the formula, or the fixed effect within which it does not vary."
            )
        if own.rows.roles[0] != TEXT:
            warn(
                f"A group's words are too rare to show their part in {listed}, where they are "
                "held fixed."
            )
    total = Sum([x.summand for x in fits], design.groupings)
    if total.n_clusters < 2:
        raise InputError("All the uses are in one cluster, which gives no error. Set `cluster`.")
    return total, fits


def _fitted(strand: Strand, design: Design) -> Fitted:
    rows, at = strand.rows, np.searchsorted(design.documents, strand.rows.documents)
    fixed = [
        np.unique(x, return_inverse=True)[1] for x in (rows.words, *(x[at] for x in design.fixed))
    ]
    fixed = [levels for levels in fixed if levels.any()]
    terms, matrix = np.arange(design.terms.shape[1]), design.terms.to_numpy(np.float64)[at]
    while True:
        fit = Fit(matrix[:, terms], strand.outcome, fixed, strand.sizes * design.weights[at])
        if not (lost := fit.undetermined()):
            break
        terms = np.delete(terms, lost[0])
    summand = Summand(fit, terms, at, fit.shares * noise_of(rows), fit.shares * strand.least_noise)
    return Fitted(strand, summand, sparse.eye_array(len(at), format="csc"))
