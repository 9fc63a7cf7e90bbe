"""Finding frequent phrases, and making one token of a phrase or of several forms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import number_in, strings, whole_number
from pyembed._errors import InputError, counted, quoted, warn
from pyembed.corpus.base import replaced
from pyembed.corpus.convert import CorpusLike, as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.occurrences import Finder
from pyembed.corpus.parts import joined_originals
from pyembed.corpus.weights import unweighted
from pyembed.counts.cooccurrence import count_cooccurrence
from pyembed.kernels.phrases import join_runs
from pyembed.reading.columns import find_column
from pyembed.wordlists.patterns import Speller, has_wildcard, phrase_parts

Ids = NDArray[np.int64]
_MIN_COUNT, _THRESHOLD = 5, 100.0


def find_phrases(
    corpus: CorpusLike,
    *,
    min_count: int = _MIN_COUNT,
    threshold: float = _THRESHOLD,
    progress: bool = True,
) -> pd.DataFrame:
    """List the pairs of words that stand together far more often than chance would have it.

    The score is word2vec's: (pair's count - `min_count`) x tokens / (first's count x second's).
    Returns the columns phrase, count and score for the pairs above `threshold`, highest first.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> pe.find_phrases(texts, min_count=50).phrase[:3].tolist()
    ['u s', 'middle east', 'white house']

    Returns
    -------
    DataFrame
        A row for each phrase.

    See Also
    --------
    join_phrases

    References
    ----------
    Mikolov et al. (2013b). Distributed representations of words and phrases and their
    compositionality. Advances in Neural Information Processing Systems 26.
    """
    threshold = number_in(threshold, "threshold", 0)
    min_count = whole_number(min_count, "min_count", least=0)
    corpus = unweighted(as_corpus(corpus, progress=progress), "Finding phrases")
    pairs = count_cooccurrence(
        corpus, window=1, side="right", min_count=min_count, progress=progress
    )
    cells, singles = pairs.matrix.tocoo(), np.asarray(pairs.word_counts)
    scores = (cells.data - min_count) * corpus.n_tokens / singles[cells.row] / singles[cells.col]
    above = np.flatnonzero(scores > threshold)
    best = above[np.argsort(-scores[above], kind="stable")]
    names = [f"{pairs.words[cells.row[at]]} {pairs.words[cells.col[at]]}" for at in best]
    counts = cells.data[best].astype(np.int64)
    return pd.DataFrame({"phrase": pd.array(names, "str"), "count": counts, "score": scores[best]})


def join_phrases(
    corpus: CorpusLike,
    phrases: Iterable[str] | pd.DataFrame | None = None,
    *,
    min_count: int = _MIN_COUNT,
    threshold: float = _THRESHOLD,
    progress: bool = True,
) -> Corpus:
    """Return the corpus with each phrase as one token, its words joined by underscores.

    >>> join_phrases(["She left New York"], ["new york"]).tokens(0)
    ['she', 'left', 'new_york']

    `phrases` is a list of your own, of any number of words each and with wildcards, or a table from
    `find_phrases`. By default that is called with `min_count` and `threshold`; join again for
    longer phrases. Where phrases overlap, the first to start wins, and then the longest.

    Returns
    -------
    Corpus
        A new corpus, whose passages still quote what was written.

    See Also
    --------
    find_phrases, pool_words

    References
    ----------
    Mikolov et al. (2013b). Distributed representations of words and phrases and their
    compositionality. Advances in Neural Information Processing Systems 26.
    """
    corpus = as_corpus(corpus, progress=progress)
    is_list = phrases is not None and not isinstance(phrases, pd.DataFrame)
    if phrases is None:
        phrases = find_phrases(corpus, min_count=min_count, threshold=threshold, progress=progress)
    elif (min_count, threshold) != (_MIN_COUNT, _THRESHOLD):
        raise InputError("`phrases` are joined as given. Leave out `min_count` and `threshold`.")
    if isinstance(phrases, pd.DataFrame):
        phrases = phrases[find_column(list(phrases), "phrase", "phrases", "The table")]
    known = set(corpus.words)
    speller = Speller([known], corpus.rules)
    typed = {x: list(map(speller, _words_of(x, speller))) for x in strings(phrases, "phrases")}
    if single := [phrase for phrase, words in typed.items() if len(words) < 2]:
        raise InputError(f"A phrase needs two words or more, parted by spaces: {quoted(single)}.")
    found = {x: [" ".join(words)] for x, words in typed.items() if known.issuperset(words)}
    for pattern in [x for x in typed if x not in found and has_wildcard(x)]:
        found[pattern] = frequent_phrases(corpus, [pattern], 1)
    joined = with_phrases(corpus, [phrase for own in found.values() for phrase in own])
    words = set(joined.words)
    used = {x for x, own in found.items() if any(each.replace(" ", "_") in words for each in own)}
    if is_list and (unused := [phrase for phrase in typed if phrase not in used]):
        warn(f"Found no place to join {counted(len(unused), 'phrase')}: {quoted(unused)}.")
    return joined


def pool_words(corpus: CorpusLike, terms: Mapping[str, Iterable[str]]) -> Corpus:
    """Return the corpus with several words, phrases or patterns as one word, for training.

    >>> forms = {"nurse": ["nurses", "district nurse"]}
    >>> pool_words(["Nurses and a district nurse"], forms).tokens(0)
    ['nurse', 'and', 'a', 'nurse']

    `terms` has each new word with its forms. If the text has the new word itself, that is one of
    them. Passages still quote what was written.

    Returns
    -------
    Corpus
        A new corpus, in which each term has taken the place of its forms.

    See Also
    --------
    match_words, join_phrases
    """
    if not isinstance(terms, Mapping) or not terms:
        raise InputError("`terms` must give each new word's name, and the list of its forms.")
    finder = Finder(as_corpus(corpus))
    forms = {str(name): strings(own, str(name)) for name, own in terms.items()}
    items = [(name, item) for name, own in forms.items() for item in own]
    names = {name: "_".join(finder.speller(name).split()) for name in forms}
    runs: dict[tuple[str, ...], str] = {(x,): x for x in names.values() if finder.speller.knows(x)}
    absent = []
    for (name, item), uses in zip(items, finder.uses([x] for _, x in items), strict=True):
        absent += [item] * (not len(uses.starts))
        for run in dict.fromkeys(finder.runs(uses)):
            if (other := runs.setdefault(run, names[name])) != names[name]:
                raise InputError(
                    f"{' '.join(run)!r} would count as both {other!r} and {name!r}. Narrow one of "
                    "their lists."
                )
    if absent:
        warn(f"The corpus never has {quoted(absent)}.")
    return _rewritten(finder.corpus, runs)


def frequent_phrases(corpus: Corpus, items: Iterable[str], least: int) -> list[str]:
    """Spell out the phrases that the items match, if they stand in the text `least` times."""
    if not (several := [item for item in items if len(phrase_parts(item)) > 1]):
        return []
    finder = Finder(corpus)
    unjoined = [[x] for x in several if not finder.speller.knows(finder.speller(x))]
    counts = (Counter(finder.runs(uses)) for uses in finder.uses(unjoined))
    return sorted({" ".join(x) for own in counts for x, n in own.items() if x[1:] and n >= least})


def with_phrases(corpus: Corpus, phrases: Sequence[str]) -> Corpus:
    runs = {tuple(phrase.split(" ")): phrase.replace(" ", "_") for phrase in phrases}
    return _rewritten(corpus, runs) if runs else corpus


def _rewritten(corpus: Corpus, runs: Mapping[tuple[str, ...], str]) -> Corpus:
    """Replace each run of words by its token. One with a word that is not there is passed over."""
    places, n_words = {word: place for place, word in enumerate(corpus.words)}, len(corpus.words)
    longer = [run for run in runs if run[1:] and set(run) <= places.keys()]
    # Until the end each run has an id of its own, which tells how many tokens it took.
    numbered = {tuple(map(places.__getitem__, x)): n_words + at for at, x in enumerate(longer)}
    ids, offsets = np.empty_like(corpus.ids), np.zeros_like(corpus.offsets)
    join_runs(corpus.ids, corpus.offsets, *_trie(numbered, n_words + len(longer)), ids, offsets)
    ids = ids[: offsets[-1]]
    spellings = [*(runs.get((word,), word) for word in corpus.words), *(runs[x] for x in longer)]
    words: dict[str, int] = {}
    renumbered = np.zeros(len(spellings), np.int32)
    for place in pd.unique(ids).tolist():
        renumbered[place] = words.setdefault(spellings[place], len(words))
    lengths = np.array([*[1] * n_words, *map(len, longer)], np.int32)
    originals = joined_originals(corpus, lengths[ids], offsets)
    return replaced(
        corpus, words=tuple(words), ids=renumbered[ids], offsets=offsets, originals=originals
    )


def _words_of(phrase: str, speller: Speller) -> list[str]:
    """Texts are also cut at hyphens, though ready token lists may keep them."""
    return [
        x
        for part in phrase.split()
        for x in ([part] if speller.knows(speller(part)) else part.split("-"))
        if x
    ]


def _trie(runs: dict[tuple[int, ...], int], n_words: int) -> tuple[Ids, Ids, Ids, Ids]:
    edges: dict[tuple[int, int], int] = {}
    ends = {}
    for (node, *rest), token in runs.items():
        for word in rest:
            node = edges.setdefault((node, word), n_words + len(edges))
        ends[node] = token
    results = np.full(n_words + len(edges), -1)
    results[list(ends)] = list(ends.values())
    rows = np.array(sorted((*edge, child) for edge, child in edges.items()), np.int64)
    parents, words, children = rows.reshape(-1, 3).T.copy()
    return np.searchsorted(parents, np.arange(len(results) + 1)), words, children, results
