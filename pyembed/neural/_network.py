"""What a model holds: its layers and their weights. `Model` adds training and saving."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed.neural._graph import Graph
from pyembed.neural._weights import Variable, assign
from pyembed.neural.layers._base import Layer
from pyembed.neural.losses import Loss
from pyembed.neural.metrics import Metric
from pyembed.neural.optimizers import Optimizer


@dataclass
class Compiled:
    optimizer: Optimizer
    loss: Loss
    metrics: list[Metric]

    @property
    def names(self) -> list[str]:
        return ["loss", *(str(metric.name) for metric in self.metrics)]


class Network:
    name: str
    _joined: Graph | None
    _compilation: Compiled | None = None

    @property
    def layers(self) -> list[Layer]:
        return self._graph.layers

    def get_weights(self) -> list[NDArray[np.float32]]:
        """Copy the weights of all layers, in Keras's order and layout.

        >>> from pyembed.neural import Sequential, layers
        >>> model = Sequential([layers.Embedding(10, 4), layers.Dense(1)])
        >>> [each.shape for each in model.get_weights()]
        [(10, 4), (4, 1), (1,)]

        Returns
        -------
        list of arrays
            The first layer's come first.

        See Also
        --------
        set_weights, save_weights
        """
        return [variable.array() for variable in self._variables]

    def set_weights(self, weights: Any) -> None:
        """Replace the weights of all layers, from a list like that of `get_weights`.

        >>> from pyembed.neural import Sequential, layers
        >>> model = Sequential([layers.Embedding(2, 1)])
        >>> model.set_weights([[[0.5], [2.0]]])
        >>> model.predict([[1]]).tolist()
        [[[2.0]]]

        See Also
        --------
        get_weights, load_weights
        """
        assign(
            [each for layer in self._graph.layers for each in layer._variables],
            weights,
            "The model",
        )

    def count_params(self) -> int:
        """Count the model's weights, frozen ones included.

        >>> from pyembed.neural import Sequential, layers
        >>> Sequential([layers.Embedding(10, 4), layers.Dense(1)]).count_params()
        45

        Returns
        -------
        int
            The sum over the layers.

        See Also
        --------
        summary
        """
        return sum(layer.count_params() for layer in self.layers)

    @property
    def _graph(self) -> Graph:
        if self._joined is None:
            raise InputError(
                "The model's shapes are not known yet. Start it with an `input_shape`, or fit it."
            )
        return self._joined

    @property
    def _compiled(self) -> Compiled:
        if self._compilation is None:
            raise InputError("Call `compile` on the model first, with an optimizer and a loss.")
        return self._compilation

    @property
    def _variables(self) -> list[Variable]:
        return [variable for layer in self.layers for variable in layer._variables]

    def _trained(self) -> list[Variable]:
        return [variable for layer in self.layers for variable in layer._trained()]
