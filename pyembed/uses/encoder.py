"""Running windows of text through an encoder, quickly and once each."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from llvmlite.binding import get_host_cpu_features
from numpy.typing import NDArray

from pyembed._device import choose_device, computing
from pyembed._parallel import Advance, run_tasks
from pyembed.uses.encodings import Encodings
from pyembed.uses.loading import load
from pyembed.uses.options import LOCAL, EncoderOptions
from pyembed.uses.windows import SIGN, Window, lead_after

Floats = NDArray[np.float32]

# Pieces in a batch. On a processor, its numbers should stay in the cache.
_BATCH = {"cpu": 1024}
_GPU_BATCH = 16_384
_MOST_PIECES = 512


class Pieces(NamedTuple):
    """A window in the encoder's own tokens, of which the use takes those from `first` to `end`."""

    ids: list[int]
    first: int
    end: int


class _Reached(Exception):
    """Carries what the output layer was about to get, and so spares its work."""


class Encoder:
    def __init__(self, options: EncoderOptions, cache: Encodings, workers: int) -> None:
        name, self._cache = str(options.encoder), cache
        self._masked = masked = not options.GIVES_VECTORS
        self._device = choose_device(options.device)
        precision, layer = options.precision, getattr(options, "layer", None)
        if precision == "auto" and not _has_bfloat16(self._device):
            precision = "float32"
        loaded = load(name, options.revision, masked, layer, precision)
        self._tokenizer, self._model = loaded.tokenizer, loaded.model.to(self._device)
        self._workers = workers if self._device.type == "cpu" else 1
        self.dim = int(self._model.config.hidden_size)
        self._layer, self._precision = loaded.layer, loaded.precision
        # The library's versions differ in what they give as a layer.
        self._identity = (
            transformers.__version__,
            loaded.revision,
            self._device.type,
            self._precision,
        )
        self.settings = {
            "encoder": LOCAL + Path(os.path.abspath(name)).name if Path(name).is_dir() else name,
            "revision": loaded.revision,
            **({} if masked else {"layer": self._layer}),
            "characters": options.characters,
            "device": self._device.type,
            "precision": self._precision,
        }

    def pieces(self, windows: Sequence[Window | None]) -> list[Pieces | None]:
        """None where a use has no piece. A long window is cut to what the encoder can read."""
        texts = ["".join(x or "").encode(errors="replace").decode() for x in windows]
        found = self._tokenizer(
            texts, return_offsets_mapping=True, split_special_tokens=True, verbose=False
        )
        limit = min(self._tokenizer.model_max_length, _MOST_PIECES) - 8  # room for masks
        limit = min(limit, getattr(self._model.config, "max_position_embeddings", limit + 8) - 8)
        return [
            window and _placed(*self._with_own(window, ids, spans), limit)
            for window, ids, spans in zip(
                windows, found.input_ids, found.offset_mapping, strict=True
            )
        ]

    def pieces_of_word(self, word: str, lead: str) -> tuple[int, ...]:
        """As it stands after `lead`. It has none if the encoder does not know its letters."""
        found = self._tokenizer(
            lead + word,
            add_special_tokens=False,
            return_offsets_mapping=True,
            split_special_tokens=True,
        )
        pieces = zip(found.input_ids, found.offset_mapping, strict=True)
        ids = tuple(piece for piece, (_, end) in pieces if lead != SIGN or end > len(lead))
        return () if self._tokenizer.unk_token_id in ids else ids

    def _with_own(
        self, window: Window, ids: list[int], spans: Sequence[tuple[int, int]]
    ) -> tuple[list[int], Sequence[int]]:
        """Return the pieces, and the places of the use's own."""
        start, end = len(window.before), len(window.before) + len(window.word)
        own = [at for at, (low, high) in enumerate(spans) if low < end and high > start]
        if not (own and self._masked):
            return ids, own
        # A mask hides the use with its space, but no neighbour with which it shares a piece.
        first = own[0] - (0 < start == spans[own[0] - 1][0])
        low, high = spans[own[0]][0], spans[own[-1]][1]
        left, right = window.before[low:].strip(), window.after[: max(high - end, 0)]
        before = ids[:first]
        if left:
            before += self.pieces_of_word(left, lead_after(window.before[:low]))
        after = [*(self.pieces_of_word(right, SIGN) if right else ()), *ids[own[-1] + 1 :]]
        return [*before, self._tokenizer.mask_token_id, *after], [len(before)]

    def vectors(self, uses: Sequence[Pieces | None], advance: Advance) -> Floats:
        """For each use, the mean of its pieces' vectors; or NaN."""
        return self._encoded(uses, ("layer", self._layer), (self.dim,), self._vectors, advance)

    def log_chances(
        self, uses: Sequence[Pieces | None], words: Sequence[Sequence[int]], advance: Advance
    ) -> NDArray[np.float64]:
        """Use, word -> the log probability that it stands in place of the use.

        The `words` have equally many pieces. As many masks take the place of the use, and a word's
        probability is the product of its pieces', each at its mask.
        """
        ids, output = torch.tensor(words), self._model.get_output_embeddings()
        n, mask = ids.shape[1], self._tokenizer.mask_token_id
        masked = [
            x and Pieces([*x.ids[: x.first], *[mask] * n, *x.ids[x.end :]], x.first, x.first + n)
            for x in uses
        ]
        with self._stopping_at(output):
            shape = n, output.in_features + 1
            found = self._encoded(masked, ("masks",), shape, self._at_masks, advance)
        weights = output.weight.detach()[ids].cpu().numpy().astype(np.float64)
        biases = 0 if output.bias is None else output.bias.detach()[ids].sum(1).cpu().numpy()
        logits = np.einsum("und,wnd->uw", found[..., :-1].astype(np.float64), weights)
        return np.asarray(logits + biases - found[..., -1].sum(axis=1, dtype=float)[:, None])

    def _vectors(self, batch: Sequence[Pieces]) -> Floats:
        states = self._forward(batch, output_hidden_states=True).hidden_states[self._layer].float()
        means = [x[use.first : use.end].mean(0) for x, use in zip(states, batch, strict=True)]
        return torch.stack(means).cpu().numpy()

    def _at_masks(self, batch: Sequence[Pieces]) -> Floats:
        """What the output layer gets at each mask, and the log of its softmax's denominator."""
        try:
            self._forward(batch)
        except _Reached as reached:
            (states,) = reached.args
        states = torch.stack([x[use.first : use.end] for x, use in zip(states, batch, strict=True)])
        output = self._model.get_output_embeddings()
        logits = torch.nn.functional.linear(states.float(), output.weight, output.bias)
        both = torch.cat([states.float(), logits.logsumexp(-1, keepdim=True)], -1)
        return both.cpu().numpy()

    @contextmanager
    def _stopping_at(self, module: Any) -> Iterator[None]:
        def stop(_: Any, inputs: Any) -> None:
            raise _Reached(inputs[0])

        with module.register_forward_pre_hook(stop):
            yield

    def _forward(self, batch: Sequence[Pieces], **options: Any) -> Any:
        width, padding = max(len(x.ids) for x in batch), self._tokenizer.pad_token_id or 0
        ids = torch.tensor([x.ids + [padding] * (width - len(x.ids)) for x in batch])
        is_read = torch.arange(width) < torch.tensor([[len(x.ids)] for x in batch])
        # Older versions of torch refuse autocast on Apple's GPUs even when it is turned off.
        is_exact = self._precision == "float32"
        with nullcontext() if is_exact else torch.autocast(self._device.type, torch.bfloat16):
            return self._model(
                input_ids=ids.to(self._device),
                attention_mask=is_read.long().to(self._device),
                **options,
            )

    def _key(self, use: Pieces, task: tuple[Any, ...]) -> bytes:
        return hashlib.sha256(repr((self._identity, task, *use)).encode()).digest()[:20]

    def _batches(self, uses: Sequence[Pieces]) -> Iterator[list[Pieces]]:
        """Windows of like length go together, so that little is spent on padding."""
        batch: list[Pieces] = []
        for use in sorted(uses, key=lambda x: len(x.ids)):
            if batch and (len(batch) + 1) * len(use.ids) > _BATCH.get(
                self._device.type, _GPU_BATCH
            ):
                yield batch
                batch = []
            batch.append(use)
        if batch:
            yield batch

    def _encoded(
        self,
        uses: Sequence[Pieces | None],
        task: tuple[Any, ...],
        shape: tuple[int, ...],
        encode: Callable[[Sequence[Pieces]], Floats],
        advance: Advance,
    ) -> Floats:
        """Each batch runs on one thread, so that the workers change no digit."""
        keys = [use and self._key(use, task) for use in uses]
        known = self._cache.get([key for key in keys if key])
        new = {key: use for key, use in zip(keys, uses, strict=True) if use and key not in known}
        advance(len(uses) - len(new))

        def work(batch: list[Pieces], advance: Advance) -> None:
            with computing(1), torch.inference_mode():
                done = zip(batch, encode(batch), strict=True)
            known.update((self._key(use, task), numbers) for use, numbers in done)
            advance(len(batch))

        try:
            tasks = [partial(work, batch) for batch in self._batches(list(new.values()))]
            run_tasks(tasks, self._workers, advance)
        finally:  # also after Ctrl-C
            self._cache.put({key: known[key] for key in new if key and key in known})
        found = np.full((len(uses), *shape), np.nan, np.float32)
        for row, key in enumerate(keys):
            if key:
                found[row] = known[key].reshape(shape)
        return found


def _placed(ids: list[int], own: Sequence[int], limit: int) -> Pieces | None:
    if not own or len(own) > limit - 2:
        return None
    first, end = own[0], own[-1] + 1
    if len(ids) <= limit:
        return Pieces(ids, first, end)
    low = int(np.clip(first - (limit - 2 - len(own)) // 2, 1, len(ids) - limit + 1))
    if first < low or end > low + limit - 2:  # the encoder has no marks at the ends
        return None
    return Pieces([ids[0], *ids[low : low + limit - 2], ids[-1]], first - low + 1, end - low + 1)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether it computes in bfloat16 itself. Imitating that is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return device.type == "cpu" and bool(get_host_cpu_features().get("avx512bf16"))
