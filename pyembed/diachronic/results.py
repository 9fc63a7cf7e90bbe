"""What a study keeps of its fits, until the tables are made."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from pyembed._errors import InputError, listing
from pyembed.bias.question import Question, Request, Vectors
from pyembed.bias.wordlists import USED_ELSEWHERE, Dropped, Speller

PERIOD_COLUMNS = ["period", "first", "last", "n_documents", "n_tokens", "budget", "n_units"]
TOP_WORDS = 10


@dataclass(frozen=True)
class Fit:
    """The vectors of the words in question, and what needs the whole embedding to find."""

    vectors: Vectors
    neighbours: Mapping[str, set[str]] = field(default_factory=dict)
    top_words: Sequence[tuple[str, int, str, float]] = ()


@dataclass
class Series:
    """The periods of the whole corpus, or of one value of `by`."""

    label: str | None
    periods: pd.DataFrame
    counts: list[dict[str, float]]  # by period
    controls: list[list[str]]  # each has a word of like frequency for every target word
    fits: list[Fit] = field(default_factory=list)  # by period
    replicates: list[list[Fit]] = field(default_factory=list)
    # The rest concern the first and the last period.
    cuts: list[Fit] = field(default_factory=list)  # of the larger, at the size of the smaller
    shuffles: list[tuple[Fit, Fit]] = field(default_factory=list)
    reseeded: list[Fit] = field(default_factory=list)

    @property
    def larger_end(self) -> int:
        return 0 if self.periods.n_tokens.iloc[0] > self.periods.n_tokens.iloc[-1] else -1


def question_over_time(
    request: Request,
    vocabularies: Sequence[Collection[str]],
    known_in: Mapping[Any, Callable[[str], bool]],
    common_words: bool,
    lack: str,
    advice: str,
) -> Question:
    """Keep the words known in every period or, without `common_words`, in any.

    `lack` says why a period has no vector for a word.
    """

    def gaps(word: str) -> list[Any]:
        return [period for period, knows in known_in.items() if not knows(word)]

    def why_not(word: str) -> str | None:
        if len(gaps(word)) == len(known_in):
            return f"{lack} in every period"
        return f"{lack} in {listing(gaps(word), 100)}" if gaps(word) and common_words else None

    question = request.question(Speller(vocabularies), why_not, advice)
    dropped = list(question.dropped)
    for name, words in (question.targets | question.groups).items():
        for period, knows in known_in.items():
            if not any(map(knows, words)):
                raise InputError(f"No word of the list `{name}` is left in {period}. {advice}")
        dropped += [
            Dropped(word, name, f"{lack} in {listing(gaps(word), 100)}{USED_ELSEWHERE}")
            for word in words
            if gaps(word)
        ]
    return replace(question, dropped=dropped)
