"""Layers that treat every step of a sequence alike, or join their inputs."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from functools import partial, reduce
from typing import Annotated, Any

import torch
from torch.nn import functional

from pyembed._checks import whole_number
from pyembed._errors import InputError
from pyembed.neural._config import Count, Flag, Positive, Share
from pyembed.neural._flow import ActivationName, Flow, Pass, Shape, activated, fits
from pyembed.neural._weights import Variable
from pyembed.neural.initializers import Ones, Zeros, _InitializerLike
from pyembed.neural.layers._base import Layer, Plan
from pyembed.neural.regularizers import _RegularizerLike

Axis = Annotated[int, partial(whole_number, least=-8, most=8)]


@dataclass(eq=False, repr=False, kw_only=True)
class KernelLayer(Layer):
    use_bias: Flag = True
    kernel_initializer: _InitializerLike = "glorot_uniform"
    bias_initializer: _InitializerLike = "zeros"
    kernel_regularizer: _RegularizerLike = None
    bias_regularizer: _RegularizerLike = None

    def _kernel_plan(self, *shape: int | None) -> Plan:
        return Plan(shape, self.kernel_initializer, self.kernel_regularizer)

    def _bias_plan(self, *shape: int | None, name: str = "bias") -> dict[str, Plan]:
        plan = Plan(shape, self.bias_initializer, self.bias_regularizer)
        return {name: plan} if self.use_bias else {}


@dataclass(eq=False, repr=False)
class Dense(KernelLayer):
    """activation(x · kernel + bias), on the last axis."""

    units: Count
    activation: ActivationName = "linear"

    def _output_shape(self, *shapes: Shape) -> Shape:
        return (*shapes[0][:-1], self.units)

    def _plans(self, *shapes: Shape) -> dict[str, Plan]:
        kernel = self._kernel_plan(shapes[0][-1] if shapes[0] else 1, self.units)
        return {"kernel": kernel, **self._bias_plan(self.units)}

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        values = functional.linear(flows[0].values.float(), self._weight("kernel").T, self._bias())
        return activated(self.activation, values, flows[0].mask)


@dataclass(eq=False, repr=False)
class Activation(Layer):
    """Applies a function, such as "relu" or "softmax", to its input."""

    activation: ActivationName

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        return activated(self.activation, flows[0].values.float(), flows[0].mask)


@dataclass(eq=False, repr=False)
class Dropout(Layer):
    """In training, sets a share `rate` of the values to zero and scales up the rest."""

    rate: Share

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        values = run.dropout(flows[0].values, self.rate, all_steps=self.TAKES_SEQUENCES)
        return Flow(values, flows[0].mask)


class SpatialDropout1D(Dropout):
    """Drops whole features: the same ones at every step."""

    TAKES_SEQUENCES = True


class Flatten(Layer):
    """Lays all of an example's numbers out in one row."""

    def _output_shape(self, *shapes: Shape) -> Shape:
        return (None if None in shapes[0] else math.prod(size or 1 for size in shapes[0]),)

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        return Flow(flows[0].values.flatten(1))


@dataclass(eq=False, repr=False)
class LayerNormalization(Layer):
    """Standardises the last axis, then scales by gamma and shifts by beta."""

    axis: Axis = -1
    _: KW_ONLY
    epsilon: Positive = 1e-3
    center: Flag = True
    scale: Flag = True
    beta_initializer: _InitializerLike = "zeros"
    gamma_initializer: _InitializerLike = "ones"

    def _plans(self, *shapes: Shape) -> dict[str, Plan]:
        if self.axis not in (-1, len(shapes[0])):
            raise self._mismatch(f"`axis` {self.axis} to be the last", *shapes)
        plans = {"gamma": self.gamma_initializer} if self.scale else {}
        plans |= {"beta": self.beta_initializer} if self.center else {}
        return {name: Plan(shapes[0][-1:], initializer) for name, initializer in plans.items()}

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        values, gamma, beta = flows[0].values.float(), self._bias("gamma"), self._bias("beta")
        normal = functional.layer_norm(values, values.shape[-1:], gamma, beta, self.epsilon)
        return Flow(normal, flows[0].mask)


@dataclass(eq=False, repr=False)
class BatchNormalization(LayerNormalization):
    """Standardises each feature: in training over the batch, and otherwise by running averages."""

    momentum: Share = 0.99

    def _plans(self, *shapes: Shape) -> dict[str, Plan]:
        averages = {"moving_mean": Zeros(), "moving_variance": Ones()}
        own = {name: Plan(shapes[0][-1:], initializer) for name, initializer in averages.items()}
        return super()._plans(*shapes) | own

    def _trained(self) -> list[Variable]:
        return [each for each in super()._trained() if not each.name.startswith("moving")]

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        values, mask = flows[0].values.float(), flows[0].mask
        mean, variance = averages = self._weight("moving_mean"), self._weight("moving_variance")
        rows = (values if mask is None else values[mask]).reshape(-1, values.shape[-1])
        if run.generator is not None and self.trainable and len(rows):
            mean, variance = rows.mean(0), rows.var(0, correction=0)
            for average, found in zip(averages, (mean, variance), strict=True):
                average.lerp_(found.detach(), 1 - self.momentum)
        normal = (values - mean) * torch.rsqrt(variance + self.epsilon)
        normal = normal * self._weight("gamma") if self.scale else normal
        return Flow(normal + self._weight("beta") if self.center else normal, mask)


def _mask_of_any(flows: tuple[Flow, ...]) -> torch.Tensor | None:
    masks = [flow.mask for flow in flows if flow.mask is not None]
    return reduce(torch.logical_or, masks) if len(masks) == len(flows) else None


class Add(Layer):
    """Adds two or more inputs of the same shape."""

    N_INPUTS = 2, math.inf

    def _output_shape(self, *shapes: Shape) -> Shape:
        if not all(fits(shape, shapes[0]) for shape in shapes):
            raise self._mismatch("inputs of one shape", *shapes)
        return shapes[0]

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        return Flow(reduce(torch.add, (flow.values for flow in flows)), _mask_of_any(flows))


@dataclass(eq=False, repr=False)
class Concatenate(Layer):
    """Joins two or more inputs along `axis`, which counts the batch as 0."""

    N_INPUTS = 2, math.inf
    axis: Axis = -1

    def _output_shape(self, *shapes: Shape) -> Shape:
        at = self.axis - 1 if self.axis >= 0 else len(shapes[0]) + self.axis
        others = [(*shape[:at], None, *shape[at + 1 :]) for shape in shapes]
        alike = all(len(shape) == len(shapes[0]) and fits(shape, others[0]) for shape in shapes)
        if not (alike and 0 <= at < len(shapes[0])):
            raise self._mismatch(f"shapes that differ only on axis {self.axis}", *shapes)
        sizes = [shape[at] for shape in shapes]
        total = None if None in sizes else sum(size or 0 for size in sizes)
        return (*shapes[0][:at], total, *shapes[0][at + 1 :])

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        values = torch.cat([flow.values for flow in flows], self.axis)
        if self.axis % values.ndim != 1 or all(flow.mask is None for flow in flows):
            return Flow(values, _mask_of_any(flows))
        return Flow(values, torch.cat([real_steps(flow) for flow in flows], 1))


def _two_axes(value: Any, name: str) -> list[int]:
    axes = list(value) if isinstance(value, list | tuple) else [value, value]
    if len(axes) != 2:
        raise InputError(f"`{name}` must be one axis, or one for each of the two inputs.")
    return [whole_number(axis, name, -32, 32) for axis in axes]


@dataclass(eq=False, repr=False)
class Dot(Layer):
    """Multiplies two inputs and sums along `axes`. With `normalize`, that gives cosines."""

    N_INPUTS = 2, 2
    axes: Annotated[Any, _two_axes]
    normalize: Flag = False

    def _output_shape(self, *shapes: Shape) -> Shape:
        pairs = zip(self.axes, shapes, strict=True)
        places = [(axis - 1 if axis >= 0 else len(shape) + axis, shape) for axis, shape in pairs]
        summed = [shape[at : at + 1] for at, shape in places if 0 <= at < len(shape)]
        if len(summed) != 2 or not fits(summed[0], summed[1]):
            raise self._mismatch(f"inputs of one size on the axes {self.axes}", *shapes)
        return tuple(x for at, shape in places for x in (*shape[:at], *shape[at + 1 :])) or (1,)

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        sides = [x.values.float().movedim(at, -1) for x, at in zip(flows, self.axes, strict=True)]
        if self.normalize:
            sides = [torch.nn.functional.normalize(side, dim=-1) for side in sides]
        left, right = (side.reshape(len(side), -1, side.shape[-1]) for side in sides)
        size = (*sides[0].shape[1:-1], *sides[1].shape[1:-1]) or (1,)
        return Flow((left @ right.mT).reshape(-1, *size))


def real_steps(flow: Flow) -> torch.Tensor:
    if flow.mask is not None:
        return flow.mask
    return flow.values.new_ones(flow.values.shape[:2], dtype=torch.bool)
