"""The layers. Shapes leave out the batch: a sequence of vectors is (steps, features)."""

from pyembed.neural.layers._attention import AttentionPooling, MultiHeadAttention
from pyembed.neural.layers._base import Input, Layer
from pyembed.neural.layers._core import (
    Activation,
    Add,
    BatchNormalization,
    Concatenate,
    Dense,
    Dot,
    Dropout,
    Flatten,
    LayerNormalization,
    SpatialDropout1D,
)
from pyembed.neural.layers._embedding import Embedding, PositionEmbedding
from pyembed.neural.layers._recurrent import GRU, LSTM, SimpleRNN
from pyembed.neural.layers._vectorization import TextVectorization
from pyembed.neural.layers._windows import (
    AveragePooling1D,
    Conv1D,
    GlobalAveragePooling1D,
    GlobalMaxPooling1D,
    MaxPooling1D,
)
from pyembed.neural.layers._wrappers import Bidirectional, TransformerEncoder

__all__ = [
    "GRU",
    "LSTM",
    "Activation",
    "Add",
    "AttentionPooling",
    "AveragePooling1D",
    "BatchNormalization",
    "Bidirectional",
    "Concatenate",
    "Conv1D",
    "Dense",
    "Dot",
    "Dropout",
    "Embedding",
    "Flatten",
    "GlobalAveragePooling1D",
    "GlobalMaxPooling1D",
    "Input",
    "Layer",
    "LayerNormalization",
    "MaxPooling1D",
    "MultiHeadAttention",
    "PositionEmbedding",
    "SimpleRNN",
    "SpatialDropout1D",
    "TextVectorization",
    "TransformerEncoder",
]
