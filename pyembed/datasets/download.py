"""Downloads, kept in a cache folder."""

from __future__ import annotations

import hashlib
import os
import zipfile
from pathlib import Path
from typing import IO, NamedTuple

from pyembed._errors import InputError
from pyembed._files import PathLike, as_path, staged
from pyembed._parallel import progress_bar
from pyembed._unpacking import open_bytes

_TIMEOUT = 60  # seconds without an answer


class Remote(NamedTuple):
    url: str
    file: str  # its name in the cache
    sha256: str | None = None


def fetch(remote: Remote, cache: PathLike | None, mirror: str | None, progress: bool) -> Path:
    """Return the cached file, having downloaded it if need be. A failure leaves nothing behind."""
    from platformdirs import user_cache_path

    folder = cache or os.environ.get("PYEMBED_CACHE") or user_cache_path("pyembed") / "data"
    file = as_path(folder) / remote.file
    if file.is_file():
        return file
    mirror = mirror or os.environ.get("PYEMBED_MIRROR")
    url = f"{mirror.rstrip('/')}/{remote.file}" if mirror else remote.url
    file.parent.mkdir(parents=True, exist_ok=True)
    with staged(file) as partial:
        try:
            with open(partial, "wb") as stream:
                length_was_known = _download(url, remote, stream, progress)
            if not length_was_known:
                _read_to_the_end(partial)
        except OSError as error:
            raise InputError(
                f"Could not download {url} ({str(error)[:300]}). Try again, or fetch it another "
                f"way and save it as {file}."
            ) from None
    return file


def _download(url: str, remote: Remote, stream: IO[bytes], progress: bool) -> bool:
    import requests

    headers = {"Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response:
        response.raise_for_status()
        length, digest = int(response.headers.get("Content-Length", 0)), hashlib.sha256()
        with progress_bar(f"Downloading {remote.file}", "bytes", progress, length or None) as bar:
            for chunk in response.iter_content(2**18):
                if not stream.tell() and chunk.lstrip().lower().startswith((b"<!doc", b"<html")):
                    raise OSError("the server sent a web page, not the file")
                digest.update(chunk)
                bar.update(stream.write(chunk))
    if stream.tell() < max(length, 1):
        raise OSError(f"it stopped after {stream.tell():,} bytes")
    if remote.sha256 not in (None, digest.hexdigest()):
        raise OSError("its SHA-256 checksum is not the expected one")
    return length > 0


def _read_to_the_end(archive: Path) -> None:
    """Without a length from the server, only the archive itself can show that it is whole."""
    if zipfile.is_zipfile(archive):  # which looks at its last bytes
        return
    try:
        with open_bytes(archive) as stream:
            while stream.read(2**24):
                pass
    except InputError:
        raise OSError("it was cut short") from None
