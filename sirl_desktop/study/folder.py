"""A study is a folder: its script, its pool and its store."""

import shutil
from collections.abc import Callable, Collection
from os import PathLike
from pathlib import Path
from typing import Self

from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.disk.atomic import move, sync_folder, write_text
from sirl_desktop.disk.locks import PREFIX
from sirl_desktop.disk.safe_paths import require_confined
from sirl_desktop.jobs.errors import os_problem
from sirl_desktop.study.pool.clips import CLIPS_NAME, require_playable_clips
from sirl_desktop.study.pool.files import MEND_POOL, pool_hash, read_pool, write_pool
from sirl_desktop.study.pool.objects import ExtendedPool, extend_pool, stored_pool
from sirl_desktop.study.pool.reading import READING_NAME, Reading
from sirl_desktop.study.pool.replacing import finish_replacing
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.script.reader import SCRIPT_NAME, parse_script, read_script_text
from sirl_desktop.study.store.connection import moved
from sirl_desktop.study.store.copies import require_sound
from sirl_desktop.study.store.store import Store

STORE_NAME, RESULTS_NAME = "answers.sqlite", "results"
# All that this program opens in a study, but for the meshes that a script names.
_OWN_PARTS = (SCRIPT_NAME, f"{STORE_NAME}*", "withdrawn*.txt", "pool", "backups", RESULTS_NAME, f"{PREFIX}*")
_DESKTOP_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def study_folder(folder: str | PathLike[str]) -> Path:
    """The absolute folder of a study that is safe to open. Its script may be named in its place."""
    path = Path(folder).expanduser()
    path = (path.parent if path.name == SCRIPT_NAME else path).resolve()
    if not path.exists():
        raise moved(path)
    if path.is_dir():
        require_confined(path, *_OWN_PARTS)
    if not (path / SCRIPT_NAME).is_file():
        raise SirlError(
            f"{path} is not a study: it has no {SCRIPT_NAME}. `sirl new` makes one. "
            "If one was here and its drive is unplugged, put it back."
        )
    return path


class Study:
    """An open study. Close it, or use it in a `with` statement."""

    def __init__(self, folder: str | PathLike[str], pool: Pool | None = None) -> None:
        """`pool` spares reading it again, where the same study is already open in another thread."""
        self._stored_pool = pool and stored_pool(pool)
        self._extended_pool = pool  # the latest that was made for a script, since making one takes a while
        self._script: Script | None = None
        self.folder = study_folder(folder)
        self.script_path = self.folder / SCRIPT_NAME
        self.store = Store(self.folder / STORE_NAME)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @property
    def stored_pool(self) -> Pool:
        """The pool as its files have it, without the script's objects and features."""
        if self._stored_pool is None:
            finish_replacing(self.folder, self.store.pool_hash)
            pool = read_pool(self.folder / "pool")
            if pool_hash(pool) != self.store.pool_hash:
                raise SirlError(
                    f"The pool in {self.folder / 'pool'} is not the one that this study was made with, "
                    f"so answers would point at the wrong trajectories. {MEND_POOL}"
                )
            self._stored_pool = pool
        return self._stored_pool

    @property
    def pool(self) -> Pool:
        """The pool with the objects and features of the script, as `read_script` last found it."""
        return self.pool_for(self._script or self.read_script(to_run=False))

    def pool_for(self, script: Script) -> Pool:
        """The pool as someone who is given `script` sees it."""
        latest = self._extended_pool
        if isinstance(latest, ExtendedPool) and latest.additions == script.additions:
            return latest
        self._extended_pool = extend_pool(self.stored_pool, script.additions, self.folder)
        return self._extended_pool

    def read_script(self, to_run: bool = True) -> Script:
        """The script as the file has it now. Sessions that have begun keep their own."""
        self.store.require_in_place()
        self._script = None
        script = parse_script(read_script_text(self.script_path), self.stored_pool, to_run)
        self.pool_for(script)  # a missing mesh or a constant feature is a mistake in the script too
        self._script = script
        return script

    @property
    def pool_was_replaced(self) -> bool:
        """Whether a new pool has been generated since this was opened. It must then be opened again."""
        return bool(self.store.current_pool_hash() != self.store.pool_hash)

    def require_sound(self) -> None:
        """Raises `DamagedStore` if the store is damaged, or lacks people or answers that its backups hold."""
        require_sound(self.store)

    def check(self) -> None:
        """Raises a `SirlError` unless script, pool and store are sound."""
        self.require_sound()
        for session in self.store.sessions():
            self.store.script(session.script)
        self.read_script()
        require_playable_clips(self.stored_pool, thorough=True)


def _scratch(folder: Path) -> Path:
    # An existing folder is filled, not replaced, since it may be someone's working directory.
    return (folder if folder.exists() else folder.parent) / f".{folder.name}.unfinished"


def discard_unfinished(folder: Path) -> None:
    """Removes what is left where the process that was making this study has been killed."""
    shutil.rmtree(_scratch(folder.expanduser().resolve()), ignore_errors=True)


def is_vacant(folder: Path, but_for: Collection[str] = ()) -> bool:
    """Whether it is a folder with nothing in it that a person put there, other than the names `but_for`."""
    return folder.is_dir() and all(
        path == _scratch(folder) or path.name in (*_DESKTOP_LITTER, *but_for) or path.name.startswith(PREFIX)
        for path in folder.iterdir()
    )


def require_vacant(folder: Path) -> None:
    folder = folder.expanduser().resolve()
    if folder.exists() and not is_vacant(folder):
        raise SirlError(f"{folder} already exists and is not an empty folder. Choose another name.")


def create_study(
    folder: Path,
    script_text: str,
    pool: Pool,
    add_clips: Callable[[Pool, Path], Pool] | None = None,
    reading: Reading | None = None,
) -> Path:
    """Makes a whole study or, if anything fails, leaves nothing.

    `add_clips` writes clips into the folder that it is given, and returns the pool with them.
    """
    folder = folder.expanduser().resolve()
    require_vacant(folder)
    pool, scratch = stored_pool(pool), _scratch(folder)
    parse_script(script_text, pool)
    discard_unfinished(folder)
    try:
        if add_clips:
            pool = add_clips(pool, scratch / "pool" / CLIPS_NAME)
        write_pool(scratch / "pool", pool)
        if reading:
            write_text(scratch / "pool" / READING_NAME, reading.model_dump_json())
        Store.create(scratch / STORE_NAME, pool_hash(pool))
        write_text(scratch / SCRIPT_NAME, script_text)
        if folder.exists():
            for name in ("pool", STORE_NAME, SCRIPT_NAME):
                move(scratch / name, folder / name)
        else:
            move(scratch, folder)
        for each in (folder, folder.parent):
            sync_folder(each)
    except OSError as error:
        raise SirlError(os_problem(error, folder)) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return folder
