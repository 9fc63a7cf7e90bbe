"""What every kind of study knows of its cells: their sizes, and their counts of its words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pyembed import __version__
from pyembed.corpus.content import alphabetical_ranks
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.vocabulary import Documents
from pyembed.study.cells import OPTIONAL_SETTINGS, PERIOD_COLUMNS, Cells, Integers
from pyembed.study.design import Resampling
from pyembed.study.periods import Period
from pyembed.tokenising.language import Rules
from pyembed.wordlists.patterns import Speller, forms_of

Flags = NDArray[np.bool_]


class Counted(Protocol):
    """What it takes to match word lists to cells. A cell is a row of `periods`."""

    @property
    def periods(self) -> pd.DataFrame: ...
    @property
    def settings(self) -> dict[str, Any]: ...
    @property
    def resampled(self) -> str: ...
    @property
    def speller(self) -> Speller: ...
    @property
    def corpus(self) -> Corpus | None: ...
    @property
    def documents(self) -> list[Documents]: ...

    @property
    def strata(self) -> Integers:
        """Cell -> a number that it shares with those resampled with it."""

    @property
    def has_text(self) -> Flags:
        """For each cell, whether it has enough for an estimate."""

    @property
    def advice(self) -> str:
        """What to do about a list that has no word left."""

    def counts_of(self, words: Sequence[str]) -> NDArray[Any]:
        """Cell, word."""

    def has(self, words: Sequence[str]) -> Flags:
        """Cell, word -> whether it has a vector or, before training, is going to."""

    def lack(self, word: str, cells: Integers) -> str:
        """Say why `cells` have no vector for a word."""

    def candidates(self) -> list[str]:
        """Words that may serve as controls."""


@dataclass(frozen=True, eq=False, repr=False)
class Tally:
    """It is `Counted`, and the base of the studies that have vectors."""

    periods: pd.DataFrame
    words: list[str]
    settings: dict[str, Any]
    resampled: str
    not_kept: list[str]  # frequent enough to be scored, but beyond `max_words`
    counts: Any  # sparse: cell, word
    strata: Integers  # -1 for a gap
    documents: list[Documents]  # of each cell
    digest: str | None  # of the corpus
    corpus: Corpus | None

    @classmethod
    def of(
        cls,
        cells: Cells,
        kept: Integers,
        not_kept: list[str],
        settings: Mapping[str, Any],
        resampling: Resampling,
        budgets: Mapping[Period, float] | None = None,
    ) -> Tally:
        """`kept` are places in the corpus's words, and `settings` the model's, with its seed."""
        corpus = cells.corpus
        if resampling.varies_text:
            cells.warn_of_few_units()
        own = (
            cells.settings | resampling.settings | (corpus.rules.settings() if corpus.rules else {})
        )
        own |= {"corpus_checksum": corpus.digest, "seed": settings["seed"], "version": __version__}
        return Tally(
            periods=cells.table(budgets),
            words=[corpus.words[word] for word in kept.tolist()],
            settings={x: settings[x] for x in settings if x not in (*own, *OPTIONAL_SETTINGS)}
            | own,
            resampled=resampling.resampled,
            not_kept=not_kept,
            counts=cells.counts[:, kept].sorted_indices(),
            strata=np.array([cells.strata.get(period, -1) for period in cells.periods], np.int64),
            documents=[period.documents for period in cells.periods],
            digest=corpus.digest,
            corpus=corpus,
        )

    def is_of(self, corpus: Corpus) -> bool:
        return corpus.digest == self.digest

    @property
    def tallied(self) -> dict[str, Any]:
        """The fields of this class, to make one that builds on it."""
        return {name: getattr(self, name) for name in Tally.__dataclass_fields__}

    def parts(self) -> dict[str, Any]:
        stored = {name: part for name, part in self.tallied.items() if name != "corpus"}
        counts = [self.counts.data, self.counts.indices, self.counts.indptr]
        return stored | {"periods": self.periods.to_dict("list"), "counts": counts}

    @staticmethod
    def from_parts(parts: Mapping[str, Any]) -> Tally:
        periods, words = pd.DataFrame(parts["periods"]), list(map(str, parts["words"]))
        counts = sparse.csr_array(tuple(parts["counts"]), shape=(len(periods), len(words)))
        counts.check_format()
        if not (
            set(PERIOD_COLUMNS) <= set(periods)
            and len(parts["strata"]) == len(parts["documents"]) == len(periods)
            and {"model", "min_count", "interval", "replicates", "seed"} <= parts["settings"].keys()
        ):
            raise ValueError
        read = {"periods": periods, "words": words, "counts": counts, "corpus": None}
        every = {**parts, **read}
        return Tally(**{name: every[name] for name in Tally.__dataclass_fields__})

    @cached_property
    def speller(self) -> Speller:
        return Speller([self.places, set(self.not_kept)], Rules.from_settings(self.settings))

    @property
    def has_text(self) -> Flags:
        return np.asarray(self.strata >= 0)

    @property
    def advice(self) -> str:
        return "Choose commoner words, widen `periods` or lower `min_count`."

    @property
    def min_count(self) -> int:
        return max(int(self.settings["min_count"]), 1)

    @cached_property
    def places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def places_of(self, words: Sequence[str]) -> Integers:
        return np.array([self.places.get(word, -1) for word in words], np.int64)

    def counts_of(self, words: Sequence[str]) -> NDArray[Any]:
        places = self.places_of(words)
        return np.asarray(self.counts[:, np.maximum(places, 0)].toarray() * (places >= 0))

    def counts_in(self, cell: int) -> NDArray[Any]:
        """Of every word."""
        return np.asarray(self.counts[[cell], :].toarray()[0])

    def has(self, words: Sequence[str]) -> Flags:
        return np.asarray(self.counts_of(words) >= self.min_count)

    def lack(self, word: str, cells: Integers) -> str:
        if any(self.speller.knows(x) and x not in self.places for x in forms_of(word)):
            return "not kept by the study (add it to `words`, or raise `max_words`)"
        if word in self.places and self.counts_of([word])[cells].max() >= self.min_count:
            return "given no vector by the model"
        return f"seen fewer than {self.min_count} times" if self.min_count > 1 else "not seen"

    def candidates(self) -> list[str]:
        """Those that the most cells have."""
        n_cells = np.asarray((self.counts >= self.min_count).sum(axis=0))
        return [self.words[place] for place in np.flatnonzero(n_cells == n_cells.max()).tolist()]


def kept_words(
    corpus: Corpus, totals: Integers, frequent: Integers, most: int, further: Iterable[str]
) -> tuple[Integers, list[str]]:
    """Return the ids of the `frequent` words that a study keeps, and the others themselves.

    They are in order of their counts and then of the alphabet. The corpus's own order is that of
    first use, which would spell out its first documents.
    """
    ranked = frequent[
        np.lexsort((alphabetical_ranks(corpus)[frequent], -totals[frequent]))
    ].tolist()
    words = [corpus.words[word] for word in ranked]
    asked = set(Speller([set(words)], corpus.rules).words(further))
    is_kept = np.array([rank < most or word in asked for rank, word in enumerate(words)], bool)
    return np.array(ranked, np.int64)[is_kept], [words[x] for x in np.flatnonzero(~is_kept)]
