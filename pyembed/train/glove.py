"""Training GloVe."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from pyembed._checks import flag, seed_number, whole_number
from pyembed._errors import InputError
from pyembed._parallel import Run, worker_count
from pyembed.counts.matrix import Counts
from pyembed.train.counted import COUNTING, counts_of
from pyembed.train.glove_fit import GloveFit, arrange
from pyembed.train.settings import GloveSettings
from pyembed.vectors.embedding import Embedding


def train_glove(
    corpus: Any,
    *,
    dim: int = 100,
    window: int = 5,
    side: str = "both",
    weights: str | Sequence[float] = "harmonic",
    min_count: int = 5,
    x_max: float = 10.0,
    alpha: float = 0.75,
    epochs: int = 10,
    learning_rate: float = 0.15,
    tolerance: float | None = None,
    vectors: str = "sum",
    seed: int = 1,
    threads: int | None = None,
    progress: bool = True,
) -> Embedding:
    """Train GloVe (Pennington et al. 2014).

    >>> train_glove(["she flies a plane", "he flies a kite"] * 50, dim=10)
    <Embedding: 6 words, 10 dimensions, glove>

    Parameters
    ----------
    corpus : Corpus, anything that `as_corpus` takes, or word-by-word Counts
    dim : int
        The length of each vector.
    window, side, weights, min_count
        As in `count_cooccurrence`.
    x_max, alpha : float
        A cell with count x weighs (x / `x_max`) ** `alpha`, and at most 1.
    epochs : int
        Passes over the matrix. The loss of each is half the weighted squared error of a cell.
    learning_rate : float
        AdaGrad's first rate.
    tolerance : float, optional
        Stop early, once an epoch lowers the loss by less than this share.
    vectors : {"sum", "main"}
        Whether the result's vectors are main plus context, as is the custom, or main alone.
    seed : int
    threads : int, optional
        By default, one for each core. The result is the same, bit for bit, with any number.
    progress : bool
        Whether work that lasts over two seconds shows a bar.
    """
    settings = GloveSettings(
        dim=dim,
        window=window,
        side=side,
        weights=weights,
        min_count=min_count,
        x_max=x_max,
        alpha=alpha,
        learning_rate=learning_rate,
        tolerance=tolerance,
        vectors=vectors,
    )
    epochs, seed = whole_number(epochs, "epochs"), seed_number(seed)
    run = Run(worker_count(threads, "threads"), flag(progress, "progress"))
    random = np.random.default_rng(seed)
    embedding = fit_glove(counts_of(corpus, settings, run), settings, epochs, random, run)
    embedding.settings |= {"epochs": epochs, "seed": seed}
    return embedding


def fit_glove(
    counts: Counts, settings: GloveSettings, epochs: float, random: np.random.Generator, run: Run
) -> Embedding:
    if counts.columns != counts.words:
        raise InputError(
            "GloVe needs a word-by-word matrix, with the same words in its rows and columns. "
            "Get one from `count_cooccurrence`."
        )
    fit = GloveFit(arrange(counts.matrix, settings, random, run), settings, random)
    own = {name: value for name, value in asdict(settings).items() if name not in COUNTING}
    words, word_counts, recorded = counts.words, counts.word_counts, {**counts.settings, **own}
    del counts  # if it was made for this fit, its memory is free for the training
    fit.train(epochs, run)
    main, context, biases = fit.parts()
    embedding = Embedding(
        main,
        words,
        context_vectors=context,
        biases=biases,
        counts=word_counts,
        loss=fit.loss,
        settings={"model": "glove", **recorded, "vectors": "main"},
    )
    return embedding.summed() if settings.vectors == "sum" else embedding
