import os
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster
from support import FEMALE, MALE, assert_same_trend

import pyembed as pe
from pyembed.cli import main
from pyembed.study.backends import dask as cluster_module


def study(corpus, **options):
    options = {"dim": 8, "replicates": 2, "budget": 20_000, "progress": False, **options}
    return pe.bias_over_time(corpus, "pilot", FEMALE, MALE, 50, **options)


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    loopback["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def sent(client, monkeypatch):
    """The kinds of parcel that go to the workers."""
    kinds, register = [], client.register_plugin

    def recording(parcel, name):
        kinds.append(name.split("-")[1])
        return register(parcel, name=name)

    monkeypatch.setattr(client, "register_plugin", recording)
    yield kinds
    left = client.run(lambda dask_worker: list(dask_worker.plugins)).values()
    assert not [name for names in left for name in names if "pyembed" in name]


def busy_workers(client):
    found = client.run(lambda dask_worker: len(dask_worker.active_keys) and os.getpid())
    return [pid for pid in found.values() if pid]


def when(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_a_cluster_gives_the_same_numbers(client, sent, planted, stored, tmp_path):
    expected = study(planted, workers=1)
    assert_same_trend(study(planted, workers=client), expected)
    assert_same_trend(study(stored, workers=client, cache=tmp_path), expected)
    assert_same_trend(study(stored, workers=client, cache=tmp_path), expected)
    assert sent == ["corpus", "jobs", "store", "jobs"]


def test_each_worker_trains_batches_on_its_own_device(client, sent, planted):
    options = {"device": "torch-cpu", "checks": False, "budget": 15_000}
    assert_same_trend(study(planted, workers=client, **options), study(planted, **options))


def test_work_in_stages_sends_the_corpus_once(client, sent, planted):
    options = {"dim": 4, "epochs": 1, "shuffles": 2, "progress": False}
    there, here = (pe.semantic_change(planted, 50, workers=x, **options) for x in (client, 1))
    assert there.equals(here)
    assert sent == ["corpus", "jobs", "jobs"]


def test_workers_that_cannot_see_the_store_are_sent_its_tokens(client, sent, stored, tmp_path):
    corpus = pe.read_corpus(stored.store.folder.with_name("texts.csv"), store=tmp_path / "store")
    (tmp_path / "store").rename(tmp_path / "elsewhere")
    assert_same_trend(study(corpus, workers=client), study(stored))
    assert sent == ["store", "jobs", "corpus"]


def test_an_address_from_the_command_line(client, stored, tmp_path):
    flags = (
        "--targets pilot --a she,her --b he,him --periods 50 --dim 8 --replicates 2 --budget 2e4"
    )
    places = (
        f"--workers={client.scheduler.address}",
        f"--save={tmp_path}/a",
        f"--cache={tmp_path}/c",
    )
    assert main(["trend", str(stored.store.folder), *flags.split(), *places]) == 0
    assert_same_trend(pe.read_trend(tmp_path / "a"), study(stored))
    assert len(list((tmp_path / "c").iterdir())) == 16


def test_errors_come_back_as_they_are(client, sent, planted, monkeypatch):
    with pytest.raises(pe.InputError, match="Period 19.*diverged"):
        study(planted, workers=client, learning_rate=0.99, sample=0)
    monkeypatch.setattr(cluster_module, "code_version", lambda: "other")
    with pytest.raises(pe.InputError, match="another version of pyembed"):
        study(planted, workers=client)


def test_ctrl_c_stops_the_workers_fits(client, sent, planted):
    def interrupt():
        when(lambda: len(busy_workers(client)) == 2)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        study(planted, workers=client, budget=10**12)
    signal.signal(signal.SIGINT, handler)
    assert when(lambda: not busy_workers(client))


def test_a_worker_killed_in_a_fit_changes_nothing(client, stored):
    options = {"budget": 3_000_000, "checks": False, "sample": 0}
    with ThreadPoolExecutor() as pool:
        running = pool.submit(study, stored, workers=client, **options)
        os.kill(when(lambda: busy_workers(client))[0], signal.SIGKILL)
        assert_same_trend(running.result(), study(stored, **options))


def test_wrong_workers_are_named(planted, monkeypatch):
    with pytest.raises(pe.InputError, match="a number, a Dask client, or a scheduler's address"):
        study(planted, workers="many")
    monkeypatch.setattr(cluster_module, "_CONNECTING", 0.2)
    with socket.socket() as ours:  # bound, so nobody else's, but not listening
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(pe.InputError, match="No Dask scheduler answers at tcp://127.0.0.1"):
            study(planted, workers=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
