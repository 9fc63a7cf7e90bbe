"""A use's score under a study's shared fit: the word's own, moved by the use's neighbours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pyembed._parallel import one_blas_thread, progress_bar
from pyembed.bias.intervals import Values
from pyembed.bias.question import Question, vectors_of
from pyembed.corpus.base import ids_at
from pyembed.corpus.originals import Integers
from pyembed.study.shared import NUDGE, SharedFit, Words, require_smooth
from pyembed.uses.sampling import Drawn
from pyembed.uses.scorer import ALL, Scorer, Setting, Variant
from pyembed.uses.static import measured
from pyembed.wordlists.patterns import Speller, forms_of

_USES_AT_ONCE = 2**14


class SharedScorer(Scorer):
    """The groups keep their vectors of the whole corpus. A word's uses average to its own score."""

    def __init__(self, setting: Setting, study: SharedFit) -> None:
        super().__init__(setting, None)
        self._study, self._sums = study, study.corpus_sums()
        self._embeddings = [study.whole_embedding(fit) for fit in range(study.n_fits)]
        self._places = study.places_of(self.corpus.words)
        self.settings = {name: study.settings[name] for name in ("fit", "window", "dim")}

    def speller(self, group_items: Sequence[str]) -> Speller:
        return self._study.speller

    def why_not(self, group_word: str, count: int) -> str | None:
        if any(form in self._study.places for form in forms_of(group_word)):
            return None
        return self._study.lack(group_word, np.zeros(1, np.int64))

    def why_not_target(self, word: str, count: int) -> str | None:
        return self.why_not(word, count)

    def prepare(self, question: Question, shares: Integers) -> None:
        require_smooth(
            question, question.prepared(self._study.vectors[0, :100]), self._groups(question, 0)
        )
        super().prepare(question, shares)

    def _groups(self, question: Question, fit: int) -> Any:
        return vectors_of(self._embeddings[fit], question.group_words)

    def features(self, drawn: Drawn) -> Iterator[tuple[Drawn, Any]]:
        study, corpus = self._study, self.corpus
        places = self._places[ids_at(corpus, drawn.starts)]
        with one_blas_thread():
            words = Words(study, np.unique(places[places >= 0]), study.n_fits)
            summed = self._sums.by_use(words.places, words.vectors, study.contexts)
        n_uses = self._sums.n_uses(words.places)
        with progress_bar("Scoring", "uses", self.setting.progress, len(places)) as bar:
            for chunk in drawn.chunks(_USES_AT_ONCE):
                own = self._places[ids_at(corpus, chunk.starts)]
                vectors = study.vectors[:, own].astype(float)
                moves, is_known = np.zeros_like(vectors), np.zeros(len(own), bool)
                for word in np.flatnonzero(np.isin(words.places, own)).tolist():
                    uses = np.flatnonzero(own == words.places[word])
                    sums, weights = summed(word, chunk.documents[uses], chunk.starts[uses])
                    is_known[uses] = weights > 0
                    with one_blas_thread():
                        moves[:, uses] = words.moves_of_uses(word, n_uses[word], sums, weights)
                yield chunk, (is_known, vectors[:, is_known], moves[:, is_known])
                bar.update(len(own))

    def scores(self, features: Any, variant: Variant = ALL) -> Values:
        is_known, vectors, moves = features
        question, by_fit = self.question, []
        # One use would move a vector by many times its length, so the slope needs a shorter step.
        nudge = NUDGE**2
        for fit, (start, move) in enumerate(zip(vectors, moves, strict=True)):
            groups = self._groups(question, fit)
            own, moved = (
                measured(question, (is_known, question.prepared(x)), groups)
                for x in (start, start + nudge * move)
            )
            by_fit.append(own + (moved - own) / nudge)
        return np.asarray(np.mean(by_fit, axis=0))
