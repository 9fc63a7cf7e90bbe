"""The tables of intervals.py, from the trials in its folder."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

CELL = ["kind", "targets", "word", "period"]
NORMAL = stats.norm.ppf(0.975)
DEGREES = 19  # of the default 20 replicates


def trials(folder: Path, name: str) -> pd.DataFrame:
    files = [file for file in folder.glob(f"{name}.*.csv") if file.stat().st_size]
    tables = [pd.read_csv(file, keep_default_na=False, na_values="") for file in files]
    table = pd.concat(tables) if tables else pd.DataFrame(columns=[*CELL, "estimate", "trial"])
    return table.fillna({"word": "", "period": ""}).reset_index(drop=True)


def share(hits: pd.Series, trial: pd.Series) -> str:
    """The intervals of one trial go wrong together, so the error is that between trials."""
    by_trial = hits.groupby(trial).mean()
    return f"{100 * by_trial.mean():.1f} ± {100 * by_trial.sem():.1f}"


def judged(table: pd.DataFrame, population: pd.DataFrame) -> pd.DataFrame:
    """The truth is the mean over all trials. For a change that was not planted it is zero."""
    truth = population.groupby(CELL).estimate.agg(truth="mean", spread="std")
    table = table.dropna(subset="low").join(truth, on=CELL)
    changes, planted = table.kind == "change", table.targets.str.startswith("planted")
    table.loc[changes & ~planted, "truth"] = 0
    table.loc[changes & planted, "kind"] = "planted change"
    held = table.truth.between(table.low, table.high)
    return table.assign(held=held, width=(table.high - table.low) / (2 * NORMAL * table.spread))


def changes_at_equal_size(table: pd.DataFrame) -> pd.DataFrame:
    """Set each trial's period against the same period of the next trial."""
    means = table[(table.kind == "mean") & ~table.targets.str.startswith("planted")]
    means = means.assign(error=(means.high - means.low) / 2 / stats.t.ppf(0.975, DEGREES))
    odd, even = (means[means.trial % 2 == x].eval("trial = trial // 2") for x in (0, 1))
    pairs = odd.merge(even, on=[*CELL, "trial"])
    variances = pairs[["error_x", "error_y"]] ** 2
    degrees = DEGREES * variances.sum(axis=1) ** 2 / (variances**2).sum(axis=1)
    margin = stats.t.ppf(0.975, degrees) * np.sqrt(variances.sum(axis=1))
    change = pairs.estimate_y - pairs.estimate_x
    bounds = {"estimate": change, "low": change - margin, "high": change + margin}
    pairs = pairs.assign(kind="change", trial=pairs.trial.astype(str) + pairs.period, **bounds)
    return judged(pairs, pairs).assign(kind="change, equal sizes")


def print_coverage(folder: Path) -> None:
    population = trials(folder, "bootstrap")
    print("| Interval | Of | Trials | Coverage, % | Width |\n|---|---|---|---|---|")
    for name in ("bootstrap", "jackknife", "seeds", "words", "long-documents"):
        if (table := trials(folder, name)).empty:
            continue
        rows = judged(table, table if name == "long-documents" else population)
        if name == "bootstrap":
            rows = pd.concat([rows, changes_at_equal_size(table)], ignore_index=True)
        for kind, own in rows.groupby("kind"):
            cells = own.trial.nunique(), share(own.held, own.trial), f"{own.width.mean():.2f}"
            print(f"| {name} | {kind} | {' | '.join(map(str, cells))} |")
    if len(population):
        cells = judged(population, population).groupby(["kind", "targets", "period"])
        print(f"\nThe bootstrap by list:\n{cells[['held', 'width']].mean().round(2).to_string()}")


def print_power(folder: Path, size: str) -> None:
    """Cross every trial's estimate with every measured margin."""
    plain, full = (trials(folder, f"{name}-{size}") for name in ("power", "margin"))
    if plain.empty or full.empty:
        return
    plain, full = (
        x[(x.kind == "change") & x.targets.str.startswith("planted")] for x in (plain, full)
    )
    margins = full.assign(margin=(full.high - full.low) / 2)[["targets", "margin"]]
    crossed = plain.merge(margins, on="targets")
    dose = crossed.targets.str.removeprefix("planted").astype(float)
    crossed["effect"] = crossed.estimate * np.sign(dose)
    print(f"\n| Dose at {size} | Change | Found, % | Wrong sign, % |\n|---|---|---|---|")
    for each, own in crossed.groupby(dose.abs()):
        found, wrong = (share(sign * own.effect > own.margin, own.trial) for sign in (1, -1))
        print(f"| {each:g} | {own.effect.mean():.3f} | {found} | {wrong} |")


def print_tables(folder: Path) -> None:
    print_coverage(folder)
    for size in ("1m", "3m"):
        print_power(folder, size)
