"""Drawing passages, validating a score by their labels, the corrected trend, and `as_trend`."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import FEMALE, MALE, our_warnings, planted_texts

import pyembed as pe
from pyembed.validation.correction import corrected
from pyembed.validation.drawing import Passages

N = 3000


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    years, party = random.integers(1990, 2010, N), random.choice(["left", "right"], N)
    truth = random.normal(size=N) + 0.6 * (years >= 2000) + 0.5 * (party == "right")
    good = truth + 0.75 * random.normal(size=N)
    scores = {"truth": truth, "good": good, "wrong": good - 1.2 * (years >= 2000)}
    return pd.DataFrame(
        {"text": [f"=s{x}" for x in range(N)], "year": years, "party": party, **scores}
    )


@pytest.fixture(scope="module")
def trend(table):
    return pe.as_trend(table, "wrong", 10, by="party")


def filled(trend, table, path, n=400, **options):
    trend.sample_passages(n, path, progress=False, **options)
    sheet = pd.read_csv(path)
    return sheet.assign(
        label=table.truth[sheet.passage.str.extract(r"s(\d+)")[0].astype(int)].to_numpy()
    )


@pytest.fixture(scope="module")
def sheet(trend, table, tmp_path_factory):
    return filled(trend, table, tmp_path_factory.mktemp("sheet") / "sheet.csv")


@pytest.fixture(scope="module")
def validation(trend, sheet):
    return trend.validate(sheet, labelled_by="people")


def test_a_trend_of_scores_has_their_means_and_robust_errors(table):
    found = (
        pe.as_trend(table, ["good", "truth"], 10)
        .table.set_index(["targets", "period"])
        .sort_index()
    )
    plain = (
        table.melt("year", ["good", "truth"])
        .groupby(["variable", table.year.tolist() * 2 >= np.array(2000)])
        .value
    )
    assert found.estimate.tolist() == pytest.approx(plain.mean().tolist())
    assert found.std_error.tolist() == pytest.approx(plain.sem().tolist(), rel=1e-3)


def test_a_trend_of_uses_is_that_of_their_model():
    texts, lists = planted_texts(), ({"jobs": ["pilot", "nurse"]}, FEMALE, MALE)
    uses = pe.score_uses(texts, *lists, model="counts").sample(frac=1, random_state=0)
    found, own = pe.as_trend(texts, uses, 50), pe.bias_over_time(texts, *lists, 50, model="counts")
    assert found.table.estimate.tolist() == pytest.approx(own.table.estimate.tolist())
    assert found.explain().passages.word[0] == "pilot"
    with pytest.raises(pe.InputError, match="Row 1 of `score` is no use in this corpus"):
        pe.as_trend(texts, uses.assign(document=500), 50)


def test_scores_as_people_have_them(table):
    typed = np.where(table.truth > 0, " Yes", "no").astype(object)
    typed[:4] = [None, "", "NA", np.nan]
    with pytest.warns(pe.PyembedWarning, match="empty in 4 documents of 3,000"):
        found = pe.as_trend(table.assign(typed=typed), "typed", "all")
    assert found.table.estimate[0] == pytest.approx((table.truth[4:] > 0).mean())
    with pytest.raises(pe.InputError, match="document 1 has 'right'|document 1 has 'left'"):
        pe.as_trend(table, "party", 10)


def test_the_sheet_is_blind_even_and_text(trend, table, tmp_path, capsys):
    margins = trend.sample_passages(400, tmp_path / "sheet.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "sheet.xlsx").active.iter_rows())
    assert [x.value for x in rows[0]] == ["id", "word", "passage", "label", "note"]
    assert {row[2].data_type for row in rows} == {"s"}
    drawn = table.iloc[[int(row[2].value[2:]) for row in rows[1:]]]
    assert (
        drawn.groupby(["party", drawn.year >= 2000]).size().tolist()
        == margins.n_labels.tolist()
        == [100] * 4
    )
    assert abs(np.corrcoef(np.arange(400), drawn.year)[0, 1]) < 0.15
    assert (
        abs(
            np.corrcoef(np.argsort(np.argsort([row[0].value for row in rows[1:]])), drawn.year)[
                0, 1
            ]
        )
        < 0.15
    )
    assert margins.margin.tolist() == pytest.approx([0.198] * 4, abs=1e-3)
    assert "\u00b10.20 standard deviations" in capsys.readouterr().err


def test_a_second_draw_adds_to_the_first(trend, table, sheet, tmp_path):
    first = filled(trend, table, tmp_path / "first.csv", 100)
    first.to_csv(tmp_path / "first.csv", index=False)
    second = filled(
        trend, table, tmp_path / "second.csv", 300, after=tmp_path / "first.csv", seed=9
    )
    assert sorted([*first.id, *second.id]) == sorted(sheet.id)
    together = trend.validate([first, second]).corrected.table
    assert together.estimate.tolist() == pytest.approx(
        trend.validate(sheet).corrected.table.estimate.tolist()
    )
    with pytest.raises(pe.InputError, match="holds labels"):
        trend.sample_passages(50, tmp_path / "first.csv")
    with pytest.raises(pe.InputError, match="among the sheets in `after`"):
        trend.sample_passages(50, tmp_path / "second.csv", after=tmp_path)
    with pytest.raises(pe.InputError, match="different seeds"):
        trend.validate([first, filled(trend, table, tmp_path / "other.csv", 50, seed=2)])


def test_the_chances_are_those_of_the_draw():
    """A rare word weighs as much as a common one, so its uses are drawn more often."""
    texts = planted_texts(documents=(3, 3))
    texts["text"] += " rare" * 2
    trend = pe.bias_over_time(
        texts, ["the", "rare"], FEMALE, MALE, 50, model="counts", checks=False, interval="words"
    )
    passages = Passages(trend._source)
    draws = [passages.order(seed)[:20] for seed in range(1500)]
    found, chances = (
        np.bincount(np.concatenate(draws), minlength=len(passages)) / 1500,
        passages.chances(draws[0]),
    )
    is_rare = passages.uses.words == 1
    assert chances[is_rare].mean() > 5 * chances[~is_rare].mean()
    for own in (is_rare, ~is_rare):
        assert found[own].mean() == pytest.approx(chances[own].mean(), rel=0.03)


def test_a_wrong_trend_is_found_and_corrected(trend, table, validation):
    right = pe.as_trend(table, "truth", 10, by="party")
    found = validation.corrected
    assert (trend.change.high < 0).all()
    assert (
        (found.change.low < right.change.estimate) & (right.change.estimate < found.change.high)
    ).all()
    assert (found.change.low > 0).all()
    drift = validation.drift.set_index("test")
    assert drift.low["periods"] < -1.2 < drift.high["periods"] < 0
    assert drift.p_value["subgroups"] > 0.05
    passages = validation.passages
    assert validation.agreement.estimate[1] == pytest.approx(passages.score.corr(passages.label))
    assert passages.gap.abs().is_monotonic_decreasing
    assert passages.score.tolist() == pytest.approx(table.wrong[passages.document].tolist())


def test_the_corrected_trend_is_an_ordinary_one(table, validation, sheet, tmp_path):
    found = validation.corrected
    terms = pe.bias_regression(found, "~ party + I(year >= 2000)").table[1:]
    assert terms.estimate[2] == pytest.approx(found.change.estimate.mean(), abs=0.01)
    assert terms.std_error[2] == pytest.approx(np.hypot(*found.change.std_error) / 2, rel=0.1)
    assert terms.df.between(50, 500).all()
    adjusted = pe.bias_over_time(found, by=False, adjust="party")
    assert adjusted.change.estimate[0] == pytest.approx(found.change.estimate.mean(), abs=0.01)
    assert adjusted.change.std_error[0] == pytest.approx(
        np.hypot(*found.change.std_error) / 2, rel=0.1
    )
    found.save(tmp_path / "corrected.trend")
    read = pe.read_trend(tmp_path / "corrected.trend")
    assert read.estimate_slope().estimate.tolist() == found.estimate_slope().estimate.tolist()
    # The same labels serve another score of the same passages.
    better = pe.as_trend(table, "truth", 10, by="party").validate(sheet).corrected
    assert (better.table.std_error < found.table.std_error).all()
    with pytest.raises(pe.InputError, match="corrected already"):
        found.validate(sheet)


def test_a_plain_mean_is_that_of_the_authors_package(table, tmp_path):
    ppi = pytest.importorskip("ppi_py")
    trend = pe.as_trend(table, "good", "all")
    validation = trend.validate(filled(trend, table, tmp_path / "sheet.csv"))
    is_labelled = table.index.isin(validation.passages.document)
    arrays = [
        x.to_numpy()
        for x in (table.truth[is_labelled], table.good[is_labelled], table.good[~is_labelled])
    ]
    (low,), (high,) = ppi.ppi_mean_ci(*arrays, alpha=0.05)
    found = validation.corrected.table.iloc[0]
    assert found.estimate == pytest.approx(
        ppi.ppi_mean_pointestimate(*arrays)[0], abs=1e-3 * found.std_error
    )
    assert found.std_error == pytest.approx((high - low) / 2 / 1.959964, rel=0.01)


def test_the_correction_is_unbiased_with_unequal_chances_and_a_useless_score():
    random = np.random.default_rng(0)
    shares, strata = np.repeat([0.5 / 900, 0.5 / 100], [900, 100]), np.zeros(1000, np.int64)
    labels, scores, found = random.normal(size=1000) + 300 * shares, random.normal(size=1000), []
    for _ in range(2000):
        chances = np.repeat([60 / 900, 0.3], [900, 100])
        drawn = np.r_[random.choice(900, 60, False), 900 + random.choice(100, 30, False)]
        found.append(
            shares @ corrected(scores, shares, strata, chances, drawn, labels[drawn]).outcomes
        )
    assert np.mean(found) == pytest.approx(shares @ labels, abs=3 * np.std(found) / 2000**0.5)


def test_labels_that_are_all_alike_in_a_period_do_not_make_it_certain(trend, table, sheet):
    is_early = table.year[sheet.passage.str[3:].astype(int)].to_numpy() < 2000
    rare = sheet.assign(label=np.where(~is_early & (sheet.label > 1.5), "yes", "no"))
    assert (trend.validate(rare).corrected.table.std_error > 0.015).all()


def test_a_sheet_as_it_comes_back(trend, sheet, tmp_path):
    words = np.array(["Low ", "middle", "HIGH"])[np.digitize(sheet.label, [0, 1])]
    one = sheet.assign(label=words, id=sheet.id.str.upper())
    other = one.assign(label=np.where(np.arange(400) % 5, words, "middle"))
    one.loc[300:, "label"] = None
    one.sort_values("passage").to_excel(tmp_path / "anna.xlsx", index=False)
    other[:150].to_csv(tmp_path / "ben.csv", sep=";", index=False)
    with pytest.warns(pe.PyembedWarning, match="100 of the 400 passages have no label"):
        found = trend.validate(tmp_path, scale=["low", "middle", "high"])
    assert found.agreement.n_passages.tolist() == [150, 300]
    assert 0.7 < found.agreement.low[0] < found.agreement.high[0] < 1
    assert found.corrected.table.estimate.between(1, 3).all()
    assert "anna" not in str(found.trend.settings)


def test_labels_that_are_no_random_sample_get_agreement_only(trend, table, sheet):
    scores = table.wrong[sheet.passage.str[3:].astype(int)].to_numpy()
    own = pe.as_trend(table.assign(id=np.arange(N) + 1000), "good", 10)
    for labelled, labels, reason in [
        (trend, sheet.assign(label=sheet.label.where(scores > 0)), "not skipped at random"),
        (
            own,
            pd.DataFrame({"id": np.arange(200) + 1000, "label": table.truth[:200]}),
            "chances are unknown",
        ),
    ]:
        with pytest.warns(pe.PyembedWarning, match=reason):
            found = labelled.validate(labels)
        assert found.agreement.low[1] > 0.3
        with pytest.raises(pe.InputError, match=reason):
            _ = found.corrected


def test_a_period_without_labels_has_no_estimate(trend, table, sheet):
    rows = table.iloc[sheet.passage.str[3:].astype(int)]
    with pytest.warns(pe.PyembedWarning) as caught:
        found = trend.validate(sheet[((rows.year < 2000) | (rows.party == "left")).to_numpy()])
    assert "fewer than two labels in 2000-2009 (right)" in our_warnings(caught)[0]
    assert found.corrected.table.estimate.isna().tolist() == [False, False, False, True]


def test_wrong_rows_are_named(trend, table, sheet, tmp_path):
    def refused(edited, message, by=trend, **options):
        edited.to_csv(tmp_path / "back.csv", index=False)
        with pytest.raises(pe.InputError, match=message):
            by.validate(tmp_path / "back.csv", **options)

    slip = sheet.id[3][:-1] + ("a" if sheet.id[3][-1] != "a" else "b")
    refused(sheet.replace(sheet.id[3], slip), "No passage has the id .* 5 of back.csv")
    refused(sheet.replace(sheet.id[3], "7"), "No passage has the id '7', in .* 5 of back.csv")
    refused(sheet.replace(sheet.id[3], sheet.id[0]), "5 of back.csv")
    refused(sheet.assign(label=[1, 2, 9] + [3] * 397), "4 of back.csv", scale=(1, 5))
    refused(
        sheet, "of back.csv is from another study", pe.as_trend(table[1:], "good", 10, by="party")
    )
    refused(sheet, "from another study", pe.as_trend(table, "good", 5))
    with pytest.raises(pe.InputError, match="which makes 20"):
        trend.sample_passages(12, tmp_path / "few.csv")


def test_a_shared_fits_passages_average_to_its_estimates(tmp_path):
    texts = planted_texts().assign(land=["x", "y"] * 60)
    study = pe.train_study(texts, 50, dim=8, epochs=3, sample=0.01, checks=False)
    trend = pe.bias_over_time(study, ["pilot", "nurse"], FEMALE, MALE)
    passages = Passages(trend._source)
    assert np.bincount(passages.strata, passages.shares * passages.uses.score) == pytest.approx(
        trend.table.estimate
    )
    trend.sample_passages(200, tmp_path / "sheet.csv", progress=False)
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    sheet["label"] = sheet.passage.str.count(r"\bf\d") > sheet.passage.str.count(r"\bm\d")
    assert set(sheet.word) == {"pilot", "nurse"}
    found = pe.bias_over_time(study, ["pilot", "nurse"], FEMALE, MALE, adjust="land").validate(
        sheet
    )
    labels = found.passages.groupby("period").label.mean()
    assert found.corrected.table.estimate.tolist() == pytest.approx(labels.tolist(), abs=0.05)
    assert "unadjusted" in found.corrected.table


def test_the_paper_states_the_validation_and_the_archive_keeps_the_labels(
    trend, table, validation, tmp_path
):
    assert "The score was not validated" in pe.methods_paragraph(trend)
    for result in (validation, validation.trend, validation.corrected):
        pe.write_table(result, tmp_path / "table.md")
        for text in ((tmp_path / "table.md").read_text(), pe.methods_paragraph(result)):
            assert "400 passages, drawn at random and labelled by people" in text
            assert "Its error differs over time" in text
            assert ("not corrected by the labels" in text) != (result is validation.corrected)
    results = {"validation": validation, "corrected": validation.corrected}
    trend.report(tmp_path / "report.html", estimates=results)
    assert "was not validated" not in (tmp_path / "report.html").read_text()
    pe.write_replication(trend, tmp_path / "archive.zip", table, tables=results)
    with zipfile.ZipFile(tmp_path / "archive.zip") as archive:
        assert len(pd.read_csv(archive.open("results/labels.csv"))) == 400
        assert not any(b"=s1" in archive.read(name) for name in archive.namelist())
    compared = pe.run_replication(tmp_path / "archive.zip", table.sample(frac=1, random_state=0))
    assert compared.matches.all()
    assert {"validation.drift", "corrected.change"} <= set(compared.table)
