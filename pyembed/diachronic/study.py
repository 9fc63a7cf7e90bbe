"""One call from dated texts to bias over time."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pyembed import __version__
from pyembed._checks import flag, fraction, one_of
from pyembed._errors import InputError
from pyembed._parallel import worker_count
from pyembed.bias.measures import MEASURES
from pyembed.bias.wordlists import Targets, dropped_table, named_targets
from pyembed.diachronic.design import Design
from pyembed.diachronic.intervals import trend_tables
from pyembed.diachronic.ready import score_embeddings
from pyembed.diachronic.resampling import train_and_score
from pyembed.diachronic.scoring import Request
from pyembed.diachronic.trend import Trend
from pyembed.text.convert import as_corpus
from pyembed.train.models import Model
from pyembed.vectors.embedding import Embedding


def bias_over_time(
    corpus: Any,
    targets: Targets,
    a: Iterable[str],
    b: Iterable[str],
    periods: int | Sequence[Sequence[int]] = 20,
    *,
    model: str = "skipgram",
    measure: str = "rnd",
    replicates: int = 20,
    level: float = 0.95,
    budget: int | None = None,
    epochs: int | None = None,
    equal_budget: bool = True,
    common_words: bool = True,
    seed: int = 1,
    workers: int | None = None,
    progress: bool = True,
    **training: Any,
) -> Trend:
    """Train an embedding for each period and measure how far `targets` lean to `a` or `b`.

    Parameters
    ----------
    corpus : Corpus, data frame, or dict of Embedding by period
        A data frame needs a column text, and one called year or date. Ready embeddings are
        scored as they are, without intervals.
    targets, a, b, measure
        As in `measure_bias`. Positive means closer to `a`.
    periods : int, or list of (first, last)
        A width in years, with periods that start at its multiples; or each period's first and
        last year, both included.
    model : {"skipgram", "cbow", "glove", "svd", "fasttext"}
    replicates : int
        How often each period's documents are resampled and the model trained again, to give the
        interval. 0 gives estimates alone.
    level : float
        The intervals' confidence level.
    budget : int, optional
        The tokens that every period is trained on, so that a small period makes more passes than
        a large one. By default five passes over the largest period (ten for GloVe), raised towards
        10 million. SVD makes no passes, so it has no budget.
    epochs : int, optional
        Sets the budget to this many passes over the largest period.
    equal_budget : bool
        False gives each period `epochs` passes over its own text. Size alone can then make a trend.
    common_words : bool
        Whether a word must have a vector in every period to count. False uses in each period the
        words it has, so that a change in the list can pass for a change in bias.
    seed : int
        The same seed, data and settings give the same tables at any number of workers.
    workers : int, optional
        How many fits run at once. By default, one for each core.
    progress : bool
        Whether work that lasts over two seconds shows a bar.
    **training
        Options of the model's trainer, such as `dim`, `window` and `min_count`.
    """
    request = Request(
        {**named_targets(targets), "a": a, "b": b},
        one_of(measure, "measure", MEASURES),
        flag(common_words, "common_words"),
    )
    level, progress = fraction(level, "level"), flag(progress, "progress")
    settings: dict[str, Any] = {"measure": measure, "common_words": common_words, "level": level}
    if isinstance(corpus, Mapping) and any(isinstance(x, Embedding) for x in corpus.values()):
        given = {
            "periods": isinstance(periods, Iterable) or periods != 20,
            "model": model != "skipgram",
            "replicates": replicates not in (0, 20),
            "budget": budget is not None,
            "epochs": epochs is not None,
        }
        if unused := [name for name in given if given[name]] + list(training):
            raise InputError(f"These embeddings are already trained, so leave out `{unused[0]}`.")
        scored = score_embeddings(corpus, request)
        settings["replicates"] = 0
    else:
        design = Design(Model.of(model, training), replicates, budget, epochs, equal_budget, seed)
        n_workers = worker_count(workers)
        corpus = as_corpus(corpus, progress=progress)
        scored = train_and_score(corpus, periods, request, design, n_workers, progress)
        settings |= {"replicates": design.replicates, "model": model, **design.model.options}
        settings |= {"equal_budget": design.equal_budget, "seed": design.seed}
    table, words, change = trend_tables(scored, level)
    return Trend(
        table=table,
        words=words,
        change=change,
        dropped=dropped_table(scored.question.dropped),
        periods=scored.periods,
        word_lists=scored.question.given,
        settings={**settings, "version": __version__},
        resampled="documents" if settings["replicates"] else "nothing",
    )
