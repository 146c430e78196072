"""Putting a new pool in the place of the old one, so that a crash leaves the one or the other.

The new pool is first written beside the old. The store then takes its hash, and that decides.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.study.pool.candidates import write_candidates
from sirl_desktop.study.pool.files import pool_hash, read_pool, write_pool


def _waiting(folder: Path) -> Path:
    return folder / "pool" / "next"


def begin_replacing(folder: Path, pool: Pool) -> None:
    write_pool(_waiting(folder), pool)


def abandon_replacing(folder: Path) -> None:
    shutil.rmtree(_waiting(folder), ignore_errors=True)


def finish_replacing(folder: Path, wanted_hash: str) -> None:
    """Moves a waiting pool into place if the store has its hash, and drops what was made from the old one."""
    waiting = None
    if _waiting(folder).is_dir():
        with suppress(SirlError):  # it is still being written, or was never finished
            waiting = read_pool(_waiting(folder))
    if waiting is not None and pool_hash(waiting) == wanted_hash:
        write_pool(folder / "pool", waiting)
        write_candidates(folder, {})
        shutil.rmtree(folder / "results", ignore_errors=True)
        abandon_replacing(folder)
