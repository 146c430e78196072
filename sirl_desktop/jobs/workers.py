"""A job's pool of worker processes, for work that would otherwise queue for Python's global lock."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

from threadpoolctl import threadpool_limits

from learning.errors import SirlError
from learning.progress import Progress
from sirl_desktop.jobs.errors import explain, log_crashes
from sirl_desktop.jobs.job import giving_way, start_watching

_SECONDS_BETWEEN_REPORTS = 0.1
_in_worker: dict[str, Any] = {}  # what `_start_worker` was given


class Workers:
    """Runs `function(shared, task, progress)` in `count` processes, each of which is sent `shared` once."""

    def __init__(self, count: int, shared: object) -> None:
        inbox, self._outbox = multiprocessing.Pipe(duplex=False)
        self._count, self._shared = count, shared
        self._pool = self._new_pool()
        self._watchers: list[Progress] = []  # by task number
        threading.Thread(target=self._relay, args=(inbox,), daemon=True).start()

    def _new_pool(self) -> ProcessPoolExecutor:
        context, threads = multiprocessing.get_context("spawn"), max(1, (os.cpu_count() or 1) // self._count)
        # As an argument, `shared` would make each worker wait for the one before, and a worker whose job is
        # cancelled while it reads its arguments prints a traceback.
        parcels = context.Queue()
        parcels.cancel_join_thread()
        for _ in range(self._count):
            parcels.put(self._shared)
        arguments = parcels, self._outbox, threads, giving_way()
        return ProcessPoolExecutor(self._count, context, _start_worker, arguments)

    def submit(self, function: Callable[..., Any], task: object, progress: Progress) -> Future[Any]:
        """The future raises `BrokenProcessPool` if a worker dies. Later tasks then get new workers."""
        self._watchers.append(progress)
        arguments = function, task, len(self._watchers) - 1
        try:
            return self._pool.submit(_work, *arguments)
        except BrokenProcessPool:
            self._pool = self._new_pool()
            return self._pool.submit(_work, *arguments)

    def close(self, wait: bool) -> None:
        """Without `wait`, tasks that are running go on until the job ends."""
        self._pool.shutdown(wait, cancel_futures=True)
        self._outbox.close()

    def _relay(self, inbox: Any) -> None:
        with inbox, suppress(EOFError, OSError):
            while True:
                number, fraction = inbox.recv()
                self._watchers[number](fraction)


def _start_worker(parcels: Any, outbox: Any, threads: int, gives_way: bool) -> None:
    start_watching(gives_way)
    log_crashes()
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))  # for torch, which has not been imported yet
    _in_worker.update(shared=parcels.get(), outbox=outbox)
    threadpool_limits(1, "blas")  # only now has NumPy surely been loaded


def _work(function: Callable[..., Any], task: object, number: int) -> Any:
    reported = time.monotonic()

    def progress(fraction: float) -> None:
        nonlocal reported
        if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            _in_worker["outbox"].send((number, fraction))

    try:
        return function(_in_worker["shared"], task, progress)
    except Exception as error:
        # Explained here, because the traceback for the error log does not cross to the job.
        raise SirlError(explain(error)) from None
