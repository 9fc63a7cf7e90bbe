"""Adjustment, the check of composition, explanations and their speed, on real transcripts.

python benchmarks/composition.py TRANSCRIPTS {mix,planted,speed} [--trials 200] [--cache FOLDER]

mix deals the speeches and interviews since 2000 into two periods, 4:1 and 1:4, so any change is
false. planted puts a change into 20 of 5,000 documents. speed times each call on all the texts.
"""

from __future__ import annotations

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

import pyembed as pe
from pyembed.corpus.base import replaced

WORK = ["work", "business", "jobs", "workers", "employment"]
WOMEN, MEN = ["she", "her", "woman", "women"], ["he", "his", "him", "man", "men"]
NEIGHBOURS = ["she", "her", "women"]
GAP = 0.048
QUIET = {"progress": False}


def dated(study: pe.Study, years: np.ndarray) -> pe.Study:
    """The same fit, with other dates. A document without one is left out."""
    corpus = replaced(study.fits.corpus, years=years.astype(float), days=None)
    return replace(study, fits=replace(study.fits, corpus=corpus))


def mix(texts: pd.DataFrame, trials: int, running: dict[str, object]) -> None:
    texts = texts.query("date >= '2000' and genre in ['Speech', 'Interview']").drop_duplicates(
        "text"
    )
    corpus = pe.as_corpus(texts[["text", "genre", "speaker"]].assign(year=2000), **QUIET)
    study = pe.train_study(corpus, 10, cluster=False, checks=True, **running)
    # The words for work differ little between the genres. So a second list differs by GAP.
    others = [word for word in study.words[200:400] if word not in (*WORK, *WOMEN, *MEN)]
    by_genre = pe.bias_over_time(study, others, WOMEN, MEN, by="genre", checks=False, **QUIET)
    gaps = (
        by_genre.estimate_contrast(by=("Speech", "Interview"), per="word")
        .set_index("word")
        .estimate
    )
    lists = {"work": WORK, "differing": (gaps - GAP).abs().nsmallest(len(WORK)).index.tolist()}
    random, rows = np.random.default_rng(0), []
    print(lists, flush=True)
    for trial in range(trials):
        is_late = random.random(len(texts)) < np.where(texts.genre == "Speech", 0.2, 0.8)
        asked = dated(study, 2000 + 10 * is_late), lists, WOMEN, MEN, 10
        own = pe.bias_over_time(*asked, adjust="genre", checks=False, **QUIET).change
        own = own.assign(false=own.p_value < 0.05, unadjusted_false=False, flagged=np.nan)
        if (own.unadjusted.abs() > 1.9 * own.unadjusted_error).any():
            raw = pe.bias_over_time(*asked, **QUIET).summary()
            own["unadjusted_false"] = raw.p_value < 0.05
            own["flagged"] = (1.0 * raw.flagged.str.contains("composition")).where(
                own.unadjusted_false
            )
        rows.append(own)
        if (trial + 1) % 20 == 0:
            columns = [
                "estimate",
                "std_error",
                "false",
                "unadjusted",
                "unadjusted_false",
                "flagged",
            ]
            found = pd.concat(rows).groupby("targets")[columns].mean()
            found["spread"] = pd.concat(rows).groupby("targets").estimate.std()
            print(f"{trial + 1} trials", found.round(3).to_string(), sep="\n", flush=True)


def planted(texts: pd.DataFrame, trials: int, running: dict[str, object]) -> None:
    texts = texts[texts.text.str.len().between(1000, 8000)].drop_duplicates("text")
    for trial in range(trials):
        random = np.random.default_rng(trial)
        own = texts.text.sample(5000, random_state=trial).to_numpy(object)
        years, chosen = 2000 + 10 * (np.arange(5000) % 2), 2 * random.choice(2500, 20, False) + 1
        for document in chosen:
            words = own[document].split()
            for place in random.integers(len(words), size=10):
                one, other = random.choice(NEIGHBOURS, 2, False)
                words[place] += f" {one} {random.choice(WORK)} {other}"
            own[document] = " ".join(words)
        corpus = pe.as_corpus(pd.DataFrame({"text": own, "year": years}), **QUIET)
        study = pe.train_study(corpus, 10, checks=False, **running)
        for model in ("shared", "counts"):

            def trend(years: np.ndarray, model: str = model, study: pe.Study = study) -> pe.Trend:
                source = dated(study, years)
                if model == "shared":
                    return pe.bias_over_time(source, WORK, WOMEN, MEN, 10, **QUIET)
                return pe.bias_over_time(
                    source.fits.corpus, WORK, WOMEN, MEN, 10, model=model, checks=False, **QUIET
                )

            found = trend(years).explain()
            (estimate, low), ratios = found.table.loc[0, ["estimate", "low"]], {}
            for n in (5, 20, 100):
                rest = np.where(
                    np.isin(np.arange(5000), found.documents.document[:n]), np.nan, years
                )
                real = trend(rest).change.estimate[0] - estimate
                ratios[n] = round(float((found.documents.without[n - 1] - estimate) / real), 3)
            n_found = np.isin(found.documents.document[:20], chosen).sum()
            first = found.neighbours.word[:4].tolist()
            print(
                model,
                f"{estimate:.3f} (from {low:.3f}); {n_found} of 20; {first}; predicted over real "
                f"{ratios}",
                flush=True,
            )


def speed(texts: pd.DataFrame, _: int, running: dict[str, object]) -> None:
    def timed(work: Callable[[], object]) -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    columns = {}
    for name, own in (("a tenth", texts.iloc[::10]), ("all", texts)):
        writers = np.arange(len(own)) // 5  # thousands of fixed effects, with five documents each
        writers = np.random.default_rng(0).permutation(writers)
        corpus, found = pe.as_corpus(own.assign(writer=writers), **QUIET), {}
        start, study = time.process_time(), pe.train_study(corpus, 20, cluster="day", **running)
        found["training"], lists = time.process_time() - start, (WORK, WOMEN, MEN)
        trends = [pe.bias_over_time(study, *lists, **QUIET) for _ in range(4)]
        calls = {
            "trend": lambda s=study, x=lists: pe.bias_over_time(s, *x, **QUIET),
            "adjust": lambda s=study, x=lists: pe.bias_over_time(s, *x, adjust="genre", **QUIET),
            "decompose": lambda x=trends[0]: x.decompose("genre"),
            "smooth": trends[1].smooth,
            "estimate_event": lambda x=trends[2]: x.estimate_event("1996-03-11"),
            "explain": trends[3].explain,
            "bias_regression": lambda s=study, x=lists: pe.bias_regression(
                s, *x, "~ year | writer + genre", **QUIET
            ),
            "per": lambda s=study, x=lists: pe.score_uses(s, *x, per="writer", **QUIET),
        }
        columns[name] = found | {call: timed(work) for call, work in calls.items()}
    table = pd.DataFrame(columns)
    table["ratio"], table["% of training"] = (
        table["all"] / table["a tenth"],
        100 * table["all"] / table["all"]["training"],
    )
    print(table.round(2).to_string())


def main() -> None:
    parts = {"mix": mix, "planted": planted, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts")
    parser.add_argument("part", choices=parts)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--cache")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    running = {"workers": 1, "cache": arguments.cache, **QUIET}
    parts[arguments.part](
        pd.read_parquet(arguments.transcripts).astype({"date": str}), arguments.trials, running
    )


if __name__ == "__main__":
    main()
