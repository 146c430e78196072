"""Which program has a participant's session open. One may at a time."""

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
    """Shared by this process's claims on one session, and let go with the last of them."""

    def __init__(self, path: Path) -> None:
        held = ExitStack()
        held.enter_context(holding(path, 0.2))  # another program's sweep may have it for an instant
        weakref.finalize(self, held.close)


_ours: weakref.WeakValueDictionary[Path, _Lock] = weakref.WeakValueDictionary()


class SessionLock:
    """Holds until it is closed or forgotten. It goes by ID, since there is no session before consent."""

    def __init__(self, study: Study, participant: str) -> None:
        study.store.require_in_place()
        who = f"{study.store.study_uuid}{participant_key(participant)}".encode()
        path = study.folder / f"{_NAME}{hashlib.sha256(who).hexdigest()[:12]}.lock"
        sweep(study.folder)
        try:
            self._lock: _Lock | None = _ours.setdefault(path, _ours.get(path) or _Lock(path))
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
