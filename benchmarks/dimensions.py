"""How well the dimensions valence and potency agree with the Glasgow norms.

python benchmarks/dimensions.py TEXT NORMS [--seeds 1] [--save FILE]

TEXT has a paragraph a line, and NORMS has the columns word, VAL_M and DOM_M. Training has the
default settings. `--save` keeps the first embedding.
"""

from __future__ import annotations

import argparse
import warnings
from itertools import product
from pathlib import Path

import pandas as pd

import pyembed as pe

DIMENSIONS, COLUMNS, MEASURES = ("valence", "potency"), ("VAL_M", "DOM_M"), ("rnd", "semaxis")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("norms", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--save", type=Path)
    given = parser.parse_args()
    warnings.filterwarnings("ignore", "Left out .* rated words")  # the table has the counts
    corpus, tables = pe.read_corpus(given.text, progress=False), []
    for seed in range(1, given.seeds + 1):
        embedding = pe.train_word2vec(corpus, seed=seed, progress=False)
        if given.save and seed == 1:
            pe.write_embedding(embedding, given.save)
        for name, column, measure in product(DIMENSIONS, COLUMNS, MEASURES):
            lists = pe.load_words(name)
            found = pe.compare_ratings(
                embedding, given.norms, **lists, measure=measure, rating=column
            )
            row = found.table[["n_words", "correlation", "low", "high"]]
            tables.append(row.assign(seed=seed, dimension=name, rating=column, measure=measure))
    print(embedding.settings)
    print(pd.concat(tables).round(3).to_string(index=False))
    norms = pd.read_csv(given.norms)
    print(f"The two ratings correlate at {norms.VAL_M.corr(norms.DOM_M):.2f}.")


if __name__ == "__main__":
    main()
