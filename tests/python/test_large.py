"""What a large corpus needs: the store's index, sums in parts, and a fit on a sample."""

import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from support import FEMALE, MALE, assert_same_trend, planted_texts

import pyembed as pe
from pyembed.corpus import index, positions
from pyembed.corpus.corpus import bare_corpus
from pyembed.corpus.occurrences import Finder
from pyembed.corpus.vocabulary import Text
from pyembed.models import drawing
from pyembed.study import plans, summing, sums

LISTS = ["pilot", "nurse"], FEMALE, MALE
SMALL = {"dim": 8, "sample": 0.01, "checks": False}


@pytest.fixture(scope="module")
def texts():
    return planted_texts().assign(year=np.repeat([1900, 1925, 1950, 1975], 30))


@pytest.fixture(scope="module")
def study(texts):
    return pe.train_study(texts, 50, epochs=3, **SMALL)


@pytest.fixture
def stored(study, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "SEGMENT", 1000)
    study.fits.corpus.save(tmp_path / "store")
    return pe.read_corpus(tmp_path / "store")


def afresh(study, corpus):
    return replace(study, fits=replace(study.fits, corpus=corpus))


@pytest.mark.parametrize("most", [0, 10**6])
def test_uses_are_found_with_the_index_and_without(stored, monkeypatch, most):
    monkeypatch.setattr(positions, "MOST_LOOKED_UP", most)
    monkeypatch.setattr(positions, "_TOKENS_AT_ONCE", 333)
    for corpus in (stored, stored.subset([70, 3, 3, 119]).split_documents(20)):
        ids = [corpus.words.index(word) for word in ("she", "pilot")]
        (uses,) = Finder(corpus).uses([["she", "pilot"]])
        assert np.array_equal(uses.starts, np.flatnonzero(np.isin(corpus.ids, ids)))


def test_a_trend_from_the_index_reads_no_other_words(study, stored, monkeypatch):
    expected = pe.bias_over_time(study, *LISTS)
    monkeypatch.setattr(positions, "find_positions", None)
    assert_same_trend(pe.bias_over_time(afresh(study, stored), *LISTS), expected)


@pytest.mark.parametrize("kind", ["uses", "directory"])
@pytest.mark.parametrize("change", [lambda x: x[:-8], lambda x: x[4:8] + x[4:], lambda x: x[::-1]])
def test_a_damaged_index_is_noticed(stored, kind, change):
    file = stored.store.file(kind)
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(pe.InputError, match="its index has changed"):
        pe.count_by_period(pe.read_corpus(stored.store.folder), list(stored.words))


def test_two_threads_may_check_the_index_at_once(stored, monkeypatch):
    both, crc32 = threading.Barrier(2, timeout=10), zlib.crc32
    store = pe.read_corpus(stored.store.folder).store
    monkeypatch.setattr(zlib, "crc32", lambda content: (both.wait(), crc32(content))[1])
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(lambda x: store.positions_of(np.array([x]), 10**6), (0, 1)))
    assert [len(x) for x in found] == np.bincount(stored.ids)[:2].tolist()


def test_the_next_question_sums_only_its_new_words(study, monkeypatch):
    own, summed = afresh(study, study.fits.corpus), set()
    expected = pe.bias_over_time(afresh(study, study.fits.corpus), *LISTS)
    pe.bias_over_time(own, "pilot", FEMALE, MALE)
    job = sums.NeighbourSums
    monkeypatch.setattr(sums, "NeighbourSums", lambda *x: summed.update(x[3].ids) or job(*x))
    assert_same_trend(pe.bias_over_time(own, *LISTS), expected)
    words = {study.fits.corpus.words[word] for word in summed}
    assert "nurse" in words
    assert not words & {"pilot", *FEMALE, *MALE}
    monkeypatch.setattr(sums, "_MOST_REMEMBERED", 20_000)
    assert_same_trend(pe.bias_over_time(afresh(study, study.fits.corpus), *LISTS), expected)


def test_parts_add_up_to_the_whole_with_any_workers(study, stored, monkeypatch):
    from distributed import Client

    whole = pe.bias_over_time(study, *LISTS)
    monkeypatch.setattr(summing, "PART_TOKENS", stored.n_tokens // 6)
    one = pe.bias_over_time(afresh(study, stored), *LISTS, workers=1)
    for name in ("estimate", "std_error"):
        assert one.table[name].to_numpy() == pytest.approx(whole.table[name], abs=1e-4)
    assert_same_trend(pe.bias_over_time(afresh(study, stored), *LISTS, workers=3), one)
    with Client(processes=False, n_workers=2, dashboard_address=None, protocol="inproc") as client:
        sent, submit = [], client.submit
        monkeypatch.setattr(client, "submit", lambda *x, **y: sent.append(x) or submit(*x, **y))
        assert_same_trend(pe.bias_over_time(afresh(study, stored), *LISTS, workers=client), one)
    assert len(sent) >= 24


def times_read(text, budget):
    reads = np.zeros(text.corpus.n_tokens + 1, int)
    for stretch in drawing.drawn_stretches(text, budget, lambda _: 999, np.random.default_rng(1)):
        opening, first, end, closing = stretch.pieces.T
        assert ((opening <= first) & (first < end) & (end <= closing)).all()
        np.add.at(reads, first, 1)
        np.add.at(reads, end, -1)
    return np.cumsum(reads)[:-1]


def test_text_is_read_as_often_as_its_weight_says():
    offsets, weights = [0, 700, 700, 705, 1000, 1100], [1, 5, 10, 0, 2.5]
    corpus = bare_corpus(["a"], np.zeros(1100, np.int32), offsets, weights)
    reads = times_read(Text.whole(corpus, 1), 200_000)
    assert reads.sum() == 200_000
    assert reads == pytest.approx(200 * np.repeat(weights, np.diff(offsets)), abs=4)


def test_a_sample_is_spread_evenly_and_has_the_rare_words():
    ids = np.zeros(10**6, np.int32)
    ids[500::100_000] = 1
    corpus = bare_corpus(["common", "rare"], ids, np.arange(0, 10**6 + 1, 10**4))
    reads = times_read(replace(Text.whole(corpus, 1), needed=np.arange(2)), 100_000)
    assert reads.reshape(10, -1).sum(axis=1) == pytest.approx([10_000] * 10, rel=0.2)
    assert reads[ids == 0].max() == 1
    assert reads[ids == 1] == pytest.approx([5] * 10, abs=2)


def test_a_corpus_beyond_the_budget_is_sampled_and_says_so(texts, monkeypatch):
    many = texts.loc[texts.index.repeat(8)]
    with pytest.warns(pe.PyembedWarning, match="duplicates"):
        corpus, backwards = pe.as_corpus(many), pe.as_corpus(many[::-1])
    full = pe.bias_over_time(corpus, *LISTS, 50, epochs=1, **SMALL)
    monkeypatch.setattr(plans, "MOST_TOKENS", budget := corpus.n_tokens // 2)
    trend, again = (
        pe.bias_over_time(x, *LISTS, 50, dim=8, sample=0.01) for x in (corpus, backwards)
    )
    assert f"a sample of {budget:,} of {corpus.n_tokens:,} tokens" in " ".join(str(trend).split())
    assert f"on a sample of {budget:,} tokens" in pe.methods_paragraph(trend)
    assert trend.words.estimate.corr(full.words.estimate) > 0.95
    assert again.table.equals(trend.table)
