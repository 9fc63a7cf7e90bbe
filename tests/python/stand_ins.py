"""Archives laid out like those that the vignettes download, made from local data."""

import lzma
import shutil
import zipfile
from xml.sax.saxutils import escape

import pandas as pd
from support import DATA

NEEDED = "eltec_eng.parquet", "garg", "vectors"
COLUMNS = {
    "id": "filename",
    "author": "author-name",
    "title": "title",
    "author_gender": "author-gender",
    "year": "reference-year",
}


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


def fill_cache(folder, small=False):
    """`small` keeps of each novel only some paragraphs that name an occupation."""
    shutil.copytree(DATA / "garg", folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    folder.chmod(0o755)
    novels = pd.read_parquet(DATA / "eltec_eng.parquet")
    jobs = set((DATA / "garg" / "occupations1950.txt").read_text().split())
    paragraphs = [text.split("\n") for text in novels.text]
    if small:
        paragraphs = [
            [x for x in own if jobs.intersection(x.split())][:15] or own[:9] for own in paragraphs
        ]
    bodies = ("".join(f"<p>{escape(x)}</p>" for x in own) for own in paragraphs)
    write_eltec(folder / "ELTeC-eng.zip", novels, bodies)
    vectors = lzma.decompress((DATA / "vectors" / "glove840b_weat.txt.xz").read_bytes())
    with zipfile.ZipFile(folder / "glove.840B.300d.zip", "w") as archive:
        archive.writestr("glove.840B.300d.txt", vectors.partition(b"\n")[2])
