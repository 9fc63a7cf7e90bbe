"""Training fastText."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed.corpus.vocabulary import Text
from pyembed.kernels.fasttext import Ngrams, mean_rows
from pyembed.kernels.matrices import padded_zeros
from pyembed.models.algorithms import Matrices
from pyembed.models.settings import FastTextSettings
from pyembed.models.word2vec import train_whole
from pyembed.models.word2vec_fit import Word2VecFit
from pyembed.vectors.embedding import Embedding
from pyembed.vectors.subwords import Subwords


def train_fasttext(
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
    min_n: int = 3,
    max_n: int = 6,
    buckets: int = 2_000_000,
    seed: int = 1,
    threads: int = 1,
    progress: bool = True,
) -> Embedding:
    """Train fastText (Bojanowski et al. 2017), which gives unseen words and spellings a vector.

    >>> embedding = train_fasttext(["the public speaks", "a public house"] * 50, dim=10, sample=0)
    >>> embedding.nearest("publick", n=1).word.tolist()
    ['public']

    Parameters
    ----------
    learning_rate : float, optional
        The first rate, by default 0.05.
    min_n, max_n : int
        The shortest and longest n-grams, in characters, counting a mark at each end of the word.
    buckets : int
        The n-grams are hashed to this many vectors. Only those in use take memory.
    threads : int
        More threads update the vectors without locks. That is faster but **not repeatable**.

    The other arguments are those of `train_word2vec`.

    Returns
    -------
    Embedding
        It also keeps the vectors of the words' parts.

    See Also
    --------
    train_word2vec, train_study

    References
    ----------
    Bojanowski et al. (2017). Enriching word vectors with subword information. Transactions of the
    Association for Computational Linguistics 5.
    """
    settings = FastTextSettings(
        method=method,
        dim=dim,
        window=window,
        negative=negative,
        min_count=min_count,
        sample=sample,
        learning_rate=learning_rate,
        min_n=min_n,
        max_n=max_n,
        buckets=buckets,
    )

    def new_fit(text: Text, budget: int, random: np.random.Generator) -> Word2VecFit:
        return FastTextFit(text, settings, budget, random)

    return train_whole(corpus, new_fit, settings, epochs, seed, threads, progress)


class FastTextFit(Word2VecFit):
    """Its input matrix holds a row for each word, and then one for each bucket in use."""

    IS_SHARED = True  # copies of that matrix for lanes would take too much memory

    def __init__(
        self, text: Text, settings: FastTextSettings, budget: int, random: np.random.Generator
    ) -> None:
        self._hashing = settings.hashing
        bounds, buckets = self._hashing.of(text.words)
        self._trained, rows = np.unique(buckets, return_inverse=True)
        own = np.arange(len(text.vocabulary))
        parts = np.insert(rows + len(own), bounds[:-1], own).astype(np.int32)
        self._ngrams = Ngrams(bounds + np.arange(len(bounds)), parts)
        super().__init__(text, settings, budget, random)

    def _model(self) -> str:
        return "fasttext"

    def _n_input_rows(self) -> int:
        return len(self._text.vocabulary) + len(self._trained)

    def _matrices(self) -> Matrices:
        return super()._matrices()._replace(ngrams=self._ngrams)

    def _parts(self, inputs: NDArray[np.float32]) -> dict[str, Any]:
        n_words, dim = len(self._text.vocabulary), self._settings.dim
        means = padded_zeros(n_words, inputs.shape[1])
        mean_rows(inputs, self._ngrams, means)
        ngrams = np.ascontiguousarray(inputs[n_words:, :dim])
        subwords = Subwords(self._hashing, self._trained, ngrams) if len(ngrams) else None
        return {"vectors": means[:, :dim], "subwords": subwords}
