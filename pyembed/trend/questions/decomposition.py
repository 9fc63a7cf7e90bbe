"""A change, split into change within groups, their shares, and their arrivals and departures."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError, counted, series, warn
from pyembed.bias.intervals import Values
from pyembed.corpus.variables import Kinds, kinds_of
from pyembed.trend.inference import Contrast
from pyembed.trend.ledger import Source
from pyembed.trend.questions.linear import (
    Found,
    Split,
    Strand,
    clustered,
    rows_of,
    shares_of_units,
    strands_of,
    stretch,
)
from pyembed.trend.scores import Integers

PARTS = ["within", "shares", "arrivals", "departures"]
_MISSING = "(missing)"
# Groups of so few clusters show too little of their own noise, and count as clusters themselves.
_FEW_CLUSTERS, _MOST_IN_SUCH = 4, 0.2  # clusters in a period; a share of the uses


class _Role:
    """The parts of one strand's change. Arrays by group have the earlier period first."""

    def __init__(self, strand: Strand, later: int, kinds: Integers) -> None:
        self.strand, rows = strand, strand.rows
        n, groups, times = kinds.max() + 1, kinds[rows.documents], (rows.cells == later) * 1
        self.blocks, self._times, at = times * n + groups, times, (times, groups)
        self.shares = np.bincount(self.blocks, rows.shares, 2 * n).reshape(2, n)
        sums = np.bincount(self.blocks, rows.shares * rows.score, 2 * n).reshape(2, n)
        means, stays = _ratio(sums, self.shares), self.shares.all(axis=0)
        of_stayers = (self.shares * stays).sum(axis=1, keepdims=True)
        mix, moves = _ratio(self.shares * stays, of_stayers), (means[1] - means[0]) * stays
        stayers, overall = (mix * means).sum(axis=1, keepdims=True), sums.sum(axis=1, keepdims=True)
        within = mix.mean(axis=0) * moves
        others = self.shares * ~stays * (means - stayers)
        shifts = (mix[1] - mix[0]) * (means - stayers).mean(axis=0)
        self.by_group = np.column_stack([within, shifts, others[1], -others[0]])

        def by_part(of_all: Values, of_stayers: Values, of_within: Values) -> Values:
            signs, rest = 2 * times - 1, of_all - of_stayers
            columns = of_within, signs * of_stayers - of_within, times * rest, (times - 1) * rest
            return np.asarray(np.column_stack(columns) * rows.shares[:, None])

        counts = _ratio(stays * 1.0, of_stayers)
        held = _ratio(mix.mean(axis=0), self.shares) * [[-1], [1]]
        self.loadings = by_part(np.ones(len(times)), counts[at], held[at])
        self._noise = rows.score - means[at]
        # A row also adds to its group's share.
        self._of_shares = by_part(
            (means - overall)[at],
            (counts * (means - stayers))[at],
            (counts * (moves - within.sum()) / 2)[at],
        )

    def influences(self, units: Integers) -> Any:
        own, of_cell = (
            shares_of_units(units, x, self.strand.rows.shares) for x in (self.blocks, self._times)
        )
        return (
            self.loadings * (self._noise * stretch(own))[:, None]
            + self._of_shares * stretch(of_cell)[:, None]
        )

    def split(self, part: int) -> Split:
        loadings, score = self.loadings[:, part], self.strand.rows.score
        middle = np.abs(loadings) @ score / max(np.abs(loadings).sum(), 1e-300)
        blocks = 2 * self._times + (loadings > 0)
        parts = loadings * (score - middle * np.isclose(loadings.sum(), 0))
        return Split(self.strand, loadings, parts, np.abs(loadings), blocks)


def _ratio(one: Any, other: Any) -> Values:
    return np.asarray(one * (other > 0) / np.where(other > 0, other, 1))


def decomposition(source: Source, changes: Iterable[Contrast], variables: Any) -> Found:
    inference, kinds = source.inference, kinds_of(source.corpus, variables, "variable")
    numbers = np.where(kinds.numbers < 0, len(kinds.labels), kinds.numbers)
    tables, groups, lines, missing = [], [], [], []
    for change in changes:
        if sorted(term.weight for term in change.terms) != [-1, 1]:
            raise InputError("`period` must be a pair of periods, the later one first.")
        parts = inference.parts(change)
        if any(np.isnan(x.found.estimate[0]) for x in parts):
            warn(
                f"There is no change to split for {series(change.keys.values())}: a period lacks "
                "its words."
            )
            continue
        later = max(parts, key=lambda x: x.weight).cell
        roles = [_Role(x, later, numbers) for x in strands_of(source, change.side, parts)]
        if not roles[0].shares.all(axis=0).any():
            raise InputError(
                f"No value of {series(kinds.variables)} has uses in both periods, so its effect "
                "cannot be told from that of time. Choose a `variable` that varies within the "
                "periods, or periods that are nearer to each other."
            )
        level, documents = inference.settings["level"], roles[0].strand.rows.documents
        total = inference.interval(inference.result(change))
        tables.append(
            rows_of(change.keys, _estimates(source, roles, numbers).interval(level), part=PARTS)
        )
        tables.append(rows_of(change.keys, total, part=["total"]))
        groups.append(_groups(change, roles, kinds))
        lines.append(roles)
        missing.append(documents[kinds.numbers[documents] < 0])
    if not tables:
        raise InputError("No list has an estimate in both periods. Give others as `period`.")
    if n_missing := len(np.unique(np.concatenate(missing))):
        warn(
            f"{series(kinds.variables)} is empty in {counted(n_missing, 'document')}, which "
            f"form the group {_MISSING}."
        )

    def splits(row: int) -> list[Split]:
        line, part = divmod(row, len(PARTS) + 1)
        if part == len(PARTS):
            raise InputError("For the whole change, use the trend's own `explain`.")
        return [role.split(part) for role in lines[line]]

    found = {
        "table": pd.concat(tables, ignore_index=True),
        "groups": pd.concat(groups, ignore_index=True),
    }
    return Found(found, {"variables": kinds.variables}, splits)


def _estimates(source: Source, roles: list[_Role], kinds: Integers) -> Any:
    groupings, targets = list(source.cells.groupings), roles[0].strand.rows
    largest = np.max(
        [shares_of_units(x[targets.documents], roles[0].blocks, targets.shares) for x in groupings],
        0,
    )
    is_within = any((pd.Series(x).groupby(kinds).nunique() == 1).all() for x in groupings)
    is_thin = np.average(largest > 1 / _FEW_CLUSTERS, weights=targets.shares) > _MOST_IN_SUCH
    if is_thin and not is_within and len(np.unique(kinds[targets.documents])) >= 5 * _FEW_CLUSTERS:
        groupings.append(kinds)

    def influences(units: Integers) -> Values:
        own = np.split(units, np.cumsum([len(x.blocks) for x in roles])[:-1])
        return np.concatenate([role.influences(x) for role, x in zip(roles, own, strict=True)])

    by_seed = np.sum([x.loadings.T @ x.strand.rows.scores for x in roles], axis=0)
    by_seed[np.abs(by_seed) < 1e-14] = 0
    documents = np.concatenate([x.strand.rows.documents for x in roles])
    found = clustered(by_seed, documents, groupings, influences)
    least = np.sum([x.strand.least_noise @ x.loadings**2 for x in roles], axis=0)
    errors = np.maximum(found.error, np.sqrt(least))
    return found._replace(error=np.where(found.value == 0, np.nan, errors))


def _groups(change: Contrast, roles: list[_Role], kinds: Kinds) -> pd.DataFrame:
    parts = np.sum([role.by_group for role in roles], axis=0)
    labels = [*kinds.labels, _MISSING][: len(parts)]
    earlier, later = roles[0].shares
    table = pd.DataFrame(
        {**change.keys, "value": labels, "share_before": earlier, "share_after": later}
    )
    table[PARTS], table["total"] = parts, parts.sum(axis=1)
    table = table[np.any([role.shares.any(axis=0) for role in roles], axis=0)]
    return table.iloc[np.argsort(-table.total.abs().to_numpy(), kind="stable")]
