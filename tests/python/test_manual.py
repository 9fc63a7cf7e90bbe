"""The examples of the README and the manual run, on a small made-up corpus."""

import re
import shlex
import shutil
import subprocess
import textwrap

import numpy as np
import pandas as pd
import pytest
from support import R_WITH_THIS_CORE, ROOT

import pyembed as pe
from pyembed.cli import main
from pyembed.datasets.words import _catalogue

BLOCK = re.compile(r"(<!-- not run: .+ -->\n)?```(python|r|sh)\n((?s:.*?))```")
WORDS = """she her he him man woman king queen nurse pilot doctor teacher soldier clerk judge work
wages labor mother father son broadcast immigration new york city civil rights was a the tiger cat
math algebra poetry art
"""
R_NAMES = R_WITH_THIS_CORE + 'library(pyembed); texts <- read.csv("speeches.csv")$text\n'
R_NAMES += 'design <- reticulate::import("pyembed.study.design"); design$`_USUAL_HALVES` <- 6L\n'


def examples(language):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    found = {page.name: BLOCK.findall(page.read_text()) for page in pages}
    code = {
        name: [block for excuse, kind, block in blocks if kind == language and not excuse]
        for name, blocks in found.items()
    }
    return {name: blocks for name, blocks in code.items() if blocks}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("manual"), np.random.default_rng(0)
    words = [*WORDS.split(), *(f"w{number}" for number in range(100))]
    parties = ["left", "left", "right", "right"] * 10
    table = pd.DataFrame({"year": [1941, 1961] * 20, "party": parties})
    table = table.assign(text=[" ".join(random.choice(words, 250)) for _ in range(40)])
    table = table.assign(speaker=range(40), author=range(40))
    for name in ("speeches.csv", "novels.csv"):
        table.to_csv(folder / name, index=False)
    (folder / "hansard").mkdir()
    names = [f"{year}_{number}.txt" for number, year in enumerate(table.year)]
    for name, text in zip(names, table.text, strict=True):
        (folder / "hansard" / name).write_text(text)
    shutil.copytree(folder / "hansard", folder / "novels")
    shutil.make_archive(folder / "hansard", "zip", folder / "hansard")
    pd.DataFrame({"file": names, "published": 1950}).to_excel(folder / "authors.xlsx")
    rows = [("FRA", 25, 1970, "Europe"), ("FJI", 26, 1971, "Oceania"), ("KEN", 40, 1985, "Africa")]
    for name in ("debates", "letters"):
        (folder / name).mkdir()
    for country, session, year, _ in rows:
        (folder / "debates" / f"{country}_{session}_{year}.txt").write_text(f"Women of {country}.")
        (folder / "letters" / f"{country}.txt").write_text(f"{year}\nDear {country}")
    speakers = pd.DataFrame(rows, columns=["country", "session", "year", "region"])
    speakers.drop(columns="session").to_excel(folder / "speakers.xlsx", index=False)
    (folder / "gender.dic").write_text("%\n1\tfemale\n2\tmale\n%\nshe\t1\nhe\t2\n")
    (folder / "ratings.csv").write_text("tiger,cat,7\nking,queen,8\nnurse,city,1\n")
    for name, listed in (("family.txt", "mother\nson\n"), ("jobs.txt", "nurse\npilot\n")):
        (folder / name).write_text(listed)
    return folder


@pytest.fixture
def folder(files, tmp_path, monkeypatch, server, made_up_downloads):
    shutil.copytree(files, tmp_path / "work")
    monkeypatch.setenv("PYEMBED_CACHE", str(made_up_downloads))
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr("pyembed.models.settings._MOST_PASSES", 1)
    monkeypatch.setattr("pyembed.study.design._USUAL_HALVES", 6)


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


@pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")
@pytest.mark.parametrize("page", examples("python"))
def test_python_examples(folder, names, page):
    if page == "r.md":
        pe.r.write_rds(pd.read_csv("speeches.csv"), "speeches.rds")
        pe.r.write_rds(names["embedding"], "vectors.rds")
        saving = 'dfm <- matrix(1, dimnames = list("doc", "she")); save(dfm, file = "study.RData")'
        subprocess.run(["Rscript", "-e", saving], check=True)
    known = dict(names)
    if page == "neural.md":  # whose models are slow
        known["corpus"] = pe.as_corpus(names["texts"])
    if page == "dimensions.md":  # whose words the made-up corpus lacks
        words = " ".join(x["words"] for x in _catalogue("own").values()).split() + WORDS.split()
        words = sorted({*words, "immigrants"})
        vectors = np.random.default_rng(0).normal(size=(2, len(words), 8))
        early, late = (pe.as_embedding(each, words) for each in vectors)
        known |= {"embedding": early, "study": {1900: early, 1950: late}}
        pd.DataFrame({"word": words, "VAL_M": vectors[0, :, 0]}).to_csv("glasgow.csv")
    for block in examples("python")[page]:
        exec(textwrap.dedent(block), known)


def test_r_examples(folder):
    code = R_NAMES + "".join(block for blocks in examples("r").values() for block in blocks)
    done = subprocess.run(["Rscript", "-"], input=code, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "Change, last period minus first" in done.stdout


def test_command_line_examples(folder):
    text = "".join(block for blocks in examples("sh").values() for block in blocks)
    commands = [shlex.split(line) for line in text.replace("\\\n", "").splitlines()]
    # The demo has a test of its own.
    own = [words[1:] for words in commands if words[0] == "pyembed" and words[1] != "demo"]
    assert len(own) > 5
    assert [words for words in own if main(words) != 0] == []
