"""Embeddings that were trained elsewhere, one for each period."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed.bias.wordlists import SPELLING_ADVICE, why_no_vector
from pyembed.corpus.spans import Span, in_order_of_time, label_of, span_in
from pyembed.corpus.vocabulary import Documents
from pyembed.study.cells import PERIOD_COLUMNS, Division
from pyembed.study.resampling import Purpose
from pyembed.study.separate import FIT_COLUMNS
from pyembed.vectors.embedding import Embedding, require_embedding
from pyembed.wordlists.patterns import Speller


class Ready:
    """They are scored like `SeparateFits` with one fit a period."""

    advice, corpus = SPELLING_ADVICE, None

    def __init__(self, keyed: Any) -> None:
        embeddings = by_period(keyed)
        self._embeddings, unknown = list(embeddings.values()), math.nan
        rows = [
            (key, *(_span_of(key, embedding) or [unknown] * 2), *[unknown] * 4)
            for key, embedding in embeddings.items()
        ]
        self.periods = pd.DataFrame(rows, columns=PERIOD_COLUMNS)
        self.settings: dict[str, Any] = {"interval": None, "replicates": 0, "seed": 1}
        self.resampled = "nothing"
        self.documents: list[Documents] = []
        self.speller = Speller(self._embeddings)
        self.strata, self.has_text = np.arange(len(rows)), np.ones(len(rows), bool)
        fits = [
            (int(Purpose.WHOLE), cell, 0, 0, len(x), x.dim)
            for cell, x in enumerate(self._embeddings)
        ]
        self.table = pd.DataFrame(fits, columns=FIT_COLUMNS)

    def divided(self, division: Division) -> Ready:
        refuse_training(division.given, is_study=False)
        return self

    def counts_of(self, words: Sequence[str]) -> NDArray[Any]:
        return np.array([[count_of(each, word) for word in words] for each in self._embeddings])

    def has(self, words: Sequence[str]) -> NDArray[np.bool_]:
        return np.array([[has_vector(x, word) for word in words] for x in self._embeddings], bool)

    def lack(self, word: str, cells: NDArray[np.int64]) -> str:
        return "no vector"

    def candidates(self) -> list[str]:
        first, last = self._embeddings[0], self._embeddings[-1]
        if first.counts is None or last.counts is None:
            return []
        in_all = [set(shared_words(first, other)) for other in self._embeddings[1:]]
        return [word for word in shared_words(first, last) if all(word in own for own in in_all)]

    def reader(self, words: Sequence[str]) -> Callable[[int], tuple[NDArray[np.bool_], Any]]:
        def read(fit: int) -> tuple[NDArray[np.bool_], Any]:
            embedding = self._embeddings[fit]
            has = [has_vector(embedding, word) for word in words]
            return np.array(has, bool), embedding[
                [x for x, own in zip(words, has, strict=True) if own]
            ]

        return read

    def embedding(self, fit: int) -> Embedding:
        return self._embeddings[fit]

    def fits_of(self, cell: int, purpose: Purpose) -> list[int]:
        return [cell] if purpose == Purpose.WHOLE else []


def are_embeddings(source: Any) -> bool:
    return isinstance(source, Mapping) and any(isinstance(x, Embedding) for x in source.values())


def by_period(keyed: Any) -> dict[Any, Embedding]:
    """Check a dict of embeddings, and put it in order of time."""
    if not are_embeddings(keyed):
        raise InputError(
            "Expected a study, or embeddings named by period, as `train_periods` gives them."
        )
    return {_label(key): require_embedding(keyed[key]) for key in in_order_of_time(keyed)}


def refuse_training(options: Mapping[str, Any], is_study: bool) -> None:
    """`options` are None unless they were given."""
    for name in (name for name, value in options.items() if value is not None):
        if is_study:
            raise InputError(
                f"This study is already trained, so leave out `{name}`. To change that, give it "
                "to `train_study`."
            )
        raise InputError(f"These embeddings are already trained, so leave out `{name}`.")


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


def _span_of(key: Any, embedding: Embedding) -> Span | None:
    """A key such as 1950 is one year, unless the embedding says that it starts a longer period."""
    named, own = span_in(key), span_in(embedding.settings.get("period", ""))
    return own if named and own and named[0] == named[1] == own[0] else named
