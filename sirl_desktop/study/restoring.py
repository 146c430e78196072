"""Bringing a damaged or missing store back from its backups."""

import shutil
from contextlib import closing
from os import PathLike
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.disk.atomic import move, replacing
from sirl_desktop.study.folder import STORE_NAME, Study, study_folder
from sirl_desktop.study.store.backups import copies
from sirl_desktop.study.store.connection import DamagedStore
from sirl_desktop.study.store.records import new_uuid
from sirl_desktop.study.store.store import Store

SET_ASIDE = "damaged-"  # begins the name, in `backups`, of a store that a backup has replaced


def restore(folder: str | PathLike[str]) -> str:
    """Puts the newest sound backup in the store's place, and deletes nothing. Returns an account."""
    home = study_folder(folder)
    store = home / STORE_NAME
    if _is_sound(store):
        raise SirlError(f"{store} is sound, so nothing was restored. It is never older than its backups.")
    backup = next(filter(_is_sound, reversed(copies(home))), None)
    if backup is None:
        raise SirlError(
            f"There is no sound backup in {home / 'backups'}. If you named a second backup folder, "
            "run `sirl restore` on this study's sirl-backup folder there."
        )
    aside, kept = home / "backups" / f"{SET_ASIDE}{new_uuid()[:8]}.sqlite", store.exists()
    with replacing(store) as scratch:
        shutil.copyfile(backup, scratch)
        # A journal that stayed would be played back into the restored file, and ruin it.
        for path in sorted(home.glob(f"{STORE_NAME}*")):
            if (ending := path.name.removeprefix(STORE_NAME)) in ("", "-journal", "-wal", "-shm"):
                move(path, aside.with_name(f"{aside.name}{ending}"))
    with Study(home) as study:
        [(sessions, answers)] = study.store.execute(
            "SELECT (SELECT count(*) FROM sessions), count(*) FROM answers"
        )
    return (
        f"Restored {backup.name}. Sessions in it: {sessions:,}; answers: {answers:,}. "
        "Anything given after that backup is missing." + f" The damaged file is kept as {aside}." * kept
    )


def _is_sound(path: Path) -> bool:
    try:
        with closing(Store(path)) as store:
            store.verify()
    except DamagedStore:
        return False
    return True
