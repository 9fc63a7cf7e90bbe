"""A model's layers as a table."""

from __future__ import annotations

from pyembed.neural._flow import shown
from pyembed.neural._network import Network


def summary_of(model: Network) -> str:
    graph = model._joined
    nodes = {layer: node for node, layer in graph.steps} if graph else {}
    rows = [("Layer (type)", "Output Shape", "Param #", "Connected to")]
    for source in graph.inputs if graph else ():
        rows.append((f"{source.name} (InputLayer)", shown(source.size), "0", ""))
    for layer in model.layers:
        node = nodes.get(layer)
        rows.append(
            (
                f"{layer.name} ({type(layer).__name__})",
                shown(node.size) if node else "?",
                f"{layer.count_params():,}" if layer.built else "?",
                ", ".join(each.name for each in node.inputs) if node else "",
            )
        )
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    head, *body = (
        f"{name:{widths[0]}}  {shape:{widths[1]}}  {size:>{widths[2]}}  {sources}".rstrip()
        for name, shape, size, sources in rows
    )
    total, trained = model.count_params(), sum(each.tensor.numel() for each in model._trained())
    rule = "-" * max(map(len, [head, *body]))
    totals = {"Total": total, "Trainable": trained, "Non-trainable": total - trained}
    ending = [f"{kind} params: {number:,}" for kind, number in totals.items()]
    if graph is None:
        ending.append("The sizes marked ? will be known once the model has seen data.")
    return "\n".join([f'Model: "{model.name}"', rule, head, rule, *body, rule, *ending])
