"""What passes between layers: shapes while a model is built, and values when it runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pyembed._checks import one_of, whole_number
from pyembed._errors import InputError

Shape = tuple[int | None, ...]  # without the batch; None is a length that may vary


def checked_shape(value: Any, name: str) -> Shape:
    sizes = value if isinstance(value, list | tuple | np.ndarray) else [value]
    return tuple(None if size is None else whole_number(size, name) for size in sizes)


def shown(shape: Sequence[int | None]) -> str:
    return str((None, *shape))


def fits(shape: Shape, other: Shape) -> bool:
    return len(shape) == len(other) and all(
        size == wanted or None in (size, wanted) for size, wanted in zip(shape, other, strict=True)
    )


class UnknownShapeError(InputError):
    """A layer's weights depend on a length that only the data will tell."""


class Flow(NamedTuple):
    values: Tensor
    mask: Tensor | None = None  # (batch, steps), true where a step is not padding
    # The last activation's name and input, from which a loss is computed without rounding to 0.
    logits: tuple[str, Tensor] | None = None


@dataclass
class Pass:
    """One run of a network. It has a generator only in training."""

    device: torch.device
    generator: torch.Generator | None = None
    attention: dict[Any, Tensor] = field(default_factory=dict)  # by layer
    keeps_attention: bool = False

    @classmethod
    def for_training(cls, device: torch.device, random: np.random.Generator) -> Pass:
        return cls(device, torch.Generator(device).manual_seed(int(random.integers(2**63))))

    def drops(self, rate: float) -> bool:
        return rate > 0 and self.generator is not None

    def kept(self, shape: Sequence[int], rate: float) -> Tensor:
        """Draw a dropout mask, scaled to a mean of 1."""
        draws = torch.rand(tuple(shape), generator=self.generator, device=self.device)
        return draws.ge_(rate).div_(1 - rate)

    def dropout(self, values: Tensor, rate: float, *, all_steps: bool = False) -> Tensor:
        if not self.drops(rate):
            return values
        shape = (len(values), 1, values.shape[2]) if all_steps else values.shape
        return values * self.kept(shape, rate)


ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "elu": functional.elu,
    "exponential": torch.exp,
    "gelu": functional.gelu,
    "hard_sigmoid": functional.hardsigmoid,
    "leaky_relu": lambda values: functional.leaky_relu(values, 0.2),
    "linear": lambda values: values,
    "log_softmax": lambda values: values.log_softmax(-1),
    "relu": torch.relu,
    "selu": functional.selu,
    "sigmoid": torch.sigmoid,
    "silu": functional.silu,
    "softmax": lambda values: values.softmax(-1),
    "softplus": functional.softplus,
    "softsign": functional.softsign,
    "swish": functional.silu,
    "tanh": torch.tanh,
}


def _activation_name(value: Any, name: str) -> str:
    return one_of("linear" if value is None else value, name, ACTIVATIONS)


ActivationName = Annotated[str, _activation_name]


def activated(name: str, values: Tensor, mask: Tensor | None) -> Flow:
    return Flow(ACTIVATIONS[name](values), mask, (name, values))
