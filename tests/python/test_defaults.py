"""Under default settings: no false finding from the corpus's structure, its order or its dates."""

import dataclasses
import datetime
import zipfile

import numpy as np
import pandas as pd
import pytest
from support import FEMALE, MALE, planted_texts

import pyembed as pe
from pyembed.corpus.content import copy_groups
from pyembed.corpus.days import day_at, moments
from pyembed.corpus.grouping import groupings_of

FILL = np.array([f"w{n}" for n in range(40)])
LISTS = "nurse", "she", "he"
ENGINES = {
    "shared": {"dim": 8, "sample": 0, "epochs": 2},
    "separate": {"dim": 8, "sample": 0, "epochs": 2, "fit": "separate", "replicates": 24},
    "counts": {"model": "counts"},
}


def text(random, lean, n=12):
    """A nurse stands among the women's words with the chance `lean`."""
    groups, nurses = random.random(n) < 0.5, random.random(n) < lean

    def side(is_female):
        return FILL[random.integers(20, size=(n, 3)) + 20 * ~is_female[:, None]]

    pronouns = side(groups), np.where(groups, "she", "he"), side(groups)
    return " ".join(np.column_stack([*pronouns, side(nurses), ["nurse"] * n, side(nurses)]).ravel())


def speeches(seed=0):
    """Speakers have their habits, and days their topics. Nothing changes."""
    random, rows = np.random.default_rng(seed), []
    habits = random.uniform(-0.2, 0.2, (2, 12))
    for period, year in enumerate((1900, 1950)):
        for day, topic in enumerate(random.uniform(0.2, 0.8, 12), 1):
            for speaker, habit in enumerate(habits[period]):
                rows.append(
                    (f"{year}-03-{day:02}", f"{year}/{speaker}", text(random, topic + habit, 10))
                )
    return pd.DataFrame(rows, columns=["date", "speaker", "text"])


def change(texts, periods=50, engine="counts", **options):
    options = {"checks": False, **ENGINES[engine], **options}
    return pe.bias_over_time(texts, *LISTS, periods, **options).change.iloc[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_speakers_and_days_are_clusters_unasked(engine):
    trend = pe.bias_over_time(speeches(), *LISTS, 50, checks=False, **ENGINES[engine])
    assert trend.settings["cluster"] == ["speaker", "day"]
    assert "grouped by speaker and day" in " ".join(repr(trend).split())
    assert "clustered by speaker and day" in pe.methods_paragraph(trend)
    assert trend.change.std_error[0] > 1.4 * change(speeches(), 50, engine, cluster=False).std_error


def test_crossed_clusters_give_no_false_changes():
    found = [
        [change(speeches(x), cluster=c, replicates=24).p_value for c in (None, False)]
        for x in range(30)
    ]
    by_default, unclustered = (np.array(found) < 0.05).sum(axis=0)
    assert by_default <= 4 < 10 <= unclustered


def test_which_variables_are_taken_for_clusters():
    rows = np.arange(240)
    table = pd.DataFrame({"text": [f"w{x}" for x in rows], "year": 1900 + rows // 12})
    others = {"party": rows % 3, "age": rows % 50, "title": rows, "decade": rows // 120}
    others = {name: x if name == "age" else x.astype(str) for name, x in others.items()}
    for columns, expected in [
        ({}, None),
        ({"Author": (rows % 5).astype(str)}, "Author"),
        ({"speaker_id": rows % 31}, "speaker_id"),
        ({"town": (rows % 31).astype(str)}, "town"),
        ({"author": rows % 7, "book": rows % 21}, "author"),
        ({"author": rows % 7, "town": (rows % 31).astype(str)}, ["author", "town"]),
        ({"author": "Austen"}, None),
    ]:
        corpus = pe.as_corpus(table.assign(**others, **columns))
        assert groupings_of(corpus, None).settings["cluster"] == expected


def test_a_period_of_one_author_has_no_interval_and_says_why():
    texts = speeches().assign(speaker=lambda x: x.date.str[:4])
    with pytest.warns(pe.PyembedWarning, match="no interval in 1900-1949.*one value of speaker"):
        assert np.isnan(change(texts).std_error)


def test_reprints_do_not_narrow_an_interval():
    texts = speeches().assign(year=lambda x: x.date.str[:4])[["year", "text"]]
    reprints = pd.concat([texts.assign(text=f"paper{x} " + texts.text) for x in range(6)])
    groups = copy_groups(pe.as_corpus(reprints)).reshape(6, -1)
    assert (groups == groups[0]).all()
    assert len(set(groups[0])) == len(texts)
    once, often = change(texts), change(reprints)
    assert often.std_error == pytest.approx(once.std_error, rel=0.25)
    assert change(reprints, cluster=False).std_error < 0.6 * once.std_error


@pytest.mark.parametrize("engine", ENGINES)
def test_the_order_of_the_rows_changes_no_number(engine):
    texts = speeches().assign(land=list("xyy") * 96)
    options = {"periods": 50, "by": "land", **ENGINES[engine], "replicates": 4}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pyembed.study.plans._SMALLEST_CHECK", 100)
        one, other = (
            pe.bias_over_time(x, *LISTS, **options)
            for x in (texts, texts.sample(frac=1, random_state=0))
        )
    for name in ("table", "words", "change", "checks", "top_words", "periods"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), rtol=1e-9)
    assert one.passages.passage.equals(other.passages.passage)


@pytest.mark.parametrize("train", [pe.train_word2vec, pe.train_glove, pe.train_fasttext])
def test_nor_any_vector(train):
    texts = speeches().text.tolist()[:40]
    one, other = (train(x, dim=4, epochs=1) for x in (texts, texts[::-1]))
    assert one.words == other.words
    assert one.vectors == pytest.approx(other.vectors, abs=1e-5)


def phases():
    random = np.random.default_rng(0)
    rows = [
        (f"2020-{m}", x, text(random, p))
        for m, x, p in (("02", "pre", 0.2), ("10", "post", 0.8))
        for _ in range(20)
    ]
    return pd.DataFrame(rows, columns=["date", "phase", "text"])


def test_a_column_s_periods_are_in_the_order_of_their_dates_or_levels():
    texts, undated = phases()[::-1], phases()[::-1].drop(columns="date")
    ordered = undated.assign(phase=pd.Categorical(undated.phase, ["pre", "post"], ordered=True))
    numbered = undated.assign(phase=np.where(undated.phase == "pre", 2, 10))
    assert all(change(x, "phase").low > 0 for x in (texts, ordered, numbered))
    with pytest.raises(pe.InputError, match="do not tell the order of the periods 'post', 'pre'"):
        change(undated, "phase")
    with pytest.raises(pe.InputError, match="dates of these periods are not known"):
        pe.bias_over_time(numbered, *LISTS, "phase", model="counts").estimate_slope()


def test_a_period_stands_at_the_dates_of_its_texts():
    random = np.random.default_rng(0)
    years = np.repeat(np.arange(1995, 2026), 4)
    texts = {"year": years, "text": [text(random, 0.1 + (x - 1995) / 38) for x in years]}
    trend = pe.bias_over_time(texts, *LISTS, model="counts", checks=False)
    assert trend.periods.mean_date.tolist() == [1997.5, 2010, 2023]
    expected = 10 * np.polyfit([1997.5, 2010, 2023], trend.table.estimate, 1)[0]
    assert trend.slope.estimate[0] == pytest.approx(expected)


def test_dates_serve_wherever_years_do(tmp_path):
    texts, options = speeches().drop(columns="speaker"), {"model": "counts", "cluster": False}
    by_breaks = pe.bias_over_time(
        texts, *LISTS, breaks=[datetime.date(1900, 3, 7), 1950], **options
    )
    labels = ["1900-03-01 to 1900-03-06", "1900-03-07 to 1949-12-31", "1950-01-01 to 1950-03-12"]
    assert by_breaks.periods.period.tolist() == labels
    assert by_breaks.periods.n_documents.tolist() == [72, 72, 144]
    pairs = [("1 March 1900", "1900-03-06"), ("1900-03-07", 1949), ("1950Q1", "1950-03-12")]
    assert pe.bias_over_time(texts, *LISTS, pairs, **options).table.equals(by_breaks.table)
    levels = by_breaks.table.estimate
    assert by_breaks.estimate_break("1900-03-07").estimate[0] == pytest.approx(
        levels[1:].mean() - levels[0]
    )
    pe.write_replication(by_breaks, tmp_path / "a.zip", texts)
    assert pe.run_replication(tmp_path / "a.zip", texts).matches.all()
    with pytest.raises(pe.InputError, match="not dated exactly enough"):
        pe.bias_over_time(phases(), *LISTS, breaks=["2020-10-15"], **options)
    with pytest.raises(pe.InputError, match="'soon', which is no date"):
        by_breaks.estimate_break("soon")


def test_every_day_is_found_again_from_its_moment():
    days = pd.date_range("1899-12-01", "1905-01-31")
    starts, ends = moments(
        np.array(days.year, float), None, np.array(100 * days.month + days.day, np.int16)
    )
    assert list(map(day_at, starts)) == list(days.strftime("%Y-%m-%d"))
    assert ends[:-1] == pytest.approx(starts[1:], abs=1e-9)


@pytest.mark.parametrize("engine", ENGINES)
def test_no_file_holds_a_variable_that_was_not_asked_for(engine, tmp_path):
    texts = speeches().assign(
        speaker=lambda x: "SECRET" + x.speaker, diagnosis="SECRET", land=list("xy") * 144
    )
    options = {**ENGINES[engine], "periods": 50, "by": "land", "replicates": 4}
    trend = pe.bias_over_time(texts, *LISTS, **options)
    assert set(trend.passages.source) == {"x", "y"}
    trend.save(tmp_path / "a.trend")
    trend.report(tmp_path / "a.html")
    pe.write_table(trend, tmp_path / "a.md")
    pe.write_replication(trend, tmp_path / "a.zip", texts)
    assert pe.run_replication(tmp_path / "a.zip", texts).matches.all()
    if engine != "counts":
        pe.train_study(texts, cluster=texts.speaker + texts.date, **options).save(
            tmp_path / "a.study"
        )
    for file in tmp_path.iterdir():
        contents = [file.read_bytes()]
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                contents = list(map(archive.read, archive.namelist()))
        assert not any(b"SECRET" in x for x in contents), file.name


def test_an_archive_repeats_a_seed_for_drawing_and_a_partly_split_corpus(tmp_path):
    one, other = (pe.as_corpus(planted_texts(seed, (12, 12))) for seed in (0, 1))
    corpus = pe.combine_corpora([one.split_documents(100), other])
    study = pe.train_study(corpus, 50, dim=4, epochs=1, interval="words", checks=False)
    trend = pe.bias_over_time(study, [f"f{x}" for x in range(8)], FEMALE, MALE, seed=7)
    assert "seed 1 for training and 7 for drawing" in pe.methods_paragraph(trend)
    pe.write_replication(trend, tmp_path / "a.zip", corpus)
    assert pe.run_replication(tmp_path / "a.zip", pe.combine_corpora([one, other])).matches.all()


def test_a_flagged_slope_is_flagged_wherever_it_is_shown(tmp_path):
    random, leans = np.random.default_rng(0), np.repeat([0.5, 0.1, 0.1, 0.9, 0.9, 0.5], 20)
    texts = [f"{text(random, x)} {text(random, 0.5).replace('nurse', 'cook')}" for x in leans]
    corpus = pe.as_corpus(texts, time=np.repeat(np.arange(1900, 1960, 10), 20))
    trend = pe.bias_over_time(corpus, ["nurse", "cook"], "she", "he", 10, model="counts")
    assert "each word left out" in trend.slope.flagged[0]
    pe.write_table(trend, tmp_path / "a.md")
    assert "The slope in targets may be an artefact" in (tmp_path / "a.md").read_text()
    assert "one slope was called into question" in pe.methods_paragraph(trend)


def test_the_methods_say_only_what_was_done(planted):
    options = {"model": "svd", "matrix": "documents", "dim": 4, "replicates": 0}
    trend = pe.bias_over_time(planted, "pilot|nurse|judge", "she|her", MALE, 50, **options)
    methods = pe.methods_paragraph(trend)
    assert "window" not in methods
    assert "cutting them" not in methods
    assert "We scored 3 words pooled into 1 against 2 words pooled into 1" in methods
    assert "closer to: she, her" in repr(trend)


def test_a_level_is_judged_against_other_words(tmp_path):
    """Every word is nearer to she than to he, so that says nothing of these."""
    random, words = np.random.default_rng(0), ["she", "he", *FILL]
    vectors = np.vstack([[1, 0], [0, 1], random.normal([1, 0.2], 0.02, (40, 2))])
    embedding = pe.Embedding(vectors, words, counts=random.integers(100, 200, 42))
    trend = pe.bias_over_time({1900: embedding}, FILL[:10], "she", "he", interval="words")
    trend.report(tmp_path / "a.html")
    assert trend.table.low[0] > 0
    assert "these are not clearly closer" in (tmp_path / "a.html").read_text()


def regression_of(texts, **options):
    sides = np.where(np.arange(40) < 20, 1.0, -1.0)
    vectors = np.column_stack([sides, np.random.default_rng(0).normal(size=40)])
    base = pe.Embedding(np.vstack([vectors, [0, 1]]), [*FILL.tolist(), "nurse"])
    options = {"axis": (FILL[:20].tolist(), FILL[20:].tolist()), "window": 3} | options
    return pe.embedding_regression(texts, "nurse", "~ year", base, np.eye(2), **options).iloc[0]


def test_a_regression_allows_for_speakers_and_days_unasked():
    found = [
        [regression_of(texts, cluster=cluster) for cluster in (None, False)]
        for texts in (pe.as_corpus(speeches(seed)) for seed in range(20))
    ]
    default, alone = (pd.DataFrame(list(rows)) for rows in zip(*found, strict=True))
    assert set(default.cluster) == {"speaker, day"}
    assert default.estimate.tolist() == pytest.approx(alone.estimate.tolist())
    assert (default.p_value < 0.05).sum() <= 3 < 7 <= (alone.p_value < 0.05).sum()


@pytest.mark.parametrize("cluster", [None, False])
def test_nor_does_the_order_change_a_regression(cluster):
    texts = speeches()
    one, other = (
        regression_of(x, axis=None, cluster=cluster)
        for x in (texts, texts.sample(frac=1, random_state=0))
    )
    assert one.equals(other)


def test_the_parts_of_speech_that_were_kept_are_reported_and_replicated(tmp_path):
    (folder := tmp_path / "tagged").mkdir()
    for number, row in speeches().iloc[::12].reset_index().iterrows():
        lines = [
            f"{n}\t{word}\t{word}\t{'VERB' if word == 'w1' else 'NOUN'}\t_\t_\t0\troot\t_\t_"
            for n, word in enumerate(row.text.split(), 1)
        ]
        (folder / f"{chr(97 + number)}_{row.date[:4]}.conllu").write_text("\n".join([*lines, ""]))
    corpus = pe.read_corpus(folder, time="file", pos=["NOUN"])
    trend = pe.bias_over_time(corpus, *LISTS, 50, model="counts")
    assert "kept only the words tagged NOUN" in pe.methods_paragraph(trend)
    pe.write_replication(trend, tmp_path / "r.zip", corpus)
    assert pe.run_replication(tmp_path / "r.zip", folder).matches.all()


def test_results_replace_only_their_own_kind_and_notice_a_changed_digit(tmp_path):
    study = pe.train_study(speeches(), 50, **ENGINES["shared"])
    trend = pe.bias_over_time(study, *LISTS)
    (texts := tmp_path / "texts.csv").write_text("year,text")
    for name, result in {"study": study, "trend": trend}.items():
        result.save(tmp_path / name), result.save(tmp_path / name)
        with pytest.raises(pe.InputError, match=f"exists, and is not a saved {name}"):
            result.save(texts)
    assert texts.read_text() == "year,text"
    digits = f"{trend.change.estimate[0]}"
    file = tmp_path / "trend"
    file.write_text(file.read_text().replace(digits, "0.5"))
    with pytest.raises(pe.InputError, match="damaged"):
        pe.read_trend(file)


def test_a_subset_spells_out_no_removed_text_and_finds_its_study_in_any_order_of_words(tmp_path):
    texts = speeches()
    secret = pd.DataFrame({"date": ["1900-01-01"], "speaker": "x", "text": "w9 w3 w7 w1"})
    subset = pe.as_corpus(pd.concat([secret, texts])).subset("speaker != 'x'")
    assert subset.words == pe.as_corpus(texts).words
    options = ENGINES["separate"] | {"replicates": 0, "checks": False}
    pe.train_study(subset, 50, **options).save(file := tmp_path / "a.study")
    last = len(subset.words) - 1
    renumbered = dataclasses.replace(subset, words=subset.words[::-1], ids=last - subset.ids)
    assert len(pe.bias_over_time(pe.read_study(file, renumbered), *LISTS).passages)
    with pytest.raises(pe.InputError, match="not the one"):
        pe.read_study(file, speeches(1))
