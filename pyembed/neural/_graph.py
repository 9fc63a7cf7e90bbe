"""The layers between a model's inputs and its output, in an order in which they can run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyembed._errors import InputError
from pyembed.neural._data import as_array, in_order_of
from pyembed.neural._flow import Flow, Pass, Shape, fits, shown
from pyembed.neural.layers._base import Layer, Node
from pyembed.neural.layers._vectorization import TextVectorization


class Graph:
    def __init__(self, inputs: Sequence[Node], output: Node) -> None:
        self.inputs, self.output = list(inputs), output
        self.nodes = list(inputs)
        self._add(output)
        self.steps = [(node, node.layer) for node in self.nodes[len(inputs) :] if node.layer]

    def _add(self, node: Node) -> None:
        if node in self.nodes:
            return
        if node.layer is None:
            raise InputError(f"The output depends on {node.name!r}. Add it to `inputs`.")
        for earlier in node.inputs:
            self._add(earlier)
        self.nodes.append(node)

    @property
    def layers(self) -> list[Layer]:
        return list(dict.fromkeys(layer for _, layer in self.steps))

    def arrays(self, x: Any) -> tuple[list[Any], Shape]:
        """Check `x` against every layer, and return its arrays with the output's shape."""
        arrays = []
        parts = in_order_of([node.name for node in self.inputs], x)
        for source, part in zip(self.inputs, parts, strict=True):
            readers = [layer for node, layer in self.steps if source in node.inputs]
            array = as_input(part, readers)
            if len(array.shape) == len(source.size) and source.size[-1] == 1:
                array = array[..., None]
            if not fits(array.shape[1:], source.size):
                reader = f"Layer {readers[0].name!r}" if readers else f"Input {source.name!r}"
                raise InputError(
                    f"{reader} expects the shape {shown(source.size)}, but `x` has the shape "
                    f"{shown(array.shape[1:])}. Change the data or the model's input to match."
                )
            for layer in readers if hasattr(array, "min") else ():
                layer._check_values(array)
            arrays.append(array)
        sizes = {node: array.shape[1:] for node, array in zip(self.inputs, arrays, strict=True)}
        for node, layer in self.steps:
            sizes[node] = layer._connect(*(sizes[earlier] for earlier in node.inputs))
        return arrays, sizes[self.output]

    def run(self, run: Pass, batch: Sequence[Any]) -> Flow:
        flows = {node: Flow(values) for node, values in zip(self.inputs, batch, strict=True)}
        for node, layer in self.steps:
            flows[node] = layer._compute(run, *(flows[earlier] for earlier in node.inputs))
        return flows[self.output]


def as_input(x: Any, readers: Sequence[Layer]) -> Any:
    return as_array(x, "x", texts=any(isinstance(each, TextVectorization) for each in readers))
