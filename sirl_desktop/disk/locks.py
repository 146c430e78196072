"""Lock files. The operating system holds the lock, so one that a crash leaves behind blocks nobody."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = ".sirl-"  # begins the names of lock files, and of the scratch folders that are named after them


@contextmanager
def holding(path: Path, patience_seconds: float) -> Iterator[None]:
    """Holds the lock file `path`. It raises `TimeoutError` if another holder does not let go in time."""
    from filelock import FileLock  # imported late, since commands that only read need no lock

    with FileLock(path, timeout=patience_seconds, thread_local=False):
        with suppress(OSError):
            path.chmod(0o666)  # a file left by a crash must not block the lab's other accounts
        try:
            yield
        finally:
            shutil.rmtree(path.with_suffix(""), ignore_errors=True)
            with suppress(OSError):  # on Windows the library removes it, once it is closed
                path.unlink()


def sweep(folder: Path) -> None:
    """Removes the locks and scratch folders that killed processes have left in `folder`."""
    for path in folder.glob(f"{PREFIX}*.lock"):
        with suppress(OSError), holding(path, 0):
            pass
