"""Checking an installation. It must run when nothing but Python itself is there."""

from __future__ import annotations

import os
import platform
import re
import sys
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path

from pyembed import __version__
from pyembed._extras import LARGE_TORCH, Requirement, install_command, requirements


def doctor() -> bool:
    """Print the Python in use, what it lacks, and the command that fixes that.

    Returns whether all that a plain install needs is there.

    >>> import pyembed as pe
    >>> pe.doctor()  # doctest: +ELLIPSIS
    pyembed ...

    Returns
    -------
    bool
        It is false if a package that pyembed needs is missing.

    See Also
    --------
    read_corpus
    """
    lines, is_ready = diagnosis()
    print("\n".join(lines))
    return is_ready


def diagnosis() -> tuple[list[str], bool]:
    lines = [
        f"pyembed {__version__}, in {Path(__file__).parent}",
        f"Python {platform.python_version()}, at {sys.executable}",
        f"{platform.system()} on {platform.machine()}",
        "",
    ]
    faulty = []
    needs: dict[str, Requirement] = {}
    for each in requirements():
        needs.setdefault(each.package, each)
    for need in needs.values():
        state, is_sound = _state(need)
        optional = "optional, " * bool(need.extra)
        lines.append(
            f"{need.package:<16}{state}" + f" ({optional}for {need.purpose})" * (not is_sound)
        )
        faulty += [need] * (not is_sound)
    if not any(need.module == "torch" for need in faulty):
        lines += ["", *_gpu_advice()]
    needed = [need for need in faulty if not need.extra]
    if needed:
        lines += ["", "Something is missing. Run this in a terminal:", _mending(needed)]
    else:
        lines += ["", "Everything that pyembed needs is here.", *_kernel_advice()]
    for need in (need for need in faulty if need.extra):
        lines += ["", f"Only for {need.purpose}:", _mending([need])]
        lines += [LARGE_TORCH] * (need.module == "torch")
    return lines, not needed


def _state(need: Requirement) -> tuple[str, bool]:
    if find_spec(need.module) is None:
        return "missing", False
    try:
        import_module(need.module)
        version = metadata.version(need.package)
    except Exception as error:  # packages that were built for each other's other versions
        return f"does not load: {error}", False
    if _numbers(version) < _numbers(need.least):
        return f"{version} is older than {need.least}", False
    return version, True


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def _mending(needs: list[Requirement]) -> str:
    upgrade = ["--upgrade"] * any(find_spec(need.module) for need in needs)
    return f"  {install_command([*upgrade, *(need.package for need in needs)])}"


def _gpu_advice() -> list[str]:
    import torch

    from pyembed._device import fault_of
    from pyembed.models.device.fusing import fused_or_why_not

    if torch.cuda.is_available():
        if fault := fault_of("cuda"):
            return [
                f"No GPU can be used: torch finds an NVIDIA GPU, but cannot run on it ({fault}).",
                "An older GPU, such as a P100 or V100, needs a build of torch for an older CUDA.",
            ]
        gpu = torch.cuda.get_device_properties(device := torch.device("cuda"))
        found = f"The device cuda is an {gpu.name}, with {gpu.total_memory / 1e9:.0f} GB."
        if isinstance(why := fused_or_why_not(5, 5, 32, 100, device), str):
            return [found, f"Skip-gram takes the slower step, as Triton's cannot be used ({why})."]
        return [found, "Skip-gram takes Triton's fused step."]
    if torch.backends.mps.is_available():
        if fault := fault_of("mps"):
            return [f"No GPU can be used: torch cannot run on this Apple GPU ({fault})."]
        return ["The device mps is this computer's Apple GPU."]
    if torch.version.cuda is None:
        return ["No GPU can be used. For an NVIDIA one, install a build of torch that has CUDA."]
    return ["No GPU can be used: torch has CUDA, but finds no NVIDIA GPU with a working driver."]


def _kernel_advice() -> list[str]:
    """numba keeps compiled code beside the package, or else in the user's cache."""
    places = os.environ.get("NUMBA_CACHE_DIR"), Path(__file__).parent, os.path.expanduser("~")
    if any(place and os.access(place, os.W_OK) for place in places):
        return []
    return [
        "But there is nowhere to keep compiled code, so every run compiles it again. Set the "
        "environment variable NUMBA_CACHE_DIR to a folder that you can write to."
    ]
