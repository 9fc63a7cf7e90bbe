"""Downloads, kept in a cache folder."""

from __future__ import annotations

import os
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from pyembed._errors import InputError
from pyembed._files import PathLike, as_path
from pyembed._parallel import progress_bar
from pyembed._unpacking import open_bytes

_TIMEOUT = 60  # seconds without an answer
_RETRIES = 2


class Remote(NamedTuple):
    url: str
    file: str  # its name in the cache
    sha256: str | None = None
    other_urls: tuple[str, ...] = ()


def fetch(remote: Remote, cache: PathLike | None, mirror: str | None, progress: bool) -> Path:
    """Return the cached file, having downloaded it if need be."""
    from platformdirs import user_cache_path

    folder = cache or os.environ.get("PYEMBED_CACHE") or user_cache_path("pyembed") / "data"
    if (file := as_path(folder) / remote.file).is_file():
        return file
    import pooch

    def download(url: str, partial: str, _: Any) -> None:
        os.remove(partial)  # pooch's own is private, but a cache may be shared
        with progress_bar(f"Downloading {remote.file}", "bytes", progress, 1) as bar:
            pooch.HTTPDownloader(bar, 2**16, timeout=_TIMEOUT)(url, partial, None)
        _check_content(Path(partial))

    pooch.get_logger().setLevel("WARNING")
    mirror, failures = mirror or os.environ.get("PYEMBED_MIRROR"), []
    for url in (
        [f"{mirror.rstrip('/')}/{remote.file}"] if mirror else [remote.url, *remote.other_urls]
    ):
        hashes, urls = {remote.file: remote.sha256}, {remote.file: url}
        try:
            pooch.Pooch(as_path(folder), "", hashes, urls, _RETRIES).fetch(
                remote.file, None, download
            )
            return file
        except (OSError, ValueError) as error:
            failures.append(f"{url} ({str(error)[:300]})")
    raise InputError(
        f"Could not download {' or '.join(failures)}. Try again, or fetch it another way and save "
        f"it as {file}."
    )


def _check_content(file: Path) -> None:
    """Most files have no known checksum, so only their own packing can show that they are whole."""
    if zipfile.is_zipfile(file):  # which looks at its last bytes
        return
    try:
        with open_bytes(file) as stream:
            start = stream.read(2**10).lstrip().lower()
            while stream.read(2**24):
                pass
    except InputError:
        raise ValueError("it was cut short") from None
    if not start or start.startswith((b"<!doc", b"<html")):
        raise ValueError(f"the server sent {'a web page' if start else 'nothing'}, not the file")
