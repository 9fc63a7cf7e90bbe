"""Reading saved classifiers and language models."""

from __future__ import annotations

from typing import Any

from pyembed._archive import open_archive
from pyembed._extras import require
from pyembed._files import PathLike
from pyembed.tasks.classifier import Classifier
from pyembed.tasks.language_model import LanguageModel

KINDS: dict[str, type[Classifier | LanguageModel]] = {
    "classifier": Classifier,
    "language model": LanguageModel,
}


def read_model(path: PathLike) -> Any:
    """Read the file that a `Classifier` or a `LanguageModel` saved."""
    require("torch")
    with open_archive(path, *KINDS) as (kind, parts):
        return KINDS[kind]._from_parts(parts)
