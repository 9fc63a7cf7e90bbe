"""Words that are as frequent as the targets, but were not chosen for their meaning."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyembed.bias.question import Question

_SETS = 10


def control_lists(
    question: Question, words: Sequence[str], counts: NDArray[np.int64], least: int
) -> list[list[str]]:
    """Match each target word on its `counts`, a row for the first period and one for the last."""
    place = {word: at for at, word in enumerate(words)}
    free = counts.min(axis=0) >= least
    free[[place[x] for listed in question.given.values() for x in listed if x in place]] = False
    candidates, logs = np.flatnonzero(free), np.log1p(counts)
    columns = []
    for word in question.target_words:
        own = logs[:, [place[word]]] if word in place else 0
        distances = np.abs(logs[:, candidates] - own).sum(axis=0)
        columns.append(candidates[np.argsort(distances, kind="stable")[:_SETS]])
    return [[words[at] for at in row] for row in np.transpose(columns)]
