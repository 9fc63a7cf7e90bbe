import bz2
import io
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest
from parsers import fasttext_sample
from support import ROOT

import pyembed as pe
from pyembed import _limits, _unpacking
from pyembed.vectors.subwords import Hashing, Subwords


def promising_rows(n_buckets):
    sample = bytearray(fasttext_sample())
    struct.pack_into("<i", sample, 40, n_buckets)
    struct.pack_into("<q", sample, sample.index(struct.pack("<2q", 6, 2)), n_buckets + 2)
    return bytes(sample)


def promising_array():
    array, packed = io.BytesIO(), io.BytesIO()
    np.lib.format.write_array_header_1_0(
        array, {"descr": "<f4", "fortran_order": False, "shape": (10**9,)}
    )
    with zipfile.ZipFile(packed, "w") as archive:
        parts = '{"x": {"_array": 0, "shape": [1]}}'
        archive.writestr(
            "pyembed.json", f'{{"version": 1, "kind": "classifier", "parts": {parts}}}'
        )
        archive.writestr("0.npy", array.getvalue())
    return packed.getvalue()


def promising_member():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.txt", "a")
        archive.getinfo("a.txt").file_size = 10**12
    return packed.getvalue()


@pytest.mark.parametrize(
    ("read", "name", "content", "message"),
    [
        ("embedding", "a", b"999999999999 300\n", "1 to 500,000,000 words"),
        ("embedding", "a", b"2 99999\n", "1 to 16,384 dimensions"),
        ("embedding", "a", b"a" + b" 1" * 20_000, "limit is 16,384"),
        ("embedding", "a", b"400000000 1\n" + b"a 1\n" * 300_000, "need 1,200,000,000 bytes"),
        ("embedding", "a", b"a" * 200_001 + b" 1 2\n", "word of 200,001 characters"),
        ("embedding", "a", promising_rows(2**31 - 1), "too short for the 2,147,483,649 rows"),
        ("model", "a", promising_array(), "damaged"),
        ("corpus", "a.txt", b"she " + b"a" * 200_001, "word of 200,001 characters"),
        ("corpus", "a.zip", promising_member(), "unpacks to over 200 times"),
        ("corpus", "a.xlsx", promising_member(), "unpacks to over 200 times"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_too_much_is_refused_without_a_large_allocation(tmp_path, read, name, content, message):
    (tmp_path / name).write_bytes(content)
    reader = getattr(pe, f"read_{read}")
    tracemalloc.start()
    with pytest.raises(pe.InputError, match=message):
        reader(tmp_path / name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_a_stream_stops_at_the_limit_of_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(_unpacking, "ALWAYS_UNPACKED", 10**5)
    (tmp_path / "a.txt.bz2").write_bytes(bz2.compress(b"a " * 10**5))
    with pytest.raises(pe.InputError, match="unpacks to over 200 times"):
        pe.read_corpus(tmp_path / "a.txt.bz2")


def test_too_many_periods():
    with pytest.raises(pe.InputError, match="from 195 to 1960, which makes 1,766 periods"):
        pe.train_periods(pe.as_corpus(["a", "b"], time=[195, 1960]), 1)


@pytest.mark.parametrize("train", [pe.train_glove, pe.train_svd, pe.weight_counts])
def test_changed_counts_reach_no_kernel(planted, train):
    counts = pe.count_cooccurrence(planted)
    with pytest.raises(pe.InputError, match="does not fit their words"):
        train(pe.Counts(counts.matrix[:5], counts.words, counts.words))
    counts.matrix.indices[3] = 10**9
    with pytest.raises(pe.InputError, match="matrix is damaged"):
        train(counts)


def test_wrong_ids_offsets_and_ngrams_reach_no_kernel():
    for ids, offsets in (
        ([0, 2], [0, 2]),
        ([0, -1], [0, 2]),
        ([0, 1], [0, 3]),
        ([0], [[0, 1]] * 2),
    ):
        with pytest.raises(pe.InputError, match="do not fit together"):
            pe.Corpus(("a", "b"), ids, offsets, [1950], None)
    with pytest.raises(pe.InputError, match="`max_n` must be at most 100"):
        Subwords(Hashing(1, 10**9, 5), np.arange(1), np.ones((1, 2)))


def test_the_manual_states_every_limit():
    table = (ROOT / "docs" / "files.md").read_text().partition("## Limits")[2]
    limits = [value for name, value in vars(_limits).items() if name.isupper()]
    assert [limit for limit in limits if f" {limit:,} " not in table] == []
