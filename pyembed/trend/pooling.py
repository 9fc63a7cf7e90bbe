"""A study's counts and vectors for terms, of which some may pool several forms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed.bias.wordlists import pooled_vector
from pyembed.study.ready import Ready
from pyembed.study.separate import Reader, SeparateFits
from pyembed.study.tally import Counted
from pyembed.wordlists.patterns import forms_of


class Terms:
    def __init__(self, trained: Counted, terms: Sequence[str]) -> None:
        self._trained = trained
        self.forms = [form for term in terms for form in forms_of(term)]
        sizes = np.array([len(forms_of(term)) for term in terms], np.int64)
        self._firsts = np.cumsum(sizes) - sizes
        self._term_of_form = np.repeat(np.arange(len(terms)), sizes)

    def counts(self) -> NDArray[Any]:
        """Cell, term."""
        return np.add.reduceat(self._trained.counts_of(self.forms), self._firsts, axis=1)

    def has(self) -> NDArray[np.bool_]:
        """Cell, term -> whether any of its forms has a vector."""
        return np.logical_or.reduceat(self._trained.has(self.forms), self._firsts, axis=1)

    def shares_of_forms(self, has: NDArray[np.bool_], counts: NDArray[Any]) -> NDArray[np.float64]:
        """Term, form that it `has` -> the form's share of the term's uses."""
        shares = np.zeros((len(self._firsts), int(has.sum())))
        shares[self._term_of_form[has], np.arange(has.sum())] = counts[has]
        return np.asarray(shares / np.maximum(shares.sum(axis=1, keepdims=True), 1))

    def reader(self, fits: SeparateFits | Ready) -> Reader:
        """Return a function from a fit to which terms it has, and the vectors of those."""
        read_forms = fits.reader(self.forms)
        if len(self.forms) == len(self._firsts):
            return read_forms
        counts, usable = self._trained.counts_of(self.forms), self._trained.has(self.forms)

        def read(fit: int) -> tuple[NDArray[np.bool_], Any]:
            (has, vectors), cell = read_forms(fit), fits.table.cell[fit]
            vectors, has = vectors[usable[cell, has]], has & usable[cell]
            weights = counts[cell, has]
            _, starts, sizes = np.unique(self._term_of_form[has], True, False, True)
            pooled = vectors[starts]
            for row in np.flatnonzero(sizes > 1):
                own = slice(starts[row], starts[row] + sizes[row])
                pooled[row] = pooled_vector(vectors[own], weights[own])
            return np.logical_or.reduceat(has, self._firsts), pooled

        return read
