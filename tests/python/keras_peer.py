"""Keras 3 on its torch back end, as the reference."""

import os

import numpy as np

os.environ["KERAS_BACKEND"] = "torch"
import keras

from pyembed import neural

# Padding at the front, in the middle and at the end, none, and nothing else.
IDS = np.array(
    [[0, 0, 3, 4, 5, 6], [1, 0, 0, 2, 0, 7], [8, 9, 1, 0, 0, 0], [1, 2, 3, 4, 5, 6], [0] * 6]
)


def twins(build, *, mask_zero=False):
    """Build one model with each library, on an embedding, and give both the same random weights."""
    models = []
    for library in (neural, keras):
        ids = library.Input([IDS.shape[1]])
        vectors = library.layers.Embedding(10, 4, mask_zero=mask_zero)(ids)
        models.append(library.Model(ids, build(library.layers, vectors)))
    # Keras 3.16 drops the mask after a recurrent layer, with a warning. Its manual passes it on.
    for layer in models[1].layers:
        layer.supports_masking |= isinstance(layer, keras.layers.RNN | keras.layers.Bidirectional)
    random = np.random.default_rng(1)
    weights = [random.normal(0, 0.5, each.shape) for each in models[1].get_weights()]
    for model in models:
        model.set_weights(weights)
    return models
