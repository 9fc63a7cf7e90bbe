import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import pyembed as pe

GROUPS = {"_women": ["She", "woman", "girl"], "$men$": ["he", "man", "boy"]}


def test_document_vectors_are_means(toy):
    texts = ["She, she the nurse", "the", "he she"]
    with pytest.warns(
        pe.PyembedWarning, match=r"2 of 7 tokens have no vector \('the'\).*1 document"
    ):
        vectors = pe.document_vectors(toy, texts)
    assert vectors[0] == pytest.approx(toy[["she", "she", "nurse"]].mean(axis=0))
    assert np.isnan(vectors[1]).all()
    weights = [2, 1 + math.log(2)]
    expected = np.average(toy[["she", "nurse"]], axis=0, weights=weights)
    weighted = pe.document_vectors(toy, ["she she nurse", "he she"], weighting="tfidf")
    assert weighted[0] == pytest.approx(expected)


@pytest.mark.parametrize("weighting", ["mean", "tfidf"])
def test_document_similarity(toy, weighting):
    texts = ["she nurse", "he he judge she", "pilot"]
    vectors = pe.document_vectors(toy, texts, weighting=weighting)
    cosines = pe.document_similarity(toy, texts, weighting=weighting)
    assert cosines[np.triu_indices(3, 1)] == pytest.approx(1 - pdist(vectors, "cosine"))
    query = pe.document_similarity(toy, texts, texts[1], weighting=weighting)
    assert query.ravel() == pytest.approx(cosines[1])


def test_too_many_pairs_are_refused(toy):
    with pytest.raises(pe.InputError, match="1,600,000,000 pairs"):
        pe.document_similarity(toy, ["she"] * 40_000)


def test_three_words_keep_their_distances(toy):
    with pytest.warns(pe.PyembedWarning, match="Left out 1 word without a vector: 'zzz'"):
        table = pe.project_words(toy, ["she", "zzz", "he", "nurse"])
    units = toy[table.word] / np.linalg.norm(toy[table.word], axis=1, keepdims=True)
    assert list(table) == ["word", "x", "y"]
    assert pdist(table[["x", "y"]]) == pytest.approx(pdist(units), rel=1e-6)
    with pytest.raises(pe.InputError, match="three words or more"):
        pe.project_words(toy, ["she", "he"])


def test_the_map_draws_the_table_with_labels_apart(toy, tmp_path):
    table, figure = pe.project_words(toy, GROUPS), pe.plot_words(toy, GROUPS, tmp_path / "map.svg")
    (panel,) = figure.axes
    points = np.concatenate([each.get_offsets() for each in panel.collections])
    assert np.array_equal(points, table[["x", "y"]])
    assert [text.get_text() for text in figure.legends[0].texts] == list(GROUPS)
    boxes = [text.get_window_extent() for text in pe.plot_words(toy, toy.words).axes[0].texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 14


def test_the_projectors_files(toy, tmp_path):
    pe.write_projector(toy, tmp_path / "out", words=["she", "nurse"])
    assert (tmp_path / "out/metadata.tsv").read_text() == "she\nnurse\n"
    assert np.array_equal(
        np.loadtxt(tmp_path / "out/vectors.tsv", delimiter="\t"), toy[["she", "nurse"]]
    )
    with pytest.raises(pe.InputError, match="cannot show"):
        pe.write_projector(pe.as_embedding([[1]], ["a\tb"]), tmp_path)
