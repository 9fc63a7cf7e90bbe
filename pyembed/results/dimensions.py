"""Scoring words on several dimensions, such as warmth and competence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyembed._checks import one_of, strings
from pyembed._errors import InputError, collected_warnings, listing, quoted, series, warn
from pyembed._files import PathLike
from pyembed.bias.measures import OwnMeasure, chosen_measure
from pyembed.bias.scoring import measure_bias
from pyembed.bias.wordlists import Lists, Targets, dropped_table, word_list
from pyembed.datasets.words import built_in_dimensions
from pyembed.report.dimensions_layout import DimensionsLayout
from pyembed.report.notebook import shown
from pyembed.report.text import table_text
from pyembed.results.bias_over_time import bias_over_time
from pyembed.results.trend import Trend
from pyembed.study.cells import Variable
from pyembed.study.ready import are_embeddings
from pyembed.study.study import Study
from pyembed.trend.data import key_columns
from pyembed.vectors.embedding import Embedding

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Dimensions:
    """What `score_dimensions` returns. Positive means closer to a dimension's high end, `a`.

    Attributes
    ----------
    table : DataFrame
        The column dimension, and then those of `measure_bias` or of a trend's `table`.
    change : DataFrame
        The same for a trend's `change`, and flagged, the checks that could explain it. It is empty
        for one embedding.
    dropped : DataFrame
        The words left out: dimension, word, list, reason.
    trends : dict of Trend
        Each dimension's trend, with its checks, slopes and report. It is empty for one embedding.
    word_lists : dict
        Each dimension's lists a and b, as they were given.
    """

    table: pd.DataFrame
    change: pd.DataFrame
    dropped: pd.DataFrame
    trends: dict[str, Trend]
    word_lists: dict[str, Lists]
    _layout: DimensionsLayout

    def plot(self, path: PathLike | None = None, *, title: str | None = None) -> Figure:
        """Draw the dimensions side by side, a panel for each.

        >>> import pyembed as pe
        >>> toy = pe.as_embedding([[1, 0], [0, 1], [4, 1]], ["rich", "poor", "banker"])
        >>> scores = pe.score_dimensions(toy, ["banker"], {"wealth": (["rich"], ["poor"])})
        >>> figure = scores.plot("dimensions.png")

        Returns
        -------
        Figure
            A matplotlib figure, which you can change further.

        See Also
        --------
        score_dimensions
        """
        from pyembed.report.dimensions_figure import draw_dimensions  # matplotlib is slow to load

        return draw_dimensions(self._layout, path, title)

    @property
    def _parts(self) -> list[str | pd.DataFrame]:
        heading = f"{self._layout.axis}. Positive means closer to a dimension's high end."
        change = ["Change, last period minus first", self.change] if len(self.change) else []
        return [heading, self.table, *change]  # type: ignore[list-item]

    def __repr__(self) -> str:
        return "\n\n".join(x if isinstance(x, str) else table_text(x) for x in self._parts)

    def _repr_html_(self) -> str:
        return shown(self._parts)


def score_dimensions(
    source: Embedding | Study | Mapping[Any, Embedding],
    targets: Targets,
    dimensions: Iterable[str] | Mapping[str, Any] | None = None,
    measure: str | OwnMeasure = "rnd",
    *,
    by: Variable = None,
    **options: Any,
) -> Dimensions:
    """Score `targets` on several dimensions, in one embedding or over time.

    >>> import pyembed as pe
    >>> words = ["rich", "poor", "strong", "weak", "banker"]
    >>> toy = pe.as_embedding([[1, 0], [0, 1], [1, 1], [-1, 1], [4, 1]], words)
    >>> own = {"wealth": (["rich"], ["poor"]), "strength": (["strong"], ["weak"])}
    >>> pe.score_dimensions(toy, ["banker"], own).table.round(2)
      dimension    word  score
    0    wealth  banker   0.99
    1  strength  banker   1.21

    Parameters
    ----------
    source : Embedding, Study, or dict of Embedding by period
        One embedding is scored by `measure_bias`, and the others by `bias_over_time`.
    targets, measure
        As in `measure_bias`.
    dimensions : list of str, or dict, optional
        Any of "valence", "potency", "warmth", "competence", "affluence" and "threat"; by default
        all. A dict gives each name a pair of word lists, the high end first, as `load_words` does.
    by, **options
        Passed to the function that scores, such as `per` for an embedding, or `periods` and
        `cluster` for a study.

    Returns
    -------
    Dimensions
        Its `table` has the scores, and `plot` draws the dimensions side by side.

    See Also
    --------
    load_words, compare_ratings, measure_bias, bias_over_time
    """
    options |= {} if by is None else {"by": by}
    _check_options(source, options)
    measure_name, kind = chosen_measure(measure)
    if kind.reading:
        raise InputError(
            f"The sign of {measure_name} points to neither end of a dimension. Set `measure` to "
            "another, such as rnd or semaxis."
        )
    lists, targets = _pairs(dimensions), _reusable(targets)
    results: dict[str, Any] = {}
    told: dict[str, list[str]] = {}
    score: Any = measure_bias if isinstance(source, Embedding) else bias_over_time
    for name, pair in lists.items():
        with collected_warnings() as messages:
            try:
                results[name] = score(source, targets, **pair, measure=measure, **options)
            except InputError as error:
                raise InputError(f"For {name}: {error}") from None
        for message in dict.fromkeys(messages):
            told.setdefault(message, []).append(name)
    for message, names in told.items():
        warn(f"For {series(names)}: {message}")
    if not isinstance(source, Embedding):
        return _over_time(results, lists)
    table = _stacked(results)
    dropped = _stacked({name: dropped_table(x.attrs["dropped"]) for name, x in results.items()})
    layout = DimensionsLayout.of_scores(table, lists, kind)
    return Dimensions(table, pd.DataFrame(), dropped, {}, lists, layout)


def _over_time(trends: dict[str, Trend], lists: dict[str, Lists]) -> Dimensions:
    def flagged(trend: Trend) -> pd.DataFrame:
        keys = [*key_columns(trend.table), "targets"]
        return trend.change.merge(trend.summary()[[*keys, "flagged"]], on=keys)

    table = _stacked({name: trend.table for name, trend in trends.items()})
    for name, rows in table[table.estimate.isna()].groupby("dimension", sort=False):
        warn(
            f"For {name}: some scores are missing in {listing(rows.period.unique(), 5)}, where the "
            "words of a list are too rare. Use longer periods, or commoner words."
        )
    change = _stacked({name: flagged(trend) for name, trend in trends.items()})
    dropped = _stacked({name: trend.dropped for name, trend in trends.items()})
    layout = DimensionsLayout.of_trends(trends, lists)
    return Dimensions(table, change, dropped, trends, lists, layout)


def _check_options(source: Any, options: Mapping[str, Any]) -> None:
    if not (isinstance(source, Embedding | Study) or are_embeddings(source)):
        raise InputError(
            "`source` must be an embedding, a study, or embeddings by period. Give texts to "
            "`train_study` first, so that one training serves every dimension."
        )
    if options.keys() & {"a", "b", "groups"}:
        raise InputError("Give your own lists in `dimensions`, a pair under each name.")
    if isinstance(source, Embedding) and (others := sorted(options.keys() - {"per", "normalize"})):
        raise InputError(f"One embedding takes only `per` and `normalize`, not {quoted(others)}.")


def _pairs(dimensions: Any) -> dict[str, Lists]:
    known = built_in_dimensions()
    if not isinstance(dimensions, Mapping):
        names = list(known) if dimensions is None else strings(dimensions, "dimensions")
        dimensions = {name.strip().lower(): name for name in names}
    if not dimensions:
        raise InputError(f"`dimensions` is empty. Choose from {quoted(known)}.")
    pairs = {}
    for name, given in dimensions.items():
        if isinstance(given, str):
            given = known[one_of(given.strip().lower(), "dimensions", known)]
        if isinstance(given, Mapping):
            given = [given["a"], given["b"]] if set(given) == {"a", "b"} else list(given.values())
        # The names a and b mean that one pair was given, without a name of its own.
        if not isinstance(given, Sequence) or len(given) != 2 or name in ("a", "b"):
            raise InputError(
                "`dimensions` must give each dimension a name and two word lists, the high end "
                f"first, but {name!r} is no such dimension."
            )
        pairs[str(name)] = {
            x: word_list(own, "dimensions") for x, own in zip("ab", given, strict=True)
        }
    return pairs


def _reusable(targets: Any) -> Any:
    """A generator gives its words once."""
    if isinstance(targets, Mapping):
        return {name: _reusable(words) for name, words in targets.items()}
    return list(targets) if isinstance(targets, Iterator) else targets


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tables, names=["dimension"]).reset_index(0).reset_index(drop=True)
    table.attrs = {}
    return table
