"""A real study, timed beside the same fits in gensim.

python benchmarks/novels.py NOVELS FOLDER [--peer-fits 4] [--workers 2]

NOVELS is a table of ELTeC's English novels, with columns year and text. The trend and its report
are written to FOLDER. gensim is slow, so by default it makes 4 of the fits, which all have the
same budget, and its time is scaled up.
"""

from __future__ import annotations

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

import pyembed as pe

PERIODS = [(1840, 1859), (1860, 1879), (1880, 1899), (1900, 1920)]
SHARED = {"window": 5, "min_count": 10, "sample": 1e-4, "negative": 5}
DIM, REPLICATES, LINE = 50, 20, 1000


def write_resample(corpus: pe.Corpus, number: int, budget: int, folder: Path) -> tuple[Path, Path]:
    """Write a resample once, for its vocabulary, and in shuffled passes that make up the budget."""
    random, (first, last) = np.random.default_rng(number), PERIODS[number % len(PERIODS)]
    documents = np.flatnonzero((corpus.years >= first) & (corpus.years <= last))
    texts = map(corpus.tokens, random.choice(documents, len(documents)))
    lines = [" ".join(x[at : at + LINE]) + "\n" for x in texts for at in range(0, len(x), LINE)]
    order = np.concatenate([random.permutation(len(lines)) for _ in range(25)])
    ends = np.cumsum(np.array([line.count(" ") + 1 for line in lines])[order])
    files = folder / f"{number}.once", folder / f"{number}.passes"
    files[0].write_text("".join(lines))
    files[1].write_text("".join(lines[at] for at in order[ends <= budget]))
    return files


def gensim_fit(files: tuple[Path, Path], budget: int) -> None:
    model = Word2Vec(vector_size=DIM, sg=1, workers=1, **SHARED)
    model.build_vocab(corpus_file=str(files[0]))
    model.train(corpus_file=str(files[1]), total_words=budget, epochs=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer-fits", type=int, default=4)
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    corpus, workers = pe.read_corpus(arguments.novels), arguments.workers
    occupations, *groups = (pe.load_words(f"garg-{x}") for x in ("occupations", "female", "male"))
    lists = {"Occupations": occupations}
    options = {"replicates": REPLICATES, "workers": workers}
    start = time.perf_counter()
    study = pe.train_study(corpus, PERIODS, dim=DIM, **options, **SHARED)
    trained = time.perf_counter()
    trend = pe.bias_over_time(study, lists, *groups)
    ours, budget = time.perf_counter() - start, int(trend.periods.budget.max())
    print(
        f"Scoring took {(ours - (trained - start)) / (trained - start):.1%} of the training time."
    )
    trend.save(arguments.folder / "novels.trend")
    trend.report(
        arguments.folder / "novels.html", reference="census-female", groups=("women", "men")
    )
    print(trend, trend.check().to_string(), trend.compare("census-female"), sep="\n\n")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(workers) as pool:
        files = [
            write_resample(corpus, n, budget, Path(folder)) for n in range(arguments.peer_fits)
        ]
        start = time.perf_counter()
        list(pool.map(partial(gensim_fit, budget=budget), files))
        each = (time.perf_counter() - start) / arguments.peer_fits
    n_fits = len(study._fits)
    theirs = each * n_fits
    print(
        f"\n{n_fits} fits: gensim {theirs:.0f} s, pyembed {ours:.0f} s, {theirs / ours:.1f} times"
    )


if __name__ == "__main__":
    main()
