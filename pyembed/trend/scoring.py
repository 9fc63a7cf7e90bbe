"""Matching word lists to a study, and scoring them in each of its fits."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import flag
from pyembed._errors import InputError, listing
from pyembed._parallel import one_blas_thread, progress_bar
from pyembed.bias.intervals import Values, known_mean
from pyembed.bias.question import Question, Request
from pyembed.bias.scoring import TOP_COLUMNS, most_tied
from pyembed.bias.wordlists import USED_ELSEWHERE, Dropped
from pyembed.study.periods import period_name
from pyembed.study.precomputed import Trained
from pyembed.study.resampling import Purpose
from pyembed.trend.checks import WELL_ATTESTED
from pyembed.trend.controls import control_lists
from pyembed.trend.pooling import Terms
from pyembed.trend.scores import Scores
from pyembed.vectors.embedding import Embedding, unit_rows
from pyembed.wordlists.patterns import Speller

Flags = NDArray[np.bool_]

_TOP_WORDS = _NEIGHBOURS = 10
_HALVES_A_CHECK = 4  # the fits in which each group word is left out
_BATCH = 256


def common_words_rule(value: Any) -> bool | str:
    if isinstance(value, str) and value != "within":
        raise InputError(f"`common_words` must be true, false or 'within', not {value!r}.")
    return value if isinstance(value, str) else flag(value, "common_words")


def _subgroups(trained: Trained) -> NDArray[np.int64]:
    periods = trained.periods
    return pd.factorize(periods.by)[0] if "by" in periods else np.zeros(len(periods), np.int64)


def used_words(trained: Trained, has: Flags, common_words: bool | str) -> Flags:
    """Cell, word -> whether it counts there, given whether it `has` a vector."""
    if common_words is False:
        return has
    is_lacking, used = ~has & trained._is_trained[:, None], has.copy()
    together = _subgroups(trained) if common_words == "within" else np.zeros(len(has), np.int64)
    for number in np.unique(together):
        used[together == number] &= ~is_lacking[together == number].any(axis=0)
    return used


def question_for(trained: Trained, request: Request, common_words: bool | str) -> Question:
    words = [term for item in request.words for term in trained._speller.terms(item)]
    has = dict(zip(words, Terms(trained, words).has().T, strict=True))
    return question_from(trained, request, common_words, trained._speller, has, trained._lack, {})


def question_from(
    trained: Trained,
    request: Request,
    common_words: bool | str,
    speller: Speller,
    has: Mapping[str, Flags],
    why_lacking: Callable[[str, NDArray[np.int64]], str],
    timeless: Mapping[str, str | None],
) -> Question:
    """Keep the words that count in some period, and say why any does not count in all.

    `has` says which cells have each word. Those that are `timeless` serve in all cells or, for the
    reason given, in none.
    """
    periods, is_trained = trained.periods, trained._is_trained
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

    advice = trained._advice
    if "by" in periods and common_words is True:
        advice += " To keep words that only some subgroups have, set `common_words` to 'within'."
    question = request.question(speller, why_not, advice)
    dropped = list(question.dropped)
    for name, own in (question.targets | question.groups).items():
        is_emptied = is_trained & ~np.any([is_used[word] for word in own], axis=0)
        if is_emptied.any() and "by" not in periods:
            raise InputError(
                f"No word of the list `{name}` is left in {names[is_emptied][0]}. {advice}"
            )
        partial = [word for word in own if not is_used[word][is_trained].all()]
        dropped += [Dropped(word, name, lack(word) + USED_ELSEWHERE) for word in partial]
    return replace(question, dropped=dropped)


class _Rows(NamedTuple):
    """What one fit has of the words in question."""

    known: Flags  # for each column
    columns: Values  # the vectors of those that are known
    groups: dict[str, Any]

    def scores(self, question: Question, without: Sequence[str] = ()) -> list[Values]:
        groups = {word: vector for word, vector in self.groups.items() if word not in without}
        return [
            question.scores_of_rows(self.known, self.columns, groups, x) for x in question.sides
        ]


def score(trained: Trained, question: Question, common_words: bool | str, progress: bool) -> Scores:
    targets, group_words = question.target_words, question.group_words
    controls = control_lists(trained, question)
    columns = list(dict.fromkeys([*targets, *(word for words in controls for word in words)]))
    words = [*columns, *group_words]
    terms = Terms(trained, words)
    used, read = used_words(trained, terms.has(), common_words), terms.reader()
    fits = trained._fits[["purpose", "cell", "number", "cut_to"]].to_numpy(np.int64)

    def rows_of(fit: int) -> _Rows:
        has, vectors = read(fit)
        is_used = used[fits[fit, 1]]
        known, vectors = has & is_used, vectors[is_used[has]]
        n_known = int(known[: len(columns)].sum())
        present = [x for x, own in zip(group_words, known[len(columns) :], strict=True) if own]
        groups = dict(zip(present, vectors[n_known:], strict=True))
        return _Rows(known[: len(columns)], question.prepared(vectors[:n_known]), groups)

    with progress_bar("Scoring", "fits", progress, items=range(len(fits))) as bar:
        values = _stacked([rows_of(fit).scores(question) for fit in bar])
    listed = np.r_[: len(targets), len(columns) : len(words)]
    counts = np.where(used[:, listed], terms.counts()[:, listed], np.nan)
    return Scores.of_columns(
        question,
        columns,
        controls,
        strata=np.asarray(trained._strata, np.int64),
        fits=fits,
        values=values,
        without_group_word=_without_group_words(
            trained, question, rows_of, values, counts, progress
        ),
        counts=counts,
        neighbours_kept=_neighbours_kept(trained, targets),
    )


def _stacked(by_fit: list[list[Values]], n_parts: int = 1) -> Values:
    """Side, fit, column, part. Where a fit has no scores, its one NaN stands for every part."""
    n_parts = max(n_parts, *(scores.shape[1] for sides in by_fit for scores in sides))
    full = [[np.broadcast_to(x, (len(x), n_parts)) for x in sides] for sides in by_fit]
    return np.ascontiguousarray(np.swapaxes(full, 0, 1))


def _without_group_words(
    trained: Trained,
    question: Question,
    rows_of: Callable[[int], _Rows],
    values: Values,
    counts: Values,
    progress: bool,
) -> NDArray[np.float32]:
    words, subgroups = question.group_words, _subgroups(trained)
    n_sides, _, n_columns, n_parts = values.shape
    shifts = np.full((n_sides, len(words) + 1, len(counts), n_columns, n_parts), np.nan, np.float32)
    is_rare = counts[:, -len(words) :] < WELL_ATTESTED
    with progress_bar("Checking", "periods", progress, items=range(len(counts))) as bar:
        for cell in bar:
            fits = trained._fits_of(cell, Purpose.WHOLE)
            if trained.settings["interval"] == "halves":
                fits = trained._fits_of(cell, Purpose.REPLICATE)[:_HALVES_A_CHECK] or fits
            if not fits:
                continue
            rows = list(map(rows_of, fits))
            rare = np.array(words, object)[is_rare[subgroups == subgroups[cell]].any(axis=0)]
            for number, left_out in enumerate([*([word] for word in words), list(rare)]):
                scores = _stacked([each.scores(question, left_out) for each in rows], n_parts)
                shifts[:, number, cell] = known_mean(scores - values[:, fits], 1)
    return shifts


def _neighbours_kept(trained: Trained, targets: list[str]) -> Values:
    shares = np.full((len(trained.periods), len(targets)), np.nan)
    for cell in range(len(shares)):
        fits = trained._fits_of(cell, Purpose.WHOLE) + trained._fits_of(cell, Purpose.RESEED)
        if len(fits) == 2:
            one, other = (_neighbours(trained._embedding(fit), targets) for fit in fits)
            for column, word in enumerate(targets):
                if one.get(word) and word in other:
                    shares[cell, column] = len(one[word] & other[word]) / len(one[word])
    return shares


def _neighbours(embedding: Embedding, words: list[str]) -> dict[str, set[str]]:
    units, n = unit_rows(embedding.vectors), min(_NEIGHBOURS, len(embedding) - 1)
    rows, found = [embedding._rows[word] for word in words if word in embedding._rows], {}
    for first in range(0, len(rows), _BATCH):
        own = rows[first : first + _BATCH]
        with one_blas_thread():
            distances = -units[own] @ units.T
        distances[np.arange(len(own)), own] = np.inf
        for row, nearest in zip(own, np.argpartition(distances, n)[:, :n].tolist(), strict=True):
            found[embedding.words[row]] = {embedding.words[x] for x in nearest}
    return found


def top_words(trained: Trained, question: Question) -> pd.DataFrame:
    keys = [name for name in ("by", "period") if name in trained.periods]
    rows = [
        (*key, *row)
        for cell, key in enumerate(trained.periods[keys].itertuples(index=False))
        for fit in trained._fits_of(cell, Purpose.WHOLE)
        for row in most_tied(trained._embedding(fit), question, _TOP_WORDS)
    ]
    return pd.DataFrame(rows, columns=[*keys, *TOP_COLUMNS]).dropna(
        subset="score", ignore_index=True
    )
