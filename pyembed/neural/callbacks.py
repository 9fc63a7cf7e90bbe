"""What happens between the epochs of a fit."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from pyembed._errors import InputError, listing
from pyembed._files import as_path, writable
from pyembed.neural._config import Configurable, Flag, Share, Size, String, Whole, among
from pyembed.neural._network import Network
from pyembed.neural._saving import save_model, save_weights

__all__ = ["EarlyStopping", "ModelCheckpoint", "ReduceLROnPlateau"]

_Mode = Annotated[str, among("auto", "min", "max")]
_Verbose = Annotated[Any, lambda value, name: bool(value)]
_Path = Annotated[Any, lambda value, name: os.fspath(as_path(value))]


class Callback(Configurable):
    def _begin(self, names: list[str]) -> None:
        """Start a fit that will report these measures."""

    def _after_epoch(self, model: Network, epoch: int, logs: Mapping[str, float]) -> bool:
        """Return whether to stop. `epoch` counts from 0."""
        return False

    def _end(self, model: Network) -> None:
        """Finish the fit."""


class _Best:
    """The best value so far of one measure."""

    def __init__(self, monitor: str, mode: str, names: list[str], margin: float = 0) -> None:
        if monitor not in names:
            hint = " Give `validation_split` or `validation_data`." * (monitor[4:] in names)
            raise InputError(f"`monitor` is {monitor!r}, but the fit has {listing(names)}.{hint}")
        falls = monitor.lower().endswith(("loss", "error", "mse", "mae"))
        self._sign = -1 if mode == "min" or (mode == "auto" and falls) else 1
        self._monitor, self._margin, self._best = monitor, margin, -math.inf

    def is_beaten_by(self, logs: Mapping[str, float]) -> bool:
        value = self._sign * logs[self._monitor]
        if beaten := value - self._margin > self._best:
            self._best = value
        return beaten


@dataclass(eq=False)
class EarlyStopping(Callback):
    """Stops once `monitor` has not improved by more than `min_delta` for `patience` epochs."""

    monitor: String = "val_loss"
    min_delta: Size = 0.0
    patience: Whole = 0
    verbose: _Verbose = False
    mode: _Mode = "auto"
    _: KW_ONLY
    restore_best_weights: Flag = False
    start_from_epoch: Whole = 0
    _least_epochs = 0  # the best is noted from the start, but there is no stop before this

    def _begin(self, names: list[str]) -> None:
        self._best = _Best(self.monitor, self.mode, names, self.min_delta)
        self._weights: list[Any] | None = None
        self.best_epoch = self.stopped_epoch = 0

    def _after_epoch(self, model: Network, epoch: int, logs: Mapping[str, float]) -> bool:
        if epoch < self.start_from_epoch:
            return False
        if self._best.is_beaten_by(logs):
            self.best_epoch = epoch
            self._weights = model.get_weights() if self.restore_best_weights else None
        elif epoch - self.best_epoch >= self.patience and epoch >= self._least_epochs:
            self.stopped_epoch = epoch
            if self.verbose:
                print(f"Stopped after epoch {epoch + 1}; the best was {self.best_epoch + 1}.")
        return self.stopped_epoch > 0

    def _end(self, model: Network) -> None:
        if self._weights is not None:
            model.set_weights(self._weights)


@dataclass(eq=False)
class ModelCheckpoint(Callback):
    """Saves after each epoch. `filepath` may hold fields, as in "{epoch:02d}-{val_loss:.2f}"."""

    filepath: _Path
    monitor: String = "val_loss"
    verbose: _Verbose = False
    save_best_only: Flag = False
    save_weights_only: Flag = False
    mode: _Mode = "auto"

    def _begin(self, names: list[str]) -> None:
        self._best = _Best(self.monitor, self.mode, names) if self.save_best_only else None
        try:
            first = as_path(self.filepath.format(epoch=1, **dict.fromkeys(names, 0.0)))
        except (KeyError, IndexError, ValueError):
            raise InputError(
                f"The fields in `filepath` {self.filepath!r} must be among epoch, {listing(names)}."
            ) from None
        first.parent.mkdir(parents=True, exist_ok=True)
        writable(first)

    def _after_epoch(self, model: Network, epoch: int, logs: Mapping[str, float]) -> bool:
        if self._best is None or self._best.is_beaten_by(logs):
            path = as_path(self.filepath.format(epoch=epoch + 1, **logs))
            path.parent.mkdir(parents=True, exist_ok=True)
            (save_weights if self.save_weights_only else save_model)(model, path)
            if self.verbose:
                print(f"Saved epoch {epoch + 1} as {path}")
        return False


@dataclass(eq=False)
class ReduceLROnPlateau(Callback):
    """Multiplies the learning rate by `factor` once `monitor` stalls for `patience` epochs."""

    monitor: String = "val_loss"
    factor: Share = 0.1
    patience: Whole = 10
    verbose: _Verbose = False
    mode: _Mode = "auto"
    min_delta: Size = 1e-4
    cooldown: Whole = 0
    min_lr: Size = 0.0

    def _begin(self, names: list[str]) -> None:
        self._best = _Best(self.monitor, self.mode, names, self.min_delta)
        self._waited = self._cooling = 0

    def _after_epoch(self, model: Network, epoch: int, logs: Mapping[str, float]) -> bool:
        self._cooling = max(self._cooling - 1, 0)
        if self._best.is_beaten_by(logs) or self._cooling:
            self._waited = 0
            return False
        self._waited += 1
        optimizer = model._compiled.optimizer
        if self._waited >= self.patience and optimizer.learning_rate > self.min_lr:
            optimizer.learning_rate = max(optimizer.learning_rate * self.factor, self.min_lr)
            self._waited, self._cooling = 0, self.cooldown
            if self.verbose:
                print(f"The learning rate is {optimizer.learning_rate:g} after epoch {epoch + 1}.")
        return False
