"""Matching word lists to the cells of a study."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import flag
from pyembed._errors import InputError, listing
from pyembed.bias.question import Question, Request
from pyembed.bias.wordlists import USED_ELSEWHERE, Dropped
from pyembed.study.periods import period_name
from pyembed.study.tally import Counted, Flags
from pyembed.trend.pooling import Terms
from pyembed.trend.scores import Integers
from pyembed.wordlists.patterns import Speller


def common_words_rule(value: Any) -> bool | str | None:
    if isinstance(value, str) and value != "within":
        raise InputError(f"`common_words` must be true, false or 'within', not {value!r}.")
    return value if value is None or isinstance(value, str) else flag(value, "common_words")


def subgroup_numbers(trained: Counted) -> Integers:
    periods = trained.periods
    return pd.factorize(periods.by)[0] if "by" in periods else np.zeros(len(periods), np.int64)


def used_words(trained: Counted, has: Flags, common_words: bool | str) -> Flags:
    """Cell, word -> whether it counts there, given whether it `has` a vector."""
    if common_words is False:
        return has
    is_lacking, used = ~has & trained.has_text[:, None], has.copy()
    together = (
        subgroup_numbers(trained) if common_words == "within" else np.zeros(len(has), np.int64)
    )
    for number in np.unique(together):
        used[together == number] &= ~is_lacking[together == number].any(axis=0)
    return used


def question_for(trained: Counted, request: Request, common_words: bool | str) -> Question:
    words = [term for item in request.words for term in trained.speller.terms(item)]
    has = dict(zip(words, Terms(trained, words).has().T, strict=True))
    return question_from(trained, request, common_words, trained.speller, has, trained.lack, {})


def question_from(
    trained: Counted,
    request: Request,
    common_words: bool | str,
    speller: Speller,
    has: Mapping[str, Flags],
    why_lacking: Callable[[str, Integers], str],
    timeless: Mapping[str, str | None],
) -> Question:
    """Keep the words that count in some period, and say why any does not count in all.

    `has` says which cells have each word. Those that are `timeless` serve in all cells or, for the
    reason given, in none.
    """
    periods, is_trained = trained.periods, trained.has_text
    subgroups = periods.by if "by" in periods else [None] * len(periods)
    names = np.array(list(map(period_name, periods.period, subgroups)), object)
    used = used_words(trained, np.column_stack(list(has.values())), common_words)
    is_used = {word: is_trained & (reason is None) for word, reason in timeless.items()}
    is_used |= dict(zip(has, used.T, strict=True))

    def lack(word: str) -> str:
        if reason := timeless.get(word):
            return reason
        gaps = np.flatnonzero(is_trained & ~has[word])
        places = listing(names[gaps], 100) if has[word].any() else "every period"
        return f"{why_lacking(word, gaps)} in {places}"

    def why_not(word: str) -> str | None:
        return None if is_used[word].any() and not timeless.get(word) else lack(word)

    advice = trained.advice
    if "by" in periods and common_words is True:
        advice += " To keep words that only some subgroups have, set `common_words` to 'within'."
    question = request.question(speller, why_not, advice)
    dropped = list(question.dropped)
    for name, own in (question.targets | question.groups).items():
        partial = [word for word in own if not is_used[word][is_trained].all()]
        dropped += [Dropped(word, name, lack(word) + USED_ELSEWHERE) for word in partial]
    return replace(question, dropped=dropped)
