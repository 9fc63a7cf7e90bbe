"""Counting neighbours in one run of text at a time, so that the text is never copied whole.

The runs depend on the text and the window alone, and their counts are always added in the same
order. So the sums have the same bits wherever they are kept, and with any number of threads.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed._parallel import Advance, Run, progress_bar
from pyembed.corpus.vocabulary import Text, piece_counts, runs_by_document
from pyembed.counts.window import Neighbours
from pyembed.kernels.counting import LOOK_AHEAD, add_rows, count_rows, lay_out

_RUN_TOKENS = 2**25
_RUN_PAIRS = 2**30  # shortens the runs under a wide window, so that Ctrl-C is still noticed

Group = NDArray[np.int64]  # rows of the vocabulary


class Rows(NamedTuple):
    """Some rows of a sparse matrix."""

    lengths: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float64]


def run_tokens(near: Neighbours) -> int:
    return min(_RUN_TOKENS, _RUN_PAIRS // len(near))


def count_in_runs(
    text: Text,
    near: Neighbours,
    groups: Sequence[Group],
    keep: Callable[[int, Rows], None],
    run: Run,
    upper: bool = False,
    once: bool = False,
) -> None:
    """Give `keep` each group's number and rows, for one run after another.

    Each row is in one group. `upper` and `once` are the kernel's, and need consecutive rows.
    """
    n_words, gap = len(text.vocabulary), max(map(abs, near))
    shifts, weights = np.array(list(near), np.int64), np.array(list(near.values()))
    order, firsts = np.concatenate(groups), [0, *accumulate(map(len, groups))]
    corpus, documents = text.corpus, text.documents
    if corpus.weights is not None:
        documents = documents[corpus.weights[documents] > 0]

    def count(tokens: _Tokens, number: int, advance: Advance) -> None:
        first, end = firsts[number : number + 2]
        bounds, lengths = tokens.bounds[first : end + 1], np.zeros(end - first, np.int64)
        room = np.minimum(np.diff(bounds) * len(near), n_words).sum() + 1
        columns, values = np.empty(room, np.int32), np.empty(room)
        arrays = tokens.rows, tokens.positions, tokens.scales, bounds, shifts, weights
        size = count_rows(*arrays, n_words, first, upper, once, lengths, columns, values)
        keep(number, Rows(lengths, columns[:size], values[:size]))
        advance(0)

    with progress_bar("Counting", "tokens", run.progress, text.n_tokens) as bar:
        for own, pieces in runs_by_document(corpus, documents, run_tokens(near), gap):
            scales = None if corpus.weights is None else corpus.weights[documents[own]]
            indexed = partial(count, _indexed(text, pieces, scales, gap, order))
            run.quiet()([partial(indexed, number) for number in range(len(groups))], "", "", None)
            del indexed
            bar.update(int((pieces[:, 2] - pieces[:, 1]).sum()))


def summed(parts: Sequence[Rows], n_words: int) -> Rows:
    """Add the counts of the same rows, from first to last."""
    if len(parts) == 1:
        return parts[0]
    sizes, columns, values = (np.concatenate(each) for each in zip(*parts, strict=True))
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    room = np.minimum(sum(part.lengths for part in parts), n_words).sum() + 1
    total = Rows(np.zeros_like(parts[0].lengths), np.empty(room, np.int32), np.empty(room))
    size = add_rows(bounds, columns, values, n_words, *total)
    return Rows(total.lengths, total.columns[:size], total.values[:size])


class _Tokens(NamedTuple):
    rows: NDArray[np.int32]  # the documents, so far apart that no window spans two
    positions: NDArray[np.uint32]  # in `rows`, word by word
    bounds: NDArray[np.int64]  # of each word's positions
    scales: NDArray[np.float64]  # like `rows`, the documents' weights; empty if they have none


def _indexed(
    text: Text,
    pieces: NDArray[np.int64],
    weights: NDArray[np.float64] | None,
    gap: int,
    order: Group,
) -> _Tokens:
    corpus, vocabulary = text.corpus, text.vocabulary
    counts = piece_counts(corpus, pieces)[vocabulary.ids]
    bounds, cursors = np.concatenate([[0], np.cumsum(counts[order])]), np.empty_like(counts)
    cursors[order] = bounds[:-1]
    size = (pieces[:, 2] - pieces[:, 1]).sum() + gap * (len(pieces) + 3)
    rows = np.full(size, len(vocabulary), np.int32)
    positions = np.zeros(bounds[-1] + LOOK_AHEAD, np.uint32)
    lay_out(
        corpus.token_ids, pieces, vocabulary.rows(len(corpus.words)), gap, rows, cursors, positions
    )
    if weights is None:
        return _Tokens(rows, positions, bounds, np.zeros(0))
    opening, first, end, closing = pieces.T
    lengths = gap + np.minimum(closing, end + gap) - np.maximum(opening, first - gap)
    return _Tokens(rows, positions, bounds, np.repeat(weights, lengths))
