"""Reading word2vec text and binary files, and GloVe's text without a header."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from pyembed._checks import MAX_DIMENSIONS, flag
from pyembed._errors import InputError, counted, quoted, warn
from pyembed._files import PathLike, as_path, codec_name, open_bytes, open_text, undecodable
from pyembed._parallel import progress_bar
from pyembed.vectors.embedding import Embedding

_SAMPLE_BYTES = 2**20
_LONGEST_WORD = 10_000
_HEADER = re.compile(r"([0-9]{1,15})[ \t]+([0-9]{1,15})")
# Only these part fields. Words in published files hold every other kind of Unicode space.
_BLANKS = " \t\r\n"

Row = tuple[int, str, bytes]  # line or word number, word, float32 values


@dataclass(frozen=True)
class _Layout:
    dim: int
    promised: int | None  # the header's number of words
    binary: bool = False


def read_embedding(path: PathLike, *, encoding: str = "utf-8", progress: bool = True) -> Embedding:
    """Read word2vec text or binary, or GloVe text, compressed or not.

    The content tells the format. If a word appears twice, its first vector is kept, with a
    warning. `encoding` is that of the words.
    """
    file = as_path(path)
    layout = _find_layout(file, encoding)
    rows = (_binary_rows if layout.binary else _text_rows)(file, layout, encoding)
    unit = "word" if layout.binary else "line"
    numbers: dict[str, int] = {}
    repeated = []
    values = bytearray()  # grows with what is read, whatever the header promises
    with progress_bar("Reading", "words", flag(progress, "progress"), layout.promised, rows) as bar:
        for number, word, vector in bar:
            if numbers.setdefault(word, number) == number:
                values += vector
            else:
                repeated.append(word)
    words = list(numbers)
    _check_count(file, layout, len(words) + len(repeated))
    matrix = np.frombuffer(values, "<f4").reshape(len(words), layout.dim)
    broken = [words[row] for row in np.flatnonzero(~np.isfinite(matrix).all(axis=1))]
    if broken:
        raise InputError(
            f"{file}, {unit} {numbers[broken[0]]}: the vector of {broken[0]!r} has non-finite "
            f"values ({counted(len(broken), 'word')} in all). Its training probably diverged; "
            "train again with a lower learning rate."
        )
    if repeated:
        warn(
            f"{file} repeats {quoted(dict.fromkeys(repeated))}. The first vector of each was kept."
        )
    return Embedding(matrix, words)


def _check_count(file: Path, layout: _Layout, found: int) -> None:
    if layout.promised is not None and found < layout.promised:
        raise _incomplete(file, layout, found, "")
    if layout.promised is not None and found > layout.promised:
        raise InputError(
            f"{file} holds more words than the {layout.promised:,} its header promises. "
            "Correct the first line, or copy the file again."
        )


def _incomplete(file: Path, layout: _Layout, complete: int, where: str) -> InputError:
    promise = "" if layout.promised is None else f"{counted(layout.promised, 'word')} promised and "
    return InputError(
        f"{file} is incomplete: {promise}{complete:,} complete{where}. Copy or download it again."
    )


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _fields(line: str) -> list[str]:
    return [field for field in line.strip(_BLANKS).replace("\t", " ").split(" ") if field]


def _find_layout(file: Path, encoding: str) -> _Layout:
    with open_bytes(file) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    # Lossy on purpose: a binary file is not text. The words are decoded strictly when read.
    start = sample.decode(codec_name(encoding), errors="replace")
    lines = [line.strip(_BLANKS) for line in start.split("\n", 200)[:200] if line.strip(_BLANKS)]
    header = _HEADER.fullmatch(lines[0]) if lines else None
    # A word may hold spaces or end in a number, so the width is what most rows agree on.
    widths = Counter(
        len(list(takewhile(_is_number, reversed(_fields(line)[1:]))))
        for line in lines[bool(header) :]
    )
    dim = max(widths, key=lambda width: (widths[width], width), default=0)
    if header is None:
        if dim == 0:
            advice = (
                "Set `encoding` if it is UTF-16." if b"\0" in sample[:8] else "Check its source."
            )
            raise InputError(
                f"{file} is not a vector file: it starts with {''.join(lines[:1])[:40]!r}, not "
                f"with a word and numbers parted by spaces. {advice}"
            )
        return _Layout(dim, None)
    promised, promised_dim = int(header[1]), int(header[2])
    if dim == 1 and promised_dim != 1 and len(widths) == 1:
        return _Layout(1, None)  # no header after all: the first word is a number
    if promised == 0 or not 1 <= promised_dim <= MAX_DIMENSIONS:
        raise InputError(
            f"{file} promises {promised:,} words of {promised_dim:,} dimensions. It needs at least "
            f"one word, of 1 to {MAX_DIMENSIONS:,} dimensions. Check its first line."
        )
    if dim and promised_dim not in widths and widths.total() > 1:
        raise InputError(
            f"{file} promises {promised_dim} dimensions, but its rows have {dim}. "
            "Correct its first line."
        )
    # Raw floats are never all printable, beyond a few rows of a few dimensions.
    printable = re.search("[\0-\x08\ufffd]", start) is None
    return _Layout(promised_dim, promised, binary=dim == 0 and not (printable and len(start) > 200))


def _text_rows(file: Path, layout: _Layout, encoding: str) -> Iterator[Row]:
    with open_text(file, encoding, newline="\n") as stream:
        lines = ((number, line) for number, line in enumerate(stream, 1) if line.strip(_BLANKS))
        rows = islice(lines, layout.promised is not None, None)
        for complete, (number, line) in enumerate(rows):
            fields = _fields(line)
            try:
                vector = array("f", map(float, fields[-layout.dim :]))
            except ValueError:
                vector = array("f")
            if len(fields) > layout.dim == len(vector):
                yield number, " ".join(fields[: -layout.dim]), vector.tobytes()
            elif not line.endswith("\n"):
                raise _incomplete(file, layout, complete, f", at line {number} ({fields[0]!r})")
            else:
                raise InputError(
                    f"{file}, line {number}: expected a word and {counted(layout.dim, 'number')}, "
                    f"with points for decimals, but found {line.strip()[:50]!r}. "
                    "Mend or remove that line."
                )


def _binary_rows(file: Path, layout: _Layout, encoding: str) -> Iterator[Row]:
    size = 4 * layout.dim
    codec = codec_name(encoding).removesuffix("-sig")
    with open_bytes(file) as stream:
        stream.readline()
        buffer, at, number = b"", 0, 0
        while True:
            if len(buffer) - at < _LONGEST_WORD + size:
                buffer, at = buffer[at:] + stream.read(_SAMPLE_BYTES), 0
            space = buffer.find(b" ", at, at + _LONGEST_WORD)
            end = space + 1 + size
            if space < 0 or end > len(buffer):
                if buffer[at:].strip():
                    _check_count(file, layout, number + 1 if number == layout.promised else number)
                return
            number += 1
            try:
                # Some writers put a newline after each vector, and some do not.
                word = buffer[at:space].lstrip(b"\n").decode(codec)
            except UnicodeError as error:
                raise undecodable(f"{file}: word {number}", encoding, error) from None
            yield number, word, buffer[space + 1 : end]
            at = end
