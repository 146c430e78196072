"""One SQLite file of sessions and answers. A write has reached the disk when its call returns."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from sirl_desktop.disk.atomic import replacing, scratch_folder
from sirl_desktop.jobs.errors import os_problem
from sirl_desktop.study.script.model import Script
from sirl_desktop.study.store.connection import (
    DamagedStore,
    StoreError,
    connect,
    explained,
    moved,
    store_error,
)
from sirl_desktop.study.store.records import (
    Answer,
    Correction,
    Event,
    Proposal,
    Query,
    Response,
    SessionKind,
    SessionRecord,
    new_uuid,
    participant_key,
)
from sirl_desktop.study.store.schema import ADDED_IN_VERSION_2, FROM_VERSION_1, SCHEMA

Record = TypeVar("Record", SessionRecord, Query, Answer, Proposal, Correction, Response, Event)
_TABLES = {
    SessionRecord: "sessions",
    Query: "queries",
    Answer: "answers",
    Proposal: "proposals",
    Correction: "corrections",
    Response: "responses",
    Event: "events",
}
# This list lies beside the store, so that even an old copy put in its place forgets these sessions.
WITHDRAWN_NAME = "withdrawn.txt"
FINGERPRINTS_NAME = "withdrawn-fingerprints.txt"
_PAGES_AT_ONCE = 256  # a copy lets a waiting writer in after each megabyte
# The columns that can be longer than a sector. SQLite's own check does not look inside a value.
_LONG_TEXTS = (
    ("scripts", "json"),
    ("events", "text"),
    ("responses", "value"),
    ("sessions", "notes"),
    ("sessions", "excluded"),
    ("embeddings", "trained_on"),
    ("proposals", "movement"),
    ("corrections", "movement"),
)
_LOST = bytes(8)  # what a zeroed sector leaves in a value


class Store:
    """An open store. After a fault, or when its file has been replaced, it opens the file again."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._scripts: dict[str, Script] = {}
        self._in_transaction = False
        self._opened: os.stat_result | None = self._find()  # None once the connection is not to be trusted
        self._db = connect(path)
        try:
            [(self.study_uuid, self.pool_hash)] = self.execute("SELECT uuid, pool_hash FROM study")
            self.erase(listed_withdrawals(path.parent))
        except BaseException:
            self.close()
            raise

    @staticmethod
    def create(path: Path, pool_hash: str, uuid: str | None = None) -> None:
        with explained(path), closing(sqlite3.connect(path)) as db, db:
            db.executescript(f"BEGIN; {SCHEMA}")
            db.execute("INSERT INTO study (uuid, pool_hash) VALUES (?, ?)", (uuid or new_uuid(), pool_hash))

    def current_pool_hash(self) -> str:
        """`pool_hash` is the one that the store had when it was opened."""
        return str(self.execute("SELECT pool_hash FROM study")[0][0])

    def require_same_pool(self) -> None:
        if self.current_pool_hash() != self.pool_hash:
            raise StoreError("A new pool has been generated since this study was opened. Open it again.")

    def change_pool(self, pool_hash: str) -> bool:
        """Ties the store to another pool, unless it has a session. Returns whether it did."""
        self.execute("UPDATE study SET pool_hash = ? WHERE NOT EXISTS (SELECT 1 FROM sessions)", pool_hash)
        return self.current_pool_hash() == pool_hash

    def close(self) -> None:
        self._db.close()

    def _find(self) -> os.stat_result:
        try:
            return self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            if self.path.parent.is_dir() and any(self.path.parent.iterdir()):
                raise DamagedStore(self.path, "missing") from None
            raise moved(self.path.parent) from None
        except OSError as error:
            raise StoreError(os_problem(error, self.path)) from error

    def require_in_place(self) -> None:
        """Raises if the study has been moved, since a write would then make a new folder in its old place."""
        opened, self._opened = self._opened, None
        found = self._find()
        if opened is None or not os.path.samestat(opened, found):
            db = connect(self.path)
            with explained(self.path):
                if db.execute("SELECT uuid FROM study").fetchone() != (self.study_uuid,):
                    db.close()
                    raise StoreError(f"{self.path.parent} is now another study. Put this one back.")
            self._db.close()
            self._db = db
        self._opened = found

    def _failure(self, error: sqlite3.DatabaseError) -> StoreError:
        if not isinstance(error, sqlite3.ProgrammingError):  # such as use after closing
            self._opened = None
        return store_error(self.path, error)

    def execute(self, sql: str, *values: Any) -> list[Any]:
        if not self._in_transaction:
            self.require_in_place()
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from error

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All or nothing, and one view of the file. A transaction inside another is part of the outer one."""
        if self._in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        self._in_transaction = True
        try:
            with self._db:
                yield
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from error
        finally:
            self._in_transaction = False

    @property
    def version(self) -> int:
        return int(self.execute("PRAGMA user_version")[0][0])

    def upgrade(self) -> None:
        """Migrates a store of version 1, in one transaction. Call it before new kinds of row are written.

        Reading never migrates, so backups and studies on a read-only disk open as they are.
        """
        if self.version > 1:
            return
        self.verify()  # copying a damaged table could drop rows without a word
        self.execute("PRAGMA foreign_keys=OFF")
        try:
            if self.execute("PRAGMA foreign_keys") != [(0,)]:
                raise RuntimeError("A store cannot be upgraded inside a transaction.")
            with self.transaction():
                for statement in FROM_VERSION_1.split(";") if self.version == 1 else ():
                    self.execute(statement)
        finally:
            self._db.execute("PRAGMA foreign_keys=ON")

    def _lacks(self, table: str) -> bool:
        return table in ADDED_IN_VERSION_2 and self.version == 1

    def add(
        self, *records: SessionRecord | Query | Answer | Proposal | Correction | Response | Event
    ) -> None:
        for record in records:
            row = vars(record)
            marks = ", ".join("?" * len(row))
            self.execute(
                f"INSERT INTO {_TABLES[type(record)]} ({', '.join(row)}) VALUES ({marks})", *row.values()
            )

    def select_where(self, record: type[Record], where: str, *values: Any) -> list[Record]:
        """The records that meet an SQL condition, in the order written. It is for use within `study`."""
        if self._lacks(_TABLES[record]):
            return []
        names = list(record.__dataclass_fields__)
        rows = self.execute(
            f"SELECT {', '.join(names)} FROM {_TABLES[record]} WHERE {where} ORDER BY rowid", *values
        )
        # The fields are set directly, because a frozen class's constructor takes several times as long.
        records = [object.__new__(record) for _ in rows]
        for each, row in zip(records, rows, strict=True):
            vars(each).update(zip(names, row, strict=True))
        return records

    def update(self, record: type[SessionRecord | Answer], uuid: str, **changes: Any) -> None:
        columns = ", ".join(f"{name} = ?" for name in changes)
        self.execute(f"UPDATE {_TABLES[record]} SET {columns} WHERE uuid = ?", *changes.values(), uuid)

    def select(self, record: type[Record], **wanted: object) -> list[Record]:
        """The records whose fields have these values, in the order written. A value of None matches all."""
        given = {name: value for name, value in wanted.items() if value is not None}
        return self.select_where(
            record, " AND ".join(f"{name} = ?" for name in given) or "1", *given.values()
        )

    def sessions(self, kind: SessionKind | None = None) -> list[SessionRecord]:
        """The sessions of one kind, or all of them, oldest first. Excluded ones are among them."""
        return self.select(SessionRecord, kind=kind)

    def session(self, uuid: str) -> SessionRecord | None:
        return next(iter(self.select(SessionRecord, uuid=uuid)), None)

    def session_of(self, participant: str) -> SessionRecord | None:
        return next(iter(self.select(SessionRecord, participant_key=participant_key(participant))), None)

    def events(self, session: str | None = None, kind: str | None = None) -> list[Event]:
        """The events of one session, given by its UUID, or of all sessions."""
        return self.select(Event, session=session, kind=kind)

    def phases_completed(self, session: str) -> int:
        """How many phases a session has been through, which is the index of the one that it is in."""
        return max((event.phase + 1 for event in self.events(session, "completed")), default=0)

    def responses(self, session: str | None = None) -> list[Response]:
        """The questionnaire replies of one session, given by its UUID, or of all sessions."""
        return self.select(Response, session=session)

    def conditions(self) -> list[str]:
        """The names of the conditions under which any query was put."""
        return [name for (name,) in self.execute("SELECT DISTINCT condition FROM queries") if name]

    def answer_uuids(self) -> set[str]:
        return {uuid for (uuid,) in self.execute("SELECT uuid FROM answers")}

    def has_answer(self, uuid: str) -> bool:
        return bool(self.execute("SELECT 1 FROM answers WHERE uuid = ?", uuid))

    def latest_answers(self) -> dict[str, str | None]:
        """The UUID of each session's last answer, or None where a person has given none yet."""
        return dict(
            self.execute(
                "SELECT uuid, (SELECT answers.uuid FROM queries JOIN answers ON query = queries.uuid "
                "WHERE session = sessions.uuid ORDER BY phase DESC, position DESC, answers.rowid DESC "
                "LIMIT 1) AS latest FROM sessions WHERE kind != 'simulated' OR latest NOT NULL"
            )
        )

    def declined(self) -> int:
        """How many real participants declined consent."""
        return int(self.execute("SELECT declined FROM study")[0][0])

    def change_counter(self) -> int:
        """A number that changes whenever another connection has written, or the file has been replaced."""
        [(version,)] = self.execute("PRAGMA data_version")
        return hash((version, self._find().st_ino))

    def delete_session(self, uuid: str) -> None:
        """Deletes a session with all its rows. Unlike `erase`, this lets it be imported again."""
        self.execute("DELETE FROM sessions WHERE uuid = ?", uuid)

    def delete_queries(self, session: str) -> None:
        """Deletes a session's queries, and with them its answers."""
        self.execute("DELETE FROM queries WHERE session = ?", session)

    def add_script(self, script: Script) -> None:
        text = script.model_dump_json()
        self.execute("INSERT OR IGNORE INTO scripts VALUES (?, ?)", key_of_json(text), text)

    def has_script(self, key: str) -> bool:
        return bool(self.execute("SELECT 1 FROM scripts WHERE hash = ?", key))

    def script(self, key: str) -> Script:
        """A session's own script, with the defaults of its day filled in."""
        if key not in self._scripts:
            [(text,)] = self.execute("SELECT json FROM scripts WHERE hash = ?", key)
            try:
                self._scripts[key] = Script.model_validate_json(text)
            except ValidationError as error:
                raise StoreError(
                    f"A session in {self.path} ran under a newer release. Upgrade SIRL Desktop to open it."
                ) from error
        return self._scripts[key]

    def withdrawn(self) -> set[str]:
        return {session for (session,) in self.execute("SELECT session FROM withdrawn")}

    def erase(self, sessions: set[str]) -> None:
        """Leaves nothing of these sessions in the file but their UUIDs."""
        if fresh := sessions - self.withdrawn():
            with self.transaction():
                for session in fresh:
                    self.execute("INSERT OR IGNORE INTO withdrawn VALUES (?)", session)
                    self.delete_session(session)
            self.execute("VACUUM")

    def verify(self) -> None:
        """Raises `DamagedStore` if any part of the file is damaged. Mere reading may just skip that part."""
        with self.transaction(write=False):
            self.execute("PRAGMA shrink_memory")  # pages that were read earlier are read from the disk again
            sound = (
                self.execute("PRAGMA integrity_check(1)") == [("ok",)]
                and not self.execute("PRAGMA foreign_key_check")
                and all(session.kind in get_args(SessionKind) for session in self.sessions())
                and self._long_values_are_whole()
            )
        if not sound:
            raise DamagedStore(self.path, "damaged")

    def _long_values_are_whole(self) -> bool:
        for table, text in (each for each in _LONG_TEXTS if not self._lacks(each[0])):
            if self.execute(f"SELECT 1 FROM {table} WHERE instr(CAST({text} AS BLOB), ?)", _LOST):
                return False
        # An embedding may have zeros of its own, and then the hash in its name vouches for it.
        return all(
            _LOST not in content or hashlib.sha256(content).hexdigest()[:8] in name
            for name, content in self.execute("SELECT name, content FROM embeddings")
        )

    def require_writable(self) -> None:
        """Raises unless the store can be written to. It finds out by a write that changes nothing."""
        with self.transaction():
            self.execute(f"PRAGMA user_version = {self.version}")

    def copy_to(self, path: Path) -> None:
        """Writes a copy, unless the store is damaged: a damaged copy must never push good ones out."""
        self.require_in_place()
        with replacing(path) as scratch:
            with explained(path), closing(sqlite3.connect(scratch)) as copy:
                # `replacing` syncs the file. Syncing it here would keep a session's next write waiting.
                copy.execute("PRAGMA synchronous=OFF")
                self._db.backup(copy, pages=_PAGES_AT_ONCE, sleep=0.01)
            try:
                with closing(Store(scratch)) as copied:
                    copied.verify()  # the copy is checked, since checking the store would lock it for longer
            except DamagedStore:
                raise DamagedStore(self.path, "damaged") from None


@contextmanager
def throwaway_store() -> Iterator[Store]:
    """For sessions that must leave no trace: previews and dry runs."""
    with scratch_folder(Path(gettempdir())) as folder:
        Store.create(folder / "throwaway.sqlite", pool_hash="")
        with closing(Store(folder / "throwaway.sqlite")) as store:
            yield store


def script_key(script: Script) -> str:
    """The script's key in the table `scripts`."""
    return key_of_json(script.model_dump_json())


def key_of_json(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def listed_withdrawals(folder: Path) -> set[str]:
    path = folder / WITHDRAWN_NAME
    return set(path.read_text(encoding="utf-8-sig", errors="ignore").split()) if path.exists() else set()
