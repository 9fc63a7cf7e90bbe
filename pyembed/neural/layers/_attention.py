"""Attention. `Model.attention_weights` reads what these layers attended to."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass

import torch
from torch import Tensor
from torch.nn import functional

from pyembed.neural._config import Count, Flag, OptionalCount, Share
from pyembed.neural._flow import Flow, Pass, Shape, fits
from pyembed.neural.layers._base import Plan
from pyembed.neural.layers._core import KernelLayer, real_steps


def _shares(scores: Tensor, allowed: Tensor | None) -> Tensor:
    """Softmax over what is allowed; zeros where nothing is."""
    if allowed is None:
        return scores.softmax(-1)
    return scores.masked_fill(~allowed, -1e9).softmax(-1) * allowed


@dataclass(eq=False, repr=False)
class AttentionPooling(KernelLayer):
    """A weighted mean of the steps, by softmax(tanh(x · kernel + bias) · query) (Yang et al. 2016).

    `units` is the number of features by default. Masked steps get no weight.
    """

    TAKES_SEQUENCES = True
    units: OptionalCount = None

    def _output_shape(self, *shapes: Shape) -> Shape:
        return shapes[0][1:]

    def _plans(self, *shapes: Shape) -> dict[str, Plan]:
        units = self.units or shapes[0][1]
        kernel, query = self._kernel_plan(shapes[0][1], units), self._kernel_plan(units, 1)
        return {"kernel": kernel, **self._bias_plan(units), "query": query}

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        values = flows[0].values.float()
        keys = functional.linear(values, self._weight("kernel").T, self._bias()).tanh()
        weights = _shares((keys @ self._weight("query"))[..., 0], flows[0].mask)
        if run.keeps_attention:
            run.attention[self] = weights
        return Flow((weights[:, None] @ values)[:, 0])


@dataclass(eq=False, repr=False)
class MultiHeadAttention(KernelLayer):
    """Call it on the query, the value and, if it is not the value, the key.

    One input attends to itself. With `use_causal_mask`, no step sees a later one.
    """

    N_INPUTS = 1, 3
    TAKES_SEQUENCES = True
    num_heads: Count
    key_dim: Count
    value_dim: OptionalCount = None
    dropout: Share = 0.0
    _: KW_ONLY
    use_causal_mask: Flag = False

    def _plans(self, *shapes: Shape) -> dict[str, Plan]:
        query, value, key = (*shapes, shapes[-1], shapes[-1])[:3]
        if not fits(value[:1], key[:1]):
            raise self._mismatch("a value and a key with as many steps", value, key)
        heads, value_dim = self.num_heads, self.value_dim or self.key_dim
        plans: dict[str, Plan] = {}
        for part, inputs, outputs in (
            ("query", query[1:], (heads, self.key_dim)),
            ("key", key[1:], (heads, self.key_dim)),
            ("value", value[1:], (heads, value_dim)),
            ("output", (heads, value_dim), query[1:]),
        ):
            plans[f"{part}_kernel"] = self._projection_plan(inputs, outputs)
            plans |= self._bias_plan(*outputs, name=f"{part}_bias")
        return plans

    def _projection_plan(self, inputs: Shape, outputs: Shape) -> Plan:
        """Draw the weights as a matrix, so that they are scaled by its two sides."""
        sides = tuple(math.prod(size or 1 for size in side) for side in (inputs, outputs))
        return self._kernel_plan(*inputs, *outputs)._replace(
            initializer=lambda shape: self.kernel_initializer(sides).reshape(shape)
        )

    def _projected(self, part: str, values: Tensor) -> Tensor:
        kernel = self._weight(f"{part}_kernel").reshape(values.shape[-1], -1)
        bias = self._bias(f"{part}_bias")
        return functional.linear(values.float(), kernel.T, None if bias is None else bias.flatten())

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        query, value, key = (*flows, flows[-1], flows[-1])[:3]
        by_head = self.num_heads, -1
        queries, keys, values = (
            torch.unflatten(self._projected(part, flow.values), 2, by_head).transpose(1, 2)
            for part, flow in (("query", query), ("key", key), ("value", value))
        )
        allowed = None
        if is_masked := any(flow.mask is not None for flow in flows):
            allowed = (real_steps(value) & real_steps(key))[:, None, None]
        if self.use_causal_mask:
            size = queries.shape[2], keys.shape[2]
            earlier = torch.ones(size, dtype=torch.bool, device=run.device).tril()
            allowed = earlier if allowed is None else allowed & earlier
        if run.keeps_attention or run.drops(self.dropout):
            weights = _shares(queries @ keys.transpose(2, 3) / math.sqrt(self.key_dim), allowed)
            if run.keeps_attention:
                run.attention[self] = weights * real_steps(query)[:, None, :, None]
            mixed = run.dropout(weights, self.dropout) @ values
        else:
            mixed = functional.scaled_dot_product_attention(queries, keys, values, allowed)
        if is_masked and allowed is not None:
            # What Keras gives a step that has nothing to attend to. Later layers may not mask it.
            attends = allowed.any(-1, keepdim=True) & real_steps(query)[:, None, :, None]
            mixed = torch.where(attends, mixed, values.mean(2, keepdim=True) * (not self.dropout))
        return Flow(self._projected("output", mixed.transpose(1, 2).flatten(2)), query.mask)
