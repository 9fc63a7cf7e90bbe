"""What the engines have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from pyembed._errors import InputError
from pyembed._parallel import one_blas_thread
from pyembed.bias.coherence import coherence_of
from pyembed.bias.intervals import Values
from pyembed.bias.question import Question, Request
from pyembed.bias.scoring import TOP_COLUMNS, most_tied
from pyembed.bias.wordlists import why_no_vector
from pyembed.study.tally import Counted, Flags
from pyembed.trend.examples import example_passages
from pyembed.trend.inference import Inference
from pyembed.trend.ledger import NEEDS_DOCUMENTS, Source
from pyembed.trend.matching import question_for, subgroup_numbers
from pyembed.trend.scores import WELL_ATTESTED, Scores
from pyembed.vectors.embedding import Embedding, unit_rows

_TOP_WORDS = _NEIGHBOURS = 10
_BATCH = 256


class Engine(ABC):
    """Making one checks the word lists against the cells, which needs no training."""

    usual_common_words: ClassVar[bool] = True
    unadjusted: Engine | None = None  # of one that holds the periods at the same mix

    def __init__(self, cells: Counted, request: Request, common_words: bool | str | None) -> None:
        self.cells = cells
        self.common_words = self.usual_common_words if common_words is None else common_words
        self.question = self._question(request)

    def _question(self, request: Request) -> Question:
        return question_for(self.cells, request, self.common_words)

    @abstractmethod
    def score(self, progress: bool, checks: bool = True) -> Scores:
        """Without `checks`, it may leave out what only they need."""

    def at_same_mix(self, variables: Any) -> Engine:
        raise InputError(f"`adjust` weighs the documents anew. {NEEDS_DOCUMENTS}")

    def source(self, inference: Inference) -> Source | None:
        """Each document's part in the scores, once there are those, if the engine knows it."""
        return None

    def embeddings(self) -> Iterable[tuple[int, Embedding]]:
        """Each cell with its vectors, among which are the words most tied to the groups."""
        return ()

    def coherence(self, seed: int) -> pd.DataFrame | None:
        """How well each list hangs together, if there are vectors to tell."""
        return None

    def passages(self, seed: int) -> pd.DataFrame:
        return example_passages(self.cells, self.question, seed)

    def top_words(self) -> pd.DataFrame:
        keys = self.cells.periods.filter(["by", "period"])
        rows = [
            (*keys.iloc[cell], *row)
            for cell, embedding in self.embeddings()
            for row in most_tied(embedding, self.question, _TOP_WORDS)
        ]
        table = pd.DataFrame(rows, columns=[*keys, *TOP_COLUMNS])
        return table.dropna(subset="score", ignore_index=True)

    def _coherence_in(self, embedding: Embedding, keys: dict[Any, Any], seed: int) -> pd.DataFrame:
        lists = {
            name: known
            for name, words in (self.question.targets | self.question.groups).items()
            if (known := [word for word in words if why_no_vector(embedding, word) is None])
        }
        columns = ["list", "n_words", "mean_cosine", "split_half"]
        table = pd.DataFrame(coherence_of(embedding, lists, seed), columns=columns)
        return table.assign(**keys)[[*keys, *columns]]

    def left_out(self, cell: int, counts: Values) -> list[list[str]]:
        """Each group word by itself, and last all that are rare in some cell of the subgroup."""
        words, subgroups = self.question.group_words, subgroup_numbers(self.cells)
        is_rare = (counts[subgroups == subgroups[cell], -len(words) :] < WELL_ATTESTED).any(axis=0)
        return [*([word] for word in words), list(np.array(words, object)[is_rare])]


class Rows(NamedTuple):
    """What one fit has of the words in question."""

    known: Flags  # for each column
    columns: Values  # the vectors of those that are known
    groups: dict[str, Any]

    @classmethod
    def of(cls, question: Question, known: Flags, vectors: Any) -> Rows:
        """`known` is for the columns and then the group words, and `vectors` are those known."""
        own, of_groups = np.split(known, [len(known) - len(question.group_words)])
        present = [word for word, has in zip(question.group_words, of_groups, strict=True) if has]
        groups = dict(zip(present, vectors[own.sum() :], strict=True))
        return cls(own, question.prepared(vectors[: own.sum()]), groups)

    def scores(self, question: Question, without: Sequence[str] = ()) -> list[Values]:
        groups = {word: vector for word, vector in self.groups.items() if word not in without}
        return [
            question.scores_of_rows(self.known, self.columns, groups, x) for x in question.sides
        ]


def stacked(by_fit: list[list[Values]], n_parts: int = 1) -> Values:
    """Side, fit, column, part. Where a fit has no scores, its one NaN stands for every part."""
    n_parts = max(n_parts, *(scores.shape[1] for sides in by_fit for scores in sides))
    full = [[np.broadcast_to(x, (len(x), n_parts)) for x in sides] for sides in by_fit]
    return np.ascontiguousarray(np.swapaxes(full, 0, 1))


def neighbours_kept(one: Embedding, other: Embedding, words: list[str]) -> Values:
    """The share of each word's nearest neighbours that two seeds agree on."""
    own, others = _neighbours(one, words), _neighbours(other, words)
    return np.array(
        [
            len(own[x] & others[x]) / len(own[x]) if own.get(x) and x in others else np.nan
            for x in words
        ]
    )


def _neighbours(embedding: Embedding, words: list[str]) -> dict[str, set[str]]:
    units, n = unit_rows(embedding.vectors), min(_NEIGHBOURS, len(embedding) - 1)
    rows, found = [embedding._rows[word] for word in words if word in embedding._rows], {}
    for first in range(0, len(rows), _BATCH):
        own = rows[first : first + _BATCH]
        with one_blas_thread():
            distances = -units[own] @ units.T
        distances[np.arange(len(own)), own] = np.inf
        for row, nearest in zip(own, np.argpartition(distances, n)[:, :n].tolist(), strict=True):
            found[embedding.words[row]] = {embedding.words[x] for x in nearest}
    return found
