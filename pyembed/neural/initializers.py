"""A layer's first weights."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed._parallel import one_blas_thread
from pyembed.neural._config import Configurable, Number, Positive, Seed, Size, among, resolve
from pyembed.neural._random import current_random

__all__ = [
    "Constant",
    "GlorotNormal",
    "GlorotUniform",
    "HeNormal",
    "HeUniform",
    "Identity",
    "LecunNormal",
    "LecunUniform",
    "Ones",
    "Orthogonal",
    "RandomNormal",
    "RandomUniform",
    "TruncatedNormal",
    "VarianceScaling",
    "Zeros",
]

_Shape = tuple[int, ...]
_TRUNCATED_SD = 0.87962566103423978  # of a standard normal cut at two standard deviations


@dataclass(eq=False, kw_only=True)
class Initializer(Configurable):
    seed: Seed = None

    def __call__(self, shape: _Shape) -> NDArray[np.float32]:
        random = current_random() if self.seed is None else np.random.default_rng(self.seed)
        return np.array(np.broadcast_to(self._draw(shape, random), shape), np.float32, order="C")

    def _draw(self, shape: _Shape, random: Generator) -> Any:
        raise NotImplementedError


@dataclass(eq=False)
class Constant(Initializer):
    value: Any = 0.0

    def _draw(self, shape: _Shape, random: Generator) -> Any:
        if np.shape(self.value) not in ((), shape, shape[-1:]):
            raise InputError(
                f"A constant of shape {np.shape(self.value)} cannot fill weights of shape {shape}."
            )
        return self.value


class Zeros(Initializer):
    def _draw(self, shape: _Shape, random: Generator) -> Any:
        return 0


class Ones(Initializer):
    def _draw(self, shape: _Shape, random: Generator) -> Any:
        return 1


@dataclass(eq=False)
class Identity(Initializer):
    gain: Number = 1.0

    def _draw(self, shape: _Shape, random: Generator) -> Any:
        if len(shape) != 2:
            raise InputError(f"Identity fills a matrix, not weights of shape {shape}.")
        return self.gain * np.eye(shape[0], shape[1])


@dataclass(eq=False)
class RandomUniform(Initializer):
    minval: Number = -0.05
    maxval: Number = 0.05

    def _draw(self, shape: _Shape, random: Generator) -> Any:
        return self.minval + (self.maxval - self.minval) * random.random(shape, np.float32)


@dataclass(eq=False)
class RandomNormal(Initializer):
    mean: Number = 0.0
    stddev: Size = 0.05

    def _draw(self, shape: _Shape, random: Generator) -> Any:
        return random.normal(self.mean, self.stddev, shape)


class TruncatedNormal(RandomNormal):
    def _draw(self, shape: _Shape, random: Generator) -> Any:
        values = random.standard_normal(shape)
        while (far := np.abs(values) > 2).any():
            values[far] = random.standard_normal(far.sum())
        return self.mean + self.stddev * values


@dataclass(eq=False)
class Orthogonal(Initializer):
    gain: Number = 1.0

    def _draw(self, shape: _Shape, random: Generator) -> Any:
        rows, columns = math.prod(shape[:-1]), shape[-1]
        with one_blas_thread():
            q, r = np.linalg.qr(random.standard_normal((max(rows, columns), min(rows, columns))))
        q *= self.gain * np.sign(np.diag(r))
        return (q.T if rows < columns else q).reshape(shape)


@dataclass(eq=False)
class VarianceScaling(Initializer):
    scale: Positive = 1.0
    mode: Annotated[str, among("fan_in", "fan_out", "fan_avg")] = "fan_in"
    distribution: Annotated[
        str, among("truncated_normal", "normal", "untruncated_normal", "uniform")
    ] = "truncated_normal"

    def _draw(self, shape: _Shape, random: Generator) -> Any:
        fan_in, fan_out = math.prod(shape[:-1] or shape), math.prod(shape[:-2]) * shape[-1]
        fans = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}
        spread = math.sqrt(self.scale / fans[self.mode])
        if self.distribution == "uniform":
            return RandomUniform(-spread * 3**0.5, spread * 3**0.5)._draw(shape, random)
        if self.distribution == "untruncated_normal":
            return RandomNormal(0, spread)._draw(shape, random)
        return TruncatedNormal(0, spread / _TRUNCATED_SD)._draw(shape, random)


class _Scaled(Initializer):
    RULE: ClassVar[tuple[float, str, str]]

    def _draw(self, shape: _Shape, random: Generator) -> Any:
        return VarianceScaling(*self.RULE)._draw(shape, random)


class GlorotUniform(_Scaled):
    RULE = 1, "fan_avg", "uniform"


class GlorotNormal(_Scaled):
    RULE = 1, "fan_avg", "normal"


class HeUniform(_Scaled):
    RULE = 2, "fan_in", "uniform"


class HeNormal(_Scaled):
    RULE = 2, "fan_in", "normal"


class LecunUniform(_Scaled):
    RULE = 1, "fan_in", "uniform"


class LecunNormal(_Scaled):
    RULE = 1, "fan_in", "normal"


_NAMED: dict[str, Callable[[], Initializer]] = {
    **{name.lower(): globals()[name] for name in __all__},
    "uniform": RandomUniform,
    "normal": RandomNormal,
}
_InitializerLike = Annotated[Any, partial(resolve, kind=Initializer, named=_NAMED)]
