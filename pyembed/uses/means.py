"""A score for each value of a variable, such as each speaker, with an error, and shrunken."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize

from pyembed.bias.intervals import Estimate, Values
from pyembed.corpus.originals import Integers

_LEVEL = 0.95
_PRIOR_DEGREES = 10  # that the variance of all the values has, beside a value's own
_MOST_SWEEPS = 1000


def means_by_value(
    uses: pd.DataFrame, values: Integers, groupings: Sequence[Integers]
) -> pd.DataFrame:
    """`uses` have a word, score, weight and document; `values` and `groupings` are by document.

    A row is a value, by its number.
    """
    documents, weights = uses.document.to_numpy(), uses.weight.to_numpy(float)
    numbers, own = np.unique(values[documents], return_inverse=True)
    shares = weights / np.bincount(own, weights)[own]
    scores = _without_words(uses.score.to_numpy(float), pd.factorize(uses.word)[0], own, weights)
    means = np.bincount(own, shares * scores)
    # Clusters that hold whole values, as speakers do themselves, say nothing of one value's error.
    crossed = [
        np.unique(own * (x.max() + 1) + x[documents], return_inverse=True)[1]
        for x in [*groupings, np.arange(len(values))]
    ]
    units = min(
        (x for x in crossed if x.max() + 1 > 1.2 * len(numbers)), key=np.max, default=crossed[-1]
    )
    variances, degrees = _variances(scores - means[own], shares, own, units)
    found = Estimate(means, np.sqrt(variances), degrees).interval(_LEVEL)
    table = pd.DataFrame(found._asdict(), numbers)[
        ["estimate", "std_error", "low", "high", "p_value"]
    ]
    table["shrunk"], table["shrunk_error"] = _shrunk(means, variances)
    table["n_uses"] = np.bincount(own)
    table["n_documents"] = pd.Series(documents).groupby(own).nunique().to_numpy()
    return table


def _without_words(scores: Values, words: Integers, values: Integers, weights: Values) -> Values:
    """As if every value used the list's words alike. The effects are those of least squares."""
    of_words, of_values = np.bincount(words, weights), np.bincount(values, weights)
    effects = np.zeros(len(of_values))
    for _ in range(_MOST_SWEEPS):
        usual = np.bincount(words, weights * (scores - effects[values])) / of_words
        earlier, effects = (
            effects,
            np.bincount(values, weights * (scores - usual[words])) / of_values,
        )
        if np.abs(effects - earlier).max() <= 1e-10 * scores.std():
            break
    return np.asarray(scores - usual[words] + np.average(usual, weights=of_words))


def _variances(
    residuals: Values, shares: Values, values: Integers, units: Integers
) -> tuple[Values, Values]:
    """Three uses cannot show their own error, so each value's is drawn towards what all show."""
    value_of = np.zeros(units.max() + 1, np.int64)
    value_of[units] = values
    sizes, sums = np.bincount(units, shares), np.bincount(units, shares * residuals)
    of_uses, n_units = np.bincount(units, shares**2), np.bincount(value_of)
    n_free = len(units) - len(sizes)
    within = ((residuals - (sums / sizes)[units]) ** 2).sum() / n_free if n_free else 0

    def expected(variances: Any) -> Values:
        """A unit's squared mean residual, from the variance of its part in the value's mean."""
        total = np.bincount(value_of, variances)[value_of]
        return np.asarray(variances / sizes**2 - 2 * variances / sizes + total)

    by_units, by_uses = expected(sizes**2), within * expected(of_uses)
    if by_units.sum() < 1e-9:
        return np.full(len(n_units), np.nan), np.full(len(n_units), np.nan)
    precision = sizes**2 / of_uses
    between = max(float(precision @ ((sums / sizes) ** 2 - by_uses) / (precision @ by_units)), 0)
    modelled = np.bincount(value_of, between * sizes**2 + within * of_uses)
    should = sizes**2 * (between * by_units + by_uses)
    squares, total = np.bincount(value_of, sums**2), np.bincount(value_of, should)
    degrees = np.where(
        n_units > 1, total**2 / np.maximum(np.bincount(value_of, should**2), 1e-300) - 1, 0
    )
    ratios = (_PRIOR_DEGREES + degrees * squares / np.maximum(total, 1e-300)) / (
        _PRIOR_DEGREES + degrees
    )
    return modelled * ratios, np.minimum(2 * _PRIOR_DEGREES + degrees, len(sizes) - len(n_units))


def _shrunk(means: Any, variances: Values) -> tuple[Values, Values]:
    """Empirical Bayes, with the spread of the true values by Paule and Mandel's rule."""
    if len(means) < 3 or not (variances > 0).all():
        return means, np.sqrt(variances)

    def excess(spread: float) -> float:
        weights = 1 / (variances + spread)
        return float(weights @ (means - np.average(means, weights=weights)) ** 2) - (len(means) - 1)

    spread = optimize.brentq(excess, 0, 2 * means.var(ddof=1), xtol=1e-16) if excess(0) > 0 else 0
    weights = 1 / (variances + spread)
    middle, pull = np.average(means, weights=weights), variances * weights
    # Morris (1983): the middle and the spread are estimates too.
    of_spread = 2 * (pull * weights * (means - middle)) ** 2 / (weights**2).sum()
    error = np.sqrt(variances * (1 - pull) + pull**2 / weights.sum() + of_spread)
    return means - pull * (means - middle), error
