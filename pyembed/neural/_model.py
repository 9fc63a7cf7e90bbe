"""Models: layers joined from inputs to an output."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from pyembed._checks import flag, whole_number
from pyembed._device import choose_device, computing
from pyembed._errors import InputError, listing
from pyembed._files import PathLike
from pyembed.neural import _saving, losses, optimizers
from pyembed.neural._config import resolve
from pyembed.neural._data import Examples, as_array, example_weights
from pyembed.neural._flow import Pass
from pyembed.neural._graph import Graph
from pyembed.neural._history import History
from pyembed.neural._network import Compiled, Network
from pyembed.neural._summary import summary_of
from pyembed.neural._training import Loop, line_of
from pyembed.neural.callbacks import Callback
from pyembed.neural.layers._base import Layer, Node, new_name
from pyembed.neural.metrics import _resolved

Verbose = int | str  # 0 is silent, 2 prints a line an epoch, and 1 or "auto" adds a bar


class Model(Network):
    """A functional model, with one or more inputs and one output.

    >>> from pyembed.neural import Input, layers
    >>> ids = Input([20])
    >>> state = layers.Bidirectional(layers.GRU(4))(layers.Embedding(100, 8)(ids))
    >>> Model(ids, layers.Dense(1, "sigmoid")(state)).output.shape
    (None, 1)

    `device` is "auto" for a GPU where there is one, or a name such as "cpu" or "cuda:1".
    """

    def __init__(self, inputs: Any, outputs: Any, name: str | None = None) -> None:
        sources, ends = (
            list(each) if isinstance(each, list | tuple) else [each] for each in (inputs, outputs)
        )
        if not all(isinstance(node, Node) for node in sources + ends):
            raise InputError("`inputs` and `outputs` take an `Input` and a layer's result.")
        if len(ends) != 1:
            raise InputError(f"pyembed's models have one output, not {len(ends)}. Make one each.")
        self.name = name or new_name("Functional")
        self._joined = Graph(sources, ends[0])

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {listing(layer.name for layer in self.layers)}>"

    @property
    def input(self) -> Node | list[Node]:
        return self._graph.inputs[0] if len(self._graph.inputs) == 1 else self._graph.inputs

    @property
    def output(self) -> Node:
        return self._graph.output

    def get_layer(self, name: str | None = None, index: int | None = None) -> Layer:
        """Find a layer by name, or by its place in `layers`, from 0.

        >>> from pyembed.neural import Sequential, layers
        >>> Sequential([layers.Embedding(10, 4, name="words")]).get_layer("words")
        <Embedding layer 'words'>

        Returns
        -------
        Layer
            The model's own layer, so that a change to it changes the model.

        See Also
        --------
        summary, get_weights
        """
        layers = self.layers
        if (name is None) == (index is None):
            raise InputError("Give either `name` or `index`.")
        if name is None:
            return layers[whole_number(index, "index", -len(layers), len(layers) - 1)]
        if len(found := [layer for layer in layers if layer.name == name]) != 1:
            names = listing((layer.name for layer in layers), 50)
            raise InputError(f"{len(found) or 'No'} layers are called {name!r}. There are {names}.")
        return found[0]

    def summary(self) -> None:
        """Print each layer with the shape of its output and its number of weights.

        >>> from pyembed.neural import Sequential, layers
        >>> Sequential([layers.Embedding(10, 4, name="words")], name="reviews").summary()
        Model: "reviews"
        ----------------------------------------------------------
        Layer (type)        Output Shape     Param #  Connected to
        ----------------------------------------------------------
        input (InputLayer)  (None, None)           0
        words (Embedding)   (None, None, 4)       40  input
        ----------------------------------------------------------
        Total params: 40
        Trainable params: 40
        Non-trainable params: 0

        See Also
        --------
        count_params, get_layer
        """
        print(summary_of(self))

    def compile(self, optimizer: Any = "rmsprop", loss: Any = None, metrics: Any = None) -> None:
        """Choose how to train. Each is one of Keras's names, or an object.

        >>> from pyembed.neural import Sequential, layers
        >>> model = Sequential([layers.Dense(1, "sigmoid")])
        >>> model.compile("adam", "binary_crossentropy", metrics=["accuracy"])

        See Also
        --------
        fit, evaluate
        """
        self._compilation = Compiled(
            resolve(optimizer, "optimizer", optimizers.Optimizer, optimizers._NAMED)._fresh(),
            resolve(loss, "loss", losses.Loss, losses._NAMED),
            _resolved(metrics),
        )

    def fit(
        self,
        x: Any,
        y: Any,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: Verbose = "auto",
        callbacks: Sequence[Callback] | None = None,
        validation_split: float = 0.0,
        validation_data: Sequence[Any] | None = None,
        shuffle: bool = True,
        class_weight: Mapping[Any, float] | None = None,
        sample_weight: Any = None,
        initial_epoch: int = 0,
        *,
        device: str = "auto",
    ) -> History:
        """Train in batches, of 32 by default. `validation_split` holds back the last rows.

        >>> from pyembed.neural import Sequential, layers
        >>> model = Sequential([layers.Dense(1, "sigmoid")])
        >>> model.compile("adam", "binary_crossentropy", metrics=["accuracy"])
        >>> list(model.fit([[-1], [1]], [0, 1], epochs=3, verbose=0).history)
        ['loss', 'accuracy']

        Returns
        -------
        History
            The loss and each metric, by epoch. The model itself is changed in place.

        See Also
        --------
        compile, evaluate, predict, EarlyStopping
        """
        last = whole_number(epochs, "epochs")
        span = range(whole_number(initial_epoch, "initial_epoch", 0, last - 1), last)
        training = self._examples(x, y, sample_weight, class_weight)
        if validation_data is None:
            training, validation = training.split(validation_split)
        elif isinstance(validation_data, list | tuple) and len(validation_data) in (2, 3):
            validation = self._examples(*validation_data)
        else:
            raise InputError("`validation_data` must be a list of x and y.")
        if validation is not None and class_weight is not None and validation_data is None:
            validation = Examples(validation.inputs, validation.targets, None, validation.rows)
        listed = callbacks if isinstance(callbacks, list | tuple) else [callbacks]
        hooks = [resolve(each, "callbacks", Callback) for each in listed if each is not None]
        loop, shuffled = self._loop(device, batch_size, verbose), flag(shuffle, "shuffle")
        with computing():
            return loop.fit(
                training, validation, span, hooks, shuffle=shuffled, prints=verbose != 0
            )

    def evaluate(
        self,
        x: Any,
        y: Any,
        batch_size: int | None = None,
        verbose: Verbose = "auto",
        sample_weight: Any = None,
        *,
        return_dict: bool = False,
        device: str = "auto",
    ) -> Any:
        """Score the model on examples whose right answers are `y`.

        >>> from pyembed.neural import Sequential, layers
        >>> model = Sequential([layers.Dense(1, kernel_initializer="ones")])
        >>> model.compile(loss="mse")
        >>> model.evaluate([[1], [2]], [1, 4], verbose=0)
        2.0

        Returns
        -------
        float, list or dict
            The loss, or with metrics a list of the loss and each metric. `return_dict` names them.

        See Also
        --------
        fit, predict
        """
        examples = self._examples(x, y, sample_weight)
        logs = self._loop(device, batch_size, verbose).score(examples)
        if verbose != 0:
            print(line_of(logs))
        return logs if return_dict else list(logs.values()) if len(logs) > 1 else logs["loss"]

    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: Verbose = "auto",
        *,
        device: str = "auto",
    ) -> NDArray[np.float32]:
        """Run the model on examples.

        >>> from pyembed.neural import Sequential, layers
        >>> model = Sequential([layers.Dense(1, kernel_initializer="ones")])
        >>> model.predict([[1, 2], [3, 4]]).tolist()
        [[3.0], [7.0]]

        Returns
        -------
        array
            The last layer's output, with a row for each example.

        See Also
        --------
        fit, evaluate
        """
        return self._collect(x, None, device, batch_size, verbose)

    def attention_weights(
        self, x: Any, layer: str | None = None, *, device: str = "auto"
    ) -> NDArray[np.float32]:
        """Show what the named attention layer, or else the last, attended to.

        >>> from pyembed.neural import Sequential, layers
        >>> model = Sequential([layers.Embedding(10, 4), layers.AttentionPooling()])
        >>> model.attention_weights([[1, 2, 3]]).shape
        (1, 3)

        Returns
        -------
        array
            Its shape is (examples, steps) for pooling, and (examples, heads, steps, steps)
            otherwise.

        See Also
        --------
        predict, AttentionPooling
        """
        kinds = "AttentionPooling", "MultiHeadAttention", "TransformerEncoder"
        layers = self.layers if layer is None else [self.get_layer(layer)]
        if not (found := [each for each in layers if type(each).__name__ in kinds]):
            raise InputError(f"Only these layers have attention weights: {listing(kinds)}.")
        return self._collect(x, found[-1], device, None, "auto")

    def save(self, filepath: PathLike) -> None:
        """Write the layers, their weights and the optimiser's state. `load_model` reads them.

        >>> from pyembed.neural import Sequential, layers
        >>> Sequential([layers.Embedding(10, 4)]).save("model.network")

        See Also
        --------
        load_model, save_weights
        """
        _saving.save_model(self, filepath)

    def save_weights(self, filepath: PathLike) -> None:
        """Write the weights alone. A model with the same layers reads them with `load_weights`.

        >>> from pyembed.neural import Sequential, layers
        >>> Sequential([layers.Embedding(10, 4)]).save_weights("model.weights")

        See Also
        --------
        load_weights, save
        """
        _saving.save_weights(self, filepath)

    def load_weights(self, filepath: PathLike) -> None:
        """Take the weights from a file of `save` or `save_weights`.

        >>> from pyembed.neural import Sequential, layers
        >>> Sequential([layers.Embedding(10, 4)]).save_weights("model.weights")
        >>> Sequential([layers.Embedding(10, 4)]).load_weights("model.weights")

        See Also
        --------
        save_weights, load_model
        """
        self.set_weights(_saving.read_weights(filepath))

    def _arrays(self, x: Any) -> tuple[list[Any], Any]:
        return self._graph.arrays(x)

    def _examples(
        self, x: Any, y: Any, sample_weight: Any = None, class_weight: Any = None
    ) -> Examples:
        loss, (arrays, shape) = self._compiled.loss, self._arrays(x)
        targets = loss._targets(as_array(y, "y"), shape, self.output.name)
        return Examples.of(arrays, targets, example_weights(targets, class_weight, sample_weight))

    def _loop(self, device: Any, batch_size: Any, verbose: Any) -> Loop:
        if verbose not in (0, 1, 2, "auto"):
            raise InputError(f"`verbose` must be 0, 1, 2 or 'auto', not {verbose!r}.")
        chosen, trained = choose_device(device), self._trained()
        for variable in self._variables:
            variable.prepare(chosen, variable in trained)
        size = 32 if batch_size is None else whole_number(batch_size, "batch_size")
        return Loop(self, chosen, size, verbose in (1, "auto"))

    @torch.no_grad()
    def _collect(
        self, x: Any, attending: Layer | None, device: Any, batch_size: Any, verbose: Any
    ) -> NDArray[np.float32]:
        examples = Examples.of(self._arrays(x)[0])
        loop = self._loop(device, batch_size, verbose)
        run = Pass(loop.device, keeps_attention=attending is not None)
        parts = [
            (output.values if attending is None else run.attention[attending]).cpu().numpy()
            for _, output in loop.outputs(examples, run, "Predicting")
        ]
        # Raw texts are padded batch by batch, so the parts may differ in length.
        full = np.max([part.shape for part in parts], axis=0)
        gaps = ([(0, 0), *((0, gap) for gap in (full - part.shape)[1:])] for part in parts)
        return np.concatenate([np.pad(*pair) for pair in zip(parts, gaps, strict=True)])
