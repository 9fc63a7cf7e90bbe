"""Scores from the shared fit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pyembed._parallel import one_blas_thread, progress_bar
from pyembed.bias.intervals import Values
from pyembed.bias.question import Question, Request
from pyembed.bias.scoring import most_tied
from pyembed.study.mix import at_same_mix
from pyembed.study.resampling import Purpose
from pyembed.study.shared import WORDS_AT_ONCE, SharedFit, require_smooth
from pyembed.study.solving import clear_part
from pyembed.trend.controls import SETS, control_lists
from pyembed.trend.engines.base import Engine, neighbours_kept
from pyembed.trend.engines.batch import Batch
from pyembed.trend.engines.shared_source import SharedSource
from pyembed.trend.inference import Inference
from pyembed.trend.ledger import Source
from pyembed.trend.matching import used_words
from pyembed.trend.pooling import Terms
from pyembed.trend.scores import Scores
from pyembed.vectors.embedding import Embedding
from pyembed.wordlists.patterns import forms_of

_CONTROL_WORDS = 50  # about, in all their sets
_TOP_CANDIDATES = 30  # for each group, by the whole corpus
_MOST_TOP_USES = 200_000  # commoner candidates would take longer than the question itself


class SharedEngine(Engine):
    cells: SharedFit
    _batches: list[Batch]
    usual_common_words = False

    def _question(self, request: Request) -> Question:
        require_smooth(question := super()._question(request))
        return question

    def at_same_mix(self, variables: Any) -> SharedEngine:
        study = self.cells
        cells = at_same_mix(study.cells("`adjust`"), variables)
        return SharedEngine(
            study.with_cells(cells, study.division), self.question.request, self.common_words
        )

    def source(self, inference: Inference) -> Source | None:
        return (
            None
            if self.cells.corpus is None
            else SharedSource(inference, self.cells, self._batches)
        )

    def score(self, progress: bool, checks: bool = True) -> Scores:
        study, question = self.cells, self.question
        targets, group_words = question.target_words, question.group_words
        n_sets = min(max(_CONTROL_WORDS // len(targets), 1), SETS)
        checks = checks and study.settings["checks"]
        controls = control_lists(study, question, n_sets * checks)
        columns = list(dict.fromkeys([*targets, *(word for words in controls for word in words)]))
        listed = Terms(study, [*targets, *group_words])
        counts = np.where(
            used_words(study, listed.has(), self.common_words), listed.counts(), np.nan
        )
        batches = [slice(at, at + WORDS_AT_ONCE) for at in range(0, len(columns), WORDS_AT_ONCE)]
        n_steps, found, self._batches = len(batches) * int(study.has_text.sum()), [], []
        with progress_bar("Scoring", "periods", progress, n_steps) as bar, one_blas_thread():
            for own in batches:
                self._batches.append(batch := Batch(self, study, columns, own))
                found.append(batch.scored(counts, checks, bar.update))
        values = {fit: np.hstack([x.values[fit] for x in found]) for fit in found[0].values}
        whole = np.hstack([x.whole_scores for x in self._batches])
        shape = len(whole), len(group_words) + 1, len(counts), *whole.shape[1:]
        without = np.full(shape, np.nan, np.float32)
        for cell in found[0].without:
            without[:, :, cell] = np.concatenate([x.without[cell] for x in found], axis=2)
            if not question.measure.is_mean:
                noise = np.hstack([x.noise[cell] for x in found])[:, : len(targets)]
                values[Purpose.ANCHOR, cell, 0] = _anchors(
                    values[Purpose.WHOLE, cell, 0], whole, noise
                )
        kept = np.full(len(targets), np.nan)
        if checks and study.n_fits > 1:
            kept = neighbours_kept(study.whole_embedding(0), study.whole_embedding(1), targets)
        return Scores.of_columns(
            question,
            columns,
            controls,
            strata=study.strata.astype(np.int64),
            fits=np.array([(*fit, 0) for fit in values], np.int64),
            values=np.stack(list(values.values()), axis=1),
            without_group_word=without,
            counts=counts,
            neighbours_kept=np.tile(kept, (len(counts), 1)),
            fills_gaps=not self.common_words,
        )

    def embeddings(self) -> Iterable[tuple[int, Embedding]]:
        study = self.cells
        grouped = [form for term in self.question.group_words for form in forms_of(term)]
        is_offered = (study.totals <= _MOST_TOP_USES) | pd.Index(study.words).isin(grouped)
        is_offered[-len(grouped) - 2 * _TOP_CANDIDATES :] = True  # in case all words are common
        words = [word for word, is_kept in zip(study.words, is_offered, strict=True) if is_kept]
        offered = Embedding(study.vectors[0, is_offered], words, counts=study.totals[is_offered])
        tied = most_tied(offered, self.question, _TOP_CANDIDATES)
        places = np.unique(study.places_of([*(word for _, _, word, _ in tied), *grouped]))
        return study.solved(
            np.flatnonzero(study.has_text).tolist(), places[places >= 0], False
        ).items()

    def coherence(self, seed: int) -> pd.DataFrame:
        return self._coherence_in(self.cells.whole_embedding(), {"period": "all"}, seed)


def _anchors(scores: Values, whole: Values, noise: Values) -> Values:
    """Keep as much of the words' moves as stands out from the noise, as `Solver.estimated` does."""
    moves = scores - whole
    signal = np.nansum(moves[:, : noise.shape[1]] ** 2, axis=1, keepdims=True)
    return np.asarray(whole + clear_part(signal, np.nansum(noise, axis=1, keepdims=True)) * moves)
