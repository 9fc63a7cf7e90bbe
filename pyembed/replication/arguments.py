"""From a trend back to the arguments that make it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from pyembed._errors import InputError
from pyembed.corpus.grouping import UNNAMED
from pyembed.report.text import words_used
from pyembed.study.model import has_budget, training_options
from pyembed.trend.data import GIVEN, TrendData, engine_name
from pyembed.trend.engines.uses import use_options

DIVISION = "periods", "by", "cluster", "adjust"  # which a shared fit can change after training
_RESAMPLING = "interval", "replicates", "checks", "seed"
_VECTORS = "init", "embedding", "transform"


def question_arguments(trend: TrendData) -> dict[str, Any]:
    settings = trend.settings
    lists = settings.get("typed_lists", trend.word_lists)
    groups = {name: lists[name] for name in settings["groups"]}
    arguments = {"targets": {name: x for name, x in lists.items() if name not in groups}}
    arguments |= {"groups": groups} if "group" in trend.table else groups
    names = ["common_words", "level", *["measure", "normalize"] * trend._measure.has_vectors]
    if "model" not in settings:
        names += ["interval", "seed"]
    elif "drawing_seed" in settings:
        arguments["seed"] = settings["drawing_seed"]
    return arguments | {name: settings[name] for name in names}


def training_arguments(trend: TrendData) -> dict[str, Any] | None:
    """None for ready embeddings."""
    settings, periods = trend.settings, trend.periods
    if (model := settings.get("model")) is None:
        return None
    for name in ("by", "cluster"):
        if settings[name] == UNNAMED:
            raise InputError(
                f"The trend's {name} was a list of values, which it does not keep. Make them a "
                "column of the corpus with `add_variables`, and run the study with that column's "
                "name."
            )
    spans = periods[["first", "last"]].drop_duplicates()
    arguments = {"model": model, "periods": settings.get("periods") or spans.to_numpy(int).tolist()}
    arguments |= {
        name: settings[name]
        for name in (*DIVISION[1:], *_RESAMPLING)
        if settings.get(name) is not None
    }
    if trend.resampled == "documents" and not settings.get("n_copies"):
        arguments["cluster"] = False
    return arguments | _OF_ENGINE[engine_name(settings)](trend)


def _of_uses(trend: TrendData) -> dict[str, Any]:
    settings = trend.settings
    return {name: settings[name] for name in use_options(settings["model"]) if name in settings}


def _of_vectors(trend: TrendData, model: Any) -> dict[str, Any]:
    settings = trend.settings
    arguments = {name: settings[name] for name in training_options(model) if name in settings}
    used = [word for name in trend.word_lists for word in words_used(trend, name)]
    words = [*settings.get("phrases", []), *used]
    return arguments | {
        "fit": engine_name(settings),
        "max_words": settings["max_words"],
        "words": words,
    }


def _of_shared_fit(trend: TrendData) -> dict[str, Any]:
    return _of_vectors(trend, trend.settings["model"]) | {"budget": trend.settings["budget"]}


def _of_separate_fits(trend: TrendData) -> dict[str, Any]:
    model, periods = trend.settings["model"], trend.periods
    kind = (lambda *_: None) if model.endswith("()") else model
    arguments = _of_vectors(trend, kind)
    if trend.settings["equal_budget"]:
        arguments["budget"] = int(periods.budget.max())
    elif has_budget(kind):
        arguments |= {
            "equal_budget": False,
            "epochs": round((periods.budget / periods.n_tokens).max()),
        }
    return arguments


_OF_ENGINE: dict[str, Callable[[TrendData], dict[str, Any]]] = {
    "shared": _of_shared_fit,
    "separate": _of_separate_fits,
    "uses": _of_uses,
    GIVEN: lambda _: {},
}


def not_kept(arguments: dict[str, Any]) -> list[str]:
    """The arguments of which a trend has only a description: functions and starting vectors."""
    functions = [x for x in ("model", "measure") if str(arguments.get(x)).endswith("()")]
    return functions + [name for name in _VECTORS if isinstance(arguments.get(name), str)]


def for_uses(arguments: dict[str, Any]) -> dict[str, Any]:
    """JSON has no infinity, and a folder has no revisions to choose from."""
    is_commit = len(str(arguments.get("revision"))) == 40
    return {name: x for name, x in arguments.items() if name != "revision" or is_commit} | {
        "max_uses": arguments["max_uses"] or math.inf
    }
