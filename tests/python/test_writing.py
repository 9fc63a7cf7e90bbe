"""What writing a file may replace, and what it leaves behind."""

import os
import subprocess
import sys
import tempfile

import docx
import pandas as pd
import pytest

import pyembed as pe
from pyembed._archive import write_archive
from pyembed._files import replacing
from pyembed.cli import main

TOY = pe.as_embedding([[1, 0], [0, 1], [0.8, 0.6]], ["she", "he", "nurse"])
TEXTS = "year,text\n1950,she is a nurse\n1990,he is a pilot\n"
WRITING = """
import sys
from pyembed._files import replacing, scratch, as_path
with replacing(sys.argv[1] + "/a") as stream, scratch(as_path(sys.argv[1])) as folder:
    (folder / "inner").mkdir(parents=True)
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "texts.csv").write_text(TEXTS)
    return file


@pytest.mark.parametrize(
    "write",
    [
        lambda path: pe.write_embedding(TOY, path),
        lambda path: pe.write_embedding(TOY, path, "pyembed"),
        lambda path: write_archive(path, "classifier", {}),
    ],
)
def test_a_model_replaces_only_a_file_of_its_kind(texts, write):
    write_archive("other", "weights", {})
    for name in ("texts.csv", "other"):
        with pytest.raises(pe.InputError, match="exists, and is not"):
            write(name)
    assert texts.read_text() == TEXTS
    write("own"), write("own")
    assert sorted(os.listdir()) == ["other", "own", "texts.csv"]


def test_a_pipe_is_refused_and_a_link_stays_a_link(texts):
    os.mkfifo("pipe.csv"), os.symlink(texts, "link.csv")
    with pytest.raises(pe.InputError, match="device, pipe or socket"):
        pe.write_table(pd.DataFrame({"a": [1]}), "pipe.csv")
    pe.write_table(pd.DataFrame({"a": [1]}), "link.csv")
    assert (os.path.islink("link.csv"), texts.read_text("utf-8-sig")) == (True, "a\n1\n")


def test_a_private_file_is_private_while_it_is_written(texts):
    texts.chmod(0o600)
    with replacing(texts) as stream:
        assert os.fstat(stream.fileno()).st_mode & 0o777 == 0o600


def test_the_projector_replaces_only_its_own_files(tmp_path):
    (tmp_path / "metadata.tsv").write_text("mine")
    with pytest.raises(pe.InputError, match="holds 'metadata.tsv'"):
        pe.write_projector(TOY, tmp_path)
    assert (tmp_path / "metadata.tsv").read_text() == "mine"
    pe.write_projector(TOY, "new"), pe.write_projector(TOY, "new", limit=1)
    assert (tmp_path / "new" / "metadata.tsv").read_text() == "she\n"


def test_a_subset_does_not_replace_the_store_that_it_reads(texts):
    corpus = pe.read_corpus(texts, store="store")
    with pytest.raises(pe.InputError, match="is read from store"):
        corpus.subset("year > 1960").save("store")
    assert len(pe.read_corpus("store")) == 2


@pytest.mark.parametrize(
    "command",
    [
        "count texts.csv --words jobs.csv -o jobs.csv",
        "count . --words nurse -o jobs.csv",
        "uses texts.csv --targets work=jobs.csv:word --a she --b he -o ./jobs.csv",
    ],
)
def test_a_command_does_not_replace_what_it_reads(tmp_path, capsys, command):
    (tmp_path / "jobs.csv").write_text("word\nnurse\n")
    assert main(command.split()) != 0
    assert "would overwrite" in capsys.readouterr().err
    assert (tmp_path / "jobs.csv").read_text() == "word\nnurse\n"


def test_the_next_write_clears_up_after_a_killed_run_but_not_a_living_one(tmp_path):
    command, pipe = [sys.executable, "-c", WRITING, str(tmp_path)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as run:
        run.stdout.readline()
        pe.write_embedding(TOY, "b")
        assert len(os.listdir()) == 4
        run.kill()
    pe.write_embedding(TOY, "b")
    assert sorted(os.listdir()) == ["b", "texts.csv"]


def test_a_workbook_needs_no_temporary_files(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "nowhere")
    pe.write_table(pd.DataFrame({"a": [1]}), "a.xlsx")
    assert pd.read_excel("a.xlsx", engine="openpyxl").a[0] == 1


def test_characters_that_word_cannot_hold_become_spaces():
    pe.write_table(pd.DataFrame({"a": ["x\ufffey"]}), "a.docx", title="a\uffffb")
    document = docx.Document("a.docx")
    assert (document.paragraphs[0].text, document.tables[0].cell(1, 0).text) == ("a b", "x y")
