import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FEMALE, MALE, QUICK, assert_same_trend, documents_of

import pyembed as pe
from pyembed._spool import Spool
from pyembed.corpus import tokeniser
from pyembed.counts import runs
from pyembed.reading.store_files import MANIFEST

TEXTS = st.lists(st.text("ab Cé'\n.她", max_size=40), min_size=1, max_size=8).map(
    lambda texts: [*texts, "a b"]
)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "a.csv").write_text("year,who,text\n1949/50,x,she flies\n1960,,he cooks well\n")
    return tmp_path / "a.csv"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")
@given(TEXTS, st.integers(1, 30), st.integers(1, 3))
def test_a_store_holds_what_memory_does_whatever_the_batches(
    tmp_path_factory, texts, size, threads
):
    folder = tmp_path_factory.mktemp("round")
    table = pd.DataFrame({"text": texts, "year": 1600 + np.arange(len(texts)), "note": texts})
    table.to_parquet(folder / "a.parquet")
    expected = pe.as_corpus(table, stop_words="b")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokeniser, "_BATCH_CHARACTERS", size)
        pe.read_corpus(folder / "a.parquet", stop_words="b", store=folder / "s", threads=threads)
    found = pe.read_corpus(folder / "s")
    assert found.words == expected.words
    for name in ("ids", "offsets", "years"):
        assert np.array_equal(getattr(found, name), getattr(expected, name))
    pd.testing.assert_frame_equal(found.metadata, expected.metadata)


def test_a_store_is_reused_until_its_files_or_options_change(source, tmp_path):
    store = tmp_path / "store"
    first, before = pe.read_corpus(source, store=store), contents(store)
    assert first.last_years.tolist() == [1950, 1960]
    pd.testing.assert_frame_equal(first.metadata, pe.read_corpus(source).metadata)
    pe.read_corpus(source, store=store)
    assert contents(store) == before
    assert pe.read_corpus(source, store=store, stop_words="she").tokens(0) == ["flies"]
    source.write_text("text\nquite new\n")
    assert documents_of(pe.read_corpus(source, store=store)) == ["quite new"]
    assert len(contents(store)) == len(before)
    assert documents_of(first) == ["she flies", "he cooks well"]
    with pytest.raises(pe.InputError, match="now holds other texts"):
        pickle.loads(pickle.dumps(first))


def test_what_a_killed_run_left_is_cleared_once_it_is_old(source, tmp_path):
    (store := tmp_path / "store").mkdir()
    old, recent = (store / f"{digit * 32}.pyembed-tokens" for digit in "01")
    old.touch(), recent.touch(), os.utime(old, (0, 0))
    assert len(pe.read_corpus(source, store=store)) == 2
    assert (old.exists(), recent.exists()) == (False, True)


def test_a_failed_read_leaves_the_earlier_store(source, tmp_path):
    pe.read_corpus(source, store=tmp_path / "store")
    before = contents(tmp_path / "store")
    source.write_text("year,text\nsoon,she\n")
    with pytest.raises(pe.InputError, match="cannot tell the year"):
        pe.read_corpus(source, time="year", store=tmp_path / "store")
    assert contents(tmp_path / "store") == before


def test_a_store_among_its_texts_and_new_dates_for_it(tmp_path):
    (tmp_path / "1950.txt").write_text("she flies")
    for _ in range(2):
        assert len(pe.read_corpus(tmp_path, store=tmp_path / "store")) == 1
    assert pe.read_corpus(tmp_path / "store", time="file").years.tolist() == [1950]
    with pytest.raises(pe.InputError, match="Set `store` to a new folder"):
        pe.read_corpus(tmp_path, store=tmp_path)
    with pytest.raises(pe.InputError, match="Leave out `lowercase`"):
        pe.read_corpus(tmp_path / "store", lowercase=False)


@pytest.mark.parametrize("pattern", ["*tokens", "*.words", "*.documents", "*.metadata", MANIFEST])
@pytest.mark.parametrize("harm", ["cut", "changed", "huge", "gone"])
def test_damage_is_found_before_any_kernel_runs(source, tmp_path, pattern, harm):
    pe.read_corpus(source, store=tmp_path / "store")
    (file,) = (tmp_path / "store").glob(pattern)
    content = file.read_bytes()
    file.unlink()
    ends = {"cut": b"", "changed": bytes(4), "huge": b"\xff" * 4}
    if harm in ends:
        file.write_bytes(content[:-4] + ends[harm])
    with pytest.raises(pe.InputError, match="damaged or unfinished.*Delete the folder"):
        pe.count_words(pe.read_corpus(tmp_path / "store"))


def test_opening_reads_no_token_and_a_later_version_is_left_alone(source, tmp_path):
    store = pe.read_corpus(source, store=tmp_path / "store").store
    assert not store._is_checked
    manifest = json.loads((store.folder / MANIFEST).read_text())
    (store.folder / MANIFEST).write_text(json.dumps({**manifest, "version": 99}))
    for path, options in ((store.folder, {}), (source, {"store": store.folder})):
        with pytest.raises(pe.InputError, match="version 99, from a later pyembed"):
            pe.read_corpus(path, **options)


@pytest.mark.parametrize("model", ["word2vec", "fasttext", "glove", "svd", "alc", "lstm"])
def test_every_trainer_gives_the_same_from_disk(planted, stored, model):
    options = {"dim": 6, **({"epochs": 0.2} if model == "lstm" else {})}
    one, other = (getattr(pe, f"train_{model}")(x, **options) for x in (planted, stored))
    assert np.array_equal(one.vectors, other.vectors)


def test_studies_and_passages_are_the_same_from_disk(planted, stored):
    assert pe.passages(planted, "pilot").equals(pe.passages(stored, "pilot"))
    options = {**QUICK, "budget": 20_000}
    assert_same_trend(
        *(pe.bias_over_time(x, "pilot", FEMALE, MALE, **options) for x in (planted, stored))
    )


@pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")
@given(TEXTS, st.integers(1, 20), st.integers(1, 4), st.sampled_from(["both", "left", "right"]))
def test_counting_in_runs_loses_no_pair(texts, size, window, side):
    options = {"window": window, "side": side, "min_count": 1, "threads": 1}
    whole = pe.count_cooccurrence(texts, **options).matrix
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runs, "_RUN_TOKENS", size)
        cut = pe.count_cooccurrence(texts, **options).matrix
    assert cut.has_canonical_format
    np.testing.assert_allclose(cut.toarray(), whole.toarray(), rtol=1e-13)


def test_glove_has_the_same_bits_from_memory_from_disk_and_from_ready_counts(monkeypatch):
    ids = np.random.default_rng(0).zipf(1.3, 30_000) % 700
    words, offsets = tuple(map(str, range(700))), [0, 50, 25_000, 30_000]
    corpus = pe.Corpus(words, ids, offsets, np.zeros(3), pd.DataFrame())
    monkeypatch.setattr(runs, "_RUN_TOKENS", 7000)
    kinds, put = [], Spool.put
    monkeypatch.setattr(Spool, "put", lambda *x: kinds.append(put(*x)) or kinds[-1])
    expected = pe.train_glove(pe.count_cooccurrence(corpus), dim=6, epochs=2)
    for memory, threads in ((None, 1), (1e-9, 1), (5e-4, 3)):
        kinds.clear()
        found = pe.train_glove(corpus, dim=6, epochs=2, memory=memory, threads=threads)
        assert any(isinstance(kind, range) for kind in kinds) == (memory is not None)
        assert found.vectors.tobytes() == expected.vectors.tobytes()
        assert (found.loss, found.settings) == (expected.loss, expected.settings)


def test_counts_and_offsets_past_two_billion_tokens(planted):
    """Pages of zeros that are only read take no memory."""
    padding = 2**31 + 5
    ids = np.zeros(padding + planted.n_tokens, np.int32)
    ids[padding:] = planted.ids + 1
    offsets, years = np.append(0, planted.offsets + padding), np.append(1800, planted.years)
    corpus = pe.Corpus(("pad", *planted.words), ids, offsets, years, pd.DataFrame())
    assert pe.count_words(corpus).iloc[0].tolist() == ["pad", padding, 1]
    assert corpus.tokens(9) == planted.tokens(8)
    for model in ("skipgram", "glove"):
        options = {"periods": [(1950, 1999)], "model": model, "dim": 6, "epochs": 1}
        with pytest.warns(pe.PyembedWarning, match="outside the periods"):
            far, near = (pe.train_periods(x, **options)["1950-1999"] for x in (corpus, planted))
        assert np.array_equal(far.vectors, near.vectors)
