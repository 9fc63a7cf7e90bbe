"""Skip-gram and CBOW on a device."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from pyembed._device import computing
from pyembed._errors import InputError, diverged
from pyembed._parallel import Advance
from pyembed.corpus.vocabulary import Text
from pyembed.kernels import simd
from pyembed.models.device.choice import free_bytes, torch_device
from pyembed.models.device.fusing import fused_or_why_not
from pyembed.models.device.lanes import (
    LANE,
    LARGEST,
    LOSS_UNIT,
    ROUNDS_AT_ONCE,
    Calls,
    lanes_for,
    parts_of,
    table_of,
    weights_of,
)
from pyembed.models.device.rounds import Dealer
from pyembed.models.device.steps import PlainStep, Weights
from pyembed.models.sampling import keeping_chances, noise_weights
from pyembed.models.settings import Word2VecSettings
from pyembed.models.word2vec_fit import Word2VecFit

# The pairs that a round puts on one row, times the learning rate. At 7, toy fits diverged.
_MOST_CROWDING = 2
_BYTES_A_TOKEN = 200  # while a stretch is dealt


class _InRounds(NamedTuple):
    most_outputs: int
    stretch_tokens: int
    NAME: str = "blocks"
    LANES: int = simd.WIDE


class DeviceWord2Vec(Word2VecFit):
    """It starts, is scheduled and ends as on the processor. Only the steps are taken elsewhere."""

    def __init__(
        self, text: Text, settings: Word2VecSettings, budget: int, random: np.random.Generator
    ) -> None:
        self.text, self.settings, self.is_cbow = text, settings, settings.method == "cbow"
        self.lanes = lanes_for(budget, text.n_tokens)
        self._pairs = 1 if self.is_cbow else settings.window + 1  # that a token predicts
        self.n_negatives = LANE * math.ceil(settings.negative * self._pairs / LANE)
        super().__init__(text, settings, budget, random)
        stretch = self._algorithm.stretch_tokens * _BYTES_A_TOKEN
        step = 4 * self.lanes * (3 * LANE + self.n_negatives) * settings.dim
        self.n_bytes = 2 * self._inputs.nbytes + 4 * len(text.corpus.words) + stretch + step

    def _choose_algorithm(self) -> Any:
        return _InRounds(self.settings.negative + 1, ROUNDS_AT_ONCE * self.lanes * LANE)

    def run(self, advance: Advance) -> None:
        self.train_together([self], advance)

    def _limits(self) -> NDArray[np.float32]:
        """A row that a round meets often sums many stale steps, and so needs short ones."""
        counts, negative = self.text.vocabulary.counts, self.settings.negative
        kept, noise = counts * keeping_chances(counts, self.settings.sample), noise_weights(counts)
        kept, noise = (self.lanes * LANE * x / x.sum() for x in (kept, noise))
        inputs = kept * (self.settings.window + 1) * (1 if self.is_cbow else negative + 1)
        contexts = (kept + negative * noise) * self._pairs
        limits = _MOST_CROWDING / inputs, _MOST_CROWDING / contexts * (not self._frozen)
        return np.concatenate(limits).astype(np.float32)

    def _matrices_in_use(self) -> list[NDArray[np.float32]]:
        return [self._inputs[:, : self.settings.dim], self._contexts[:-1, : self.settings.dim]]

    @staticmethod
    def train_together(fits: Sequence[DeviceWord2Vec], advance: Advance) -> None:
        """They share their corpus, settings and `lanes`."""
        first, settings = fits[0], fits[0].settings
        device = torch_device(settings.device)
        matrices = [matrix for fit in fits for matrix in fit._matrices_in_use()]
        if max(np.abs(matrix).max() for matrix in matrices) > LARGEST:
            raise InputError(f"`init` has numbers beyond {LARGEST}. Set `device` to cpu.")
        sizes = settings.window, settings.negative, first.n_negatives
        step: Any = PlainStep(*sizes, first.is_cbow, device)
        calls = Calls.of(len(fits), first.lanes, device)
        if device.type == "cuda" and not first.is_cbow:
            fused = fused_or_why_not(*sizes, settings.dim, device)
            if callable(fused):
                step, calls = fused, Calls(len(fits), [slice(None)])
        with computing(1), torch.inference_mode():
            limits = np.concatenate([np.zeros(1, np.float32), *(fit._limits() for fit in fits)])
            weights = Weights(table_of(matrices, device), torch.from_numpy(limits).to(device))
            dealer = Dealer(fits, calls.n_slots, device, free_bytes(settings.device) / 4)
            while any(stretches := [fit._next_stretch() for fit in fits]):
                rounds = dealer.rounds(stretches)
                totals = torch.zeros(rounds.rows.shape[1], 2, dtype=torch.int64, device=device)
                for blocks in map(rounds.part, range(len(rounds.rows))):
                    for lanes in calls.slices:
                        step(weights, blocks.part(lanes), totals[lanes])
                    advance(0)  # notices Ctrl-C
                sums = totals.view(calls.n_slots, -1, 2).sum(1).cpu().numpy() / LOSS_UNIT
                for fit, stretch, (loss, n_predictions) in zip(fits, stretches, sums, strict=False):
                    if stretch is not None:
                        fit._record(stretch.epoch, loss, n_predictions)
                        advance(stretch.n_tokens)
            trained = parts_of(weights.table, list(map(len, matrices)))
            for number, (matrix, rows) in enumerate(zip(matrices, trained, strict=True)):
                matrix[:] = weights_of(rows)
                if np.abs(matrix).max() > LARGEST:
                    raise diverged(max(fits[number // 2]._losses), settings.first_rate)
