"""Weights that give every period the same mix of the kinds of document."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError, counted, quoted, series, warn
from pyembed.bias.intervals import Values
from pyembed.corpus.variables import kinds_of
from pyembed.corpus.weights import relative_weights
from pyembed.study.cells import Cells


def at_same_mix(cells: Cells, variables: Any, amounts: Values | None = None) -> Cells:
    """The mix is each kind's share of all the periods' tokens, or of the documents' `amounts`.

    Those are weighted by the corpus's own weights, which the new ones include.
    A kind that some period of a subgroup lacks is left out of all its periods, since no weight
    could make up for it.
    """
    corpus, kinds = cells.corpus, kinds_of(cells.corpus, variables, "adjust")
    named, lengths = series(kinds.variables), np.diff(corpus.offsets)
    amounts = lengths.astype(float) if amounts is None else amounts
    own_weights = relative_weights(corpus, np.arange(len(corpus)))
    amounts, n_kinds = amounts * own_weights, len(kinds.labels)
    # The last place, -1, is that of the documents without a value.
    sizes = {
        x: np.bincount(
            kinds.numbers[x.documents] % (n_kinds + 1), amounts[x.documents], n_kinds + 1
        )
        for x in cells.periods
    }
    if all(np.count_nonzero(sizes[period][:-1]) < 2 for period in cells.units):
        in_subgroups = " in a subgroup" * (len(cells.by_subgroup) > 1)
        raise InputError(
            f"No period has more than one value of {named}{in_subgroups}, so its effect cannot be "
            "told from that of time. Give `adjust` a variable that varies within the periods."
        )
    usual, weights = np.sum(list(sizes.values()), axis=0), {}
    for own in cells.by_subgroup:
        is_common = np.all([sizes[period] > 0 for period in own], axis=0)
        is_common[-1] = False
        if not is_common.any():
            raise InputError(
                f"No value of {named} is found in all of {own[0].name} to {own[-1].name}, so the "
                "periods cannot have the same mix. Widen `periods`, or give `adjust` a coarser "
                "variable. `bias_regression` with a fixed effect needs no value in every period."
            )
        mix = usual * is_common / usual[is_common].sum()
        for period in own:
            shares = sizes[period] / sizes[period][is_common].sum()
            factors = (mix / np.where(is_common, shares, 1))[kinds.numbers[period.documents]]
            weights[period] = factors * own_weights[period.documents]
    found = [weights.get(period, np.zeros(len(period.documents))) for period in cells.periods]
    lost = np.unique(np.concatenate([x.documents[own == 0] for x, own in weights.items()]))
    if len(lost):
        _warn_of(kinds.numbers[lost], kinds.labels, named, amounts[lost].sum() / usual.sum())
    settings = {"adjust": kinds.variables, "n_not_adjusted": len(lost)}
    return replace(
        cells,
        periods=[
            replace(period, documents=period.documents[own > 0])
            for period, own in zip(cells.periods, found, strict=True)
        ],
        weights=[own[own > 0] for own in found],
        kinds=kinds.numbers,
        names={**cells.names, **settings},
    )


def _warn_of(numbers: Any, labels: list[str], named: str, share: float) -> None:
    reasons = []
    if len(counts := pd.Series(numbers[numbers >= 0]).value_counts()):
        lacking = quoted((labels[kind] for kind in counts.index), 5)
        reasons.append(f"{counts.sum():,} of a kind that some period lacks ({lacking})")
    if n_missing := int((numbers < 0).sum()):
        reasons.append(f"{n_missing:,} without a value")
    warn(
        f"Adjusting for {named} leaves out {counted(len(numbers), 'document')}, with {share:.0%} "
        f"of the text: {series(reasons)}. The adjusted trend describes the others."
    )
