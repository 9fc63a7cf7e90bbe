"""Which documents are not independent evidence: those of one author, book or day, and copies."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyembed._errors import InputError, counted, warn
from pyembed.corpus.base import CorpusBase
from pyembed.corpus.content import copy_groups, text_hashes
from pyembed.corpus.originals import Integers
from pyembed.corpus.variables import document_labels, label_of_value
from pyembed.reading.columns import same_name

UNNAMED = "the values given"  # in the settings, for a variable that is no column
DAY = "day"  # as a name, the documents' own dates, unless a column is called that
YEAR = "year"  # the cluster of n-grams, which have no documents
_MOST_NAMED, _MOST_CHOSEN = 5, 3  # variables

# Columns for those who speak or write, and for whole works. They count however few their values.
_OF_SOURCES = re.compile(
    r"(?i)(author|writer|speaker|orator|president|respondent|interviewee|participant|user|book|"
    r"novel|sitting)s?([ _.-]?(id|name|code|no|number))?"
)
_OF_CODES = re.compile(r"(?i).*(\b|_)(id|code)|.*[a-z](?-i:Id|ID)")
# Any other column needs this many values in effect, in the corpus and in a usual cell. One with
# fewer, such as party or genre, describes the documents, and is no sample of others like it.
_MANY, _MANY_A_CELL = 10, 4
_MOST_DISTINCT = 0.95  # of the documents


class Groupings(NamedTuple):
    units: list[Integers]  # document -> its unit. There are several if they are crossed.
    settings: dict[str, Any]  # what a result says of them

    @property
    def label(self) -> str:
        names = self.settings["cluster"] or "document"
        return names if isinstance(names, str) else ", ".join(names)

    def at(self, documents: Integers) -> list[Integers]:
        """Those documents' units, from 0 and without gaps."""
        return [np.unique(units[documents], return_inverse=True)[1] for units in self.units]


def cluster_names(corpus: CorpusBase, cluster: Any) -> list[str]:
    """The columns that `cluster` names; none if it gives a value for each document."""
    if isinstance(cluster, str):
        return [cluster]
    if not isinstance(cluster, Iterable) or isinstance(cluster, Mapping | set | frozenset):
        return []
    values = list(cluster)
    if not 0 < len(values) <= _MOST_NAMED or not all(isinstance(x, str) for x in values):
        return []
    are_columns = all(_is_column(corpus, x) for x in values)
    return list(map(str, values)) if are_columns or len(values) != len(corpus) else []


def groupings_of(
    corpus: CorpusBase,
    cluster: Any,
    cells: Integers | None = None,
    subgroups: Integers | None = None,
) -> Groupings:
    """`cluster` is the user's: None chooses the variables, and False takes none, nor copies.

    `cells` and `subgroups` number each document's, with -1 for one that is not used.
    """
    cells = np.zeros(len(corpus), np.int64) if cells is None else cells
    alone, is_used = np.arange(len(corpus)), cells >= 0
    keys = text_hashes(corpus) + pd.util.hash_array(cells) + pd.util.hash_array(corpus.years)
    if cluster is False:
        return Groupings([_renumbered(alone, keys)], {"cluster": None})
    if cluster is True:
        raise InputError(
            "`cluster` must name columns of the corpus. Leave it out to have them chosen."
        )
    if corpus.is_of_ngrams:
        if cluster is not None and cluster_names(corpus, cluster) != [YEAR]:
            raise InputError("The units of n-grams are their years. Leave out `cluster`.")
        return Groupings([np.unique(corpus.years, return_inverse=True)[1]], {"cluster": YEAR})
    if cluster is None:
        found = dict(_candidates(corpus, cells, cells * 0 if subgroups is None else subgroups))
    else:
        variables = {name: name for name in cluster_names(corpus, cluster)} or {UNNAMED: cluster}
        found = {name: _named(corpus, variable) for name, variable in variables.items()}
    names = _coarsest({name: units[is_used] for name, units in found.items()})
    names = names[:_MOST_CHOSEN] if cluster is None else names
    copies = copy_groups(corpus)
    units = [
        _with_copies(_renumbered(x, keys), copies) for x in [found[x] for x in names] or [alone]
    ]
    shown = names if cluster is None else list(found)
    settings: dict[str, Any] = {"cluster": shown[0] if len(shown) == 1 else shown or None}
    if names and cluster is None:
        settings["cluster_chosen"] = True
    if len(units) > 1:
        settings["n_groupings"] = len(units)
    if n_copies := int(is_used.sum()) - len(np.unique(copies[is_used])):
        settings["n_copies"] = n_copies
    return Groupings(units, settings)


def crossings(groupings: Sequence[Integers]) -> Integers:
    numbers = np.zeros(len(groupings[0]), np.int64)
    for grouping in groupings:
        own = grouping - grouping.min(initial=0)
        numbers = np.unique(numbers * (own.max(initial=0) + 1) + own, return_inverse=True)[1]
    return numbers


def with_crossings(groupings: Sequence[Integers]) -> list[Integers]:
    """Each way to resample: by each grouping and, if there are several, last by their crossings."""
    return [*groupings, crossings(groupings)] if groupings[1:] else list(groupings)


def crossed_variance(variances: Sequence[Any]) -> Any:
    """Cameron, Gelbach and Miller (2011), with a floor, since a difference can be low by chance.

    There is a variance for each of `with_crossings`.
    """
    *own, of_crossings = variances
    if not own:
        return of_crossings
    return np.maximum(sum(own) - (len(own) - 1) * of_crossings, np.mean(own, 0))


def _is_column(corpus: CorpusBase, name: str) -> bool:
    return any(same_name(column, name) for column in corpus.metadata)


def _named(corpus: CorpusBase, variable: Any) -> Integers:
    if isinstance(variable, str) and variable == DAY and not _is_column(corpus, DAY):
        return _units(corpus.dates)
    labels = document_labels(corpus, variable, "cluster")
    if n_missing := int((labels == "").sum()):
        warn(f"`cluster` is empty for {counted(n_missing, 'document')}. Each counts alone.")
    return _units(np.where(labels == "", None, labels))  # type: ignore[call-overload]


def _units(values: Any) -> Integers:
    """A document without a value is a unit of its own."""
    numbers = pd.factorize(values)[0].astype(np.int64)
    numbers[numbers < 0] = len(numbers) + np.arange((numbers < 0).sum())
    return np.asarray(numbers)


def _candidates(
    corpus: CorpusBase, cells: Integers, subgroups: Integers
) -> Iterator[tuple[str, Integers]]:
    """The variables that look like clusters, the surest first."""
    is_used, years = cells >= 0, _units(corpus.years)
    columns = {str(name): column for name, column in corpus.metadata.items()}
    sources = sorted(x for x in columns if x == corpus.cluster or _OF_SOURCES.fullmatch(x.strip()))
    has_days = corpus.days is not None and not _is_column(corpus, DAY)
    for name in [*sources, *[DAY] * has_days, *sorted(columns.keys() - sources)]:
        units = (
            _of_column(columns[name], name in sources) if name in columns else _units(corpus.dates)
        )
        if units is None or len(np.unique(own := units[is_used])) > _MOST_DISTINCT * len(own):
            continue
        if _is_within(subgroups[is_used], own):  # such as the one author, or each line's own
            continue
        by_cell = pd.Series(own).groupby(cells[is_used]).agg(_effective_number)
        is_many = _effective_number(own) >= _MANY and by_cell.median() >= _MANY_A_CELL
        is_many |= name not in columns and not _is_within(cells[is_used], own)  # sittings
        if name in sources or (is_many and not _is_within(years[is_used], own)):
            yield name, units


def _of_column(column: pd.Series[Any], is_source: bool) -> Integers | None:
    """None for measurements, such as an age or a chapter's number."""
    kind = pd.api.types.infer_dtype(column)
    is_code = is_source or _OF_CODES.fullmatch(str(column.name).strip())
    if kind not in ("string", "categorical") and not (
        is_code and ("integer" in kind or kind == "floating")
    ):
        return None
    codes, distinct = pd.factorize(column)
    labels = np.array([label_of_value(value) or None for value in distinct] + [None], object)
    return _units(labels[codes])


def _effective_number(units: Any) -> float:
    sizes = np.unique(units, return_counts=True)[1].astype(float)
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def _is_within(inner: Integers, outer: Integers) -> bool:
    """Whether each unit of the first lies in one unit of the second."""
    return bool((pd.Series(outer).groupby(inner).nunique() == 1).all())


def _coarsest(found: Mapping[str, Integers]) -> list[str]:
    """Chapters within authors add nothing to the authors."""
    kept: list[str] = []
    for name, units in found.items():
        if not any(_is_within(units, found[other]) for other in kept):
            kept = [*(other for other in kept if not _is_within(found[other], units)), name]
    return kept


def _renumbered(units: Integers, keys: Any) -> Integers:
    """By what the units hold, and neither by their names nor by the order of the rows."""
    units = np.unique(units, return_inverse=True)[1]
    sums = np.zeros(units.max() + 1, np.uint64)
    np.add.at(sums, units, keys)
    return np.asarray(np.argsort(np.argsort(sums, kind="stable"))[units])


def _with_copies(units: Integers, copies: Integers) -> Integers:
    """Copies all go to the unit of one of them. Merging their units could chain all into one."""
    return pd.Series(units).groupby(copies).transform("min").to_numpy(np.int64)
