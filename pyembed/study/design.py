"""How a study trains: its model, the tokens spent on each period, and its replicates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pyembed._checks import flag, one_of, seed_number, whole_number
from pyembed._errors import InputError, warn
from pyembed.models.settings import enough_tokens
from pyembed.study.cells import Division
from pyembed.study.model import Model

INTERVALS = ("halves", "seeds", "words")  # of separate fits
_MOST_SHUFFLES = 10
_USUAL_HALVES, _USUAL_REPLICATES = 40, 20


@dataclass
class Design:
    model: Model
    budget: int | None
    epochs: int | None
    equal_budget: bool
    seed: int

    def __post_init__(self) -> None:
        self.seed = seed_number(self.seed)
        self.equal_budget = flag(self.equal_budget, "equal_budget")
        if self.model.family.epochs is None:
            if self.epochs is not None or self.budget is not None:
                raise InputError(
                    f"The {self.model.name} model reads each period once, so leave out `budget` "
                    "and `epochs`."
                )
            self.equal_budget = False
        if self.epochs is not None:
            self.epochs = whole_number(self.epochs, "epochs")
        if self.budget is not None:
            self.budget = whole_number(self.budget, "budget")
            if self.epochs is not None or not self.equal_budget:
                raise InputError(
                    "`budget` sets every period's training. Leave out `epochs` and `equal_budget`."
                )

    def budgets(self, sizes: Sequence[int]) -> list[int]:
        """Return the tokens to train on in each period, given the tokens each one holds."""
        largest, epochs = max(sizes), self.epochs or self.model.family.epochs or 1
        if not self.equal_budget:
            return [epochs * size for size in sizes]
        budget = self.budget or epochs * largest
        if self.budget is None and self.epochs is None:
            budget = enough_tokens(epochs, largest)
        if budget < largest:
            warn(
                f"`budget` is {budget:,} tokens but the largest period has {largest:,}, so each "
                "fit reads only a random part of it. Such models are undertrained, which can make "
                "a false trend that looks significant. Raise `budget`, or leave it out."
            )
        return [budget] * len(sizes)


@dataclass(frozen=True)
class Resampling:
    interval: str
    replicates: int
    checks: bool
    clustered: bool = False

    @classmethod
    def of(cls, model: Model, interval: Any, replicates: Any, checks: Any) -> Resampling:
        interval = one_of("halves" if interval is None else interval, "interval", INTERVALS)
        if replicates is None:
            replicates = _USUAL_HALVES if interval == "halves" else _USUAL_REPLICATES
        resampling = cls.checked(interval, replicates, checks)
        if interval == "seeds" and replicates and not model.family.is_random:
            raise InputError(
                f"The {model.name} model gives all but the same vectors with any seed, so seeds "
                "make no interval. Leave out `interval`."
            )
        return resampling

    @classmethod
    def checked(cls, interval: str, replicates: Any, checks: Any) -> Resampling:
        replicates = whole_number(replicates, "replicates", least=0, most=100_000)
        if replicates == 1:
            raise InputError("`replicates` must be 0, for no intervals, or at least 2.")
        if interval == "halves":
            replicates += replicates % 2  # they come in pairs
        return cls(interval, replicates, flag(checks, "checks"))

    def for_division(self, division: Division) -> Division:
        """Without the corpus's own clusters, if those would play no part."""
        if self.interval not in ("seeds", "words"):
            return division
        if not (division.cluster is None or division.cluster is False):
            raise InputError(f"Varying the {self.interval} resamples no text. Leave out `cluster`.")
        return replace(division, cluster=False)

    @property
    def settings(self) -> dict[str, Any]:
        interval = None if self.resampled == "nothing" else self.interval
        return {"interval": interval, "replicates": self.replicates, "checks": self.checks}

    @property
    def retrains(self) -> bool:
        return self.replicates > 0 and self.interval != "words"

    @property
    def varies_text(self) -> bool:
        return self.retrains and self.interval != "seeds"

    @property
    def shuffles(self) -> int:
        return min(self.replicates, _MOST_SHUFFLES) if self.checks else 0

    @property
    def resampled(self) -> str:
        if self.varies_text:
            return "clusters" if self.clustered else "documents"
        return self.interval if self.retrains or self.interval == "words" else "nothing"
