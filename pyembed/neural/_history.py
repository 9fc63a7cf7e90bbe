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
        """Put what was measured into a long table.

        >>> History({"loss": [0.7, 0.5]}, [0, 1], {}).to_frame()
           epoch  value metric      data
        0      1    0.7   loss  training
        1      2    0.5   loss  training

        Returns
        -------
        DataFrame
            Columns epoch (from 1), value, metric and data (training or validation).

        See Also
        --------
        plot, Model.fit
        """
        rows = []
        for name, values in self.history.items():
            held_out = name.startswith("val_") and name[4:] in self.history
            labels = (name[4:], "validation") if held_out else (name, "training")
            rows += [(at + 1, value, *labels) for at, value in zip(self.epoch, values, strict=True)]
        return pd.DataFrame(rows, columns=["epoch", "value", "metric", "data"])

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw one panel a measure, and save it if `path` is given.

        >>> figure = History({"loss": [0.7, 0.5]}, [0, 1], {}).plot("history.png")

        Returns
        -------
        Figure
            A matplotlib figure.

        See Also
        --------
        to_frame, Model.fit
        """
        from pyembed.figures.network_figures import draw_history

        return draw_history(self.to_frame(), path)
