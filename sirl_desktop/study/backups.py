"""Copies of the store, made after each session."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.study.files import replacing
from sirl_desktop.study.folder import Study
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
    return sorted((home / "backups").glob("answers-[0-9][0-9][0-9][0-9][0-9]-*.sqlite"))


def back_up(study: Study) -> None:
    """Copies the store to the study's `backups`, and with script and pool to the second place."""
    settings = load_settings()
    second_place = settings.second_backup
    study.store.verify()  # a damaged store must not push good copies out
    try:
        _add_copy(study, study.folder)
        if second_place is not None:
            # Never made here: a missing folder is usually a drive that is not plugged in.
            if not second_place.is_dir():
                raise SirlError(
                    f"The second backup was not made: {second_place} is not there. Is its drive connected?"
                )
            change_settings(
                backed_up_to=settings.backed_up_to | {study.store.study_uuid: second_places(study)}
            )
            home = home_in(second_place, study)
            _add_copy(study, home)
            for source in (study.script_path, *(study.folder / "pool").iterdir()):
                target = home / source.relative_to(study.folder)
                if not target.exists() or target.stat().st_mtime < source.stat().st_mtime:
                    with replacing(target) as scratch:
                        shutil.copyfile(source, scratch)
    except OSError as error:
        raise SirlError(f"The backup could not be made: {error}") from error


def _add_copy(study: Study, home: Path) -> None:
    earlier = copies(home)
    number = int(earlier[-1].name.split("-")[1]) + 1 if earlier else 1
    study.store.copy_to(home / "backups" / f"answers-{number:05}-{datetime.now(UTC):%Y%m%d}.sqlite")
    for old in earlier[: max(0, len(earlier) - KEPT + 1)]:
        old.unlink()
