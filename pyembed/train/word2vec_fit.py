"""One word2vec fit: its matrices, and the loop that feeds the kernels."""

from __future__ import annotations

import math
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError, counted, diverged, quoted, warn
from pyembed._parallel import Advance
from pyembed.kernels.cbow import cbow_steps
from pyembed.kernels.matrices import padded_noise, padded_zeros
from pyembed.kernels.sampling import Plan, Steps, draw_windows, empty_plan
from pyembed.kernels.skipgram import skipgram_steps
from pyembed.text.vocabulary import Text, count_tokens
from pyembed.train.sampling import HierarchicalSoftmax, NegativeSampling, keeping_table
from pyembed.train.schedule import PIECE_TOKENS, Stretch, cut_into_pieces, stretches
from pyembed.train.settings import PredictionSettings
from pyembed.vectors.embedding import Embedding, non_finite_rows

Stepper = Callable[[Plan, Steps], tuple[float, int]]

_KERNELS = {"skipgram": skipgram_steps, "cbow": cbow_steps}
_LAST_RATE_SHARE = 1e-4  # of the first rate, as in the original word2vec


class Word2VecFit:
    """Trains on `text` for `budget` tokens. Every thread that calls `run` shares the work."""

    def __init__(
        self, text: Text, settings: PredictionSettings, budget: int, random: np.random.Generator
    ) -> None:
        counts, dim = text.vocabulary.counts, settings.dim
        self._text, self._settings, self._budget = text, settings, budget
        self._keeping = keeping_table(text, settings.sample)
        self._objective = (
            HierarchicalSoftmax(counts)
            if settings.hierarchical
            else NegativeSampling(counts, settings.negative, settings.method)
        )
        self._inputs = padded_noise(self._n_input_rows(), dim, 1 / dim, random)
        self._contexts = padded_zeros(len(counts) + 1, dim)  # the spare row fills short tiles
        self._frozen = self._warm = False
        self._skipped = text.corpus.offsets[text.left_out]
        # Longer steps make up for the skipped ones, since the amount of training moves a score.
        self._gain = text.n_tokens / (text.n_tokens - count_tokens(text.corpus, text.left_out))
        # A kernel call lasts well under a second at any setting, so Ctrl-C is noticed.
        cost = dim * settings.window * self._objective.most_outputs
        self._stretch_tokens = max(1, min(2**15, 2**30 // cost))
        pieces = cut_into_pieces(text.corpus, text.documents)
        self._stretches = stretches(pieces, budget, self._stretch_tokens, random)
        self._losses: defaultdict[int, float] = defaultdict(float)
        self._predictions: defaultdict[int, int] = defaultdict(int)
        self._lock = threading.Lock()

    def start_from(
        self, init: Embedding, freeze_context: bool, fresh_vectors: bool = False
    ) -> None:
        """Copy the vectors of the words that `init` has, and its context vectors if any."""
        dim, words = self._settings.dim, self._text.words
        places = [init._find(word) for word in words]
        rows = [row for row, place in enumerate(places) if place is not None]
        if not rows:
            raise InputError(
                f"`init` shares no word with the corpus, whose commonest are {quoted(words[:3])}. "
                "Check their language and letter case."
            )
        theirs = [place for place in places if place is not None]
        if not fresh_vectors:
            self._inputs[rows, :dim] = init.vectors[theirs]
        if init.context_vectors is not None:
            if init.settings.get("vectors") == "sum":
                self._inputs[rows, :dim] -= init.context_vectors[theirs]
            if not self._settings.hierarchical:
                self._contexts[rows, :dim] = init.context_vectors[theirs]
        self._frozen, self._warm = freeze_context, True
        if freeze_context and len(rows) < len(words):
            absent = [word for word, place in zip(words, places, strict=True) if place is None]
            warn(
                f"`init` lacks {counted(len(absent), 'word')} ({quoted(absent, 5)}). They get "
                "vectors, but their context vectors stay zero, so they shape no other word."
            )

    def run(self, advance: Advance) -> None:
        window, size, objective = self._settings.window, self._stretch_tokens, self._objective
        spare, ids = len(self._contexts) - 1, self._text.corpus.ids
        plan = empty_plan(size + PIECE_TOKENS, size, window, objective.most_outputs, spare)
        take_steps = self._stepper()
        while (stretch := self._next_stretch()) is not None:
            n_steps = draw_windows(ids, stretch.pieces, self._keeping, window, stretch.seed, plan)
            objective.fill(plan, n_steps, ~stretch.seed)
            first, last = self._rate(stretch.done), self._rate(stretch.done + stretch.n_tokens)
            slope = (last - first) / max(n_steps, 1)
            outcomes = [
                take_steps(plan, Steps(start, end, window, first, slope, self._frozen))
                for start, end in self._spans(stretch, plan)
            ]
            self._record(stretch.epoch, sum(x for x, _ in outcomes), sum(n for _, n in outcomes))
            advance(stretch.n_tokens)

    def embedding(self, **recorded: object) -> Embedding:
        """Return the result, with `recorded` among its settings."""
        if not any(self._predictions.values()):
            raise InputError(
                "There was nothing to train on: no document has two words left after `min_count` "
                "and `sample`. Pass whole texts or token lists, not single words; for a very small "
                "corpus, set `min_count` to 1 and `sample` to 0."
            )
        if non_finite_rows(self._inputs) or non_finite_rows(self._contexts):
            raise diverged(max(self._losses), self._settings.first_rate)
        settings = self._settings
        parts = self._parts(self._inputs)
        return Embedding(
            words=self._text.words,
            # Under hierarchical softmax those rows are the tree's nodes, not words.
            context_vectors=None if settings.hierarchical else self._contexts[:-1, : settings.dim],
            counts=self._text.vocabulary.counts,
            loss=[
                self._losses[epoch] / count if count else math.nan
                for epoch, count in sorted(self._predictions.items())
            ],
            settings={"model": self._model(), **asdict(settings), **recorded},
            **parts,
        )

    def _model(self) -> str:
        return self._settings.method

    def _n_input_rows(self) -> int:
        return len(self._text.vocabulary)

    def _stepper(self) -> Stepper:
        return partial(_KERNELS[self._settings.method], self._inputs, self._contexts)

    def _parts(self, inputs: NDArray[np.float32]) -> dict[str, Any]:
        return {"vectors": inputs[:, : self._settings.dim]}

    def _next_stretch(self) -> Stretch | None:
        with self._lock:
            return next(self._stretches, None)

    def _spans(self, stretch: Stretch, plan: Plan) -> list[list[int]]:
        """Return the first step and the end of each run of pieces that are not left out."""
        is_read = ~np.isin(stretch.pieces[:, 0], self._skipped)
        edges = np.flatnonzero(np.diff(is_read, prepend=False, append=False))
        return list(plan.piece_starts[edges].reshape(-1, 2).tolist())

    def _rate(self, done: int) -> float:
        share = 1 - (1 - _LAST_RATE_SHARE) * done / self._budget
        return self._settings.first_rate * self._gain * share

    def _record(self, epoch: int, loss: float, n_predictions: int) -> None:
        untrained = math.log(2) * self._objective.most_outputs
        # Vectors from another kind of model can start far worse than untrained ones.
        too_high = loss > 3 * untrained * n_predictions and not (self._warm and epoch == 0)
        # The commonest word's rows take the most steps, so they overflow first.
        if too_high or not np.isfinite(self._inputs[0]).all():
            raise diverged(epoch, self._settings.first_rate)
        with self._lock:
            self._losses[epoch] += loss
            self._predictions[epoch] += n_predictions
