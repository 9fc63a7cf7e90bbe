"""What is lost by training on a sample, or by having only counts of 5-grams.

python benchmarks/large.py DATA {sample,ngrams,google} [--cache FOLDER]

DATA is the folder of the reference data. sample compares smaller budgets with five full passes over
the prime ministers' transcripts. ngrams studies the novels beside the 5-grams of their words.
google counts those as Google does: within sentences, and with signs for words.
"""

from __future__ import annotations

import argparse
import re
import tempfile
import time
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from composition import dated
from novels import PERIODS, gargs_lists

import pyembed as pe

# Model-labelled.
LISTS = {
    "work": ["work", "business", "jobs", "workers", "employment"],
    "family": ["family", "children", "home", "parents", "families"],
    "war": ["war", "defence", "army", "military", "forces"],
    "learning": ["education", "school", "university", "science", "research"],
    "health": ["health", "hospital", "care", "doctors", "medical"],
    "power": ["leader", "power", "leadership", "authority", "president"],
}
TRAININGS = {
    "five passes": {"epochs": 5},
    "five passes, other seeds": {"epochs": 5, "seed": 2},
    "the default": {},
    "20 million": {"fit": "shared", "budget": 20_000_000},
    "10 million": {"fit": "shared", "budget": 10_000_000},
}
N_DEALS, N_DEALT = 3, 10
QUIET = {"checks": False, "progress": False}


def covered(study: pe.Study, groups: list[list[str]]) -> float:
    """The days are dealt into periods at random, so the whole corpus's value is the truth."""
    whole = pe.bias_over_time(study, LISTS, *groups, "all", **QUIET).table
    days, random, held = pd.factorize(study.fits.corpus.dates)[0], np.random.default_rng(0), []
    for _ in range(N_DEALS):
        years = 1800 + 10 * random.integers(N_DEALT, size=days.max() + 1)[days]
        table = pe.bias_over_time(dated(study, years), LISTS, *groups, 10, **QUIET).table
        truth = table.targets.map(whole.set_index("targets").estimate)
        held += list((table.low <= truth) & (truth <= table.high))
    return 100 * np.mean(held)


def sample(data: Path, running: dict[str, object]) -> None:
    texts = pd.read_parquet(data / "pm_transcripts.parquet").astype({"date": str})
    texts = texts.query("date >= '1960' and date < '2020'")[["date", "text"]]
    corpus, groups = pe.as_corpus(texts.assign(sitting=texts.date)), gargs_lists(data)[1:]
    full = None
    for name, training in TRAININGS.items():
        study = pe.train_study(corpus, 20, cluster="sitting", **training, **running, **QUIET)
        trend = pe.bias_over_time(study, LISTS, *groups, **QUIET)
        full = full or trend
        gaps = (trend.change.estimate - full.change.estimate).abs() / full.change.std_error
        print(
            f"{name}: changes differ by {gaps.mean():.2f} errors, and at most {gaps.max():.2f}; "
            f"words' scores correlate at {trend.words.estimate.corr(full.words.estimate):.2f}; "
            f"{covered(study, groups):.1f}% covered",
            flush=True,
        )


def write_ngrams(novels: pd.DataFrame, path: Path, as_google: bool) -> None:
    """In the layout of 2012."""
    word = r"[^\W_]+(?:['\u2019][^\W_]+)*"
    with open(path, "w", encoding="utf-8") as file:
        for year, texts in novels.groupby("year").text:
            counts, lines = Counter(), [re.findall(word, text) for text in texts]
            if as_google:
                sentences = re.split(r"(?<=[.!?])\s+|\n\s*\n", "\n\n".join(texts))
                lines = [["_START_", *re.findall(rf"{word}|\S", x), "_END_"] for x in sentences]
            for words in lines:
                counts.update(zip(*(words[at:] for at in range(5)), strict=False))
            file.writelines(f"{' '.join(x)}\t{year}\t{n}\t1\n" for x, n in counts.items())


def ngrams(data: Path, running: dict[str, object], as_google: bool = False) -> None:
    novels = pd.read_parquet(data / "eltec_eng.parquet")[["year", "text"]]
    with tempfile.TemporaryDirectory() as folder:
        write_ngrams(novels, path := Path(folder) / "5grams.txt", as_google)
        start, counted = time.process_time(), pe.read_corpus(path)
        print(f"{len(counted):,} n-grams read in {time.process_time() - start:.0f} s", flush=True)
    targets, *groups = gargs_lists(data)
    targets += (data / "garg" / "adjectives_williamsbest.txt").read_text().split()
    sources = {"novels": (novels, 1), "other seeds": (novels, 2), "5-grams": (counted, 1)}
    tables = {"whole": {}, "periods": {}}
    for name, (corpus, seed) in sources.items():
        study = pe.train_study(corpus, PERIODS, seed=seed, **running, **QUIET)
        for kind, periods in (("whole", "all"), ("periods", None)):
            words = pe.bias_over_time(study, targets, *groups, periods, **QUIET).words
            tables[kind][name] = words.set_index(["word", "period"])
    for kind, own in tables.items():
        scores = pd.DataFrame({name: x.estimate for name, x in own.items()}).dropna()
        for least in (5, 50):
            common = scores[own["novels"]["count"].reindex(scores.index) >= least]
            found = common.corr().novels.round(3).to_dict()
            print(f"{kind}, {len(common)} scores from {least} uses or more: {found}")


def main() -> None:
    parts = {"sample": sample, "ngrams": ngrams, "google": partial(ngrams, as_google=True)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--cache")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    parts[arguments.part](arguments.data, {"workers": 1, "cache": arguments.cache})


if __name__ == "__main__":
    main()
