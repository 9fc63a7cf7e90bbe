"""The shared fit: how often its intervals hold the truth, how wide they are, and what they find.

python benchmarks/shared.py TEXT FOLDER [--only equal addresses ...] [--trials 400]

TEXT has a paragraph a line, and at least 15 million tokens. Every trial is kept in FOLDER, so a run
can be stopped and go on, and several can share the work. The tables cover all that is there.
"""

from __future__ import annotations

import argparse
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from dealing import PLANTED_SHARE, Pool
from interval_tables import NORMAL, share

import pyembed as pe
from pyembed.datasets.sotu import STUDY

TRAINING = {"periods": 10, "dim": 16, "checks": False, "progress": False, "workers": 1}
YEARS = 1900, 1910, 1920, 1930
SIZES = {  # the periods' tokens, and the epochs
    "equal": ((200_000,) * 4, 4),
    "unequal": ((60_000, 120_000, 240_000, 480_000), 4),
    "small": ((60_000,) * 4, 12),
}
DOSES = 0.5, -0.5, 1, -1
LINE = ["kind", "measure", "targets", "period"]
COLUMNS = [*LINE, "estimate", "low", "high", "p_value"]


@cache
def pool_of(text: Path, smallest: int) -> Pool:
    """Small periods need commoner planted words."""
    lines = pe.read_corpus(text, threads=1, progress=False)
    return Pool(lines, 5, smallest, PLANTED_SHARE * (4 if smallest < 100_000 else 1))


def coverage(name: str, text: Path, number: int) -> list[pd.DataFrame]:
    sizes, epochs = SIZES[name]
    pool = pool_of(text, min(sizes))
    # Planted words crowd the few uses of "she" in a small period, which would be a real change.
    doses = (0.8, -0.8) if len(set(sizes)) == 1 else ()
    corpus, planted = pool.deal(sizes, doses, np.random.default_rng(number), YEARS)
    study, tables = pe.train_study(corpus, seed=number, epochs=epochs, **TRAINING), []
    for measure in ("rnd", "weat", "semaxis"):
        lists = pool.lists | planted
        if measure == "weat":
            lists = {name: lists[name] for name in ("middling", "common")}
        trend = pe.bias_over_time(study, lists, pool.a, pool.b, measure=measure, progress=False)
        found = {"level": trend.table, "change": trend.change, "slope": trend.slope}
        found["contrast"] = trend.estimate_contrast(period=("1920-1929", "1910-1919"))
        tables += [table.assign(kind=kind, measure=measure) for kind, table in found.items()]
    return tables


@cache
def addresses_study(seed: int) -> pe.Study:
    return pe.train_study(
        pe.load_sotu(),
        seed=seed,
        cluster=False,
        **TRAINING | {"dim": STUDY["dim"], "periods": 3000},
    )


def addresses(text: Path, number: int) -> list[pd.DataFrame]:
    """Random sets of 25 and of 200 addresses. Every 40 trials have a new fit."""
    study = addresses_study(number // 40)
    sets = np.random.default_rng(number).permutation(["few"] * 25 + ["many"] * 200 + [""] * 12)
    trend = pe.bias_over_time(study, *(STUDY[x] for x in ("targets", "a", "b")), by=sets)
    return [trend.estimate_contrast(by=("few", "many")).assign(kind="change", measure="rnd")]


def power(text: Path, number: int) -> list[pd.DataFrame]:
    """Both kinds of fit get the same texts, of 300,000 tokens a period."""
    pool = pool_of(text, 200_000)
    corpus, planted = pool.deal((300_000,) * 2, DOSES, np.random.default_rng(number), YEARS[:2])
    ask = partial(pe.bias_over_time, corpus, planted, pool.a, pool.b, seed=number, **TRAINING)
    return [ask(fit=fit, epochs=5).change.assign(kind=fit) for fit in ("shared", "separate")]


TRIALS = {name: partial(coverage, name) for name in SIZES} | {
    "addresses": addresses,
    "power": power,
}
USUAL_TRIALS = dict.fromkeys(TRIALS, 400) | {"power": 40}


def trials_in(folder: Path, name: str) -> pd.DataFrame:
    files = [file for file in folder.glob(f"{name}.*.csv") if file.stat().st_size]
    tables = [pd.read_csv(file).assign(trial=file.name) for file in files]
    return pd.concat(tables or [pd.DataFrame(columns=[*COLUMNS, "trial"])], ignore_index=True)


def print_tables(folder: Path) -> None:
    print(
        "| Periods | Measure | Of | Trials | Coverage, % | Width | False, % | Bias |\n"
        + "|---" * 8
        + "|"
    )
    for name in (*SIZES, "addresses"):
        rows = trials_in(folder, name).dropna(subset="low").fillna({"period": ""})
        # The truth is the mean over the trials, or zero for a difference that was not planted.
        lines = rows.groupby(LINE).estimate
        rows["null"] = ~rows.targets.str.startswith("planted") & (rows.kind != "level")
        rows["held"] = lines.transform("mean").mask(rows.null, 0).between(rows.low, rows.high)
        rows["width"] = (rows.high - rows.low) / (2 * NORMAL * lines.transform("std"))
        rows["bias"] = lines.transform("mean") / lines.transform("std")
        keys = ["targets" if name == "addresses" else "measure", "kind"]
        for (measure, kind), own in rows.groupby(keys, sort=False):
            cells = [name, measure, kind, own.trial.nunique(), share(own.held, own.trial)]
            cells.append(f"{own.width.mean():.2f}")
            if len(null := own[own.null]):
                cells += [share(null.p_value < 0.05, null.trial), f"{null.bias.abs().max():.2f}"]
            print(f"| {' | '.join(map(str, cells))} |")
    rows = trials_in(folder, "power")
    dose = rows.targets.str.removeprefix("planted").astype(float)
    is_found = (rows.p_value < 0.05) & (rows.estimate * dose > 0)
    for (size, fit), own in rows.groupby([dose.abs(), "kind"]):
        print(f"Dose {size}, {fit}: found {share(is_found[own.index], own.trial)}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="*", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--trials", type=int)
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    warnings.simplefilter("ignore", pe.PyembedWarning)
    for name in arguments.only:
        for number in range(arguments.trials or USUAL_TRIALS[name]):
            if not (file := arguments.folder / f"{name}.{number}.csv").exists():
                file.touch()  # claims it
                try:
                    tables = [
                        x.reindex(columns=COLUMNS) for x in TRIALS[name](arguments.text, number)
                    ]
                    pd.concat(tables).to_csv(file, index=False)
                except BaseException:
                    file.unlink()
                    raise
    print_tables(arguments.folder)


if __name__ == "__main__":
    main()
