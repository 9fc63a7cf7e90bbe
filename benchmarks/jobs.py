"""One measurement, in a process of its own: `python jobs.py JOB.json`.

A job prints nothing. It writes its timings to JOB.out, and its vectors to JOB.bin.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

Result = dict[str, Any]
WARM_UP = ["she flies a plane and he flies a kite"] * 50


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def memory(field: str = "VmHWM") -> float:
    """Return this process's peak or present memory in MB, on Linux."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next(
        (int(x.split()[1]) * 1024 / 1e6 for x in lines if x.startswith(field)), float("nan")
    )


def pyembed_train(text: str, vectors: Path, model: str, **options: Any) -> Result:
    import pyembed as pe
    from pyembed.models import rounds
    from pyembed.study.model import train_model

    train = train_model(model, {"threads": 1, "progress": False, **options})
    # Only a long fit has lanes, so this short one is given some, to compile their kernel too.
    with patch.multiple(rounds, _FEWEST_TOKENS=0, _SMALLEST_BUDGET=0, _ALONE=2**10):
        _, compiling = timed(lambda: train(WARM_UP * 20))
    corpus = pe.read_corpus(text, progress=False)
    result = {"compile": compiling}
    if model == "glove":
        counting = {name: options.pop(name) for name in ["window"] if name in options}
        threads = options.pop("threads", 1)
        corpus, result["counting"] = timed(
            lambda: pe.count_cooccurrence(corpus, threads=threads, progress=False, **counting)
        )
        train = train_model(model, {"threads": threads, "progress": False, **options})
    embedding, result["seconds"] = timed(lambda: train(corpus))
    result["memory"] = memory()
    pe.write_embedding(pe.as_embedding(embedding.vectors, embedding.words), vectors, progress=False)
    return result


def gensim_train(
    text: str, vectors: Path, model: str, dim: int, learning_rate: float, **options: Any
) -> Result:
    from gensim.models import FastText, Word2Vec

    kind = FastText if model == "fasttext" else Word2Vec
    peer = kind(vector_size=dim, alpha=learning_rate, sg=model != "cbow", workers=1, **options)
    peer.build_vocab(corpus_file=text)  # not timed. A file is gensim's fastest way in.
    size = {"total_words": peer.corpus_total_words, "epochs": peer.epochs}
    _, seconds = timed(lambda: peer.train(corpus_file=text, **size))
    peak = memory()
    peer.wv.save_word2vec_format(str(vectors), binary=True)
    return {"seconds": seconds, "memory": peak}


def fasttext_train(
    text: str,
    vectors: Path,
    dim: int,
    window: int,
    negative: int,
    epochs: int,
    learning_rate: float,
    **_: Any,
) -> Result:
    import fasttext

    shared = {"dim": dim, "ws": window, "neg": negative, "lr": learning_rate, "t": 1e-3}
    shared |= {"thread": 1, "verbose": 0}
    # It cannot be timed apart from reading and setting up, so a run without training is subtracted.
    _, setting_up = timed(lambda: fasttext.train_unsupervised(text, epoch=0, **shared))
    peer, seconds = timed(lambda: fasttext.train_unsupervised(text, epoch=epochs, **shared))
    peak, words = memory(), [word for word in peer.words if word != "</s>"]
    with open(vectors, "wb") as stream:
        stream.write(f"{len(words)} {dim}\n".encode())
        stream.writelines(word.encode() + b" " + peer[word].tobytes() for word in words)
    return {"seconds": seconds - setting_up, "memory": peak}


def pyembed_read(text: str, vectors: Path) -> Result:
    import pyembed as pe

    vectors.write_text("she 1 2\n")
    _, compiling = timed(lambda: pe.read_embedding(vectors))
    vectors.unlink()
    before = memory("VmRSS")
    _, seconds = timed(lambda: pe.read_embedding(text, progress=False))
    return {"seconds": seconds, "compile": compiling, "memory": memory(), "interpreter": before}


def gensim_read(text: str, vectors: Path) -> Result:
    from gensim.models import KeyedVectors

    _, seconds = timed(lambda: KeyedVectors.load_word2vec_format(text))
    return {"seconds": seconds, "memory": memory()}


JOBS: dict[str, Callable[..., Result]] = {
    job.__name__: job
    for job in (pyembed_train, gensim_train, fasttext_train, pyembed_read, gensim_read)
}

if __name__ == "__main__":
    request = Path(sys.argv[1])
    arguments = json.loads(request.read_text())
    outcome = JOBS[arguments.pop("job")](vectors=request.with_suffix(".bin"), **arguments)
    request.with_suffix(".out").write_text(json.dumps(outcome))
