"""Which words changed their meaning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import one_of, strings, whole_number
from pyembed._errors import InputError, counted, quoted, warn
from pyembed._files import PathLike
from pyembed._models import Model
from pyembed._parallel import Advance, one_blas_thread
from pyembed.bias.formulas import Matrix
from pyembed.bias.intervals import Estimate
from pyembed.bias.wordlists import Speller
from pyembed.diachronic.alignment import rotation
from pyembed.diachronic.design import Design
from pyembed.diachronic.periods import split_into_periods
from pyembed.diachronic.ready import (
    are_embeddings,
    by_period,
    count_of,
    refuse_training,
    shared_words,
)
from pyembed.diachronic.trainer import Trainer
from pyembed.jobs.workforce import Workforce
from pyembed.text.convert import as_corpus
from pyembed.text.vocabulary import Text
from pyembed.vectors.embedding import Embedding, unit_rows

_MIN_COUNT = 20  # rarer words move so far by chance that nothing stands out
_BATCH = 256


def semantic_change(
    corpus: Any,
    periods: int | Sequence[Sequence[int]] = 20,
    *,
    measure: str = "cosine",
    k: int = 25,
    words: Iterable[str] | None = None,
    shuffles: int = 10,
    model: str = "skipgram",
    budget: int | None = None,
    epochs: int | None = None,
    seed: int = 1,
    workers: Any = None,
    cache: PathLike | None = None,
    progress: bool = True,
    **training: Any,
) -> pd.DataFrame:
    """Rank words by how far they move from the first period to the last.

    Rare words move far by chance. So the documents are also dealt to the two periods at random,
    and a word is ranked by how much further it moves than it does then (Dubossarsky et al. 2017).

    Parameters
    ----------
    corpus : dated texts, or dict of Embedding by period
        Ready embeddings have no text to shuffle, so they are ranked by `change` alone.
    measure : {"cosine", "neighbours"}
        One minus the cosine of a word's two vectors after alignment; or the share of its `k`
        nearest words that changed, among the words of both periods.
    words : list of str, optional
        By default, all that both periods have.
    shuffles : int
        How often the dates are shuffled. Each trains two more models.

    The other arguments are those of `bias_over_time`, but `min_count` is 20 by default.

    Returns
    -------
    DataFrame
        Columns word, change, expected (the mean change with shuffled dates), excess, p_value
        (one-sided, and not adjusted for the number of words), count_first and count_last.
    """
    distance = _Distance(one_of(measure, "measure", ("cosine", "neighbours")), whole_number(k, "k"))
    if (shuffles := whole_number(shuffles, "shuffles", least=0, most=10_000)) == 1:
        raise InputError("`shuffles` must be 0 or at least 2.")
    with Workforce(workers, cache, progress) as workforce:
        if are_embeddings(corpus):
            given = {"periods": not np.array_equal(periods, 20), "model": model != "skipgram"}
            given |= {"budget": budget is not None, "epochs": epochs is not None}
            given |= {"shuffles": shuffles not in (0, 10), "cache": cache is not None}
            refuse_training(**given, **dict.fromkeys(training, True))
            trainer, ends = None, _ends(list(by_period(corpus).values()))
        else:
            options = {"min_count": _MIN_COUNT, **training}
            design = Design(Model.of(model, options), budget, epochs, True, seed)
            corpus = as_corpus(corpus, progress=progress)
            split = split_into_periods(corpus, periods)
            trainer = Trainer(corpus, _ends(split), design, workforce)
            ends = trainer.embeddings()
        shared, run = shared_words(*ends), workforce.run
        rows = _rows_of(words, shared)
        work = partial(distance.between, [unit_rows(end[shared]) for end in ends], rows)
        table = pd.DataFrame({"word": [shared[row] for row in rows]})
        table["change"] = run([work], "Comparing", "words", len(rows))[0]
        null = np.full((1, len(rows)), np.nan)
        if trainer is not None and shuffles:
            ids = np.flatnonzero(pd.Index(corpus.words).isin(shared)).tolist()
            samples, keep = trainer.sampler().shuffles(split, shuffles), _KeepRows(shared)
            fits = trainer.train([trainer.job(x, keep=keep, wanted=ids) for x in samples])
            pairs = (fits[at : at + 2] for at in range(0, len(fits), 2))
            tasks = [partial(distance.between, pair, rows) for pair in pairs]
            null = np.array(run(tasks, "Comparing", "words", len(rows) * shuffles))
    table = _against(table, pd.DataFrame(null))
    for name, end in zip(("count_first", "count_last"), ends, strict=True):
        table[name] = [count_of(end, word) for word in table.word]
    return table.sort_values(["excess", "change"], ascending=False, ignore_index=True)


def _ends(periods: list[Any]) -> list[Any]:
    if len(periods) < 2:
        raise InputError("A change needs two periods, but there is one. Narrow `periods`.")
    return [periods[0], periods[-1]]


def _rows_of(words: Iterable[str] | None, shared: list[str]) -> NDArray[np.int64]:
    place = {word: row for row, word in enumerate(shared)}
    asked = list(
        dict.fromkeys(map(Speller([place]), shared if words is None else strings(words, "words")))
    )
    absent = [word for word in asked if word not in place]
    if len(absent) == len(asked):
        raise InputError("None of the words has a vector in both periods. Lower `min_count`.")
    if absent:
        warn(f"Left out {quoted(absent)}: no vector in the first or the last period.")
    return np.array([place[word] for word in asked if word in place])


@dataclass(frozen=True)
class _KeepRows:
    words: list[str]

    def __call__(self, text: Text, embedding: Embedding) -> NDArray[np.float32]:
        known = [word in embedding for word in self.words]
        rows = np.zeros((len(self.words), embedding.dim), np.float32)
        rows[known] = unit_rows(embedding[[word for word in self.words if word in embedding]])
        return rows


@dataclass(frozen=True)
class _Distance:
    measure: str
    k: int

    def between(self, ends: Sequence[Any], rows: NDArray[np.int64], advance: Advance) -> Matrix:
        """Each end has a unit row for every shared word, or zeros where a shuffle lost it."""
        known = np.asarray(ends[0].any(axis=1) & ends[1].any(axis=1))
        first, last = (end[known].astype(np.float64) for end in ends)
        places = np.maximum(np.cumsum(known)[rows] - 1, 0)
        if self.measure == "cosine":
            with one_blas_thread():
                found = 1 - (last[places] @ rotation(last, first) * first[places]).sum(axis=1)
            advance(len(rows))
        else:
            found = self._lost_neighbours(first, last, places, advance)
        return np.where(known[rows], found, np.nan)

    def _lost_neighbours(
        self, first: Matrix, last: Matrix, rows: NDArray[np.int64], advance: Advance
    ) -> Matrix:
        if self.k >= len(first) - 1:
            raise InputError(f"The periods share only {counted(len(first), 'word')}. Lower `k`.")
        lost = []
        for start in range(0, len(rows), _BATCH):
            own = rows[start : start + _BATCH]
            both = np.sort(np.hstack([self._nearest(end, own) for end in (first, last)]))
            lost.append(1 - (np.diff(both) == 0).sum(axis=1) / self.k)
            advance(len(own))
        return np.concatenate(lost)

    def _nearest(self, vectors: Matrix, rows: NDArray[np.int64]) -> NDArray[np.intp]:
        with one_blas_thread():
            distances = -vectors[rows] @ vectors.T
        distances[np.arange(len(rows)), rows] = np.inf
        return np.argpartition(distances, self.k)[:, : self.k]


def _against(table: pd.DataFrame, null: pd.DataFrame) -> pd.DataFrame:
    excess = table.change - null.mean()
    estimates = map(Estimate.beyond, table.change, null.mean(), null.std(), null.count())
    halves = np.array([each.interval(0.95).p_value / 2 for each in estimates])
    p_value = np.where(excess > 0, halves, 1 - halves)
    return table.assign(expected=null.mean(), excess=excess, p_value=p_value)
