"""Neural networks on torch, with Keras's names, defaults and weight layout.

>>> from pyembed.neural import Sequential, layers
>>> model = Sequential([layers.Embedding(100, 8), layers.LSTM(4), layers.Dense(1, "sigmoid")])
>>> model.count_params()
1013
"""

# ruff: noqa: E402
from pyembed._extras import require

require("torch")

from pyembed.neural import (
    callbacks,
    datasets,
    initializers,
    layers,
    losses,
    metrics,
    optimizers,
    preprocessing,
    regularizers,
)
from pyembed.neural._history import History
from pyembed.neural._loading import load_model
from pyembed.neural._model import Model
from pyembed.neural._random import set_random_seed
from pyembed.neural._sequential import Sequential
from pyembed.neural.layers import Input

__all__ = [
    "History",
    "Input",
    "Model",
    "Sequential",
    "callbacks",
    "datasets",
    "initializers",
    "layers",
    "load_model",
    "losses",
    "metrics",
    "optimizers",
    "preprocessing",
    "regularizers",
    "set_random_seed",
]
