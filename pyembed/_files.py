"""Opening users' files, compressed or not, and writing files whole or not at all."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import os
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pyembed._errors import InputError

PathLike = str | os.PathLike[str]

_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"`path` must be a file's name, not {type(path).__name__}.")
    return Path(path).expanduser()


def format_suffix(path: Path) -> str:
    """The ending that tells the format: `.csv` for `Speeches.CSV.gz`."""
    inner = path.with_suffix("") if path.suffix.lower() in _COMPRESSORS else path
    return inner.suffix.lower()


def codec_name(encoding: str) -> str:
    """Check `encoding`, and let UTF-8 start with a byte-order mark."""
    try:
        name = codecs.lookup(encoding).name
        "".encode(name)  # refuses codecs such as base64, which are not text encodings
    except (LookupError, TypeError):
        raise InputError(
            f"`encoding` {encoding!r} is not known. Common ones are utf-8, cp1252 and utf-16."
        ) from None
    return "utf-8-sig" if name == "utf-8" else name


def undecodable(place: str, encoding: str, error: UnicodeError) -> InputError:
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" (near {error.object[max(error.start - 20, 0) : error.end + 20]!r})"
    return InputError(
        f"{place} is not valid {encoding.upper()}{near}. Set `encoding` to the one it was saved "
        "in, such as cp1252 (Windows), latin-1 or utf-16."
    )


def missing_file(path: Path) -> FileNotFoundError:
    where = "" if path.is_absolute() else f" The working folder is {Path.cwd()}."
    return FileNotFoundError(f"{path} does not exist. Check its spelling and folder.{where}")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    if not path.exists():
        raise missing_file(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name one file in it.")
    with _COMPRESSORS.get(path.suffix.lower(), open)(path, "rb") as stream:
        try:
            yield stream
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise InputError(
                f"{path} is damaged or incomplete ({error}). Copy or download it again."
            ) from None


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[IO[str]]:
    with (
        open_bytes(path) as stream,
        io.TextIOWrapper(stream, codec_name(encoding), newline=newline) as text,
    ):
        try:
            yield text
        except UnicodeError as error:
            raise undecodable(str(path), encoding, error) from None


def writable(path: PathLike) -> Path:
    """Check a destination, so that long work need not end in an error."""
    destination = as_path(path)
    if destination.is_dir():
        raise InputError(f"{destination} is a folder. Name a file to write.")
    if not destination.parent.is_dir():
        raise InputError(f"The folder {destination.parent} does not exist. Create it first.")
    if not os.access(destination.parent, os.W_OK):
        raise InputError(f"The folder {destination.parent} is read-only. Choose another.")
    return destination


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write beside `path` and rename at the end, so that a failure harms no earlier file."""
    destination = writable(path)
    partial = destination.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with _COMPRESSORS.get(destination.suffix.lower(), open)(partial, "wb") as stream:
            yield stream
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)
