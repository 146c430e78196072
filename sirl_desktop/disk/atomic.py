"""Writing files so that a crash leaves the old one or the new one, never half of one."""

import os
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.disk.locks import PREFIX, holding, sweep
from sirl_desktop.jobs.errors import os_problem

# Windows refuses to move a file that is open, and virus scanners open every new one for a moment.
_MOVE_PAUSES_SECONDS = (0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yields a new folder, which is removed afterwards. If this process is killed, the next removes it."""
    sweep(parent)
    scratch = parent / f"{PREFIX}unfinished-{uuid.uuid4().hex[:8]}"
    with holding(scratch.with_suffix(".lock"), 10):
        scratch.mkdir()
        yield scratch


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Yields a scratch folder, whose files move to `folder` once all are written.

    Their older versions are deleted first, so that a crash never leaves old and new ones mixed.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder) as scratch:
            yield scratch
            files = sorted(scratch.iterdir())
            for file in files:
                with file.open("r+b") as written:
                    os.fsync(written.fileno())
            older = [folder / file.name for file in files if (folder / file.name).exists()]
            for file in older:
                move(file, file)  # on Windows this fails for one that is open, before any is deleted
            for file in files[1:]:
                (folder / file.name).unlink(missing_ok=True)
            for file in files:
                move(file, folder / file.name)
        sync_folder(folder)
    except OSError as error:
        named = Path(error.filename) if isinstance(error.filename, str) else folder
        raise SirlError(os_problem(error, folder if PREFIX in str(named) else named)) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path to write, which then takes the place of `path`."""
    with filling(path.parent) as scratch:
        yield scratch / path.name


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def move(source: Path, target: Path) -> None:
    for pause in _MOVE_PAUSES_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def sync_folder(folder: Path) -> None:
    """Makes new file names outlast a power cut. Windows and some network drives cannot do this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
