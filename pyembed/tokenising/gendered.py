"""The words for women and men in each language, which no preprocessing may merge or remove."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Gendered(NamedTuple):
    lemmas: dict[str, str]  # of each form; a pronoun is its own
    pronouns: frozenset[str]
    words: frozenset[str]


@cache
def gendered_words(language: str | None) -> Gendered:
    """They are empty for a language that has no list."""
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    own = lists.get("no" if language in ("nb", "nn") else language or "", {})
    pronouns, nouns, ambiguous = (
        own.get(x, "").split() for x in ("pronouns", "nouns", "ambiguous")
    )
    lemmas = {form: x.partition("/")[0] for x in pronouns + nouns for form in x.split("/")}
    return Gendered(lemmas, frozenset(pronouns), frozenset([*lemmas, *ambiguous]))
