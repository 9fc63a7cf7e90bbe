"""Training with torch, on a GPU where there is one and otherwise on torch's processor device."""

import os
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from scipy.special import expit
from support import FEMALE, MALE, assert_same_trend
from torch.torch_version import TorchVersion

import pyembed as pe
from pyembed._device import choose_device
from pyembed._doctor import diagnosis
from pyembed.corpus.vocabulary import Text
from pyembed.models.device import choice, glove
from pyembed.models.device.lanes import LANE, LOSS_UNIT, table_of, weights_of
from pyembed.models.device.rounds import Dealer, Round, token_reader
from pyembed.models.device.steps import PlainStep, Weights
from pyembed.models.device.word2vec import DeviceWord2Vec
from pyembed.models.sampling import keeping_chances, noise_weights
from pyembed.models.settings import GloveSettings, Word2VecSettings
from pyembed.study.backends import batches

DEVICE = choice.best_device().replace("cpu", "torch-cpu")
THERE = choice.torch_device(DEVICE)
MODELS = "skipgram", "cbow", "glove"


def study(corpus, **options):
    options = {"dim": 7, "replicates": 2, "budget": 1500, "checks": False, **options}
    with pytest.warns(
        pe.PyembedWarning, match="undertrained"
    ):  # too short to learn, long enough to differ
        return pe.bias_over_time(corpus, "pilot", FEMALE, MALE, 50, device=DEVICE, **options)


def numpy_round(table, limits, blocks, window, negative, cbow):
    """One prediction at a time, all from the rows as they were before the round."""
    moves, loss, n_predictions = np.zeros_like(table), 0, 0
    for rows, pieces, rate, reaches in zip(*blocks, strict=True):
        first = len(pieces) if cbow else LANE
        inputs, contexts, negatives = np.split(rows, [first, LANE + len(pieces)])
        for token in np.flatnonzero(pieces[window : window + LANE] >= 0):
            at, reach = token + window, reaches[token] if cbow else window
            near = [x for x in range(at - reach, at + reach + 1) if x != at]
            near = [x for x in near if pieces[x] == pieces[at]]
            predictions = [([token], x, 1 - (abs(x - at) - 1) / window) for x in near]
            if cbow and near:
                predictions = [(near, token, 1)]
            for sources, context, weight in predictions:
                outputs = np.array([contexts[context], *negatives])
                labels, hidden = np.arange(len(outputs)) == 0, table[inputs[sources]].mean(axis=0)
                weights = weight * np.where(labels, 1, negative / len(negatives))
                scores = table[outputs] @ hidden
                loss += weights @ np.logaddexp(0, np.where(labels, -scores, scores))
                pulls = weights * (labels - expit(scores))
                change = np.zeros_like(table)
                np.add.at(change, inputs[sources], pulls @ table[outputs])
                np.add.at(change, outputs, np.outer(pulls, hidden))
                moves += change * np.minimum(limits, rate)[:, None]
                n_predictions += weight
    return table + moves, loss, n_predictions


@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize(("window", "negative", "dim"), [(5, 5, 20), (1, 2, 1), (9, 15, 7)])
def test_a_step_agrees_with_numpy(cbow, window, negative, dim):
    random, around = np.random.default_rng(dim), LANE + 2 * window
    table = table_of([random.normal(size=(30, dim)) / dim**0.25], THERE)
    limits = np.linspace(0, 0.01, 31, dtype="f4")
    blocks = (
        random.integers(31, size=(3, LANE + around + 32)),
        np.sort(random.integers(-1, 12, size=(3, around))),
        np.array([0.004, 0.002, 0.008], "f4"),
        random.integers(1, window + 1, size=(3, LANE)),
    )
    right, *sums = numpy_round(
        weights_of(table).astype(float), limits, blocks, window, negative, cbow
    )
    *sent, reaches = (torch.from_numpy(x).to(THERE) for x in blocks)
    totals, step = torch.zeros(3, 2).long().to(THERE), PlainStep(window, negative, 32, cbow, THERE)
    weights = Weights(table, torch.from_numpy(limits).to(THERE))
    step(weights, Round(*sent, reaches if cbow else None), totals)
    np.testing.assert_allclose(weights_of(table), right, atol=5e-6)
    np.testing.assert_allclose(totals.sum(0).cpu() / LOSS_UNIT, sums, rtol=1e-4)


def test_a_step_of_glove_agrees_with_numpy():
    random = np.random.default_rng(0)
    table = table_of([random.normal(size=(20, 6)) / 2], THERE)
    rows = random.integers(1, 11, size=(2, LANE, 2)) + np.array([0, 10])
    values, before = random.random((2, LANE, 2), "f4"), weights_of(table).astype(float)
    right, squares, loss = before.copy(), np.full_like(before, 4), 0
    for (i, j), (log_count, weight) in zip(rows.reshape(-1, 2), values.reshape(-1, 2), strict=True):
        error = before[i, :-1] @ before[j, :-1] + before[i, -1] + before[j, -1] - log_count
        loss += weight * error**2 / 2
        for own, other in ((i, j), (j, i)):
            slope = weight * error * np.append(before[other, :-1], 1)
            right[own] -= 0.1 * slope / np.sqrt(4)
            squares[own] += slope**2
    sums = torch.full(table.shape, int(4 * glove._SQUARE_UNIT), device=THERE)
    state = glove.State(table, sums, torch.full([21], 0.1, device=THERE))
    found = glove.glove_step(state, *(torch.from_numpy(x).to(THERE) for x in (rows, values)))
    np.testing.assert_allclose(weights_of(table), right, atol=5e-6)
    np.testing.assert_allclose(sums.cpu() / glove._SQUARE_UNIT, squares, rtol=1e-5)
    assert found.sum().item() / LOSS_UNIT == pytest.approx(loss, 1e-4)


def dealt(documents, sample):
    """One epoch's rows and pieces, a block a line, with the rows as places in the vocabulary."""
    text = Text.whole(pe.as_corpus(documents), 1)
    settings = Word2VecSettings(dim=2, window=3, min_count=1, sample=sample, device=DEVICE)
    fit = DeviceWord2Vec(text, settings, text.n_tokens, np.random.default_rng(0))
    dealer, rounds = Dealer([fit], 1, THERE, np.inf), []
    while stretch := fit._next_stretch():
        rounds.append(dealer.rounds([stretch]))
    rows, pieces = (torch.cat([x[at] for x in rounds]).flatten(0, 1).cpu().numpy() for at in (0, 1))
    return text, (rows - 1) % len(text.words), pieces


def test_every_pair_of_a_document_is_dealt_once_and_no_other():
    documents = [range(200), range(200, 201), range(201, 203), range(203, 440), range(440, 690)]
    text, rows, pieces = dealt([list(map(str, x)) for x in documents], 0)
    words, found = np.array(text.words).astype(int)[rows], Counter()
    for own, piece in zip(words, pieces, strict=True):
        for token in np.flatnonzero(piece[3:-3] >= 0):
            near = (x for x in range(token, token + 7) if piece[x] == piece[token + 3])
            found.update((own[token], own[LANE + x], x - token - 3) for x in near)
    pairs = ((x, y, y - x) for own in documents for x in own for y in own if abs(x - y) <= 3)
    assert found == Counter(pairs)


def test_tokens_are_kept_and_negatives_drawn_as_often_as_they_should_be():
    words = np.random.default_rng(0).choice(list("abcd"), (400, 100), p=[0.6, 0.3, 0.07, 0.03])
    text, rows, pieces = dealt(words.tolist(), 0.02)
    counts, kept = text.vocabulary.counts, rows[:, :LANE][pieces[:, 3:-3] >= 0]
    np.testing.assert_allclose(np.bincount(kept), counts * keeping_chances(counts, 0.02), rtol=0.05)
    drawn, weights = np.bincount(rows[:, 2 * LANE + 6 :].ravel()), noise_weights(counts)
    np.testing.assert_allclose(drawn / drawn.sum(), weights / weights.sum(), rtol=0.03)


def test_a_corpus_too_large_for_the_device_is_read_from_where_it_is(stored):
    meta, places = torch.device("meta"), torch.tensor([5, 0, 9])
    assert token_reader(stored.token_ids, meta, np.inf).__self__.shape == (stored.n_tokens,)
    assert token_reader(stored.token_ids, meta, 100)(places).shape == (3,)
    assert token_reader(stored.token_ids, THERE, 100)(places).tolist() == list(
        stored.ids[[5, 0, 9]]
    )


@pytest.mark.parametrize("model", MODELS)
def test_a_planted_change_is_found(planted, model):
    options = {"dim": 8, "epochs": 8 if model == "glove" else 1, "replicates": 4, "checks": False}
    options |= {} if model == "glove" else {"sample": 0, "learning_rate": 0.1}
    trend = pe.bias_over_time(
        planted, "pilot", FEMALE, MALE, 50, model=model, device=DEVICE, **options
    )
    assert trend.table.high[0] < 0 < trend.table.low[1]
    assert trend.settings["device"] == DEVICE


@pytest.mark.parametrize("model", MODELS)
def test_neither_the_batches_nor_a_stop_change_a_bit(planted, stored, model, tmp_path, monkeypatch):
    together = study(planted, model=model)
    monkeypatch.setattr(batches, "MOST_FITS", 3)
    kind = glove.DeviceGlove if model == "glove" else DeviceWord2Vec
    train, sizes = kind.train_together, []

    def stopping(fits, advance):
        sizes.append(len(fits))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        train(fits, advance)

    monkeypatch.setattr(kind, "train_together", staticmethod(stopping))
    with pytest.raises(KeyboardInterrupt):
        study(stored, model=model, cache=tmp_path)
    assert_same_trend(study(stored, model=model, cache=tmp_path), together)
    assert sizes == [3, 3, 3]


def test_the_cache_tells_devices_apart(planted, tmp_path):
    pe.train_periods(planted, 50, dim=4, epochs=1, cache=tmp_path)
    fits = pe.train_periods(planted, 50, dim=4, epochs=1, cache=tmp_path, device=DEVICE)
    assert {fit.settings["device"] for fit in fits.values()} == {DEVICE}


def test_running_out_of_memory_halves_the_group(planted, monkeypatch):
    expected, train, sizes, room = study(planted), DeviceWord2Vec.train_together, [], 3

    def cramped(fits, advance):
        sizes.append(len(fits))
        if len(fits) > room:
            raise torch.cuda.OutOfMemoryError("CUDA out of memory.")
        train(fits, advance)

    monkeypatch.setattr(DeviceWord2Vec, "train_together", staticmethod(cramped))
    assert_same_trend(study(planted), expected)
    assert sizes == [6, 3, 3]
    room = 0
    with pytest.raises(pe.InputError, match="too little free memory for one fit"):
        study(planted)


def test_the_loss_is_that_of_the_processor_and_init_can_be_frozen(planted):
    options = {"dim": 8, "epochs": 1, "sample": 0.01, "progress": False}
    here = pe.train_word2vec(planted, **options)
    there = pe.train_word2vec(planted, init=here, freeze_context=True, device=DEVICE, **options)
    again = pe.train_word2vec(planted, init=here, freeze_context=True, **options)
    assert there.loss == pytest.approx(again.loss, 0.03)
    np.testing.assert_allclose(there.context_vectors, here.context_vectors, atol=1e-7)


@pytest.mark.parametrize("train", [pe.train_word2vec, pe.train_glove])
def test_divergence_names_the_learning_rate(planted, train, monkeypatch):
    monkeypatch.setattr("pyembed.models.device.word2vec._MOST_CROWDING", 1e6)
    options = {"learning_rate": 0.99, "sample": 0}
    options = {"learning_rate": 500} if train is pe.train_glove else options
    with pytest.raises(pe.InputError, match="diverged.*learning_rate"):
        train(planted, dim=8, device=DEVICE, progress=False, **options)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"model": "svd"}, "the svd model"),
        ({"model": "fasttext"}, "the fasttext model"),
        ({"model": "alc"}, "the alc model"),
        ({"hierarchical_softmax": True}, "`hierarchical_softmax`"),
        ({"window": 33}, "a `window` above 32"),
        ({"model": "glove", "memory": 1}, "`memory`"),
    ],
)
def test_what_a_device_lacks_is_refused_by_name(planted, options, named):
    with pytest.raises(pe.InputError, match=f"cannot train with {named}"):
        pe.train_study(planted, 50, device=DEVICE, **options)


def test_without_a_gpu_auto_is_the_processor_and_cuda_is_refused(planted, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    assert pe.train_word2vec(planted, dim=4, epochs=1, device="auto").settings["device"] == "cpu"
    with pytest.raises(pe.InputError, match="no cuda `device` here; `pyembed doctor`"):
        pe.train_study(planted, 50, device="cuda")
    assert any(line.startswith("No GPU can be used") for line in diagnosis()[0])


def test_a_gpu_that_is_too_old_for_torch_is_passed_over(planted, monkeypatch):
    def ones(*shape, device="cpu", real=torch.ones):
        if str(device).startswith("cuda"):
            raise RuntimeError("CUDA error: no kernel image is available\nFor debugging ...")
        return real(*shape, device=device)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch, "ones", ones)
    assert pe.train_word2vec(planted, dim=4, epochs=1, device="auto").settings["device"] == "cpu"
    with pytest.raises(pe.InputError, match="no cuda `device` here; `pyembed doctor`"):
        pe.train_study(planted, 50, device="cuda")
    with pytest.raises(pe.InputError, match=r"cannot run on the `device` cuda:0 \(CUDA error"):
        choose_device("cuda:0")
    assert "cannot run on it (CUDA error: no kernel image is available)." in "".join(diagnosis()[0])


def test_glove_keeps_off_an_apple_gpu_before_torch_2_9(monkeypatch):
    monkeypatch.setattr(choice, "best_device", lambda: "mps")
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.8.0"))
    assert GloveSettings(device="auto").device == "cpu"
    assert Word2VecSettings(device="auto").device == "mps"
    with pytest.raises(pe.InputError, match=r"needs torch 2\.9, and this is 2\.8\.0"):
        GloveSettings(device="mps")
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.10.0"))
    assert GloveSettings(device="auto").device == "mps"


@pytest.mark.skipif(find_spec("triton") is None, reason="Triton exists only for Linux")
def test_a_fused_step_that_needs_too_much_shared_memory_is_not_taken(monkeypatch):
    from triton.runtime.errors import OutOfResources

    from pyembed.models.device import fused, fusing

    def launch(plain, *_):
        assert (plain.window, plain.n_negatives) == (10, 192)  # the fit's own sizes are tried
        raise OutOfResources(139_264, 101_376, "shared memory")

    monkeypatch.setattr(fused, "fused_step", launch)
    why = fusing.fused_or_why_not.__wrapped__(10, 15, 192, 100, THERE)
    assert why.startswith("OutOfResources: out of resource: shared memory")


def test_a_shared_fit_and_its_checks_train_on_the_device(planted, monkeypatch):
    train, trained = DeviceWord2Vec.train_together, []

    def counting(fits, advance):
        trained.extend(fits)
        train(fits, advance)

    monkeypatch.setattr(DeviceWord2Vec, "train_together", staticmethod(counting))
    options = {"dim": 8, "epochs": 1, "sample": 0, "learning_rate": 0.1, "device": DEVICE}
    found = pe.train_study(planted, 50, fit="shared", **options)
    assert len(trained) == found.settings["n_fits"] + 8
    table = pe.bias_over_time(found, "pilot", FEMALE, MALE).table
    assert table.high[0] < 0 < table.low[1]


FUSED = """
import os, re, torch, triton
from triton.backends.compiler import GPUTarget
from pyembed.models.device import fused, fusing, steps

cpu = torch.device("cpu")
if os.environ["TRITON_INTERPRET"] == "1":
    for sizes in ((5, 5, 32, 100), (2, 15, 64, 7)):
        assert callable(found := fusing.fused_or_why_not(*sizes, cpu)), found
    fused.LOSS_UNIT *= 2
    assert "does not agree" in fusing.fused_or_why_not(5, 5, 32, 8, cpu)
else:
    kinds = dict(limits="*fp32", rates="*fp32", totals="*i64", each="fp32", n_moves="i32")
    reading = fused.constants(steps.PlainStep(5, 5, 32, False, cpu), 100)
    for kernel, fixed, instruction in (
        (fused.read_blocks, reading, "mma"),  # the tensor cores
        (fused.write_moves, {"DIM": 100, "SIZE": 1024}, "(atom|red).global.*add"),
    ):
        types = {x: "constexpr" if x in fixed else kinds.get(x, "*i32") for x in kernel.arg_names}
        source = triton.compiler.ASTSource(kernel, types, fixed)
        built = triton.compile(source, GPUTarget("cuda", 90, 32))
        assert built.asm["cubin"] and re.search(instruction, built.asm["ptx"])
"""


@pytest.mark.skipif(find_spec("triton") is None, reason="Triton exists only for Linux")
@pytest.mark.parametrize("interpreted", ["1", "0"])
def test_the_fused_step_agrees_when_interpreted_and_compiles_for_an_h100(interpreted):
    subprocess.run(
        [sys.executable, "-c", FUSED],
        env=os.environ | {"TRITON_INTERPRET": interpreted},
        check=True,
    )
