"""The files that a path stands for: one, or those of a folder, an archive or a pattern."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from fnmatch import fnmatchcase
from itertools import filterfalse
from pathlib import Path

from pyembed._errors import InputError, counted, listing, missing_file, warn
from pyembed._files import format_suffix
from pyembed._unpacking import is_archive, is_hidden, names_in
from pyembed.reading.readers.formats import FORMAT_OF_SUFFIX, FORMATS
from pyembed.reading.store_files import is_of_store
from pyembed.reading.workbooks import book_and_sheet

_LEFT_BY_SPARK = "_SUCCESS", "_metadata", "_common_metadata"
_ABOUT = re.compile(r"(?i).*meta.*\.[ct]sv|\d*(?:readme|licen[cs]e).*")
_OF_PARLAMINT = re.compile(r"ParlaMint-.*\.(?:txt|conllu)(?:\.\w+)?")
_OF_HEIN = re.compile(r"speeches_(\d+)\.txt")
# Their readers open these themselves.
_COMPANION = re.compile(r"ParlaMint-.*-meta(?:-\w+)?\.tsv(?:\.\w+)?|descr_\d+\.txt")


class _Kind(IntEnum):
    """Of a folder's files, only those of the highest kind are read."""

    UNKNOWN = 0
    DOCUMENT = 1
    WORKBOOK = 2
    ARCHIVE = 3
    PLAIN = 4


def find_files(
    root: Path, suffixes: Collection[str] | None, passed_over: Collection[Path]
) -> tuple[Path | None, list[Path]]:
    """Return the folder that the files share, or None for a lone file; and the files, sorted.

    With `suffixes`, the files that have one are read; or if there are none, all files.
    """
    base, found = _listed(root)
    if base is None:
        return None, found
    apart = {each.absolute() for each in passed_over}

    def sifted(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
        files = [x for x in paths if not (is_of_store(x) or (apart and x.absolute() in apart))]
        shown = [
            x for x in files if not (is_hidden(x.relative_to(base)) or x.name in _LEFT_BY_SPARK)
        ]
        kept, has_companions = _chosen(shown, suffixes)
        others = set(files).difference(kept)
        return kept, [x for x in others if not (has_companions and _COMPANION.fullmatch(x.name))]

    files, skipped = sifted(found)
    if members := [member for x in files if is_archive(x) for member in _in_archive(x, x)[1]]:
        files, others = sifted([*members, *filterfalse(is_archive, files)])
        skipped += others
    names = listing(sorted(each.relative_to(base).as_posix() for each in skipped), 5)
    if not files:
        others_only = f", only {names}" if skipped else ""
        raise InputError(
            f"{root} has no files of texts that pyembed can read{others_only}. Check the path, or "
            "set `format`."
        )
    if skipped:
        has_more = any(
            _kind(x) != _Kind.UNKNOWN and not is_hidden(x.relative_to(base)) for x in skipped
        )
        advice = (
            " To read those of another kind, name them by a pattern or as `metadata`." * has_more
        )
        warn(f"Skipped {counted(len(skipped), 'hidden or other file')} in {root}: {names}.{advice}")
    return (None if is_archive(root) and len(files) == 1 else base), sorted(
        files, key=Path.as_posix
    )


def files_matching(root: Path) -> list[Path]:
    """The file, or those of a pattern."""
    if root.exists() or not glob.has_magic(str(root)):
        return [root]
    if not (files := sorted(_listed(root)[1], key=Path.as_posix)):
        raise InputError(f"No file matches {root}. Check its spelling and folder.")
    return files


def _chosen(files: list[Path], suffixes: Collection[str] | None) -> tuple[list[Path], bool]:
    """Return the files to read, and whether they are of a corpus whose texts have companions."""
    names = {file.name for file in files}
    if suffixes is not None:
        files = [x for x in files if format_suffix(x) in suffixes] or files
    speeches = [
        x for x in files if (n := _OF_HEIN.fullmatch(x.name)) and f"descr_{n[1]}.txt" in names
    ]
    if own := speeches or [file for file in files if _OF_PARLAMINT.fullmatch(file.name)]:
        plain = [file for file in own if format_suffix(file) == ".txt"]
        return plain or own, True
    if suffixes is not None:
        return files, False
    kinds = {file: _kind(file) for file in files}
    if _Kind.DOCUMENT in kinds.values():
        kinds = {x: kind for x, kind in kinds.items() if not _ABOUT.fullmatch(x.name)}
    # Beside texts, an archive is likely their packed copy, and a workbook a list of them.
    best = max(kinds.values(), default=_Kind.UNKNOWN)
    if (
        best == _Kind.WORKBOOK
        and _Kind.DOCUMENT in kinds.values()
        and len(kinds) > 2 * list(kinds.values()).count(best)
    ):
        best = _Kind.DOCUMENT
    return [file for file, kind in kinds.items() if kind == best != _Kind.UNKNOWN], False


def _kind(path: Path) -> _Kind:
    name = FORMAT_OF_SUFFIX.get(format_suffix(path))
    if name is None:
        return _Kind.ARCHIVE if is_archive(path) else _Kind.UNKNOWN
    if name == "excel":
        return _Kind.WORKBOOK
    return _Kind.PLAIN if FORMATS[name].is_usual else _Kind.DOCUMENT


def _listed(root: Path) -> tuple[Path | None, list[Path]]:
    if root.is_dir():
        return root, list(_below(root))
    if (archive := next(filter(is_archive, (root, *root.parents)), None)) is not None:
        return _in_archive(archive, root)
    if root.exists() or book_and_sheet(root)[1] is not None:
        return None, [root]
    if not glob.has_magic(str(root)):
        raise missing_file(root)
    base = next(parent for parent in root.parents if not glob.has_magic(str(parent)))
    return base, list(filterfalse(Path.is_dir, map(Path, glob.glob(str(root), recursive=True))))


def _below(root: Path) -> Iterator[Path]:
    """A linked folder is read too, unless its files are read by their own names or another link."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot look into {error.filename} ({error.strerror}). Check its rights.")

    seen = [root.resolve()]
    for folder, inner, names in os.walk(root, onerror=refuse, followlinks=True):
        yield from (Path(folder, name) for name in names)
        inner.sort()
        for link in [Path(folder, x) for x in inner if os.path.islink(os.path.join(folder, x))]:
            target = link.resolve()
            if any(target.is_relative_to(x) or x.is_relative_to(target) for x in seen):
                warn(f"Skipped the link {link}, which leads to files that are read already.")
                inner.remove(link.name)
            else:
                seen.append(target)


def _in_archive(archive: Path, root: Path) -> tuple[Path | None, list[Path]]:
    members = [archive / name.lstrip("/") for name in names_in(archive)]
    if glob.has_magic(pattern := root.relative_to(archive).as_posix()) and root not in members:
        names = ((x, x.relative_to(archive).as_posix()) for x in members)
        return archive, [member for member, name in names if fnmatchcase(name, pattern)]
    below = [member for member in members if root in member.parents]
    return (root, below) if below or root == archive else (None, [root])
