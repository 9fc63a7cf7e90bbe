"""Choosing the words that a study counts, and scoring them in one embedding."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError, listing
from pyembed.bias.measures import score_words
from pyembed.bias.wordlists import Dropped, Lists, Speller, spelled_lists, usable_lists
from pyembed.vectors.embedding import Embedding

Scores = NDArray[np.float64]
PERIOD_COLUMNS = ["period", "first", "last", "n_documents", "n_tokens", "budget"]


@dataclass(frozen=True)
class Question:
    """The word lists as given and as used, and the measure that compares them."""

    measure: str
    given: Lists
    used: Lists
    dropped: list[Dropped]

    @cached_property
    def targets(self) -> Lists:
        return {name: words for name, words in self.used.items() if name not in ("a", "b")}

    @cached_property
    def target_words(self) -> list[str]:
        return list(dict.fromkeys(word for words in self.targets.values() for word in words))

    def scores(self, embedding: Embedding, known: Collection[str]) -> Scores:
        """Score `target_words`, giving NaN where a word or a whole group is not `known`."""
        scores = np.full(len(self.target_words), np.nan)
        lists = self.target_words, self.used["a"], self.used["b"]
        targets, a, b = ([word for word in words if word in known] for words in lists)
        if targets and a and b:
            present = [word in known for word in self.target_words]
            scores[present] = score_words(embedding, self.measure, targets, a, b)
        return scores


@dataclass(frozen=True)
class Request:
    """The word lists as typed, before any vocabulary is known."""

    typed: Mapping[str, Any]
    measure: str
    common_words: bool

    def question(
        self,
        vocabularies: Sequence[Collection[str]],
        known_in: Mapping[Any, Callable[[str], bool]],
        lack: str,
        advice: str,
    ) -> Question:
        """Keep the words known in every period or, without `common_words`, in any.

        `lack` says why a period has no vector for a word.
        """
        speller = Speller(vocabularies)
        given = spelled_lists(self.typed, speller)
        gaps = {
            word: [period for period, knows in known_in.items() if not knows(word)]
            for words in given.values()
            for word in words
        }

        def why_not(word: str) -> str | None:
            if len(gaps[word]) == len(known_in):
                return f"{lack} in every period"
            if gaps[word] and self.common_words:
                return f"{lack} in {listing(gaps[word], 100)}"
            return None

        used, dropped = usable_lists(given, why_not, speller, advice)
        for name, words in used.items():
            for period in known_in:
                if all(period in gaps[word] for word in words):
                    raise InputError(f"No word of the list `{name}` is left in {period}. {advice}")
            dropped += [
                Dropped(word, name, f"{lack} in {listing(gaps[word], 100)}; used elsewhere")
                for word in words
                if gaps[word]
            ]
        return Question(self.measure, given, used, dropped)


class Scored(NamedTuple):
    question: Question
    periods: pd.DataFrame
    scores: Scores  # by period, replicate and target word
    counts: Sequence[Sequence[float]]  # by period and target word
