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
    Event,
    Query,
    Response,
    SessionKind,
    SessionRecord,
    new_uuid,
    participant_key,
)
from sirl_desktop.study.store.schema import SCHEMA

Record = TypeVar("Record", SessionRecord, Query, Answer, Response, Event)
_TABLES = {
    SessionRecord: "sessions",
    Query: "queries",
    Answer: "answers",
    Response: "responses",
    Event: "events",
}
# Beside the store, so that even an old copy put in its place forgets these sessions on being opened.
WITHDRAWN_NAME = "withdrawn.txt"


class Store:
    """After a fault, or when its file has been replaced, it opens the file again by itself."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._scripts: dict[str, Script] = {}
        self._in_transaction = False
        self._opened: os.stat_result | None = self._find()  # None once the connection is not to be trusted
        self._db = connect(path)
        try:
            [(self.study_uuid, self.pool_hash)] = self.execute("SELECT uuid, pool_hash FROM study")
            if (listed := path.with_name(WITHDRAWN_NAME)).exists():
                self.erase(set(listed.read_text(encoding="utf-8-sig", errors="ignore").split()))
        except BaseException:
            self.close()
            raise

    @staticmethod
    def create(path: Path, pool_hash: str) -> None:
        with explained(path), closing(sqlite3.connect(path)) as db, db:
            db.executescript(f"BEGIN; {SCHEMA}")
            db.execute("INSERT INTO study (uuid, pool_hash) VALUES (?, ?)", (new_uuid(), pool_hash))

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
        """Writing into a study that has been moved would make its folder anew, in the way of the real one."""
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

    def add(self, *records: SessionRecord | Query | Answer | Response | Event) -> None:
        for record in records:
            row = vars(record)
            marks = ", ".join("?" * len(row))
            self.execute(
                f"INSERT INTO {_TABLES[type(record)]} ({', '.join(row)}) VALUES ({marks})", *row.values()
            )

    def select(self, record: type[Record], where: str = "1", *values: Any) -> list[Record]:
        """Rows in the order of their writing. `where` is SQL from this program; values go in `values`."""
        names = list(record.__dataclass_fields__)
        rows = self.execute(
            f"SELECT {', '.join(names)} FROM {_TABLES[record]} WHERE {where} ORDER BY rowid", *values
        )
        # As unpickling does it: a frozen class's own constructor takes several times as long.
        records = [object.__new__(record) for _ in rows]
        for each, row in zip(records, rows, strict=True):
            vars(each).update(zip(names, row, strict=True))
        return records

    def update(self, record: type[SessionRecord | Answer], uuid: str, **changes: Any) -> None:
        columns = ", ".join(f"{name} = ?" for name in changes)
        self.execute(f"UPDATE {_TABLES[record]} SET {columns} WHERE uuid = ?", *changes.values(), uuid)

    def matching(self, record: type[Record], **wanted: object) -> list[Record]:
        """The records whose fields have these values, in the order written. A value of None matches all."""
        given = {name: value for name, value in wanted.items() if value is not None}
        return self.select(record, " AND ".join(f"{name} = ?" for name in given) or "1", *given.values())

    def sessions(self, kind: SessionKind | None = None) -> list[SessionRecord]:
        """The sessions of one kind, or all of them, oldest first. Excluded ones are among them."""
        return self.matching(SessionRecord, kind=kind)

    def session(self, uuid: str) -> SessionRecord | None:
        return next(iter(self.matching(SessionRecord, uuid=uuid)), None)

    def session_of(self, participant: str) -> SessionRecord | None:
        return next(iter(self.matching(SessionRecord, participant_key=participant_key(participant))), None)

    def events(self, session: str | None = None, kind: str | None = None) -> list[Event]:
        """The events of one session, given by its UUID, or of all sessions."""
        return self.matching(Event, session=session, kind=kind)

    def responses(self, session: str | None = None) -> list[Response]:
        """The questionnaire replies of one session, given by its UUID, or of all sessions."""
        return self.matching(Response, session=session)

    def conditions(self) -> list[str]:
        """The names of the conditions under which any query was put."""
        return [name for (name,) in self.execute("SELECT DISTINCT condition FROM queries") if name]

    def answer_uuids(self) -> set[str]:
        return {uuid for (uuid,) in self.execute("SELECT uuid FROM answers")}

    def declined(self) -> int:
        """How many real participants declined consent."""
        return int(self.execute("SELECT declined FROM study")[0][0])

    def change_counter(self) -> int:
        """A number that changes whenever another connection has written to the store."""
        return int(self.execute("PRAGMA data_version")[0][0])

    def delete_session(self, uuid: str) -> None:
        """Deletes a session with all its rows. Unlike `erase`, this lets it be imported again."""
        self.execute("DELETE FROM sessions WHERE uuid = ?", uuid)

    def delete_queries(self, session: str) -> None:
        """Deletes a session's queries, and with them its answers."""
        self.execute("DELETE FROM queries WHERE session = ?", session)

    def add_script(self, script: Script) -> None:
        self.execute(
            "INSERT OR IGNORE INTO scripts VALUES (?, ?)", script_key(script), script.model_dump_json()
        )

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
        problems = [row for row in self.execute("PRAGMA integrity_check") if row != ("ok",)]
        kinds = {kind for (kind,) in self.execute("SELECT kind FROM sessions")}  # they name folders
        if problems or self.execute("PRAGMA foreign_key_check") or kinds - set(get_args(SessionKind)):
            raise DamagedStore(self.path, "damaged")

    def require_writable(self) -> None:
        """By a real write, which changes nothing."""
        [(version,)] = self.execute("PRAGMA user_version")
        self.execute(f"PRAGMA user_version = {version}")

    def copy_to(self, path: Path) -> None:
        self.require_in_place()
        with replacing(path) as scratch, explained(path), closing(sqlite3.connect(scratch)) as copy:
            copy.execute("PRAGMA fullfsync=ON")
            self._db.backup(copy)


@contextmanager
def throwaway_store() -> Iterator[Store]:
    """For sessions that must leave no trace: previews and dry runs."""
    with scratch_folder(Path(gettempdir())) as folder:
        Store.create(folder / "throwaway.sqlite", pool_hash="")
        with closing(Store(folder / "throwaway.sqlite")) as store:
            yield store


def script_key(script: Script) -> str:
    return hashlib.sha256(script.model_dump_json().encode()).hexdigest()[:16]
