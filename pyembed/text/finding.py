"""The files that a path stands for: one, or those of a folder, a zip archive or a pattern."""

from __future__ import annotations

import glob
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from pyembed._errors import InputError, counted, listing, missing_file, warn
from pyembed._files import format_suffix
from pyembed._unpacking import is_hidden, names_in
from pyembed.text.formats import FORMAT_OF_SUFFIX, KINDS
from pyembed.text.store import is_of_store
from pyembed.text.workbooks import book_and_sheet


def find_files(
    root: Path, any_ending: bool, passed_over: Collection[Path]
) -> tuple[Path | None, list[Path]]:
    """Return the folder that the files share, or None for a lone file; and the files, sorted."""
    base, found = _listed(root)
    if base is None:
        return None, found
    apart = {each.absolute() for each in passed_over}
    files = [x for x in found if not is_of_store(x) and not (apart and x.absolute() in apart)]
    files.sort(key=Path.as_posix)
    skipped = {
        each
        for each in files
        if is_hidden(each.relative_to(base))
        or each.name == "_SUCCESS"
        or not (any_ending or format_suffix(each) in FORMAT_OF_SUFFIX)
    }
    names = listing(sorted(each.relative_to(base).as_posix() for each in skipped), 5)
    if len(skipped) == len(files):
        others = f", only {names}" if skipped else ""
        raise InputError(f"{root} has no {KINDS} files{others}. Check the path, or set `format`.")
    if skipped:
        warn(f"Skipped {counted(len(skipped), 'hidden or unknown file')} in {root}: {names}.")
    kept = [each for each in files if each not in skipped]
    return (None if _is_zip(root) and len(kept) == 1 else base), kept


def _listed(root: Path) -> tuple[Path | None, list[Path]]:
    if root.is_dir():
        return root, list(_with_members(root.rglob("*"), root))
    if (archive := next(filter(_is_zip, (root, *root.parents)), None)) is not None:
        return _in_archive(archive, root)
    if root.exists() or book_and_sheet(root)[1] is not None:
        return None, [root]
    if not glob.has_magic(str(root)):
        raise missing_file(root)
    base = next(parent for parent in root.parents if not glob.has_magic(str(parent)))
    return base, list(_with_members(map(Path, glob.glob(str(root), recursive=True)), base))


def _in_archive(archive: Path, root: Path) -> tuple[Path | None, list[Path]]:
    members = [archive / name.lstrip("/") for name in names_in(archive)]
    if glob.has_magic(pattern := root.relative_to(archive).as_posix()) and root not in members:
        names = ((x, x.relative_to(archive).as_posix()) for x in members)
        return archive, [member for member, name in names if fnmatchcase(name, pattern)]
    below = [member for member in members if root in member.parents]
    return (root, below) if below or root == archive else (None, [root])


def _with_members(found: Iterable[Path], base: Path) -> Iterator[Path]:
    for each in found:
        if _is_zip(each) and not is_hidden(each.relative_to(base)):
            yield from _in_archive(each, each)[1]
        elif not each.is_dir():
            yield each


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()
