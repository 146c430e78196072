"""A lock that lets only one program at a time have a participant's session open."""

import hashlib
import weakref
from contextlib import ExitStack
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.disk.locks import PREFIX, holding, sweep
from sirl_desktop.jobs.errors import os_problem
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.records import participant_key

_NAME = f"{PREFIX}session-"


class _Lock:
    """One lock file. All of this process's `SessionLock`s on a session share it, and the last frees it."""

    def __init__(self, path: Path) -> None:
        held = ExitStack()
        held.enter_context(holding(path, 0.2))  # a program that sweeps may hold it for an instant
        weakref.finalize(self, held.close)


_held_here: weakref.WeakValueDictionary[Path, _Lock] = weakref.WeakValueDictionary()


class SessionLock:
    """The lock is held until this is closed or dropped. It goes by ID: before consent there is no session."""

    def __init__(self, study: Study, participant: str) -> None:
        study.store.require_in_place()
        who = f"{study.store.study_uuid}{participant_key(participant)}".encode()
        path = study.folder / f"{_NAME}{hashlib.sha256(who).hexdigest()[:12]}.lock"
        sweep(study.folder)
        try:
            self._lock: _Lock | None = _held_here.setdefault(path, _held_here.get(path) or _Lock(path))
        except TimeoutError:
            raise SirlError(
                f"The session of {participant.strip()} is open in another window. Carry on or end it there."
            ) from None
        except OSError as error:
            raise SirlError(os_problem(error, study.folder)) from error

    def close(self) -> None:
        self._lock = None


def anyone_in_session(study: Study) -> bool:
    sweep(study.folder)
    return any(study.folder.glob(f"{_NAME}*"))
