"""Corpora made of some of another's documents, or of their parts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed._parallel import even_cuts, progress_bar
from pyembed.corpus.base import AnyCorpus, CorpusBase, replaced
from pyembed.corpus.originals import Integers, Originals
from pyembed.corpus.ranges import joined_ranges
from pyembed.tokenising.language import Rules
from pyembed.tokenising.splitting import NOWHERE, Places, Span

_TOKENS_AT_ONCE = 2**20


def taken(corpus: AnyCorpus, rows: Integers) -> AnyCorpus:
    lengths = np.diff(corpus.offsets)[rows]
    offsets, changes = np.append(0, np.cumsum(lengths)), _variables_of(corpus, rows)
    if (originals := corpus.originals) is not None:
        shifts = None if originals.shifts is None else originals.shifts[rows]
        originals = replace(originals, texts=originals.texts.take(rows), shifts=shifts)
    if corpus.store is not None:
        starts = corpus.starts[rows]
        return replaced(corpus, starts=starts, offsets=offsets, originals=originals, **changes)
    positions = joined_ranges(corpus.offsets[rows], lengths)
    if originals is not None and originals.spans is not None:
        originals = replace(originals, spans=originals.spans[positions])
    # The words are numbered anew, since their old order can spell out a text that was removed.
    ids, used = pd.factorize(corpus.ids[positions])
    words, ids = tuple(corpus.words[word] for word in used.tolist()), ids.astype(np.int32)
    return replaced(corpus, words=words, ids=ids, offsets=offsets, originals=originals, **changes)


def _variables_of(corpus: CorpusBase, rows: Integers) -> dict[str, Any]:
    arrays = {name: getattr(corpus, name) for name in ("years", "last_years", "days", "weights")}
    found = {name: None if values is None else values[rows] for name, values in arrays.items()}
    return found | {"metadata": corpus.table.iloc[rows].reset_index(drop=True)}


def split(corpus: AnyCorpus, most: int | Integers) -> AnyCorpus:
    if corpus.cluster is None and {"parent", "part"} & set(corpus.metadata):
        raise InputError("The corpus has a column parent or part already. Rename it first.")
    lengths = np.diff(corpus.offsets)
    n_parts = np.maximum(-(-lengths // most), 1)
    rows = np.repeat(np.arange(len(corpus)), n_parts)
    numbers = joined_ranges(0, n_parts)
    firsts = numbers * lengths[rows] // n_parts[rows]
    changes = _variables_of(corpus, rows)
    table = changes["metadata"]
    table["parent"] = table[corpus.cluster] if corpus.cluster else rows + 1
    table["part"] = table.groupby("parent").cumcount() + 1
    changes["offsets"] = np.append(corpus.offsets[rows] + firsts, corpus.n_tokens)
    if corpus.store is not None:
        changes["starts"] = corpus.starts[rows] + firsts
    if (originals := corpus.originals) is not None:
        characters, shifts = _text_cuts(corpus, rows, firsts)
        texts = originals.texts.take(rows, characters)
        changes["originals"] = replace(originals, texts=texts, shifts=shifts)
    return replaced(corpus, cluster="parent", **changes)


def _text_cuts(
    corpus: CorpusBase, rows: Integers, firsts: Integers
) -> tuple[Integers, Integers | None]:
    """Return each part's characters in its parent, and what its spans start from."""
    assert corpus.originals is not None
    originals, later = corpus.originals, np.flatnonzero(firsts)
    characters = np.tile([0, np.iinfo(np.int64).max], (len(rows), 1))
    located = locate(corpus, rows[later], firsts[later], firsts[later] + 1)
    with progress_bar("Splitting", "parts", True, len(later), items=located) as bar:
        for part, (text, (start, _)) in zip(later, bar, strict=True):
            while start > 0 and text[start - 1] in '"([\u00ab\u00bf\u00a1\u201c\u201e':
                start -= 1
            # A text in which the tokens cannot be found stays whole with its last part.
            characters[part - 1, 1] = characters[part, 0] = max(start, characters[part - 1, 0])
    if originals.spans is None:
        return characters, None
    shifts = characters[:, 0].copy()
    if not originals.in_characters:
        for part in later:
            shifts[part] = spans_of(corpus, rows[part])[firsts[part], 0]
    return characters, shifts if originals.shifts is None else shifts + originals.shifts[rows]


def spans_of(corpus: CorpusBase, row: int) -> NDArray[np.int32]:
    """A document's spans, counted from its own start."""
    assert corpus.originals is not None
    originals, first, end = corpus.originals, corpus.starts[row], corpus.ends[row]
    if originals.spans is None:
        return np.arange(end - first, dtype=np.int32)[:, None] + np.array([0, 1], np.int32)
    spans = np.asarray(originals.spans[first:end], np.int32)
    return spans if originals.shifts is None else spans - np.int32(originals.shifts[row])


def joined_originals(corpus: CorpusBase, lengths: Any, offsets: Integers) -> Originals | None:
    """For new tokens, each of which takes the place of so many of the corpus's."""
    if (originals := corpus.originals) is None:
        return None
    if originals.spans is None and len(lengths) == corpus.n_tokens:
        return originals
    ends = np.cumsum(lengths, dtype=np.int64)
    if originals.spans is None:
        ends -= np.repeat(corpus.offsets[:-1], np.diff(offsets))
        return Originals(
            originals.texts, np.column_stack([ends - lengths, ends]).astype(np.int32), False
        )
    old = all_spans(corpus)
    spans = np.column_stack([old[ends - lengths, 0], old[ends - 1, 1]])
    return Originals(originals.texts, spans, originals.in_characters)


def all_spans(corpus: CorpusBase) -> NDArray[np.int32]:
    return np.concatenate([spans_of(corpus, row) for row in range(len(corpus))])


def locate(
    corpus: CorpusBase, rows: Integers, firsts: Integers, ends: Integers
) -> Iterator[tuple[str, Span]]:
    """For runs of tokens in rising documents, yield the text and the run's characters."""
    assert corpus.originals is not None
    originals = corpus.originals
    documents, bounds = np.unique(rows, return_index=True)
    sizes = np.append(0, np.cumsum(np.diff(corpus.offsets)[documents]))
    bounds = np.append(bounds, len(rows))
    for low, high in pairwise(even_cuts(sizes, _TOKENS_AT_ONCE) if len(rows) else ()):
        texts = [originals.texts[row] for row in documents[low:high]]
        is_direct = originals.spans is not None and originals.in_characters
        places = None if is_direct else Places(texts, corpus.rules or Rules())
        for number, text in enumerate(texts):
            spans = spans_of(corpus, documents[low + number])
            for run in range(bounds[low + number], bounds[low + number + 1]):
                start, end = int(spans[firsts[run], 0]), int(spans[ends[run] - 1, 1])
                if places is None:
                    yield text, (start, end) if start >= 0 else NOWHERE
                elif places.n_tokens(number) == spans[-1, 1]:
                    yield text, (places.span(number, start)[0], places.span(number, end - 1)[1])
                else:  # as when a later Unicode standard has new letters
                    yield text, NOWHERE
