"""How much of an estimate a variable of the documents accounts for. The checks ask this."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import lsqr

from pyembed._limits import MAX_LEVELS
from pyembed.bias.intervals import Estimate, Values
from pyembed.corpus.variables import is_measurement, kinds_of
from pyembed.trend.ledger import Source
from pyembed.trend.questions.linear import Strand, clustered, shares_of_units, strands_of, stretch
from pyembed.trend.scores import Integers
from pyembed.trend.variance import Part

_MOST_DISTINCT = 0.9  # of the documents; a column with more values names them


class Accounted(NamedTuple):
    part: Estimate
    alone: float  # what the kinds' own means would give, were there no change; NaN with many kinds


def variables_of(source: Source) -> dict[str, Integers]:
    """The columns that sort documents into kinds. Those without a value are a kind too."""
    corpus, found = source.corpus, {}
    for name, column in corpus.metadata.items():
        if pd.api.types.infer_dtype(column) in ("mixed", "unknown-array") or is_measurement(column):
            continue
        if 1 < column.nunique(dropna=False) <= _MOST_DISTINCT * len(corpus):
            found[str(name)] = kinds_of(corpus, str(name), "adjust").numbers + 1
    return found


def accounted(source: Source, side: int, parts: Sequence[Part]) -> Iterator[tuple[str, Accounted]]:
    """The estimate, less what remains of it with a fixed effect for each value of the variable.

    A variable is skipped if no kind links the cells, so that it cannot be told from them.
    """
    if not (variables := source.remembered(variables_of)):
        return
    lists = [
        [x for x in parts if x.subject == name] for name in dict.fromkeys(x.subject for x in parts)
    ]
    strands = [strand for own in lists for strand in strands_of(source, side, own)]
    documents = np.concatenate([x.rows.documents for x in strands])
    distinct = np.unique(documents)
    for name, kinds in variables.items():
        if _is_clock(kinds, source.moments[0], distinct):
            continue
        fits = [_Within.of(x, kinds[x.rows.documents]) for x in strands]
        if any(x.is_targets and not fit.is_linked for x, fit in zip(strands, fits, strict=True)):
            continue
        by_seed = sum(
            (x.raw - x.within) @ own.rows.scores for x, own in zip(fits, strands, strict=True)
        )

        def influences(units: Integers, fits: list[_Within] = fits) -> Values:
            own = np.split(units, np.cumsum([len(x.raw) for x in fits])[:-1])
            return np.concatenate([x.influences(y) for x, y in zip(fits, own, strict=True)])[
                :, None
            ]

        found = clustered(np.atleast_2d(by_seed), documents, source.cells.groupings, influences)
        alone = sum(x.alone for x in fits) if fits[0].kinds.max() < MAX_LEVELS else np.nan
        yield name, Accounted(Estimate(*(float(x[0]) for x in found)), alone)


def _is_clock(kinds: Integers, times: Values, documents: Integers) -> bool:
    """Values that follow each other, as legislatures do, account for any change over time."""
    dated = pd.Series(times[documents]).dropna()
    if dated.nunique() < 3:
        return False
    by_kind = dated.groupby(kinds[documents[dated.index]])
    first, middle, last = (by_kind.quantile(x).to_numpy() for x in (0.05, 0.5, 0.95))
    # The spans that hold each middle, among which is its own.
    n_spans = np.searchsorted(np.sort(first), middle, "right") - np.searchsorted(
        np.sort(last), middle
    )
    return bool((n_spans > 1).mean() < 0.5)


class _Within(NamedTuple):
    """One strand's regression on its cells and the kinds."""

    is_linked: bool
    raw: Values  # the rows' loadings in the estimate
    within: Values
    about_cells: Values  # the residuals of each
    about_both: Values
    cells: Integers
    kinds: Integers
    sizes: Values
    alone: float

    @classmethod
    def of(cls, strand: Strand, labels: Integers) -> _Within:
        rows, sizes = strand.rows, strand.sizes
        used, cells = np.unique(rows.cells, return_inverse=True)
        kinds, score = np.unique(labels, return_inverse=True)[1], rows.score
        weights = np.array([strand.cells[cell].weight for cell in used.tolist()])
        table: Any = sparse.csr_array((sizes, (kinds, cells)))
        of_kinds = table.sum(axis=1)
        links = sparse.diags_array(table.sum(axis=0)) - table.T @ (table / of_kinds[:, None])

        def less_kinds(values: Values) -> Values:
            return np.asarray(values - (np.bincount(kinds, sizes * values) / of_kinds)[kinds])

        def solved(goal: Any) -> Values:
            return np.asarray(
                lsqr(links, goal, atol=1e-13, btol=1e-13, iter_lim=100 * len(goal))[0]
            )

        raw, about_cells = (
            weights[cells] * rows.shares,
            score - np.bincount(cells, rows.shares * score)[cells],
        )
        within = sizes * less_kinds(solved(weights)[cells])
        if not np.allclose(np.bincount(cells, within), weights, atol=1e-6 * np.abs(weights).max()):
            return cls(False, raw, raw, about_cells, about_cells, cells, cells, sizes, 0)
        effects = solved(np.bincount(cells, sizes * less_kinds(score)))
        return cls(
            True,
            raw,
            within,
            about_cells,
            less_kinds(score - effects[cells]),
            cells,
            kinds,
            sizes,
            float(raw @ (score - less_kinds(score))),
        )

    def influences(self, units: Integers) -> Values:
        of_cells, of_kinds = (
            shares_of_units(units, x, self.sizes) for x in (self.cells, self.kinds)
        )
        own = np.where(of_kinds < 1 - 1e-9, np.maximum(of_cells, of_kinds), of_cells)
        return self.raw * self.about_cells * stretch(
            of_cells
        ) - self.within * self.about_both * stretch(own)
