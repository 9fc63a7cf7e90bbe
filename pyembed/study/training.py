"""From dated texts to a Study."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import strings, whole_number
from pyembed._errors import InputError, counted, listing, warn
from pyembed._files import PathLike, writable
from pyembed._spool import Spool
from pyembed.corpus.convert import CorpusLike, as_corpus, with_columns
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.variables import cluster_numbers, in_row_order
from pyembed.counts.phrases import frequent_phrases, with_phrases
from pyembed.study.backends.executor import Executor
from pyembed.study.design import Design, Resampling
from pyembed.study.fit import Ids
from pyembed.study.layout import describe_division, period_table, warn_of_few_units
from pyembed.study.model import Model, OwnModel
from pyembed.study.periods import Period, split_by, split_into_periods
from pyembed.study.resampling import Purpose, Sample, Sampler
from pyembed.study.study import FIT_COLUMNS, FitVectors, Study, read_study
from pyembed.study.trainer import Trainer
from pyembed.wordlists.patterns import Speller

Periods = int | str | Sequence[Sequence[int]] | None
Variable = str | Sequence[Any] | None

MAX_WORDS = 30_000
_IN_MEMORY = 0.5e9  # bytes of vectors; the rest go to a temporary file
_WORTH_SAYING = 0.1e9  # bytes
_UNEVEN_SIZES = 10


def train_study(
    corpus: CorpusLike,
    periods: Periods = None,
    *,
    step: int | None = None,
    breaks: Sequence[int] | None = None,
    by: Variable = None,
    cluster: Variable = None,
    model: str | OwnModel = "skipgram",
    interval: str = "halves",
    replicates: int | None = None,
    checks: bool = True,
    budget: int | None = None,
    epochs: int | None = None,
    equal_budget: bool = True,
    max_words: int = MAX_WORDS,
    words: Iterable[str] | None = None,
    path: PathLike | None = None,
    seed: int = 1,
    workers: Any = None,
    cache: PathLike | None = None,
    progress: bool = True,
    text: str | None = None,
    time: Any = None,
    **training: Any,
) -> Study:
    """Train every model that a study over time needs, before any word list is chosen.

    >>> texts = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
    >>> train_study(texts, periods=50, dim=4, replicates=4, checks=False, sample=0)
    <Study: 2 periods, 10 skipgram fits, 7 words, 0.0 GB>

    Parameters
    ----------
    corpus : Corpus, or anything that `as_corpus` takes
        A data frame needs a column text, and one called year or date.
    periods : int, str, or list of (first, last), optional
        A width in years, by default 20, with periods that start at its multiples; or each period's
        first and last year, both included; or "month" or "quarter"; or a column of the corpus whose
        values are the periods.
    step : int, optional
        Start a period every so many years. Below the width, that gives moving windows.
    breaks : list of int, optional
        In place of `periods`, the years in which a new period starts.
    by : str, optional
        A column of the corpus, such as party, or a value for each document. Each value, a
        subgroup, gets models of its own, and the tables get the column ``by``.
    cluster : str, optional
        A column such as author, or a value for each document. Documents that share a value are
        resampled together, whichever periods and subgroups they are in.
    model : {"skipgram", "cbow", "glove", "svd", "fasttext", "lstm", "alc"}, or function
        Your own model is a function of the documents, each a list of words, and a seed. It returns
        anything that `as_embedding` takes.
    interval : {"halves", "seeds", "words"}
        "halves" splits the documents in two at random, many times, and trains on each half. An
        estimate is the mean over those fits. With "seeds" and "words" (Garg et al.'s bands) it
        comes from one fit of the whole period, and they say nothing of the choice of texts.
    replicates : int, optional
        How often each period is trained again: by default on 40 halves, and otherwise 20 times.
        0 gives estimates alone, from one fit.
    checks : bool
        Whether to train the further models that `Trend.check` needs, 11 a period.
    budget : int, optional
        The tokens that every fit is trained on, so that a small period makes more passes than a
        large one. By default five passes over the largest period (ten for GloVe), raised towards
        10 million. SVD, ALC and your own model have no budget.
    epochs : int, optional
        Sets the budget to this many passes over the largest period.
    equal_budget : bool
        False gives each period `epochs` passes over its own text. Size alone can then make a trend.
    max_words : int
        The study keeps the vectors of this many of the commonest words, which bounds its size.
    words : list of str, optional
        Further words or patterns to keep. Like any word, they must occur `min_count` times in a
        period. A phrase among them is joined in the text before training.
    path : str or path, optional
        Save the study there, and read it from there as needed.
    seed : int
        The same seed, data and settings give the same numbers at any number of workers.
    workers : int, Dask client or scheduler's address, optional
        How many fits run at once, by default one for each core; or the cluster that runs them.
    cache : str or path, optional
        A folder that keeps each finished fit. The same call then goes on where it was stopped, and
        more replicates reuse the earlier ones. Another text, setting or seed trains anew.
    progress : bool
        Whether work that lasts over two seconds shows a bar.
    text, time : str, optional
        A data frame's columns of texts and dates, if they are called something else.
    **training
        Options of the model's trainer, such as `dim`, `window` and `min_count`. For skip-gram,
        CBOW and GloVe, `device` trains many fits at once on a GPU.

    Returns
    -------
    Study
        For `bias_over_time`, `semantic_change` and `nearest_by_period`.

    See Also
    --------
    bias_over_time, read_study, train_periods

    References
    ----------
    McCarthy, P. J. (1969). Pseudo-replication: Half samples. Review of the International
    Statistical Institute 37.

    Antoniak, M. and Mimno, D. (2018). Evaluating the stability of embedding-based word
    similarities. Transactions of the Association for Computational Linguistics 6.
    """
    if path is not None:
        writable(path)
    by, cluster = in_row_order(by, corpus), in_row_order(cluster, corpus)
    corpus = with_columns(corpus, text, time, progress)
    with Executor(workers, cache, progress, callable(model)) as executor:
        plan = Plan(
            corpus,
            executor,
            periods=periods,
            step=step,
            breaks=breaks,
            by=by,
            cluster=cluster,
            model=model,
            interval=interval,
            replicates=replicates,
            checks=checks,
            budget=budget,
            epochs=epochs,
            equal_budget=equal_budget,
            max_words=max_words,
            words=words,
            seed=seed,
            **training,
        )
        study = plan.train()
    if path is None:
        return study
    study.save(path)
    return read_study(path, study._corpus)


class Plan:
    """A study that is checked and laid out, but not trained. It has `train_study`'s options."""

    def __init__(
        self,
        texts: CorpusLike,
        executor: Executor,
        *,
        periods: Periods = None,
        step: int | None = None,
        breaks: Sequence[int] | None = None,
        by: Variable = None,
        cluster: Variable = None,
        model: str | OwnModel | None = None,
        interval: str | None = None,
        replicates: int | None = None,
        checks: bool = True,
        budget: int | None = None,
        epochs: int | None = None,
        equal_budget: bool = True,
        max_words: int = MAX_WORDS,
        words: Iterable[str] | None = None,
        seed: int = 1,
        **training: Any,
    ) -> None:
        design = Design(Model.of(model, training), budget, epochs, equal_budget, seed)
        if cluster is None and isinstance(texts, Corpus):
            cluster = None if interval in ("seeds", "words") else texts.cluster
        resampling = Resampling.of(design.model, interval, replicates, checks, cluster is not None)
        self._max_words, self._resampling = whole_number(max_words, "max_words"), resampling
        self._further_words = [] if words is None else strings(words, "words")
        corpus = as_corpus(texts, progress=executor.run.progress)
        phrases = frequent_phrases(corpus, self._further_words, design.model.min_count)
        corpus = with_phrases(corpus, phrases)
        split = split_into_periods(corpus, periods, step, breaks)
        if by is not None:
            split = split_by(corpus, split, in_row_order(by, texts))
        self._trainer = Trainer(corpus, split, design, executor)
        clusters = cluster_numbers(corpus, in_row_order(cluster, texts))
        self._sampler = Sampler(corpus, self._trainable(), clusters, design.seed)
        self._settings: dict[str, Any] = {
            "model": design.model.name,
            **design.model.options,
            "equal_budget": design.equal_budget,
            "max_words": self._max_words,
            **({"phrases": phrases} if phrases else {}),
            **describe_division(self._sampler, periods, by, cluster, resampling),
        }

    @cached_property
    def untrained(self) -> Study:
        """The study without its fits, which is enough to check word lists against."""
        trainer, sampler, (kept, not_kept) = self._trainer, self._sampler, self._vocabulary
        corpus, periods = trainer.corpus, trainer.periods
        self._warn_of_weak_periods()
        return Study(
            periods=period_table(corpus, periods, sampler.units, trainer.budgets),
            words=[corpus.words[word] for word in kept.tolist()],
            settings=self._settings,
            resampled=self._resampling.resampled,
            _not_kept=[corpus.words[word] for word in not_kept.tolist()],
            _counts=trainer.counts[:, kept],
            _strata=np.array([sampler.strata.get(period, -1) for period in periods]),
            _corpus=corpus,
            _documents=[period.documents for period in periods],
            _digest=corpus.digest,
        )

    def train(self) -> Study:
        study, trainer, kept = self.untrained, self._trainer, self._vocabulary[0]
        samples = list(self._samples())
        self._announce_size(samples)
        spool = Spool(_IN_MEMORY, "study's vectors", "lower `max_words`")

        def put_away(result: Any) -> Any:
            rows, vectors = np.searchsorted(kept, result["ids"]).astype(np.int32), result["vectors"]
            return spool.put(rows), spool.put(vectors.ravel()), vectors.shape

        def vectors_of_fit(number: int) -> FitVectors:
            rows, vectors, shape = done[number]
            return spool.get(rows).view(np.int32), spool.get(vectors).view(np.float32).reshape(
                shape
            )

        done = trainer.train([trainer.job(x, kept=kept) for x in samples], put_away=put_away)
        place = {period: row for row, period in enumerate(trainer.periods)}
        rows = [
            (int(x.purpose), place[x.period], x.number, x.cut_to, *shape)
            for x, (_, _, shape) in zip(samples, done, strict=True)
        ]
        fits = pd.DataFrame(rows, columns=FIT_COLUMNS)
        if not fits.n_words[fits.purpose == Purpose.WHOLE].any():
            raise InputError("No period could be trained. The warnings say why.")
        return replace(study, _fits=fits, _vectors=vectors_of_fit)

    def _trainable(self) -> list[Period]:
        """A subgroup may be missing from a period, but the whole corpus may not."""
        least = self._trainer.design.model.min_count
        thin = [period for period, words in self._trainer.frequent.items() if not len(words)]
        names = listing([period.name for period in thin], 5)
        if thin and (thin[0].subgroup is None or len(thin) == len(self._trainer.periods)):
            raise InputError(
                f"No word occurs {least} times in {names}. Lower `min_count` or widen `periods`."
            )
        if thin:
            warn(f"There is too little text in {names}, so the tables have no estimate there.")
        return [period for period, words in self._trainer.frequent.items() if len(words)]

    @cached_property
    def _vocabulary(self) -> tuple[Ids, Ids]:
        """Of the words that some period has often enough: those kept, and the others."""
        trainer = self._trainer
        frequent = np.unique(np.concatenate(list(trainer.frequent.values())))
        totals = trainer.counts.sum(axis=0)[frequent]
        is_kept = np.zeros(len(frequent), bool)
        is_kept[np.argsort(-totals, kind="stable")[: self._max_words]] = True
        words = [trainer.corpus.words[word] for word in frequent.tolist()]
        further = set(Speller([set(words)], trainer.corpus.rules).words(self._further_words))
        is_kept |= np.array([word in further for word in words])
        return frequent[is_kept], frequent[~is_kept]

    def _samples(self) -> Iterator[Sample]:
        sampler, resampling = self._sampler, self._resampling
        yield from map(sampler.sample, sampler.periods)
        if resampling.retrains:
            yield from sampler.replicates(resampling.interval, resampling.replicates)
        smallest = min(self._trainer.sizes[period] for period in sampler.periods)
        for _, grouped in groupby(sampler.periods, lambda period: period.subgroup):
            periods = list(grouped)
            if resampling.varies_text or resampling.shuffles:
                yield from sampler.cuts(periods, smallest, resampling.interval == "halves")
            if len(periods) > 1:
                yield from sampler.shuffles(periods, resampling.shuffles)
        if len(sampler.periods) > 1 and resampling.shuffles:
            yield from (sampler.sample(period, Purpose.RESEED) for period in sampler.periods)

    def _announce_size(self, samples: list[Sample]) -> None:
        trainer, n_kept = self._trainer, len(self._vocabulary[0])
        n_vectors = sum(min(len(trainer.frequent[x.period]), n_kept) for x in samples)
        size = 4 * n_vectors * (self._settings.get("dim", 0) + 1)
        if trainer.executor.run.progress and size > _WORTH_SAYING and sys.stderr is not None:
            where = ", most of it in a temporary file" if size > 2 * _IN_MEMORY else ""
            print(
                f"The study keeps {counted(n_kept, 'word')} of {counted(len(samples), 'fit')}, in "
                f"at most {size / 1e9:,.1f} GB{where}.",
                file=sys.stderr,
                flush=True,
            )

    def _warn_of_weak_periods(self) -> None:
        units = self._sampler.units
        warn_of_few_units(units, self._resampling)
        sizes = {period.name: self._trainer.sizes[period] for period in units}
        small, large = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
        if sizes[large] > _UNEVEN_SIZES * sizes[small]:
            warn(
                f"{small} has {sizes[small]:,} tokens and {large} has {sizes[large]:,}. Size "
                "alone can move a score, so choose `periods` that hold more even amounts of text."
            )
