"""Time and private memory on a text, and on ten times as much.

python benchmarks/scale.py TEXT FOLDER [JOB ...]

TEXT has one document a line, in lower case. FOLDER needs about 100 times its size. Each job runs in
a process of its own, on Linux. The jobs are store, skipgram, glove, study and workers.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import pyembed as pe

COPIES = 10
LISTS = ["engineer", "teacher", "nurse", "soldier"], ["she", "her"], ["he", "his"]
STUDY = {"periods": 25, "epochs": 1, "replicates": 2, "checks": False, "progress": False}
STUDY["fit"] = "separate"


def write_tables(text: Path, folder: Path) -> None:
    """Exact copies would add no word and no pair of words, and so be far too easy.

    In each further copy, words trade places with others of about their frequency, and the rarer a
    word, the likelier it is to be replaced by a new one.
    """
    corpus, random = pe.read_corpus(text), np.random.default_rng(1)
    counts = np.bincount(corpus.ids)
    by_rank = np.argsort(-counts, kind="stable")
    words, ranks = np.array(corpus.words, object), np.arange(len(counts))
    with open(folder / f"{COPIES}.csv", "w") as table:
        table.write("year,text\n")
        for copy in range(COPIES):
            own = words.copy()
            if copy:
                own[by_rank] = words[
                    by_rank[np.argsort(ranks * random.uniform(0.9, 1.1, len(own)))]
                ]
                own[random.random(len(own)) < 0.9 / (1 + counts)] += f"q{copy}"
            for row, ids in enumerate(np.split(corpus.ids, corpus.offsets[1:-1])):
                table.write(f"{1900 + row // 100 % 100},{' '.join(own[ids])}\n")
            if not copy:
                table.flush()
                shutil.copy(table.name, folder / "1.csv")


def work(job: str, folder: Path, size: str, workers: int) -> float:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:workers])
    store = folder / f"{size}.store"
    if job == "store":
        shutil.rmtree(store, ignore_errors=True)
    tiny = pe.as_corpus(["she her he his nurse"] * 50)
    pe.train_word2vec(tiny, sample=0), pe.train_glove(tiny)  # loads the kernels
    start = time.perf_counter()
    if job == "store":
        pe.read_corpus(folder / f"{size}.csv", store=store, threads=workers, progress=False)
    elif job == "skipgram":
        pe.train_word2vec(pe.read_corpus(store), epochs=2, progress=False)
    elif job == "glove":
        pe.train_glove(pe.read_corpus(store), threads=workers, progress=False)
    else:
        pe.bias_over_time(pe.read_corpus(store), *LISTS, workers=workers, **STUDY)
    return time.perf_counter() - start


def measured(job: str, folder: Path, size: int, workers: int) -> tuple[float, float]:
    """Return the seconds, and the peak of the memory that no file backs, in MB."""
    command = [sys.executable, __file__, "--child", job, str(folder), str(size), str(workers)]
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        while child.poll() is None:
            for line in Path(f"/proc/{child.pid}/status").read_text().splitlines():
                peak = max(peak, int(line.split()[1]) if line.startswith("RssAnon") else 0)
            time.sleep(0.02)
        return float(child.communicate()[0]), peak * 1024 / 1e6


def main(text: str, place: str, *jobs: str) -> None:
    folder = Path(place)
    if not (folder / "1.csv").exists():
        write_tables(Path(text), folder)
    for job in jobs or ("store", "skipgram", "glove", "study", "workers"):
        if job == "workers":
            for each in ("store", "study"):
                one, two = (measured(each, folder, 1, workers)[0] for workers in (1, 2))
                print(f"{each}: {one:.1f} s, and {two:.1f} s on two workers: {one / two:.2f}")
            continue
        workers = 2 if job in ("store", "study") else 1
        small, large = (measured(job, folder, size, workers) for size in (1, COPIES))
        print(
            f"{job}: {small[0]:.1f} s and {small[1]:.0f} MB, then {large[0]:.1f} s and "
            f"{large[1]:.0f} MB: {large[0] / COPIES / small[0]:.2f} times as long a token",
            flush=True,
        )
    for size in (1, COPIES):
        corpus = pe.read_corpus(folder / f"{size}.store")
        print(corpus, f"{len(pe.count_words(corpus, min_count=5)):,} seen 5 times")


if __name__ == "__main__":
    if sys.argv[1] == "--child":
        print(work(sys.argv[2], Path(sys.argv[3]), sys.argv[4], int(sys.argv[5])))
    else:
        main(*sys.argv[1:])
