"""Models as JSON and arrays, for files and for the R package."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch

from pyembed._archive import Arrays, open_archive, write_archive
from pyembed._files import PathLike
from pyembed.neural._config import as_plain, resolve
from pyembed.neural._flow import checked_shape
from pyembed.neural.layers._base import Layer, Node

if TYPE_CHECKING:
    from pyembed.neural._model import Model

Parts = dict[str, Any]


def layer_parts(layer: Layer) -> Parts:
    weights = layer.get_weights() if layer.built else layer._waiting
    return {**as_plain(layer), "built_for": as_plain(layer._built_for), "weights": weights}


def layer_from(parts: Parts) -> Layer:
    layer = resolve(parts, "layer", Layer)
    layer.take_extras(parts["weights"])
    if parts["built_for"] is not None:
        layer._connect(*(checked_shape(each, "shape") for each in parts["built_for"]), blank=True)
    return layer


def model_parts(model: Model, *, with_optimizer: bool = True, with_layers: bool = True) -> Parts:
    """A sequential model has no `steps`. A step is a layer's place and those of its inputs."""
    from pyembed.neural._sequential import Sequential

    layers, steps, compiled = model.layers, None, None
    if isinstance(model, Sequential):
        sources = [model._source] if model._source else []
    else:
        graph, sources = model._graph, model._graph.inputs
        steps = [
            [layers.index(layer), *map(graph.nodes.index, node.inputs)]
            for node, layer in graph.steps
        ]
    if with_optimizer and (found := model._compilation) is not None:
        slots = found.optimizer._slots.items()
        compiled = {
            **{name: as_plain(getattr(found, name)) for name in ("optimizer", "loss", "metrics")},
            "iterations": found.optimizer.iterations,
            "slots": {str(at): [each.cpu().numpy() for each in sums] for at, sums in slots},
        }
    return {
        "name": model.name,
        "layers": [layer_parts(layer) for layer in layers if with_layers],
        "inputs": [{"name": node.name, "shape": list(node.size)} for node in sources],
        "steps": steps,
        "compiled": compiled,
    }


def model_from(parts: Parts, layers: list[Layer] | None = None) -> Model:
    from pyembed.neural._model import Model
    from pyembed.neural._sequential import Sequential

    layers = [layer_from(each) for each in parts["layers"]] if layers is None else layers
    sources = [
        Node(each["name"], checked_shape(each["shape"], "shape")) for each in parts["inputs"]
    ]
    model: Model
    if parts["steps"] is None:
        model = Sequential(name=parts["name"])
        model._join(next(iter(sources), None), layers)
    else:
        nodes = list(sources)
        for layer, *inputs in parts["steps"]:
            nodes.append(layers[layer]([nodes[each] for each in inputs]))
        model = Model(sources, nodes[-1], parts["name"])
    if (compiled := parts["compiled"]) is not None:
        model.compile(compiled["optimizer"], compiled["loss"], compiled["metrics"])
        model._compiled.optimizer.iterations = compiled["iterations"]
        model._compiled.optimizer._slots = {
            int(at): [torch.tensor(each) for each in sums] for at, sums in compiled["slots"].items()
        }
    return model


def save_model(model: Model, path: PathLike) -> None:
    write_archive(path, "network", model_parts(model))


def load_model(filepath: PathLike) -> Model:
    """Read a file of `Model.save`. Training goes on from where it stopped."""
    with open_archive(filepath, "network") as (_, parts):
        return model_from(parts)


def save_weights(model: Model, path: PathLike) -> None:
    write_archive(path, "weights", {"layers": [{"weights": model.get_weights()}]})


def read_weights(path: PathLike) -> Arrays:
    with open_archive(path, "weights", "network") as (_, parts):
        return [array for layer in parts["layers"] for array in layer["weights"] or ()]
