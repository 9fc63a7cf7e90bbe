"""A corpus in a folder, with its tokens mapped into memory. docs/storage.md has the format."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pyembed._errors import InputError
from pyembed._parallel import progress_bar
from pyembed.corpus.index import looked_up
from pyembed.corpus.originals import Originals, StoredTexts
from pyembed.reading.columns import exact_numbers
from pyembed.reading.store_files import MANIFEST, OWN_FILE, TOKENS, is_of_store
from pyembed.tokenising.language import Rules

VERSION = 3

TOKENS_AT_ONCE = 2**24  # so that Ctrl-C is noticed
CHECKED_BYTES = 2**20


def is_store(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() or (folder.is_dir() and any(folder.glob(f"*.{TOKENS}")))


def id_blocks(ids: NDArray[np.int32]) -> Iterator[NDArray[np.int32]]:
    return (ids[first : first + TOKENS_AT_ONCE] for first in range(0, len(ids), TOKENS_AT_ONCE))


def are_below(ids: NDArray[np.int32], n_words: int) -> bool:
    return ids.ndim == 1 and (not len(ids) or bool(ids.view(np.uint32).max() < n_words))


def content_digest(
    words: tuple[str, ...],
    blocks: Iterable[NDArray[np.int32]],
    offsets: NDArray[np.int64],
    shown: bool = False,
) -> str | None:
    """Return a checksum of the text, or None if an id is that of no word."""
    digest = hashlib.sha256(json.dumps(words).encode())
    digest.update(offsets.data)
    with progress_bar("Checking", "tokens", shown, int(offsets[-1])) as bar:
        for block in blocks:
            if not are_below(block, len(words)):
                return None
            digest.update(block.data)
            bar.update(len(block))
    return digest.hexdigest()


class _CheckedFile:
    """A mapped file, of which each megabyte is checked when it is first read."""

    def __init__(self, store: Store, kind: str, row: Any) -> None:
        self._store, self._kind, self._row = store, kind, np.dtype(row)
        self._unchecked = dict(enumerate(store.manifest["checksums"][kind]))
        self._bytes: NDArray[np.uint8] = np.zeros(0, np.uint8)
        if self._unchecked:
            self._bytes = np.asarray(np.memmap(store.file(kind), np.uint8, "r"))

    def __len__(self) -> int:
        return len(self._bytes) // int(self._row.itemsize)

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        first, end = (int(x) * self._row.itemsize for x in (rows.start, rows.stop))
        for block in range(first // CHECKED_BYTES, -(-end // CHECKED_BYTES)):
            if (checksum := self._unchecked.get(block)) is not None:
                content = self._bytes[block * CHECKED_BYTES : (block + 1) * CHECKED_BYTES]
                if zlib.crc32(content.data) != checksum:
                    what = "index has" if self._kind == "directory" else "original texts have"
                    raise self._store.damaged(f"its {what} changed")
                self._unchecked.pop(block, None)  # another thread may have checked it meanwhile
        return np.frombuffer(self._bytes[first:end], self._row)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self._store, "spans" if self._kind == "spans" else "text")


class Store:
    """Opening one reads no token. They are checked once, before a kernel first gets them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        try:
            self.manifest = manifest = read_manifest(folder)
            self.digest, self.source = str(manifest["digest"]), manifest["source"]
            self.words = tuple(self._table("words")["word"].to_pylist())
            documents = self._table("documents")
            lengths = documents["n_tokens"].to_numpy()
            self.offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
            self.unchecked_ids = np.asarray(np.memmap(self.file(TOKENS), "<i4", "r"))
            if len(self.unchecked_ids) != self.offsets[-1] or lengths.min() < 0:
                raise ValueError("its tokens are not all there")
            # Version 1 has none of the following.
            self.rules = Rules.from_json(manifest["rules"]) if manifest.get("rules") else None
            self.originals = (
                self._originals(documents) if "n_bytes" in documents.schema.names else None
            )
            self._index = self._mapped_index() if "segment" in manifest else None  # from version 3
        except InputError:
            raise
        except (LookupError, OSError, TypeError, ValueError) as error:
            raise self.damaged(error) from None
        self._is_checked = False

    def checked_ids(self, progress: bool = False) -> NDArray[np.int32]:
        if not self._is_checked:
            blocks = id_blocks(self.unchecked_ids)
            if content_digest(self.words, blocks, self.offsets, progress) != self.digest:
                raise self.damaged("its tokens have changed")
            self._is_checked = True
        return self.unchecked_ids

    def positions_of(self, words: NDArray[np.int64], most: int) -> NDArray[np.int64] | None:
        """Where distinct words stand, unless they have over `most` uses or there is no index."""
        if self._index is None:
            return None
        try:
            directory, uses = self._index
            bounds = directory[0 : len(directory)].reshape(-1, len(self.words) + 1)
            if (bounds[:, words + 1] - bounds[:, words]).sum(dtype=np.int64) > most:
                return None
            return looked_up(self.checked_ids(), bounds, uses, self.manifest["segment"], words)
        except InputError:
            raise
        except (LookupError, OSError, TypeError, ValueError):
            raise self.damaged("its index has changed") from None

    def _mapped_index(self) -> tuple[_CheckedFile, NDArray[np.uint32]]:
        uses = np.asarray(np.memmap(self.file("uses"), "<u4", "r"))
        return _CheckedFile(self, "directory", "<u4"), uses

    def variables(self) -> dict[str, Any]:
        """The fields of its corpus that say something of each document."""
        try:
            documents = self._table("documents")
            first, last = (documents[name].to_numpy() for name in ("year", "last_year"))
            days, weights = (
                documents[name].to_numpy() if name in documents.schema.names else None
                for name in ("day", "weight")
            )
            metadata = self._table("metadata").to_pandas(integer_object_nulls=True)
        except (LookupError, OSError, ValueError) as error:
            raise self.damaged(error) from None
        return {
            "years": first,
            "last_years": last,
            "metadata": exact_numbers(metadata).reindex(range(len(first))),
            "days": days,
            "weights": weights,
            "cluster": self.manifest.get("cluster"),
            "rules": self.rules,
            "originals": self.originals,
        }

    def damaged(self, cause: object) -> InputError:
        return InputError(
            f"The store {self.folder} is damaged or unfinished ({cause}). Delete the folder, and "
            "read the texts into it again."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return reopened, (str(self.folder), self.digest)

    def file(self, kind: str) -> Path:
        name = f"{self.manifest['name']}.{kind}"
        if not OWN_FILE.fullmatch(name):
            raise ValueError(f"it names the file {name!r}")
        return self.folder / name

    def _table(self, kind: str) -> Any:
        content = self.file(kind).read_bytes()
        if zlib.crc32(content) != self.manifest["checksums"][kind]:
            raise ValueError(f"its {kind} have changed")
        return pq.ParquetFile(pa.BufferReader(content)).read()

    def _originals(self, documents: Any) -> Originals:
        edges = np.concatenate([[0], np.cumsum(documents["n_bytes"].to_numpy(), dtype=np.int64)])
        self.text, self.spans = (
            _CheckedFile(self, "originals", "u1"),
            _CheckedFile(self, "spans", "2<i4"),
        )
        if len(self.text) != edges[-1] or len(self.spans) not in (0, self.offsets[-1]):
            raise ValueError("its original texts are not all there")
        texts = StoredTexts(self, np.column_stack([edges[:-1], edges[1:]]))
        spans = self.spans if len(self.spans) else None
        return Originals(texts, spans, bool(self.manifest["spans_in_characters"]))


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    if manifest["version"] > VERSION:
        raise InputError(
            f"{folder} has format version {manifest['version']}, from a later pyembed. Update the "
            "package."
        )
    return manifest


def reopened(folder: str, digest: str) -> Store:
    """Open the store that R or another process knows by its path, unless it has changed since."""
    if not is_store(Path(folder)):
        raise InputError(f"The store {folder} is gone. Open it where it is now with `read_corpus`.")
    files = sorted(filter(is_of_store, Path(folder).iterdir()))
    store = _last_opened(folder, *((x.name, x.stat().st_mtime_ns) for x in files))
    if store.digest != digest:
        raise InputError(f"The store {folder} now holds other texts. Open it with `read_corpus`.")
    return store


@lru_cache(maxsize=1)
def _last_opened(folder: str, *state: object) -> Store:
    return Store(Path(folder))
