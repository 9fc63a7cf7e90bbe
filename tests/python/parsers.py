"""Each parser of ours, with well-formed samples. For any bytes it answers or names a cause."""

import gzip
import io
import struct
import warnings
import zipfile

import numpy as np
import pandas as pd
from documents import CONLLU, NEXIS_IN_WORD, NOVEL, PAGE, SITTING, TAGGED, WLP, word_file, word_xml
from support import CASES, ROOT

import pyembed as pe
from pyembed._archive import open_archive
from pyembed.evaluation.files import read_pairs, read_questions
from pyembed.report.reference import as_reference

FORMATS = ROOT / "tests" / "formats"


def written(folder, name, content):
    (folder / name).unlink(missing_ok=True)  # an earlier result may still map it
    (folder / name).write_bytes(content)
    return folder / name


def vectors(folder, content):
    file = written(folder, "vectors", content)
    for limit in (1, None):
        embedding = pe.read_embedding(file, limit=limit, progress=False)
        assert embedding.vectors.shape == (len(embedding), embedding.dim)
        embedding._vector_if_any("unseen")


def fasttext_sample():
    start = struct.pack("<14id", 793712314, 12, 2, 5, 5, 1, 5, 1, 2, 2, 4, 2, 3, 100, 1e-4)
    words = b"".join(word + b"\0" + struct.pack("<qb", 3, 0) for word in (b"</s>", b"she"))
    matrices = (struct.pack("<?2q", 0, n, 2) + np.ones(2 * n, "<f4").tobytes() for n in (6, 2))
    return start + struct.pack("<3i2q", 2, 2, 0, 6, -1) + words + b"".join(matrices)


def corpus(folder, content):
    name = "a.jsonl" if content.startswith(b"{") else "a.txt" if len(content) % 4 == 0 else "a.csv"
    found = pe.read_corpus(written(folder, name, content), progress=False)
    assert len(found.metadata) == found.n_documents


def of_format(name, pack=bytes):
    """Read it plain and with lemmas, and quote from it."""

    def parse(folder, content):
        file = written(folder, name, pack(content))
        for options in ({}, {"forms": "lemmas", "language": "en"})[: 1 + len(content) % 2]:
            found = pe.read_corpus(file, progress=False, **options)
            assert len(found.metadata) == found.n_documents
            quoted = pe.passages(found, found.words[0], n=2)
            assert all(x in found.text(at) for at, x in quoted[["document", "passage"]].values)

    return parse


def dictionary(folder, content):
    name = "a.dic" if b"%" in content else "a.yml" if b":" in content else "a.csv"
    lists = pe.read_dictionary(written(folder, name, content))
    assert all(lists.values())
    pe.match_words(["she nurses"], lists)


def dates(folder, content):
    from pyembed.corpus.days import dates_of, days_of
    from pyembed.corpus.years import years_of, years_of_files

    times = pd.Series(content.decode(errors="replace").split("\n"), name="date")
    for read in (years_of_files, years_of):
        first, last = read(times, str)
        dates_of(first, days_of(times, None, read is years_of_files))
        assert not ((first > last) | (abs(first) > 3000) | (abs(last) > 3000)).any()


def words(folder, content):
    assert all(pe.read_words(written(folder, "words.csv", content)))


def test_sets(folder, content):
    file = written(folder, "test.txt", content)
    if content.startswith(b":"):
        assert all(read_questions(file, "utf-8").values())
    else:
        assert all(np.isfinite(score) for _, _, score in read_pairs(file, None, "utf-8"))


def reference(folder, content):
    assert np.isfinite(as_reference(written(folder, "a.csv", content)).table.value).all()


def saved(folder, content):
    """A trend, or the two kinds of member of an archive, packed here so that its checksums hold."""
    if b"\x93NUMPY" not in content:
        repr(pe.read_trend(written(folder, "a.trend", content)))
        return
    packed, at = io.BytesIO(), content.index(b"\x93NUMPY")
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("pyembed.json", content[:at])
        archive.writestr("0.npy", content[at:])
    with open_archive(written(folder, "a.zip", packed.getvalue()), "weights") as (_, parts):
        assert parts is not None


def saved_samples():
    toy = pe.as_embedding([[1, 0], [0, 1], [1, 2]], ["she", "he", "pilot"])
    from pyembed.trend.saving import trend_json

    array = io.BytesIO()
    np.save(array, np.ones(2, "<f4"))
    header = b'{"version": 1, "kind": "weights", "parts": {"x": {"_array": 0, "shape": [2]}}}'
    trend = pe.bias_over_time({1900: toy, 1950: toy}, "pilot", "she", "he")
    return [trend_json(trend).encode(), header + array.getvalue()]


def cases(*patterns):
    return [file.read_bytes() for pattern in patterns for file in sorted(CASES.glob(pattern))]


# name -> (parser, samples)
PARSERS = {
    "vectors": (vectors, lambda: [*cases("*.vec", "*.bin", "*.txt"), gzip.compress(b"a 1 2\n")]),
    "matrix": (vectors, lambda: cases("archives/r_matrix.csv")),
    "text": (
        of_format("a.txt"),
        lambda: [
            *cases("archives/*.TXT", "archives/[cgo]*/*.txt", "archives/hein/speeches*"),
            *cases("archives/parlamint/*/*.txt"),
            WLP.encode(),
            b'"year" "text"\n"1" 1950 "a &amp; b"\n',
        ],
    ),
    "records": (of_format("a.xml"), lambda: cases("exports/[agop]*.xml", "exports/deb*.xml")),
    "exports": (
        of_format("a.txt"),
        lambda: cases("exports/*.html", "exports/*.srt", "exports/P*.txt", "exports/alc*.txt"),
    ),
    "cells": (of_format("a.csv"), lambda: cases("exports/[bhm]*.csv", "exports/numbers.csv")),
    "conllu": (of_format("a.conllu"), lambda: [CONLLU.encode()]),
    "tei": (
        of_format("a.xml"),
        lambda: [x.encode() for x in (NOVEL, SITTING.format("2016-01-01"), TAGGED)],
    ),
    "word": (of_format("a.docx", word_file), lambda: [word_xml("#A", "b c"), NEXIS_IN_WORD]),
    "html": (of_format("a.html"), lambda: [PAGE.encode()]),
    "json": (
        of_format("a.json"),
        lambda: [b'{"data": [{"date": "1950-01-02", "text": "a \\ud83d"}]}'],
    ),
    "dictionary": (
        dictionary,
        lambda: [*cases("archives/*.dic"), b"a:\n  b:\n  - nurs*\n  c: [x|y]\n", b"a,b\nshe,he\n"],
    ),
    "native": (vectors, lambda: [(FORMATS / "version-1.pyembed").read_bytes()]),
    "fasttext": (vectors, lambda: [fasttext_sample()]),
    "corpus": (
        corpus,
        lambda: [*cases("*.csv"), b'{"year": 1950, "text": "a b"}\n', b"text\tyear\na\t1950\n"],
    ),
    "dates": (
        dates,
        lambda: [b"1950-03-31\n3 May 1660\n1949/50\n1950s\n44 BC", b"a/1950_1234.txt"],
    ),
    "words": (words, lambda: [b"# jobs\nnurse\njudge\n", b'Title\nword;n\n"nurse";1\n', b"a, b c"]),
    "test_sets": (
        test_sets,
        lambda: [b"Word 1,Word 2,score\ncat,dog,7.5\na,b,1\n", b": family\nman king woman queen\n"],
    ),
    "reference": (
        reference,
        lambda: [b"word;year;share\nnurse;1950;0,9\n", b"period,low,high,x\n1900-19,1,3,2%\n"],
    ),
    "saved": (saved, saved_samples),
}


def attempt(name, folder, content):
    """Return whether the parser took the bytes. Any error but a named cause is a fault."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", pe.PyembedWarning)
        try:
            PARSERS[name][0](folder, content)
        except pe.InputError:
            return False
    return True
