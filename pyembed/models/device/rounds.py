"""From stretches of text to rounds of blocks, drawn on the device.

A random number is a hash of a stretch's seed and a place in it, so no fit affects another's.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from pyembed.corpus.vocabulary import Text
from pyembed.models.device.lanes import LANE
from pyembed.models.sampling import keeping_chances, noise_weights
from pyembed.models.schedule import Stretch
from pyembed.models.settings import Word2VecSettings

Tensor = torch.Tensor

_CIRCLE = 2**32
_GOLDEN = 0x9E3779B9  # of the circle; steps of this length spread evenly


class Fit(Protocol):
    """What dealing needs of a fit."""

    text: Text
    settings: Word2VecSettings
    is_cbow: bool
    lanes: int
    n_negatives: int

    def rate(self, done: Any) -> Any:
        """The learning rate after so many tokens."""


class Round(NamedTuple):
    """Each has a first axis for the lanes. A block's window reaches beyond its own tokens."""

    rows: Tensor  # the inputs' rows, then the contexts', then the negatives'
    pieces: Tensor  # for the block and what lies around it; -1 where nothing is read
    rates: Tensor
    reaches: Tensor | None  # of each token, for CBOW

    def part(self, lanes: Any) -> Round:
        reaches = None if self.reaches is None else self.reaches[lanes]
        return Round(self.rows[lanes], self.pieces[lanes], self.rates[lanes], reaches)


def hashed(seeds: Tensor, places: Tensor) -> Tensor:
    """32 random bits. No product exceeds 63 bits, so every device gives the same."""
    x = (seeds + places * 0x4F1BBCDD) & (_CIRCLE - 1)
    for factor, shift in ((0x21F0AAAD, 16), (0x735A2D97, 15)):
        x = ((x ^ (x >> shift)) * factor) & (_CIRCLE - 1)
    return x ^ (x >> 15)


def token_reader(
    ids: NDArray[np.int32], device: torch.device, room: float
) -> Callable[..., Tensor]:
    """Return a function from places in the corpus to their words. A large one stays where it is."""
    if device.type == "cpu" or ids.nbytes > room:
        return lambda places: torch.from_numpy(ids[places.cpu().numpy()]).to(device)
    return torch.tensor(ids, device=device).__getitem__


class Dealer:
    """The fits share their corpus and settings. In the table, each has inputs and then contexts."""

    def __init__(
        self, fits: Sequence[Fit], n_slots: int, device: torch.device, room: float
    ) -> None:
        self._fits, self._n_slots, self._device = fits, n_slots, device
        corpus = fits[0].text.corpus
        self._read = token_reader(corpus.token_ids, device, room)
        sizes = np.array([len(fit.text.vocabulary) for fit in fits])
        self._firsts = self._by_slot(1 + 2 * (np.cumsum(sizes) - sizes))
        self._sizes, self._before = self._by_slot(sizes), self._by_slot(np.cumsum(sizes) - sizes)
        self._places = torch.zeros(len(fits), len(corpus.words), dtype=torch.int32, device=device)
        chances, bounds = [np.zeros(1)], []
        for number, fit in enumerate(fits):
            ids, counts = fit.text.vocabulary.ids, fit.text.vocabulary.counts
            own = 1 + sizes[:number].sum() + np.arange(len(ids))
            self._places[number, self._sent(ids)] = self._sent(own).int()
            chances.append(keeping_chances(counts, fit.settings.sample))
            sums = np.cumsum(noise_weights(counts))
            bounds.append((sums / sums[-1] * _CIRCLE).astype(np.int64) + number * _CIRCLE)
        self._chances = self._sent(np.concatenate(chances) * _CIRCLE)
        self._bounds = self._sent(np.concatenate(bounds))

    def _sent(self, numbers: Any) -> Tensor:
        return torch.from_numpy(np.asarray(numbers).astype(np.int64)).to(self._device)

    def _by_slot(self, numbers: Any) -> Tensor:
        return self._sent(np.pad(numbers, (0, self._n_slots - len(numbers))))

    def _range(self, n: int) -> Tensor:
        return torch.arange(n, device=self._device)

    def rounds(self, stretches: Sequence[Stretch | None]) -> Round:
        """With a first axis for the rounds. A fit that has no stretch left gets empty ones."""
        fit = self._fits[0]
        window, lanes, size = fit.settings.window, fit.lanes, fit.lanes * LANE
        seeds = [
            [int(x.seed) >> shift & (_CIRCLE - 1) if x else 0 for x in stretches]
            for shift in (0, 16, 31)
        ]
        keeping, turning, reaching = map(self._by_slot, seeds)
        words, pieces, n_kept = self._kept(stretches, keeping)
        n_rounds = (words.shape[1] - 2 * window) // size
        around, pieces = (x.unfold(1, LANE + 2 * window, LANE) for x in (words, pieces))
        own, blocks = around[..., window : window + LANE], self._range(n_rounds * lanes)
        draws = self._range(len(blocks) * fit.n_negatives) * _GOLDEN + turning[:, None]
        draws = (draws & (_CIRCLE - 1)) + self._range(self._n_slots)[:, None] * _CIRCLE
        noise = torch.searchsorted(self._bounds, draws, right=True) - self._before[:, None]
        noise = noise.view(self._n_slots, len(blocks), -1) * (self._sizes > 0)[:, None, None]
        firsts, sizes = self._firsts[:, None, None], self._sizes[:, None, None]
        inputs, contexts = (around, own) if fit.is_cbow else (own, around)
        rows = torch.cat([inputs + firsts, contexts + firsts + sizes, noise + firsts + sizes], 2)
        reaches = None
        if fit.is_cbow:
            drawn = hashed(reaching[:, None], self._range(len(blocks) * LANE))
            reaches = (1 + (drawn * window >> 32)).view(self._n_slots, -1, LANE)

        def by_round(x: Tensor) -> Tensor:
            x = x.reshape(self._n_slots, n_rounds, lanes, -1).transpose(0, 1)
            return x.reshape(n_rounds, self._n_slots * lanes, -1).int().contiguous()

        rates = np.zeros((n_rounds, self._n_slots), np.float32)
        for slot, (each, stretch) in enumerate(zip(self._fits, stretches, strict=True)):
            if stretch is not None:
                shares = np.minimum(np.arange(n_rounds) * size / max(n_kept[slot], 1), 1)
                rates[:, slot] = each.rate(stretch.done + shares * stretch.n_tokens)
        by_lane = torch.from_numpy(rates).to(self._device).repeat_interleave(lanes, 1)
        return Round(
            by_round(rows),
            by_round(pieces),
            by_lane,
            reaches if reaches is None else by_round(reaches),
        )

    def _kept(
        self, stretches: Sequence[Stretch | None], seeds: Tensor
    ) -> tuple[Tensor, Tensor, list[int]]:
        """Slot, place -> the word and the piece of each token that subsampling keeps."""
        parts = []
        for slot, stretch in enumerate(stretches):
            if stretch is not None:
                _, starts, ends, _ = stretch.pieces.T
                lengths = ends - starts
                numbers = np.arange(len(starts))
                within = np.cumsum(lengths) - lengths
                parts.append(
                    np.stack([np.full(len(starts), slot), starts, lengths, within, numbers])
                )
        table = np.hstack(parts)
        total, (slots, starts, lengths, within, numbers) = int(table[2].sum()), self._sent(table)
        piece = torch.repeat_interleave(lengths, output_size=total)
        steps = self._range(total) - (lengths.cumsum(0) - lengths)[piece]
        slot = slots[piece]
        places = self._places[slot, self._read(starts[piece] + steps)]
        is_kept = hashed(seeds[slot], within[piece] + steps) < self._chances[places]
        kept = is_kept.nonzero()[:, 0]
        slot, window, size = slot[kept], self._fits[0].settings.window, self._fits[0].lanes * LANE
        edges = torch.searchsorted(slot, self._range(self._n_slots + 1))
        n_kept = edges.diff().tolist()
        shape = self._n_slots, max(-(-max(n_kept) // size), 1) * size + 2 * window
        words, pieces = (torch.full(shape, x, device=self._device) for x in (0, -1))
        at = slot, window + self._range(len(kept)) - edges[slot]
        words[at], pieces[at] = places[kept] - 1 - self._before[slot], numbers[piece[kept]]
        return words, pieces, n_kept
