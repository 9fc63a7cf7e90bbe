"""Embeddings that were trained elsewhere, one for each period."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError
from pyembed.bias.question import Question, Request, vectors_of
from pyembed.bias.scoring import most_tied
from pyembed.bias.wordlists import SPELLING_ADVICE, why_no_vector
from pyembed.diachronic.controls import control_lists
from pyembed.diachronic.results import PERIOD_COLUMNS, TOP_WORDS, Fit, Series, question_over_time
from pyembed.text.spans import in_order_of_time, label_of, span_in
from pyembed.vectors.embedding import Embedding, require_embedding


def are_embeddings(source: Any) -> bool:
    return isinstance(source, Mapping) and any(isinstance(x, Embedding) for x in source.values())


def by_period(keyed: Any) -> dict[Any, Embedding]:
    """Check a dict of embeddings, and put it in order of time."""
    if not are_embeddings(keyed):
        raise InputError("Expected embeddings named by period, as `train_periods` gives them.")
    return {_label(key): require_embedding(keyed[key]) for key in in_order_of_time(keyed)}


def refuse_training(**given: bool) -> None:
    for name in filter(given.get, given):
        raise InputError(f"These embeddings are already trained, so leave out `{name}`.")


def ready_series(keyed: Any, request: Request, common_words: bool) -> tuple[Question, Series]:
    embeddings = by_period(keyed)
    ordered = list(embeddings.values())
    known_in = {period: partial(has_vector, embedding) for period, embedding in embeddings.items()}
    question = question_over_time(
        request, ordered, known_in, common_words, "no vector", SPELLING_ADVICE
    )
    unknown = math.nan
    rows = [(key, *(span_in(key) or [unknown] * 2), *[unknown] * 4) for key in embeddings]
    counts = [{word: count_of(each, word) for word in question.words} for each in ordered]
    controls = _controls(question, ordered[0], ordered[-1])
    wanted = {*question.words, *(word for words in controls for word in words)}
    fits = [Fit(vectors_of(x, wanted), {}, most_tied(x, question, TOP_WORDS)) for x in ordered]
    periods = pd.DataFrame(rows, columns=PERIOD_COLUMNS)
    return question, Series(None, periods, counts, controls, fits, [[] for _ in fits])


def _controls(question: Question, first: Embedding, last: Embedding) -> list[list[str]]:
    if first.counts is None or last.counts is None:
        return []
    words = shared_words(first, last)
    counts = np.array([[count_of(end, word) for word in words] for end in (first, last)], np.int64)
    return control_lists(question, words, counts, least=1)


def shared_words(one: Embedding, other: Embedding) -> list[str]:
    """The words that both have a vector for. A row of zeros is none."""
    theirs = {other.words[row] for row in np.flatnonzero(other._lengths)}
    return [one.words[row] for row in np.flatnonzero(one._lengths) if one.words[row] in theirs]


def has_vector(embedding: Embedding, word: str) -> bool:
    return why_no_vector(embedding, word) is None


def count_of(embedding: Embedding, word: str) -> float:
    if embedding.counts is None:
        return math.nan
    row = embedding._find(word)
    return 0 if row is None else int(embedding.counts[row])


def _label(key: Any) -> Any:
    span = span_in(key)
    return label_of(span) if span and isinstance(key, tuple) else key
