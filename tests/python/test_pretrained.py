"""Downloads, from a server of our own on loopback."""

import gzip
import io
import zipfile
from pathlib import Path

import pytest
from gensim.test.utils import datapath
from support import CASES

import pyembed as pe
from pyembed.cli import main
from pyembed.datasets import benchmarks

TEXT = (CASES / "measures.txt").read_bytes()


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture(autouse=True)
def published(server):
    server.files = {
        "glove.6B.zip": zipped({"glove.6B.50d.txt": TEXT, "glove.6B.100d.txt": b"she 1 2\n"}),
        "glove.840B.300d.zip": zipped({"glove.840B.300d.txt": TEXT}),
        "crawl-300d-2M.vec.zip": zipped({"crawl-300d-2M.vec": b"14 4\n" + TEXT}),
        "cc.de.300.vec.gz": gzip.compress(b"14 4\n" + TEXT),
        "GoogleNews-vectors-negative300.bin.gz": gzip.compress(
            (CASES / "binary_no_newlines.bin").read_bytes()
        ),
        "coha-word_sgns.zip": zipped(
            {f"sgns/{x.name}": x.read_bytes() for x in (CASES / "histwords").iterdir()}
        ),
    }


@pytest.mark.parametrize(
    "name", ["glove-6B-50", "glove-840b-300", "fasttext-crawl-300", "fasttext-cc-de-300"]
)
def test_a_file_is_downloaded_once(server, toy, name):
    assert pe.load_pretrained(name).words == toy.words
    assert pe.load_pretrained(name, limit=2, progress=False).words == toy.words[:2]
    assert len(server.asked) == 1


def test_google_news_and_histwords(server):
    assert pe.load_pretrained("google-news-300", words=["café"]).words == ["café"]
    for _ in range(2):
        decades = pe.load_pretrained("histwords-coha")
        assert {year: len(each) for year, each in decades.items()} == {1900: 4, 1990: 5}
    assert len(server.asked) == 2


@pytest.mark.parametrize("tells_length", [True, False])
@pytest.mark.parametrize("name", ["glove-6b-50", "fasttext-cc-de-300", "histwords-coha"])
def test_a_cut_download_is_not_kept(server, tmp_path, name, tells_length):
    server.cut, server.tells_length = 100, tells_length
    with pytest.raises(pe.InputError, match="Could not download.*Try again"):
        pe.load_pretrained(name)
    assert not list(tmp_path.iterdir())
    server.cut = None
    assert len(pe.load_pretrained(name)) > 1


def test_a_missing_file_or_a_web_page_is_not_kept(server, tmp_path):
    server.files["glove.6B.zip"] = (CASES / "failed_download.vec").read_bytes()
    with pytest.raises(pe.InputError, match="a web page.*save it as .*glove.6B.zip"):
        pe.load_pretrained("glove-6b-50")
    with pytest.raises(pe.InputError, match="404"):
        pe.load_pretrained("glove-twitter-25")
    assert not list(tmp_path.iterdir())


def test_mistakes_come_before_the_download(server):
    with pytest.raises(pe.InputError, match="Did you mean 'glove-6b-50'"):
        pe.load_pretrained("glove.6B.50d")
    with pytest.raises(pe.InputError, match="`limit`"):
        pe.load_pretrained("glove-6b-50", limit=0)
    assert server.asked == []


def test_test_sets_are_checked_against_their_checksums(server, monkeypatch, tmp_path):
    monkeypatch.setattr(benchmarks, "find_spec", lambda name: None)
    for named in (benchmarks.PAIRS, benchmarks.QUESTIONS):
        for name, remote in named.items():
            server.files[remote.file] = b"tiger\tcat\t7\n"
            with pytest.raises(pe.InputError, match="SHA-256"):
                benchmarks.locate(name, named)
            server.files[remote.file] = Path(datapath(remote.file)).read_bytes()
            assert benchmarks.locate(name, named)[1] == tmp_path / remote.file


def test_the_command_line_takes_a_name(capsys):
    assert main(["nearest", "glove-6b-50", "nurse", "-n", "1"]) == 0
    assert "woman" in capsys.readouterr().out
