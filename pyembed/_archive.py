"""The file format of models: a zip of JSON and NumPy arrays. docs/storage.md describes it."""

from __future__ import annotations

import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from pyembed._errors import InputError, missing_file
from pyembed._files import PathLike, as_path, refuse_other_kind, staged
from pyembed._unpacking import DAMAGE, open_zip

Arrays = list[NDArray[Any]]

VERSION = 1
_LATER_VERSIONS = {"study": 2}  # of the kinds that have changed since
_ARRAY = re.compile(
    rb"\x93NUMPY\x01\x00(?s:..)\{'descr': '([<>|][biufU]\d+)', 'fortran_order': (\w+), "
    rb"'shape': \(([\d, ]*)\), \} *\n"
)
_HEADER = "pyembed.json"
_FOR_KERAS = (
    " Keras's own files cannot be read: move their weights with `get_weights` and `set_weights`."
)
_READERS = {
    "network": "load_model",
    "weights": "a model's load_weights",
    "classifier": "read_model",
    "language model": "read_model",
    "study": "read_study",
    "fit": "the `cache` of a study",
}


def packed(parts: Any) -> tuple[str, Arrays]:
    """Return JSON in which each array is its place in a list, and that list."""
    arrays: Arrays = []

    def refer(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise InputError(f"{value!r:.60} cannot be saved. Use words and numbers.")
        arrays.append(value)
        return {"_array": len(arrays) - 1, "shape": value.shape}

    return json.dumps(parts, default=refer), arrays


def unpacked(text: str | bytes, array: Callable[[int], NDArray[Any]]) -> Any:
    def fill(part: dict[str, Any]) -> Any:
        return array(part["_array"]).reshape(part["shape"]) if "_array" in part else part

    return json.loads(text, object_hook=fill)


def write_archive(path: PathLike, kind: str, parts: dict[str, Any]) -> None:
    if kind != "fit":  # whose name is not the user's, and which is replaced if damaged
        refuse_other_kind(path, f"a saved {kind}", lambda file: is_archive_of(kind, file))
    with staged(path) as partial:
        pack_archive(partial, kind, parts)


def is_archive_of(kind: str, file: Path) -> bool:
    with suppress(InputError), reporting_damage(file), zip_of(file) as archive:
        return bool(json.loads(archive.read(_HEADER))["kind"] == kind)
    return False


def pack_archive(
    file: Path | IO[bytes],
    kind: str,
    parts: dict[str, Any],
    others: Iterable[tuple[str, NDArray[Any]]] = (),
) -> None:
    """`others` are named arrays, too many to hold at once, which `read_array` gives back."""
    text, arrays = packed(
        {"version": _LATER_VERSIONS.get(kind, VERSION), "kind": kind, "parts": parts}
    )
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), text, zipfile.ZIP_DEFLATED)
        for name, array in chain(enumerate(arrays), others):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                npy.write_array(stream, array, allow_pickle=False)


@contextmanager
def open_archive(path: PathLike, *kinds: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Give the file's kind and parts. A part that the caller misses is reported as damage."""
    file = as_path(path)
    with reporting_damage(file):
        with zip_of(file) as archive:
            found = read_parts(archive, file, kinds)
        yield found


def zip_of(file: Path) -> zipfile.ZipFile:
    if not zipfile.is_zipfile(file):
        raise ValueError
    return open_zip(file)


def read_parts(
    archive: zipfile.ZipFile, source: object, kinds: Iterable[str]
) -> tuple[str, dict[str, Any]]:
    text = archive.read(_HEADER)
    header = json.loads(text)
    if header["version"] > _LATER_VERSIONS.get(header.get("kind"), VERSION):
        raise InputError(
            f"{source} has format version {header['version']}, from a later pyembed. "
            "Update the package."
        )
    if (kind := header["kind"]) not in kinds:
        raise InputError(f"{source} holds this: {kind}. Open it with {_READERS[kind]}.")
    return kind, unpacked(text, lambda place: read_array(archive, str(place)))["parts"]


def read_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    return _array(archive.read(f"{name}.npy"))


@contextmanager
def reporting_damage(source: Path | str, advice: str = _FOR_KERAS) -> Iterator[None]:
    if isinstance(source, Path) and not source.exists():
        raise missing_file(source)
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, ArithmeticError, LookupError, RuntimeError, TypeError, ValueError):
        raise InputError(
            f"{source} is damaged, or was not saved by pyembed. Copy or save it again.{advice}"
        ) from None


def _array(content: bytes) -> NDArray[Any]:
    """Unlike NumPy's reader, this takes no more memory than the file has, whatever it promises."""
    if not (header := _ARRAY.match(content)):
        raise ValueError
    values = np.frombuffer(content, header[1].decode(), offset=header.end())
    shape, by_column = tuple(map(int, re.findall(rb"\d+", header[3]))), header[2] == b"True"
    return values.reshape(shape, order="F" if by_column else "C").copy()
