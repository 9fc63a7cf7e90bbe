"""Passes over examples: to train, to score and to predict."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pyembed._errors import InputError, diverged
from pyembed._parallel import progress_bar
from pyembed.neural._data import Examples, Rows, batch_of
from pyembed.neural._flow import Flow, Pass
from pyembed.neural._history import History
from pyembed.neural._network import Compiled as Compiled  # earlier pickles name it here
from pyembed.neural._network import Network
from pyembed.neural._random import current_random
from pyembed.neural.callbacks import Callback


@dataclass
class Loop:
    model: Network
    device: torch.device
    batch_size: int
    shows_bar: bool

    def outputs(
        self, examples: Examples, run: Pass, label: str, random: np.random.Generator | None = None
    ) -> Iterator[tuple[Rows, Flow]]:
        with progress_bar(label, "examples", self.shows_bar, len(examples.rows)) as bar:
            bar.leave = False
            for rows in examples.batches(self.batch_size, random):
                batch = [batch_of(array, rows, self.device) for array in examples.inputs]
                yield rows, self.model._graph.run(run, batch)
                bar.update(len(rows))

    @torch.no_grad()
    def score(self, examples: Examples) -> dict[str, float]:
        return self._epoch(examples, Pass(self.device), "Evaluating")

    def _epoch(
        self, examples: Examples, run: Pass, label: str, random: np.random.Generator | None = None
    ) -> dict[str, float]:
        compiled, variables = self.model._compiled, self.model._variables
        tensors = [each.tensor for each in variables]
        penalised = [each for each in self.model._trained() if each.regularizer is not None]
        total, sums = 0.0, [np.zeros(())] * len(compiled.metrics)
        for rows, output in self.outputs(examples, run, label, random):
            y = batch_of(examples.targets, rows, self.device, floats=True)
            losses = compiled.loss._each(y, output)
            if examples.weights is not None:
                weights = batch_of(examples.weights, rows, self.device, floats=True)
                losses = losses * weights.reshape(
                    *weights.shape, *[1] * (losses.ndim - weights.ndim)
                )
            mask = output.mask if losses.ndim > 1 else None
            losses = losses if mask is None else losses[mask]
            loss = losses.sum() / max(losses.numel(), 1)
            loss = sum((each.regularizer(each.tensor) for each in penalised), loss)
            total += loss.item() * len(rows)
            if not math.isfinite(total):
                break  # before the weights are spoilt
            if run.generator is not None:
                loss.backward()
                compiled.optimizer._apply(tensors)
            with torch.no_grad():
                pair = [_as_rows(each, mask) for each in (y, compiled.loss._predictions(output))]
                for at, metric in enumerate(compiled.metrics):
                    sums[at] = sums[at] + metric._sums(*pair).cpu().numpy().astype(float)
        if not math.isfinite(total):
            return dict.fromkeys(compiled.names, math.nan)
        results = (
            metric._result(each) for metric, each in zip(compiled.metrics, sums, strict=True)
        )
        return dict(zip(compiled.names, [total / len(examples.rows), *results], strict=True))

    def fit(
        self,
        training: Examples,
        validation: Examples | None,
        epochs: range,
        callbacks: Sequence[Callback] = (),
        *,
        shuffle: bool = True,
        prints: bool = False,
    ) -> History:
        compiled, random = self.model._compiled, current_random()
        if not self.model._trained():
            raise InputError("The model has no weights to train. Unfreeze a layer, or add one.")
        names = compiled.names + [f"val_{name}" for name in compiled.names if validation]
        steps = math.ceil(len(training.rows) / self.batch_size)
        history = History({name: [] for name in names}, [], {"epochs": epochs.stop, "steps": steps})
        run = Pass.for_training(self.device, random)
        for callback in callbacks:
            callback._begin(names)
        for epoch in epochs:
            label, start = f"Epoch {epoch + 1}/{epochs.stop}", time.perf_counter()
            logs = self._epoch(training, run, label, random if shuffle else None)
            if math.isnan(logs["loss"]):
                raise diverged(epoch, compiled.optimizer.learning_rate)
            if validation is not None:
                logs |= {f"val_{name}": value for name, value in self.score(validation).items()}
            history.epoch.append(epoch)
            for name, value in logs.items():
                history.history[name].append(value)
            if prints:
                print(f"{label} - {time.perf_counter() - start:.0f}s - {line_of(logs)}", flush=True)
            stops = [callback._after_epoch(self.model, epoch, logs) for callback in callbacks]
            if any(stops):
                break
        for callback in callbacks:
            callback._end(self.model)
        return history


def _as_rows(values: Tensor, mask: Tensor | None) -> Tensor:
    return (values if mask is None else values[mask]).reshape(-1, values.shape[-1])


def line_of(logs: dict[str, Any]) -> str:
    return " - ".join(f"{name}: {value:.4f}" for name, value in logs.items())
