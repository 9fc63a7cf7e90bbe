"""How a study trains: its model, replicates and the tokens spent on each period."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pyembed._checks import flag, seed_number, whole_number
from pyembed._errors import InputError, warn
from pyembed.train.models import Model

# Scores drift, and can change sign, until about this many tokens have been trained on.
_ENOUGH_TOKENS = 10_000_000
_MOST_PASSES = 25  # reaching that on a toy corpus would only waste time


@dataclass
class Design:
    model: Model
    replicates: int
    budget: int | None
    epochs: int | None
    equal_budget: bool
    seed: int

    def __post_init__(self) -> None:
        self.seed = seed_number(self.seed)
        self.equal_budget = flag(self.equal_budget, "equal_budget")
        self.replicates = whole_number(self.replicates, "replicates", least=0, most=100_000)
        if self.replicates == 1:
            raise InputError("`replicates` must be 0, for no intervals, or at least 2.")
        if self.model.usual_epochs is None:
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
        largest, epochs = max(sizes), self.epochs or self.model.usual_epochs or 1
        if not self.equal_budget:
            return [epochs * size for size in sizes]
        budget = self.budget or epochs * largest
        if self.budget is None and self.epochs is None:
            budget = max(budget, min(_ENOUGH_TOKENS, _MOST_PASSES * largest))
        if budget < largest:
            warn(
                f"`budget` is {budget:,} tokens but the largest period has {largest:,}, so each "
                "fit reads only a random part of it."
            )
        return [budget] * len(sizes)
