"""Where a study's backups are, and whether they hold anything that its store lacks."""

import hashlib
import os
import re
from contextlib import closing, suppress
from pathlib import Path

from sirl_desktop.study.store.connection import OutdatedStore, StoreError
from sirl_desktop.study.store.store import Store
from sirl_desktop.study.workstation import load_settings

BACKUPS_NAME = "backups"
OWNER_NAME = "backup-of.txt"  # in a study's folder in the second place; it holds an `owner_tag`


def copies(home: Path) -> list[Path]:
    """The backups in a study's folder, or in its folder in the second place, oldest first.

    They are numbered, because a clock that jumps back would upset an order by date.
    """
    numbered = filter(copy_number, (home / BACKUPS_NAME).glob("*.sqlite"))
    return sorted(numbered, key=lambda path: (copy_number(path), path))


def copy_number(copy: Path) -> int:
    found = re.match(r"answers-([0-9]{5,})-", copy.name)
    return int(found[1]) if found else 0


def second_places(study_uuid: str) -> list[Path]:
    """The folders that this computer uses, or has used, as the study's second place for backups."""
    settings = load_settings()
    places = [*settings.backed_up_to.get(study_uuid, []), settings.second_backup]
    return [place for place in dict.fromkeys(places) if place]


def owner_tag(folder: Path) -> str:
    """Tells apart the copies of one study, which share its UUID, by their computer and their folder."""
    return hashlib.sha256(load_settings().computer.encode() + os.fsencode(folder)).hexdigest()[:8]


def home_in(place: Path, folder: Path, study_uuid: str) -> Path:
    """The folder in a second place for the study in `folder`. The first copy there gets the short name."""
    first, tag = place / f"sirl-backup-{study_uuid[:8]}", owner_tag(folder)
    own = place / f"{first.name}-{tag}"
    with suppress(FileNotFoundError):
        if own.exists() or (first / OWNER_NAME).read_bytes().strip() != tag.encode():
            return own
    return first


def all_homes_in(place: Path, study_uuid: str) -> list[Path]:
    """The folders in a second place of every copy of the study."""
    return sorted(place.glob(f"sirl-backup-{study_uuid[:8]}*"))


def own_copies(folder: Path, study_uuid: str) -> list[Path]:
    """The backups within reach of the study in `folder`: its own, newest first, then the second places'."""
    found = copies(folder)[::-1]
    for place in second_places(study_uuid):
        with suppress(OSError):  # a drive that cannot be read must not stop the work
            if (home := home_in(place, folder, study_uuid)) != folder:
                found += copies(home)[::-1]
    return found


def missing_from(store: Store, backup: Store) -> set[str]:
    """The UUIDs of the sessions that `backup` holds and `store` lacks, in whole or in part.

    A session's answers are only ever added in order, so it is enough to look for the last one.
    """
    if backup.study_uuid != store.study_uuid:
        return set()
    latest = backup.latest_answers()
    with store.transaction(write=False):
        withdrawn = store.withdrawn()
        return {
            session
            for session, answer in latest.items()
            if not (store.has_answer(answer) if answer else store.session(session))
            and session not in withdrawn
        }


def fuller_copies(store: Store) -> dict[Path, set[str]]:
    """Each sound backup that holds more than the store, with the sessions of which it does."""
    found = {}
    for path in own_copies(store.path.parent, store.study_uuid):
        with suppress(StoreError), closing(Store(path)) as backup:
            if sessions := missing_from(store, backup):
                backup.verify()
                found[path] = sessions
    return found


def require_sound(store: Store) -> None:
    """Raises `DamagedStore` if a study's store is damaged, or has been put back to an older copy."""
    store.verify()
    if fuller := fuller_copies(store):
        raise OutdatedStore(store.path, next(iter(fuller)), len(set().union(*fuller.values())))
