"""Erasing a person. Only their session's UUID stays, so that no import or restore brings them back."""

import shutil
from contextlib import closing

from sirl_desktop.study.administration import find_session
from sirl_desktop.study.backups import copies, home_in, second_places
from sirl_desktop.study.files import write_text
from sirl_desktop.study.folder import STORE_NAME, Study
from sirl_desktop.study.store import WITHDRAWN_NAME, Store, StoreError

OUT_OF_REACH = "Exports, reports and copies that you made yourself are out of reach: delete those by hand."


def withdraw(study: Study, participant: str) -> list[str]:
    """Erases them from the store, its backups and all derived results. Returns what is left to do by hand."""
    _erase(study, {find_session(study, participant).uuid})
    return [*spread_withdrawals(study), OUT_OF_REACH]


def spread_withdrawals(study: Study) -> list[str]:
    """Erases from the store and every copy in reach whoever has withdrawn in any of them."""
    elsewhere, withdrawn, left = second_places(study), study.store.withdrawn(), []
    places = [study.folder, *(home_in(place, study) for place in elsewhere)]
    paths = [path for home in places for path in copies(home)]
    paths += [home / STORE_NAME for home in places[1:] if (home / STORE_NAME).exists()]
    for path in reversed(paths):
        try:
            with closing(Store(path)) as copy:
                withdrawn |= copy.withdrawn()
                copy.erase(withdrawn)
        except StoreError as error:
            left.append(f"The backup {path} could not be cleaned; delete it by hand. {error}")
    _erase(study, withdrawn)
    for home in places:
        for scratch in (home / "backups").glob(".*.sqlite*"):  # left by a backup that was interrupted
            scratch.unlink()
    left += [
        f"{home} is not connected, so withdrawn people may remain there. It is "
        "cleaned after the next session "
        "with it connected; or delete it by hand."
        for home in places
        if not home.parent.is_dir()
    ]
    return left if withdrawn else []


def _erase(study: Study, sessions: set[str]) -> None:
    # Models go first: they can be rebuilt, and once the rows are gone nobody would ask again.
    if sessions - study.store.withdrawn() and (study.folder / "results").exists():
        shutil.rmtree(study.folder / "results")
    if everyone := sessions | study.store.withdrawn():
        write_text(study.folder / WITHDRAWN_NAME, "".join(f"{session}\n" for session in sorted(everyone)))
    study.store.erase(sessions)
