"""Jobs on a Dask cluster.

The corpus and the jobs go to the workers as plugins. Dask gives a plugin to each worker once, also
to one that joins late or is restarted, and a task is then a mere number that can run anywhere.
"""

from __future__ import annotations

import pickle
import queue
import sys
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from pyembed._errors import InputError
from pyembed.corpus.base import on_disk
from pyembed.corpus.corpus import Corpus, bare_corpus
from pyembed.corpus.store import Store
from pyembed.study.backends.job import Outcome, Work, code_version, outcome_of

_CONNECTING = 10  # seconds
_MOST_RETURNS = 5  # of one job, by workers that could not start it
_SAME_INSTALL = "Install the same pyembed where the scheduler and every worker run."


class _Parcel(WorkerPlugin):  # type: ignore[misc]
    def __init__(self, value: Any) -> None:
        self._content, self._version = pickle.dumps(value, protocol=5), code_version()

    def setup(self, worker: Any) -> None:
        self.withdrawn, self._lock = threading.Event(), threading.Lock()

    def teardown(self, worker: Any) -> None:
        self.withdrawn.set()

    def opened(self, build: Callable[[Any], Any] = lambda value: value) -> Any:
        if self._version != code_version():
            raise InputError(f"A Dask worker has another version of pyembed. {_SAME_INSTALL}")
        with self._lock:
            if self._content:
                self._value, self._content = build(pickle.loads(self._content)), b""
        return self._value


def _as_corpus(sent: Any) -> Corpus:
    store, starts, offsets, weights = sent
    if not isinstance(store, Store):
        return bare_corpus(*sent)
    store.checked_ids()
    years = np.full(len(offsets) - 1, np.nan)
    return on_disk(
        Corpus, store, starts, offsets, years=years, metadata=pd.DataFrame(), weights=weights
    )


def _on_worker(corpus_name: str, jobs_name: str, number: int) -> Outcome | None:
    """Return None if the store is not to be found from here."""
    parcels = get_worker().plugins
    if (jobs := parcels.get(jobs_name)) is None:
        return None  # the study was stopped, and nobody waits for this
    job = jobs.opened()[number]

    def advance(amount: int) -> None:
        if jobs.withdrawn.is_set():
            raise CancelledError

    try:
        corpus = parcels[corpus_name].opened(_as_corpus)
    except (InputError, OSError):
        if corpus_name.startswith("pyembed-store"):
            return None
        raise
    with suppress(CancelledError):
        return outcome_of(job, corpus, advance)
    return None


class Cluster:
    """The cluster, for the length of one call."""

    def __init__(self, workers: Any, progress: bool) -> None:
        self._progress, self._owns_client = progress, not isinstance(workers, Client)
        self._names: dict[str, str] = {}  # of the parcels sent, by kind
        self._corpus: Corpus | None = None
        self._client = _connected(workers) if self._owns_client else workers
        if self._client.status != "running":
            raise InputError("The Dask client given as `workers` is closed. Start a new one.")

    def n_threads(self) -> int:
        return sum(self._client.nthreads().values())

    def close(self) -> None:
        for kind in list(self._names):
            self._withdraw(kind)
        if self._owns_client:
            self._client.close()

    def do(
        self,
        jobs: Mapping[int, Work],
        corpus: Corpus,
        finish: Callable[[int, Outcome], None],
        report: Callable[[int], object],
    ) -> None:
        ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        running: dict[Any, int] = {}
        returned: Counter[int] = Counter()
        if corpus is not self._corpus:  # a trend may be asked of another than was trained on
            self._withdraw("store")
            self._withdraw("corpus")
            self._corpus = corpus
        by_reference = corpus.store, corpus.in_store, corpus.offsets

        def submit(number: int, by_path: bool) -> None:
            text = by_reference if by_path else (corpus.words, corpus.ids, corpus.offsets)
            kind = "store" if by_path else "corpus"
            names = self._sent(kind, (*text, corpus.weights)), self._sent("jobs", jobs)
            future = self._client.submit(_on_worker, *names, number, pure=False)
            running[future] = number
            future.add_done_callback(ended.put)

        try:
            if self._progress and not self.n_threads():
                print("Waiting for the first Dask worker to start.", file=sys.stderr, flush=True)
            for number in jobs:
                submit(number, by_path=corpus.store is not None)
            while running:
                report(0)
                if self._client.status != "running":
                    raise _lost()
                with suppress(queue.Empty):
                    future = ended.get(timeout=0.1)
                    if (outcome := _result(future)) is None:
                        returned[running[future]] += 1
                        if returned[running[future]] > _MOST_RETURNS:
                            raise _lost()
                        submit(running.pop(future), by_path=False)
                    else:
                        finish(running[future], outcome)
                        report(jobs[running.pop(future)].n_tokens)
        finally:
            for future in running:
                future.release()
            self._withdraw("jobs")  # which also stops those that are running

    def _sent(self, kind: str, value: Any) -> str:
        if kind not in self._names:
            self._names[kind] = f"pyembed-{kind}-{uuid.uuid4().hex}"
            try:
                self._client.register_plugin(_Parcel(value), name=self._names[kind])
            except (AttributeError, ImportError) as error:
                raise InputError(f"A Dask worker cannot start ({error}). {_SAME_INSTALL}") from None
        return self._names[kind]

    def _withdraw(self, kind: str) -> None:
        name = self._names.pop(kind, None)
        if name is not None and self._client.status == "running":
            with suppress(KeyError, OSError, ValueError):  # a worker that is gone, or never got it
                self._client.unregister_worker_plugin(name)


def _connected(address: Any) -> Any:
    if not (hasattr(address, "scheduler_address") or (isinstance(address, str) and ":" in address)):
        raise InputError(
            "`workers` must be a number, a Dask client, or a scheduler's address such as "
            f"tcp://node1:8786, not {address!r}."
        )
    try:
        return Client(address, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one, or correct `workers`."
        ) from None


def _result(future: Any) -> Outcome | None:
    try:
        outcome: Outcome | None = future.result()
    except KilledWorker:
        raise InputError(
            "One fit has ended several Dask workers, most likely for lack of memory. Give each "
            "more, and for a store turn off Dask's own limit, which counts the mapped file."
        ) from None
    except CancelledError:
        raise _lost() from None
    return outcome


def _lost() -> ConnectionError:
    return ConnectionError(
        "The Dask scheduler is gone, or has cancelled the fits. Run the study again: with a "
        "`cache`, it goes on where it stopped."
    )
