"""Opening users' files, compressed or not, and writing files whole or not at all."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from pyembed._errors import InputError, quoted

PathLike = str | os.PathLike[str]

_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SIGNATURES: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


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
    """Open a file, or `archive.zip/member`. Its first bytes tell whether it is compressed."""
    in_zip = not path.exists() and path.parent.suffix.lower() == ".zip" and path.parent.is_file()
    if not (path.exists() or in_zip):
        raise missing_file(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name one file in it.")
    with open(path.parent if in_zip else path, "rb") as raw:
        try:
            with _unpacked(raw, path, in_zip) as stream:
                yield stream
        except (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"{path} is damaged or incomplete ({error}). Copy or download it again."
            ) from None


def _unpacked(raw: io.BufferedReader, path: Path, in_zip: bool) -> IO[bytes]:
    start = raw.peek(16)
    for signature, opener in _SIGNATURES.items():
        if re.match(signature, start):
            return cast(IO[bytes], opener(raw))
    if not (in_zip or start.startswith(b"PK\3\4")):
        return raw
    archive = zipfile.ZipFile(raw)
    members = {
        PurePosixPath(member.filename).name: member
        for member in archive.infolist()
        if not (member.is_dir() or PurePosixPath(member.filename).name.startswith("."))
    }
    name = path.name if in_zip else next(iter(members), "")
    if name not in members or (not in_zip and len(members) > 1):
        file = path.parent if in_zip else path
        raise InputError(
            f"{file} is a zip archive of {quoted(members)}. "
            f"Name one of them, as in {file / next(iter(members), 'name')}."
        )
    try:
        return archive.open(members[name])
    except RuntimeError as error:  # a password, or a rare method of compression
        raise InputError(f"{path} cannot be unpacked here ({error}). Unzip it first.") from None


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
def staged(path: PathLike) -> Iterator[Path]:
    """Give a name beside `path` that replaces it at the end, so a failure harms no earlier file."""
    destination = writable(path)
    partial = destination.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        with open(partial, "r+b") as written:  # or a power cut could leave the name but no data
            os.fsync(written.fileno())
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file whole or not at all, compressed if its name says so."""
    opener = _COMPRESSORS.get(as_path(path).suffix.lower(), open)
    with staged(path) as partial, opener(partial, "wb") as stream:
        yield stream
