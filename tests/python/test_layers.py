import numpy as np
import pytest
import torch
from keras_peer import IDS, keras, twins

from pyembed import InputError, neural
from pyembed.neural import Input, Model, Sequential, layers
from pyembed.neural._flow import ACTIVATIONS, Flow, Pass


def one(name, *values, **options):
    build = lambda L, x: getattr(L, name)(*values, **options)(x)  # noqa: E731
    return pytest.param(build, id=f"{name}{values}{options}")


def both_ways(name, merge_mode="concat", **options):
    def build(L, x):
        return L.Bidirectional(getattr(L, name)(3, **options), merge_mode)(x)

    return pytest.param(build, id=f"Bidirectional-{name}-{merge_mode}{options}")


def encoder(normalize_first):
    def build(L, x):
        if L is layers:
            return L.TransformerEncoder(5, 2, normalize_first=normalize_first)(x)
        norms = [L.LayerNormalization(epsilon=1e-5) for _ in range(2)]
        attend, wide, narrow = L.MultiHeadAttention(2, 2), L.Dense(5, "relu"), L.Dense(4)
        build.order = [attend, *norms, wide, narrow]
        for norm, branch in zip(
            norms, [lambda x: attend(x, x), lambda x: narrow(wide(x))], strict=True
        ):
            x = L.Add()([x, branch(norm(x))]) if normalize_first else norm(L.Add()([x, branch(x)]))
        return x

    return build


RECURRENT = "SimpleRNN", "LSTM", "GRU"
OPTIONS = [
    {},
    {"return_sequences": True},
    {"go_backwards": True},
    {"go_backwards": True, "return_sequences": True},
    {"activation": "relu", "return_sequences": True},
    {"activation": "softsign", "use_bias": False},
    {"use_bias": False, "dropout": 0.3, "recurrent_dropout": 0.3},
]
CASES = [
    *(one(name, 3, **options) for name in RECURRENT for options in OPTIONS),
    one("GRU", 3, reset_after=False),
    one("LSTM", 3, recurrent_activation="hard_sigmoid"),
    *(both_ways(name, return_sequences=each) for name in RECURRENT for each in (False, True)),
    *(both_ways("LSTM", mode, return_sequences=True) for mode in ("sum", "mul", "ave")),
    *(one("Dense", 3, name) for name in ACTIVATIONS),
    one("Activation", "softmax"),
    one("Dropout", 0.5),
    one("SpatialDropout1D", 0.5),
    one("Flatten"),
    one("LayerNormalization"),
    one("LayerNormalization", center=False, epsilon=0.1),
    one("GlobalMaxPooling1D"),
    *(
        one(name, size, strides, padding)
        for name in ("MaxPooling1D", "AveragePooling1D")
        for size, strides, padding in [(2, None, "valid"), (4, 1, "same"), (3, 2, "same")]
    ),
    *(one("Conv1D", 3, 4, step, pad) for step in (1, 2) for pad in ("valid", "same", "causal")),
    one("Conv1D", 3, 2, padding="same", dilation_rate=3, activation="relu"),
    lambda L, x: L.GRU(2)(L.LSTM(3, return_sequences=True)(L.Dense(5)(x))),
    lambda L, x: L.LSTM(2)(L.Concatenate()([x, L.Dense(2)(x)])),
    lambda L, x: L.LSTM(2)(L.Concatenate(axis=1)([x, L.Dense(4)(x)])),
    lambda L, x: L.LSTM(2)(L.Add()([x, L.Dense(4)(x)])),
    lambda L, x: L.LSTM(2)(L.Conv1D(2, 2)(x)),
    lambda L, x: L.Dot((1, 1), normalize=True)([x, L.Dense(2)(x)]),
    lambda L, x: L.Dot(-1)([x, L.GRU(4)(x)]),
    lambda L, x: L.MultiHeadAttention(2, 3)(x, x),
    lambda L, x: L.MultiHeadAttention(2, 3, dropout=0.1)(x, x),
    lambda L, x: L.MultiHeadAttention(2, 3, 5, use_bias=False)(x, L.Dense(7)(x)),
    lambda L, x: (
        L.MultiHeadAttention(2, 3, use_causal_mask=True)(x)
        if L is layers
        else L.MultiHeadAttention(2, 3)(x, x, use_causal_mask=True)
    ),
]


def assert_alike(ours, theirs, ids=IDS):
    expected = theirs.predict(ids, verbose=0)
    np.testing.assert_allclose(ours.predict(ids), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("mask_zero", [False, True])
@pytest.mark.parametrize("build", CASES)
def test_outputs_agree_with_keras(build, mask_zero):
    ours, theirs = twins(build, mask_zero=mask_zero)
    assert ours.output.shape == theirs.output.shape
    assert_alike(ours, theirs)


def test_a_masked_mean_agrees_with_keras_and_is_zero_for_padding_alone():
    ours, theirs = twins(lambda L, x: L.GlobalAveragePooling1D()(x), mask_zero=True)
    assert_alike(ours, theirs, IDS[:-1])
    assert not ours.predict(IDS)[-1].any()


@pytest.mark.parametrize("mask_zero", [False, True])
@pytest.mark.parametrize("normalize_first", [False, True])
def test_the_encoder_block_agrees_with_one_of_keras_layers(normalize_first, mask_zero):
    build, models = encoder(normalize_first), []
    for library in (neural, keras):
        ids = library.Input([6])
        vectors = library.layers.Embedding(10, 4, mask_zero=mask_zero)(ids)
        models.append(library.Model(ids, build(library.layers, vectors)))
    ours, theirs = models
    random, parts = np.random.default_rng(1), [theirs.layers[1], *build.order]
    for part in parts:
        part.set_weights([random.normal(0, 0.5, each.shape) for each in part.get_weights()])
    ours.set_weights([each for part in parts for each in part.get_weights()])
    assert_alike(ours, theirs)


def test_attention_pooling_and_positions_follow_their_formulas():
    stack = [layers.PositionEmbedding(9), layers.AttentionPooling(3)]
    model = Sequential([layers.Embedding(10, 4, mask_zero=True), *stack])
    table, positions, kernel, bias, query = model.get_weights()
    values = table[IDS[:-1]] + positions[:6]
    weights = np.exp(np.tanh(values @ kernel + bias) @ query)[..., 0] * (IDS[:-1] != 0)
    weights /= weights.sum(1, keepdims=True)
    np.testing.assert_allclose(model.attention_weights(IDS[:-1]), weights, atol=1e-6)
    np.testing.assert_allclose(
        model.predict(IDS[:-1]), (weights[:, None] @ values)[:, 0], atol=1e-6
    )
    assert not model.predict(IDS[-1:]).any()


def test_the_heads_weights_are_those_that_keras_reports():
    def scores(L, x):
        attend = L.MultiHeadAttention(2, 3)
        return attend(x) if L is layers else attend(x, x, return_attention_scores=True)[1]

    ours, theirs = twins(scores, mask_zero=True)
    np.testing.assert_allclose(
        ours.attention_weights(IDS), theirs.predict(IDS, verbose=0), atol=1e-5
    )


@pytest.mark.parametrize("name", RECURRENT)
def test_the_fused_kernel_agrees_with_the_step_loop(name):
    layer, values = getattr(layers, name)(5), torch.randn(3, 7, 4, generator=torch.Generator())
    layer(Input([7, 4]))
    layer.set_weights([np.random.default_rng(1).normal(size=w.shape) for w in layer.get_weights()])
    run, state = Pass(torch.device("cpu")), (torch.ones(3, 5),) * layer.STATES
    torch.testing.assert_close(layer._read(run, values, state), layer._loop(run, values, state))


def test_k5_recurrent_weights_have_the_layout_of_keras():
    lstm, gru = (Sequential([Input([6, 4]), kind(3)]) for kind in (layers.LSTM, layers.GRU))
    assert [each.shape for each in lstm.get_weights()] == [(4, 12), (3, 12), (12,)]
    assert lstm.get_weights()[2].tolist() == [0] * 3 + [1] * 3 + [0] * 6
    assert [each.shape for each in gru.get_weights()] == [(4, 9), (3, 9), (2, 9)]


@pytest.mark.parametrize(
    "build",
    [
        one("Dense", 300),
        one("LSTM", 60),
        one("Conv1D", 70, 3),
        lambda L, x: L.MultiHeadAttention(4, 20)(x, x),
        *(one("Dense", 300, kernel_initializer=name) for name in ("he_normal", "lecun_uniform")),
        *(one("Dense", 300, kernel_initializer=name) for name in ("glorot_normal", "normal")),
    ],
)
def test_k6_first_weights_are_spread_as_in_keras(build):
    keras.utils.set_random_seed(1)
    neural.set_random_seed(1)
    found = []
    for library in (neural, keras):
        ids = library.Input([6])
        end = build(library.layers, library.layers.Embedding(200, 90)(ids))
        weights = library.Model(ids, end).get_weights()
        found.append([(each.std(), np.quantile(abs(each), 0.99)) for each in weights])
    np.testing.assert_allclose(*found, rtol=0.05)


def test_k6_recurrent_kernels_are_orthogonal():
    recurrent = Sequential([Input([6, 4]), layers.LSTM(5)]).get_weights()[1]
    np.testing.assert_allclose(recurrent @ recurrent.T, np.eye(5), atol=1e-6)


def outputs_in_training(layer, weights, values):
    layer(Input(values.shape[1:]))
    layer.set_weights(weights)
    run = Pass.for_training(torch.device("cpu"), np.random.default_rng(1))
    return layer._compute(run, Flow(values)).values.numpy()


def test_k7_dropout_masks_hold_for_all_steps():
    options = {"activation": "relu", "use_bias": False, "return_sequences": True}
    ones, eye = torch.ones(50, 4, 8), np.eye(8)
    inputs = outputs_in_training(layers.SimpleRNN(8, dropout=0.5, **options), [eye, 0 * eye], ones)
    assert {tuple(unit) for row in inputs for unit in row.T} == {(0, 0, 0, 0), (2, 2, 2, 2)}
    states = outputs_in_training(
        layers.SimpleRNN(8, recurrent_dropout=0.5, **options), [eye, eye], ones
    )
    assert {tuple(unit) for row in states for unit in row.T} == {(1, 1, 1, 1), (1, 3, 7, 15)}


def test_k7_each_gate_has_its_own_mask_with_recurrent_dropout():
    options = {"activation": None, "recurrent_activation": None, "use_bias": False, "dropout": 0.5}
    weights, ones = [np.ones((1, 4)), np.zeros((1, 4))], torch.ones(4000, 1, 1)
    # The output is the product of three gates, so it survives only if all three inputs do.
    for rate, share in ((0, 1 / 2), (0.5, 1 / 8)):
        outputs = outputs_in_training(
            layers.LSTM(1, recurrent_dropout=rate, **options), weights, ones
        )
        assert (outputs != 0).mean() == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize("name", RECURRENT)
def test_k8_masking_skips_zeros_anywhere(name):
    model = Sequential([layers.Embedding(10, 4, mask_zero=True), getattr(layers, name)(3)])
    padded = model.predict([[0, 0, 1, 2], [1, 0, 0, 2], [1, 2, 0, 0], [0, 0, 0, 0]])
    np.testing.assert_allclose(padded[:3], model.predict([[1, 2]] * 3), atol=1e-7)
    assert not padded[3].any()
    assert Sequential([layers.Embedding(10, 4), getattr(layers, name)(3)]).predict([[0]]).any()


def test_text_vectorization_works_before_a_model_and_in_one():
    layer = layers.TextVectorization(5, output_sequence_length=4)
    layer.adapt(["The cat, the DOG!", "a cat; the end"])
    assert layer.get_vocabulary() == ["", "[UNK]", "the", "cat", "end"]
    assert layer(["The end of it all", "cat's"]).tolist() == [[2, 4, 1, 1], [1, 0, 0, 0]]
    model = Sequential([layer, layers.Embedding(5, 1, weights=[np.arange(5)[:, None]])])
    assert model.predict(["Cat. The"])[..., 0].tolist() == [[3, 2, 0, 0]]
    counter = layers.TextVectorization(output_mode="count", vocabulary=["a", "b"])
    assert counter(["b a b c"]).tolist() == [[1, 1, 2]]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: layers.LSTM(3, stateful=True), "LSTM does not support the argument `stateful`"),
        (lambda: layers.Dense(unit=3), "`unit`. Did you mean 'units'"),
        (lambda: layers.Dense(), "Dense needs `units`"),
        (lambda: layers.Dense(2.5), "`units` must be a whole number"),
        (lambda: layers.Dense(2, "rellu"), "`activation` must be one of"),
        (lambda: layers.Dense(2, kernel_initializer="xavier"), "'xavier' as `kernel_initializer`"),
        (lambda: layers.Embedding(10**6, 10**6)(Input([1])), "1,000,000,000,000 weights"),
        (
            lambda: Sequential([layers.Embedding(9, 4), layers.LSTM(3), layers.GRU(3, name="top")]),
            r"'top' expects the shape \(None, steps, features\), but was given \(None, 3\)",
        ),
        (
            lambda: layers.Concatenate(name="join")([Input([2, 3]), Input([4, 3])]),
            r"'join' .* \(None, 2, 3\) and \(None, 4, 3\)",
        ),
        (
            lambda: Sequential([layers.Embedding(9, 4, name="words", weights=[np.ones((8, 4))])]),
            r"'words' has embeddings of shape \(9, 4\), but was given shape \(8, 4\)",
        ),
        (
            lambda: Sequential([layers.Embedding(9, 4, input_length=5, name="words")]).predict(IDS),
            r"'words' expects the shape \(None, 5\), but `x` has the shape \(None, 6\)",
        ),
        (
            lambda: Sequential([layers.Embedding(10, 4), layers.Conv1D(2, 7, name="c")]).predict(
                IDS
            ),
            r"'c' expects the shape \(None, 7 or more, 4\), but was given \(None, 6, 4\)",
        ),
        (
            lambda: Sequential([layers.Embedding(9, 4)]).predict(IDS),
            "id 9, but its `input_dim` is 9",
        ),
        (lambda: Sequential([layers.Embedding(9, 4)]).predict([[0.5]]), "fractions"),
        (lambda: Sequential([layers.Embedding(9, 4)]).predict([[1], [1, 2]]), "`pad_sequences`"),
        (lambda: Sequential([layers.Embedding(9, 4)]).predict(["a b"]), "must hold numbers"),
        (lambda: Sequential([layers.Dense(1)]).predict([[1], [np.nan]]), "Row 2 of `x`"),
        (lambda: Sequential([layers.TextVectorization()]).predict(["a"]), "Call `adapt`"),
        (lambda: Model(Input([1]), layers.Dense(1)(Input([1], name="lost"))), "depends on 'lost'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_arguments_that_change_nothing_are_accepted():
    layer = layers.LSTM(3.0, stateful=False, kernel_constraint=None)
    assert layer.get_config()["units"] == 3
