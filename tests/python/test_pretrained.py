"""Downloads, from a server of our own on loopback."""

import gzip
import io
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath
from support import CASES

import pyembed as pe
from pyembed.cli import main
from pyembed.datasets import benchmarks
from pyembed.datasets.download import Remote, fetch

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
            with pytest.raises(pe.InputError, match="SHA256"):
                benchmarks.locate(name, named)
            server.files[remote.file] = Path(datapath(remote.file)).read_bytes()
            assert benchmarks.locate(name, named)[1] == tmp_path / remote.file


def test_the_command_line_takes_a_name(capsys):
    assert main(["nearest", "glove-6b-50", "nurse", "-n", "1"]) == 0
    assert "woman" in capsys.readouterr().out


@pytest.fixture
def large(server):
    server.files["big"] = np.random.default_rng(0).bytes(10**6)
    return Remote("", "big")


def test_a_download_is_tried_again_and_can_be_shared(server, large, tmp_path, monkeypatch):
    monkeypatch.setattr("pyembed.datasets.download._RETRIES", 1)
    server.failures = [503]
    file = fetch(large, None, None, True)
    assert file.read_bytes() == server.files["big"]
    (tmp_path / "usual").touch()
    assert file.stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_plain_file_that_stops_short_is_not_kept(server, large, tmp_path):
    server.cut = 600_000
    with pytest.raises(pe.InputError, match="Could not download"):
        fetch(large, None, None, False)
    assert not list(tmp_path.iterdir())


def test_a_second_address_is_tried(server, large, monkeypatch):
    here = os.environ["PYEMBED_MIRROR"]
    monkeypatch.delenv("PYEMBED_MIRROR")
    fetch(large._replace(url=f"{here}gone", other_urls=(f"{here}big",)), None, None, False)
    assert server.asked == ["/gone", "/big"]


def test_the_vectors_of_2024_are_the_only_file_of_their_archive(server, toy):
    server.files["glove.2024.wikigiga.50d.zip"] = zipped({"wiki_giga_2024_50_combined.txt": TEXT})
    assert pe.load_pretrained("glove-2024-wikigiga-50").words == toy.words


@pytest.mark.parametrize("n_valid", [250, 150])
def test_a_few_invalid_words_are_skipped_and_counted(server, n_valid):
    words = [chr(0xAC00 + number).encode() for number in range(n_valid)]
    lines = [b"%s %d 1\n" % (word, number) for number, word in enumerate(words)]
    lines[7:7] = [b"\xed\x95 0 0\n", b"\xea 0 0\n"]
    server.files["cc.ko.300.vec.gz"] = gzip.compress(b"%d 2\n" % len(lines) + b"".join(lines))
    if n_valid == 150:
        with pytest.raises(pe.InputError, match="word 8 is not valid UTF-8.*delete"):
            pe.load_pretrained("fasttext-cc-ko-300")
        return
    with pytest.warns(pe.PyembedWarning, match="Left out 2 words.*number 8"):
        found = pe.load_pretrained("fasttext-cc-ko-300")
    assert found.vectors[:, 0].tolist() == list(range(n_valid))


def test_a_decade_that_lacks_all_the_words_is_left_out():
    decades = pe.load_pretrained("histwords-coha")
    late = [word for word in decades[1990].words if word not in decades[1900]]
    with pytest.warns(pe.PyembedWarning, match="none of the words in 1900"):
        assert list(pe.load_pretrained("histwords-coha", words=late)) == [1990]
    with pytest.raises(pe.InputError, match="no vector for any word"):
        pe.load_pretrained("histwords-coha", words=["absent"])
