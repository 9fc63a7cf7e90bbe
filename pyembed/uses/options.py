"""The options of the models that score each use."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pyembed._checks import one_of, strings, whole_number
from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed._limits import MAX_WINDOW
from pyembed.uses.windows import CHARACTERS

ENCODER = "google-bert/bert-base-uncased"
MULTILINGUAL_ENCODER = "google-bert/bert-base-multilingual-cased"
# Results give a folder as this and its name, which no model on the hub can have. A path is private.
LOCAL = "local:"


@dataclass(kw_only=True)
class EncoderOptions:
    GIVES_VECTORS = False

    encoder: PathLike = ENCODER
    revision: str | None = None
    characters: int = CHARACTERS
    device: str = "auto"
    precision: str = "auto"

    def __post_init__(self) -> None:
        if not isinstance(self.encoder, str | os.PathLike):
            raise InputError("`encoder` must be the name of a model on the hub, or its folder.")
        self.encoder = os.path.expanduser(self.encoder)
        if self.encoder.startswith(LOCAL):
            raise InputError(
                f"The encoder was read from a folder named {self.encoder.removeprefix(LOCAL)!r}, "
                "whose place no result keeps. Set `encoder` to the path of your copy."
            )
        self.characters = whole_number(self.characters, "characters", most=10 * MAX_WINDOW)
        one_of(self.precision, "precision", ("auto", "float32", "bfloat16"))


@dataclass(kw_only=True)
class VectorOptions(EncoderOptions):
    GIVES_VECTORS = True

    layer: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.layer = None if self.layer is None else whole_number(self.layer, "layer")


@dataclass(kw_only=True)
class ContextualOptions(VectorOptions):
    neutral: Sequence[str] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.neutral = _templates(self.neutral)


@dataclass(kw_only=True)
class MaskedOptions(EncoderOptions):
    neutral: Sequence[str] | None = None
    max_pieces: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.neutral = _templates(self.neutral)
        if self.max_pieces is not None:
            self.max_pieces = whole_number(self.max_pieces, "max_pieces", most=8)


@dataclass(kw_only=True)
class CountOptions:
    window: int = 5

    def __post_init__(self) -> None:
        self.window = whole_number(self.window, "window", most=MAX_WINDOW)


def _templates(neutral: Any) -> list[str] | None:
    if neutral is None:
        return None
    sentences = strings(neutral, "neutral")
    if not sentences or any(sentence.count("{}") != 1 for sentence in sentences):
        raise InputError(
            "Each sentence of `neutral` needs one {} for the word, as in 'This is the {}.'."
        )
    return sentences
