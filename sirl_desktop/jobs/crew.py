"""Processes that a job's threads hand work to, where it would otherwise queue for Python's global lock."""

import multiprocessing
import pkgutil
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from learning.errors import SirlError
from sirl_desktop.jobs.job import Failed, Job, Progress, Report


class Crew:
    """Each thread that calls gets a process, which is sent `shared` once. Close the crew afterwards."""

    def __init__(self, function: str, shared: object) -> None:
        self._function, self._shared = function, shared
        self._members: dict[threading.Thread, tuple[Job, Any]] = {}

    def call(self, *arguments: Any, progress: Callable[[float], None]) -> Any:
        """The value of `function(shared, *arguments, progress=progress)`, which must not be None."""
        if (thread := threading.current_thread()) not in self._members:
            inbox, outbox = multiprocessing.Pipe(duplex=False)
            with inbox:
                self._members[thread] = Job(f"{__name__}:serve", self._function, self._shared, inbox), outbox
        job, outbox = self._members[thread]
        try:
            outbox.send(arguments)
        except BrokenPipeError:
            outbox.close()  # the job says below why it has ended
        for message in job.messages(wait=True):
            if isinstance(message, Progress) and message.item is not None:
                return message.item
            if isinstance(message, Progress):
                progress(message.fraction)
                continue
            del self._members[thread]
            outbox.close()
            if isinstance(message, Failed):
                raise SirlError(message.message)
        raise SirlError("The job was cancelled.")

    def close(self) -> None:
        while self._members:
            job, outbox = self._members.popitem()[1]
            job.cancel()
            outbox.close()


def serve(function: str, shared: object, inbox: "Connection[Any, Any]", report: Report) -> None:
    work = pkgutil.resolve_name(function)
    while True:
        try:
            arguments = inbox.recv()
        except EOFError:
            return
        report(Progress(1, item=work(shared, *arguments, progress=lambda done: report(Progress(done)))))
