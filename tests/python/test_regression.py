"""Embedding regression with formulas, along an axis and by group."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import pyembed as pe
from pyembed.regression.least_squares import Fit
from pyembed.regression.lengths import CrossedFit

WORDS = [f"w{number}" for number in range(40)]
BASE = pe.as_embedding(np.random.default_rng(0).normal(size=(40, 5)), WORDS)
GIVEN = {"embedding": BASE, "transform": np.eye(5), "window": 1}


@pytest.fixture(scope="module")
def speeches():
    """One use a document, so that its vector is that of the word after it."""
    random = np.random.default_rng(1)
    party = pd.Categorical(
        random.choice(["right", "left", "green"], 120), ["right", "left", "green", "none"]
    )
    table = pd.DataFrame({"party": party, "year": random.integers(1950, 1960, 120)})
    after = np.where(party == "left", random.integers(3, size=120), random.integers(40, size=120))
    return table.assign(speaker=np.arange(120) % 30, after=after, text=[f"tax w{x}" for x in after])


def test_along_an_axis_it_is_least_squares_with_robust_errors(speeches):
    found = pe.embedding_regression(
        speeches, "tax", "~ party * I(year - 1955)", axis=("w0", "w9"), cluster=False, **GIVEN
    )
    unit = BASE.vectors / np.linalg.norm(BASE.vectors, axis=1, keepdims=True)
    scores = unit[speeches.after] @ (unit[0] - unit[9]) / np.linalg.norm(unit[0] - unit[9])
    left, green, year = speeches.party == "left", speeches.party == "green", speeches.year - 1955
    design = np.column_stack([np.ones(120), left, green, year, left * year, green * year])
    loadings = np.linalg.pinv(design)
    hat = design @ loadings
    errors = np.sqrt(loadings**2 @ ((scores - hat @ scores) ** 2 / (1 - np.diag(hat))))  # HC2
    assert found.term.tolist()[:2] == ["party[T.left]", "party[T.green]"]
    assert found.estimate.tolist() == pytest.approx((loadings @ scores)[1:], abs=1e-6)
    assert found.std_error.tolist() == pytest.approx(errors[1:], abs=1e-6)


def test_a_formula_and_the_names_agree_and_respect_a_factors_order(speeches):
    named, typed = (
        pe.embedding_regression(speeches, "tax", x, **GIVEN)
        for x in (["party", "year"], "~ party + year")
    )
    assert named.term.tolist() == [
        "party: left against right",
        "party: green against right",
        "year",
    ]
    pd.testing.assert_frame_equal(named.drop(columns="term"), typed.drop(columns="term"))
    assert (named.low > 0).tolist() == (named.p_value < 0.05).tolist() == [True, False, False]


def test_fixed_effects_give_the_coefficients_of_their_dummies(speeches):
    table, axis = (
        speeches.assign(town=(np.arange(120) // 7 % 5).astype(str)),
        {"axis": ("w0", "w9"), "cluster": False},
    )
    absorbed, plain = (
        pe.embedding_regression(table, "tax", formula, **axis, **GIVEN)
        for formula in ("~ party | speaker + town", "~ party + C(speaker) + C(town)")
    )
    assert absorbed.estimate.tolist() == pytest.approx(plain.estimate[:2].tolist())


def test_groups_have_their_mean_vector_and_its_neighbours(speeches):
    groups = pe.embedding_regression(
        speeches, "tax", "~ party", per="group", axis=("w0", "w9"), **GIVEN
    )
    mean = BASE.vectors[speeches.after[speeches.party == "left"]].mean(axis=0)
    assert groups.party.tolist() == ["right", "left", "green"]
    assert groups.filter(regex=r"v\d").iloc[1].tolist() == pytest.approx(mean, abs=1e-6)
    assert groups.neighbours[1].split(", ") == BASE.nearest(mean).word.tolist()
    assert groups.score.idxmax() == 1


@pytest.mark.parametrize(("length", "n_speakers"), [(0, 0), (0, 30), (2, 0), (2, 30), (30, 0)])
def test_the_interval_holds_the_truth_and_agrees_with_the_p_value(length, n_speakers):
    """In 60 dimensions, where a small bias in each adds up. A speaker has just two documents."""
    random, found = np.random.default_rng(length), []
    for _ in range(200):
        treated, speakers = random.permutation(60) % 2 * 1.0, np.arange(60) % max(n_speakers, 1)
        outcome = random.normal(size=(60, 60)) + random.normal(size=(30, 60))[speakers]
        outcome[:, 0] += np.sqrt(length) * treated
        fit = Fit(np.c_[treated, np.ones(60)], outcome, [speakers] if n_speakers else [])
        fit = CrossedFit(fit, [np.arange(60)])
        found.append(fit.test(0, fit.squared_length(0), 199, 0.95, random))
    found = pd.DataFrame(found)
    assert ((found.low > 0) == (found.p_value < 0.05)).all()
    assert found.estimate.between(found.low, found.high).all()
    assert 0.91 <= ((found.low <= length) & (length <= found.high)).mean() < 1
    assert found.estimate.mean() == pytest.approx(length, abs=0.5)
    assert (found.high - found.low).mean() < 1.35 * 3.92 * found.estimate.std()


@pytest.mark.parametrize("options", [{}, {"axis": ("w0", "w9")}, {"per": "group"}])
def test_the_clusters_change_the_error_alone(speeches, options):
    table = speeches.assign(
        text=[" ".join([x] * (1 + at % 5)) for at, x in enumerate(speeches.text)],
        speaker=np.sqrt(np.arange(120) * 3).astype(int),
    )
    first, *others = (
        pe.embedding_regression(table, "tax", "party", cluster=x, **options, **GIVEN)
        for x in (None, False, "speaker")
    )
    for other in others:
        same = "^estimate|^v[0-9]"
        assert np.allclose(other.filter(regex=same), first.filter(regex=same), atol=1e-12)
    assert others[0].n_clusters[0] > others[1].n_clusters[0]
    assert "per" in options or others[0].std_error[0] < 0.8 * others[1].std_error[0]


@pytest.mark.parametrize("n_speakers", [6, 30])
def test_errors_hold_when_a_few_speakers_say_the_most(n_speakers):
    random, found = np.random.default_rng(0), []
    speakers = np.repeat(np.arange(n_speakers), 120 // np.arange(1, n_speakers + 1))
    design = np.c_[speakers % 2, np.ones(len(speakers))]
    for _ in range(400):
        habits = random.normal(size=(n_speakers, 1))[speakers]
        outcome = habits + 2 * random.normal(size=habits.shape)
        found.append(CrossedFit(Fit(design, outcome), [speakers]).signed(0, 0.95).p_value)
    assert np.mean(np.less(found, 0.05)) <= 0.075


def test_memory_does_not_grow_with_the_terms():
    random = np.random.default_rng(0)
    base = pe.as_embedding(random.normal(size=(40, 100)), WORDS)
    table = pd.DataFrame({"text": [f"tax w{x}" for x in random.integers(40, size=4000)]})
    corpus = pe.as_corpus(table.assign(level=[f"l{x % 20}" for x in range(4000)]))
    tracemalloc.start()
    pe.embedding_regression(corpus, "tax", "level", base, np.eye(100), draws=19)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * (4000 * 100 * 8)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("tax ~ party", "starts with ~"),
        ("~ prty", "has the variables 'party'"),
        ("~ party +", "cannot be worked out"),
        ("~ party | speakr", "speaker"),
        ("~ speaker | speaker", "the fixed effects determine"),
        ("~ log(year - 1950)", "not a finite number"),
        ("~ 1", "0 terms"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_formula_that_cannot_be_fitted_says_why(speeches, formula, message):
    with pytest.raises(pe.InputError, match=message):
        pe.embedding_regression(speeches, "tax", formula, **GIVEN)
