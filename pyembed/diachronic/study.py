"""One call from dated texts to bias over time."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from pyembed import __version__
from pyembed._checks import flag, fraction, seed_number
from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed._models import Model
from pyembed.bias.question import Request
from pyembed.bias.wordlists import Targets, dropped_table
from pyembed.diachronic import examples
from pyembed.diachronic.design import Design, Resampling
from pyembed.diachronic.periods import split_by, split_into_periods
from pyembed.diachronic.ready import are_embeddings, ready_series, refuse_training
from pyembed.diachronic.tables import trend_tables, typed
from pyembed.diachronic.trained import trained_series
from pyembed.diachronic.trainer import Trainer
from pyembed.diachronic.trend import Trend
from pyembed.jobs.workforce import Workforce
from pyembed.text.convert import as_corpus
from pyembed.text.variables import cluster_numbers


def bias_over_time(
    corpus: Any,
    targets: Targets,
    a: Iterable[str] | None = None,
    b: Iterable[str] | None = None,
    periods: int | Sequence[Sequence[int]] = 20,
    *,
    groups: Mapping[str, Iterable[str]] | None = None,
    by: str | Sequence[Any] | None = None,
    model: str = "skipgram",
    measure: str = "rnd",
    normalize: bool | None = None,
    interval: str | None = None,
    replicates: int = 20,
    cluster: str | Sequence[Any] | None = None,
    checks: bool = True,
    level: float = 0.95,
    budget: int | None = None,
    epochs: int | None = None,
    equal_budget: bool = True,
    common_words: bool = True,
    seed: int = 1,
    workers: Any = None,
    cache: PathLike | None = None,
    progress: bool = True,
    **training: Any,
) -> Trend:
    """Train an embedding for each period and measure how far `targets` lean to `a` or `b`.

    Parameters
    ----------
    corpus : Corpus, data frame, or dict of Embedding by period
        A data frame needs a column text, and one called year or date. Ready embeddings are
        scored as they are, and their only `interval` is "words".
    targets, a, b, groups, measure, normalize
        As in `measure_bias`. Positive means closer to `a`.
    periods : int, or list of (first, last)
        A width in years, with periods that start at its multiples; or each period's first and
        last year, both included.
    by : str, optional
        A column of the corpus, such as party, or a value for each document. Each value gets a
        trend of its own, and the tables get the column ``by``.
    model : {"skipgram", "cbow", "glove", "svd", "fasttext", "lstm", "alc"}
    interval : {"bootstrap", "jackknife", "seeds", "words"}, optional
        What the intervals vary. The bootstrap, the default, trains again on documents drawn with
        replacement. The jackknife leaves out a share of them at a time, and is wider. "seeds" and
        "words" (Garg et al.'s bands) say nothing of the choice of texts.
    replicates : int
        How often each period is trained again for its interval. 0 gives estimates alone.
    cluster : str, optional
        A column such as author, or a value for each document. Documents that share a value are
        resampled together.
    checks : bool
        Whether to train the further models that `Trend.check` needs, about 25.
    level : float
        The intervals' confidence level.
    budget : int, optional
        The tokens that every period is trained on, so that a small period makes more passes than
        a large one. By default five passes over the largest period (ten for GloVe), raised towards
        10 million. SVD and ALC make no passes, so they have no budget.
    epochs : int, optional
        Sets the budget to this many passes over the largest period.
    equal_budget : bool
        False gives each period `epochs` passes over its own text. Size alone can then make a trend.
    common_words : bool
        Whether a word must have a vector in every period to count. False uses in each period the
        words it has, so that a change in the list can pass for a change in bias.
    seed : int
        The same seed, data and settings give the same tables at any number of workers.
    workers : int, Dask client or scheduler's address, optional
        How many fits run at once, by default one for each core; or the cluster that runs them.
    cache : str or path, optional
        A folder that keeps each finished fit. The same call then goes on where it was stopped, and
        more replicates reuse the earlier ones. Another text, setting or seed trains anew.
    progress : bool
        Whether work that lasts over two seconds shows a bar.
    **training
        Options of the model's trainer, such as `dim`, `window` and `min_count`.
    """
    request = Request.of(targets, a, b, groups, measure, normalize)
    common_words, level = flag(common_words, "common_words"), fraction(level, "level")
    seed, progress = seed_number(seed), flag(progress, "progress")
    if are_embeddings(corpus):
        refuse_training(
            periods=isinstance(periods, Iterable) or periods != 20,
            model=model != "skipgram",
            interval=interval not in (None, "words"),
            replicates=replicates not in (0, 20),
            **dict.fromkeys(training, True),
        )
        optional: dict[str, Any] = {
            "by": by,
            "cluster": cluster,
            "budget": budget,
            "epochs": epochs,
        }
        optional |= {"cache": cache}
        refuse_training(**{name: value is not None for name, value in optional.items()})
        resampling, own = Resampling(interval or "seeds", 0), {}
        question, only = ready_series(corpus, request, common_words)
        series, passages = [only], pd.DataFrame(columns=examples.COLUMNS)
    else:
        design = Design(Model.of(model, training), budget, epochs, equal_budget, seed)
        if (model, interval) == ("lstm", "jackknife"):
            # Its batches shift when documents are left out, so its fits share no random numbers.
            raise InputError("The jackknife is far too wide for an LSTM. Leave out `interval`.")
        resampling = Resampling(
            "bootstrap" if interval is None else interval, replicates, checks, cluster is not None
        )
        with Workforce(workers, cache, progress) as workforce:
            corpus = as_corpus(corpus, progress=progress)
            split, clusters = split_into_periods(corpus, periods), cluster_numbers(corpus, cluster)
            split = split if by is None else split_by(corpus, split, by)
            trainer = Trainer(corpus, split, design, workforce)
            question, series = trained_series(trainer, request, common_words, resampling, clusters)
        passages = examples.example_passages(corpus, trainer.periods, question, series, seed)
        own = {"model": model, **design.model.options, "equal_budget": design.equal_budget}
        own |= {"by": _name_of(by), "cluster": _name_of(cluster), "checks": resampling.checks}
    tables = trend_tables(question, series, resampling.interval, level, seed)
    tables |= {"dropped": dropped_table(question.dropped), "passages": passages}
    return Trend(
        **{name: typed(table) for name, table in tables.items()},
        word_lists=question.given,
        settings={
            **{"measure": measure, "normalize": request.normalize, "groups": list(request.groups)},
            **{"common_words": common_words, "level": level, "replicates": resampling.replicates},
            "interval": None if resampling.resampled == "nothing" else resampling.interval,
            **{**own, "seed": seed, "version": __version__},
        },
        resampled=resampling.resampled,
    )


def _name_of(variable: Any) -> str | None:
    return variable if variable is None or isinstance(variable, str) else "the values given"
