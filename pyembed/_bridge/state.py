"""A model's parts as a string and raw vectors, which R keeps so that `saveRDS` needs no Python."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyembed._archive import VERSION, packed, unpacked
from pyembed._errors import InputError


def frozen(parts: Any) -> dict[str, Any]:
    text, arrays = packed(parts)
    raw = [bytearray(np.ascontiguousarray(array, "<f4").data) for array in arrays]
    return {"version": VERSION, "json": text, "arrays": raw}


def thawed(state: dict[str, Any]) -> Any:
    if state["version"] > VERSION:
        raise InputError("This model was made by a later version of pyembed. Update the package.")
    return unpacked(state["json"], lambda place: np.frombuffer(state["arrays"][place], "<f4"))
