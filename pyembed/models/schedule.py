"""The order in which text is trained on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyembed.corpus.corpus import Corpus
from pyembed.corpus.ranges import joined_ranges
from pyembed.corpus.vocabulary import Documents

# Documents are shuffled in pieces, so that the last novel read does not dominate the vectors.
PIECE_TOKENS = 256


class Stretch(NamedTuple):
    """The text for one kernel call."""

    pieces: NDArray[np.int64]
    epoch: int
    done: int  # tokens of the budget spent before this stretch
    n_tokens: int
    seed: np.uint64


def cut_into_pieces(corpus: Corpus, documents: Documents) -> NDArray[np.int64]:
    """Return rows of (document start, start, end, document end) that cover every token once."""
    openings, closings = corpus.starts[documents], corpus.ends[documents]
    n_pieces = -(-(closings - openings) // PIECE_TOKENS)
    within = joined_ranges(0, n_pieces)
    openings, closings = np.repeat(openings, n_pieces), np.repeat(closings, n_pieces)
    starts = openings + within * PIECE_TOKENS
    return np.column_stack(
        [openings, starts, np.minimum(starts + PIECE_TOKENS, closings), closings]
    )


def stretches(
    pieces: NDArray[np.int64], budget: int, size: Callable[[int], int], random: np.random.Generator
) -> Iterator[Stretch]:
    """Pass over the pieces in a new order each epoch until exactly `budget` tokens are spent.

    After `done` tokens, a stretch holds fewer than `size(done)` + `PIECE_TOKENS`.
    """
    lengths = pieces[:, 2] - pieces[:, 1]
    done = epoch = 0
    while done < budget:
        order = random.permutation(len(pieces))
        ends = done + np.cumsum(lengths[order])
        first = 0
        while first < len(order) and done < budget:
            last = min(int(np.searchsorted(ends, min(done + size(done), budget))), len(order) - 1)
            chosen = pieces[order[first : last + 1]]
            end = min(int(ends[last]), budget)
            chosen[-1, 2] -= ends[last] - end
            yield Stretch(chosen, epoch, done, end - done, np.uint64(random.integers(2**63)))
            first, done = last + 1, end
        epoch += 1
