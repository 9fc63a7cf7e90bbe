"""The examples of the README and the manual run, and print what their pages show.

Those that show an output run as they are. The others run on a small made-up corpus, and in haste.
"""

import ast
import contextlib
import io
import json
import lzma
import re
import shlex
import shutil
import subprocess
from functools import cache, partial
from pathlib import Path

import manual
import numpy as np
import pandas as pd
import pytest
import stand_ins
from matplotlib.figure import Figure
from support import DATA, R_WITH_THIS_CORE, data_file

import pyembed as pe
from pyembed.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")

EMBEDDING = "embedding = pe.train_word2vec(pe.load_sotu(), dim=100, window=5, epochs=5)"
# What a page's prose says that its names stand for.
GIVEN = {
    "measures.md": EMBEDDING,
    "evaluation.md": EMBEDDING,
    "dimensions.md": f"""{EMBEDDING}
study = pe.train_study(pe.load_sotu().query("year >= 1900"), periods=40, dim=48)""",
    "paper.md": "trend = pe.bias_over_time(corpus, targets, a, b, dim=8, epochs=1, replicates=4)",
    "r.md": """lists = ["family", "children", "home"], ["she", "her"], ["he", "his"]
periods = [(1790, 1899), (1900, 1969), (1970, 2026)]
trend = pe.bias_over_time(pe.train_study(pe.load_sotu(), periods, dim=50), *lists)
pe.r.write_rds(embedding, "vectors.rds")""",
}
TRAINS = re.compile("train_|bias_over_time|fit_transform|encoder=")
# Words in an example's code -> the reference data without which its output is a stand-in's.
REFERENCE_DATA = {"novels": "eltec_eng.parquet", "glasgow.csv": "glasgow_norms.csv.xz"}
HASTE = {"pyembed.models.settings._MOST_PASSES": 1, "pyembed.study.design._USUAL_HALVES": 6}
SMALL_ENCODER = {"encoder": "distilbert/distilbert-base-uncased", "max_uses": 4}
SAVE_IN_R = """saveRDS(read.csv("speeches.csv"), "speeches.rds")
dfm <- matrix(1, dimnames = list("doc", "she"))
save(dfm, file = "study.RData")"""
RUN_IN_R = """
library(pyembed)
texts <- read.csv("speeches.csv")$text
bias_over_time <- function(x, ...) {
  if (!is.data.frame(x)) return(pyembed::bias_over_time(x, ...))
  pyembed::bias_over_time(x, ..., cache = commandArgs(TRUE))
}
design <- reticulate::import("pyembed.study.design")
settings <- reticulate::import("pyembed.models.settings")
usual <- list(design$`_USUAL_HALVES`, settings$`_MOST_PASSES`)
printed <- lapply(jsonlite::read_json("examples.json"), function(example) {
  options(width = 130, digits = 7)
  design$`_USUAL_HALVES` <- if (example$in_haste) 6L else usual[[1]]
  settings$`_MOST_PASSES` <- if (example$in_haste) 1L else usual[[2]]
  lines <- capture.output(source(exprs = str2expression(example$code), print.eval = TRUE))
  paste(lines, collapse = "\\n")
})
jsonlite::write_json(printed, "printed.json", auto_unbox = TRUE)
"""


def is_in_haste(example):
    return example.shown is None and "load_sotu" not in example.code


@pytest.fixture(scope="module")
def files(tmp_path_factory, made_up_downloads):
    stand_ins.make_up_files(folder := tmp_path_factory.mktemp("manual"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYEMBED_CACHE", str(made_up_downloads))
        yield folder


@pytest.fixture(scope="module")
def new_folder(files, tmp_path_factory):
    def new_folder():
        return shutil.copytree(files, tmp_path_factory.mktemp("page"), dirs_exist_ok=True)

    return new_folder


@pytest.fixture(scope="module")
def names(files):
    """What the examples take for granted."""
    table, corpus = pd.read_csv(files / "speeches.csv"), pe.read_corpus(files / "speeches.csv")
    lists = {"targets": ["nurse", "pilot"], "a": ["she", "her"], "b": ["he", "him"]}
    texts, labels = [text[:200] for text in table.text], table.party.tolist()
    return {
        **{"pe": pe, **lists, "jobs": lists["targets"], "female": lists["a"], "male": lists["b"]},
        **dict.fromkeys(["corpus", "large_corpus", "small_corpus"], corpus),
        **dict.fromkeys(["embedding", "glove", "own"], pe.train_word2vec(corpus, dim=8)),
        **dict.fromkeys(["texts", "new_texts", "held_out"], texts),
        **dict.fromkeys(["labels", "new_labels"], labels),
        **{"x": corpus.ids.reshape(40, -1)[:, :9], "y": np.arange(40) % 2},
        "trend": pe.bias_over_time(corpus, **lists, dim=8, replicates=0),
    }


def remembering(train, known, **added):
    """Several pages train the same model on the addresses."""

    def remembered(texts, *arguments, **options):
        if not (isinstance(texts, pd.DataFrame) and "president" in texts):
            return train(texts, *arguments, **options)
        key = train.__name__, texts.shape, repr(arguments), repr(options)
        if key not in known:
            known[key] = train(texts, *arguments, **options, **added)
        return known[key]

    return remembered


def overriding(function, changes, *arguments, **options):
    """An encoder's usual precision depends on the processor."""
    options |= changes
    if "encoder" in options:
        options["precision"] = "float32"
    return function(*arguments, **options)


def printed_by(example, known):
    """As in a notebook, the value of a last expression is printed."""
    *statements, last = ast.parse(example.code).body
    layout = "display.width", 130, "display.max_columns", None, "display.max_colwidth", 80
    with (
        pytest.MonkeyPatch.context() as patch,
        pd.option_context(*layout),
        contextlib.redirect_stdout(printed := io.StringIO()),
    ):
        for name, value in HASTE.items() if is_in_haste(example) else ():
            patch.setattr(name, value)
        for name in ("word_senses", "ceat_test"):
            patch.setattr(pe, name, partial(overriding, getattr(pe, name), SMALL_ENCODER))
        for name in ("score_uses", "bias_over_time", "semantic_change"):
            patch.setattr(pe, name, partial(overriding, getattr(pe, name), {}))
        exec(compile(ast.Module(statements, []), str(example), "exec"), known)
        mode = "eval" if isinstance(last, ast.Expr) else "exec"
        value = eval(compile(ast.unparse(last), str(example), mode), known)
        if example.shown and value is not None and not isinstance(value, Figure):
            print(repr(value))
    return printed.getvalue()


def add_reference_data(page):
    if page == "uses.md":
        pd.read_parquet(DATA / "eltec_eng.parquet").to_csv("novels.csv", index=False)
    if page == "dimensions.md":
        ratings = (DATA / "glasgow_norms.csv.xz").read_bytes()
        Path("glasgow.csv").write_bytes(lzma.decompress(ratings))


@pytest.fixture(scope="module")
def fits(tmp_path_factory):
    """R finds the README's fit here."""
    return tmp_path_factory.mktemp("fits")


@pytest.fixture(scope="module")
def python_outputs(new_folder, names, fits):
    trained = {}

    @cache
    def of_page(page):
        known = dict(names)
        with contextlib.chdir(new_folder()), pytest.MonkeyPatch.context() as patch:
            patch.setattr(pe, "train_word2vec", remembering(pe.train_word2vec, trained))
            patch.setattr(pe, "train_study", remembering(pe.train_study, trained, cache=fits))
            if DATA.is_dir():
                add_reference_data(page)
            if page == "neural.md":  # whose models are slow
                known["corpus"] = pe.as_corpus(names["texts"])
            if page == "r.md":
                subprocess.run(["Rscript", "-e", SAVE_IN_R], check=True)
            exec(GIVEN.get(page, ""), known)
            return {x: printed_by(x, known) for x in manual.examples("python") if x.page == page}

    return of_page


@pytest.fixture(scope="module")
def r_outputs(new_folder, fits):
    """One process for all, since R takes long to start Python."""
    folder, examples = new_folder(), manual.examples("r")
    asked = [{"code": x.code, "in_haste": is_in_haste(x)} for x in examples]
    (folder / "examples.json").write_text(json.dumps(asked))
    (folder / "run.R").write_text(R_WITH_THIS_CORE + RUN_IN_R)
    subprocess.run(["Rscript", "run.R", fits], cwd=folder, check=True)
    return dict(zip(examples, json.loads((folder / "printed.json").read_text()), strict=True))


@pytest.fixture
def compare(request):
    def compare(example, printed):
        for word, name in REFERENCE_DATA.items():
            if word in example.code:
                data_file(name)
        printed = manual.as_shown(example, printed)
        if request.config.getoption("rewrite"):
            manual.rewrite(example, printed)
            return
        so_far = (x for x in manual.examples(example.language) if x.page == example.page)
        code = GIVEN.get(example.page, "") + "".join(x.code for x in so_far if x <= example)
        message = f"It now prints:\n{printed}If that is right, run `make outputs`."
        assert manual.agree(example.shown, printed, TRAINS.search(code)), message

    return compare


def with_output(language):
    return [x for x in manual.examples(language) if x.shown]


@pytest.mark.parametrize("page", dict.fromkeys(x.page for x in manual.examples("python")))
def test_a_page_s_python_runs(python_outputs, page):
    assert all(printed for example, printed in python_outputs(page).items() if example.shown)


@pytest.mark.parametrize("example", with_output("python"), ids=str)
def test_python_prints_what_is_shown(python_outputs, compare, example):
    compare(example, python_outputs(example.page)[example])


@pytest.mark.parametrize("example", with_output("r"), ids=str)
def test_r_runs_and_prints_what_is_shown(r_outputs, compare, example):
    compare(example, r_outputs[example])


def test_command_line_examples(new_folder, monkeypatch):
    monkeypatch.chdir(new_folder())
    for name, value in HASTE.items():
        monkeypatch.setattr(name, value)
    text = "".join(x.code for x in manual.examples("sh"))
    commands = [shlex.split(line) for line in text.replace("\\\n", "").splitlines()]
    assert {words[0] for words in commands} == {"pyembed"}
    # The demo has a test of its own.
    assert [words for words in commands if words[1] != "demo" and main(words[1:]) != 0] == []


def test_no_block_escapes_these_tests():
    examples = manual.examples()
    assert {x.language for x in examples} == {"python", "r", "sh"}
    assert not [x for x in examples if x.shown and (x.excuse or x.language == "sh")]
    n_fences = sum(len(re.findall(r"(?m)^\s*```", x.read_text("utf-8"))) for x in manual.PAGES)
    n_diagrams = 1  # in concepts.md
    assert n_fences == 2 * (sum(1 + bool(x.shown) for x in examples) + n_diagrams)


@pytest.mark.parametrize(
    ("printed", "is_trained", "agrees"),
    [
        ("she  -0.052   111", False, True),
        ("she -0.053 111", False, False),
        ("she -0.054 111", True, True),
        ("she -0.055 111", True, False),
        ("she -0.052 112", True, False),
        ("he -0.052 111", True, False),
        ("she -0.052 111 0.1", True, False),
    ],
)
def test_what_counts_as_the_same_output(printed, is_trained, agrees):
    assert manual.agree("she -0.052 111", printed, is_trained) == agrees
