"""Word-by-word counts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pyembed._checks import flag
from pyembed._parallel import Advance, Run, even_cuts, worker_count
from pyembed.counts.matrix import Counts, Sparse
from pyembed.counts.window import Neighbours, checked_window, neighbours
from pyembed.counts.words import chosen_text
from pyembed.kernels.counting import LOOK_AHEAD, count_rows, lay_out
from pyembed.text.vocabulary import Text

_PAIRS_A_CALL = 2**23
_Part = tuple[NDArray[np.int32], NDArray[np.float64]]


def count_cooccurrence(
    corpus: Any,
    *,
    window: int = 5,
    side: str = "both",
    weights: str | Sequence[float] = "harmonic",
    min_count: int = 5,
    words: Iterable[str] | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Counts:
    """Count how often each word has each other word nearby, within a document.

    >>> count_cooccurrence(["she flies planes"], min_count=1)["she", "planes"]
    0.5

    Parameters
    ----------
    corpus : Corpus, or anything that `as_corpus` takes
    window : int
        The furthest a neighbour may be. Words that are not counted still take up their place.
    side : {"both", "left", "right"}
        Where the column's word stands, seen from the row's.
    weights : {"harmonic", "linear", "uniform"}, or one number for each distance
        What a neighbour at distance d adds: 1/d, as in GloVe; (window + 1 - d)/window, as in
        word2vec; or 1.
    min_count : int
        Rarer words get no row or column. The rest are sorted commonest first.
    words : list of str, optional
        Count exactly these words, in this order, whatever `min_count` says.
    threads : int, optional
        By default, one for each core. The result is the same with any number.
    progress : bool
        Whether work that lasts over two seconds shows a bar.
    """
    window, side, checked = checked_window(window, side, weights)
    run = Run(worker_count(threads, "threads"), flag(progress, "progress"))
    text, settings = chosen_text(corpus, min_count, words, progress)
    matrix = cooccurrence(text, neighbours(window, side, checked), run)
    settings |= {"window": window, "side": side, "weights": checked}
    return Counts(matrix, text.words, text.words, text.vocabulary.counts, settings)


def cooccurrence(
    text: Text, near: Neighbours, run: Run, upper: bool = False, once: bool = False
) -> Sparse:
    counts, n_words = text.vocabulary.counts, len(text.vocabulary)
    bounds = np.concatenate([[0], np.cumsum(counts)])
    tokens, positions = _indexed(text, max(map(abs, near)), bounds)
    shifts, weights = np.array(list(near), np.int64), np.array(list(near.values()))
    lengths = np.zeros(n_words, np.int64)

    def count(first: int, end: int, advance: Advance) -> _Part:
        room = np.minimum(counts[first:end] * len(near), n_words).sum() + 1
        columns, values = np.empty(room, np.int32), np.empty(room)
        arrays = tokens, positions, bounds[first : end + 1], shifts, weights
        size = count_rows(*arrays, n_words, first, upper, once, lengths[first:end], columns, values)
        advance(int(bounds[end] - bounds[first]))
        return columns[:size], values[:size]

    cuts = even_cuts(bounds, _PAIRS_A_CALL // len(near))
    tasks = [partial(count, *rows) for rows in pairwise(cuts)]
    return _joined(run(tasks, "Counting", "tokens", int(bounds[-1])), lengths)


def _indexed(
    text: Text, gap: int, bounds: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.integer]]:
    """Return the documents, `gap` apart so that no window spans two, and each word's positions."""
    corpus, vocabulary = text.corpus, text.vocabulary
    size = text.n_tokens + gap * (len(text.documents) + 1)
    tokens = np.full(size, len(vocabulary), np.int32)
    positions = np.zeros(bounds[-1] + LOOK_AHEAD, np.uint32 if size < 2**32 else np.int64)
    starts, ends = corpus.offsets[text.documents], corpus.offsets[text.documents + 1]
    rows = vocabulary.rows(len(corpus.words))
    lay_out(corpus.ids, starts, ends, rows, gap, tokens, bounds[:-1].copy(), positions)
    return tokens, positions


def _joined(parts: list[_Part], lengths: NDArray[np.int64]) -> Sparse:
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    end = int(bounds[-1])
    columns, values = np.empty(end, np.int32), np.empty(end)
    while parts:  # freeing each part as it is copied halves the peak memory
        part_columns, part_values = parts.pop()
        first = end - len(part_columns)
        columns[first:end], values[first:end], end = part_columns, part_values, first
    small = bounds.astype(np.int32) if bounds[-1] < 2**31 else bounds
    return sparse.csr_array((values, columns, small), shape=(len(lengths), len(lengths)))
