"""Matching a user's word lists to a vocabulary, and accounting for the words left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyembed._checks import strings
from pyembed._errors import InputError, counted, quoted, warn
from pyembed._spelling import standard_spelling
from pyembed.vectors.embedding import Embedding
from pyembed.wordlists.patterns import Pooled, Speller, forms_of

Lists = dict[str, list[str]]
Targets = Iterable[str] | Mapping[str, Iterable[str]]

USED_ELSEWHERE = "; used elsewhere"  # ends the reason for a word that only some periods lack
SPELLING_ADVICE = "Check the spelling, or choose commoner words."


class Dropped(NamedTuple):
    word: str
    list: str
    reason: str


def named_targets(targets: Targets, name: str = "targets") -> dict[str, Any]:
    if isinstance(targets, list) and any(isinstance(each, list) for each in targets):
        raise InputError(f"`{name}` holds several word lists. Give each a name.")
    if not isinstance(targets, Mapping):
        return {name: targets}
    if not targets:
        raise InputError(f"`{name}` is empty. Give a word list, or several with names.")
    return {str(key): words for key, words in targets.items()}


def word_list(values: Any, name: str) -> list[str]:
    """A list with a name, as from R's list(women = ...), stands for its words."""
    if isinstance(values, Mapping) and any(isinstance(x, Iterable) for x in values.values()):
        if len(values) > 1:
            raise InputError(
                f"`{name}` must be one word list, but it has several with names "
                f"({quoted(values, 3)}). Give the words alone, or use `groups`."
            )
        (values,) = values.values()
    return strings(values, name)


def spelled_lists(typed: Mapping[str, Any], speller: Speller, groups: Collection[str]) -> Lists:
    """Check each list, and return it in the vocabulary's spelling with no word twice."""
    lists = {}
    for name, values in typed.items():
        items = word_list(values, name)
        words = list(map(speller, items))
        if not words:
            raise InputError(f"The word list `{name}` is empty. Give it at least one word.")
        if isinstance(values, str) and "," in values.strip(","):
            raise InputError(f"`{name}` is one string, {values!r}. Give its words as a list.")
        if repeated := [word for word, count in Counter(words).items() if count > 1]:
            warn(f"The word list `{name}` repeats {quoted(repeated)}. Each word counts once.")
        lists[name] = list(dict.fromkeys(term for item in items for term in speller.terms(item)))
    of_groups = {form for name in groups for form in _forms(lists[name])}
    for name in (name for name in lists if name not in groups):
        if inside := [word for word in _forms(lists[name]) if word in of_groups]:
            raise InputError(
                f"The word list `{name}` shares {quoted(inside)} with a group, to which such a "
                "word is close by construction. Remove it from one of the two."
            )
    for one, other in combinations(groups, 2):
        require_apart(lists, one, other)
    return lists


def _forms(terms: list[str]) -> dict[str, None]:
    return dict.fromkeys(form for term in terms for form in forms_of(term))


def pattern_matches(typed: Mapping[str, Any], speller: Speller) -> list[dict[str, str]]:
    """Say what each item matched, unless that is just the word that was typed."""
    items = dict.fromkeys((name, x) for name, own in typed.items() for x in word_list(own, name))
    return [
        {"list": name, "pattern": item, "word": word}
        for name, item in items
        for word in speller.words([item])
        if speller.knows(word)
        and word.casefold() != standard_spelling(item.strip(), True).casefold()
    ]


def require_apart(lists: Lists, one: str, other: str) -> None:
    theirs = _forms(lists[other])
    if both := [word for word in _forms(lists[one]) if word in theirs]:
        raise InputError(
            f"Both `{one}` and `{other}` hold {quoted(both)}. A word can be on one side only: "
            "remove it from the other."
        )


def usable_lists(
    lists: Lists, why_not: Callable[[str], str | None], speller: Speller, advice: str
) -> tuple[Lists, list[Dropped]]:
    """Leave out each word for which `why_not` gives a reason, and warn of them."""
    kept: Lists = {}
    dropped = []
    for name, words in lists.items():
        reasons = {word: why_not(word) for word in words}
        kept[name] = [word for word in words if reasons[word] is None]
        dropped += [Dropped(word, name, reason) for word, reason in reasons.items() if reason]
        if not kept[name]:
            causes = "; ".join(f"{word!r}: {reasons[word]}" for word in words[:3])
            remedy = speller.misfit(words[0]) or f"{speller.hint(words[0])} {advice}"
            raise InputError(
                f"No word of the list `{name}` is left ({causes}{'; ...' * (len(words) > 3)})."
                f"{remedy}"
            )
    if dropped:
        lost = {name: [x.word for x in dropped if x.list == name] for name in lists}
        names = "; ".join(f"{quoted(words)} from `{name}`" for name, words in lost.items() if words)
        misfit = next(filter(None, (speller.misfit(each.word) for each in dropped)), "")
        warn(
            f"Left out {counted(len(dropped), 'word')}: {names}. The result's `dropped` says "
            f"why.{misfit}"
        )
    return kept, dropped


def why_no_vector(embedding: Embedding, word: str) -> str | None:
    if isinstance(word, Pooled):
        reasons = [why_no_vector(embedding, form) for form in word.forms]
        return reasons[0] if all(reasons) else None
    if word not in embedding:
        return "not in the embedding"
    # HistWords and others store a word that was not trained as a row of zeros.
    return None if embedding[word].any() else "its vector is all zeros"


def pooled_vector(vectors: NDArray[Any], counts: Any) -> NDArray[Any]:
    """Each form weighs as its uses would in the text. Without counts, all weigh the same."""
    return np.asarray(np.average(vectors, 0, counts if np.sum(counts) > 0 else None), vectors.dtype)


def rows_of(embedding: Embedding, terms: Iterable[str]) -> NDArray[np.float32]:
    """The vectors of terms that all have one."""

    def row(term: str) -> NDArray[np.float32]:
        if not isinstance(term, Pooled):
            return embedding[term]
        forms = [form for form in term.forms if why_no_vector(embedding, form) is None]
        counts = (
            0 if embedding.counts is None else [embedding.counts[embedding._find(x)] for x in forms]
        )
        return pooled_vector(embedding[forms], counts)

    return np.array(list(map(row, terms)), np.float32).reshape(-1, embedding.dim)


def lists_in(embedding: Embedding, typed: Mapping[str, Any]) -> tuple[Lists, list[Dropped]]:
    """Return the words of each list that have a vector, and those that do not."""
    speller = Speller([embedding])
    return usable_lists(
        spelled_lists(typed, speller, [name for name in "ab" if name in typed]),
        lambda word: why_no_vector(embedding, word),
        speller,
        SPELLING_ADVICE,
    )


def dropped_table(dropped: list[Dropped]) -> pd.DataFrame:
    return pd.DataFrame(dropped, columns=list(Dropped._fields), dtype=str)
