"""Copies of the store, made after each session."""

import filecmp
import os
import re
import shutil
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.disk.atomic import replacing
from sirl_desktop.disk.safe_paths import file_within
from sirl_desktop.jobs.errors import explain
from sirl_desktop.study.folder import Study
from sirl_desktop.study.pool.objects import ExtendedPool
from sirl_desktop.study.store.connection import StoreError
from sirl_desktop.study.store.store import Store
from sirl_desktop.study.workstation import change_settings, load_settings

KEPT = 10  # each copy holds every answer up to its day, so older ones add little


def second_places(study: Study) -> list[Path]:
    """Wherever this computer has put copies of the study, or is about to."""
    settings = load_settings()
    places = [*settings.backed_up_to.get(study.store.study_uuid, []), settings.second_backup]
    return [place for place in dict.fromkeys(places) if place]


def home_in(place: Path, study: Study) -> Path:
    return place / f"sirl-backup-{study.store.study_uuid[:8]}"


def copies(home: Path) -> list[Path]:
    """Oldest first. They are numbered, because a clock that jumps back would upset an order by date."""
    return sorted(
        filter(_number, (home / "backups").glob("*.sqlite")), key=lambda path: (_number(path), path)
    )


def _number(copy: Path) -> int:
    found = re.match(r"answers-([0-9]{5,})-", copy.name)
    return int(found[1]) if found else 0


def back_up(study: Study) -> list[str]:
    """Copies the store to the study's `backups`, and with script and pool to the second place.

    Returns what went wrong. Each place is tried, since one matters most when the other fails.
    """
    study.store.verify()  # a damaged store must not push good copies out
    problems = []
    for name, make in (("backup", _add_copy), ("second backup", _to_second_place)):
        try:
            make(study)
        except (SirlError, OSError) as error:
            problems.append(f"The {name} failed. {explain(error)}")
    return problems


def _to_second_place(study: Study) -> None:
    settings = load_settings()
    if (place := settings.second_backup) is None:
        return
    # Never made here: a missing folder is usually a drive that is not plugged in.
    if not place.is_dir():
        raise SirlError(f"{place} is not there. Is its drive connected?")
    change_settings(backed_up_to=settings.backed_up_to | {study.store.study_uuid: second_places(study)})
    home = home_in(place, study)
    _add_copy(study, home)
    pool = study.pool  # raises if it is damaged, which must not reach the only other copy of it
    objects = pool.additions.object if isinstance(pool, ExtendedPool) else ()
    meshes = [study.folder / each.file.replace("\\", "/") for each in objects if each.file]
    for path in (*(study.folder / "pool").rglob("*"), *meshes, study.script_path):
        source, target = file_within(study.folder, path), home / os.path.relpath(path, study.folder)
        # By content, because the files' times mean nothing after the clock has jumped.
        if source and not (target.exists() and filecmp.cmp(source, target, shallow=False)):
            with replacing(target) as scratch:
                shutil.copyfile(source, scratch)


def _add_copy(study: Study, home: Path | None = None) -> None:
    home = home or study.folder
    earlier = copies(home)
    number = _number(earlier[-1]) + 1 if earlier else 1
    study.store.copy_to(home / "backups" / f"answers-{number:05}-{datetime.now(UTC):%Y%m%d}.sqlite")
    for old in earlier[: max(0, len(earlier) - KEPT + 1)]:
        if _adds_nothing(old, study.store):
            for path in (old.with_name(f"{old.name}-journal"), old):  # a killed withdrawal may leave one
                path.unlink(missing_ok=True)


def _adds_nothing(old: Path, store: Store) -> bool:
    """It may hold the last trace of an answer, where the store was put back to an earlier day."""
    with suppress(StoreError), closing(Store(old)) as copy:
        copy.erase(store.withdrawn())
        return set(copy.execute("SELECT uuid FROM answers")) <= set(store.execute("SELECT uuid FROM answers"))
    return False
