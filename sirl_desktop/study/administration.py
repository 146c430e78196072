"""What a researcher can do to a session afterwards: annotate, reclassify or exclude it."""

from learning.errors import SirlError
from sirl_desktop.study.folder import Study
from sirl_desktop.study.store.records import SessionKind, SessionRecord


def find_session(study: Study, participant: str) -> SessionRecord:
    if (record := study.store.session_of(participant)) is None:
        raise SirlError(f"There is no participant {participant.strip()!r}. `sirl status` lists them.")
    return record


def set_notes(study: Study, participant: str, notes: str) -> None:
    study.store.update(SessionRecord, find_session(study, participant).uuid, notes=notes)


def set_excluded(study: Study, participant: str, reason: str | None) -> None:
    """Keeps the answers but leaves them out of results; a reason of None takes them back in."""
    if reason is not None and not reason.strip():
        raise SirlError("Give a reason for the exclusion; the report states it.")
    study.store.update(
        SessionRecord, find_session(study, participant).uuid, excluded=reason and reason.strip()
    )


def set_kind(study: Study, participant: str, kind: SessionKind) -> None:
    record = find_session(study, participant)
    if "simulated" in (record.kind, kind):
        raise SirlError("A session can move between real and pilot, but never to or from simulated.")
    if kind == "real" and study.store.script(record.script).pilot_only:
        raise SirlError("This session ran under a script with pilot_only = true, so it cannot count as real.")
    study.store.update(SessionRecord, record.uuid, kind=kind)
