import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import FEMALE, MALE, assert_same_trend, our_warnings

import pyembed as pe
from pyembed import _forecast
from pyembed._errors import warn
from pyembed.study.backends import cache as cache_module
from pyembed.study.backends.job import TRAINING_CODE
from pyembed.study.model import Model

SMALL = {"targets": "pilot", "a": FEMALE, "b": MALE, "periods": 50, "dim": 8, "replicates": 2}


def study(corpus, **options):
    return pe.bias_over_time(corpus, **{**SMALL, "budget": 20_000, **options})


@pytest.fixture
def trained(monkeypatch):
    """Return how many fits were trained since it was last asked."""
    calls, fit = [], Model.fit
    monkeypatch.setattr(Model, "fit", lambda *x: calls.append(1) or fit(*x))
    return lambda: (len(calls), calls.clear())[0]


def test_a_study_resumes_and_more_replicates_reuse_the_earlier(planted, stored, tmp_path, trained):
    straight = study(planted, cache=tmp_path)
    assert trained() == 16
    for file in sorted(tmp_path.iterdir())[:5]:
        file.unlink()
    assert_same_trend(study(stored, cache=tmp_path), straight)
    assert trained() == 5
    more = study(planted, cache=tmp_path, replicates=4, level=0.9)
    assert trained() == 8  # two halves and two shuffles of each period
    assert_same_trend(more, study(planted, replicates=4, level=0.9))


@pytest.fixture(scope="module")
def filled(planted, tmp_path_factory):
    study(planted, cache=(folder := tmp_path_factory.mktemp("filled")), targets="nurse")
    return folder


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"dim": 9},
        {"learning_rate": 0.15},
        {"max_words": 10},
        {"window": 4},
        {"budget": 20_001},
        {"model": "cbow"},
        {"min_count": 300},
        {"targets": ["nurse", "pilot"]},
        {"a": MALE, "b": FEMALE},
        {"measure": "mac"},
        {"normalize": False},
        {"interval": "seeds"},
        {"cluster": np.arange(120) // 5},
        {"by": ["x", "y"] * 60},
        {"checks": False},
    ],
)
def test_no_setting_gets_a_stale_fit(planted, filled, tmp_path, change):
    shutil.copytree(filled, tmp_path, dirs_exist_ok=True)
    change = {"targets": "nurse", **change}
    assert_same_trend(study(planted, cache=tmp_path, **change), study(planted, **change))


def test_no_change_of_text_dates_or_code_gets_a_stale_fit(planted, tmp_path, trained, monkeypatch):
    study(planted, cache=tmp_path)
    ids, years = planted.ids.copy(), planted.years.copy()
    ids[[3, 100]], years[[0, -1]] = ids[[100, 3]], years[[-1, 0]]
    swapped = tuple({"pilot": "judge", "judge": "pilot"}.get(x, x) for x in planted.words)
    for change in ({"ids": ids}, {"years": years}, {"words": swapped}):
        trained()
        study(replace(planted, **change), cache=tmp_path)
        assert trained() == 16
    monkeypatch.setattr(cache_module, "code_version", lambda _: "later")
    study(planted, cache=tmp_path)
    assert trained() == 16


def test_neither_another_list_nor_other_code_trains_again(planted, tmp_path, trained):
    study(planted, cache=tmp_path)
    trained()
    study(planted, cache=tmp_path, targets=["nurse", "f1"], a="her", measure="mac")
    assert trained() == 0
    package = Path(pe.__file__).parent
    keyed = {file for pattern in TRAINING_CODE for file in package.glob(pattern)}
    assert all(list(package.glob(pattern)) for pattern in TRAINING_CODE)
    assert package / "kernels/blocks.py" in keyed
    assert not {file.parent.name for file in keyed} & {"bias", "trend", "report", "cli"}


def test_damaged_entries_are_trained_again(planted, tmp_path, trained):
    straight = study(planted, cache=tmp_path)
    cut, flipped, empty, swapped, other, *_ = sorted(tmp_path.iterdir())
    content = bytearray(flipped.read_bytes())
    content[content.index(b"\x93NUMPY") + 140] ^= 1
    for file, damage in ((cut, cut.read_bytes()[:-30]), (flipped, content), (empty, b"")):
        file.write_bytes(damage)
    swapped.write_bytes(other.read_bytes())
    trained()
    with pytest.warns(pe.PyembedWarning, match="4 damaged files"):
        assert_same_trend(study(planted, cache=tmp_path), straight)
    assert_same_trend(study(planted, cache=tmp_path), straight)
    assert trained() == 4


@pytest.mark.parametrize(
    "options",
    [
        {"link": "previous", "epochs": 1},
        {"link": "compass", "epochs": 1},
        {"model": "fasttext", "epochs": 1},
        {"model": "glove", "epochs": 1},
        {"model": "alc"},
    ],
)
def test_whole_embeddings_come_back_from_the_cache(planted, tmp_path, options):
    first = pe.train_periods(planted, 50, dim=4, cache=tmp_path, **options)["1950-1999"]
    written = {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}
    again = pe.train_periods(planted, 50, dim=4, cache=tmp_path, **options)["1950-1999"]
    assert {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()} == written
    for name, embedding in (("a", first), ("b", again)):
        pe.write_embedding(embedding, tmp_path / f"{name}.pyembed")
    assert (tmp_path / "a.pyembed").read_bytes() == (tmp_path / "b.pyembed").read_bytes()


def test_another_given_embedding_gets_no_stale_fit(planted, tmp_path):
    for seed in (1, 2):
        given = pe.train_word2vec(planted, dim=8, epochs=1, seed=seed)
        options = {"model": "alc", "embedding": given, "budget": None, "checks": False}
        assert_same_trend(study(planted, cache=tmp_path, **options), study(planted, **options))


def test_semantic_change_resumes(planted, tmp_path, trained):
    options = {"dim": 4, "epochs": 1, "shuffles": 2, "cache": tmp_path}
    assert pe.semantic_change(planted, 50, **options).equals(
        pe.semantic_change(planted, 50, **options)
    )
    assert trained() == 6


def test_a_fits_warning_is_repeated_from_the_cache(planted, tmp_path, monkeypatch):
    fit = Model.fit
    monkeypatch.setattr(Model, "fit", lambda *x: warn("Rough.") or fit(*x))
    for _ in range(2):
        with pytest.warns(pe.PyembedWarning, match="Rough") as caught:
            study(planted, cache=tmp_path)
        assert len(our_warnings(caught)) == 1


def test_long_work_says_what_it_will_take(planted, capsys, monkeypatch):
    study(planted)
    assert "roughly" not in capsys.readouterr().err
    monkeypatch.setattr(_forecast, "_WORTH_SAYING", 0)
    study(planted, progress=False)
    study(planted, workers=2)
    pe.train_glove(planted, dim=4, epochs=1)
    assert [x for x in capsys.readouterr().err.splitlines() if "roughly" in x] == [
        "Training 16 models, 2 at a time, will take roughly 1 minute and 0.3 GB of memory.",
        "Training will take roughly 1 minute and 0.3 GB of memory.",
    ]
