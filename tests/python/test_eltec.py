import zipfile

import pandas as pd
import pytest
from stand_ins import write_eltec

import pyembed as pe

NOVELS = pd.DataFrame(
    {
        "id": ["ENG18500_Early", "ENG19010_Late"],
        "year": [1851, 1901],
        "author": ["Author, Anonymous", "    "],
        "title": ['"Quoted": A Tale', "Café"],
        "author_gender": ["F", "M"],
    }
)
BODY = """
<pb n="1"/><div type="chapter"><head>CHAPTER I.</head>
  <p>She was a <hi>gover</hi>ness<note>An editor's <p>remark</p>.</note> in the
     coun<pb n="2"/>try &amp; town.</p><p/>
  <quote><l>One line</l><l>and another</l></quote><milestone unit="subchapter"/>
  <trailer>THE END</trailer></div>
"""


def test_novels_are_downloaded_once_and_read_without_their_apparatus(server, tmp_path):
    write_eltec(file := tmp_path / "served", NOVELS, [BODY, "<p>Café</p>"])
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("ELTeC-eng-0/level0/ENG18500_Early.xml", "<another/>")
        archive.writestr("ELTeC-eng-0/level1/README.md", "Not a novel")
    server.files["ELTeC-eng.zip"] = file.read_bytes()
    novels, _ = pe.load_eltec(), pe.load_eltec()
    assert server.asked == ["/ELTeC-eng.zip"]
    assert novels.text[0].split("\n") == [
        "CHAPTER I.",
        "She was a governess in the country & town.",
        "One line",
        "and another",
        "THE END",
    ]
    assert novels.drop(columns="text").equals(NOVELS.assign(author=["Author, Anonymous", ""]))


def test_a_broken_archive_says_what_to_do(server, tmp_path):
    write_eltec(tmp_path / "ELTeC-eng.zip", NOVELS, ["<p>", ""])
    with pytest.raises(pe.InputError, match="does not hold ELTeC's novels.*Delete it"):
        pe.load_eltec()
