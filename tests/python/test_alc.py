"""A la carte vectors and embedding regression, against slow versions of their definitions."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
import scipy.linalg

import pyembed as pe
from pyembed.corpus.base import replaced

KNOWN = [f"w{n}" for n in range(12)]
BASE = pe.as_embedding(np.random.default_rng(0).normal(size=(12, 4)), KNOWN)
IDENTITY = np.eye(4)


def speeches(seed, n=60, difference=0.0):
    """Each speaker has habits of their own. The parties differ by `difference`."""
    random, rows = np.random.default_rng(seed), []
    for speaker in range(n):
        party = "lr"[speaker % 3 == 0]
        weights = random.dirichlet(np.r_[1 + difference * (party == "r"), np.ones(11), 3, 1])
        for _ in range(2):
            words = random.choice([*KNOWN, "tax", "unknown"], 25, p=weights)
            text = " ".join([*words, "w1", "tax"])
            rows.append({"speaker": speaker, "party": party, "age": random.normal(), "text": text})
    return pd.DataFrame(rows)


def by_speaker(frame):
    """A corpus whose own clusters are the speakers."""
    return replaced(pe.as_corpus(frame), cluster="speaker")


def uses(frame, window):
    for row, text in enumerate(frame.text):
        words = text.split()
        for at, word in enumerate(words):
            near = words[max(at - window, 0) : at] + words[at + 1 : at + 1 + window]
            yield row, word, [x for x in near if x in KNOWN]


@pytest.mark.parametrize("weighting", ["log", 150])
def test_the_transform_and_the_vectors(weighting):
    frame, near, counts = speeches(1), defaultdict(list), defaultdict(int)
    for _, word, neighbours in uses(frame, 2):
        near[word] += neighbours
        counts[word] += 1
    contexts = np.array([BASE[near[word]].mean(axis=0, dtype=float) for word in KNOWN])
    seen = np.array([counts[word] for word in KNOWN])
    weighted = contexts.T * (np.log(seen) if weighting == "log" else seen >= weighting)
    expected = np.linalg.solve(weighted @ contexts, weighted @ BASE.vectors).T
    transform = pe.fit_alc(frame, BASE, window=2, weighting=weighting)
    assert transform == pytest.approx(expected, rel=1e-5)
    vector = pe.train_alc(frame, BASE, transform, window=2)["tax"]
    assert vector == pytest.approx(expected @ BASE[near["tax"]].mean(axis=0, dtype=float), rel=1e-4)


def slow_squared_norms(x, y, clusters):
    loadings = np.linalg.pinv(x)
    left = np.eye(len(x)) - x @ loadings
    total = ((loadings @ y) ** 2).sum(axis=1)
    for each in set(clusters):
        own = np.asarray(clusters == each)
        root = scipy.linalg.fractional_matrix_power(left[np.ix_(own, own)], -0.5).real
        total -= ((loadings[:, own] @ root @ left[own] @ y) ** 2).sum(axis=1)
    return total[1:]


@pytest.mark.parametrize("cluster", [False, None, "speaker"])
def test_the_regression_agrees_with_the_sandwich_formula(cluster):
    frame = speeches(2, n=12)
    found = [(row, near) for row, word, near in uses(frame, 6) if word == "tax"]
    rows, y = frame.iloc[[row for row, _ in found]], np.array([BASE[x].mean(0) for _, x in found])
    x = np.c_[np.ones(len(y)), rows.party == "r", rows.age]
    table = pe.embedding_regression(
        by_speaker(frame), "tax", ["party", "age"], BASE, IDENTITY, cluster=cluster
    )
    assert table.term.tolist() == ["party: r against l", "age"]
    assert table.estimate.tolist() == pytest.approx(
        slow_squared_norms(x, y, rows.speaker.values), abs=1e-6
    )


@pytest.mark.filterwarnings("ignore:Left out")
def test_no_difference_averages_zero_and_a_real_one_is_found():
    def fit(frame):
        options = {"cluster": "speaker", "draws": 99}
        return pe.embedding_regression(by_speaker(frame), "tax", "party", BASE, IDENTITY, **options)

    null = pd.concat([fit(speeches(seed, n=30)) for seed in range(60)])
    assert abs(null.estimate.mean()) < 3 * null.estimate.sem()
    assert (null.p_value <= 0.05).mean() <= 0.12
    real = fit(speeches(0, difference=6)).iloc[0]
    assert real.low > 0
    assert 0.01 <= real.p_value < 0.05


def test_what_is_left_out_is_counted():
    frame = speeches(3, n=12)
    frame.loc[0, ["text", "party"]], frame.loc[1, "text"] = ("tax w1", None), "unknown tax"
    with pytest.warns(pe.PyembedWarning, match="Left out 2 uses of .*: 1 with an empty variable"):
        pe.embedding_regression(frame, "tax", "party", BASE, IDENTITY)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variables": "same"}, "does not vary"),
        ({"variables": ["party", "twin"]}, "cannot tell 2 terms apart"),
        ({"variables": "parti"}, "Did you mean 'party'"),
        ({"transform": np.eye(3)}, "Get one from `fit_alc`"),
        ({"embedding": pe.as_embedding(IDENTITY, list("WXYZ"))}, "shares no word"),
    ],
)
def test_mistakes_name_their_cause(options, message):
    frame = speeches(4, n=12).assign(same=1, twin=lambda x: x.party)
    options = {"variables": "party", "embedding": BASE, "transform": IDENTITY, **options}
    with pytest.raises(pe.InputError, match=message):
        pe.embedding_regression(frame, "tax", **options)
