"""Sheets for coders, as they are written and as people return them."""

import csv
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pyembed as pe
from pyembed.validation.sheets import read_labels, write_sheet

IDS = [f"k3fq-7hd2x{letter}" for letter in "abcd"]
TEXTS = ["=1+1", "3 March 2020", "https://example.org", 'She said "no"; then,\nleft. \\" é']
PASSAGES = pd.DataFrame({"id": IDS, "word": ["true", "007", "she", "she"], "passage": TEXTS})


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sheet(**columns):
    return pd.DataFrame({"id": IDS, **columns})


def by_coder(labels):
    return {coder: own.label.tolist() for coder, own in labels.table.groupby("coder")}


def test_a_workbook_holds_text_alone():
    write_sheet("a.xlsx", PASSAGES)
    page = openpyxl.load_workbook("a.xlsx").active
    assert [cell.value for cell in page[1]] == ["id", "word", "passage", "label", "note"]
    assert [cell.value for cell in page["C"][1:]] == TEXTS
    assert {(x.data_type, x.hyperlink) for row in page["A2:C5"] for x in row} == {("s", None)}
    assert page.freeze_panes == "A2"
    assert page["C2"].alignment.wrap_text


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_delimited_sheet_marks_what_is_not_plainly_text(name, separator):
    write_sheet(name, PASSAGES)
    with open(name, encoding="utf-8-sig", newline="") as file:
        ids, words, texts, *_ = zip(*list(csv.reader(file, delimiter=separator))[1:], strict=True)
    assert list(ids) == IDS
    assert words == ("'true", "'007", "she", "she")
    assert texts == ("'=1+1", "'3 March 2020", TEXTS[2], TEXTS[3].replace("\n", " "))


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv", "a.tsv"])
def test_only_an_untouched_sheet_is_replaced(name, tmp_path):
    def save(table):
        if name == "a.xlsx":
            return table.to_excel(name, index=False)
        return table.to_csv(name, index=False, sep="\t" if name == "a.tsv" else ",")

    write_sheet(name, PASSAGES)
    write_sheet(name, PASSAGES[:2])
    empty = PASSAGES.assign(label="", note="")
    for table in (
        empty.assign(label=["", "", "?", ""]),
        empty.assign(note="hard"),
        empty.assign(anna=1),
        PASSAGES,
        pd.DataFrame({"year": [1990], "text": ["a corpus"]}),
    ):
        save(table)
        before = (tmp_path / name).read_bytes()
        with pytest.raises(pe.InputError, match="Choose another name"):
            write_sheet(name, PASSAGES)
        assert (tmp_path / name).read_bytes() == before


def test_labels_on_a_further_worksheet_are_kept():
    with pd.ExcelWriter("a.xlsx") as book:
        PASSAGES.assign(label="", note="").to_excel(book, sheet_name="passages", index=False)
        pd.DataFrame({"mine": [1, 2]}).to_excel(book, sheet_name="mine", index=False)
    with pytest.raises(pe.InputError, match="holds labels"):
        write_sheet("a.xlsx", PASSAGES)


@pytest.mark.parametrize("text", ["a" * 40_000, "\U0001f600" * 20_000], ids=["letters", "emoji"])
def test_a_long_passage_is_refused(text, tmp_path):
    with pytest.raises(pe.InputError, match=f"{IDS[0]} has {len(text):,} characters"):
        write_sheet("a.xlsx", PASSAGES.assign(passage=text))
    assert not list(tmp_path.iterdir())


def test_a_written_sheet_is_read_back():
    write_sheet("anna.xlsx", PASSAGES)
    with pytest.raises(pe.InputError, match="no label in anna.xlsx"):
        read_labels("anna.xlsx")
    book = openpyxl.load_workbook("anna.xlsx")
    book.active["D3"], book.active["E4"] = 4, "unsure"
    book.save("anna.xlsx")
    labels = read_labels("anna.xlsx")
    assert labels.table.to_numpy().tolist() == [[IDS[1], "anna", 4.0, "row 3 of anna.xlsx"]]
    assert labels.unlabelled["where"].tolist() == [f"row {x} of anna.xlsx" for x in (2, 4, 5)]
    assert labels.scale is None


def test_an_untidy_sheet(tmp_path):
    (tmp_path / "ben.csv").write_text(
        "Threat, round 1;;;\n\n Label ;Comments;ID;party\n2,5;3;K3FQ-7HD2XB ;Left\n;;;\n"
        f" 1 ;;k3fq \u2013 7hd2xa;Right\n;later;{IDS[2]};Left\n;the end;;\n",
        "utf-8",
    )
    labels = read_labels("ben.csv")
    assert labels.table[["id", "label", "where"]].to_numpy().tolist() == [
        [IDS[1], 2.5, "row 4 of ben.csv"],
        [IDS[0], 1.0, "row 6 of ben.csv"],
    ]
    assert labels.unlabelled.id.tolist() == [IDS[2]]


@pytest.mark.parametrize(
    ("headings", "coders"),
    [
        (["label", "Label 2"], ["a", "a 2"]),
        (["label", "label"], ["a", "a 2"]),
        (["label_anna", "Ben's label"], ["anna", "ben s"]),
        (["coder1", "Coder 2"], ["coder 1", "coder 2"]),
    ],
)
def test_coders_in_columns(headings, coders):
    table = sheet(x=[1, 2, 3, 4], y=[1, None, 3, 5], z=2, w=["1", "", "", "2"])
    table.set_axis(["id", *headings, "label_confidence", "coder1 notes"], axis=1).to_csv("a.csv")
    assert by_coder(read_labels("a.csv")) == {coders[0]: [1, 2, 3, 4], coders[1]: [1, 3, 5]}


def test_columns_that_may_or_may_not_be_coders_are_named():
    table = sheet(label="", Anna=[1, 2, 3, 4], Ben=[2, 2, 3, 4], Anmerkung="hm, schwer", mean=2)
    with pytest.warns(pe.PyembedWarning) as caught:
        assert list(by_coder(read_labels(table))) == ["anna", "ben"]
    assert "from 'Anna', 'Ben'" in str(caught[0].message)
    assert "Left out 'Anmerkung', 'mean'" in str(caught[1].message)
    with pytest.warns(pe.PyembedWarning, match="Left out 'Ben', 'final label'"):
        assert len(read_labels(sheet(label=1, Ben=2, **{"final label": 1})).table) == 4
    with pytest.raises(pe.InputError, match="'calm', 'angry'"):
        read_labels(sheet(Anna="calm", Ben="angry"))


def test_coders_in_files_worksheets_and_rows(tmp_path):
    anna, ben = sheet(label=[1, 2, 3, 4]), sheet(label=[1, 2, 2, None])
    expected = {"anna": [1, 2, 3, 4], "ben": [1, 2, 2]}
    (tmp_path / "back").mkdir()
    anna.to_excel("back/anna.xlsx", index=False)
    ben.to_csv("back/ben.csv", index=False)
    (tmp_path / "back/~$anna.xlsx").write_text("lock")
    long = pd.concat(
        [anna.assign(Coder=["Anna", "anna ", "ANNA", "Anna"]), ben.assign(Coder="Ben")]
    )
    named = {"anna": [anna[:2], anna[2:]], "ben": ben.set_index("id")}
    for sheets in ("back", ["back/anna.xlsx", tmp_path / "back/ben.csv"], long, named):
        labels = read_labels(sheets)
        assert by_coder(labels) == expected
        assert labels.unlabelled.empty
    with pd.ExcelWriter("all.xlsx") as book:
        for name, table in {"Read me": pd.DataFrame(["Rate"]), "anna": anna, "ben": ben}.items():
            table.to_excel(book, sheet_name=name, index=False)
    with pytest.warns(pe.PyembedWarning, match="no column id: 'Read me'"):
        labels = read_labels("all.xlsx")
    assert by_coder(labels) == {f"all {name}": own for name, own in expected.items()}
    assert labels.table["where"].iloc[-1] == "row 4 of all.xlsx/ben"


def test_files_of_one_name_in_two_folders_are_two_coders(tmp_path):
    for number, name in enumerate(["anna", "ben"]):
        (tmp_path / name).mkdir()
        sheet(**{"Label (threat, 0-1)": number}).to_csv(f"{name}/sheet.csv", index=False)
    assert list(by_coder(read_labels(["anna", "ben"])).values()) == [[0] * 4, [1] * 4]


def test_a_copy_or_a_second_batch_makes_no_agreement():
    table = sheet(label=[1, 2, 3, 4])
    table.to_csv("a.csv", index=False)
    with pytest.warns(pe.PyembedWarning, match="read once"):
        assert len(read_labels(["a.csv", "./a.csv"]).table) == 4
    with pytest.raises(pe.InputError, match="Both 'anna' and 'ben'"):
        read_labels({"anna": "a.csv", "ben": "a.csv"})
    shutil.copy("a.csv", "a (1).csv")
    with pytest.raises(pe.InputError, match="looks like a copy"):
        read_labels(".")
    assert len(read_labels({"anna": "a.csv", "ben": "a (1).csv"}).table) == 8
    assert read_labels([table[:2], table[2:]]).table.id.is_unique
    many = pd.DataFrame({"id": range(30), "label": [1, 2, 3] * 10})
    with pytest.warns(pe.PyembedWarning, match="agree on all their 25"):
        read_labels([many, many[:25]])


@pytest.mark.parametrize(
    ("typed", "scale", "numbers", "understood"),
    [
        (["Yes ", "no", "NO", "1"], None, [1, 0, 0, 1], {"no": 0, "yes": 1}),
        ([True, False, True, True], None, [1, 0, 1, 1], {"false": 0, "true": 1}),
        ([-1, 1, 1, -1], None, [-1, 1, 1, -1], None),
        ([0, 50, 99, 90], None, [0, 50, 99, 90], None),
        ([1, 2, 3, 9], (1, 9), [1, 2, 3, 9], None),
        (["1", "2.0", "4", "4"], np.array([1, 2, 4]), [1, 2, 4, 4], None),
        (["-", "+", "0", "-"], ["-", 0, "+"], [1, 3, 2, 1], {"-": 1, "0": 2, "+": 3}),
        (["Calm", "angry"] * 2, ["calm", "Angry"], [0, 1, 0, 1], {"calm": 0, "angry": 1}),
        (
            ["far  left", "right"] * 2,
            {"Far left": -2, "right": 1},
            [-2, 1] * 2,
            {"far left": -2, "right": 1},
        ),
    ],
)
def test_scales(typed, scale, numbers, understood):
    labels = read_labels(sheet(label=typed), scale)
    assert labels.table.label.tolist() == numbers
    assert labels.scale == understood


def test_marks_of_no_answer_are_reported():
    with pytest.warns(pe.PyembedWarning, match=r"'NA', '\?', '-' for no label, in 3 cells.*row 2"):
        assert read_labels(sheet(label=[2, "NA", "?", "-"])).unlabelled.id.tolist() == IDS[1:]
    with pytest.warns(pe.PyembedWarning, match="'99' for no label"):
        labels = read_labels(sheet(label=[1, 2, 99, 1]), {1: 1, 2: 2, 99: None})
    assert labels.table.label.tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("table", "scale", "message"),
    [
        *(
            (sheet(label=[1, 5, x, 3]), None, f"{x} in row 4 of a.csv looks")
            for x in (99, -9, 9, -1, 44)
        ),
        (sheet(label=[1, 5, 6, 3]), (1, 5), "'6' in row 4 of a.csv is outside the scale, 1 to 5"),
        (sheet(label=["low", "hihg"] * 2), ["low", "high"], "'hihg' in row 3 of a.csv"),
        (sheet(label=["Low", "high", "low", 1]), None, "row 2 of a.csv.*'low', 'high'.*`scale`"),
        (sheet(label=[1, "1,000", "inf", 2]), None, "'1,000', 'inf'"),
        (sheet(label=["yes", 1, 2, 3]), None, "mix 'yes' with numbers, such as 2 in row 4"),
        (sheet(label=1).assign(id=[*IDS[:3], IDS[0]]), None, "row 2 of a.csv, and again in row 5"),
        (sheet(label=1).assign(id=[*IDS[:3], ""]), None, "no id in row 5 of a.csv"),
        (sheet(label=1, coder=["a", "b", "", "a"]), None, "no coder in row 4 of a.csv"),
        (sheet(label=1).rename(columns={"id": "key"}), None, "needs one of the columns 'id'"),
        *(
            (sheet(label=1), x, "`scale` must")
            for x in (5, "1-5", (5, 1), ["a", "A"], {"a": "b", 1: 1})
        ),
    ],
)
def test_errors_name_the_place(table, scale, message):
    table.to_csv("a.csv", index=False)
    with pytest.raises(pe.InputError, match=message):
        read_labels("a.csv", scale)


def test_one_coder_s_batches_may_not_overlap():
    with pytest.raises(pe.InputError, match="row 2 of data frame 1, and again in row 1 of data"):
        read_labels({"anna": [sheet(label=1)[:2], sheet(label=2)[1:]]})
