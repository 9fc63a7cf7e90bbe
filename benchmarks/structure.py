"""False changes under default arguments, where documents are not independent.

python benchmarks/structure.py NOVELS TEXT [--trials 200] [--models skipgram counts]

NOVELS is a table of ELTeC's English novels, and TEXT has a paragraph a line. Each trial deals whole
authors, or whole days, into two sets at random, so any difference between the sets is false.
"""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

import pyembed as pe

LISTS = {"home": ["house", "family", "children"], "work": ["work", "business", "money"]}
GROUPS = ["she", "her"], ["he", "his"]
CHAPTERS, CHAPTER_WORDS, REPRINTS, MISREAD = 10, 1000, 6, 0.01
DAYS, SPEECHES, SPEAKERS = 150, 40, 60


def designs(novels: Path, text: Path) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Yield a name, the documents, and the column of what is dealt."""
    random, rows = np.random.default_rng(0), []
    for novel in pd.read_parquet(novels).itertuples():
        words = novel.text.split()
        starts = np.linspace(0, len(words) - CHAPTER_WORDS, CHAPTERS).astype(int)
        rows += [(novel.author, " ".join(words[at : at + CHAPTER_WORDS])) for at in starts]
    yield "chapters", (chapters := pd.DataFrame(rows, columns=["author", "text"])), "author"

    def misread(chapter: str) -> str:
        return " ".join(x + "l" * (random.random() < MISREAD) for x in chapter.split())

    reprints = pd.concat([chapters] * REPRINTS, ignore_index=True)
    yield "reprints", reprints.assign(text=reprints.text.map(misread)), "author"
    with text.open() as file:
        lines = list(islice(file, 3 * DAYS * SPEECHES))
    # Paragraphs that follow each other are mostly of one article, and so share a topic.
    speeches = pd.DataFrame(
        {"text": [" ".join(lines[at : at + 3]) for at in range(0, len(lines), 3)]}
    )
    days = pd.Timestamp("2000-01-01") + pd.to_timedelta(speeches.index // SPEECHES, "D")
    speakers = random.integers(SPEAKERS, size=len(speeches)).astype(str)
    yield "days", speeches.assign(date=days, speaker=speakers), "date"
    scattered = speeches.assign(date=random.permutation(days), speaker=speakers)
    yield "independent", scattered, "date"


def row(documents: pd.DataFrame, dealt: str, model: str, trials: int) -> str:
    corpus = pe.as_corpus(documents if "date" in documents else documents.assign(year=2000))
    units, options = pd.factorize(documents[dealt])[0], {"checks": False, "progress": False}
    if model == "counts":
        source, options = corpus, options | {"model": model, "periods": 10}
    else:
        source, options = pe.train_study(corpus, 10, dim=16, workers=1, **options), {}
    found = {None: [], False: []}
    for trial in range(trials):
        sets = np.random.default_rng(trial).permutation(units.max() + 1)[units] % 2
        for cluster, tables in found.items():
            own = options | {"by": np.where(sets, "one", "other"), "cluster": cluster}
            trend = pe.bias_over_time(source, LISTS, *GROUPS, **own)
            tables.append(trend.estimate_contrast(by=("one", "other")))
    default, alone = (pd.concat(tables) for tables in found.values())
    false = [f"{(x.p_value < 0.05).mean():.1%}" for x in (default, alone)]
    width = (default.high - default.low).mean() / (alone.high - alone.low).mean()
    return f"{' | '.join(false)} | {width:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--models", nargs="+", default=["skipgram", "counts"])
    given = parser.parse_args()
    warnings.simplefilter("ignore", pe.PyembedWarning)
    print("| Documents | Model | False | False with cluster=False | Ratio of widths |")
    for name, documents, dealt in designs(given.novels, given.text):
        for model in given.models:
            print(
                f"| {name} | {model} | {row(documents, dealt, model, given.trials)} |", flush=True
            )


if __name__ == "__main__":
    main()
