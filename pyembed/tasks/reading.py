"""New texts in a trained model's own numbering."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed.corpus.convert import as_corpus
from pyembed.corpus.corpus import Corpus
from pyembed.tokenising.language import Rules

UNKNOWN = 1  # id 0 is a classifier's padding and a language model's end of a text


def rules_of(corpus: Corpus) -> dict[str, str]:
    """For a model's settings, so that it cuts new texts as its own were cut."""
    return {"rules": corpus.rules.json()} if corpus.rules and corpus.rules != Rules() else {}


class Lexicon:
    """A model's words. The first two are its own marks."""

    def __init__(self, words: Sequence[str], rules: str | None = None) -> None:
        self.words, self._rules = list(words), rules

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: id for id, word in enumerate(self.words) if word}

    @cached_property
    def _lowercase(self) -> bool:
        return all(word == word.lower() for word in self.words)

    def corpus(self, texts: Any, progress: bool) -> Corpus:
        """Tokenise as the training texts were. Without rules, a model's words tell its case."""
        if isinstance(texts, Corpus):
            return as_corpus(texts, progress=progress)
        listed = [texts] if isinstance(texts, str) else texts
        if self._rules is None:
            return as_corpus(listed, lowercase=self._lowercase, progress=progress)
        rules: Any = Rules.from_json(self._rules)
        if (own := rules.tokeniser) is not None:
            raise InputError(
                f"The model's texts were split by your function {own}. Give it a corpus that "
                "`as_corpus` has made with the same `tokeniser`."
            )
        return as_corpus(listed, language=rules, progress=progress)

    def renumbering(self, corpus: Corpus) -> NDArray[np.int32]:
        words = (word.lower() if self._lowercase else word for word in corpus.words)
        return np.array([self._ids.get(word, UNKNOWN) for word in words], np.int32)
