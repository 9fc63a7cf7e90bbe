"""One word2vec fit: its matrices, and the loop that feeds the kernels."""

from __future__ import annotations

import math
import threading
from collections import defaultdict
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed._parallel import Advance
from pyembed.train.kernels.cbow import cbow_steps
from pyembed.train.kernels.sampling import draw_plan, empty_plan
from pyembed.train.kernels.simd import LANES
from pyembed.train.kernels.skipgram import skipgram_steps
from pyembed.train.schedule import PIECE_TOKENS, Stretch, cut_into_pieces, stretches
from pyembed.train.settings import Word2VecSettings
from pyembed.train.vocabulary import Text
from pyembed.vectors.embedding import Embedding

_KERNELS = {"skipgram": skipgram_steps, "cbow": cbow_steps}
_LAST_RATE_SHARE = 1e-4  # of the first rate, as in the original word2vec
_CACHE_LINE = 64


def padded_zeros(n_rows: int, dim: int) -> NDArray[np.float32]:
    """Return a matrix whose rows are whole vectors long, starting on a cache line."""
    width = -(-dim // LANES) * LANES
    buffer = np.zeros(n_rows * width + _CACHE_LINE // 4, np.float32)
    first = -buffer.ctypes.data % _CACHE_LINE // 4
    return buffer[first : first + n_rows * width].reshape(n_rows, width)


def _stretch_tokens(settings: Word2VecSettings) -> int:
    """Size a kernel call to last well under a second at any setting, so Ctrl-C is noticed."""
    cost = settings.dim * settings.window * (settings.negative + 1)
    return max(1, min(2**15, 2**30 // cost))


class Word2VecFit:
    """Trains on `text` for `budget` tokens. Every thread that calls `run` shares the work."""

    def __init__(
        self, text: Text, settings: Word2VecSettings, budget: int, random: np.random.Generator
    ) -> None:
        corpus, vocabulary = text.corpus, text.vocabulary
        self._text = text
        self._settings, self._budget = settings, budget
        self._lookup = vocabulary.lookup(len(corpus.words), settings.sample)
        self._noise = vocabulary.noise()
        n_words, dim = len(vocabulary), settings.dim
        self._inputs = padded_zeros(n_words, dim)
        self._inputs[:, :dim] = (random.random((n_words, dim), np.float32) * 2 - 1) / dim
        self._contexts = padded_zeros(n_words + 1, dim)  # the spare row fills short tiles
        pieces = cut_into_pieces(corpus, text.documents)
        self._stretches = stretches(pieces, budget, _stretch_tokens(settings), random)
        self._losses: defaultdict[int, float] = defaultdict(float)
        self._predictions: defaultdict[int, int] = defaultdict(int)
        self._lock = threading.Lock()

    def run(self, advance: Advance) -> None:
        settings = self._settings
        window, negative = settings.window, settings.negative
        take_steps = _KERNELS[settings.method]
        size = _stretch_tokens(settings)
        plan = empty_plan(size + PIECE_TOKENS, size, window, negative, len(self._inputs))
        ids, lookup, noise = self._text.corpus.ids, self._lookup, self._noise
        while (stretch := self._next_stretch()) is not None:
            n_steps = draw_plan(
                ids, stretch.pieces, lookup, noise, window, negative, stretch.seed, plan
            )
            rates = self._rate(stretch.done), self._rate(stretch.done + stretch.n_tokens)
            loss, n_predictions = take_steps(
                self._inputs, self._contexts, plan, n_steps, window, *rates
            )
            self._record(stretch.epoch, loss, n_predictions)
            advance(stretch.n_tokens)

    def embedding(self, **recorded: object) -> Embedding:
        """Return the result, with `recorded` among its settings."""
        if not any(self._predictions.values()):
            raise InputError(
                "There was nothing to train on: no document has two words left after `min_count` "
                "and `sample`. Pass whole texts or token lists, not single words; for a very small "
                "corpus, set `min_count` to 1 and `sample` to 0."
            )
        if not (np.isfinite(self._inputs).all() and np.isfinite(self._contexts).all()):
            raise self._diverged(max(self._losses))
        dim = self._settings.dim
        return Embedding(
            self._inputs[:, :dim],
            self._text.words,
            context_vectors=self._contexts[:-1, :dim],
            counts=self._text.vocabulary.counts,
            loss=[
                self._losses[epoch] / count if count else math.nan
                for epoch, count in sorted(self._predictions.items())
            ],
            settings={**asdict(self._settings), **recorded},
        )

    def _next_stretch(self) -> Stretch | None:
        with self._lock:
            return next(self._stretches, None)

    def _rate(self, done: int) -> float:
        return self._settings.first_rate * (1 - (1 - _LAST_RATE_SHARE) * done / self._budget)

    def _record(self, epoch: int, loss: float, n_predictions: int) -> None:
        untrained = math.log(2) * (self._settings.negative + 1)
        # The commonest word's rows take the most steps, so they overflow first.
        if loss > 3 * untrained * n_predictions or not np.isfinite(self._inputs[0]).all():
            raise self._diverged(epoch)
        with self._lock:
            self._losses[epoch] += loss
            self._predictions[epoch] += n_predictions

    def _diverged(self, epoch: int) -> InputError:
        return InputError(
            f"Training diverged in epoch {epoch + 1}. "
            f"Lower `learning_rate` from {self._settings.first_rate:g}."
        )
