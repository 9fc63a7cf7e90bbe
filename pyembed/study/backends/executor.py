"""Doing the jobs that the cache lacks, wherever `workers` says."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pyembed._checks import flag
from pyembed._errors import InputError, counted, listing, warn
from pyembed._extras import require
from pyembed._files import PathLike, writable
from pyembed._forecast import Forecast
from pyembed._parallel import Advance, Run, progress_bar, run_tasks, worker_count
from pyembed.corpus.corpus import Corpus
from pyembed.models.cost import corpus_bytes
from pyembed.study.backends.batches import forecasting, in_batches, train_in_groups
from pyembed.study.backends.cache import Cache
from pyembed.study.backends.job import Job, Outcome, Work, outcome_of

if TYPE_CHECKING:
    from pyembed.study.backends.dask import Cluster

_current: ContextVar[Executor | None] = ContextVar("executor", default=None)


def current_executor() -> Executor:
    """That of the innermost `with` statement. A study reads its text whenever it is asked."""
    return _current.get() or Executor(None, None, False)


class Executor:
    """Use it in a `with` statement, which clears a cluster of the study when it ends."""

    def __init__(
        self, workers: Any, cache: PathLike | None, progress: Any, is_own_model: bool = False
    ) -> None:
        if is_own_model and cache is not None:
            raise InputError(
                "A cache cannot tell when your own model has changed. Leave out `cache`, and save "
                "the study instead."
            )
        # A user's function may not be safe on threads, and R's can run on no other.
        self._on_this_thread = is_own_model and workers is None
        if isinstance(workers, str) and workers.strip().isdecimal():  # as from the environment
            workers = int(workers)
        is_count = workers is None or isinstance(workers, Real)
        self.run = Run(worker_count(workers if is_count else None), flag(progress, "progress"))
        self._cache = None if cache is None else Cache(cache)
        self._cluster: Cluster | None = None
        if not is_count:
            require("distributed")
            from pyembed.study.backends import dask

            self._cluster = dask.Cluster(workers, self.run.progress)

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)
        if self._cluster is not None:
            self._cluster.close()

    @property
    def has_cluster(self) -> bool:
        return self._cluster is not None

    def added(self, parts: Sequence[Work], corpus: Corpus, label: str) -> list[Any]:
        """Each part returns some arrays. Add those up in the parts' order, holding few at once."""
        if len(parts) == 1:
            return list(parts[0](corpus, lambda amount: None))
        totals: list[Any] = []
        waiting: dict[int, Any] = {}
        lock, n_added = threading.Lock(), 0

        def finish(number: int, outcome: Outcome) -> None:
            nonlocal totals, n_added
            with lock:
                waiting[number] = outcome.result
                while (own := waiting.pop(n_added, None)) is not None:
                    totals = [a + b for a, b in zip(totals, own, strict=True)] if totals else own
                    n_added += 1

        def work(number: int, advance: Advance) -> None:
            finish(number, Outcome(parts[number](corpus, advance), []))

        with progress_bar(
            label, "tokens", self.run.progress, sum(x.n_tokens for x in parts)
        ) as bar:
            if self._cluster is None:
                run_tasks(
                    [partial(work, x) for x in range(len(parts))], self.run.threads, bar.update
                )
            else:
                self._cluster.do(dict(enumerate(parts)), corpus, finish, bar.update)
        return totals

    def do(
        self,
        jobs: Sequence[Job],
        corpus: Corpus,
        label: str,
        put_away: Callable[[Any], Any] = lambda result: result,
    ) -> list[Any]:
        """Return what `put_away` makes of each result, which it gets as soon as that is there."""
        done: dict[int, Outcome] = {}

        def take(number: int, outcome: Outcome) -> None:
            done[number] = Outcome(put_away(outcome.result), outcome.warnings)

        def finish(number: int, outcome: Outcome) -> None:
            if self._cache is not None:
                self._cache.put(files[number], outcome)
            take(number, outcome)

        def work(number: int, advance: Advance) -> None:
            finish(number, outcome_of(jobs[number], corpus, advance))

        files = self._read_cache(jobs, corpus, take)
        if left := [number for number in range(len(jobs)) if number not in done]:
            if files:
                writable(files[0])
            label += f" ({len(done):,} from the cache)" if done else ""
            todo: dict[int, Any] = {number: jobs[number] for number in left}
            if is_on_processor := jobs[0].device == "cpu":
                self._announce(list(todo.values()), corpus, label)
            total = sum(job.n_tokens for job in todo.values())
            with progress_bar(label, "tokens", self.run.progress, total) as bar:
                if self._cluster is not None and is_on_processor:
                    self._cluster.do(todo, corpus, finish, bar.update)
                elif self._cluster is not None:
                    batches, finish_each = in_batches(todo, self._cluster.n_threads(), finish)
                    self._cluster.do(batches, corpus, finish_each, bar.update)
                elif not is_on_processor:
                    advance = forecasting(bar.update, total, label, self.run.progress)
                    for number, outcome in train_in_groups(todo, corpus, advance):
                        finish(number, outcome)
                elif self._on_this_thread:
                    for number in left:
                        work(number, bar.update)
                else:
                    run_tasks([partial(work, x) for x in left], self.run.threads, bar.update)
        outcomes = [done[number] for number in range(len(jobs))]
        for message in dict.fromkeys(x for outcome in outcomes for x in outcome.warnings):
            warn(message)
        return [outcome.result for outcome in outcomes]

    def _read_cache(
        self, jobs: Sequence[Job], corpus: Corpus, take: Callable[[int, Outcome], None]
    ) -> list[Path]:
        """Return each job's file."""
        if (cache := self._cache) is None:
            return []
        files = []
        with progress_bar("Reading the cache", "fits", self.run.progress, items=jobs) as bar:
            for number, job in enumerate(bar):
                files.append(cache.file_of(job, corpus))
                if outcome := cache.get(files[-1]):
                    take(number, outcome)
        if cache.damaged:
            warn(
                f"The cache {cache.folder} has {counted(len(cache.damaged), 'damaged file')} "
                f"({listing(cache.damaged, 3)}). Those fits are trained again."
            )
            cache.damaged.clear()
        return files

    def _announce(self, jobs: Sequence[Job], corpus: Corpus, label: str) -> None:
        seconds, sizes = zip(*(job.cost(corpus.store is not None) for job in jobs), strict=True)
        slots = self.run.threads if self._cluster is None else max(self._cluster.n_threads(), 1)
        at_once = min(slots, len(jobs))
        here = at_once if self._cluster is None else 1
        forecast = Forecast(sum(seconds) / at_once, here * max(sizes) + corpus_bytes(corpus))
        where = "" if self._cluster is None else " a worker"
        forecast.announce(f"{label}, {at_once:,} at a time,", self.run.progress, where)
