"""Erasing a person. Only their session's UUID stays, so that no import or restore brings them back."""

import shutil
from collections.abc import Set
from contextlib import closing, suppress

from sirl_desktop.disk.atomic import write_text
from sirl_desktop.disk.locks import sweep
from sirl_desktop.study.administration import find_session
from sirl_desktop.study.folder import RESULTS_NAME, STORE_NAME, Study
from sirl_desktop.study.restoring import SET_ASIDE
from sirl_desktop.study.session.lock import SessionLock
from sirl_desktop.study.store.backups import copies, home_in, second_places
from sirl_desktop.study.store.connection import DamagedStore, StoreError
from sirl_desktop.study.store.store import WITHDRAWN_NAME, Store

OUT_OF_REACH = "Exports, reports and copies that you made yourself are out of reach: delete those by hand."


def withdraw(study: Study, participant: str) -> list[str]:
    """Erases them from the store, its backups and all derived results. Returns what is left to do by hand."""
    study.store.require_writable()
    with closing(SessionLock(study, participant)):
        return [*spread_withdrawals(study, {find_session(study, participant).uuid}), OUT_OF_REACH]


def spread_withdrawals(study: Study, sessions: Set[str] = frozenset()) -> list[str]:
    """Erases from every copy in reach these `sessions`, and whoever has withdrawn in any of the copies.

    The store goes last. So if this is interrupted, the person can still be found and withdrawn again.
    """
    elsewhere, withdrawn, left = second_places(study), study.store.withdrawn() | sessions, []
    places = [study.folder, *(home_in(place, study) for place in elsewhere)]
    paths = [path for home in places for path in copies(home)]
    paths += [home / STORE_NAME for home in places[1:] if (home / STORE_NAME).exists()]
    for home in places:
        for folder in (home, home / "backups"):
            sweep(folder)
        for scratch in (home / "backups").glob(".*.sqlite*"):  # hidden, so nobody would delete it by hand
            scratch.unlink()
        left += [
            f"{path} is damaged and cannot be cleaned; delete it by hand."
            for path in (home / "backups").glob(f"{SET_ASIDE}*")
        ]
    for path in paths:
        with suppress(StoreError), closing(Store(path)) as copy:  # one that fails is reported below
            withdrawn |= copy.withdrawn()
    for path in reversed(paths):
        try:
            with closing(Store(path)) as copy:
                copy.erase(withdrawn)
        except StoreError as error:
            why = "It is damaged." if isinstance(error, DamagedStore) else error
            left.append(f"The backup {path} could not be cleaned; delete it by hand. {why}")
    _erase(study, withdrawn)
    left += [
        f"{home} is not connected, so withdrawn people may remain there. "
        "It is cleaned after the next session with it connected; or delete it by hand."
        for home in places
        if not home.parent.is_dir()
    ]
    return left if withdrawn else []


def _erase(study: Study, sessions: set[str]) -> None:
    def delete_results() -> None:
        if fresh and (study.folder / RESULTS_NAME).exists():
            shutil.rmtree(study.folder / RESULTS_NAME)

    fresh = sessions - study.store.withdrawn()
    # Models go first: they can be rebuilt, and once the rows are gone nobody would ask again.
    delete_results()
    if sessions:
        write_text(study.folder / WITHDRAWN_NAME, "".join(f"{session}\n" for session in sorted(sessions)))
    study.store.erase(sessions)
    delete_results()  # what another program's training has stored meanwhile
