"""The uses of some words: all of them, or a sample where a word has too many."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyembed.bias.intervals import Values
from pyembed.corpus.content import date_ranks
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.occurrences import Finder, Uses, documents_at
from pyembed.corpus.originals import Integers
from pyembed.wordlists.patterns import forms_of


class Drawn(NamedTuple):
    """Uses in the corpus's order."""

    starts: Integers
    ends: Integers
    documents: Integers
    terms: Integers  # places in the list that was asked for
    weights: Values  # how many uses each stands for

    @property
    def uses(self) -> Uses:
        return Uses(self.starts, self.ends)

    def take(self, which: Any) -> Drawn:
        return Drawn(*(part[which] for part in self))

    def chunks(self, size: int) -> Iterator[Drawn]:
        return (self.take(slice(at, at + size)) for at in range(0, len(self.starts), size))


def draw_uses(corpus: Corpus, terms: Sequence[str], most: int | None, seed: int) -> Drawn:
    """A word's sample depends on neither the other words nor the periods, so caches serve again."""
    parts = []
    found = Finder(corpus).uses(map(forms_of, terms))
    for number, (term, uses) in enumerate(zip(terms, found, strict=True)):
        documents = documents_at(corpus, uses.starts)
        own = Drawn(*uses, documents, np.full(len(documents), number), np.ones(len(documents)))
        if most is not None and len(documents) > most:
            random = np.random.default_rng([seed, zlib.crc32(term.encode(errors="replace"))])
            own = own.take(np.argsort(date_ranks(corpus)[documents], kind="stable"))
            documents = own.documents
            rows, weights = sample_by_document(documents, corpus.years[documents], most, random)
            own = own.take(rows)._replace(weights=weights)
        parts.append(own)
    drawn = Drawn(*map(np.concatenate, zip(*parts, strict=True)))
    return drawn.take(np.argsort(drawn.starts, kind="stable"))


def sample_by_document(
    documents: Integers, years: Values, most: int, random: np.random.Generator
) -> tuple[Integers, Values]:
    """The years get equal shares, so that thin ones keep their uses.

    Within a year, each document gives its proportion of them, to within one use.
    """
    strata = np.unique(years, return_inverse=True)[1]
    if strata.max() >= most:  # neighbouring years then share a use
        strata = strata * most // (strata.max() + 1)
    sizes, distinct = np.bincount(strata), pd.factorize(documents)[0]
    taken = np.cumsum(np.sort(sizes)) - np.sort(sizes)
    cap = ((most - taken) // np.arange(len(sizes), 0, -1)).max()
    places = random.permutation(distinct.max() + 1)[distinct]
    order = np.lexsort((random.random(len(documents)), places, strata))
    quotas, rows = np.minimum(sizes, cap), []
    for first, size, quota in zip(np.cumsum(sizes) - sizes, sizes, quotas, strict=True):
        rows.append(order[first + (random.integers(size) + size * np.arange(quota)) // quota])
    return np.concatenate(rows), np.repeat(sizes / quotas, quotas)
