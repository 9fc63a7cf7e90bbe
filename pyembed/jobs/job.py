"""One piece of work that any thread or machine can do, with the same result."""

from __future__ import annotations

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pyembed._errors import collected_warnings
from pyembed._parallel import Advance
from pyembed.text.corpus import Corpus


class Job(Protocol):
    """It can be pickled, and holds no corpus."""

    @property
    def n_tokens(self) -> int:
        """The sum of what it reports to `advance`."""

    def identity(self) -> Any:
        """Return everything but the corpus and the code that the result depends on."""

    def cost(self, on_disk: bool) -> tuple[float, float]:
        """Return its rough seconds and bytes."""

    def __call__(self, corpus: Corpus, advance: Advance) -> Any:
        """Return lists, dicts, strings, numbers and arrays."""


class Outcome(NamedTuple):
    result: Any
    warnings: list[str]


def outcome_of(job: Job, corpus: Corpus, advance: Advance) -> Outcome:
    """Warnings travel with the result, or a cache or a cluster would swallow them."""
    with collected_warnings() as warnings:
        return Outcome(job(corpus, advance), warnings)


@cache
def code_version() -> str:
    """A checksum of the source. Unlike a number, it cannot be left as it was by mistake."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256("".join(x.read_text("utf-8") for x in files).encode()).hexdigest()
