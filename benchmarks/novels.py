"""Whole studies on one core: the shared fit beside separate fits and gensim, and later questions.

python benchmarks/novels.py DATA [--only shared separate gensim questions]

DATA is the folder of the reference data. Each study starts from the file of ELTeC's English novels
and ends with a table. gensim trains one model a period, with no interval and no check.
"""

from __future__ import annotations

import argparse
import resource
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import pyembed as pe

PERIODS = [(1840, 1859), (1860, 1879), (1880, 1899), (1900, 1920)]
LISTS = "occupations1950", "female_pairs", "male_pairs"
LINE = 1000  # gensim cuts a longer document at 10,000 tokens


def gargs_lists(data: Path) -> list[list[str]]:
    return [(data / "garg" / f"{name}.txt").read_text().split() for name in LISTS]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def study(data: Path, fit: str) -> pd.DataFrame:
    corpus = pe.read_corpus(data / "eltec_eng.parquet", threads=1)
    return pe.bias_over_time(corpus, *gargs_lists(data), PERIODS, fit=fit, workers=1).change


def gensim(data: Path) -> list[float]:
    """With pyembed's default settings, which are gensim's too."""
    from gensim.models import Word2Vec
    from gensim.utils import simple_preprocess

    novels, levels = pd.read_parquet(data / "eltec_eng.parquet"), []
    for first, last in PERIODS:
        texts = map(simple_preprocess, novels.text[novels.year.between(first, last)])
        lines = [x[at : at + LINE] for x in texts for at in range(0, len(x), LINE)]
        vectors = Word2Vec(lines, sg=1, workers=1).wv
        targets, *groups = (
            np.array([vectors.get_vector(x, norm=True) for x in words if x in vectors])
            for words in gargs_lists(data)
        )
        to_a, to_b = (np.linalg.norm(targets - x.mean(axis=0), axis=1) for x in groups)
        levels.append(float((to_b - to_a).mean()))
    return levels


def questions(data: Path) -> str:
    """Run it alone, since the peak memory is that of the process."""
    corpus = pe.read_corpus(data / "pm_transcripts.parquet", threads=1, keep_text=False)
    trained, training = timed(partial(pe.train_study, corpus, 10, workers=1))
    pe.bias_over_time(trained, ["economy", "jobs"], "she", "he")
    ask = partial(pe.bias_over_time, trained, *gargs_lists(data))
    seconds = {"a new list": timed(ask)[1], "new periods": timed(partial(ask, 20))[1]}
    shares = [f"{name} {x:.1f} s ({x / training:.1%})" for name, x in seconds.items()]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"training {training:.0f} s, {', '.join(shares)}, at most {peak:.2f} GB"


WORKS = {fit: partial(study, fit=fit) for fit in ("shared", "separate")}
WORKS |= {"gensim": gensim, "questions": questions}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=WORKS, default=list(WORKS)[:3])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", pe.PyembedWarning)
    with threadpool_limits(1):
        for name in arguments.only:
            started = time.process_time()
            found, seconds = timed(partial(WORKS[name], arguments.data))
            busy = time.process_time() - started
            print(f"{name}: {seconds:.1f} s ({busy:.1f} s of the processor)\n{found}", flush=True)


if __name__ == "__main__":
    main()
