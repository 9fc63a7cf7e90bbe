"""Scores for each use from counts and static vectors, and the trends made of them."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FEMALE, MALE, assert_same_trend, planted_texts

import pyembed as pe
from pyembed.cli import main
from pyembed.uses.sampling import sample_by_document

COUNTS = {"a": FEMALE, "b": MALE, "model": "counts"}


def plain_scores(documents, word, a, b, window=5, learning=None):
    def neighbours(texts, words):
        for tokens in texts:
            for at in (at for at, token in enumerate(tokens) if token in words):
                yield tokens[max(at - window, 0) : at] + tokens[at + 1 : at + 1 + window]

    near = [Counter(x for own in neighbours(learning or documents, g) for x in own) for g in (a, b)]
    sizes = [each.total() for each in near]

    def weight(token):
        rates = [each[token] / n + 10 / sum(sizes) for each, n in zip(near, sizes, strict=True)]
        return np.log(rates[0] / rates[1])

    return [np.mean(list(map(weight, own))) for own in neighbours(documents, [word])]


@pytest.fixture(scope="module")
def texts():
    table = planted_texts(documents=(12, 12))
    return table.assign(party=["left", "right"] * 12, author=np.arange(24) % 11)


@pytest.fixture(scope="module")
def trend(texts):
    lists = {"x": ["pilot"], "y": ["nurse", "judge"]}
    return pe.bias_over_time(texts, lists, periods=50, cluster=False, **COUNTS)


def test_counts_are_those_of_a_plain_loop(texts):
    uses = pe.score_uses(texts, "pilot", window=3, **COUNTS)
    documents = texts.text.str.split().tolist()
    assert uses.score.tolist() == pytest.approx(plain_scores(documents, "pilot", FEMALE, MALE, 3))
    columns = "targets word score weight document token_number year party author passage"
    assert list(uses) == columns.split()
    assert uses.party.tolist() == texts.party[uses.document].tolist()
    assert all(x in texts.text[at] for at, x in zip(uses.document, uses.passage, strict=True))


def test_a_trend_is_the_mean_of_the_uses_and_its_error_a_plain_jackknife(texts, trend):
    documents = texts.text.str.split().tolist()

    def change(left_out):
        kept = [x for at, x in enumerate(documents) if at != left_out]
        n_early = 12 - (left_out is not None and left_out < 12)
        early, late = (
            np.mean(plain_scores(own, "pilot", FEMALE, MALE, learning=kept))
            for own in (kept[:n_early], kept[n_early:])
        )
        return late - early

    found = trend.change.iloc[0]
    assert found.estimate == pytest.approx(change(None))
    assert found.std_error == pytest.approx(np.sqrt(23 * np.var([change(x) for x in range(24)])))
    assert (found.df, found.p_value < 1e-6) == (11, True)
    assert abs(trend.change.estimate[1]) < found.estimate / 10


def test_a_trend_of_uses_has_its_own_checks_and_all_the_inference(trend, texts, tmp_path):
    checks = trend.check().query("targets == 'x'").set_index("check")
    assert list(checks.index) == [
        "shuffled periods",
        "control words",
        "each word left out",
        "word counts",
        "composition",
    ]
    assert (checks.result.iloc[:3] == "passed").all()
    fewer = pe.bias_over_time(texts, "pilot", ["she"], MALE, 50, model="counts").change.estimate[0]
    moves = trend._scores.without_group_word[0, 1, :, 0, 0]
    assert trend.change.estimate[0] + moves[1] - moves[0] == pytest.approx(fewer, abs=1e-6)
    assert trend.estimate_slope(adjust="controls", per="word").p_adjusted[0] < 0.001
    trend.save(tmp_path / "a.trend")
    assert_same_trend(pe.read_trend(tmp_path / "a.trend"), trend)
    trend.report(tmp_path / "a.html")
    assert "log odds are estimated anew each time" in (tmp_path / "a.html").read_text()


def test_overlapping_periods_subgroups_and_clusters(texts):
    options = {"periods": [(1900, 1900), (1900, 1950)], "by": "party", "cluster": "author"}
    with pytest.warns(pe.PyembedWarning, match="fewer than 10 clusters|overlap"):
        trend = pe.bias_over_time(texts, "pilot", **options, **COUNTS)
    uses = pe.score_uses(texts, "pilot", **COUNTS)
    means = [own.score.mean() for _, x in uses.groupby("party") for own in (x[x.year == 1900], x)]
    assert trend.table.estimate.tolist() == pytest.approx(means)
    assert trend.replicates.replicate.max() == 11


def test_several_groups_are_each_set_against_the_others(texts):
    groups = {"women": FEMALE, "men": MALE, "none": ["the"]}
    uses = pe.score_uses(texts, "nurse", groups=groups, model="counts").query("group == 'women'")
    pairs = [pe.score_uses(texts, "nurse", FEMALE, x, model="counts").score for x in (MALE, "the")]
    assert uses.score.tolist() == pytest.approx(np.mean(pairs, axis=0))


def test_pooled_forms_add_up_and_a_word_of_one_document_is_left_out(texts):
    added = texts.assign(
        text=texts.text + [" f1 maid f2 maids" if x % 4 else "" for x in range(24)]
    )
    added.loc[[0, 12], "text"] += " cook" * 9
    with pytest.warns(pe.PyembedWarning, match="Left out 2 words"):
        trend = pe.bias_over_time(
            added, ["maid|maids", "maid", "pilot", "cook"], periods=50, min_count=10, **COUNTS
        )
    assert trend.words["count"].tolist()[::2] == [18, 18]
    with pytest.warns(pe.PyembedWarning, match="'cook'"):
        trend = pe.bias_over_time(added, ["pilot", "cook"], periods=50, cluster=False, **COUNTS)
    assert "only one document" in trend.dropped.reason[0]


@given(st.lists(st.integers(1, 40), min_size=1, max_size=30), st.integers(2, 60), st.integers(1, 9))
def test_a_sample_keeps_its_limit_the_totals_and_each_documents_share(sizes, most, a_year):
    documents = np.repeat(np.arange(len(sizes)), sizes)
    rows, weights = sample_by_document(
        documents, documents // a_year, most, np.random.default_rng(0)
    )
    assert len(set(rows)) == len(rows) <= most
    assert weights.sum() == pytest.approx(len(documents))
    stood_for = np.bincount(documents[rows], weights, len(sizes))
    assert (np.abs(stood_for - sizes) < weights.max() + 1e-9).all()


def test_a_sample_spares_thin_years_and_depends_on_the_word_and_seed_alone():
    texts = planted_texts(documents=(1, 30))
    every = pe.score_uses(texts, "nurse", **COUNTS)
    some = pe.score_uses(texts, ["judge", "nurse"], max_uses=60, **COUNTS).query("word == 'nurse'")
    assert (some.year == 1900).sum() == (every.year == 1900).sum() < len(some) <= 60
    assert some.weight.sum() == pytest.approx(len(every))
    alone, other = (pe.score_uses(texts, "nurse", max_uses=60, seed=x, **COUNTS) for x in (1, 2))
    assert alone.score.tolist() == some.score.tolist() != other.score.tolist()
    means = pe.score_uses(texts, "nurse", per="document", **COUNTS)
    assert means.score.tolist() == pytest.approx(every.groupby("document").score.mean().tolist())
    assert means.n_uses.sum() == len(every)


def test_an_alc_score_is_the_measure_of_the_transformed_neighbours():
    base = pe.as_embedding([[1, 0], [0, 1], [3, 1], [1, 2]], ["she", "he", "sews", "sails"])
    transform = np.array([[1, 0.5], [0, 2]])
    texts = ["the mate sews and sails", "one mate sails", "mate"]
    with pytest.warns(pe.PyembedWarning, match="1 use of 3 got no score"):
        uses = pe.score_uses(
            texts,
            "mate",
            "she",
            "he",
            model="alc",
            measure="semaxis",
            embedding=base,
            transform=transform,
        )
    vectors = np.array([[2, 1.5], [1, 2]]) @ transform.T
    right = vectors @ [1, -1] / np.sqrt(2) / np.linalg.norm(vectors, axis=1)
    assert uses.score.tolist() == pytest.approx([*right, np.nan], nan_ok=True)


def test_an_alc_study_says_what_it_holds_fixed(planted):
    trend = pe.bias_over_time(
        planted,
        "pilot",
        FEMALE,
        MALE,
        50,
        model="alc",
        replicates=2,
        checks=False,
        embedding=pe.train_svd(planted, dim=4),
    )
    assert "the transform are fixed" in " ".join(repr(trend).split())


def test_variables_keep_their_values_when_their_names_are_taken():
    texts = pd.DataFrame({"date": ["1950-03-31", "1960-01-02"], "score": [7, 8]})
    uses = pe.score_uses(
        texts.assign(text=["she, a mate", "he, a mate"]), "mate", "she", "he", model="counts"
    )
    assert list(uses)[5:] == ["token_number", "year", "date", "score_of_document", "passage"]
    assert (uses.date[0], uses.score_of_document[1]) == (pd.Timestamp("1950-03-31"), 8)


def test_a_store_and_the_command_line_give_the_same_uses(stored, planted, tmp_path):
    right = pe.score_uses(planted, "pilot", **COUNTS)
    pd.testing.assert_frame_equal(pe.score_uses(stored, "pilot", **COUNTS), right)
    lists = ["--targets", "pilot", "--a", "she,her", "--b", "he,him", "--model", "counts"]
    assert main(["uses", str(stored.store.folder), *lists, "-o", str(tmp_path / "a.csv")]) == 0
    assert pd.read_csv(tmp_path / "a.csv").score.tolist() == pytest.approx(right.score.tolist())


def test_robustness_takes_counts_beside_vectors(texts, trend):
    vary = {"model": ["counts", "svd"], "measure": ["rnd", "semaxis"]}
    found = pe.robustness(
        texts, "pilot", FEMALE, MALE, vary=vary, periods=50, dim=4, replicates=24, checks=False
    )
    assert found.table.measure.tolist() == ["", "rnd", "semaxis"]
    assert found.table.estimate[0] == pytest.approx(trend.change.estimate[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "semaxis"}, "log odds and no vectors"),
        ({"interval": "halves"}, "jackknife"),
        ({"epochs": 3}, "`epochs` is not an option of the counts model"),
        ({"max_uses": 1}, "`max_uses`"),
        ({"a": "zebra"}, "'zebra': not in the corpus"),
        ({"model": "maskd"}, "'masked'"),
    ],
)
def test_what_does_not_apply_is_refused(texts, options, message):
    with pytest.raises(pe.InputError, match=message):
        pe.bias_over_time(texts, "pilot", periods=50, **COUNTS | options)


def test_a_study_cannot_be_trained_on_uses(texts):
    with pytest.raises(pe.InputError, match="trains no vectors"):
        pe.train_study(texts, model="masked")
