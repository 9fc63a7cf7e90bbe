"""What a figure of several dimensions shows, apart from the library that draws it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from pyembed.bias.measures import Measure
from pyembed.bias.wordlists import Lists
from pyembed.report.layout import Layout
from pyembed.trend.data import TrendData

_MOST_TICKS = 5


@dataclass(frozen=True)
class DimensionsLayout:
    points: pd.DataFrame  # panel, line, position, estimate, and over time low and high
    positions: list[float]  # of the ticks: periods across, or words down
    ticks: list[str]
    axis: str
    caption: str
    is_over_time: bool

    @classmethod
    def of_scores(
        cls, table: pd.DataFrame, lists: Mapping[str, Lists], measure: Measure
    ) -> DimensionsLayout:
        """The words stand in the order of the first dimension, within their lists."""
        of_words = "word" in table
        points = pd.DataFrame(
            {
                "panel": table.dimension.map(_titles(lists)),
                "line": table.get("targets", "") if of_words else "",
                "label": table.word.astype(str) if of_words else table.targets,
                "estimate": table.score,
            }
        )
        first = points[points.panel == points.panel.iloc[0]]
        first = first.assign(order=pd.factorize(first.line)[0], down=-first.estimate)
        rows = first.sort_values(["order", "down"])[["line", "label"]]
        rows["position"] = [float(at) for at in range(len(rows))]
        axis = measure.word_title or measure.title if of_words else measure.title
        return cls(points.merge(rows), list(rows.position), list(rows.label), axis, "", False)

    @classmethod
    def of_trends(
        cls, trends: Mapping[str, TrendData], lists: Mapping[str, Lists]
    ) -> DimensionsLayout:
        parts, titles = [], _titles(lists)
        for name, trend in trends.items():
            layout = Layout.of(trend)
            rows = layout.rows
            lines = (
                ", ".join(filter(None, ["" if targets == "targets" else targets, line]))
                for targets, line in zip(rows.targets, rows.line, strict=True)
            )
            middles = dict(zip(trend.periods.period.unique(), layout.positions, strict=True))
            position = rows.period.map(middles).astype(float)
            parts.append(rows.assign(panel=titles[name], line=list(lines), position=position))
        step = math.ceil(len(layout.ticks) / _MOST_TICKS)
        ticks = layout.positions[::step], layout.ticks[::step]
        return cls(pd.concat(parts, ignore_index=True), *ticks, layout.axis, layout.caption, True)


def _titles(lists: Mapping[str, Lists]) -> dict[str, str]:
    return {name: f"{name}\n+ {x['a'][0]}\n\u2212 {x['b'][0]}" for name, x in lists.items()}
