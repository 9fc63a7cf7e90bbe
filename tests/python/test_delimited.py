"""Arrow's reading of a CSV file against the strict reader's."""

import csv
import io

import numpy as np
import pytest

import pyembed as pe
from pyembed.reading import delimited

CELLS = [
    "",
    "a",
    "é b",
    "NA",
    " a",
    "a ",
    'a"b',
    '"',
    "a\nb",
    "a\r\nb",
    "a\rb",
    ",",
    ";",
    "\t",
    "\ufeff",
]


def outcome(read, *arguments):
    rows = []
    try:
        rows.extend(read(*arguments))
    except pe.InputError as error:
        return rows, str(error)
    return rows, None


@pytest.mark.parametrize("seed", range(10))
def test_both_readers_give_the_same_rows_lines_and_errors(seed, tmp_path, monkeypatch):
    random, path = np.random.default_rng(seed), tmp_path / "table.csv"
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 30)
    for _ in range(40):
        separator, width, stream = (
            str(random.choice([*",;\t|"])),
            random.integers(1, 4),
            io.StringIO(),
        )
        ending, usable = str(random.choice(["\n", "\r\n"])), random.choice(CELLS, 5)
        writer = csv.writer(stream, delimiter=separator, lineterminator=ending, quoting=seed % 2)
        writer.writerows([["text"] * width, *random.choice(usable, (20, width)).tolist()])
        content = stream.getvalue()
        at = random.integers(20, len(content))
        flaw = random.choice(["", "", '"', "\n", "\n\n", "\r", " ", separator])
        path.write_bytes(f"A title\n{content[:at]}{flaw}{content[at:]}".encode())
        arguments = path, 1, separator, bool(random.random() < 0.8), "utf-8"
        assert outcome(delimited._rows, *arguments) == outcome(delimited._strict_rows, *arguments)


def test_a_regular_file_is_read_by_arrow():
    stream = io.StringIO('1950,"she said ""no"",\r\ntwice"\r\n1960,a 5" nail', newline="")
    table = delimited._regular_block(stream, ",", True, 2)
    assert table.column(1).to_pylist() == ['she said "no",\r\ntwice', 'a 5" nail']
