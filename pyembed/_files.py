"""Opening users' files as text, and writing files whole or not at all."""

from __future__ import annotations

import bz2
import codecs
import errno
import gzip
import io
import lzma
import os
import re
import shutil
import socket
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from pyembed._errors import InputError
from pyembed._unpacking import open_bytes

PathLike = str | os.PathLike[str]

_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_ABANDONED = 600  # seconds since the last write
_SCRATCH = re.compile(r"\.pyembed-([0-9a-f]{8})-([0-9]{1,9})-[0-9a-f]{32}\.partial")
_LONGEST_WORK = 24 * 3600  # seconds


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


@contextmanager
def open_text(
    path: Path, encoding: str, newline: str | None = None, errors: str = "strict"
) -> Iterator[IO[str]]:
    with (
        open_bytes(path) as stream,
        io.TextIOWrapper(stream, codec_name(encoding), errors, newline) as text,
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
    if destination.exists() and not destination.is_file():
        raise InputError(f"{destination} is a device, pipe or socket. Name a file to write.")
    if destination.exists() and not os.access(destination, os.W_OK):
        raise InputError(f"{destination} is read-only. Choose another name.")
    if not destination.parent.is_dir():
        raise InputError(f"The folder {destination.parent} does not exist. Create it first.")
    if not os.access(destination.parent, os.W_OK):
        raise InputError(f"The folder {destination.parent} is read-only. Choose another.")
    return destination


def refuse_other_kind(path: PathLike, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Where any ending will do, a slip of the name must not put a model in place of the texts."""
    if (file := writable(path)).exists() and file.stat().st_size and not is_of_kind(file):
        raise InputError(
            f"{file} exists, and is not {kind}. Choose another name, or delete that file first."
        )


def own_folder(path: PathLike, name: str) -> Path:
    """Make the folder of a store or cache, and clear it of what killed runs left half written."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"`{name}` must be a folder's name, not {path!r}.")
    folder = as_path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder} ({error.strerror}). Choose another `{name}`."
        ) from None
    remove_abandoned(folder.glob(f".{'[0-9a-f]' * 32}.partial"))  # earlier versions' names
    _remove_leftovers(folder)
    return folder


def remove_abandoned(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):  # another run may be at work here
            if file.stat().st_mtime < time.time() - _ABANDONED:
                file.unlink()


@contextmanager
def needing_room(
    place: object, advice: str = "Free some, or choose another folder."
) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise OSError(f"There is no room on the disk for {place}. {advice}") from None


@contextmanager
def staged(path: PathLike) -> Iterator[Path]:
    """Give a name beside `path` that replaces it at the end, so a failure harms no earlier file."""
    destination = Path(os.path.realpath(writable(path)))  # a link stays a link
    with scratch(destination.parent) as partial, needing_room(as_path(path)):
        if destination.exists():  # before the writing, so that a private file is never readable
            partial.touch(0o600)
        yield partial
        with open(partial, "r+b") as written:  # or a power cut could leave a name but no data
            os.fsync(written.fileno())
        with suppress(OSError):  # there may be no earlier file, or no permissions on this disk
            shutil.copymode(destination, partial)
        partial.replace(destination)


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file whole or not at all, compressed if its name says so."""
    opener = _COMPRESSORS.get(as_path(path).suffix.lower(), open)
    with staged(path) as partial, opener(partial, "wb") as stream:
        yield stream


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """Give a free name in `folder`, for a file or a folder that is removed at the end.

    The name tells a later run whether this one was killed, and left it behind.
    """
    _remove_leftovers(folder)
    name = folder / f".pyembed-{_machine()}-{os.getpid()}-{uuid.uuid4().hex}.partial"
    try:
        yield name
    finally:
        _remove(name)


def _remove_leftovers(folder: Path) -> None:
    for path in folder.glob(".pyembed-*.partial"):
        with suppress(OSError):  # another run may be clearing up too
            if (name := _SCRATCH.fullmatch(path.name)) and (
                (name[1] == _machine() and _has_ended(int(name[2])))
                or path.stat().st_mtime < time.time() - _LONGEST_WORK
            ):
                _remove(path)


def _machine() -> str:
    """Containers can share a host's name, but each numbers its own processes."""
    numbering = os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
    return f"{zlib.crc32(f'{socket.gethostname()} {numbering}'.encode()):08x}"


def _has_ended(process: int) -> bool:
    if os.name == "nt":  # where no signal merely asks
        return False
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return True
    return False


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
