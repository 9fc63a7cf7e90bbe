"""The methods paragraph, and archives that repeat a study."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import docx
import pandas as pd
import pytest
from support import FEMALE, MALE, ROOT, planted_texts

import pyembed as pe

SMALL = {"dim": 4, "sample": 0, "replicates": 4, "checks": False}
JOBS = ["pilot", "nurse"]
pytestmark = pytest.mark.filterwarnings("ignore::pyembed.PyembedWarning")


@pytest.fixture(scope="module")
def texts():
    table = planted_texts()
    table["text"] = table.text + " A Secret Sentence about New York."
    dates = [f"{year}-0{1 + row % 2 * 3}-01" for row, year in enumerate(table.year)]
    return table.assign(party=["left", "=right"] * 60, author=list(range(30)) * 4, day=dates)


@pytest.fixture(scope="module")
def trend(texts):
    corpus = pe.as_corpus(texts, stop_words=["about", "a"])
    options = SMALL | {"checks": True, "budget": 20_000}
    return corpus, pe.bias_over_time(corpus, {"J_1 & 5%": JOBS}, FEMALE, MALE, 50, **options)


def own_measure(targets, a, b):
    return targets @ (a[0] - b[0])


STUDIES = {
    "subgroups": {"by": "party", "cluster": "author", "budget": 9000, "seed": 3, "level": 0.9},
    "own epochs": {"equal_budget": False, "epochs": 2, "interval": "seeds", "model": "cbow"},
    "a column": {"periods": "day", "epochs": 1, "common_words": False, "max_words": 3},
    "pairs": {"a": ["she", "she"], "b": ["he", "him"], "measure": "ripa", "epochs": 1},
    "patterns": {"targets": ["pilo*", "new york", "nurse|judge"], "epochs": 1},
    "groups": {"a": None, "b": None, "groups": {"x": FEMALE, "y": MALE}, "epochs": 1},
    "uses": {"model": "counts", "dim": None, "sample": None, "targets": ["new york", "pilot"]},
    "svd": {"model": "svd", "sample": None, "replicates": 0},
}


@pytest.mark.parametrize("name", STUDIES)
def test_an_archive_repeats_its_study_from_a_larger_file_in_another_order(texts, tmp_path, name):
    texts[::-1].rename(columns={"text": "speech"}).to_csv(tmp_path / "all.csv", index=False)
    corpus = pe.as_corpus(texts).subset("author > 1")
    options = {"targets": JOBS, "a": FEMALE, "b": MALE, "periods": 50} | SMALL | STUDIES[name]
    made = pe.bias_over_time(corpus, **{key: x for key, x in options.items() if x is not None})
    pe.write_replication(made, tmp_path / "a.zip", corpus)
    found = pe.run_replication(tmp_path / "a.zip", tmp_path / "all.csv", text="speech")
    assert found.n_numbers.min() > 0
    assert found.largest_difference.tolist() == [0] * len(found)


def test_parts_quarters_and_stems_are_repeated_from_a_store_or_the_archive(texts, tmp_path):
    texts.to_csv(file := tmp_path / "all.csv", index=False)
    stored = pe.read_corpus(file, time="day", language="en", forms="stems", store=tmp_path / "s")
    corpus = stored.subset("author > 1").split_documents(40)
    made = pe.bias_over_time(corpus, JOBS, FEMALE, MALE, "quarter", epochs=1, **SMALL)
    pe.write_replication(made, tmp_path / "a.zip", corpus, include_text=True)
    for source in (None, file, tmp_path / "s"):
        assert pe.run_replication(tmp_path / "a.zip", source).matches.all()


def test_other_numbers_and_other_texts_are_noticed(texts, trend, tmp_path):
    pe.write_replication(trend[1], file := tmp_path / "a.zip", trend[0])
    assert not pe.run_replication(file, texts, seed=2).matches.any()
    with pytest.raises(pe.InputError, match="lacks 1 of the study's 120 documents"):
        pe.run_replication(file, texts[1:])
    with pytest.raises(pe.InputError, match="does not hold the study's texts"):
        pe.run_replication(file)
    with pytest.raises(pe.InputError, match="not the one that the trend was made from"):
        pe.write_replication(trend[1], file, texts)
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(pe.InputError, match="damaged"):
        pe.run_replication(file, texts)


@pytest.mark.parametrize("include_text", [False, True])
def test_it_holds_text_only_if_asked(trend, tmp_path, include_text):
    options = {"include_text": include_text, "tables": {"any": trend[1].test_any_change()}}
    pe.write_replication(trend[1], tmp_path / "a.zip", trend[0], **options)
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "out")
    content = b"".join(x.read_bytes() for x in (tmp_path / "out").rglob("*") if x.is_file())
    assert (b"Secret Sentence" in content) == include_text
    saved = pe.read_trend(tmp_path / "out" / "results" / "results.trend")
    assert saved.passages.empty != include_text
    assert len(pd.read_csv(tmp_path / "out" / "results" / "any.csv")) == 1
    study = json.loads((tmp_path / "out" / "study.json").read_text())
    assert study["preprocessing"]["stop_words"] == ["a", "about"]
    assert study["versions"]["pandas"] == pd.__version__


def test_what_an_archive_cannot_hold_is_asked_for(texts, toy, tmp_path):
    file, options = tmp_path / "a.zip", SMALL | {"epochs": 1}
    made = pe.bias_over_time(texts, JOBS, FEMALE, MALE, 50, measure=own_measure, **options)
    with pytest.warns(pe.PyembedWarning, match="cannot hold your own measure"):
        pe.write_replication(made, file, texts)
    with pytest.raises(pe.InputError, match="authors' own measure"):
        pe.run_replication(file, texts)
    assert pe.run_replication(file, texts, measure=own_measure).matches.all()
    made = pe.bias_over_time(texts, JOBS, FEMALE, MALE, 50, by=texts.party, **options)
    with pytest.raises(pe.InputError, match="add_variables"):
        pe.write_replication(made, file, texts)
    ready = {1900: toy, 1950: toy}
    pe.write_replication(pe.bias_over_time(ready, JOBS, "she", "he", interval="words"), file)
    assert pe.run_replication(file, ready).matches.all()


def test_an_archive_of_version_1_opens_and_names_the_version_that_repeats_it(tmp_path):
    zipfile.ZipFile(ROOT / "tests" / "formats" / "replication-1.zip").extractall(tmp_path)
    texts = planted_texts(documents=(12, 12))
    with pytest.warns(pe.PyembedWarning, match="made by pyembed 0.2.0.*repeats it exactly"):
        found = pe.run_replication(tmp_path, texts).set_index("table")
    assert found.n_numbers.table == 8
    assert found.largest_difference.table < 0.1
    study = json.loads((tmp_path / "study.json").read_text())
    study["training"] = {"model": "skipgram", "algorithm": "tokens", "interval": "bootstrap"}
    (tmp_path / "study.json").write_text(json.dumps(study))
    with pytest.raises(pe.InputError, match="bootstrap.*Version 0.2.0 repeats it"):
        pe.run_replication(tmp_path, texts)


def test_both_scripts_repeat_an_archive_of_version_2(tmp_path):
    """It has no training, whose last digits would depend on the processor."""
    zipfile.ZipFile(ROOT / "tests" / "formats" / "replication-2.zip").extractall(tmp_path / "a b")
    planted_texts(documents=(12, 12)).to_csv(tmp_path / "texts.csv")
    for file in (ROOT / "pyembed" / "replication" / "templates").glob("*.txt"):
        shutil.copyfile(file, tmp_path / "a b" / file.stem)
    for program, script in ((sys.executable, "replicate.py"), ("Rscript", "replicate.R")):
        command = [program, tmp_path / "a b" / script, tmp_path / "texts.csv"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.stdout.endswith("The numbers match the archive's.\n"), done.stderr


def test_the_paragraph_states_preprocessing_sign_resampling_and_assumptions(trend):
    paragraph = pe.methods_paragraph(trend[1], ("women", "men"))
    for part in (
        "We converted the text to lower case, removed 2 stop words and did not stem",
        "by the relative norm distance (Garg et al. 2018)",
        "Positive values mean closer to women, and negative values closer to men.",
        "split in two at random 2 times",
        "treat the clusters as an independent random sample",
        "leaving out each word in turn",
    ):
        assert part in paragraph


def test_each_citation_has_its_entry_and_text_stays_text(trend, tmp_path):
    pe.write_methods(trend[1], tmp_path / "m.tex", bibliography=tmp_path / "m.bib")
    latex, entries = (tmp_path / "m.tex").read_text(), (tmp_path / "m.bib").read_text()
    cited = set(re.findall(r"\\citealp\{(\w+)\}", latex))
    assert cited == {"mikolov2013b", "garg2018", "mccarthy1969", "dubossarsky2017"}
    assert set(re.findall(r"@\w+\{(\w+),", entries)) == cited | {"pyembed"}
    assert r"J\_1 \& 5\%" in latex
    reading = ["pandoc", "--from", "bibtex", "--to", "csljson", tmp_path / "m.bib"]
    works = json.loads(subprocess.run(reading, capture_output=True, check=True).stdout)
    garg = next(work for work in works if work["id"] == "garg2018")
    assert [x["family"] for x in garg["author"]] == ["Garg", "Schiebinger", "Jurafsky", "Zou"]
    pe.write_methods(trend[1], tmp_path / "m.docx")
    paragraphs = [each.text for each in docx.Document(tmp_path / "m.docx").paragraphs]
    assert paragraphs[:2] == [pe.methods_paragraph(trend[1]), "References"]
    assert len(paragraphs) == 2 + len(cited)
    with pytest.raises(pe.InputError, match="End it in .docx"):
        pe.write_methods(trend[1], tmp_path / "m.pdf")
