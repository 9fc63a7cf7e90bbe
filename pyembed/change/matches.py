"""What the patterns of a dictionary match."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from pyembed.bias.wordlists import Targets, named_targets, word_list
from pyembed.corpus.convert import as_corpus
from pyembed.corpus.occurrences import Finder, Uses, documents_at
from pyembed.study.ready import Ready, are_embeddings
from pyembed.study.study import Study
from pyembed.study.tally import Counted
from pyembed.vectors.embedding import Embedding


def match_words(x: Any, words: Targets) -> pd.DataFrame:
    """Show what each word, phrase or pattern matches, commonest first.

    >>> match_words(["Nurses nurse in the nursery. Nurses rest."], ["nurs*"])[["word", "count"]]
          word  count
    0   nurses      2
    1    nurse      1
    2  nursery      1

    Parameters
    ----------
    x : Corpus, Study, Embedding or texts
        A study or an embedding has only the words that were frequent enough to train.
    words : list of str, or dict of such lists

    Returns
    -------
    DataFrame
        Columns list, pattern, word and count. A pattern without a match has a row with no word.

    See Also
    --------
    count_by_period, pool_words
    """
    items = [
        (name, x)
        for name, own in named_targets(words, "words").items()
        for x in word_list(own, name)
    ]
    patterns = [pattern for _, pattern in items]
    if isinstance(x, Study):
        found = _in_vocabulary(x.fits, patterns)
    elif isinstance(x, Embedding) or are_embeddings(x):
        found = _in_vocabulary(Ready({"": x} if isinstance(x, Embedding) else x), patterns)
    else:
        finder = Finder(as_corpus(x))
        found = (_in_corpus(finder, uses) for uses in finder.uses([x] for x in patterns))
    rows = [
        (*item, word, count)
        for item, counts in zip(items, found, strict=True)
        for word, count in _commonest_first(counts) or [(None, 0)]
    ]
    return pd.DataFrame(rows, columns=["list", "pattern", "word", "count"])


def _in_corpus(finder: Finder, uses: Uses) -> dict[str, Any]:
    runs, corpus = list(map(" ".join, finder.runs(uses))), finder.corpus
    if corpus.weights is None:
        return Counter(runs)
    weights = pd.Series(corpus.weights[documents_at(corpus, uses.starts)])
    return {str(run): total for run, total in weights.groupby(pd.Index(runs)).sum().items()}


def _commonest_first(counts: dict[str, Any]) -> list[tuple[str | None, Any]]:
    return sorted(sorted(counts.items()), key=lambda pair: -pair[1])


def _in_vocabulary(trained: Counted, patterns: Iterable[str]) -> Iterator[dict[str, Any]]:
    for pattern in patterns:
        words = list(filter(trained.speller.knows, trained.speller.words([pattern])))
        yield dict(zip(words, trained.counts_of(words).sum(axis=0).tolist(), strict=True))
