"""The device and the threads that torch computes on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from pyembed._errors import InputError


def choose_device(device: Any) -> torch.device:
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    found = ["cuda", *gpus] if gpus and torch.cuda.is_available() else []
    found += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if device == "auto":
        return torch.device(next(x for x in found if x not in gpus and not fault_of(x)))
    if str(device) not in found:
        raise InputError(
            f"torch finds no `device` {device!r} here. Use auto, or one of: {', '.join(found)}."
        )
    if fault := fault_of(str(device)):
        raise InputError(f"torch cannot run on the `device` {device} ({fault}). Set it to cpu.")
    return torch.device(device)


def fault_of(device: str) -> str | None:
    """Try a small sum there. torch also lists GPUs that are too old for it, such as a P100."""
    if device == "cpu":
        return None
    try:
        torch.ones(2, device=device).sum().item()
    except RuntimeError as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


@contextmanager
def computing(threads: int | None = None) -> Iterator[None]:
    """Set this thread up for a fit, and put it back afterwards."""
    before = torch.get_num_threads()
    was_flushing = bool(torch.tensor(1e-30) * 1e-10 == 0)
    # Gradients fade through a long text into subnormal numbers, which are very slow.
    torch.set_flush_denormal(True)
    if threads is not None:
        torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)
        if threads is not None:
            torch.set_num_threads(before)
