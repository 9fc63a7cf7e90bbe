"""Models as JSON and arrays, for files and for the R package."""

from __future__ import annotations

from typing import Any

from pyembed._archive import Arrays, open_archive, write_archive
from pyembed._files import PathLike
from pyembed.neural._config import as_plain
from pyembed.neural._network import Network
from pyembed.neural.layers._base import Layer

Parts = dict[str, Any]


def layer_parts(layer: Layer) -> Parts:
    weights = layer.get_weights() if layer.built else layer._waiting
    return {**as_plain(layer), "built_for": as_plain(layer._built_for), "weights": weights}


def model_parts(model: Network, *, with_optimizer: bool = True, with_layers: bool = True) -> Parts:
    """A sequential model has no `steps`. A step is a layer's place and those of its inputs."""
    layers, steps, compiled = model.layers, None, None
    if hasattr(model, "_source"):  # it is sequential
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


def save_model(model: Network, path: PathLike) -> None:
    write_archive(path, "network", model_parts(model))


def save_weights(model: Network, path: PathLike) -> None:
    write_archive(path, "weights", {"layers": [{"weights": model.get_weights()}]})


def read_weights(path: PathLike) -> Arrays:
    with open_archive(path, "weights", "network") as (_, parts):
        return [array for layer in parts["layers"] for array in layer["weights"] or ()]
