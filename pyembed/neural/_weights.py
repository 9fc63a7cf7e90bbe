"""Weights, and setting them from a user's arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pyembed._errors import InputError, counted, listing


@dataclass(eq=False)
class Variable:
    name: str
    tensor: Tensor
    regularizer: Any = None

    def array(self) -> NDArray[np.float32]:
        return np.array(self.tensor.detach().cpu().numpy())

    def prepare(self, device: torch.device, trained: bool) -> None:
        self.tensor = self.tensor.detach().to(device).requires_grad_(trained)


def numbers(weights: Any, owner: str) -> list[NDArray[np.float32]]:
    if not isinstance(weights, list | tuple):
        raise InputError(f"{owner} takes its weights as a list of arrays, even if there is one.")
    try:
        arrays = [np.array(each, np.float32, order="C", ndmin=1) for each in weights]
    except (TypeError, ValueError):
        raise InputError(f"{owner} was given weights that are not arrays of numbers.") from None
    if not all(np.isfinite(array).all() for array in arrays):
        raise InputError(
            f"{owner} was given weights with missing or infinite values. Replace them, with 0 for "
            "a word that has no vector."
        )
    return arrays


def assign(variables: Sequence[Variable], weights: Any, owner: str) -> None:
    """Set all of the variables or, after a mistake, none."""
    arrays = numbers(weights, owner)
    if len(arrays) != len(variables):
        raise InputError(
            f"{owner} has {counted(len(variables), 'array')} of weights "
            f"({listing(each.name for each in variables)}), but was given {len(arrays)}."
        )
    for variable, array in zip(variables, arrays, strict=True):
        if array.shape != variable.tensor.shape:
            raise InputError(
                f"{owner} has {variable.name} of shape {tuple(variable.tensor.shape)}, but was "
                f"given shape {array.shape}."
            )
    for variable, array in zip(variables, arrays, strict=True):
        variable.tensor.detach().copy_(torch.from_numpy(array))
