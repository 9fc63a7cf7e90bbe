"""The names of a store's files, which a search for texts passes over."""

from __future__ import annotations

import re
from pathlib import Path

MANIFEST = "pyembed-store.json"
TOKENS = "pyembed-tokens"
_KINDS = f"{TOKENS}|words|documents|metadata|originals|spans|directory|uses"
OWN_FILE = re.compile(rf"([0-9a-f]{{32}})\.({_KINDS})")


def is_of_store(file: Path) -> bool:
    return file.name == MANIFEST or bool(OWN_FILE.fullmatch(file.name))
