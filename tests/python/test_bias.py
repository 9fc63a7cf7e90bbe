import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group
from support import data_file

import pyembed as pe

A, B = ["she", "woman", "girl"], ["he", "man", "boy"]
X, Y = ["clerk", "nurse", "dancer"], ["engineer", "pilot", "judge"]


def test_relative_norm_distance(toy):
    table = pe.measure_bias(toy, Y + X, A, B)
    assert list(table) == ["word", "score"]
    expected = [-0.374743, -0.202268, -0.066148, 0.236724, 0.658957, 0.422818]
    assert table.score.tolist() == pytest.approx(expected, abs=1e-6)


def test_one_word_groups_and_named_lists(toy):
    table = pe.measure_bias(toy, {"care": "Nurse", "build": ["engineer "]}, "she", "he")
    assert table[["targets", "word"]].values.tolist() == [["care", "nurse"], ["build", "engineer"]]
    assert table.score.tolist() == pytest.approx([0.745932, -0.098096], abs=1e-6)


@given(st.integers(0, 10**6))
def test_scores_ignore_rotation_and_length_and_flip_with_the_groups(toy, seed):
    random = np.random.default_rng(seed)
    moved = toy.vectors @ ortho_group.rvs(4, random_state=random) * random.uniform(0.1, 9, (14, 1))
    flipped = pe.measure_bias(pe.as_embedding(moved, toy.words), X, B, A).score
    assert (-flipped).tolist() == pytest.approx(pe.measure_bias(toy, X, A, B).score, abs=1e-5)


def test_missing_words_are_listed(toy):
    embedding = pe.as_embedding(np.vstack([toy.vectors, np.zeros(4)]), [*toy.words, "coder"])
    with pytest.warns(pe.PyembedWarning, match="Left out 2 words: 'coder'.*'lass' from `a`"):
        table = pe.measure_bias(embedding, ["nurse", "coder"], [*A, "lass"], B)
    assert table.score.tolist() == pytest.approx([0.658957], abs=1e-6)
    assert table.attrs["dropped"] == [
        {"word": "coder", "list": "targets", "reason": "its vector is all zeros"},
        {"word": "lass", "list": "a", "reason": "not in the embedding"},
    ]


def test_a_repeated_word_counts_once(toy):
    with pytest.warns(pe.PyembedWarning, match="`a` repeats 'she'"):
        assert pe.measure_bias(toy, X, [*A, "She"], B).equals(pe.measure_bias(toy, X, A, B))


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ((X, ["womman"], B), "No word of the list `a` is left.*Did you mean 'woman'"),
        (({"jobs": ["zzz"]}, A, B), "No word of the list `jobs` is left"),
        ((X, A, []), "`b` is empty"),
        ((X, A, ["he", "She"]), "Both `a` and `b` hold 'she'"),
        ((X, "she, her", B), "one string"),
        ((X, A, ["he", None]), "item 2 is None"),
    ],
)
def test_mistakes_name_their_cause(toy, lists, message):
    with pytest.raises(pe.InputError, match=message):
        pe.measure_bias(toy, *lists)


@pytest.mark.parametrize(
    ("x", "y", "effect_size", "p_value"),
    [
        (X, Y, 1.671015, 0.05),
        (X[:2], Y, 1.631581, 0.10),
        (["clerk", "nurse", "judge"], ["engineer", "pilot", "dancer"], 0.699415, 0.20),
    ],
)
def test_weat(toy, x, y, effect_size, p_value):
    result = pe.weat_test(toy, x, y, A, B)
    assert result.exact
    assert (result.effect_size, result.p_value) == pytest.approx((effect_size, p_value), abs=1e-6)


def test_weat_statistic_scores_and_sides(toy):
    result = pe.weat_test(toy, X, Y, A, B, alternative="two-sided")
    assert (result.statistic, result.p_value) == pytest.approx((1.449032, 0.1), abs=1e-6)
    assert result.scores.score[:2].tolist() == pytest.approx([0.161270, 0.380003], abs=1e-6)
    assert pe.weat_test(toy, X, Y, A, B, alternative="less").p_value == 1


def test_a_sampled_p_is_seeded_and_near_the_exact_one():
    words = [f"w{index}" for index in range(22)]
    embedding = pe.as_embedding(np.random.default_rng(0).normal(size=(22, 5)), words)
    lists = words[:10], words[10:20], words[20], words[21]
    exact = pe.weat_test(embedding, *lists, permutations=200_000)
    drawn = [pe.weat_test(embedding, *lists, permutations=20_000, seed=n) for n in (1, 1, 2)]
    assert (exact.exact, exact.permutations, drawn[0].exact) == (True, 184_756, False)
    assert drawn[0].p_value == drawn[1].p_value != drawn[2].p_value
    assert drawn[0].p_value == pytest.approx(exact.p_value, abs=0.015)


@pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")
@pytest.mark.parametrize(
    ("source", "file", "numbers"),
    [("glove", "glove840b", range(1, 11)), ("word2vec", "googlenews", [1, 2, 6, 7, 8, 9])],
)
def test_caliskans_effect_sizes(source, file, numbers):
    tests = json.loads(data_file("weat.json").read_text())["tests"]
    embedding = pe.read_embedding(data_file(f"vectors/{file}_weat.txt.xz"))
    for test in (tests[number - 1] for number in numbers):
        swaps = test.get("word2vec_substitutions", {}) if source == "word2vec" else {}
        lists = ([swaps.get(word, word) for word in test[name]["words"]] for name in "XYAB")
        effect_size = pe.weat_test(embedding, *lists, permutations=10).effect_size
        assert effect_size == pytest.approx(test["recomputed_d"][source], abs=1e-3)
        assert effect_size == pytest.approx(test["published_d"][source], abs=0.0051)


def test_gargs_static_result():
    names = ("occupations1950", "female_pairs", "male_pairs")
    lists = [data_file(f"garg/{name}.txt").read_text().split() for name in names]
    embedding = pe.read_embedding(data_file("vectors/googlenews_garg.txt.xz"))
    scores = pe.measure_bias(embedding, *lists).set_index("word").score
    assert (scores.mean(), scores["nurse"]) == pytest.approx((-0.02723, 0.1404), abs=5e-5)
    census = pd.read_csv(data_file("garg/occupation_percentages_gender_occ1950.csv"))
    shares = census[census["Census year"] == 2015].set_index("Occupation").Female
    assert len(scores.index.intersection(shares.index)) == 66
    assert scores.corr(shares) ** 2 == pytest.approx(0.4986, abs=5e-5)
