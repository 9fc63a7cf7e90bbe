"""Adjustment, decompositions, curves, events, explanations and speakers, against plain versions."""

import pickle
import warnings
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from support import FEMALE, MALE, our_warnings

import pyembed as pe
from pyembed.bias import slopes
from pyembed.bias.measures import MEASURES
from pyembed.corpus.base import replaced
from pyembed.uses.means import means_by_value

JOBS = ["job1", "job2", "job3"]
LISTS = JOBS, FEMALE, MALE
SMALL = {"dim": 8, "epochs": 3, "sample": 0}
WORDS = (*FEMALE, *MALE, *JOBS, *(f"w{n}" for n in range(33)))


def genre_corpus(n=400, seed=0, planted=()):
    """Jobs lean to women in letters, which grow from 20% to 80%. Nothing else changes."""
    random = np.random.default_rng(seed)
    years = 1900 + np.arange(n) * 40 // n
    is_letter = random.random(n) < np.where(years < 1920, 0.2, 0.8)
    gender = np.r_[2, 2, -2, -2, 0, 0, 0, np.linspace(-1.5, 1.5, 33)]
    is_job, ids = np.isin(WORDS, JOBS), []
    for document, lean in enumerate(is_letter - 0.5 + random.normal(0, 0.2, n)):
        for side in random.choice([-1, 1], 8):
            weights = np.exp(side * (gender + lean * is_job * (not planted)))
            ids.append(random.choice(40, 20, p=weights / weights.sum()))
            if document in planted:
                ids[-1][:10] = [0, 4, 1, 0, 5, 1, 0, 6, 1, 39]
    table = pd.DataFrame(
        {"genre": np.where(is_letter, "letter", "report"), "odd": np.arange(n) % 2}
    )
    return pe.Corpus(WORDS, np.concatenate(ids), 160 * np.arange(n + 1), years, table)


@pytest.fixture(scope="module")
def corpus():
    return genre_corpus()


@pytest.fixture(scope="module")
def study(corpus):
    return pe.train_study(corpus, 20, **SMALL)


@pytest.fixture(scope="module", params=["shared", "counts"])
def ask(request, study, corpus):
    def trend(texts=corpus, **options):
        if request.param == "counts":
            return pe.bias_over_time(texts, *LISTS, **{"periods": 20, "model": "counts"} | options)
        return pe.bias_over_time(with_corpus(study, texts), *LISTS, **{"periods": 20} | options)

    return trend


@pytest.fixture(scope="module")
def trend(ask):
    return ask()


def with_corpus(study, corpus):
    return replace(study, fits=replace(study.fits, corpus=corpus))


def scored(n=600, seed=0, **columns):
    """Documents of one word, with their own scores."""
    random = np.random.default_rng(seed)
    days = pd.Timestamp("2000-01-01") + pd.to_timedelta(random.integers(3652, size=n), "D")
    table = pd.DataFrame(
        {"text": [f"w{x}" for x in range(n)], "date": days, "tone": random.normal(size=n)}
    )
    return table.assign(**columns)


def test_a_changing_mix_is_flagged_and_adjusted_away(ask, trend):
    assert "composition (genre)" in trend.summary().flagged[0]
    assert "composition (genre)" in str(trend)
    adjusted = ask(adjust="Genre")
    change = adjusted.change.iloc[0]
    assert change.low < 0 < change.high < trend.change.low[0]
    assert adjusted.table.unadjusted.tolist() == pytest.approx(trend.table.estimate, abs=1e-5)
    assert change.unadjusted_error == pytest.approx(trend.change.std_error[0], rel=1e-3)
    assert "same mix of genre" in pe.methods_paragraph(adjusted)


def test_weights_act_as_repeated_documents_do(study, corpus):
    """In the first period each letter stands for three, and in the second each report."""
    genres = np.where((np.arange(400) % 4 == 0) == (corpus.years < 1920), "letter", "report")
    corpus = replaced(corpus, metadata=pd.DataFrame({"genre": genres}))
    repeats = np.where(np.arange(400) % 4 == 0, 3, 1)
    adjusted = pe.bias_over_time(corpus, *LISTS, 20, model="counts", adjust="genre")
    uses = pe.score_uses(corpus, *LISTS, model="counts")
    uses = uses.loc[uses.index.repeat(repeats[uses.document])]
    plain = uses.groupby([uses.year >= 1920, "word"]).score.mean().groupby(level=0).mean()
    assert adjusted.table.estimate.tolist() == pytest.approx(plain.tolist())

    fits = pe.bias_over_time(with_corpus(study, corpus), *LISTS, 20, adjust="genre")._source._study
    places, first = study.fits.places_of(JOBS), np.arange(200)
    asked = places, fits.vectors[:, places], fits.contexts
    own, weights = (
        x[:, fits.sums.blocks(0).ways == 0].sum(axis=1)
        for x in fits.sums.reader(*asked)(0, np.arange(3))
    )
    for word in range(3):
        documents, positions, _, _ = study.fits.sums.uses_in(0, places[[word]])
        assert np.isin(documents, first).all()
        sums, sizes = study.fits.sums.by_use(*asked)(word, documents, positions)
        mean = np.tensordot(repeats[documents], sums, 1) / (repeats[documents] @ sizes)
        assert own[word] / weights[word] == pytest.approx(mean, abs=1e-5)


def test_a_kind_that_a_period_lacks_is_left_out_and_reported(ask, corpus):
    genres = corpus.metadata.genre.to_numpy(object).copy()
    genres[:30], genres[-5:] = "sermon", None
    texts = replaced(corpus, metadata=pd.DataFrame({"genre": genres, "era": corpus.years < 1920}))
    with pytest.warns(
        pe.PyembedWarning, match=r"30 of a kind that some period lacks \('sermon'\) and 5 without"
    ):
        adjusted = ask(texts, adjust="genre")
    assert adjusted.table.n_documents.tolist() == [170, 195]
    assert "leaves out 35 documents" in " ".join(str(adjusted).split())
    with pytest.raises(pe.InputError, match="varies within the periods"):
        ask(texts, adjust="era")
    with pytest.raises(pe.InputError, match="varies within the periods"):
        ask(texts).decompose("era")
    with pytest.raises(pe.InputError, match="genre"):
        ask(adjust="gnre")


def test_a_real_change_is_not_put_down_to_a_variable():
    table = scored(4000, term=lambda x: (x.date.dt.year - 1999) // 3, noise=np.arange(4000) % 7)
    trend = pe.as_trend(
        table.assign(tone=table.tone + 0.2 * (table.date.dt.year - 2000)), "tone", 5
    )
    (verdict,) = trend.check().query("check == 'composition'").verdict
    assert trend.summary().flagged[0] == ""
    assert verdict.startswith("The change holds. The mix of 'noise'")
    assert "'term'" in verdict.partition("Too few")[2]


def test_the_check_is_a_regression_with_fixed_effects():
    random = np.random.default_rng(1)
    table = scored(900, who=lambda x: (x.date.dt.year - 2000) // 2 + random.integers(6, size=900))
    table = table.assign(tone=table.tone + table.who, late=table.date.dt.year >= 2005)
    trend = pe.as_trend(table.drop(columns="late"), "tone", 5, cluster=False)
    design = np.c_[table.late, pd.get_dummies(table.who)].astype(float)
    within = np.linalg.lstsq(design, table.tone, rcond=None)[0][0]
    assert trend.check().query("check == 'composition'").value.item() == pytest.approx(within)
    assert trend.summary().flagged[0] == "composition (who)"


def test_a_decomposition_is_kitagawas_with_arrivals_and_departures():
    table = scored(
        kind=lambda x: np.arange(600) % 3 + (x.date.dt.year >= 2005) * (np.arange(600) % 2)
    )
    table = table[(table.kind > 0) | (table.date.dt.year < 2005)]
    found = pe.as_trend(table, "tone", 5, cluster=False).decompose("kind")
    before, after = (x for _, x in table.groupby(table.date.dt.year >= 2005))
    stayers = [x[x.kind.isin([1, 2])] for x in (before, after)]
    means, shares = (
        [f(x) for x in stayers]
        for f in (
            lambda x: x.groupby("kind").tone.mean(),
            lambda x: x.kind.value_counts(normalize=True),
        )
    )
    right = [
        ((means[1] - means[0]) * sum(shares) / 2).sum(),
        ((shares[1] - shares[0]) * sum(means) / 2).sum(),
        after.tone.mean() - stayers[1].tone.mean(),
        stayers[0].tone.mean() - before.tone.mean(),
        after.tone.mean() - before.tone.mean(),
    ]
    assert found.table.estimate.tolist() == pytest.approx(right)
    assert found.groups[found.table.part].sum().tolist() == pytest.approx(right)
    # Against a jackknife over the documents.
    fewer = [
        pe.as_trend(table.drop(x.index), "tone", 5, cluster=False)
        for _, x in table.groupby(np.arange(len(table)) % 25)
    ]
    parts = np.array([x.decompose("kind").table.estimate for x in fewer])
    assert found.table.std_error.to_numpy() == pytest.approx(parts.std(axis=0) * 24**0.5, rel=0.4)


def test_a_trends_parts_add_up_and_find_the_mix(trend):
    parts = trend.decompose("genre").table.set_index("part")
    assert parts.estimate[:4].sum() == pytest.approx(trend.change.estimate[0])
    assert parts.low["within"] < 0 < parts.high["within"] < parts.low["shares"]


def test_the_ledgers_errors_are_the_trends(trend):
    terms = pe.bias_regression(trend, "~ I(year >= 1920)").table
    assert terms.estimate[1] == pytest.approx(trend.change.estimate[0], rel=1e-6)
    assert terms.estimate[0] == pytest.approx(trend.table.estimate[0], abs=1e-6)
    assert terms.std_error[1] == pytest.approx(trend.change.std_error[0], rel=0.25)


@pytest.mark.parametrize("name", [name for name, x in MEASURES.items() if x.slopes])
def test_a_measures_slopes_are_its_numerical_ones(name):
    random, measure = np.random.default_rng(0), MEASURES[name]
    rows, weights = [random.normal(size=(n, 5)) for n in (3, 2, 4)], random.normal(size=(3, 1))
    plain = slopes.numerical(measure.of_words, *rows, weights)
    assert np.vstack(measure.slopes(*rows, weights)) == pytest.approx(np.vstack(plain), abs=1e-4)


def test_a_curve_is_a_spline_regression_and_finds_the_rise():
    table = scored(3000)
    time = 2000 + (table.date - pd.Timestamp("2000-01-01")).dt.days / 365.25
    table["tone"] += 1 / (1 + np.exp(-2 * (time - 2005)))
    trend = pe.as_trend(table, "tone", 5, cluster=False)
    line, curve = trend.smooth(df=1).table, trend.smooth()
    assert line.estimate.tolist() == pytest.approx(
        np.polyval(np.polyfit(time, table.tone, 1), line.time), abs=1e-3
    )
    knots = np.quantile(time, np.linspace(0, 1, 10))
    spline = CubicSpline(knots, np.eye(10), bc_type="natural")
    plain = spline(curve.table.time) @ np.linalg.lstsq(spline(time), table.tone, rcond=None)[0]
    assert curve.table.estimate.tolist() == pytest.approx(plain, abs=5e-3)
    assert (
        ((curve.table.high - curve.table.estimate) / curve.table.std_error).between(2.6, 3.2).all()
    )
    assert ((curve.table.low > 0) | (curve.table.high < 0)).tolist() == (
        curve.table.p_value < 0.05
    ).tolist()
    (stretch,) = curve.stretches.itertuples()
    assert (stretch.direction, stretch.start < "2005" < stretch.end) == ("rises", True)
    with_other_periods = pe.as_trend(table, "tone", 2, cluster=False).smooth().table
    assert with_other_periods.estimate.tolist() == pytest.approx(curve.table.estimate.tolist())


def test_an_event_study_is_a_difference_in_differences():
    table = scored(3000, side=np.where(np.arange(3000) % 2, "treated", "other"))
    steps = table.date.dt.year - 2005 - (table.date.dt.month < 7)
    table["tone"] += 0.1 * steps + (steps >= 0) * (table.side == "treated")
    trend = pe.as_trend(table, "tone", 5, by="side", cluster=False)
    found = trend.estimate_event("2005-07-01", leads=3, lags=2, by=("treated", "other"))
    means = table.groupby([steps, "side"]).tone.mean().unstack()
    gaps = (means.treated - means.other).loc[-3:1]
    assert found.table.estimate.tolist() == pytest.approx((gaps - gaps[-1]).tolist())
    assert found.table.start.tolist() == [f"{year}-07-01" for year in range(2002, 2007)]
    assert found.table.n_documents.tolist() == steps.value_counts().sort_index().loc[-3:1].tolist()
    assert found.tests.estimate[0] == pytest.approx(gaps.loc[0:].mean() - gaps.loc[:-1].mean())
    assert (found.tests.p_value < 0.05).tolist() == [True, False, False]
    alone = trend.estimate_event("2005-07-01", by="other").tests.set_index("test")
    assert 0 < alone.low["slope before"] < 0.1 < alone.high["slope before"]


def test_an_event_needs_texts_on_both_sides_with_dates_that_are_fine_enough(trend):
    with pytest.raises(pe.InputError, match="run from 1900-01-01 to 1939-12-31"):
        trend.estimate_event(1950)
    with (
        pytest.warns(pe.PyembedWarning) as caught,
        pytest.raises(pe.InputError, match="Widen `width`"),
    ):
        trend.estimate_event("1920-06-01", width="quarter")
    assert "dates are too rough" in our_warnings(caught)[0]
    with pytest.raises(pe.InputError, match="`width` must be month"):
        trend.estimate_event(1920, width="fortnight")


def test_a_step_of_one_cluster_gets_no_interval():
    table = scored(speaker=lambda x: np.where(x.date.dt.year == 2006, "alone", np.arange(600) % 30))
    with pytest.warns(pe.PyembedWarning, match="rest on one cluster"):
        found = pe.as_trend(table, "tone", 5, cluster="speaker").estimate_event(
            2005, leads=2, lags=3
        )
    assert found.table.step[found.table.low.isna()].tolist() == [-1, 1]


@pytest.mark.parametrize("model", ["shared", "counts"])
def test_an_explanation_finds_what_was_planted_and_predicts_its_removal(model):
    planted = list(range(205, 400, 20))
    corpus = genre_corpus(planted=planted)
    study = pe.train_study(corpus, 20, checks=False, **SMALL)

    def ask(texts):
        if model == "counts":
            return pe.bias_over_time(texts, *LISTS, 20, model=model, checks=False)
        return pe.bias_over_time(with_corpus(study, texts), *LISTS, 20)

    trend = ask(corpus)
    found, change = trend.explain(), trend.change.estimate[0]
    assert sorted(found.documents.document[:10]) == planted
    assert set(found.neighbours.word[:2]) == {"she", "her"}
    for table in (found.documents, found.words, found.neighbours):
        assert table.part.sum() == pytest.approx(change)
    assert abs(found.neighbours.part[found.neighbours.word == "(remainder)"].sum()) < 0.1 * change
    assert found.passages.document.isin(planted).all()
    assert found.passages.passage.str.contains("she job").all()
    years = np.where(np.isin(np.arange(400), planted), np.nan, corpus.years)
    with warnings.catch_warnings(action="ignore"):
        real = ask(replaced(corpus, years=years)).change.estimate[0]
    assert found.documents.without[9] - change == pytest.approx(real - change, rel=0.1)
    n = int(found.table.n_to_undo[0])
    assert found.documents.without[n - 1] <= 0 < found.documents.without[n - 2]


def test_any_estimate_is_explained_in_parts_that_add_up(ask):
    trend = ask(periods=10, by="odd")
    lines = trend.estimate_slope()
    answers = [
        trend.explain(lines[1:]),
        trend.explain(trend.estimate_contrast(period=("1930-1939", "1900-1909"), by=(1, 0))),
        trend.explain(period="1910-1919", by=0),
        trend.smooth(by=1).explain(1925),
        trend.estimate_event(1920, width=5, by=(1, 0)).explain(1),
        trend.decompose("genre", by=0).explain("shares"),
        pe.bias_regression(trend, "~ year + genre").explain("year"),
    ]
    assert answers[0].table.estimate.tolist() == [lines.estimate[1]]
    assert [bool(x.table.base.item()) for x in answers] == [False, False, True, *[False] * 4]
    for found in answers:
        explained = (found.table.estimate - found.table.base).item()
        for table in (found.documents, found.words, found.neighbours):
            assert table.part.sum() == pytest.approx(explained)
    with pytest.raises(pe.InputError, match="from another trend"):
        ask(periods=10, by="odd", adjust="genre").explain(lines)


@pytest.mark.parametrize(
    "options",
    [
        {"measure": "sc_weat"},
        {"measure": "ripa"},
        {"measure": "weat", "targets": {"x": JOBS, "y": ["w3", "w20"]}},
        {
            "targets": ["job1|job2", "job3"],
            "a": None,
            "b": None,
            "groups": {"f": FEMALE, "m": MALE, "n": ["w16"]},
        },
    ],
)
def test_other_measures_are_explained_too(study, options):
    options = dict(zip(("targets", "a", "b"), LISTS, strict=True)) | options | {"checks": False}
    trend, adjusted = (pe.bias_over_time(study, **options, adjust=x) for x in (None, "genre"))
    found, change = trend.explain(), trend.change.estimate[0]
    first = (
        found.neighbours[found.neighbours.get("group", "f") == "f"]
        if "group" in found.table
        else found.neighbours
    )
    assert first.part.sum() == pytest.approx(change)
    assert abs(first.part[first.word == "(remainder)"].sum()) < 0.15 * abs(change)
    within, own = trend.decompose("genre").table.iloc[0], adjusted.change.iloc[0]
    assert within.estimate == pytest.approx(own.estimate, abs=own.std_error)
    # SC-WEAT levels off between the genres, and its tangent overstates how they differ.
    is_steep = options.get("measure") == "sc_weat"
    assert 0.7 < within.std_error / own.std_error < (4 if is_steep else 1.3)


def test_speakers_get_errors_and_shrunken_scores():
    """The median speaker has three uses, of two words that differ."""
    random = np.random.default_rng(0)
    habits = random.normal(0, 0.5, 1500)
    speakers = np.repeat(np.arange(1500), 1 + random.geometric(0.3, 1500) // 2)
    documents = np.repeat(np.arange(len(speakers)), random.integers(1, 3, len(speakers)))
    words = random.random(len(documents)) < (speakers[documents] % 2 * 0.6 + 0.2)
    scores = (
        habits[speakers][documents]
        + random.normal(0, 0.4, len(speakers))[documents]
        + 3 * (words - words.mean())
    )
    uses = pd.DataFrame(
        {
            "word": words,
            "score": scores + random.normal(size=len(words)),
            "weight": 1,
            "document": documents,
        }
    )
    found = means_by_value(uses, speakers, [speakers])
    assert 0.93 <= ((found.low <= habits) & (habits <= found.high)).mean() <= 0.98
    assert 0.92 <= ((found.shrunk - habits).abs() < 1.96 * found.shrunk_error).mean() <= 0.98
    assert (found.shrunk - habits).std() < 0.7 * (found.estimate - habits).std()


def test_scores_for_each_value(study, corpus):
    found = pe.score_uses(study, ["job1"], FEMALE, MALE, per=["genre", "odd"])
    plain = pe.score_uses(study, ["job1"], FEMALE, MALE).groupby(["genre", "odd"]).score
    assert found.estimate.tolist() == pytest.approx(plain.mean().tolist())
    assert found.n_uses.tolist() == plain.size().tolist()
    assert found.genre.tolist() == ["letter", "letter", "report", "report"]
    texts = replaced(corpus, metadata=corpus.metadata.assign(who=["a", "b", "c", None] * 100))
    with pytest.warns(pe.PyembedWarning, match="have no value of who"):
        assert pe.score_uses(texts, *LISTS, model="counts", per="who").who.tolist() == list("abc")


def test_separate_fits_and_saved_results_say_why_they_cannot_answer(corpus, trend, tmp_path):
    separate = pe.train_study(
        corpus, 20, fit="separate", replicates=0, checks=False, dim=4, epochs=1
    )
    for question in (
        lambda: pe.bias_over_time(separate, *LISTS, adjust="genre"),
        lambda: pe.bias_over_time(separate, *LISTS).smooth(),
        lambda: pe.bias_regression(separate, *LISTS, "~ year"),
    ):
        with pytest.raises(pe.InputError, match="do not know what each document adds"):
            question()
    trend.save(tmp_path / "saved.trend")
    pickled = pickle.dumps(trend.smooth())
    assert b"letter" not in pickled + (tmp_path / "saved.trend").read_bytes()
    assert pickle.loads(pickled).table.equals(trend.smooth().table)
    for question in (
        pe.read_trend(tmp_path / "saved.trend").explain,
        lambda: pickle.loads(pickled).explain(1920),
    ):
        with pytest.raises(pe.InputError, match="needs the texts"):
            question()


def test_the_order_of_the_rows_changes_no_number():
    table = scored(kind=np.arange(600) % 3, speaker=np.arange(600) % 25)
    found = []
    for rows in (table, table.sample(frac=1, random_state=0)):
        trend = pe.as_trend(rows, "tone", 5, adjust="kind")
        answers = trend, trend.smooth(), trend.estimate_event(2005), trend.decompose("kind")
        found.append(pd.concat([x.table[["estimate", "low", "high"]] for x in answers]).to_numpy())
    assert found[0] == pytest.approx(found[1], nan_ok=True)


def test_answers_go_into_tables_methods_reports_and_archives(study, corpus, tmp_path):
    hostile = "<b>=1+$x_"
    genres = corpus.metadata.genre.replace("letter", hostile)
    corpus = replaced(
        corpus,
        metadata=pd.DataFrame(
            {"genre": genres, "patient": [f"secret{x % 150}" for x in range(400)]}
        ),
    )
    study = with_corpus(study, corpus)
    trend = pe.bias_over_time(study, *LISTS, 20, cluster=False)
    results = {
        "adjusted": pe.bias_over_time(study, *LISTS, 10, cluster=False, adjust="genre"),
        "parts": trend.decompose("genre"),
        "curve": trend.smooth(),
        "event": trend.estimate_event(1920, width=5),
        "why": trend.explain(),
        "model": pe.bias_regression(study, *LISTS, "~ year + genre | patient"),
        "genres": pe.score_uses(study, *LISTS, per="genre")[1:],
        "counts": pe.bias_over_time(corpus, *LISTS, 20, model="counts", checks=False),
    }
    results["term"] = results["model"].explain("year")
    for name, result in results.items():
        pe.write_table(result, tmp_path / f"{name}.md")
        assert "was not validated" in (tmp_path / f"{name}.md").read_text()
    assert "Unadjusted" in (tmp_path / "adjusted.md").read_text()
    assert "slope before" in (tmp_path / "event.md").read_text()
    pe.write_methods(trend, tmp_path / "methods.txt", estimates=results)
    methods = (tmp_path / "methods.txt").read_text()
    for author in ("Kitagawa, E.", "Imbens, G.", "Montiel Olea, J.", "Morris, C.", "Melitz, M."):
        assert author in methods
    trend.report(tmp_path / "report.html", estimates=results)
    page = (tmp_path / "report.html").read_text()
    assert page.count("What drives it") == 2
    assert page.count("<img") == 9
    assert "secret" not in page
    assert hostile not in page
    assert "&lt;b&gt;=1+$x_" in page

    pe.write_replication(trend, tmp_path / "archive.zip", corpus, tables=results)
    zipfile.ZipFile(tmp_path / "archive.zip").extractall(folder := tmp_path / "archive")
    files = b"".join(x.read_bytes() for x in folder.rglob("*.*"))
    assert b"secret" not in files
    assert b"job1 w" not in files
    edited = pd.read_csv(folder / "results" / "curve.csv")
    edited.assign(high=edited.high + 0.01).to_csv(folder / "results" / "curve.csv", index=False)
    compared = pe.run_replication(folder, corpus).set_index("table")
    assert {*results, "event.tests", "why.documents"} <= set(compared.index)
    assert compared.index[~compared.matches].tolist() == ["curve"]


def test_an_archive_refuses_the_result_of_another_study(study, corpus, tmp_path):
    other = pe.bias_over_time(corpus, *LISTS, 20, seed=2, checks=False, **SMALL).smooth()
    with pytest.raises(pe.InputError, match="from another study"):
        pe.write_replication(
            pe.bias_over_time(study, *LISTS), tmp_path / "x.zip", corpus, tables={"curve": other}
        )
