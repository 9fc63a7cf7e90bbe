"""Word-by-word counts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from pyembed._checks import flag
from pyembed._parallel import Run, even_cuts, worker_count
from pyembed.corpus.content import in_content_order
from pyembed.corpus.vocabulary import Text
from pyembed.counts.matrix import Counts, Sparse
from pyembed.counts.runs import Rows, count_in_runs, run_tokens, summed
from pyembed.counts.window import Neighbours, checked_window, neighbours
from pyembed.counts.words import chosen_text, word_totals

_PAIRS_A_CALL = 2**23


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

    Returns
    -------
    Counts
        A row for each word, and a column for each neighbour.

    See Also
    --------
    weight_counts, train_glove, train_svd

    References
    ----------
    Pennington, J., Socher, R. and Manning, C. D. (2014). GloVe: Global vectors for word
    representation. Proceedings of EMNLP.
    """
    window, side, checked = checked_window(window, side, weights)
    run = Run(worker_count(threads, "threads"), flag(progress, "progress"))
    text, settings = chosen_text(corpus, min_count, words, progress)
    text = replace(text, documents=in_content_order(text.corpus, text.documents))  # for rounding
    matrix = cooccurrence(text, neighbours(window, side, checked), run)
    settings |= {"window": window, "side": side, "weights": checked}
    return Counts(matrix, text.words, text.words, word_totals(text), settings)


def cooccurrence(
    text: Text, near: Neighbours, run: Run, upper: bool = False, once: bool = False
) -> Sparse:
    n_words, bounds = len(text.vocabulary), np.concatenate([[0], np.cumsum(text.vocabulary.counts)])
    n_runs = 1 + int(bounds[-1]) // run_tokens(near)
    cuts = even_cuts(bounds, n_runs * _PAIRS_A_CALL // len(near))
    groups = [np.arange(*rows) for rows in pairwise(cuts)]
    totals: dict[int, Rows] = {}

    def keep(number: int, rows: Rows) -> None:
        totals[number] = summed([totals[number], rows], n_words) if number in totals else rows

    count_in_runs(text, near, groups, keep, run, upper, once)
    return _joined([totals.pop(number) for number in sorted(totals)])


def _joined(parts: list[Rows]) -> Sparse:
    lengths = np.concatenate([part.lengths for part in parts])
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    end = int(bounds[-1])
    columns, values = np.empty(end, np.int32), np.empty(end)
    while parts:  # freeing each part as it is copied halves the peak memory
        _, part_columns, part_values = parts.pop()
        first = end - len(part_columns)
        columns[first:end], values[first:end], end = part_columns, part_values, first
    small = bounds.astype(np.int32) if bounds[-1] < 2**31 else bounds
    return sparse.csr_array((values, columns, small), shape=(len(lengths), len(lengths)))
