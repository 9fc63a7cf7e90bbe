"""One word2vec fit: its matrices, and the loop that feeds the kernels."""

from __future__ import annotations

import math
import threading
from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError, counted, diverged, quoted, warn
from pyembed._parallel import Advance, run_stages
from pyembed.corpus.vocabulary import Text
from pyembed.kernels.balance import balance
from pyembed.kernels.matrices import padded_noise, padded_zeros
from pyembed.models.algorithms import InBlocks, Matrices, TokenByToken, algorithm_for
from pyembed.models.drawing import drawn_stretches
from pyembed.models.rounds import Lanes, Rounds, count_lanes
from pyembed.models.sampling import HierarchicalSoftmax
from pyembed.models.schedule import Stretch, cut_into_pieces, stretches
from pyembed.models.settings import PredictionSettings
from pyembed.vectors.embedding import Embedding, non_finite_rows

_LAST_RATE_SHARE = 1e-4  # of the first rate, as in the original word2vec


class Word2VecFit:
    """Trains on `text` for `budget` tokens."""

    IS_SHARED = False  # whether several threads may call `run`, and overwrite each other's changes

    def __init__(
        self, text: Text, settings: PredictionSettings, budget: int, random: np.random.Generator
    ) -> None:
        counts, dim = text.vocabulary.counts, settings.dim
        self._text, self._settings, self._budget = text, settings, budget
        self._algorithm = self._choose_algorithm()
        lanes = self._algorithm.LANES
        self._inputs = padded_noise(self._n_input_rows(), dim, 1 / dim, random, lanes)
        # The spare row fills short tiles.
        self._contexts = padded_zeros(len(counts) + 1, dim, lanes)
        self._frozen = self._warm = False
        self._lanes = self._choose_lanes()
        if text.is_drawn:
            self._stretches = drawn_stretches(text, budget, self._lanes.stretch_tokens, random)
        else:
            pieces = cut_into_pieces(text.corpus, text.documents)
            self._stretches = stretches(pieces, budget, self._lanes.stretch_tokens, random)
        self._losses: defaultdict[int, float] = defaultdict(float)
        self._predictions: defaultdict[int, float] = defaultdict(float)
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
        def rates(stretch: Stretch) -> tuple[float, float]:
            return self.rate(stretch.done), self.rate(stretch.done + stretch.n_tokens)

        def record(stretch: Stretch, loss: float, n_predictions: float) -> None:
            self._record(stretch.epoch, loss, n_predictions)
            advance(stretch.n_tokens)

        train = self._algorithm.trainer(self._matrices())
        while (stretch := self._next_stretch()) is not None:
            record(stretch, *train(stretch, rates(stretch)))
            if self._lanes.has_parted(stretch.done + stretch.n_tokens):
                run_stages(self._rounds().stages(self._stretches, rates, record), self._lanes.count)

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
        settings, algorithm = self._settings, self._algorithm.NAME
        # A fit that started from another keeps that one's axes.
        if self._model() == "skipgram" and algorithm == "blocks" and not self._warm:
            balance(self._inputs, self._contexts[:-1])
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
            settings={
                "model": self._model(),
                **asdict(settings),
                "algorithm": algorithm,
                **recorded,
            },
            **parts,
        )

    def rate(self, done: Any) -> Any:
        share = 1 - (1 - _LAST_RATE_SHARE) * done / self._budget
        return self._settings.first_rate * share

    def _choose_algorithm(self) -> InBlocks | TokenByToken:
        return algorithm_for(self._text, self._settings)

    def _choose_lanes(self) -> Lanes:
        sizes = self._text.n_tokens, self._budget, len(self._text.vocabulary)
        return Lanes.of(
            count_lanes(self._settings, *sizes), sizes[0], self._algorithm.stretch_tokens
        )

    def _rounds(self) -> Rounds:
        counts, pull = self._text.vocabulary.counts, self._settings.pull
        if self._settings.hierarchical:  # a row is a word in one matrix, and a node in the other
            counts = np.maximum(counts, HierarchicalSoftmax(counts).node_counts)
        shares = counts / self._text.n_tokens
        return Rounds(self._matrices(), shares, pull, self._algorithm.trainer, self._lanes.count)

    def _model(self) -> str:
        return self._settings.method

    def _n_input_rows(self) -> int:
        return len(self._text.vocabulary)

    def _matrices(self) -> Matrices:
        return Matrices(self._inputs, self._contexts, self._frozen)

    def _parts(self, inputs: NDArray[np.float32]) -> dict[str, Any]:
        return {"vectors": inputs[:, : self._settings.dim]}

    def _next_stretch(self) -> Stretch | None:
        with self._lock:
            return next(self._stretches, None)

    def _record(self, epoch: int, loss: float, n_predictions: float) -> None:
        untrained = math.log(2) * self._algorithm.most_outputs
        # Vectors from another kind of model can start far worse than untrained ones.
        too_high = loss > 3 * untrained * n_predictions and not (self._warm and epoch == 0)
        # The commonest word's rows take the most steps, so they overflow first.
        if too_high or not np.isfinite(self._inputs[0]).all():
            raise diverged(epoch, self._settings.first_rate)
        with self._lock:
            self._losses[epoch] += loss
            self._predictions[epoch] += n_predictions
