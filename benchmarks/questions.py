"""How often the intervals of regressions, curves, events, decompositions and speakers hold.

python benchmarks/questions.py [--trials 400] [--shared TRANSCRIPTS]

The scores are made up, with a known truth, and go through `as_trend`. With --shared they are a
shared fit's, of the prime ministers' transcripts, whose dates and variables are dealt at random.
"""

from __future__ import annotations

import argparse
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

import pyembed as pe
from pyembed.corpus.base import replaced

N_DOCUMENTS, FIRST, YEARS, EVENT, JUMP = 2000, 2000, 12, 2006, 0.3
# The documents' clusters: how many of each kind, and whether they differ in size.
DESIGNS = {
    "independent": ({}, False),
    "20 clusters": ({"one": 20}, False),
    "20 unequal clusters": ({"one": 20}, True),
    "crossed, 20 by 72": ({"one": 20, "other": 72}, False),
}
LISTS = ["work", "business", "jobs", "workers"], ["she", "her", "women"], ["he", "his", "men"]


def holds(table: pd.DataFrame, truth: object) -> np.ndarray:
    return ((table.low <= truth) & (truth <= table.high))[table.low.notna()].to_numpy()


def made_up(design: str, random: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the variables, and the noise. A cluster has a habit in every year, and one for all."""
    kinds, are_unequal = DESIGNS[design]
    months = random.integers(12 * YEARS, size=N_DOCUMENTS)
    table = pd.DataFrame({"time": FIRST + (months + 0.5) / 12, "month": months})
    noise = random.standard_t(6, N_DOCUMENTS)
    for name, n in kinds.items():
        chances = 1 / np.sqrt(np.arange(1, n + 1)) ** (1.4 * are_unequal)
        units = (
            months // 2
            if name == "other"
            else random.choice(n, len(table), p=chances / chances.sum())
        )
        noise += 0.3 * random.normal(size=n)[units]
        if name == "one":
            noise += 0.3 * random.normal(size=(n, YEARS))[units, months // 12]
        table[name] = units
    table["treated"] = table.get("one", table.index) % 2
    table["speaker"] = random.integers(300, size=len(table))
    return table, noise


def corpus_of(table: pd.DataFrame, like: pe.Corpus) -> pe.Corpus:
    dates = {
        "years": FIRST + table.month.to_numpy() // 12.0,
        "days": 100 * (table.month.to_numpy() % 12 + 1),
    }
    return replaced(like, metadata=table.drop(columns="month"), **dates)


def made_up_trial(design: str, like: pe.Corpus, random: np.random.Generator) -> dict[str, object]:
    table, noise = made_up(design, random)
    is_late, chance = (table.time >= EVENT).to_numpy(), random.random(len(table))
    # Kinds 0 and 1 stay, and trade places; 2 departs and 3 arrives.
    table["kind"] = np.where(chance < 0.2, 2 + is_late, chance > np.where(is_late, 0.4, 0.8))
    corpus, cluster = corpus_of(table, like), list(DESIGNS[design][0]) or False

    def trend(signal: object, **options: object) -> pe.Trend:
        return pe.as_trend(corpus, signal + noise, breaks=[EVENT], cluster=cluster, **options)

    def wave(time: pd.Series) -> pd.Series:
        return 0.4 * np.sin((time - FIRST) / 2)

    linear = trend(0.05 * (table.time - EVENT) + 0.2 * table.treated)
    terms = pe.bias_regression(linear, "~ time + treated | speaker").table[1:]
    curve = trend(wave(table.time)).smooth().table
    event = trend(JUMP * is_late * table.treated, by="treated").estimate_event(EVENT, by=(1, 0))
    by_kind = trend(np.array([0, 0.5, -0.5, 1])[table.kind] + 0.2 * is_late).decompose("kind")
    # The kinds' mix changes, but has nothing to do with this change, which is barely clear.
    unrelated = trend(3 * linear.change.std_error[0] * is_late).summary()
    habits = 0.5 * random.normal(size=300)
    speakers = trend(habits[table.speaker] + 0.2 * is_late)
    return {
        "slope": holds(terms[:1], 0.05),
        "term of a cluster": holds(terms[1:], 0.2),
        "band": [holds(curve, wave(curve.time)).all()],
        "leads and lags": holds(event.table, JUMP * (event.table.step >= 0)),
        "after minus before": holds(event.tests[:1], JUMP),
        "slope before": holds(event.tests[1:2], 0),
        "clearest lead": holds(event.tests[2:], 0),
        "within": holds(by_kind.table[:1], 0.2),
        "shares": holds(by_kind.table[1:2], 0.25),
        "arrivals": holds(by_kind.table[2:3], 0.2 * (1 - 0.375)),
        "departures": holds(by_kind.table[3:4], 0.2 * (0.125 + 0.5)),
        "real change not flagged": [not x for x in unrelated.flagged[unrelated.p_value < 0.05]],
        "within 300 speakers": holds(speakers.decompose("speaker").table[:1], 0.2),
    }


def shared_trial(design: str, study: pe.Study, random: np.random.Generator) -> dict[str, object]:
    """A cluster is a run of the real documents, which share their topics. Nothing changes."""
    kinds, n = DESIGNS[design][0], len(study.fits.corpus)
    table = pd.DataFrame(
        {"month": random.integers(12 * YEARS, size=n), "one": np.arange(n) * 20 // n}
    )
    if "other" in kinds:
        table["other"] = np.arange(n) // 5 % 72
        table["month"] = 2 * random.permutation(72)[table.other] + table.month % 2
    table["treated"] = (
        random.permutation(20)[table.one] % 2 if kinds else random.integers(2, size=n)
    )
    table["time"] = FIRST + (table.month + 0.5) / 12
    table["kind"] = random.random(n) < np.where(table.time < EVENT, 0.3, 0.7)
    dealt = replace(study, fits=replace(study.fits, corpus=corpus_of(table, study.fits.corpus)))
    trend = pe.bias_over_time(
        dealt, *LISTS, breaks=[EVENT], cluster=list(kinds) or False, checks=False
    )
    terms, curve = pe.bias_regression(trend, "~ time + treated").table, trend.smooth()
    event, parts = trend.estimate_event(EVENT, width=2), trend.decompose("kind").table
    return {
        "slope": holds(terms[1:2], 0),
        "term of a cluster": holds(terms[2:], 0),
        "no clear stretch": [curve.stretches.empty],
        "leads and lags": holds(event.table, 0),
        "after minus before": holds(event.tests[:1], 0),
        "within": holds(parts[:1], 0),
        "shares": holds(parts[1:2], 0),
    }


def coverage(
    trial: Callable[..., dict[str, object]], source: object, designs: list[str], n: int
) -> pd.DataFrame:
    columns = {}
    for design in designs:
        found, random = defaultdict(list), np.random.default_rng(0)
        for _ in range(n):
            for name, held in trial(design, source, random).items():
                found[name] += list(held)
        columns[design] = {name: 100 * np.mean(held) for name, held in found.items()}
        print(design, {name: round(float(x), 1) for name, x in columns[design].items()}, flush=True)
    return pd.DataFrame(columns).round(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--shared")
    parser.add_argument("--designs", nargs="+", default=list(DESIGNS), choices=DESIGNS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.shared:
        texts = (
            pd.read_parquet(arguments.shared)
            .astype({"date": str})
            .query("date >= '2008' and date < '2011'")
        )
        texts = texts.sort_values("date", kind="stable").drop_duplicates("text")
        source = pe.train_study(
            texts[["date", "text"]], periods=10, dim=32, checks=False, workers=1
        )
    else:
        source = pe.as_corpus([f"w{x}" for x in range(N_DOCUMENTS)])
    trial = shared_trial if arguments.shared else made_up_trial
    print(coverage(trial, source, arguments.designs, arguments.trials).to_string())


if __name__ == "__main__":
    main()
