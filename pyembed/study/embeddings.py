"""One embedding for each period."""

from __future__ import annotations

from typing import Any

from pyembed._checks import one_of
from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.study.backends.executor import Executor
from pyembed.study.cells import Cells, Periods
from pyembed.study.design import Design
from pyembed.study.fit import FitJob, Link
from pyembed.study.model import Model, OwnModel
from pyembed.study.periods import split_into_periods
from pyembed.study.trainer import Trainer
from pyembed.vectors.convert import embedding_from
from pyembed.vectors.embedding import Embedding


def train_periods(
    corpus: CorpusLike,
    periods: Periods = 20,
    *,
    model: str | OwnModel = "skipgram",
    link: str = "apart",
    budget: int | None = None,
    epochs: int | None = None,
    equal_budget: bool = True,
    seed: int = 1,
    workers: Any = None,
    cache: PathLike | None = None,
    progress: bool = True,
    **training: Any,
) -> dict[str, Embedding]:
    """Train an embedding for each period, and return them by label, such as "1900-1919".

    >>> import pyembed as pe
    >>> texts = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
    >>> list(pe.train_periods(texts, periods=50, dim=4, sample=0))
    ['1900-1949', '1950-1999']

    Parameters
    ----------
    link : {"apart", "previous", "compass"}
        "apart" trains each period by itself, as separate fits do; `align` them before
        comparing vectors across periods. "previous" starts each period from the one before, which
        lets earlier text shape later vectors. "compass" (Di Carlo et al. 2019) trains on all the
        text, and then each period against those context vectors, so that all share their axes.
        The last two are for skip-gram and CBOW.

    The other arguments are those of `train_study`.

    Returns
    -------
    dict
        An `Embedding` for each period.

    See Also
    --------
    train_study, align, nearest_by_period

    References
    ----------
    Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal
    statistical laws of semantic change. Proceedings of ACL.

    Di Carlo, V., Bianchi, F. and Palmonari, M. (2019). Training temporal word embeddings with a
    compass. Proceedings of AAAI.
    """
    design = Design(Model.of(model, training), budget, epochs, equal_budget, seed)
    link = one_of(link, "link", ("apart", "previous", "compass"))
    can_link = design.model.family.can_link and not design.model.settings.hierarchical
    if link != "apart" and not can_link:
        raise InputError(f"`link` {link!r} needs skipgram or cbow, with negative sampling.")
    with Executor(workers, cache, progress, callable(model)) as executor:
        corpus = as_corpus(corpus, progress=progress)
        trainer = Trainer(
            Cells.of_documents(corpus, split_into_periods(corpus, periods)), design, executor
        )
        if link == "previous":
            embeddings = _chained(trainer)
        else:
            embeddings = trainer.embeddings(link=_compass(trainer) if link == "compass" else None)
    for period, embedding in zip(trainer.periods, embeddings, strict=True):
        own = {"period": period.label, "link": link, "budget": trainer.budgets[period]}
        embedding.settings |= {**own, "seed": design.seed}
    return {x.label: embedding for x, embedding in zip(trainer.periods, embeddings, strict=True)}


def _chained(trainer: Trainer) -> list[Embedding]:
    done: list[Embedding] = []
    for sample in map(trainer.sampler.sample, trainer.periods):
        job = trainer.job(sample, link=Link(done[-1], is_compass=False) if done else None)
        label = f"Training period {len(done) + 1} of {len(trainer.periods)}"
        done += map(embedding_from, trainer.train([job], label))
    return done


def _compass(trainer: Trainer) -> Link:
    sample, size = trainer.pooled()
    job = FitJob(trainer.model, sample, sum(trainer.budgets.values()), size)
    return Link(embedding_from(trainer.train([job], "Training the compass")[0]), is_compass=True)
