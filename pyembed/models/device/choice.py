"""Which device trains. torch is loaded only if one is asked for."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pyembed._checks import one_of
from pyembed._errors import InputError
from pyembed._extras import require

if TYPE_CHECKING:
    import torch

DEVICES = "cpu", "auto", "cuda", "mps", "torch-cpu"
_USABLE_SHARE = 0.6  # of the free memory
_ON_THE_HOST = 4e9  # bytes, since each fit is prepared and read back there


def checked_device(device: Any, unsupported: dict[str, bool]) -> str:
    """`unsupported` names what the torch code lacks, and says whether it was asked for."""
    name = one_of(device, "device", DEVICES)
    if name == "auto":
        name = best_device()
    if name != "cpu" and (lacking := [what for what, is_asked in unsupported.items() if is_asked]):
        raise InputError(f"The device {name} cannot train with {lacking[0]}. Set `device` to cpu.")
    return name


def glove_device(device: Any, unsupported: dict[str, bool]) -> str:
    """AdaGrad's sums are 64-bit integers, which torch adds on an Apple GPU only since 2.9."""
    if (best_device() if device == "auto" else device) == "mps":
        require("torch")
        import torch

        if torch.__version__ < "2.9":  # torch's string compares as a version
            if device == "auto":
                return "cpu"
            raise InputError(
                f"GloVe on an Apple GPU needs torch 2.9, and this is {torch.__version__}. "
                "Upgrade torch, or set `device` to cpu."
            )
    return checked_device(device, unsupported)


def best_device() -> str:
    if find_spec("torch") is None:
        return "cpu"
    from pyembed._device import choose_device

    return choose_device("auto").type


def torch_device(name: str) -> torch.device:
    require("torch")
    from pyembed._device import choose_device

    try:
        return choose_device(name.removeprefix("torch-"))
    except InputError:
        raise InputError(
            f"torch can use no {name} `device` here; `pyembed doctor` says why. Set it to cpu."
        ) from None


def free_bytes(name: str) -> float:
    device, free = torch_device(name), _ON_THE_HOST
    import torch

    if device.type == "cuda":
        unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        free = torch.cuda.mem_get_info(device.index)[0] + unused
    return _USABLE_SHARE * free


def room_for_fits(name: str) -> float:
    return min(free_bytes(name), _ON_THE_HOST)


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA has an error of its own for it."""
    said = str(error).lower()
    return isinstance(error, MemoryError) or "out of memory" in said or "allocate memory" in said
