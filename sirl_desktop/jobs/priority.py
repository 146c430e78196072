"""Jobs run at the usual priority until a participant sits down, because their frames come first."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sirl_desktop.jobs.home import home

LOW_PRIORITY = 10  # as `nice` counts
_SECONDS_BETWEEN_LOOKS = 0.25
_PATIENCE_SECONDS = 0.2  # a job that is only looking holds the lock for an instant


@contextmanager
def _session_lock() -> Iterator[None]:
    """It belongs to the computer, so a job gives way to a session of any study, in any program."""
    from filelock import FileLock  # imported late, since commands that start no job need no lock

    with FileLock(home() / "session.lock", timeout=_PATIENCE_SECONDS, thread_local=False):
        yield


@contextmanager
def session_comes_first() -> Iterator[None]:
    """Makes jobs give way, both those that are running and those that start meanwhile."""
    with ExitStack() as held:
        with suppress(OSError):  # no session is refused for the sake of its frame rate
            held.enter_context(_session_lock())
        yield


def session_running() -> bool:
    try:
        with _session_lock():
            return False
    except OSError as error:
        return isinstance(error, TimeoutError)


def give_way_to_sessions() -> None:
    """Waits for a session, and then lowers this process's priority. Run it in a thread.

    The priority stays low afterwards, because only an administrator may raise one.
    """
    while not session_running():
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    if sys.platform == "win32":
        import ctypes

        this_process, below_normal = ctypes.c_void_p(-1), 0x4000
        ctypes.windll.kernel32.SetPriorityClass(this_process, below_normal)
    else:
        # On Linux each thread has a priority of its own. Elsewhere 0 stands for the whole process.
        for thread in [int(each.name) for each in Path("/proc/self/task").glob("*")] or [0]:
            with suppress(OSError):  # the thread has ended
                before = os.getpriority(os.PRIO_PROCESS, thread)
                os.setpriority(os.PRIO_PROCESS, thread, max(before, LOW_PRIORITY))
