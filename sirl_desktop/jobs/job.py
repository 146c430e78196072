"""A function run in a spawned process that reports progress, can be cancelled and dies with its parent."""

import multiprocessing
import os
import pkgutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from learning.errors import SirlError
from sirl_desktop.jobs.errors import catch_unhandled, explain, log, log_crashes
from sirl_desktop.jobs.priority import give_way_to_sessions

# Idle threads of torch and BLAS spin by default, and on a busy machine keep the others from their work.
_SLEEPING = {"OMP_WAIT_POLICY": "PASSIVE", "KMP_BLOCKTIME": "0", "OPENBLAS_THREAD_TIMEOUT": "12"}
_working, _giving_way = threading.Event(), threading.Event()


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
    A job gives way to a running session, unless it is `urgent`: one that the session itself waits for.
    """

    def __init__(self, function: str, *arguments: Any, urgent: bool = False) -> None:
        context = multiprocessing.get_context("spawn")
        self._inbox, outbox = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(function, arguments, outbox, urgent), daemon=True)
        with _child_environment():
            self._process.start()
        self._function = function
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
                self.cancel()
                where = log(f"The job {self._function} ended with status {self._process.exitcode}.")
                message = Failed(
                    "The background process stopped unexpectedly; it may have run out of memory. "
                    f"Saved answers are safe, and you can try again. {where}"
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


def in_job() -> bool:
    return _working.is_set()


def giving_way() -> bool:
    """Whether this process gives way to sessions, as its workers then must."""
    return _giving_way.is_set()


@contextmanager
def _child_environment() -> Iterator[None]:
    """The environment variables with which a job starts. Its workers inherit them."""
    # A new Python would otherwise start by importing from the working directory, which may be a study.
    changes = {"PYTHONSAFEPATH": "1"} | {name: os.environ.get(name, _SLEEPING[name]) for name in _SLEEPING}
    changes["MUJOCO_GL"] = "disable"  # no job renders, so none should fail for want of a display
    # Python frees the locks of a cancelled job's workers, and would warn the user that it had to.
    changes["PYTHONWARNINGS"] = f"{os.environ.get('PYTHONWARNINGS', '')},ignore:resource_tracker".lstrip(",")
    before = {name: os.environ.get(name) for name in changes if os.environ.get(name) != changes[name]}
    os.environ.update({name: changes[name] for name in before})
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _work(function: str, arguments: tuple[Any, ...], outbox: Any, urgent: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    start_watching(gives_way=not urgent)
    _working.set()
    multiprocessing.current_process().daemon = False  # so that it may start workers, which die with it
    sending = threading.Lock()

    def send(message: Message) -> None:
        with sending, suppress(BrokenPipeError):  # the parent has died, and this process is about to
            outbox.send(message)

    log_crashes()
    catch_unhandled(lambda problem: send(Failed(problem)))
    try:
        send(Finished(pkgutil.resolve_name(function)(*arguments, report=send)))
    except Exception as error:
        send(Failed(explain(error)))


def start_watching(gives_way: bool) -> None:
    """Makes this process end with its parent and, if it `gives_way`, yield to a session."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if gives_way:
        _giving_way.set()
        threading.Thread(target=give_way_to_sessions, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
