"""Processes that a job's threads hand work to, where it would otherwise queue for Python's global lock."""

import multiprocessing
import pkgutil
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from learning.errors import SirlError
from sirl_desktop.jobs.job import Failed, Job, Progress, Report


class Workers:
    """Each thread that calls gets a process, which is sent `shared` once. Close the workers afterwards."""

    def __init__(self, function: str, shared: object) -> None:
        self._function, self._shared = function, shared
        self._members: dict[threading.Thread, tuple[Job, Any]] = {}

    def call(self, *arguments: Any, progress: Callable[[float], None]) -> Any:
        """The value of `function(shared, *arguments, progress=progress)`, which must not be None."""
        if fresh := (thread := threading.current_thread()) not in self._members:
            inbox, outbox = multiprocessing.Pipe(duplex=False)
            with inbox:
                self._members[thread] = Job("sirl_desktop.jobs.workers:serve", self._function, inbox), outbox
        job, outbox = self._members[thread]
        with suppress(BrokenPipeError):  # the job says below why it has ended
            if fresh:
                outbox.send(self._shared)
            outbox.send(arguments)
        for message in job.messages(wait=True):
            if isinstance(message, Failed):
                del self._members[thread]
                outbox.close()
                raise SirlError(message.message)
            if isinstance(message, Progress):
                if message.item is not None:
                    return message.item
                progress(message.fraction)
        raise SirlError("The job was cancelled.")

    def close(self) -> None:
        while self._members:
            job, outbox = self._members.popitem()[1]
            job.cancel()
            outbox.close()


def serve(function: str, inbox: Any, report: Report) -> None:
    work, received = pkgutil.resolve_name(function), _received(inbox)
    shared = next(received, None)
    for arguments in received:
        report(Progress(1, item=work(shared, *arguments, progress=lambda done: report(Progress(done)))))


def _received(inbox: Any) -> Iterator[Any]:
    with suppress(EOFError, OSError):  # the sender has been cancelled, perhaps in mid-message
        while True:
            yield inbox.recv()
