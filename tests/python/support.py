"""Data shared by the tests."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyembed as pe

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"
DATA = Path(os.environ.get("PYEMBED_TEST_DATA", ROOT.parent / "shared" / "data"))

# R then uses the checkout's core, whose kernels are compiled, in place of its own copy.
R_WITH_THIS_CORE = 'invisible(reticulate::import("pyembed"))\n'
FEMALE, MALE = ["she", "her"], ["he", "him"]
QUICK = {"periods": 50, "dim": 16, "budget": 150_000, "sample": 0, "replicates": 4}


def data_file(name):
    if not (DATA / name).exists():
        pytest.skip(f"needs the reference data file {name}; set PYEMBED_TEST_DATA to its folder")
    return DATA / name


def our_warnings(caught):
    """`pytest.warns` also records those of other libraries."""
    return [str(x.message) for x in caught if x.category is pe.PyembedWarning]


def planted_texts(seed=0, documents=(60, 60)):
    """Texts in which a pilot is a man in 1900 and a woman in 1950. A nurse is always a woman."""
    random = np.random.default_rng(seed)
    rows = []
    for year, n_documents in zip((1900, 1950), documents, strict=True):
        for _ in range(n_documents):
            words = []
            for _ in range(6):
                female = random.random() < 0.5
                pool = [f"{'f' if female else 'm'}{index}" for index in range(8)]
                pool += [*FEMALE, "nurse"] if female else [*MALE, "judge"]
                pool += ["pilot"] * (female == (year == 1950)) + ["the", "and"]
                words += list(random.choice(pool, 40))
            rows.append({"year": year, "text": " ".join(words)})
    return pd.DataFrame(rows)


def bursty_corpus(random, sizes):
    """Documents differ in how far their jobs lean, and no period differs from another."""
    words = ("she", "he", "job1", "job2", "job3", *(f"w{n}" for n in range(35)))
    gender, leaning = (
        np.r_[2, -2, 0, 0, 0, np.linspace(-1.5, 1.5, 35)],
        np.r_[0, 0, 1, 1, 1, [0] * 35],
    )
    ids = []
    for lean in random.normal(0.2, 0.8, sum(sizes)):
        for side in random.choice([-1, 1], 8):
            weights = np.exp(side * (gender + lean * leaning))
            ids.append(random.choice(40, 20, p=weights / weights.sum()))
    years, offsets = np.repeat([1900, 1950], sizes), 160 * np.arange(sum(sizes) + 1)
    return pe.Corpus(words, np.concatenate(ids), offsets, years, pd.DataFrame())


def documents_of(corpus):
    return [" ".join(corpus.tokens(index)) for index in range(corpus.n_documents)]


def assert_same_trend(one, other):
    from pyembed.trend.saving import trend_json

    assert trend_json(one) == trend_json(other)
