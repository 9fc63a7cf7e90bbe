"""Scores on the labels' scale, whose means are right however bad the score is.

A passage gets the label that its score predicts. One that was labelled also gets its error, times
the number of passages that it stands for. That is prediction-powered inference with a tuned weight
(Angelopoulos et al. 2023), as a design-based pseudo-outcome (Egami et al. 2023).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyembed.bias.intervals import Values
from pyembed.study.tally import Flags
from pyembed.trend.scores import Integers


class Corrected(NamedTuple):
    outcomes: Values  # of each passage; NaN in a stratum with fewer than two labels
    noise: Values  # the variance that the labelling is expected to add to each
    is_labelled: Flags
    slope: float  # of the labels in the score


def corrected(
    scores: Values,
    shares: Values,
    strata: Integers,
    chances: Values,
    labelled: Integers,
    labels: Values,
) -> Corrected:
    """`shares` add up to 1 in a stratum, and `chances` are those of being drawn."""
    n_strata, own = strata.max() + 1, strata[labelled]
    n_labels = np.bincount(own, minlength=n_strata)
    # Those that were drawn but not labelled are made up for by the rest of their stratum.
    reach = np.bincount(own, (shares / np.maximum(chances, 1e-300))[labelled], n_strata)
    chances = np.maximum(chances * reach[strata], 1e-300)
    weights = (shares / chances)[labelled]
    centred = scores - np.bincount(strata, shares * scores)[strata]
    means = np.bincount(own, weights * labels, n_strata)
    # Each stratum counts as much as it adds to the variance of a comparison.
    is_known = n_labels > 1
    counting = is_known / np.maximum(n_labels, 1)
    together = np.bincount(own, weights * (labels - means[own]) * centred[labelled], n_strata)
    spread = np.bincount(strata, shares * centred**2) * (1 - counting)
    slope = float(counting @ together / (counting @ spread)) if counting @ spread > 1e-24 else 0.0
    errors = labels - slope * centred[labelled]
    levels = np.bincount(own, weights * errors, n_strata)
    errors = errors - levels[own]
    variance = (errors**2).sum() / max(len(labels) - np.count_nonzero(n_labels), 1)
    outcomes = np.where(is_known, levels, np.nan)[strata] + slope * centred
    # A stratum's own level shrinks its errors. They add up to zero, so this moves no mean of it.
    outcomes[labelled] += (
        errors / chances[labelled] * np.sqrt(n_labels / np.maximum(n_labels - 1, 1))[own]
    )
    is_labelled = np.isin(np.arange(len(scores)), labelled)
    return Corrected(
        outcomes, variance * np.maximum(1 / np.maximum(chances, 1e-12) - 1, 0), is_labelled, slope
    )
