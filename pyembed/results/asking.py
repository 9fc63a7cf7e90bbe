"""From a source and a question to a Trend: the one place that chooses an engine."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from pyembed import __version__
from pyembed._checks import fraction, seed_number
from pyembed._errors import new_warnings_only
from pyembed.bias.question import Request
from pyembed.bias.wordlists import dropped_table, word_list
from pyembed.corpus.convert import CorpusLike
from pyembed.results.trend import Trend
from pyembed.study.backends.executor import Executor
from pyembed.study.cells import Division, WholeDivision
from pyembed.study.fits import Fits
from pyembed.study.plans import chosen_fit, planned
from pyembed.study.ready import Ready
from pyembed.study.separate import SeparateFits
from pyembed.study.shared import SharedFit
from pyembed.trend.engines.base import Engine
from pyembed.trend.engines.separate import SeparateEngine
from pyembed.trend.engines.shared import SharedEngine
from pyembed.trend.engines.uses import UsesEngine, scores_uses
from pyembed.trend.examples import COLUMNS
from pyembed.trend.inference import Inference
from pyembed.trend.ledger import Source
from pyembed.trend.matching import common_words_rule
from pyembed.trend.pooling import Terms
from pyembed.trend.tables import beside_unadjusted, trend_tables, typed

_ENGINES: dict[type, type[Engine]] = {
    SharedFit: SharedEngine,
    SeparateFits: SeparateEngine,
    Ready: SeparateEngine,
}


class Asked(NamedTuple):
    """All that can change without training."""

    request: Request
    division: Division
    common_words: bool | str | None
    level: float
    adjust: Any = None

    @classmethod
    def of(
        cls, request: Request, division: Division, common_words: Any, level: Any, adjust: Any = None
    ) -> Asked:
        return cls(
            request, division, common_words_rule(common_words), fraction(level, "level"), adjust
        )


def engine_of(trained: Fits | Ready, asked: Asked) -> Engine:
    kind = _ENGINES[type(trained)]
    return _adjusted(
        kind(trained.divided(asked.division), asked.request, asked.common_words), asked
    )


def _adjusted(engine: Engine, asked: Asked) -> Engine:
    if asked.adjust is None:
        return engine
    adjusted = engine.at_same_mix(asked.adjust)
    adjusted.unadjusted = engine
    return adjusted


def with_fit(options: Mapping[str, Any], request: Request) -> dict[str, Any]:
    """Say which fit the options come to. A measure that is not smooth needs separate ones."""
    if scores_uses(options.get("model")):
        return dict(options)
    usual = None if request.measure.is_smooth else "separate"
    return {**options, "fit": chosen_fit({"fit": usual, **options})}


def engines_of_texts(
    texts: CorpusLike,
    options: Mapping[str, Any],
    questions: Sequence[Asked],
    executor: Executor,
    running: Mapping[str, Any],
) -> Callable[[], Iterator[Engine]]:
    """Check every question now, and return the function that trains and gives their engines.

    The questions of separate fits must all have the very same division.
    """
    if scores_uses(options.get("model")):
        engines = [
            _adjusted(
                UsesEngine(texts, x.request, x.common_words, x.division, running, **options), x
            )
            for x in questions
        ]
        return lambda: iter(engines)
    first, told = questions[0].division, set[str]()
    own = [
        x._replace(
            division=Division() if x.division is first else WholeDivision(**vars(x.division))
        )
        for x in questions
    ]
    words = [word for asked in questions for word in asked.request.words]
    with new_warnings_only(told):
        plan = planned(texts, executor, first, words=words, **options)
        for asked in own:
            engine_of(plan.untrained, asked)

    def trained() -> Iterator[Engine]:
        fits = plan.train()
        for asked in own:
            with new_warnings_only(told):
                engine = engine_of(fits, asked)
            yield engine

    return trained


def settings_of(engine: Engine, level: float) -> dict[str, Any]:
    cells, request = engine.cells, engine.question.request
    settings = {
        "measure": request.measure_name,
        "normalize": request.normalize,
        "groups": list(request.groups),
        "common_words": engine.common_words,
        "level": level,
        **cells.settings,
        "version": __version__,
    }
    return settings


def scored(
    engine: Engine, settings: dict[str, Any], progress: bool, checks: bool
) -> tuple[Inference, Source | None]:
    inference = Inference(engine.score(progress, checks), engine.cells.periods, settings)
    return inference, engine.source(inference)


def trend_of(
    engine: Engine,
    level: float,
    progress: bool,
    interval: str | None = None,
    seed: int | None = None,
    checks: bool = True,
    extras: bool = True,
) -> Trend:
    """`interval` and `seed` replace the engine's own in what is drawn after training.

    Without `extras`, it has no passages, top words or coherence.
    """
    cells, question, request = engine.cells, engine.question, engine.question.request
    settings = settings_of(engine, level)
    if question.matches:
        settings["matches"] = question.matches
    word_lists = {name: list(map(str, terms)) for name, terms in question.given.items()}
    as_typed = {
        name: word_list(x, name) for name, x in {**request.targets, **request.groups}.items()
    }
    if as_typed != word_lists:
        settings["typed_lists"] = as_typed
    if not checks and "checks" in settings:
        settings["checks"] = False
    if interval is not None:
        settings["interval"] = interval
    drawing_seed = settings["seed"] if seed is None else seed_number(seed)
    if drawing_seed != settings["seed"]:
        settings["drawing_seed" if "model" in settings else "seed"] = drawing_seed
    inference, source = scored(engine, settings, progress, checks)
    scores = inference.scores
    counts = pd.DataFrame(Terms(cells, scores.targets).counts(), columns=scores.targets)
    tables = trend_tables(inference, counts, source)
    if (raw := engine.unadjusted) is not None and source is not None:
        unadjusted, own = scored(raw, settings_of(raw, level), progress, checks=False)
        beside_unadjusted(tables, unadjusted)
        source.unadjusted = own or source
    tables["periods"], tables["dropped"] = cells.periods.copy(), dropped_table(question.dropped)
    tables["top_words"] = (
        engine.top_words() if extras else pd.DataFrame(columns=["period", "rank", "word", "score"])
    )
    tables["passages"] = engine.passages(drawing_seed) if extras else pd.DataFrame(columns=COLUMNS)
    if extras and (coherence := engine.coherence(drawing_seed)) is not None:
        tables["coherence"] = coherence
    return Trend(
        **{name: typed(table) for name, table in tables.items()},
        word_lists=word_lists,
        settings=settings,
        resampled=interval or cells.resampled,
        _scores=scores,
        _source=source,
    )
