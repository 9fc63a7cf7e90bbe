"""A file of each stored version must always open, whole."""

import pickle

import numpy as np
import pytest
from support import ROOT, planted_texts

import pyembed as pe
from pyembed.study.backends.cache import Cache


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


def test_network_version_1():
    model = pe.neural.load_model(ROOT / "tests/formats/version-1.network")
    ids = np.array([[1, 2, 0], [3, 1, 2]])
    assert model.predict(ids, verbose=0).ravel() == pytest.approx([0.508912, 0.601137], abs=1e-6)
    model.fit(ids, [0, 1], shuffle=False, verbose=0)  # goes on with the optimiser's saved sums
    assert model.predict(ids, verbose=0).ravel() == pytest.approx([0.478146, 0.644969], abs=1e-6)


def test_classifier_and_language_model_version_1():
    classifier = pe.read_model(ROOT / "tests/formats/version-1.classifier")
    assert classifier.labels == ["bad", "good"]
    assert classifier.probabilities(["fine film"]).good[0] == pytest.approx(0.934470, abs=1e-6)
    language = pe.read_model(ROOT / "tests/formats/version-1.language")
    assert language.perplexity(["she flies a plane"]) == pytest.approx(5.016719, rel=1e-5)


def test_trend_version_1(tmp_path):
    trend = pe.read_trend(ROOT / "tests/formats/version-1.trend.gz")
    assert trend.change.by.tolist() == ["b", "café"]
    assert trend.table.estimate[0] == -1.348523351901489
    assert trend.replicates.score[7] == 1.3213894119381597
    assert trend.word_lists == {"targets": ["pilot"], "a": ["she"], "b": ["he"]}
    tables = trend.words, trend.check(), trend.top_words, trend.passages, trend.periods
    assert list(map(len, tables)) == [4, 12, 80, 24, 4]
    trend.report(tmp_path / "report.html")
    assert "a bootstrap" in (tmp_path / "report.html").read_text()


def test_store_version_1():
    corpus = pe.read_corpus(ROOT / "tests/formats/version-1.store")
    assert [corpus.tokens(n) for n in (0, 1)] == [["she", "flies"], ["she", "owns", "a", "café"]]
    assert corpus.ids.tolist() == [0, 1, 0, 2, 3, 4]
    assert (corpus.years.tolist(), corpus.last_years.tolist()) == ([1949, 1660], [1950, 1660])
    assert corpus.metadata.values.tolist() == [["1949/50", "007", 31], ["3 May 1660", "b", 40]]


def test_cached_fit_version_1():
    folder = ROOT / "tests/formats"
    result, warnings = Cache(folder).get(folder / "version-1.fit")
    assert (result["words"], result["vectors"].tolist()) == (["she"], [[0.5, -2]])
    assert warnings == ["Rough."]


def test_study_version_1_and_trend_version_2():
    study = pe.read_study(ROOT / "tests/formats/version-1.study")
    trend = pe.read_trend(ROOT / "tests/formats/version-2.trend.gz")
    again = pe.bias_over_time(study, "pilot", "she", "he")
    for each in (trend, again):
        slope = each.estimate_slope(adjust="controls")
        found = slope.loc[0, ["estimate", "std_error"]].tolist()
        assert found == pytest.approx([-0.070589458, 0.056288668])
    assert study.period_embeddings()["1900-1949"].dim == 2


def test_study_version_2_and_trend_version_3():
    study = pe.read_study(ROOT / "tests/formats/version-2.study")
    trend = pe.read_trend(ROOT / "tests/formats/version-3.trend.gz")
    again = pe.bias_over_time(study, "pilot", "she", "he")
    for each in (trend, again):
        slope = each.estimate_slope(adjust="controls")
        found = slope.loc[0, ["estimate", "std_error"]].tolist()
        assert found == pytest.approx([0.416771, 0.019576], abs=1e-5)


def test_trend_version_4():
    trend = pe.read_trend(ROOT / "tests/formats/version-4.trend.gz")
    assert trend.change.loc[0, ["estimate", "unadjusted"]].tolist() == pytest.approx([5.699103] * 2)
    assert trend.estimate_slope().estimate[0] == pytest.approx(5.699103 / 5, rel=0.01)
    assert "40 passages" in pe.methods_paragraph(trend)


def test_replication_archive_version_3():
    """It has no training, whose last digits would depend on the processor."""
    texts = planted_texts(documents=(30, 30))
    texts = texts.assign(year=texts.year + texts.index % 30, genre=["a", "b", "b"] * 20)
    compared = pe.run_replication(ROOT / "tests/formats/replication-3.zip", texts)
    assert compared.matches.all()
    assert {"change", "curve", "validation", "corrected.change"} <= set(compared.table)


def test_pickled_study_and_results_of_version_0_2():
    content = (ROOT / "tests/formats/results-0.2.pickle").read_bytes()
    study, trend, comparison, varied = pickle.loads(content)
    again = pe.bias_over_time(study, ["pilot", "nurse", "judge"], "she", "he")
    assert again.change.estimate[0] == pytest.approx(trend.change.estimate[0])
    assert trend.estimate_slope().estimate[0] == pytest.approx(trend.change.estimate[0] / 5)
    assert (comparison.table.n_words.tolist(), len(varied.table)) == ([3, 3], 2)


def test_pickled_study_and_trends_of_version_0_3():
    study, trend, of_uses = pickle.loads((ROOT / "tests/formats/results-0.3.pickle").read_bytes())
    again = pe.bias_over_time(study, ["pilot", "nurse"], "she", "he", adjust="genre")
    assert again.change.unadjusted[0] == pytest.approx(trend.change.estimate[0], abs=1e-5)
    assert of_uses.estimate_slope().estimate[0] == pytest.approx(of_uses.change.estimate[0] / 5)


def test_store_version_2():
    corpus = pe.read_corpus(ROOT / "tests/formats/version-2.store")
    assert [corpus.tokens(n) for n in (0, 1)] == [["l", "homme"], ["au_café"]]
    assert [corpus.text(n) for n in (0, 1)] == ["L'homme, ", "au Café."]
    assert pe.passages(corpus, "au café").written[0] == "au Café"
    assert (list(map(str, corpus.dates)), corpus.cluster) == (["1950-03-31"] * 2, "parent")


def test_store_version_3():
    corpus = pe.read_corpus(ROOT / "tests/formats/version-3.store")
    assert [corpus.tokens(n) for n in (0, 2)] == [["she", "flies"], ["he", "flies"]]
    assert (corpus.years.tolist(), corpus.weights.tolist()) == ([1950, 1951, 1950], [40, 2, 7])
    assert corpus.store.positions_of(np.array([1]), 10).tolist() == [1, 3, 5]
    assert corpus.is_of_ngrams


def test_pickles_of_version_0_1():
    corpus, embedding, trend, comparison = pickle.loads(
        (ROOT / "tests/formats/objects-0.1.pickle").read_bytes()
    )
    assert corpus.tokens(0) == ["she", "flies"]
    assert embedding["pilot"].tolist() == [1, 3]
    assert "Change, last period minus first" in repr(trend)
    assert comparison.words.reference.tolist() == [1, 1]
    with pytest.raises(pe.InputError, match="made by pyembed 0.1"):
        trend.estimate_slope()


def test_pickled_corpora_of_version_0_2(monkeypatch):
    monkeypatch.chdir(ROOT / "tests/formats")  # the pickle names its store by a relative path
    held, store, part = pickle.loads((ROOT / "tests/formats/corpora-0.2.pickle").read_bytes())
    assert (held.tokens(1), held.text(1)) == (["est", "au", "café"], "est au Café.")
    assert (held.rules.language, held.cluster, str(held.dates[2])) == ("fr", "parent", "1990-07-01")
    assert held.digest == held.subset([0, 1, 2]).digest
    assert [store.tokens(n) for n in (0, 1)] == [["l", "homme"], ["au_café"]]
    assert (len(part), part.tokens(0), part.text(0)) == (1, ["au_café"], "au Café.")
    assert pe.passages(part, "au café").written[0] == "au Café"


def test_pickled_network_of_version_0_2():
    model = pickle.loads((ROOT / "tests/formats/network-0.2.pickle").read_bytes())
    weights, bias = model.get_weights()
    assert model.predict([[1.0, 1.0]], verbose=0)[0] == pytest.approx(weights.sum() + bias)
    assert model._compiled.optimizer.iterations == 1
