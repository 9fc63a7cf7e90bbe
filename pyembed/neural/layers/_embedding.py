"""Vectors for token ids and for positions."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from torch.nn import functional

from pyembed._errors import InputError
from pyembed.neural._config import Count, Flag, OptionalCount
from pyembed.neural._flow import Flow, Pass, Shape
from pyembed.neural.initializers import Constant, RandomUniform, _InitializerLike
from pyembed.neural.layers._base import Layer, Plan
from pyembed.neural.regularizers import _RegularizerLike


@dataclass(eq=False, repr=False)
class Embedding(Layer):
    """Token k gets row k of a matrix, counting from 0.

    Give pretrained rows as `weights=[matrix]`, and `trainable=False` to freeze them. With
    `mask_zero`, later layers skip token 0 wherever it stands.
    """

    input_dim: Count
    output_dim: Count
    _: KW_ONLY
    embeddings_initializer: _InitializerLike = "uniform"
    embeddings_regularizer: _RegularizerLike = None
    mask_zero: Flag = False
    input_length: OptionalCount = None

    def take_extras(self, weights: Any = None) -> None:
        start = self.embeddings_initializer
        if isinstance(start, Constant) and np.ndim(start.value) == 2:
            # Kept as weights, or the config would hold a second copy of the matrix.
            weights = [start.value] if weights is None else weights
            self.embeddings_initializer = RandomUniform()
        super().take_extras([weights] if getattr(weights, "ndim", 0) == 2 else weights)

    def _output_shape(self, *shapes: Shape) -> Shape:
        return (*shapes[0], self.output_dim)

    def _plans(self, *shapes: Shape) -> dict[str, Plan]:
        shape = self.input_dim, self.output_dim
        return {"embeddings": Plan(shape, self.embeddings_initializer, self.embeddings_regularizer)}

    def _check_values(self, values: Any) -> None:
        least, most = float(values.min()), float(values.max())
        if least < 0:
            raise InputError(f"{self._label} was given the token id {least:g}. Ids start at 0.")
        if most >= self.input_dim:
            raise InputError(
                f"{self._label} was given the token id {most:.0f}, but its `input_dim` is "
                f"{self.input_dim}, so ids must be below that. Raise `input_dim` to at least "
                f"{most + 1:.0f}, or keep fewer words."
            )

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        ids = flows[0].values.long()
        if flows[0].values.is_floating_point() and (ids != flows[0].values).any():
            raise InputError(f"{self._label} takes token ids, but was given fractions.")
        self._check_values(ids)
        vectors = functional.embedding(ids, self._weight("embeddings"))
        return Flow(vectors, ids != 0 if self.mask_zero else None)


@dataclass(eq=False, repr=False)
class PositionEmbedding(Layer):
    """Adds a learnt vector for each of the first `sequence_length` positions to its input."""

    TAKES_SEQUENCES = True
    sequence_length: Count
    initializer: _InitializerLike = "glorot_uniform"

    def _plans(self, *shapes: Shape) -> dict[str, Plan]:
        steps, features = shapes[0]
        if (steps or 0) > self.sequence_length:
            expected = f"at most {self.sequence_length} steps, its `sequence_length`"
            raise self._mismatch(expected, *shapes)
        return {"embeddings": Plan((self.sequence_length, features), self.initializer)}

    def _compute(self, run: Pass, *flows: Flow) -> Flow:
        values = flows[0].values
        self._plans(tuple(values.shape[1:]))  # raw texts tell their length only now
        return Flow(values + self._weight("embeddings")[: values.shape[1]], flows[0].mask)
