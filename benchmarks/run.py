"""Run pyembed beside its peers on one text file, and print a table.

python benchmarks/run.py TEXT [--only skipgram cbow ...] [--quick]

The file has one document a line, with its words in lower case and parted by spaces. It may be
compressed. Each measurement runs alone, in a process of its own; keep the machine idle meanwhile.

`--quick` compares only word2vec with gensim. gensim then trains for one epoch, which is counted
five times, and is not scored.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_name

import pyembed as pe
from pyembed._unpacking import open_bytes

Result = dict[str, Any]
Row = list[str]

HERE = Path(__file__).parent
USUAL = {"dim": 100, "window": 5, "negative": 5, "min_count": 5, "sample": 1e-3}
RATES = {"skipgram": 0.025, "cbow": 0.05, "fasttext": 0.05}
AVX2_FEATURES = "64bit sse sse2 sse3 ssse3 sse4.1 sse4.2 popcnt cx16 avx avx2 fma f16c bmi bmi2"
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": ",".join(f"+{name}" for name in AVX2_FEATURES.split()),
}
SHORT_TEXT_TOKENS = 1_000_000
ANALOGY_WORDS = 30_000
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
HEADER = ["Work", "Peer", "Peer, s", "pyembed, s", "Ratio", "Peer's quality", "pyembed's quality"]
HEADER += ["Peer, MB", "pyembed, MB", "Compiling, s"]


class Bench:
    def __init__(self, source: Path, folder: Path, quick: bool) -> None:
        self.quick = quick
        self.folder, self.text, self.short = folder, folder / "text.txt", folder / "short.txt"
        with open_bytes(source) as stream, open(self.text, "wb") as copy:
            shutil.copyfileobj(stream, copy)
        with open(self.text, "rb") as stream, open(self.short, "wb") as copy:
            n_tokens = 0
            while n_tokens < SHORT_TEXT_TOKENS and (line := stream.readline()):
                n_tokens += len(line.split())
                copy.write(line)
        table = pe.count_words(pe.read_corpus(self.text, progress=False), progress=False)
        self.ranked_words, self.n_tokens = list(table.word), int(table["count"].sum())
        self._done: dict[str, Result] = {}

    def python(
        self, job: str, text: Path, scored: bool = True, avx2: bool = False, **options: Any
    ) -> Result:
        (self.folder / "job.json").write_text(
            json.dumps({"job": job, "text": str(text), **options})
        )
        command = [sys.executable, str(HERE / "jobs.py"), str(self.folder / "job.json")]
        # An empty cache, so that compiling is timed and is part of the peak memory.
        with tempfile.TemporaryDirectory() as cache:
            label = f"{job} {text.name} {options} {avx2=}"
            processor = AVX2 if avx2 else {}
            empty = {} if text == self.short else {"NUMBA_CACHE_DIR": cache}
            return self._run(label, command, scored, **empty, **processor)

    def gensim(self, options: Result) -> Result:
        if not self.quick:
            return self.python("gensim_train", self.text, **options)
        one = self.python("gensim_train", self.text, scored=False, **{**options, "epochs": 1})
        return one | {"seconds": one["seconds"] * options["epochs"]}

    def r(self, package: str, work: str, text: Path, scored: bool = True, **options: Any) -> Result:
        if package == "pyembed" and text == self.text:
            self.r(package, work, self.short, False, **{**options, "epochs": 1})  # compiles
        script = [str(HERE / "scripts.R"), package, work, str(text), str(self.folder / "job")]
        command = ["Rscript", *script, *(f"{name}={value}" for name, value in options.items())]
        return self._run(f"R {package} {work} {text.name} {options}", command, scored)

    def _run(self, label: str, command: list[str], scored: bool, **variables: str) -> Result:
        if label not in self._done:
            print(label, file=sys.stderr, flush=True)
            environment = {**os.environ, **ONE_THREAD, **variables}
            ended = subprocess.run(command, env=environment, capture_output=True, text=True)
            if ended.returncode:
                sys.exit(f"That job failed:\n{ended.stderr[-2000:]}")
            result = json.loads((self.folder / "job.out").read_text())
            if scored:
                result |= self._quality(pe.read_embedding(self.folder / "job.bin", progress=False))
            self._done[label] = result
        return self._done[label]

    def _quality(self, trained: pe.Embedding) -> Result:
        words = [word for word in self.ranked_words if word in trained]  # one order for all
        ranked = pe.as_embedding(trained[words], words)
        analogies = pe.evaluate_analogies(ranked, limit=ANALOGY_WORDS, progress=False)
        scores = [*pe.evaluate_similarity(ranked).spearman, analogies.accuracy.iloc[-1]]
        return {"quality": scores, "bits": hash(trained.vectors.tobytes())}


def row(work: str, peer: str, theirs: Result, ours: Result, time: str = "seconds") -> Row:
    both, whole_job = (theirs, ours), time != "counting"
    return [
        work,
        peer,
        *(f"{each[time]:.1f}" for each in both),
        f"**{theirs[time] / ours[time]:.3g}**",
        *(" / ".join(f"{x:.3f}" for x in each.get("quality", ())) * whole_job for each in both),
        *(f"{each['memory']:,.0f}" * whole_job for each in both),
        f"{ours['compile']:.1f}" if "compile" in ours and whole_job else "",
    ]


def options_of(model: str, epochs: int = 5, **other: Any) -> Result:
    return {**USUAL, **other, "epochs": epochs, "learning_rate": RATES[model], "model": model}


def against_gensim(bench: Bench, model: str, **other: Any) -> Iterator[Row]:
    options = options_of(model, **other)
    ours, theirs = bench.python("pyembed_train", bench.text, **options), bench.gensim(options)
    yield row(", ".join([model, describe(other)]).strip(", "), "gensim", theirs, ours)


def skipgram(bench: Bench) -> Iterator[Row]:
    yield from against_gensim(bench, "skipgram")
    options = options_of("skipgram")
    ours, theirs = bench.python("pyembed_train", bench.text, **options), bench.gensim(options)
    narrow = bench.python("pyembed_train", bench.text, avx2=True, **options)
    yield row(f"skipgram with AVX2 alone, {same_bits(ours, narrow)}", "gensim", theirs, narrow)
    two = bench.python("pyembed_train", bench.text, threads=2, **options)
    yield row(f"skipgram on two threads, {same_bits(ours, two)}", "one thread", ours, two)


def facebook(bench: Bench) -> Iterator[Row]:
    options = options_of("fasttext", epochs=1)
    ours, theirs = (
        bench.python(x, bench.text, **options) for x in ("pyembed_train", "fasttext_train")
    )
    yield row("fasttext, epochs 1", "fasttext", theirs, ours)


def same_bits(one: Result, other: Result) -> str:
    return "same bits" if one["bits"] == other["bits"] else "DIFFERENT BITS"


def glove(bench: Bench) -> Iterator[Row]:
    options = {"dim": 100, "window": 5, "epochs": 10}
    one, two = (
        bench.python("pyembed_train", bench.text, model="glove", threads=n, **options)
        for n in (1, 2)
    )
    from_r, theirs = (
        bench.r(name, "glove", bench.text, **options) for name in ("pyembed", "text2vec")
    )
    yield row("co-occurrence", "text2vec", theirs, one, "counting")
    yield row("glove, epochs 10", "text2vec", theirs, one)
    yield row(f"glove on two threads, {same_bits(one, two)}", "one thread", one, two)
    yield row("R script, texts to glove", "text2vec", theirs, from_r, "whole")


def word2vec_in_r(bench: Bench) -> Iterator[Row]:
    options = {"dim": 100, "window": 5, "negative": 5, "epochs": 5, "learning_rate": 0.05}
    ours, theirs = (
        bench.r(name, "skipgram", bench.text, **options) for name in ("pyembed", "word2vec")
    )
    yield row("R script, texts to skipgram", "word2vec", theirs, ours, "whole")


def reading(bench: Bench) -> Iterator[Row]:
    path, random = bench.folder / "vectors.txt", np.random.default_rng(1)
    vectors = pe.as_embedding(random.normal(size=(400_000, 100)), [f"w{n}" for n in range(400_000)])
    pe.write_embedding(vectors, path, progress=False)
    ours, theirs = (bench.python(job, path, False) for job in ("pyembed_read", "gensim_read"))
    work = f"reading 400,000 x 100 (160 MB, interpreter {ours['interpreter']:.0f} MB)"
    yield row(work, "gensim", theirs, ours)


def describe(options: Result) -> str:
    return ", ".join(f"{name} {value}" for name, value in options.items())


PARTS = {
    "skipgram": skipgram,
    "cbow": lambda bench: against_gensim(bench, "cbow"),
    "glove": glove,
    "skipgram-300": lambda bench: against_gensim(bench, "skipgram", dim=300),
    "fasttext": lambda bench: against_gensim(bench, "fasttext"),
    "reading": reading,
    "r-word2vec": word2vec_in_r,
    "facebook": facebook,
}
QUICK_PARTS = "skipgram", "cbow", "skipgram-300"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS)
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    if not arguments.text.is_file():
        parser.error("name a text file, as in: make benchmark TEXT=corpus.txt")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.text, Path(folder), arguments.quick)
        packages = {name: version(name) for name in ("pyembed", "numba", "gensim", "fasttext")}
        processor = get_host_cpu_name()
        print(
            f"{bench.n_tokens:,} tokens; {platform.platform()}; {processor}; {describe(packages)}\n"
        )
        print(f"| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|", flush=True)
        for part in arguments.only or (QUICK_PARTS if arguments.quick else PARTS):
            for cells in PARTS[part](bench):
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
