"""Mending a store that is damaged, missing or older than its backups, from all that can still be read."""

from collections import Counter
from contextlib import closing, suppress
from os import PathLike
from pathlib import Path

from learning.errors import SirlError
from sirl_desktop.disk.atomic import move, replacing
from sirl_desktop.study.after_session import secure_answers
from sirl_desktop.study.answers import session_log
from sirl_desktop.study.folder import STORE_NAME, Study, study_folder
from sirl_desktop.study.pool.files import pool_hash, read_pool
from sirl_desktop.study.script.phases import DrawnPhase, ValidationPhase
from sirl_desktop.study.script.reader import SCRIPT_NAME, parse_script, read_script_text
from sirl_desktop.study.session.queries import STOPPED
from sirl_desktop.study.store.connection import DamagedStore
from sirl_desktop.study.store.copies import BACKUPS_NAME, copies, fuller_copies, missing_from, own_copies
from sirl_desktop.study.store.merging import recover
from sirl_desktop.study.store.records import Query, SessionRecord, new_uuid
from sirl_desktop.study.store.salvage import salvage
from sirl_desktop.study.store.store import Store, key_of_json, listed_withdrawals
from sirl_desktop.study.store.tables import Rows, read_rows

_MOST_NAMED = 20


def restore(folder: str | PathLike[str]) -> str:
    """Brings back all that the backups and the store's own file still hold. Returns an account.

    Nothing is deleted, and whatever was added since a backup is kept.
    """
    home = study_folder(folder)
    damaged = not _is_sound(home / STORE_NAME)
    account = _rebuild(home) if damaged else []
    with Study(home) as study:
        store = study.store
        account += _bring_back(store)
        if not account:
            raise SirlError(f"{store.path} is sound and has all that its backups have. Nothing was restored.")
        sessions = store.sessions()
        account.append(f"Sessions in it: {len(sessions):,}; answers: {len(store.answer_uuids()):,}.")
        gone = [f"{each.participant} ({lost:,})" for each in sessions if (lost := _answers_gone(store, each))]
        if gone:
            account.append(f"Answers are gone for good from: {', '.join(gone)}.")
    return "\n".join([*account, *secure_answers(home)])


def _is_sound(path: Path) -> bool:
    try:
        with closing(Store(path)) as store:
            store.verify()
    except DamagedStore:
        return False
    return True


def _rebuild(home: Path) -> list[str]:
    """Replaces the damaged store with the newest sound backup, plus the rows that can be salvaged."""
    path = home / STORE_NAME
    kept = path.exists()
    rows = salvage(path.read_bytes() if kept else b"")
    uuid = rows["study"][0]["uuid"] if rows["study"] else None
    backup = next(filter(_is_sound, own_copies(home, uuid) if uuid else copies(home)[::-1]), None)
    if backup is None and not rows["sessions"]:
        raise SirlError(
            f"There is no sound backup in {home / BACKUPS_NAME}. If you named a second backup folder, "
            "run `sirl restore` on this study's sirl-backup folder there."
        )
    aside = home / BACKUPS_NAME / f"damaged-{new_uuid()[:8]}.sqlite"
    with replacing(path) as scratch:
        if backup:
            scratch.write_bytes(backup.read_bytes())
            account = [f"Restored {backup.name}."]
        else:
            Store.create(scratch, pool_hash(read_pool(home / "pool")), uuid)
            account = ["There was no sound backup."]
        with closing(Store(scratch)) as store:
            store.erase(listed_withdrawals(home) | {row["session"] for row in rows["withdrawn"]})
            account += _add_salvaged(store, rows, home) if kept else []
            store.verify()
        aside.parent.mkdir(exist_ok=True)
        # A journal that stayed would be played back into the restored file, and ruin it.
        for ending in ("", "-journal", "-wal", "-shm"):
            if (part := home / f"{STORE_NAME}{ending}").exists():
                move(part, aside.with_name(f"{aside.name}{ending}"))
    if kept:
        account.append(f"The damaged file is kept as {aside}.")
    return [*account, "A session that left no trace in a backup or in the damaged file would be missing."]


def _add_salvaged(store: Store, rows: Rows, home: Path) -> list[str]:
    scripts = [row for row in rows["scripts"] if key_of_json(row["json"]) == row["hash"]]
    with suppress(SirlError, OSError):  # a lost script is often the one that the study still has
        text = parse_script(read_script_text(home / SCRIPT_NAME)).model_dump_json()
        scripts.append({"hash": key_of_json(text), "json": text})
    before = store.answer_uuids()
    account = recover(store, rows | {"scripts": scripts}, newest=True)
    after = store.answer_uuids()
    account.append(f"Answers salvaged from the damaged file: {len(after - before):,}.")
    known = {each.uuid for each in store.sessions()} | store.withdrawn()
    named = {row["uuid"]: row["participant"] for row in rows["sessions"]}
    unreadable = Counter(row["session"] for row in rows["queries"] if row["session"] not in known)
    for session, queries in unreadable.items():
        whose = named.get(session, "someone whose ID cannot be read")
        account.append(f"The session of {whose} is gone, with about {queries:,} answers.")
    return account


def _bring_back(store: Store) -> list[str]:
    """Adds the people and answers that only backups hold."""
    account, sessions, before = list[str](), set[str](), len(store.answer_uuids())
    for path in fuller_copies(store):
        with closing(Store(path)) as backup:
            store.erase(backup.withdrawn())
            missing = missing_from(store, backup)
            if not missing:  # a newer backup has covered this one
                continue
            sessions |= missing
            account += recover(store, read_rows(backup))
            held = store.answer_uuids()
            log = [entry for session in missing for entry in session_log(backup, session)]
        if twice := _names(store, {entry.session.uuid for entry in log if entry.answer.uuid not in held}):
            # Under another name it is no longer compared with the store, nor ever rotated out.
            aside = path.with_name(f"first-answers-{path.name.removeprefix('answers-')}")
            move(path, aside)
            account.append(f"{twice} answered some queries twice. The first answers are kept in {aside}.")
    if not sessions:
        return account
    added = len(store.answer_uuids()) - before
    return [f"Answers brought back from the backups: {added:,}, of {_names(store, sessions)}.", *account]


def _names(store: Store, sessions: set[str]) -> str:
    names = [each.participant for each in store.sessions() if each.uuid in sessions]
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _answers_gone(store: Store, session: SessionRecord) -> int:
    """How many queries have no answer, although the session is known to have gone past them."""
    log = session_log(store, session.uuid)
    answered = {(each.query.phase, each.query.position) for each in log}
    asked = [(query.phase, query.position) for query in store.select(Query, session=session.uuid)]
    reached = max([phase for phase, _ in asked], default=0)
    reached = max(reached, store.phases_completed(session.uuid))
    stopped = {event.phase for event in store.events(session.uuid, STOPPED)}
    gone = 0
    for index, phase in enumerate(store.script(session.script).phase):
        passed = max([position for number, position in asked if number == index], default=0)
        over = index < reached or session.finished_at
        if isinstance(phase, DrawnPhase) and over and index not in stopped and not session.from_table:
            passed = phase.total
        if isinstance(phase, ValidationPhase):  # its rounds are stored whole, and it may have ended early
            stored = sum(number == index for number, _ in asked)
            passed = stored if over else passed - passed % phase.screens_a_round
        gone += sum((index, position) not in answered for position in range(passed))
    return gone
