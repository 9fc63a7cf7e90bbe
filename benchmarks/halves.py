"""The default intervals: how often they hold the truth, how wide they are, and what they find.

python benchmarks/halves.py TEXT FOLDER [--only subgroups power ...]

TEXT has a paragraph a line, and at least 15 million tokens. Every trial is kept in FOLDER, so a run
can be stopped and go on, and several can share the work. The tables cover all that is there. To
try another estimator on the same fits, delete the CSV files and keep the studies.
"""

from __future__ import annotations

import argparse
import warnings
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from dealing import PLANTED_SHARE, Pool
from interval_tables import NORMAL, share

import pyembed as pe

PART, SMALL_PART = 200_000, 60_000  # tokens
TRAINING = {"periods": 10, "dim": 16, "checks": False, "progress": False, "workers": 1}
TRAINING["fit"] = "separate"
N_NULL_WORDS = 50  # beside ten planted ones
LINE = ["kind", "measure", "by", "targets", "word", "period"]


class Scenario(NamedTuple):
    trials: int
    sizes: tuple[int, ...]
    years: tuple[int, ...]
    options: dict[str, object]
    subgroups: bool = False  # the first and the second half of the parts
    documents_an_author: int = 1
    doses: tuple[float, ...] = (0.8, -0.8)
    measures: tuple[str, ...] = ("rnd",)


def decades(n: int) -> tuple[int, ...]:
    return tuple(range(1900, 1900 + 10 * n, 10))


def two_periods(**options: object) -> Scenario:
    return Scenario(40, (PART, PART), decades(2), options)


MEASURES = ("rnd", "weat", "semaxis")
SCENARIOS = {
    "subgroups": Scenario(100, (PART,) * 4, decades(2) * 2, {"epochs": 4}, True, measures=MEASURES),
    # Four windows of 20 years, and authors who write in several of them.
    "windows": Scenario(
        100,
        (PART // 2,) * 5,
        decades(5),
        {"epochs": 4, "periods": 20, "step": 10, "cluster": "author"},
        documents_an_author=6,
    ),
    "cbow": two_periods(model="cbow", epochs=4),
    "glove": two_periods(model="glove", epochs=10),
    "svd": two_periods(model="svd"),
    "alc": two_periods(model="alc"),
    "device": two_periods(device="torch-cpu", epochs=2, replicates=20),
    "sizes": Scenario(
        40, (40_000, 70_000, 100_000, 130_000, 160_000), decades(5), {"epochs": 4}, doses=()
    ),
    "power": Scenario(15, (10**6, 10**6), decades(2), {"epochs": 5, "dim": 32}, doses=(0.6, -0.6)),
    # Too little text: only about 17 documents of a period have a word of the group `a`.
    "small": Scenario(
        20, (SMALL_PART,) * 6, decades(3) * 2, {"epochs": 8}, True, measures=MEASURES
    ),
}


def pool_for(name: str, lines: pe.Corpus) -> Pool:
    """The small parts need common words."""
    if name in ("sizes", "small"):
        return Pool(lines, 5, SMALL_PART, 4 * PLANTED_SHARE)
    return Pool(lines, 5, PART)


def answers(trend: pe.Trend, scenario: Scenario) -> dict[str, pd.DataFrame]:
    tables = {"level": trend.table, "change": trend.change}
    if len(trend.slope) or scenario.subgroups:
        tables["slope"] = trend.estimate_slope()
    if trend.settings["measure"] != "rnd":
        return tables
    if scenario.subgroups:
        tables["contrast"] = trend.estimate_contrast(by=("first", "second"))
    elif len(set(scenario.sizes)) > 1:
        tables["break"] = trend.estimate_break(1920)
        tables["contrast"] = trend.estimate_contrast(period=("1930-1939", "1910-1919"))
        tables["any change"] = trend.test_any_change().drop(columns="period")
    return tables


def trial(pool: Pool, scenario: Scenario, number: int, saved: Path) -> pd.DataFrame:
    random, options = np.random.default_rng(number), {**TRAINING, **scenario.options}
    corpus, planted = pool.deal(
        scenario.sizes, scenario.doses, random, scenario.years, scenario.documents_an_author
    )
    if scenario.subgroups:
        options["by"] = np.where(corpus.metadata.part < len(scenario.sizes) / 2, "first", "second")
    if not saved.exists():
        words = chain(pool.a, pool.b, *pool.lists.values(), *planted.values())
        pe.train_study(corpus, seed=number, max_words=200, words=list(words), **options).save(saved)
    study, tables = pe.read_study(saved), []
    for measure in scenario.measures:
        lists = pool.lists | planted
        if measure == "weat":
            lists = {name: lists[name] for name in ("middling", "common")}
        found = answers(pe.bias_over_time(study, lists, pool.a, pool.b, measure=measure), scenario)
        tables += [table.assign(kind=kind, measure=measure) for kind, table in found.items()]
    if scenario.subgroups:
        lists = {"unplanted": pool.commonest[30 : 30 + N_NULL_WORDS], **planted}
        words = pe.bias_over_time(study, lists, pool.a, pool.b)
        tables.append(
            words.estimate_slope(by="first", per="word").assign(kind="word", measure="rnd")
        )
    for table in tables:
        table.attrs.clear()
    return pd.concat(tables).reindex(
        columns=[*LINE, "estimate", "low", "high", "p_value", "p_adjusted"]
    )


def print_tables(folder: Path) -> None:
    print(
        "| Scenario | Measure | Of | Trials | Coverage, % | Width | Unplanted and significant, % |"
    )
    print("|---" * 7 + "|")
    notes = []
    for name in SCENARIOS:
        files = [file for file in folder.glob(f"{name}.*.csv") if file.stat().st_size]
        if not files:
            continue
        read = (
            pd.read_csv(
                x, keep_default_na=False, na_values="", dtype=dict.fromkeys(LINE, str)
            ).assign(trial=x.name)
            for x in files
        )
        rows = pd.concat(read, ignore_index=True).fillna(dict.fromkeys(LINE, ""))
        rows = rows.dropna(subset="estimate")
        # The truth is the mean over the trials, or zero for a difference that was not planted.
        lines, is_planted = rows.groupby(LINE).estimate, rows.targets.str.startswith("planted")
        is_null = ~is_planted & (rows.kind != "level")
        truth = lines.transform("mean").mask(is_null, 0)
        rows["held"], rows["null"] = truth.between(rows.low, rows.high), is_null
        rows["width"] = (rows.high - rows.low) / (2 * NORMAL * lines.transform("std"))
        for (measure, kind), own in rows.groupby(["measure", "kind"], sort=False):
            null = own[own.null]
            cells = [name, measure, kind, own.trial.nunique(), share(own.held, own.trial)]
            cells += [
                f"{own.width.mean():.2f}",
                share(null.p_value < 0.05, null.trial) if len(null) else "",
            ]
            print(f"| {' | '.join(map(str, cells))} |")
        if len(words := rows[rows.kind == "word"]):
            found = words[words.p_adjusted < 0.05].groupby("trial").null.mean()
            rates = found.reindex(words.trial.unique(), fill_value=0)
            notes.append(f"{name}: false discovery rate {share(rates, rates.index)}%")
        if name == "power":
            own = rows[is_planted & (rows.kind == "change")]
            sign = np.sign(own.targets.str.removeprefix("planted").astype(float))
            right = (own.p_value < 0.05) & (own.estimate * sign > 0)
            change = (own.estimate * sign).mean()
            notes.append(f"power: {share(right, own.trial)}%, for a change of {change:.3f}")
    print("", *notes, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="*", choices=SCENARIOS, default=list(SCENARIOS))
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    warnings.simplefilter("ignore", pe.PyembedWarning)
    lines = pe.read_corpus(arguments.text, threads=1) if arguments.only else None
    for name in arguments.only:
        pool = pool_for(name, lines)
        for number in range(SCENARIOS[name].trials):
            if not (file := arguments.folder / f"{name}.{number}.csv").exists():
                file.touch()  # claims it
                try:
                    table = trial(pool, SCENARIOS[name], number, file.with_suffix(".study"))
                    table.to_csv(file, index=False)
                except BaseException:
                    file.unlink()
                    raise
    print_tables(arguments.folder)


if __name__ == "__main__":
    main()
