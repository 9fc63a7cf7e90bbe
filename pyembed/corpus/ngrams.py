"""A corpus from counts of n-grams, whose years and weights come with them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from pyembed._errors import InputError, series
from pyembed.corpus.build import add_documents
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.tokeniser import Tokeniser
from pyembed.reading.sources import Sources


def corpus_of_ngrams(sources: Sources, texts: Iterable[str], encoder: Tokeniser) -> Corpus:
    """It has no variables, since there are so many documents, and nothing else is known of them."""
    add_documents(encoder, texts, sources.name)
    table, (words, ids, offsets) = sources.own_columns(), encoder.finish()
    if not len(ids):
        raise InputError(
            f"{sources.name} holds no words, once the n-grams with tags such as _NOUN_ are left "
            "out. Those repeat the others, so read further files."
        )
    if len(lengths := np.unique(table.n)) > 1:
        raise InputError(
            f"{sources.name} has n-grams of {series(map(str, lengths))} words, which count the "
            "same text again. Read only the longest."
        )
    return Corpus(
        words,
        ids,
        offsets,
        table.year.to_numpy(float),
        pd.DataFrame(index=pd.RangeIndex(len(table))),
        rules=replace(encoder.rules, ngrams=int(lengths[0])),
        weights=table["count"].to_numpy(float),
    )
