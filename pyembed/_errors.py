"""The errors and warnings that a user's input can cause."""

from __future__ import annotations

import contextlib
import difflib
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from types import FrameType


class InputError(ValueError):
    """A file, word list or argument cannot be used. The message says why and what to do."""


class UnknownWordError(InputError, KeyError):
    """A word is not in an embedding's vocabulary."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would wrap the whole sentence in quotes


class DivergenceError(InputError):
    """The learning rate is too high."""


class PyembedWarning(UserWarning):
    """Something was left out, or a result needs care."""


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Hold back this thread's warnings. Python's own way of doing so is not safe on threads."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


@contextmanager
def new_warnings_only(told: set[str]) -> Iterator[None]:
    """Give the warnings at the end, but for those already `told`, and add them to those."""
    try:
        with collected_warnings() as messages:
            yield
    finally:
        for message in messages:
            if message not in told:
                told.add(message)
                warn(message)


def warn(message: str) -> None:
    """Warn at the user's own line, however deep in the package the cause was found."""
    if (held := _collected.get()) is not None:
        held.append(message)
        return
    inner = os.path.dirname(__file__) + os.sep, contextlib.__file__
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(inner):
        frame = frame.f_back
        level += 1
    warnings.warn(message, PyembedWarning, stacklevel=level)


def missing_file(path: Path) -> FileNotFoundError:
    where = "" if path.is_absolute() else f" The working folder is {Path.cwd()}."
    beside = [each.name for each in islice(path.parent.glob("*"), 1000)]
    hint = did_you_mean(path.name, beside) or " Check its spelling and folder."
    return FileNotFoundError(f"{path} does not exist.{hint}{where}")


def diverged(epoch: int, rate: float) -> InputError:
    return DivergenceError(
        f"Training diverged in epoch {epoch + 1}. Lower `learning_rate` from {rate:g}."
    )


def listing(items: Iterable[object], limit: int = 10) -> str:
    """Join `items` with commas, counting those past `limit`."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + rest


def series(items: Iterable[object]) -> str:
    """Join all the `items` as prose does: a, b and c."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def quoted(items: Iterable[object], limit: int = 10) -> str:
    return listing(map(repr, items), limit)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def did_you_mean(word: str, known: Sequence[str]) -> str:
    """Return a sentence offering close spellings, with a leading space, or nothing."""
    folded = word.casefold()
    other_case = [candidate for candidate in known if candidate.casefold() == folded]
    # Some published vectors add the part of speech, as in nurse_NOUN, or a path, as in /c/en/nurse.
    tagged = [x for x in known if x.startswith(f"{word}_") and x[len(word) + 1 :].isupper()]
    tagged += sorted(
        (x for x in known if x.startswith("/") and x.endswith(f"/{word}")),
        key=lambda x: "/en/" not in x,
    )[:5]
    close = dict.fromkeys(
        other_case + tagged + difflib.get_close_matches(folded, known, n=3, cutoff=0.7)
    )
    return f" Did you mean {quoted(close)}?" if close else ""
