"""Finished jobs in a folder, a file each, so that a study goes on where it stopped."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pyembed._archive import open_archive, write_archive
from pyembed._errors import InputError
from pyembed._files import PathLike, own_folder
from pyembed.corpus.corpus import Corpus
from pyembed.study.backends.job import TRAINING_CODE, Job, Outcome, code_version
from pyembed.vectors.embedding import Embedding

_KIND = "fit"


class Cache:
    def __init__(self, folder: PathLike) -> None:
        self.folder = own_folder(folder, "cache")
        self.damaged: list[str] = []
        self._embeddings: dict[Embedding, bytes] = {}  # many jobs may share a large one

    def file_of(self, job: Job, corpus: Corpus) -> Path:
        key = self._digest([code_version(TRAINING_CODE), corpus.digest, job.identity()])
        return self.folder / f"{key.hex()[:40]}.fit"

    def get(self, file: Path) -> Outcome | None:
        if not file.exists():
            return None
        with suppress(FileNotFoundError, InputError), open_archive(file, _KIND) as (_, parts):
            if parts["file"] == file.name:
                return Outcome(parts["result"], parts["warnings"])
        self.damaged.append(file.name)
        return None

    def put(self, file: Path, outcome: Outcome) -> None:
        write_archive(file, _KIND, {"file": file.name, **outcome._asdict()})

    def _digest(self, value: Any) -> bytes:
        """Any other kind of value is an error, so that nothing can be left out of a key."""
        if isinstance(value, Embedding):
            if value not in self._embeddings:
                used = value.words, value.vectors, value.context_vectors
                self._embeddings[value] = self._digest([*used, value.settings.get("vectors")])
            return self._embeddings[value]
        digest = hashlib.sha256(type(value).__name__.encode())
        if isinstance(value, np.ndarray):
            digest.update(f"{value.dtype.str}{value.shape}".encode())
            digest.update(value.tobytes())
        elif value is None or isinstance(value, str | int | float):
            digest.update(ascii(value).encode())
        elif is_dataclass(value):
            digest.update(
                self._digest([getattr(value, x.name) for x in fields(value) if x.compare])
            )
        elif isinstance(value, list | tuple | dict):
            parts = value.items() if isinstance(value, dict) else value
            digest.update(b"".join(map(self._digest, parts)))
        else:
            raise TypeError(f"A cache key cannot hold {type(value).__name__}.")
        return digest.digest()


def clear_cache(folder: Path) -> None:
    """Remove its fits, and the folder if nothing else is in it."""
    for file in folder.glob("*.fit"):
        file.unlink()
    with suppress(OSError):
        folder.rmdir()
