"""Starting a session, or finding the one that an ID already has."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from learning.errors import SirlError
from sirl_desktop import __version__
from sirl_desktop.study.folder import Study
from sirl_desktop.study.pool.clips import require_playable_clips
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.session.active_embedding import current_offers
from sirl_desktop.study.session.lock import SessionLock
from sirl_desktop.study.session.machine import Session
from sirl_desktop.study.session.planning import assign
from sirl_desktop.study.session.proposals import ProposalsFromJob, Proposer
from sirl_desktop.study.session.validation import require_trainable
from sirl_desktop.study.session.visits import begin_visit, script_for_next_visit
from sirl_desktop.study.store.backups import SessionBackups
from sirl_desktop.study.store.records import (
    SessionKind,
    SessionRecord,
    new_session_uuid,
    new_uuid,
    participant_key,
    sampling_key,
)
from sirl_desktop.study.store.store import Store, script_key

MAX_ID_LENGTH = 64


def resumable(study: Study, participant: str) -> SessionRecord | None:
    """The session that this ID can carry on, or None for a new ID.

    A finished one can be carried on if the script has a further visit. Otherwise it raises.
    """
    name = participant.strip()
    if not name or len(name) > MAX_ID_LENGTH or not participant_key(name).isprintable():
        raise SirlError(f"A participant ID needs 1 to {MAX_ID_LENGTH} printable characters, such as P01.")
    SessionLock(study, name).close()
    record = study.store.session_of(name)
    if record and record.finished_at:
        script_for_next_visit(study, record)
    return record


def start_session(
    study: Study,
    participant: str,
    kind: SessionKind = "real",
    *,
    script: Script | None = None,
    simulator: str | None = None,
    clock: Callable[[], float] = time.perf_counter,
    proposer: Proposer | None = None,
) -> Session:
    """A new session under `script`, by default the study's own. It never replaces an earlier one."""
    if earlier := resumable(study, participant):
        raise SirlError(f"{earlier.participant} already has a session. Resume it, or use another ID.")
    script = script or study.read_script()
    kind = "pilot" if script.pilot_only and kind == "real" else kind
    if kind != "simulated":  # simulated people make all their visits at once
        script = script.first_visits(1)
    peers = [each for each in study.store.sessions(kind) if each.excluded is None]
    return _open(study, new_record(script, participant, kind, peers, simulator), script, clock, proposer)


def _open(
    study: Study, record: SessionRecord, script: Script, clock: Callable[[], float], proposer: Proposer | None
) -> Session:
    backups = None
    study.store.require_same_pool()
    if record.kind != "simulated":
        # A fault must be found before anyone sits down, not at their first answer.
        study.require_sound()
        study.store.require_writable()
        require_playable_clips(study.stored_pool)
        require_trainable(study.store, script, record.kind)
        backups = SessionBackups(study.folder, study.stored_pool)
    make_room_for(study.store, script)
    embeddings, lock = current_offers(study, script, record.kind), SessionLock(study, record.participant)
    if record.finished_at:
        record = begin_visit(study.store, record, script)
    return Session(
        study.store,
        record,
        script,
        len(study.stored_pool),
        clock,
        embeddings,
        lock,
        backups,
        proposer or partial(ProposalsFromJob, study.folder, record.uuid),
    )


def make_room_for(store: Store, script: Script) -> None:
    """Upgrades the store if the script needs that. Other stores stay as an earlier release can read them."""
    if any(phase.kind in ("rating", "correction", "validation", "visit") for phase in script.phase):
        store.upgrade()


def new_record(
    script: Script,
    participant: str,
    kind: SessionKind,
    peers: Sequence[SessionRecord],
    simulator: str | None = None,
) -> SessionRecord:
    key = participant_key(participant)
    uuid = new_uuid() if kind == "simulated" else new_session_uuid()
    scenario, conditions = assign(script, sampling_key(uuid, key), peers)
    return SessionRecord(
        uuid=uuid,
        participant=participant.strip(),
        participant_key=key,
        kind=kind,
        scenario=scenario,
        conditions=conditions,
        script=script_key(script),
        app_version=__version__,
        simulator=simulator,
    )


def resume_session(
    study: Study, participant: str, *, clock: Callable[[], float] = time.perf_counter
) -> Session:
    """Carries on at the same query, under the script that it began with, or begins its next visit."""
    record = resumable(study, participant)
    if record is None:
        study.require_sound()  # only the backups may have it
        raise SirlError(f"{participant.strip()} has no session to resume.")
    script = script_for_next_visit(study, record) if record.finished_at else study.store.script(record.script)
    return _open(study, record, script, clock, None)
