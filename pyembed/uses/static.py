"""A use's a la carte vector, under the usual measures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pyembed._parallel import Run, progress_bar
from pyembed.bias.intervals import Values
from pyembed.bias.question import Question, Vectors, vectors_of
from pyembed.bias.wordlists import why_no_vector
from pyembed.corpus.vocabulary import Text
from pyembed.models.alc import AlcSettings
from pyembed.uses.neighbours import mean_neighbours, neighbour_counts
from pyembed.uses.sampling import Drawn
from pyembed.uses.scorer import ALL, Scorer, Setting, Variant
from pyembed.vectors.embedding import require_embedding
from pyembed.wordlists.patterns import Speller

_USES_AT_ONCE = 2**13


class AlcScorer(Scorer):
    """The groups have their static vectors, to which the transform fits the uses'."""

    options = AlcSettings

    def __init__(self, setting: Setting, options: AlcSettings) -> None:
        super().__init__(setting, options)
        random, run = np.random.default_rng(setting.seed), Run(1, setting.progress)
        self._alc = options.completed(Text.whole(self.corpus, 1), random, run)
        self._embedding = require_embedding(self._alc.embedding)
        self.settings = {"window": options.window, "dim": options.dim}

    def speller(self, group_items: Sequence[str]) -> Speller:
        absent = {item for item in group_items if item in self._embedding}
        return Speller([set(self.corpus.words), absent], self.corpus.rules)

    def why_not(self, group_word: str, count: int) -> str | None:
        return why_no_vector(self._embedding, group_word)

    def features(self, drawn: Drawn) -> Iterator[tuple[Drawn, Any]]:
        vectors = self._alc.vectors_for(list(self.corpus.words))
        with progress_bar("Scoring", "uses", self.setting.progress, len(drawn.starts)) as bar:
            for chunk in drawn.chunks(_USES_AT_ONCE):
                counts = neighbour_counts(self.corpus, chunk.uses, self._alc.window)
                found = self._alc.transformed(mean_neighbours(counts, vectors))
                is_known = found.any(axis=1)
                yield chunk, (is_known, self.question.prepared(found[is_known]))
                bar.update(len(chunk.starts))

    def scores(self, features: Any, variant: Variant = ALL) -> Values:
        words = [word for word in self.question.group_words if word != variant.word]
        return measured(self.question, features, vectors_of(self._embedding, words))


def measured(question: Question, features: Any, groups: Vectors) -> Values:
    """`features` say which uses have a vector, and hold those, prepared."""
    is_known, vectors = features
    sides = [question.scores_of_rows(is_known, vectors, groups, side) for side in question.sides]
    return np.stack(sides, axis=1)
