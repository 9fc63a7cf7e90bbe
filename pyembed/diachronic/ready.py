"""Scoring embeddings that were trained elsewhere, one for each period."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pyembed.bias.wordlists import why_no_vector
from pyembed.diachronic.periods import in_order_of_time, label_of, span_in
from pyembed.diachronic.scoring import PERIOD_COLUMNS, Request, Scored
from pyembed.vectors.embedding import Embedding, require_embedding


def score_embeddings(keyed: Mapping[Any, Any], request: Request) -> Scored:
    embeddings = {_label(key): require_embedding(keyed[key]) for key in in_order_of_time(keyed)}
    question = request.question(
        list(embeddings.values()),
        {period: partial(_has_vector, embedding) for period, embedding in embeddings.items()},
        lack="no vector",
        advice="Check the spelling, or choose commoner words.",
    )
    words = [word for listed in question.used.values() for word in listed]
    scores, counts = [], []
    for embedding in embeddings.values():
        known = {word for word in words if _has_vector(embedding, word)}
        scores.append([question.scores(embedding, known)])
        counts.append([_count(embedding, word) for word in question.target_words])
    unknown = math.nan
    rows = [(key, *(span_in(key) or [unknown] * 2), *[unknown] * 3) for key in embeddings]
    return Scored(question, pd.DataFrame(rows, columns=PERIOD_COLUMNS), np.array(scores), counts)


def _label(key: Any) -> Any:
    span = span_in(key)
    return label_of(span) if span and isinstance(key, tuple) else key


def _has_vector(embedding: Embedding, word: str) -> bool:
    return why_no_vector(embedding, word) is None


def _count(embedding: Embedding, word: str) -> float:
    row = embedding._find(word)
    return math.nan if embedding.counts is None or row is None else int(embedding.counts[row])
