"""A la carte embeddings (Khodak et al. 2018): a word's vector from those of its neighbours."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyembed._checks import flag, seed_number, whole_number
from pyembed._errors import InputError, counted, quoted
from pyembed._limits import MAX_DIMENSIONS, MAX_WINDOW
from pyembed._parallel import Advance, Run, RunWithin, one_blas_thread
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.vocabulary import Text, Vocabulary, word_counts
from pyembed.corpus.weights import unweighted
from pyembed.counts.cooccurrence import cooccurrence
from pyembed.counts.window import neighbours
from pyembed.models.settings import Word2VecSettings, enough_tokens
from pyembed.models.word2vec_fit import Word2VecFit
from pyembed.vectors.embedding import Embedding, require_embedding

Matrix = NDArray[np.float64]
_USUAL_DIM = 100


@dataclass(kw_only=True)
class AlcSettings:
    embedding: Embedding | None = None
    transform: Any = None
    dim: int | None = None
    window: int = 6
    min_count: int = 5
    weighting: str | int = "log"

    def __post_init__(self) -> None:
        self.window = whole_number(self.window, "window", most=MAX_WINDOW)
        self.min_count = whole_number(self.min_count, "min_count", least=0)
        if isinstance(self.weighting, str) and self.weighting != "log":
            raise InputError("`weighting` must be 'log', or the fewest occurrences that count.")
        if self.weighting != "log":
            self.weighting = whole_number(self.weighting, "weighting")
        own = None if self.embedding is None else require_embedding(self.embedding).dim
        if own is not None and self.dim not in (None, own):
            raise InputError(f"`embedding` has {own} dimensions, so leave out `dim`.")
        asked = _USUAL_DIM if self.dim is None else self.dim
        self.dim = own or whole_number(asked, "dim", most=MAX_DIMENSIONS)
        if self.transform is not None:
            self.transform = np.asarray(self.transform)
            is_numeric = self.transform.dtype.kind in "iuf" and np.isfinite(self.transform).all()
            if self.transform.shape != (own, own) or not is_numeric:
                raise InputError(
                    "`transform` needs the `embedding` that it was fitted on, and a row and a "
                    "column of numbers for each of its dimensions. Get one from `fit_alc`."
                )

    def completed(self, text: Text, random: np.random.Generator, run: Run) -> AlcSettings:
        """Train the embedding and fit the transform on `text`, unless they were given."""
        done = self
        if done.embedding is None:
            counts = word_counts(text.corpus, text.documents)
            common = replace(
                text, vocabulary=Vocabulary.of(text.corpus, counts, Word2VecSettings.min_count)
            )
            if not len(common.vocabulary):
                raise InputError("There is too little text to train on. Give an `embedding`.")
            budget = enough_tokens(5, text.n_tokens)
            settings = Word2VecSettings(dim=self.dim or 0)
            fit = Word2VecFit(common, settings, budget, random)
            run([fit.run], "Training on all the text", "tokens", budget)
            done = replace(done, embedding=fit.embedding())
        if done.transform is None:
            done = replace(done, transform=_transform(text, done, run))
        return done

    def vectors_for(self, words: list[str]) -> Matrix:
        """Return each word's vector in the embedding, or zeros."""
        base = require_embedding(self.embedding)
        rows = np.array([base._rows.get(word, -1) for word in words])
        if (rows < 0).all():
            raise InputError(
                f"`embedding` shares no word with the corpus, which has {quoted(words[:3])}. "
                "Check their language and letter case."
            )
        return np.asarray(base.vectors[rows].astype(np.float64) * (rows >= 0)[:, None])

    def transformed(self, contexts: Matrix) -> Matrix:
        with one_blas_thread():
            return np.asarray(contexts @ self.transform.T)


def _mean_contexts(text: Text, settings: AlcSettings, run: Run) -> tuple[Text, Matrix]:
    """Return `text` with all its words, and for each the mean vector of its known neighbours."""
    counts = word_counts(text.corpus, text.documents)
    every = replace(text, vocabulary=Vocabulary.of(text.corpus, counts, 1))
    pairs = cooccurrence(every, neighbours(settings.window, "both", "uniform"), run)
    vectors = settings.vectors_for(every.words)
    n_known = pairs @ vectors.any(axis=1).astype(np.float64)
    return every, np.asarray(pairs @ vectors / np.maximum(n_known, 1)[:, None])


def _transform(text: Text, settings: AlcSettings, run: Run) -> Matrix:
    every, contexts = _mean_contexts(text, settings, run)
    vectors, counts = settings.vectors_for(every.words), every.vocabulary.counts
    weighting = settings.weighting
    weights = np.log(counts) if isinstance(weighting, str) else counts >= weighting
    used = (weights > 0) & vectors.any(axis=1) & contexts.any(axis=1)
    if used.sum() <= vectors.shape[1]:
        raise InputError(
            f"The transform has {counted(vectors.shape[1], 'dimension')}, but only "
            f"{counted(used.sum(), 'word')} to be fitted on. Add text, lower `dim` or `weighting`, "
            "or give a `transform` from a larger corpus."
        )
    roots = np.sqrt(weights[used].astype(np.float64))[:, None]
    with one_blas_thread():
        return np.asarray(np.linalg.lstsq(contexts[used] * roots, vectors[used] * roots, None)[0].T)


def alc_embedding(text: Text, settings: AlcSettings, run: Run) -> Embedding:
    """Return the words of `text`. One without a known neighbour gets a row of zeros."""
    every, contexts = _mean_contexts(text, settings, run)
    rows = every.vocabulary.rows(len(text.corpus.words))[text.vocabulary.ids]
    vectors = settings.transformed(np.vstack([contexts, np.zeros(contexts.shape[1])])[rows])
    recorded = {"model": "alc", "window": settings.window, "min_count": settings.min_count}
    return Embedding(vectors, text.words, counts=text.vocabulary.counts, settings=recorded)


def fit_in_study(
    text: Text, settings: AlcSettings, budget: int, random: np.random.Generator, advance: Advance
) -> Embedding:
    embedding = alc_embedding(text, settings, RunWithin(advance=advance))
    advance(budget)
    return embedding


def fit_alc(
    corpus: CorpusLike,
    embedding: Embedding,
    *,
    window: int = 6,
    weighting: str | int = "log",
    progress: bool = True,
) -> Matrix:
    """Return the matrix T for which T times a word's mean context is nearest to its own vector.

    `weighting` is "log", which weighs each word by the logarithm of its count; or a count, such as
    500, from which words weigh 1 and below which they are left out.

    >>> import pyembed as pe
    >>> texts = ["she flies a plane", "he flies a kite"] * 50
    >>> pe.fit_alc(texts, pe.train_svd(texts, dim=3)).shape
    (3, 3)

    Returns
    -------
    array
        A square matrix, for the argument `transform` of the a la carte functions.

    See Also
    --------
    train_alc, embedding_regression

    References
    ----------
    Khodak et al. (2018). A la carte embedding: Cheap but effective induction of semantic feature
    vectors. Proceedings of ACL.
    """
    settings = AlcSettings(
        embedding=require_embedding(embedding), window=window, weighting=weighting
    )
    text = Text.whole(unweighted(as_corpus(corpus, progress=progress), "ALC"), 1)
    return _transform(text, settings, Run(1, flag(progress, "progress")))


def train_alc(
    corpus: CorpusLike,
    embedding: Embedding | None = None,
    transform: ArrayLike | None = None,
    *,
    dim: int | None = None,
    window: int = 6,
    min_count: int = 5,
    weighting: str | int = "log",
    seed: int = 1,
    progress: bool = True,
) -> Embedding:
    """Give each word the transformed mean of its neighbours' vectors. A few uses are enough.

    >>> import pyembed as pe
    >>> texts = ["she flies a plane", "he flies a kite"] * 50
    >>> pe.train_alc(texts, pe.train_svd(texts, dim=3))
    <Embedding: 6 words, 3 dimensions, alc>

    Parameters
    ----------
    corpus : Corpus, or anything that `as_corpus` takes
    embedding : Embedding, optional
        The neighbours' vectors, best from a much larger corpus. By default skip-gram is trained on
        this one, with `dim` dimensions (100) and `seed`, as in `train_word2vec`.
    transform : matrix, optional
        From `fit_alc`. By default it is fitted on this corpus, with `weighting`.
    window : int
        How many words on each side are neighbours.
    min_count : int
        Rarer words get no vector. A word with no neighbour in `embedding` gets zeros.

    Returns
    -------
    Embedding
        A vector for each word that occurs `min_count` times.

    See Also
    --------
    fit_alc, embedding_regression

    References
    ----------
    Khodak et al. (2018). A la carte embedding: Cheap but effective induction of semantic feature
    vectors. Proceedings of ACL.
    """
    settings = AlcSettings(
        embedding=embedding,
        transform=transform,
        dim=dim,
        window=window,
        min_count=min_count,
        weighting=weighting,
    )
    run, random = Run(1, flag(progress, "progress")), np.random.default_rng(seed_number(seed))
    text = Text.whole(unweighted(as_corpus(corpus, progress=progress), "ALC"), settings.min_count)
    return alc_embedding(text, settings.completed(text, random, run), run)
