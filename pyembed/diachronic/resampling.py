"""Training each period on its own documents, and again on resamples of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError, counted, listing, quoted, warn
from pyembed._parallel import Advance, progress_bar, run_tasks
from pyembed.diachronic.design import Design
from pyembed.diachronic.periods import Period, split_into_periods
from pyembed.diachronic.scoring import PERIOD_COLUMNS, Question, Request, Scored, Scores
from pyembed.text.corpus import Corpus
from pyembed.text.vocabulary import Text, Vocabulary, word_counts
from pyembed.text.years import LAST_YEAR

_FEW_DOCUMENTS = 10
_UNEVEN_SIZES = 10


def train_and_score(
    corpus: Corpus, spans: Any, request: Request, design: Design, workers: int, progress: bool
) -> Scored:
    periods = split_into_periods(corpus, spans)
    counts = [word_counts(corpus, period.documents) for period in periods]
    ids = {word: place for place, word in enumerate(corpus.words)}
    least = design.model.min_count

    def is_frequent(seen: NDArray[np.int64], word: str) -> bool:
        return word in ids and bool(seen[ids[word]] >= least)

    question = request.question(
        [ids],
        {p.label: partial(is_frequent, seen) for p, seen in zip(periods, counts, strict=True)},
        lack=f"seen fewer than {least} times" if least > 1 else "not seen",
        advice="Choose commoner words, widen `periods` or lower `min_count`.",
    )
    sizes = [int(seen.sum()) for seen in counts]
    budgets = design.budgets(sizes)
    _warn_of_weak_periods(periods, sizes, design.replicates)
    list_ids = {word: ids[word] for words in question.used.values() for word in words}
    fits = _Fits(corpus, design, question, list_ids)
    tasks, rows = [], []
    for period, seen, size, budget in zip(periods, counts, sizes, budgets, strict=True):
        fit = partial(fits.score, period, Vocabulary.of(seen, least), budget)
        tasks += [partial(fit, replicate) for replicate in range(design.replicates + 1)]
        rows.append((period.label, *period.span, len(period.documents), size, budget))
    total = sum(budgets) * (design.replicates + 1)
    with progress_bar(f"Training {counted(len(tasks), 'model')}", "tokens", progress, total) as bar:
        results = run_tasks(tasks, workers, bar.update)
    scores = np.reshape(results, (len(periods), design.replicates + 1, -1))
    _warn_of_gaps(periods, question, scores)
    target_counts = [[int(seen[ids[word]]) for word in question.target_words] for seen in counts]
    return Scored(question, pd.DataFrame(rows, columns=PERIOD_COLUMNS), scores, target_counts)


@dataclass(frozen=True)
class _Fits:
    corpus: Corpus
    design: Design
    question: Question
    list_ids: Mapping[str, int]  # each list word's place in the corpus's words

    def score(
        self, period: Period, words: Vocabulary, budget: int, replicate: int, advance: Advance
    ) -> Scores:
        """Train and score one model. Replicate 0 is the period as it is."""
        # Keyed by the years, so that neither the workers nor the other periods change a fit.
        key = (period.span[0] + 2 * LAST_YEAR, period.span[1] + 2 * LAST_YEAR, replicate)
        random = np.random.default_rng(np.random.SeedSequence(self.design.seed, spawn_key=key))
        documents = period.documents
        if replicate:
            documents = np.sort(random.choice(documents, len(documents)))
        # `min_count` is not applied again, or the words near it would come and go.
        counts = word_counts(self.corpus, documents)
        ids = words.ids[counts[words.ids] > 0]
        known = {word for word, place in self.list_ids.items() if place in ids}
        if not known:
            advance(budget)
            return np.full(len(self.question.target_words), np.nan)
        text = Text(self.corpus, documents, Vocabulary(ids, counts[ids]))
        try:
            embedding = self.design.model.fit(text, budget, random, advance)
        except InputError as error:
            raise InputError(f"Period {period.label}: {error}") from None
        zeros = sorted(word for word in known if not embedding[word].any())
        if zeros and not replicate:
            raise InputError(
                f"Period {period.label}: the weighted matrix is empty for {quoted(zeros)}, as "
                "under tfidf for a word in every document. Change `weighting`, or leave them out."
            )
        return self.question.scores(embedding, known.difference(zeros))


def _warn_of_weak_periods(periods: Sequence[Period], sizes: Sequence[int], replicates: int) -> None:
    few = [
        f"{period.label} ({len(period.documents)})"
        for period in periods
        if len(period.documents) < _FEW_DOCUMENTS
    ]
    if few and replicates:
        warn(
            f"There are fewer than {_FEW_DOCUMENTS} documents in {listing(few)}. Intervals there "
            "miss much of the variation between documents, and are too narrow. Widen `periods`."
        )
    if max(sizes) > _UNEVEN_SIZES * min(sizes):
        small, large = periods[int(np.argmin(sizes))], periods[int(np.argmax(sizes))]
        warn(
            f"{small.label} has {min(sizes):,} tokens and {large.label} has {max(sizes):,}. Size "
            "alone can move a score, so choose `periods` that hold more even amounts of text."
        )


def _warn_of_gaps(periods: Sequence[Period], question: Question, scores: Scores) -> None:
    """Say where a word, or a whole group, lies in so few documents that resamples often lack it."""
    lost = (np.isnan(scores[:, 1:]) & ~np.isnan(scores[:, :1])).sum(axis=1)
    places = [
        f"{question.target_words[word]!r} in {periods[period].label}"
        for period, word in np.argwhere(lost > (scores.shape[1] - 1) / 5)
    ]
    if places:
        warn(
            f"Over a fifth of the resamples give no score for {listing(places, 5)}: the word, or a "
            "whole group, occurs in very few documents. Those intervals rest on the other "
            "resamples and may be too narrow."
        )
