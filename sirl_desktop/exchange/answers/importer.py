"""The job behind `sirl import-answers`. It imports everything or nothing."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from learning.errors import SirlError
from sirl_desktop.exchange.answers.lossless import LOSSLESS_NAME, read_lossless
from sirl_desktop.exchange.answers.people import renamed
from sirl_desktop.exchange.answers.plain_reader import read_answers
from sirl_desktop.exchange.answers.plain_sessions import add_answers
from sirl_desktop.jobs.job import Progress, Report, ignore
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.folder import Study
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.store.merging import merge
from sirl_desktop.study.store.records import SessionKind
from sirl_desktop.study.store.tables import Rows
from sirl_desktop.study.withdrawal import withdraw


class _Rehearsed(Exception):
    """Rolls back a transaction that was only to see whether it would succeed."""


def import_answers(
    folder: Path,
    path: Path,
    kind: SessionKind | None = None,
    prefix: str = "",
    by_id: bool | None = None,
    report: Report = ignore,
) -> list[str]:
    """Imports a table, an export's folder or its lossless file. Returns an account of what was done.

    `by_id` says whether a table has trajectories' names or indices. None means indices, unless in doubt.
    """
    path = path.expanduser()
    if path.is_dir():
        path /= LOSSLESS_NAME
        if not path.exists():
            raise SirlError(
                f"{path.parent} has no {LOSSLESS_NAME}. Name one of its tables, or export without --share."
            )
    if not path.exists():
        raise SirlError(f"There is no file {path}.")
    report(Progress(0, f"Reading {path.name}"))
    with Study(folder) as study:
        study.require_sound()
        before = _contents(study)
        if path.suffix.lower() == ".json":
            rows = read_lossless(path, study.store)
            report(Progress(0.4, "Adding the answers"))
            notes = _from_copy(study, rows, kind, prefix)
        elif kind is None:
            raise SirlError("A table does not show who answered. Add --kind real, pilot or simulated.")
        else:
            given = read_answers(
                path, kind, study, by_id, lambda done: report(Progress(0.4 * done, "Reading"))
            )
            report(Progress(0.4, "Adding the answers"))
            with study.store.transaction():
                notes = given.notes + add_answers(study.store, given, kind, study.read_script(), prefix)
        sessions, answers, withdrawn = (
            now - then for now, then in zip(_contents(study), before, strict=True)
        )
    if not (sessions or answers or withdrawn):
        return ["Nothing was added: the study already has these answers.", *notes]
    report(Progress(0.9, "Making a backup"))
    added = f"Added {_counted(answers, 'answer')} and {_counted(sessions, 'session')}."
    return [added, *notes, *secure_answers(folder)]


def _counted(items: set[str], noun: str) -> str:
    return f"1 {noun}" if len(items) == 1 else f"{len(items):,} {noun}s"


def _contents(study: Study) -> list[set[str]]:
    """The UUIDs of the sessions, of the answers and of the withdrawn sessions."""
    store = study.store
    return [{each.uuid for each in store.sessions()}, store.answer_uuids(), store.withdrawn()]


def _from_copy(study: Study, rows: Rows, kind: SessionKind | None, prefix: str) -> list[str]:
    store = study.store
    if kind and (other := next((row["kind"] for row in rows["sessions"] if row["kind"] != kind), None)):
        raise SirlError(f"These are {other} sessions, not {kind} ones. Leave out --kind: the file states it.")
    try:
        for row in rows["scripts"]:
            Script.model_validate_json(row["json"])
    except ValidationError as error:
        raise SirlError(
            "These sessions ran under a newer release. Upgrade SIRL Desktop to import them."
        ) from error
    store.upgrade()
    withdrawn = {row["session"] for row in rows["withdrawn"]}
    leaving = [each for each in store.sessions() if each.uuid in withdrawn]
    notes = []
    if leaving:
        # Erasing cannot be rolled back, so it waits until the rest is known to succeed.
        with suppress(_Rehearsed), store.transaction():
            for each in leaving:
                store.delete_session(each.uuid)
            merge(store, renamed(store, rows, prefix))
            raise _Rehearsed
        notes = [f"Erased {len(leaving)} who withdrew in the other copy."]
        notes += dict.fromkeys(line for each in leaving for line in withdraw(study, each.participant))
    with store.transaction():
        return notes + merge(store, renamed(store, rows, prefix))
