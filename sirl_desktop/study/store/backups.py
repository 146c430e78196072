"""Making copies of the store: during a session and after it, in the study and in a second place."""

import filecmp
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from learning.errors import SirlError
from learning.worlds.pool import Pool
from sirl_desktop.disk.atomic import replacing, write_text
from sirl_desktop.disk.locks import PREFIX, holding
from sirl_desktop.disk.safe_paths import file_within
from sirl_desktop.jobs.errors import explain
from sirl_desktop.study.folder import Study
from sirl_desktop.study.pool.clips import require_intact_clips
from sirl_desktop.study.store.connection import StoreError
from sirl_desktop.study.store.copies import (
    BACKUPS_NAME,
    OWNER_NAME,
    copies,
    copy_number,
    home_in,
    missing_from,
    owner_tag,
    second_places,
)
from sirl_desktop.study.store.records import new_uuid
from sirl_desktop.study.store.store import FINGERPRINTS_NAME, Store
from sirl_desktop.study.workstation import change_settings, load_settings

KEPT = 10  # each copy holds every answer up to its day, so older ones add little
STEPS_PER_BACKUP = 10  # during a session
_IN_SESSION = "-in-session"  # ends the name of a copy that the next one replaces
_PATIENCE_SECONDS = 120


@contextmanager
def backup_lock(study: Study) -> Iterator[None]:
    """Keeps backups and withdrawals apart. A copy begun before a withdrawal could otherwise outlast it."""
    study.store.require_in_place()
    try:
        with holding(study.folder / f"{PREFIX}backup.lock", _PATIENCE_SECONDS):
            yield
    except TimeoutError:
        raise SirlError("Another program is still making a backup of this study. Try again.") from None


def back_up(study: Study, in_session: bool = False) -> list[str]:
    """Copies the store to the study's `backups`, and with script and pool to the second place.

    Returns what went wrong. Each place is tried, since one matters most when the other fails.
    """
    problems = []
    for name, make in (("backup", _add_copy), ("second backup", _to_second_place)):
        try:
            make(study, in_session)
        except (SirlError, OSError) as error:
            problems.append(f"The {name} failed. {explain(error)}")
    return problems


class SessionBackups:
    """Backs a study up every few steps of a session, in a thread, so that no query waits for it."""

    def __init__(self, folder: Path, pool: Pool) -> None:
        self._folder, self._pool = folder, pool
        self._steps = 0  # since the last backup began
        self._thread: threading.Thread | None = None

    def note_step(self) -> None:
        self._steps += 1
        if self._steps >= STEPS_PER_BACKUP and not (self._thread and self._thread.is_alive()):
            self._steps = 0
            self._thread = threading.Thread(target=self._back_up, name="backup")
            self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _back_up(self) -> None:
        # A participant is not troubled with a failure. The backup after the session reports it.
        with suppress(SirlError, OSError), Study(self._folder, self._pool) as study:
            back_up(study, in_session=True)


def _to_second_place(study: Study, in_session: bool) -> None:
    settings, uuid = load_settings(), study.store.study_uuid
    if (place := settings.second_backup) is None:
        return
    # The place is never made here, because a missing folder is usually a drive that is not plugged in.
    if not place.is_dir():
        raise SirlError(f"{place} is not there. Is its drive connected?")
    change_settings(
        backed_up_to=settings.backed_up_to | {uuid: second_places(uuid)},
        computer=settings.computer or new_uuid(),
    )
    home = home_in(place, study.folder, uuid)
    if not (home / OWNER_NAME).exists():
        write_text(home / OWNER_NAME, f"{owner_tag(study.folder)}\n")
    _add_copy(study, in_session, home)
    if not (in_session and (home / study.script_path.name).exists()):
        _copy_script_and_pool(study, home)


def _copy_script_and_pool(study: Study, home: Path) -> None:
    require_intact_clips(study.stored_pool)  # a damaged pool or clip must not replace the only other copy
    try:
        objects = study.read_script(to_run=False).object
    except SirlError:  # a script with a mistake is copied all the same
        objects = ()
    meshes = [study.folder / each.file.replace("\\", "/") for each in objects if each.file]
    pool_files = (study.folder / "pool").rglob("*")
    for path in (*pool_files, *meshes, study.folder / FINGERPRINTS_NAME, study.script_path):
        source, target = file_within(study.folder, path), home / os.path.relpath(path, study.folder)
        # Contents are compared, because the files' times mean nothing after the clock has jumped.
        if source and not (target.exists() and filecmp.cmp(source, target, shallow=False)):
            with replacing(target) as scratch:
                shutil.copyfile(source, scratch)


def _add_copy(study: Study, in_session: bool, second_home: Path | None = None) -> None:
    """Adds a backup, and deletes the old ones that hold nothing which the store lacks."""
    home = second_home or study.folder
    with backup_lock(study):
        earlier = copies(home)
        number = copy_number(earlier[-1]) + 1 if earlier else 1
        ending = _IN_SESSION if in_session else ""
        name = f"answers-{number:05}-{datetime.now(UTC):%Y%m%d}{ending}.sqlite"
        study.store.copy_to(home / BACKUPS_NAME / name)
        surplus = [path for path in earlier if path.stem.endswith(_IN_SESSION)]
        if not in_session:
            surplus += [path for path in earlier if path not in surplus][: -(KEPT - 1)]
        for old in surplus:
            if _adds_nothing(old, study.store):
                for path in (old.with_name(f"{old.name}-journal"), old):  # a killed withdrawal may leave one
                    path.unlink(missing_ok=True)


def _adds_nothing(old: Path, store: Store) -> bool:
    """Where the store was put back to an earlier day, an old backup may hold the last trace of an answer."""
    with suppress(StoreError), closing(Store(old)) as copy:
        return copy.study_uuid == store.study_uuid and not missing_from(store, copy)
    return False
