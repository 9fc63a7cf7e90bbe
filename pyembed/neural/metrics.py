"""What a fit reports beside its loss. Each adds up a few numbers over the batches."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pyembed._errors import InputError
from pyembed.neural._config import Configurable, Count, OptionalString, Share, resolve

__all__ = [
    "AUC",
    "BinaryAccuracy",
    "CategoricalAccuracy",
    "Precision",
    "Recall",
    "SparseCategoricalAccuracy",
]


@dataclass(eq=False, kw_only=True)
class Metric(Configurable):
    NAME: ClassVar[str]
    name: OptionalString = None

    def _sums(self, y: Tensor, predicted: Tensor) -> Tensor:
        """Both have one row an example or step. By default, a mean of `_values`."""
        values = self._values(y, predicted).float()
        return torch.stack([values.sum(), values.new_tensor(values.numel())])

    def _values(self, y: Tensor, predicted: Tensor) -> Tensor:
        raise NotImplementedError

    def _result(self, sums: NDArray[np.float64]) -> float:
        return float(sums[0] / sums[1]) if sums[1] else 0.0

    def _require_alike(self, y: Tensor, predicted: Tensor) -> None:
        if y.shape != predicted.shape:
            raise InputError(
                f"The metric {self.name} needs a column of `y` for each of the output's "
                f"{predicted.shape[1]} units. Use `to_categorical`, or the metric accuracy."
            )


@dataclass(eq=False)
class BinaryAccuracy(Metric):
    NAME = "binary_accuracy"
    threshold: Share = 0.5

    def _values(self, y: Tensor, predicted: Tensor) -> Tensor:
        self._require_alike(y, predicted)
        return (predicted > self.threshold) == y


class CategoricalAccuracy(Metric):
    NAME = "categorical_accuracy"

    def _values(self, y: Tensor, predicted: Tensor) -> Tensor:
        if predicted.shape[1] == 1:
            return (predicted > 0.5) == y
        return predicted.argmax(1) == (y[:, 0] if y.shape[1] == 1 else y.argmax(1))


class SparseCategoricalAccuracy(CategoricalAccuracy):
    NAME = "sparse_categorical_accuracy"


class SquaredError(Metric):
    NAME = "mean_squared_error"

    def _values(self, y: Tensor, predicted: Tensor) -> Tensor:
        self._require_alike(y, predicted)
        return (predicted - y).square()


class AbsoluteError(Metric):
    NAME = "mean_absolute_error"

    def _values(self, y: Tensor, predicted: Tensor) -> Tensor:
        self._require_alike(y, predicted)
        return (predicted - y).abs()


@dataclass(eq=False)
class Precision(Metric):
    NAME = "precision"
    thresholds: Share = 0.5

    def _values(self, y: Tensor, predicted: Tensor) -> Tensor:
        self._require_alike(y, predicted)
        return y[predicted > self.thresholds] != 0


@dataclass(eq=False)
class Recall(Metric):
    NAME = "recall"
    thresholds: Share = 0.5

    def _values(self, y: Tensor, predicted: Tensor) -> Tensor:
        self._require_alike(y, predicted)
        return predicted[y != 0] > self.thresholds


@dataclass(eq=False)
class AUC(Metric):
    """The area under the ROC curve, through evenly spaced thresholds as in Keras."""

    NAME = "auc"
    num_thresholds: Count = 200

    def _sums(self, y: Tensor, predicted: Tensor) -> Tensor:
        self._require_alike(y, predicted)
        n_bins = max(self.num_thresholds - 1, 1)
        bins = ((predicted * n_bins).ceil().long() - 1).clamp(0, n_bins - 1)
        return torch.bincount((bins + n_bins * (y != 0)).flatten(), minlength=2 * n_bins)

    def _result(self, sums: NDArray[np.float64]) -> float:
        negatives, positives = sums.reshape(2, -1)
        pairs = negatives.sum() * positives.sum()
        return float(positives @ (negatives.cumsum() - negatives / 2) / pairs) if pairs else 0.0


_KINDS = AUC, BinaryAccuracy, CategoricalAccuracy, SparseCategoricalAccuracy, Precision, Recall
_NAMED: dict[str, Callable[[], Metric]] = {
    **dict.fromkeys(["accuracy", "acc"], CategoricalAccuracy),
    **{kind.NAME: kind for kind in _KINDS},
    **dict.fromkeys(["mse", "mean_squared_error"], SquaredError),
    **dict.fromkeys(["mae", "mean_absolute_error"], AbsoluteError),
}


def _resolved(metrics: Any) -> list[Metric]:
    """A metric given by name is reported under that name, as it was typed."""
    given = metrics if isinstance(metrics, list | tuple) else [] if metrics is None else [metrics]
    found, taken = [], ["loss"]
    for each in given:
        label = each if isinstance(each, str) else None
        if isinstance(each, dict) and "metric" in each:  # from a named list in R
            each, label = each["metric"], each["name"]
        metric = replace(resolve(each, "metrics", Metric, _NAMED))
        name = label or metric.name or metric.NAME
        metric.name = f"{name}_{taken.count(name)}" if name in taken else name
        found.append(metric)
        taken.append(name)
    return found
