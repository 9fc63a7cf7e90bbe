"""What the models that score each use find, and how often their intervals hold.

python benchmarks/uses.py PART DATA CACHE [--models masked counts ...]

PART is planted, coverage, exchanged or ratings. DATA is the folder of the reference data, and CACHE
keeps the encoder's work.
"""

from __future__ import annotations

import argparse
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from interval_tables import NORMAL, share

import pyembed as pe

ENCODERS = "masked", "contextual"
OF_USES = *ENCODERS, "counts"
SHARED = "shared"  # as a model; "skipgram" has separate fits
FEMALE, MALE = "she her herself woman women female", "he his him himself man men male"
GROUPS = FEMALE.split(), MALE.split()
DONORS = (
    "wife daughter mother queen actress sister princess lady",
    "husband son father king actor brother prince lord",
)
INVENTED = "blick dax fep gorp kiv lorn mip niz tulv wug".split()  # noqa: SIM905
DOSES = 0, 0.3, 0.6, 1


def planted(data: Path, model: str, options: dict) -> str:
    """Two lists of five invented words take the place of "wife", "husband" and their like.

    Each word has about 100 passages of 21 tokens in a period, of which half are about anything. The
    dose is the rise in the share of women among the rest; the second list falls by as much.
    """
    wiki, random = (
        pe.read_corpus(data / "wiki17m.txt.xz", keep_text=False),
        np.random.default_rng(0),
    )
    words, ids = np.array(wiki.words, object), wiki.ids[:-20]
    kinds = [
        np.flatnonzero(np.isin(ids, [wiki.words.index(x) for x in own.split()])) for own in DONORS
    ]
    kinds = [places[places > 20] for places in kinds] + [np.arange(20, len(ids))]
    # An encoder reads each passage once, so its trials draw them from a stock.
    sizes = (60, 60, 120) if model in ENCODERS else (5000,) * 3
    stocks = [[random.choice(*x) for x in zip(kinds, sizes, strict=True)] for _ in INVENTED]
    n_lines = 600 if model in ENCODERS else 12_750  # the second is a million tokens

    def trial(doses: tuple[float, ...], seed: int) -> pd.DataFrame:
        own = np.random.default_rng(0 if model in ENCODERS else seed)
        lines = own.permutation(wiki.n_documents)[: 2 * n_lines].reshape(2, -1)
        rows = [(1900 + 50 * at, " ".join(wiki.tokens(x))) for at in (0, 1) for x in lines[at]]
        lists: dict[str, list[str]] = {}
        for number, dose in enumerate(doses):
            for place, (stem, stock) in enumerate(zip(INVENTED, stocks, strict=True)):
                sign, word = (1 if place < 5 else -1), stem + "o" * number
                lists.setdefault(f"{dose} {sign}", []).append(word)
                for year, women in ((1900, 0.5 - sign * dose / 2), (1950, 0.5 + sign * dose / 2)):
                    for kind in random.choice(
                        3, random.poisson(100), p=[women / 2, (1 - women) / 2, 0.5]
                    ):
                        tokens = words[wiki.ids[random.choice(stock[kind]) + np.arange(-10, 11)]]
                        rows.append((year, " ".join([*tokens[:10], word, *tokens[11:]])))
        texts = pd.DataFrame(rows, columns=["year", "text"])
        return pe.bias_over_time(
            texts, lists, *GROUPS, 50, model=model, seed=seed, **options
        ).change

    if model in ENCODERS:
        tables = [trial((dose,), seed) for dose in DOSES for seed in range(25)]
    else:
        options |= {} if model == "counts" else {"dim": 32}
        options |= {"epochs": 5} if model == "skipgram" else {}
        tables = [trial(DOSES, seed) for seed in range(25 if model == "counts" else 8)]
    table = pd.concat(tables, ignore_index=True)
    dose, sign = (table.targets.str.split().str[at].astype(float) for at in (0, 1))
    found = (table.p_value < 0.05) & ((dose == 0) | (table.estimate * sign > 0))
    shares = " | ".join(f"{100 * x:.0f}" for x in found.groupby(dose).mean())
    return f"{len(table) // len(DOSES)} | {shares}"


def coverage(data: Path, model: str, options: dict) -> str:
    """Draw periods of 20, 25 and 40 novels with replacement. The truth is that of all 99."""
    novels = pd.read_parquet(data / "eltec_eng.parquet")
    jobs = ["governess", "housekeeper", "lawyer", "sailor", "clerk", "artist"]
    groups = GROUPS
    if model in ENCODERS:  # which read the same windows in less time, and have fewer groups' uses
        groups = ["woman", "girl", "mother"], ["man", "boy", "father"]
        job = re.compile(rf"(?i)\b(?:{'|'.join(jobs)})\b")
        excerpts = (
            [x[max(found.start() - 170, 0) : found.end() + 170] for found in job.finditer(x)][:20]
            for x in novels.text
        )
        novels["text"] = [
            " ".join(" ".join(x.split()[1:-1]) for x in own) + " End." for own in excerpts
        ]
        options |= {"max_uses": np.inf}
    corpus, random = pe.as_corpus(novels[["text"]]), np.random.default_rng(0)
    years, tables = np.repeat([1900, 1910, 1920], [20, 25, 40]), []
    lists = {"first": jobs[:3], "second": jobs[3:]}
    whole = pe.as_corpus(novels.text, time=[1900] * len(novels))
    truth = pe.bias_over_time(whole, lists, *groups, model=model, replicates=0, **options)
    for trial in range(100):
        drawn = random.integers(len(novels), size=len(years))
        if model in ENCODERS:
            dealt = pe.as_corpus(novels.text.to_numpy()[drawn], time=years)
        else:
            ids = [corpus.ids[corpus.offsets[x] : corpus.offsets[x + 1]] for x in drawn]
            offsets = np.cumsum([0, *map(len, ids)])
            dealt = pe.Corpus(corpus.words, np.concatenate(ids), offsets, years, pd.DataFrame())
        trend = pe.bias_over_time(dealt, lists, *groups, 10, model=model, seed=trial, **options)
        # A list's truth is that of the words that this trial kept.
        kept = truth.words[truth.words.word.isin(trend.words.word)]
        true = kept.groupby("targets").estimate.mean()
        parts = {"level": trend.table, "change": trend.change, "slope": trend.slope}
        for kind, table in parts.items():
            right = table.targets.map(true) * (kind == "level")
            tables.append(table.assign(kind=kind, trial=trial, truth=right))
    table = pd.concat(tables, ignore_index=True).fillna({"period": ""})
    errors = (table.estimate - table.truth).groupby([table.kind, table.targets, table.period])
    table["width"] = (table.high - table.low) / (2 * NORMAL * errors.transform("std"))
    return " | ".join(
        f"{share(own.truth.between(own.low, own.high), own.trial)}, {own.width.mean():.2f}"
        for _, own in table.groupby("kind", sort=False)
    )


def exchanged(data: Path, model: str, options: dict) -> str:
    """Exchange the words for women and for men in the later novels. A mirror image is 100%."""
    novels = pd.read_parquet(data / "eltec_eng.parquet")[["year", "text"]]
    gargs = [(data / "garg" / f"{x}_pairs.txt").read_text() for x in ("female", "male")]
    pairs = list(zip(*map(str.split, gargs), strict=True))
    other = {x: y for pair in pairs for x, y in (pair, pair[::-1])} | {"his": "her", "her": "his"}
    gendered = re.compile(rf"(?i)\b(?:{'|'.join(other)})\b")
    is_object = re.compile(r"\s*(?:\W|(?:a|an|the|to|and|in|on|at|as|that|with|for|from|so|up)\b)")

    def swapped(found: re.Match[str]) -> str:
        word = other[found[0].lower()]
        if word == "his" and is_object.match(found.string, found.end() + 1):
            word = "him"
        return word.capitalize() if found[0][0].isupper() else word

    changed = novels.text.where(novels.year < 1880, [gendered.sub(swapped, x) for x in novels.text])
    lists = {"hers": ["nurse", "governess", "housekeeper"], "his": ["soldier", "doctor", "lawyer"]}
    options |= {"max_uses": 100} if model in ENCODERS else {}
    options |= {} if model in OF_USES else {"dim": 50}
    options |= {"checks": True} if options.get("fit") == "shared" else {}
    options |= {"replicates": 0} if options.get("fit") == "separate" else {}
    groups = ["she", "her", "woman"], ["he", "his", "man"]
    periods = [(1840, 1879), (1880, 1920)]
    trends = [
        pe.bias_over_time(texts, lists, *groups, periods, model=model, **options)
        for texts in (novels, novels.assign(text=changed))
    ]
    before, after = (
        x.estimate_contrast(period="1880-1920", targets=tuple(lists)).estimate[0] for x in trends
    )
    change = trends[1].estimate_contrast(period=("1880-1920", "1840-1879"), targets=tuple(lists))
    seen, checks = 50 * (1 - after / before), trends[1].check(change)
    flags = " ".join(checks.verdict[checks.result == "flagged"])
    return f"{before:.3f} | {after:.3f} | {seen:.0f} | {change.p_value[0]:.2g} | {flags}"


def ratings(data: Path, model: str, options: dict) -> str:
    """Pearson's r with how female people rate words, and with the census, on Wikipedia."""
    wiki = pe.read_corpus(data / "wiki17m.txt.xz")
    counts = pe.count_words(wiki).set_index("word")["count"]
    glasgow = pd.read_csv(data / "glasgow_norms.csv.xz", lineterminator="\r", encoding="utf-8-sig")
    survey = pd.read_csv(data / "garg" / "mturk_stereotypes.csv")
    census = pe.load_census("female").query("year == 2015")
    outside = [
        -glasgow.set_index("word").GEND_M,
        survey.groupby("occupation").stereotype_score.mean(),
        census.set_index("word").iloc[:, -1],
    ]
    usable = set(counts.index[counts >= 50]) - {*GROUPS[0], *GROUPS[1]}
    outside = [x[x.index.isin(usable)] for x in outside]
    outside = [
        x.sample(min(n, len(x)), random_state=0) for x, n in zip(outside, (80, 60, 60), strict=True)
    ]
    words = sorted({word for x in outside for word in x.index})
    if model in (*OF_USES, "alc"):
        options = {name: x for name, x in options.items() if name not in ("checks", "fit")}
        options |= {"max_uses": 15} if model in ENCODERS else {}
        uses = pe.score_uses(wiki, words, *GROUPS, model=model, **options).dropna(subset="score")
        scores = (uses.score * uses.weight).groupby(uses.word).sum() / uses.groupby(
            "word"
        ).weight.sum()
    else:
        options |= {"epochs": 1} if model == "lstm" else {}
        dated = pe.Corpus(wiki.words, wiki.ids, wiki.offsets, np.zeros(len(wiki)), pd.DataFrame())
        trend = pe.bias_over_time(dated, words, *GROUPS, model=model, replicates=0, **options)
        scores = trend.words.set_index("word").estimate
    return " | ".join(f"{x.corr(scores):.2f} ({len(x)})" for x in outside)


def rows(part: str, data: Path, cache: Path, models: list[str]) -> Iterator[str]:
    measure = {x.__name__: x for x in (planted, coverage, exchanged, ratings)}[part]
    for model in models:
        options = {"progress": False, "checks": False, "workers": 1}
        options |= {"cache": cache} if model in ENCODERS else {}
        options |= {} if model in OF_USES else {"fit": "shared" if model == SHARED else "separate"}
        yield f"| {model} | {measure(data, 'skipgram' if model == SHARED else model, options)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["planted", "coverage", "exchanged", "ratings"])
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--models", nargs="+", default=["masked", "counts"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", pe.PyembedWarning)
    for row in rows(arguments.part, arguments.data, arguments.cache, arguments.models):
        print(row, flush=True)


if __name__ == "__main__":
    main()
