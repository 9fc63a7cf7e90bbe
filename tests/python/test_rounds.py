"""One fit on several threads."""

import threading
from concurrent.futures import CancelledError
from functools import partial

import numpy as np
import pytest
from support import FEMALE, MALE, assert_same_trend

import pyembed as pe
from pyembed._parallel import run_stages, run_tasks
from pyembed.kernels.matrices import padded_zeros
from pyembed.kernels.merging import merge_rows
from pyembed.models import rounds, word2vec_fit
from pyembed.models.algorithms import Matrices
from pyembed.models.schedule import Stretch
from pyembed.models.settings import FastTextSettings, Word2VecSettings

SMALL = {"dim": 16, "sample": 0.01, "epochs": 3, "progress": False}
PATIENCE = 60  # seconds, after which a thread that never came fails the test


@pytest.fixture
def lanes(monkeypatch):
    """Give even a small text so many lanes."""
    monkeypatch.setattr(rounds, "_ALONE", 2**10)
    return lambda count: monkeypatch.setattr(word2vec_fit, "count_lanes", lambda *_: count)


@pytest.mark.parametrize(("n_lanes", "dim"), [(2, 1), (4, 20), (8, 100)])
def test_merging_agrees_with_numpy(n_lanes, dim):
    random, agreed = np.random.default_rng(dim), padded_zeros(30, dim)
    agreed[:, :dim] = random.normal(size=(30, dim))
    copies = np.stack([agreed] * n_lanes)
    common = random.normal(size=(30, dim)) * np.linspace(0, 3, 30)[:, None]
    copies[:, 1:, :dim] += (common + random.normal(size=(n_lanes, 30, dim)))[:, 1:]
    rows, slack = np.arange(0, 30, 2), random.uniform(1, 2, 15)
    right, right_copies = agreed.astype(float), copies.astype(float)
    for row, own in zip(rows[1:], slack[1:], strict=True):  # row 0 has not changed
        changes = right_copies[:, row] - right[row]
        total = changes.sum(axis=0)
        right[row] += total * min(1, own * (changes**2).sum() / (total @ total))
        right_copies[:, row] = right[row]
    merge_rows(agreed, copies, rows, slack)
    np.testing.assert_allclose(agreed, right, atol=1e-5)
    np.testing.assert_allclose(copies, right_copies, atol=1e-5)


def test_no_change_is_lost_however_seldom_its_row_is_merged():
    """Each stretch moves every row along an axis of its own, so the changes must just add up."""

    def trainer(own):
        def train(stretch, rates):
            own.inputs[:, stretch.epoch] += 1
            own.contexts[:, stretch.epoch] -= 1
            return stretch.epoch, 1

        return train

    matrices, recorded = Matrices(padded_zeros(9, 23), padded_zeros(9, 23), False), []
    stretches = (Stretch(None, x, 100 * x, 100, 0) for x in range(23))  # the last round is short
    work = rounds.Rounds(matrices, 0.1 ** np.arange(9), 1, trainer, 4)
    run_stages(work.stages(stretches, lambda _: (0, 0), lambda *x: recorded.append(x[1])), 4)
    assert (matrices.inputs[:, :23] == 1).all()
    assert (matrices.contexts[:, :23] == -1).all()
    assert recorded == list(range(23))


@pytest.mark.parametrize(
    ("n_lanes", "options"),
    [
        (2, {}),
        (8, {}),
        (4, {"method": "cbow"}),
        (2, {"method": "cbow", "learning_rate": 0.11}),
        (4, {"hierarchical_softmax": True}),
        (4, {"window": 10, "negative": 15, "learning_rate": 0.05}),
    ],
)
def test_lanes_train_as_well_as_one_and_alike_on_any_threads(planted, lanes, n_lanes, options):
    alone = pe.train_word2vec(planted, **SMALL, **options)
    lanes(n_lanes)
    one, *others = (pe.train_word2vec(planted, threads=n, **SMALL, **options) for n in (1, 2, 5))
    assert not np.array_equal(one.vectors, alone.vectors)
    assert one.loss[-1] < 1.02 * alone.loss[-1]
    for other in others:
        np.testing.assert_array_equal(other.vectors, one.vectors)
        np.testing.assert_array_equal(other.context_vectors, one.context_vectors)
        assert (other.loss, other.settings) == (one.loss, one.settings)


def test_frozen_contexts_stay_as_they_are(planted, lanes):
    lanes(2)
    init = pe.train_word2vec(planted, **SMALL)
    again = pe.train_word2vec(planted, init=init, freeze_context=True, seed=2, **SMALL)
    np.testing.assert_array_equal(again.context_vectors, init.context_vectors)
    assert not np.array_equal(again.vectors, init.vectors)


def test_a_studys_idle_workers_join_its_fits_and_change_nothing(planted, lanes, monkeypatch):
    lanes(2)
    options = {"dim": 8, "sample": 0.01, "epochs": 5, "replicates": 0, "checks": False}
    trend = partial(pe.bias_over_time, planted, "pilot", FEMALE, MALE, 50, **options)
    alone, train = trend(workers=1), rounds.Rounds._train
    both = threading.Barrier(2, timeout=PATIENCE)

    def side_by_side(self, lane, stretch, rates):
        if not hasattr(self, "has_met"):
            both.wait()
            self.has_met = True
        train(self, lane, stretch, rates)

    monkeypatch.setattr(rounds.Rounds, "_train", side_by_side)
    assert_same_trend(trend(workers=2), alone)
    assert not both.broken


@pytest.mark.parametrize(
    ("n_tokens", "epochs", "n_words", "expected"),
    [
        (1e6, 25, 1e4, 1),
        (3e6, 1, 2e4, 1),
        (3e6, 5, 2e4, 2),
        (3e6, 500, 2e4, 2),
        (40e6, 5, 1e5, 4),
        (1e9, 5, 2e5, 8),
        (1e9, 5, 5e6, 2),
    ],
)
def test_longer_fits_get_more_lanes_if_their_copies_fit(n_tokens, epochs, n_words, expected):
    sizes = int(n_tokens), int(n_tokens * epochs), int(n_words)
    assert rounds.count_lanes(Word2VecSettings(), *sizes) == expected
    assert rounds.count_lanes(FastTextSettings(), *sizes) == 1


@pytest.mark.parametrize("workers", [1, 3])
def test_a_stage_ends_before_the_next_is_made(workers):
    done = []

    def stages():
        for number in range(200):
            assert len(done) == 4 * number
            yield [partial(done.append, number)] * 4

    run_tasks([lambda _: run_stages(stages(), 4)], workers, lambda _: None)
    assert done == sorted(list(range(200)) * 4)


def test_a_helpers_error_reaches_the_caller():
    both = threading.Barrier(2, timeout=PATIENCE)

    def work(_):
        def task(owner=threading.current_thread()):  # noqa: B008
            both.wait()
            if threading.current_thread() is not owner:
                raise ValueError("in the helper")

        run_stages(iter([[task, task]] * 3), 2)

    with pytest.raises(ValueError, match="in the helper"):
        run_tasks([work], 2, lambda _: None)


def test_ctrl_c_stops_endless_stages():
    stopped = []

    def work(advance):
        def stages():
            while True:
                yield [partial(advance, 1)] * 2

        try:
            run_stages(stages(), 2)
        except CancelledError:
            stopped.append(True)

    def interrupt(amount):
        if amount:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_tasks([work], 2, interrupt)
    assert stopped
