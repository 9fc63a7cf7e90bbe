"""One embedding for each period."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pyembed._checks import flag, one_of
from pyembed._errors import InputError, counted
from pyembed._parallel import Advance, Run, worker_count
from pyembed.diachronic.design import Design
from pyembed.diachronic.fitting import Trainer
from pyembed.diachronic.periods import split_into_periods
from pyembed.diachronic.resampling import Sample
from pyembed.text.convert import as_corpus
from pyembed.train.models import Model
from pyembed.train.word2vec_fit import Word2VecFit
from pyembed.vectors.embedding import Embedding


def train_periods(
    corpus: Any,
    periods: int | Sequence[Sequence[int]] = 20,
    *,
    model: str = "skipgram",
    link: str = "apart",
    budget: int | None = None,
    epochs: int | None = None,
    equal_budget: bool = True,
    seed: int = 1,
    workers: int | None = None,
    progress: bool = True,
    **training: Any,
) -> dict[str, Embedding]:
    """Train an embedding for each period, and return them by label, such as "1900-1919".

    Parameters
    ----------
    link : {"apart", "previous", "compass"}
        "apart" gives the embeddings behind the estimates of `bias_over_time`; `align` them before
        comparing vectors across periods. "previous" starts each period from the one before, which
        lets earlier text shape later vectors. "compass" (Di Carlo et al. 2019) trains on all the
        text, and then each period against those context vectors, so that all share their axes.
        The last two are for skip-gram and CBOW.

    The other arguments are those of `bias_over_time`.
    """
    design = Design(Model.of(model, training), budget, epochs, equal_budget, seed)
    link = one_of(link, "link", ("apart", "previous", "compass"))
    is_word2vec = model in ("skipgram", "cbow") and not design.model.settings.hierarchical
    if link != "apart" and not is_word2vec:
        raise InputError(f"`link` {link!r} needs skipgram or cbow, with negative sampling.")
    run = Run(worker_count(workers), flag(progress, "progress"))
    corpus = as_corpus(corpus, progress=progress)
    trainer = Trainer(corpus, split_into_periods(corpus, periods), design, run)
    samples = list(map(trainer.sampler().whole, trainer.periods))
    if link == "apart":
        embeddings = trainer.train(samples, lambda sample, text, embedding: embedding)
    else:
        embeddings = (_chained if link == "previous" else _by_compass)(trainer, samples)
    for period, embedding in zip(trainer.periods, embeddings, strict=True):
        own = {"period": period.label, "link": link, "budget": trainer.budgets[period]}
        embedding.settings |= {**own, "seed": design.seed}
    return {x.label: embedding for x, embedding in zip(trainer.periods, embeddings, strict=True)}


def _fit(
    trainer: Trainer, sample: Sample, start: Embedding | None, is_compass: bool, advance: Advance
) -> Embedding:
    random, budget = np.random.default_rng(sample.seed), trainer.budgets[sample.period]
    fit = Word2VecFit(trainer.text(sample), trainer.model.settings, budget, random)
    if start is not None:
        fit.start_from(start, freeze_context=is_compass, fresh_vectors=is_compass)
    fit.run(advance)
    return fit.embedding()


def _chained(trainer: Trainer, samples: Sequence[Sample]) -> list[Embedding]:
    def chain(advance: Advance) -> list[Embedding]:
        done: list[Embedding] = []
        for sample in samples:
            done.append(_fit(trainer, sample, done[-1] if done else None, False, advance))
        return done

    label = f"Training {counted(len(samples), 'model')}"
    return trainer.run([chain], label, "tokens", sum(trainer.budgets.values()))[0]


def _by_compass(trainer: Trainer, samples: Sequence[Sample]) -> list[Embedding]:
    total = sum(trainer.budgets.values())
    pooled = partial(trainer.model.fit, trainer.pooled(), total, trainer.pool_random())
    compass = trainer.run([pooled], "Training the compass", "tokens", total)[0]
    tasks = [partial(_fit, trainer, sample, compass, True) for sample in samples]
    return trainer.run(tasks, f"Training {counted(len(tasks), 'model')}", "tokens", total)
