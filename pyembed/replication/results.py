"""How each further result of an archive was made, and making it again."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError
from pyembed.corpus.corpus import Corpus
from pyembed.replication.arguments import DIVISION, question_arguments, training_arguments
from pyembed.results.answers import Answer
from pyembed.results.as_trend import trend_of_given
from pyembed.results.bias_regression import regression_of
from pyembed.results.questions import source_of
from pyembed.results.trend import Trend
from pyembed.study.cells import Division, variables_used
from pyembed.trend.data import GIVEN, AnswerData, TrendData, engine_name
from pyembed.trend.engines.given import Given
from pyembed.trend.engines.uses_source import ScoredUses, UsesSource
from pyembed.trend.questions.regression import Design
from pyembed.uses.sampling import Drawn
from pyembed.validation.sheets import Labels

# A call holds a trend's `question`, `training` and any `given` scores; and an answer's own `asked`.
Call = dict[str, Any]


def call_of(result: TrendData | AnswerData) -> Call:
    if isinstance(result, AnswerData):
        own = {} if result.trend is None else call_of(result.trend)
        return own | {"asked": [result._question, result._arguments]}
    call: Call = {"question": question_arguments(result), "training": training_arguments(result)}
    if engine_name(result.settings) == GIVEN:
        source = source_of(result).unadjusted
        assert isinstance(source, UsesSource)
        kept = "model", "measure", "level", "seed", "scored", "validation"
        call["given"] = source.scored._asdict() | {"drawn": list(source.scored.drawn)}
        call["question"] = {"words": list(source.words), "lists": result.word_lists}
        call["question"]["settings"] = {x: result.settings[x] for x in kept if x in result.settings}
    elif "validation" in result.settings:
        call["validation"] = result.settings["validation"]
    return call


def variables_of(result: TrendData | AnswerData, corpus: Corpus) -> tuple[list[str], list[str]]:
    """Return the columns whose values it shows, and those that only group its documents."""
    if isinstance(result, TrendData):
        shown, clusters = variables_used(result.settings, corpus)
        return [*shown, *result.settings.get("adjust", [])], clusters
    shown, clusters = ([], []) if result.trend is None else variables_of(result.trend, corpus)
    question, arguments = result._arguments.get("of", [result._question, result._arguments])
    named = arguments.get({"decompose": "variable", "score_uses": "per"}.get(question, ""), [])
    return [*shown, *named], [
        *clusters,
        *(x for x in arguments.get("cluster") or [] if x in corpus.metadata),
    ]


def require_same_study(name: str, call: Call, training: dict[str, Any] | None) -> None:
    """An archive trains one study. A model that scores uses needs none."""
    own = call.get("training")
    if own is None or "fit" not in own:
        is_of_study = "question" not in call and "model" not in call["asked"][1]
        if not is_of_study or (training or {}).get("fit") == "shared":
            return
    else:
        free = ["words", *((*DIVISION, "checks") if own["fit"] == "shared" else ())]
        if all(own.get(x) == (training or {}).get(x) for x in own if x not in free):
            return
    raise InputError(
        f"{name!r} is from another study than the trend, so this archive cannot repeat it. Give it "
        "an archive of its own, or keep only its `table`."
    )


def given_again(call: Call, texts: Corpus) -> Trend:
    parts, question, training = call["given"], call["question"], dict(call["training"])
    *places, weights = parts["drawn"]
    arrays = {
        x: None if parts[x] is None else np.array(parts[x])
        for x in ("scores", "noise", "is_labelled")
    }
    drawn = Drawn._make([*(np.array(x, np.int64) for x in places), np.array(weights, float)])
    given = Given(
        ScoredUses(**parts | arrays | {"drawn": drawn}), question["words"], question["lists"]
    )
    return trend_of_given(
        texts, given, Division.taken_from(training), training.get("adjust"), question["settings"]
    )


def answered(trend: Trend, asked: list[Any], validation: dict[str, Any] | None) -> Answer:
    question, arguments = asked
    if question == "validate":
        assert validation is not None
        where = {"where": "the archive"}
        table, others = (
            pd.DataFrame(validation["labels"] | where),
            pd.DataFrame({"id": validation["unlabelled"]} | where),
        )
        return trend._validated(
            trend._passages(), Labels(table, others, None), validation["labelled_by"]
        )
    if question == "bias_regression":
        designs = list(map(Design.from_stored, arguments["designs"]))
        return regression_of(trend, lambda line, _: designs[line], arguments["facts"])
    if "of" in arguments:
        return answered(trend, arguments["of"], validation).explain(arguments["row"])
    methods: dict[str, Callable[..., Answer]] = {
        "decompose": trend.decompose,
        "smooth": trend.smooth,
        "estimate_event": trend.estimate_event,
        "explain": trend._explained,
    }
    return methods[question](**arguments)
