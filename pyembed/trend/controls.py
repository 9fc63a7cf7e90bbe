"""Words that are as frequent as the targets, but were not chosen for their meaning."""

from __future__ import annotations

import numpy as np

from pyembed.bias.question import Question
from pyembed.study.tally import Counted
from pyembed.trend.pooling import Terms
from pyembed.wordlists.patterns import forms_of

SETS = 10


def control_lists(trained: Counted, question: Question, n_sets: int = SETS) -> list[list[str]]:
    """Return lists that have a word for each target, with like counts in the first and last period.

    All subgroups get the same words, or their differences would be those between the words.
    """
    listed = {x for terms in question.given.values() for term in terms for x in forms_of(term)}
    candidates = [word for word in trained.candidates() if word not in listed]
    if not (candidates and n_sets):
        return []
    from scipy.spatial import KDTree

    labels = trained.periods.period
    ends = [(labels == label).to_numpy() for label in labels[trained.has_text].iloc[[0, -1]]]
    counts = np.nan_to_num(Terms(trained, [*candidates, *question.target_words]).counts())
    places = np.log1p(np.column_stack([counts[end].sum(axis=0) for end in ends]))
    ranks = list(range(1, min(n_sets, len(candidates)) + 1))
    tree = KDTree(places[: len(candidates)])
    nearest = np.asarray(tree.query(places[len(candidates) :], ranks, p=1)[1])
    return [[candidates[place] for place in row] for row in nearest.T.tolist()]
