"""The models that score each use, by name."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from pyembed._checks import flag, one_of, seed_number, whole_number
from pyembed._errors import InputError, counted, did_you_mean, listing, warn
from pyembed._files import PathLike
from pyembed.bias.measures import measure_named
from pyembed.bias.question import Request
from pyembed.bias.wordlists import word_list
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.vocabulary import word_counts
from pyembed.corpus.weights import require_running_text
from pyembed.counts.phrases import frequent_phrases, with_phrases
from pyembed.uses.counts import CountScorer
from pyembed.uses.pretrained import ContextualScorer, MaskedScorer
from pyembed.uses.scorer import Scorer, Setting, term_counts
from pyembed.uses.static import AlcScorer
from pyembed.wordlists.patterns import Speller

SCORERS: dict[str, type[Scorer]] = {
    "masked": MaskedScorer,
    "contextual": ContextualScorer,
    "alc": AlcScorer,
    "counts": CountScorer,
}


def options_of(model: str) -> list[str]:
    """A use needs no `min_count` of its neighbours."""
    return [x.name for x in fields(SCORERS[model].options) if x.name != "min_count"]


def checked_options(kind: type, allowed: list[str], given: Mapping[str, Any], model: str) -> Any:
    for option in given:
        if option not in allowed:
            raise InputError(
                f"`{option}` is not an option of the {model} model.{did_you_mean(option, allowed)} "
                f"Its options are {listing(allowed, 20)}."
            )
    return kind(**given)


def most_uses(max_uses: Any, default: int | None) -> int | None:
    if max_uses is None:
        return default
    return None if max_uses == math.inf else whole_number(max_uses, "max_uses", least=2)


def scorer_for(
    texts: CorpusLike,
    request: Request,
    model: str,
    options: Mapping[str, Any],
    *,
    max_uses: Any,
    seed: Any,
    workers: Any,
    cache: PathLike | None,
    progress: Any,
) -> tuple[Scorer, Request]:
    """Return the request too, with the model's own measure if it has one."""
    kind = SCORERS[one_of(model, "model", SCORERS)]
    checked = checked_options(kind.options, options_of(model), options, model)
    if kind.measure is not None:
        if request.measure_name != "rnd" or not request.normalize:
            raise InputError(
                f"The {model} model gives log odds and no vectors, so leave out `measure` and "
                "`normalize`."
            )
        measure = measure_named(kind.measure)
        request = replace(request, measure_name=kind.measure, measure=measure, normalize=False)
    most, seed = most_uses(max_uses, kind.max_uses), seed_number(seed)
    corpus = as_corpus(texts, progress=flag(progress, "progress"))
    require_running_text(corpus, f"The {model} model")
    corpus = with_phrases(corpus, frequent_phrases(corpus, request.words, 1))
    return kind(Setting(corpus, most, seed, workers, cache, progress), checked), request


def group_rule(
    scorer: Scorer, request: Request
) -> tuple[Speller, dict[str, str | None], Callable[[str], int]]:
    """Return the speller, why each of the groups' words cannot be used, and any term's count."""
    typed = {name: word_list(own, name) for name, own in request.groups.items()}
    speller, corpus = scorer.speller([x for own in typed.values() for x in own]), scorer.corpus
    terms = [term for item in request.words for term in speller.terms(item)]
    counts = term_counts(corpus, word_counts(corpus, np.arange(len(corpus))), terms)
    groups = {name: [x for item in own for x in speller.terms(item)] for name, own in typed.items()}
    return speller, scorer.reasons(groups, counts), counts.__getitem__


def warn_of_unscored(n_unscored: int, n_uses: int) -> None:
    if n_unscored == n_uses:
        raise InputError("No use has any text around it that the model can read.")
    if n_unscored:
        warn(
            f"{counted(n_unscored, 'use')} of {n_uses:,} got no score: the model can read no word "
            "around them, or they were not found in the original text."
        )
