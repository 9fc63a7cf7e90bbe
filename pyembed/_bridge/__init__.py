"""The Python side of the R package: one entry point, and plain data in both directions.

A value that reticulate would convert wrongly, or leave as a handle, travels as a dict whose
"_kind" says what it is.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import pyembed
from pyembed._bridge.from_r import from_r
from pyembed._bridge.to_r import to_r
from pyembed._errors import InputError, PyembedWarning
from pyembed.explore.projection import map_layout
from pyembed.text.columns import find_column, same_name, usual_time_column


def call(name: str, arguments: Any) -> dict[str, Any]:
    """Run a public function, or a method such as "Embedding.nearest", and report how it went."""
    owner, _, method = name.partition(".")
    function = _HELPERS.get(owner) or getattr(pyembed, owner)
    outcome: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PyembedWarning)
        try:
            function = getattr(function, method) if method else function
            value = function(**from_r(arguments or {}))
            outcome["value"] = value if name == "handle" else to_r(value)
        except (InputError, OSError) as error:
            outcome["error"] = str(error)
    return {**outcome, "warnings": [str(each.message) for each in caught]}


def _columns_needed(names: list[str], text: Any, time: Any) -> list[int]:
    """Tell R which columns of a data frame `as_corpus` reads: the text first."""
    if not isinstance(time, str):
        time = usual_time_column(names)
    wanted = [("text", text), *[("time", time)] * (time is not None)]
    found = [find_column(names, name, argument, "The data frame") for argument, name in wanted]
    found += [name for name in names if same_name(name, "id")][:1]
    return [names.index(name) + 1 for name in dict.fromkeys(found)]


_HELPERS: dict[str, Callable[..., Any]] = {
    "columns_needed": _columns_needed,
    "handle": lambda value: value,
    "map_layout": map_layout,
    "plain": lambda value: value,
}
