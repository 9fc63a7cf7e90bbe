"""Roughly what a fit will take. The rates are those of docs/performance.md."""

from __future__ import annotations

import math
from typing import Any

from pyembed._forecast import Forecast
from pyembed._parallel import Run
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.vocabulary import Text
from pyembed.models import settings as kinds
from pyembed.models.rounds import count_lanes

# Seconds a token, with 100 dimensions, a window of 5 and 5 negatives.
_PREDICTING = {"skipgram": 0.16e-6, "cbow": 0.13e-6}
_TOKEN_BY_TOKEN = {"skipgram": 0.45e-6, "cbow": 0.23e-6}
_SUBWORDS = 0.45e-6  # more
_COUNTING = 0.15e-6
# Seconds a cell of the co-occurrence matrix, with 100 dimensions.
_GLOVE_STEP, _SVD, _ALC = 40e-9, 1e-6, 0.1e-6


def fit_cost(
    settings: Any, n_tokens: int, n_words: int, epochs: float, on_disk: bool
) -> tuple[float, float]:
    """Return the seconds on one core, and the bytes."""
    dim, matrix = settings.dim, 4 * settings.dim * n_words
    if isinstance(settings, kinds.LanguageSettings):
        step = 10e-6 + 1.1e-9 * settings.layers * dim**2
        return epochs * n_tokens * step, 0.4e9 + 4 * matrix
    size, reach = (dim + 10) / 110, (settings.window + 1) / 6
    if isinstance(settings, kinds.PredictionSettings):
        step = size * _prediction_step(settings, n_words)
        if isinstance(settings, kinds.FastTextSettings):
            ngrams = 4 * dim * min(8 * n_words, settings.buckets)
            step += size * _SUBWORDS
            return epochs * n_tokens * step, 4 * matrix + 2 * ngrams + n_tokens
        n_lanes = count_lanes(settings, n_tokens, int(epochs * n_tokens), n_words)
        return epochs * n_tokens * step, (4 + 2 * n_lanes * (n_lanes > 1)) * matrix + n_tokens
    n_cells = min(60 * (n_tokens * reach) ** 0.8, n_words**2)  # as in English Wikipedia
    counting, index = n_tokens * reach * _COUNTING, 8 * min(n_tokens, 2**25)
    if isinstance(settings, kinds.GloveSettings):
        held = min(20 * n_cells, settings.budget(on_disk))
        return counting + epochs * n_cells * size * _GLOVE_STEP, held + index + 6 * matrix
    if isinstance(settings, kinds.SvdSettings):
        return counting + n_cells * size * _SVD, 50 * n_cells + 16 * matrix
    return counting + n_cells * size * _ALC, 25 * n_cells + index + 20 * matrix


def _prediction_step(settings: kinds.PredictionSettings, n_words: int) -> float:
    """Seconds a token, with 100 dimensions."""
    reach = (settings.window + 1) / 6
    outputs = math.log2(n_words + 1) if settings.hierarchical else settings.negative + 1
    kept = 0.6 if 0 < settings.sample <= 1e-4 else 1.0  # of the usual share of the tokens
    if not settings.suits_blocks:
        return _TOKEN_BY_TOKEN[settings.method] * kept * reach * outputs / 6
    negatives = 1 if settings.method == "cbow" else math.ceil(reach * settings.negative / 5.5)
    return _PREDICTING[settings.method] * kept * (reach + negatives) / 2


def corpus_bytes(corpus: Corpus) -> float:
    tokens = 4 * corpus.n_tokens * (corpus.store is None)
    return tokens + 120 * len(corpus.words) + 50 * corpus.n_documents


def announce_training(settings: Any, text: Text, epochs: float, run: Run) -> None:
    if getattr(settings, "device", "cpu") != "cpu":
        return  # the progress bar soon has the time
    on_disk = text.corpus.store is not None
    seconds, memory = fit_cost(settings, text.n_tokens, len(text.vocabulary), epochs, on_disk)
    threads, size = run.threads, text.n_tokens
    if isinstance(settings, kinds.Word2VecSettings):
        threads = min(
            threads, count_lanes(settings, size, int(epochs * size), len(text.vocabulary))
        )
    forecast = Forecast(seconds / threads, memory + corpus_bytes(text.corpus))
    forecast.announce("Training", run.progress)
