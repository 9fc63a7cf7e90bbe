"""What the models that score each use have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pyembed._files import PathLike
from pyembed.bias.intervals import Values
from pyembed.bias.question import Question
from pyembed.bias.wordlists import Lists
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.occurrences import Finder
from pyembed.corpus.originals import Integers
from pyembed.uses.sampling import Drawn
from pyembed.wordlists.patterns import Speller, forms_of


@dataclass(frozen=True)
class Setting:
    corpus: Corpus
    max_uses: int | None
    seed: int
    workers: Any
    cache: PathLike | None
    progress: bool


class Variant(NamedTuple):
    """What the groups are to do without."""

    share: int | None = None  # of the documents
    word: str | None = None


ALL = Variant()
_NEAR = 5


class Scorer(ABC):
    """It reads each use once, as features. Scores for any variant then cost little."""

    options: ClassVar[type]
    measure: ClassVar[str | None] = None  # its own, if it has no vectors to take the usual ones of
    max_uses: ClassVar[int | None] = None  # of a word, by default
    n_controls: ClassVar[int] = 10  # sets of control words
    learns_groups: ClassVar[bool] = False  # from the corpus, so that replicates must vary them

    def __init__(self, setting: Setting, options: Any) -> None:
        self.setting, self.corpus = setting, setting.corpus
        self.settings: dict[str, Any] = {}

    def speller(self, group_items: Sequence[str]) -> Speller:
        return Finder(self.corpus).speller

    def reasons(self, groups: Lists, counts: Mapping[str, int]) -> dict[str, str | None]:
        return {word: self.why_not(word, counts[word]) for own in groups.values() for word in own}

    def why_not(self, group_word: str, count: int) -> str | None:
        """Say why a group's word cannot be used, given its `count` in the corpus."""
        return None if count else "not in the corpus"

    def why_not_target(self, word: str, count: int) -> str | None:
        return None if count else "not in the corpus"

    def prepare(self, question: Question, shares: Integers) -> None:
        """Work out the groups. `shares` numbers each document's share, which a variant may lack."""
        self.question = question

    @abstractmethod
    def features(self, drawn: Drawn) -> Iterator[tuple[Drawn, Any]]:
        """Yield the uses in chunks, in their order, with what `scores` needs of them."""

    @abstractmethod
    def scores(self, features: Any, variant: Variant = ALL) -> Values:
        """Use, side, part -> score. It is NaN for a use that cannot be read, or an empty group."""

    def baselines(self, n_terms: int) -> Values | None:
        """Term, side, part -> its score in neutral sentences, once `features` has seen its uses."""
        return None

    def neighbours(self) -> tuple[int, Values | None]:
        """Return the tokens on each side that explain a use's score, and each word's own score.

        The latter, by word of the corpus and side, is there only if a use's is their mean.
        """
        return _NEAR, None

    def _by_side(self, variant: Variant, odds: Callable[[list[int], list[int]], Values]) -> Values:
        """`odds` takes two groups, as places in `group_words`. Several others are averaged."""
        words = self.question.group_words
        groups = {
            name: [words.index(word) for word in own if word != variant.word]
            for name, own in self.question.groups.items()
        }
        sides = [
            np.mean([odds(groups[side], x) for name, x in groups.items() if name != side], axis=0)
            for side in self.question.sides
        ]
        return np.stack(sides, axis=1)[..., None]


def term_counts(corpus: Corpus, counts: Integers, terms: Sequence[str]) -> dict[str, int]:
    """`counts` has one for each word of the corpus."""
    wanted = {form for term in terms for form in forms_of(term)}
    found = {word: int(counts[at]) for at, word in enumerate(corpus.words) if word in wanted}
    return {term: sum(found.get(form, 0) for form in forms_of(term)) for term in terms}
