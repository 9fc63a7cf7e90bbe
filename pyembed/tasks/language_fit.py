"""Training a language model at a cost that does not grow with its vocabulary."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from pyembed._device import choose_device
from pyembed._errors import InputError, diverged
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.vocabulary import Documents, Text, word_counts
from pyembed.models.settings import LanguageSettings
from pyembed.neural._flow import Pass
from pyembed.neural._random import drawing_from
from pyembed.neural.optimizers import Adam
from pyembed.tasks.language_network import LanguageNetwork
from pyembed.tasks.reading import Lexicon, rules_of

END, UNKNOWN_WORD = "</s>", "<unk>"
_WARM_UP = 0.02  # the share of training in which the rate rises


class Stream:
    """The documents that have words, as if joined, with id 0 before, between and after them."""

    def __init__(self, corpus: Corpus, documents: Documents, lexicon: Lexicon) -> None:
        lengths = corpus.offsets[documents + 1] - corpus.offsets[documents]
        self._corpus, self._documents = corpus, documents[lengths > 0]
        self._zeros = np.concatenate([[0], np.cumsum(lengths[lengths > 0] + 1)])
        self._shifts = np.append(corpus.starts[self._documents], 0) - self._zeros - 1
        self._renumbered, self._n_words = lexicon.renumbering(corpus), len(lexicon.words)

    def __len__(self) -> int:
        return int(self._zeros[-1]) + 1

    def __getitem__(self, places: NDArray[np.int64]) -> NDArray[np.int32]:
        last = np.searchsorted(self._zeros, places, side="right") - 1
        ids = self._renumbered[self._corpus.token_ids[places + self._shifts[last]]]
        return np.where(places == self._zeros[last], np.int32(0), ids)

    def counts(self) -> NDArray[np.int64]:
        """Count the ids that are predicted, which is all but the first."""
        counts = np.zeros(self._n_words, np.int64)
        np.add.at(counts, self._renumbered, word_counts(self._corpus, self._documents))
        counts[0] += len(self._documents)
        return counts


def inclusion_chances(counts: NDArray[np.int64], samples: int) -> NDArray[np.float64]:
    """Each word's chance of being a step's rival: in all `samples`, and 1 for the commonest."""
    if len(counts) <= samples:
        return np.ones(len(counts))
    weights, low, high = np.maximum(counts, 1) ** 0.75, 0.0, 1.0
    for _ in range(50):
        scale = (low + high) / 2
        low, high = (
            (scale, high) if np.minimum(scale * weights, 1).sum() < samples else (low, scale)
        )
    return np.asarray(np.minimum(high * weights, 1))


def sampled_loss(
    predictions: Tensor,
    vectors: Tensor,
    bias: Tensor,
    targets: Tensor,
    rivals: Tensor,
    chances: Tensor,
) -> Tensor:
    """Cross-entropy in which the sum over all other words is estimated from `rivals`.

    Each is weighted by one over its chance, so the sum is unbiased, and exact if all are drawn.
    """
    own = (predictions * functional.embedding(targets, vectors)).sum(1) + bias[targets]
    others = torch.addmm(bias[rivals] - chances.log(), predictions, vectors[rivals].T)
    others = others.masked_fill_(targets[:, None] == rivals, -1e9)
    scores = torch.cat([own[:, None], others], 1)
    return functional.cross_entropy(scores, torch.zeros_like(targets))


class LanguageFit:
    def __init__(
        self, text: Text, settings: LanguageSettings, random: np.random.Generator, device: str
    ) -> None:
        words = [word for word in text.words if word not in (END, UNKNOWN_WORD)]
        known = [END, UNKNOWN_WORD, *words[: settings.max_words]]
        self.lexicon = Lexicon(known, **rules_of(text.corpus))
        self.stream = Stream(text.corpus, text.documents, self.lexicon)
        self.counts = self.stream.counts()
        if len(self.stream) < 3:
            raise InputError("A language model needs more than one word of text.")
        self.settings, self.random, self.device = settings, random, choose_device(device)
        with drawing_from(random):
            self.network = LanguageNetwork(settings, self.counts)
        self.loss: list[float] = []
        self._chances = inclusion_chances(self.counts, settings.samples)
        self._adam = Adam(global_clipnorm=1)
        self._run = Pass.for_training(self.device, random)

    def run(
        self, epochs: float, advance: Callable[[int], object], after_epoch: Callable[[], Any]
    ) -> None:
        """Read the text `epochs` times, which may be a fraction, and report each token read."""
        n_tokens, context = len(self.stream) - 1, self.settings.context
        # A small text gets fewer lanes, so that an epoch still has some steps.
        n_lanes = min(max(n_tokens // (context * 100), 1), self.settings.batch_size)
        length = -(-n_tokens // n_lanes)
        budget, done = max(round(epochs * length), 1), 0
        self._moments = [
            [torch.zeros(t.tensor.shape, device=self.device) for _ in "mv"]
            for t in self.network.tables
        ]
        while done < budget:
            self.network.prepare(self.device, training=True)
            firsts = self.random.integers(n_tokens) + length * np.arange(n_lanes)[:, None]
            steps, total, state = min(length, budget - done), 0.0, None
            for start in range(0, steps, context):
                size = min(context, steps - start)
                places = (firsts + start + np.arange(size + 1)) % n_tokens  # the ends are both 0
                share = (done + start + size / 2) / budget
                rate = self.settings.learning_rate * min(share / _WARM_UP, 1, 2 * (1 - share))
                loss, state = self._step(self.stream[places], state, rate)
                if not math.isfinite(loss):
                    raise diverged(len(self.loss), self.settings.learning_rate)
                total += loss * size
                advance(size * n_lanes)
            done += steps
            self.loss.append(total / steps)
            after_epoch()

    def _step(self, ids: NDArray[np.int32], state: Any, rate: float) -> tuple[float, Any]:
        """Train on the rows of the words in use alone, taken out into small matrices."""
        network = self.network
        drawn = np.flatnonzero(self.random.random(len(self._chances)) < self._chances)
        used, local = np.unique(np.append(ids, drawn), return_inverse=True)
        rows, places = (torch.from_numpy(each).to(self.device) for each in (used, local))
        lanes, rivals = places[: ids.size].view(ids.shape), places[ids.size :]
        parts = [table.tensor.index_select(0, rows).requires_grad_() for table in network.tables]
        predictions, state = network.read(
            self._run, functional.embedding(lanes[:, :-1], parts[0]), state
        )
        chances = torch.tensor(self._chances[drawn], dtype=torch.float32, device=self.device)
        loss = sampled_loss(
            predictions.flatten(0, 1),
            parts[-2],
            parts[-1][:, 0],
            lanes[:, 1:].flatten(),
            rivals,
            chances,
        )
        loss.backward()  # type: ignore[no-untyped-call]
        for at, moments in enumerate(self._moments):
            self._adam._slots[at] = [each.index_select(0, rows) for each in moments]
        self._adam.learning_rate = rate
        self._adam._apply(parts + [variable.tensor for variable in network.shared])
        for at, (table, moments) in enumerate(zip(network.tables, self._moments, strict=True)):
            updated = parts[at].detach(), *self._adam._slots[at]
            for whole, part in zip((table.tensor, *moments), updated, strict=True):
                whole[rows] = part  # Apple's GPUs lack index_copy_, or are very slow at it
        return loss.item(), state
