"""Whether a trend that is corrected by labels holds, on manifestos that people rated.

python benchmarks/labels.py MANIFESTOS [--trials 400] [--labels 400] [--clustered]

The ratings of all 9,201 economic sentences are known. Each trial draws a sheet, fills it in from
them, and validates scores of known quality. With --clustered, each trial first draws 60 runs of
sentences, so the intervals must also cover that choice.
"""

from __future__ import annotations

import argparse
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

import pyembed as pe

PERIODS = [(1987, 1992), (1993, 2010)]
LATE, RUN, RUNS = "1993-2010", 25, 60
DRIFT = 0.5  # standard deviations of the ratings, from 1987 to 2010


def scores_of(rated: pd.DataFrame, random: np.random.Generator) -> dict[str, pd.Series]:
    rating, noise = rated.rating, rated.rating.std() * random.normal(size=len(rated))
    good = rating + 0.75 * noise  # it correlates at 0.8
    drifting = good + DRIFT * rating.std() * (rated.year - 1987) / 23
    return {"none": 0 * rating, "good": good, "useless": noise + 0 * rating, "drifting": drifting}


def estimates(trend: pe.Trend) -> dict[str, pd.DataFrame]:
    contrast = trend.estimate_contrast(period=LATE, by=("Lab", "Con"))
    return {
        "levels": trend.table,
        "change": trend.change.query("by == 'Lab'"),
        "contrast": contrast,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifestos")
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--labels", type=int, default=400)
    parser.add_argument("--clustered", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    rated = pd.read_parquet(arguments.manifestos).query("crowd_econsocial_label == 'Economic'")
    rated = rated.rename(columns={"crowd_econsocial_mean": "rating"}).dropna(subset="rating")
    rated = rated[["party", "year", "rating"]].reset_index(drop=True).astype({"party": str})
    rated["run"] = (
        rated.groupby(["party", "year"]).cumcount() // RUN
        + 100 * rated.groupby(["party", "year"]).ngroup()
    )

    def corpus_of(rows: pd.DataFrame) -> pe.Corpus:
        """A passage is its row's number, by which its rating is found."""
        return pe.as_corpus(
            rows[["party", "year", "run"]].assign(text=[f"s{x}" for x in range(len(rows))])
        )

    def trend_of(corpus: pe.Corpus, score: pd.Series) -> pe.Trend:
        return pe.as_trend(
            corpus,
            score.to_numpy(),
            PERIODS,
            by="party",
            cluster="run" if arguments.clustered else False,
        )

    rows, corpus, random = rated, corpus_of(rated), np.random.default_rng(0)
    truth = {
        name: x.estimate.to_numpy() for name, x in estimates(trend_of(corpus, rated.rating)).items()
    }
    runs = {
        cell: dict(list(x.groupby("run")))
        for cell, x in rated.groupby(["party", rated.year > 1992])
    }
    found, sheet = defaultdict(list), Path(tempfile.mkdtemp()) / "sheet.csv"
    for trial in range(arguments.trials):
        if arguments.clustered:
            drawn = [own[x] for own in runs.values() for x in random.choice(list(own), RUNS // 3)]
            rows = pd.concat([x.assign(run=at) for at, x in enumerate(drawn)], ignore_index=True)
            corpus = corpus_of(rows)
        if arguments.clustered or trial % 50 == 0:
            trends = {name: trend_of(corpus, x) for name, x in scores_of(rows, random).items()}
        trends["good"].sample_passages(arguments.labels, sheet, seed=trial, progress=False)
        filled = pd.read_csv(sheet)
        filled["label"] = rows.rating[filled.passage.str[1:].astype(int)].to_numpy()
        for score, trend in trends.items():
            validation = trend.validate(filled)
            for name, table in estimates(validation.corrected).items():
                found[score, f"{name} covered"] += list(
                    (table.low <= truth[name]) & (truth[name] <= table.high)
                )
                found[score, f"{name} width"] += list(table.high - table.low)
            for test, p_value in zip(validation.drift.test, validation.drift.p_value, strict=True):
                found[score, f"drift found, {test}"].append(p_value < 0.05)
            found[score, "correlation"].append(validation.agreement.estimate[1])
        if (trial + 1) % 100 == 0 or trial + 1 == arguments.trials:
            table = pd.Series({key: np.mean(x) for key, x in found.items()}).unstack(0)[
                list(trends)
            ]
            is_width = table.index.str.endswith("width")
            table[is_width] = table[is_width].div(table["none"][is_width], axis="index")
            print(trial + 1, "trials", table.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
