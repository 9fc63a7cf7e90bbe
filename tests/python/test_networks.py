import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch
from keras_peer import IDS, keras, twins

from pyembed import InputError, neural
from pyembed._device import choose_device
from pyembed.neural import Input, Model, Sequential, callbacks, layers, optimizers
from pyembed.neural._loading import load_model

Y = np.array([0, 1, 1, 0, 1])


def reader(units, activation):
    return lambda L, x: L.Dense(units, activation)(L.Bidirectional(L.LSTM(3))(x))


def assert_fits_alike(models, y, compiling, **fitting):
    histories = []
    for library, model in zip((neural, keras), models, strict=True):
        model.compile(**compiling(library))
        options = {"batch_size": 3, "epochs": 3, "shuffle": False, "verbose": 0, **fitting}
        histories.append(model.fit(IDS, y, **options).history)
    assert histories[0] == {
        name: pytest.approx(each, abs=1e-4) for name, each in histories[1].items()
    }
    for ours, theirs in zip(*(model.get_weights() for model in models), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Adam", {}),
        ("Adam", {"learning_rate": 0.05, "epsilon": 0.01, "weight_decay": 0.1}),
        ("RMSprop", {}),
        ("RMSprop", {"learning_rate": 0.01, "momentum": 0.5, "centered": True}),
        ("SGD", {}),
        ("SGD", {"learning_rate": 0.3, "momentum": 0.9}),
        ("SGD", {"learning_rate": 0.3, "momentum": 0.9, "nesterov": True}),
        *(
            ("SGD", {"learning_rate": 1.0, clip: 0.02})
            for clip in ("clipnorm", "clipvalue", "global_clipnorm")
        ),
    ],
)
def test_optimisers_agree_with_keras(name, options):
    def compiling(library):
        return {
            "optimizer": getattr(library.optimizers, name)(**options),
            "loss": "binary_crossentropy",
        }

    assert_fits_alike(twins(reader(1, "sigmoid"), mask_zero=True), Y, compiling)


@pytest.mark.parametrize(
    ("build", "loss", "y", "metrics", "fitting"),
    [
        (reader(1, "sigmoid"), "binary_crossentropy", Y, ["acc", "AUC", "precision", "recall"], {}),
        (
            reader(1, "sigmoid"),
            "binary_crossentropy",
            Y,
            ["accuracy"],
            {"class_weight": {0: 3, 1: 0.5}, "validation_split": 0.3},
        ),
        (reader(2, "softmax"), "categorical_crossentropy", np.eye(2)[Y], ["accuracy"], {}),
        (reader(2, "sigmoid"), "categorical_crossentropy", np.eye(2)[Y], [], {}),
        (
            reader(3, "softmax"),
            "sparse_categorical_crossentropy",
            Y,
            ["accuracy"],
            {"validation_data": (IDS, 2 * Y)},
        ),
        (reader(1, None), "mse", 2.5 * Y, ["mae"], {"sample_weight": np.arange(5.0)}),
        (
            lambda L, x: L.Dense(10, "softmax")(L.GRU(3, return_sequences=True)(x)),
            "sparse_categorical_crossentropy",
            IDS,
            [],
            {},
        ),
        (
            lambda L, x: L.Dense(1, kernel_regularizer="l2")(
                L.GRU(3, recurrent_regularizer="l1")(x)
            ),
            "mae",
            Y,
            [],
            {},
        ),
    ],
)
def test_losses_and_metrics_agree_with_keras(build, loss, y, metrics, fitting):
    def compiling(library):
        return {"optimizer": library.optimizers.SGD(0.2), "loss": loss, "metrics": metrics}

    assert_fits_alike(twins(build, mask_zero=True), y, compiling, **fitting)


def small_model(optimizer="adam", **options):
    body = [layers.Dropout(0.2), layers.LSTM(3, recurrent_dropout=0.2), layers.Dense(1, "sigmoid")]
    model = Sequential([layers.Embedding(10, 4, **options), *body])
    model.compile(optimizer, "binary_crossentropy", ["acc"])
    return model


def test_a_seed_repeats_a_fit_and_leaves_torch_alone():
    def fitted(seed):
        neural.set_random_seed(seed)
        model = small_model()
        model.fit(IDS, Y, batch_size=2, epochs=2, verbose=0)
        return model.predict(IDS).tolist()

    state = torch.get_rng_state()
    assert fitted(1) == fitted(1) != fitted(2)
    assert torch.equal(state, torch.get_rng_state())
    assert np.float32(1e-30) * np.float32(1e-10) > 0


def test_frozen_weights_stay_until_they_are_unfrozen():
    table = np.arange(40).reshape(10, 4) / 64
    model = small_model(weights=[table], trainable=False)
    model.fit(IDS, Y, verbose=0)
    assert (model.get_weights()[0] == table).all()
    model.get_layer(index=0).trainable = True
    model.fit(IDS, Y, verbose=0)
    assert (model.get_weights()[0] != table).any()


def test_k9_validation_takes_the_last_rows_and_names_follow_the_metric():
    x, y = np.tile(IDS, (2, 1)), np.array([0] * 7 + [1] * 3)
    model = small_model()
    history = model.fit(x, y, validation_split=0.25, verbose=0).history
    assert list(history) == ["loss", "acc", "val_loss", "val_acc"]
    assert [history["val_loss"][0], history["val_acc"][0]] == model.evaluate(
        x[7:], y[7:], verbose=0
    )


def test_early_stopping_and_checkpoints_keep_the_best_epoch(tmp_path):
    model, path = small_model(optimizers.Adam(lr=0.05)), tmp_path / "new" / "best.keras"
    hooks = [
        callbacks.EarlyStopping(patience=2, restore_best_weights=True),
        callbacks.ModelCheckpoint(path, save_best_only=True),
        callbacks.ModelCheckpoint(tmp_path / "{epoch:02d}.weights", save_weights_only=True),
    ]
    options = {"epochs": 50, "callbacks": hooks, "verbose": 0}
    losses = model.fit(IDS, Y, validation_data=(IDS, 1 - Y), **options).history["val_loss"]
    assert len(losses) == np.argmin(losses) + 3
    for kept in (model, load_model(path)):
        assert kept.evaluate(IDS, 1 - Y, verbose=0)[0] == min(losses)
    model.load_weights(tmp_path / f"{len(losses):02d}.weights")
    assert model.evaluate(IDS, 1 - Y, verbose=0)[0] == losses[-1]


def two_input_model():
    words, extra = Input([None], name="words"), Input([2], name="extra")
    shared, vectors = layers.Dense(4), layers.Embedding(10, 4, mask_zero=True)(words)
    block = layers.TransformerEncoder(5, 2, 0.1)(
        shared(shared(layers.PositionEmbedding(6)(vectors)))
    )
    read = layers.Bidirectional(layers.GRU(2, kernel_regularizer=neural.regularizers.L2(0.1)))(
        block
    )
    model = Model([words, extra], layers.Dense(1, "sigmoid")(layers.Concatenate()([read, extra])))
    model.compile(optimizers.RMSprop(momentum=0.5), "binary_crossentropy", [neural.metrics.AUC()])
    return model


def test_a_saved_model_goes_on_training_as_the_original_does(tmp_path):
    model, x = two_input_model(), {"extra": np.eye(2)[Y], "words": IDS}
    model.fit(x, Y, verbose=0)
    model.save(tmp_path / "model.keras")
    results = []
    for each in (model, load_model(tmp_path / "model.keras")):
        neural.set_random_seed(3)
        results.append((each.fit(x, Y, epochs=2, verbose=0).history, each.predict(x).tolist()))
    assert results[0] == results[1]
    with zipfile.ZipFile(tmp_path / "model.keras") as archive:
        arrays = [name for name in archive.namelist() if name != "pyembed.json"]
        assert {np.load(archive.open(name), allow_pickle=False).dtype.name for name in arrays} == {
            "float32"
        }


def test_a_damaged_or_foreign_file_is_named(tmp_path):
    small_model().save(path := tmp_path / "model")
    whole = path.read_bytes()
    for content in (b"", whole[:-40], whole[:900] + bytes(50) + whole[950:], b"\x89HDF\r\n"):
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged, or was not saved by pyembed"):
            load_model(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("pyembed.json", '{"version": 99}')
    with pytest.raises(InputError, match="version 99, from a later pyembed"):
        load_model(path)


def test_shapes_that_only_the_data_tell_are_waited_for(capsys):
    model = Sequential([layers.Embedding(10, 4), layers.Flatten(), layers.Dense(2)])
    model.summary()
    assert "Total params: 40" in capsys.readouterr().out
    assert model.predict(IDS).shape == (5, 2)
    model.summary()
    assert "Total params: 90" in capsys.readouterr().out


def test_the_history_is_a_table_and_a_figure(tmp_path):
    history = small_model().fit(IDS, Y, epochs=3, initial_epoch=1, validation_split=0.2, verbose=0)
    assert history.to_frame().iloc[-1].tolist() == [
        3,
        history.history["val_acc"][1],
        "acc",
        "validation",
    ]
    figure = history.plot(tmp_path / "history.png")
    assert [(axes.get_ylabel(), len(axes.lines)) for axes in figure.axes] == [
        ("loss", 2),
        ("acc", 2),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": Y + 1}, "needs labels 0 and 1, but `y` runs from 1 to 2"),
        ({"y": np.eye(2)[Y]}, r"gives the shape \(None, 1\), but `y` has the shape \(None, 2\)"),
        ({"y": Y[:4]}, "as many rows, but have 5, 4"),
        ({"y": list("abcde")}, "`y` must hold numbers"),
        ({"class_weight": {2: 1}}, "names class 2"),
        ({"validation_split": 0.9}, "leaves one side empty"),
        ({"callbacks": [callbacks.EarlyStopping()]}, "Give `validation_split`"),
        ({"device": "cuda:99"}, "finds no `device` 'cuda:99'"),
    ],
)
def test_mistakes_in_a_fit_are_named_before_it_starts(arguments, message):
    model = small_model()
    with pytest.raises(InputError, match=message):
        model.fit(**{"x": IDS, "y": Y, **arguments})
    assert model._compiled.optimizer.iterations == 0


def test_divergence_names_the_learning_rate():
    model = Sequential([layers.Dense(1)])
    model.compile(optimizers.SGD(100), "mse")
    with pytest.raises(InputError, match="Lower `learning_rate` from 100"):
        model.fit(IDS, Y, epochs=50, verbose=0)


def test_auto_takes_a_gpu_where_torch_reports_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr("pyembed._device.fault_of", lambda device: None)
    assert choose_device("auto").type == "cuda"


@pytest.mark.parametrize("code", ["import pyembed.neural", "pyembed.train_lstm(['a b'])"])
def test_without_torch_the_error_gives_the_command(code):
    script = f"import sys, pyembed; sys.modules['torch'] = None; {code}"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert f"{sys.executable} -m pip install torch" in ended.stderr


@pytest.mark.parametrize("mask_zero", [False, True])
def test_batch_normalization_and_a_falling_rate_train_as_in_keras(mask_zero):
    def build(L, x):
        return L.Dense(1, "sigmoid")(L.LSTM(2)(L.BatchNormalization(momentum=0.6)(x)))

    models, rates = twins(build, mask_zero=mask_zero), []
    start = [np.abs(each) for each in models[0].get_weights()]  # some are variances
    for library, model in zip((neural, keras), models, strict=True):
        model.set_weights(start)
        model.compile(library.optimizers.SGD(0.5), "binary_crossentropy")
        falling = library.callbacks.ReduceLROnPlateau("loss", 0.5, 2, min_delta=1, cooldown=2)
        model.fit(IDS[:4], Y[:4], epochs=7, shuffle=False, callbacks=[falling], verbose=0)
        rates.append(
            float((model if library is keras else model._compiled).optimizer.learning_rate)
        )
    assert rates == [0.125, 0.125]
    for ours, theirs in zip(*(model.get_weights() for model in models), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-4)
    np.testing.assert_allclose(*(model.predict(IDS, verbose=0) for model in models), atol=2e-4)
