"""Which passages are drawn for labelling, and with what chances.

A trend's passages are put in one random order, and a sample is a stretch of it. An id holds its
place in that order, so nothing has to be stored between the draw and the return of the labels.
"""

from __future__ import annotations

import hashlib
import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize

from pyembed._errors import InputError
from pyembed.bias.intervals import Values
from pyembed.corpus.content import date_ranks, text_hashes
from pyembed.trend.ledger import TARGETS, Ledger, Source
from pyembed.trend.scores import Integers

MOST_PASSAGES = 100_000
_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # none that look alike
_CODE_LENGTH = 6
_N_CODES = len(_LETTERS) ** _CODE_LENGTH
_STRIDE = 548_508_007  # it scatters the places over the codes, so that a slip gives no other id
ID = re.compile(rf"(p[{_LETTERS}]{{4}})([{_LETTERS}]*)-([{_LETTERS}]{{{_CODE_LENGTH}}})")


def _spelled(number: int, length: int = 0) -> str:
    letters = ""
    while number or len(letters) < length:
        number, last = divmod(number, len(_LETTERS))
        letters = _LETTERS[last] + letters
    return letters


def _number(letters: str) -> int:
    return sum(_LETTERS.index(x) * len(_LETTERS) ** at for at, x in enumerate(reversed(letters)))


class Passages:
    """The uses behind a trend. A stratum is a list in a cell, and a use belongs to its first."""

    def __init__(self, source: Source) -> None:
        inference = source.inference
        if len(inference.scores.sides) > 1 or not inference.measure.is_mean:
            raise InputError(
                "Labels can check only a mean of the passages' scores on one scale. Make the trend "
                "with `a` and `b`, and with a measure such as rnd or semaxis."
            )
        self.source, self.corpus, found, names = source, source.corpus, list[Ledger](), []
        for subject in inference.subjects:
            for part in source.parts_of(0, subject, range(len(inference.periods))):
                uses = source.uses(0, part)
                uses = uses.take(uses.roles == TARGETS)
                # With the groups as they are in the cell, the scores average to its estimate.
                scores = uses.score + part.found.estimate[0] - uses.shares @ uses.score
                found.append(uses._replace(scores=scores[:, None], roles=uses.roles + len(found)))
                names.append((subject, part.cell))
        every = Ledger.joined(found)
        places = (
            date_ranks(self.corpus)[every.documents],
            every.starts - self.corpus.offsets[every.documents],
        )
        order = np.lexsort((every.roles, places[1], places[0]))
        is_first = np.append(True, np.diff(np.array(places)[:, order]).any(axis=0))
        self.uses, self._within = every.take(order[is_first]), places[1][order[is_first]]
        # Each list's own rows, as places among those.
        self.of_lists = every._replace(words=(np.cumsum(is_first) - 1)[np.argsort(order)])
        used, self.strata = np.unique(self.uses.roles, return_inverse=True)
        self.every_name, self.names = names, [names[x] for x in used]
        self.shares = self.uses.shares / np.bincount(self.strata, self.uses.shares)[self.strata]

    def __len__(self) -> int:
        return len(self.strata)

    @cached_property
    def sizes(self) -> Values:
        """The weights on which the chances rest. Their last digits may differ between machines."""
        relative = self.shares * np.bincount(self.strata)[self.strata]
        return np.asarray(np.exp2(np.round(np.log2(relative))))

    @cached_property
    def tag(self) -> str:
        """Tells this trend's passages from another's. It does not depend on their scores."""
        texts, powers = text_hashes(self.corpus)[self.uses.documents], np.log2(self.sizes) + 1024
        parts = texts, self._within, self.strata, powers
        digest = hashlib.sha256(b"".join(x.astype("<u8").tobytes() for x in parts)).digest()
        return "p" + _spelled(int.from_bytes(digest[:8]) % len(_LETTERS) ** 4, 4)

    def order(self, seed: int) -> Integers:
        """The strata take turns. Within one, a passage comes the sooner the more it weighs."""
        random = np.random.default_rng([seed, _number(self.tag[1:])])
        arrivals = random.exponential(size=len(self)) / self.sizes
        turns = pd.Series(arrivals).groupby(self.strata).rank(method="first").to_numpy()
        return np.lexsort((random.permutation(len(self.names))[self.strata], turns))

    def ids(self, places: Integers, seed: int) -> list[str]:
        start = _number(self.tag[1:]) + seed
        codes = ((start + place) * _STRIDE % _N_CODES for place in places.tolist())
        return [f"{self.tag}{_spelled(seed)}-{_spelled(x, _CODE_LENGTH)}" for x in codes]

    def places_of(self, rows: pd.DataFrame) -> tuple[Integers, int]:
        """From the columns id and where, to the places in the order, and the seed of that."""
        places, seeds = [], dict[int, Any]()
        for name, where in zip(rows.id, rows["where"], strict=True):
            if (found := ID.fullmatch(name)) and found[1] != self.tag:
                raise InputError(
                    f"The id {name!r} in {where} is from another study: this trend's begin with "
                    f"{self.tag}. Use the trend that the sheet was drawn from, or one with the "
                    "same texts, words, periods and subgroups."
                )
            seed, place = _number(found[2]) if found else 0, MOST_PASSAGES
            if found:
                place = (
                    _number(found[3]) * pow(_STRIDE, -1, _N_CODES) - _number(self.tag[1:]) - seed
                ) % _N_CODES
            if place >= min(len(self), MOST_PASSAGES):
                raise InputError(
                    f"No passage has the id {name!r}, in {where}. Copy it again from the sheet as "
                    "it was drawn."
                )
            places.append(place)
            seeds.setdefault(seed, where)
        if len(seeds) > 1:
            first, second, *_ = seeds.values()
            raise InputError(
                f"{first} and {second} were drawn with different seeds, so neither adds to the "
                "other. Leave one out, and draw further passages with `after`."
            )
        return np.array(places, np.int64), next(iter(seeds))

    def chances(self, drawn: Integers) -> Values:
        """Each passage's chance of being in a sample with as many of its stratum (Rosen 1997)."""
        chances = np.ones(len(self))
        for stratum, n in enumerate(np.bincount(self.strata[drawn], minlength=len(self.names))):
            if n < len(sizes := self.sizes[is_own := self.strata == stratum]):
                time = optimize.brentq(
                    lambda x, sizes, n: -np.expm1(-sizes * x).sum() - n,
                    0,
                    50 / sizes.min(),
                    (sizes, n),
                )
                chances[is_own] = -np.expm1(-sizes * time)
        return chances
