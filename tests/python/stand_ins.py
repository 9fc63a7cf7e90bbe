"""Archives laid out like those that the vignettes download, made from local data."""

import gzip
import lzma
import re
import shutil
import zipfile
from itertools import product
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
from support import CASES, DATA, ROOT

import pyembed as pe

COLUMNS = {
    "id": "filename",
    "author": "author-name",
    "title": "title",
    "author_gender": "author-gender",
    "year": "reference-year",
}
WORDS = """she her he him man woman king queen nurse pilot doctor teacher soldier clerk judge work
wages labor mother father son broadcast immigration new york city civil rights was a the tiger cat
math algebra poetry art
"""
NOVEL_WORDS = "governess girl lady boy gentleman home family children business office money"


def write_eltec(path, novels, bodies):
    with zipfile.ZipFile(path, "w") as archive:
        about = novels[list(COLUMNS)].rename(columns=COLUMNS).assign(language="eng")
        lines = ("\t".join(map(str, row)) + "\n" for row in [about.columns, *about.values])
        archive.writestr("ELTeC-eng-0/ELTeC-eng_metadata.tsv", "".join(lines))
        for name, body in zip(novels.id, bodies, strict=True):
            archive.writestr(
                f"ELTeC-eng-0/level1/{name}.xml",
                '<?xml version="1.0" encoding="UTF-8"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0">'
                "<teiHeader><fileDesc><p>Header</p></fileDesc></teiHeader><text>"
                f"<front><p>Title page</p></front><body>{body}</body><back><p>Notes</p></back>"
                "</text></TEI>",
            )


def write_novels(folder, novels):
    lines = (text.split("\n") for text in novels.text)
    bodies = ("".join(f"<p>{escape(x)}</p>" for x in own) for own in lines)
    write_eltec(folder / "ELTeC-eng.zip", novels, bodies)


def write_glove(folder, content):
    with zipfile.ZipFile(folder / "glove.840B.300d.zip", "w") as archive:
        archive.writestr("glove.840B.300d.txt", content)


def fill_cache(folder):
    """From the reference data."""
    shutil.copytree(DATA / "garg", folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    folder.chmod(0o755)
    write_novels(folder, pd.read_parquet(DATA / "eltec_eng.parquet"))
    vectors = lzma.decompress((DATA / "vectors" / "glove840b_weat.txt.xz").read_bytes())
    write_glove(folder, vectors.partition(b"\n")[2])


def make_up_cache(folder):
    """From pyembed's own lists and random numbers, so that any clone can run the examples."""
    random, words = np.random.default_rng(0), ["the", "was", "a", "lady", "gentleman"]
    words += ["friend", "cousin", "stranger", "companion", "servant"]
    lists = {"female": "female_pairs", "male": "male_pairs", "occupations": "occupations1950"}
    for name, file in lists.items():
        (folder / f"{file}.txt").write_text("\n".join(pe.load_words(name)))
        words += pe.load_words(name)
    cells = product(range(1850, 2020, 10), pe.load_words("occupations"))
    census = pd.DataFrame(cells, columns=["Census year", "Occupation"])
    census = census.assign(Female=random.random(len(census)), Male=lambda x: 1 - x.Female)
    census.to_csv(folder / "occupation_percentages_gender_occ1950.csv", index=False)
    novels = pd.DataFrame({"year": range(1840, 1920), "author": range(80), "title": "T"})
    texts = [" ".join(random.choice(words, 200)) for _ in novels.year]
    ids = [f"ENG{year}" for year in novels.year]
    write_novels(folder, novels.assign(id=ids, text=texts, author_gender=["F", "M"] * 40))
    words = re.findall(r'"(\w+)"', (ROOT / "vignettes" / "pretrained_bias.py").read_text())
    words += [x for test in range(1, 11) for own in pe.load_weat(test).values() for x in own]
    rows = (" ".join([x, *map(str, random.normal(size=20))]) for x in dict.fromkeys(words))
    write_glove(folder, "\n".join(rows) + "\n")
    write_published(folder)
    reviews = {"x": random.integers(1, 20, (4, 5)), "y": np.arange(4) % 2}
    parts = {f"{part}_{name}": reviews[part] for part, name in product("xy", ("train", "test"))}
    np.savez(folder / "imdb.npz", **parts)
    (folder / "imdb_word_index.json").write_text('{"the": 1}')


def make_up_sitting(folder):
    """Random speeches of the Spanish words that a vignette asks about."""
    words = re.findall(r'"(\w+)"', (ROOT / "vignettes" / "other_languages.py").read_text())
    speeches = (" ".join(x) for x in np.random.default_rng(0).choice(words, (20, 50)))
    (folder / "ParlaMint-ES.TEI").mkdir()
    (folder / "ParlaMint-ES.TEI" / "sitting.xml").write_text(
        '<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="ParlaMint-ES_1"><teiHeader><settingDesc>'
        '<setting><date when="2019-02-20"/></setting></settingDesc></teiHeader><text><body>'
        + "".join(f"<u><seg>{speech}.</seg></u>" for speech in speeches)
        + "</body></text></TEI>"
    )


def make_up_files(folder):
    """The files that the manual's examples name."""
    random = np.random.default_rng(0)
    words = [*WORDS.split(), *(f"w{number}" for number in range(100))]
    parties = ["left", "left", "right", "right"] * 10
    table = pd.DataFrame({"year": [1941, 1961] * 20, "party": parties})
    table = table.assign(text=[" ".join(random.choice(words, 250)) for _ in range(40)])
    table = table.assign(speaker=range(40), author=range(40))
    table.to_csv(folder / "speeches.csv", index=False)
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
    (folder / "debates.xml").write_text(
        '<all><speech date="1950-03-31"><content>She flies.</content></speech></all>'
    )
    texts = [" ".join(random.choice(words + NOVEL_WORDS.split(), 250)) for _ in range(40)]
    novels = table.assign(text=texts, year=table.year - 70, author_gender=list("FFMM") * 10)
    novels.to_csv(folder / "novels.csv", index=False)
    rated = pd.DataFrame({"word": words, "VAL_M": random.normal(size=len(words))})
    rated.to_csv(folder / "glasgow.csv", index=False)
    (folder / "5grams").mkdir()
    with gzip.open(folder / "5grams" / "5-00000-of-00001.gz", "wt") as file:
        for _ in range(2000):
            years = np.sort(random.choice(np.arange(1895, 1920), 4, replace=False))
            print(
                " ".join(random.choice(words, 5)), *(f"{x},3,1" for x in years), sep="\t", file=file
            )


def write_published(folder):
    """Small copies of two sets of published vectors."""
    with zipfile.ZipFile(folder / "glove.6B.zip", "w") as archive:
        archive.write(CASES / "measures.txt", "glove.6B.100d.txt")
    with zipfile.ZipFile(folder / "coha-word_sgns.zip", "w") as archive:
        for file in (CASES / "histwords").iterdir():
            archive.write(file, f"sgns/{file.name}")


def write_transcripts(folder, transcripts):
    """As in the repository wragge/pm-transcripts, with a file for each."""
    (folder := folder / "pm-transcripts" / "transcripts").mkdir(parents=True)
    for row in transcripts.fillna("").itertuples():
        fields = {
            "transcript-id": str(row.id),
            "prime-minister": row.speaker,
            "release-date": f"{row.date:%d/%m/%Y}",
            "release-type": row.genre,
            "content": row.text,
        }
        elements = "".join(f"<{name}>{escape(x)}</{name}>" for name, x in fields.items())
        (folder / f"transcript-{row.id}.xml").write_text(
            f"<transcripts><transcript>{elements}</transcript></transcripts>", "utf-8"
        )


def make_up_texts(chapter, n_texts, n_tokens):
    """Random texts of the words that a vignette asks about."""
    code = (ROOT / "vignettes" / f"{chapter}.py").read_text()
    words = [*re.findall(r'["|]([a-z]+)(?=["|])', code), "good", "bad", "danger", "safety"]
    return [" ".join(x) for x in np.random.default_rng(0).choice(words, (n_texts, n_tokens))]


def make_up_transcripts(folder):
    dates, numbers = pd.date_range("1998-01-13", "2014-01-13", 120), np.arange(120)
    about = {"id": numbers, "date": dates, "speaker": [f"PM {x // 24}" for x in numbers]}
    texts = {"genre": ["Speech", "Interview"] * 60, "text": make_up_texts("who_and_when", 120, 150)}
    write_transcripts(folder, pd.DataFrame(about | texts))


def make_up_manifestos(folder):
    about = {"party": ["Con", "Lab", "LD"] * 240, "year": [1987, 1997] * 360}
    ratings = np.random.default_rng(0).integers(-2, 3, 720)
    crowd = {"crowd_econsocial_label": "Economic", "crowd_econsocial_mean": ratings}
    table = pd.DataFrame({"text": make_up_texts("checking_a_score", 720, 8)} | about | crowd)
    table.to_csv(folder / "manifestos.csv", index=False)


# What a vignette reads from the folder that it runs in.
MADE_UP_FILES = {
    "other_languages": make_up_sitting,
    "who_and_when": make_up_transcripts,
    "checking_a_score": make_up_manifestos,
}
