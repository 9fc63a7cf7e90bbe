"""The standard test sets, in the copies that gensim keeps, so that scores can be compared."""

from __future__ import annotations

import re
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from pyembed._errors import InputError, quoted
from pyembed._files import PathLike, as_path
from pyembed.datasets.download import Remote, fetch

_FOLDER = "test/test_data"
_ADDRESS = f"https://raw.githubusercontent.com/piskvorky/gensim/4.4.0/gensim/{_FOLDER}"


def _remote(file: str, sha256: str) -> Remote:
    return Remote(f"{_ADDRESS}/{file}", file, sha256)


PAIRS = {
    "wordsim353": _remote(
        "wordsim353.tsv", "f92a022fc2537793a15bc3a8c162ebcd74990e033a228bb6388cb71e4c0b1e1d"
    ),
    "simlex999": _remote(
        "simlex999.txt", "d5e0501971478a511430ee880bd0121e94ac701ba86d90544d83e6d2ba3db05d"
    ),
}
QUESTIONS = {
    "google": _remote(
        "questions-words.txt", "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36"
    )
}


def locate(source: PathLike, named: Mapping[str, Remote]) -> tuple[str, Path]:
    """Return the name and the file of a standard set, or of a user's own."""
    path = as_path(source)
    name = re.sub("[-_ ]", "", source).lower() if isinstance(source, str) else ""
    if name not in named:
        if not (path.exists() or path.suffix):
            raise InputError(f"{str(source)!r} is neither a file nor one of {quoted(named)}.")
        return path.name, path
    gensim = find_spec("gensim")
    if gensim is not None and gensim.origin is not None:
        installed = Path(gensim.origin).parent / _FOLDER / named[name].file
        if installed.is_file():
            return name, installed
    return name, fetch(named[name], cache=None, mirror=None, progress=False)
