"""One estimate under many models, settings, measures and word lists."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from pyembed._checks import flag, function_name, one_of
from pyembed._errors import InputError, counted, new_warnings_only
from pyembed._files import PathLike
from pyembed._limits import MAX_SPECIFICATIONS
from pyembed.bias.question import Request
from pyembed.bias.wordlists import Targets
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.variables import label_of_value
from pyembed.report.notebook import shown
from pyembed.report.text import MOST_ROWS, table_text
from pyembed.results.asking import Asked, engine_of, engines_of_texts, trend_of, with_fit
from pyembed.results.trend import Trend
from pyembed.study.backends.executor import Executor
from pyembed.study.cells import Division
from pyembed.study.model import has_budget, model_name, training_options
from pyembed.study.ready import refuse_training
from pyembed.study.study import Study
from pyembed.trend.data import RobustnessData
from pyembed.trend.engines.base import Engine
from pyembed.trend.engines.uses import scores_uses, use_options
from pyembed.uses.models import SCORERS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LISTS = "targets", "a", "b", "groups"
_SCORING = {
    "measure": "rnd",
    "normalize": None,
    "common_words": None,
    "level": 0.95,
    "adjust": None,
}
_OF_VECTORS = "measure", "normalize"
_BUDGET = "budget", "epochs", "equal_budget"
_TITLES = {"change": "Change, last period minus first", "slope": "Slope, per decade"}


@dataclass(frozen=True, eq=False, repr=False)
class Robustness(RobustnessData):
    """What `robustness` returns.

    Attributes
    ----------
    table : DataFrame
        A row for each specification and list: specification (its number), a column for each thing
        varied, and then the columns of `Trend.estimate_slope`. A setting that a model does not
        have is empty.
    varied : list of str
        The columns of the things varied.
    title : str
        What was estimated.
    """

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw the specification curve: the estimates in order, above the choices behind each.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> options = {"vary": {"window": [2, 10]}, "periods": 30, "model": "counts"}
        >>> figure = pe.robustness(texts, "work", "women", "men", **options).plot("curve.png")

        Returns
        -------
        Figure
            A matplotlib figure, which you can change further.

        See Also
        --------
        robustness

        References
        ----------
        Simonsohn, U., Simmons, J. P. and Nelson, L. D. (2020). Specification curve analysis. Nature
        Human Behaviour 4.
        """
        from pyembed.report.curve_figure import draw_curve  # matplotlib is slow to load

        return draw_curve(self, path)

    @property
    def _heading(self) -> str:
        return f"{self.title}, under {counted(self.table.specification.nunique(), 'specification')}"

    def __repr__(self) -> str:
        return f"{self._heading}\n{table_text(self.table, MOST_ROWS)}"

    def _repr_html_(self) -> str:
        return shown([self._heading, self.table])


class _Specification(NamedTuple):
    number: int
    labels: dict[str, str]
    asked: Asked


def robustness(
    corpus: CorpusLike | Study,
    targets: Targets | None = None,
    a: Iterable[str] | None = None,
    b: Iterable[str] | None = None,
    *,
    vary: Mapping[str, Any],
    estimate: str | Callable[[Trend], pd.DataFrame] = "change",
    workers: Any = None,
    cache: PathLike | None = None,
    progress: bool = True,
    **options: Any,
) -> Robustness:
    """Repeat a study under every combination of some choices, training only what differs.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> options = {"vary": {"window": [2, 10]}, "periods": 30, "model": "counts"}
    >>> result = pe.robustness(texts, "work", "women", "men", **options)
    >>> result.table[["window", "estimate", "low", "high"]].round(3)
      window  estimate    low   high
    0      2    -0.047 -0.192  0.098
    1     10    -0.032 -0.219  0.155

    Parameters
    ----------
    corpus, targets, a, b, workers, cache, progress
        As in `bias_over_time`. Of a study, only what needs no training can vary.
    vary : dict
        Arguments of `bias_over_time`, each with the values to try, as in
        ``{"model": ["skipgram", "glove"], "window": [2, 10], "measure": ["rnd", "semaxis"]}``. A
        dict in place of a list names the values, which word lists need. Measures and word lists
        cost no training, nor do a shared fit's periods, subgroups and clusters.
        A setting is tried only with the models that have it.
    estimate : {"change", "slope"}, or function
        What to estimate. A function gets each trend, and returns a table such as that of
        `Trend.estimate_contrast`.
    **options
        Any other argument of `bias_over_time`, for all the specifications.

    Returns
    -------
    Robustness
        One long `table`, and `plot` for the specification curve.

    See Also
    --------
    bias_over_time, Trend.check

    References
    ----------
    Simonsohn, U., Simmons, J. P. and Nelson, L. D. (2020). Specification curve analysis. Nature
    Human Behaviour 4.
    """
    if callable(estimate):
        title, estimator = "Estimate", estimate
    else:
        title = _TITLES[one_of(estimate, "estimate", _TITLES)]
        estimator = _change if estimate == "change" else Trend.estimate_slope
    lists = {"targets": targets, "a": a, "b": b}
    fixed = {name: x for name, x in (lists | options).items() if x is not None}
    fixed |= {name: list(x) for name, x in fixed.items() if isinstance(x, Iterator)}
    choices, progress = _checked_choices(vary, fixed), flag(progress, "progress")
    studies, tables, told = _studies(choices, fixed, corpus), [], set[str]()
    has_own_model = any(callable(training.get("model")) for training, _ in studies)
    with Executor(workers, cache, progress, has_own_model) as executor, new_warnings_only(told):
        running = {"workers": executor.run.threads, "cache": cache, "progress": progress}
        source = corpus if isinstance(corpus, Study) else as_corpus(corpus, progress=progress)

        def prepared(
            training: dict[str, Any], own: list[_Specification]
        ) -> Callable[[], Iterable[Engine]]:
            questions = [each.asked for each in own]
            if not isinstance(source, Study):
                return engines_of_texts(source, training, questions, executor, running)
            refuse_training(training | {"cache": cache}, is_study=True)
            return lambda: (engine_of(source.fits, asked) for asked in questions)

        for training, own in studies:  # so that no mistake waits for hours of training
            prepared(training, own)
        for training, own in studies:
            for engine, each in zip(prepared(training, own)(), own, strict=True):
                tables.append(
                    _labelled(estimator(trend_of(engine, each.asked.level, progress)), each)
                )
    table = pd.concat(tables).sort_values("specification", kind="stable", ignore_index=True)
    return Robustness(table, list(map(_column, choices)), title)


def _change(trend: Trend) -> pd.DataFrame:
    labels = trend.periods.period.unique()
    if len(labels) < 2:
        raise InputError("A change needs two periods, but there is one. Narrow `periods`.")
    return trend.estimate_contrast(period=(labels[-1], labels[0])).drop(columns="period")


def _checked_choices(vary: Any, fixed: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return each argument's values by their labels."""
    if not isinstance(vary, Mapping) or not vary:
        raise InputError("`vary` must name arguments, each with the values to try.")
    choices = {}
    for name, values in vary.items():
        if name in fixed:
            raise InputError(f"`{name}` is both given and in `vary`. Put all its values in `vary`.")
        if isinstance(values, Mapping):
            choices[name] = {str(label): value for label, value in values.items()}
            continue
        if name in _LISTS:
            raise InputError(f"Give each of the word lists that `vary` has for `{name}` a name.")
        listed = (
            list(values)
            if isinstance(values, Iterable) and not isinstance(values, str)
            else [values]
        )
        choices[name] = {_label(value): value for value in listed}
        if len(choices[name]) < len(listed):
            raise InputError(
                f"`vary` has a value of `{name}` twice. Remove one, or give them names."
            )
    if not 0 < (n := prod(map(len, choices.values()))) <= MAX_SPECIFICATIONS:
        raise InputError(
            f"`vary` makes {n:,} specifications, but may make 1 to {MAX_SPECIFICATIONS:,}."
        )
    return choices


def _label(value: Any) -> str:
    if callable(value):
        return function_name(value)
    return "none" if value is None else label_of_value(value)


def _studies(
    choices: Mapping[str, Mapping[str, Any]], fixed: Mapping[str, Any], source: Any
) -> list[tuple[dict[str, Any], list[_Specification]]]:
    """Return the options of each study to train, with the specifications that it serves."""
    models = list(choices.get("model", {"": fixed.get("model")}).values())
    of_some_model = {name for model in models for name in _options_of(model)}
    studies: dict[Any, tuple[dict[str, Any], list[_Specification]]] = {}
    seen: set[Any] = set()
    divisions: dict[Any, Division] = {}
    for combination in product(*choices.values()):
        labels = dict(zip(choices, combination, strict=True))
        options = {**fixed, **{name: choices[name][label] for name, label in labels.items()}}
        for name in (of_some_model - _options_of(options.get("model"))) & options.keys():
            del options[name]
            if name in labels:
                labels[name] = ""
        if (key := tuple(labels.values())) in seen:
            continue
        seen.add(key)
        targets, a, b, groups = (options.pop(name, None) for name in _LISTS)
        if targets is None:
            raise InputError("Give `targets`, by itself or in `vary`.")
        scoring: dict[str, Any] = {name: options.pop(name, x) for name, x in _SCORING.items()}
        request = Request.of(targets, a, b, groups, scoring["measure"], scoring["normalize"])
        division = Division.taken_from(options, source)
        division = divisions.setdefault(tuple(map(labels.get, vars(division))), division)
        asked = Asked.of(
            request, division, scoring["common_words"], scoring["level"], scoring["adjust"]
        )
        free = [*_LISTS, *_SCORING]
        if not isinstance(source, Study):
            options = with_fit(options, request)
            free += vars(division) if options.get("fit") == "shared" else []
        trained = options.get("fit"), *(label for name, label in labels.items() if name not in free)
        studies.setdefault(trained, (options, []))[1].append(
            _Specification(len(seen), labels, asked)
        )
    return list(studies.values())


def _options_of(model: Any) -> set[str]:
    if scores_uses(model):
        return {*use_options(model), *(() if SCORERS[model].measure else _OF_VECTORS)}
    return {
        *training_options(model),
        *_OF_VECTORS,
        "max_words",
        *(["fit"] if model_name(model) == "skipgram" else ()),
        *(_BUDGET if has_budget(model) else ()),
    }


def _column(name: str) -> str:
    """A trend's tables have columns of these names already."""
    return f"{name}_choice" if name in ("targets", "by") else name


def _labelled(table: Any, specification: _Specification) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not {"estimate", "low", "high"} <= set(table):
        raise InputError("`estimate` must return a table with columns estimate, low and high.")
    labels = {_column(name): label for name, label in specification.labels.items()}
    columns: dict[str, Any] = {"specification": specification.number, **labels}
    labelled: pd.DataFrame = table.assign(**columns)[[*columns, *table]]
    labelled.attrs.clear()
    return labelled
