"""What is measured: the word lists, the groups they are set against, and the measure."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyembed._checks import flag
from pyembed._errors import InputError, counted, listing, quoted
from pyembed.bias.formulas import Matrix
from pyembed.bias.measures import Measure, OwnMeasure, chosen_measure
from pyembed.bias.wordlists import (
    SPELLING_ADVICE,
    Dropped,
    Lists,
    Targets,
    named_targets,
    pattern_matches,
    rows_of,
    spelled_lists,
    usable_lists,
    why_no_vector,
    word_list,
)
from pyembed.vectors.embedding import Embedding, unit_rows
from pyembed.wordlists.patterns import Speller

Vectors = Mapping[str, NDArray[np.floating]]  # of the words that have one


@dataclass(frozen=True)
class Request:
    """The lists as typed, before any vocabulary is known."""

    targets: Mapping[str, Any]
    groups: Mapping[str, Any]
    named: bool  # each group is set against the rest, rather than a against b
    measure_name: str
    measure: Measure
    normalize: bool

    @classmethod
    def of(
        cls,
        targets: Targets | None,
        a: Any,
        b: Any,
        groups: Any,
        measure: str | OwnMeasure,
        normalize: Any,
    ) -> Request:
        measure_name, kind = chosen_measure(measure)
        sides = _sides(a, b, groups, kind)
        lists = {} if targets is None else named_targets(targets)
        if clash := sorted(lists.keys() & {"a", "b", *sides}):
            raise InputError(f"{quoted(clash)} names a group. Give `targets` other names.")
        if kind.n_lists == 2 and len(lists) not in (0, 2):
            raise InputError(
                "WEAT sets one target list against another, so `targets` must be two named lists. "
                "For one list, set `measure` to sc_weat."
            )
        normalize = kind.normalize if normalize is None else flag(normalize, "normalize")
        # A request can be asked of several embeddings, and a generator gives its words once.
        for typed in (lists, sides):
            typed |= {name: list(x) for name, x in typed.items() if isinstance(x, Iterator)}
        return cls(lists, sides, groups is not None, measure_name, kind, normalize)

    @property
    def words(self) -> list[str]:
        lists = {**self.targets, **self.groups}
        return [word for name, words in lists.items() for word in word_list(words, name)]

    def question(
        self, speller: Speller, why_not: Callable[[str], str | None], advice: str
    ) -> Question:
        """Leave out each word for which `why_not` gives a reason, and any word paired with it."""
        paired = self.groups if self.measure.paired else {}
        if unordered := [name for name, words in paired.items() if isinstance(words, Set)]:
            raise InputError(
                f"The {self.measure_name} measure pairs the groups' words by position, but "
                f"`{unordered[0]}` is a set, which has no order. Give lists."
            )
        typed = {name: word_list(words, name) for name, words in paired.items()}
        if len({len(words) for words in typed.values()}) > 1:
            sizes = listing(f"`{name}` has {counted(len(x), 'word')}" for name, x in typed.items())
            raise InputError(
                f"The {self.measure_name} measure pairs the groups' words by position, but "
                f"{sizes}. Give each word its partner."
            )
        if wide := [x for words in typed.values() for x in words if len(speller.terms(x)) > 1]:
            raise InputError(
                f"The {self.measure_name} measure pairs the groups' words by position, but "
                f"{wide[0]!r} matches several. List them, or pool them as '({wide[0]})'."
            )
        terms = ([speller.terms(item)[0] for item in items] for items in typed.values())
        pairs = list(dict.fromkeys(zip(*terms, strict=True)))
        whole = [pair for pair in pairs if not any(map(why_not, pair))]
        lone = {word for pair in pairs for word in pair} - {x for pair in whole for x in pair}
        # A word may stand in several pairs, as her does with him and his.
        distinct = {name: list(dict.fromkeys(words)) for name, words in typed.items()}
        given = spelled_lists({**self.targets, **self.groups, **distinct}, speller, self.groups)
        used, dropped = usable_lists(
            given,
            lambda word: why_not(word) or ("its partner is left out" if word in lone else None),
            speller,
            advice,
        )
        targets, groups = ({name: used[name] for name in x} for x in (self.targets, self.groups))
        if any(len(words) < self.measure.fewest_words for words in targets.values()):
            raise InputError(
                f"{self.measure_name} compares a list's words, so each list needs two."
            )
        matches = pattern_matches({**self.targets, **self.groups}, speller)
        return Question(self, given, dropped, targets, groups, whole, matches)

    def question_for(self, embedding: Embedding) -> Question:
        return self.question(
            Speller([embedding]), lambda word: why_no_vector(embedding, word), SPELLING_ADVICE
        )


def _sides(a: Any, b: Any, groups: Any, measure: Measure) -> dict[str, Any]:
    if groups is None:
        if a is None or (b is None and measure.needs_b):
            raise InputError("Give the two groups' words as `a` and `b`, or several as `groups`.")
        return {"a": a} if b is None else {"a": a, "b": b}
    if a is not None or b is not None:
        raise InputError("Give either `a` and `b`, or `groups`.")
    if not isinstance(groups, Mapping) or len(groups) < 2:
        raise InputError("`groups` must be two or more word lists, each with a name.")
    return {str(name): words for name, words in groups.items()}


@dataclass(frozen=True)
class Question:
    request: Request
    given: Lists
    dropped: list[Dropped]
    targets: Lists  # as used
    groups: Lists
    pairs: list[tuple[str, ...]]  # a word of each group; empty unless the measure is paired
    matches: list[dict[str, str]]  # list, pattern, word

    @property
    def measure(self) -> Measure:
        return self.request.measure

    @property
    def sides(self) -> list[str]:
        """The groups that a positive score can point to."""
        return list(self.groups) if self.request.named else ["a"]

    @cached_property
    def target_words(self) -> list[str]:
        return list(dict.fromkeys(word for words in self.targets.values() for word in words))

    @cached_property
    def group_words(self) -> list[str]:
        return [word for words in self.groups.values() for word in words]

    @cached_property
    def words(self) -> list[str]:
        return list(dict.fromkeys(self.target_words + self.group_words))

    @cached_property
    def subjects(self) -> dict[str, list[NDArray[np.int64]]]:
        """What gets one value, with the places in `target_words` of each list behind it."""
        place = {word: row for row, word in enumerate(self.target_words)}
        rows = {name: np.array([place[x] for x in words]) for name, words in self.targets.items()}
        if self.measure.n_lists == 2:
            return {" against ".join(rows): list(rows.values())}
        return {name: [places] for name, places in rows.items()}

    def scores(self, vectors: Vectors, side: str, words: Sequence[str] | None = None) -> Matrix:
        """Return a row for each target word, score first. It is NaN if a vector is lacking."""
        words = self.target_words if words is None else words
        known = np.array([word in vectors for word in words], bool)
        targets = self.prepared([vectors[word] for word in words if word in vectors])
        return self.scores_of_rows(known, targets, vectors, side)

    def scores_of_rows(
        self, known: NDArray[np.bool_], targets: Matrix, vectors: Vectors, side: str
    ) -> Matrix:
        """`targets` has a prepared row for each word that is `known`, and `vectors` the groups'.

        With more than two groups, the score is the mean of those against each other group.
        """
        groups = self.groups_in(vectors)
        if not (known.any() and all(groups.values())):
            return np.full((len(known), 1), np.nan)
        matrices = {name: self.prepared([vectors[x] for x in own]) for name, own in groups.items()}
        own = matrices.pop(side)
        others = list(matrices.values()) or [own[:0]]
        found = np.mean([self.measure.of_words(targets, own, other) for other in others], axis=0)
        scores = np.full((len(known), found.size // len(targets)), np.nan)
        scores[known] = found.reshape(len(targets), -1)
        return scores

    def prepared(self, vectors: ArrayLike) -> Matrix:
        rows = np.array(vectors, np.float64)
        return unit_rows(rows) if self.request.normalize and len(rows) else rows

    def value(self, scores: Matrix, lists: Sequence[NDArray[np.int64]]) -> float:
        """Sum up a subject, over those of its words that have a score."""
        known = [scores[rows][~np.isnan(scores[rows, 0])] for rows in lists]
        return self.measure.of_list(known) if all(map(len, known)) else math.nan

    def groups_in(self, known: Collection[str]) -> Lists:
        if not self.measure.paired:
            return {name: [x for x in words if x in known] for name, words in self.groups.items()}
        whole = [pair for pair in self.pairs if all(word in known for word in pair)]
        return {name: [pair[at] for pair in whole] for at, name in enumerate(self.groups)}


def vectors_of(embedding: Embedding, words: Collection[str]) -> Vectors:
    known = [word for word in words if why_no_vector(embedding, word) is None]
    return dict(zip(known, rows_of(embedding, known), strict=True))
