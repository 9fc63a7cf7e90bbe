"""Layers made of other layers."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Annotated, Any

import torch

from pyembed._errors import InputError
from pyembed.neural._config import Count, Flag, Positive, Share, among, resolve
from pyembed.neural._flow import ActivationName, Flow, Pass, Shape, UnknownShapeError, shown
from pyembed.neural.layers._attention import MultiHeadAttention
from pyembed.neural.layers._base import Layer
from pyembed.neural.layers._core import Dense, LayerNormalization
from pyembed.neural.layers._recurrent import Recurrent

_MERGES: dict[str, Any] = {
    "concat": lambda forward, backward: torch.cat([forward, backward], -1),
    "sum": torch.add,
    "mul": torch.mul,
    "ave": lambda forward, backward: (forward + backward) / 2,
}


@dataclass(eq=False, repr=False)
class Bidirectional(Layer):
    """Runs a recurrent layer forwards, and a second like it backwards."""

    TAKES_SEQUENCES = True
    layer: Annotated[Recurrent, partial(resolve, kind=Recurrent)]
    merge_mode: Annotated[str, among(*_MERGES)] = "concat"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.layer.go_backwards:
            raise InputError(
                "Bidirectional reads both ways. Leave `go_backwards` out of its layer."
            )
        self._parts = [
            replace(self.layer, name=f"{side}_{self.layer.name}", go_backwards=side == "backward")
            for side in ("forward", "backward")
        ]
        self.input_shape = self.input_shape or self.layer.input_shape
        # The wrapper takes over the switch, so that unfreezing it later works.
        self.trainable = self.trainable and self.layer.trainable
        if self.layer._waiting is not None:
            self._waiting = self.layer._waiting * 2
        self.layer = replace(self.layer, trainable=True)

    def _output_shape(self, *shapes: Shape) -> Shape:
        units = self.layer.units * (2 if self.merge_mode == "concat" else 1)
        return (*self.layer._output_shape(*shapes)[:-1], units)

    def _connect_parts(self, *shapes: Shape, blank: bool) -> None:
        for part in self._parts:
            part._connect(*shapes, blank=blank)

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        forward, backward = (part._compute(run, *flows).values for part in self._parts)
        if not self.layer.return_sequences:
            return Flow(_MERGES[self.merge_mode](forward, backward))
        merged, mask = _MERGES[self.merge_mode](forward, backward.flip(1)), flows[0].mask
        return Flow(merged if mask is None else merged * mask[..., None], mask)


@dataclass(eq=False, repr=False)
class TransformerEncoder(Layer):
    """Self-attention, then two dense layers, each with a residual (Vaswani et al. 2017).

    Its weights are those of the attention, its normalisation, the dense layers' normalisation,
    and the dense layers.
    """

    TAKES_SEQUENCES = True
    intermediate_dim: Count
    num_heads: Count
    dropout: Share = 0.0
    activation: ActivationName = "relu"
    _: KW_ONLY
    layer_norm_epsilon: Positive = 1e-5
    normalize_first: Flag = False
    use_causal_mask: Flag = False

    def _connect_parts(self, *shapes: Shape, blank: bool) -> None:
        steps, features = shapes[0]
        if features is None:
            raise UnknownShapeError(f"{self._label} needs the last size of {shown(shapes[0])}.")
        if features < self.num_heads:
            raise self._mismatch(f"a feature or more for each of {self.num_heads} heads", *shapes)
        name, heads = self.name, self.num_heads
        self._parts = self._parts or [
            MultiHeadAttention(
                heads, features // heads, name=name, use_causal_mask=self.use_causal_mask
            ),
            *(LayerNormalization(name=name, epsilon=self.layer_norm_epsilon) for _ in range(2)),
            Dense(self.intermediate_dim, self.activation, name=name),
            Dense(features, name=name),
        ]
        for part in self._parts[:-1]:
            part._connect(*shapes, blank=blank)
        self._parts[-1]._connect((steps, self.intermediate_dim), blank=blank)

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        attention, first_norm, second_norm, *dense = self._parts
        flow = flows[0]
        for norm, branch in ((first_norm, [attention]), (second_norm, dense)):
            change = norm._compute(run, flow) if self.normalize_first else flow
            for part in branch:
                change = part._compute(run, change)
            flow = Flow(flow.values + run.dropout(change.values, self.dropout), flow.mask)
            flow = flow if self.normalize_first else norm._compute(run, flow)
        if run.keeps_attention:
            run.attention[self] = run.attention.pop(attention)
        return flow
