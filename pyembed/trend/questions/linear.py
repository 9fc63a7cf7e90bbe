"""Estimates that are linear in a ledger's rows: their errors, and each row's part in them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyembed.bias.intervals import Estimate, Interval, Values
from pyembed.corpus.grouping import crossed_variance, with_crossings
from pyembed.regression.least_squares import Fit, adding
from pyembed.regression.sums import Summand
from pyembed.trend.inference import Contrast
from pyembed.trend.ledger import LEAST_SHARE_OF_NOISE, TARGETS, Ledger, Source
from pyembed.trend.scores import Integers
from pyembed.trend.variance import Part

NUMBERS = ["estimate", "std_error", "low", "high", "p_value", "df"]


class Strand(NamedTuple):
    """The rows of one role of one list, over some cells."""

    side: int
    cells: Mapping[int, Part]
    rows: Ledger
    sizes: Values  # the rows' weights across cells, under which a larger cell counts for more
    weight: float = 1  # of the list and subgroup, where several are compared
    base: float = 0  # the targets carry it

    def take(self, which: Any) -> Strand:
        return self._replace(rows=self.rows.take(which), sizes=self.sizes[which])

    @property
    def outcome(self) -> Values:
        return self.weight * (self.rows.scores + self.base)

    @property
    def least_noise(self) -> Values:
        return LEAST_SHARE_OF_NOISE * self.weight**2 * self.rows.noise

    @property
    def is_targets(self) -> bool:
        return bool(self.rows.roles[0] == TARGETS)


class Split(NamedTuple):
    """What a strand's rows add to an estimate.

    Without some of them, the rest of each block make up for their mass.
    """

    strand: Strand
    loadings: Values  # on the rows' scores
    parts: Values
    masses: Values
    blocks: Integers


class Found(NamedTuple):
    """An answer, before it is put into words."""

    tables: dict[str, pd.DataFrame]  # the first is the main one
    facts: dict[str, Any]
    splits: Callable[[int], list[Split]] | None = None  # of a row of the main table


def strands_of(source: Source, side: int, parts: Sequence[Part], weight: float = 1) -> list[Strand]:
    """The `parts` are of one list. Its targets come first."""
    rows, cells = Ledger.joined(source.ledger(side, x) for x in parts), {x.cell: x for x in parts}
    first, *others = (
        Strand(side, cells, x, x.shares * np.bincount(x.cells, x.n_uses)[x.cells], weight)
        for x in rows.by_role()
    )
    return [first._replace(base=source.base(side, parts[0])), *others]


def line_strands(source: Source, line: Contrast) -> list[Strand]:
    """A `line` weighs all periods of a list and subgroup alike, and may set one against another."""
    periods, grouped = source.inference.periods, dict[Any, list[Part]]()
    for part in source.inference.parts(line):
        subgroup = periods.by.iloc[part.cell] if "by" in periods else None
        grouped.setdefault((part.subject, subgroup), []).append(part)
    return [
        x for own in grouped.values() for x in strands_of(source, line.side, own, own[0].weight)
    ]


def every_period(with_text: list[int]) -> Iterator[tuple[None, dict[int, float]]]:
    if with_text:
        yield None, dict.fromkeys(with_text, 1)


def noise_of(rows: Ledger) -> Values:
    """The variance of each row's score, from the spread of its word's."""
    words, score = np.unique(rows.words, return_inverse=True)[1], rows.score
    means = np.bincount(words, rows.shares * score) / np.bincount(words, rows.shares)
    n_rows, squares = np.bincount(words), rows.n_uses * (score - means[words]) ** 2
    by_word = (np.bincount(words, squares) + 2 * squares.mean()) / (n_rows + 1)
    # In a corrected trend, the few rows with a label have nearly all of it.
    return np.asarray(np.where(rows.noise > 0, squares, by_word[words]) / rows.n_uses + 1e-300)


class Fitted(NamedTuple):
    """A strand's regression. Several of the strand's rows may make one of the fit's."""

    strand: Strand
    summand: Summand
    merging: Any  # sparse: row of the fit, row of the strand -> its share

    @classmethod
    def by_document(cls, strand: Strand, terms: Values) -> Fitted:
        """`terms` has a row for every document of the corpus."""
        documents, rows = np.unique(strand.rows.documents, return_inverse=True)
        weights = adding(rows) @ (sizes := strand.sizes)
        merging = adding(rows, sizes / weights[rows])
        fit = Fit(design := terms[documents], merging @ strand.outcome, (), weights)
        noise = strand.weight**2 * (merging.power(2) @ noise_of(strand.rows))
        summand = Summand(
            fit,
            np.arange(design.shape[1]),
            documents,
            fit.shares * noise,
            fit.shares * (merging.power(2) @ strand.least_noise),
        )
        return cls(strand, summand, merging)

    def split(self, contrast: Values) -> Split:
        """A row's part is what it adds beyond all the other terms."""
        fit, own = self.summand.fit, contrast[self.summand.terms]
        loadings, roots = fit.loadings @ own, np.sqrt(fit.shares)
        masses = loadings**2 / max((loadings**2).sum(), 1e-300)
        of_rows = (loadings * roots) @ self.merging
        residuals = (
            fit.residuals.mean(axis=1) / roots - fit.outcome.mean(axis=1)
        ) @ self.merging.sign()
        residuals += self.strand.outcome.mean(axis=1)
        masses = masses @ self.merging
        parts = of_rows * residuals + masses * (own @ fit.coefficients.mean(axis=1))
        blocks = np.zeros(len(parts), np.int64)
        return Split(self.strand, self.strand.weight * of_rows, parts, masses, blocks)


def clustered(
    by_seed: Values,
    documents: Integers,
    groupings: Sequence[Integers],
    influences: Callable[[Integers], Values],
) -> Estimate:
    """`by_seed` are the estimates, a row each. `influences` takes the rows' clusters, and gives
    each row's influence on each estimate.

    Where a few clusters have most of the influence, their number gives the degrees of freedom.
    """
    variances, degrees = [], []
    for grouping in with_crossings([x[documents] for x in groupings]):
        units = np.unique(grouping, return_inverse=True)[1]
        squares = (adding(units) @ influences(units)) ** 2
        variances.append(total := squares.sum(axis=0))
        effective = 3 * total**2 / np.maximum((squares**2).sum(axis=0), 1e-300)
        degrees.append(np.minimum(effective, (squares > 1e-20 * total).sum(axis=0) - 1))
    n_seeds, of_text = by_seed.shape[1], crossed_variance(variances)
    of_seeds, fewest = by_seed.var(axis=1) / max(n_seeds - 1, 1), np.min(degrees, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        both = (of_text + of_seeds) ** 2 / (of_text**2 / fewest + of_seeds**2 / max(n_seeds - 1, 1))
    errors = np.where(fewest > 0, np.sqrt(of_text + of_seeds), np.nan)
    return Estimate(by_seed.mean(axis=1), errors, both)


def shares_of_units(units: Integers, blocks: Integers, weights: Values) -> Values:
    """For each row, its cluster's share of its block."""
    pairs = np.unique(units * (blocks.max() + 1) + blocks, return_inverse=True)[1]
    return np.asarray(np.bincount(pairs, weights)[pairs] / np.bincount(blocks, weights)[blocks])


def stretch(shares: Values) -> Values:
    """What undoes the shrinking of a residual by its own cluster's share of the mean."""
    return np.asarray(1 / np.sqrt(np.where(shares < 1 - 1e-9, 1 - shares, 1)))


def rows_of(keys: Mapping[str, Any], interval: Interval, **labels: Any) -> pd.DataFrame:
    numbers = {name: np.atleast_1d(getattr(interval, name)) for name in NUMBERS}
    return pd.DataFrame({**keys, **labels, **numbers})
