"""Users' texts and labels, as a classifier takes them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError, counted, quoted
from pyembed.corpus.convert import as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.vocabulary import Documents
from pyembed.corpus.weights import unweighted
from pyembed.reading.columns import find_column


@dataclass(frozen=True)
class Labelled:
    corpus: Corpus
    classes: list[Any]  # the distinct labels, sorted
    codes: NDArray[np.int64]  # each document's place in `classes`

    @classmethod
    def of(cls, texts: Any, labels: Any, progress: bool) -> Labelled:
        corpus = unweighted(as_corpus(texts, progress=progress), "A classifier")
        given = read_labels(labels, corpus)
        try:
            classes = sorted(set(given))
        except TypeError:
            raise InputError("`labels` mixes words and numbers. Use one kind.") from None
        if len(classes) < 2:
            raise InputError(f"Every text has the label {quoted(classes)}. Two kinds are needed.")
        if len(classes) > max(len(given) / 2, 2):
            raise InputError(
                f"There are {len(classes):,} different labels for {len(given):,} texts. A "
                "classifier needs a few classes with several texts each: group the labels."
            )
        folded = pd.Series(classes).map(lambda label: str(label).strip().casefold())
        if alike := [classes[at] for at in np.flatnonzero(folded.duplicated(keep=False))]:
            raise InputError(
                f"The labels {quoted(alike)} differ only in case or spaces. Spell each class "
                "in one way, and different classes differently."
            )
        places = {label: place for place, label in enumerate(classes)}
        return cls(corpus, classes, np.array([places[label] for label in given]))

    def split(
        self, documents: Documents, share: float, random: np.random.Generator
    ) -> tuple[Documents, Documents]:
        """Hold back a random share of each class, but never the whole of one."""
        held = []
        for code in range(len(self.classes)):
            members = random.permutation(documents[self.codes[documents] == code])
            held.append(members[: min(round(share * len(members)), len(members) - 1)])
        return np.setdiff1d(documents, np.concatenate(held)), np.sort(np.concatenate(held))


def read_labels(labels: Any, corpus: Corpus) -> list[Any]:
    """Take one label a document, or the name of their column."""
    if isinstance(labels, str):
        names = list(corpus.metadata.columns)
        labels = corpus.metadata[find_column(names, labels, "labels", "The table of texts")]
    if not isinstance(labels, Iterable) or getattr(labels, "ndim", 1) != 1:
        raise InputError("`labels` must be a list or column, with one label a text.")
    given = [each.item() if isinstance(each, np.generic) else each for each in labels]
    if len(given) != corpus.n_documents:
        raise InputError(
            f"There are {counted(corpus.n_documents, 'text')} but {counted(len(given), 'label')}."
        )
    for number, label in enumerate(given, start=1):
        if not isinstance(label, str | int | float) or label != label or not str(label).strip():
            raise InputError(
                f"Label {number} is {label!r:.40}. Give that text a word or a number, or remove it."
            )
    return given
