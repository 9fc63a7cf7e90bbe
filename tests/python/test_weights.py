"""Weighted documents against repeated ones, and Google's n-grams."""

import gzip
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import FEMALE, MALE, assert_same_trend, planted_texts

import pyembed as pe
from pyembed.study.cells import Cells
from pyembed.study.mix import at_same_mix
from pyembed.study.sums import WHOLE, _runs

pytestmark = pytest.mark.filterwarnings("ignore:.*exact duplicates")

LISTS = ["pilot", "nurse"], FEMALE, MALE
SMALL = {"dim": 8, "epochs": 3, "sample": 0.01, "checks": False}
OLDER = (
    "She is a nurse .\t1950\t40\t30\nShe is a nurse .\t1951\t2\t1\n"
    "She_PRON is a nurse .\t1950\t40\t30\nShe is a _NOUN_ .\t1950\t90\t60\n"
    '_START_ He is a pilot\t1950\t7\t7\n" . . . "\t1950\t9\t9\n'
)
NEWER = (
    "She is a nurse .\t1950,40,30\t1951,2,1\nShe is a nurse ._.\t1950,40,30\n"
    "_START_ He is a pilot\t1950,7,7\n"
)


@pytest.fixture(scope="module")
def texts():
    random = np.random.default_rng(0)
    years, kinds = np.repeat([1900, 1925, 1950, 1975], 30), random.choice(["x", "y"], 120)
    tone, weights = random.normal(size=120), random.integers(0, 4, 120)
    return planted_texts().assign(year=years, kind=kinds, tone=tone, w=weights)


@pytest.fixture(scope="module")
def both(texts):
    return pe.as_corpus(texts, weights="w"), pe.as_corpus(texts.loc[texts.index.repeat(texts.w)])


@pytest.fixture(scope="module")
def study(both):
    return pe.train_study(both[0], 50, **SMALL)


def test_counts_are_those_of_repeated_documents(both):
    words = list(pe.count_words(both[1]).word)
    for count in (
        lambda x: pe.count_words(x).set_index("word")["count"][words],
        lambda x: pe.count_by_document(x, words=words).matrix.sum(axis=1),
        lambda x: pe.count_cooccurrence(x, words=words).matrix.toarray(),
        lambda x: pe.count_cooccurrence(x, words=words).word_counts,
        lambda x: pe.count_by_period(x, ["she"], 50)[["count", "per_million", "n_tokens"]],
        lambda x: pe.match_words(x, ["p*"])["count"],
    ):
        assert np.asarray(count(both[0]), float) == pytest.approx(np.asarray(count(both[1]), float))


def test_a_shared_fit_solves_as_with_repeated_documents(both, study):
    repeated = pe.train_study(both[1], 50, **SMALL)
    places = repeated.fits.places_of(study.words)
    assert (places >= 0).all()
    same = {name: getattr(repeated.fits, name) for name in ("contexts", "vectors")}
    same["vectors"] = same["vectors"][:, places]
    weighted = replace(study, fits=replace(study.fits, **same))
    assert weighted.fits.sums.context_words == repeated.fits.sums.context_words
    assert weighted.fits.sums.rates(WHOLE) == pytest.approx(repeated.fits.sums.rates(WHOLE), 1e-2)
    for one, other in zip(
        weighted.period_embeddings().values(), repeated.period_embeddings().values(), strict=True
    ):
        assert one[LISTS[0]] == pytest.approx(other[LISTS[0]], abs=5e-3)


@pytest.mark.parametrize("adjust", [None, "kind"])
def test_a_trend_of_scores_is_that_of_repeated_documents(both, adjust):
    one, other = (pe.as_trend(x, "tone", 50, adjust=adjust, cluster=False).table for x in both)
    assert one.estimate.to_numpy() == pytest.approx(other.estimate)
    assert (one.std_error > other.std_error).all()  # a weight is no further evidence


def test_the_same_mix_is_of_weighted_text(both, study):
    cells, corpus = at_same_mix(Cells.of(both[0], study.fits.division, 1), "kind"), both[0]
    amounts, is_x = np.diff(corpus.offsets), (corpus.metadata.kind == "x").to_numpy()
    for period, weights in zip(cells.periods, cells.weights, strict=True):
        share = np.average(is_x[period.documents], weights=weights * amounts[period.documents])
        assert share == pytest.approx(np.average(is_x, weights=corpus.weights * amounts))


@pytest.mark.parametrize("train", [pe.train_word2vec, pe.train_glove])
def test_training_follows_the_weights(train):
    random = np.random.default_rng(0)

    def lines(word, letter):
        return [[word, *(f"{letter}{x}" for x in random.integers(20, size=3))] for _ in range(300)]

    documents = lines("she", "f") + lines("he", "m") + lines("pilot", "f") + lines("pilot", "m")
    for weights, sign in (([1, 1, 1, 0.02], 1), ([1, 1, 0.02, 1], -1)):
        corpus = pe.as_corpus(documents, weights=np.repeat(weights, 300))
        found = train(
            corpus, dim=8, epochs=30, **{"sample": 0} if train is pe.train_word2vec else {}
        )
        assert sign * (found.similarity("pilot", "she") - found.similarity("pilot", "he")) > 0.2


def test_a_weighted_trend_says_so_and_repeats(texts, both, study, tmp_path):
    trend = pe.bias_over_time(study, *LISTS)
    assert "in proportion to its weight" in pe.methods_paragraph(trend)
    again = pe.as_corpus(texts[::-1].assign(w=4 * texts.w), weights="w")
    assert pe.bias_over_time(again, *LISTS, 50, **SMALL).table.equals(trend.table)
    study.save(tmp_path / "a.study")
    assert_same_trend(
        pe.bias_over_time(pe.read_study(tmp_path / "a.study", both[0]), *LISTS), trend
    )
    with pytest.raises(pe.InputError, match="not the one"):
        pe.read_study(tmp_path / "a.study", pe.as_corpus(both[0], weights=False))
    pe.write_replication(trend, tmp_path / "a.zip", both[0])
    assert pe.run_replication(tmp_path / "a.zip", texts).matches.all()


def test_weights_stay_with_their_documents(texts, both, tmp_path):
    texts.to_csv(tmp_path / "texts.csv", index=False)
    stored = pe.read_corpus(tmp_path / "texts.csv", weights="w", store=tmp_path / "store")
    assert pe.read_corpus(tmp_path / "store").digest == both[0].digest
    assert pe.read_corpus(tmp_path / "store", weights=False).weights is None
    for corpus in (both[0], stored):
        part = corpus.subset("kind == 'x'").split_documents(30)
        joined = pe.combine_corpora([part, corpus])
        assert np.array_equal(joined.weights, joined.metadata.w)
    with pytest.raises(pe.InputError, match="Only some"):
        pe.combine_corpora(both)


@pytest.mark.parametrize(
    ("cell", "problem"),
    [("-1", "the weight '-1'"), ("", "no weight"), ('"1,500"', "the weight '1,500'")],
)
def test_a_wrong_weight_is_named_with_its_line(tmp_path, cell, problem):
    (tmp_path / "a.csv").write_text(f"text,w\nShe flies.,2\nHe cooks.,{cell}\n")
    with pytest.raises(pe.InputError, match=f"a.csv, line 3 has {problem}"):
        pe.read_corpus(tmp_path / "a.csv", weights="w")


@pytest.mark.parametrize(
    "work",
    [
        pe.find_phrases,
        pe.train_alc,
        lambda x: pe.train_study(x, 50, model="alc"),
        lambda x: pe.train_periods(x, 50, model=lambda documents, seed: None),
    ],
)
def test_work_that_cannot_use_weights_refuses_them(both, work):
    with pytest.raises(pe.InputError, match="cannot use the documents' weights"):
        work(both[0])


@pytest.mark.parametrize("content", [OLDER, NEWER])
def test_both_layouts_are_read_without_their_tagged_lines(tmp_path, content):
    (tmp_path / "5-00001-of-19423.gz").write_bytes(gzip.compress(content.encode()))
    for store in (None, tmp_path / "store"):
        corpus = pe.read_corpus(tmp_path / "*.gz", store=store)
        texts = [" ".join(corpus.tokens(row)) for row in range(len(corpus))]
        assert texts == ["she is a nurse", "she is a nurse", "he is a pilot"]
        assert (corpus.years.tolist(), corpus.weights.tolist()) == ([1950, 1951, 1950], [40, 2, 7])
        assert corpus.subset("year == 1950").is_of_ngrams


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (OLDER[:-1], "line 6: the file stops in the middle"),
        (NEWER[:-3] + "\n", "line 3: expected an n-gram"),
        (OLDER.replace("\t2\t", "\t-2\t"), "line 2: expected counts of 0 or more"),
        (OLDER + "is a pilot\t1950\t7\t7\n", "line 7: this n-gram has 3 words"),
        ("she is a nurse now,1950,7,7\n", "line 1: expected an n-gram, and after a tab"),
        ("nurse\t1950\t7\t7\n", "counts single words"),
        ("a_DET nurse\t1950\t7\t7\n", "holds no words"),
    ],
)
def test_a_cut_or_malformed_file_is_refused(tmp_path, content, message):
    (tmp_path / "ngrams").write_text(content)
    with pytest.raises(pe.InputError, match=message):
        pe.read_corpus(tmp_path / "ngrams")


def test_a_line_may_end_in_spaces(tmp_path):
    for name, lines in (("older", OLDER), ("newer", NEWER)):
        (tmp_path / name).write_text(lines.replace("\n", "\t \n"))
        assert pe.read_corpus(tmp_path / name).weights.tolist() == [40, 2, 7]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [(["1,200", "0,5"], [1.2, 0.5]), (["1,200", "800"], None), (["1.200", "0,5"], None)],
)
def test_a_decimal_comma_is_read_where_it_can_be_nothing_else(tmp_path, typed, expected):
    (tmp_path / "a.csv").write_text("text;w\nshe flies;{}\nhe cooks;{}\n".format(*typed))
    if expected:
        assert pe.read_corpus(tmp_path / "a.csv", weights="w").weights.tolist() == expected
    else:
        with pytest.raises(pe.InputError, match=r"line \d has the weight.*thousands"):
            pe.read_corpus(tmp_path / "a.csv", weights="w")


def test_a_cut_download_says_how_far_it_goes(tmp_path):
    lines = "".join(f"a word{x}\t1950\t{x}\t1\n" for x in range(50_000))
    (tmp_path / "ngrams.gz").write_bytes(gzip.compress(lines.encode())[:-5000])
    with pytest.raises(pe.InputError, match=r"damaged.* up to line 4\d,\d\d\d"):
        pe.read_corpus(tmp_path / "ngrams.gz")


def test_a_study_of_ngrams_takes_years_for_units(texts, tmp_path):
    corpus = pe.as_corpus(texts.assign(year=1900 + np.arange(120) // 6))
    counts = Counter(
        (" ".join(tokens[at : at + 5]), int(year))
        for tokens, year in zip(map(corpus.tokens, range(120)), corpus.years, strict=True)
        for at in range(len(tokens) - 4)
    )
    rows = pd.Series(counts).reset_index().assign(books=1)
    rows.to_csv(tmp_path / "ngrams.tsv.txt", sep="\t", header=False, index=False)
    ngrams = pe.read_corpus(tmp_path / "ngrams.tsv.txt")
    trend, of_texts = (pe.bias_over_time(x, *LISTS, 10, **SMALL) for x in (ngrams, corpus))
    assert trend.words.estimate.corr(of_texts.words.estimate) > 0.9
    assert trend.periods.n_units.tolist() == [10, 10]
    in_order = np.argsort(ngrams.years)
    runs = pd.Series(_runs(ngrams, in_order)).groupby(ngrams.years[in_order])
    assert (runs.nunique() == 1).all()
    assert runs.first().nunique() > 5
    for account in (" ".join(str(trend).split()), pe.methods_paragraph(trend)):
        assert "the units are years" in account
    with pytest.raises(pe.InputError, match="needs running texts"):
        pe.bias_over_time(ngrams, *LISTS, 10, model="counts")
    pe.write_replication(trend, tmp_path / "a.zip", ngrams)
    assert pe.run_replication(tmp_path / "a.zip", tmp_path / "ngrams.tsv.txt").matches.all()
