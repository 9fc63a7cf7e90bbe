"""The shared fit: its sums and solutions against slow ones, and the questions that it answers."""

import json
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import root
from scipy.special import expit
from scipy.stats import t
from support import FEMALE, MALE, assert_same_trend, bursty_corpus, planted_texts

import pyembed as pe
from pyembed.cli import main
from pyembed.models.sampling import keeping_chances
from pyembed.study import solving, summing, sums
from pyembed.study.model import Model
from pyembed.study.shared import Words

SMALL = {"dim": 8, "epochs": 3, "sample": 0.01}
LISTS = ["pilot", "nurse"], FEMALE, MALE


def dated_texts():
    return planted_texts().assign(
        year=np.repeat([1900, 1925, 1950, 1975], 30), land=["x", "y"] * 60
    )


@pytest.fixture(scope="module")
def corpus():
    return pe.as_corpus(dated_texts())


@pytest.fixture(scope="module")
def study(corpus):
    return pe.train_study(corpus, 50, **SMALL)


def neighbour_weights(study, corpus, documents, word):
    """For each of the study's words, its weight as a neighbour. One token at a time."""
    fit, window = study.fits, study.settings["window"]
    keeping = dict(zip(fit.words, keeping_chances(fit.totals, 0.01), strict=True))
    weights = dict.fromkeys(fit.words, 0.0)
    for tokens in map(corpus.tokens, documents):
        for at in (at for at, token in enumerate(tokens) if token == word):
            for side in (tokens[:at][::-1], tokens[at + 1 :]):
                distance = 0
                for token in side:
                    weights[token] += keeping[token] * max(1 - distance / window, 0)
                    distance += keeping[token]
    return np.array(list(weights.values())), np.array(list(keeping.values()))


@pytest.mark.parametrize(("common", "few"), [(1, 1), (10**6, 100)])
def test_a_solved_vector_is_the_root_of_its_equation(study, corpus, monkeypatch, common, few):
    monkeypatch.setattr(summing, "_COMMON", common)
    study = replace(study, fits=replace(study.fits))  # without the sums that it remembers
    monkeypatch.setattr(solving, "_FEW_WORDS", few)
    monkeypatch.setattr(solving, "_STEPS", 30)
    fit, place = study.fits, study.words.index("pilot")
    contexts, start = fit.contexts[:, 0].astype(float), fit.vectors[0, place]
    chances, negatives = expit(contexts @ start), 5 * fit.totals**0.75 / (fit.totals**0.75).sum()

    def gap(documents, counts, move):
        weights, keeping = neighbour_weights(study, corpus, documents, "pilot")
        ratios = counts / (counts @ keeping) / (fit.totals / (fit.totals @ keeping))
        expected = negatives * ratios * chances * np.exp(contexts @ move)
        return (weights / weights.sum() * (1 - chances) - expected) @ contexts

    offset = gap(range(120), fit.totals, 0 * start)
    pull = 0.03 * negatives * chances @ (contexts**2).sum(1) / 8
    at_start = gap(range(60), fit.counts_in(0), 0 * start)
    ratios = fit.counts_in(0) / fit.totals
    keeping = keeping_chances(fit.totals, 0.01)
    expected = negatives * chances * ratios * (fit.totals @ keeping) / (fit.counts_in(0) @ keeping)
    move = root(
        lambda x: at_start - expected * np.expm1(contexts @ x) @ contexts - offset - pull * x,
        0.0 * start,
    ).x
    assert np.linalg.norm(move) > 0.3
    assert study.period_embeddings()["1900-1949"]["pilot"] == pytest.approx(start + move, abs=2e-3)


def test_a_shares_influence_is_what_leaving_it_out_does(study):
    words = Words(study.fits, study.fits.places_of(["nurse", "she"]), 1)
    chosen, blocks, (evidence,) = words._in_cell(0)
    runs, shares = (evidence.of_blocks(blocks.ways == way) for way in (0, 1))
    (solver,) = words.solvers
    shifts = solver.estimated(chosen, runs, [shares]).shifts
    whole = solver.solved(chosen, shares)
    moved = [solver.solved(chosen, shares.of_blocks(x)) - whole for x in ~np.eye(40, dtype=bool)]
    assert np.corrcoef(np.ravel(moved), shifts.ravel())[0, 1] > 0.98
    assert np.linalg.norm(shifts) == pytest.approx(np.linalg.norm(moved), rel=0.1)


def test_the_whole_corpus_has_the_fit_s_own_vectors(study):
    trend = pe.bias_over_time(study, "pilot", "she", "he", periods=[(1900, 1999)])
    fits = (study.fits.whole_embedding(x) for x in range(5))
    expected = np.mean([pe.measure_bias(x, ["pilot"], ["she"], ["he"]).score[0] for x in fits])
    assert trend.table.estimate[0] == pytest.approx(expected, abs=1e-5)


def test_it_is_the_default_and_says_so(study, corpus):
    trend = pe.bias_over_time(study, {"pilot": ["pilot"], "nurse": ["nurse"]}, FEMALE, MALE)
    assert (trend.change.low > 0).tolist() == [True, False]
    assert "A shared fit" in repr(trend)
    assert "one shared fit" in pe.methods_paragraph(trend)
    for table in (trend.change, trend.estimate_slope(per="word")):
        assert "at_equal_size" not in table
        assert table.high.tolist() == pytest.approx(
            table.estimate + t.ppf(0.975, table.df) * table.std_error
        )
        assert table.p_value.tolist() == pytest.approx(
            2 * t.sf(abs(table.estimate / table.std_error), table.df)
        )
    for options in (
        {"budget": 20_000},
        {"model": "svd"},
        {"interval": "seeds", "epochs": 1},
        {"measure": "ect", "epochs": 1},
    ):
        other = pe.bias_over_time(corpus, *LISTS, 50, dim=4, replicates=0, **options)
        assert "Separate fits" in repr(other)
    with pytest.raises(pe.InputError, match="Only separate fits take the glove model"):
        pe.train_study(corpus, model="glove", fit="shared")
    with pytest.raises(pe.InputError, match="reads all 28,800 tokens"):
        pe.train_study(corpus, 50, fit="shared", budget=100)


def test_periods_subgroups_and_clusters_are_part_of_the_question(study, corpus, monkeypatch):
    asked = {"periods": 25, "by": "land", "cluster": np.arange(120) // 2}
    expected = pe.bias_over_time(corpus, *LISTS, **asked, **SMALL)
    monkeypatch.delattr(Model, "fit")
    found = pe.bias_over_time(study, *LISTS, **asked)
    for name in ("table", "words", "change", "periods", "passages", "top_words"):
        assert getattr(found, name).equals(getattr(expected, name))
    assert set(found.checks.query("check == 'separate fits'").result) == {"not run"}
    unclustered = pe.bias_over_time(study, *LISTS, periods=25, by="land")
    assert unclustered.table.estimate.tolist() == pytest.approx(found.table.estimate, abs=1e-6)
    assert not unclustered.table.std_error.equals(found.table.std_error)
    assert_same_trend(
        pe.bias_over_time(study, *LISTS, periods=50), pe.bias_over_time(study, *LISTS)
    )
    varied = pe.robustness(study, *LISTS, vary={"periods": [50, 25], "measure": ["rnd", "mac"]})
    assert (
        varied.table.estimate[2] == pe.bias_over_time(study, *LISTS, periods=25).change.estimate[0]
    )


def test_robustness_trains_once_for_all_periods(corpus, monkeypatch):
    fits, fit = [], Model.fit
    monkeypatch.setattr(Model, "fit", lambda *x: fits.append(x[0].name) or fit(*x))
    vary = {"periods": [50, 25], "by": ["land", None]}
    table = pe.robustness(corpus, *LISTS, vary=vary, checks=False, **SMALL).table
    assert (len(fits), table.groupby("specification").size().tolist()) == (5, [2, 1, 2, 1])


def test_a_saved_study_gives_the_same_numbers_without_its_corpus(
    study, corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(sums, "WORDS_A_MEMBER", 7)
    lists = ["pilot", "nurse|judge"], FEMALE, MALE
    expected = pe.bias_over_time(study, *lists)
    study.save(tmp_path / "a.study")
    alone = pe.read_study(tmp_path / "a.study")
    for again in (alone, pickle.loads(pickle.dumps(alone))):
        found = pe.bias_over_time(again, *lists)
        needs_no_text = found.checks.check != "composition"
        assert found.checks[needs_no_text].equals(expected.checks[needs_no_text])
        assert found.checks.result[~needs_no_text].tolist() == ["not run"]
        assert_same_trend(found, replace(expected, passages=found.passages, checks=found.checks))
    for again in (pe.read_study(tmp_path / "a.study", corpus), pickle.loads(pickle.dumps(study))):
        assert_same_trend(pe.bias_over_time(again, *lists), expected)
    assert pe.semantic_change(alone).equals(pe.semantic_change(study))
    with pytest.raises(pe.InputError, match="Changing `periods` needs the study's texts"):
        pe.bias_over_time(alone, *lists, periods=25)


def test_the_workers_and_the_cache_change_nothing(study, corpus, tmp_path, monkeypatch):
    expected = pe.bias_over_time(study, *LISTS)
    assert_same_trend(
        pe.bias_over_time(corpus, *LISTS, 50, workers=1, cache=tmp_path, **SMALL), expected
    )
    monkeypatch.delattr(Model, "fit")
    assert_same_trend(pe.bias_over_time(corpus, *LISTS, 50, cache=tmp_path, **SMALL), expected)


def test_a_study_that_cannot_be_saved_keeps_its_fits(corpus, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("The disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(pe.Study, "save", fail)
        with pytest.raises(OSError, match="full"):
            pe.train_study(corpus, 50, path=tmp_path / "a.study", **SMALL)
    monkeypatch.delattr(Model, "fit")
    pe.train_study(corpus, 50, path=tmp_path / "a.study", **SMALL)
    assert [x.name for x in tmp_path.iterdir()] == ["a.study"]


def test_gaps_stop_nothing_and_a_word_that_arrives_is_no_change(tmp_path):
    texts = dated_texts()
    texts.loc[texts.year == 1975, "year"] = 2000
    texts.loc[texts.year == 1900, "land"] = "x"
    texts["text"] = texts.text.where(texts.year == 2000, texts.text.str.replace("judge", "m1"))
    texts["text"] = texts.text.where(texts.year == 1900, texts.text.str.replace(" her ", " she "))
    study = pe.train_study(texts, 25, **SMALL)
    with pytest.warns(pe.PyembedWarning, match="too little text in 1900-1924 .y"):
        trend = pe.bias_over_time(
            study, {"both": ["nurse", "judge"], "one": ["nurse"]}, FEMALE, MALE, by="land"
        )
    levels = trend.table.pivot(index=["by", "period"], columns="targets", values="estimate")
    assert levels.both.isna().tolist() == [False] * 3 + [
        True,
        False,
        True,
        False,
        False,
        True,
        False,
    ]
    assert trend.words.query("word == 'judge'").estimate.notna().sum() == 2
    # A judge, who is a man, arrives in the last period. A plain mean would fall by about a half.
    change = trend.change.query("by == 'x'")
    assert change.estimate.iloc[0] == pytest.approx(change.estimate.iloc[1], abs=0.05)
    assert abs(change.estimate).max() < 0.2 < 0.4 < (levels.one - levels.both).min()
    assert trend.slope.p_value.notna().all()
    assert "too few uses for an estimate in 1975-1999 (x)" in " ".join(repr(trend).split())
    trend.report(tmp_path / "gaps.html")


def test_a_month_without_documents_is_a_row_without_an_estimate(study):
    texts = dated_texts().drop(columns="year")
    texts["date"] = np.repeat(["2020-01", "2020-02", "2020-05"], 40)
    table = pe.bias_over_time(texts, *LISTS, "month", **SMALL).table
    assert table.period.tolist() == [f"2020M0{x}" for x in range(1, 6)]
    assert table.estimate.isna().tolist() == (table.n_documents == 0).tolist() == [0, 0, 1, 1, 0]


@pytest.mark.parametrize(
    "measure", ["weat", "sc_weat", "mac_distance", "ripa_pc", "rnsb", "direct"]
)
def test_every_smooth_measure_sees_the_pilot(study, measure):
    lists = {"x": ["pilot", "f1"], "y": ["judge", "m1"]}
    trend = pe.bias_over_time(study, lists, FEMALE, MALE, measure=measure)
    assert (trend.table.std_error > 0).all()
    words = trend.estimate_slope(per="word").set_index("word")
    assert words.estimate.idxmax() == "pilot"
    assert words.low.pilot > 0


def test_an_own_measure_works_unless_it_has_steps(study):
    def lean(targets, a, b):
        return targets @ (a.mean(axis=0) - b.mean(axis=0))

    own, known = (pe.bias_over_time(study, *LISTS, measure=x).change for x in (lean, "mac"))
    pd.testing.assert_frame_equal(own, known)
    for measure in ("ect", lambda *x: np.sign(lean(*x))):
        with pytest.raises(pe.InputError, match="moves in steps.*`fit` set to separate"):
            pe.bias_over_time(study, *LISTS, measure=measure)


def test_meaning_and_uses(study):
    ranked = pe.semantic_change(study)
    assert (ranked.word[0], ranked.p_adjusted[0] < 0.01) == ("pilot", True)
    with pytest.warns(pe.PyembedWarning, match="60 documents outside"):
        assert pe.semantic_change(study, [(1900, 1924), (1925, 1949)]).p_adjusted.min() > 0.01
    nearest = pe.nearest_by_period(study, "pilot", 3)
    expected = [x.nearest("pilot", 3).word.tolist() for x in study.period_embeddings().values()]
    assert nearest.groupby("period").word.agg(list).tolist() == expected
    uses = pe.score_uses(study, "pilot", FEMALE, MALE)
    whole = pe.bias_over_time(study, "pilot", FEMALE, MALE, periods=[(1900, 1999)])
    assert uses.score.mean() == pytest.approx(whole.table.estimate[0], abs=0.005)
    assert uses.score[uses.year < 1950].mean() < -0.3 < 0.3 < uses.score[uses.year >= 1950].mean()


def test_a_change_that_shared_contexts_blur_is_flagged():
    """The pronouns trade places."""
    random, rows = np.random.default_rng(0), []
    for year in np.repeat([1900, 1950], 60):
        sides = random.integers(2, size=60)
        pronouns, jobs = np.array(["she", "he"]), np.array(["nurse", "judge"])
        fill = [f"w{x}" for x in random.integers(20, size=60) + 20 * sides]
        words = np.column_stack([fill, pronouns[sides ^ (year == 1950)], jobs[sides]])
        rows += [(year, " ".join(x)) for x in words]
    texts = pd.DataFrame(rows, columns=["year", "text"])
    trend = pe.bias_over_time(texts, "nurse", "she", "he", 50, dim=8, sample=0)
    check = trend.check().set_index("check").loc["separate fits"]
    assert (check.result, check.value < trend.change.estimate[0]) == ("flagged", True)
    assert "understated" in check.verdict


def test_intervals_hold_at_sizes_of_one_to_eight():
    """benchmarks/shared.py, in small."""
    options, tables = {"dim": 8, "sample": 0, "epochs": 3, "checks": False, "workers": 1}, []
    for seed in range(60):
        corpus = bursty_corpus(np.random.default_rng(seed), (15, 120))
        trend = pe.bias_over_time(
            corpus, ["job1", "job2", "job3"], "she", "he", 50, seed=seed, **options
        )
        tables += [getattr(trend, x).assign(kind=x) for x in ("table", "words", "change")]
    rows = pd.concat(tables, ignore_index=True)
    lines = rows.groupby(["kind", "period", "word"], dropna=False).estimate
    truth = lines.transform("mean").where(rows.kind != "change", 0)
    assert truth.between(rows.low, rows.high).groupby(rows.kind).mean().min() >= 0.88
    assert ((rows.high - rows.low) / (2 * 1.96 * lines.transform("std"))).mean() < 1.3


@pytest.mark.parametrize("fit", ["shared", "separate"])
def test_a_saved_study_does_not_spell_out_a_text(fit, tmp_path):
    words = [
        "this",
        "first",
        "answer",
        "was",
        "given",
        "in",
        "confidence",
        "and",
        "must",
        "stay",
        "out",
        "of",
        "any",
        "file",
    ]
    texts = [words] + [list(np.random.default_rng(x).permutation(words)) for x in range(20)]
    corpus = pe.as_corpus(texts, time=[1900] + [1900, 1950] * 10).subset(range(1, 21))
    options = {"dim": 4, "epochs": 1, "sample": 0, "replicates": 0, "max_words": 6}
    pe.train_study(corpus, 50, fit=fit, **options).save(tmp_path / "a.study")
    with zipfile.ZipFile(tmp_path / "a.study") as archive:
        parts = json.loads(archive.read("pyembed.json"))["parts"]
    assert parts["words"] + parts["not_kept"] == sorted(words)


def test_an_archive_and_the_command_line(study, corpus, tmp_path, capsys):
    trend = pe.bias_over_time(study, *LISTS, periods=25, by="land")
    pe.write_replication(trend, tmp_path / "a.zip", corpus)
    assert pe.run_replication(tmp_path / "a.zip", dated_texts()[::-1]).matches.all()
    dated_texts().to_csv(texts := tmp_path / "texts.csv", index=False)
    study.save(saved := tmp_path / "a.study")
    flags = ["--targets=pilot,nurse", "--a=she,her", "--b=he,him", f"--output={tmp_path}/a.csv"]
    assert main(["trend", str(texts), f"--study={saved}", "--periods=25", "--by=land", *flags]) == 0
    assert pd.read_csv(tmp_path / "a.csv").low.tolist() == pytest.approx(trend.table.low)
    assert main(["uses", str(texts), f"--study={saved}", *flags]) == 0
    assert main(["robustness", str(saved), "--vary=measure=rnd,mac", *flags]) == 0
    assert "under 2 specifications" in capsys.readouterr().out
