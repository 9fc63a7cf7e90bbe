"""Training on pieces of text that are drawn by their weights, in place of passes over all.

That serves weighted documents, and a corpus that is larger than the budget.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from pyembed.corpus.positions import Positions
from pyembed.corpus.vocabulary import Text, total_counts, weighted_counts
from pyembed.corpus.weights import relative_weights
from pyembed.models.schedule import PIECE_TOKENS, Stretch

# Steps of the golden ratio round a circle leave no part out, and never stay in one for long.
_STEP, _CIRCLE = np.uint64(0x9E3779B97F4A7C15), 2.0**64
_PIECES_AT_ONCE = 2**16
FEWEST_READS = 200  # of a word that needs a vector, unless full passes would give it fewer too
_FULL_PASSES = 5


def drawn_stretches(
    text: Text, budget: int, size: Callable[[int], int], random: np.random.Generator
) -> Iterator[Stretch]:
    """As `stretches`. How often a token is read is in proportion to its document's weight."""
    draw, n_tokens = _pieces(text, budget, random), text.n_tokens
    pieces, ends, done = np.zeros((0, 4), np.int64), np.zeros(0, np.int64), 0
    while done < budget:
        goal = min(done + size(done), budget)
        while not len(ends) or ends[-1] < goal:
            pieces = np.concatenate([pieces, next(draw)])
            ends = done + np.cumsum(pieces[:, 2] - pieces[:, 1])
        n = int(np.searchsorted(ends, goal)) + 1
        chosen, end = pieces[:n], min(int(ends[n - 1]), budget)
        chosen[-1, 2] -= ends[n - 1] - end
        yield Stretch(chosen, done // n_tokens, done, end - done, np.uint64(random.integers(2**63)))
        pieces, ends, done = pieces[n:], ends[n:], end


def _pieces(text: Text, budget: int, random: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    corpus, documents = text.corpus, text.documents
    openings, closings = corpus.starts[documents], corpus.ends[documents]
    weights = relative_weights(corpus, documents)
    weights *= budget / (weights * (closings - openings)).sum()  # now the times that each is read
    uses, reads = _rare_uses(text, weights, random)
    n_pieces = -(-(closings - openings) // PIECE_TOKENS)
    bounds = np.cumsum(np.concatenate([[0], weights * n_pieces, reads]))
    turn = random.integers(2**64, size=1, dtype=np.uint64)
    while True:
        turns = turn + _STEP * np.arange(1, _PIECES_AT_ONCE + 1, dtype=np.uint64)
        points = np.minimum(turns / _CIRCLE * bounds[-1], np.nextafter(bounds[-1], 0))
        order, rows = np.argsort(points), np.empty(len(points), np.int64)
        rows[order] = np.searchsorted(bounds, points[order], "right") - 1  # quicker in order
        pieces, is_use = np.empty((len(rows), 4), np.int64), rows >= len(documents)
        own, pieces[is_use] = rows[~is_use], uses[rows[is_use] - len(documents)]
        numbers = np.minimum((points[~is_use] - bounds[own]) / weights[own], n_pieces[own] - 1)
        starts = openings[own] + numbers.astype(np.int64) * PIECE_TOKENS
        ends = np.minimum(starts + PIECE_TOKENS, closings[own])
        pieces[~is_use] = np.column_stack([openings[own], starts, ends, closings[own]])
        turn = turns[-1:]
        yield pieces


def _rare_uses(
    text: Text, times_read: NDArray[np.float64], random: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Further uses of the needed words that the draw would hardly meet, and how often each is read.

    Each is a piece of one token. Reading a word more often does not change which vector is best for
    it in skip-gram, since its negatives grow in step with its neighbours.
    """
    corpus, documents = text.corpus, text.documents
    pieces, reads = [np.zeros((0, 4), np.int64)], [np.zeros(0)]
    if text.needed is not None:
        counts = total_counts(corpus)
        if corpus.weights is None:
            expected = counts * times_read[0]
        else:
            expected = weighted_counts(corpus, documents, times_read)
        wanted = np.minimum(_FULL_PASSES * counts, FEWEST_READS)
        rare = text.needed[expected[text.needed] < wanted[text.needed]]
        for owners, positions in Positions(corpus, rare).within(documents) if len(rare) else ():
            words = corpus.token_ids[positions]
            further = times_read[owners] * (wanted[words] / expected[words] - 1)
            # Rounded at random, so that only those that will be read are held.
            further = np.floor(further + random.random(len(further)))
            own, at = documents[owners[further > 0]], positions[further > 0]
            pieces.append(np.column_stack([corpus.starts[own], at, at + 1, corpus.ends[own]]))
            reads.append(further[further > 0])
    return np.concatenate(pieces), np.concatenate(reads)
