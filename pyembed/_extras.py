"""Packages that only some of the work needs."""

from __future__ import annotations

import shlex
import sys
from importlib.util import find_spec


class MissingExtraError(ModuleNotFoundError):
    """The message gives the command that installs the package."""


def require_torch() -> None:
    if find_spec("torch") is None:
        raise MissingExtraError(
            "Neural models need torch, pyembed's extra `neural`. Run this in a terminal:\n"
            f"  {shlex.quote(sys.executable)} -m pip install torch\n"
            "On Linux that takes several GB. Without a GPU, the much smaller CPU build will do: "
            "PyTorch's installation page has its command, and conda calls it pytorch-cpu.",
            name="torch",
        )


def require_dask() -> None:
    if find_spec("distributed") is None:
        raise MissingExtraError(
            "`workers` is not a number, so it must be a Dask cluster, which needs pyembed's extra "
            f"`cluster`. Run this in a terminal:\n  {shlex.quote(sys.executable)} -m pip install "
            "distributed",
            name="distributed",
        )
