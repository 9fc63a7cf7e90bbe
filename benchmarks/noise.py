"""How much bias scores vary with the seed, on a device and on the processor.

python benchmarks/noise.py NOVELS [TEXT] [--seeds 30] [--model cbow] [--device torch-cpu]

The periods are a million tokens drawn from NOVELS (ELTeC's English novels), and the first million
of TEXT. Each gets a study's default budget, and the words are Garg et al.'s.
"""

from __future__ import annotations

import argparse
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import pyembed as pe

PASSAGE, EPOCHS = 2000, 10


def periods(novels: Path, text: Path | None, n_tokens: int) -> dict[str, pe.Corpus]:
    corpus = pe.read_corpus(novels, progress=False)
    whole = map(corpus.tokens, range(corpus.n_documents))
    passages = [x[at : at + PASSAGE] for x in whole for at in range(0, len(x), PASSAGE)]
    drawn = np.random.default_rng(0).permutation(len(passages))[: n_tokens // PASSAGE]
    found = {"novels": pe.as_corpus([passages[at] for at in drawn])}
    if text:
        corpus = pe.read_corpus(text, progress=False)
        first = range(np.searchsorted(corpus.offsets, n_tokens))
        found["text"] = pe.as_corpus(map(corpus.tokens, first))
    return found


def scores(corpus: pe.Corpus, model: str, options: dict[str, str], seed: int) -> np.ndarray:
    """Each word's relative norm distance."""
    fit = pe.train_word2vec(corpus, model, epochs=EPOCHS, seed=seed, progress=False, **options)

    def unit(*names: str) -> np.ndarray:
        vectors = fit[[x for name in names for x in pe.load_words(f"garg-{name}") if x in fit]]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    words = unit("occupations", "traits")
    women, men = (np.linalg.norm(words - unit(x).mean(axis=0), axis=1) for x in ("female", "male"))
    return men - women


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", type=Path)
    parser.add_argument("text", type=Path, nargs="?")
    parser.add_argument("--tokens", type=int, default=1_000_000)
    parser.add_argument("--device", default="torch-cpu")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--model", default="skipgram")
    arguments = parser.parse_args()
    kinds = {x: {"device": x} for x in (arguments.device, "cpu")}
    for name, corpus in periods(arguments.novels, arguments.text, arguments.tokens).items():
        with ThreadPoolExecutor(arguments.workers) as pool:
            seeds = range(1, arguments.seeds + 1)
            tried, usual = (
                np.array(list(pool.map(partial(scores, corpus, arguments.model, x), seeds)))
                for x in kinds.values()
            )
        by_word = np.sqrt(tried.var(axis=0).mean() / usual.var(axis=0).mean())
        by_list = tried.mean(axis=1).std() / usual.mean(axis=1).std()
        means = tried.mean(axis=0), usual.mean(axis=0)
        # Fits with one seed start from the same weights, so only different seeds are compared.
        n, r = len(seeds), np.corrcoef(tried, usual)
        across, within = (x[~np.eye(n, dtype=bool)].mean() for x in (r[:n, n:], r[n:, n:]))
        print(
            f"{name}, {tried.shape[1]} words, {' against '.join(kinds)}: spread across seeds "
            f"{by_word:.2f} for a word and {by_list:.2f} for the list's mean; spread across words "
            f"{means[0].std() / means[1].std():.2f}; r = {np.corrcoef(*means)[0, 1]:.3f} for the "
            f"means, {across:.3f} for a fit of each, and {within:.3f} for two of the latter",
            flush=True,
        )


if __name__ == "__main__":
    main()
