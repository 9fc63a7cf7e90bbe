"""Writing a store.

The manifest is replaced last and names the files that count, so a write that is killed at any
moment leaves the earlier store whole.
"""

from __future__ import annotations

import json
import os
import uuid
import zlib
from array import array
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pyembed._errors import InputError, quoted
from pyembed._files import PathLike, needing_room, own_folder, remove_abandoned, replacing
from pyembed._parallel import progress_bar
from pyembed.corpus import index
from pyembed.corpus.base import CorpusBase, blocks_of, replaced
from pyembed.corpus.parts import spans_of
from pyembed.corpus.store import (
    CHECKED_BYTES,
    VERSION,
    Store,
    content_digest,
    is_store,
    read_manifest,
)
from pyembed.reading.store_files import MANIFEST, OWN_FILE, TOKENS, is_of_store


class StoreWriter:
    """The files of a new store that grow as the documents come."""

    def __init__(self, folder: Path, name: str, files: ExitStack) -> None:
        self.folder, self._name, self._n_bytes = folder, name, array("q")
        self.tokens, self.spans, self._text, self._directory, self._uses = (
            files.enter_context(open(folder / f"{name}.{kind}", "w+b"))  # noqa: SIM115
            for kind in (TOKENS, "spans", "originals", "directory", "uses")
        )

    def add_text(self, text: str) -> None:
        self._n_bytes.append(self._text.write(text.encode()))

    def finish(self, corpus: CorpusBase, progress: bool) -> dict[str, Any]:
        """Write the tables and the index, and return the manifest."""
        last = corpus.years if corpus.last_years is None else corpus.last_years
        documents = {"n_tokens": np.diff(corpus.offsets), "year": corpus.years, "last_year": last}
        if corpus.days is not None:
            documents["day"] = corpus.days
        if corpus.weights is not None:
            documents["weight"] = corpus.weights
        if self._n_bytes:
            documents["n_bytes"] = np.array(self._n_bytes, np.int64)
        tables = {
            "words": {"word": pa.array(corpus.words, pa.large_string())},
            "documents": documents,
            "metadata": {str(label): _column(x) for label, x in corpus.metadata.items()},
        }
        checksums: dict[str, Any] = {}
        for kind, columns in tables.items():
            with replacing(file := self.folder / f"{self._name}.{kind}") as stream:
                pq.write_table(pa.table(columns), stream)
            checksums[kind] = zlib.crc32(file.read_bytes())
        checksums |= {"originals": _checksums(self._text), "spans": _checksums(self.spans)}
        index.write_index(corpus.ids, len(corpus.words), self._directory, self._uses, progress)
        checksums["directory"] = _checksums(self._directory)
        for stream in (self.tokens, self.spans, self._text, self._directory, self._uses):
            stream.flush()
            os.fsync(stream.fileno())
        return {
            "version": VERSION,
            "name": self._name,
            "digest": content_digest(corpus.words, blocks_of(corpus), corpus.offsets),
            "rules": corpus.rules and corpus.rules.json(),
            "cluster": corpus.cluster,
            "spans_in_characters": corpus.originals is None or corpus.originals.in_characters,
            "segment": index.SEGMENT,
            "checksums": checksums,
        }


def _checksums(stream: IO[bytes]) -> list[int]:
    stream.seek(0)
    return list(map(zlib.crc32, iter(lambda: stream.read(CHECKED_BYTES), b"")))


def stored(
    path: PathLike, source: str, fill: Callable[[StoreWriter], CorpusBase], progress: bool
) -> Store:
    """Return the store if it was made from `source`, or else have `fill` write it anew."""
    folder = own_folder(path, "store")
    others = [x.name for x in folder.iterdir() if not (is_of_store(x) or x.name.startswith("."))]
    if others and not is_store(folder):
        raise InputError(f"{folder} holds {quoted(others, 3)}. Set `store` to a new folder.")
    name, earlier = uuid.uuid4().hex, _current_name(folder)
    _remove_abandoned(folder, earlier)
    if (ready := _made_from(folder, source)) is not None:
        return ready
    try:
        with needing_room(f"the store {folder}"), ExitStack() as files:
            writer = StoreWriter(folder, name, files)
            manifest = writer.finish(fill(writer), progress)
        # Jobs that start together on a cluster all read the same texts, and the first one wins.
        if (ready := _made_from(folder, source)) is None:
            os.utime(folder / f"{name}.{TOKENS}")  # fails if another run took it for abandoned
            with replacing(folder / MANIFEST) as stream:
                stream.write(json.dumps({**manifest, "source": source}, indent=1).encode())
    finally:
        current = _current_name(folder)
        _remove_abandoned(folder, current)
        for file in (x for x in _files(folder) if x.stem in {name, earlier} - {current}):
            with suppress(OSError):  # Windows keeps a file that is mapped
                file.unlink()
    return ready or Store(folder)


def copy_into(writer: StoreWriter, corpus: CorpusBase, progress: bool) -> CorpusBase:
    """Number the words as if its documents alone had been read. A subset has its source's."""
    new_ids = np.full(len(corpus.words), -1, np.int32)
    words: list[str] = []
    for block in blocks_of(corpus):
        unseen = pd.unique(block[new_ids[block] < 0])
        new_ids[unseen] = len(words) + np.arange(len(unseen))
        words += (corpus.words[word] for word in unseen.tolist())
        writer.tokens.write(new_ids[block].data)
    if (originals := corpus.originals) is not None:
        with progress_bar("Saving", "documents", progress, items=range(len(corpus))) as bar:
            for row in bar:
                writer.add_text(originals.texts[row])
                if originals.spans is not None:
                    writer.spans.write(spans_of(corpus, row).tobytes())
    ids = np.memmap(writer.tokens, np.int32, "r") if words else np.zeros(0, np.int32)
    return replaced(corpus, words=tuple(words), ids=ids)


def _remove_abandoned(folder: Path, current: str | None) -> None:
    """A run that is still at work may not have written to all of its files for long."""
    others = [x for x in _files(folder) if x.stem != current]
    remove_abandoned(x for x in others if x.suffix == f".{TOKENS}")
    remove_abandoned(x for x in others if not x.with_suffix(f".{TOKENS}").exists())


def _files(folder: Path) -> list[Path]:
    return [file for file in folder.iterdir() if OWN_FILE.fullmatch(file.name)]


def _current_name(folder: Path) -> str | None:
    try:
        return str(read_manifest(folder)["name"])
    except InputError:
        raise  # a later version's store is not ours to replace
    except (FileNotFoundError, LookupError, TypeError, ValueError):
        return None


def _made_from(folder: Path, source: str) -> Store | None:
    with suppress(InputError):
        if (store := Store(folder)).source == source:
            store.variables()  # fails if they are damaged
            return store
    return None


def _column(values: pd.Series[Any]) -> Any:
    """Parquet has one plain type to a column, so lists and mixed values are kept as text."""
    if isinstance(values.dtype, pd.CategoricalDtype):  # it may name what a subset removed
        values = values.cat.remove_unused_categories()
    with suppress(pa.ArrowException, OverflowError):
        if not pa.types.is_nested((column := pa.array(values)).type):
            return column
    return pa.array(values.map(str, na_action="ignore"), pa.large_string())
