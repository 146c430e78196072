"""Erasing a person. Only their session's UUID and fingerprints stay, so that no import revives them."""

import os
import shutil
import zipfile
from collections.abc import Iterator, Set
from contextlib import closing, suppress
from pathlib import Path

from sirl_desktop.disk.atomic import write_text
from sirl_desktop.disk.locks import PREFIX, sweep
from sirl_desktop.disk.safe_paths import file_within
from sirl_desktop.study.administration import find_session
from sirl_desktop.study.answers import session_log
from sirl_desktop.study.fingerprints import remember_withdrawn
from sirl_desktop.study.folder import RESULTS_NAME, STORE_NAME, Study
from sirl_desktop.study.session.lock import SessionLock
from sirl_desktop.study.store.backups import backup_lock
from sirl_desktop.study.store.connection import DamagedStore, StoreError
from sirl_desktop.study.store.copies import BACKUPS_NAME, all_homes_in, second_places
from sirl_desktop.study.store.records import SessionRecord
from sirl_desktop.study.store.store import WITHDRAWN_NAME, Store

OUT_OF_REACH = "Exports, reports and copies that you made yourself are out of reach: delete those by hand."
_SQLITE_HEADER = b"SQLite format 3\0"


def find_to_withdraw(study: Study, participant: str) -> SessionRecord:
    study.store.verify()
    if study.store.session_of(participant) is None:
        study.require_sound()  # only the backups may have them
    return find_session(study, participant)


def describe(study: Study, session: SessionRecord) -> str:
    """Enough about a person for the researcher to notice a mistyped ID."""
    answers = sum(not entry.answer.undone_at for entry in session_log(study.store, session.uuid))
    day = session.started_at[:10]
    return f"{session.participant} ({session.kind} session of {day}; answers: {answers:,})"


def withdraw(study: Study, participant: str) -> list[str]:
    """Erases them from the store, its copies and all derived results. Returns what is left to do by hand."""
    study.store.require_writable()
    with closing(SessionLock(study, participant)):
        session = find_to_withdraw(study, participant)
        remember_withdrawn(study.store, session)
        left = spread_withdrawals(study, {session.uuid})
    return [*left, *_exports_and_archives(study.folder, session.uuid), OUT_OF_REACH]


def spread_withdrawals(study: Study, sessions: Set[str] = frozenset()) -> list[str]:
    """Erases from every copy in reach these `sessions`, and whoever has withdrawn in any of the copies.

    The store goes last. So if this is interrupted, the person can still be found and withdrawn again.
    """
    uuid, left = study.store.study_uuid, []
    places = second_places(uuid)
    homes = dict.fromkeys([study.folder, *(home for place in places for home in all_homes_in(place, uuid))])
    with backup_lock(study):
        withdrawn = study.store.withdrawn() | sessions
        for home in homes:
            _remove_scratch(home)
        found = dict.fromkeys(path for home in homes for path in _files(home) if _may_be_store(path))
        paths = [path for path in found if path != study.store.path]
        for path in paths:
            with suppress(StoreError), closing(Store(path)) as copy:  # one that fails is reported below
                if copy.study_uuid == uuid:
                    withdrawn |= copy.withdrawn()
        if not withdrawn:
            return []
        for path in paths:
            left += _clean(path, withdrawn, uuid)
        _erase(study, withdrawn)
    return left + [
        f"{place} is not connected, so withdrawn people may remain in its sirl-backup-{uuid[:8]} folders. "
        "It is cleaned after the next session with it connected; or delete them by hand."
        for place in places
        if not place.is_dir()
    ]


def _remove_scratch(home: Path) -> None:
    """Removes the unfinished copies of killed programs. They are hidden, so nobody would by hand."""
    for folder in (home, home / BACKUPS_NAME):
        sweep(folder)
    for scratch in (home / BACKUPS_NAME).glob(".*.sqlite*"):
        scratch.unlink()


def _files(folder: Path) -> Iterator[Path]:
    """The ordinary files in and below `folder`, but for those that this program is still writing."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(PREFIX))
        for path in (Path(parent, name) for name in sorted(names)):
            if file_within(folder, path) == path:
                yield path


def _named_like_store(path: Path) -> bool:
    return ".sqlite" in path.name and (path.name.startswith("answers") or path.parent.name == BACKUPS_NAME)


def _may_be_store(path: Path) -> bool:
    """A copy can have any name, and a damaged one any first bytes."""
    if path.name.endswith(("-journal", "-wal", "-shm")):
        return False
    if _named_like_store(path):  # the open store must not be read here: closing it would drop SQLite's locks
        return True
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    return False


def _clean(path: Path, withdrawn: set[str], study_uuid: str) -> list[str]:
    """Erases the sessions from one copy of the store. Returns what is left to do by hand."""
    try:
        with closing(Store(path)) as copy:
            held = withdrawn & {session.uuid for session in copy.sessions()}
            copy.erase(withdrawn if copy.study_uuid == study_uuid else held)
    except StoreError as error:
        if not (_named_like_store(path) or _mentions(path, withdrawn)):
            return []  # it is some other program's database
        if isinstance(error, DamagedStore):
            return [f"{path} is damaged and cannot be cleaned; delete it by hand."]
        return [f"{path} could not be cleaned; delete it by hand. {error}"]
    results = path.with_name(RESULTS_NAME)
    if held and path.name == STORE_NAME and results.is_dir():
        return [f"{results} may hold models of their answers; delete it by hand."]
    return []


def _mentions(path: Path, sessions: Set[str]) -> bool:
    with suppress(OSError):
        content = path.read_bytes()
        return any(session.encode() in content for session in sessions)
    return False


def _exports_and_archives(folder: Path, session: str) -> Iterator[str]:
    """Names what the researcher has put in the study's folder that cannot be cleaned."""
    for path in _files(folder):
        if path.name == "sessions.csv" and _mentions(path, {session}):
            yield f"The export in {path.parent} still has them; delete it by hand."
        elif path.suffix == ".zip":
            with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
                if any(".sqlite" in name for name in archive.namelist()):
                    yield f"{path} holds a copy of a store and cannot be cleaned; delete it by hand."


def _erase(study: Study, sessions: set[str]) -> None:
    def delete_results() -> None:
        if fresh and (study.folder / RESULTS_NAME).exists():
            shutil.rmtree(study.folder / RESULTS_NAME)

    fresh = sessions - study.store.withdrawn()
    # Models go first: they can be rebuilt, and once the rows are gone nobody would ask again.
    delete_results()
    write_text(study.folder / WITHDRAWN_NAME, "".join(f"{session}\n" for session in sorted(sessions)))
    study.store.erase(sessions)
    delete_results()  # another program's training may have stored some meanwhile
