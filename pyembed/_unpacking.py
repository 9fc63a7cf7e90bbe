"""The bytes of a file, which may be compressed or lie in a zip or tar archive."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pyembed._errors import InputError, missing_file, quoted
from pyembed._limits import ALWAYS_UNPACKED, MAX_PACKING


def _open_zstandard(stream: Any) -> Any:
    from pyzstd import DParameter, ZstdFile

    # Reddit's dumps need the largest window, of 2 GiB.
    return ZstdFile(stream, level_or_option={DParameter.windowLogMax: 31})


_SIGNATURES: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": _open_zstandard,
}
_TAR_ENDINGS = ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz"
_ZIP = b"PK\3\4"
DAMAGE = EOFError, OSError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error

_held: ContextVar[dict[Path, zipfile.ZipFile | _Tar] | None] = ContextVar("held", default=None)


class _Tar:
    """A tar archive, with as much of a ZipFile's interface as is used here."""

    def __init__(self, file: Path) -> None:
        # A compressed one can be read only from its start, so it is unpacked once.
        self._content: IO[bytes] = open(file, "rb")  # noqa: SIM115
        weakref.finalize(self, self._content.close)
        if file.suffix.lower() != ".tar":
            self._content = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._content.close)
            with open_bytes(file, unzip=False) as stream:
                shutil.copyfileobj(stream, self._content)
            self._content.seek(0)
        try:
            self._tar = tarfile.TarFile(fileobj=self._content)
            members = [x for x in self._tar.getmembers() if not x.isdir()]
        except (*DAMAGE, ValueError) as error:
            raise _damaged(file, error) from None
        if sum(member.size for member in members) > _most_unpacked(file.stat().st_size):
            raise _too_packed(file)
        self.NameToInfo = {PurePosixPath(x.name).as_posix().lstrip("/"): x for x in members}

    def namelist(self) -> list[str]:
        return list(self.NameToInfo)

    def open(self, name: str) -> IO[bytes]:
        if not self.NameToInfo[name].isfile() or not (
            stream := self._tar.extractfile(self.NameToInfo[name])
        ):
            raise ValueError("it is a link or a device")
        return stream


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *_TAR_ENDINGS)) and path.is_file()


def _is_tar(file: Path) -> bool:
    return file.name.lower().endswith(_TAR_ENDINGS)


def exists(path: Path) -> bool:
    """Whether there is such a file, on disk or in an archive."""
    archive = next(filter(is_archive, path.parents), None)
    if archive is None:
        return path.is_file()
    return path.relative_to(archive).as_posix() in _archive(archive).NameToInfo


def on_disk(path: Path) -> Path:
    """Return `path`, or the archive or workbook that it names a part of."""
    found = next((each for each in (path, *path.parents) if each.exists()), None)
    if found is None or (found != path and not (_is_tar(found) or zipfile.is_zipfile(found))):
        raise missing_file(path)
    return found


def is_hidden(name: PurePosixPath | Path) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)


@contextmanager
def holding_archives() -> Iterator[None]:
    """Keep the last archive open, or its list would be read again for each of its files."""
    token = _held.set({})
    try:
        yield
    finally:
        _held.reset(token)


def _archive(file: Path) -> zipfile.ZipFile | _Tar:
    if (held := _held.get()) is None:
        held = {}
    if file not in held:
        held.clear()
        held[file] = _Tar(file) if _is_tar(file) else open_zip(file)
    return held[file]


def open_zip(file: Path, content: io.BytesIO | None = None) -> zipfile.ZipFile:
    """`content` is the file's, if it has been read already."""
    size = file.stat().st_size if content is None else len(content.getbuffer())
    try:
        archive = zipfile.ZipFile(content or file)
    except (*DAMAGE, NotImplementedError, ValueError) as error:
        raise _damaged(file, error) from None
    if sum(member.file_size for member in archive.infolist()) > _most_unpacked(size):
        archive.close()
        raise _too_packed(file)
    return archive


def names_in(file: Path) -> list[str]:
    """List the files of an archive."""
    return [name for name in _archive(file).namelist() if not name.endswith("/")]


@contextmanager
def open_bytes(path: Path, unzip: bool = True) -> Iterator[IO[bytes]]:
    """Open a file, or `archive.zip/member`. Its first bytes tell whether it is compressed."""
    with _opened(path, unzip) as (stream, _):
        yield stream


@contextmanager
def for_library(path: Path, kind: str, unzip: bool = True) -> Iterator[io.BytesIO]:
    """Give the whole file to a library, which has many kinds of error of its own."""
    with open_bytes(path, unzip) as stream:
        content = io.BytesIO(stream.read())
    try:
        yield content
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{path} cannot be read as {kind} ({error}). Save it again, without a password."
        ) from None


def most_bytes(path: Path) -> float:
    """The most that `open_bytes` can give, which is what a header may promise."""
    with _opened(path, True) as (_, size):
        return size


@contextmanager
def _opened(path: Path, unzip: bool) -> Iterator[tuple[IO[bytes], float]]:
    file = on_disk(path)
    if file.is_dir():
        raise InputError(f"{path} is a folder. Name one file in it.")
    with open(file, "rb") as raw, ExitStack() as stack:
        stream: Any = raw
        size = packed = file.stat().st_size if file.is_file() else float("inf")  # or a pipe
        try:
            if file != path or (unzip and (_is_tar(file) or raw.peek(4).startswith(_ZIP))):
                stream, size = _member(file, path)
                stack.enter_context(stream)
            start = stream.peek(16)
            for signature, opener in _SIGNATURES.items():
                if re.match(signature, start):
                    size = _most_unpacked(packed)
                    stream = io.BufferedReader(_Bounded(opener(stream), size, path), 2**16)
            yield stream, size
        except DAMAGE as error:
            raise _damaged(path, error) from None


def _member(file: Path, path: Path) -> tuple[IO[bytes], int]:
    archive, asked = _archive(file), path.relative_to(file).as_posix()
    found = [asked]
    if asked not in archive.NameToInfo:
        names = [name for name in names_in(file) if not is_hidden(PurePosixPath(name))]
        found = [name for name in names if file == path or PurePosixPath(name).name == asked]
        # Published vectors come with notes, and often in two formats.
        models = [name for name in found if name in ("model.bin", "model.txt")]
        found = models[:1] if file == path and "meta.json" in found and models else found
        if len(found) != 1:
            raise InputError(
                f"{file} is {'a tar' if _is_tar(file) else 'a zip'} archive of {quoted(names)}. "
                f"Name one of them, as in {file / next(iter(found or names), 'name')}."
            )
    try:
        member = archive.NameToInfo[found[0]]
        size = member.size if isinstance(member, tarfile.TarInfo) else member.file_size
        return archive.open(found[0]), size
    except (RuntimeError, ValueError) as error:  # a password, or a rare method of compression
        raise InputError(f"{path} cannot be unpacked here ({error}). Unpack it first.") from None


class _Bounded(io.RawIOBase):
    """A compressed stream states no size, so it is measured as it is read."""

    def __init__(self, stream: Any, most: float, path: Path) -> None:
        self._stream, self._most, self._path = stream, most, path

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._stream.readinto(buffer)
        except Exception as error:  # each library has a kind of its own
            raise _damaged(self._path, error) from None
        if self._stream.tell() > self._most:
            raise _too_packed(self._path)
        return size

    def seek(self, offset: int, whence: int = 0) -> int:
        return int(self._stream.seek(offset, whence))

    def readable(self) -> bool:
        return True

    seekable = readable


def _most_unpacked(size: float) -> float:
    return max(MAX_PACKING * size, ALWAYS_UNPACKED)


def _too_packed(path: Path) -> InputError:
    return InputError(
        f"{path} unpacks to over {MAX_PACKING} times its size, which no ordinary text does. If you "
        "trust it, unpack it yourself and read the result."
    )


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} is damaged or incomplete ({error}). Copy or download it again.")
