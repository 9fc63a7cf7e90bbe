"""Saying beforehand what long work will take."""

from __future__ import annotations

import sys
from typing import NamedTuple

_WORTH_SAYING = 30  # seconds
_INTERPRETER = 0.3e9  # bytes, with the libraries
_UNITS = ("day", 86_400), ("hour", 3600), ("minute", 60)


class Forecast(NamedTuple):
    """On a recent server's core. The progress bar goes on to give the time on this one."""

    seconds: float
    memory: float | None = None  # bytes

    def announce(self, work: str, shown: bool, where: str = "") -> None:
        if not shown or self.seconds < _WORTH_SAYING or sys.stderr is None:
            return
        unit, size = next((x for x in _UNITS if self.seconds >= 2 * x[1]), _UNITS[-1])
        amount = max(round(self.seconds / size), 1)
        said = f"{work} will take roughly {amount:,} {unit}{'s' * (amount > 1)}"
        if self.memory is not None:
            said += f" and {(self.memory + _INTERPRETER) / 1e9:,.1f} GB of memory{where}"
        print(f"{said}.", file=sys.stderr, flush=True)
