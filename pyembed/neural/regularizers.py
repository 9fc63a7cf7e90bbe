"""Penalties on weights, added to the loss."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from torch import Tensor

from pyembed.neural._config import Configurable, Size, optional, resolve

__all__ = ["L1", "L1L2", "L2"]


class Regularizer(Configurable):
    def __call__(self, weights: Tensor) -> Tensor:
        raise NotImplementedError


@dataclass(eq=False)
class L1(Regularizer):
    l1: Size = 0.01

    def __call__(self, weights: Tensor) -> Tensor:
        return self.l1 * weights.abs().sum()


@dataclass(eq=False)
class L2(Regularizer):
    l2: Size = 0.01

    def __call__(self, weights: Tensor) -> Tensor:
        return self.l2 * weights.square().sum()


@dataclass(eq=False)
class L1L2(Regularizer):
    l1: Size = 0.0
    l2: Size = 0.0

    def __call__(self, weights: Tensor) -> Tensor:
        return self.l1 * weights.abs().sum() + self.l2 * weights.square().sum()


_RegularizerLike = Annotated[
    Any, optional(partial(resolve, kind=Regularizer, named={"l1": L1, "l2": L2, "l1_l2": L1L2}))
]
