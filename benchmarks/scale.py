"""Time and memory of a default study of generated text in ten periods, from a store.

python benchmarks/scale.py FOLDER [MILLIONS OF TOKENS]

The store, by default of a billion tokens, is made in FOLDER unless it is there. It takes 8 bytes a
token, and twice as much while it is made. The memory is that which no file backs, on Linux.
"""

from __future__ import annotations

import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

import pyembed as pe

N_WORDS, N_TOPICS, N_SPEAKERS = 2_000_000, 64, 2000
FUNCTION_WORDS, TOPICAL_SHARE, PASSAGE = 200, 0.5, 50
MEAN_LENGTH = 20  # of a document, in passages
CHUNK, POOL = 2**14, 2**26  # passages; tokens to draw from
# By their ranks, which are about those that such words have in English.
WOMEN, MEN = (
    [f"w{x}" for x in ranks]
    for ranks in (
        [31, 35, 250, 300, 420, 700, 900, 1300, 1700, 2500, 3100, 5200],
        [10, 17, 45, 90, 170, 260, 400, 520, 1100, 1900, 2900, 4100],
    )
)
TARGETS, OTHERS = (
    [f"w{x}" for x in np.geomspace(first, 25_000, 100).astype(int)] for first in (1000, 1010)
)


def write_store(folder: Path, n_tokens: int) -> None:
    """Words follow Zipf's law, more steeply among the rare ones, as they do in real text.

    Each passage has a topic, to which half of its rarer words belong. So words have neighbours to
    be learned from.
    """
    random, ranks = np.random.default_rng(1), np.arange(N_WORDS)
    bounds = np.cumsum(1 / (ranks + 1.5) / (1 + ranks / 12_000) ** 0.9)
    pool = np.searchsorted(bounds, np.arange(POOL) * (bounds[-1] / POOL)).astype(np.int32)
    n_passages = n_tokens // PASSAGE
    ends = np.cumsum(random.geometric(1 / MEAN_LENGTH, n_passages))
    offsets = PASSAGE * np.concatenate([[0], ends[ends < n_passages], [n_passages]])
    years = 1900 + offsets[:-1] * 100 // offsets[-1]
    with tempfile.TemporaryFile(dir=folder.parent) as file:
        for first in range(0, n_passages, CHUNK):
            shape = min(CHUNK, n_passages - first), PASSAGE
            ids = pool[random.integers(len(pool), size=shape, dtype=np.int32)]
            topics = random.integers(N_TOPICS, size=(len(ids), 1), dtype=np.int32)
            is_topical = (ids >= FUNCTION_WORDS + N_TOPICS) & (
                random.random(shape, np.float32) < TOPICAL_SHARE
            )
            ids = np.where(is_topical, ids - ids % N_TOPICS + topics, ids).ravel()
            file.write(ids.data)
        variables = {
            "speaker": random.integers(N_SPEAKERS, size=len(years)).astype(str),
            "genre": random.choice(["speech", "interview", "letter"], len(years)),
        }
        words, ids = tuple(f"w{x}" for x in ranks), np.memmap(file, np.int32, "r")
        pe.Corpus(words, ids, offsets, years, pd.DataFrame(variables)).save(folder)


def private_memory() -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("RssAnon"))


@contextmanager
def measured(label: str) -> Iterator[None]:
    peak, is_done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not is_done.wait(0.05):
            peak = max(peak, private_memory())

    threading.Thread(target=watch, daemon=True).start()
    start, of_processor = time.perf_counter(), time.process_time()
    yield
    is_done.set()
    seconds, of_processor = time.perf_counter() - start, time.process_time() - of_processor
    print(
        f"{label}: {seconds:.1f} s, {of_processor:.1f} s of processor, {peak / 1e9:.2f} GB",
        flush=True,
    )


def main(place: str, millions: str = "1000") -> None:
    if not (folder := Path(place)).exists():
        with measured("Generating and storing"):
            write_store(folder, int(millions) * 10**6)
    # Kernels are compiled on first use, which is not what is measured.
    tiny = {"year": [1900, 1950] * 20, "text": ["she flies and he cooks a meal"] * 40}
    warnings.simplefilter("ignore", pe.PyembedWarning)
    pe.bias_over_time(tiny, "flies", "she", "he", 50, sample=0, progress=False)
    with measured("The whole study"):
        with measured("  Opening and training"):
            corpus = pe.read_corpus(folder)
            study = pe.train_study(corpus, periods=10, progress=False)
        with measured("  The first trend"):
            trend = pe.bias_over_time(study, TARGETS, WOMEN, MEN, progress=False)
    with measured("Another list"):
        pe.bias_over_time(study, OTHERS, WOMEN, MEN, progress=False)
    with measured("Other periods"):
        pe.bias_over_time(study, TARGETS, WOMEN, MEN, periods=25, progress=False)
    print(corpus, trend.change.to_string(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
