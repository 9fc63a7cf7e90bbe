"""Training word2vec on a whole corpus."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pyembed._checks import flag, seed_number, whole_number
from pyembed._errors import InputError
from pyembed._extras import require
from pyembed._parallel import Run, worker_count
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.vocabulary import Text
from pyembed.models.cost import announce_training
from pyembed.models.settings import PredictionSettings, Word2VecSettings
from pyembed.models.word2vec_fit import Word2VecFit
from pyembed.vectors.embedding import Embedding, require_embedding


def train_word2vec(
    corpus: CorpusLike,
    method: str = "skipgram",
    *,
    dim: int = 100,
    window: int = 5,
    negative: int = 5,
    min_count: int = 5,
    sample: float = 1e-3,
    epochs: int = 5,
    learning_rate: float | None = None,
    hierarchical_softmax: bool = False,
    init: Embedding | None = None,
    freeze_context: bool = False,
    seed: int = 1,
    threads: int | None = None,
    progress: bool = True,
    device: str = "cpu",
) -> Embedding:
    """Train word2vec (Mikolov et al. 2013a, 2013b).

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
    hierarchical_softmax : bool
        Predict a word by its path in a tree, in place of `negative`. Gives no context vectors.
    init : Embedding, optional
        Words that it has start from its vectors and context vectors, and the rest at random. Its
        other words are not in the result.
    freeze_context : bool
        Keep the context vectors of `init` fixed, so that the result shares its axes.
    seed : int
        The same seed, text and settings give the same vectors.
    threads : int, optional
        By default, one for each core. The result is the same with any number. A fit uses up to
        eight, and only one if it has fewer than about two million tokens.
    progress : bool
        Whether work that lasts over two seconds shows a bar.
    device : {"cpu", "cuda", "mps", "auto", "torch-cpu"}
        Train on an NVIDIA or Apple GPU, or on one if there is one. "torch-cpu" runs their code
        without one, slowly. Each device repeats its own numbers.

    Returns
    -------
    Embedding
        A vector for each word that occurs `min_count` times, and each epoch's `loss`.

    See Also
    --------
    train_glove, train_fasttext, train_study

    References
    ----------
    Mikolov et al. (2013a). Efficient estimation of word representations in vector space.
    arXiv:1301.3781.

    Mikolov et al. (2013b). Distributed representations of words and phrases and their
    compositionality. Advances in Neural Information Processing Systems 26.
    """
    settings = Word2VecSettings(
        method=method,
        dim=dim,
        window=window,
        negative=negative,
        min_count=min_count,
        sample=sample,
        learning_rate=learning_rate,
        hierarchical_softmax=hierarchical_softmax,
        device=device,
    )
    if settings.device != "cpu" and threads not in (None, 1):
        raise InputError(f"The device {settings.device} has no `threads`. Leave that out.")
    _check_start(settings, init, flag(freeze_context, "freeze_context"))

    def new_fit(text: Text, budget: int, random: np.random.Generator) -> Word2VecFit:
        fit = word2vec_fit(text, settings, budget, random)
        if init is not None:
            fit.start_from(init, freeze_context)
        return fit

    embedding = train_whole(corpus, new_fit, settings, epochs, seed, threads, progress)
    if init is not None:
        embedding.settings |= {"init": repr(init), "freeze_context": bool(freeze_context)}
    return embedding


def word2vec_fit(
    text: Text, settings: Word2VecSettings, budget: int, random: np.random.Generator
) -> Word2VecFit:
    if settings.device == "cpu":
        return Word2VecFit(text, settings, budget, random)
    require("torch")
    from pyembed.models.device.word2vec import DeviceWord2Vec

    return DeviceWord2Vec(text, settings, budget, random)


def train_whole(
    corpus: CorpusLike,
    new_fit: Callable[[Text, int, np.random.Generator], Word2VecFit],
    settings: PredictionSettings,
    epochs: Any,
    seed: Any,
    threads: Any,
    progress: Any,
) -> Embedding:
    epochs, seed = whole_number(epochs, "epochs"), seed_number(seed)
    run = Run(worker_count(threads, "threads"), flag(progress, "progress"))
    text = Text.whole(as_corpus(corpus, progress=progress), settings.min_count)
    announce_training(settings, text, epochs, run)
    budget = epochs * text.n_tokens
    fit = new_fit(text, budget, np.random.default_rng(seed))
    run([fit.run] * (run.threads if fit.IS_SHARED else 1), "Training", "tokens", budget)
    recorded = {"threads": run.threads} if fit.IS_SHARED else {}
    return fit.embedding(epochs=epochs, seed=seed, **recorded)


def _check_start(settings: Word2VecSettings, init: Any, freeze_context: bool) -> None:
    if init is not None and require_embedding(init).dim != settings.dim:
        raise InputError(f"`init` has {init.dim} dimensions, so set `dim` to {init.dim}.")
    if freeze_context and settings.hierarchical:
        raise InputError("`hierarchical_softmax` has no context vectors. Drop `freeze_context`.")
    if freeze_context and (init is None or init.context_vectors is None):
        raise InputError(
            "`freeze_context` needs an `init` with context vectors: one trained here, or read "
            "from a .pyembed file."
        )
