"""Several corpora as one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from pyembed._errors import InputError, quoted, warn
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.duplicates import warn_of_copies
from pyembed.corpus.originals import HeldTexts, Originals
from pyembed.corpus.parts import spans_of
from pyembed.reading.columns import stacked


def combine_corpora(
    corpora: Iterable[Corpus] | Mapping[str, Corpus], column: str = "corpus"
) -> Corpus:
    """Put corpora end to end, in memory. They must have been tokenised in the same way.

    >>> from pyembed import as_corpus
    >>> news, novels = as_corpus(["She flies."]), as_corpus(["He cooks."])
    >>> combine_corpora({"news": news, "novels": novels}).metadata.corpus.tolist()
    ['news', 'novels']

    Parameters
    ----------
    corpora : list of Corpus, or dict of them by name
    column : str
        The new variable that tells each document's corpus, by its name or its number from 1.

    Returns
    -------
    Corpus
        All the documents, in the order given.

    See Also
    --------
    Corpus.subset, read_corpus
    """
    if isinstance(corpora, Corpus) or not isinstance(corpora, Iterable):
        corpora = []
    named = corpora if isinstance(corpora, Mapping) else dict(enumerate(corpora, start=1))
    parts = list(named.values())
    if not parts or not all(isinstance(part, Corpus) for part in parts):
        raise InputError("`corpora` must be a list of corpora, from `read_corpus` or `as_corpus`.")
    if any(column in part.metadata for part in parts):
        raise InputError(f"A corpus has a variable {column!r} already. Choose another `column`.")
    rules = [asdict(part.rules) for part in parts if part.rules is not None]
    if len({part.rules.ngrams if part.rules else 0 for part in parts}) > 1:
        raise InputError("N-grams can be combined only with other n-grams of the same length.")
    if differing := [name for own in rules for name in own if own[name] != rules[0][name]]:
        raise InputError(
            f"The corpora were read with different {quoted(dict.fromkeys(differing))}, so a word "
            "would count differently in each. Read them with the same options."
        )
    weights = [part.weights for part in parts if part.weights is not None]
    if 0 < len(weights) < len(parts):
        raise InputError(
            "Only some of the corpora have weights. Give them to all, on one scale, or to none."
        )
    places: dict[str, int] = {}
    renumbered = [
        np.array([places.setdefault(word, len(places)) for word in part.words], np.int32)[part.ids]
        for part in parts
    ]
    table = stacked((f"Corpus {name}", part.table) for name, part in named.items())
    table[column] = pd.Series(list(named)).repeat(list(map(len, parts))).array
    is_split = any(part.cluster for part in parts)
    if is_split:
        table["parent"] = _parents(parts)
    days = [np.zeros(len(x), np.int16) if x.days is None else x.days for x in parts]
    combined = Corpus(
        tuple(places),
        np.concatenate(renumbered),
        np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])),
        np.concatenate([part.years for part in parts]),
        table,
        np.concatenate([x.years if x.last_years is None else x.last_years for x in parts]),
        days=np.concatenate(days) if any(x.days is not None for x in parts) else None,
        cluster="parent" if is_split else None,
        rules=next(filter(None, (part.rules for part in parts)), None),
        originals=_originals(parts),
        weights=np.concatenate(weights) if weights else None,
    )
    warn_of_copies(combined, "The combined corpus")
    return combined


def _parents(parts: Sequence[Corpus]) -> list[int]:
    """Number them anew, or the first documents of two corpora would be one cluster."""
    numbers: list[int] = []
    for part in parts:
        own = pd.factorize(part.metadata[part.cluster])[0] if part.cluster else np.arange(len(part))
        numbers += (own + max(numbers, default=0) + 1).tolist()
    return numbers


def _originals(parts: Sequence[Corpus]) -> Originals | None:
    kept = [part.originals for part in parts if part.originals is not None]
    units = {own.spans is not None and own.in_characters for own in kept}
    if len(kept) < len(parts) or len(units) > 1:
        if kept:
            warn(
                "Not every corpus keeps its original text, or some are tagged and others plain. "
                "The combined corpus has only the tokens."
            )
        return None
    rows = [(part, row) for part in parts for row in range(len(part))]
    texts = HeldTexts.of([part.text(row) for part, row in rows])
    if all(own.spans is None for own in kept):
        return Originals(texts)
    return Originals(texts, np.concatenate([spans_of(*each) for each in rows]), units.pop())
