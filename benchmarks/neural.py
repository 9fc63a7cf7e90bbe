"""Time the networks beside Keras 3 and bare torch, and score the language models.

python benchmarks/neural.py speed
python benchmarks/neural.py language FOLDER    # holds train.txt and test.txt, a sentence a line
python benchmarks/neural.py vocabulary TEXT    # a text with over 50,000 distinct words
"""

from __future__ import annotations

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

import pyembed as pe

N_IDS, DIM, BATCH, ROUNDS = 10_000, 64, 32, 5
READERS = {
    "LSTM": (lambda layers: layers.LSTM(DIM), partial(torch.nn.LSTM, DIM, DIM)),
    "GRU": (lambda layers: layers.GRU(DIM), partial(torch.nn.GRU, DIM, DIM)),
    "bidirectional LSTM": (
        lambda layers: layers.Bidirectional(layers.LSTM(DIM)),
        partial(torch.nn.LSTM, DIM, DIM, bidirectional=True),
    ),
}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def keras_style_epoch(library: Any, reader: Any, x: Any, y: Any) -> Callable[[], Any]:
    layers = library.layers
    stack = [layers.Embedding(N_IDS, DIM), reader(layers), layers.Dense(1, activation="sigmoid")]
    model = library.Sequential(stack)
    model.compile(optimizer="adam", loss="binary_crossentropy")
    return partial(model.fit, x, y, batch_size=BATCH, epochs=1, verbose=0)


def bare_epoch(reader: Any, x: Any, y: Any) -> Callable[[], None]:
    table, recurrent = torch.nn.Embedding(N_IDS, DIM), reader(batch_first=True)
    head = torch.nn.Linear(DIM * (1 + recurrent.bidirectional), 1)
    adam = torch.optim.Adam(torch.nn.ModuleList([table, recurrent, head]).parameters())
    ids, targets = torch.from_numpy(x), torch.from_numpy(y).float()

    def epoch() -> None:
        for rows in torch.randperm(len(ids)).split(BATCH):
            state = recurrent(table(ids[rows]))[1]
            last = torch.cat(list(state[0] if isinstance(state, tuple) else state), 1)
            adam.zero_grad()
            loss = torch.nn.functional.binary_cross_entropy_with_logits
            loss(head(last)[:, 0], targets[rows]).backward()
            adam.step()

    return epoch


def speed(_: Path) -> None:
    os.environ["KERAS_BACKEND"] = "torch"
    import keras

    random = np.random.default_rng(1)
    x, y = random.integers(1, N_IDS, (2000, 100)), random.integers(2, size=2000)
    print(f"Keras {keras.__version__}, torch {torch.__version__}\n")
    print("| Layer | Keras, s | torch.nn, s | pyembed, s | Times Keras | Times torch.nn |")
    for name, (reader, bare) in READERS.items():
        theirs, ours = (keras_style_epoch(each, reader, x, y) for each in (keras, pe.neural))
        epochs = theirs, bare_epoch(bare, x, y), ours
        # They take turns, so a busy machine slows all alike. The first round warms up.
        rounds = [[timed(epoch)[0] for epoch in epochs] for _ in range(ROUNDS + 1)]
        seconds = np.median(rounds[1:], axis=0)
        cells = [*seconds, *(seconds[:2] / seconds[2])]
        print(f"| {name} | {' | '.join(f'{cell:.2f}' for cell in cells)} |", flush=True)


def language(folder: Path) -> None:
    training, test = (
        pe.as_corpus([line.split() for line in (folder / name).read_text().splitlines() if line])
        for name in ("train.txt", "test.txt")
    )
    train = partial(pe.train_language_model, training, min_count=1, progress=False)
    allowed = None
    print("| Model | Epochs | Training, s | Test perplexity |")
    for name in ("lstm", "feedforward", "transformer"):
        epochs = (
            3.0 if allowed is None else 0.2 * allowed / timed(partial(train, name, epochs=0.2))[0]
        )
        seconds, model = timed(partial(train, name, epochs=epochs))
        allowed = allowed or seconds
        perplexity = model.perplexity(test, progress=False)
        print(f"| {name} | {epochs:.1f} | {seconds:.0f} | {perplexity:.1f} |", flush=True)


def vocabulary(text: Path) -> None:
    corpus, n_tokens = pe.read_corpus(text, progress=False), 1_000_000
    train = partial(pe.train_lstm, corpus, min_count=1, progress=False)
    print("| Words | Tokens a second, set-up included |")
    for n_words in (5_000, 50_000):
        seconds, _ = timed(partial(train, max_words=n_words, epochs=n_tokens / corpus.n_tokens))
        print(f"| {n_words:,} | {n_tokens / seconds:,.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "language", "vocabulary"])
    parser.add_argument("path", type=Path, nargs="?")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    globals()[arguments.part](arguments.path)
