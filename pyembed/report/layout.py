"""What a trend's figure shows, apart from the library that draws it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pyembed.report.text import measure_title, method, short_list

if TYPE_CHECKING:
    from pyembed.diachronic.trend import Trend


@dataclass(frozen=True)
class Layout:
    positions: list[float]  # of the periods on the horizontal axis
    ticks: list[str]
    titles: list[str]  # of the panels, one a target list
    subtitles: list[str]
    axis: str
    groups: list[str]
    caption: str

    @classmethod
    def of(cls, trend: Trend) -> Layout:
        names = [str(name) for name in trend.table.targets.unique()]
        middles = [float(x) for x in (trend.periods["first"] + trend.periods["last"]) / 2]
        if any(map(math.isnan, middles)) or len(set(middles)) < len(middles):
            middles = list(range(len(middles)))
        named = names != ["targets"]
        return cls(
            positions=middles,
            ticks=[_tick(str(period)) for period in trend.periods.period],
            titles=names if named else [""],
            subtitles=[short_list(trend, name, 44 if len(names) > 1 else 80) for name in names],
            axis=measure_title(trend),
            groups=[short_list(trend, name, 30) for name in ("a", "b")],
            caption=method(trend).replace("`", ""),
        )


def _tick(period: str) -> str:
    first, dash, last = period.partition("-")
    return f"{first}\u2013\n{last}" if dash and first.isdigit() and last.isdigit() else period
