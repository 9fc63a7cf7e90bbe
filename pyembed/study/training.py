"""From dated texts to a Study."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pyembed._files import PathLike, as_path
from pyembed.corpus.convert import CorpusLike, with_columns
from pyembed.study.backends.cache import clear_cache
from pyembed.study.backends.executor import Executor
from pyembed.study.cells import Division, Periods, Variable
from pyembed.study.model import OwnModel
from pyembed.study.plans import MAX_WORDS, planned
from pyembed.study.study import Study, read_study, require_study_path


def train_study(
    corpus: CorpusLike,
    periods: Periods = None,
    *,
    step: int | None = None,
    breaks: Sequence[Any] | None = None,
    by: Variable = None,
    cluster: Variable = None,
    model: str | OwnModel = "skipgram",
    fit: str | None = None,
    interval: str | None = None,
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
    """Train the models of a study over time, before any word list is chosen.

    >>> texts = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
    >>> train_study(texts, periods=50, dim=4, sample=0)
    <Study: 2 periods, a shared skipgram fit, 7 words, 0.0 GB>

    Parameters
    ----------
    corpus : Corpus, or anything that `as_corpus` takes
        A data frame needs a column text, and one called year or date.
    periods : int, str, or list of (first, last), optional
        A width in years, by default 20, with periods that start at its multiples; or each period's
        first and last year or date, both included; or "month" or "quarter"; or a column of the
        corpus whose values are the periods.
    step : int, optional
        Start a period every so many years. Below the width, that gives moving windows.
    breaks : list, optional
        In place of `periods`, the years or dates on which a new period starts.
    by : str, optional
        A column of the corpus, such as party, or a value for each document. Each value, a
        subgroup, gets estimates of its own, and the tables get the column ``by``.
    cluster : str, list of str or False, optional
        Columns such as speaker and sitting, or a value for each document. Documents that share a
        value, and copies, are one unit of evidence, whichever periods and subgroups they are in.
        By default the day and the columns that look like authors, books or sources are taken, and
        the result names them. False takes every document for independent.
    model : {"skipgram", "cbow", "glove", "svd", "fasttext", "lstm", "alc"}, or function
        Your own model is a function of the documents, each a list of words, and a seed. It returns
        anything that `as_embedding` takes.
    fit : {"shared", "separate"}, optional
        "shared" trains skip-gram on the whole corpus, and later solves each word that you ask about
        in each period. `bias_over_time` can then take other periods, subgroups and clusters without
        training. "separate" trains some 50 models on each period. The default is "shared", unless
        you give another model, `budget`, `equal_budget` or `interval`.
    interval : {"halves", "seeds", "words"}, optional
        For separate fits. "halves", their default, splits the documents in two at random, many
        times, and trains on each half. An estimate is the mean over those fits. With "seeds" and
        "words" (Garg et al.'s bands) it comes from one fit of the whole period, and the interval
        says nothing of the choice of texts.
    replicates : int, optional
        The shares into which the shared fit deals the documents for its intervals, by default 40.
        For separate fits, how often each period is trained again: on 40 halves, or with 20 seeds.
        0 gives estimates alone, from one fit.
    checks : bool
        Whether to train the further models that `Trend.check` needs: 8 small ones for the shared
        fit, and 13 a period for separate fits.
    budget : int, optional
        The tokens that every fit is trained on, so that a small period makes more passes than a
        large one. By default five passes over the largest period (ten for GloVe), raised towards
        10 million. SVD, ALC and your own model have no budget. A shared fit's default stops at 100
        million, and it is trained on a sample of a corpus that is larger than its budget.
    epochs : int, optional
        The passes over the corpus or, for separate fits, over the largest period.
    equal_budget : bool
        False gives each period `epochs` passes over its own text. Size alone can then make a trend.
    max_words : int
        The study keeps the vectors of this many of the commonest words, which bounds its size.
    words : list of str, optional
        Further words or patterns to keep. Like any word, they must occur `min_count` times.
        A phrase among them is joined in the text before training.
    path : str or path, optional
        Save the study there, and read it from there as needed. Until then, its finished fits are
        kept in a folder beside it, as with `cache`.
    seed : int
        The same seed, data and settings give the same numbers at any number of workers.
    workers : int, Dask client or scheduler's address, optional
        How many fits run at once, by default one for each core; or the cluster that runs them.
    cache : str or path, optional
        A folder that keeps each finished fit. The same call then goes on where it was stopped.
        Another text, setting or seed trains anew.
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
    Di Carlo, V., Bianchi, F. and Palmonari, M. (2019). Training temporal word embeddings with a
    compass. Proceedings of AAAI.

    McCarthy, P. J. (1969). Pseudo-replication: Half samples. Review of the International
    Statistical Institute 37.

    Antoniak, M. and Mimno, D. (2018). Evaluating the stability of embedding-based word
    similarities. Transactions of the Association for Computational Linguistics 6.
    """
    if path is not None:
        require_study_path(path)
    dividing = {"periods": periods, "step": step, "breaks": breaks, "by": by, "cluster": cluster}
    division = Division.taken_from(dividing, corpus)
    corpus = with_columns(corpus, text, time, progress)
    beside = _folder_beside(path) if cache is None and not callable(model) else None
    with Executor(workers, cache or beside, progress, callable(model)) as executor:
        plan = planned(
            corpus,
            executor,
            division,
            model=model,
            fit=fit,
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
        study = Study(plan.train())
    if path is None:
        return study
    study.save(path)
    if beside is not None:
        clear_cache(beside)
    return read_study(path, study.fits.corpus)


def _folder_beside(path: PathLike | None) -> Path | None:
    return None if path is None else as_path(path).with_name(f".{as_path(path).name}.fits")
