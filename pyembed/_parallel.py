"""Long work on threads, with a progress bar and a prompt stop on Ctrl-C."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from pyembed._checks import whole_number

Result = TypeVar("Result")
Advance = Callable[[int], object]
Stage = Sequence[Callable[[], None]]  # tasks that can run in any order, or at once

_this_thread = threading.local()  # one of `run_tasks` knows its `pool`


def worker_count(workers: Any, name: str = "workers") -> int:
    """By default, the cores this process may use, which on a cluster is not all the machine's."""
    if workers is not None:
        return whole_number(workers, name, most=1024)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Bar(tqdm):  # type: ignore[type-arg]
    def __del__(self) -> None:
        """Ctrl-C can come while a bar is half made, and closing that would print a traceback."""
        with suppress(AttributeError):
            self.close()


def progress_bar(
    label: str, unit: str, shown: bool, total: int | None = None, items: Iterable[Any] | None = None
) -> tqdm[Any]:
    """Make a bar that stays hidden for quick work and writes seldom to a log file."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    return _Bar(
        items,
        desc=label,
        total=total,
        unit=f" {unit}",
        unit_scale=True,
        disable=not shown,
        delay=2,
        mininterval=0.2 if on_terminal else 2,
        smoothing=0.05,
    )


_blas_limits: list[Any] = []
_blas_lock = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, since its last digits change with their number.

    The limit is the whole process's, so the last fit to leave restores what the first one found.
    """
    with _blas_lock:
        _blas_limits.append(None if _blas_limits else threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _blas_lock:
            if (first := _blas_limits.pop()) is not None:
                first.restore_original_limits()


def even_cuts(bounds: NDArray[np.int64], size: int) -> list[int]:
    """Cut rows that lie between `bounds` into runs that each hold about `size`."""
    marks = np.arange(bounds[0], bounds[-1], max(size, 1))
    return sorted({0, *np.searchsorted(bounds, marks).tolist(), len(bounds) - 1})


def run_tasks(
    tasks: Sequence[Callable[[Advance], Result]], workers: int, report: Callable[[int], object]
) -> list[Result]:
    """Run `tasks` on `workers` threads and return their results in order.

    A task calls the function it is given with each amount of work done; that call raises once the
    run is interrupted or another task has failed. `report` receives those amounts on the calling
    thread only, because R's console must not be written to from any other.
    """
    stopped = threading.Event()
    lock = threading.Lock()
    unreported = 0

    def advance(amount: int) -> None:
        nonlocal unreported
        if stopped.is_set():
            raise CancelledError
        with lock:
            unreported += amount

    def join() -> None:
        _this_thread.pool = pool

    pool = ThreadPoolExecutor(workers, "pyembed", join)
    try:
        futures = [pool.submit(task, advance) for task in tasks]
        pending = set(futures)
        while pending:
            finished, pending = wait(pending, timeout=0.1, return_when=FIRST_EXCEPTION)
            for future in finished:
                future.result()
            with lock:
                amount, unreported = unreported, 0
            report(amount)
        return [future.result() for future in futures]
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


def run_stages(stages: Iterator[Stage], most_threads: int) -> None:
    """Finish each stage before asking for the next.

    Within `run_tasks`, workers that have no task of their own left come to help.
    """
    crew = _Crew(stages)
    if pool := getattr(_this_thread, "pool", None):
        for _ in range(most_threads - 1):
            pool.submit(crew.work)
    crew.work()
    if crew.error is not None:
        raise crew.error


class _Crew:
    def __init__(self, stages: Iterator[Stage]) -> None:
        self._stages: Iterator[Stage] | None = stages  # a late helper must not keep their arrays
        self._waiting: list[Callable[[], None]] = []
        self._n_running, self._changed = 0, threading.Condition()
        self.error: BaseException | None = None

    def work(self) -> None:
        with self._changed:
            try:
                while self._stages is not None:
                    if self._waiting:
                        self._run(self._waiting.pop())
                    elif self._n_running:
                        self._changed.wait()
                    elif (stage := next(self._stages, None)) is None:
                        break
                    else:
                        self._waiting = list(stage)
                        self._changed.notify_all()
            except BaseException as error:
                self.error = self.error or error
            self._stages, self._waiting = None, []
            self._changed.notify_all()

    def _run(self, task: Callable[[], None]) -> None:
        self._n_running += 1
        self._changed.release()
        try:
            task()
        finally:
            self._changed.acquire()
            self._n_running -= 1


@dataclass(frozen=True)
class Run:
    """Runs the tasks of one stage of work after another, each stage with its own bar."""

    threads: int = 1
    progress: bool = False

    def __call__(
        self, tasks: Sequence[Callable[[Advance], Result]], label: str, unit: str, total: int | None
    ) -> list[Result]:
        with progress_bar(label, unit, self.progress, total) as bar:
            return run_tasks(tasks, self.threads, bar.update)

    def quiet(self) -> Run:
        return replace(self, progress=False)


@dataclass(frozen=True)
class RunWithin(Run):
    """Runs the stages inside a larger task, on its thread, and stops when that task is stopped."""

    advance: Advance = lambda amount: None
    passes_on: bool = False  # whether the stages count in the unit of the larger task

    def __call__(
        self, tasks: Sequence[Callable[[Advance], Result]], label: str, unit: str, total: int | None
    ) -> list[Result]:
        return [task(lambda amount: self.advance(amount * self.passes_on)) for task in tasks]


def on_all_cores(tasks: Sequence[Callable[[Advance], Result]]) -> list[Result]:
    """For short tasks, where the user has no argument for the number of threads."""
    if len(tasks) < 2:
        return [task(lambda amount: None) for task in tasks]
    return run_tasks(tasks, worker_count(None), lambda amount: None)
