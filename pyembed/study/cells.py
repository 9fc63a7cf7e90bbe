"""A corpus divided for a question: its periods, subgroups and clusters. This knows no model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pyembed._errors import InputError, listing, warn
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.variables import cluster_numbers, document_labels, in_row_order
from pyembed.corpus.vocabulary import count_tokens, word_counts
from pyembed.reading.columns import same_name
from pyembed.study.periods import Period, split_by, split_into_periods

Integers = NDArray[np.int64]
Periods = int | str | Sequence[Sequence[int]] | None
Variable = str | Sequence[Any] | bool | None

PERIOD_COLUMNS = ["period", "first", "last", "n_documents", "n_tokens", "budget", "n_units"]
UNNAMED = "the values given"  # in the settings, for a variable that is no column
_FEW_UNITS = 10
_MOST_VARIABLES = 5  # to cluster by


@dataclass(frozen=True, eq=False)
class Division:
    """The arguments that divide a corpus, as the user gave them. False means none."""

    periods: Periods = None
    step: int | None = None
    breaks: Sequence[int] | None = None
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
        plain = {
            name: np.array(value).tolist()
            for name, value in self.given.items()
            if name not in ("by", "cluster") and not isinstance(value, set | frozenset)
        }
        if _is_values(self.by):
            plain["by"] = document_labels(corpus, self.by, "by").tolist()
        if self.cluster is not False and (names := _cluster_names(corpus, self.cluster)):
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


def variables_used(settings: Mapping[str, Any], corpus: Corpus) -> list[str]:
    """The columns of the corpus that a study with these settings was divided by."""
    cluster = settings.get("cluster")
    names = [settings.get("by"), *(cluster if isinstance(cluster, list) else [cluster])]
    names = [*dict.fromkeys([*names, settings.get("periods")])]
    return [x for x in names if x and any(same_name(column, x) for column in corpus.metadata)]


def _is_values(variable: Variable) -> bool:
    return not (variable is None or variable is False or isinstance(variable, str))


def _cluster_names(corpus: Corpus, cluster: Any) -> list[str]:
    """The columns that `cluster` names; none if it gives a value for each document."""
    if isinstance(cluster, str):
        return [cluster]
    if not isinstance(cluster, Iterable) or isinstance(cluster, Mapping | set | frozenset):
        return []
    values = list(cluster)
    if not 0 < len(values) <= _MOST_VARIABLES or not all(isinstance(x, str) for x in values):
        return []
    are_columns = all(any(same_name(column, x) for column in corpus.metadata) for x in values)
    return list(map(str, values)) if are_columns or len(values) != len(corpus) else []


def _groupings(corpus: Corpus, cluster: Any) -> tuple[list[Integers], Any]:
    """Return each document's unit under each variable that matters, and what to call them."""
    if cluster is False or (cluster := corpus.cluster if cluster is None else cluster) is None:
        return [np.arange(len(corpus))], None
    if not (names := _cluster_names(corpus, cluster)):
        return [cluster_numbers(corpus, cluster)], UNNAMED
    groupings: list[Integers] = []
    every = [cluster_numbers(corpus, name) for name in names]
    for numbers in sorted(every, key=lambda x: len(np.unique(x))):
        # Chapters within authors add nothing to the authors.
        if all(_crossed([numbers, x]).max() + 1 > len(np.unique(numbers)) for x in groupings):
            groupings.append(numbers)
    return groupings, names[0] if len(names) == 1 else names


def _crossed(groupings: Sequence[Integers]) -> Integers:
    return np.unique(np.column_stack(groupings), axis=0, return_inverse=True)[1].ravel()


@dataclass(frozen=True, eq=False)
class Cells:
    """A cell is a period of the corpus, or of one subgroup. A unit is a document or a cluster."""

    corpus: Corpus
    periods: Sequence[Period]  # one for each cell; a subgroup's come together
    groupings: Sequence[Integers]  # document -> its unit. There are several if they are crossed.
    min_count: int = 1  # a cell in which no word is this common is a gap
    names: Mapping[str, Any] = field(default_factory=dict)  # of the variables, for the settings

    @classmethod
    def of(cls, corpus: Corpus, division: Division, min_count: int) -> Cells:
        by = None if division.by is False else division.by
        split = split_into_periods(
            corpus, division.periods, division.step, division.breaks, keeps_gaps=True
        )
        if by is not None:
            split = split_by(corpus, split, by)
        groupings, cluster = _groupings(corpus, division.cluster)
        names = {"by": UNNAMED if _is_values(by) else by, "cluster": cluster}
        if isinstance(division.periods, str):
            names = {"periods": division.periods, **names}
        cells = cls(corpus, split, groupings, min_count, names)
        cells._report_gaps()
        return cells

    @classmethod
    def of_documents(cls, corpus: Corpus, periods: Sequence[Period]) -> Cells:
        return cls(corpus, periods, [np.arange(len(corpus))])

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

    @property
    def clusters(self) -> Integers:
        """Each document's unit, for the engines that resample in one way only."""
        self.require_one_grouping()
        return self.groupings[0]

    def require_one_grouping(self) -> None:
        if len(self.groupings) > 1:
            raise InputError(
                f"The clusters of {listing(self.names['cluster'])} cross each other, which only "
                "the shared fit of skip-gram can allow for. Give `cluster` one of them."
            )

    @cached_property
    def counts(self) -> Any:
        """Cells by the corpus's words. Sparse, since a cell has few of them."""
        rows = (word_counts(self.corpus, period.documents)[None] for period in self.periods)
        return sparse.csr_array(sparse.vstack(list(map(sparse.csr_array, rows))))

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
        """Way of dealing, document -> its share. A unit's documents stay together.

        There is a way for each grouping and, if there are several, a last one for their crossings.
        The units are dealt in turn, cell by cell, so that a share takes little from any cell.
        """
        crossings = [_crossed(self.groupings)] if len(self.groupings) > 1 else []
        random, dealt = np.random.default_rng(seed), []
        for grouping in (*self.groupings, *crossings):
            units = pd.factorize(grouping)[0]
            first_cells = np.full(units.max() + 1, len(self.periods))
            for number, period in reversed(list(enumerate(self.periods))):
                first_cells[units[period.documents]] = number
            order = np.lexsort((random.random(len(first_cells)), first_cells))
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
        return table.drop(columns="by") if self.periods[0].subgroup is None else table

    @property
    def settings(self) -> dict[str, Any]:
        # Periods may overlap, so their own sizes do not add up to these.
        documents = np.unique(np.concatenate([period.documents for period in self.units]))
        sizes = {"n_documents": len(documents), "n_tokens": count_tokens(self.corpus, documents)}
        return {**self.names, **sizes}

    def warn_of_few_units(self) -> None:
        few = [f"{x.name} ({len(own)})" for x, own in self.units.items() if len(own) < _FEW_UNITS]
        if few:
            kind = "clusters" if self.is_clustered else "documents"
            warn(
                f"There are fewer than {_FEW_UNITS} {kind} in {listing(few)}. An interval there "
                f"shows only how those few differ, and misses the kinds of {kind} that are not "
                "among them. With one there is no interval. Widen `periods` or add text."
            )
