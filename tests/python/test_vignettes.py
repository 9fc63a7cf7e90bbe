"""Each vignette runs at a small size in both languages, and they agree."""

import re
import runpy
import subprocess

import guide
import numpy as np
import pytest
import stand_ins
from support import R_WITH_THIS_CORE, ROOT

# vignette -> its key numbers in Python, and in R
KEY_NUMBERS = {
    "getting_started": ("neighbours.similarity", "neighbours$similarity"),
    "paper": ("[*trend.slope.high, *curve.table.low]", "c(trend$slope$high, curve$table$low)"),
    "who_and_when": (
        "[*adjusted.table.low, *curve.table.high, *event.tests.low, *speakers.shrunk]",
        "c(adjusted$table$low, curve$table$high, event$tests$low, speakers$shrunk)",
    ),
    "checking_a_score": (
        "[*validation.corrected.table.low, *truth.change.high, *scores.table.score]",
        "c(validation$corrected$table$low, truth$change$high, scores$table$score)",
    ),
    "static_or_bert": (
        "[x for trend in trends.values() for x in trend.table.high]",
        "unlist(lapply(trends, function(trend) trend$table$high))",
    ),
    "other_languages": ("[*trend.table.high, *gap.p_value]", "c(trend$table$high, gap$p_value)"),
    "gender_over_time": (
        "[*trend.table.high, *trend.change.p_value, *comparison.words.estimate]",
        "c(trend$table$high, trend$change$p_value, comparison$words$estimate)",
    ),
    "pretrained_bias": ("[*effects.T.values.flat, remembered]", "c(effects, remembered)"),
    "meaning_change": ("changes.excess[:20]", "changes$excess[1:20]"),
    "coming_from": (
        "[*cosines.nlargest(5), again.similarity('army', 'navy')]",
        "c(sort(cosines, TRUE)[1:5], similarity(again, 'army', 'navy'))",
    ),
    "classifying_texts": ("[len(test), loss, accuracy]", "c(nrow(test), unlist(result))"),
}
# One process for all, since R takes long to start Python.
KNIT = """
at <- commandArgs(TRUE)
settings <- reticulate::import("pyembed.models.settings")
design <- reticulate::import("pyembed.study.design")
settings$`_MOST_PASSES` <- 1L
design$`_USUAL_HALVES` <- 4L
knitr::opts_chunk$set(error = FALSE)
knitr::opts_knit$set(root.dir = getwd())
for (n in seq(1, length(at), by = 2)) {
  knitr::knit(at[n], envir = (place <- new.env()), quiet = TRUE)
  writeLines(format(eval(str2lang(at[n + 1]), place), digits = 15), paste0(basename(at[n]), ".txt"))
}
"""


@pytest.fixture(scope="module")
def small(made_up_downloads):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYEMBED_CACHE", str(made_up_downloads))
        patch.setenv("PYEMBED_QUICK", "1")
        patch.setattr("pyembed.models.settings._MOST_PASSES", 1)
        patch.setattr("pyembed.study.design._USUAL_HALVES", 4)
        yield


@pytest.fixture(scope="module")
def knitted(small, tmp_path_factory):
    (folder := tmp_path_factory.mktemp("knitted")).joinpath("knit.R").write_text(
        R_WITH_THIS_CORE + KNIT
    )
    for make_up in stand_ins.MADE_UP_FILES.values():
        make_up(folder)
    pairs = ((ROOT / "vignettes" / f"{name}.Rmd", code) for name, (_, code) in KEY_NUMBERS.items())
    subprocess.run(
        ["Rscript", "knit.R", *(x for pair in pairs for x in pair)], cwd=folder, check=True
    )
    return folder


@pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")
@pytest.mark.parametrize("name", KEY_NUMBERS)
def test_both_languages_give_the_same_numbers(knitted, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name in stand_ins.MADE_UP_FILES:
        stand_ins.MADE_UP_FILES[name](tmp_path)
    ours = list(eval(KEY_NUMBERS[name][0], runpy.run_path(str(ROOT / "vignettes" / f"{name}.py"))))
    assert ours == pytest.approx(np.loadtxt(knitted / f"{name}.Rmd.txt"), rel=1e-6)
    assert list(tmp_path.glob("*.png"))


def test_each_is_there_twice_with_the_same_prose():
    for suffix in (".py", ".Rmd"):
        assert {file.stem for file in (ROOT / "vignettes").glob(f"*{suffix}")} == set(KEY_NUMBERS)
    for name in KEY_NUMBERS:
        script, page = (
            [text.split() if kind == "prose" else kind for kind, text in cells(name)]
            for cells in (guide.python_cells, guide.r_cells)
        )
        assert script == page


@pytest.mark.parametrize("name", KEY_NUMBERS)
def test_the_guide_shows_the_vignette_as_it_is(name):
    page = (guide.PAGES / f"{name}.md").read_text()
    assert guide.without_results(page) == guide.page(name), "Run `make vignettes`."
    assert "```text" in page
    assert not re.search(r"QUICK|\(quick\)", page)


@pytest.mark.parametrize(("name", "most"), [("paper", 25), ("who_and_when", 20)])
def test_a_paper_takes_few_lines(name, most):
    for cells in (guide.python_cells, guide.r_cells):
        code = "\n".join(text for kind, text in cells(name) if kind == "code")
        assert len([line for line in code.splitlines() if line]) <= most
