"""A function run in a spawned process that reports progress, can be cancelled and dies with its parent."""

import multiprocessing
import os
import pkgutil
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from learning.errors import SirlError


@dataclass(frozen=True)
class Progress:
    fraction: float  # 0 to 1
    doing: str = ""
    item: Any = None  # a partial result, where there is one


@dataclass(frozen=True)
class Finished:
    value: Any


@dataclass(frozen=True)
class Failed:
    message: str


Message = Progress | Finished | Failed
Report = Callable[[Progress], None]


def ignore(progress: Progress) -> None:
    """The `Report` of a caller who does not watch."""


class Job:
    """Runs `"module:function"` as `function(*arguments, report=...)`.

    The function is given by name so that this process never imports it, nor what it needs.
    """

    def __init__(self, function: str, *arguments: Any) -> None:
        context = multiprocessing.get_context("spawn")
        self._inbox, outbox = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(function, arguments, outbox), daemon=True)
        self._process.start()
        outbox.close()

    @property
    def running(self) -> bool:
        return not self._inbox.closed

    def messages(self, wait: bool = False) -> Iterator[Message]:
        """What has arrived so far or, with `wait`, everything up to the end."""
        while self.running:
            try:
                if not self._inbox.poll(None if wait else 0):
                    return
                message: Message = self._inbox.recv()
            except (EOFError, OSError):
                message = Failed(
                    "The background process stopped unexpectedly; it may have run out of memory."
                )
            if not isinstance(message, Progress):
                self.cancel()
            yield message

    def result(self, report: Report = ignore) -> Any:
        """Waits for the function's value. An interruption, such as Ctrl+C, cancels the job."""
        try:
            for message in self.messages(wait=True):
                if isinstance(message, Failed):
                    raise SirlError(message.message)
                if isinstance(message, Finished):
                    return message.value
                report(message)
        finally:
            self.cancel()
        raise SirlError("The job was cancelled.")

    def cancel(self) -> None:
        """Safe at any moment, because jobs write through transactions or atomic replacement."""
        self._process.kill()
        self._process.join()
        self._inbox.close()


def _work(function: str, arguments: tuple[Any, ...], outbox: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # a participant's frames come first
    sending = threading.Lock()

    def send(message: Message) -> None:
        with sending:
            outbox.send(message)

    try:
        send(Finished(pkgutil.resolve_name(function)(*arguments, report=send)))
    except (SirlError, OSError) as error:
        send(Failed(str(error)))
    except Exception as error:
        traceback.print_exc()
        send(Failed(f"Unexpected error: {error!r}"))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
