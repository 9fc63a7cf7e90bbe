"""Starting R, and running the functions of helpers.R in it."""

from __future__ import annotations

import os
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pyembed._errors import InputError, warn


@cache
def robjects() -> Any:
    if find_spec("rpy2") is None:
        raise ImportError("pyembed.r needs R and rpy2. With R installed, run: pip install rpy2")
    if not (os.environ.get("R_HOME") or shutil.which("R") or os.name == "nt"):
        raise ImportError(
            "pyembed.r needs R, and found none. Install it from r-project.org, and put it on the "
            "PATH or set R_HOME."
        )
    try:
        from rpy2 import robjects
    except (OSError, RuntimeError, ValueError) as error:
        raise ImportError(f"rpy2 could not start R ({error}). Install R, or set R_HOME.") from None
    return robjects


@cache
def _helpers() -> Any:
    environment = robjects().r("new.env(parent = globalenv())")
    robjects().r["sys.source"](str(Path(__file__).with_name("helpers.R")), environment)
    return environment


def run(helper: str, *arguments: Any) -> Any:
    """Call a helper, and raise R's warnings and errors as Python's."""
    outcome = _helpers()["attempt"](_helpers()[helper], *arguments)
    for message in outcome.rx2("warnings"):
        warn(f"R: {message}")
    for message in outcome.rx2("error"):
        raise InputError(message)
    return outcome.rx2("value")
