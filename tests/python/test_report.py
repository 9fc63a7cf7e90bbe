import csv
import html
import io
import json
import shutil
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader
from support import FEMALE, MALE, QUICK, planted_texts

import pyembed as pe
from pyembed.bias.measures import MEASURES
from pyembed.report.findings import findings
from pyembed.report.references import works_cited
from pyembed.study.model import MODELS

SCRIPT, IMAGE, MATHS = "<script>alert(1)</script>", "<img/src=x>", "$x_$"
LISTS = {IMAGE: [SCRIPT, MATHS, "=1+1", "absent"]}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
NOTEBOOK = """
import json
from IPython.core.interactiveshell import InteractiveShell

shell, cells = InteractiveShell.instance(), []
shell.enable_gui = lambda gui: None
shell.display_formatter.active_types = shell.display_formatter.format_types
shell.displayhook.write_format_data = lambda data, *_, **__: cells[-1].append(data)
shell.display_pub.publish = lambda data, *_, **__: cells[-1].append(data)
shell.run_cell("%matplotlib inline\\nimport pyembed as pe\\ntrend = pe.read_trend('a.trend')")
for code in ("trend", "trend.plot()", "figure = trend.plot()"):
    cells.append([])
    shell.run_cell(code).raise_error()
print("\\n" + json.dumps(cells, default=len))
"""


@pytest.fixture(scope="module")
def trend():
    texts, typed = planted_texts(), {"pilot": SCRIPT, "nurse": MATHS, "judge": "=1+1"}
    texts["text"] = [[typed.get(word, word) for word in text.split()] for text in texts.text]
    texts["party"] = ["<b>left", "right"] * 60
    with pytest.warns(pe.PyembedWarning, match="absent"):
        return pe.bias_over_time(texts, LISTS, FEMALE, MALE, by="party", **QUICK)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture(scope="module")
def report(trend, tmp_path_factory):
    reference = pd.DataFrame({"word": LISTS[IMAGE], MATHS: range(4)})
    table = trend.estimate_contrast(by=("<b>left", "right"))
    varied = pe.Robustness(table.assign(specification=[1, 2], window=["2", "9"]), ["window"], "Gap")
    extras = {"estimates": {IMAGE: table}, "robustness": varied, "groups": (SCRIPT, "men")}
    file = tmp_path_factory.mktemp("report") / "report.html"
    trend.report(file, reference=reference, title=SCRIPT, **extras)
    return file.as_uri()


def test_the_report_opens_offline_with_users_text_as_typed(trend, browser, report):
    events, requests, page = [], [], browser.new_page(offline=True)
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report)
    assert (events, page.locator("script").count(), page.title()) == ([], 0, SCRIPT)
    assert [url for url in requests if not url.startswith("data:")] == [report]
    drawn = "all => all.map(x => x.naturalWidth > 300 && x.src.startsWith('data:image/svg'))"
    assert page.eval_on_selector_all("img", drawn) == [True] * 3
    parts = IMAGE, MATHS, "=1+1", "<b>left minus right", "absent", "Passages", "(2017). Outta"
    headings = "difference in change", "Robustness", "split-half reliability"
    shown = page.inner_text("body")
    for part in (*parts, *headings, trend.checks.verdict[0], f"{abs(trend.table.estimate[0]):.3f}"):
        assert part in shown


def test_a_point_leads_to_its_words_and_passages(trend, browser, report):
    (page := browser.new_page(offline=True)).goto(report)
    assert page.locator(".point:visible").count() == 0
    heights = []
    for row in trend.table.itertuples():
        point = page.get_by_label(f"{IMAGE}, {row.by}, {row.period}")
        heights.append(point.evaluate("x => x.offsetTop"))
        point.click()
        shown = page.locator(".point:visible")
        words = trend.words[(trend.words.by == row.by) & (trend.words.period == row.period)]
        in_order = words.sort_values("estimate", ascending=False).word.tolist()
        assert shown.locator("td:first-child").all_inner_texts() == in_order
        assert set(shown.locator("blockquote b").all_inner_texts()) == set(in_order)
    assert np.corrcoef(heights, trend.table.estimate)[0, 1] < -0.99


def test_the_report_fits_a_phone_and_prints_whole(trend, browser, report):
    (page := browser.new_page(offline=True, viewport={"width": 360, "height": 700})).goto(report)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    folded = page.locator("details:not([open]) blockquote").last
    assert not folded.is_visible()
    printed = "".join(x.extract_text() for x in PdfReader(io.BytesIO(page.pdf())).pages)
    assert "".join(folded.text_content().split()) in "".join(printed.split())
    assert "Click a point" not in printed


def test_the_finding_says_what_the_tables_say(planted):
    lists = {"Pilot": ["pilot"], "Judge": ["judge"]}
    trend = pe.bias_over_time(planted, lists, FEMALE, MALE, **QUICK | {"replicates": 12})
    unclear = replace(trend, change=trend.change.assign(p_value=[0.049, 0.051]))
    found = dict(findings(unclear, {"a": "women", "b": "men"}, trend.table))
    assert f"they moved towards women ({trend.change.estimate[0]:.3f}; 95%" in found["Pilot"]
    assert "closer to women in 1 of the 2 periods, and to men in 1 of" in found["Pilot"]
    assert "there is no clear change" in found["Judge"]


def test_a_notebook_shows_tables_and_each_figure_once(trend, tmp_path):
    trend.save(tmp_path / "a.trend")
    done = subprocess.run(
        [sys.executable, "-c", NOTEBOOK], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    table, *figures = json.loads(done.stdout.splitlines()[-1])
    assert "<table" in table[0]["text/html"]
    assert html.escape(IMAGE) in table[0]["text/html"]
    assert [["image/png" in each for each in cell] for cell in figures] == [[True], [True]]


def test_a_flagged_change_is_named_at_the_top(tmp_path):
    words = ["she", "he", "pilot", "judge"]
    early, late = (pe.as_embedding([[1, 0], [0, 1], x, [1, 1]], words) for x in ([1, 1], [9, 1]))
    trend = pe.bias_over_time({1900: early, 1950: late}, words[2:], "she", "he")
    trend.report(tmp_path / "report.html")
    opening = (tmp_path / "report.html").read_text().split("<img")[0]
    assert "may be an artefact. It is flagged by: each word left out" in opening


def test_every_model_and_measure_has_its_reference(trend):
    for name, values in (("model", MODELS), ("measure", MEASURES)):
        for value in values:
            settings = {**trend.settings, name: value}
            paragraph = pe.methods_paragraph(pe.Trend(**{**vars(trend), "settings": settings}))
            assert len(works_cited(paragraph)) == 4  # with the interval's and the shuffle's


def test_a_formula_stays_text_in_a_table(trend, tmp_path):
    pe.write_table(trend.words.rename(columns={"low": "=low"}), tmp_path / "words.csv")
    with open(tmp_path / "words.csv", encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["word"] for row in rows[:3]] == [SCRIPT, MATHS, "'=1+1"]
    assert [float(row["'=low"]) for row in rows] == trend.words.low.tolist()


@pytest.mark.parametrize("is_ready", [False, True])
def test_a_saved_trend_comes_back_whole(trend, toy, tmp_path, is_ready):
    trend = pe.bias_over_time({1900: toy}, "nurse", "she", "he") if is_ready else trend
    trend.save(tmp_path / "a.trend")
    again = pe.read_trend(tmp_path / "a.trend")
    for part in fields(trend):
        before, after = getattr(trend, part.name), getattr(again, part.name)
        if isinstance(before, pd.DataFrame):
            exact = {"check_exact": True, "check_dtype": len(before) > 0}
            assert list(before.select_dtypes("number")) == list(after.select_dtypes("number"))
            pd.testing.assert_frame_equal(before, after, check_index_type=False, **exact)
        elif part.name == "_scores":
            np.testing.assert_equal(
                vars(after), {x.name: getattr(before, x.name) for x in fields(before)}
            )
        else:
            assert before == after
    assert repr(again) == repr(trend)
    assert again.passages.document.dtype == int


def test_a_damaged_or_later_file_says_so(trend, tmp_path):
    trend.save(file := tmp_path / "a.trend")
    text = file.read_text()
    later = json.dumps({**json.loads(text), "version": 99})
    for content, message in (
        (text[:-9], "damaged"),
        ("[]", "not a saved"),
        (later, "later pyembed"),
    ):
        file.write_text(content)
        with pytest.raises(pe.InputError, match=message):
            pe.read_trend(file)
