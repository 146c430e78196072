"""Puts any error into plain words, and logs those that nobody expected."""

import errno
import faulthandler
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TextIO

from learning.errors import SirlError
from sirl_desktop import __version__
from sirl_desktop.jobs.home import home

DISK_FULL = "Free some space on that disk."
READ_ONLY = "Check that the folder can be written to, and that no other program has the file open."
UNPLUGGED = "Check that its drive is connected and has space."
_FIXES = {
    errno.ENOSPC: DISK_FULL,
    errno.EDQUOT: DISK_FULL,
    errno.EFBIG: UNPLUGGED,
    errno.EIO: UNPLUGGED,
    errno.EROFS: READ_ONLY,
    errno.EACCES: READ_ONLY,
    errno.EPERM: READ_ONLY,
}
_LONGEST_LOG_BYTES = 1_000_000


def explain(error: BaseException) -> str:
    """Returns what to tell the user. An error that they cannot act on is also logged."""
    if isinstance(error, SirlError):
        return str(error)
    if isinstance(error, OSError):
        return os_problem(error, error.filename or "a file")
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Saved answers are safe. Close other programs, and try again."
    where = log(_anonymous_traceback(error))
    if isinstance(error, ImportError):
        return f"A part of the installation is missing or broken: {error}. {where}"
    return f"Something unexpected went wrong ({type(error).__name__}). Saved answers are safe. {where}"


def os_problem(error: OSError, path: object) -> str:
    if not error.strerror:
        return str(error)
    return f"Cannot use {path}: {error.strerror}. {_FIXES.get(error.errno or 0, '')}".strip()


def log(entry: str) -> str:
    """Logs `entry`, and returns a sentence that says where. It must hold nothing that a user has typed."""
    path = home() / "errors.log"
    try:
        _append(path, entry)
    except OSError:
        return f"The log {path} could not be written, so include this if you report it:\n{entry}"
    return f"If you report it, include {path}, which holds nothing about participants."


def catch_unhandled(show: Callable[[str], object]) -> None:
    """Sends what no code has caught, in any thread or Qt slot, to `show`, which is called in that thread."""

    def caught(error: BaseException | None) -> None:
        if isinstance(error, Exception):
            show(explain(error))

    sys.excepthook = lambda kind, error, trace: caught(error)
    threading.excepthook = lambda details: caught(details.exc_value)
    sys.unraisablehook = lambda details: details.exc_value and log(_anonymous_traceback(details.exc_value))


def log_crashes() -> None:
    """Logs the stack if a driver or library crashes, which ends the process without any exception."""
    with suppress(OSError):
        faulthandler.enable(_open_log(home() / "errors.log"))


def _open_log(path: Path) -> TextIO:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > _LONGEST_LOG_BYTES:
        with suppress(PermissionError):  # on Windows, while another process has it open
            path.replace(path.with_suffix(".old.log"))
    return path.open("a", encoding="utf-8", errors="replace")


@cache  # each entry is written once, since an error in drawing recurs with every frame
def _append(path: Path, entry: str) -> None:
    when = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime())
    versions = f"SIRL Desktop {__version__}, Python {sys.version.split()[0]}, {sys.platform}"
    with _open_log(path) as file:
        print(f"{when}, {versions}\n{entry}\n", file=file)


def _anonymous_traceback(error: BaseException) -> str:
    """Formats a traceback without the messages, which may quote an ID or a participant's words."""
    return "\nwhich came of\n".join(
        f"{''.join(traceback.format_tb(each.__traceback__))}{type(each).__module__}.{type(each).__qualname__}"
        for each in _causes(error)
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
