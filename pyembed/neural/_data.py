"""Examples, handed out a batch at a time so that no second copy of them is made."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from pyembed._checks import fraction, number_in
from pyembed._errors import InputError, counted, quoted
from pyembed.neural._flow import Shape

Rows = NDArray[np.int64]
_SORTED_BATCHES = 16


@dataclass(frozen=True)
class Ragged:
    """Texts as ids, padded with 0 only to the longest of each batch, plus `margin`."""

    ids: NDArray[np.int32]  # the corpus's own
    renumbered: NDArray[np.int32]  # a corpus's id -> the model's
    starts: Rows
    lengths: Rows
    margin: int = 0

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def shape(self) -> Shape:
        return len(self), None

    def only(self, rows: Rows) -> Ragged:
        return replace(self, starts=self.starts[rows], lengths=self.lengths[rows])

    def __getitem__(self, rows: Rows) -> NDArray[np.int32]:
        lengths = self.lengths[rows]
        steps = np.arange(max(lengths.max() + self.margin, 1))
        real = steps < lengths[:, None]
        padded = np.zeros(real.shape, np.int32)
        padded[real] = self.renumbered[self.ids[(self.starts[rows, None] + steps)[real]]]
        return padded


def as_array(values: Any, name: str, *, texts: bool = False) -> Any:
    if isinstance(values, Ragged):
        return values
    values = values.toarray() if hasattr(values, "toarray") else values
    try:
        array = np.asarray(values, object if texts else None)
    except ValueError:
        raise InputError(f"The rows of `{name}` differ in length. Use `pad_sequences`.") from None
    if array.ndim == 0 or array.size == 0:
        raise InputError(f"`{name}` holds no examples. Give an array with one row for each.")
    if texts:
        return array
    if array.dtype.kind not in "biuf":
        if pd.api.types.infer_dtype(array.ravel()) not in ("boolean", "integer", "floating"):
            raise InputError(
                f"`{name}` must hold numbers, not {array.flat[0]!r:.40}. Turn texts into ids with "
                "a tokenizer and `pad_sequences`, and labels into numbers from 0."
            )
        array = array.astype(np.float32)
    if not np.isfinite([array.min(), array.max()]).all():
        row = np.argwhere(~np.isfinite(array))[0, 0] + 1
        raise InputError(f"Row {row} of `{name}` has a missing or infinite value. Remove it.")
    return array


def in_order_of(names: Sequence[str], x: Any) -> list[Any]:
    """Split `x` into one part for each of a model's inputs."""
    if isinstance(x, Mapping):
        if set(x) != set(names):
            raise InputError(f"`x` names {quoted(x)}, but the model's inputs are {quoted(names)}.")
        return [x[name] for name in names]
    is_list = isinstance(x, list | tuple)
    if len(names) == 1:
        return list(x) if is_list and len(x) == 1 and getattr(x[0], "ndim", 0) > 1 else [x]
    if not is_list or len(x) != len(names):
        raise InputError(f"The model's inputs are {quoted(names)}, so `x` must list {len(names)}.")
    return list(x)


def example_weights(y: NDArray[Any], class_weight: Any, sample_weight: Any) -> Any:
    if class_weight is None:
        return None if sample_weight is None else as_array(sample_weight, "sample_weight")
    if sample_weight is not None:
        raise InputError("Give `class_weight` or `sample_weight`, not both.")
    if not isinstance(class_weight, Mapping):
        raise InputError("`class_weight` must map class numbers to weights, as {0: 1, 1: 3} does.")
    classes = y[..., 0].round() if y.shape[-1] == 1 else y.argmax(-1)
    known = {str(number): number for number in range(max(int(classes.max()) + 1, y.shape[-1], 2))}
    weights = np.ones(classes.shape, np.float32)
    for key, weight in class_weight.items():
        if (number := known.get(str(key).removesuffix(".0"))) is None:
            raise InputError(
                f"`class_weight` names class {key!r}, but the classes are 0 to {len(known) - 1}."
            )
        weights[classes == number] = number_in(weight, "class_weight", 0)
    return weights


@dataclass(frozen=True)
class Examples:
    inputs: list[Any]
    targets: Any
    weights: Any
    rows: Rows  # those in use

    @classmethod
    def of(cls, inputs: list[Any], targets: Any = None, weights: Any = None) -> Examples:
        sizes = [len(each) for each in (*inputs, targets, weights) if each is not None]
        if len(set(sizes)) > 1:
            raise InputError(
                f"`x`, `y` and any weights must have as many rows, but have {quoted(sizes)}."
            )
        return cls(inputs, targets, weights, np.arange(sizes[0]))

    def split(self, share: Any) -> tuple[Examples, Examples | None]:
        """Hold back the last rows, as Keras does: before any shuffling."""
        if not fraction(share, "validation_split", zero_allowed=True):
            return self, None
        cut = math.floor(len(self.rows) * (1 - share))
        if not 0 < cut < len(self.rows):
            raise InputError(
                f"`validation_split` {share:g} of {counted(len(self.rows), 'row')} leaves one "
                "side empty. Add data, or change it."
            )
        return replace(self, rows=self.rows[:cut]), replace(self, rows=self.rows[cut:])

    def batches(self, size: int, random: np.random.Generator | None = None) -> Iterator[Rows]:
        rows = self.rows if random is None else random.permutation(self.rows)
        starts = np.arange(0, len(rows), size)
        if random is not None and isinstance(texts := self.inputs[0], Ragged):
            # Texts of like length go together, so that little of a batch is padding.
            pools = np.arange(len(rows)) // (size * _SORTED_BATCHES)
            rows, starts = (
                rows[np.lexsort([texts.lengths[rows], pools])],
                random.permutation(starts),
            )
        return (rows[start : start + size] for start in starts)


def batch_of(array: Any, rows: Rows, device: torch.device, *, floats: bool = False) -> Any:
    part = array[rows]
    if part.dtype == object:
        return part  # texts, for a TextVectorization layer
    whole = part.dtype.kind in "iu" and not floats
    return torch.from_numpy(np.ascontiguousarray(part, np.int64 if whole else np.float32)).to(
        device
    )
