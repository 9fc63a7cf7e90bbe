"""The Python face of compat.text2vec. The R tests compare its numbers with the real package's."""

import json
import math
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from support import planted_texts

import pyembed as pe
from pyembed.compat import text2vec as tv


@pytest.mark.skipif(shutil.which("Rscript") is None, reason="needs R with text2vec")
def test_a_script_reads_alike_and_gives_text2vecs_numbers(tmp_path):
    texts = [
        "She flies; she doesn't e-mail.",
        "He flies 3.5 kites",
        "",
        "she, he and SHE fly kites",
    ]
    it = tv.itoken(texts, str.lower, tv.word_tokenizer, ids=list("wxyz"))
    vocabulary = tv.prune_vocabulary(tv.create_vocabulary(it, (1, 2), ["and"]), vocab_term_max=9)
    tcm = tv.create_tcm(it, tv.vocab_vectorizer(vocabulary), skip_grams_window=3)
    dtm = tv.fit_transform(tv.create_dtm(it, tv.vocab_vectorizer(vocabulary)), tv.TfIdf(norm="l2"))
    (tmp_path / "texts.txt").write_text("\n".join(texts) + "\n")
    script = """
        library(text2vec)
        it <- itoken(readLines("texts.txt"), tolower, word_tokenizer, progressbar = FALSE)
        vocabulary <- prune_vocabulary(create_vocabulary(it, c(1, 2), "and"), vocab_term_max = 9)
        tcm <- create_tcm(it, vocab_vectorizer(vocabulary), skip_grams_window = 3)
        dtm <- fit_transform(create_dtm(it, vocab_vectorizer(vocabulary)), TfIdf$new(norm = "l2"))
        parts <- c(list(as.list(vocabulary)), lapply(list(tcm, dtm, sim2(dtm)), as.matrix))
        jsonlite::write_json(parts, "parts.json", digits = NA)
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=tmp_path, check=True)
    terms, *matrices = json.loads((tmp_path / "parts.json").read_text())
    assert vocabulary.to_dict("list") == terms
    assert (tcm.row_names, dtm.row_names, dtm.column_names) == (
        terms["term"],
        [*"wxyz"],
        terms["term"],
    )
    for ours, theirs in zip((tcm, dtm, tv.sim2(dtm)), matrices, strict=True):
        np.testing.assert_allclose(ours.toarray(), theirs, rtol=1e-6)


def test_glove_gives_named_vectors_for_a_study():
    it = tv.itoken_parallel(planted_texts().text)
    vocabulary = tv.create_vocabulary(it)
    tcm = tv.create_tcm(it, tv.vocab_vectorizer(vocabulary))
    glove = tv.GlobalVectors(word_vectors_size=10, vocabulary=vocabulary, x_max=10)
    vectors = glove.fit_transform(tcm, n_iter=50) + glove.components.T
    assert glove.components.shape == (10, 25)
    assert len(glove.get_history()["cost_history"]) == 50
    cosines = tv.sim2(vectors, vectors.loc[["she"]])["she"]
    assert cosines["nurse"] > cosines["judge"]
    assert pe.as_embedding(glove).similarity("she", "nurse") == pytest.approx(
        cosines["nurse"], 1e-5
    )
    shuffled = tv.GloVe(10, 10, shuffle=True).fit(tcm, 50).get_word_vectors()
    assert not shuffled.equals(vectors)
    assert tv.GloVe(10, 10).fit(tcm, 50, n_threads=1).get_word_vectors().equals(vectors)


def test_files_dicts_and_token_lists_name_their_documents(tmp_path):
    (tmp_path / "one.txt").write_text("a b\nb\n")
    vectorizer = tv.vocab_vectorizer(tv.create_vocabulary(["b", "a"]))
    for source, names in [
        (tv.idir(tmp_path), ["one.txt_1", "one.txt_2"]),
        ({"x": "a b", "y": "b"}, ["x", "y"]),
        (iter([["a", "b"], ["b"]]), ["1", "2"]),
    ]:
        dtm = tv.create_dtm(tv.itoken(source), vectorizer)
        assert (dtm.row_names, dtm.toarray().tolist()) == (names, [[1, 1], [0, 1]])
    assert tv.create_dtm(tv.itoken([]), vectorizer).shape == (0, 2)


def test_mistakes_name_their_cause():
    it = tv.itoken(["a b"])
    for mistake, message in [
        (lambda: tv.LDA, "`LDA` is not supported"),
        (lambda: tv.itoken(["a", math.nan]), "Document 2 is nan"),
        (lambda: tv.create_vocabulary(tv.itoken(["a"], tokenizer=list)), "one list of tokens"),
        (lambda: tv.word_tokenizer(["我是医生"]), "no dictionary"),
        (lambda: tv.vocab_vectorizer(pd.DataFrame({"term": ["a"]})), "`create_vocabulary`"),
        (lambda: tv.sim2(np.eye(2), np.ones(2)), "`y` must be a matrix"),
        (lambda: tv.GloVe(2, 10).fit(tv.create_dtm(it, tv.hash_vectorizer())), "square"),
        (lambda: tv.GloVe(2, 10, init={"w_i": np.ones((3, 2))}).fit(np.ones((2, 2))), "w_i must"),
    ]:
        with pytest.raises(pe.InputError, match=message):
            mistake()


def test_a_table_of_one_token_a_row(planted):
    frame = planted_texts().reset_index(names="id")
    tidy = frame.assign(word=frame.pop("text").str.split()).explode("word")
    tidy_with_places = tidy.assign(place=tidy.groupby("id").cumcount())
    mixed = tidy_with_places.sort_values("place", kind="stable")
    for corpus in (pe.as_corpus(tidy), pe.as_corpus(mixed, by="ID")):
        assert np.array_equal(corpus.ids, planted.ids)
        assert np.array_equal(corpus.years, planted.years)
        assert list(corpus.metadata) == ["id", "year"]
    with pytest.raises(pe.InputError, match="Set `by`"):
        pe.as_corpus(tidy_with_places)
