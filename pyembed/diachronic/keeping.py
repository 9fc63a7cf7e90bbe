"""What a study of bias takes from each embedding, so that no whole one is kept or sent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyembed._errors import InputError, quoted
from pyembed.bias.question import Question, vectors_of
from pyembed.bias.scoring import most_tied
from pyembed.diachronic.results import TOP_WORDS, Fit
from pyembed.text.vocabulary import Text
from pyembed.vectors.embedding import Embedding

NEIGHBOURS = 10


@dataclass(frozen=True)
class KeepLists:
    ids: dict[str, int]  # of the lists' words
    is_whole: bool = False  # whether the fit reads its period as it is
    neighbours_of: Sequence[str] = ()
    controls: Sequence[str] = ()
    ranked_by: Question | None = None

    def __call__(self, text: Text, embedding: Embedding) -> Any:
        # A word that only the left-out documents use has a row, but it was never trained.
        read = text.kept.vocabulary
        trained = np.isin(list(self.ids.values()), read.ids[read.counts > 0])
        known = [word for word, is_trained in zip(self.ids, trained, strict=True) if is_trained]
        vectors = vectors_of(embedding, known)
        if self.is_whole and (zeros := [word for word in known if word not in vectors]):
            raise InputError(
                f"the weighted matrix is empty for {quoted(zeros)}, as under tfidf for a word in "
                "every document. Change `weighting`, or leave them out."
            )
        asked = [word for word in self.neighbours_of if word in vectors]
        vectors = {**vectors, **vectors_of(embedding, self.controls)}
        return {
            "words": list(vectors),
            "vectors": np.array(list(vectors.values())),
            "neighbours": [(x, embedding.nearest(x, NEIGHBOURS).word.tolist()) for x in asked],
            "top_words": most_tied(embedding, self.ranked_by, TOP_WORDS) if self.ranked_by else [],
        }


def groups_alone(question: Question) -> Question:
    """Drop the lists as they were typed, which may be any iterable, and the targets."""
    request = replace(question.request, targets={}, groups={})
    return Question(request, {}, [], {}, question.groups, question.pairs)


def fit_from(kept: Any) -> Fit:
    return Fit(
        dict(zip(kept["words"], kept["vectors"], strict=True)),
        {word: set(nearest) for word, nearest in kept["neighbours"]},
        list(map(tuple, kept["top_words"])),
    )
