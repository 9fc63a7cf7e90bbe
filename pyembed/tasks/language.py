"""Training language models, and word vectors by way of one."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from pyembed._checks import flag, positive, seed_number, whole_number
from pyembed._extras import require
from pyembed._parallel import Advance, Run, progress_bar
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.vocabulary import Text
from pyembed.corpus.weights import unweighted
from pyembed.models.cost import announce_training
from pyembed.models.settings import LanguageSettings, LstmSettings
from pyembed.tasks.language_model import LanguageModel
from pyembed.tasks.reading import rules_of
from pyembed.vectors.embedding import Embedding

if TYPE_CHECKING:
    from pyembed.tasks.language_fit import LanguageFit


def train_language_model(
    corpus: CorpusLike,
    model: str = "lstm",
    *,
    dim: int = 200,
    layers: int = 2,
    context: int = 35,
    dropout: float = 0.2,
    tie_weights: bool = True,
    min_count: int = 2,
    max_words: int | None = None,
    samples: int = 1024,
    epochs: float = 5,
    batch_size: int = 20,
    learning_rate: float = 0.004,
    validation: Any = None,
    seed: int = 1,
    threads: int = 1,
    device: str = "auto",
    progress: bool = True,
) -> LanguageModel:
    """Train a network to predict each next word.

    >>> texts = ["she flies a plane", "he sews a coat"] * 200
    >>> model = train_language_model(texts, dim=32, layers=1, epochs=10, progress=False)
    >>> model.generate("she", temperature=0)
    'flies a plane'

    Parameters
    ----------
    corpus : Corpus, or anything that `as_corpus` takes
    model : {"lstm", "feedforward", "transformer"}
        The feed-forward model is that of Bengio et al. (2003), on the last five words.
    dim : int
        The length of the word vectors, and the width of the layers.
    context : int
        The words read in one step: how far an LSTM learns to look back, and a Transformer can.
    tie_weights : bool
        Read and predict with the same word vectors (Press and Wolf 2017).
    min_count, max_words : int
        Rarer words, and those past the commonest `max_words`, are read as <unk>.
    samples : int
        Training compares the right word with about this many others, so that a large vocabulary
        costs little. The trained model's probabilities are exact.
    epochs : float
        Passes over the text. The learning rate falls to zero over their second half.
    batch_size : int
        How many places in the text are read side by side.
    validation : texts, optional
        Their loss after each epoch goes in the `history`.
    seed, threads : int
        On a CPU the same seed and number of threads repeat a fit.
    device : str
        "auto" takes a GPU where there is one.

    Returns
    -------
    LanguageModel
        It scores, continues and generates texts.

    See Also
    --------
    train_lstm, read_model

    References
    ----------
    Hochreiter, S. and Schmidhuber, J. (1997). Long short-term memory. Neural Computation 9.
    """
    settings = LanguageSettings.picked_from(locals())
    return _train(corpus, settings, epochs, validation, seed, threads, device, progress)


def train_lstm(
    corpus: CorpusLike,
    *,
    dim: int = 100,
    layers: int = 1,
    context: int = 35,
    dropout: float = 0.1,
    tie_weights: bool = True,
    min_count: int = 5,
    max_words: int | None = None,
    samples: int = 512,
    epochs: float = 5,
    batch_size: int = 20,
    learning_rate: float = 0.004,
    seed: int = 1,
    threads: int = 1,
    device: str = "auto",
    progress: bool = True,
) -> Embedding:
    """Return the word vectors of an LSTM language model. See `train_language_model`.

    >>> train_lstm(["she flies a plane", "he flies a kite"] * 50, dim=10)
    <Embedding: 6 words, 10 dimensions, lstm>

    Returns
    -------
    Embedding
        A vector for each word of the model.

    See Also
    --------
    train_language_model, train_word2vec

    References
    ----------
    Hochreiter, S. and Schmidhuber, J. (1997). Long short-term memory. Neural Computation 9.
    """
    settings = LstmSettings.picked_from({**locals(), "model": "lstm"})
    return _train(corpus, settings, epochs, None, seed, threads, device, progress).embedding()


def _train(
    corpus: CorpusLike,
    settings: LanguageSettings,
    epochs: Any,
    validation: Any,
    seed: Any,
    threads: Any,
    device: str,
    progress: Any,
) -> LanguageModel:
    require("torch")
    from pyembed.tasks.language_fit import LanguageFit
    from pyembed.tasks.language_use import mean_loss

    epochs, seed = positive(epochs, "epochs"), seed_number(seed)
    threads, progress = whole_number(threads, "threads", most=1024), flag(progress, "progress")
    text = Text.whole(
        unweighted(as_corpus(corpus, progress=progress), "A language model"), settings.min_count
    )
    announce_training(settings, text, epochs, Run(threads, progress))
    fit = LanguageFit(text, settings, np.random.default_rng(seed), device)
    held = None if validation is None else fit.lexicon.corpus(validation, progress)
    held_losses: list[float] = []
    with progress_bar("Training", "tokens", progress, round(epochs * len(fit.stream))) as bar:

        def after_epoch() -> None:
            if held is not None:
                held_losses.append(mean_loss(fit.network, fit.lexicon, held, device, threads))
                bar.set_postfix_str(f"perplexity {math.exp(held_losses[-1]):.1f}", refresh=False)

        model = _finished(fit, epochs, threads, bar.update, after_epoch)
    if held_losses:
        model.history.history["val_loss"] = held_losses
    model.settings.update(seed=seed, **rules_of(text.corpus))
    return model


def _finished(
    fit: LanguageFit,
    epochs: float,
    threads: int,
    advance: Callable[[int], object],
    after_epoch: Callable[[], None] = lambda: None,
) -> LanguageModel:
    from pyembed._device import computing
    from pyembed.neural import History

    with computing(threads):
        fit.run(epochs, advance, after_epoch)
    history = History({"loss": fit.loss}, list(range(len(fit.loss))), {"epochs": len(fit.loss)})
    settings = {**asdict(fit.settings), "epochs": epochs, "threads": threads}
    return LanguageModel(fit.network, fit.counts, fit.lexicon.words, history, settings)


def fit_lstm(
    text: Text, settings: LstmSettings, budget: int, random: np.random.Generator, advance: Advance
) -> Embedding:
    """One fit of a study: on one CPU thread, so that it is the same at any number of workers."""
    require("torch")
    from pyembed.tasks.language_fit import LanguageFit

    fit, left = LanguageFit(text, settings, random, "cpu"), budget

    def report(n_tokens: int) -> None:
        nonlocal left
        advance(min(n_tokens, left))  # the ends of texts are no part of the budget
        left -= min(n_tokens, left)

    return _finished(fit, budget / text.n_tokens, 1, report).embedding()
