"""Which program has a participant's session open. One may at a time."""

import hashlib
import weakref
from contextlib import ExitStack
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.jobs.errors import os_problem
from sirl_desktop.study.folder import Study
from sirl_desktop.study.locks import PREFIX, holding, sweep
from sirl_desktop.study.records import participant_key

_NAME = f"{PREFIX}session-"


class Claim:
    """Holds for as long as something refers to it, and never beyond its process."""

    def __init__(self, path: Path) -> None:
        held = ExitStack()
        held.enter_context(holding(path, 0.2))  # another program's sweep may have it for an instant
        weakref.finalize(self, held.close)


_ours: weakref.WeakValueDictionary[Path, Claim] = weakref.WeakValueDictionary()


def claim(study: Study, participant: str) -> Claim:
    """By ID rather than by session, since there is none until they consent."""
    study.store.require_in_place()
    digest = hashlib.sha256(f"{study.store.study_uuid}{participant_key(participant)}".encode()).hexdigest()
    path = study.folder / f"{_NAME}{digest[:12]}.lock"
    sweep(study.folder)
    try:
        _ours[path] = held = _ours.get(path) or Claim(path)
    except TimeoutError:
        raise SirlError(
            f"The session of {participant.strip()} is open in another window. Carry on or end it there."
        ) from None
    except OSError as error:
        raise SirlError(os_problem(error, study.folder)) from error
    return held


def anyone_in_session(study: Study) -> bool:
    sweep(study.folder)
    return any(study.folder.glob(f"{_NAME}*"))
