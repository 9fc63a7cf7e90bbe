"""How much closer a word is to one group than to another. Positive means closer to `a`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import one_of
from pyembed.bias.wordlists import Targets, lists_in, named_targets
from pyembed.vectors.embedding import Embedding, require_embedding

Matrix = NDArray[np.float64]


class Measure(NamedTuple):
    title: str
    score: Callable[[Matrix, Matrix, Matrix], Matrix]  # targets, a, b -> one score a target


def unit_rows(vectors: NDArray[np.floating]) -> Matrix:
    rows = vectors.astype(np.float64)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def _relative_norm_distance(targets: Matrix, a: Matrix, b: Matrix) -> Matrix:
    # As in Garg et al., words have unit length but the groups' means are not rescaled.
    to_a, to_b = (
        np.linalg.norm(unit_rows(targets) - unit_rows(group).mean(axis=0), axis=1)
        for group in (a, b)
    )
    return np.asarray(to_b - to_a)


MEASURES = {"rnd": Measure("Relative norm distance", _relative_norm_distance)}


def score_words(
    embedding: Embedding, measure: str, targets: list[str], a: list[str], b: list[str]
) -> Matrix:
    matrices = (embedding[words].astype(np.float64) for words in (targets, a, b))
    return MEASURES[measure].score(*matrices)


def measure_bias(
    embedding: Embedding,
    targets: Targets,
    a: Iterable[str],
    b: Iterable[str],
    measure: str = "rnd",
) -> pd.DataFrame:
    """Score each target word against two groups. Positive means closer to `a`.

    >>> from pyembed import as_embedding
    >>> toy = as_embedding([[1, 0], [0, 1], [0.8, 0.6]], ["she", "he", "nurse"])
    >>> measure_bias(toy, ["nurse"], a=["she"], b=["he"]).round(3)
        word  score
    0  nurse  0.262

    Parameters
    ----------
    targets : list of str, or dict of such lists
        A dict adds the column ``targets``, with each list's name.
    a, b : list of str
        The two groups.
    measure : {"rnd"}
        Relative norm distance (Garg et al. 2018): a word's distance to the mean of `b` minus its
        distance to the mean of `a`, with every word scaled to unit length first.

    Returns
    -------
    DataFrame
        Columns word and score. Words without a vector are left out, with a warning;
        ``attrs["dropped"]`` lists each with its list and the reason.
    """
    embedding, measure = require_embedding(embedding), one_of(measure, "measure", MEASURES)
    named = named_targets(targets)
    lists, dropped = lists_in(embedding, {**named, "a": a, "b": b})
    table = pd.DataFrame(
        [(name, word) for name in named for word in lists[name]], columns=["targets", "word"]
    )
    table["score"] = score_words(embedding, measure, list(table.word), lists["a"], lists["b"])
    if not isinstance(targets, Mapping):
        del table["targets"]
    # Records rather than a table: pandas compares attrs when it joins frames.
    table.attrs["dropped"] = [each._asdict() for each in dropped]
    return table
