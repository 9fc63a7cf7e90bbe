"""One piece of work that any thread or machine can do, with the same result."""

from __future__ import annotations

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pyembed._errors import collected_warnings
from pyembed._parallel import Advance
from pyembed.corpus.corpus import Corpus


class Work(Protocol):
    """It can be pickled, and holds no corpus."""

    @property
    def n_tokens(self) -> int:
        """The sum of what it reports to `advance`."""

    def __call__(self, corpus: Corpus, advance: Advance) -> Any:
        """Return lists, dicts, strings, numbers and arrays."""


class Job(Work, Protocol):
    """Work that is worth a forecast and a place in the cache."""

    @property
    def device(self) -> str:
        """Any but "cpu" trains many jobs at once."""

    def identity(self) -> Any:
        """Return everything but the corpus and the code that the result depends on."""

    def cost(self, on_disk: bool) -> tuple[float, float]:
        """Return its rough seconds and bytes."""


class Outcome(NamedTuple):
    result: Any
    warnings: list[str]


def outcome_of(job: Work, corpus: Corpus, advance: Advance) -> Outcome:
    """Warnings travel with the result, or a cache or a cluster would swallow them."""
    with collected_warnings() as warnings:
        return Outcome(job(corpus, advance), warnings)


# What a fit's result can depend on. Its documents and seed are in the key themselves.
TRAINING_CODE = (
    "_device.py",
    "corpus/ranges.py",
    "corpus/vocabulary.py",
    "corpus/weights.py",
    "counts/*.py",
    "kernels/*.py",
    "models/**/*.py",
    "neural/**/*.py",
    "study/fit.py",
    "study/model.py",
    "study/sample.py",
    "tasks/language*.py",
    "vectors/embedding.py",
    "vectors/subwords.py",
)


@cache
def code_version(patterns: tuple[str, ...] = ("**/*.py",)) -> str:
    """A checksum of some source. Unlike a number, it cannot be left as it was by mistake."""
    package = Path(__file__).parents[2]
    files = sorted((x for pattern in patterns for x in package.glob(pattern)), key=Path.as_posix)
    return hashlib.sha256("".join(x.read_text("utf-8") for x in files).encode()).hexdigest()
