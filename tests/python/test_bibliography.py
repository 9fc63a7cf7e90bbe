"""`write_methods` adds to the user's bibliography, and takes nothing from it."""

import re

import pytest

import pyembed as pe
from pyembed.report.references import works_cited

OWN = "% Mine\r\n@string{x = {Y}}\r\n@book{mine, title = {Caf\xe9 secret}}".encode("cp1252")


@pytest.fixture(scope="module")
def trend(planted):
    return pe.bias_over_time(planted, "pilot", "she", "he", 50, model="counts")


@pytest.fixture(scope="module")
def work(trend):
    return works_cited(pe.methods_paragraph(trend))[0]


def write(trend, bibliography):
    """Return the keys that the paragraph cites, and those in the bibliography."""
    pe.write_methods(trend, methods := bibliography.with_name("m.tex"), bibliography=bibliography)
    cited = re.findall(r"\\citealp\{(.+?)\}", methods.read_text())
    return cited, re.findall(r"@\w+\{([\w-]+),", bibliography.read_text("cp1252"))


def test_every_byte_stays_and_a_second_call_adds_nothing(trend, tmp_path):
    (file := tmp_path / "paper.bib").write_bytes(OWN)
    cited, keys = write(trend, file)
    assert sorted(keys) == sorted({"mine", "pyembed", *cited})
    assert (first := file.read_bytes()).startswith(OWN + b"\r\n@")
    assert first.count(b"\n") == first.count(b"\r\n")
    assert write(trend, file) == (cited, keys)
    assert file.read_bytes() == first


def test_the_users_entry_of_the_same_work_is_cited(trend, work, tmp_path):
    key, title = work.key.title(), work.fields["title"].upper().replace(" ", "\n  ")
    (file := tmp_path / "paper.bib").write_text(f"@Article{{{key},\n title = {{{{{title}}}}}}}\n")
    cited, keys = write(trend, file)
    assert key in cited
    assert [x for x in keys if work.key in x.lower()] == [key]


@pytest.mark.parametrize(
    "entry", ["@book{KEY, title = {Another}}", "% @book{KEY, title = {TITLE}}"]
)
def test_another_work_keeps_its_key(trend, work, tmp_path, entry):
    own = entry.replace("KEY", work.key).replace("TITLE", work.fields["title"])
    (file := tmp_path / "paper.bib").write_text(own)
    for _ in range(2):
        cited, keys = write(trend, file)
        assert [x for x in keys if work.key in x] == [work.key, f"{work.key}-pyembed"]
        assert {x for x in cited if work.key in x} == {f"{work.key}-pyembed"}


def test_a_linked_library_stays_linked(trend, tmp_path):
    (library := tmp_path / "library.bib").write_bytes(OWN)
    (link := tmp_path / "paper.bib").symlink_to(library)
    write(trend, link)
    assert link.is_symlink()
    assert b"@manual{pyembed," in library.read_bytes()


def test_a_file_that_cannot_be_added_to_is_left_alone(trend, tmp_path):
    (file := tmp_path / "paper.bib").write_text("@book{mine, title = {T}}", "utf-16")
    with pytest.raises(pe.InputError, match="Save it as UTF-8"):
        write(trend, file)
    assert file.read_text("utf-16") == "@book{mine, title = {T}}"
