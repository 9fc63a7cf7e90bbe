"""Which words changed their meaning."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import one_of, strings, whole_number
from pyembed._errors import InputError, counted, quoted, warn
from pyembed._files import PathLike
from pyembed._parallel import Advance, Run, one_blas_thread
from pyembed.bias.formulas import Matrix
from pyembed.bias.intervals import Estimate, false_discovery_rates
from pyembed.change import contextual
from pyembed.change.alignment import rotation
from pyembed.change.period_uses import PeriodUses, is_table_of_uses
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.study.backends.executor import Executor
from pyembed.study.cells import Cells, Division, Periods
from pyembed.study.design import Design
from pyembed.study.fits import Ends, Fits
from pyembed.study.model import Model, OwnModel
from pyembed.study.periods import split_into_periods
from pyembed.study.ready import (
    are_embeddings,
    by_period,
    count_of,
    refuse_training,
    shared_words,
)
from pyembed.study.separate import with_zeros
from pyembed.study.study import Study
from pyembed.study.trainer import Trainer
from pyembed.vectors.embedding import Embedding, unit_rows
from pyembed.wordlists.patterns import Speller

_MIN_COUNT = 20  # rarer words move so far by chance that nothing stands out
_SHUFFLES = 10
_BATCH = 256


def semantic_change(
    corpus: Study | CorpusLike | Mapping[Any, Embedding],
    periods: Periods = None,
    *,
    measure: str = "cosine",
    k: int = 25,
    words: Iterable[str] | None = None,
    shuffles: int | None = None,
    model: str | OwnModel | None = None,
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
    Tokens with a digit come last, since years and prices always change.

    >>> import pyembed as pe
    >>> words = ["she", "her", "he", "him", "pilot"]
    >>> early = pe.as_embedding([[9, 0], [9, 1], [0, 9], [1, 9], [1, 9]], words)
    >>> late = pe.as_embedding([[9, 0], [9, 1], [0, 9], [1, 9], [9, 1]], words)
    >>> pe.semantic_change({1900: early, 1950: late}).word[0]
    'pilot'

    Parameters
    ----------
    corpus : Study, dated texts, dict of Embedding by period, or table of uses
        A study trains nothing, and each of its subgroups is ranked by itself. A shared fit takes
        other `periods` too. Texts get separate fits, as in Hamilton et al.
        Ready embeddings have no text to shuffle, so they are ranked by `change` alone. A table of
        uses is for the model "contextual". It has the columns word, period, text, start and end,
        where ``text[start:end]`` is the word, and perhaps document.
    measure : {"cosine", "neighbours"}
        One minus the cosine of a word's two vectors after alignment; or the share of its `k`
        nearest words that changed, among the words of both periods.
    words : list of str, optional
        By default, all that both periods have; of a study, those seen 20 times in both.
    shuffles : int, optional
        How often the dates are shuffled, by default 10 times. Each trains two more models.
    model : str or function, optional
        One of `train_study`'s; or "contextual", which needs `words` and has the options of
        `score_uses`, and `cluster`. Its `change` is the mean cosine distance between a use in the
        first period and one in the last (APD), from up to 200 `max_uses` in each and 999 shuffles.

    The other arguments are those of `train_study`, but `min_count` is 20 by default.

    Returns
    -------
    DataFrame
        Columns word, change, expected (the mean change with shuffled dates), excess, p_value
        (one-sided), count_first, count_last, std_error (of the excess) and p_adjusted, which
        controls the false discovery rate over the table.

    See Also
    --------
    nearest_by_period, word_senses, align

    References
    ----------
    Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal
    statistical laws of semantic change. Proceedings of ACL.

    Dubossarsky, H., Weinshall, D. and Grossman, E. (2017). Outta control: Laws of semantic change
    and inherent biases in word representation models. Proceedings of EMNLP.
    """
    words = None if words is None else strings(words, "words")
    running = {"seed": seed, "workers": workers, "cache": cache, "progress": progress}
    if isinstance(model, str) and model == "contextual" and not isinstance(corpus, Study):
        if (measure, k, budget, epochs) != ("cosine", 25, None, None):
            raise InputError(
                "The contextual model trains nothing and has one measure, so leave out `measure`, "
                "`k`, `budget` and `epochs`."
            )
        table = _in_context(corpus, periods, words, shuffles, training, **running)
    elif is_table_of_uses(corpus):
        raise InputError("This is a table of uses, so set `model` to contextual.")
    else:
        distance = _Distance(
            one_of(measure, "measure", ("cosine", "neighbours")), whole_number(k, "k")
        )
        given = {"periods": periods, "model": model, "shuffles": shuffles}
        given |= {"budget": budget, "epochs": epochs}
        table = _of_vectors(corpus, words, distance, training, **given, **running)
    table["p_adjusted"] = false_discovery_rates(table.p_value.to_numpy(float))
    is_last = table.word.str.contains(r"\d").to_numpy(bool)
    subgroups = pd.factorize(table.by)[0] if "by" in table else np.zeros(len(table))
    order = np.lexsort((-table.change, -table.excess, is_last, subgroups))
    return table.iloc[order].reset_index(drop=True)


def _shuffles(given: Any, usual: int) -> int:
    shuffles = whole_number(usual if given is None else given, "shuffles", 0, 10_000)
    if shuffles == 1:
        raise InputError("`shuffles` must be 0 or at least 2.")
    return shuffles


def _in_context(
    source: Any,
    periods: Periods,
    words: list[str] | None,
    shuffles: Any,
    options: Mapping[str, Any],
    *,
    seed: Any,
    workers: Any,
    cache: Any,
    progress: Any,
) -> pd.DataFrame:
    shuffles = _shuffles(shuffles, contextual.SHUFFLES)
    uses = PeriodUses.of(source, words, periods, options, seed, ends_only=True)
    settings = {"periods": _ends(uses.labels), "shuffles": shuffles}
    vectors = uses.vectors(cache, workers, progress, settings)
    table = contextual.distances_between_periods(vectors, shuffles, uses.seed)
    table.attrs["settings"] = settings
    return table


def _of_vectors(
    corpus: Any,
    words: list[str] | None,
    distance: _Distance,
    training: dict[str, Any],
    *,
    periods: Any,
    model: Any,
    shuffles: Any,
    budget: Any,
    epochs: Any,
    seed: Any,
    workers: Any,
    cache: Any,
    progress: Any,
) -> pd.DataFrame:
    with Executor(workers, cache, progress, callable(model)) as executor:
        given = {"model": model, "shuffles": shuffles, "budget": budget, "epochs": epochs}
        given |= {"cache": cache, **training}
        if isinstance(corpus, Study):
            refuse_training(given, is_study=True)
            return _of_study(corpus.fits.divided(Division(periods)), words, distance, executor.run)
        if are_embeddings(corpus):
            refuse_training({"periods": periods, **given}, is_study=False)
            ends = _ends(list(by_period(corpus).values()))
            return _of_embeddings(ends, [], shared_words(*ends), words, distance, executor.run)
        shuffles = _shuffles(shuffles, _SHUFFLES)
        model_asked = Model.of(model, {"min_count": _MIN_COUNT, **training})
        design = Design(model_asked, budget, epochs, True, seed)
        texts = as_corpus(corpus, progress=progress)
        cells = Cells.of_documents(texts, split_into_periods(texts, periods))
        trainer = Trainer(replace(cells, periods=_ends(list(cells.periods))), design, executor)
        ends = trainer.embeddings()
        shared = shared_words(*ends)
        _require_any(words, shared)
        ids = pd.Index(texts.words).get_indexer(pd.Index(shared))
        kept = np.sort(ids).astype(np.int64)
        samples = [
            x
            for x in trainer.sampler.shuffles(cells.periods, shuffles)
            if x.period in trainer.periods
        ]
        jobs = [trainer.job(sample, kept=kept, wanted=kept.tolist()) for sample in samples]

        def as_rows(fit: Any) -> Any:
            has = np.isin(ids, fit["ids"])
            return with_zeros(has, fit["vectors"][np.searchsorted(fit["ids"], ids[has])])

        fits = trainer.train(jobs, put_away=as_rows) if jobs else []
        pairs = list(zip(fits[::2], fits[1::2], strict=True))
        return _of_embeddings(ends, pairs, shared, words, distance, executor.run)


def _of_embeddings(
    ends: Sequence[Embedding],
    shuffled: Sequence[Sequence[Any]],
    shared: list[str],
    words: list[str] | None,
    distance: _Distance,
    run: Run,
) -> pd.DataFrame:
    counts = np.array([[count_of(end, word) for word in shared] for end in ends])
    vectors = Ends([end[shared] for end in ends], shuffled, share_axes=False)
    return _ranked(vectors, counts, shared, _rows_of(words, shared), distance, run)


def _of_study(study: Fits, words: list[str] | None, distance: _Distance, run: Run) -> pd.DataFrame:
    periods, tables = study.periods, []
    subgroups = (
        periods.groupby("by", sort=False).indices if "by" in periods else {None: periods.index}
    )
    if not_kept := [x for x in study.speller.words(words or ()) if x in study.not_kept]:
        warn(
            f"The study did not keep {quoted(not_kept)}. Add them to its `words`, or raise "
            "`max_words`."
        )
    for subgroup, cells in subgroups.items():
        first, last = _ends(list(cells))
        if not (study.has_text[first] and study.has_text[last]):
            warn(f"Left out {subgroup}, which has too little text in the first or the last period.")
            continue
        counts = study.counts_of(study.words)[[first, last]]
        is_asked = np.isin(study.words, study.speller.words(words or ()))
        is_shared = study.has(study.words)[[first, last]].all(axis=0)
        is_shared &= (counts.min(axis=0) >= _MIN_COUNT) | is_asked
        shared = [study.words[place] for place in np.flatnonzero(is_shared)]
        rows, ends = _rows_of(words, shared), study.ends(first, last, shared, run.progress)
        table = _ranked(ends, counts[:, is_shared], shared, rows, distance, run)
        if subgroup is not None:
            table.insert(0, "by", str(subgroup))
        tables.append(table)
    if not tables:
        raise InputError("No subgroup has text in both the first and the last period.")
    return pd.concat(tables, ignore_index=True)


def _ranked(
    ends: Ends,
    counts: NDArray[Any],
    shared: list[str],
    rows: NDArray[np.int64],
    distance: _Distance,
    run: Run,
) -> pd.DataFrame:
    """`ends` and `counts` are of all the `shared` words, and `rows` are those to rank."""
    pairs = [ends.real, *ends.shuffled]
    tasks = [partial(distance.between, pair, rows, ends.share_axes) for pair in pairs]
    change, *others = run(tasks, "Comparing", "words", len(rows) * len(pairs))
    null = pd.DataFrame(others or [np.full(len(rows), np.nan)])
    mean, spread, n = (x.to_numpy(float) for x in (null.mean(), null.std(), null.count()))
    excess = Estimate.beyond(change, mean, spread, n).interval(0.95)
    table = pd.DataFrame({"word": [shared[row] for row in rows], "change": change})
    table = table.assign(expected=mean, excess=excess.estimate)
    table["p_value"] = np.where(excess.estimate > 0, excess.p_value / 2, 1 - excess.p_value / 2)
    table["count_first"], table["count_last"] = counts[:, rows]
    table["std_error"] = excess.std_error
    return table


def _ends(periods: list[Any]) -> list[Any]:
    if len(periods) < 2:
        raise InputError("A change needs two periods, but there is one. Narrow `periods`.")
    return [periods[0], periods[-1]]


def _require_any(words: list[str] | None, shared: list[str]) -> None:
    speller = Speller([set(shared)])
    if not any(map(speller.knows, shared if words is None else speller.words(words))):
        raise InputError("None of the words has a vector in both periods. Lower `min_count`.")


def _rows_of(words: list[str] | None, shared: list[str]) -> NDArray[np.int64]:
    _require_any(words, shared)
    place = {word: row for row, word in enumerate(shared)}
    asked = shared if words is None else Speller([place]).words(words)
    if absent := [word for word in asked if word not in place]:
        warn(f"Left out {quoted(absent)}: no vector in the first or the last period.")
    return np.array([place[word] for word in asked if word in place])


@dataclass(frozen=True)
class _Distance:
    measure: str
    k: int

    def between(
        self, ends: Sequence[Any], rows: NDArray[np.int64], share_axes: bool, advance: Advance
    ) -> Matrix:
        """Each end has a row for every shared word, or zeros where a shuffle lost it."""
        known = np.asarray(ends[0].any(axis=1) & ends[1].any(axis=1))
        if not known.any():
            return np.full(len(rows), np.nan)
        first, last = (unit_rows(end[known]) for end in ends)
        places = np.maximum(np.cumsum(known)[rows] - 1, 0)
        if self.measure == "cosine":
            with one_blas_thread():
                turned = last[places] if share_axes else last[places] @ rotation(last, first)
            found = 1 - (turned * first[places]).sum(axis=1)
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
