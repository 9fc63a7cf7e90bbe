from itertools import combinations

import numpy as np
import pytest
from documents import word_file, word_xml
from support import CASES, FEMALE, MALE, QUICK, assert_same_trend, documents_of

import pyembed as pe

WORDS = ["she", "her", "he", "him", "nurse", "nurses", "nursery", "social_work", "pilot"]
VECTORS = np.random.default_rng(0).normal(size=(9, 4))
COUNTS = [90, 80, 70, 60, 30, 10, 5, 5, 5]


@pytest.fixture
def embedding():
    return pe.Embedding(VECTORS, WORDS, counts=COUNTS)


def test_a_wildcard_is_the_list_of_its_matches(embedding):
    found = pe.measure_bias(embedding, ["Nurs*", "nurse", "social w*"], ["she", "he?"], MALE)
    assert found.equals(
        pe.measure_bias(embedding, ["nurse", "nursery", "nurses", "social_work"], FEMALE, MALE)
    )
    assert [x["word"] for x in found.attrs["matches"]] == [
        "nurse",
        "nursery",
        "nurses",
        "social_work",
        "her",
    ]
    with pytest.warns(pe.PyembedWarning, match="'doct\\*' has a wildcard that matches no word"):
        pe.measure_bias(embedding, ["nurse", "doct*"], FEMALE, MALE)
    with pytest.raises(pe.InputError, match="Both `a` and `b` hold 'her'"):
        pe.measure_bias(embedding, "nurse", FEMALE, ["(he*)"])
    with pytest.raises(pe.InputError, match="pairs the groups' words.*'h\\*' matches several"):
        pe.measure_bias(embedding, "nurse", ["she"], ["h*"], "direct")


def test_a_pooled_term_is_its_forms_weighed_by_their_uses(embedding):
    by_hand = pe.as_embedding([*VECTORS[:4], (3 * VECTORS[4] + VECTORS[5]) / 4], [*WORDS[:4], "x"])
    expected = pe.measure_bias(by_hand, "x", FEMALE, MALE).score[0]
    assert pe.measure_bias(embedding, "nurse|nurses|matron", FEMALE, MALE).score[
        0
    ] == pytest.approx(expected, 1e-5)
    trend = pe.bias_over_time({1900: embedding}, "(nurse | nurses)", FEMALE, MALE)
    assert trend.words[["estimate", "count"]].values.tolist() == [
        [pytest.approx(expected, 1e-5), 40]
    ]


def test_patterns_go_wherever_a_list_does(embedding):
    assert (
        pe.weat_test(embedding, ["nurse*"], ["pilot|social work"], FEMALE, MALE).scores.word.size
        == 4
    )
    assert len(pe.project_words(embedding, ["nurs*", "she|her"])) == 4
    assert set(pe.semantic_change({1900: embedding, 1950: embedding}, words=["nurs*"]).word) == set(
        WORDS[4:7]
    )
    assert set(pe.top_words(embedding, "she|her", MALE, among=["nurs*"]).word) == set(WORDS[4:7])
    assert list(pe.count_by_document(["nurse a nurses"], words=["nurs*"]).words) == [
        "nurse",
        "nurses",
    ]
    matches = pe.match_words(embedding, {"care": ["nurse*", "doct*"]})
    assert matches.fillna("").values.tolist() == [
        ["care", "nurse*", "nurse", 30],
        ["care", "nurse*", "nurses", 10],
        ["care", "nurse*", "nursery", 5],
        ["care", "doct*", "", 0],
    ]


def test_a_study_joins_the_phrases_of_its_lists(planted, tmp_path):
    lists, options = ["the pilot", "f?", "nurse|judge"], QUICK | {"checks": False}
    trend = pe.bias_over_time(planted, lists, FEMALE, MALE, **options)
    assert trend.matches.word.tolist() == [
        "the_pilot",
        *(f"f{n}" for n in range(8)),
        "nurse",
        "judge",
    ]
    assert "the pilot = the_pilot" in repr(trend)
    joined = pe.bias_over_time(
        pe.join_phrases(planted, ["the pilot"]), lists, FEMALE, MALE, **options
    )
    assert trend.table.equals(joined.table)
    pe.train_study(planted, words=lists, path=tmp_path / "a.study", **options)
    assert_same_trend(
        trend, pe.bias_over_time(pe.read_study(tmp_path / "a.study", planted), lists, FEMALE, MALE)
    )
    with pytest.warns(pe.PyembedWarning, match="'the nurse' is several words.*train_study"):
        pe.bias_over_time(pe.read_study(tmp_path / "a.study"), ["the nurse", "nurse"], FEMALE, MALE)


def test_forms_are_pooled_in_the_text():
    corpus = pe.pool_words(
        ["Nurses met a District Nurse.", "Nursing pays"], {"nurse": ["nurs*", "district nurse"]}
    )
    assert documents_of(corpus) == ["nurse met a nurse", "nurse pays"]
    assert pe.passages(corpus, "nurse").written.tolist() == ["Nurses", "District Nurse", "Nursing"]
    with pytest.raises(pe.InputError, match="'nursing' would count as both"):
        pe.pool_words(["Nursing pays"], {"care": ["nurs*"], "doing": ["*ing"]})


def test_liwc(tmp_path):
    file = CASES / "archives/gender.dic"
    assert pe.read_dictionary(file) == {
        "female": ["she", "her", "waitress"],
        "male": ["he", "him"],
        "work": ["nurs*", "waitress"],
    }
    assert pe.read_words(file, "Female") == ["she", "her", "waitress"]
    with pytest.raises(pe.InputError, match="'female', 'male', 'work'"):
        pe.read_words(file)
    (file := tmp_path / "a.dic").write_text("%\n01 work (Work)\n%\nday care 01\nlike\t(01)1/2\n")
    with pytest.warns(pe.PyembedWarning, match="left out 1 word.*'like'"):
        assert pe.read_words(file) == ["day care"]
    (file := tmp_path / "a.dicx").write_text("DicTerm,female,work\nshe,X,\nnurs*,,X\n")
    assert pe.read_dictionary(file) == {"female": ["she"], "work": ["nurs*"]}


def test_quanteda_s_yaml(tmp_path):
    (file := tmp_path / "a.yml").write_text(
        "gender:\n  female:\n  - she\n  - wom*\n  male: [he]\nnot:\n- no\n- null\n"
    )
    assert pe.read_dictionary(file) == {
        "gender.female": ["she", "wom*"],
        "gender.male": ["he"],
        "not": ["no", "null"],
    }
    assert (pe.read_words(file, "male"), pe.read_words(file, "gender")) == (
        ["he"],
        ["she", "wom*", "he"],
    )
    file.write_text("a: &a [x, x]\nb: [*a, *a]\n")
    with pytest.raises(pe.InputError, match="has an alias"):
        pe.read_dictionary(file)


@pytest.mark.parametrize(
    "content", ["female,male\nshe,he\nher,\n", "list;word\nfemale;she\nfemale;her\nmale;he\n"]
)
def test_a_table_of_lists(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert pe.read_dictionary(tmp_path / "a.csv") == {"female": ["she", "her"], "male": ["he"]}


@pytest.mark.parametrize(
    "heading", ["Occupations", "term", "Jobs:", "Jobs\n----", "My list of jobs"]
)
def test_a_heading_is_not_a_word(tmp_path, heading):
    (file := tmp_path / "occupations.txt").write_text(f"{heading}\nnurse\n(judge|judges)\n")
    with pytest.warns(pe.PyembedWarning, match="for a heading"):
        assert pe.read_words(file) == ["nurse", "(judge|judges)"]


def test_two_lists_in_one_file_and_a_row_of_totals(tmp_path):
    (file := tmp_path / "a.csv").write_text("Women:\nshe\nMen:\nhe\n")
    with pytest.raises(pe.InputError, match="several lists"):
        pe.read_words(file)
    file.write_text("word,count\ntotal,1\nnurse,2\nTotal,3\n")
    with pytest.warns(pe.PyembedWarning, match="down to 'nurse'"):
        assert pe.read_words(file) == ["total", "nurse"]


def test_a_target_cannot_be_a_word_of_a_group(embedding):
    with pytest.raises(pe.InputError, match="shares 'she' with a group"):
        pe.measure_bias(embedding, ["nurse", "she"], ["she", "her"], "he")


def test_a_doubtful_heading_and_one_in_word(tmp_path):
    (file := tmp_path / "a.txt").write_text("Jobs\nnurse\njudge\n")
    with pytest.warns(pe.PyembedWarning, match="read 'Jobs' as a word.*`column`"):
        pe.read_words(file)
    assert pe.read_words(file, "Jobs") == ["nurse", "judge"]
    (file := tmp_path / "a.docx").write_bytes(word_file(word_xml("#jobs", "Nurse", "Judge")))
    with pytest.warns(pe.PyembedWarning, match="for a heading"):
        assert pe.read_words(file) == ["Nurse", "Judge"]


def test_coherence_is_its_definition(embedding):
    a, b = ["she", "her"], ["he", "him"]
    units = dict(zip(WORDS, VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True), strict=True))
    found = pe.word_coherence(embedding, a, b).set_index("list")
    offsets = [units[x] - units[y] for x, y in zip(a, b, strict=True)]
    assert found.pair_dir["a - b"] == pytest.approx(
        np.dot(*offsets) / np.prod(np.linalg.norm(offsets, axis=1)), 1e-4
    )
    every = np.array(list(units.values()))
    r = np.corrcoef([every @ (units[x] - every.mean(axis=0)) for x in a])[0, 1]
    assert found.split_half["a"] == pytest.approx(2 * r / (1 + abs(r)), 1e-4)
    cosines = [units[x] @ units[y] for x, y in combinations(WORDS[4:7], 2)]
    assert pe.word_coherence(embedding, "nurs*").mean_cosine[0] == pytest.approx(
        np.mean(cosines), 1e-4
    )


def test_a_real_axis_is_coherent_and_gets_its_own_words(planted):
    embedding = pe.train_word2vec(planted, dim=16, sample=0)
    women, men = ["she", "her", "f0", "f1"], ["he", "him", "m0", "m1"]
    real = pe.word_coherence(embedding, women, men).iloc[2]
    mixed = pe.word_coherence(embedding, women[:2] + men[2:], men[:2] + women[2:]).iloc[2]
    assert real.split_half > 0.9 > 0.3 > mixed.split_half
    assert real.pair_dir > 0.8 > 0 > mixed.pair_dir
    suggested = pe.suggest_words(embedding, women, men, n=7).groupby("list").word.agg(set)
    assert suggested["a"] == {"nurse", *(f"f{n}" for n in range(2, 8))}
