"""Python calling R."""

import datetime
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import FEMALE, MALE, QUICK, documents_of

import pyembed as pe
from pyembed import r

pytest.importorskip("rpy2", reason="needs rpy2 and R")


def rscript(code, folder):
    (folder / "script.R").write_text(code, "utf-8")
    return subprocess.check_output(["Rscript", "script.R"], cwd=folder, text=True)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    rscript(
        r"""
        frame <- data.frame(
          text = c("She flies, she flies", iconv("caf\u00e9 NA", "UTF-8", "latin1")),
          date = as.Date(c("1650-12-31", "1951-01-01")), party = factor(c("x", NA)), n = c(NA, 2L)
        )
        corpus <- quanteda::corpus(frame)
        tokens <- quanteda::tokens(corpus, remove_punct = TRUE, padding = TRUE)
        lists <- as.list(tokens)
        ours <- pyembed::as_corpus(frame)
        dfm <- quanteda::dfm(quanteda::tokens_remove(tokens, ""))
        it <- text2vec::itoken(c("a b a", "b"), progressbar = FALSE)
        tcm <- text2vec::create_tcm(it, text2vec::vocab_vectorizer(text2vec::create_vocabulary(it)))
        vectors <- rbind(she = c(1, 2, 3), `NA` = c(4, 5, 6))
        embedding <- pyembed::as_embedding(vectors)
        vector_table <- as.data.frame(vectors)
        rm(it)
        save.image("all.RData")
        for (name in ls()) saveRDS(get(name), paste0(name, ".rds"))
        """,
        folder,
    )
    return folder


@pytest.mark.parametrize("name", ["frame", "corpus", "tokens", "lists", "ours"])
def test_corpora(saved, name):
    for corpus in (r.read_corpus(saved / f"{name}.rds"), r.read_corpus(saved / "all.RData", name)):
        assert documents_of(corpus) == ["she flies she flies", "café na"]
        if name != "lists":
            assert corpus.years.tolist() == [1650, 1951]
            assert corpus.metadata.party.isna().tolist() == [False, True]
            assert corpus.metadata.n.fillna(0).tolist() == [0, 2]


@pytest.mark.parametrize("name", ["vectors", "embedding", "vector_table"])
def test_matrices(saved, name):
    embedding = r.read_embedding(saved / f"{name}.rds")
    assert (embedding.words, embedding["NA"].tolist()) == (["she", "NA"], [4, 5, 6])


def test_counts(saved):
    by_document = r.read_counts(saved / "dfm.rds")
    assert by_document.words == ["she", "flies", "café", "na"]
    assert by_document.matrix.toarray().tolist() == [[2, 0], [2, 0], [0, 1], [0, 1]]
    expected = pe.count_cooccurrence(["a b a", "b"], min_count=1)
    assert (r.read_counts(saved / "all.RData", "tcm").matrix != expected.matrix).nnz == 0


def test_what_is_written_opens_in_plain_r(planted, tmp_path):
    embedding = pe.as_embedding([[1, 2, 3], [4, 5, 6]], ["NA", "café"])
    trend = pe.bias_over_time(planted, "pilot", FEMALE, MALE, **QUICK)
    table = pd.DataFrame(
        {
            "word": ["NA", None],
            "count": pd.array([None, 3], "Int64"),
            "kept": [True, False],
            "day": [datetime.date(1650, 1, 2), None],
            "side": pd.Categorical(["b", None], ["b", "a"]),
        }
    )
    counts = pe.count_cooccurrence(["a b a"], min_count=1)
    for name, value in {"e": embedding, "t": trend, "d": table, "c": counts}.items():
        r.write_rds(value, tmp_path / f"{name}.rds")
    printed = rscript(
        r"""
        stopifnot(
          identical(readRDS("e.rds"), matrix(1:6 + 0, 2, 3, TRUE, list(c("NA", "caf\u00e9")))),
          identical(readRDS("d.rds"), data.frame(
            word = c("NA", NA), count = c(NA, 3L), kept = c(TRUE, FALSE),
            day = as.Date(c("1650-01-02", NA)), side = factor(c("b", NA), c("b", "a"))
          )),
          Matrix::t(readRDS("c.rds"))["a", "b"] == 2, !"reticulate" %in% loadedNamespaces()
        )
        cat(sprintf("%.17g", readRDS("t.rds")$table$high))
        """,
        tmp_path,
    )
    assert list(map(float, printed.split())) == trend.table.high.tolist()
    assert np.array_equal(r.read_embedding(tmp_path / "e.rds").vectors, embedding.vectors)


def test_a_result_goes_to_lm_and_comes_back(toy):
    random = np.random.default_rng(0)
    decades = {
        year: pe.as_embedding(toy.vectors + random.normal(size=toy.vectors.shape), toy.words)
        for year in range(1900, 2000, 10)
    }
    trend = pe.bias_over_time(decades, "nurse", "she", "he")
    expected = stats.linregress(list(decades), trend.table.estimate)
    fitted = r.call("lm", "estimate ~ first", data=trend).set_index("term")
    assert list(fitted) == ["estimate", "std_error", "statistic", "p_value"]
    slope = fitted.loc["first", ["estimate", "std_error", "p_value"]].tolist()
    assert slope == pytest.approx([expected.slope, expected.stderr, expected.pvalue])
    test = r.call("stats::cor.test", list(decades), trend.table.estimate)
    assert test.estimate.item() == pytest.approx(expected.rvalue)
    assert r.call("mean", [1, None, 4], na_rm=True).value.item() == 2.5
    assert r.call("function(m) rowSums(m)", toy).set_index("name").value["she"] == toy["she"].sum()


def test_mistakes_name_their_cause(saved, tmp_path):
    (tmp_path / "cut.rds").write_bytes((saved / "frame.rds").read_bytes()[:60])
    for mistake, message in [
        (lambda: r.read(saved / "all.RData"), "holds corpus, dfm.*Set `name`"),
        (lambda: r.read(tmp_path / "cut.rds"), "not a whole .rds"),
        (lambda: r.read_corpus(saved / "dfm.rds"), "`read_counts`"),
        (lambda: r.read_embedding(saved / "lists.rds"), "no matrix with words"),
        (lambda: r.call("lm", "y ~ x"), "object 'y' not found"),
        (lambda: r.call("mean", object()), "R cannot be given"),
    ]:
        with pytest.raises(pe.InputError, match=message):
            mistake()
    with pytest.warns(pe.PyembedWarning, match="NaNs produced"):
        r.call("sqrt", -1)


def test_r_may_not_start_python_and_the_process_ends():
    program = "from pyembed import r; r.call('pyembed::count_words', 'a b')"
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=120
    )
    assert "Run it with Rscript" in ended.stderr


@pytest.mark.parametrize(
    ("setup", "message"),
    [("sys.modules['rpy2'] = None", "pip install rpy2"), ("os.environ['PATH'] = ''", "found none")],
)
def test_without_r_or_rpy2_the_error_says_what_to_install(setup, message):
    program = f"import os, sys; {setup}; from pyembed import r; r.call('sum', 1)"
    environment = {name: value for name, value in os.environ.items() if name != "R_HOME"}
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, env=environment
    )
    assert message in ended.stderr.splitlines()[-1]
