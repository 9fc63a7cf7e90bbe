"""A corpus divided for a question: its periods, subgroups and clusters. This knows no model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pyembed._errors import InputError, listing, warn
from pyembed._parallel import Advance, on_all_cores
from pyembed.corpus.content import date_ranks
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.grouping import UNNAMED, cluster_names, groupings_of, with_crossings
from pyembed.corpus.variables import document_labels, in_row_order
from pyembed.corpus.vocabulary import count_tokens, word_counts
from pyembed.corpus.weights import relative_weights
from pyembed.reading.columns import same_name
from pyembed.study.dates import is_date
from pyembed.study.periods import Period, split_by, split_into_periods, times_of

Integers = NDArray[np.int64]
Periods = int | str | Sequence[Sequence[Any]] | None
Variable = str | Sequence[Any] | bool | None

PERIOD_COLUMNS = ["period", "first", "last", "n_documents", "n_tokens", "budget", "n_units"]
TIME_COLUMNS = ["mean_date", "earliest", "latest"]  # of the texts, in years
OPTIONAL_SETTINGS = "periods", "cluster_chosen", "n_groupings", "n_copies"  # of `Cells.settings`
_FEW_UNITS = 10


@dataclass(frozen=True, eq=False)
class Division:
    """The arguments that divide a corpus, as the user gave them. False means none."""

    periods: Periods = None
    step: int | None = None
    breaks: Sequence[Any] | None = None
    by: Variable = None
    cluster: Variable = None

    @classmethod
    def taken_from(cls, options: dict[str, Any], texts: Any = None) -> Division:
        """Remove these arguments from `options`. A Series is matched to the rows of `texts`."""
        return cls(**{x.name: in_row_order(options.pop(x.name, None), texts) for x in fields(cls)})

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def updated(self, other: Division) -> Division:
        """New periods replace the old ones, however those were given."""
        is_dated_anew = other.periods is not None or other.breaks is not None
        kept = replace(self, periods=None, step=None, breaks=None) if is_dated_anew else self
        return replace(kept, **other.given)

    def storable(self, corpus: Corpus) -> Division:
        """In plain values. Clusters become numbers, since their names may be people's."""
        plain = {name: plain_values(getattr(self, name)) for name in ("periods", "step", "breaks")}
        if _is_values(self.by):
            plain["by"] = document_labels(corpus, self.by, "by").tolist()
        if self.cluster is not False and (names := cluster_names(corpus, self.cluster)):
            plain["cluster"] = names
        elif _is_values(self.cluster):
            labels = document_labels(corpus, self.cluster, "cluster")
            numbers = pd.factorize(labels)[0].tolist()
            plain["cluster"] = [
                x if label else None for x, label in zip(numbers, labels, strict=True)
            ]
        return replace(self, **plain)


class WholeDivision(Division):
    """It replaces all of a study's own division, also where it has the defaults."""

    @property
    def given(self) -> dict[str, Any]:
        return dict(vars(self))


def variables_used(settings: Mapping[str, Any], corpus: Corpus) -> tuple[list[str], list[str]]:
    """Return the columns that give a study's cells, and those of its clusters."""
    cluster = settings.get("cluster")
    names = (
        [settings.get("by"), settings.get("periods")],
        cluster if isinstance(cluster, list) else [cluster],
    )
    cells, clusters = (
        [x for x in own if isinstance(x, str) and any(same_name(y, x) for y in corpus.metadata)]
        for own in names
    )
    return cells, [name for name in clusters if name not in cells]


def plain_values(value: Any) -> Any:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(plain_values, value))
    return str(value) if is_date(value) else np.array(value).item()


def _is_values(variable: Variable) -> bool:
    return not (variable is None or variable is False or isinstance(variable, str))


def _in_date_order(corpus: Corpus, periods: Sequence[Period]) -> list[Period]:
    ranks = date_ranks(corpus)
    return [replace(x, documents=x.documents[np.argsort(ranks[x.documents])]) for x in periods]


def _first_cells(corpus: Corpus, periods: Sequence[Period]) -> Integers:
    """Document -> the first cell that has it, or -1."""
    cells = np.full(len(corpus), -1)
    for number, period in reversed(list(enumerate(periods))):
        cells[period.documents] = number
    return cells


@dataclass(frozen=True, eq=False)
class Cells:
    """A cell is a period of the corpus, or of one subgroup. A unit is a document or a cluster."""

    corpus: Corpus
    periods: Sequence[Period]  # one for each cell; a subgroup's come together
    groupings: Sequence[Integers]  # document -> its unit. There are several if they are crossed.
    min_count: int = 1  # a cell in which no word is this common is a gap
    names: Mapping[str, Any] = field(default_factory=dict)  # of the variables, for the settings
    weights: Sequence[NDArray[np.float64]] | None = None  # of each cell's documents; None is 1
    kinds: Integers | None = None  # document -> what the weights hold at the same mix
    division: Division = field(default_factory=Division)

    @classmethod
    def of(cls, corpus: Corpus, division: Division, min_count: int) -> Cells:
        by = None if division.by is False else division.by
        split = split_into_periods(
            corpus, division.periods, division.step, division.breaks, keeps_gaps=True
        )
        if by is not None:
            split = split_by(corpus, split, by)
        if corpus.weights is not None:
            split = [
                replace(x, documents=x.documents[corpus.weights[x.documents] > 0]) for x in split
            ]
        first_cells = _first_cells(corpus, split)
        subgroups = pd.factorize(np.array([period.subgroup or "" for period in split]))[0]
        groupings = groupings_of(corpus, division.cluster, first_cells, subgroups[first_cells])
        names = {"by": UNNAMED if _is_values(by) else by, **groupings.settings}
        if isinstance(division.periods, str):
            names["periods"] = division.periods
        elif " to " in split[0].label:
            names["periods"] = [x.split(" to ") for x in dict.fromkeys(x.label for x in split)]
        split, weights = _in_date_order(corpus, split), None
        if corpus.weights is not None:
            weights = [relative_weights(corpus, period.documents) for period in split]
            names["weighted"] = True
        cells = cls(corpus, split, groupings.units, min_count, names, weights, division=division)
        cells._report_gaps()
        return cells

    @classmethod
    def of_documents(cls, corpus: Corpus, periods: Sequence[Period]) -> Cells:
        return cls(corpus, _in_date_order(corpus, periods), [date_ranks(corpus)])

    def weights_in(self, cell: int) -> NDArray[np.float64]:
        n_documents = len(self.periods[cell].documents)
        return np.ones(n_documents) if self.weights is None else self.weights[cell]

    def membership(self) -> Any:
        """Sparse: document, cell -> its weight there. Periods may overlap."""
        documents = [period.documents for period in self.periods]
        cells = np.repeat(np.arange(len(documents)), list(map(len, documents)))
        weights = np.concatenate([self.weights_in(cell) for cell in range(len(documents))])
        shape = len(self.corpus), len(documents)
        return sparse.csr_array((weights, (np.concatenate(documents), cells)), shape)

    def _report_gaps(self) -> None:
        if not self.units:
            names = listing([period.name for period in self.periods], 5)
            raise InputError(
                f"No word occurs {self.min_count} times in {names}. Lower `min_count` or widen "
                "`periods`."
            )
        # A month of recess is no surprise, and the table shows that it has no documents.
        with_text = {period.label for period in self.periods if len(period.documents)}
        if thin := [x.name for x in self.periods if x not in self.units and x.label in with_text]:
            warn(
                f"There is too little text in {listing(thin, 5)}, so the tables have no estimate "
                "there."
            )

    @property
    def is_clustered(self) -> bool:
        return self.names.get("cluster") is not None

    @cached_property
    def counts(self) -> Any:
        """Cells by the corpus's words. Sparse, since a cell has few of them."""

        def count(period: Period, advance: Advance) -> Any:
            return sparse.csr_array(word_counts(self.corpus, period.documents, advance)[None])

        return sparse.csr_array(
            sparse.vstack(on_all_cores([partial(count, x) for x in self.periods]))
        )

    @cached_property
    def sizes(self) -> dict[Period, int]:
        return {period: count_tokens(self.corpus, period.documents) for period in self.periods}

    @cached_property
    def units(self) -> dict[Period, Integers]:
        """Of the cells that are no gaps. Of crossed clusters, the kind that is fewest."""
        commonest = self.counts.max(axis=1).toarray().ravel()
        return {
            period: min((np.unique(x[period.documents]) for x in self.groupings), key=len)
            for period, count in zip(self.periods, commonest, strict=True)
            if count >= self.min_count
        }

    @property
    def by_subgroup(self) -> list[list[Period]]:
        """Each subgroup's periods, without its gaps."""
        return [list(own) for _, own in groupby(self.units, lambda period: period.subgroup)]

    @cached_property
    def strata(self) -> dict[Period, int]:
        """Cells that share units get one number. Strata share nothing, and so are independent."""
        documents = np.concatenate([period.documents for period in self.units])
        rows = np.repeat(np.arange(len(self.units)), [len(x.documents) for x in self.units])
        members = sparse.hstack(
            [sparse.csr_array((np.ones(len(rows)), (rows, x[documents]))) for x in self.groupings]
        )
        numbers = connected_components(members @ members.T, directed=False)[1]
        return dict(zip(self.units, numbers.tolist(), strict=True))

    def shares(self, n_shares: int, seed: int) -> Integers:
        """Way, document -> its share. A unit's documents stay together.

        The units are dealt in turn, cell by cell, so that a share takes little from any cell;
        and kind by kind, so that the shares do not differ in a mix that the weights hold fixed.
        """
        random, dealt = np.random.default_rng(seed), []
        for way in with_crossings(self.groupings):
            units = np.unique(way, return_inverse=True)[1]
            first_cells = np.full(units.max() + 1, len(self.periods))
            for number, period in reversed(list(enumerate(self.periods))):
                first_cells[units[period.documents]] = number
            kinds = np.zeros(len(first_cells), np.int64)
            np.maximum.at(kinds, units, 0 if self.kinds is None else self.kinds)
            order = np.lexsort((random.random(len(first_cells)), kinds, first_cells))
            dealt.append(np.argsort(order)[units] % n_shares)
        return np.array(dealt, np.int64)

    def table(self, budgets: Mapping[Period, float] | None = None) -> pd.DataFrame:
        def row(period: Period) -> tuple[Any, ...]:
            named = period.subgroup, period.label, *(period.span or [np.nan] * 2)
            sizes = len(period.documents), self.sizes[period]
            if period not in self.units:
                return *named, *sizes, 0, 0
            return *named, *sizes, budgets[period] if budgets else np.nan, len(self.units[period])

        table = pd.DataFrame(map(row, self.periods), columns=["by", *PERIOD_COLUMNS])
        times = times_of(self.corpus, self.periods)
        table[TIME_COLUMNS] = np.array([times[period.label] for period in self.periods])
        return table.drop(columns="by") if self.periods[0].subgroup is None else table

    @property
    def settings(self) -> dict[str, Any]:
        # Periods may overlap, so their own sizes do not add up to these.
        documents = np.flatnonzero(_first_cells(self.corpus, list(self.units)) >= 0)
        sizes = {"n_documents": len(documents), "n_tokens": count_tokens(self.corpus, documents)}
        return {**self.names, **sizes}

    def warn_of_few_units(self) -> None:
        few = [f"{x.name} ({len(own)})" for x, own in self.units.items() if len(own) < _FEW_UNITS]
        if self.names.get("cluster_chosen"):  # their few degrees of freedom widen the intervals
            if single := [period.name for period, own in self.units.items() if len(own) == 1]:
                warn(
                    f"There is no interval in {listing(single)}, whose documents all have one "
                    f"value of {listing(np.ravel(self.names['cluster']))}, and so are not "
                    "independent. Widen `periods`; or, if your claim is about these sources alone, "
                    "set `cluster` to another variable or to false."
                )
        elif few:
            kind = "clusters" if self.is_clustered else "documents"
            warn(
                f"There are fewer than {_FEW_UNITS} {kind} in {listing(few)}. An interval there "
                f"shows only how those few differ, and misses the kinds of {kind} that are not "
                "among them. With one there is no interval. Widen `periods` or add text."
            )
