"""What training lowers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from pyembed._errors import InputError
from pyembed.neural._config import Configurable, Flag
from pyembed.neural._flow import ACTIVATIONS, Flow, Shape, fits, shown

__all__ = [
    "BinaryCrossentropy",
    "CategoricalCrossentropy",
    "MeanAbsoluteError",
    "MeanSquaredError",
    "SparseCategoricalCrossentropy",
]

_EPSILON = 1e-7


class Loss(Configurable):
    def _targets(self, y: NDArray[Any], output: Shape, layer: str) -> NDArray[Any]:
        """Check `y` against the output's shape, and give it as many axes."""
        y = y[..., None] if y.ndim == len(output) else y
        if not fits(y.shape[1:], output):
            raise InputError(
                f"Layer {layer!r} gives the shape {shown(output)}, but `y` has the shape "
                f"{shown(y.shape[1:])}. Give the layer a unit for each column of `y`; for class "
                "numbers, use `to_categorical` or the loss sparse_categorical_crossentropy."
            )
        return y

    def _each(self, y: Tensor, output: Flow) -> Tensor:
        """The loss of each example, or of each step of each."""
        raise NotImplementedError

    def _predictions(self, output: Flow) -> Tensor:
        """What metrics compare with `y`."""
        return output.values


class MeanSquaredError(Loss):
    def _each(self, y: Tensor, output: Flow) -> Tensor:
        return (output.values - y).square().mean(-1)


class MeanAbsoluteError(Loss):
    def _each(self, y: Tensor, output: Flow) -> Tensor:
        return (output.values - y).abs().mean(-1)


@dataclass(eq=False)
class _Crossentropy(Loss):
    LINK: ClassVar[str] = "softmax"
    from_logits: Flag = False

    def _logits(self, output: Flow) -> Tensor | None:
        if self.from_logits:
            return output.values
        return output.logits[1] if output.logits and output.logits[0] == self.LINK else None

    def _predictions(self, output: Flow) -> Tensor:
        return ACTIVATIONS[self.LINK](output.values) if self.from_logits else output.values

    def _log_shares(self, output: Flow) -> Tensor:
        if (logits := self._logits(output)) is not None:
            return logits.log_softmax(-1)
        shares = output.values / output.values.sum(-1, keepdim=True)
        return shares.clamp(_EPSILON, 1 - _EPSILON).log()


class BinaryCrossentropy(_Crossentropy):
    LINK = "sigmoid"

    def _targets(self, y: NDArray[Any], output: Shape, layer: str) -> NDArray[Any]:
        if y.min() < 0 or y.max() > 1:
            raise InputError(
                f"binary_crossentropy needs labels 0 and 1, but `y` runs from {y.min():g} to "
                f"{y.max():g}. Recode it."
            )
        return super()._targets(y, output, layer)

    def _each(self, y: Tensor, output: Flow) -> Tensor:
        if (logits := self._logits(output)) is None:
            logits = torch.logit(output.values, _EPSILON)
        return functional.binary_cross_entropy_with_logits(logits, y, reduction="none").mean(-1)


class CategoricalCrossentropy(_Crossentropy):
    def _targets(self, y: NDArray[Any], output: Shape, layer: str) -> NDArray[Any]:
        if output[-1] == 1:
            raise InputError(
                f"Layer {layer!r} has one unit, so categorical_crossentropy would always be 0. "
                "Use binary_crossentropy with a sigmoid."
            )
        return super()._targets(y, output, layer)

    def _each(self, y: Tensor, output: Flow) -> Tensor:
        return -(y * self._log_shares(output)).sum(-1)


class SparseCategoricalCrossentropy(_Crossentropy):
    def _targets(self, y: NDArray[Any], output: Shape, layer: str) -> NDArray[Any]:
        y = y[..., None] if y.ndim == len(output) else y
        if not fits(y.shape[1:], (*output[:-1], 1)):
            raise InputError(
                f"Layer {layer!r} gives the shape {shown(output)}, so `y` must hold class numbers "
                f"in the shape {shown(output[:-1])}, not {shown(y.shape[1:])}."
            )
        if y.min() < 0 or y.max() >= (output[-1] or 0) or (y % 1).any():
            raise InputError(
                f"Layer {layer!r} has {output[-1]} units, so classes are whole numbers from 0 to "
                f"{(output[-1] or 0) - 1}, but `y` runs from {y.min():g} to {y.max():g}."
            )
        return y

    def _each(self, y: Tensor, output: Flow) -> Tensor:
        return -self._log_shares(output).gather(-1, y.long())[..., 0]


_NAMED: dict[str, Callable[[], Loss]] = {
    "binary_crossentropy": BinaryCrossentropy,
    "categorical_crossentropy": CategoricalCrossentropy,
    "sparse_categorical_crossentropy": SparseCategoricalCrossentropy,
    **dict.fromkeys(["mse", "mean_squared_error"], MeanSquaredError),
    **dict.fromkeys(["mae", "mean_absolute_error"], MeanAbsoluteError),
}
