"""Training once, and scoring many lists."""

import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from support import FEMALE, MALE, assert_same_trend, planted_texts

import pyembed as pe
from pyembed.cli import main
from pyembed.study import plans
from pyembed.study.cells import Cells, Division
from pyembed.study.model import Model
from pyembed.study.periods import split_into_periods
from pyembed.study.resampling import Sampler

SMALL = {"periods": 50, "dim": 8, "budget": 30_000, "sample": 0, "replicates": 4}
LISTS = ["pilot", "nurse"], FEMALE, MALE


@pytest.fixture(scope="module")
def study(planted):
    return pe.train_study(planted, **SMALL)


def test_two_steps_give_the_single_calls_trend_and_train_once(study, planted, monkeypatch):
    expected = pe.bias_over_time(planted, *LISTS, measure="semaxis", **SMALL)
    monkeypatch.delattr(Model, "fit")
    assert_same_trend(pe.bias_over_time(study, *LISTS, measure="semaxis"), expected)
    assert pe.semantic_change(study).word[0] == "pilot"
    assert set(pe.nearest_by_period(study, "pilot", 3).word.str[0][:3]) <= set("mhj")
    with pytest.raises(pe.InputError, match="already trained, so leave out `replicates`"):
        pe.bias_over_time(study, *LISTS, replicates=20)


def test_a_study_reopens_without_its_corpus(study, planted, tmp_path, monkeypatch):
    expected = pe.bias_over_time(study, *LISTS)
    study.save(tmp_path / "a.study")
    monkeypatch.setattr(plans, "_IN_MEMORY", 3000)
    others = pe.train_study(planted, **SMALL), pickle.loads(pickle.dumps(study))
    for again in (pe.read_study(tmp_path / "a.study", planted), *others):
        assert_same_trend(pe.bias_over_time(again, *LISTS), expected)
    alone = pe.bias_over_time(pe.read_study(tmp_path / "a.study"), *LISTS)
    assert alone.change.equals(expected.change)
    assert alone.passages.empty
    with pytest.raises(pe.InputError, match="not the one that the study was trained on"):
        pe.read_study(tmp_path / "a.study", planted_texts(1))


def test_damage_to_a_saved_study_is_named(study, tmp_path):
    study.save(file := tmp_path / "a.study")
    content = bytearray(file.read_bytes())
    with zipfile.ZipFile(file) as archive:
        content[archive.getinfo("vectors/3.npy").header_offset + 300] ^= 1
    for damaged in (content, content[:-50], b""):
        file.write_bytes(damaged)
        with pytest.raises(pe.InputError, match="a.study is damaged"):
            pe.bias_over_time(pe.read_study(file), *LISTS)


def test_a_word_that_was_not_kept_is_reported_with_the_way_to_keep_it(planted):
    options = {**SMALL, "replicates": 0, "max_words": 2}
    study = pe.train_study(planted, words=["She", "he", "nurse"], **options)
    assert len(study.words) == 5
    with pytest.warns(pe.PyembedWarning, match="'pilot'"):
        dropped = pe.bias_over_time(study, LISTS[0], "she", "he").dropped
    assert "add it to `words`, or raise `max_words`" in dropped.reason[0]
    assert pe.bias_over_time(planted, *LISTS, **options).dropped.empty


def test_periods_from_a_step_breaks_or_a_column():
    table = pd.DataFrame({"text": "a", "year": [1903, 1909, 1914, 1921], "era": [43, 43, 9, 9]})
    corpus = pe.as_corpus(table)

    def split(*arguments):
        return {x.label: x.documents.tolist() for x in split_into_periods(corpus, *arguments)}

    windows = {"1900-1909": [0, 1], "1905-1914": [1, 2], "1910-1919": [2], "1915-1924": [3]}
    assert split(10, 5) == windows
    assert split(None, None, [1914, 1909]) == {
        "1903-1908": [0],
        "1909-1913": [1],
        "1914-1921": [2, 3],
    }
    assert [(x.label, x.span) for x in split_into_periods(corpus, "Era")] == [
        ("43", (1903, 1909)),
        ("9", (1914, 1921)),
    ]
    with pytest.warns(pe.PyembedWarning, match="overlap in 1909"):
        split([(1900, 1909), (1909, 1930)])


@pytest.mark.parametrize("seed", range(3))
def test_a_unit_has_one_weight_in_every_period(seed):
    random = np.random.default_rng(seed)
    corpus = pe.as_corpus(["a"] * 200, time=random.integers(1900, 1930, 200))
    authors = random.integers(30, size=200)
    cells = Cells.of(corpus, Division(20, 5, cluster=authors), 1)
    weights = {}
    for sample in Sampler(cells, seed).replicates(6, halved=True):
        counts = np.bincount(sample.documents, minlength=200)
        for document in sample.period.documents:
            key = sample.number, authors[document]
            assert weights.setdefault(key, counts[document]) == counts[document]
    table = pd.Series(weights).unstack().to_numpy()
    assert (table.sum(axis=1) == 15).all()
    assert (table[::2] + table[1::2] == 1).all()


def test_a_thin_subgroup_takes_neither_its_words_nor_the_study_from_the_others():
    texts = planted_texts().assign(land=["a", "b"] * 60)
    texts.loc[texts.land == "b", "text"] = texts.text.str.replace("nurse", "f1")
    texts.loc[0, "land"] = "c"
    with pytest.warns(pe.PyembedWarning) as caught:
        trend = pe.bias_over_time(texts, *LISTS, by="land", common_words="within", **SMALL)
    assert any("too little text in 1950-1999 (c)" in str(x.message) for x in caught)
    scored = trend.words.dropna(subset="estimate").query("by != 'c'")
    assert scored.groupby("by").word.agg(set).to_dict() == {"a": {"pilot", "nurse"}, "b": {"pilot"}}
    assert trend.change.estimate.isna().tolist() == [False, False, True]
    # Subgroups are compared on the words that both have.
    by_list, by_word = (trend.estimate_contrast(by=("a", "b"), per=x) for x in ("list", "word"))
    assert by_list.estimate.tolist() == pytest.approx(by_word.estimate.dropna().tolist())
    assert "Left out" not in repr(trend)


@pytest.mark.filterwarnings("ignore:There are fewer than 10")
def test_by_takes_hundreds_of_values(tmp_path):
    texts = pd.DataFrame({"year": [1900, 1950] * 200, "land": np.arange(400) // 2})
    texts["text"] = "she flies and he cooks " * 5
    options = {"by": "land", "dim": 2, "epochs": 1, "sample": 0, "replicates": 0}
    trend = pe.bias_over_time(texts, "flies", "she", "he", 50, **options)
    assert trend.change.estimate.notna().sum() == 200
    assert not trend.plot(tmp_path / "many.png").legends


def counts_beside_pronouns(documents, seed):
    passages = [set(x[at : at + 40]) for x in documents for at in range(0, len(x), 40)]
    words = sorted(set().union(*passages))
    rows = [[sum({word, x} <= each for each in passages) for x in ("she", "he")] for word in words]
    return pd.DataFrame(rows, words)


def test_own_model_and_measure_and_a_trend_that_reopens_without_them(planted, tmp_path):
    def lean(targets, a, b):
        return targets @ (a.mean(axis=0) - b.mean(axis=0))

    own = {"model": counts_beside_pronouns, "measure": lean, "replicates": 4, "checks": False}
    pe.bias_over_time(planted, "pilot", "she", "he", 50, **own).save(tmp_path / "a.trend")
    trend = pe.read_trend(tmp_path / "a.trend")
    assert trend.table.estimate.tolist() == pytest.approx([-1, 1])
    assert trend.estimate_slope(years=50).estimate[0] == pytest.approx(2)
    trend.report(tmp_path / "a.html")
    assert "counts_beside_pronouns()" in (tmp_path / "a.html").read_text()
    with pytest.raises(pe.InputError, match="Leave out `cache`"):
        pe.bias_over_time(planted, "pilot", "she", "he", 50, cache=tmp_path, **own)
    with pytest.raises(pe.InputError, match="one finite number for each"):
        pe.bias_over_time(planted, *LISTS, 50, **{**own, "measure": lambda *_: [1.0]})


def test_robustness_trains_only_what_differs(planted, tmp_path, monkeypatch):
    fits, fit = [], Model.fit
    monkeypatch.setattr(Model, "fit", lambda *x: fits.append(x[0].name) or fit(*x))
    vary = {"model": ["skipgram", "svd"], "negative": [3, 5], "measure": ["rnd", "semaxis"]}
    vary["a"] = {"both": FEMALE, "one": ["she"]}
    options = {**SMALL, "checks": False}
    result = pe.robustness(planted, "pilot", b=MALE, vary=vary, **options)
    assert pd.Series(fits).value_counts().to_dict() == {"skipgram": 20, "svd": 10}
    assert result.table.negative.tolist() == ["3"] * 4 + ["5"] * 4 + [""] * 4
    alone = pe.bias_over_time(
        planted, "pilot", "she", MALE, negative=3, measure="semaxis", **options
    )
    assert (
        result.table.loc[3, ["estimate", "low"]].tolist()
        == alone.change.loc[0, ["estimate", "low"]].tolist()
    )
    drawn = result.plot(tmp_path / "curve.png").axes[0].collections[1].get_offsets()[:, 1]
    assert drawn.tolist() == sorted(result.table.query("measure == 'rnd'").estimate)
    fits.clear()
    with pytest.raises(pe.InputError, match="`window` must be at least 1"):
        pe.robustness(planted, "pilot", FEMALE, MALE, vary={"window": [2, 0]}, **options)
    assert not fits


def test_a_variable_is_matched_to_the_right_documents():
    texts = planted_texts().assign(party=["x"] * 30 + ["y"] * 60 + ["x"] * 30)
    options = {**SMALL, "replicates": 0}
    expected = pe.bias_over_time(texts, *LISTS, by="party", **options).table
    reordered = texts.party.sort_values()
    assert pe.bias_over_time(texts, *LISTS, by=reordered, **options).table.equals(expected)
    with pytest.raises(pe.InputError, match="index of `by` is out of order"):
        pe.bias_over_time(pe.as_corpus(texts), *LISTS, by=reordered, **options)
    with pytest.raises(pe.InputError, match="A dict does not say which document"):
        pe.bias_over_time(texts, *LISTS, cluster=texts.party.to_dict(), **options)


@pytest.mark.parametrize("model", ["svd", "alc"])
def test_seeds_make_no_interval_for_a_model_without_chance(planted, model):
    with pytest.raises(pe.InputError, match="seeds make no interval"):
        pe.train_study(planted, 50, model=model, interval="seeds")


def test_a_budget_below_one_pass_is_called_undertraining(planted):
    with pytest.warns(pe.PyembedWarning, match="undertrained"):
        trend = pe.bias_over_time(planted, *LISTS, **{**SMALL, "budget": 10_000})
    assert "less than one pass" in " ".join(repr(trend).split())
    assert trend.check().set_index("check").result.undertraining in ("flagged", "caution")


def test_the_command_line_trains_once_and_asks(stored, study, tmp_path, capsys):
    source, saved = str(stored.store.folder), str(tmp_path / "a.study")
    flags = ["--periods=50", "--dim=8", "--budget=3e4", "--sample=0", "--replicates=4"]
    lists = ["--targets=pilot,nurse", "--a=she,her", "--b=he,him"]
    assert main(["study", source, "-o", saved, *flags]) == 0
    assert (
        main(["trend", saved, *lists, "--slope", "--per=word", f"--estimates={tmp_path}/a.csv"])
        == 0
    )
    expected = pe.bias_over_time(study, *LISTS).estimate_slope(per="word")
    assert pd.read_csv(tmp_path / "a.csv").low.tolist() == pytest.approx(expected.low.tolist())
    assert main(["trend", saved, *lists, "--slope", "--any-change"]) == 1
    assert main(["robustness", source, *lists, *flags, "--vary=measure=rnd,mac"]) == 0
    assert "under 2 specifications" in capsys.readouterr().out


def test_the_columns_of_a_data_frame_can_be_named(planted):
    texts = planted_texts().rename(columns={"text": "speech", "year": "when"})
    options = {"periods": 50, "dim": 4, "epochs": 1, "replicates": 0, "checks": False}
    named, lists = {"text": "speech", "time": "when", **options}, ("pilot", FEMALE, MALE)
    expected = pe.bias_over_time(planted, *lists, **options).table
    assert pe.bias_over_time(texts, *lists, **named).table.equals(expected)
    assert pe.bias_over_time(pe.train_study(texts, **named), *lists).table.equals(expected)
