"""What a fit measured in each epoch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from pyembed._files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class History:
    """`history` maps each measure to its value in each of `epoch`, which counts from 0."""

    history: dict[str, list[float]]
    epoch: list[int]
    params: dict[str, int]

    def to_frame(self) -> pd.DataFrame:
        """Return columns epoch (from 1), value, metric and data (training or validation)."""
        rows = []
        for name, values in self.history.items():
            held_out = name.startswith("val_") and name[4:] in self.history
            labels = (name[4:], "validation") if held_out else (name, "training")
            rows += [(at + 1, value, *labels) for at, value in zip(self.epoch, values, strict=True)]
        return pd.DataFrame(rows, columns=["epoch", "value", "metric", "data"])

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw one panel a measure, and save it if `path` is given."""
        from pyembed.report.network_figures import draw_history

        return draw_history(self.to_frame(), path)
