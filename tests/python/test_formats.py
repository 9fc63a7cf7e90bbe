"""A file of each stored version must always open, whole."""

import numpy as np
from support import ROOT

import pyembed as pe


def test_version_1():
    embedding = pe.read_embedding(ROOT / "tests/formats/version-1.pyembed")
    values = np.arange(6.0).reshape(3, 2)
    assert embedding.words == ["she", "café", "new york"]
    assert np.array_equal(embedding.vectors, values)
    assert np.array_equal(embedding.context_vectors, -values)
    assert np.array_equal(embedding.biases, values / 4)
    assert embedding.counts.tolist() == [2**40, 5, 1]
    assert np.array_equal(embedding.loss, [1.5, np.nan], equal_nan=True)
    assert embedding.settings == {"model": "fasttext", "weights": [1, 0.5], "tolerance": None}
    assert embedding.subwords.hashing == (3, 3, 4)
    assert embedding.subwords.vectors.tolist() == [[1, 0], [0, 1], [2, 2], [4, 8]]
    assert embedding["he"].tolist() == [1, 0]
