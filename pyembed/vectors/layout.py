"""Telling word2vec text and binary files and GloVe's text apart, by how they start."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from pyembed._errors import InputError, counted
from pyembed._files import codec_name
from pyembed._limits import MAX_DIMENSIONS, MAX_WORDS
from pyembed._unpacking import most_bytes

SAMPLE_BYTES = 2**20
_HEADER = re.compile(r"([0-9]{1,15})[ \t]+([0-9]{1,15})")
# Only these part fields. Words in published files hold every other kind of Unicode space.
BLANKS = " \t\r\n"


@dataclass(frozen=True)
class Layout:
    file: Path
    dim: int
    promised: int | None  # the header's number of words
    binary: bool = False

    def check_count(self, found: int) -> None:
        if self.promised is not None and found < self.promised:
            raise self.incomplete(found, "")
        if self.promised is not None and found > self.promised:
            raise InputError(
                f"{self.file} holds more words than the {self.promised:,} its header promises. "
                "Correct the first line, or copy the file again."
            )

    def check_room(self) -> None:
        """Refuse at once a file too short for its header, rather than after reading it all."""
        needed = (self.promised or 0) * (self.dim * (4 if self.binary else 2) + 1)
        if SAMPLE_BYTES < (size := most_bytes(self.file)) < needed:
            raise InputError(
                f"{self.file} is incomplete: {counted(self.promised or 0, 'word')} promised, which "
                f"need {needed:,} bytes, in at most {size:,}. Copy or download it again."
            )

    def incomplete(self, complete: int, where: str) -> InputError:
        promise = "" if self.promised is None else f"{counted(self.promised, 'word')} promised and "
        return InputError(
            f"{self.file} is incomplete: {promise}{complete:,} complete{where}. "
            "Copy or download it again."
        )


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def fields_of(line: str) -> list[str]:
    return [field for field in line.strip(BLANKS).replace("\t", " ").split(" ") if field]


def find_layout(file: Path, sample: bytes, encoding: str) -> Layout:
    if not sample.strip():
        raise InputError(f"{file} is empty. Copy or download it again.")
    # Lossy on purpose: a binary file is not text. The words are decoded strictly when read.
    start = sample.decode(codec_name(encoding), errors="replace")
    *whole, last = re.split("\r\n|\r|\n", start, maxsplit=200)
    whole += [last] * (len(whole) < 200 and (len(sample) < SAMPLE_BYTES or len(whole) < 2))
    lines = [line.strip(BLANKS) for line in whole if line.strip(BLANKS)]
    header = _HEADER.fullmatch(lines[0]) if lines else None
    # A word may hold spaces or end in a number, so the width is what most rows agree on.
    widths = Counter(
        len(list(takewhile(_is_number, reversed(fields_of(line)[1:]))))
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
        if dim > MAX_DIMENSIONS:
            raise InputError(
                f"{file} has rows of {dim:,} numbers, and the limit is {MAX_DIMENSIONS:,}. Check "
                "that it has one word to a line."
            )
        return Layout(file, dim, None)
    promised, promised_dim = int(header[1]), int(header[2])
    if dim == 1 and promised_dim != 1 and len(widths) == 1:
        return Layout(file, 1, None)  # no header after all: the first word is a number
    if not (1 <= promised <= MAX_WORDS and 1 <= promised_dim <= MAX_DIMENSIONS):
        raise InputError(
            f"{file} promises {promised:,} words of {promised_dim:,} dimensions. It can have 1 to "
            f"{MAX_WORDS:,} words, of 1 to {MAX_DIMENSIONS:,} dimensions. Check its first line."
        )
    if dim and promised_dim not in widths and widths.total() > 1:
        raise InputError(
            f"{file} promises {promised_dim} dimensions, but its rows have {dim}. "
            "Correct its first line."
        )
    # Raw floats are never all printable, beyond a few rows of a few dimensions.
    printable = re.search("[\0-\x08\ufffd]", start) is None
    return Layout(
        file, promised_dim, promised, binary=dim == 0 and not (printable and len(start) > 200)
    )
