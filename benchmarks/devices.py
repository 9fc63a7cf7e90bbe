"""A GPU's speed beside that of all the processor's cores, and the quality of what it trains.

python benchmarks/devices.py NOVELS TEXT [--device cuda] [--only study shared ...] [--profile]

NOVELS is a table of ELTeC's English novels, and TEXT has one document a line. `--share 0.01` cuts
the tokens that are trained, to try the command.
"""

from __future__ import annotations

import argparse
import os
import time
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import torch

import pyembed as pe

PERIODS = [(1840, 1859), (1860, 1879), (1880, 1899), (1900, 1920)]
NOVELS = {"interval": "seeds", "min_count": 10, "sample": 1e-4, "progress": False}
LISTS = "occupations", "female", "male"
A_FIT = 16_000_000  # tokens
WARM_UP = 0.01  # of the work

read = cache(partial(pe.read_corpus, progress=False))


def study(given: argparse.Namespace, device: str, share: float) -> int:
    """Separate fits, from the call to the table. Like the next three, it returns its tokens."""
    budget = round(share * A_FIT)
    trained = pe.train_study(
        read(given.novels), PERIODS, dim=50, budget=budget, device=device, **NOVELS
    )
    pe.bias_over_time(trained, *map(pe.load_words, LISTS))
    return budget * trained.fits.n_fits


def shared(given: argparse.Namespace, device: str, share: float) -> int:
    corpus, epochs = read(given.novels), max(round(5 * share), 1)
    trained = pe.train_study(corpus, PERIODS, epochs=epochs, device=device, checks=False)
    pe.bias_over_time(trained, *map(pe.load_words, LISTS))
    return epochs * corpus.n_tokens * trained.fits.n_fits


def many(given: argparse.Namespace, device: str, share: float) -> int:
    budget, options = round(share * A_FIT), {"replicates": 31, "checks": False, **NOVELS}
    trained = pe.train_study(read(given.novels), PERIODS, budget=budget, device=device, **options)
    return budget * trained.fits.n_fits


def one(given: argparse.Namespace, device: str, share: float) -> int:
    corpus, epochs = read(given.text), max(round(5 * share), 1)
    threads = os.cpu_count() if device == "cpu" else 1
    pe.train_word2vec(corpus, epochs=epochs, threads=threads, device=device, progress=False)
    return epochs * corpus.n_tokens


def timed(work: Callable[[str, float], int], device: str, share: float) -> tuple[float, float]:
    work(device, WARM_UP * share)  # compiles
    started = time.perf_counter()
    n_tokens = work(device, share)
    seconds = time.perf_counter() - started
    return seconds, n_tokens / seconds / 1e6


def quality(corpus: pe.Corpus, model: str, device: str) -> str:
    """With the settings and the measures of run.py."""
    options = {"dim": 100, "window": 5, "device": device, "progress": False}
    if model == "glove":
        trained = pe.train_glove(corpus, epochs=10, **options)
    else:
        trained = pe.train_word2vec(corpus, model, epochs=5, **options)
    analogies = pe.evaluate_analogies(trained, limit=30_000, progress=False)
    scores = *pe.evaluate_similarity(trained).spearman, analogies.accuracy.iloc[-1]
    return " / ".join(f"{x:.3f}" for x in scores)


def main() -> None:
    works = {x.__name__: x for x in (study, shared, many, one)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--only", nargs="+", choices=[*works, "quality"], default=list(works))
    parser.add_argument("--models", nargs="+", default=["skipgram", "cbow", "glove"])
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--profile", action="store_true")
    given = parser.parse_args()
    warnings.simplefilter("ignore", pe.PyembedWarning)
    name = torch.cuda.get_device_name() if given.device == "cuda" else given.device
    if chosen := {x: partial(work, given) for x, work in works.items() if x in given.only}:
        print(f"| Work | {name}, s | M tokens a second | {os.cpu_count()} cores, s | Ratio |")
        print("|---" * 5 + "|")
    for title, work in chosen.items():
        (there, rate), (here, _) = (timed(work, x, given.share) for x in (given.device, "cpu"))
        print(
            f"| {title} | {there:.1f} | {rate:.1f} | {here:.1f} | {here / there:.2f} |", flush=True
        )
    for work in chosen.values() if given.profile else ():
        with torch.profiler.profile() as profile:
            work(given.device, WARM_UP * given.share)
        order = "self_device_time_total" if given.device == "cuda" else "self_cpu_time_total"
        print(profile.key_averages().table(sort_by=order, row_limit=12))
    for model in given.models if "quality" in given.only else ():
        print(f"{model} on {name}: {quality(read(given.text), model, given.device)}", flush=True)


if __name__ == "__main__":
    main()
