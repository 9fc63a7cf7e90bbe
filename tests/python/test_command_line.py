import runpy
import signal
import subprocess
import sys

import pandas as pd
import pytest
from support import CASES, FEMALE, MALE, QUICK, ROOT, planted_texts

import pyembed as pe
from pyembed.cli import main, values
from pyembed.datasets import sotu

GROUPS = ["--a", "she,her", "--b", "he", "him"]
TREND = ["trend", "texts.csv", *GROUPS, *(f"--{name}={value}" for name, value in QUICK.items())]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted_texts().to_csv("texts.csv", index=False)
    return tmp_path


def test_train_then_nearest(planted, capsys):
    assert main(["train", "texts.csv", "-o", "v.bin", "--model", "cbow", "--dim", "12"]) == 0
    expected = pe.train_word2vec(planted, "cbow", dim=12)
    assert (pe.read_embedding("v.bin").vectors == expected.vectors).all()
    capsys.readouterr()
    assert main(["nearest", "v.bin", "she", "-n", "3"]) == 0
    printed = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert printed == ["word", *expected.nearest("she", 3).word]


def test_count_reads_as_the_library_does(planted, folder):
    (folder / "a.dic").write_text("%\n1 work\n2 men\n%\nnurs*\t1\nthe pilot\t1\nhe\t2\n")
    reading = ["--subset", "year > 1900", "--split=100", "--drop-duplicates", "--language=en"]
    asked = ["--words", "a.dic:work", "-o", "counts.csv", "--figure", "counts.png"]
    assert main(["count", "texts.csv", *reading, *asked]) == 0
    expected = pe.count_by_period(
        planted.subset("year > 1900").split_documents(100), ["nurs*", "the pilot"]
    )
    columns = ["word", "count", "n_documents"]
    assert pd.read_csv("counts.csv")[columns].values.tolist() == expected[columns].values.tolist()
    assert main(["count", "texts.csv", "--language=en", "--stop-words", *asked]) == 0
    assert pd.read_csv("counts.csv").query("word == 'the pilot'")["count"].sum() == 0


def test_trend_writes_the_librarys_table(planted, folder, capsys):
    (folder / "jobs.txt").write_text("Nurse\n\njudge\n")
    lists = ["--targets", "+moving=pilot", "--targets", "steady=jobs.txt"]
    assert main([*TREND, *lists, "-o", "table.csv", "--figure", "figure.svg"]) == 0
    targets = {"+moving": "pilot", "steady": ["nurse", "judge"]}
    expected = pe.bias_over_time(planted, targets, FEMALE, MALE, **QUICK)
    assert capsys.readouterr().out == f"{expected}\n"
    table = pd.read_csv("table.csv")
    assert table.high.tolist() == pytest.approx(expected.table.high, rel=1e-13)
    assert table.targets[0] == "'+moving"  # or a spreadsheet would run it
    assert "<svg" in (folder / "figure.svg").read_text()


@pytest.mark.filterwarnings("ignore:.*heading")
@pytest.mark.parametrize(
    "content",
    [
        "nurse\njudge\n",
        "\ufeffnurse\r\n\r\njudge",
        "nurse, judge",
        "nurse judge",
        '# jobs\n"nurse";"judge"\n',
        "Our list\nWord,share\nnurse,0.9\njudge,0.1\n",
    ],
)
def test_word_lists_as_people_save_them(folder, content):
    (folder / "jobs.csv").write_bytes(content.encode())
    assert values.word_list(["jobs.csv"], "utf-8") == ["nurse", "judge"]


def test_periods_as_people_type_them():
    assert values.periods(["1900-49,", "1950", "\u2013", "1999"]) == [(1900, 1949), (1950, 1999)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "none.csv", "-o", "v.bin"], "none.csv does not exist"),
        (["train", "texts.csv", "-o", "none/v.bin"], "The folder none does not exist"),
        (["train", "texts.csv", "-o", "texts.csv"], "would overwrite the corpus"),
        (["train", "texts.csv", "-o", "v", "--text", "body"], "no column 'body'. Set --text"),
        (["train", "texts.csv", "-o", "v", "--min-count", "2.5"], "--min-count must be a whole"),
        (["nearest", str(CASES / "measures.txt"), "nurce"], "Did you mean 'nurse'"),
        ([*TREND, "--targets", "none.txt"], "none.txt does not exist"),
        ([*TREND, "--targets", "pilot", "--periods", "early"], "a column of the corpus"),
        ([*TREND, "--targets", "pilot", "--periods", "1900-1949", "late"], "ranges such as"),
        ([*TREND, "--targets", "pilot", "--figure", "a.doc"], "End it in .png"),
    ],
)
def test_a_mistake_gets_one_line(capsys, arguments, message):
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_usage_mistake_gets_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["train", "texts.csv"])
    (line,) = capsys.readouterr().err.splitlines()
    assert "--output" in line


def test_the_demo(folder, capsys, monkeypatch):
    addresses = pe.load_sotu()[::2]  # R's tests run it on all
    monkeypatch.setattr(pe, "load_sotu", lambda: addresses)
    assert main(["demo", "--replicates", "2", "--budget", "3e5"]) == 0
    printed = capsys.readouterr().out
    assert printed.count("1990-2026") == 3
    assert "Above zero" in printed
    assert (folder / "pyembed-demo.png").stat().st_size > 10_000


def test_the_example_script_is_the_demo(monkeypatch):
    def compare(_, **options):
        assert options == sotu.STUDY
        raise SystemExit

    monkeypatch.setattr(pe, "bias_over_time", compare)
    with pytest.raises(SystemExit):
        runpy.run_path(str(ROOT / "examples" / "state_of_the_union.py"))


def test_long_work_shows_progress_and_stops_on_ctrl_c():
    command = [sys.executable, "-m", "pyembed", *TREND, "--targets", "pilot", "--budget", "1e12"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        # A shell that runs the tests in the background leaves Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert "Training 24 models" in next(filter(str.strip, process.stderr))
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1].endswith("pyembed: stopped\n")
            assert process.returncode == 130
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("glove", {"x_max": 5, "vectors": "main", "side": "left"}),
        ("svd", {"matrix": "documents", "weighting": "log", "exponent": 0}),
        ("fasttext", {"method": "cbow", "min_n": 2, "buckets": 1000}),
    ],
)
def test_every_model_trains(planted, model, options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert (
        main(["train", "texts.csv", "-o", "v.pyembed", f"--model={model}", "--dim=6", *flags]) == 0
    )
    expected = getattr(pe, f"train_{model}")(planted, dim=6, **options)
    assert (pe.read_embedding("v.pyembed").vectors == expected.vectors).all()


def test_phrases_and_a_frozen_start(folder):
    (folder / "phrases.txt").write_text("she nurse\n")
    train = ["train", "texts.csv", "--dim=6", "--phrases", "phrases.txt"]
    assert main([*train, "-o", "first.pyembed"]) == 0
    assert main([*train, "-o", "next.pyembed", "--init=first.pyembed", "--freeze-context"]) == 0
    first, second = pe.read_embedding("first.pyembed"), pe.read_embedding("next.pyembed")
    assert "she_nurse" in second
    assert (first.context_vectors == second.context_vectors).all()


def test_evaluate(folder, capsys):
    (folder / "pairs.csv").write_text("she,woman,9\nhe,man,8\nhe,she,1\nhe,zzz,2\n")
    assert main(["evaluate", str(CASES / "measures.txt"), "--pairs", "pairs.csv"]) == 0
    header, row = (line.split() for line in capsys.readouterr().out.splitlines())
    assert dict(zip(header, row, strict=True))["coverage"] == "0.750"
    assert main(["evaluate", str(CASES / "measures.txt"), "--method", "3cosmul"]) == 0
    printed = capsys.readouterr().out
    assert all(name in printed for name in ("simlex999", "semantic", "syntactic", "19544"))


def test_a_trend_from_histwords(capsys):
    assert main(["trend", str(CASES / "histwords"), "--targets=nurse", "--a=she", "--b=he"]) == 0
    assert "0.782" in capsys.readouterr().out


def test_trend_writes_a_report_and_a_saved_trend(folder):
    planted_texts().assign(author=range(120)).to_csv("dated.csv")
    (folder / "shares.csv").write_text("year;Share\n1910;0,1\n1960;0,4\n")
    flags = "--periods 50 --dim 8 --budget 20000 --replicates 2 --cluster author --no-checks"
    flags += " --targets pilot --groups women=@female --groups men=he,him --reference shares.csv"
    assert main(["trend", "dated.csv", *flags.split(), "--report=a.html", "--save=a.trend"]) == 0
    saved = pe.read_trend("a.trend")
    assert saved.word_lists["women"] == pe.load_words("female")
    assert saved.resampled == "clusters"
    assert f"{abs(saved.table.estimate[0]):.3f}" in (folder / "a.html").read_text()
