"""Training word2vec on a whole corpus."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyembed._checks import flag, seed_number, whole_number
from pyembed._parallel import progress_bar, run_tasks
from pyembed.text.convert import as_corpus
from pyembed.train.fit import Word2VecFit
from pyembed.train.settings import Word2VecSettings
from pyembed.train.vocabulary import Text
from pyembed.vectors.embedding import Embedding


def train_word2vec(
    corpus: Any,
    method: str = "skipgram",
    *,
    dim: int = 100,
    window: int = 5,
    negative: int = 5,
    min_count: int = 5,
    sample: float = 1e-3,
    epochs: int = 5,
    learning_rate: float | None = None,
    seed: int = 1,
    threads: int = 1,
    progress: bool = True,
) -> Embedding:
    """Train word2vec with negative sampling (Mikolov et al. 2013).

    >>> train_word2vec(["she flies a plane", "he flies a kite"] * 50, dim=10, sample=0)
    <Embedding: 6 words, 10 dimensions, skipgram>

    Parameters
    ----------
    corpus : Corpus, or anything that `as_corpus` takes
    method : {"skipgram", "cbow"}
    dim : int
        The length of each vector.
    window : int
        The furthest a neighbour may be. Each token draws its own reach from 1 to `window`.
    negative : int
        How many random words each real one is told apart from.
    min_count : int
        Rarer words get no vector.
    sample : float
        Words with more than about this share of the text are thinned. 0 keeps them all.
    epochs : int
        Passes over the text.
    learning_rate : float, optional
        The first rate, which falls in a straight line to nearly zero. By default 0.025 for
        skip-gram and 0.05 for CBOW.
    seed : int
        With one thread, the same seed, text and settings give the same vectors.
    threads : int
        More threads update the vectors without locks. That is faster but **not repeatable**.
    progress : bool
        Whether work that lasts over two seconds shows a bar.
    """
    settings = Word2VecSettings(method, dim, window, negative, min_count, sample, learning_rate)
    epochs, seed = whole_number(epochs, "epochs"), seed_number(seed)
    threads, progress = whole_number(threads, "threads", most=1024), flag(progress, "progress")
    text = Text.whole(as_corpus(corpus, progress=progress), settings.min_count)
    budget = epochs * text.n_tokens
    fit = Word2VecFit(text, settings, budget, np.random.default_rng(seed))
    with progress_bar("Training", "tokens", progress, total=budget) as bar:
        run_tasks([fit.run] * threads, threads, bar.update)
    return fit.embedding(epochs=epochs, seed=seed, threads=threads)
